"""Adjacency matrices, arrays of edges and lists of pairs."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _core
from .._arguments import show
from .._types import Array
from .edge_list import EdgeList
from .ids import as_list, id_array


def from_matrix(matrix: Any, *, weight: bool | None = None, nodes: Any = None) -> EdgeList:
    """A dense or SciPy sparse matrix, whose rows `nodes` names. One of zeros and ones is unweighted."""
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"an adjacency matrix must be square, not of shape {matrix.shape}")
    size = matrix.shape[0]
    if size > _core.MAX_NODES:
        raise ValueError(f"{size} nodes are more than the limit of {_core.MAX_NODES}")
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"an adjacency matrix must hold real numbers, not {matrix.dtype}")
    _core.require_memory(40.0 * size, f"the matrix has {size:,} rows")
    ids = id_array(range(size) if nodes is None else nodes, "nodes")
    if len(ids) != size:
        raise ValueError(f"nodes= has {len(ids)} ids for the matrix's {size} rows")
    if isinstance(matrix, np.ndarray):
        rows, columns = np.nonzero(matrix)
        values = np.asarray(matrix)[rows, columns]
    else:
        entries = matrix.tocoo()
        if not entries.has_canonical_format:
            # SciPy's own meaning of repeated entries, on a copy, in a type that cannot wrap around.
            entries = entries.astype(bool if matrix.dtype == bool else np.float64).tocsr().tocoo()
        rows, columns, values = entries.row, entries.col, entries.data
        if not (stored := values != 0).all():
            rows, columns, values = rows[stored], columns[stored], values[stored]
    is_weighted = weight is True or (weight is not False and not (values == 1).all())
    return EdgeList.from_positions(ids, rows, columns, values if is_weighted else None, undirected_if_symmetric=True)


def is_edge_array(array: Array) -> bool:
    """Whether a NumPy array lists edges. Otherwise it is a square matrix."""
    if array.shape == (2, 2) and array.dtype.kind in "biuf":
        raise ValueError(
            "a 2 x 2 array may be two edges or an adjacency matrix; "
            "pass Graph.from_edges(*array.T) or scipy.sparse.csr_array(array)"
        )
    if array.ndim != 2 or array.shape[1] not in (2, array.shape[0]):
        raise ValueError(
            f"an array of shape {array.shape} is neither (m, 2) edges nor a square matrix; "
            "pass its columns to Graph.from_edges"
        )
    return bool(array.shape[1] == 2)


def refuse_matrix(rows: Sequence[Sequence[Any]], remedy: str) -> None:
    """The first rows of a square table with zeros down its diagonal are no edges, though they would read as some."""
    if len(rows) > 2 and all(
        len(row) >= len(rows) and str(row[place]) in ("0", "0.0") for place, row in enumerate(rows)
    ):
        raise ValueError(f"this looks like an adjacency matrix, not a list of edges; {remedy}")


def from_pairs(pairs: Any, *, weight: bool | None = None) -> EdgeList:
    """Pairs of ids, or triples of two ids and a weight."""
    rows = as_list(pairs, "edges")
    if rows and isinstance(rows[0], list) and len(rows) == len(rows[0]):
        refuse_matrix(rows, "pass numpy.array(rows)")
    if "MultiEdgeView" in type(pairs).__name__:
        rows = [row[:2] for row in rows]  # NetworkX adds each edge's key, which is no weight
    is_uniform = set(map(type, rows)) <= {tuple, list} and len(set(map(len, rows))) == 1 and len(rows[0]) in (2, 3)
    if not is_uniform:
        for place, row in enumerate(rows):
            if not isinstance(row, tuple | list | np.ndarray) or len(row) not in (2, 3) or len(row) != len(rows[0]):
                raise ValueError(
                    f"row {place} (counting from 0) is {show(row)}; give all pairs, or all (source, target, weight)"
                )
    sources, targets = [row[0] for row in rows], [row[1] for row in rows]
    is_weighted = bool(rows) and len(rows[0]) == 3 and weight is not False
    return EdgeList.from_columns(sources, targets, [row[2] for row in rows] if is_weighted else None)
