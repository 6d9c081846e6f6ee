"""Draws docs/speed.svg from the table of speeds in docs/performance.md."""

import re
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure

DOCS = Path(__file__).parent.parent / "docs"


def speed_rows() -> list[tuple[str, float, float]]:
    """Each job with its ratios on two threads and on one."""
    section = (DOCS / "performance.md").read_text(encoding="utf-8").split("\n## Speed\n")[1].split("\n## ")[0]
    rows = re.findall(r"^\| ([^|]+) \| ([\d.]+) \| ([\d.]+) \|", section, re.MULTILINE)
    return [(job, float(both), float(alone)) for job, both, alone in rows]


def draw() -> Figure:
    jobs, both, alone = zip(*sorted(speed_rows(), key=lambda row: row[1]), strict=True)
    figure = Figure(figsize=(8, 0.24 * len(jobs) + 1), layout="constrained")
    ax = figure.subplots()
    bars = ax.barh(jobs, [ratio - 1 for ratio in both], left=1, color="#3b76af", label="two threads")
    marks = ax.plot(alone, jobs, "|", color="#f5a742", markersize=10, markeredgewidth=2, label="one thread")
    for job, *ratios in zip(jobs, both, alone, strict=True):
        ax.annotate(f"{ratios[0]:g}", (max(ratios), job), (5, 0), textcoords="offset points", va="center")
    ax.set(xscale="log", xlim=(min(1, *alone), 2 * max(both)), ylim=(-0.7, len(jobs) - 0.3))
    ax.set_xlabel("times faster than the fastest peer")
    ax.xaxis.set_major_formatter("{x:g}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.legend(handles=[bars, *marks], loc="lower right", frameon=False)
    return figure


if __name__ == "__main__":
    with mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "graphmetry"}):
        draw().savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})
