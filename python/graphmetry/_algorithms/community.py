"""Communities of high modularity."""

import numpy as np

from .. import _core
from .._arguments import as_seed, real_number
from .._convert import as_undirected
from .._types import Array, GraphLike, Integers


def check_resolution(resolution: float) -> float:
    return real_number("resolution", resolution, lambda value: value >= 0, "at least 0")


def number_by_size(labels: Array) -> Integers:
    """0 for the most frequent label; ties go to the one seen first."""
    _, first, codes, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    return np.argsort(np.lexsort((first, -sizes)))[codes]


def louvain(g: GraphLike, *, resolution: float = 1, seed: int | None = None) -> Integers:
    """A community for each node, by the Louvain method for `modularity` (Blondel et al. 2008). 0 is the largest.

    A higher `resolution` gives smaller communities. A seed gives the same result at any thread count.

    >>> gm.louvain([(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (4, 6)], seed=0)
    array([0, 0, 0, 1, 1, 1])
    """
    return _core.communities(as_undirected(g, "louvain")._core, False, check_resolution(resolution), as_seed(seed))


def leiden(g: GraphLike, *, resolution: float = 1, seed: int | None = None) -> Integers:
    """As `louvain`, by the Leiden method (Traag, Waltman and van Eck 2019). Every community is connected."""
    return _core.communities(as_undirected(g, "leiden")._core, True, check_resolution(resolution), as_seed(seed))
