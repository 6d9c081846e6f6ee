"""The atlas of graphlets, and nodes' counts of their orbits."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from .. import as_graph, orbit_counts
from .._algorithms.graphlets import NUM_ORBITS
from .._arguments import one_of
from .._types import GraphLike
from ._style import ABOVE, GRAY, axes_or_new, label_axes, next_color, tick_counts
from ._text import add_legend

# Places for the nodes a, b, c, ... within a square from -1 to 1.
_TRIANGLE = [(-0.9, -0.7), (0, 0.85), (0.9, -0.7)]
_SQUARE = [(-0.75, -0.75), (-0.75, 0.75), (0.75, 0.75), (0.75, -0.75)]
_TRIPOD = [(-1, -0.75), (0, 1), (1, -0.75), (0, -0.15)]
_HUB = [(-0.85, -0.85), (-0.85, 0.85), (0.85, 0.85), (0.85, -0.85), (0, 0)]
_PENTAGON = [(-0.62, -0.9), (-1, 0.27), (0, 1), (1, 0.27), (0.62, -0.9)]
_FORK = [(-1, 0.65), (-1, -0.65), (-0.3, 0), (0.55, 0.35), (1, -0.55)]
_KITE = [(-1, -0.2), (-0.3, 0.6), (0.4, -0.2), (-0.3, -1), (1, 0.6)]
_BRIDGES = [(-1, 0), (0, 1), (1, 0), (0, -1), (0, 0)]

# Each graphlet's edges and drawing, in Pržulj's order. The orbits' numbers come from counting them.
_GRAPHLETS: list[tuple[str, Sequence[tuple[float, float]]]] = [
    ("ab", [(0, -0.7), (0, 0.7)]),
    ("ab bc", _TRIANGLE),
    ("ab bc ac", _TRIANGLE),
    ("ab bc cd", _SQUARE),
    ("ad bd cd", _TRIPOD),
    ("ab bc cd ad", _SQUARE),
    ("ac ad cd bd", [(-0.7, -0.95), (0, 1), (0.7, -0.95), (0, 0)]),
    ("ab bc cd ad ac", _SQUARE),
    ("ab bc cd ad ac bd", _SQUARE),
    ("ab bc cd de", _PENTAGON),
    ("ac bc cd de", _FORK),
    ("ae be ce de", _HUB),
    ("ab bc cd de bd", _PENTAGON),
    ("ab ac bc cd de", _FORK),
    ("ad ae be ce de", _HUB),
    ("ab bc cd de ae", _PENTAGON),
    ("ab bc cd ad ce", _KITE),
    ("ab bc cd ad ac ce", _KITE),
    ("ab cd ae be ce de", _HUB),
    ("ab bc cd ad bd ce", _KITE),
    ("ab bc cd ad ae ce", _BRIDGES),
    ("ab bc cd de ae bd", _PENTAGON),
    ("ab ac bc ad bd ae be", [(-1, -1), (1, -1), (0, -0.5), (0, 0.25), (0, 1)]),
    ("ab bc cd ad ac bd ce", _KITE),
    ("ab bc cd de ae ac ce", _PENTAGON),
    ("ab bc cd ad ae ce be", _BRIDGES),
    ("ab bc cd de ae bd ad be", _PENTAGON),
    ("ab bc cd ad ae be ce de", _HUB),
    ("ab ac ad bc bd be cd ce de", _PENTAGON),
    ("ab ac ad ae bc bd be cd ce de", _PENTAGON),
]
_ORBIT_FILLS = ("#bfe0f5", "#f7dd9a", "#b9e3c6", "#f3c1cb")
_CELL = np.array([3.2, 3.5])
_NODE_RADIUS = 0.29
_INCHES_PER_UNIT = 0.45


def _draw_graphlet(ax: Axes, number: int, center: Any) -> None:
    edges, drawing = _GRAPHLETS[number]
    ends = [[ord(end) - ord("a") for end in edge] for edge in edges.split()]
    places = np.array(drawing) + center
    # Orbits are numbered by size, so a node's last is the one that spans the whole graphlet.
    orbits = [int(np.flatnonzero(counts)[-1]) for counts in orbit_counts(ends)]
    ax.add_collection(LineCollection(list(places[ends]), colors="#444444", linewidths=1.2, zorder=1))
    for (x, y), orbit in zip(places, orbits, strict=True):
        ax.add_patch(Circle((x, y), _NODE_RADIUS, fc=_ORBIT_FILLS[orbit - min(orbits)], ec="#444444", lw=0.7, zorder=2))
        ax.text(x, y, str(orbit), ha="center", va="center_baseline", size=9, color="black")
    ax.text(center[0], center[1] - 1.45, f"G{number}", ha="center", va="top", size=9, color="#666666")


def graphlet_atlas(size: int = 5, *, ax: Axes | None = None) -> Axes:
    """The connected graphlets of up to `size` nodes, each node bearing the number of its orbit.

    That is the column of `orbit_counts`, and the 41 of `orbit_41`. Size 5 gives all 30 graphlets and 73 orbits.
    """
    one_of("graphlet size", size, NUM_ORBITS)
    count = sum(len(drawing) <= size for _, drawing in _GRAPHLETS)
    columns = 6 if size == 5 else 3
    extent = _CELL * (columns, count // columns)
    ax = axes_or_new(ax, tuple(extent * _INCHES_PER_UNIT))
    for number in range(count):
        row, column = divmod(number, columns)
        _draw_graphlet(ax, number, _CELL * (column + 0.5, -row - 0.42))
    ax.set(xlim=(0, extent[0]), ylim=(-extent[1], 0), aspect="equal")
    ax.set_axis_off()
    return ax


def orbit_signature(g: GraphLike, *nodes: Any, size: int = 5, ax: Axes | None = None) -> Axes:
    """The `orbit_counts` of one or more nodes, as bars on a log scale. Dotted lines part the graphlets' sizes."""
    graph = as_graph(g)
    if not nodes:
        raise TypeError("orbit_signature needs a node's id after the graph")
    positions = graph.index(list(nodes))
    signatures = orbit_counts(graph, size, dtype="float64")[positions]
    orbits, width = np.arange(signatures.shape[1]), 0.8 / len(nodes)
    ax = axes_or_new(ax, (10 if size == 5 else 6, 3.6))
    ax.set(yscale="log", xlim=(-0.7, len(orbits) - 0.3), ylim=(0.5, 1.5 * max(signatures.max(), 10)))
    bars = [
        ax.bar(orbits - 0.4 + place * width, counts, width, align="edge", color=next_color(place))[0]
        for place, counts in enumerate(signatures)
    ]
    for first in itertools.takewhile(lambda first: first < len(orbits), [1, *NUM_ORBITS.values()]):
        ax.axvline(first - 0.5, color=GRAY, linestyle=":", linewidth=1)
    ax.set_xticks(orbits[:: 5 if size == 5 else 1])
    ax.set_xticks(orbits, minor=True)
    tick_counts(ax.yaxis)
    label_axes(ax, "orbit", "count")
    ax.xaxis.grid(False)
    add_legend(ax, bars, nodes, **ABOVE)
    return ax
