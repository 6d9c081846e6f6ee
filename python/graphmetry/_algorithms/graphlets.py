"""Graphlet orbits."""

from typing import Any

import numpy as np

from .. import _core
from .._arguments import one_of, whole_number
from .._convert import as_undirected
from .._types import Array, GraphLike, Integers

NUM_ORBITS = {3: 4, 4: 15, 5: 73}
_NUM_EDGE_ORBITS = 12


def wants_floats(dtype: Any) -> bool:
    name = np.dtype(dtype).name if isinstance(dtype, type | np.dtype) else dtype
    return bool(one_of("dtype", name, ("int64", "float64")) == "float64")


def orbit_counts(g: GraphLike, size: int = 5, *, dtype: Any = "int64") -> Array:
    """Graphlet degree vectors: how often each node lies in each orbit of the induced subgraphs of up to `size` nodes.

    Sizes 3, 4 and 5 give 4, 15 and 73 columns, numbered as by Pržulj (2007) and ORCA. Weights are ignored.
    The counts are exact. One beyond int64, as at a hub of 122,000 neighbours, raises `OverflowError`;
    `dtype="float64"` rounds the exact counts instead.

    >>> gm.orbit_counts([("a", "b"), ("b", "c")], 3)
    array([[1, 1, 0, 0],
           [2, 0, 1, 0],
           [1, 1, 0, 0]])
    """
    graph, size = as_undirected(g, "orbit_counts"), one_of("graphlet size", size, NUM_ORBITS)
    return _core.orbit_counts(graph._core, size, wants_floats(dtype)).reshape(NUM_ORBITS[size], graph.num_nodes).T


def edge_orbit_counts(g: GraphLike, size: int = 4) -> Integers:
    """An `(m, 12)` array: how often each of `g.edges()` lies in each orbit of the induced subgraphs of 3 and 4 nodes.

    The columns are numbered as by ORCA (Hočevar and Demšar 2016): 0 is the 3-node path and 1 the triangle. Weights
    are ignored. The counts are exact, and always fit int64. `size` can only be 4.

    >>> gm.edge_orbit_counts([(1, 2), (2, 3), (1, 3), (3, 4)], 4)[:, [0, 1, 6, 7, 8]]
    array([[0, 1, 0, 1, 0],
           [1, 1, 0, 0, 1],
           [1, 1, 0, 0, 1],
           [2, 0, 1, 0, 0]])
    """
    graph = as_undirected(g, "edge_orbit_counts")
    if whole_number("size", size) != 4:
        raise ValueError(f"edge orbits are counted for size 4 only, not {size}; columns 0 and 1 are those of size 3")
    return _core.edge_orbit_counts(graph._core).reshape(graph.num_edges, _NUM_EDGE_ORBITS)


def graphlet_counts(g: GraphLike, size: int, *, connected: bool = True) -> Array:
    """The exact number of induced copies of each of the 2, 6 or 21 connected graphlets of `size` 3, 4 or 5.

    They come in Pržulj's (2007) order. With `connected=False` the disconnected shapes follow, from the most edges
    to none, for 4, 11 or 34 counts in all, as floats. `Graphlets.get_feature_names_out` gives each one's edges.

    >>> gm.graphlet_counts([(1, 2), (2, 3), (1, 3), (3, 4)], 3, connected=False)
    array([2., 1., 1., 0.])
    """
    return _core.graphlet_counts(
        as_undirected(g, "graphlet_counts")._core, one_of("graphlet size", size, NUM_ORBITS), bool(connected)
    )
