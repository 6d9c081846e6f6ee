"""Walks and node2vec against fastnode2vec (on gensim) and GRAPE, with the paper's settings."""

from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared, peer_threads
from .inputs import Input

LENGTH, WALKS_PER_NODE, WINDOW, DIMENSIONS = 80, 10, 10, 128


def step_shares(source: Input, walks: Any) -> np.ndarray:
    """Of some steps, the shares that follow an edge, that go back, and that go to a common neighbour."""
    matrix, walks = source.graph.adjacency(), np.asarray(walks)[::4].astype(np.int64)
    t, v, x = (walks[walks[:, -1] >= 0, start : LENGTH - 2 + start].ravel() for start in range(3))
    return np.array([(matrix[v, x] > 0).mean(), (t == x).mean(), (matrix[t, x] > 0).mean()])


def same_steps(ours: np.ndarray, theirs: np.ndarray) -> str:
    np.testing.assert_allclose(ours, theirs, rtol=0.03, atol=2e-4)
    return "the same shares of each kind of step"


def our_walks(bias: float, source: Input) -> Prepared:
    return Prepared(partial(gm.random_walks, source.graph, p=bias, q=bias, seed=0), partial(step_shares, source))


def fast_graph(source: Input) -> tuple[Any, np.ndarray]:
    """fastnode2vec's graph, and our position of each of its nodes."""
    from fastnode2vec import Graph

    graph = Graph(source.graph.edges().tolist(), directed=False, weighted=False, verbose=False)
    return graph, np.asarray(graph.node_names, dtype=np.int64)


def fastnode2vec_walks(bias: float, source: Input) -> Prepared:
    graph, _ = fast_graph(source)
    graph.generate_random_walk(LENGTH, bias, bias, 0)  # compiles it
    starts = list(range(len(graph.node_names))) * WALKS_PER_NODE
    return Prepared(
        lambda: [graph.generate_random_walk(LENGTH, bias, bias, start) for start in starts],
        partial(step_shares, source),
    )


def grape_walks(source: Input) -> Prepared:
    """Uniform ones only: its biased walks step back far more often than the definition says."""
    import ensmallen

    builder = ensmallen.GraphBuilder()
    builder.set_directed(False)
    for node in source.graph.nodes.tolist():
        builder.add_node(str(node))
    for u, v in source.graph.edges().tolist():
        builder.add_edge(str(u), str(v))
    graph = builder.build()
    graph.enable()
    positions = np.array(graph.get_node_names(), dtype=np.int64)
    call = partial(graph.complete_walks, walk_length=LENGTH, iterations=WALKS_PER_NODE)
    return Prepared(call, lambda walks: step_shares(source, positions[walks]))


def macro_f1(vectors: np.ndarray, memberships: np.ndarray, splits: int = 3) -> float:
    """One-against-rest logistic regression on random halves. A node gets as many top labels as it truly has."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.metrics import f1_score
    from sklearn.multiclass import OneVsRestClassifier

    scores = []
    for seed in range(splits):
        train, test = np.array_split(np.random.default_rng(seed).permutation(len(vectors))[:20_000], 2)
        model = OneVsRestClassifier(LogisticRegression(max_iter=300)).fit(vectors[train], memberships[train])
        ranks = (-model.predict_proba(vectors[test])).argsort(axis=1).argsort(axis=1)
        scores.append(
            f1_score(
                memberships[test],
                ranks < memberships[test].sum(axis=1, keepdims=True),
                average="macro",
                zero_division=0,
            )
        )
    return float(np.mean(scores))


def our_vectors(p: float, q: float, source: Input) -> Prepared:
    return Prepared(
        partial(gm.node2vec, source.graph, p=p, q=q, seed=0), partial(macro_f1, memberships=source.memberships)
    )


def fastnode2vec_vectors(p: float, q: float, source: Input) -> Prepared:
    from fastnode2vec import Node2Vec

    graph, positions = fast_graph(source)
    graph.generate_random_walk(LENGTH, p, q, 0)

    def call() -> Any:
        model = Node2Vec(
            graph, dim=DIMENSIONS, walk_length=LENGTH, window=WINDOW, p=p, q=q, workers=peer_threads(), seed=0
        )
        model.train(epochs=WALKS_PER_NODE, verbose=False)
        return model

    def answer(model: Any) -> float:
        vectors = np.zeros((source.graph.num_nodes, DIMENSIONS), dtype=np.float32)
        vectors[positions] = [model.wv[name] for name in graph.node_names]
        return macro_f1(vectors, source.memberships)

    return Prepared(call, answer)


def as_good(ours: float, theirs: float) -> str:
    assert ours >= theirs - 0.01, f"our Macro-F1 is {ours:.4f}, against {theirs:.4f}"
    return f"Macro-F1 {theirs:.4f}, ours {ours:.4f}"


def large(source: Input) -> Prepared:
    """gensim would take over half an hour, so the planted groups themselves are the check."""

    def check(vectors: np.ndarray) -> None:
        assert macro_f1(vectors, source.memberships, splits=1) > 0.95

    return Prepared(partial(gm.node2vec, source.graph, p=0.25, q=0.25, seed=0), check)


def walk_job(name: str, bias: float, **peers: Any) -> Job:
    tools = {OURS: partial(our_walks, bias), "fastnode2vec": partial(fastnode2vec_walks, bias), **peers}
    return Job(name, ["BlogCatalog"], ["social-10000"], tools, same_steps)


JOBS = [
    walk_job("biased-walks", 0.25),
    walk_job("uniform-walks", 1.0, GRAPE=grape_walks),
    Job(
        "node2vec",
        ["BlogCatalog"],
        ["planted-5000"],
        {OURS: partial(our_vectors, 0.25, 0.25), "fastnode2vec": partial(fastnode2vec_vectors, 0.25, 0.25)},
        as_good,
    ),
    Job("node2vec-large", ["planted-500000"], ["planted-500000"], {OURS: large}),
]
