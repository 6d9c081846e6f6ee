"""Adjacency matrices, Laplacians and the algebraic connectivity."""

from typing import Any

import numpy as np

import graphmetry as gm

from .serving import LINEAR, QUADRATIC, require, serves
from .snapshot import Snapshot

_FORMATS = ("csr", "csc", "lil", "dok")
# NetworkX's other method, LOBPCG, may stop short of the eigenvalue.
_CONVERGING_METHODS = ("tracemin_pcg", "tracemin_lu", "lanczos")


def _with_edges(G: Any, weight: Any) -> Snapshot:
    view = Snapshot(G, weight).without_multi_edges()
    require(len(view.heads), "a graph with edges")
    return view


def _arranged(view: Snapshot, matrix: Any, nodelist: Any, dtype: Any) -> Any:
    if nodelist is not None:
        order = view.order(nodelist)
        matrix = matrix[order][:, order]
    matrix.sort_indices()
    matrix.indices, matrix.indptr = matrix.indices.astype(np.int64), matrix.indptr.astype(np.int64)
    matrix.data = matrix.data.astype(dtype)
    return matrix


@serves(LINEAR, narrowed_by=("nodelist",))
def to_scipy_sparse_array(G: Any, nodelist: Any, dtype: Any, weight: Any, format: Any) -> Any:
    # The other formats show the order in which the entries were given.
    require(format in _FORMATS and (dtype is None or dtype in (float, np.float64)), "a sorted format, of full width")
    view = _with_edges(G, weight)
    return _arranged(view, view.matrix(), nodelist, view.number_type if dtype is None else dtype).asformat(format)


@serves(LINEAR, narrowed_by=("nodelist",))
def adjacency_matrix(G: Any, nodelist: Any, dtype: Any, weight: Any, *, format: Any = "csr") -> Any:
    return to_scipy_sparse_array(G, nodelist, dtype, weight, format)


@serves(LINEAR, narrowed_by=("nodelist",))
def laplacian_matrix(G: Any, nodelist: Any, weight: Any) -> Any:
    view = _with_edges(G, weight).simple().undirected()
    return _arranged(view, gm.laplacian(view.graph), nodelist, view.number_type)


@serves(LINEAR, narrowed_by=("nodelist",))
def normalized_laplacian_matrix(G: Any, nodelist: Any, weight: Any) -> Any:
    view = _with_edges(G, weight).simple().undirected()
    return _arranged(view, gm.laplacian(view.graph, "symmetric"), nodelist, float)


@serves(QUADRATIC)
def algebraic_connectivity(G: Any, weight: Any, normalized: Any, tol: Any, method: Any, seed: Any) -> float:
    require(method in _CONVERGING_METHODS and 0 < tol <= 1e-8, "a method and a tolerance that reach the eigenvalue")
    view = Snapshot(G, weight).without_multi_edges()  # NetworkX drops self loops here too
    require(view.size > 1 and view.graph.num_edges, "an edge between two nodes")
    # NetworkX's tolerance is relative to the norm of the matrix.
    scale = 1 if normalized else gm.degree(view.graph, weighted=True).max()
    kind = "symmetric" if normalized else "unnormalized"
    return float(gm.laplacian_eigenpairs(view.graph, 2, kind=kind, tol=float(tol * scale)).values[1])
