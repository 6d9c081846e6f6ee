"""Delimited text. The layout is worked out here from the first rows; the core then reads every row by it."""

import re
from dataclasses import dataclass

import numpy as np

from .. import _core
from .._arguments import plural, show_some, warn
from .._graph.edge_list import EdgeList, warn_of_unused_numbers
from .._graph.headings import Columns, choose_columns, simplify
from .._graph.ids import IdIndex, object_array, parse_integers
from .._graph.matrices import refuse_matrix
from .options import ReadOptions
from .sample import Sample, sample_lines
from .separators import (
    BLANKS,
    NAMES,
    Row,
    is_numeric,
    usual_width,
)
from .source import Source, line_error


@dataclass
class Layout:
    """How the core is to read the rows; see `Layout` in src/text/reader.rs."""

    first_line: int
    width: int
    separator: str = BLANKS
    source: int = 0
    target: int = 1
    weight: int | None = None
    decimal: str | None = None
    comments: str = "skip"
    headings: tuple[str, str] | None = None
    direction: tuple[int, str] | None = None
    id_range: tuple[int, int] | None = None


def read_rows(source: Source, layout: Layout) -> EdgeList:
    reader = _core.TableReader(layout)
    for block in source.blocks(layout.first_line):
        reader.feed(block)
    return EdgeList(*reader.finish().number())


def read_table(source: Source, options: ReadOptions) -> EdgeList:
    lines = sample_lines(source)
    sample = Sample(lines or [""], options)
    header, data = sample.header, sample.data
    if header is None and not data:
        raise ValueError("the file holds no rows")
    width = len(header) if header else usual_width(data)
    first_line = (
        sample.header_line + 1 if header else sample.row_lines[sample.titles] if sample.titles else 1 + (not lines[0])
    )
    if width < 2:
        raise line_error(
            sample.row_lines[0], "expected at least 2 fields, found 1; give the separator with separator=, or format="
        )

    # A table may start some columns in, and pandas leaves its index column unnamed.
    if header:
        usable = [column for column in range(width) if header[column]]
    else:
        usable = list(
            range(next(column for column in range(width + 1) if column == width or sample.column(column)), width)
        )
    if options.source is None and len(data) == min(len(usable), len(data)) >= min(len(usable), 100):
        refuse_matrix(
            [[row[column] for column in usable if column < len(row)] for row in data],
            "load it with NumPy and pass that to as_graph, or give source= and target=",
        )
    is_unheaded = header == [str(column) for column in range(width)]
    columns = choose_columns(None if is_unheaded else header, usable, options.source, options.target, options.weight)
    names = header or [f"column {column}" for column in range(width)]
    layout = Layout(first_line, width, sample.separator, *columns, options.decimal, sample.comment_rule(columns))
    if header:
        layout.headings = header[columns.source], header[columns.target]
    else:
        _check_unheaded(sample, usable)
    directed = _declared_direction(sample, layout) if options.directed is None else None

    edges = read_rows(source, layout)
    if edges.nodes.dtype == object:
        _merge_lookalikes(edges, sample, columns, any_no_break_space=source.has_no_break_space)
    if header is None and options.format is None:
        _check_for_size_line(data[0], edges)
    edges.directed = directed
    edges.reading.facts = {
        "encoding": source.encoding,
        "separator": NAMES.get(sample.separator, repr(sample.separator)),
        "header": f"line {sample.header_line}" if header else "none",
    } | ({"titles": f"{plural(sample.titles, 'row')} skipped"} if sample.titles else {})
    edges.reading.note_columns(
        names, columns, [column for column in usable if column != (layout.direction or [None])[0]]
    )
    if options.weight is None and columns.weight is None:
        numeric = [
            column
            for column in usable
            if column not in columns and sample.column(column) and is_numeric(sample.column(column))
        ]
        warn_of_unused_numbers([header[column] if header else column for column in numeric])
    if data and (sample.is_header_assumed or (header is None and options.header is None)):
        _warn_of_possible_header(sample, columns, edges)
    return edges


def _merge_lookalikes(edges: EdgeList, sample: Sample, columns: Columns, *, any_no_break_space: bool) -> None:
    """Undoes two accidents that spell one id in two ways."""
    nodes = edges.nodes
    if any(all(text.endswith(".0") for text in sample.column(column)) for column in columns[:2]):
        # pandas saves a column of integers as 1.0, 2.0 once it has had a gap.
        integers = parse_integers(object_array([node.removesuffix(".0") for node in nodes]))
        nodes = nodes if integers.dtype == object else integers
    elif any_no_break_space:
        # Pasted text brings them. An id that differs from another only by them is that one.
        plain = IdIndex(nodes).find(object_array([node.replace("\u00a0", " ") for node in nodes]))
        nodes = np.where(plain < 0, nodes, nodes[plain])
    if nodes is not edges.nodes:
        edges.nodes, positions = np.unique(nodes, return_inverse=True)
        edges.rows.reposition(positions.astype(np.uint32), positions.astype(np.uint32), len(edges.nodes))


def _check_unheaded(sample: Sample, usable: list[int]) -> None:
    """Names with spaces, in a file separated by spaces, would pass for more columns."""
    is_default = (sample.options.source, sample.options.target, sample.options.weight, sample.options.separator) == (
        None,
    ) * 4
    if is_default and sample.separator == BLANKS and len(usable) > 3 and not is_numeric(sample.column(usable[2])):
        problem = (
            f"these {len(usable)} fields may be columns, or names with spaces; put quotes around names, "
            "or give source= and target="
        )
        raise line_error(sample.row_lines[sample.titles], problem)


def _declared_direction(sample: Sample, layout: Layout) -> bool | None:
    """From a SNAP comment, or from Gephi's `Type` column, which every row must then agree with."""
    for column, name in enumerate(sample.header or []):
        kinds = [kind.lower() for kind in sample.column(column)]
        if simplify(name) == "type" and kinds and kinds[0] in ("directed", "undirected"):
            layout.direction = column, sample.column(column)[0]
            return kinds[0] == "directed"
    declared = re.match(r"#\s*(un)?directed\b.*graph", sample.lines[0], re.IGNORECASE)
    return None if declared is None else not declared[1]


def _check_for_size_line(first: Row, edges: EdgeList) -> None:
    """A first row that counts the nodes and the rows below it is hardly an edge."""
    if edges.nodes.dtype != object and len(first) == 2:
        nodes, rows = map(int, first)
        if 10 <= nodes < rows == edges.rows.num_rows - 1 and edges.nodes[-2:].tolist() == [nodes, rows]:
            raise ValueError(
                f"the first row, {nodes} {rows}, may be the sizes or an edge; "
                "say which with format='orca' or format='table'"
            )


def _warn_of_possible_header(sample: Sample, columns: Columns, edges: EdgeList) -> None:
    if edges.nodes.dtype != object:
        return
    if sample.titles and not sample.is_header_assumed:
        warn(f"line {sample.row_lines[0]} was taken for a title, since it has other fields than the rows below it")
    if edges.rows.num_rows > 1 and not edges.rows.first_ends_recur():
        ids = show_some(sample.data[0][columns.source :][:1] + sample.data[0][columns.target :][:1])
        remedy = (
            "if it is the header, put a blank line above it"
            if sample.is_header_assumed
            else "settle it with header=True or header=False"
        )
        warn(f"the first row, {ids}, was read as an edge, though neither id occurs again; {remedy}")
