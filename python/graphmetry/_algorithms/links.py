"""Link prediction: scores of pairs, as a matrix, as each source's best k, and how good they are."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from .. import _core
from .._arguments import as_seed, one_of, show, whole_number
from .._convert import as_undirected
from .._dask import Shared, share_out
from .._graph.graph import Graph
from .._graph.headings import choose_columns
from .._graph.ids import as_list, to_arrow
from .._graph.per_node import column_at, column_names
from .._progress import ProgressBar
from .._sparse import sparse_rows
from .._types import Array, Floats, GraphLike, Positions
from .embedding import node2vec
from .global_scores import GLOBAL_SCORES, GlobalScore
from .splits import split_edges

LOCAL_SCORES = (
    "common_neighbors",
    "jaccard",
    "sorensen",
    "salton",
    "resource_allocation",
    "adamic_adar",
    "preferential_attachment",
    "expected_edges",
)
METHODS = (*LOCAL_SCORES, *GLOBAL_SCORES)
_BLOCK_ENTRIES = 1 << 22
# Rows are solved in groups that stop together, so blocks and parts must start at a multiple of this.
_ROW_GROUP = 16


def check_method(method: str, parameters: Mapping[str, Any]) -> str:
    taker = node2vec if one_of("method", method, METHODS) == "node2vec" else GLOBAL_SCORES.get(method)
    known = (
        []
        if taker is None
        else [name for name, one in inspect.signature(taker).parameters.items() if one.kind == one.KEYWORD_ONLY]
    )
    if unknown := [name for name in parameters if name not in known]:
        raise TypeError(f"{method} has no parameter {unknown[0]!r}; it takes {', '.join(known) or 'none'}")
    return method


def _row_blocks(score: GlobalScore, sources: Positions, num_nodes: int) -> Iterator[tuple[slice, Floats]]:
    step = max(_BLOCK_ENTRIES // max(num_nodes, 1) // _ROW_GROUP, 1) * _ROW_GROUP
    with ProgressBar() as bar:
        for start in range(0, len(sources), step):
            yield slice(start, start + step), score.rows(sources[start : start + step])
            bar.show("link scores", start + step, len(sources))


def _share_score(graph: Graph, method: str, num_rows: int, parameters: dict[str, Any]) -> Shared:
    return Shared(graph, partial(_prepare_score, method, num_rows, parameters))


def _prepare_score(method: str, num_rows: int, parameters: dict[str, Any], graph: Graph) -> tuple[Graph, GlobalScore]:
    return graph, GLOBAL_SCORES[method](graph, num_rows, **parameters)


def _over_rows(
    shared: Shared, count: int, work: Callable[..., Any], arguments: Callable[[slice], Any]
) -> Iterator[Any]:
    _, score = shared.here
    return share_out("link scores", count, work, arguments, shared, multiple=_ROW_GROUP, separable=score.is_separable)


def _joined(parts: Iterable[Array]) -> Array:
    arrays = list(parts)
    return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)


def _local_pair_scores(graph: Graph, method: str, ends: Positions) -> Floats:
    return _core.pair_scores(graph._core, method, ends.ravel())


def _global_pair_scores(
    scoring: tuple[Graph, GlobalScore], sources: Positions, row_of: Array, targets: Array
) -> Floats:
    """Of the pairs `sources[row_of]` and `targets`, where `row_of` ascends."""
    (graph, score), scores = scoring, np.zeros(len(targets))
    for block, rows in _row_blocks(score, sources, graph.num_nodes):
        chosen = slice(*np.searchsorted(row_of, [block.start, block.stop]))
        scores[chosen] = rows[row_of[chosen] - block.start, targets[chosen]]
    return scores


def _best_local_links(graph: Graph, method: str, sources: Positions, k: int) -> list[Any]:
    return [_core.best_links(graph._core, method, sources, k)]


def _best_global_links(scoring: tuple[Graph, GlobalScore], sources: Positions, k: int) -> list[Any]:
    graph, score = scoring
    blocks = _row_blocks(score, sources, graph.num_nodes)
    return [_core.best_of_rows(graph._core, sources[block], rows.ravel(), k) for block, rows in blocks]


def _pair_positions(graph: Graph, pairs: Any) -> Positions:
    if (names := column_names(pairs)) is not None:
        sides = [column_at(pairs, column) for column in choose_columns(names, range(len(names)), weight=False)[:2]]
    elif isinstance(pairs, np.ndarray) and pairs.ndim == 2 and pairs.shape[1] == 2:
        sides = [pairs[:, 0], pairs[:, 1]]
    else:
        rows = as_list(pairs, "pairs")
        if bad := [row for row in rows if not isinstance(row, tuple | list | np.ndarray) or len(row) != 2][:1]:
            raise ValueError(f"each of pairs must be two ids, not {show(bad[0])}")
        sides = [[row[0] for row in rows], [row[1] for row in rows]]
    ends = np.column_stack([graph._positions(side) for side in sides])
    if (is_loop := ends[:, 0] == ends[:, 1]).any():
        raise ValueError(
            f"pair {np.argmax(is_loop)} (counting from 0) joins node "
            f"{show(graph.nodes[ends[np.argmax(is_loop), 0]])} to itself"
        )
    return ends


def link_scores(g: GraphLike, pairs: Any, method: str, **parameters: Any) -> Floats:
    """The score of each of `pairs`: a list or an array of two ids each, or a table of sources and targets.

    The local methods ignore weights. With c common neighbours w, and degrees d, they are `common_neighbors` (c),
    `jaccard`, `sorensen`, `salton` (c over the union, the mean degree and the geometric mean), `resource_allocation`
    and `adamic_adar` (sums of 1 / d_w and 1 / ln d_w), `preferential_attachment` (d_u d_v) and `expected_edges` (that
    over 2m). The global ones are `katz` (`beta`), `lhn` (`alpha`, `steps`), `rooted_pagerank` (`damping`), and
    `node2vec` (its options). The first three are within 1e-4 of the truth relative to each score, however small.

    >>> gm.link_scores([("a", "b"), ("b", "c")], [("a", "c")], "resource_allocation")
    array([0.5])
    """
    graph, method = as_undirected(g, "link_scores"), check_method(method, parameters)
    ends = _pair_positions(graph, pairs)
    if method in LOCAL_SCORES:
        return _joined(
            share_out("link scores", len(ends), _local_pair_scores, lambda part: (method, ends[part]), Shared(graph))
        )
    # Scores are symmetric, so each pair uses the row of its end that more pairs share.
    uses = np.bincount(ends.ravel(), minlength=graph.num_nodes)
    ends = np.where((uses[ends[:, 0]] < uses[ends[:, 1]])[:, None], ends[:, ::-1], ends)
    sources, row_of = np.unique(ends[:, 0], return_inverse=True)
    shared = _share_score(graph, method, len(sources), parameters)
    _, score = shared.here
    if score.pairs is not None:
        return np.asarray(score.pairs(ends))
    scores, order = np.zeros(len(ends)), np.argsort(row_of, kind="stable")
    sorted_rows, targets = row_of[order], ends[order, 1]

    def pairs_of(rows: slice) -> tuple[Array, ...]:
        chosen = slice(*np.searchsorted(sorted_rows, [rows.start, rows.stop]))
        return sources[rows], sorted_rows[chosen] - rows.start, targets[chosen]

    scores[order] = _joined(_over_rows(shared, len(sources), _global_pair_scores, pairs_of))
    return scores


def similarity_matrix(g: GraphLike, method: str, **parameters: Any) -> Any:
    """Every `link_scores` as a matrix with a zero diagonal: sparse for a local method, and dense for a global one."""
    graph, method = as_undirected(g, "similarity_matrix"), check_method(method, parameters)
    size = graph.num_nodes
    if method in LOCAL_SCORES:
        return sparse_rows(*_core.similarity_matrix(graph._core, method), size)
    _core.require_memory(8.0 * size**2, "use link_scores or predict_links")
    matrix = np.zeros((size, size))
    for block, rows in _row_blocks(
        GLOBAL_SCORES[method](graph, size, **parameters), np.arange(size, dtype=np.uint32), size
    ):
        # The upper triangle comes from the lower, so that the matrix is exactly symmetric.
        lower = np.tril(rows[:, : block.stop], block.start - 1)
        matrix[block, : block.stop] = lower
        matrix[: block.stop, block] += lower.T
    return matrix


def predict_links(g: GraphLike, method: str, *, k: int = 10, sources: Any = None, **parameters: Any) -> Any:
    """A table of `source`, `target` and `score`: the best `k` non-neighbours of each of `sources`, or of every node.

    Each source's targets come best first. Scores equal to 12 digits tie, and go by node order; zeros count too.

    >>> gm.predict_links([("a", "b"), ("b", "c")], "jaccard", sources=["a"]).to_pylist()
    [{'source': 'a', 'target': 'c', 'score': 1.0}]
    """
    import pyarrow as pa

    graph, method, k = as_undirected(g, "predict_links"), check_method(method, parameters), whole_number("k", k, 1)
    positions = graph._positions_or_all(sources, "sources")
    _core.require_memory(48.0 * len(positions) * min(k, graph.num_nodes), "use a smaller k or fewer sources")
    if method in LOCAL_SCORES or not len(positions):
        local = method if len(positions) else LOCAL_SCORES[0]
        parts = share_out(
            "best links", len(positions), _best_local_links, lambda part: (local, positions[part], k), Shared(graph)
        )
    else:
        shared = _share_score(graph, method, len(positions), parameters)
        parts = _over_rows(shared, len(positions), _best_global_links, lambda part: (positions[part], k))
    blocks = ((np.diff(offsets), *rest) for part in parts for offsets, *rest in part)
    counts, targets, scores = map(_joined, zip(*blocks, strict=True))
    nodes = to_arrow(graph.nodes)
    return pa.table(
        {"source": nodes.take(np.repeat(positions, counts)), "target": nodes.take(targets), "score": scores}
    )


def evaluate_links(
    g: GraphLike,
    methods: Any,
    *,
    test_fraction: float = 0.1,
    keep_connected: bool = False,
    repeats: int = 1,
    seed: int | None = None,
) -> Any:
    """A table of `method`, `auc` and `average_precision`: a row for each method on each of `repeats` `split_edges`.

    `methods` are names, or a dict from name to parameters. All see the same splits, and only their training graphs.
    """
    import pyarrow as pa
    from sklearn.metrics import average_precision_score, roc_auc_score

    graph, seeds = as_undirected(g, "evaluate_links"), np.random.default_rng(as_seed(seed))
    chosen = (
        methods if isinstance(methods, Mapping) else dict.fromkeys([methods] if isinstance(methods, str) else methods)
    )
    chosen = {check_method(name, parameters or {}): parameters or {} for name, parameters in chosen.items()}
    rows = []
    with ProgressBar() as bar:
        for split_seed in seeds.integers(2**63, size=whole_number("repeats", repeats, 1)).tolist():
            split = split_edges(graph, test_fraction=test_fraction, keep_connected=keep_connected, seed=split_seed)
            pairs = np.vstack([split.positives, split.negatives])
            is_edge = np.repeat([True, False], len(split.positives))
            for name, parameters in chosen.items():
                seeding = {"seed": split_seed} if name == "node2vec" else {}
                scores = link_scores(split.train, pairs, name, **seeding | (parameters or {}))
                rows.append((name, roc_auc_score(is_edge, scores), average_precision_score(is_edge, scores)))
                bar.show("evaluating", len(rows), repeats * len(chosen))
    schema = pa.schema({"method": pa.string(), "auc": pa.float64(), "average_precision": pa.float64()})
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)
