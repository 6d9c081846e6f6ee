"""The link scores that depend on the whole graph. Each gives dense rows of scores for any sources."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import _core
from .._arguments import as_seed, real_number, whole_number
from .._graph.graph import Graph
from .._types import Floats, Positions
from .cuts import ratio
from .embedding import node2vec
from .resolvent import Resolvent
from .splits import sample_non_edges

_MAX_TRAINING_EDGES = 100_000
# Closer to divergence than this, rounding alone would exceed the accuracy promised.
_MAX_RADIUS = 1 - 1e-10


@dataclass
class GlobalScore:
    rows: Callable[[Positions], Floats]
    # A quicker way to the scores of given pairs, if there is one.
    pairs: Callable[[Positions], Floats] | None = None
    # Whether other machines should compute some rows. A factorisation or a trained model would be made again on
    # each, and its bits would depend on that machine's BLAS.
    is_separable: bool = False


def _iterates(resolvent: Resolvent) -> bool:
    return resolvent.inverse is None and resolvent.factors is None


def _top_eigenvalue(graph: Graph) -> float:
    return float(_core.spectral_radii(graph._core.as_batch(np.array([0, graph.num_nodes])))[0])


def _uniform_resolvent(graph: Graph, factor: float, eigenvalue: float, num_rows: int) -> Resolvent:
    return Resolvent(graph, np.full(graph.num_nodes, np.sqrt(factor)), factor * eigenvalue, num_rows)


def katz(graph: Graph, num_rows: int, *, beta: float | None = None) -> GlobalScore:
    eigenvalue = _top_eigenvalue(graph)
    beta = 0.5 / (eigenvalue or 1) if beta is None else real_number("beta", beta, lambda value: value > 0, "above 0")
    if beta * eigenvalue >= _MAX_RADIUS:
        raise ValueError(
            f"with beta={beta:g} the Katz series diverges; for this graph beta must be below {1 / eigenvalue:.6g}"
        )
    resolvent = _uniform_resolvent(graph, beta, eigenvalue, num_rows)
    return GlobalScore(resolvent.rows, is_separable=_iterates(resolvent))


def lhn(graph: Graph, num_rows: int, *, alpha: float = 0.9, steps: int | None = None) -> GlobalScore:
    alpha = real_number("alpha", alpha, lambda value: 0 < value < _MAX_RADIUS, f"between 0 and {_MAX_RADIUS}")
    eigenvalue, degrees = _top_eigenvalue(graph) or 1, _core.strengths(graph._core, False, True)
    scales = ratio(np.full(len(degrees), np.sqrt(degrees.sum()) * np.sqrt(eigenvalue)), degrees)
    if steps is None:
        resolvent = _uniform_resolvent(graph, alpha / eigenvalue, eigenvalue, num_rows)
        walks = resolvent.rows
    else:
        step, length = graph.adjacency() / eigenvalue, whole_number("steps", steps, 1)

        def walks(sources: Positions) -> Floats:
            columns = step[:, sources].toarray()
            for _ in range(length - 1):
                columns = step @ columns
            return np.ascontiguousarray(columns.T)

    return GlobalScore(
        lambda sources: walks(sources) * scales * scales[sources, None],
        is_separable=steps is not None or _iterates(resolvent),
    )


def rooted_pagerank(graph: Graph, num_rows: int, *, damping: float = 0.85) -> GlobalScore:
    damping = real_number(
        "damping", damping, lambda value: 0 <= value < _MAX_RADIUS, f"at least 0 and below {_MAX_RADIUS}"
    )
    degrees = _core.strengths(graph._core, False, True)
    roots = np.sqrt(np.where(degrees > 0, degrees, 1))
    resolvent = Resolvent(graph, np.sqrt(damping or 1e-300) / roots, damping, num_rows)

    def rows(sources: Positions) -> Floats:
        scores = resolvent.rows(sources)
        for row, root in zip(scores, roots[sources], strict=True):
            row *= (1 - damping) * (damping > 0) * (roots / root + root / roots)
        return scores

    return GlobalScore(rows, is_separable=_iterates(resolvent))


def node2vec_score(graph: Graph, num_rows: int, *, seed: int | None = None, **options: Any) -> GlobalScore:
    from scipy.special import expit
    from sklearn.linear_model import LogisticRegression

    seed = as_seed(seed)
    count = min(graph.num_edges, graph.num_nodes * (graph.num_nodes - 1) // 2 - graph.num_edges, _MAX_TRAINING_EDGES)
    if not count:
        raise ValueError("the node2vec score needs both edges and non-edges to learn from")
    vectors, random = node2vec(graph, seed=seed, **options).astype(np.float64), np.random.default_rng(seed)
    examples = np.vstack(
        [random.choice(graph._edge_ends(), count, replace=False), sample_non_edges(graph, count, random)]
    )
    model = LogisticRegression(max_iter=1000).fit(
        vectors[examples[:, 0]] * vectors[examples[:, 1]], np.arange(2 * count) < count
    )
    weighted, intercept = vectors * model.coef_[0], model.intercept_[0]

    def pairs(ends: Positions) -> Floats:
        parts = np.array_split(ends, len(ends) // 65_536 + 1)
        return np.asarray(
            expit(
                np.concatenate([np.einsum("ij,ij->i", weighted[part[:, 0]], vectors[part[:, 1]]) for part in parts])
                + intercept
            )
        )

    return GlobalScore(lambda sources: expit(weighted[sources] @ vectors.T + intercept), pairs)


GLOBAL_SCORES: dict[str, Callable[..., GlobalScore]] = {
    "katz": katz,
    "lhn": lhn,
    "rooted_pagerank": rooted_pagerank,
    "node2vec": node2vec_score,
}
