"""Other libraries' graphs. Each is known by its class and read through its methods, so none is imported."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from .._arguments import show, show_some
from .._types import Array
from .edge_list import EdgeList, check_nodes
from .ids import id_array, library_of
from .per_node import value_array

# The name of an attribute; None for the customary one, if it is there; False for none.
AttributeChoice: TypeAlias = str | bool | None


class _Attributes:
    """The attributes of a graph's nodes or of its edges."""

    def __init__(self, kind: str, count: int, names: Iterable[Any], values: Callable[[Any], list[Any]]) -> None:
        self.kind, self.count, self.names, self.values = kind, count, sorted(names, key=str), values

    @classmethod
    def of_records(cls, kind: str, records: Sequence[Mapping[Any, Any]]) -> "_Attributes":
        return cls(kind, len(records), set().union(*records), lambda name: [record.get(name) for record in records])

    def take(self, option: str, choice: AttributeChoice, customary: str) -> list[Any] | None:
        """The values of the chosen attribute, which then no longer counts among the unused `names`."""
        if choice is None or choice is True:
            name = next(
                (name for name in [customary, *self.names] if name in self.names and str(name).lower() == customary),
                customary,
            )
        else:
            name = choice
        if choice is False or (name not in self.names and (choice is None or not self.count)):
            return None
        if name not in self.names:
            known = f"they have {show_some(self.names)}" if self.names else "they have no attributes"
            raise ValueError(f"{option}={show(choice)} names no attribute of the {self.kind}s; {known}")
        self.names.remove(name)
        return self.values(name)

    def labels(self, choice: AttributeChoice) -> Array | None:
        values = self.take(f"{self.kind}_label", choice, "label")
        if values is not None and choice is None and any(value is None for value in values):
            self.names.append("label")  # a caption on a few of them is no labelling
            return None
        return (
            None
            if values is None
            else value_array([tuple(value) if isinstance(value, list) else value for value in values], "labels")
        )


def _edge_list(
    nodes: Array,
    ends: Array,
    attributes: tuple[_Attributes, _Attributes],
    *,
    weight: AttributeChoice = None,
    node_label: AttributeChoice = None,
    edge_label: AttributeChoice = None,
    **facts: Any,
) -> EdgeList:
    of_nodes, of_edges = attributes
    ends = ends.reshape(-1, 2)
    edges = EdgeList.from_positions(nodes, ends[:, 0], ends[:, 1], of_edges.take("weight", weight, "weight"), **facts)
    edges.node_labels, edges.edge_labels = of_nodes.labels(node_label), of_edges.labels(edge_label)
    if edges.node_labels is None and node_label is not False:
        edges.node_attributes = tuple(map(str, of_nodes.names))
    edges.reading.unused = list(map(str, of_edges.names))
    return edges


def from_networkx(graph: Any, **choices: Any) -> EdgeList:
    position = {node: place for place, node in enumerate(graph)}
    # No tuple is kept, since millions of them would keep the garbage collector busy.
    ends = np.fromiter(map(position.__getitem__, chain.from_iterable(graph.edges())), np.uint32)
    attributes = (
        _Attributes.of_records("node", list(graph.nodes.values())),
        _Attributes.of_records("edge", [record for _, _, record in graph.edges(data=True)]),
    )
    return _edge_list(id_array(list(position)), ends, attributes, directed=graph.is_directed(), **choices)


def from_igraph(graph: Any, **choices: Any) -> EdgeList:
    """Nodes are named by their `name` attribute, or else by their numbers."""
    of_nodes = _Attributes("node", graph.vcount(), graph.vs.attributes(), graph.vs.__getitem__)
    of_edges = _Attributes("edge", graph.ecount(), graph.es.attributes(), graph.es.__getitem__)
    nodes = id_array(of_nodes.take("name", None, "name") or range(graph.vcount()))
    check_nodes(nodes)
    ends = np.array(graph.get_edgelist(), dtype=np.uint32)
    return _edge_list(nodes, ends, (of_nodes, of_edges), directed=graph.is_directed(), **choices)


def from_rustworkx(graph: Any, **choices: Any) -> EdgeList:
    """Nodes are named by their payloads if those are distinct integers or strings, and else by their indices."""
    indices, payloads = np.array(graph.node_indices(), dtype=np.int64), graph.nodes()
    has_names = all(isinstance(payload, str | int | np.integer) for payload in payloads) and len(set(payloads)) == len(
        payloads
    )

    def records(payloads: Iterable[Any], bare: type, name: str) -> list[Mapping[Any, Any]]:
        return [
            payload if isinstance(payload, Mapping) else {name: payload} if isinstance(payload, bare) else {}
            for payload in payloads
        ]

    of_nodes = _Attributes.of_records("node", [] if has_names else records(payloads, str, "label"))
    of_edges = _Attributes.of_records("edge", records(graph.edges(), Real, "weight"))
    ends = np.searchsorted(indices, np.array(graph.edge_list(), dtype=np.int64))  # removed nodes leave holes
    directed = hasattr(graph, "in_degree")
    return _edge_list(
        id_array(payloads) if has_names else indices, ends, (of_nodes, of_edges), directed=directed, **choices
    )


def tensor_array(value: Any) -> Array:
    return np.asarray(value.detach().cpu().numpy() if hasattr(value, "detach") else value)


def _tensor_values(values: Array) -> list[Any]:
    """One value for each row: its only entry, the place of its 1 if rows are one-hot, or else all its entries."""
    values = values.reshape(len(values), -1) if values.size else values.reshape(len(values), 0)
    if values.shape[1] == 1:
        return list(values[:, 0].tolist())
    if values.shape[1] and ((values == 0) | (values == 1)).all() and (values.sum(axis=1) == 1).all():
        return list(values.argmax(axis=1).tolist())
    return list(map(tuple, values.tolist()))


def from_pytorch_geometric(data: Any, *, weight: AttributeChoice = None, **choices: Any) -> EdgeList:
    is_dataset = hasattr(data, "index_select") and not hasattr(data, "num_nodes")
    if is_dataset or not hasattr(data, "edge_index") or type(data).__name__.startswith("Hetero"):
        raise TypeError(
            f"cannot make one graph from a {type(data).__name__}; pass a Data with an edge_index, or use GraphBatch"
        )
    ends = np.zeros((2, 0), dtype=np.int64) if data.edge_index is None else tensor_array(data.edge_index)
    if ends.ndim != 2 or len(ends) != 2:
        raise ValueError(f"edge_index must be of shape (2, m), not {ends.shape}")
    num_nodes = int(ends.max(initial=-1)) + 1 if data.num_nodes is None else int(data.num_nodes)
    if ends.size and not 0 <= ends.min() <= ends.max() < num_nodes:
        raise ValueError(f"edge_index runs from {ends.min()} to {ends.max()}, and num_nodes is {num_nodes}")

    def attributes(kind: str, count: int, names: Iterable[Any]) -> _Attributes:
        present = {
            name
            for name in names
            if isinstance(name, str) and tuple(getattr(getattr(data, name, None), "shape", ()))[:1] == (count,)
        }
        return _Attributes(kind, count, present, lambda name: _tensor_values(tensor_array(getattr(data, name))))

    of_nodes = attributes("node", num_nodes, ["x", "z", "label", choices.get("node_label")])
    of_edges = attributes("edge", ends.shape[1], ["edge_attr", "edge_weight", weight, choices.get("edge_label")])
    weight = "edge_weight" if weight is None and getattr(data, "edge_weight", None) is not None else weight
    nodes = id_array(range(num_nodes))
    return _edge_list(nodes, ends.T, (of_nodes, of_edges), weight=weight, undirected_if_symmetric=True, **choices)


def from_rdkit(molecule: Any, **choices: Any) -> EdgeList:
    """Atoms are labelled by element, and bonds by type."""
    atoms = [molecule.GetAtomWithIdx(index).GetSymbol() for index in range(molecule.GetNumAtoms())]
    bonds = [molecule.GetBondWithIdx(index) for index in range(molecule.GetNumBonds())]
    ends = np.array([(bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()) for bond in bonds], dtype=np.uint32)
    of_nodes = _Attributes("node", len(atoms), ["label"], lambda _: atoms)
    of_edges = _Attributes("edge", len(bonds), ["label"], lambda _: [bond.GetBondType().name for bond in bonds])
    return _edge_list(id_array(range(len(atoms))), ends, (of_nodes, of_edges), directed=False, **choices)


_CONVERTERS: dict[str, Callable[..., EdgeList]] = {
    "networkx": from_networkx,
    "igraph": from_igraph,
    "rustworkx": from_rustworkx,
    "torch_geometric": from_pytorch_geometric,
    "rdkit": from_rdkit,
}
# A method that tells each library's graphs from its other objects, such as views of edges.
_GRAPH_METHODS = {"networkx": "is_directed", "igraph": "vcount", "rustworkx": "node_indices", "rdkit": "GetNumAtoms"}


def find_converter(data: Any) -> Callable[..., EdgeList] | None:
    for library in library_of(data) & _CONVERTERS.keys():
        if library not in _GRAPH_METHODS or hasattr(data, _GRAPH_METHODS[library]):
            return _CONVERTERS[library]
    return from_pytorch_geometric if hasattr(data, "edge_index") and hasattr(data, "num_nodes") else None
