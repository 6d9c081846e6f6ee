"""Graphlet orbits."""

from typing import Any

import numpy as np

from .. import _core
from .._arguments import one_of
from .._convert import as_undirected
from .._types import Array, GraphLike

NUM_ORBITS = {3: 4, 4: 15, 5: 73}


def wants_floats(dtype: Any) -> bool:
    name = np.dtype(dtype).name if isinstance(dtype, type | np.dtype) else dtype
    return bool(one_of("dtype", name, ("int64", "float64")) == "float64")


def orbit_counts(g: GraphLike, size: int = 5, *, dtype: Any = "int64") -> Array:
    """Each node's graphlet degree vector: how often it lies in each orbit of the induced subgraphs of up to `size`
    nodes.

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
