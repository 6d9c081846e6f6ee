"""The power iterations whose answer depends on where NetworkX stops them.

NetworkX stops once a step changes the scores by under `n * tol` in all, which on a large graph is far from the limit
that `gm.pagerank` returns. So these take the same steps from the same start, and only read the graph faster.
"""

from collections.abc import Callable, Mapping
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np

from .._types import Floats
from .serving import LINEAR, QUADRATIC, require, serves
from .snapshot import Snapshot


def _iterate(step: Callable[[Floats], Floats], scores: Floats, max_iter: Any, tol: Any) -> Floats:
    limit = len(scores) * tol
    for _ in range(max_iter):
        scores, before = step(scores), scores
        change = np.abs(scores - before).sum()
        require(
            abs(change - limit) > 1e-15 * scores.sum(), "a tolerance at which rounding does not decide when to stop"
        )
        if change < limit:
            return scores
    raise nx.PowerIterationFailedConvergence(max_iter)


def _distribution(view: Snapshot, masses: Any) -> Floats:
    """Even, or in proportion to a dict of some nodes."""
    if masses is None:
        return np.full(view.size, 1 / view.size)
    require(
        isinstance(masses, Mapping) and all(isinstance(mass, Real) for mass in masses.values()), "a dict of numbers"
    )
    vector = np.array([masses.get(node, 0) for node in view.nodes], dtype=np.float64)
    require(vector.min() >= 0 and 0 < vector.sum() < np.inf, "finite masses of at least 0, and not all 0")
    return np.asarray(vector / vector.sum())


@serves(LINEAR)
def pagerank(
    G: Any, alpha: Any, personalization: Any, max_iter: Any, tol: Any, nstart: Any, weight: Any, dangling: Any
) -> Any:
    require(isinstance(alpha, int | float) and 0 <= alpha <= 1, "an alpha from 0 to 1")
    view = Snapshot(G, weight).without_multi_edges()
    teleport = _distribution(view, personalization)
    after_dead_end = teleport if dangling is None else _distribution(view, dangling)
    moves, dead_ends = view.matrix(), np.flatnonzero(view.out_degrees == 0)
    moves.data /= moves.sum(axis=1)[view.tails]
    arrivals = moves.T

    def step(scores: Floats) -> Floats:
        walked = arrivals @ scores + scores[dead_ends].sum() * after_dead_end
        return np.asarray(alpha * walked + (1 - alpha) * teleport)

    return view.keyed(_iterate(step, _distribution(view, nstart), max_iter, tol))


@serves(QUADRATIC)
def eigenvector_centrality(G: Any, max_iter: Any, tol: Any, nstart: Any, weight: Any) -> Any:
    view = Snapshot(G, weight)
    start, arrivals = _distribution(view, nstart), view.matrix().T
    require(nstart is None or list(nstart) == view.nodes, "an nstart of every node, in order")

    def step(scores: Floats) -> Floats:
        shifted = scores + arrivals @ scores  # A + I, so that a bipartite graph does not oscillate
        return np.asarray(shifted / np.sqrt(np.square(shifted).sum()))

    return view.keyed(_iterate(step, start, max_iter, tol))
