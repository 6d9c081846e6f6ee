"""Node statistics against igraph, NetworKit and rustworkx."""

from collections.abc import Callable
from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared
from .inputs import Input


def ours(function: Callable[..., Any], source: Input) -> Prepared:
    return Prepared(partial(function, source.graph))


def ours_by_paths(function: Callable[..., Any], source: Input) -> Prepared:
    return Prepared(partial(function, source.graph, distance="weight" if source.has("weighted") else None))


def weight_of(source: Input) -> str | None:
    return "weight" if source.has("weighted") else None


def by_node(scores: Any) -> np.ndarray:
    return np.array([scores[node] for node in range(len(scores))])


def igraph_betweenness(source: Input) -> Prepared:
    return Prepared(partial(source.igraph().betweenness, weights=weight_of(source)))


def networkit_betweenness(source: Input) -> Prepared:
    from networkit.centrality import Betweenness

    graph = source.networkit()
    return Prepared(
        lambda: Betweenness(graph).run().scores(), lambda scores: np.array(scores) / (1 if graph.isDirected() else 2)
    )


def rustworkx_betweenness(source: Input) -> Prepared:
    import rustworkx as rx

    return Prepared(partial(rx.betweenness_centrality, source.rustworkx(), normalized=False), by_node)


def networkit_closeness(source: Input) -> Prepared:
    from networkit.centrality import Closeness, ClosenessVariant

    graph = source.networkit(reverse=True)  # it measures outgoing distances
    return Prepared(lambda: Closeness(graph, True, ClosenessVariant.GENERALIZED).run().scores())


def rustworkx_closeness(source: Input) -> Prepared:
    import rustworkx as rx

    graph = source.rustworkx()
    if source.has("weighted"):  # it takes weights for strengths
        return Prepared(
            partial(rx.newman_weighted_closeness_centrality, graph, weight_fn=lambda length: 1 / length), by_node
        )
    return Prepared(partial(rx.closeness_centrality, graph), by_node)


def networkit_clustering(source: Input) -> Prepared:
    from networkit.centrality import LocalClusteringCoefficient

    graph = source.networkit()
    return Prepared(lambda: LocalClusteringCoefficient(graph, True).run().scores())


def igraph_clustering(source: Input) -> Prepared:
    return Prepared(partial(source.igraph().transitivity_local_undirected, mode="zero"))


def igraph_pagerank(source: Input) -> Prepared:
    return Prepared(partial(source.igraph().pagerank, weights=weight_of(source)))


def networkit_pagerank(source: Input) -> Prepared:
    from networkit.centrality import Norm, PageRank, SinkHandling

    def call() -> Any:
        ranks = PageRank(graph, tol=1e-11, distributeSinks=SinkHandling.DistributeSinks)
        ranks.norm = Norm.L1_NORM  # the same test as ours
        return ranks.run().scores()

    graph = source.networkit()
    return Prepared(call)


def unit(vector: Any) -> np.ndarray:
    return np.abs(vector) / np.linalg.norm(vector)


def igraph_eigenvector(source: Input) -> Prepared:
    return Prepared(partial(source.igraph().eigenvector_centrality, weights=weight_of(source)), unit)


def scipy_eigenvector(source: Input) -> Prepared:
    from scipy.sparse.linalg import eigsh

    matrix = source.graph.adjacency()
    return Prepared(lambda: eigsh(matrix, 1, which="LA", v0=np.ones(matrix.shape[0]), tol=1e-11)[1][:, 0], unit)


def path_jobs(name: str, tools: dict[str, Callable[[Input], Prepared]], *, by_hops_only: str = "") -> list[Job]:
    real, generated = ["facebook_combined", "pubmed", "mesh_4elt"], ["social-4000", "sparse-10000", "mesh-10000"]
    return [
        Job(
            name + trait.replace("+", "-"),
            [graph + trait for graph in real],
            [graph + trait for graph in generated],
            {tool: prepare for tool, prepare in tools.items() if not (trait == "+weighted" and tool == by_hops_only)},
        )
        for trait in ("", "+directed", "+weighted")
    ]


def light_job(name: str, function: Callable[..., Any], **peers: Callable[[Input], Prepared]) -> Job:
    return Job(name, ["web_cnr-2000", "lfr-500000"], ["social-200000"], {OURS: partial(ours, function), **peers})


JOBS = [
    *path_jobs(
        "betweenness",
        {
            OURS: partial(ours_by_paths, partial(gm.betweenness_centrality, normalized=False)),
            "igraph": igraph_betweenness,
            "NetworKit": networkit_betweenness,
            "rustworkx": rustworkx_betweenness,
        },
        by_hops_only="rustworkx",
    ),
    *path_jobs(
        "closeness",
        {
            OURS: partial(ours_by_paths, gm.closeness_centrality),
            "NetworKit": networkit_closeness,
            "rustworkx": rustworkx_closeness,
        },
    ),
    light_job("clustering", gm.clustering_coefficient, NetworKit=networkit_clustering, igraph=igraph_clustering),
    light_job("pagerank", gm.pagerank, igraph=igraph_pagerank, NetworKit=networkit_pagerank),
    light_job("eigenvector", gm.eigenvector_centrality, igraph=igraph_eigenvector, SciPy=scipy_eigenvector),
]
