"""Sorts the first rows of a table into titles, a header and data."""

import re
from collections.abc import Sequence

from .. import _core
from .._graph.headings import Columns, customary_pair, simplify
from .options import ReadOptions
from .separators import (
    BLANKS,
    MAX_TITLE_ROWS,
    Row,
    find_separator,
    is_numeric,
    parse_separator,
    split,
    usual_width,
)
from .source import Source

_SAMPLE_ROWS = 200
_SAMPLE_CHARACTERS = 1 << 23
_CLEAR_COMMENT = re.compile(r"\s*[#%]([\s#%]|$)")
_MARKED = re.compile(r"\s*[#%]")
_NULLS = ("", "na", "nan", "null", "none", "inf", "infinity")


def sample_lines(source: Source) -> list[str]:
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


class Sample:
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
        # The user said that there is a header, and nothing showed which row it is.
        self.is_header_assumed = False
        self._name_row_numbers()
        self._find_header()
        self.data = self.rows[self.titles + (self.header_line in self.row_lines) :]

    def _name_row_numbers(self) -> None:
        """R's `write.table` numbers its rows, and gives that column no heading at all."""
        first, *below = self.rows or [[]]
        is_quoted = bool(below) and self.lines[self.row_lines[0] - 1].startswith('"')
        if is_quoted and all(
            row[0] == str(number) and len(row) == len(first) + 1 > 2 for number, row in enumerate(below, 1)
        ):
            first.insert(0, "")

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
            or (bool(row[0]) and self._recurs(place))
        ):
            return False
        below = [other for other in below if len(other) == len(row)]
        return any(
            (bool(re.match(r"[^\W\d]", name)) and simplify(name) not in _NULLS if name else column == 0)
            and _core.is_number(below[0][column])
            and 2 * sum(_core.is_number(other[column]) for other in below) > len(below)
            for column, name in enumerate(row)
        )

    def _is_column_numbers(self, place: int) -> bool:
        """pandas heads unnamed columns 0, 1, 2. Only above text can that be told from an edge."""
        row, below = self.rows[place], self.rows[place + 1 :]
        return (
            bool(below)
            and row == [str(column) for column in range(max(len(row), 2))]
            and not any(is_numeric(other[:1]) for other in below)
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
                (self._is_column_numbers, False),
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
            self.is_header_assumed = True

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
        if width < 2 or is_numeric(row):
            return False
        if len(row) == width:
            return bool(self.options.header) and self.row_lines[place + 1] > self.row_lines[place] + 1
        if all(is_numeric(other[:2]) for other in below[len(below) // 2 :]):
            return not is_numeric(row[:2])
        return not self._recurs(place) and (
            len(row) == 1 or (len(row) > width and not any(map(_core.is_number, row[2:3])))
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
