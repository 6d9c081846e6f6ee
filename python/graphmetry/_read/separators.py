"""Finds what separates the fields of a table, from a sample of its lines."""

import re
from collections import Counter
from collections.abc import Sequence

from .. import _core
from .._graph.headings import customary_pair

BLANKS = " "
NAMES = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar", BLANKS: "spaces"}
# A header is looked for among this many rows; those above it are titles.
MAX_TITLE_ROWS = 20

_DECIMAL_COMMA = re.compile(r"[-+]?[\d.]+,\d+([eE][-+]?\d+)?")

Row = list[str]


def parse_separator(separator: str) -> str:
    aliases = {name: mark for mark, name in NAMES.items()} | {
        "\\t": "\t",
        "space": BLANKS,
        "whitespace": BLANKS,
        r"\s+": BLANKS,
    }
    separator = aliases.get(separator, separator)
    if not isinstance(separator, str) or len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}")
    return separator


def split(text: str, separator: str) -> list[tuple[int, Row]]:
    """The rows of `text` that are not empty, without empty fields at their ends, each with the index of its line."""
    rows = []
    for line, fields in _core.split_records(text, separator):
        if separator == BLANKS and "#" in fields[2:]:
            del fields[fields.index("#", 2) :]
        while fields and not fields[-1]:
            fields.pop()
        if fields:
            rows.append((line, fields))
    return rows


def is_numeric(row: Sequence[str]) -> bool:
    return all(map(_core.is_number, row))


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of fields above one; a tie goes to rows of numbers, and then to the first."""
    counts = Counter(len(row) for row in rows if len(row) > 1)
    numeric = {len(row) for row in rows if is_numeric(row)}
    return max(counts, key=lambda width: (counts[width], width in numeric), default=1)


def _agreement(rows: Sequence[Row]) -> float:
    """The share of rows that split well. Optional last fields may be empty, and a cut inside quotes is bad."""
    good = sum(
        len(row) > 1 and not any(field.count('"') == 1 and '"' in (field[0], field[-1]) for field in row)
        for row in rows
    )
    return good / max(len(rows), 1)


def _commas_are_decimal(rows: Sequence[Row]) -> bool:
    """Whether, in most rows that hold commas, each is the mark of a number that is not an id."""
    with_commas = [row for row in rows if any("," in field for field in row)]
    decimal = [
        row
        for row in with_commas
        if len(row) > 2 and all(_DECIMAL_COMMA.fullmatch(field) for field in row if "," in field)
    ]
    return 2 * len(decimal) > len(with_commas)


def find_separator(text: str) -> str:
    """`text` holds no comments."""
    rows = {mark: [row for _, row in split(text, mark)] for mark in NAMES if mark in text or mark == BLANKS}
    words = rows.pop(BLANKS)
    width = usual_width(words)
    regular = [row for row in words if len(row) == width > 1]

    for mark, table in rows.items():
        header = next((row for row in table[:MAX_TITLE_ROWS] if customary_pair(row)), None)
        if header is not None and not (mark == "\t" and _is_aligned(table, words, regular)):
            return mark
    agreement = {mark: _agreement(table) for mark, table in rows.items()}
    if "," in rows and any(
        _commas_are_decimal(table) for table in (words, *(rows[mark] for mark in rows if mark != ","))
    ):
        del agreement[","]
    if "\t" in rows and _is_aligned(rows["\t"], words, regular):
        return BLANKS
    best = max(agreement.values(), default=0.0)
    likely = [mark for mark in agreement if agreement[mark] == best]
    # Titles split on blanks too, so the last row breaks a near tie.
    likely = [
        mark
        for mark in likely
        if best > 0.5 or (best > 0 and (len(rows[mark][-1]) > 1 or best >= len(regular) / len(words)))
    ]
    if len(likely) > 1 and "\t" not in likely:
        raise ValueError(f"the fields may be separated by {' or '.join(map(repr, likely))}; say which with separator=")
    return likely[0] if likely else BLANKS


def _is_aligned(tabbed: Sequence[Row], words: Sequence[Row], regular: Sequence[Row]) -> bool:
    """Whether tabs are only blanks: they come in runs, stand beside spaces between numbers, or some rows lack them."""
    if len(regular) <= len(words) / 2:
        return False
    spaced_numbers = sum(any(re.fullmatch(r"[-\d.,]+( +[-\d.,]+)+", field) for field in row[:2]) for row in tabbed)
    runs = sum("" in row[1:] and bool(row[0]) for row in tabbed)
    body = tabbed[next((place for place, row in enumerate(tabbed) if len(row) > 1), 0) :]
    untabbed = sum(len(row) == 1 and " " in row[0] for row in body)
    return 2 * spaced_numbers > len(tabbed) or (len(regular) == len(words) and runs + untabbed > 0)
