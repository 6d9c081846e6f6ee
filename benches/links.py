"""Link scores against igraph, NetworKit, sparse_dot_topn and SciPy."""

from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared, peer_threads
from .inputs import Input

K, NUM_PAIRS, NUM_SOURCES, DAMPING = 10, 1_000_000, 1000, 0.85


def some_pairs(source: Input) -> np.ndarray:
    """Ends drawn by degree, as those of candidate links are."""
    pairs = np.random.default_rng(0).choice(source.graph.edges().ravel(), (NUM_PAIRS + NUM_PAIRS // 50, 2))
    return pairs[pairs[:, 0] != pairs[:, 1]][:NUM_PAIRS]


def our_pairs(source: Input) -> Prepared:
    return Prepared(partial(gm.link_scores, source.graph, some_pairs(source), "jaccard"))


def igraph_pairs(source: Input) -> Prepared:
    return Prepared(partial(source.igraph().similarity_jaccard, pairs=some_pairs(source).tolist(), loops=False))


def networkit_pairs(source: Input) -> Prepared:
    from networkit.linkprediction import JaccardIndex

    def answer(scored: Any) -> np.ndarray:
        by_pair = dict(scored)
        return np.array([by_pair[pair] for pair in pairs])

    graph, pairs = source.networkit(), list(map(tuple, some_pairs(source).tolist()))
    return Prepared(lambda: JaccardIndex(graph).runOn(pairs), answer)


def our_best(source: Input) -> Prepared:
    def answer(table: Any) -> np.ndarray:
        return np.bincount(table["source"].to_numpy(), table["score"].to_numpy(), source.graph.num_nodes)

    return Prepared(partial(gm.predict_links, source.graph, "resource_allocation", k=K), answer)


def topn_best(source: Input) -> Prepared:
    """One product: a large negative term on the edges and the diagonal keeps them out of the best."""
    from scipy.sparse import csr_matrix, diags_array, eye_array, hstack, vstack
    from sparse_dot_topn import sp_matmul_topn

    matrix, identity = source.graph.adjacency(), eye_array(source.graph.num_nodes)
    left = csr_matrix(hstack([matrix, identity]))
    right = csr_matrix(
        vstack([diags_array(1 / np.maximum(matrix.sum(axis=1), 1)) @ matrix, -1e9 * (matrix + identity)])
    )
    call = partial(sp_matmul_topn, left, right, top_n=K, threshold=0, sort=True, n_threads=peer_threads())
    return Prepared(call, lambda best: np.ravel(best.sum(axis=1)))


def source_pairs(source: Input) -> np.ndarray:
    """A thousand sources, each with 50 targets."""
    nodes = np.random.default_rng(0).permutation(source.graph.num_nodes)
    return np.column_stack([np.repeat(nodes[:NUM_SOURCES], 50), np.resize(nodes[NUM_SOURCES:], 50 * NUM_SOURCES)])


def our_global(method: str, source: Input) -> Prepared:
    return Prepared(partial(gm.link_scores, source.graph, source_pairs(source), method))


def scipy_series(method: str, source: Input) -> Prepared:
    """Sums the series for a block of sources until every entry has settled, which equal accuracy needs."""
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import eigsh

    def call() -> np.ndarray:
        degrees = matrix.sum(axis=1)
        step = (
            matrix * (0.5 / eigsh(matrix, 1, which="LA")[0][0])
            if method == "katz"
            else DAMPING * matrix @ diags_array(1 / degrees)
        )
        scores = []
        for block in np.split(pairs, NUM_SOURCES // 20):
            term = np.zeros((len(degrees), 20))
            term[block[::50, 0], np.arange(20)] = 1
            total = term.copy()
            while (term > 1e-5 * total).any():
                for _ in range(4):
                    term = step @ term
                    total += term
            scores.append(total[block[:, 1], np.repeat(np.arange(20), 50)])
        return np.concatenate(scores) * (
            1 if method == "katz" else (1 - DAMPING) * (1 + degrees[pairs[:, 0]] / degrees[pairs[:, 1]])
        )

    matrix, pairs = source.graph.adjacency(), source_pairs(source)
    return Prepared(call)


def igraph_rooted(source: Input) -> Prepared:
    def call() -> np.ndarray:
        ranks = [
            np.array(graph.personalized_pagerank(damping=DAMPING, reset_vertices=int(block[0, 0])))[block[:, 1]]
            for block in np.split(pairs, NUM_SOURCES)
        ]
        return np.concatenate(ranks) * (1 + degrees[pairs[:, 0]] / degrees[pairs[:, 1]])

    graph, pairs, degrees = source.igraph(), source_pairs(source), gm.degree(source.graph)
    return Prepared(call)


def each_close(ours: np.ndarray, theirs: np.ndarray) -> str:
    np.testing.assert_allclose(ours, theirs, rtol=2e-4)
    return f"each within {np.abs(ours / np.maximum(theirs, 1e-300) - (theirs > 0)).max():.0e}"


_LOCAL, _GLOBAL = (["musae_github", "ca-AstroPh"], ["social-30000"]), (["pubmed", "musae_github"], ["social-10000"])
JOBS = [
    Job("link-pairs", *_LOCAL, {OURS: our_pairs, "igraph": igraph_pairs, "NetworKit": networkit_pairs}),
    Job("link-best", *_LOCAL, {OURS: our_best, "sparse_dot_topn": topn_best}),
    Job("katz", *_GLOBAL, {OURS: partial(our_global, "katz"), "SciPy": partial(scipy_series, "katz")}, each_close),
    Job(
        "rooted-pagerank",
        *_GLOBAL,
        {
            OURS: partial(our_global, "rooted_pagerank"),
            "SciPy": partial(scipy_series, "rooted_pagerank"),
            "igraph": igraph_rooted,
        },
        each_close,
    ),
]
