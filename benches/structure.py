"""Path lengths, null models and edge orbits against igraph, NetworKit and ORCA."""

from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared, equal
from .inputs import Input


def ours_path_length(source: Input) -> Prepared:
    return Prepared(partial(gm.average_path_length, source.graph))


def igraph_path_length(source: Input) -> Prepared:
    return Prepared(source.igraph().average_path_length)


def networkit_path_length(source: Input) -> Prepared:
    from networkit.distance import NeighborhoodFunction

    def mean_hops(pairs_within: list[int]) -> float:
        return float(np.average(np.arange(1, len(pairs_within) + 1), weights=np.diff(pairs_within, prepend=0)))

    graph = source.networkit()
    return Prepared(lambda: NeighborhoodFunction(graph).run().getNeighborhoodFunction(), mean_hops)


def size_of(source: Input) -> tuple[int, float]:
    """The n and p of a random graph as large as the input."""
    nodes = source.graph.num_nodes
    return nodes, 2 * source.graph.num_edges / (nodes * (nodes - 1))


def ours_random(source: Input) -> Prepared:
    return Prepared(partial(gm.erdos_renyi, *size_of(source), seed=0), lambda graph: graph.num_edges)


def igraph_random(source: Input) -> Prepared:
    import igraph

    # Its default generator calls into Python for every number.
    igraph.set_random_number_generator(None)
    return Prepared(partial(igraph.Graph.Erdos_Renyi, *size_of(source)), lambda graph: graph.ecount())


def networkit_random(source: Input) -> Prepared:
    from networkit.generators import ErdosRenyiGenerator

    return Prepared(ErdosRenyiGenerator(*size_of(source)).generate, lambda graph: graph.numberOfEdges())


def as_many_edges(ours: int, theirs: int) -> str:
    assert abs(ours - theirs) <= 5 * (ours + theirs) ** 0.5, f"{ours} edges against {theirs}"
    return "as many edges, within chance"


def mixing(source: Input, edges: Any) -> tuple[np.ndarray, float]:
    """The degrees of a rewired graph, and the share of the input's edges that it still has."""
    rewired = gm.Graph.from_edges(*np.array(edges).T, nodes=source.graph.nodes)
    return gm.degree(rewired), (rewired.adjacency() * source.graph.adjacency()).nnz / (2 * rewired.num_edges)


def ours_rewire(source: Input) -> Prepared:
    return Prepared(partial(gm.rewire, source.graph, seed=0), lambda graph: mixing(source, graph.edges()))


def igraph_rewire(source: Input) -> Prepared:
    import igraph

    igraph.set_random_number_generator(None)
    graph = source.igraph()
    return Prepared(partial(graph.rewire, 10 * graph.ecount()), lambda _: mixing(source, graph.get_edgelist()))


def networkit_rewire(method: str, source: Input) -> Prepared:
    from networkit import randomization

    graph = source.networkit()

    def rewire() -> Any:
        algorithm = getattr(randomization, method)(graph)
        algorithm.run()
        return algorithm.getGraph()

    return Prepared(rewire, lambda rewired: mixing(source, list(rewired.iterEdges())))


def as_well_mixed(ours: tuple[np.ndarray, float], theirs: tuple[np.ndarray, float]) -> str:
    equal(ours[0], theirs[0])
    assert ours[1] <= 1.05 * theirs[1] + 0.001, f"{ours[1]:.2%} of the edges remain, against {theirs[1]:.2%}"
    return f"keeps {theirs[1]:.2%} of the edges; ours {ours[1]:.2%}"


def ours_edge_orbits(source: Input) -> Prepared:
    return Prepared(partial(gm.edge_orbit_counts, source.graph, 4))


def orca_edge_orbits(source: Input) -> Prepared:
    import orbit_count

    # The binding itself, since the wrapper spends its time on NetworkX.
    return Prepared(partial(orbit_count._motif_counts, "edge", 4, source.graph.num_nodes, source.graph.edges()))


JOBS = [
    Job(
        "path-length",
        # NetworKit takes only connected graphs.
        ["Power", "facebook_combined", "mesh_4elt"],
        ["social-10000", "mesh-10000"],
        {OURS: ours_path_length, "igraph": igraph_path_length, "NetworKit": networkit_path_length},
    ),
    Job(
        "erdos-renyi",
        ["ca-AstroPh", "web_cnr-2000"],
        ["social-100000", "mesh-1000000"],
        {OURS: ours_random, "igraph": igraph_random, "NetworKit": networkit_random},
        as_many_edges,
    ),
    Job(
        "rewire",
        ["ca-AstroPh", "musae_github", "web_cnr-2000"],
        ["social-100000", "mesh-100000"],
        {
            OURS: ours_rewire,
            "igraph": igraph_rewire,
            "NetworKit switching": partial(networkit_rewire, "EdgeSwitching"),
            "NetworKit curveball": partial(networkit_rewire, "GlobalCurveball"),
        },
        as_well_mixed,
    ),
    Job(
        "edge-orbits",
        ["ca-AstroPh", "musae_github", "email-Enron"],
        ["social-100000", "mesh-100000"],
        {OURS: ours_edge_orbits, "ORCA": orca_edge_orbits},
        equal,
    ),
]
