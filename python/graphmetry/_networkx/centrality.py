"""Centralities from degrees, shortest paths and the top eigenvector."""

from typing import Any

import numpy as np

import graphmetry as gm

from .._types import Floats
from .components import is_one_piece
from .serving import LINEAR, NEVER, QUADRATIC, require, serves
from .snapshot import Snapshot, with_int_zeros

# Ten times the relative gap within which `gm.betweenness_centrality` counts two lengths as a tie.
_NEAR_TIE = 1e-11


def _degree_shares(G: Any, direction: str) -> Any:
    view = Snapshot(G).simple()
    require(view.size > 1, "two nodes")
    return view.keyed(gm.degree(view.graph, direction=direction) * (1 / (view.size - 1)))


@serves(NEVER)
def degree_centrality(G: Any) -> Any:
    return _degree_shares(G, "all")


@serves(NEVER)
def in_degree_centrality(G: Any) -> Any:
    return _degree_shares(G, "in")


@serves(NEVER)
def out_degree_centrality(G: Any) -> Any:
    return _degree_shares(G, "out")


def _ties_are_clear(view: Snapshot) -> bool:
    """NetworkX ties only equal floats. So does graphmetry, if no path is nearly, but not quite, a shortest one."""
    if view.weights is None or (view.has_whole_weights and view.weights.sum() * _NEAR_TIE < 1):
        return True
    for _, rows in view.distance_blocks():
        if rows.max(where=np.isfinite(rows), initial=0) * _NEAR_TIE >= view.weights.min():
            return False  # adding so short an edge may not change a length
        for row in rows:
            through, shortest = row[view.tails] + view.weights, row[view.heads]
            if ((through > shortest) & (through <= shortest * (1 + _NEAR_TIE))).any():
                return False
    return True


def _reach(view: Snapshot) -> tuple[Floats, Floats]:
    """How many other nodes each node reaches, and how many reach it."""
    if not view.directed:
        labels = gm.connected_components(view.graph)
        others = np.bincount(labels)[labels].astype(np.float64) - 1
        return others, others
    reached, reaching = np.zeros(view.size), np.zeros(view.size)
    for sources, rows in view.distance_blocks():
        has_path = np.isfinite(rows)
        reached[sources] = has_path.sum(axis=1)
        reaching += has_path.sum(axis=0)
    return reached - 1, reaching - 1


@serves(QUADRATIC)
def betweenness_centrality(G: Any, k: Any, normalized: Any, weight: Any, endpoints: Any, seed: Any) -> Any:
    require(k is None or k == len(G), "every node as a source, since it would draw another sample")
    view = Snapshot(G, weight)
    require(_ties_are_clear(view), "no two path lengths to differ by rounding alone")
    scores = gm.betweenness_centrality(view.graph, normalized=False, distance=view.distance)
    ways, ends = (1 if view.directed else 2), view.size - (not endpoints)
    if endpoints:
        scores += np.add(*_reach(view)) / ways
    if normalized:
        scores *= ways / max(ends * (ends - 1), 1)  # a product, as in NetworkX: a quotient would round another way
    return view.keyed(scores)


@serves(QUADRATIC, narrowed_by=("u",))
def closeness_centrality(G: Any, u: Any, distance: Any, wf_improved: Any, *, sp: Any = None) -> Any:
    require(sp is None, "to find the distances itself")
    view = Snapshot(G, distance)
    if u is not None:
        lengths = gm.distances(view.reversed_graph, [view.position(u)], distance=view.distance)
        lengths = lengths[np.isfinite(lengths) & (lengths > 0)]
        if not len(lengths):
            return 0.0
        return float((len(lengths) / (view.size - 1) if wf_improved else 1) / lengths.mean())
    scores = gm.closeness_centrality(view.graph, distance=view.distance)
    return view.keyed(scores if wf_improved else scores * (view.size - 1) / _reach(view)[1].clip(1))


@serves(QUADRATIC, narrowed_by=("nbunch", "sources"))
def harmonic_centrality(G: Any, nbunch: Any, distance: Any, sources: Any) -> Any:
    view = Snapshot(G, distance)

    def members(chosen: Any) -> list[Any]:
        listed = view.nodes if chosen is None else [chosen] if chosen in G else chosen
        view.positions(listed)
        return list(set(iter(listed)))  # NetworkX's keys come in the order of a set that was filled one by one

    targets = members(nbunch)
    if sources is None:
        scores = gm.harmonic_centrality(view.graph, distance=view.distance)
    else:
        scores = np.zeros(view.size)
        for _, rows in view.distance_blocks(view.positions(members(sources))):
            scores += np.divide(1, rows, out=rows, where=rows > 0).sum(axis=0)
    return dict(zip(targets, with_int_zeros(scores)[view.positions(targets)].tolist(), strict=True))


@serves(LINEAR)
def eigenvector_centrality_numpy(G: Any, weight: Any, max_iter: Any, tol: Any) -> Any:
    require(tol == 0 and max_iter >= 50, "the full precision of the defaults")
    view = Snapshot(G, weight).simple().undirected()
    require(view.size > 2 and is_one_piece(view), "a connected graph of three nodes or more")
    return view.keyed(gm.eigenvector_centrality(view.graph))
