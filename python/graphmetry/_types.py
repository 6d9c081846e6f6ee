"""Names for the array types in signatures."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
# Places in `Graph.nodes`, as the core takes them.
Positions: TypeAlias = NDArray[np.uint32]
# Anything that `as_graph` takes. Most of those libraries are optional, so their types cannot be named.
GraphLike: TypeAlias = Any
# A `GraphBatch`, or anything that makes one.
GraphsLike: TypeAlias = Any
