"""Formats that declare their sizes or their kind above a plain list of edges: Matrix Market, KONECT and ORCA."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .. import _core
from .._graph.edge_list import EdgeList
from .._graph.ids import object_array
from .._graph.matrices import from_matrix
from .options import ReadOptions
from .source import Source, line_error
from .table import Layout, read_rows

# A few bytes of header could otherwise ask for gigabytes.
MAX_UNLISTED_NODES = 20_000_000


def parse_sizes(line: int, text: str, names: str, *, optional: int = 0) -> list[int]:
    """The whole numbers of a header line, which `names` describes. The first is the number of nodes."""
    fields, count = text.split(), len(names.split(", "))
    if not (count - optional <= len(fields) <= count and all(re.fullmatch(r"[0-9]{1,19}", field) for field in fields)):
        raise line_error(
            line, f"expected the sizes ({names}), found {text.strip()[:60]!r}; if this is another format, give format="
        )
    if int(fields[0]) > _core.MAX_NODES:
        raise line_error(line, f"{fields[0]} nodes are more than the limit of {_core.MAX_NODES}")
    return [int(field) for field in fields]


def check_unlisted(line: int, declared: int, listed: int) -> None:
    if declared - listed > MAX_UNLISTED_NODES:
        raise line_error(
            line,
            f"{declared} nodes are declared, and the limit is {MAX_UNLISTED_NODES} beyond those that the file mentions",
        )


def check_count(line: int, declared: int, found: int, what: str) -> None:
    if declared != found:
        raise line_error(line, f"{declared} {what} are declared, and the file holds {found}; it may be cut off")


def first_content(lines: Iterator[tuple[int, str]]) -> tuple[int, str]:
    """The next line that is neither blank nor a comment."""
    return next(((line, text) for line, text in lines if text.strip() and text.lstrip()[0] not in "%#"), (1, ""))


def wants_weights(options: ReadOptions, *, present: bool) -> bool:
    """For a format that has at most one kind of weight."""
    if options.weight not in (None, False) and not (present and options.weight in (True, "weight")):
        raise ValueError(f"weight={options.weight!r} names nothing in this file")
    return present and options.weight is not False


def _read_declared(source: Source, layout: Layout, nodes: range, num_rows: int | None, size_line: int) -> EdgeList:
    edges = read_rows(source, replace(layout, id_range=(nodes.start, nodes.stop - 1)))
    if num_rows is not None:
        check_count(size_line, num_rows, edges.rows.num_rows, "edges")
    check_unlisted(size_line, len(nodes), len(edges.nodes))
    if len(edges.nodes) < len(nodes):
        edges.place_among(nodes)
    return edges


def read_orca(source: Source, options: ReadOptions) -> EdgeList:
    line, text = first_content(source.peek_lines())
    num_nodes, num_rows = parse_sizes(line, text, "nodes, edges")
    wants_weights(options, present=False)
    return _read_declared(source, Layout(line + 1, 2), range(num_nodes), num_rows, line)


def read_matrix_market(source: Source, options: ReadOptions) -> EdgeList:
    """Nodes are numbered from 1, as in the file. SciPy's reader refuses the one-`%` banner of real files."""
    lines = source.peek_lines()
    line, banner = next((numbered for numbered in lines if numbered[1].strip()), (1, ""))
    kind = re.fullmatch(
        r"%%?matrixmarket matrix (coordinate|array) (real|double|integer|pattern) (general|symmetric)",
        " ".join(banner.lower().split()),
    )
    if kind is None:
        raise line_error(
            line,
            "expected the banner of a real, integer or pattern matrix that is general or symmetric, "
            f"found {banner[:80]!r}",
        )
    line, text = first_content(lines)
    sizes = parse_sizes(line, text, "rows, columns" if kind[1] == "array" else "rows, columns, entries")
    if sizes[0] != sizes[1]:
        raise line_error(line, f"an adjacency matrix must be square, and this is {sizes[0]} x {sizes[1]}")
    nodes, weighted = range(1, sizes[0] + 1), wants_weights(options, present=kind[2] != "pattern")
    if kind[1] == "array":
        import scipy.io

        body = "".join(source.blocks(line))
        if len(body) < len(nodes) ** 2:
            raise line_error(line, f"the file is too short for {len(nodes)} rows; it may be cut off")
        # The padding keeps the line numbers in SciPy's messages right.
        whole = f"%%MatrixMarket matrix array real {kind[3]}\n" + "%\n" * (line - 2) + body
        return from_matrix(scipy.io.mmread(io.StringIO(whole)), weight=weighted, nodes=nodes)
    layout = Layout(line + 1, 2 if kind[2] == "pattern" else 3, weight=2 if weighted else None, decimal=".")
    edges = _read_declared(source, layout, nodes, sizes[2], line)
    edges.directed = kind[3] == "general"
    return edges


def read_konect(source: Source, options: ReadOptions) -> EdgeList:
    lines = source.peek_lines()
    kind = re.fullmatch(r"%\s*(sym|asym|bip)\s+(\w+)\s*", next(lines, (1, ""))[1])
    if kind is None:
        raise line_error(1, "expected KONECT's header, such as '% sym unweighted'")
    sizes = re.fullmatch(r"%\s*(\d{1,18})\s+(\d{1,18})\s+(\d{1,18})\s*", next(lines, (2, ""))[1])
    width = max(len(first_content(source.peek_lines())[1].split()), 2)
    weighted = wants_weights(options, present=width > 2 and kind[2] != "unweighted")
    layout = Layout(2, width, weight=2 if weighted else None, decimal=".")
    if sizes is None or kind[1] == "bip":
        edges = read_rows(source, layout)
    else:
        # Where edges repeat, the header counts them in a way of its own.
        num_rows = int(sizes[1]) if kind[2] in ("unweighted", "posweighted") else None
        edges = _read_declared(source, layout, range(1, int(sizes[2]) + 1), num_rows, 2)
    if kind[1] == "bip":
        _separate_sides(edges)
    edges.directed = kind[1] == "asym"
    edges.reading.unused = [f"column {column}" for column in range(2 + weighted, width)]
    return edges


def _separate_sides(edges: EdgeList) -> None:
    """A bipartite file numbers each side from 1, so the ids become `left 1`, `right 1` and so on."""
    ends = edges.rows.ends()
    left, right = np.unique(ends[0::2]), np.unique(ends[1::2])
    positions = np.zeros((2, len(edges.nodes)), dtype=np.uint32)
    positions[0, left], positions[1, right] = np.arange(len(left)), len(left) + np.arange(len(right))
    edges.rows.reposition(positions[0], positions[1], len(left) + len(right))
    sides = (("left", left), ("right", right))
    edges.nodes = object_array([f"{side} {node}" for side, members in sides for node in edges.nodes[members].tolist()])
