"""Columns of ids and weights, from any library, into the core's rows. Large ones meet no Python loop."""

from itertools import chain
from typing import Any

import numpy as np

from .. import _core
from .._arguments import show
from .._types import Array, Floats
from .ids import as_list, id_array, is_missing, library_of, narrow, plain_id, sorted_ids

# Below this, numbering strings with a dict beats importing pyarrow.
_MANY_STRINGS = 20_000
_TEXT_BATCH_ROWS = 1 << 20


class BadRowError(ValueError):
    """A row with a missing id or a bad weight. Rows count from 0."""

    def __init__(self, row: int, problem: str) -> None:
        super().__init__(row, problem)
        self.row, self.problem = row, problem

    def __str__(self) -> str:
        return f"row {self.row} (counting from 0): {self.problem}"


def _as_arrow(values: Any) -> Any:
    """A pandas, Polars or Arrow column as a plain ChunkedArray; None for anything else, or for mixed objects."""
    libraries = library_of(values)
    if not libraries & {"pandas", "polars", "pyarrow"}:
        return None
    import pyarrow as pa

    try:
        column = values.to_arrow() if "polars" in libraries else pa.array(values) if "pandas" in libraries else values
    except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
        return None
    column = pa.chunked_array([column]) if isinstance(column, pa.Array) else column
    if pa.types.is_dictionary(column.type):
        plain = pa.large_string() if _is_text(column.type.value_type) else column.type.value_type
        return pa.chunked_array([chunk.dictionary.cast(plain).take(chunk.indices) for chunk in column.chunks], plain)
    return column


def _is_text(arrow_type: Any) -> bool:
    return str(arrow_type) in ("string", "large_string", "string_view")


def _first(mask: Any) -> int:
    return int(np.argmax(np.asarray(mask)))


def _id_column(values: Any, role: str) -> Any:
    """A NumPy array of integers or objects, or an Arrow column of large strings."""
    missing = f"the {role} id is missing"
    if (column := _as_arrow(values)) is not None:
        import pyarrow as pa

        if column.null_count:
            raise BadRowError(_first(column.is_null()), missing)
        if _is_text(column.type):
            return column.cast(pa.large_string())
        values = column.to_numpy() if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) else column
    if isinstance(values, np.ndarray):
        if values.ndim != 1:
            raise ValueError(f"the {role}s must be one-dimensional, not of shape {values.shape}")
        if hasattr(values, "filled") and np.ma.is_masked(values):
            raise BadRowError(_first(np.ma.getmaskarray(values)), missing)
        if values.dtype.kind == "f":
            return _whole_floats(values, role)
        if values.dtype.kind in "iu":
            return narrow(np.require(np.asarray(values), requirements="A"))
    ids = id_array(values, f"the {role}s")
    if ids.dtype == object and len(ids) >= _MANY_STRINGS and set(map(type, ids)) == {str}:
        import pyarrow as pa

        return pa.array(ids, type=pa.large_string())
    return ids


def _whole_floats(values: Array, role: str) -> Array:
    """Float columns come from `loadtxt` and from frames with gaps. Past its precision, a float has merged ids."""
    is_exact = (np.abs(values) < 2.0 ** (np.finfo(values.dtype).nmant + 1)) & (values == np.floor(values))
    if not is_exact.all():
        row = _first(~is_exact)
        problem = (
            "is missing" if np.isnan(values[row]) else f"{values[row]} is not an exact integer; use integer or text ids"
        )
        raise BadRowError(row, f"the {role} id {problem}")
    return values.astype(np.int64)


def weight_column(values: Any) -> Floats:
    if (column := _as_arrow(values)) is not None:
        values = column.cast("float64") if "decimal" in str(column.type) else column
        values = values.to_numpy()
    if hasattr(values, "filled"):  # a masked array
        values = values.astype(np.float64).filled(np.nan)
    if isinstance(values, np.ndarray) and values.dtype.kind in "cmM":
        raise TypeError(f"weights must be real numbers, not {values.dtype}")
    items = values if isinstance(values, np.ndarray) else as_list(values, "weights")
    try:
        weights = np.require(np.asarray(items, dtype=np.float64), requirements=["C", "A"])
    except (TypeError, ValueError, OverflowError):
        weights = np.array([_float_or_nan(item) for item in items])
    if weights.ndim != 1:
        raise ValueError(f"weights must be one-dimensional, not of shape {weights.shape}")
    if len(weights) and not (weights.min() >= 0 and weights.max() < np.inf):
        row = _first(~((weights >= 0) & (weights < np.inf)))
        problem = "is missing" if is_missing(items[row]) else f"{show(items[row])} is not a finite number of at least 0"
        raise BadRowError(row, f"the weight {problem}")
    return weights


def _float_or_nan(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        return np.nan


class ColumnReader:
    """Takes batches of columns, all of the same types, and numbers their ids in sorted order."""

    def __init__(self, *, weighted: bool, expected_rows: int) -> None:
        self._rows = _core.IdRows(weighted, expected_rows)
        self._weighted = weighted
        self._num_rows = 0
        self._any_unsigned = self._any_negative = False
        # Ids that the core cannot number: tuples, mixtures of types, and small lists of strings.
        self._objects: tuple[list[Any], list[Any], list[Floats]] = ([], [], [])

    def add(self, sources: Any, targets: Any, weights: Any = None) -> None:
        try:
            ends = _id_column(sources, "source"), _id_column(targets, "target")
            weights = weight_column(weights) if self._weighted else None
            if len(ends[0]) != len(ends[1]):
                raise ValueError(f"there are {len(ends[0])} sources and {len(ends[1])} targets")
            if weights is not None and len(weights) != len(ends[0]):
                raise ValueError(f"there are {len(ends[0])} edges and {len(weights)} weights")
            if not any(isinstance(end, np.ndarray) for end in ends):
                self._add_text(*ends, weights)
            elif all(isinstance(end, np.ndarray) and end.dtype != object for end in ends):
                self._add_integers(*ends, weights)
            else:
                for kept, end in zip(self._objects, ends, strict=False):
                    kept += as_list(end, "ids")
                self._objects[2].extend([] if weights is None else [weights])
        except BadRowError as error:
            raise BadRowError(self._num_rows + error.row, error.problem) from None
        self._num_rows += len(ends[0])

    def _add_integers(self, sources: Array, targets: Array, weights: Floats | None) -> None:
        self._any_unsigned |= np.uint64 in (sources.dtype, targets.dtype)
        self._any_negative |= any(len(end) and end.dtype == np.int64 and end.min() < 0 for end in (sources, targets))
        if self._any_unsigned and self._any_negative:
            raise ValueError("the ids run from below 0 to above 2**63, which no 64-bit type holds; use text ids")
        self._rows.add_integers(sources.view(np.int64), targets.view(np.int64), weights)

    def _add_text(self, sources: Any, targets: Any, weights: Floats | None) -> None:
        import pyarrow as pa

        start = 0
        for batch in pa.table({"source": sources, "target": targets}).to_batches(_TEXT_BATCH_ROWS):
            if not len(batch):
                continue
            buffers = []
            for role, column in zip(batch.column_names, batch.columns, strict=True):
                offsets = np.frombuffer(column.buffers()[1], np.int64, len(column) + 1, 8 * column.offset)
                if (is_empty := offsets[1:] == offsets[:-1]).any():
                    raise BadRowError(start + _first(is_empty), f"the {role} id is missing")
                buffers.append((np.require(offsets, requirements="A"), np.frombuffer(column.buffers()[2], np.uint8)))
            self._rows.add_text(
                buffers[0], buffers[1], None if weights is None else weights[start : start + len(batch)]
            )
            start += len(batch)

    def finish(self) -> tuple[Array, _core.EdgeRows]:
        """The sorted ids, and the rows as positions among them."""
        if self._objects[0]:
            sources, targets, weights = self._objects
            return _number_objects(sources, targets, np.concatenate(weights) if self._weighted else None)
        ids, rows = self._rows.number()
        if self._any_unsigned:
            # Read as signed, the largest ids sorted first.
            wrapped = int(np.searchsorted(ids, 0))
            positions = np.roll(np.arange(len(ids), dtype=np.uint32), wrapped)
            rows.reposition(positions, positions, len(ids))
            ids = np.roll(ids, -wrapped).view(np.uint64)
        return ids, rows


def _number_objects(sources: list[Any], targets: list[Any], weights: Floats | None) -> tuple[Array, _core.EdgeRows]:
    try:
        distinct = dict.fromkeys(chain(sources, targets))
    except TypeError as error:
        raise TypeError(f"ids must be integers, strings or other hashable values: {error}") from None
    if not set(map(type, distinct)) <= {str} or "" in distinct:
        _check_ids(distinct, sources, targets)
    ids = sorted_ids(map(plain_id, distinct))
    position = dict(zip(ids, range(len(ids)), strict=True)).__getitem__
    ends = [np.fromiter(map(position, end), np.uint32, len(end)) for end in (sources, targets)]
    return id_array(ids), _core.EdgeRows(len(ids), ends[0], ends[1], weights)


def _check_ids(distinct: dict[Any, None], sources: list[Any], targets: list[Any]) -> None:
    if any(is_missing(value) or isinstance(value, float) for value in distinct):
        for row, ends in enumerate(zip(sources, targets, strict=True)):
            for role, value in zip(("source", "target"), ends, strict=True):
                if is_missing(value):
                    raise BadRowError(row, f"the {role} id is missing")
                if isinstance(value, float):
                    raise BadRowError(row, f"the {role} id {value} is not an exact integer; use integer or text ids")
    for value in distinct:
        if isinstance(value, int) and str(value) in distinct:
            raise ValueError(f"the ids hold both the integer {value} and the text '{value}'; convert them to one type")
