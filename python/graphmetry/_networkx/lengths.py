"""Shortest-path lengths. Each dict lists its nodes in the order in which NetworkX's search settles them."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

import graphmetry as gm

from .._types import Floats, Integers
from .serving import NEVER, QUADRATIC, require, serves, until_edited
from .snapshot import Snapshot


class _Search:
    """Breadth first, or Dijkstra's where the graph has weights."""

    def __init__(self, G: Any, weight: Any, cutoff: Any) -> None:
        require(cutoff is None or (isinstance(cutoff, int | float) and cutoff >= 0), "a cutoff of at least 0")
        self.view, self.weight, self.cutoff = Snapshot(G, weight), weight, cutoff
        self.number_type, self.arcs = self.view.number_type, self.view.matrix()
        # SciPy would otherwise narrow these for each search.
        self.arcs.indices, self.arcs.indptr = self.arcs.indices.astype(np.int32), self.arcs.indptr.astype(np.int32)
        require(self.view.weights is None or not self.view.has_whole_weights, "lengths that seldom tie")

    def _order(self, source: int, row: Floats) -> Integers | None:
        """None if lengths tie, for then only NetworkX's heap knows the order."""
        if self.view.weights is None:
            from scipy.sparse.csgraph import breadth_first_order

            return np.asarray(breadth_first_order(self.arcs, source, return_predecessors=False))
        order = np.argsort(row)[: np.isfinite(row).sum()]
        return order if np.diff(row[order]).all() else None

    def by_networkx(self, node: Any) -> Any:
        G = self.view.source
        if self.weight is None:
            return nx.single_source_shortest_path_length(G, node, self.cutoff, backend="networkx")
        return nx.single_source_dijkstra_path_length(G, node, self.cutoff, self.weight, backend="networkx")

    def rows(self, sources: Integers | None = None) -> Iterator[tuple[Any, dict[Any, Any]]]:
        for block, rows in self.view.distance_blocks(sources):
            for source, row in zip(block.tolist(), rows, strict=True):
                node = self.view.nodes[source]
                if (order := self._order(source, row)) is None:
                    yield node, self.by_networkx(node)
                    continue
                if self.cutoff is not None:
                    # NetworkX's breadth-first search takes another step from anywhere short of the cutoff.
                    order = order[row[order] <= (np.ceil(self.cutoff) if self.weight is None else self.cutoff)]
                reached, lengths = self.view.node_array[order].tolist(), row[order].astype(self.number_type).tolist()
                lengths[0] = 0
                yield node, dict(zip(reached, lengths, strict=True))

    def from_node(self, node: Any) -> dict[Any, Any]:
        return next(self.rows(np.array([self.view.position(node)])))[1]

    def from_every_node(self) -> Iterator[tuple[Any, dict[Any, Any]]]:
        return until_edited(self.view.source, self.rows(), lambda node, _: (node, self.by_networkx(node)))


def _dijkstra(G: Any, weight: Any, cutoff: Any) -> _Search:
    require(weight is not None or cutoff is None, "a weight for Dijkstra's cutoff")
    return _Search(G, weight, cutoff)


@serves(NEVER)
def single_source_shortest_path_length(G: Any, source: Any, cutoff: Any) -> Any:
    return _Search(G, None, cutoff).from_node(source)


@serves(NEVER)
def single_source_dijkstra_path_length(G: Any, source: Any, cutoff: Any, weight: Any) -> Any:
    return _dijkstra(G, weight, cutoff).from_node(source)


# A cutoff is no collection, so with one these never run unasked: NetworkX then searches only near each node.
@serves(QUADRATIC * 3, narrowed_by=("cutoff",))
def all_pairs_shortest_path_length(G: Any, cutoff: Any) -> Any:
    return _Search(G, None, cutoff).from_every_node()


@serves(QUADRATIC * 3, narrowed_by=("cutoff",))
def all_pairs_dijkstra_path_length(G: Any, cutoff: Any, weight: Any) -> Any:
    return _dijkstra(G, weight, cutoff).from_every_node()


@serves(NEVER)  # unasked, NetworkX passes the call on to those above
def shortest_path_length(G: Any, source: Any, target: Any, weight: Any, method: Any) -> Any:
    require(method == "dijkstra", "Dijkstra's method")
    if target is None:
        search = _Search(G, weight, None)
        return search.from_every_node() if source is None else search.from_node(source)
    if source is None:
        require(not G.is_directed(), "a source in a directed graph")
        return _Search(G, weight, None).from_node(target)
    view = Snapshot(G, weight)
    length = gm.distances(view.graph, [view.position(source)], distance=view.distance)[0, view.position(target)]
    require(length < np.inf, "a path from the source to the target")
    return view.number_type(length) if length else 0


@serves(QUADRATIC)
def floyd_warshall_numpy(G: Any, nodelist: Any, weight: Any) -> Floats:
    view = Snapshot(G, weight).without_multi_edges()
    order = view.order(nodelist)
    rows = gm.distances(view.graph, order, distance=view.distance)
    return rows if nodelist is None else rows.take(order, axis=1)
