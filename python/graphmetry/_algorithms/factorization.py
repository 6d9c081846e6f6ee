"""Sparse factorisation and its cost, for the eigensolver and the resolvent."""

from typing import Any

import numpy as np

from .. import _core
from .._graph.graph import Graph


def estimate_factor_work(graph: Graph) -> tuple[float, int]:
    """Roughly the operations of a sparse factorisation; and the depth in hops of the largest component.

    A breadth-first level separates a graph, and so does a set of nodes that breaks every cycle.
    """
    components = _core.components(graph._core, False)
    hops = _core.distances(graph._core, np.flatnonzero(components == 0)[-1:].astype(np.uint32), None)
    levels = np.bincount(hops[components == 0].astype(np.int64))
    cycles = graph.num_edges - graph.num_nodes + components.max() + 1
    return 100 * float(min(levels.max(), cycles + 1)) ** 3, len(levels)


def factor(matrix: Any) -> Any:
    """Of a sparse positive definite matrix, which needs no pivoting."""
    from scipy.sparse.linalg import splu

    return splu(matrix.tocsc(), permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
