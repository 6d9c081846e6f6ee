"""How results with several fields are shown."""

from typing import Any

import numpy as np

from ._arguments import show

_SHOWN_VALUES = 4


def _sketch(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.4g}"
    if not isinstance(value, np.ndarray):
        return repr(value)
    if value.ndim > 1:
        return f"<{' x '.join(map(str, value.shape))} {value.dtype}>"
    if value.dtype == bool and len(value) > _SHOWN_VALUES:
        return f"<{np.count_nonzero(value)} of {len(value)} true>"
    shown = [_sketch(item) if isinstance(item, float) else show(item) for item in value[:_SHOWN_VALUES].tolist()]
    return f"[{', '.join(shown)}{f', ... {len(value)} in all' if len(value) > _SHOWN_VALUES else ''}]"


def describe_fields(result: Any) -> str:
    """A named tuple on one line: every field's name, with the shape or the first values of an array."""
    fields = (f"{name}={_sketch(value)}" for name, value in result._asdict().items())
    return f"{type(result).__name__}({', '.join(fields)})"
