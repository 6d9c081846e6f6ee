"""Holding edges out, to test link prediction."""

from typing import NamedTuple

import numpy as np

from .._arguments import as_seed, real_number
from .._convert import as_undirected
from .._graph.graph import Graph
from .._results import describe_fields
from .._types import Array, GraphLike, Integers


class EdgeSplit(NamedTuple):
    # Every node, and the edges that were not held out.
    train: Graph
    # The ids of the held-out edges, and of as many pairs that were never edges.
    positives: Array
    negatives: Array

    def __repr__(self) -> str:
        return describe_fields(self)


def sample_non_edges(graph: Graph, count: int, random: np.random.Generator) -> Integers:
    """Distinct pairs, all sets equally likely. They are drawn by rank among the non-edges, so density is no cost."""
    size, ends = graph.num_nodes, graph._edge_ends().astype(np.int64)
    available = size * (size - 1) // 2 - len(ends)
    if count > available:
        raise ValueError(
            f"the graph is too dense: {count} non-edges are needed, and it has {available}; lower test_fraction"
        )
    row_starts = np.arange(size) * (2 * size - np.arange(size) - 1) // 2
    edge_ranks = row_starts[ends[:, 0]] + ends[:, 1] - ends[:, 0] - 1
    ranks = np.sort(random.choice(available, count, replace=False))
    ranks += np.searchsorted(edge_ranks - np.arange(len(ends)), ranks, side="right")
    sources = np.searchsorted(row_starts, ranks, side="right") - 1
    return np.column_stack([sources, ranks - row_starts[sources] + sources + 1])


def _spare_edges(graph: Graph, order: Integers) -> Integers:
    """Those of `order` that can go, one after another, without cutting a path: all but the last spanning forest."""
    import scipy.sparse.csgraph

    ends = graph._edge_ends()[order].astype(np.int32)
    lateness = scipy.sparse.csr_array(
        (np.arange(len(order), 0, -1.0), (ends[:, 0], ends[:, 1])), shape=(graph.num_nodes,) * 2
    )
    return np.delete(order, len(order) - scipy.sparse.csgraph.minimum_spanning_tree(lateness).data.astype(np.int64))


def split_edges(
    g: GraphLike, *, test_fraction: float = 0.1, keep_connected: bool = False, seed: int | None = None
) -> EdgeSplit:
    """Holds out a random `test_fraction` of the edges, and draws as many pairs that are not edges of `g`.

    With `keep_connected`, no component of `.train` falls apart. A graph too dense or too sparse for that is an error.

    >>> split = gm.split_edges([(i, i + 1) for i in range(20)], seed=0)
    >>> split.train.num_edges, split.positives.shape, split.negatives.shape
    (18, (2, 2), (2, 2))
    """
    graph, random = as_undirected(g, "split_edges"), np.random.default_rng(as_seed(seed))
    count = round(
        real_number("test_fraction", test_fraction, lambda value: 0 < value < 1, "between 0 and 1") * graph.num_edges
    )
    if not 0 < count < graph.num_edges:
        raise ValueError(
            f"the graph is too sparse: test_fraction={test_fraction:g} of its {graph.num_edges} edges "
            f"leaves none to {'train on' if count else 'test'}"
        )
    order = random.permutation(graph.num_edges)
    if keep_connected and len(order := _spare_edges(graph, order)) < count:
        raise ValueError(
            f"the graph is too sparse: only {len(order)} edges can go without disconnecting it, "
            f"and {count} are needed; lower test_fraction"
        )
    negatives, is_kept = sample_non_edges(graph, count, random), np.ones(graph.num_edges, dtype=bool)
    is_kept[order[:count]] = False
    return EdgeSplit(graph._with_edges(is_kept), graph.edges()[~is_kept], graph.nodes[negatives])
