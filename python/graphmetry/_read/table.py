"""Delimited text. The layout is worked out here from the first rows; the core then reads every row by it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import _core
from .._arguments import plural, show_some, warn
from .._graph.edge_list import EdgeList, warn_of_unused_numbers
from .._graph.headings import Columns, choose_columns, customary_pair, simplify
from .._graph.ids import IdIndex, object_array
from .options import ReadOptions
from .separators import (
    BLANKS,
    MAX_TITLE_ROWS,
    NAMES,
    Row,
    find_separator,
    is_numeric,
    parse_separator,
    split,
    usual_width,
)
from .source import Source, line_error

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 23
_CLEAR_COMMENT = re.compile(r"\s*[#%]([\s#%]|$)")
_MARKED = re.compile(r"\s*[#%]")
_NULLS = ("", "na", "nan", "null", "none", "inf", "infinity")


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


def _sample(source: Source) -> list[str]:
    lines: list[str] = []
    rows = size = 0
    for _, line in source.peek_lines():
        lines.append(line)
        rows += bool(line.strip(" \t,;")) and not _CLEAR_COMMENT.match(line)
        size += len(line) + 1
        if rows >= _SAMPLE_ROWS or size > _SAMPLE_CHARACTERS:
            break
    return lines


def _without(pattern: re.Pattern[str], lines: Sequence[str]) -> str:
    """The text with the matching lines left blank, so that line numbers hold."""
    return "\n".join("" if pattern.match(line) else line for line in lines)


class _Sample:
    """The first rows of a table, sorted into titles, a header and data."""

    def __init__(self, lines: list[str], options: ReadOptions) -> None:
        self.lines, self.options = lines, options
        if declared := re.fullmatch(r'"?sep=(.)"?', lines[0]):  # a hint that spreadsheets honour
            lines[0] = ""
        text = "\n".join(lines) if options.comments is False else _without(_MARKED, lines)
        if not text.strip() and options.comments is None:
            text = _without(_CLEAR_COMMENT, lines)  # every row may start with a hashtag
        given = options.separator or (declared and declared[1])
        self.separator = parse_separator(given) if given else find_separator(text)
        numbered = split(text, self.separator)
        self.row_lines, self.rows = [line + 1 for line, _ in numbered], [row for _, row in numbered]
        self.header: Row | None = None
        self.header_line = 0
        self.titles = 0
        self._find_header()
        self.data = self.rows[self.titles + (self.header_line in self.row_lines) :]

    def _recurs(self, place: int) -> bool:
        """Whether a row's first two fields appear again as the ids of another edge."""
        row = self.rows[place]
        ids = {field for field in row[:2] if field}
        return any(other != row and ids.intersection(other[:2]) for other in self.rows[place + 1 :])

    def _is_customary(self, place: int) -> bool:
        row = self.rows[place]
        if (pair := customary_pair(row)) is None:
            return False
        # Among rows like `node3,node7`, the row `node1,node2` is an edge.
        stem = re.fullmatch(r"(.*)1", row[pair[0]])
        later = (field for other in self.rows[place + 1 :] if other != row for field in other)
        return not stem or not any(re.fullmatch(re.escape(stem[1]) + r"\d+", field) for field in later)

    def _is_chosen(self, place: int) -> bool:
        chosen = [
            choice
            for choice in (self.options.source, self.options.target, self.options.weight)
            if isinstance(choice, str)
        ]
        names = {simplify(choice) for choice in chosen if not choice.isdecimal()}
        return bool(names) and names <= set(map(simplify, self.rows[place]))

    def _is_above_numbers(self, place: int) -> bool:
        row = self.rows[place]
        below = [other for other in self.rows[place + 1 :] if other != row]
        if (
            len(row) < 2
            or not below
            or len(row) != usual_width(below)
            or any(map(_core.is_number, row))
            or self._recurs(place)
        ):
            return False
        below = [other for other in below if len(other) == len(row)]
        return any(
            simplify(name) not in _NULLS
            and _core.is_number(below[0][column])
            and 2 * sum(_core.is_number(other[column]) for other in below) > len(below)
            for column, name in enumerate(row)
        )

    def _may_be_title(self, place: int, *, above_known_header: bool) -> bool:
        row, width = self.rows[place], usual_width(self.rows[place + 1 :])
        if is_numeric(row) or (len(row) > 1 and len(row) in (width, width - 1) and self._recurs(place)):
            return False
        set_apart = place + 1 < len(self.rows) and self.row_lines[place + 1] > self.row_lines[place] + 1
        return above_known_header or set_apart or len(row) != width or any(" " in field for field in row)

    def _find_header(self) -> None:
        places = range(min(len(self.rows), MAX_TITLE_ROWS))
        if self.options.header is not False:
            for is_header, is_known in (
                (self._is_chosen, True),
                (self._is_customary, True),
                (self._is_above_numbers, False),
            ):
                place = next(filter(is_header, places), None)
                if place is not None and all(
                    self._may_be_title(above, above_known_header=is_known) for above in range(place)
                ):
                    self.header, self.header_line, self.titles = self.rows[place], self.row_lines[place], place
                    return
            if self._find_commented_header():
                return
        while self.titles < len(places) - 1 and self._is_lone_title(self.titles):
            self.titles += 1
        if self.options.header and self.rows:
            self.header, self.header_line = self.rows[self.titles], self.row_lines[self.titles]

    def _find_commented_header(self) -> bool:
        """A header such as `# FromNodeId ToNodeId` is the last comment above the rows."""
        marked = [
            line
            for line, text in enumerate(self.lines, 1)
            if _MARKED.match(text) and (not self.rows or line < self.row_lines[0])
        ]
        if not marked:
            return False
        text = self.lines[marked[-1] - 1].lstrip("#% \t")
        for separator in (self.separator, BLANKS):
            for _, names in split(text, separator):
                if (not self.rows or len(names) == usual_width(self.rows)) and (
                    customary_pair(names) or self.options.header
                ):
                    self.header, self.header_line = names, marked[-1]
                    return True
        return False

    def _is_lone_title(self, place: int) -> bool:
        """With no header below it, a title must differ from the rows by more than a missing field."""
        row, below = self.rows[place], self.rows[place + 1 :]
        width = usual_width(below)
        if width < 2 or is_numeric(row) or len(row) == width:
            return False
        if all(is_numeric(other[:2]) for other in below[len(below) // 2 :]):
            return not is_numeric(row[:2])
        return not self._recurs(place) and (
            " " in row[0] if len(row) == 1 else len(row) > width and not any(map(_core.is_number, row[2:3]))
        )

    def comment_rule(self, columns: Columns) -> str:
        if self.options.comments is not None:
            return "skip" if self.options.comments else "keep"
        body = _without(_CLEAR_COMMENT, self.lines[self.header_line :])
        if any(_MARKED.match(field) for _, row in split(body, self.separator) for field in row[columns.target :][:1]):
            return "keep rows"
        return (
            "skip"
            if self.data and columns.source == 0 and all(is_numeric(row[:1]) for row in self.data)
            else "refuse rows"
        )

    def column(self, column: int) -> list[str]:
        return [row[column] for row in self.data if column < len(row) and row[column]]


def read_table(source: Source, options: ReadOptions) -> EdgeList:
    lines = _sample(source)
    sample = _Sample(lines or [""], options)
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
    columns = choose_columns(header, usable, options.source, options.target, options.weight)
    names = header or [f"column {column}" for column in range(width)]
    layout = Layout(first_line, width, sample.separator, *columns, options.decimal, sample.comment_rule(columns))
    if header:
        layout.headings = header[columns.source], header[columns.target]
    else:
        _check_unheaded(sample, usable, columns)
    directed = _declared_direction(sample, layout) if options.directed is None else None

    edges = read_rows(source, layout)
    if edges.nodes.dtype == object and source.has_no_break_space:
        _merge_lookalikes(edges)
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
    if header is None and options.header is None:
        _warn_of_possible_header(sample, columns, edges)
    return edges


def _merge_lookalikes(edges: EdgeList) -> None:
    """Pasted text brings no-break spaces. An id that differs from another only by them is that one."""
    plain = IdIndex(edges.nodes).find(object_array([node.replace("\u00a0", " ") for node in edges.nodes]))
    kept, positions = np.unique(np.where(plain < 0, np.arange(len(plain)), plain), return_inverse=True)
    edges.rows.reposition(positions.astype(np.uint32), positions.astype(np.uint32), len(kept))
    edges.nodes = edges.nodes[kept]


def _check_unheaded(sample: _Sample, usable: list[int], columns: Columns) -> None:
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


def _declared_direction(sample: _Sample, layout: Layout) -> bool | None:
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


def _warn_of_possible_header(sample: _Sample, columns: Columns, edges: EdgeList) -> None:
    first = sample.data[0]
    if sample.titles and edges.nodes.dtype == object:
        warn(f"line {sample.row_lines[0]} was taken for a title, since it has other fields than the rows below it")
    ids = [first[columns.source], first[columns.target]]
    if (
        edges.nodes.dtype != object
        or columns.weight is not None
        or edges.rows.num_rows < 2
        or any(map(_core.is_number, ids))
    ):
        return
    if not edges.rows.first_ends_recur():
        warn(
            f"the first row, {show_some(ids)}, was read as an edge, though neither id occurs again; "
            "settle it with header=True or header=False"
        )
