"""The graph files that a command is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import Graph, read
from .._arguments import warn
from .._graph.ids import IdIndex, id_array
from .keyed import read_id_list
from .messages import tell


@dataclass(frozen=True)
class Input:
    """A graph file named on the command line, not read yet."""

    path: Path
    nodes_file: Path | None
    options: dict[str, Any]

    def read(self, *, quiet: bool = False) -> Graph:
        graph = read(str(self.path), **self.options)
        if self.nodes_file is not None:
            graph = _with_nodes(graph, self.nodes_file, self.options["encoding"])
        if not quiet:
            tell(f"Read {self.path}: {graph._describe()}")
        return graph


# Makes the output of one input: a file, or standard output for None.
Job = Callable[[Input, Path | None], None]


def _with_nodes(graph: Graph, path: Path, encoding: str | None) -> Graph:
    """The list is read after the graph, whose ids say whether its own are integers or text."""
    nodes, ids = read_id_list(path, graph, encoding), graph.nodes
    if nodes.dtype == object and ids.dtype != object:
        ids = ids.astype(str).astype(object)
    labels = None
    if graph.node_labels is not None:
        positions = IdIndex(ids).find(nodes)
        if (positions >= 0).all():
            labels = graph.node_labels[positions]
        else:
            warn("--nodes adds nodes that have no label, so the labels are dropped")
    ends = ids[graph._edge_ends()]
    placed = Graph.from_edges(
        ends[:, 0],
        ends[:, 1],
        weights=graph.weights,
        nodes=id_array(nodes),
        directed=graph.directed,
        node_labels=labels,
    )
    placed._cleaning, placed._reading, placed._node_attributes = graph._cleaning, graph._reading, graph._node_attributes
    return placed
