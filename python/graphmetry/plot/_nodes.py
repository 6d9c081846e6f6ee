"""Nodes in the plane: drawings of graphs, and embeddings."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyArrowPatch

from .. import Graph, as_graph, degree
from .. import ego_graph as neighborhood
from .._graph.per_node import value_array
from .._types import Array, Floats, GraphLike
from ._layout import layout
from ._marks import Coloring, draw_dots, draw_names
from ._style import COLORS, GRAY, axes_or_new, label_axes

_MAX_LAID_OUT = 2000
_MAX_ARROWS = 300
_MAX_ALL_NAMED = 50
_HUBS_NAMED = 15


def _coordinates(graph: Graph, values: Any, what: str) -> Floats:
    rows = graph._per_node(values, what)
    if rows.dtype == object:
        rows = value_array([list(row) if isinstance(row, tuple) else row for row in rows], what)
    if rows.ndim != 2 or rows.shape[1] < 2 or rows.dtype == object or not np.isfinite(rows).all():
        raise ValueError(f"{what} must be a row of two or more finite numbers for each node")
    return rows.astype(np.float64)


def _named(graph: Graph, names: Any, num_hubs: int) -> Array:
    """The positions of the nodes to name, in the order in which they get a place."""
    by_degree = np.argsort(-degree(graph), kind="stable")
    if names is None:
        return by_degree if graph.num_nodes <= _MAX_ALL_NAMED else by_degree[:num_hubs]
    if isinstance(names, bool):
        return by_degree if names else by_degree[:0]
    return np.atleast_1d(graph.index(names))


def _draw_edges(ax: Axes, graph: Graph, places: Floats, areas: Floats) -> None:
    if not graph.num_edges:
        return
    ends, weights = graph.index(graph.edges()), graph.weights
    widths = np.full(len(ends), 0.8) if weights is None else 0.3 + 2.2 * np.sqrt(weights / weights.max())
    color = to_rgba(GRAY, float(np.clip(12 / np.sqrt(len(ends)), 0.08, 0.8)))
    if not graph.directed or len(ends) > _MAX_ARROWS:
        ax.add_collection(LineCollection(list(places[ends]), colors=color, linewidths=widths, zorder=1))
        return
    radii = np.sqrt(areas) / 2
    for (source, target), width in zip(ends, widths, strict=True):
        shape = {"arrowstyle": "-|>", "mutation_scale": 9, "shrinkA": radii[source], "shrinkB": radii[target]}
        # The bend parts an arc from its opposite.
        arrow = FancyArrowPatch(places[source], places[target], connectionstyle="arc3,rad=0.08", **shape)
        ax.add_artist(arrow).set(color=color, linewidth=width, zorder=1, in_layout=False)


def _draw(
    graph: Graph, coloring: Coloring, positions: Any, names: Any, ax: Axes | None, center: int | None = None
) -> Axes:
    if positions is None and graph.num_nodes > _MAX_LAID_OUT:
        raise ValueError(
            f"{graph.num_nodes:,} nodes are too many to lay out, and the limit is {_MAX_LAID_OUT:,}; "
            "draw a subgraph or g.contract(partition), or use plot.embedding"
        )
    named, degrees = _named(graph, names, _HUBS_NAMED), degree(graph)
    places = layout(graph) if positions is None else _coordinates(graph, positions, "positions")[:, :2]
    areas = np.clip(6000 / max(graph.num_nodes, 1), 8, 120) * (0.6 + 1.6 * degrees / degrees.max(initial=1))
    ax = axes_or_new(ax, (6.4, 5.2))
    _draw_edges(ax, graph, places, areas)
    draw_dots(ax, places, coloring, areas)
    if center is not None:
        areas[center] = (np.sqrt(areas[center]) + 9) ** 2
        x, y = places[center]
        ax.scatter(x, y, s=areas[center], facecolors="none", edgecolors=COLORS[1], linewidths=1.5, zorder=3)
        named = np.r_[center, named[named != center]] if names is None else named
    ax.margins(0.07)
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    draw_names(ax, graph.nodes[named], places[named], areas[named], may_skip=names is None)
    return ax


def graph(
    g: GraphLike,
    *,
    feature: Any = None,
    partition: Any = None,
    positions: Any = None,
    names: Any = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draws a small graph. Dots grow with degree and lines with weight; up to 300 arcs get arrows.

    Nodes are coloured by `feature` (a column of `node_features` by name, or a number for each node) or by `partition`,
    and `legend` adds the key to the colours.

    `names` says which to name: their ids, True or False. By default it is all of up to 50 nodes, or else the 15 of
    highest degree, less those whose names would collide. Over 2,000 nodes need `positions`, an x and a y for each.
    """
    whole = as_graph(g)
    return _draw(whole, Coloring.of(whole, feature, partition, legend), positions, names, ax)


def ego_graph(
    g: GraphLike,
    node: Any,
    *,
    radius: int = 1,
    feature: Any = None,
    partition: Any = None,
    names: Any = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """Draws the nodes within `radius` hops of `node`, which gets a ring.

    The options are those of `graph`; `feature` and `partition` are those of the whole of `g`.
    """
    whole = as_graph(g)
    ego = neighborhood(whole, node, radius=radius)
    coloring = Coloring.of(whole, feature, partition, legend).at(whole.index(ego.nodes))
    return _draw(ego, coloring, None, names, ax, center=ego.index([node])[0])


def embedding(
    g: GraphLike,
    vectors: Any,
    *,
    feature: Any = None,
    partition: Any = None,
    names: Any = None,
    legend: bool = True,
    ax: Axes | None = None,
) -> Axes:
    """A dot for each node at its row of `vectors`, as from `node2vec` or `spectral_embedding`.

    More than two dimensions are projected on their first two principal components. The options are those of `graph`,
    but by default over 50 nodes get no names.
    """
    whole = as_graph(g)
    places, named = _coordinates(whole, vectors, "vectors"), _named(whole, names, 0)
    coloring = Coloring.of(whole, feature, partition, legend)
    labels = ["dimension 0", "dimension 1"]
    if places.shape[1] > 2:
        centered = places - places.sum(axis=0) / max(len(places), 1)
        variances, directions = np.linalg.eigh(centered.T @ centered)
        places, shares = centered @ directions[:, [-1, -2]], np.abs(variances[[-1, -2]]) / (variances.sum() or 1)
        labels = [f"component {place + 1} ({share:.0%} of the variance)" for place, share in enumerate(shares)]
    areas = np.full(len(places), np.clip(30000 / max(len(places), 1), 1.5, 50))
    ax = axes_or_new(ax, (6.4, 5))
    draw_dots(ax, places, coloring, areas)
    ax.margins(0.07)
    label_axes(ax, *labels)
    draw_names(ax, whole.nodes[named], places[named], areas[named], may_skip=names is None)
    return ax
