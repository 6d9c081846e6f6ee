"""Random graphs, as null models."""

import numpy as np

from .. import _core
from .._arguments import as_seed, real_number, whole_number
from .._graph.graph import Graph


def erdos_renyi(n: int, p: float, *, directed: bool = False, seed: int | None = None) -> Graph:
    """A random graph on the nodes 0 to `n - 1`, in which each pair is an edge with probability `p`.

    The time is linear in the nodes and edges (Batagelj and Brandes 2005). With `directed=True` each of a pair's two
    arcs is drawn by itself.

    >>> gm.erdos_renyi(5, 1.0)
    <Graph: 5 nodes, 10 edges, undirected, unweighted>
    """
    n = whole_number("n", n, maximum=_core.MAX_NODES)
    p = real_number("p", p, lambda value: 0 <= value <= 1, "a probability, from 0 to 1")
    return Graph._assemble(_core.erdos_renyi(n, p, bool(directed), as_seed(seed)), np.arange(n, dtype=np.int64))
