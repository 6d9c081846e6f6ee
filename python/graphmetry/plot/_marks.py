"""Nodes as dots: coloured by a feature or a partition, and named."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox

from .. import Graph, node_features
from .._arguments import show, show_some
from .._features import feature_behind
from .._graph.per_node import check_labels, label_codes
from .._types import Array, Floats
from ._style import COLORS, PALE
from ._text import add_legend, set_literal

_MAX_VECTOR_DOTS = 5000
# Where a name may go: the way from its dot, and the alignment that keeps it off the dot.
_SIDES = [(0, 1, "center", "bottom"), (0, -1, "center", "top"), (1, 0, "left", "center"), (-1, 0, "right", "center")]


def _feature_values(graph: Graph, feature: Any) -> Floats:
    if isinstance(feature, str):
        table = node_features(graph, [feature_behind(feature)], dtype="float64", seed=0)
        if feature not in table.column_names:
            raise ValueError(
                f"feature {show(feature)} is not one column; there are {show_some(table.column_names[1:], 4)}"
            )
        feature = table[feature].to_numpy()
    values = graph._per_node(feature, "feature")
    if values.ndim != 1 or values.dtype == object:
        raise ValueError("feature must be one number for each node; for classes or names, use partition=")
    return values.astype(np.float64)


@dataclass(frozen=True)
class Coloring:
    """What decides the nodes' colours: a number for each, a part for each, or neither."""

    has_legend: bool
    values: Floats | None = None
    title: str = ""
    parts: Array | None = None

    @classmethod
    def of(cls, graph: Graph, feature: Any, partition: Any, has_legend: bool) -> Self:
        if feature is not None and partition is not None:
            raise ValueError("nodes have one colour each; give feature= or partition=, not both")
        if feature is not None:
            return cls(
                has_legend, values=_feature_values(graph, feature), title=feature if isinstance(feature, str) else ""
            )
        if partition is not None:
            return cls(has_legend, parts=check_labels(graph._per_node(partition, "partition"), "the parts"))
        return cls(has_legend)

    def at(self, positions: Array) -> Self:
        values, parts = (None if column is None else column[positions] for column in (self.values, self.parts))
        return replace(self, values=values, parts=parts)


def _part_colors(ax: Axes, parts: Array, has_legend: bool) -> Array:
    """The largest parts get a colour each and the rest share a pale one."""
    names, codes = label_codes(parts)
    shown = np.sort(np.argsort(-np.bincount(codes), kind="stable")[: len(COLORS)])
    palette = np.full(len(names), PALE)
    palette[shown] = COLORS[: len(shown)]
    if has_legend:
        entries = [(names[part], palette[part]) for part in shown] + [("others", PALE)] * (len(names) > len(shown))
        dots = [Line2D([], [], marker="o", linestyle="", color=color) for _, color in entries]
        add_legend(ax, dots, [name for name, _ in entries], loc="center left", bbox_to_anchor=(1, 0.5))
    return np.asarray(palette[codes])


def draw_dots(ax: Axes, places: Floats, coloring: Coloring, areas: Any) -> None:
    colors: dict[str, Any] = {"color": COLORS[0]}
    if coloring.parts is not None and len(places):
        colors = {"c": _part_colors(ax, coloring.parts, coloring.has_legend)}
    elif coloring.values is not None:
        colors = {"c": coloring.values, "cmap": colormaps["viridis"].with_extremes(bad=PALE), "plotnonfinite": True}
    is_crowd = len(places) > _MAX_VECTOR_DOTS
    dots = ax.scatter(
        places[:, 0],
        places[:, 1],
        s=areas,
        edgecolors="white",
        linewidths=0 if is_crowd else 0.4,
        zorder=3,
        rasterized=is_crowd,
        **colors,
    )
    if coloring.values is not None and coloring.has_legend:
        ax.figure.colorbar(dots, ax=ax, label=coloring.title, shrink=0.7)


def draw_names(ax: Axes, names: Array, places: Floats, areas: Floats, *, may_skip: bool) -> None:
    """Puts each name on the first side of its dot that is within the axes, and clear of other names and their dots.

    With `may_skip`, a name that fits nowhere is left out.
    """
    if not len(names):
        return
    ax.figure.figure.draw_without_rendering()  # settles the layout, and so where the dots fall
    taken = [Bbox([spot - 2, spot + 2]) for spot in ax.transData.transform(places)]
    for name, place, area in zip(names, places, areas, strict=True):
        text = ax.annotate("", place, (0, 0), textcoords="offset points", size=8, zorder=4, in_layout=False)
        set_literal(text, name).set_bbox({"boxstyle": "round,pad=0.1", "fc": "white", "ec": "none", "alpha": 0.75})
        reach = np.sqrt(area) / 2 + 2
        for x, y, across, up in _SIDES if may_skip else [*_SIDES, _SIDES[0]]:
            text.set(position=(x * reach, y * reach), ha=across, va=up)
            box = text.get_window_extent()
            if not box.count_overlaps(taken) and ax.bbox.x0 <= box.x0 and box.x1 <= ax.bbox.x1:
                break
        else:
            if may_skip:
                text.remove()
                continue
        taken.append(box)
