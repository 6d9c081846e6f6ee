"""The look that the plots share."""

from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.ticker import FixedLocator, MaxNLocator

# Paul Tol's "muted" scheme, whose colours stay apart under the common kinds of colour blindness.
COLORS = ("#332288", "#cc6677", "#44aa99", "#ddcc77", "#88ccee", "#882255", "#117733", "#999933", "#aa4499")
GRAY = "#8a8f98"
PALE = "#bcc1c9"
# Where a legend can never hide the data, or be taken for it.
ABOVE: dict[str, Any] = {
    "loc": "lower right",
    "bbox_to_anchor": (1, 1),
    "ncols": 4,
    "borderaxespad": 0,
    "columnspacing": 1,
}
_MAX_FINE_TICK = 500
_MAX_WRITTEN_TICK = 10**7


def axes_or_new(ax: Axes | None, size: tuple[float, float] = (6, 4)) -> Axes:
    if ax is None:
        from matplotlib import pyplot

        return pyplot.subplots(figsize=size, layout="constrained")[1]
    if not isinstance(ax, Axes):
        raise TypeError(f"ax must be one matplotlib Axes, not a {type(ax).__name__}")
    return ax


def label_axes(ax: Axes, x: str, y: str) -> None:
    ax.set(xlabel=x, ylabel=y, axisbelow=True)
    ax.spines[["top", "right"]].set_visible(False)
    ax.grid(color="#d5d8dd", linewidth=0.5)


def tick_counts(axis: Axis) -> None:
    """Whole numbers, written out unless they would be too long. Call it once the scale and the limits are set."""
    top = axis.get_view_interval()[1]
    if axis.get_scale() == "linear":
        axis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    elif top < _MAX_FINE_TICK:
        axis.set_major_locator(FixedLocator([0, 1, 2, 5, 10, 20, 50, 100, 200, 500][axis.get_scale() == "log" :]))
    if top < _MAX_WRITTEN_TICK:
        axis.set_major_formatter("{x:,.0f}")
        axis.set_minor_formatter("")


def next_color(used: int) -> str:
    return COLORS[used % len(COLORS)]
