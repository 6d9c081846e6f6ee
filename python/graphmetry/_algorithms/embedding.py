"""Second-order random walks, and the node vectors that are trained on them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .._arguments import as_seed, real_number, whole_number
from .._convert import as_graph
from .._dask import Shared, share_out
from .._graph.edge_list import check_nodes
from .._graph.graph import Graph
from .._graph.ids import id_array
from .._runtime import current_client
from .._types import GraphLike, Positions

Vectors = NDArray[np.float32]

_MAX_DIMENSIONS = 1 << 16
_MAX_WINDOW = _MAX_NEGATIVES = 1000
# The nodes in the walks that a worker sends back at once, unless the graph is larger.
_PART_ENTRIES = 1 << 24


def _walking(length: int, p: float, q: float, seed: int | None) -> tuple[int, float, float, int]:
    p, q = (
        real_number(name, value, lambda bias: 1e-100 <= bias <= 1e100, "above 0, and between 1e-100 and 1e100")
        for name, value in (("p", p), ("q", q))
    )
    return whole_number("length", length, 1), p, q, as_seed(seed)


def _walks(graph: Graph, starts: Positions, numbers: slice, walking: tuple[int, float, float, int]) -> Positions:
    return _core.random_walks(graph._core, starts, (numbers.start, numbers.stop), walking)


def _walks_on_cluster(graph: Graph, starts: Positions, count: int, walking: tuple[int, float, float, int]) -> Positions:
    length = walking[0]
    _core.require_memory(4.0 * count * length, "pass fewer starts at a time")

    def arguments(numbers: slice) -> tuple[Any, ...]:
        # At most one round, which begins where this part does.
        own = np.arange(numbers.start, min(numbers.stop, numbers.start + len(starts))) % max(len(starts), 1)
        return starts[own], numbers, walking

    walks, filled = np.empty(count * length, np.uint32), 0
    most = max(_PART_ENTRIES, 8 * graph.num_edges) // length
    for part in share_out("walks", count, _walks, arguments, Shared(graph), most=most):
        walks[filled : filled + len(part)] = part
        filled += len(part)
    return walks


def random_walks(
    g: GraphLike,
    *,
    length: int = 80,
    walks_per_node: int = 10,
    p: float = 1,
    q: float = 1,
    starts: Any = None,
    seed: int | None = None,
) -> NDArray[np.int32]:
    """Walks of `length` nodes, a row each, as positions in `g.nodes`. A row holds -1 after a dead end.

    Coming from t to v, neighbour x is drawn by its edge's weight, times `1 / p` if x is t, 1 if t has an edge to x,
    and `1 / q` otherwise (Grover and Leskovec 2016). The draw is exact, at hubs too. The rows are `walks_per_node`
    rounds of one walk from each of `starts`; by default, from every node.

    >>> gm.random_walks(gm.as_graph([("a", "b"), ("b", "c")], directed=True), length=4, walks_per_node=1, starts=["a"])
    array([[ 0,  1,  2, -1]], dtype=int32)
    """
    graph, walking = as_graph(g), _walking(length, p, q, seed)
    positions = graph._positions_or_all(starts, "starts")
    count = len(positions) * whole_number("walks_per_node", walks_per_node)
    if current_client() is None:
        walks = _walks(graph, positions, slice(0, count), walking)
    else:
        walks = _walks_on_cluster(graph, positions, count, walking)
    return walks.view(np.int32).reshape(-1, length)


def _known_vectors(graph: Graph, initial: Any, dimensions: int) -> tuple[Positions, Vectors]:
    """The nodes that `initial` has vectors for, and those vectors. Its other ids are nodes that have since gone."""
    if initial is None:
        return np.zeros(0, np.uint32), np.zeros(0, np.float32)
    if not isinstance(initial, tuple | list) or len(initial) != 2:
        raise TypeError("initial must be a pair: the ids, and their vectors")
    ids, vectors = id_array(initial[0], "the ids of initial"), np.asarray(initial[1], dtype=np.float32)
    check_nodes(ids)
    if vectors.shape != (len(ids), dimensions) or not np.isfinite(vectors).all():
        raise ValueError(
            f"initial needs finite vectors of shape {len(ids), dimensions} to match its ids and "
            f"dimensions=; it has {vectors.shape}"
        )
    positions = graph._index.find(ids)
    if len(ids) and (positions < 0).all():
        raise ValueError("none of the ids of initial is in the graph; check that both are integers or both are text")
    return positions[positions >= 0].astype(np.uint32), vectors[positions >= 0].ravel()


def node2vec(
    g: GraphLike,
    *,
    dimensions: int = 128,
    length: int = 80,
    walks_per_node: int = 10,
    window: int = 10,
    p: float = 1,
    q: float = 1,
    negatives: int = 5,
    epochs: int = 1,
    initial: Any = None,
    seed: int | None = None,
) -> Vectors:
    """A float32 vector for each node, by skip-gram training on `random_walks` (Grover and Leskovec 2016).

    A node is trained to tell the nodes within `window` steps from `negatives` random ones. Each of the `epochs` draws
    fresh walks, and none is stored. `initial` is a pair (ids, vectors) from an earlier graph, to start from. A seed
    gives the same bits at any thread count. A node that no walk moves through keeps its small starting vector.

    >>> gm.node2vec([("a", "b"), ("b", "c")], dimensions=8, seed=0).shape
    (3, 8)
    """
    graph, dimensions = as_graph(g), whole_number("dimensions", dimensions, 1, _MAX_DIMENSIONS)
    passes = whole_number(
        "walks_per_node x epochs", whole_number("walks_per_node", walks_per_node, 1) * whole_number("epochs", epochs)
    )
    training = (
        dimensions,
        passes,
        whole_number("window", window, 1, _MAX_WINDOW),
        whole_number("negatives", negatives, 1, _MAX_NEGATIVES),
    )
    vectors = _core.node2vec(
        graph._core, _walking(length, p, q, seed), training, *_known_vectors(graph, initial, dimensions)
    )
    return vectors.reshape(graph.num_nodes, dimensions)


def deepwalk(g: GraphLike, *, seed: int | None = None, **options: Any) -> Vectors:
    """`node2vec` with p = q = 1, and its other options (Perozzi, Al-Rfou and Skiena 2014)."""
    if "p" in options or "q" in options:
        raise TypeError("deepwalk has p = q = 1; use node2vec for other values")
    return node2vec(g, seed=seed, **options)
