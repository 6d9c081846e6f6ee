"""Measures of a whole graph, beside those of its null models."""

from typing import Any

import numpy as np

from .. import _core
from .._arguments import as_seed, one_of, whole_number
from .._convert import as_undirected
from .._graph.graph import Graph
from .._progress import ProgressBar
from .._types import Floats, GraphLike
from .centrality import clustering_from, connected_components, degree, triangles
from .generators import erdos_renyi, rewire
from .graphlets import NUM_ORBITS, graphlet_counts
from .paths import check_sample

# Random graphs are drawn until they hold about this many nodes and edges: large ones hardly differ from each other.
_SIMULATED_SIZE = 200_000
_MAX_DRAWS = 100
_SOURCES_A_DRAW = 64


def average_path_length(g: GraphLike, *, samples: int | None = None, seed: int | None = None) -> float:
    """The mean number of hops between two nodes, over the pairs that are connected; 0 if there are none.

    The exact value takes O(nm) time. `samples` estimates it from the paths that start at that many distinct nodes,
    none of them isolated.

    >>> gm.average_path_length([("a", "b"), ("b", "c"), ("x", "y")])
    1.25
    """
    return _core.average_path_length(as_undirected(g, "average_path_length")._core, check_sample(samples, seed))


def affordable_sources(graph: Graph, steps: int = 200_000_000, fewest: int = 32) -> int:
    """How many nodes can each search the whole graph within `steps` in all."""
    return max(steps // max(graph.num_nodes + graph.num_edges, 1), fewest)


def _sizes(num_nodes: int, num_edges: int) -> dict[str, float]:
    return {
        "nodes": num_nodes,
        "edges": num_edges,
        "density": 2 * num_edges / max(num_nodes * (num_nodes - 1), 1),
        "mean degree": 2 * num_edges / max(num_nodes, 1),
    }


def _connectivity(graph: Graph, samples: int | None, seed: int | None) -> dict[str, float]:
    """The statistics whose expectations in a random graph have no closed form."""
    component_sizes = np.bincount(connected_components(graph))
    return {
        "largest degree": degree(graph).max(initial=0),
        "components": len(component_sizes),
        "largest component": component_sizes.max(initial=0),
        "mean path length": average_path_length(graph, samples=samples, seed=seed),
    }


def _neighborhoods(graph: Graph) -> dict[str, float]:
    degrees, corners = degree(graph), triangles(graph)
    return {
        "isolated nodes": int(np.count_nonzero(degrees == 0)),
        "average clustering": clustering_from(corners, degrees).sum() / max(graph.num_nodes, 1),
        "transitivity": 2 * corners.sum() / max((degrees * (degrees - 1.0)).sum(), 1),
    }


def _expected_neighborhoods(num_nodes: int, density: float) -> dict[str, float]:
    from scipy.special import bdtr, bdtrc

    others = max(num_nodes - 1, 0)
    return {
        "isolated nodes": num_nodes * bdtr(0, others, density),
        # A node of degree below 2 has a coefficient of 0.
        "average clustering": density * bdtrc(1, others, density) if others >= 2 else 0.0,
        "transitivity": density if others >= 2 else 0.0,
    }


def _simulated_connectivity(num_nodes: int, num_edges: int, density: float) -> dict[str, float]:
    """Means over random graphs with fixed seeds, so that they depend on the size alone."""
    num_draws = min(_SIMULATED_SIZE // (num_nodes + num_edges + 1) + 1, _MAX_DRAWS)
    draws = [
        _connectivity(erdos_renyi(num_nodes, density, seed=seed), _SOURCES_A_DRAW, seed) for seed in range(num_draws)
    ]
    return {name: sum(draw[name] for draw in draws) / num_draws for name in draws[0]}


_STATISTICS = (
    *("nodes", "edges", "density", "mean degree", "largest degree", "isolated nodes"),
    *("components", "largest component", "average clustering", "transitivity", "mean path length"),
)


def summary(g: GraphLike, *, samples: int | None = None, seed: int | None = None) -> Any:
    """A `pyarrow.Table` of each `statistic`, its `value`, and what is expected of a `random` graph of that size.

    The rows are nodes, edges, density, mean degree, largest degree, isolated nodes, components, largest component
    (its nodes), average clustering, transitivity and mean path length. Weights are ignored. Only the last is slow,
    at O(nm) time; `samples` estimates it, as in `average_path_length`.

    The random graph is Erdős and Rényi's G(n, p), with this graph's density as p. Its largest degree, components
    and path length are means over up to 100 simulated graphs, the same ones whatever the `seed`.

    >>> gm.summary([(1, 2), (2, 3), (1, 3), (3, 4)]).to_pylist()[9]
    {'statistic': 'transitivity', 'value': 0.6, 'random': 0.6666666666666666}
    """
    import pyarrow as pa

    graph = as_undirected(g, "summary")
    sizes = _sizes(graph.num_nodes, graph.num_edges)
    values = sizes | _connectivity(graph, samples, seed) | _neighborhoods(graph)
    random = (
        sizes
        | _simulated_connectivity(graph.num_nodes, graph.num_edges, sizes["density"])
        | _expected_neighborhoods(graph.num_nodes, sizes["density"])
    )
    return pa.table(
        {
            "statistic": _STATISTICS,
            "value": [float(values[name]) for name in _STATISTICS],
            "random": [float(random[name]) for name in _STATISTICS],
        }
    )


def graphlet_significance(g: GraphLike, size: int, *, repeats: int = 20, seed: int | None = None) -> Floats:
    """For each of the `graphlet_counts`, its z-score among `repeats` graphs from `rewire` (Milo et al. 2002).

    That is the count less the mean of theirs, over their sample standard deviation. If they all have the same count,
    the deviation is taken as `1 / sqrt(repeats)`, as though one had differed by 1. So every score is finite, and a
    count that rewiring never changes scores 0.

    >>> two_triangles = [(1, 2), (2, 3), (1, 3), (4, 5), (5, 6), (4, 6)]
    >>> gm.graphlet_significance(two_triangles, 3, repeats=100, seed=0) > 0  # paths, triangles
    array([False,  True])
    """
    graph, size = as_undirected(g, "graphlet_significance"), one_of("graphlet size", size, NUM_ORBITS)
    repeats, num_connected = whole_number("repeats", repeats, 2), len(_core.graphlet_names(size, True))
    seeds = np.random.default_rng(as_seed(seed))

    def count(counted: Graph) -> Floats:
        # With the disconnected shapes the counts come as floats, which no hub overflows.
        return graphlet_counts(counted, size, connected=False)[:num_connected]

    observed, excesses = count(graph), []
    with ProgressBar() as bar:
        for done in range(repeats):
            bar.show("rewired graphs", done, repeats)
            excesses.append(observed - count(rewire(graph, seed=int(seeds.integers(2**63)))))
    return np.asarray(np.mean(excesses, axis=0) / np.maximum(np.std(excesses, axis=0, ddof=1), repeats**-0.5))
