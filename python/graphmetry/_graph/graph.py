"""The graph that every function works on."""

from typing import Any, Self

import numpy as np

from .. import _core
from .._arguments import plural, show, show_some
from .._core import Graph as CoreGraph
from .._sparse import sparse_rows
from .._types import Array, Floats, Integers, Positions
from .edge_list import Cleaning, EdgeList, Reading
from .ids import IdIndex, id_array, to_arrow
from .per_node import check_labels, label_codes, per_node, value_array

_PICKLE_VERSION = 1


def _read_only(values: Array) -> Array:
    values.flags.writeable = False
    return values


class Graph:
    """An immutable simple graph, keyed by your own ids. Make one with `from_edges`, `as_graph` or `read`.

    Self loops are dropped and repeated edges merged; `repr` says how many. Row `i` of every per-node
    result belongs to `nodes[i]`, and every per-edge result follows `edges()`.

    >>> gm.Graph.from_edges(["a", "b", "b"], ["b", "a", "c"])
    <Graph: 3 nodes, 2 edges, undirected, unweighted; 1 repeated edge merged>
    """

    # Pickles name the class by this, so they outlive any change of the private layout.
    __module__ = "graphmetry"
    __slots__ = (
        "_cleaning",
        "_core",
        "_edge_labels",
        "_id_index",
        "_node_attributes",
        "_node_labels",
        "_nodes",
        "_reading",
    )

    _core: CoreGraph
    _nodes: Array
    _node_labels: Array | None
    _edge_labels: Array | None
    _node_attributes: tuple[str, ...]
    _cleaning: Cleaning
    _reading: Reading
    _id_index: IdIndex | None

    def __init__(self, *_: Any, **__: Any) -> None:
        raise TypeError("make a Graph with Graph.from_edges, as_graph or read")

    @classmethod
    def _assemble(
        cls, core: CoreGraph, nodes: Array, node_labels: Array | None = None, edge_labels: Array | None = None
    ) -> Self:
        """Takes ownership of the arrays."""
        graph = cls.__new__(cls)
        graph._adopt(core, nodes, node_labels, edge_labels)
        return graph

    def _adopt(self, core: CoreGraph, nodes: Array, node_labels: Array | None, edge_labels: Array | None) -> None:
        self._core, self._nodes, self._id_index = core, _read_only(nodes), None
        self._node_labels = None if node_labels is None else _read_only(node_labels)
        self._edge_labels = None if edge_labels is None else _read_only(edge_labels)
        self._node_attributes, self._cleaning, self._reading = (), Cleaning(), Reading()

    @classmethod
    def _from_edge_list(
        cls,
        edges: EdgeList,
        *,
        nodes: Any = None,
        directed: bool | None = None,
        duplicates: str | None = None,
        min_weight: float | None = None,
        node_labels: Any = None,
        edge_labels: Any = None,
    ) -> Self:
        if nodes is not None:
            edges.place_among(nodes)
        if node_labels is not None:
            edges.node_labels = per_node(edges.nodes, IdIndex(edges.nodes), node_labels, "node_labels")
        if edge_labels is not None:
            edges.edge_labels = value_array(edge_labels, "edge_labels")
        row_ends = None if edges.edge_labels is None else edges.rows.ends().reshape(-1, 2)
        core, cleaning = edges.build(directed, duplicates, min_weight)
        graph = cls._assemble(
            core, edges.nodes, None if edges.node_labels is None else check_labels(edges.node_labels, "node labels")
        )
        if row_ends is not None and edges.edge_labels is not None:
            graph._label_edges(
                row_ends, check_labels(edges.edge_labels, "edge labels"), both_ways=edges.directed is False
            )
        graph._node_attributes, graph._cleaning, graph._reading = edges.node_attributes, cleaning, edges.reading
        return graph

    def _label_edges(self, ends: Positions, labels: Array, *, both_ways: bool = False) -> None:
        """Gives each edge the label of its rows among `ends`. Rows that made no edge are passed over."""
        if len(labels) != len(ends):
            raise ValueError(f"there are {len(ends)} edges and {len(labels)} edge labels")
        if not self.directed:
            ends = np.sort(ends, axis=1)
        elif both_ways:
            ends, labels = np.concatenate([ends, ends[:, ::-1]]), np.concatenate([labels, labels])
        scale = np.array([self.num_nodes, 1], dtype=np.int64)
        edge_of_row = IdIndex(self._edge_ends() @ scale).find(ends @ scale)
        edge_of_row, labels = edge_of_row[edge_of_row >= 0], labels[edge_of_row >= 0]
        merged = np.empty(self.num_edges, dtype=labels.dtype)
        merged[edge_of_row] = labels
        if (conflicts := np.flatnonzero(merged[edge_of_row] != labels)).size:
            edge = edge_of_row[conflicts[0]]
            pair, both = show_some(self.edges()[edge]), f"{show(labels[conflicts[0]])} and {show(merged[edge])}"
            raise ValueError(f"the edge ({pair}) has two labels, {both}; keep one, or use no edge labels")
        self._edge_labels = _read_only(merged)

    @classmethod
    def from_edges(
        cls,
        sources: Any,
        targets: Any,
        *,
        weights: Any = None,
        nodes: Any = None,
        directed: bool = False,
        duplicates: str | None = None,
        min_weight: float | None = None,
        node_labels: Any = None,
        edge_labels: Any = None,
    ) -> Self:
        """Builds a graph from two columns of integer or text ids.

        `nodes` fixes the order and adds isolated nodes; otherwise the ids are sorted. Weights are strengths,
        and zero means no edge. A weighted pair may not repeat, unless every edge is listed once each way with
        one weight, or `duplicates` (`"sum"`, `"max"`, `"min"` or `"mean"`) combines its rows. `min_weight` then
        drops weaker edges. `node_labels` follow the nodes or are matched by id; `edge_labels` follow the rows.
        """
        return cls._from_edge_list(
            EdgeList.from_columns(sources, targets, weights),
            nodes=nodes,
            directed=directed,
            duplicates=duplicates,
            min_weight=min_weight,
            node_labels=node_labels,
            edge_labels=edge_labels,
        )

    @property
    def nodes(self) -> Array:
        """The ids, in the order of every per-node result."""
        return self._nodes

    @property
    def num_nodes(self) -> int:
        return self._core.num_nodes

    @property
    def num_edges(self) -> int:
        return self._core.num_edges

    @property
    def directed(self) -> bool:
        return self._core.directed

    @property
    def weights(self) -> Floats | None:
        """The weight of each of `edges()`, or None."""
        return _read_only(self._core.edge_weights()) if self._core.weighted else None

    @property
    def node_labels(self) -> Array | None:
        return self._node_labels

    @property
    def edge_labels(self) -> Array | None:
        return self._edge_labels

    def _edge_ends(self) -> Positions:
        return self._core.edge_ends().reshape(-1, 2)

    def edges(self) -> Array:
        """The `(m, 2)` ids of the edges' ends, ordered by their positions. An undirected edge appears once."""
        return self._nodes[self._edge_ends()]

    @property
    def _index(self) -> IdIndex:
        if self._id_index is None:
            self._id_index = IdIndex(self._nodes)
        return self._id_index

    def _positions(self, ids: Any, what: str = "ids") -> Positions:
        ids = id_array(ids, what)
        if len(ids) and isinstance(ids[0], bool) and not any(isinstance(node, bool) for node in self._nodes[:2]):
            raise TypeError(f"{what} must be ids, not a mask; pass g.nodes[mask]")
        return self._index.positions(ids)

    def _membership(self, ids: Any, what: str = "nodes") -> Array:
        is_member = np.zeros(self.num_nodes, dtype=bool)
        is_member[self._positions(ids, what)] = True
        return is_member

    def _positions_or_all(self, ids: Any, what: str) -> Positions:
        return np.arange(self.num_nodes, dtype=np.uint32) if ids is None else self._positions(ids, what)

    def _per_node(self, values: Any, what: str, *, default: Any = None) -> Array:
        return per_node(self._nodes, self._index, values, what, default=default)

    def index(self, ids: Any) -> Integers:
        """The positions of `ids` in `nodes`, in the same shape. An unknown id raises `KeyError`."""
        if isinstance(ids, str | int | np.generic):
            return self.index([ids])[0]  # type: ignore[no-any-return]
        if isinstance(ids, np.ndarray) and ids.ndim > 1:
            return self.index(ids.ravel()).reshape(ids.shape)
        return self._positions(ids).astype(np.int64)

    def adjacency(self) -> Any:
        """The weighted adjacency matrix, as a new `scipy.sparse.csr_array` of floats. Arcs run from row to column."""
        offsets, neighbors, weights = self._core.rows()
        values = np.ones(len(neighbors)) if weights is None else weights.copy()
        return sparse_rows(offsets.copy(), neighbors.copy(), values, self.num_nodes)

    def _keep(self, positions: Array) -> Self:
        """The graph on the nodes at the ascending `positions`."""
        return self._inherited_by(self._core.subgraph(positions.astype(np.uint32, copy=False)), positions)

    def _inherited_by(self, core: CoreGraph, positions: Array) -> Self:
        """Gives our ids and labels to a graph on the nodes at `positions`."""
        graph = self._assemble(
            core, self._nodes[positions], None if self._node_labels is None else self._node_labels[positions]
        )
        graph._node_attributes = self._node_attributes
        if self._edge_labels is not None:
            image = np.full(self.num_nodes, -1)
            image[positions] = np.arange(len(positions))
            ends = image[self._edge_ends()]
            kept = (ends >= 0).all(axis=1)
            graph._label_edges(ends[kept], self._edge_labels[kept])
        return graph

    def _with_edges(self, is_kept: Array) -> Self:
        """Every node, and the edges of a mask."""
        ends, weights, labels = self._edge_ends()[is_kept], self.weights, self._edge_labels
        edges = EdgeList.from_positions(
            self._nodes, ends[:, 0], ends[:, 1], None if weights is None else weights[is_kept]
        )
        return self._assemble(
            edges.build(self.directed, None, None)[0],
            self._nodes,
            self._node_labels,
            None if labels is None else labels[is_kept],
        )

    def subgraph(self, ids: Any) -> Self:
        """The subgraph that `ids` induce. Its nodes keep their order in this graph."""
        return self._keep(self._membership(ids, "ids").nonzero()[0])

    def largest_component(self) -> Self:
        """The largest connected component, ignoring direction."""
        return self._keep(np.flatnonzero(_core.components(self._core, False) == 0))

    def to_undirected(self) -> Self:
        """Forgets direction. The weights of opposite arcs add up."""
        if not self.directed:
            return self
        positions = np.arange(self.num_nodes, dtype=np.uint32)
        return self._inherited_by(self._core.map_nodes(positions, self.num_nodes, False, False), positions)

    def _undirected_structure(self) -> Self:
        """`to_undirected` without the labels, which opposite arcs need not agree on."""
        return self._assemble(self._core, self._nodes).to_undirected()

    def unweighted(self) -> Self:
        """The same graph without its weights."""
        if not self._core.weighted:
            return self
        graph = self._assemble(
            self._core.copy_as(self.directed, False) or self._core, self._nodes, self._node_labels, self._edge_labels
        )
        graph._node_attributes = self._node_attributes
        return graph

    def contract(self, partition: Any) -> Self:
        """One node for each part, named by its label. An edge weighs as much as all the edges between its two parts.

        Edges within a part are dropped.
        """
        parts, codes = label_codes(check_labels(self._per_node(partition, "partition"), "the parts"))
        return self._assemble(
            self._core.map_nodes(codes.astype(np.uint32), len(parts), self.directed, True), id_array(parts)
        )

    def to_table(self) -> Any:
        """The edges as a `pyarrow.Table`: `source`, `target`, and `weight` and `label` if there are any."""
        import pyarrow as pa

        nodes, ends = to_arrow(self._nodes), self._edge_ends()
        columns = {"source": nodes.take(ends[:, 0]), "target": nodes.take(ends[:, 1])}
        if (weights := self.weights) is not None:
            columns["weight"] = weights
        if self._edge_labels is not None:
            columns["label"] = to_arrow(self._edge_labels)
        return pa.table(columns)

    def to_networkx(self) -> Any:
        """A NetworkX `Graph` or `DiGraph`, with `weight` and `label` attributes if there are any."""
        import networkx as nx

        graph = nx.DiGraph() if self.directed else nx.Graph()
        nodes, edges = self._nodes.tolist(), list(map(tuple, self.edges().tolist()))
        graph.add_nodes_from((node, {}) for node in nodes)
        graph.add_edges_from(edges)
        if self._node_labels is not None:
            nx.set_node_attributes(graph, dict(zip(nodes, self._node_labels.tolist(), strict=True)), "label")
        for name, values in (("weight", self.weights), ("label", self._edge_labels)):
            if values is not None:
                nx.set_edge_attributes(graph, dict(zip(edges, values.tolist(), strict=True)), name)
        return graph

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            "nodes": self._nodes,
            "ends": self._edge_ends(),
            "weights": self.weights,
            "directed": self.directed,
            "node_labels": self._node_labels,
            "edge_labels": self._edge_labels,
            "node_attributes": self._node_attributes,
            "cleaning": tuple(self._cleaning),
            "unused": self._reading.unused,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise ValueError(f"this graph was stored in format {state['version']}; upgrade graphmetry to open it")
        # Building anew checks the arrays, whatever happened to the bytes.
        edges = EdgeList.from_positions(state["nodes"], state["ends"][:, 0], state["ends"][:, 1], state["weights"])
        self._adopt(
            edges.build(state["directed"], None, None)[0], state["nodes"], state["node_labels"], state["edge_labels"]
        )
        self._node_attributes, self._cleaning = state["node_attributes"], Cleaning(*state["cleaning"])
        self._reading = Reading(unused=state["unused"])

    def _describe(self) -> str:
        traits = [
            plural(self.num_nodes, "node"),
            plural(self.num_edges, "edge"),
            "directed" if self.directed else "undirected",
            "weighted" if self._core.weighted else "unweighted",
            *(
                f"{kind} labels"
                for kind, labels in (("node", self._node_labels), ("edge", self._edge_labels))
                if labels is not None
            ),
        ]
        unused = [f"unused: {show_some(self._reading.unused, 8)}"] if self._reading.unused else []
        return "; ".join([", ".join(traits), *self._cleaning.phrases(), *unused])

    def __repr__(self) -> str:
        return f"<Graph: {self._describe()}>"
