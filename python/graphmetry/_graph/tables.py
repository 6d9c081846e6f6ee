"""Edge tables from pandas, Polars and Arrow, whole or in batches."""

from collections.abc import Iterable, Sequence
from typing import Any

from .columns import ColumnReader
from .edge_list import EdgeList, warn_of_unused_numbers
from .headings import ColumnChoice, Columns, choose_columns
from .ids import as_list
from .matrices import refuse_matrix
from .per_node import column_at, column_names

# What pandas calls its index when it saves one, or reads one back.
_INDEX_HEADINGS = ("Unnamed: 0", "__index_level_0__", "")


def choose_table_columns(
    names: Sequence[Any], types: Sequence[Any], source: ColumnChoice, target: ColumnChoice, weight: ColumnChoice
) -> tuple[Columns, list[int]]:
    """The columns to read, and those that were candidates."""
    usable = [place for place, name in enumerate(names) if name not in _INDEX_HEADINGS]
    is_unheaded = [str(name) for name in names] == [str(place) for place in range(len(names))]
    columns = choose_columns(None if is_unheaded else names, usable, source, target, weight)
    if weight is None and columns.weight is None:
        is_numeric = [str(kind).lower().startswith(("int", "uint", "float", "double", "decimal")) for kind in types]
        warn_of_unused_numbers([names[place] for place in usable if place not in columns and is_numeric[place]])
    return columns, usable


def from_batches(
    batches: Iterable[Sequence[Any]], names: Sequence[Any], columns: Columns, usable: Sequence[int], num_rows: int
) -> EdgeList:
    """Each batch holds the source, the target and, if there is one, the weight."""
    reader = ColumnReader(weighted=columns.weight is not None, expected_rows=num_rows)
    for batch in batches:
        reader.add(*batch)
    edges = EdgeList(*reader.finish())
    edges.reading.note_columns([str(name) for name in names], columns, usable)
    return edges


def from_table(
    table: Any, *, source: ColumnChoice = None, target: ColumnChoice = None, weight: ColumnChoice = None
) -> EdgeList:
    names = column_names(table) or []
    if source is None and len(names) == len(table):
        corner = range(min(len(names), 100))
        refuse_matrix(
            [as_list(column_at(table, place), "a column") for place in corner],
            "pass its to_numpy() with nodes=, or give source= and target=",
        )
    types = list(table.dtypes) if hasattr(table, "dtypes") else table.schema.types
    columns, usable = choose_table_columns(names, types, source, target, weight)
    batch = [column_at(table, column) for column in columns if column is not None]
    return from_batches([batch], names, columns, usable, len(table))
