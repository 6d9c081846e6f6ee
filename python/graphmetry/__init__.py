"""Classical graph machine learning on a Rust core: exact, fast, and keyed by your own ids.

>>> import graphmetry as gm
>>> gm.node_features([("ann", "bob"), ("bob", "cy")], ["degree"]).to_pydict()
{'node': ['ann', 'bob', 'cy'], 'degree': [1, 2, 1]}
"""

import importlib
from typing import TYPE_CHECKING, Any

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
from ._algorithms.classification import belief_propagation, iterative_classification, relational_classification
from ._algorithms.community import leiden, louvain
from ._algorithms.cuts import conductance, cut_size, expansion, modularity, normalized_cut, ratio_cut, volume
from ._algorithms.embedding import deepwalk, node2vec, random_walks
from ._algorithms.encodings import laplacian_encoding, return_probabilities
from ._algorithms.generators import erdos_renyi, rewire
from ._algorithms.graphlets import edge_orbit_counts, graphlet_counts, orbit_counts
from ._algorithms.kernels import gram, random_walk_kernel, wl_edge_kernel
from ._algorithms.links import evaluate_links, link_scores, predict_links, similarity_matrix
from ._algorithms.motifs import motif_adjacency, motif_cluster, motif_conductance, motif_volume
from ._algorithms.paths import (
    betweenness_centrality,
    closeness_centrality,
    distances,
    ego_graph,
    harmonic_centrality,
)
from ._algorithms.refinement import isomorphism, wl_colors, wl_hash, wl_test
from ._algorithms.spectral import (
    algebraic_connectivity,
    fiedler_vector,
    incidence_matrix,
    laplacian,
    laplacian_eigenpairs,
    spectral_bisection,
    spectral_clustering,
    spectral_embedding,
    transition_matrix,
)
from ._algorithms.splits import split_edges
from ._algorithms.structure import average_path_length, graphlet_significance, summary
from ._batch import GraphBatch, read_batch
from ._convert import as_graph
from ._core import ConvergenceError, __version__
from ._features import node_features
from ._graph.graph import Graph
from ._read import read
from ._runtime import config

if TYPE_CHECKING:
    from ._transformers import BagOfNodes, Gram, Graphlets, ShortestPath, WalkCounts, WalkSequences, WeisfeilerLehman

__all__ = [
    "BagOfNodes",
    "ConvergenceError",
    "Gram",
    "Graph",
    "GraphBatch",
    "Graphlets",
    "ShortestPath",
    "WalkCounts",
    "WalkSequences",
    "WeisfeilerLehman",
    "__version__",
    "algebraic_connectivity",
    "as_graph",
    "average_clustering",
    "average_path_length",
    "belief_propagation",
    "betweenness_centrality",
    "closeness_centrality",
    "clustering_coefficient",
    "conductance",
    "config",
    "connected_components",
    "core_number",
    "cut_size",
    "deepwalk",
    "degree",
    "distances",
    "edge_orbit_counts",
    "ego_graph",
    "eigenvector_centrality",
    "erdos_renyi",
    "evaluate_links",
    "expansion",
    "fiedler_vector",
    "gram",
    "graphlet_counts",
    "graphlet_significance",
    "harmonic_centrality",
    "incidence_matrix",
    "isomorphism",
    "iterative_classification",
    "laplacian",
    "laplacian_eigenpairs",
    "laplacian_encoding",
    "leiden",
    "link_scores",
    "louvain",
    "modularity",
    "motif_adjacency",
    "motif_cluster",
    "motif_conductance",
    "motif_volume",
    "node2vec",
    "node_features",
    "normalized_cut",
    "orbit_counts",
    "pagerank",
    "personalized_pagerank",
    "predict_links",
    "random_walk_kernel",
    "random_walks",
    "ratio_cut",
    "read",
    "read_batch",
    "relational_classification",
    "return_probabilities",
    "rewire",
    "similarity_matrix",
    "spectral_bisection",
    "spectral_clustering",
    "spectral_embedding",
    "split_edges",
    "summary",
    "transition_matrix",
    "triangles",
    "volume",
    "walk_counts",
    "wl_colors",
    "wl_edge_kernel",
    "wl_hash",
    "wl_test",
]


def __getattr__(name: str) -> Any:
    """The transformers load on first use, since they import scikit-learn, and so does `plot`."""
    if name == "plot":
        return importlib.import_module(f"{__name__}.plot")
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import _transformers

    return getattr(_transformers, name)


def __dir__() -> list[str]:
    return __all__
