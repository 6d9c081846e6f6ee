"""Kernel matrices: the one Gram product, and the two kernels that have no finite features."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from .. import _core
from .._arguments import real_number, whole_number
from .._batch import GraphBatch, as_undirected_batch, join_batches
from .._graph.batch import running_total
from .._sparse import sparse_rows
from .._types import Array, Floats, GraphsLike, Integers

MAX_ROUNDS = 10_000
# The default decay leaves room for unseen graphs with up to twice the spectral radius.
_DEFAULT_DECAY_SHARE = 0.25
_PAIRS_AT_A_TIME = 1 << 22


def as_rows(features: Any, name: str) -> Any:
    import scipy.sparse

    if not scipy.sparse.issparse(features) and (
        isinstance(features, GraphBatch) or (features := np.asarray(features)).dtype.kind not in "biuf"
    ):
        raise TypeError(
            f"{name} must be a matrix of features; make them from graphs with a transformer such as WeisfeilerLehman"
        )
    if features.ndim != 2:
        raise ValueError(f"{name} must have a row for each graph, not the shape {features.shape}")
    rows = scipy.sparse.csr_array(features, dtype=np.float64)
    if not np.isfinite(rows.data).all():
        raise ValueError(f"{name} holds a value that is not finite")
    return rows


def require_matrix(num_rows: int, num_columns: int) -> None:
    _core.require_memory(8.0 * num_rows * num_columns, "use the sparse features themselves, with a linear model")


def gram(X: Any, Y: Any = None) -> Floats:
    """The dense matrix of dot products between the feature rows of `X` and those of `Y` (by default, `X` again).

    A matrix too large for memory raises `MemoryError` before any work.

    >>> gm.gram([[1, 2], [0, 3]])
    array([[5., 6.],
           [6., 9.]])
    """
    x = as_rows(X, "X")
    y = x if Y is None else as_rows(Y, "Y")
    if x.shape[1] != y.shape[1]:
        raise ValueError(f"X has {x.shape[1]} columns and Y has {y.shape[1]}; make both with one fitted transformer")
    if x.shape[1] >= 2**31:
        raise ValueError(f"{x.shape[1]} columns are more than the limit of {2**31 - 1}")
    x_parts, y_parts = (
        (
            rows.indptr.astype(np.int64),
            np.ascontiguousarray(rows.indices[: rows.nnz], np.int32),
            np.ascontiguousarray(rows.data[: rows.nnz]),
        )
        for rows in (x, y)
    )
    return _core.gram(x_parts, y_parts, x.shape[1]).reshape(x.shape[0], y.shape[0])


def inverse_lengths(squared_norms: Floats) -> Floats:
    """Zero for a zero row, which then stays zero."""
    return np.divide(
        1, np.sqrt(np.maximum(squared_norms, 0)), out=np.zeros_like(squared_norms), where=squared_norms > 0
    )


def _normalize(matrix: Floats, own: Floats) -> Floats:
    """`own` holds each row's kernel with itself, and then each column's, unless those are the rows again."""
    scales = inverse_lengths(own)
    for row, scale in zip(matrix, scales, strict=False):
        row *= scale * scales[len(scales) - len(row) :]
    return matrix


def structure_of(batch: GraphBatch) -> _core.Graph:
    return batch._union.unweighted()._core.as_batch(batch.offsets)


def largest_radius(batch: GraphBatch) -> float:
    return float(_core.spectral_radii(structure_of(batch)).max(initial=0))


def choose_decay(decay: float | None, radius: float) -> float:
    if decay is None:
        return _DEFAULT_DECAY_SHARE / max(radius, 1) ** 2
    return real_number("decay", decay, lambda value: value > 0, "above 0")


def check_convergence(decay: float, radius: float) -> None:
    if decay * radius**2 >= 1 - 1e-9:
        raise ValueError(
            f"with decay={decay:g} the sum over walks diverges; "
            f"for these graphs it must be below {radius**-2:.6g}, or give steps="
        )


def walk_rows(batch: GraphBatch, decay: float, num_columns: int, *, endless: bool) -> tuple[Floats, Floats]:
    """The features of the unlabelled random-walk kernel, and their squared norms."""
    rows = _core.walk_features(structure_of(batch), decay, num_columns, endless).reshape(len(batch), num_columns + 1)
    return rows[:, :-1], rows[:, -1]


def walk_columns(decay: float, radius: float, steps: int | None) -> int:
    """Against any graph for which the series converges, terms shrink by at least `sqrt(decay) * radius` a step."""
    if steps is not None:
        return whole_number("steps", steps) + 1
    check_convergence(decay, radius)
    return 1 if radius == 0 else int(np.ceil(np.log(1e-15) / np.log(np.sqrt(decay) * radius))) + 1


def _sides(graphs: GraphsLike, others: GraphsLike, function: str) -> tuple[GraphBatch, GraphBatch, GraphBatch]:
    """The rows, the columns, and one batch of all their graphs."""
    rows = as_undirected_batch(graphs, function)
    columns = rows if others is None else as_undirected_batch(others, function)
    _core.require_memory(
        8.0 * len(rows) * len(columns), "pass fewer graphs at a time, or use a transformer's sparse features"
    )
    return rows, columns, rows if others is None else join_batches(rows, columns)


def random_walk_kernel(
    graphs: GraphsLike,
    others: GraphsLike = None,
    *,
    decay: float | None = None,
    steps: int | None = None,
    normalize: bool = False,
) -> Floats:
    """The kernel matrix of `graphs` against `others` (by default, themselves): pairs of walks with equal labels.

    A pair of j-step walks counts `decay ** j`, for j from 0 to `steps` or without end (Gärtner, Flach and Wrobel
    2003). An endless sum needs `decay` below `1 / r ** 2`, where r is the largest spectral radius. The default is
    a quarter of that for `others`, so that test graphs against training graphs get the training matrix's decay.

    >>> gm.random_walk_kernel([[(1, 2)]], decay=0.5).round(6)
    array([[8.]])
    """
    rows, columns, everything = _sides(graphs, others, "random_walk_kernel")
    labelled = everything._labelled()
    decay = choose_decay(decay, largest_radius(columns))
    num_columns = walk_columns(decay, largest_radius(everything), steps)
    if not len(rows) or not len(columns):
        return np.zeros((len(rows), len(columns)))
    if everything._union.node_labels is None and everything._union.edge_labels is None:
        features, own = walk_rows(everything, decay, num_columns, endless=steps is None)
        matrix = gram(features[: len(rows)], features[-len(columns) :])
    else:
        own, matrix = _core.product_walk_kernel(labelled, len(rows), decay, steps)
    matrix = matrix.reshape(len(rows), len(columns))
    return _normalize(matrix, own) if normalize else matrix


def _pairs_within(groups: Integers) -> Iterator[tuple[Integers, Integers]]:
    """Every ordered pair of items with equal `groups`, a few million at a time, by ascending groups of the first."""
    order = np.argsort(groups, kind="stable")
    starts, ends = (np.searchsorted(groups[order], groups[order], side) for side in ("left", "right"))
    totals = running_total(ends - starts)
    cuts = np.unique(np.r_[0, np.searchsorted(totals, np.arange(0, totals[-1], _PAIRS_AT_A_TIME)), len(order)])
    for first, last in pairwise(cuts):
        items = np.repeat(np.arange(first, last), (ends - starts)[first:last])
        yield order[items], order[starts[items] + np.arange(totals[first], totals[last]) - totals[items]]


def wl_edge_kernel(
    graphs: GraphsLike,
    others: GraphsLike = None,
    *,
    weight_kernel: Callable[[Floats, Floats], Any],
    rounds: int = 3,
    normalize: bool = False,
) -> Floats:
    """The Weisfeiler-Lehman edge kernel in which each pair of matching edges scores `weight_kernel(w, w')`.

    Edges match in a round if they have the same label and the same pair of colours (Shervashidze et al. 2011).
    `weight_kernel` takes two arrays of weights and returns their scores. Without weights, edges weigh 1.

    >>> gm.wl_edge_kernel([[(1, 2, 3.0)], [(1, 2, 5.0)]], weight_kernel=lambda w, v: w * v, rounds=0)
    array([[ 9., 15.],
           [15., 25.]])
    """
    import scipy.sparse

    rows, columns, everything = _sides(graphs, others, "wl_edge_kernel")
    extractor = _core.Extractor.weisfeiler_lehman(
        "weighted_edge", [1.0] * (whole_number("rounds", rounds, 0, MAX_ROUNDS) + 1)
    )
    vocabulary, arrays = _core.Vocabulary.learn(everything._labelled(), extractor)
    # A feature is a kind of edge with one weight.
    counts = sparse_rows(*arrays[:3], vocabulary.num_columns)
    keys = vocabulary.keys().reshape(-1, vocabulary.key_words)
    kinds, weights = np.unique(keys[:, :-1], axis=0, return_inverse=True)[1].ravel(), keys[:, -1].view(np.float64)

    def scores(first: Array, second: Array) -> Floats:
        result = np.asarray(weight_kernel(weights[first], weights[second]), dtype=np.float64)
        if result.shape not in ((), first.shape) or not np.isfinite(result).all():
            raise ValueError("weight_kernel must return one finite score for each pair of weights")
        return np.broadcast_to(result, first.shape)

    of_rows, of_columns = counts[: len(rows)].tocsc(), counts[len(everything) - len(columns) :].tocsc()
    matrix = np.zeros((len(rows), len(columns)))
    for first, second in _pairs_within(kinds):
        features, places = np.unique(first, return_inverse=True)
        scored = scipy.sparse.csr_array((scores(first, second), (places, second)), shape=(len(features), len(kinds)))
        matrix += gram(of_rows[:, features], (scored @ of_columns.T).T)
    if not normalize:
        return matrix
    entries, own = counts.tocoo(), np.zeros(len(everything))
    for first, second in _pairs_within(entries.row.astype(np.int64) * len(kinds) + kinds[entries.col]):
        products = entries.data[first] * entries.data[second] * scores(entries.col[first], entries.col[second])
        own += np.bincount(entries.row[first], products, len(own))
    return _normalize(matrix, own)


def check_round_weights(rounds: int, round_weights: Sequence[float] | None) -> list[float]:
    rounds = whole_number("rounds", rounds, 0, MAX_ROUNDS)
    weights = [1.0] * (rounds + 1) if round_weights is None else list(round_weights)
    if len(weights) != rounds + 1:
        raise ValueError(
            f"round_weights needs {rounds + 1} values, for the rounds 0 to {rounds}, and has {len(weights)}"
        )
    return [real_number("each round weight", weight, lambda value: value >= 0, "at least 0") for weight in weights]
