import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
import scipy.sparse.csgraph
from helpers import in_order, near, random_graph

# Sparse ones have trees and several components; small integer weights make many ties.
CASES = [
    (nodes, edges, directed, weights)
    for nodes, edges in [(12, 14), (90, 100), (70, 600)]
    for directed in (False, True)
    for weights in (None, (1, 2, 3), tuple(np.random.default_rng(0).lognormal(0, 3, 1000)))
]


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize(("nodes", "edges", "directed", "weights"), CASES, ids=lambda value: str(value)[:9])
def test_path_measures_equal_networkx(nodes, edges, directed, weights):
    peer = random_graph(nodes, edges, edges, directed=directed, weights=weights)
    distance = None if weights is None else "weight"
    for normalized in (False, True):
        expected = nx.betweenness_centrality(peer, normalized=normalized, weight=distance)
        assert gm.betweenness_centrality(peer, normalized=normalized, distance=distance) == near(
            in_order(peer, expected)
        )
    assert gm.closeness_centrality(peer, distance=distance) == near(
        in_order(peer, nx.closeness_centrality(peer, distance=distance))
    )
    assert gm.harmonic_centrality(peer, distance=distance) == near(
        in_order(peer, nx.harmonic_centrality(peer, distance=distance))
    )
    assert gm.distances(peer, distance=distance) == near(nx.floyd_warshall_numpy(peer))


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("distance", [None, "weight", "1/weight"])
def test_many_batches_equal_scipy(directed, distance):
    graph = gm.as_graph(random_graph(1300, 2600, 5, directed=directed, weights=np.linspace(0.1, 9, 500)))
    lengths = graph.adjacency()
    lengths.data **= {None: 0, "weight": 1, "1/weight": -1}[distance]
    expected = scipy.sparse.csgraph.dijkstra(lengths)
    np.testing.assert_allclose(gm.distances(graph, distance=distance), expected, rtol=1e-12)
    np.fill_diagonal(expected, np.inf)
    assert gm.harmonic_centrality(graph, distance=distance) == near((1 / expected).sum(axis=0))


def test_sources_may_repeat_and_come_in_any_order():
    assert gm.distances([("a", "b"), ("b", "c")], ["c", "a", "c"]).tolist() == [[2, 1, 0], [0, 1, 2], [2, 1, 0]]


@pytest.mark.parametrize("unit", [1, 1e-12, 1e12])
def test_lengths_that_differ_by_rounding_tie(unit):
    square = gm.Graph.from_edges(list("abac"), list("bdcd"), weights=np.array([0.1, 0.2, 0.15, 0.15]) * unit)
    assert gm.betweenness_centrality(square, normalized=False, distance="weight") == near([1, 0.5, 0.5, 0])


def test_large_lengths_that_differ_by_one_do_not_tie():
    square = gm.Graph.from_edges(list("abac"), list("bdcd"), weights=[1e10, 1e10, 1e10, 1e10 + 1], directed=True)
    assert gm.betweenness_centrality(square, normalized=False, distance="weight") == near([0, 1, 0, 0])


def test_an_edge_too_short_to_add_still_lies_on_its_path():
    path = gm.Graph.from_edges([0, 1, 2], [1, 2, 3], weights=[1, 1e-30, 1], directed=True)
    assert gm.betweenness_centrality(path, normalized=False, distance="weight") == near([0, 2, 2, 0])


@pytest.mark.parametrize("distance", [None, "weight"])
def test_path_counts_beyond_the_range_of_a_float(distance):
    layers = 700  # of three nodes each, consecutive layers fully joined: 3**698 paths from end to end
    arcs = [(3 * layer + a, 3 * layer + 3 + b, 1) for layer in range(layers - 1) for a in range(3) for b in range(3)]
    expected = [3 * layer * (layers - 1 - layer) for layer in range(layers) for _ in range(3)]
    assert gm.betweenness_centrality(gm.as_graph(arcs, directed=True), normalized=False, distance=distance) == near(
        expected
    )


@pytest.mark.parametrize("distance", [None, "weight"])
@pytest.mark.parametrize("directed", [False, True])
def test_sampling(directed, distance):
    graph = gm.as_graph(random_graph(80, 300, 2, directed=directed, weights=[1, 2]))
    for measure in (gm.betweenness_centrality, gm.harmonic_centrality, gm.closeness_centrality):
        exact = measure(graph, distance=distance)
        assert np.array_equal(measure(graph, distance=distance, samples=1000, seed=0), exact)
        estimates = np.array([measure(graph, distance=distance, samples=40, seed=seed) for seed in range(400)])
        # Closeness is a ratio of two estimates, so it has a small bias.
        slack = 0.02 * exact if measure is gm.closeness_centrality else 1e-12
        assert (np.abs(estimates.mean(axis=0) - exact) <= 4.5 * estimates.std(axis=0) / 20 + slack).all()
        assert len(np.unique(estimates, axis=0)) == 400


def test_a_seed_picks_the_same_sources_in_every_version():
    scores = gm.harmonic_centrality(nx.complete_graph(10), samples=3, seed=7)
    assert np.flatnonzero(scores < scores.max()).tolist() == [4, 5, 7]


@pytest.mark.parametrize("samples", [None, 200])
@pytest.mark.parametrize("directed", [False, True])
def test_lengths_give_the_same_bits_at_any_thread_count(directed, samples):
    graph, tables = gm.as_graph(random_graph(600, 3000, 0, directed=directed, weights=np.linspace(0.1, 3, 99))), []
    for threads in (1, 2, 5):
        with gm.config(threads=threads):
            tables.append(
                gm.node_features(graph, "betweenness,closeness,harmonic", distance="weight", samples=samples, seed=1)
            )
    assert tables[0].equals(tables[1])
    assert tables[0].equals(tables[2])


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("radius", [0, 1, 2, 99])
def test_ego_graph_equals_networkx(directed, radius):
    peer = random_graph(40, 90, 4, directed=directed, weights=[1, 2])
    assert nx.utils.graphs_equal(gm.ego_graph(peer, 3, radius=radius).to_networkx(), nx.ego_graph(peer, 3, radius))


def test_bad_options_are_named():
    with pytest.raises(ValueError, match="needs weights"):
        gm.closeness_centrality([(1, 2)], distance="weight")
    with pytest.raises(ValueError, match="unknown distance 'length'"):
        gm.distances([(1, 2)], distance="length")
    with pytest.raises(ValueError, match="samples must be at least 1"):
        gm.betweenness_centrality([(1, 2)], samples=0)
    with pytest.raises(OverflowError, match="rescale"):
        gm.distances([(1, 2, 1e-320)], distance="1/weight")
    with pytest.raises(KeyError, match="node 3 is not"):
        gm.distances([(1, 2)], [3])
