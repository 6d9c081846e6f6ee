"""A NetworkX graph as arrays, read for one call."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import chain
from operator import methodcaller
from typing import Any

import networkx as nx
import numpy as np

from .._algorithms.paths import distances
from .._graph.edge_list import EdgeList
from .._graph.graph import Graph
from .._types import Array, Floats, Integers
from .serving import require

# A subclass may override how neighbours are found, as NetworkX's own complement graph does.
_PLAIN_CLASSES = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)
# Within these, products of weights stay in range, and sums of whole ones stay exact.
_LEAST_WEIGHT, _MOST_WEIGHT, _MOST_WHOLE_TOTAL = 1e-100, 1e100, 2.0**52
_BLOCK_ENTRIES = 1 << 22


class Snapshot:
    """The arcs of a graph that has nodes, in NetworkX's order. An undirected edge is two arcs, and a self loop one.

    Positions stand for the nodes, so a node may be any hashable. `weight` names an attribute that defaults to 1.
    """

    def __init__(self, source: Any, weight: Any = None) -> None:
        require(type(source) in _PLAIN_CLASSES, "one of NetworkX's own graph classes")
        self.source, self.nodes, self.directed = source, list(source), bool(source.is_directed())
        self.size = len(self.nodes)
        require(self.size, "a graph with nodes")
        rows = list(map(dict(source.adjacency()).__getitem__, self.nodes))
        is_view = hasattr(source, "_graph")
        # The `len` of a row in a multigraph's view counts neighbours that the view hides.
        neighborhoods = [list(iter(row)) for row in rows] if is_view else rows
        self.out_degrees = np.fromiter(map(len, neighborhoods), np.int64, self.size)
        neighbors: Iterable[Any] = chain.from_iterable(neighborhoods)
        if set(map(type, self.nodes)) != {int} or self.nodes != list(range(self.size)):
            neighbors = map(self.index.__getitem__, neighbors)
        self.heads = np.fromiter(neighbors, np.int64, self.out_degrees.sum())
        self.tails = np.repeat(np.arange(self.size), self.out_degrees)
        self.weights: Floats | None = None
        self._weight_types: set[type] = {int}
        if weight is not None:
            self._read_weights(rows, weight)
        if is_view and not self.directed:
            # A view's filter may hide an edge from one end only, and opposite arcs behind it may differ in weight.
            matrix = self.matrix()
            require(not (matrix != matrix.T).nnz, "an undirected view to look the same from both ends of an edge")

    def _read_weights(self, rows: list[Any], name: Any) -> None:
        require(isinstance(name, str) and name, "weights to be named by a string")
        self.without_multi_edges()

        def records() -> Iterator[Any]:
            return chain.from_iterable(map(methodcaller("values"), rows))

        if not any(records()):
            return
        values = [record.get(name, 1) for record in records()]
        self._weight_types = set(map(type, values))
        require(self._weight_types <= {int, float}, "weights to be Python's int or float")
        weights = np.fromiter(values, np.float64, len(values))
        require(((weights >= _LEAST_WEIGHT) & (weights <= _MOST_WEIGHT)).all(), "weights from 1e-100 to 1e100")
        require(int not in self._weight_types or weights.sum() < _MOST_WHOLE_TOTAL, "int weights to add up exactly")
        self.weights = None if (weights == 1).all() else weights

    def without_multi_edges(self) -> "Snapshot":
        require(not self.source.is_multigraph(), "a graph that is not a multigraph")
        return self

    def simple(self) -> "Snapshot":
        """For answers that self loops or repeated edges would change, since `graph` drops them."""
        require((self.tails != self.heads).all(), "a graph without self loops")
        return self.without_multi_edges()

    def undirected(self) -> "Snapshot":
        require(not self.directed, "an undirected graph")
        return self

    @property
    def number_type(self) -> type:
        """The type of a sum of weights. Where types are mixed, NetworkX's depends on the edges in the sum."""
        require(len(self._weight_types) == 1, "weights that are all int or all float")
        return next(iter(self._weight_types))

    @property
    def has_whole_weights(self) -> bool:
        return self.weights is None or bool((self.weights % 1 == 0).all())

    @property
    def distance(self) -> str | None:
        return None if self.weights is None else "weight"

    @cached_property
    def index(self) -> dict[Any, int]:
        return dict(zip(self.nodes, range(self.size), strict=True))

    @cached_property
    def node_array(self) -> Array:
        return np.fromiter(self.nodes, object, self.size)

    @cached_property
    def graph(self) -> Graph:
        return self._build(self.tails, self.heads)

    @cached_property
    def reversed_graph(self) -> Graph:
        return self._build(self.heads, self.tails) if self.directed else self.graph

    def _build(self, tails: Integers, heads: Integers, labels: Any = None) -> Graph:
        kept = slice(None) if self.directed else tails < heads
        weights = None if self.weights is None else self.weights[kept]
        edges = EdgeList.from_positions(np.arange(self.size), tails[kept], heads[kept], weights)
        return Graph._from_edge_list(edges, directed=self.directed, node_labels=labels)

    def labelled_graph(self, labels: list[int]) -> Graph:
        return self._build(self.tails, self.heads, labels)

    def matrix(self) -> Any:
        """The adjacency matrix with its self loops. Each row keeps NetworkX's order of neighbours."""
        import scipy.sparse

        values = np.ones(len(self.heads)) if self.weights is None else self.weights.copy()
        offsets = np.concatenate([[0], np.cumsum(self.out_degrees)])
        return scipy.sparse.csr_array((values, self.heads.copy(), offsets), shape=(self.size, self.size))

    def distance_blocks(self, sources: Integers | None = None) -> Iterator[tuple[Integers, Floats]]:
        """Some of the sources at a time, by default every node, and their rows of distances."""
        sources = np.arange(self.size) if sources is None else sources
        step = max(_BLOCK_ENTRIES // self.size // 64, 1) * 64
        for start in range(0, len(sources), step):
            block = sources[start : start + step]
            yield block, distances(self.graph, block, distance=self.distance)

    def position(self, node: Any) -> int:
        require(node in self.source, "a node of the graph")
        return self.index[node]

    def positions(self, nodes: Any) -> Integers:
        """An iterator is declined untouched, since NetworkX could not read it again after a later refusal."""
        require(isinstance(nodes, Collection), "nodes to come in a collection")
        try:
            return np.fromiter(map(self.index.__getitem__, nodes), np.int64)
        except (KeyError, TypeError):
            raise NotImplementedError("graphmetry needs nodes of the graph") from None

    def distinct_positions(self, nodes: Any) -> Integers:
        positions = self.positions(nodes)
        require(np.bincount(positions).max(initial=0) <= 1, "no node to be listed twice")
        return positions

    def order(self, nodelist: Any) -> Integers:
        """The positions of a matrix's rows."""
        positions = np.arange(self.size) if nodelist is None else self.distinct_positions(nodelist)
        require(len(positions) == self.size, "a nodelist of every node")
        return positions

    def keyed(self, values: Array, chosen: Any = None) -> Any:
        """A dict of every node's value, or of those of a `chosen` collection; or the value of one chosen node."""
        if chosen is None:
            return dict(zip(self.nodes, values.tolist(), strict=True))
        if chosen in self.source:
            return values.item(self.index[chosen])
        positions = self.positions(chosen)
        return dict(zip(chosen, values[positions].tolist(), strict=True))


def with_int_zeros(values: Floats, where: Array | None = None) -> Array:
    """NetworkX gives an int for an empty sum, and often for 0 / 0. By default, every zero is one of those."""
    objects = values.astype(object)
    objects[values == 0 if where is None else where] = 0
    return objects
