"""A call of every public function, for the survey, with the peers that do the same."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import graphmetry as gm
import networkit as nk
import numpy as np
import scipy.sparse
from scipy.sparse import csgraph

from .inputs import Input

SAMPLES = 64


class Setting:
    """One input, and the arguments that go with it. All are made before any clock starts."""

    def __init__(self, source: Input) -> None:
        self.source, self.g, self.u = source, source.graph, source.graph.to_undirected()
        size, random = self.g.num_nodes, np.random.default_rng(0)
        self.places = np.sort(random.choice(size, min(size // 2, 16), replace=False))
        self.ids, self.half = self.g.nodes[self.places], self.g.nodes[: size // 2]
        self.parts = gm.louvain(self.u, seed=0)
        known = np.flatnonzero(gm.degree(self.u))[::4]  # an edge file has no isolated nodes
        self.labels = dict(zip(self.g.nodes[known].tolist(), (self.parts[known] % 3).tolist(), strict=True))
        self.features = random.normal(size=(size, 8)) + self.parts[:, None] % 3
        self.pairs = np.roll(self.g.edges(), 1)[:100_000]
        self.pairs = self.pairs[self.pairs[:, 0] != self.pairs[:, 1]]
        self.table, self.matrix, self.edges = self.g.to_table(), self.g.adjacency(), self.u.unweighted().adjacency()
        self.weight = "weight" if source.has("weighted") else None
        self.ig, self.nk = source.igraph(), source.networkit()
        self.ig_list = self.parts.tolist()
        self.nk_parts = nk.structures.Partition(0, self.ig_list)


Timed = Callable[[Any], Any]


@dataclass
class Call:
    ours: Timed
    peers: dict[str, Timed] = field(default_factory=dict)
    # Puts our answer or a peer's in the form in which they must be close.
    common: Timed = np.asarray
    # Otherwise the peers are left out on a directed graph, where ours takes the undirected view.
    peers_follow_arcs: bool = False


def row_products(matrix: Any) -> np.ndarray:
    return matrix @ np.cos(np.arange(matrix.shape[1]))


def part_sizes(labels: Any) -> np.ndarray:
    return np.sort(np.bincount(labels)[labels])


def sizes(graph: Any) -> tuple[int, int]:
    return (graph.num_nodes, graph.num_edges) if isinstance(graph, gm.Graph) else (graph.vcount(), graph.ecount())


def powers(matrix: Any, steps: int) -> np.ndarray:
    columns = [np.ones(matrix.shape[0])]
    for _ in range(steps):
        columns.append(matrix @ columns[-1])
    return np.column_stack(columns[1:])


def contracted(s: Setting) -> Any:
    graph = s.ig.copy()
    graph.contract_vertices(s.ig_list)
    return graph.simplify(combine_edges="sum")


def following_arcs(ours: Timed, common: Timed = np.asarray, **peers: Timed) -> Call:
    return Call(ours, peers, common, peers_follow_arcs=True)


def undirected(ours: Timed, common: Timed = np.asarray, **peers: Timed) -> Call:
    return Call(ours, peers, common)


# The jobs of `python -m benches` have their peers there.
ONE_GRAPH: dict[str, Call] = {
    "as_graph": Call(lambda s: gm.as_graph(s.table, directed=s.g.directed)),
    "as_graph of a matrix": Call(lambda s: gm.as_graph(s.matrix)),
    "Graph.edges": Call(lambda s: s.g.edges()),
    "Graph.to_table": Call(lambda s: s.g.to_table()),
    "Graph.adjacency": Call(lambda s: s.g.adjacency()),
    "Graph.to_undirected": Call(lambda s: s.g.to_undirected()),
    "Graph pickled": Call(lambda s: pickle.loads(pickle.dumps(s.g))),
    "Graph.subgraph": following_arcs(
        lambda s: s.g.subgraph(s.half), sizes, igraph=lambda s: s.ig.induced_subgraph(range(len(s.half)))
    ),
    "Graph.largest_component": following_arcs(
        lambda s: s.g.largest_component(), sizes, igraph=lambda s: s.ig.components("weak").giant()
    ),
    "Graph.contract": following_arcs(lambda s: s.g.contract(s.parts), sizes, igraph=contracted),
    "degree": following_arcs(lambda s: gm.degree(s.g), igraph=lambda s: s.ig.degree()),
    "triangles": Call(lambda s: gm.triangles(s.u)),
    "clustering_coefficient": undirected(
        lambda s: gm.clustering_coefficient(s.u), igraph=lambda s: s.ig.transitivity_local_undirected(mode="zero")
    ),
    "average_clustering": Call(lambda s: gm.average_clustering(s.u)),
    "core_number": undirected(
        lambda s: gm.core_number(s.u),
        igraph=lambda s: s.ig.coreness(),
        NetworKit=lambda s: nk.centrality.CoreDecomposition(s.nk).run().scores(),
    ),
    "connected_components": following_arcs(
        lambda s: gm.connected_components(s.g, strong=True),
        part_sizes,
        igraph=lambda s: s.ig.components().membership,
        SciPy=lambda s: csgraph.connected_components(s.matrix, connection="strong")[1],
    ),
    "pagerank": following_arcs(lambda s: gm.pagerank(s.g), igraph=lambda s: s.ig.pagerank(weights=s.weight)),
    "personalized_pagerank": following_arcs(
        lambda s: gm.personalized_pagerank(s.g, s.ids[:8, None]).T,
        igraph=lambda s: [
            s.ig.personalized_pagerank(reset_vertices=place, weights=s.weight) for place in s.places[:8].tolist()
        ],
    ),
    "eigenvector_centrality": Call(lambda s: gm.eigenvector_centrality(s.u)),
    "walk_counts": following_arcs(lambda s: gm.walk_counts(s.g, 4), SciPy=lambda s: powers(s.matrix, 4)),
    "distances": following_arcs(
        lambda s: gm.distances(s.g, s.ids, distance=s.weight),
        lambda rows: np.nan_to_num(np.asarray(rows, dtype=float), posinf=-1),
        igraph=lambda s: s.ig.distances(s.places.tolist(), weights=s.weight),
        SciPy=lambda s: csgraph.dijkstra(s.matrix, indices=s.places),
    ),
    "ego_graph": following_arcs(
        lambda s: gm.ego_graph(s.g, s.ids[0], radius=2),
        sizes,
        igraph=lambda s: s.ig.induced_subgraph(s.ig.neighborhood(int(s.places[0]), 2, "out")),
    ),
    # Estimates from different samples cannot be compared, so these peers are only timed.
    "betweenness_centrality": following_arcs(
        lambda s: gm.betweenness_centrality(s.g, distance=s.weight, samples=SAMPLES, seed=0),
        len,
        NetworKit=lambda s: (
            nk.centrality.EstimateBetweenness(s.nk, min(SAMPLES, s.g.num_nodes), True, True).run().scores()
        ),
    ),
    "closeness_centrality": Call(lambda s: gm.closeness_centrality(s.g, distance=s.weight, samples=SAMPLES, seed=0)),
    "harmonic_centrality": Call(lambda s: gm.harmonic_centrality(s.g, distance=s.weight, samples=SAMPLES, seed=0)),
    "average_path_length": Call(lambda s: gm.average_path_length(s.u, samples=SAMPLES, seed=0)),
    "summary": Call(lambda s: gm.summary(s.u, samples=SAMPLES, seed=0)),
    "orbit_counts": Call(lambda s: gm.orbit_counts(s.u, 5, dtype="float64")),
    "edge_orbit_counts": Call(lambda s: gm.edge_orbit_counts(s.u, 4)),
    "graphlet_counts": Call(lambda s: gm.graphlet_counts(s.u, 4)),
    "graphlet_significance": Call(lambda s: gm.graphlet_significance(s.u, 3, repeats=2, seed=0)),
    "node_features": Call(lambda s: gm.node_features(s.g)),
    "erdos_renyi": Call(lambda s: gm.erdos_renyi(s.g.num_nodes, 10 / s.g.num_nodes, seed=0)),
    "rewire": Call(lambda s: gm.rewire(s.u, seed=0)),
    "wl_colors": Call(lambda s: gm.wl_colors(s.g)),
    "wl_hash": Call(lambda s: gm.wl_hash(s.g, 3)),
    "wl_test": Call(lambda s: gm.wl_test(s.g, s.g)),
    "isomorphism": following_arcs(
        lambda s: gm.isomorphism(s.g, s.g), bool, igraph=lambda s: s.ig.isomorphic_bliss(s.ig)
    ),
    "link_scores": Call(lambda s: gm.link_scores(s.u, s.pairs, "adamic_adar")),
    "predict_links": Call(lambda s: gm.predict_links(s.u, "resource_allocation")),
    "predict_links by Katz": Call(lambda s: gm.predict_links(s.u, "katz", sources=s.ids)),
    "similarity_matrix": undirected(
        lambda s: gm.similarity_matrix(s.u, "common_neighbors"),
        lambda matrix: row_products(matrix - scipy.sparse.diags_array(matrix.diagonal())),
        SciPy=lambda s: s.edges @ s.edges,
    ),
    "split_edges": Call(lambda s: gm.split_edges(s.u, seed=0)),
    "evaluate_links": Call(lambda s: gm.evaluate_links(s.u, ["jaccard"], seed=0)),
    "laplacian": undirected(lambda s: gm.laplacian(s.u), row_products, SciPy=lambda s: csgraph.laplacian(s.matrix)),
    "transition_matrix": undirected(
        lambda s: gm.transition_matrix(s.u),
        row_products,
        SciPy=lambda s: scipy.sparse.diags_array(1 / np.maximum(s.matrix.sum(axis=1), 1)) @ s.matrix,
    ),
    "incidence_matrix": Call(lambda s: gm.incidence_matrix(s.u)),
    "laplacian_eigenpairs": Call(lambda s: gm.laplacian_eigenpairs(s.u, 4, kind="symmetric")),
    "spectral_embedding": Call(lambda s: gm.spectral_embedding(s.u, 2)),
    "fiedler_vector": Call(lambda s: gm.fiedler_vector(s.u)),
    "algebraic_connectivity": Call(lambda s: gm.algebraic_connectivity(s.u)),
    "spectral_bisection": Call(lambda s: gm.spectral_bisection(s.u)),
    "spectral_clustering": Call(lambda s: gm.spectral_clustering(s.u, 4, seed=0)),
    "modularity": undirected(
        lambda s: gm.modularity(s.u, s.parts),
        igraph=lambda s: s.ig.modularity(s.ig_list, s.weight),
        NetworKit=lambda s: nk.community.Modularity().getQuality(s.nk_parts, s.nk),
    ),
    "cut_size": undirected(
        lambda s: gm.cut_size(s.u, s.parts), NetworKit=lambda s: nk.community.EdgeCut().getQuality(s.nk_parts, s.nk)
    ),
    "ratio_cut": Call(lambda s: gm.ratio_cut(s.u, s.parts)),
    "normalized_cut": Call(lambda s: gm.normalized_cut(s.u, s.parts)),
    "volume": Call(lambda s: gm.volume(s.u, s.half)),
    "conductance": Call(lambda s: gm.conductance(s.u, s.half)),
    "expansion": Call(lambda s: gm.expansion(s.u, s.half)),
    "louvain": Call(lambda s: gm.louvain(s.u, seed=0)),
    "leiden": Call(lambda s: gm.leiden(s.u, seed=0)),
    "motif_adjacency": Call(lambda s: gm.motif_adjacency(s.g, "triangle")),
    "motif_volume": Call(lambda s: gm.motif_volume(s.g, s.half, "triangle")),
    "motif_conductance": Call(lambda s: gm.motif_conductance(s.g, s.half, "triangle")),
    "motif_cluster": Call(lambda s: gm.motif_cluster(s.g, "triangle")),
    "relational_classification": Call(lambda s: gm.relational_classification(s.u, s.labels)),
    "iterative_classification": Call(lambda s: gm.iterative_classification(s.u, s.features, s.labels, seed=0)),
    "belief_propagation": Call(lambda s: gm.belief_propagation(s.u, s.labels)),
    "random_walks": Call(lambda s: gm.random_walks(s.g, walks_per_node=1, p=0.5, q=2, seed=0)),
    "node2vec": Call(lambda s: gm.node2vec(s.g, walks_per_node=1, length=20, p=0.5, q=2, seed=0)),
    "deepwalk": Call(lambda s: gm.deepwalk(s.g, walks_per_node=1, length=20, seed=0)),
}


@dataclass
class BatchSetting:
    batch: gm.GraphBatch
    graphs: list[gm.Graph]
    # For the kernel matrices, which are quadratic.
    few: gm.GraphBatch
    rows: Any

    @classmethod
    def of(cls, source: Input) -> "BatchSetting":
        few = source.batch[:1000]
        return cls(source.batch, list(source.batch), few, gm.WeisfeilerLehman().fit_transform(few))


MANY_GRAPHS: dict[str, Call] = {
    "GraphBatch": Call(lambda s: gm.GraphBatch(s.graphs)),
    "node_features": Call(lambda s: gm.node_features(s.batch)),
    "node_features, all": Call(lambda s: gm.node_features(s.batch, "all")),
    "node_features, communities": Call(lambda s: gm.node_features(s.batch, ["community", "component"], seed=0)),
    "node_features, spectral": Call(lambda s: gm.node_features(s.few, ["spectral"])),
    "BagOfNodes": Call(lambda s: gm.BagOfNodes().fit_transform(s.batch)),
    "WeisfeilerLehman": Call(lambda s: gm.WeisfeilerLehman().fit_transform(s.batch)),
    "ShortestPath": Call(lambda s: gm.ShortestPath().fit_transform(s.batch)),
    "Graphlets": Call(lambda s: gm.Graphlets().fit_transform(s.batch)),
    "WalkCounts": Call(lambda s: gm.WalkCounts().fit_transform(s.batch)),
    "WalkSequences": Call(lambda s: gm.WalkSequences().fit_transform(s.batch)),
    "laplacian_encoding": Call(lambda s: gm.laplacian_encoding(s.batch, 8)),
    "return_probabilities": Call(lambda s: gm.return_probabilities(s.batch, 16)),
    "gram": undirected(lambda s: gm.gram(s.rows), SciPy=lambda s: (s.rows @ s.rows.T).toarray()),
    "Gram": Call(lambda s: gm.Gram().fit_transform(s.rows)),
    "random_walk_kernel": Call(lambda s: gm.random_walk_kernel(s.few[:100])),
    "wl_edge_kernel": Call(lambda s: gm.wl_edge_kernel(s.few, weight_kernel=np.multiply)),
}
