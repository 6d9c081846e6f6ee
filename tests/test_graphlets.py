import itertools
import math
from functools import cache

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import random_graph, star

# Each orbit, told apart within its graphlet by the node's degree and then its neighbours' degrees, written
# independently of the core's edge lists. The first part is the graphlet's degree sequence and triangles.
ORBITS = """
    11/0 1:1=0 | 112/0 1:2=1 2:11=2 | 222/1 2:22=3
    1122/0 1:2=4 2:12=5 | 1113/0 1:3=6 3:111=7 | 2222/0 2:22=8 | 1223/1 1:3=9 2:23=10 3:122=11
    2233/2 2:33=12 3:223=13 | 3333/4 3:333=14
    11222/0 1:2=15 2:12=16 2:22=17 | 11123/0 1:2=18 1:3=19 2:13=20 3:112=21 | 11114/0 1:4=22 4:1111=23
    11233/1 1:3=24 2:33=25 3:123=26 | 12223/1 1:2=27 2:13=28 2:23=29 3:222=30 | 11224/1 1:4=31 2:24=32 4:1122=33
    22222/0 2:22=34 | 12223/0 1:3=35 2:22=36 2:23=37 3:122=38 | 12234/2 1:4=39 2:34=40 3:224=41 4:1223=42
    22224/2 2:24=43 4:2222=44 | 12333/2 1:3=45 2:33=46 3:133=47 3:233=48 | 22233/0 2:33=49 3:222=50
    22233/1 2:23=51 2:33=52 3:223=53 | 22244/3 2:44=54 4:2224=55 | 13334/4 1:4=56 3:334=57 4:1333=58
    22334/3 2:34=59 3:234=60 4:2233=61 | 23333/2 2:33=62 3:233=63 3:333=64 | 23344/5 2:44=65 3:344=66 4:2334=67
    33334/4 3:334=68 4:3333=69 | 33444/7 3:444=70 4:3344=71 | 44444/10 4:4444=72
"""
ORBIT_OF = {
    (shape, role.split("=")[0]): int(role.split("=")[1])
    for line in ORBITS.strip().splitlines()
    for shape, *roles in map(str.split, line.split("|"))
    for role in roles
}


@cache
def orbits_in(size, edges):
    """The orbit of each node of a small graph, or nothing if it is disconnected."""
    small = nx.empty_graph(size)
    small.add_edges_from(edges)
    if not nx.is_connected(small):
        return []

    def degrees(nodes):
        return "".join(sorted(str(small.degree[node]) for node in nodes))

    shape = f"{degrees(small)}/{sum(nx.triangles(small).values()) // 3}"
    return [ORBIT_OF[shape, f"{small.degree[node]}:{degrees(small[node])}"] for node in small]


def brute_force(peer):
    counts = np.zeros((len(peer), 73), dtype=np.int64)
    for size in range(2, 6):
        pairs = list(itertools.combinations(range(size), 2))
        for nodes in itertools.combinations(peer, size):
            edges = tuple((a, b) for a, b in pairs if peer.has_edge(nodes[a], nodes[b]))
            for node, orbit in zip(nodes, orbits_in(size, edges), strict=False):
                counts[node, orbit] += 1
    return counts


@pytest.mark.parametrize("edges", [12, 25, 45, 60, 80, 91])
def test_orbits_equal_brute_force(edges):
    peer = random_graph(14, edges, edges)
    expected = brute_force(peer)
    for size, columns in ((3, 4), (4, 15), (5, 73)):
        assert np.array_equal(gm.orbit_counts(peer, size), expected[:, :columns])
    assert np.array_equal(gm.orbit_counts(peer, dtype="float64"), expected)


# Each edge orbit, told apart by its graphlet's degree sequence and the degrees of its ends.
EDGE_ORBITS = "112:12 222:22 1122:12 1122:22 1113:13 2222:22 1223:13 1223:22 1223:23 2233:23 2233:33 3333:33"


@cache
def edge_orbit_in(edges):
    """The orbit of the edge (0, 1) in a small graph, as a row of 12 counts; all zero if a node is cut off."""
    small = nx.Graph(edges)
    key = ":".join("".join(sorted(str(small.degree[node]) for node in nodes)) for nodes in (small, (0, 1)))
    return np.array([key == orbit for orbit in EDGE_ORBITS.split()], dtype=np.int64)


def edge_orbits_among_twins(joined, sizes, u, v):
    """For an edge between classes u and v of a graph whose node i has become sizes[i] twins."""
    left, counts = [size - (kind == u) - (kind == v) for kind, size in enumerate(sizes)], np.zeros(12, dtype=np.int64)
    for others in (1, 2):
        for chosen in itertools.combinations_with_replacement(range(len(sizes)), others):
            kinds = (u, v, *chosen)
            edges = tuple((a, b) for a, b in itertools.combinations(range(len(kinds)), 2) if joined[kinds[a], kinds[b]])
            if len({node for edge in edges for node in edge}) == len(kinds):
                ways = math.prod(math.comb(left[kind], chosen.count(kind)) for kind in set(chosen))
                counts += ways * edge_orbit_in(edges)
    return counts


@pytest.mark.parametrize("edges", [12, 25, 45, 60, 80, 91])
def test_edge_orbits_equal_brute_force(edges):
    graph = gm.as_graph(random_graph(14, edges, edges))
    joined = graph.adjacency().toarray()
    expected = [edge_orbits_among_twins(joined, [1] * 14, u, v) for u, v in graph.edges()]
    assert np.array_equal(gm.edge_orbit_counts(graph, 4), expected)


def twin_classes(seed, sizes):
    """Which classes of twins are joined at random, and each node's class."""
    joined = np.triu(np.random.default_rng(seed).random((len(sizes),) * 2) < 0.6)
    return (joined | joined.T) & (np.outer(sizes, sizes) < 100_000), np.repeat(np.arange(len(sizes)), sizes)


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("sizes", [(30, 20, 25, 9, 1), (170, 2, 145, 30, 3, 1), (1500, 1, 1, 2, 3, 6, 1)])
def test_edge_orbits_in_wide_neighbourhoods_equal_a_closed_form(seed, sizes):
    joined, classes = twin_classes(seed, sizes)
    classes = np.random.default_rng(seed).permutation(classes)
    graph = gm.as_graph(joined[np.ix_(classes, classes)])
    kinds, kind_of_edge = np.unique(classes[graph.edges()] @ [len(sizes), 1], return_inverse=True)
    expected = np.array([edge_orbits_among_twins(joined, sizes, *divmod(kind, len(sizes))) for kind in kinds])
    assert np.array_equal(gm.edge_orbit_counts(graph, 4), expected[kind_of_edge])


def test_edge_orbits_at_a_hub_pass_32_bits():
    expected = [199_999, 0, 0, 0, math.comb(199_999, 2), *[0] * 7]
    assert (gm.edge_orbit_counts(star(200_000), 4) == expected).all()


def test_edge_orbits_of_other_sizes_are_refused():
    with pytest.raises(ValueError, match="size 4 only, not 5"):
        gm.edge_orbit_counts([(1, 2)], 5)


@cache
def blown_up(seed, sizes):
    """A random graph whose node i becomes sizes[i] twins, with its exact orbits from the multisets of classes."""
    joined, classes = twin_classes(seed, sizes)
    counts = np.zeros((len(sizes), 73), dtype=object)
    for size in range(2, 6):
        for chosen in itertools.combinations_with_replacement(range(len(sizes)), size):
            edges = tuple((a, b) for a, b in itertools.combinations(range(size), 2) if joined[chosen[a], chosen[b]])
            ways = math.prod(math.comb(sizes[kind], chosen.count(kind)) for kind in set(chosen))
            for kind, orbit in dict(zip(chosen, orbits_in(size, edges), strict=False)).items():
                counts[kind, orbit] += ways * chosen.count(kind) // sizes[kind]
    return gm.as_graph(joined[np.ix_(classes, classes)]), counts[classes].astype(np.int64)


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sizes", [(30, 20, 25, 9, 1), (70, 2, 45, 30, 3, 1), (1500, 1, 1, 2, 3, 6, 1)])
def test_wide_neighbourhoods_equal_a_closed_form(seed, sizes):
    graph, expected = blown_up(seed, sizes)
    assert np.array_equal(gm.orbit_counts(graph), expected)


def test_hubs_over_a_sparse_graph_obey_the_cone_identity():
    """Adding a hub joined to all makes each induced path, square or clique a fan, wheel or larger clique at the hub."""
    base = random_graph(4000, 14_000, 0)
    base.add_edges_from(nx.powerlaw_cluster_graph(300, 4, 0.9, seed=0).edges)
    totals = gm.orbit_counts(base, 4).sum(axis=0)
    base.add_edges_from((4000, node) for node in range(4000))
    hub = gm.orbit_counts(base)[4000]
    assert [hub[61], hub[69], hub[55], hub[67], hub[71], hub[72]] == [
        totals[4] // 2,
        totals[8] // 4,
        totals[7],
        totals[11],
        totals[13] // 2,
        totals[14] // 4,
    ]


def test_counts_beyond_int64_are_refused_or_rounded():
    assert gm.orbit_counts(star(121_000))[0, 23] == math.comb(121_000, 4)
    with pytest.raises(OverflowError, match=r"orbit 23.*float64"):
        gm.orbit_counts(star(200_000))
    rounded = gm.orbit_counts(star(200_000), dtype="float64")
    assert (rounded[0, 23], rounded[1, 22]) == (float(math.comb(200_000, 4)), math.comb(199_999, 3))


def test_small_counts_stay_exact_beside_huge_ones():
    leaves = 300_000
    graph = gm.Graph.from_edges([0] * leaves + [1], [*range(1, leaves + 1), 2])
    hub = gm.orbit_counts(graph, dtype="float64")[0]
    assert (hub[3], hub[11], hub[33], hub[44]) == (1, leaves - 2, math.comb(leaves - 2, 2), 0)


@pytest.mark.parametrize(("options", "message"), [({"size": 6}, "size 6"), ({"dtype": "int32"}, "dtype 'int32'")])
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        gm.orbit_counts([(1, 2)], **options)


def test_a_million_isolated_nodes_change_no_count():
    """So many nodes take another way through the wedges."""
    ends = (300 * np.random.default_rng(5).random((4000, 2)) ** 2).astype(int) * 3500
    small, large = gm.as_graph(ends), gm.as_graph(ends, nodes=range(1_100_000))
    assert np.array_equal(gm.orbit_counts(large, 4)[small.nodes], gm.orbit_counts(small, 4))
    assert np.array_equal(gm.edge_orbit_counts(large, 4), gm.edge_orbit_counts(small, 4))
