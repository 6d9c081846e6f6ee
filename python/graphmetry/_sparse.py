"""The core's sparse rows as SciPy's."""

from typing import Any

import numpy as np

from ._types import Array, Floats


def sparse_rows(offsets: Array, columns: Array, values: Floats, num_columns: int) -> Any:
    """A `csr_array` with int32 indices whenever they fit, as scikit-learn needs."""
    import scipy.sparse

    index_type = np.int32 if len(values) < 2**31 else np.int64
    arrays = values, columns.astype(index_type, copy=False), offsets.astype(index_type, copy=False)
    return scipy.sparse.csr_array(arrays, shape=(len(offsets) - 1, num_columns))
