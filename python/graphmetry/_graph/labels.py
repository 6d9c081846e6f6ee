"""Labels as 64-bit keys that depend on their values alone, so they compare across batches and machines."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .._types import Array
from .ids import plain_id
from .per_node import label_codes

Keys: TypeAlias = NDArray[np.uint64]


def _spelling(label: Any) -> str:
    """The same for labels that are equal, such as 1, 1.0 and True."""
    label = plain_id(label)
    if isinstance(label, tuple | frozenset):
        parts = [_spelling(part) for part in label]
        return f"({','.join(parts)})" if isinstance(label, tuple) else f"{{{','.join(sorted(parts))}}}"
    return str(int(label)) if isinstance(label, int) else repr(str(label) if isinstance(label, str) else label)


def label_key(label: Any) -> int:
    import hashlib

    label = plain_id(label)
    if isinstance(label, int) and -(2**63) <= label < 2**63:
        return label % 2**64
    return int.from_bytes(hashlib.blake2b(_spelling(label).encode(errors="surrogatepass"), digest_size=8).digest())


def label_keys(labels: Array) -> Keys:
    if labels.dtype.kind in "ib" or (labels.dtype.kind == "u" and labels.max(initial=0) < 2**63):
        return np.ascontiguousarray(labels, dtype=np.int64).view(np.uint64)
    distinct, codes = label_codes(labels)
    return np.array([label_key(label) for label in distinct.tolist()], dtype=np.uint64)[codes]


def label_names(labels: Array | None) -> dict[int, Any]:
    """The label behind each key. Integers are left out, since they are their own keys."""
    if labels is None or labels.dtype.kind in "ib":
        return {}
    return {label_key(label): label for label in set(labels.tolist())}
