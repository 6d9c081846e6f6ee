"""Checks on scalar arguments, and the wording of messages."""

import difflib
import math
import numbers
import os
import warnings
from collections.abc import Callable, Collection, Iterable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

_MAX_COUNT = 2**31 - 1


def show(value: Any) -> str:
    """A value as a user would type it, cut to a length that suits a message."""
    text = repr(value.item() if isinstance(value, np.generic) else value)
    return text if len(text) <= 80 else text[:77] + "..."


def show_some(values: Iterable[Any], most: int = 20) -> str:
    shown = [show(value) for value in values]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most} more" if len(shown) > most else "")


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def whole_number(name: str, value: Any, minimum: int = 0, maximum: int = _MAX_COUNT) -> int:
    if isinstance(value, bool) or not isinstance(value, int | np.integer):
        raise TypeError(f"{name} must be a whole number, not {show(value)}")
    if not minimum <= value <= maximum:
        bound = f"at least {minimum}" if value < minimum else f"at most {maximum}"
        raise ValueError(f"{name} must be {bound}, not {value}")
    return int(value)


def real_number(name: str, value: Any, holds: Callable[[float], bool], requirement: str) -> float:
    """A finite number for which `holds` is true. `requirement` says that in words."""
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        raise TypeError(f"{name} must be a number, not {show(value)}")
    if not (math.isfinite(value) and holds(float(value))):
        raise ValueError(f"{name} must be {requirement}, not {value}")
    return float(value)


def one_of(name: str, value: T, choices: Collection[Any]) -> T:
    if isinstance(value, str | int | np.integer | None) and value in choices:
        return value
    close = difflib.get_close_matches(str(value), [choice for choice in choices if isinstance(choice, str)], n=1)
    hint = f" (did you mean {close[0]!r}?)" if close else ""
    raise ValueError(f"unknown {name} {show(value)}{hint}; choose from {show_some(choices, 40)}")


def as_seed(seed: Any) -> int:
    """The 64 bits that the core takes; fresh ones for None."""
    return int.from_bytes(os.urandom(8)) if seed is None else whole_number("seed", seed, maximum=2**64 - 1)


def warn(message: str) -> None:
    """Warns from the user's own line, however deep the call."""
    import inspect

    package, frame, level = os.path.dirname(__file__), inspect.currentframe(), 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
