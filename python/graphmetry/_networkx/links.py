"""Local link scores."""

from collections.abc import Collection, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

import networkx as nx

import graphmetry as gm

from .._types import Array, Integers
from .serving import NEVER, QUADRATIC, require, serves, until_edited
from .snapshot import Snapshot, with_int_zeros

_PAIRS_AT_ONCE = 1 << 14


def _scores(view: Snapshot, ends: Integers, method: str) -> Array:
    scores = gm.link_scores(view.graph, ends, method)
    if method == "preferential_attachment":
        return scores.astype(int)
    return with_int_zeros(scores, view.out_degrees[ends].sum(axis=1) == 0 if method == "jaccard" else None)


def _ends(view: Snapshot, pairs: list[Any]) -> Integers:
    require(set(map(type, pairs)) <= {tuple, list} and set(map(len, pairs)) <= {2}, "pairs of nodes")
    ends = view.positions(list(chain.from_iterable(pairs))).reshape(-1, 2)
    require((ends[:, 0] != ends[:, 1]).all(), "pairs of two different nodes")
    return ends


def _scored(view: Snapshot, pairs: list[Any], method: str) -> Iterator[tuple[Any, Any, Any]]:
    scores = _scores(view, _ends(view, pairs), method).tolist()
    return ((u, v, score) for (u, v), score in zip(pairs, scores, strict=True))


def _link_scores(name: str, method: str, G: Any, ebunch: Any) -> Iterator[tuple[Any, Any, Any]]:
    view = Snapshot(G).simple()
    results: Iterator[tuple[Any, Any, Any]]
    if ebunch is None:
        non_edges = nx.non_edges(G)
        batches = iter(lambda: list(islice(non_edges, _PAIRS_AT_ONCE)), [])
        results = chain.from_iterable(_scored(view, batch, method) for batch in batches)
    else:
        require(isinstance(ebunch, Collection), "pairs to come in a collection")
        results = _scored(view, list(ebunch), method)
    return until_edited(G, results, lambda u, v, _: next(getattr(nx, name)(G, [(u, v)], backend="networkx")))


for _name, _method, _from_nodes in [
    ("jaccard_coefficient", "jaccard", QUADRATIC),
    ("adamic_adar_index", "adamic_adar", QUADRATIC),
    ("resource_allocation_index", "resource_allocation", QUADRATIC),
    ("preferential_attachment", "preferential_attachment", NEVER),
]:
    serves(_from_nodes, _name, narrowed_by=("ebunch",))(partial(_link_scores, _name, _method))
