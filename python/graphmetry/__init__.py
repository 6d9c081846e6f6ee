"""Classical graph machine learning on a Rust core: exact, fast, and keyed by your own ids.

>>> import graphmetry as gm
>>> gm.node_features([("ann", "bob"), ("bob", "cy")], ["degree"]).to_pydict()
{'node': ['ann', 'bob', 'cy'], 'degree': [1, 2, 1]}
"""

from ._algorithms.centrality import (
    average_clustering,
    clustering_coefficient,
    connected_components,
    core_number,
    degree,
    eigenvector_centrality,
    pagerank,
    personalized_pagerank,
    triangles,
    walk_counts,
)
from ._algorithms.graphlets import orbit_counts
from ._algorithms.paths import (
    betweenness_centrality,
    closeness_centrality,
    distances,
    ego_graph,
    harmonic_centrality,
)
from ._convert import as_graph
from ._core import ConvergenceError, __version__
from ._features import node_features
from ._graph.graph import Graph
from ._read import read
from ._runtime import config

__all__ = [
    "ConvergenceError",
    "Graph",
    "__version__",
    "as_graph",
    "average_clustering",
    "betweenness_centrality",
    "closeness_centrality",
    "clustering_coefficient",
    "config",
    "connected_components",
    "core_number",
    "degree",
    "distances",
    "ego_graph",
    "eigenvector_centrality",
    "harmonic_centrality",
    "node_features",
    "orbit_counts",
    "pagerank",
    "personalized_pagerank",
    "read",
    "triangles",
    "walk_counts",
]
