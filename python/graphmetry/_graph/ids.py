"""Arrays of node ids: int64 (uint64 if need be) when all are integers, and else Python objects."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from .._arguments import show
from .._types import Array, Positions

_EXACT_FLOATS = 2**53
# Up to here, a dictionary is quicker than the fixed cost of NumPy's calls.
_FEW_IDS = 100


def library_of(value: Any) -> set[str]:
    """The top-level packages that define the class of `value` and its bases. Nothing is imported."""
    return {base.__module__.partition(".")[0] for base in type(value).__mro__}


def object_array(values: Sequence[Any]) -> Array:
    """One-dimensional even if the values are tuples."""
    return np.fromiter(values, dtype=object, count=len(values))


def as_list(values: Any, what: str) -> list[Any]:
    """The items of any collection, as plain Python values."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{what} must be a collection, not {show(values)}; put a single one in a list")
    for method in ("tolist", "to_pylist", "to_list"):
        if hasattr(values, method):
            return list(getattr(values, method)())
    return list(values)


def is_missing(value: Any) -> bool:
    if isinstance(value, str):
        return not value
    return value is None or type(value).__name__ in ("NAType", "MaskedConstant") or bool(value != value)


def plain_id(value: Any) -> Any:
    """A Python value for a NumPy scalar, and an integer for a whole float."""
    value = value.item() if isinstance(value, np.generic) else value
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < _EXACT_FLOATS else value


def narrow(ids: Array) -> Array:
    """Integers as int64, unless only uint64 holds them."""
    if ids.dtype == np.uint64 and ids.size and ids.max() >= 2**63:
        return ids
    return ids.astype(np.int64, copy=False)


def id_array(values: Any, what: str = "ids") -> Array:
    """The result may share memory with `values`."""
    if isinstance(values, range):
        return np.arange(values.start, values.stop, values.step, dtype=np.int64)
    if isinstance(values, np.ndarray) and values.dtype.kind in "iu" and values.ndim == 1:
        return narrow(values)
    items = as_list(values, what)
    types = set(map(type, items))
    if not types <= {int, str}:
        items = [plain_id(item) for item in items]
        types = set(map(type, items))
    if types <= {int}:
        for dtype in (np.int64, np.uint64):
            try:
                return np.array(items, dtype=dtype)
            except OverflowError:
                continue
    return object_array(items)


def parse_integers(ids: Array) -> Array:
    """Text ids as integers, if all are plainly spelled ones: the rule for ids in any text file."""
    try:
        integers = np.array([int(text) for text in ids], dtype=np.int64)
    except (ValueError, OverflowError, TypeError):
        return ids
    return integers if list(map(str, integers.tolist())) == ids.tolist() else ids


def sorted_ids(ids: Iterable[Any]) -> list[Any]:
    """Ascending, one type after another; in the order given if they cannot be compared."""
    ids = list(ids)
    try:
        one_type = len(set(map(type, ids))) == 1
        return sorted(ids, key=None if one_type else lambda value: (type(value).__name__, value))
    except TypeError:
        return ids


class IdIndex:
    """Finds the positions of ids among distinct `nodes`."""

    def __init__(self, nodes: Array) -> None:
        self._nodes = nodes
        self._order = None if nodes.dtype == object else np.argsort(nodes, kind="stable")
        self._by_id: dict[Any, int] | None = None

    def _dictionary(self) -> dict[Any, int]:
        if self._by_id is None:
            self._by_id = dict(zip(self._nodes.tolist(), range(len(self._nodes)), strict=True))
        return self._by_id

    def first_repeat(self) -> int | None:
        """The position of an id that occurs again."""
        if self._order is None and len(self._dictionary()) == len(self._nodes):
            return None
        repeats = np.flatnonzero(self.find(self._nodes) != np.arange(len(self._nodes)))
        return int(repeats[0]) if len(repeats) else None

    def find(self, ids: Array) -> Array:
        """-1 for an unknown id."""
        are_few = max(len(ids), len(self._nodes)) <= _FEW_IDS
        if are_few or self._order is None or ids.dtype != self._nodes.dtype or not len(self._nodes):
            by_id = self._dictionary()
            return np.array([by_id.get(value, -1) for value in ids.tolist()], dtype=np.int64)
        lowest, highest = self._nodes[self._order[[0, -1]]].tolist()
        if highest - lowest < min(8 * len(self._nodes), 64 * len(ids)) and lowest <= ids.min() <= ids.max() <= highest:
            table = np.full(highest - lowest + 1, -1)
            table[self._nodes - lowest] = np.arange(len(self._nodes))
            return np.asarray(table[ids - lowest])
        positions = self._order[np.searchsorted(self._nodes, ids, sorter=self._order).clip(max=len(self._nodes) - 1)]
        return np.where(self._nodes[positions] == ids, positions, -1)

    def positions(self, ids: Array, among: str = "the graph") -> Positions:
        positions = self.find(ids)
        if np.count_nonzero(positions < 0):
            unknown = ids[np.argmin(positions)]
            example = f"; its ids are like {show(self._nodes[0])}" if len(self._nodes) else ""
            raise UnknownNodeError(f"node {show(unknown)} is not in {among}{example}")
        return positions.astype(np.uint32)


class UnknownNodeError(KeyError, ValueError):
    """An id that the graph does not have."""

    def __str__(self) -> str:
        return str(self.args[0])  # KeyError would put the sentence in quotes


def to_arrow(values: Array) -> Any:
    """Ids or labels as an Arrow array. Those that are neither all numbers nor all text become text."""
    import pyarrow as pa

    if values.dtype != object:
        return pa.array(values)
    items = values.tolist()
    if not set(map(type, items)) <= {str}:
        texts = [str(item) for item in items]
        items = texts if len(set(texts)) == len(set(items)) else [repr(item) for item in items]
    return pa.array(items, type=pa.string())
