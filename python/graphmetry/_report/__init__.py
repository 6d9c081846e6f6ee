"""One self-contained HTML page about a graph. Importing this needs matplotlib."""

# `plot` comes first, since it has the message for a missing matplotlib.
from .. import Graph, plot  # noqa: F401
from .markup import page
from .sections import Subject, all_sections


def report_page(graph: Graph, title: str, *, seed: int | None = None) -> str:
    return page(title, graph._describe(), all_sections(Subject(graph, seed)))
