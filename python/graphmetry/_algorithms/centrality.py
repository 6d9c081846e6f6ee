"""Degrees, triangles, cores, components, and the centralities that come from the adjacency matrix."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from .. import _core
from .._arguments import one_of, real_number, whole_number
from .._convert import as_graph, as_undirected
from .._types import Array, Floats, GraphLike, Integers


def degree(g: GraphLike, *, direction: str = "all", weighted: bool = False) -> Array:
    """The number of neighbours of each node, or with `weighted=True` the total weight of its edges.

    In a directed graph, `direction` counts the arcs `"in"`, `"out"`, or `"all"`: their sum.

    >>> gm.degree([("a", "b"), ("b", "c")])
    array([1, 2, 1])
    """
    core = as_graph(g)._core
    if one_of("direction", direction, ("all", "in", "out")) == "all" and core.directed:
        return _core.strengths(core, True, bool(weighted)) + _core.strengths(core, False, bool(weighted))
    return _core.strengths(core, direction == "in", bool(weighted))


def triangles(g: GraphLike) -> Integers:
    """The number of triangles at each node.

    >>> gm.triangles([(1, 2), (2, 3), (1, 3), (3, 4)])
    array([1, 1, 1, 0])
    """
    return _core.triangles(as_undirected(g, "triangles")._core)


def clustering_from(triangles: Array, degrees: Array) -> Floats:
    return np.asarray(2.0 * triangles / np.maximum(degrees * (degrees - 1), 1))


def clustering_coefficient(g: GraphLike) -> Floats:
    """The share of each node's pairs of neighbours that are joined; 0 below degree 2. Weights are ignored.

    >>> gm.clustering_coefficient([(1, 2), (2, 3), (1, 3), (3, 4)]).round(2)
    array([1.  , 1.  , 0.33, 0.  ])
    """
    graph = as_undirected(g, "clustering_coefficient")
    return clustering_from(triangles(graph), degree(graph))


def average_clustering(g: GraphLike) -> float:
    """The mean of `clustering_coefficient` over all nodes; 0 if there are none."""
    coefficients = clustering_coefficient(as_undirected(g, "average_clustering"))
    return float(coefficients.mean()) if len(coefficients) else 0.0


def core_number(g: GraphLike) -> Integers:
    """For each node, the largest k such that it lies in a subgraph whose degrees are all at least k.

    >>> gm.core_number([(1, 2), (2, 3), (1, 3), (3, 4)])
    array([2, 2, 2, 1])
    """
    return _core.core_numbers(as_undirected(g, "core_number")._core)


def connected_components(g: GraphLike, *, strong: bool = False) -> Integers:
    """A component label for each node: 0 is the largest, and ties go to the one with the earliest node.

    Direction is ignored unless `strong=True`, which asks for paths both ways.

    >>> gm.connected_components([(1, 2), (3, 4), (4, 5)])
    array([1, 1, 0, 0, 0])
    """
    return _core.components(as_graph(g)._core, bool(strong))


def eigenvector_centrality(g: GraphLike) -> Floats:
    """The all-ones vector projected on the top eigenspace of the weighted adjacency matrix, at unit length.

    On a connected graph this is Bonacich's (1972) centrality. Otherwise the components with the largest
    eigenvalue share it, and the others get 0. The residual is at most 1e-11 times the eigenvalue.

    >>> gm.eigenvector_centrality([("hub", "a"), ("hub", "b")]).round(3)
    array([0.5  , 0.5  , 0.707])
    """
    return _core.eigenvector_centrality(as_undirected(g, "eigenvector_centrality")._core)


def check_damping(damping: float) -> float:
    return real_number("damping", damping, lambda value: 0 <= value < 1, "at least 0 and below 1")


def pagerank(g: GraphLike, *, damping: float = 0.85, personalization: Any = None) -> Floats:
    """The share of time that a random walk spends at each node (Brin and Page 1998). It sums to 1.

    The walk follows an edge, by weight, with probability `damping`. Otherwise, and at a dead end, it restarts
    at a node drawn by `personalization`: a weight for each node, or a dict of some; by default, all alike.
    The errors add up to at most 2e-11 / (1 - damping), whatever the size of the graph.

    >>> gm.pagerank([("a", "b"), ("b", "c")]).round(3)
    array([0.257, 0.486, 0.257])
    """
    graph, restart = as_graph(g), None
    if personalization is not None:
        given = graph._per_node(personalization, "personalization", default=0)
        if (
            given.ndim != 1
            or given.dtype == object
            or not (np.isfinite(given).all() and (given >= 0).all() and given.any())
        ):
            raise ValueError("personalization must be finite numbers of at least 0, and not all 0")
        restart = given.astype(np.float64) / given.max()
        restart /= restart.sum()
    return _core.pagerank(graph._core, check_damping(damping), restart)


def personalized_pagerank(g: GraphLike, source_sets: Iterable[Any], *, damping: float = 0.85) -> Floats:
    """An `(n, sets)` array: for each collection of ids, the `pagerank` that restarts evenly among them.

    >>> gm.personalized_pagerank([("a", "b")], [["a"], ["a", "b"]]).round(3)
    array([[0.541, 0.5  ],
           [0.459, 0.5  ]])
    """
    graph = as_graph(g)
    sets = [graph._positions(ids, "each source set") for ids in source_sets]
    if empty := [place for place, positions in enumerate(sets) if not len(positions)]:
        raise ValueError(f"source set {empty[0]} (counting from 0) is empty")
    return _core.personalized_pagerank(graph._core, check_damping(damping), sets).reshape(len(sets), graph.num_nodes).T


def walk_counts(g: GraphLike, steps: int) -> Floats:
    """An `(n, steps)` array of floats: the walks of 1, 2, ... `steps` steps that start at each node.

    Column `t - 1` is `A^t 1`, so a walk counts as the product of its weights.

    >>> gm.walk_counts([("a", "b"), ("b", "c")], 2)
    array([[1., 2.],
           [2., 2.],
           [1., 2.]])
    """
    graph, steps = as_graph(g), whole_number("steps", steps)
    return _core.walk_counts(graph._core, steps).reshape(steps, graph.num_nodes).T
