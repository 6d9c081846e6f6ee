"""Random graphs, as null models."""

import numpy as np

from .. import _core
from .._arguments import as_seed, real_number, whole_number
from .._convert import as_graph
from .._graph.graph import Graph
from .._types import GraphLike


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


def rewire(g: GraphLike, *, swaps_per_edge: int = 10, seed: int | None = None) -> Graph:
    """A random simple graph in which every node keeps its degree, or its in-degree and out-degree.

    Pairs of edges swap ends (Maslov and Sneppen 2002), about `swaps_per_edge` times for each edge, in linear time.
    With enough swaps, every graph of these degrees is equally likely; but a directed 3-cycle that no swap can break
    keeps its direction. Ids and node labels stay. Weights and edge labels are dropped.

    >>> gm.degree(gm.rewire([(1, 2), (2, 3), (1, 3), (3, 4), (4, 5)]))
    array([2, 2, 3, 2, 1])
    """
    graph = as_graph(g)
    core = _core.rewire(graph._core, whole_number("swaps_per_edge", swaps_per_edge, 1), as_seed(seed))
    rewired = Graph._assemble(core, graph.nodes, graph.node_labels)
    rewired._node_attributes = graph._node_attributes
    return rewired
