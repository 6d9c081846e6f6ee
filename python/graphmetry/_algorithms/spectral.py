"""Laplacians, their smallest eigenpairs, and the embeddings and clusterings that rest on those."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arguments import as_seed, one_of, real_number, whole_number
from .._convert import as_undirected
from .._graph.graph import Graph
from .._results import describe_fields
from .._sparse import sparse_rows
from .._types import Array, Floats, GraphLike, Integers
from .community import number_by_size
from .cuts import OBJECTIVES, sweep
from .eigensolver import smallest_pairs

KINDS = ("unnormalized", "symmetric", "random_walk")


class Eigenpairs(NamedTuple):
    values: Floats
    vectors: Floats

    def __repr__(self) -> str:
        return describe_fields(self)


def _inverse(values: Floats) -> Floats:
    return np.divide(1, values, out=np.zeros_like(values), where=values > 0)


def _scaled(matrix: Any, rows: Floats, columns: Floats | None = None) -> Any:
    matrix.data *= np.repeat(rows, np.diff(matrix.indptr)) * (1 if columns is None else columns[matrix.indices])
    return matrix


def laplacian(g: GraphLike, kind: str = "unnormalized") -> Any:
    """The sparse `L = D - A`; `"symmetric"` is `D^-1/2 L D^-1/2` and `"random_walk"` is `D^-1 L`.

    An isolated node's row is zero.

    >>> gm.laplacian([(1, 2)]).toarray()
    array([[ 1., -1.],
           [-1.,  1.]])
    """
    graph, kind = as_undirected(g, "laplacian"), one_of("kind", kind, KINDS)
    matrix = sparse_rows(*_core.laplacian(graph._core), graph.num_nodes)
    if kind == "unnormalized":
        return matrix
    degrees = _core.strengths(graph._core, False, True)
    if kind == "symmetric":
        return _scaled(matrix, _inverse(np.sqrt(degrees)), _inverse(np.sqrt(degrees)))
    return _scaled(matrix, _inverse(degrees))


def transition_matrix(g: GraphLike) -> Any:
    """The sparse `D^-1 A`: the chance of each step of a random walk. An isolated node's row is zero."""
    graph = as_undirected(g, "transition_matrix")
    return _scaled(graph.adjacency(), _inverse(_core.strengths(graph._core, False, True)))


def incidence_matrix(g: GraphLike) -> Any:
    """The sparse `(m, n)` matrix N with `L = N.T @ N`.

    An edge's row has the root of its weight at its first end, and minus that at its second.
    """
    graph = as_undirected(g, "incidence_matrix")
    values = np.outer(np.sqrt(graph._core.edge_weights()), [1, -1]).ravel()
    return sparse_rows(2 * np.arange(graph.num_edges + 1), graph._core.edge_ends(), values, graph.num_nodes)


def fix_signs(vectors: Floats) -> Floats:
    """Makes the first entry of nearly the largest size positive in each column, of one matrix or of a stack."""
    if vectors.size:
        sizes = np.abs(vectors)
        leading = np.argmax(sizes >= 0.999 * sizes.max(axis=-2, keepdims=True), axis=-2, keepdims=True)
        vectors *= np.where(np.take_along_axis(vectors, leading, axis=-2) < 0, -1, 1)
    return vectors


def laplacian_eigenpairs(g: GraphLike, k: int, *, kind: str = "unnormalized", tol: float = 1e-6) -> Eigenpairs:
    """The `k` smallest eigenvalues of a `laplacian`, with multiplicity, and their unit eigenvectors as columns.

    Each residual is at most `tol`, or `ConvergenceError` is raised. The solver is chosen from the graph. There is one
    zero for each component; the first vector is the trivial one of the whole graph, and the next ones set
    components apart, the largest first. The same graph always gives the same signs.

    >>> gm.laplacian_eigenpairs([(1, 2), (2, 3)], 3).values.round(6)
    array([0., 1., 3.])
    """
    graph, kind = as_undirected(g, "laplacian_eigenpairs"), one_of("kind", kind, KINDS)
    k, tol = whole_number("k", k), real_number("tol", tol, lambda value: value > 0, "above 0")
    if k > graph.num_nodes:
        raise ValueError(f"{k} eigenvectors need as many nodes, and the graph has {graph.num_nodes}")
    _core.require_memory(24.0 * k * graph.num_nodes, "ask for fewer eigenvectors")
    degrees, components = _core.strengths(graph._core, False, True), _core.components(graph._core, False)
    masses = (
        np.ones(len(degrees)) if kind == "unnormalized" else np.where(degrees > 0, degrees, degrees.max(initial=0) or 1)
    )
    component_masses = np.bincount(components, masses)
    num_zeros = min(k, len(component_masses))
    values, vectors = np.zeros(k), np.zeros((graph.num_nodes, k))
    vectors[:, :1] = 1
    later_masses = np.cumsum(component_masses[::-1])[::-1]
    for column in range(1, num_zeros):
        # One component against all the later ones, which is orthogonal to the columns before it.
        vectors[:, column] = (components == column - 1) - (components >= column) * (
            component_masses[column - 1] / later_masses[column]
        )

    found = []
    for component in range(num_zeros if k > num_zeros else 0):
        if len(nodes := np.flatnonzero(components == component)) > 1:
            part = graph if num_zeros == 1 else Graph._assemble(graph._core, graph.nodes)._keep(nodes)
            part_values, part_vectors = smallest_pairs(part, min(k - num_zeros, len(nodes) - 1), kind, tol)
            found += [(value, nodes, vector) for value, vector in zip(part_values, part_vectors.T, strict=True)]
    for column, (value, nodes, vector) in zip(
        range(num_zeros, k), sorted(found, key=lambda pair: pair[0]), strict=False
    ):
        values[column], vectors[nodes, column] = value, vector
    if kind == "symmetric":
        vectors *= np.sqrt(masses)[:, None]
    return Eigenpairs(values, fix_signs(vectors / np.linalg.norm(vectors, axis=0)))


def _eigenpairs(graph: Graph, k: int, kind: str) -> Eigenpairs:
    """For functions without a `tol`: the usual one, unless the weights are so large that rounding exceeds it."""
    largest = _core.strengths(graph._core, False, True).max(initial=0) if kind == "unnormalized" else 1
    return laplacian_eigenpairs(graph, k, kind=kind, tol=max(1e-6, 1e-12 * largest))


def spectral_embedding(g: GraphLike, dimensions: int, *, kind: str = "random_walk") -> Floats:
    """An `(n, dimensions)` array: the Laplacian's eigenvectors after the first (Belkin and Niyogi 2003)."""
    graph = as_undirected(g, "spectral_embedding")
    return np.ascontiguousarray(_eigenpairs(graph, whole_number("dimensions", dimensions) + 1, kind).vectors[:, 1:])


def fiedler_vector(g: GraphLike, *, kind: str = "unnormalized") -> Floats:
    """The eigenvector of the Laplacian's second-smallest eigenvalue (Fiedler 1973).

    >>> gm.fiedler_vector([(1, 2), (2, 3)]).round(3) + 0
    array([ 0.707,  0.   , -0.707])
    """
    return spectral_embedding(as_undirected(g, "fiedler_vector"), 1, kind=kind).ravel()


def algebraic_connectivity(g: GraphLike) -> float:
    """The second-smallest eigenvalue of the unnormalised Laplacian. It is 0 if the graph is disconnected."""
    return float(_eigenpairs(as_undirected(g, "algebraic_connectivity"), 2, "unnormalized").values[1])


def _relaxed_cut(graph: Graph, objective: str) -> Floats:
    return fiedler_vector(graph, kind="unnormalized" if objective == "ratio_cut" else "random_walk")


def best_sweep_cut(graph: Graph, objective: str) -> tuple[Array, Floats]:
    """The best threshold cut of the Fiedler vector for `objective`, as a mask; and the value of every such cut."""
    order = np.argsort(_relaxed_cut(graph, objective), kind="stable")
    profile = sweep(graph, order, objective)
    is_inside = np.zeros(graph.num_nodes, dtype=bool)
    is_inside[order[: np.argmin(profile) + 1]] = True
    return is_inside, profile


def spectral_bisection(g: GraphLike, *, objective: str = "normalized_cut", sweep: bool = True) -> Integers:
    """Two parts, the larger 0, from the Fiedler vector for `"normalized_cut"`, `"ratio_cut"` or `"conductance"`.

    With `sweep`, the cut is the vector's best threshold for that objective; without, its sign. Where the
    objective divides by volumes, isolated nodes alone are never a side, since they have none.

    >>> gm.spectral_bisection([(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (4, 6)])
    array([0, 0, 0, 1, 1, 1])
    """
    graph, objective = as_undirected(g, "spectral_bisection"), one_of("objective", objective, OBJECTIVES)
    if sweep:
        return number_by_size(best_sweep_cut(graph, objective)[0])
    return number_by_size(_relaxed_cut(graph, objective) > 0)


def spectral_clustering(g: GraphLike, k: int, *, kind: str = "random_walk", seed: int | None = None) -> Integers:
    """`k` parts, by k-means on the rows of the first `k` eigenvectors (Shi and Malik 2000). 0 is the largest."""
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    graph, state = as_undirected(g, "spectral_clustering"), as_seed(seed) % 2**32
    vectors = _eigenpairs(graph, whole_number("k", k, 1), kind).vectors
    with threadpool_limits(1):  # scikit-learn's sums depend on its threads
        return number_by_size(KMeans(k, n_init=10, random_state=state).fit_predict(vectors))
