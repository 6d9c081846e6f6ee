"""Anything into a `Graph`."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from ._graph.batch import Packed
from ._graph.edge_list import EdgeList
from ._graph.graph import Graph
from ._graph.ids import library_of
from ._graph.matrices import from_matrix, from_pairs, is_edge_array
from ._graph.objects import find_converter
from ._graph.per_node import column_names
from ._graph.tables import from_table
from ._read import read
from ._types import GraphLike

_BUILD_OPTIONS = ("nodes", "directed", "duplicates", "min_weight", "node_labels", "edge_labels")


def as_graph(data: GraphLike, **options: Any) -> Graph:
    """Makes a `Graph` of almost anything. Every function that takes a graph calls this first.

    `data` is a `Graph`; a path, for `read`; a list of pairs, or of (source, target, weight); an `(m, 2)` array;
    a pandas, Polars or Arrow edge table; a square NumPy or SciPy matrix, directed if it is asymmetric; a NetworkX,
    igraph or rustworkx graph; a PyTorch Geometric `Data`; or an RDKit molecule.

    The options are those of `Graph.from_edges`, and these: `source`, `target` and `weight` choose a table's
    columns; `weight`, `node_label` and `edge_label` choose a graph object's attributes. False takes none.

    >>> gm.as_graph([("a", "b", 2.5), ("b", "c", 1)], directed=True)
    <Graph: 3 nodes, 2 edges, directed, weighted>
    """
    if isinstance(data, Graph):
        if options:
            raise TypeError(f"a Graph is already built, so {', '.join(options)} cannot apply; pass its to_table()")
        return data
    if isinstance(data, str | os.PathLike):
        return read(data, **options)
    building = {name: options.pop(name) for name in _BUILD_OPTIONS if name in options}
    return Graph._from_edge_list(_edge_list(data, options, building.get("nodes")), **building)


def _edge_list(data: Any, options: dict[str, Any], nodes: Any) -> EdgeList:
    def only(*names: str) -> dict[str, Any]:
        if unknown := [name for name in options if name not in names]:
            raise TypeError(
                f"{unknown[0]}= does not apply to a {type(data).__name__}; "
                f"it takes {', '.join([*names, *_BUILD_OPTIONS])}"
            )
        return options

    libraries = library_of(data)
    if isinstance(data, Packed):
        raise TypeError("this needs one graph, not a GraphBatch; index the batch, or pass it to node_features")
    if isinstance(data, np.ndarray):
        if not is_edge_array(data):
            return from_matrix(data, nodes=nodes, **only("weight"))
        columns = data.A if isinstance(data, np.matrix) else data
        return EdgeList.from_columns(columns[:, 0], columns[:, 1], **only())
    if "scipy" in libraries and hasattr(data, "tocoo"):
        return from_matrix(data, nodes=nodes, **only("weight"))
    if "polars" in libraries and hasattr(data, "collect"):
        data = data.collect()
    elif column_names(data) is None and hasattr(data, "__arrow_c_stream__") and not libraries & {"pandas", "polars"}:
        import pyarrow as pa

        data = pa.table(data)
    if column_names(data) is not None:
        return from_table(data, **only("source", "target", "weight"))
    if (convert := find_converter(data)) is not None:
        return convert(data, **only("weight", "node_label", "edge_label"))
    if (
        isinstance(data, Iterable)
        and not isinstance(data, bytes)
        and ("networkx" in libraries or not isinstance(data, Mapping))
    ):
        return from_pairs(data, **only("weight"))
    raise TypeError(
        f"cannot make a graph from a {type(data).__name__}; see help(graphmetry.as_graph) for what it takes"
    )


def as_undirected(data: GraphLike, function: str) -> Graph:
    """For functions that have no meaning on arcs."""
    graph = as_graph(data)
    if graph.directed:
        raise ValueError(f"{function} needs an undirected graph; pass g.to_undirected()")
    return graph
