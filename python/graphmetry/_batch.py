"""`GraphBatch`, and any collection of graphs into one."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ._arguments import show
from ._convert import as_graph
from ._graph.batch import Packed
from ._graph.graph import Graph
from ._graph.objects import AttributeChoice, find_converter, tensor_array
from ._graph.per_node import column_at, column_names
from ._types import Array, GraphsLike


class GraphBatch(Packed):
    """Many graphs, packed into one set of arrays so that kernels and `node_features` take them all at once.

    `graphs` holds anything that `as_graph` takes, or is a PyTorch Geometric dataset or `Batch`. `node_label` and
    `edge_label` name the attributes that hold labels: by default `label`, and False for none. Labels compare by
    value. A batch has a `len`, and is indexed by an integer, a slice, a mask or an array of indices.

    >>> batch = gm.GraphBatch([[(1, 2)], [(1, 2), (2, 3)]])
    >>> batch.offsets, batch[1]
    (array([0, 2, 5]), <Graph: 3 nodes, 2 edges, undirected, unweighted>)
    """

    # Pickles name the class by this, so they outlive any change of the private layout.
    __module__ = "graphmetry"

    def __init__(
        self, graphs: GraphsLike, *, node_label: AttributeChoice = None, edge_label: AttributeChoice = None
    ) -> None:
        if hasattr(graphs, "to_data_list"):
            graphs = graphs.to_data_list()
        if (names := column_names(graphs)) is not None:
            if len(names) != 1:
                raise TypeError("expected a collection of graphs, not a table; pass the column that holds them")
            graphs = column_at(graphs, 0)
        is_collection = isinstance(graphs, Iterable) or (hasattr(graphs, "__getitem__") and hasattr(graphs, "__len__"))
        if isinstance(graphs, str | os.PathLike | Mapping) or not is_collection or is_one_graph(graphs):
            raise TypeError(
                f"expected a collection of graphs, not a {type(graphs).__name__}; put one graph in a list, "
                "or use read_batch"
            )
        items = list(graphs)
        choices = {
            name: choice
            for name, choice in (("node_label", node_label), ("edge_label", edge_label))
            if choice is not None
        }
        members = [_member(place, item, choices) for place, item in enumerate(items)]
        self._pack(members, graphs.targets if isinstance(graphs, Packed) else _targets(items))


def is_one_graph(data: Any) -> bool:
    """Whether `data` is a graph object. A dataset answers for its graphs' attributes, but has a length as well."""
    return isinstance(data, Graph) or (find_converter(data) is not None and not hasattr(data, "index_select"))


def is_list_of_graphs(data: Any) -> bool:
    """Whether `data` holds graphs rather than edges.

    It does if its first item is a graph object or a list of pairs, or if it is a PyTorch Geometric dataset or batch.
    """
    if hasattr(data, "index_select") and find_converter(data) is not None:
        return True
    first = data[0] if isinstance(data, list | tuple) and data else None
    return is_one_graph(first) or (isinstance(first, list) and bool(first) and isinstance(first[0], list | tuple))


def _member(place: int, item: Any, choices: dict[str, Any]) -> Graph:
    if isinstance(item, Graph) and not choices:
        return item
    if item is None:
        raise ValueError(
            f"graph {place} (counting from 0) is None; RDKit gives that for a molecule that it cannot parse"
        )
    if isinstance(item, str) and not os.path.exists(item):
        raise ValueError(
            f"graph {place} (counting from 0) is {show(item)}, which is no file; parse SMILES with RDKit first"
        )
    try:
        if find_converter(item) is not None:
            return as_graph(item, **choices)
        graph = as_graph(item)
    except (ValueError, TypeError) as error:
        raise (TypeError if isinstance(error, TypeError) else ValueError)(
            f"graph {place} (counting from 0): {error}"
        ) from None
    labels = {"node_label": graph.node_labels, "edge_label": graph.edge_labels}
    for option, choice in choices.items():
        if choice not in (False, True, "label"):
            raise ValueError(
                f"{option}={choice!r} names an attribute, and graph {place} has none; pass the original objects"
            )
        labels[option] = labels[option] if choice else None
    return Graph._assemble(graph._core, graph.nodes, *labels.values()) if choices else graph


def _targets(items: list[Any]) -> Array | None:
    """PyTorch Geometric keeps a graph's class or value in `y`."""
    if not items or not all(hasattr(item, "edge_index") and getattr(item, "y", None) is not None for item in items):
        return None
    values = [tensor_array(item.y) for item in items]
    return (
        np.stack([value.squeeze() for value in values])
        if all(value.shape[:1] in ((), (1,)) for value in values)
        else None
    )


def as_batch(graphs: GraphsLike) -> GraphBatch:
    return graphs if isinstance(graphs, GraphBatch) else GraphBatch(graphs)


def as_undirected_batch(graphs: GraphsLike, function: str) -> GraphBatch:
    batch = as_batch(graphs)
    if batch.directed:
        raise ValueError(f"{function} needs undirected graphs; pass g.to_undirected() for each")
    return batch


def join_batches(first: GraphBatch, second: GraphBatch) -> GraphBatch:
    both = GraphBatch([first._union, second._union])
    offsets = np.concatenate([first.offsets, second.offsets[1:] + first.offsets[-1]])
    attributes = first._node_attributes + second._node_attributes
    return both._adopt(both._union, offsets, np.concatenate([first._traits, second._traits]), None, attributes)


def read_batch(path: str | os.PathLike[str]) -> GraphBatch:
    """Reads a TU data set, as a folder or a zip file, or a graph6 or sparse6 file of one graph a line.

    A TU set brings its node labels, edge labels and `targets`; its continuous attributes are not read.
    """
    from ._read.collections import read_collection

    return read_collection(Path(path))
