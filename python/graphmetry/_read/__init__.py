"""Files into graphs."""

import os
from pathlib import Path
from typing import Any

from .._arguments import one_of
from .._graph.edge_list import check_build_options
from .._graph.graph import Graph
from .._graph.headings import ColumnChoice
from .options import ReadOptions


def read(
    path: str | os.PathLike[str],
    *,
    format: str | None = None,
    directed: bool | None = None,
    source: ColumnChoice = None,
    target: ColumnChoice = None,
    weight: ColumnChoice = None,
    nodes: Any = None,
    duplicates: str | None = None,
    min_weight: float | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header: bool | None = None,
    decimal: str | None = None,
    comments: bool | None = None,
) -> Graph:
    """Reads a graph from a file, a folder of Parquet files, or standard input (`"-"`).

    The format, any compression, the separator, the header and the columns are found from the file. Where it
    is ambiguous or malformed, a `ValueError` gives the line and the option that settles it.

    `format` is one of `table`, `parquet`, `snap`, `konect`, `mtx`, `pajek`, `gml`, `graphml`, `gexf`, `sif`,
    `metis`, `leda`, `orca`, `adjlist` and `edgelist` (NetworkX's, with dicts). A file is undirected unless it
    says otherwise or `directed=True`. `source`, `target` and `weight` choose columns by heading or by 0-based
    position; `weight=False` reads no weights. `nodes`, `duplicates` and `min_weight` are as in `Graph.from_edges`.
    Text is UTF-8, or what its byte-order mark or `encoding` says. For tables, `separator` is one character (a
    space stands for any run of blanks), `header` says whether there is one, `decimal` is `"."` or `","`, and
    `comments` says whether lines that start with `#` or `%` are comments.
    """
    # The readers need modules that would slow down `import graphmetry`.
    from .formats import FORMAT_ALIASES, READERS, read_edges

    check_build_options(directed, duplicates, min_weight)
    if format is not None:
        format = FORMAT_ALIASES.get(name := str(format).lower().lstrip("."), name)
        one_of("format", format, READERS)
    one_of("decimal mark", decimal, [None, ".", ","])
    one_of("choice for header", header, [None, True, False])
    one_of("choice for comments", comments, [None, True, False])
    options = ReadOptions(format, directed, source, target, weight, encoding, separator, header, decimal, comments)
    try:
        edges = read_edges(Path(path), options)
        return Graph._from_edge_list(
            edges, nodes=nodes, directed=directed, duplicates=duplicates, min_weight=min_weight
        )
    except ValueError as error:
        kind = type(error) if isinstance(error, KeyError) else ValueError
        raise kind(f"{'standard input' if path == '-' else path}: {error}") from None
