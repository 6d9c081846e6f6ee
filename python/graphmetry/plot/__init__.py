"""Plots of graphs and of results, on matplotlib. Each function draws on `ax`, or on a new figure, and returns the axes.

>>> from graphmetry import plot
>>> plot.degree_distribution([("a", "b"), ("b", "c")]).get_xlabel()
'degree'
"""

try:
    import matplotlib  # noqa: F401
except ModuleNotFoundError as error:
    if error.name != "matplotlib":
        raise
    raise ModuleNotFoundError(
        'plots need matplotlib, from the extra graphmetry[plot]; in a clone, run pip install ".[plot]"', name=error.name
    ) from None

from ._charts import degree_distribution, gram_matrix, roc_curves, sweep_profile
from ._graphlets import graphlet_atlas, orbit_signature
from ._nodes import ego_graph, embedding, graph

__all__ = [
    "degree_distribution",
    "ego_graph",
    "embedding",
    "gram_matrix",
    "graph",
    "graphlet_atlas",
    "orbit_signature",
    "roc_curves",
    "sweep_profile",
]
