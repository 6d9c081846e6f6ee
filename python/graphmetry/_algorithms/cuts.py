"""How good a partition or a set of nodes is. Weights count; a ratio of 0 to 0 is 0."""

from typing import Any

import numpy as np

from .. import _core
from .._convert import as_undirected
from .._graph.graph import Graph
from .._graph.per_node import are_small_numbers, check_labels, label_codes
from .._types import Array, Floats, GraphLike, Integers
from .community import check_resolution

OBJECTIVES = ("normalized_cut", "ratio_cut", "conductance")


def ratio(numerators: Any, denominators: Any) -> Floats:
    return np.asarray(
        np.divide(numerators, denominators, out=np.zeros(np.shape(numerators)), where=np.asarray(denominators) > 0)
    )


def part_totals(graph: Graph, parts: Array, num_parts: int = 0) -> tuple[Floats, Floats, Integers]:
    """For each part: the weight that leaves it, its volume and its size."""
    return _core.part_totals(graph._core, parts.astype(np.uint32), num_parts)


def _of_partition(g: GraphLike, partition: Any, function: str) -> tuple[Floats, Floats, Integers]:
    graph = as_undirected(g, function)
    parts = check_labels(graph._per_node(partition, "partition"), "the parts")
    # A number that no node has is an empty part, which adds nothing to any measure.
    return part_totals(graph, parts if are_small_numbers(parts) else label_codes(parts)[1])


def _of_set(g: GraphLike, nodes: Any, function: str) -> tuple[Floats, Floats, Integers]:
    graph = as_undirected(g, function)
    return part_totals(graph, graph._membership(nodes), 2)


def cut_size(g: GraphLike, partition: Any) -> float:
    """The total weight of the edges between different parts.

    >>> gm.cut_size([(1, 2), (2, 3), (3, 4)], [0, 0, 1, 1])
    1.0
    """
    return float(_of_partition(g, partition, "cut_size")[0].sum() / 2)


def ratio_cut(g: GraphLike, partition: Any) -> float:
    """Half the sum over parts of the weight that leaves the part, over its number of nodes."""
    leaving, _, sizes = _of_partition(g, partition, "ratio_cut")
    return float(ratio(leaving, sizes).sum() / 2)


def normalized_cut(g: GraphLike, partition: Any) -> float:
    """Half the sum over parts of the weight that leaves the part, over its `volume`."""
    leaving, volumes, _ = _of_partition(g, partition, "normalized_cut")
    return float(ratio(leaving, volumes).sum() / 2)


def modularity(g: GraphLike, partition: Any, *, resolution: float = 1) -> float:
    """The share of the weight within parts, less `resolution` times the share that degrees predict (Newman 2006).

    >>> gm.modularity([(1, 2), (3, 4)], [0, 0, 1, 1])
    0.5
    """
    leaving, volumes, _ = _of_partition(g, partition, "modularity")
    resolution, total = check_resolution(resolution), volumes.sum()
    return float(1 - leaving.sum() / total - resolution * np.square(volumes / total).sum()) if total else 0.0


def volume(g: GraphLike, nodes: Any) -> float:
    """The sum of the weighted degrees of `nodes`."""
    return float(_of_set(g, nodes, "volume")[1][1])


def conductance(g: GraphLike, nodes: Any) -> float:
    """The weight between `nodes` and the rest, over the smaller of the two sides' volumes.

    >>> gm.conductance([(1, 2), (2, 3), (3, 4)], [1])
    1.0
    """
    leaving, volumes, _ = _of_set(g, nodes, "conductance")
    return float(ratio(leaving[1], volumes.min()))


def expansion(g: GraphLike, nodes: Any) -> float:
    """The weight between `nodes` and the rest, over the smaller of the two sides' numbers of nodes."""
    leaving, _, sizes = _of_set(g, nodes, "expansion")
    return float(ratio(leaving[1], sizes.min()))


def sweep(graph: Graph, order: Integers, objective: str) -> Floats:
    """The objective of the cut after each of the first n - 1 nodes of `order`; infinite where a side has no volume."""
    ranks = np.argsort(order)[graph._edge_ends()]
    weights, size = graph._core.edge_weights(), graph.num_nodes
    cuts = np.cumsum(np.bincount(ranks.min(axis=1), weights, size) - np.bincount(ranks.max(axis=1), weights, size))[
        :-1
    ].clip(0)
    masses = np.ones(size) if objective == "ratio_cut" else _core.strengths(graph._core, False, True)[order]
    before, after = np.cumsum(masses)[:-1], np.cumsum(masses[::-1])[-2::-1]
    values = (
        ratio(cuts, np.minimum(before, after))
        if objective == "conductance"
        else (ratio(cuts, before) + ratio(cuts, after)) / 2
    )
    return np.where(np.minimum(before, after) > 0, values, np.inf)
