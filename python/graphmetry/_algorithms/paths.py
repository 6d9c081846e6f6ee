"""Shortest paths, and the centralities that come from them.

Paths follow arcs in a directed graph. They count hops, unless `distance` is `"weight"`, where weights are
lengths, or `"1/weight"`, where strong edges are short.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from .. import _core
from .._arguments import as_seed, one_of, whole_number
from .._convert import as_graph
from .._dask import Shared, share_out
from .._forecast import forecasting
from .._graph.graph import Graph
from .._runtime import current_client, thread_count
from .._types import Floats, GraphLike

DISTANCES = ("weight", "1/weight")
# The sources that a thread searches from at once: with a float for each, and with a bit.
_LANE_SOURCES, _BIT_SOURCES = 32, 512


def check_distance(graph: Graph, distance: str | None) -> str | None:
    if one_of("distance", distance, [None, *DISTANCES]) is not None and graph.num_edges and not graph._core.weighted:
        raise ValueError(f"distance={distance!r} needs weights, and this graph has none")
    return distance


def check_sample(samples: int | None, seed: int | None) -> tuple[int, int] | None:
    if samples is None and seed is None:
        return None
    bits = as_seed(seed)
    return None if samples is None else (whole_number("samples", samples, 1), bits)


def distances(g: GraphLike, sources: Any = None, *, distance: str | None = None) -> Floats:
    """The lengths of the shortest paths: a row for each of `sources` (by default, every node), `inf` if there is none.

    >>> gm.distances([("a", "b"), ("b", "c")], ["a"])
    array([[0., 1., 2.]])
    """
    graph = as_graph(g)
    positions = graph._positions_or_all(sources, "sources")
    return _core.distances(graph._core, positions, check_distance(graph, distance)).reshape(
        len(positions), graph.num_nodes
    )


def ego_graph(g: GraphLike, node: Any, *, radius: int = 1) -> Graph:
    """The subgraph induced by `node` and all that it reaches within `radius` hops.

    >>> gm.ego_graph([(1, 2), (2, 3), (3, 4)], 2).nodes
    array([1, 2, 3])
    """
    graph = as_graph(g)
    ball = _core.nodes_within(graph._core, int(graph._positions([node])[0]), whole_number("radius", radius))
    return graph._keep(ball)


def _prepare_sum(measure: str, options: tuple[Any, ...], graph: Graph) -> _core.SourceSum:
    prepared: _core.SourceSum = getattr(_core.SourceSum, measure)(graph._core, *options)
    return prepared


def _sum_part(prepared: _core.SourceSum, sources: slice) -> Any:
    return prepared.part(sources.start, sources.stop)


def _sum_over_sources(measure: str, whole: Callable[..., Floats], batch: int, graph: Graph, *options: Any) -> Floats:
    """By `whole`, the core's function for this machine, or else in parts on the cluster."""
    if current_client() is None or not graph.num_edges:
        with forecasting(measure, batch * thread_count()):
            return whole(graph._core, *options)
    shared = Shared(graph, partial(_prepare_sum, measure, options))
    total: _core.SourceSum = shared.here
    count, multiple, most = total.cuts()
    with forecasting(measure, None):
        for part in share_out(measure, count, _sum_part, lambda part: (part,), shared, multiple=multiple, most=most):
            total.add(part)
    return total.scores()


def betweenness_centrality(
    g: GraphLike,
    *,
    normalized: bool = True,
    distance: str | None = None,
    samples: int | None = None,
    seed: int | None = None,
) -> Floats:
    """For each node, the share of shortest paths that pass through it, summed over pairs of other nodes (Freeman 1977).

    `normalized` divides by the number of such pairs. Lengths within 1e-12 of each other, relatively, are ties.
    The exact measure takes O(nm) time; `samples` gives an unbiased estimate from that many distinct sources.

    >>> gm.betweenness_centrality([("a", "b"), ("b", "c")])
    array([0., 1., 0.])
    """
    graph = as_graph(g)
    options = check_distance(graph, distance), check_sample(samples, seed), bool(normalized)
    return _sum_over_sources("betweenness", _core.betweenness, _LANE_SOURCES, graph, *options)


def closeness_and_harmonic(graph: Graph, distance: str | None, samples: int | None, seed: int | None) -> Floats:
    """Both measures, as two rows."""
    options = check_distance(graph, distance), check_sample(samples, seed)
    batch = _BIT_SOURCES if distance is None else _LANE_SOURCES
    return _sum_over_sources("closeness", _core.closeness_and_harmonic, batch, graph, *options).reshape(2, -1)


def closeness_centrality(
    g: GraphLike, *, distance: str | None = None, samples: int | None = None, seed: int | None = None
) -> Floats:
    """One over the mean distance from the nodes that reach each node, times their share of all others; 0 if none does.

    The scaling is Wasserman and Faust's (1994). `samples` estimates both factors from that many distinct sources.

    >>> gm.closeness_centrality([("a", "b"), ("b", "c")]).round(3)
    array([0.667, 1.   , 0.667])
    """
    return closeness_and_harmonic(as_graph(g), distance, samples, seed)[0].copy()  # type: ignore[no-any-return]


def harmonic_centrality(
    g: GraphLike, *, distance: str | None = None, samples: int | None = None, seed: int | None = None
) -> Floats:
    """The sum of one over the distance from every other node.

    `samples` gives an unbiased estimate from that many distinct sources.

    >>> gm.harmonic_centrality([("a", "b"), ("b", "c")])
    array([1.5, 2. , 1.5])
    """
    return closeness_and_harmonic(as_graph(g), distance, samples, seed)[1].copy()  # type: ignore[no-any-return]
