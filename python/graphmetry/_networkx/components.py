"""Connected components. NetworkX checks the direction of the graph before it dispatches."""

from collections.abc import Iterator
from typing import Any

import numpy as np

import graphmetry as gm

from .serving import LINEAR, NEVER, serves
from .snapshot import Snapshot


def is_one_piece(view: Snapshot) -> bool:
    """Whether every node reaches every other."""
    return not gm.connected_components(view.graph, strong=view.directed).any()


@serves(NEVER, "connected_components", "weakly_connected_components")
def components(G: Any) -> Iterator[set[Any]]:
    view = Snapshot(G)
    labels = gm.connected_components(view.graph)
    pieces = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return (set(view.node_array[piece]) for piece in sorted(pieces, key=lambda piece: piece[0]))


@serves(NEVER)
def node_connected_component(G: Any, n: Any) -> set[Any]:
    view = Snapshot(G)
    labels = gm.connected_components(view.graph)
    return set(view.node_array[labels == labels[view.position(n)]])


@serves(NEVER, "number_connected_components", "number_weakly_connected_components")
def number_of_components(G: Any) -> int:
    return int(gm.connected_components(Snapshot(G).graph).max()) + 1


@serves(NEVER, "is_connected", "is_weakly_connected")
def has_one_component(G: Any) -> bool:
    return number_of_components(G) == 1


@serves(LINEAR)
def number_strongly_connected_components(G: Any) -> int:
    return int(gm.connected_components(Snapshot(G).graph, strong=True).max()) + 1


@serves(LINEAR)
def is_strongly_connected(G: Any) -> bool:
    return is_one_piece(Snapshot(G))
