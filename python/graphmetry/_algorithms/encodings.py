"""Per-node encodings of many graphs, for graph neural networks. Rows are split by `GraphBatch.offsets`."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from .. import _core
from .._arguments import whole_number
from .._batch import GraphBatch, as_undirected_batch
from .._blas import one_blas_thread
from .._progress import ProgressBar
from .._results import describe_fields
from .._runtime import thread_count
from .._types import Array, Floats, GraphsLike, Integers
from .spectral import fix_signs, laplacian, laplacian_eigenpairs

# Graphs up to this size are solved densely, a stack of equal sizes at a time.
_STACKED_NODES = 200
_STACK_ENTRIES = 1 << 19


class LaplacianEncoding(NamedTuple):
    # A row of k for each node, zero beyond what its graph has.
    vectors: Floats
    # A row of k for each graph, and which of those entries are real.
    values: Floats
    mask: Array

    def __repr__(self) -> str:
        return describe_fields(self)


def _solve_stack(graphs: GraphBatch, size: int, count: int) -> tuple[Floats, Floats]:
    entries = laplacian(graphs._union, "symmetric").tocoo()
    matrices = np.zeros((len(graphs), size, size))
    matrices.reshape(-1, size)[entries.row, entries.col % size] = entries.data
    # Lowering the trivial eigenvector makes it the first, even where a graph has several zeros.
    degrees = _core.strengths(graphs._union._core, False, True).reshape(-1, size)
    largest = degrees.max(axis=1, keepdims=True)
    trivial = np.sqrt(np.where(degrees > 0, degrees, np.where(largest > 0, largest, 1)))
    trivial /= np.linalg.norm(trivial, axis=1, keepdims=True)
    values, vectors = np.linalg.eigh(matrices - trivial[:, :, None] * trivial[:, None, :])
    return np.maximum(values[:, 1 : count + 1], 0), fix_signs(vectors[:, :, 1 : count + 1])


def laplacian_encoding(graphs: GraphsLike, k: int) -> LaplacianEncoding:
    """The `k` eigenvectors of each graph's symmetric Laplacian after its first (Dwivedi et al. 2020).

    `.vectors` has a row for each node. `.values` and `.mask` have a row for each graph. A graph of n nodes has only
    n - 1 such vectors; the rest are zero, and false in the mask.

    >>> gm.laplacian_encoding([[(1, 2)]], 2).vectors.round(3)
    array([[ 0.707,  0.   ],
           [-0.707,  0.   ]])
    """
    batch, k = as_undirected_batch(graphs, "laplacian_encoding"), whole_number("k", k)
    sizes = np.diff(batch.offsets)
    _core.require_memory(8.0 * k * (sizes.sum() + len(sizes)), "ask for fewer eigenvectors")
    result = LaplacianEncoding(np.zeros((sizes.sum(), k)), np.zeros((len(batch), k)), np.arange(k) < sizes[:, None] - 1)

    def encode(chosen: Integers) -> int:
        size = int(sizes[chosen[0]])
        count = min(k, size - 1)
        if size <= _STACKED_NODES:
            values, vectors = _solve_stack(batch._structure(chosen), size, count)
        else:
            values, vectors = (
                part[None, ..., 1:] for part in laplacian_eigenpairs(batch[chosen[0]], count + 1, kind="symmetric")
            )
        result.values[chosen, :count] = values
        result.vectors[batch.offsets[chosen, None] + np.arange(size), :count] = vectors
        return len(chosen)

    stacks = []
    for size in np.unique(sizes[sizes > 1]).tolist():
        alike, step = np.flatnonzero(sizes == size), _STACK_ENTRIES // size**2 if size <= _STACKED_NODES else 1
        stacks += np.split(alike, range(step, len(alike), step))
    done = 0
    # LAPACK's own threads would change its bits; ours take a stack each.
    with one_blas_thread(), ThreadPoolExecutor(thread_count()) as pool, ProgressBar() as bar:
        for count in pool.map(encode, [stack for stack in stacks if sizes[stack[0]] <= _STACKED_NODES]):
            bar.show("encodings", done := done + count, len(batch))
        for stack in (stack for stack in stacks if sizes[stack[0]] > _STACKED_NODES):
            bar.show("encodings", done := done + encode(stack), len(batch))
    return result


def return_probabilities(graphs: GraphsLike, steps: int) -> Floats:
    """For each node, the chance that a random walk from it is back after 1, 2, ... `steps` steps (Dwivedi et al. 2022).

    >>> gm.return_probabilities([[(1, 2), (2, 3)]], 2)
    array([[0. , 0.5],
           [0. , 1. ],
           [0. , 0.5]])
    """
    union, steps = as_undirected_batch(graphs, "return_probabilities")._union, whole_number("steps", steps)
    return _core.return_probabilities(union._core, steps).reshape(steps, union.num_nodes).T
