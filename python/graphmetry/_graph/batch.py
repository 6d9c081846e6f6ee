"""Many graphs in one set of arrays."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np

from .. import _core
from .._arguments import plural, show_some
from .._types import Array, Integers
from .graph import Graph
from .ids import id_array
from .labels import Keys, label_keys

_PICKLE_VERSION = 1

# A core graph with the keys of its node and edge labels.
Labelled = tuple[_core.Graph, Keys, Keys | None]


def running_total(sizes: Any) -> Integers:
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def _concatenate(arrays: Sequence[Array]) -> Array:
    """Integers and text, or integers and floats, meet as objects, so that neither changes."""
    arrays = [array for array in arrays if len(array)]
    if len({array.dtype for array in arrays}) > 1:
        arrays = [array.astype(object) for array in arrays]
    return np.concatenate(arrays) if arrays else np.zeros(0, dtype=np.int64)


def _join_labels(labels: Sequence[Array | None], sizes: Integers) -> tuple[Array | None, Array]:
    """One array, with zeros standing in where a graph has none; and which graphs have them."""
    present = np.array([part is not None for part in labels], dtype=bool)
    if not present.any():
        return None, present
    return _concatenate(
        [np.zeros(size, np.int64) if part is None else part for part, size in zip(labels, sizes, strict=True)]
    ), present


def _gather(offsets: Integers, chosen: Integers) -> Integers:
    """The items of the chosen ranges, one range after another."""
    sizes = np.diff(offsets)[chosen]
    return np.repeat(offsets[chosen] - running_total(sizes)[:-1], sizes) + np.arange(sizes.sum())


class Packed:
    """The storage behind `GraphBatch`: the disjoint union, and what is known of each graph.

    The union's ids and labels are those of the graphs, one graph after another, so its ids may repeat.
    """

    _union: Graph
    _offsets: Integers
    # For each graph, whether it has weights, node labels and edge labels of its own.
    _traits: Array
    _node_attributes: tuple[str, ...]
    _targets: Array | None
    _keys: tuple[Keys, Keys | None] | None

    def _adopt(
        self,
        union: Graph,
        offsets: Integers,
        traits: Array | None = None,
        targets: Array | None = None,
        node_attributes: tuple[str, ...] = (),
    ) -> Self:
        own = [union._core.weighted, union.node_labels is not None, union.edge_labels is not None]
        self._union = Graph._assemble(union._core.as_batch(offsets), union.nodes, union.node_labels, union.edge_labels)
        self._traits = np.tile(own, (len(offsets) - 1, 1)) if traits is None else traits
        self._offsets, self._targets, self._node_attributes, self._keys = offsets, targets, node_attributes, None
        offsets.flags.writeable = False
        return self

    def _pack(self, graphs: Sequence[Graph], targets: Array | None = None) -> Self:
        directed = {graph.directed for graph in graphs if graph.num_edges} or {graph.directed for graph in graphs[:1]}
        if len(directed) > 1:
            place = next(place for place, graph in enumerate(graphs) if graph.directed and graph.num_edges)
            raise ValueError(f"graph {place} is directed and others are not; convert it with g.to_undirected()")
        sizes = np.array([(graph.num_nodes, graph.num_edges) for graph in graphs], dtype=np.int64).reshape(-1, 2)
        node_labels, has_node_labels = _join_labels([graph.node_labels for graph in graphs], sizes[:, 0])
        edge_labels, has_edge_labels = _join_labels([graph.edge_labels for graph in graphs], sizes[:, 1])
        core = _core.Graph.join([graph._core for graph in graphs], True in directed)
        union = Graph._assemble(core, _concatenate([graph.nodes for graph in graphs]), node_labels, edge_labels)
        traits = np.column_stack([[graph._core.weighted for graph in graphs], has_node_labels, has_edge_labels]).astype(
            bool
        )
        attributes = tuple(sorted({name for graph in graphs for name in graph._node_attributes}))
        return self._adopt(union, running_total(sizes[:, 0]), traits, targets, attributes)

    @property
    def offsets(self) -> Integers:
        """Graph `i` owns the rows `offsets[i]:offsets[i + 1]` of any per-node result."""
        return self._offsets

    @property
    def targets(self) -> Array | None:
        """Each graph's class or value, if the data set has them."""
        return self._targets

    @property
    def directed(self) -> bool:
        return self._union.directed

    @property
    def shape(self) -> tuple[int]:
        """Lets scikit-learn split the batch as it would an array."""
        return (len(self),)

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def _edge_offsets(self, graphs: Any = slice(None)) -> Integers:
        return np.asarray(self._union._core.rows()[0][self._offsets[graphs]] // (1 if self.directed else 2))

    def _graph_of_nodes(self) -> Integers:
        return np.repeat(np.arange(len(self)), np.diff(self._offsets))

    def _part(self, chosen: Integers, nodes: Any, edges: Any) -> Graph:
        union, (weighted, has_node_labels, has_edge_labels) = self._union, np.asarray(self._traits[chosen].any(axis=0))
        core = union._core.select(chosen)
        ids = id_array(union.nodes[nodes])
        return Graph._assemble(
            core if weighted or not core.weighted else core.copy_as(core.directed, False) or core,
            ids,
            union.node_labels[nodes] if has_node_labels and union.node_labels is not None else None,
            union.edge_labels[edges] if has_edge_labels and union.edge_labels is not None else None,
        )

    def __getitem__(self, key: Any) -> Any:
        """A `Graph` for an integer; a batch for a slice, a mask or an array of indices."""
        if isinstance(key, tuple) and len(key) == 2 and key[1] is Ellipsis:  # as scikit-learn asks
            key = key[0]
        if isinstance(key, int | np.integer):
            if not -len(self) <= key < len(self):
                raise IndexError(f"there is no graph {key} in a batch of {len(self)}")
            bounds = slice(index := int(key) % len(self), index + 2)
            graph = self._part(np.array([index]), slice(*self._offsets[bounds]), slice(*self._edge_offsets(bounds)))
            graph._node_attributes = self._node_attributes if graph.node_labels is None else ()
            return graph
        chosen = np.arange(len(self))[key if isinstance(key, slice) or len(key) else slice(0)]
        union = self._part(chosen, _gather(self._offsets, chosen), _gather(self._edge_offsets(), chosen))
        targets = None if self._targets is None else self._targets[chosen]
        offsets = running_total(np.diff(self._offsets)[chosen])
        return (
            type(self).__new__(type(self))._adopt(union, offsets, self._traits[chosen], targets, self._node_attributes)
        )

    def __iter__(self) -> Iterator[Graph]:
        return (self[index] for index in range(len(self)))

    def _structure(self, chosen: Integers) -> Self:
        """The chosen graphs without their ids and labels, in time that does not depend on the others."""
        core = self._union._core.select(chosen)
        offsets = running_total(self._offsets[chosen + 1] - self._offsets[chosen])
        return type(self).__new__(type(self))._adopt(Graph._assemble(core, np.arange(core.num_nodes)), offsets)

    def _relabelled(self, node_labels: Array) -> Self:
        union = Graph._assemble(self._union._core, self._union.nodes, node_labels, self._union.edge_labels)
        traits = self._traits | np.array([False, True, False])
        return type(self).__new__(type(self))._adopt(union, self._offsets, traits, self._targets)

    def _without_edge_labels(self) -> Self:
        union = Graph._assemble(self._union._core, self._union.nodes, self._union.node_labels)
        traits = self._traits & np.array([True, True, False])
        return type(self).__new__(type(self))._adopt(union, self._offsets, traits, self._targets, self._node_attributes)

    def _check_labelled(self, kind: str, column: int, offsets: Integers) -> None:
        is_bare = ~self._traits[:, column] & (np.diff(offsets) > 0)
        if is_bare.any() and self._traits[:, column].any():
            raise ValueError(
                f"graph {np.argmax(is_bare)} has no {kind} labels and others have; label all, "
                f"or pass GraphBatch(graphs, {kind}_label=False)"
            )

    def _labelled(self, *, edge_labels: bool = True, node_keys: Keys | None = None) -> Labelled:
        """What a label-aware kernel hands to the core. `node_keys` take the place of the node labels."""
        union = self._union
        if node_keys is None:
            if union.node_labels is None and self._node_attributes:
                # Treating them as unlabelled, because the attribute has another name, would be silently wrong.
                raise ValueError(
                    f"the nodes have the attributes {show_some(self._node_attributes)} and no 'label'; "
                    "name one with GraphBatch(graphs, node_label=...), or pass node_label=False for none"
                )
            self._check_labelled("node", 1, self._offsets)
        if edge_labels:
            self._check_labelled("edge", 2, self._edge_offsets())
        if self._keys is None:
            self._keys = keys_of(union)
        return union._core, self._keys[0] if node_keys is None else node_keys, self._keys[1] if edge_labels else None

    def __getstate__(self) -> dict[str, Any]:
        return {
            "version": _PICKLE_VERSION,
            "union": self._union,
            "offsets": self._offsets,
            "traits": self._traits,
            "targets": self._targets,
            "node_attributes": self._node_attributes,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["version"] != _PICKLE_VERSION:
            raise ValueError(f"this batch was stored in format {state['version']}; upgrade graphmetry to open it")
        self._adopt(state["union"], state["offsets"], state["traits"], state["targets"], state["node_attributes"])

    def _describe(self) -> str:
        return f"{plural(len(self), 'graph')}, {self._union._describe()}" + (
            "" if self._targets is None else ", targets"
        )

    def __repr__(self) -> str:
        return f"<GraphBatch: {self._describe()}>"


def keys_of(graph: Graph) -> tuple[Keys, Keys | None]:
    """Without labels, all nodes are alike."""
    nodes = np.zeros(graph.num_nodes, np.uint64) if graph.node_labels is None else label_keys(graph.node_labels)
    return nodes, None if graph.edge_labels is None else label_keys(graph.edge_labels)
