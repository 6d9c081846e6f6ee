"""Triangles, squares, triads and cores."""

from functools import partial
from math import comb
from typing import Any

import networkx as nx

import graphmetry as gm

from .serving import LINEAR, QUADRATIC, require, serves
from .snapshot import Snapshot, with_int_zeros

# A triad's name starts with its numbers of mutual, one-way and unlinked pairs. The order is NetworkX's.
_MOTIF_OF_TRIAD = {
    "021D": "M8",
    "021U": "M10",
    "021C": "M9",
    "111D": "M12",
    "111U": "M11",
    "030T": "M5",
    "030C": "M1",
    "201": "M13",
    "120D": "M6",
    "120U": "M7",
    "120C": "M2",
    "210": "M3",
    "300": "M4",
}


def _undirected(G: Any) -> Snapshot:
    """NetworkX leaves self loops out of these counts too."""
    return Snapshot(G).without_multi_edges().undirected()


@serves(LINEAR, narrowed_by=("nodes",))
def triangles(G: Any, nodes: Any) -> Any:
    view = _undirected(G)
    return view.keyed(gm.triangles(view.graph), nodes)


@serves(QUADRATIC, narrowed_by=("nodes",))
def clustering(G: Any, nodes: Any, weight: Any) -> Any:
    require(weight is None, "unweighted clustering")
    view = _undirected(G)
    return view.keyed(with_int_zeros(gm.clustering_coefficient(view.graph)), nodes)


@serves(QUADRATIC, narrowed_by=("nodes",))
def average_clustering(G: Any, nodes: Any, weight: Any, count_zeros: Any) -> float:
    require(nodes not in G, "a collection of nodes")
    values = [value for value in clustering(G, nodes, weight).values() if count_zeros or value]
    require(values, "a node to average over")
    return float(sum(values) / len(values))


@serves(QUADRATIC)
def transitivity(G: Any) -> float:
    counts = gm.graphlet_counts(_undirected(G).graph, 3).tolist()
    open_wedges, closed_wedges = counts[0], 3 * counts[1]
    return float(closed_wedges / (open_wedges + closed_wedges)) if closed_wedges else 0


@serves(QUADRATIC, narrowed_by=("nodes",))
def square_clustering(G: Any, nodes: Any) -> Any:
    view = _undirected(G)
    orbits = gm.orbit_counts(view.graph, 4).T
    degrees, path_ends, triangle_counts = orbits[0], orbits[1], orbits[3]
    squares = orbits[8] + orbits[12] + orbits[13] + 3 * orbits[14]  # in a cycle, a diamond or a clique
    onward_edges = path_ends + 2 * triangle_counts
    possible = (degrees - 1) * onward_edges - 2 * triangle_counts - squares
    return view.keyed(with_int_zeros(squares / possible.clip(1), possible <= 0), nodes)


@serves(QUADRATIC)
def triadic_census(G: Any, nodelist: Any) -> dict[str, int]:
    require(nodelist is None, "the census of every node")
    view = Snapshot(G).simple()
    graph = view.graph
    linked = {triad: round(gm.motif_volume(graph, graph.nodes, motif) / 3) for triad, motif in _MOTIF_OF_TRIAD.items()}
    mutual = graph.num_edges - graph.to_undirected().num_edges

    def alone(pairs: int, digit: int) -> int:
        """Each pair lies in n - 2 triads; these are the ones where it is the only link."""
        return pairs * (view.size - 2) - sum(int(triad[digit]) * count for triad, count in linked.items())

    census = {"012": alone(graph.num_edges - 2 * mutual, 1), "102": alone(mutual, 0), **linked}
    return {"003": comb(view.size, 3) - sum(census.values()), **census}


@serves(LINEAR)
def core_number(G: Any) -> Any:
    view = _undirected(G).simple()
    return view.keyed(gm.core_number(view.graph))


def _core_subgraph(name: str, G: Any, k: Any, given_cores: Any) -> Any:
    """NetworkX copies the subgraph, with all its attributes."""
    require(given_cores is None, "to find the core numbers itself")
    return getattr(nx, name)(G, k, core_number(G), backend="networkx")


for _name in ("k_core", "k_shell", "k_crust", "k_corona"):
    serves(LINEAR, _name)(partial(_core_subgraph, _name))
