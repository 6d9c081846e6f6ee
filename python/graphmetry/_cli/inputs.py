"""The graph files that a command is given."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import Graph, read
from .._graph.ids import id_array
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
    nodes = read_id_list(path, graph, encoding)
    ends = graph.edges()
    if nodes.dtype == object and ends.dtype != object:
        ends = ends.astype(str)
    placed = Graph.from_edges(
        ends[:, 0], ends[:, 1], weights=graph.weights, nodes=id_array(nodes), directed=graph.directed
    )
    placed._cleaning, placed._reading = graph._cleaning, graph._reading
    return placed
