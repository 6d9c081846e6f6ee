"""Sums and extremes of the distances between all pairs."""

from functools import partial
from typing import Any

import networkx as nx
import numpy as np

import graphmetry as gm

from .._types import Array, Floats
from .components import is_one_piece
from .serving import QUADRATIC, require, serves
from .snapshot import Snapshot

_METHODS = (None, "unweighted", "dijkstra", "bellman-ford", "floyd-warshall", "floyd-warshall-numpy")
# Below this, a whole sum that came through a few divisions rounds back to itself.
_MOST_RECOVERED = 2.0**48


def _connected(G: Any, weight: Any) -> Snapshot:
    view = Snapshot(G, weight)
    require(view.size > 1 and is_one_piece(view), "two nodes or more that all reach each other")
    return view


def _is_plain_tree(view: Snapshot, weight: Any) -> bool:
    """NetworkX has a linear method for these, which lists nodes in an order of its own."""
    return weight is None and not view.directed and view.graph.num_edges == view.size - 1


def _distance_sums(view: Snapshot) -> Floats:
    """The total distance from each node of a connected graph; exact if the weights are whole."""
    sums = (view.size - 1) / gm.closeness_centrality(view.reversed_graph, distance=view.distance)
    if not view.has_whole_weights:
        return sums
    require(sums.max() < _MOST_RECOVERED, "whole lengths to add up exactly")
    return np.rint(sums)


@serves(QUADRATIC)
def average_shortest_path_length(G: Any, weight: Any, method: Any) -> float:
    require(method in _METHODS and not (method and G.is_multigraph()), "a method that it knows")
    view = _connected(G, None if method == "unweighted" else weight)
    return float(_distance_sums(view).sum() / (view.size * (view.size - 1)))


@serves(QUADRATIC)
def wiener_index(G: Any, weight: Any) -> Any:
    view = Snapshot(G, weight)
    require(view.size > 1, "two nodes")
    if not is_one_piece(view):
        return np.inf
    sums = _distance_sums(view).tolist()
    return sum(map(view.number_type, sums)) if view.directed else sum(sums) / 2


@serves(QUADRATIC)
def hyper_wiener_index(G: Any, weight: Any) -> float:
    view = Snapshot(G, weight)
    if not is_one_piece(view):
        return np.inf
    return float(sum((rows * (rows + 1)).sum() for _, rows in view.distance_blocks()) / 2)


def _hops_and_degrees(G: Any, weight: Any) -> tuple[Snapshot, Floats]:
    # NetworkX documents weighted degrees here, and uses plain ones, in a dict to which it adds the key "weight".
    require(weight is None and "weight" not in G, "unweighted degrees")
    view = Snapshot(G).simple()
    require(view.size > 1, "two nodes")
    return view, view.out_degrees.astype(np.float64)


@serves(QUADRATIC)
def schultz_index(G: Any, weight: Any) -> float:
    view, degrees = _hops_and_degrees(G, weight)
    return float(degrees @ _distance_sums(view)) if is_one_piece(view) else np.inf


@serves(QUADRATIC)
def gutman_index(G: Any, weight: Any) -> float:
    view, degrees = _hops_and_degrees(G, weight)
    if not is_one_piece(view):
        return np.inf
    return float(sum(degrees[sources] @ rows @ degrees for sources, rows in view.distance_blocks()) / 2)


@serves(QUADRATIC, "barycenter", "centroid")  # NetworkX 3.7 renamed it
def barycenter(G: Any, weight: Any, attr: Any, sp: Any) -> list[Any]:
    require(sp is None, "to find the distances itself")
    view = _connected(G, weight)
    require(view.has_whole_weights, "whole weights, or rounding would decide the ties")
    require(attr is not None or not _is_plain_tree(view, weight), "a graph that is not a tree")
    sums = _distance_sums(view)
    if attr is not None:
        nx.set_node_attributes(G, view.keyed(sums.astype(view.number_type)), attr, backend="networkx")
    return list(view.node_array[sums == sums.min()])


def _mean_inverse_distance(view: Snapshot) -> float:
    require(view.size > 1, "two nodes")
    return float(gm.harmonic_centrality(view.graph, distance=view.distance).sum() / (view.size * (view.size - 1)))


@serves(QUADRATIC)
def global_efficiency(G: Any) -> float:
    return _mean_inverse_distance(Snapshot(G))


@serves(QUADRATIC)
def harmonic_diameter(G: Any, sp: Any, *, weight: Any) -> float:
    require(sp is None, "to find the distances itself")
    efficiency = _mean_inverse_distance(Snapshot(G, weight))
    return 1 / efficiency if efficiency else np.inf


def _eccentricities(view: Snapshot, chosen: Any = None) -> Any:
    sources = None if chosen is None else view.positions([chosen] if chosen in view.source else chosen)
    farthest: Array = np.zeros(view.size, dtype=view.number_type)
    for block, rows in view.distance_blocks(sources):
        farthest[block] = rows.max(axis=1)
    return view.keyed(farthest, chosen)


@serves(QUADRATIC, narrowed_by=("v",))
def eccentricity(G: Any, v: Any, sp: Any, weight: Any) -> Any:
    require(sp is None, "to find the distances itself")
    return _eccentricities(_connected(G, weight), v)


def _extreme(name: str, G: Any, e: Any, usebounds: Any, weight: Any) -> Any:
    require(e is None and not usebounds, "to find every eccentricity itself")
    view = _connected(G, weight)
    require(name != "center" or not _is_plain_tree(view, weight), "a graph that is not a tree")
    return getattr(nx, name)(G, _eccentricities(view), backend="networkx")


for _name in ("diameter", "radius", "center", "periphery"):
    serves(QUADRATIC, _name)(partial(_extreme, _name))
