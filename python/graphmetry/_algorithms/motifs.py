"""Clustering by motifs (Benson, Gleich and Leskovec 2016). Weights are ignored."""

from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arguments import one_of
from .._convert import as_graph
from .._graph.graph import Graph
from .._results import describe_fields
from .._sparse import sparse_rows
from .._types import Array, Floats, GraphLike
from .cuts import ratio
from .spectral import best_sweep_cut

# The nodes in each motif.
MOTIFS = {"edge": 2, "triangle": 3, "clique4": 4, **{f"M{number}": 3 for number in range(1, 14)}, "bifan": 4}


class MotifCluster(NamedTuple):
    nodes: Array
    conductance: float
    # The conductance of every cut along the sweep.
    profile: Floats

    def __repr__(self) -> str:
        return describe_fields(self)


def motif_adjacency(g: GraphLike, motif: str) -> Any:
    """The symmetric sparse matrix whose entry (i, j) counts the motif's instances that hold both nodes.

    `"edge"`, `"triangle"` and `"clique4"` ignore direction. `"M1"` to `"M13"` and `"bifan"` are directed and induced;
    an undirected edge runs both ways. A matrix that a hub would blow up raises `MemoryError` before any counting.

    >>> gm.motif_adjacency([(1, 2), (2, 3), (1, 3), (3, 4)], "triangle").toarray()[2]
    array([1., 1., 0., 0.])
    """
    graph = as_graph(g)
    return sparse_rows(*_core.motif_adjacency(graph._core, one_of("motif", motif, MOTIFS)), graph.num_nodes)


def _instances_at_nodes(graph: Graph, motif: str) -> Floats:
    return np.asarray(motif_adjacency(graph, motif).sum(axis=1) / (MOTIFS[motif] - 1))


def motif_volume(g: GraphLike, nodes: Any, motif: str) -> float:
    """The number of end points of the motif's instances that lie in `nodes`."""
    graph = as_graph(g)
    return float(_instances_at_nodes(graph, motif)[graph._membership(nodes)].sum())


def motif_conductance(g: GraphLike, nodes: Any, motif: str) -> float:
    """The instances with nodes both in and outside `nodes`, over the smaller side's `motif_volume`; 0 if that is 0."""
    graph = as_graph(g)
    is_member, instances = graph._membership(nodes), _instances_at_nodes(graph, motif)
    sides = [graph._keep(np.flatnonzero(side)) for side in (is_member, ~is_member)]
    cut = (instances.sum() - sum(_instances_at_nodes(side, motif).sum() for side in sides)) / MOTIFS[motif]
    return float(ratio(cut, min(instances[is_member].sum(), instances[~is_member].sum())))


def motif_cluster(g: GraphLike, motif: str) -> MotifCluster:
    """Sweeps the largest component of the `motif_adjacency` along its normalised Fiedler vector.

    `.nodes` are the ids on the side with fewer nodes of the cut of least `.conductance` in that weighted graph. For
    motifs of up to three nodes, that is the motif conductance within the component. `.profile` is the whole sweep.

    >>> gm.motif_cluster([(1, 2), (2, 3), (1, 3), (3, 4), (4, 5), (5, 6), (6, 7), (4, 7)], "edge").nodes
    array([1, 2, 3])
    """
    graph = as_graph(g)
    if not (matrix := motif_adjacency(graph, motif)).nnz:
        raise ValueError(f"the graph has no instance of the motif {motif!r}")
    component = as_graph(matrix).largest_component()
    is_inside, profile = best_sweep_cut(component, "conductance")
    smaller = is_inside if 2 * is_inside.sum() <= len(is_inside) else ~is_inside
    return MotifCluster(graph.nodes[component.nodes[smaller]], float(profile.min()), profile)
