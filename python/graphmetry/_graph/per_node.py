"""Arguments that give each node a value: an array in node order, or a dict, Series or table matched by id."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .._arguments import show, show_some
from .._types import Array, Positions
from .ids import IdIndex, as_list, id_array, is_missing, library_of, object_array, sorted_ids


def column_names(table: Any) -> list[Any] | None:
    """The headings of a pandas, Polars or Arrow table; None for anything else."""
    libraries = library_of(table)
    if "pyarrow" in libraries and hasattr(table, "column_names"):
        return list(table.column_names)
    if libraries & {"pandas", "polars"} and type(table).__name__ != "LazyFrame" and hasattr(type(table), "columns"):
        return list(table.columns)
    return None


def column_at(table: Any, position: int) -> Any:
    libraries = library_of(table)
    if "pandas" in libraries:
        return table.iloc[:, position]
    return table.to_series(position) if "polars" in libraries else table.column(position)


def value_array(values: Any, what: str) -> Array:
    """Numbers as a numeric array (of rows, if they come in rows), and anything else as objects."""
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return values
    items = as_list(values, what)
    if not any(issubclass(kind, str | tuple) for kind in set(map(type, items))):
        try:
            if (array := np.array(items)).dtype.kind in "biuf":
                return array
        except ValueError:
            pass  # rows of different lengths
    return object_array([item.item() if isinstance(item, np.generic) else item for item in items])


def keyed_values(values: Any, what: str) -> tuple[Array, Array] | None:
    """The ids and the values of a dict, a pandas Series or a table; None for a plain sequence."""
    if isinstance(values, Mapping):
        return id_array(values.keys()), value_array(values.values(), what)
    if (names := column_names(values)) is not None:
        if "node" not in names or len(names) < 2:
            raise ValueError(f"a table of {what} needs a 'node' column and values; this has {show_some(names)}")
        columns = [value_array(column_at(values, place), what) for place, name in enumerate(names) if name != "node"]
        return id_array(column_at(values, names.index("node"))), columns[0] if len(columns) == 1 else np.column_stack(
            columns
        )
    if "pandas" in library_of(values) and type(values).__name__ == "Series":
        return id_array(values.index), value_array(values, what)
    return None


def distinct_positions(index: IdIndex, ids: Array, what: str) -> Positions:
    positions = index.positions(ids)
    if (repeat := IdIndex(positions).first_repeat()) is not None:
        raise ValueError(f"node {show(ids[repeat])} is listed more than once in {what}")
    return positions


def per_node(nodes: Array, index: IdIndex, values: Any, what: str, *, default: Any = None) -> Array:
    """`values` in the order of `nodes`. Without a `default`, every node needs one."""
    keyed = keyed_values(values, what)
    if keyed is None:
        ordered = value_array(values, what)
        if len(ordered) and isinstance(ordered[0], set):
            raise TypeError(f"{what} needs a value for each node, not sets of nodes; give a dict from id to value")
        if len(ordered) != len(nodes):
            raise ValueError(
                f"{what} has {len(ordered)} values for {len(nodes)} nodes; give one for each, or a dict by id"
            )
        return ordered
    positions, given = distinct_positions(index, keyed[0], what), keyed[1]
    if default is None and len(positions) < len(nodes):
        absent = np.setdiff1d(np.arange(len(nodes)), positions)[0]
        raise ValueError(f"{what} has no value for node {show(nodes[absent])}")
    ordered = np.full((len(nodes), *given.shape[1:]), 0 if default is None else default, dtype=given.dtype)
    ordered[positions] = given
    return ordered


def check_labels(labels: Array, what: str) -> Array:
    """A private copy of one label for each node or edge."""
    if labels.ndim != 1:
        raise ValueError(f"{what} must be one-dimensional, not of shape {labels.shape}")
    if labels.dtype.kind in "Of" and any(map(is_missing, distinct := set(labels.tolist()) - {""})):
        raise ValueError(f"{what} must not be missing, and one is {show(next(filter(is_missing, distinct)))}")
    return labels.copy()


def are_small_numbers(labels: Array) -> bool:
    """Whether they could be positions among themselves, as the usual labels are."""
    # Seen as unsigned, a negative number is huge.
    return bool(labels.dtype == np.int64 and len(labels) and labels.view(np.uint64).max() < len(labels))


def label_codes(labels: Array) -> tuple[Array, Array]:
    """The distinct labels, sorted where they can be, and each label's place among them."""
    if are_small_numbers(labels):
        is_used = np.bincount(labels) > 0  # quicker than a sort
        return np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[labels]
    if labels.dtype != object:
        return np.unique(labels, return_inverse=True)
    distinct = object_array(sorted_ids(dict.fromkeys(labels.tolist())))
    return distinct, IdIndex(distinct).find(labels)
