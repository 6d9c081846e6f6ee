"""Weisfeiler-Lehman colour refinement, and exact isomorphism on top of it. Labels count; weights do not."""

from typing import Any

import numpy as np

from .. import _core
from .._arguments import whole_number
from .._convert import as_graph
from .._graph.batch import Labelled, keys_of
from .._graph.graph import Graph
from .._types import GraphLike, Integers


def _labelled(graph: Graph) -> Labelled:
    return graph._core, *keys_of(graph)


def _rounds(rounds: int | None) -> int | None:
    return None if rounds is None else whole_number("rounds", rounds)


def wl_colors(g: GraphLike, rounds: int | None = None) -> Integers:
    """Each node's colour after `rounds` of refinement; by default, once no class splits any more.

    Nodes start from their labels. A new colour stands for the old one and the multiset of the neighbours', with
    the edges' labels, and with arcs in and out apart. Colours count from 0, in an order that does not depend
    on that of the nodes. They mean nothing in another graph: for that, see `WeisfeilerLehman.relabel`.

    >>> a, b, c = gm.wl_colors([("a", "b"), ("b", "c")]).tolist()
    >>> a == c != b
    True
    """
    return np.unique(_core.node_colors(_labelled(as_graph(g)), _rounds(rounds)), return_inverse=True)[1]


def wl_hash(g: GraphLike, rounds: int | None = None) -> str:
    """32 hexadecimal digits that are equal for graphs that `rounds` of refinement cannot tell apart.

    By default, refinement runs until it is stable. The hash is the same on every machine.

    >>> gm.wl_hash([(1, 2), (2, 3)]) == gm.wl_hash([("x", "y"), ("x", "z")])
    True
    """
    return _core.color_hash(_labelled(as_graph(g)), _rounds(rounds))


def _comparable(g: GraphLike, h: GraphLike) -> tuple[Graph, Graph]:
    first, second = as_graph(g), as_graph(h)
    if first.directed != second.directed:
        raise ValueError("one graph is directed and the other is not; pass g.to_undirected() for that one")
    return first, second


def wl_test(g: GraphLike, h: GraphLike) -> bool:
    """False if refinement tells the graphs apart, which proves that they are not isomorphic. True proves nothing.

    >>> gm.wl_test([(1, 2), (2, 3), (3, 4)], [(1, 2), (1, 3), (1, 4)])
    False
    """
    first, second = _comparable(g, h)
    return wl_hash(first) == wl_hash(second)


def isomorphism(g: GraphLike, h: GraphLike) -> dict[Any, Any] | None:
    """A mapping from the ids of `g` to those of `h` that keeps edges, direction and labels; None if there is none.

    The answer is exact. The time is near linear on most graphs, and exponential on some that are built to be hard.

    >>> gm.isomorphism([(1, 2), (2, 3)], [("x", "y"), ("x", "z")])[2]
    'x'
    """
    first, second = _comparable(g, h)
    image = _core.isomorphism(_labelled(first), _labelled(second))
    return None if image is None else dict(zip(first.nodes.tolist(), second.nodes[image].tolist(), strict=True))
