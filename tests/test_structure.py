import itertools
from collections import Counter

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
import scipy.stats
from click.testing import CliRunner
from graphmetry._cli import main
from helpers import grid, near, random_graph, star


def column(table, name):
    return dict(zip(table["statistic"].to_pylist(), table[name].to_pylist(), strict=True))


def mean_hops(peer):
    hops = [length for _, row in nx.shortest_path_length(peer, weight=None) for length in row.values() if length]
    return sum(hops) / max(len(hops), 1)


def statistics_by_networkx(peer):
    degrees, components = [degree for _, degree in peer.degree], list(nx.connected_components(peer))
    return {
        "nodes": len(peer),
        "edges": peer.number_of_edges(),
        "density": nx.density(peer),
        "mean degree": np.mean(degrees),
        "largest degree": max(degrees),
        "isolated nodes": nx.number_of_isolates(peer),
        "components": len(components),
        "largest component": max(map(len, components)),
        "average clustering": nx.average_clustering(peer),
        "transitivity": nx.transitivity(peer),
        "mean path length": mean_hops(peer),
    }


@pytest.mark.usefixtures("every_simd_level")
def test_path_lengths_equal_closed_forms():
    assert gm.average_path_length(grid(40)) == near(2 * 40 / 3)
    assert gm.average_path_length(nx.path_graph(50)) == near(51 / 3)
    assert gm.average_path_length(nx.empty_graph(3)) == 0


def test_sampled_path_lengths_are_close_and_skip_isolated_nodes():
    graph = grid(40)
    estimates = [gm.average_path_length(graph, samples=50, seed=seed) for seed in range(40)]
    assert len(set(estimates)) > 30
    assert np.mean(estimates) == near(80 / 3, 0.01)
    assert gm.average_path_length(graph, samples=5000) == near(80 / 3)
    assert gm.average_path_length(gm.Graph.from_edges([7], [9], nodes=range(1000)), samples=1, seed=0) == 1


@pytest.mark.parametrize("edges", [0, 40, 90, 400])
def test_summary_equals_networkx_and_ignores_weights(edges):
    peer = random_graph(70, edges, 0, weights=[0.5, 3])
    assert column(gm.summary(peer), "value") == pytest.approx(statistics_by_networkx(peer))


@pytest.mark.parametrize(("nodes", "edges"), [(40, 12), (40, 22), (40, 70), (12, 40)])
def test_expected_values_equal_the_means_of_networkx_graphs(nodes, edges):
    peer = random_graph(nodes, edges, 0)
    draws = [statistics_by_networkx(nx.gnp_random_graph(nodes, nx.density(peer), seed=seed)) for seed in range(300)]
    for name, expected in column(gm.summary(peer), "random").items():
        values = np.array([draw[name] for draw in draws])
        # The error of a mean of 100 graphs against one of 300 is 0.12 standard deviations.
        assert expected == pytest.approx(values.mean(), abs=0.4 * values.std() + 0.002), name


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("nodes", [0, 1, 2, 5, 6, 400])
def test_certain_graphs_are_complete_or_edgeless(nodes, directed):
    pairs = (itertools.permutations if directed else itertools.combinations)(range(nodes), 2)
    assert gm.erdos_renyi(nodes, 1, directed=directed).edges().tolist() == list(map(list, pairs))
    edgeless = gm.erdos_renyi(nodes, 0, directed=directed)
    assert (edgeless.nodes.tolist(), edgeless.num_edges, edgeless.directed) == (list(range(nodes)), 0, directed)


def test_every_small_graph_is_as_likely_as_it_should_be():
    drawn = [tuple(map(tuple, gm.erdos_renyi(4, 0.4, seed=seed).edges().tolist())) for seed in range(4000)]
    graphs = [edges for size in range(7) for edges in itertools.combinations(itertools.combinations(range(4), 2), size)]
    expected = [4000 * 0.4 ** len(edges) * 0.6 ** (6 - len(edges)) for edges in graphs]
    assert scipy.stats.chisquare([drawn.count(edges) for edges in graphs], expected).pvalue > 0.001


def test_a_large_sparse_graph_has_poisson_degrees_at_any_thread_count():
    graphs = []
    for threads in (1, 3):
        with gm.config(threads=threads):
            graphs.append(gm.erdos_renyi(300_000, 1e-5, seed=0))
    assert np.array_equal(graphs[0].edges(), graphs[1].edges())
    assert np.bincount(gm.degree(graphs[0]))[:12] / 300_000 == near(scipy.stats.poisson.pmf(range(12), 3), 0.003)
    assert gm.erdos_renyi(300_000, 1e-300).num_edges == 0


@pytest.mark.parametrize(
    ("n", "p", "error", "message"),
    [
        (-1, 0.5, ValueError, "n must be at least 0"),
        (2.5, 0.5, TypeError, "n must be a whole number"),
        (10, 15, ValueError, "p must be a probability"),
        (10, float("nan"), ValueError, "p must be a probability"),
        (10**8, 0.5, MemoryError, "GB.*lower n or p"),
    ],
)
def test_impossible_random_graphs_are_refused(n, p, error, message):
    with pytest.raises(error, match=message):
        gm.erdos_renyi(n, p)


def edge_set(graph):
    return frozenset(map(tuple, graph.edges().tolist()))


def both_degrees(graph):
    return [gm.degree(graph, direction=direction).tolist() for direction in ("in", "out")]


@pytest.mark.parametrize(
    ("edges", "directed"),
    [
        ([(0, 1), (0, 2), (0, 3), (1, 2), (3, 4), (4, 5)], False),
        ([(0, 1), (0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 5), (2, 4), (3, 5), (4, 5)], False),
        ([(0, 1), (0, 2), (1, 2), (2, 3), (3, 4), (4, 0)], True),
        ([(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 0), (3, 0), (3, 1)], True),
    ],
)
def test_rewiring_draws_every_graph_of_the_degrees_equally_often(edges, directed):
    graph = gm.as_graph(edges, directed=directed)

    def degrees(chosen):
        return Counter((node, side * directed) for edge in chosen for side, node in enumerate(edge))

    pairs = (itertools.permutations if directed else itertools.combinations)(range(graph.num_nodes), 2)
    possible = {
        frozenset(some) for some in itertools.combinations(pairs, len(edges)) if degrees(some) == degrees(edges)
    }
    drawn = Counter(edge_set(gm.rewire(graph, seed=seed)) for seed in range(4000))
    assert set(drawn) == possible
    assert scipy.stats.chisquare(list(drawn.values())).pvalue > 0.001


@pytest.mark.parametrize("directed", [False, True])
def test_rewiring_a_large_lattice_keeps_its_degrees_and_nothing_else(directed):
    nodes = np.repeat(np.arange(20_000), 4)
    graph = gm.Graph.from_edges(nodes, (nodes + np.tile([1, 2, 3, 4], 20_000)) % 20_000, directed=directed)
    rewired = gm.rewire(graph, seed=0)
    assert both_degrees(rewired) == both_degrees(graph)
    # A random graph keeps each edge with the density's chance, and an 8-regular one has 7^3 / 6 triangles on average.
    assert len(edge_set(rewired) & edge_set(graph)) == pytest.approx(16 if directed else 32, abs=20)
    assert gm.triangles(rewired.to_undirected()).sum() / 3 == pytest.approx(57, abs=30)


def test_rewiring_mixes_beside_a_hub_and_in_a_dense_graph():
    hub_over_a_ring = gm.as_graph(nx.wheel_graph(30_000))
    rewired = gm.rewire(hub_over_a_ring, seed=0)
    assert both_degrees(rewired) == both_degrees(hub_over_a_ring)
    assert len(edge_set(rewired) & edge_set(hub_over_a_ring)) < 29_999 + 12

    gaps = gm.rewire(nx.complement(nx.cycle_graph(300)), seed=0).adjacency().toarray() == 0
    assert (gaps.sum(axis=0) == 3).all()
    assert np.diagonal(gaps, 1).sum() < 12


def test_rewiring_keeps_ids_and_node_labels_only():
    graph = gm.Graph.from_edges(
        ["a", "c"], ["b", "d"], weights=[2, 3], nodes=list("edcba"), node_labels=list("vwxyz"), edge_labels=[1, 2]
    )
    rewired = gm.rewire(graph, seed=0)
    assert (rewired.nodes.tolist(), rewired.node_labels.tolist()) == (list("edcba"), list("vwxyz"))
    assert (rewired.weights, rewired.edge_labels, rewired.num_edges) == (None, None, 2)


def test_significance_equals_the_z_score_over_all_graphs_of_the_degrees():
    """Of the 70 graphs on six nodes of degree 2, ten are two triangles and the rest hexagons."""
    two_triangles = nx.disjoint_union(nx.cycle_graph(3), nx.cycle_graph(3))
    assert gm.graphlet_significance(two_triangles, 3, repeats=3000, seed=0) == near([-(6**0.5), 6**0.5], 0.07)


def test_significance_is_finite_where_rewired_graphs_all_agree():
    assert gm.graphlet_significance(star(130_000), 5, repeats=2, seed=0).tolist() == [0] * 21
    clique_among_pairs = nx.disjoint_union_all([nx.complete_graph(4), *[nx.path_graph(2)] * 200])
    assert gm.graphlet_significance(clique_among_pairs, 4, repeats=9, seed=0)[5] == near(3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: gm.graphlet_significance(g, 3, repeats=1), "repeats must be at least 2"),
        (lambda g: gm.graphlet_significance(g, 6), "size 6"),
        (lambda g: gm.rewire(g, swaps_per_edge=0), "swaps_per_edge must be at least 1"),
        (lambda g: gm.summary(g, samples=0), "samples must be at least 1"),
    ],
)
def test_bad_options_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call([(1, 2)])


def info_table(path, *flags):
    output = CliRunner().invoke(main, ["info", str(path), *flags]).stdout
    heading, *lines = output.split("\n\n")[1].splitlines()
    rows = {line.rsplit(maxsplit=2)[0]: line.split()[-2:] for line in lines}
    return heading, rows, output


def test_info_summarises_the_undirected_view(save):
    heading, rows, output = info_table(save("1 2\n2 1\n2 3\n3 1\n3 4\n", "arcs.txt"), "--directed")
    assert "undirected view" in heading
    assert (rows["transitivity"], rows["mean path length"][0]) == (["0.6", "0.6667"], "1.333")
    assert "estimate" not in output


def test_info_says_that_it_samples_a_large_graph(save):
    _, rows, output = info_table(save("".join(f"{u} {v}\n" for u, v in grid(120).edges().tolist()), "grid.txt"))
    assert float(rows["mean path length"][0]) == near(80, 0.02)
    assert "The mean path length is an estimate" in output
