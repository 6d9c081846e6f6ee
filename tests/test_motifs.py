import itertools
from functools import cache

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import near, random_graph, star

# As drawn by Benson, Gleich and Leskovec.
PATTERNS = {
    "M1": "ab bc ca", "M2": "ab ba bc ca", "M3": "ab ba bc cb ac", "M4": "ab ba bc cb ac ca", "M5": "ab ac bc",
    "M6": "ab ba ca cb", "M7": "ab ba ac bc", "M8": "ab ac", "M9": "ab bc", "M10": "ba ca", "M11": "ab ba ac",
    "M12": "ab ba ca", "M13": "ab ba ac ca", "bifan": "ac ad bc bd",
    "edge": "ab ba", "triangle": "ab ba bc cb ac ca", "clique4": "ab ba ac ca ad da bc cb bd db cd dc",
}  # fmt: skip


@cache
def sample(seed):
    """One node has many more neighbours than the rest."""
    graph = random_graph(13, [30, 55, 95][seed], seed, directed=True)
    graph.add_edges_from((0, node) if node % 3 else (node, 0) for node in range(13, 13 + 18 * (seed == 0)))
    return graph


def instances(graph, motif):
    graph = graph.to_undirected() if motif in ("edge", "triangle", "clique4") else graph
    arcs, size = PATTERNS[motif].split(), len(set(PATTERNS[motif]) - {" "})
    forms = {
        frozenset((order["abcd".index(u)], order["abcd".index(v)]) for u, v in arcs)
        for order in itertools.permutations(range(size))
    }
    pairs = list(itertools.permutations(range(size), 2))
    return [
        nodes
        for nodes in itertools.combinations(graph, size)
        if frozenset((u, v) for u, v in pairs if graph.has_edge(nodes[u], nodes[v])) in forms
    ]


@pytest.mark.parametrize("motif", PATTERNS)
def test_motifs_equal_brute_force(motif):
    total = 0
    for graph in map(sample, range(3)):
        found, expected, side = instances(graph, motif), np.zeros((len(graph),) * 2), set(range(0, 13, 2))
        for nodes in found:
            expected[np.ix_(nodes, nodes)] += 1 - np.eye(len(nodes))
        assert np.array_equal(gm.motif_adjacency(graph, motif).toarray(), expected)
        inside = [len(side.intersection(nodes)) for nodes in found]
        smaller = min(sum(inside), sum(map(len, found)) - sum(inside))
        cut = sum(0 < count < len(nodes) for count, nodes in zip(inside, found, strict=True))
        assert [gm.motif_volume(graph, side, motif), gm.motif_conductance(graph, side, motif)] == near(
            [sum(inside), cut / max(smaller, 1)]
        )
        total += len(found)
    assert total > 0


def test_a_hub_is_cheap_or_refused():
    hub = gm.Graph.from_edges(*star(400_000).edges().T, directed=True)
    assert [gm.motif_adjacency(hub, motif).nnz for motif in ("triangle", "clique4", "M5", "M10", "bifan")] == [0] * 5
    with pytest.raises(MemoryError, match=r"160000\d+ entries.*hub"):
        gm.motif_adjacency(hub, "M8")


def test_a_motif_cluster_follows_triangles_where_edges_mislead():
    graph = nx.disjoint_union(nx.complete_graph(5), nx.complete_graph(7))
    graph.add_edges_from([(0, 5), (0, 6), *((node, f"{node}-{other}") for node in range(5) for other in range(5, 12))])
    graph.add_edges_from((other, f"{node}-{other}") for node in range(1, 5) for other in range(5, 12))
    cluster = gm.motif_cluster(graph, "triangle")
    assert (cluster.nodes.tolist(), len(cluster.profile)) == ([0, 1, 2, 3, 4], 11)
    assert [cluster.conductance, gm.motif_conductance(graph, cluster.nodes, "triangle")] == near([1 / 31] * 2)
