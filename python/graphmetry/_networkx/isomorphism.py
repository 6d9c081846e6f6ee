"""Whether two graphs are isomorphic. Which mapping NetworkX would find cannot be matched, so none is served."""

from collections.abc import Callable
from typing import Any

import graphmetry as gm

from .serving import QUADRATIC, require, serves
from .snapshot import Snapshot


def _are_isomorphic(first: Any, second: Any, build: Callable[[Snapshot], gm.Graph]) -> bool:
    require(first.is_directed() == second.is_directed(), "graphs that are both directed or both undirected")
    if sorted(dict(first.degree).values()) != sorted(dict(second.degree).values()):
        return False  # which settles most pairs sooner than they could be read
    return gm.isomorphism(build(Snapshot(first).simple()), build(Snapshot(second).simple())) is not None


@serves(QUADRATIC)
def is_isomorphic(G1: Any, G2: Any, node_match: Any, edge_match: Any) -> bool:
    require(node_match is None and edge_match is None, "no matching functions")
    return _are_isomorphic(G1, G2, lambda view: view.graph)


@serves(QUADRATIC)
def vf2pp_is_isomorphic(G1: Any, G2: Any, node_label: Any, default_label: Any) -> bool:
    require(node_label is None or isinstance(node_label, str), "labels to be named by a string")
    codes: dict[Any, int] = {}

    def labelled(view: Snapshot) -> gm.Graph:
        labels = [view.source.nodes[node].get(node_label, default_label) for node in view.nodes]
        require(set(map(type, labels)) <= {str, int, bool, type(None)}, "labels that are strings or integers")
        return view.labelled_graph([codes.setdefault(label, len(codes)) for label in labels])

    return _are_isomorphic(G1, G2, labelled)
