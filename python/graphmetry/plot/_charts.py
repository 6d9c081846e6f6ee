"""Charts of degrees, sweeps, kernels and scores."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from .. import as_graph, degree
from .._arguments import plural, show, show_some
from .._graph.per_node import check_labels, label_codes, value_array
from .._types import Floats, GraphLike
from ._style import ABOVE, COLORS, GRAY, axes_or_new, label_axes, next_color, tick_counts
from ._text import add_legend, set_literal

_MAX_LINEAR_DEGREE = 40
_MAX_NAMED_CLASSES = 20


def _random_degree_counts(num_nodes: int, mean_degree: float) -> Floats:
    """How many nodes of an Erdős–Rényi graph are expected to have each degree from 0, until next to none are."""
    from scipy.special import bdtr

    degrees = np.arange(min(num_nodes, int(mean_degree + 5 * mean_degree**0.5) + 3))
    return np.asarray(num_nodes * np.diff(bdtr(degrees, num_nodes - 1, mean_degree / (num_nodes - 1)), prepend=0))


def degree_distribution(g: GraphLike, *, log: bool | None = None, ax: Axes | None = None) -> Axes:
    """How many nodes have each degree, beside what an Erdős–Rényi graph of the same size is expected to have.

    A directed graph shows in-degrees and out-degrees apart. Both axes are logarithmic if `log` is true; by default,
    if a degree is over 40. Degree 0 shows either way.
    """
    graph = as_graph(g)
    directions = {"in-degree": "in", "out-degree": "out"} if graph.directed else {"this graph": "all"}
    counts = {name: np.bincount(degree(graph, direction=direction)) for name, direction in directions.items()}
    largest = max(map(len, counts.values())) - 1
    log = largest > _MAX_LINEAR_DEGREE if log is None else log
    ax = axes_or_new(ax)
    for (name, nodes), color, marker in zip(counts.items(), COLORS, "oD", strict=False):
        found = np.flatnonzero(nodes)
        (dots,) = ax.plot(found, nodes[found], marker, color=color, label=name, alpha=0.8, zorder=3)
        dots.set(markersize=3.5 if log else 6, markeredgewidth=0, clip_on=False, in_layout=False)
        if not log:
            ax.vlines(found, 0, nodes[found], color=color, alpha=0.4)
    if graph.num_edges:
        expected = _random_degree_counts(graph.num_nodes, graph.num_edges * (2 - graph.directed) / graph.num_nodes)
        ax.plot(np.arange(len(expected)), expected, color=GRAY, label="random graph")
    ax.update_datalim([(0, 0), (1, 1)])  # so that a graph with no nodes has limits too
    if log:
        ax.set_xscale("symlog", linthresh=1, linscale=0.3)
        ax.set_yscale("log")
        ax.set(xlim=(-0.4, 1.5 * max(largest, 10)), ylim=(0.7, 1.5 * max(ax.dataLim.ymax, 10)))
    else:
        ax.set(xlim=(-0.5, ax.dataLim.xmax + 0.5), ylim=(0, 1.1 * ax.dataLim.ymax))
    tick_counts(ax.xaxis)
    tick_counts(ax.yaxis)
    label_axes(ax, "degree", "nodes")
    add_legend(ax, *ax.get_legend_handles_labels(), **ABOVE)
    return ax


def sweep_profile(profile: Any, *, ax: Axes | None = None) -> Axes:
    """The conductance of each cut along a sweep, with the best marked.

    `profile` is a result of `motif_cluster`, or its `.profile`.
    """
    values = np.asarray(getattr(profile, "profile", profile), dtype=np.float64)
    if values.ndim != 1 or not np.isfinite(values).any():
        raise ValueError(f"profile must be a row of conductances with a finite one among them, not {show(profile)}")
    best = int(np.argmin(np.where(np.isfinite(values), values, np.inf)))
    ax = axes_or_new(ax)
    ax.plot(np.arange(1, len(values) + 1), values, color=COLORS[0])
    mark = ax.plot(best + 1, values[best], "o", color=COLORS[1], clip_on=False)
    ax.set_ylim(bottom=0)
    tick_counts(ax.xaxis)
    label_axes(ax, "nodes swept", "conductance")
    add_legend(ax, mark, ["best cut"], [f": {values[best]:.3g}, after {plural(best + 1, 'node')}"], **ABOVE)
    return ax


def gram_matrix(matrix: Any, *, classes: Any = None, ax: Axes | None = None) -> Axes:
    """A kernel matrix as an image.

    With one of `classes` for each graph, rows and columns are grouped by class, so a good kernel shows blocks.
    """
    values = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix, dtype=np.float64)
    if values.ndim != 2 or not values.size:
        raise ValueError(f"a Gram matrix has rows and columns, and this has shape {values.shape}")
    if classes is not None:
        names, codes = label_codes(check_labels(value_array(classes, "classes"), "classes"))
        if values.shape != (len(codes), len(codes)):
            raise ValueError(f"{len(codes)} classes need a square matrix of that size, not one of shape {values.shape}")
        order = np.argsort(codes, kind="stable")
        values = values[np.ix_(order, order)]
    ax = axes_or_new(ax, (5.6, 4.6))
    ax.figure.colorbar(ax.imshow(values, cmap="viridis"), ax=ax, label="kernel value")
    if classes is None or len(names) > _MAX_NAMED_CLASSES:
        ax.set(xlabel="graph", ylabel="graph")
        ax.locator_params(integer=True)
        return ax
    sizes = np.bincount(codes)
    ends = np.cumsum(sizes) - 0.5
    for end in ends[:-1]:
        ax.axhline(end, color="white", linewidth=1)
        ax.axvline(end, color="white", linewidth=1)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(ends - sizes / 2)
        labels = [set_literal(tick.label1, name) for tick, name in zip(axis.get_major_ticks(), names, strict=True)]
        axis.set_ticklabels([label.get_text() for label in labels])
    ax.tick_params(length=0)
    ax.tick_params("x", labelrotation=90 if sum(len(str(name)) + 2 for name in names) > 40 else 0)
    return ax


def roc_curves(truth: Any, scores: Mapping[Any, Any], *, ax: Axes | None = None) -> Axes:
    """A ROC curve, and the area under it, for each method in `scores`: a dict from its name to a score for each item.

    `truth` is true, or 1, for the items that should score high.
    """
    from sklearn.metrics import auc, roc_curve

    is_positive = value_array(truth, "truth")
    if is_positive.ndim != 1 or set(is_positive.tolist()) != {0, 1}:
        found = show_some(dict.fromkeys(is_positive.ravel().tolist()), 5) or "nothing"
        raise ValueError(f"truth must be a row that holds both true and false, or 1 and 0; it holds {found}")
    if not isinstance(scores, Mapping):
        raise TypeError(f"scores must be a dict from each method's name to its scores, not a {type(scores).__name__}")
    for name, values in scores.items():
        if np.shape(values) != is_positive.shape or not np.isfinite(values).all():
            raise ValueError(f"{show(name)} needs one finite score for each of the {len(is_positive)} items of truth")
    rates = [roc_curve(is_positive, values)[:2] for values in scores.values()]
    ax = axes_or_new(ax, (4.8, 4.6))
    curves = [ax.plot(*curve, color=next_color(place), clip_on=False)[0] for place, curve in enumerate(rates)]
    ax.plot([0, 1], [0, 1], ":", color=GRAY)
    ax.set(xlim=(0, 1), ylim=(0, 1), aspect="equal")
    label_axes(ax, "false positive rate", "true positive rate")
    add_legend(ax, curves, list(scores), [f" (AUC {auc(*curve):.3f})" for curve in rates], loc="lower right")
    return ax
