"""Cuts between two sets of nodes, and modularity."""

from collections.abc import Collection
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

import graphmetry as gm

from .._types import Integers
from .serving import LINEAR, NEVER, require, serves
from .snapshot import Snapshot


class _Cut:
    """Two sets that share no node. The second is by default all the other nodes."""

    def __init__(self, G: Any, S: Any, T: Any, weight: Any) -> None:
        self.view = Snapshot(G, weight).simple().undirected()
        first = self._members(S)
        self.sides = first, np.setdiff1d(np.arange(self.view.size), first) if T is None else self._members(T)
        require(not np.isin(*self.sides).any(), "sets that share no node")

    def _members(self, nodes: Any) -> Integers:
        require(nodes not in self.view.source, "a set that is not itself a node")
        return self.view.distinct_positions(nodes)

    def _typed(self, total: float) -> Any:
        return self.view.number_type(total) if total else 0

    @cached_property
    def size(self) -> Any:
        both = self.view.graph.subgraph(np.concatenate(self.sides))
        return self._typed(gm.cut_size(both, np.isin(both.nodes, self.sides[0]).astype(int)))

    def volume(self, side: int) -> Any:
        return self._typed(gm.volume(self.view.graph, self.sides[side]))

    def over(self, denominator: float) -> float:
        require(denominator, "a denominator that is not 0")
        return float(self.size / denominator)


@serves(NEVER)
def cut_size(G: Any, S: Any, T: Any, weight: Any) -> Any:
    return _Cut(G, S, T, weight).size


@serves(NEVER)
def volume(G: Any, S: Any, weight: Any) -> Any:
    return _Cut(G, S, None, weight).volume(0)


@serves(NEVER)
def normalized_cut_size(G: Any, S: Any, T: Any, weight: Any) -> float:
    cut = _Cut(G, S, T, weight)
    return cut.over(cut.volume(0)) + cut.over(cut.volume(1))


@serves(NEVER)
def conductance(G: Any, S: Any, T: Any, weight: Any) -> float:
    cut = _Cut(G, S, T, weight)
    return cut.over(min(cut.volume(0), cut.volume(1)))


@serves(NEVER)
def edge_expansion(G: Any, S: Any, T: Any, weight: Any) -> float:
    cut = _Cut(G, S, T, weight)
    return cut.over(min(map(len, cut.sides)))


@serves(NEVER)
def mixing_expansion(G: Any, S: Any, T: Any, weight: Any) -> float:
    cut = _Cut(G, S, T, weight)
    return cut.over(2 * cut.view.graph.num_edges)


@serves(LINEAR)
def modularity(G: Any, communities: Any, weight: Any, resolution: Any) -> float:
    require(type(resolution) in (int, float) and 0 <= resolution < np.inf, "a resolution of at least 0")
    require(
        isinstance(communities, Collection) and all(isinstance(one, Collection) for one in communities),
        "a collection of collections of nodes",
    )
    view = Snapshot(G, weight).simple().undirected()
    require(view.graph.num_edges, "a graph with edges")
    labels, sizes = np.zeros(view.size, dtype=np.int64), list(map(len, communities))
    labels[view.order(list(chain.from_iterable(communities)))] = np.repeat(np.arange(len(sizes)), sizes)
    return gm.modularity(view.graph, labels, resolution=resolution)
