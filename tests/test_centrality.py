import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from helpers import grid, in_order, near, random_graph, star

SHAPES = [(30, 20), (60, 150), (40, 500), (2500, 15000)]


@pytest.mark.parametrize(("nodes", "edges"), SHAPES)
def test_counts_equal_networkx(nodes, edges):
    peer = random_graph(nodes, edges, nodes, weights=[1, 2.5])
    assert gm.degree(peer).tolist() == in_order(peer, peer.degree)
    assert gm.degree(peer, weighted=True) == near(in_order(peer, peer.degree(weight="weight")))
    assert gm.triangles(peer).tolist() == in_order(peer, nx.triangles(peer))
    assert gm.core_number(peer).tolist() == in_order(peer, nx.core_number(peer))
    assert gm.clustering_coefficient(peer) == near(in_order(peer, nx.clustering(peer)))
    assert gm.average_clustering(peer) == pytest.approx(nx.average_clustering(peer))


def test_directed_degrees():
    peer = random_graph(50, 400, 0, directed=True, weights=[1, 2.5])
    for direction, view in (("in", peer.in_degree), ("out", peer.out_degree), ("all", peer.degree)):
        assert gm.degree(peer, direction=direction).tolist() == in_order(peer, view)
        assert gm.degree(peer, direction=direction, weighted=True) == near(in_order(peer, view(weight="weight")))


@pytest.mark.parametrize("strong", [False, True])
@pytest.mark.parametrize(("nodes", "edges"), [(40, 50), (300, 400), (20_000, 25_000)])
def test_components_are_numbered_by_size_and_then_by_first_node(nodes, edges, strong):
    peer = random_graph(nodes, edges, 1, directed=True)
    found = nx.strongly_connected_components(peer) if strong else nx.weakly_connected_components(peer)
    expected = np.empty(nodes, dtype=int)
    for label, members in enumerate(sorted(found, key=lambda members: (-len(members), min(members)))):
        expected[list(members)] = label
    assert np.array_equal(gm.connected_components(peer, strong=strong), expected)


def test_a_long_cycle_overflows_no_stack():
    ring = gm.Graph.from_edges(np.arange(500_000), np.roll(np.arange(500_000), 1), directed=True)
    assert not gm.connected_components(ring, strong=True).any()


def projected_ones(graph):
    values, vectors = np.linalg.eigh(gm.as_graph(graph).adjacency().toarray())
    top = vectors[:, values > values[-1] * (1 - 1e-10)]
    projection = top @ top.sum(axis=0)
    return projection / np.linalg.norm(projection)


@pytest.mark.parametrize(
    "graph",
    [
        *(
            random_graph(nodes, edges, seed, weights=weights)
            for seed, (nodes, edges) in enumerate(SHAPES[:3])
            for weights in (None, [0.1, 1, 30])
        ),
        nx.path_graph(700),
        nx.grid_2d_graph(20, 31),
        nx.barbell_graph(10, 40),
        nx.disjoint_union_all([nx.star_graph(4), nx.cycle_graph(7), nx.path_graph(30), nx.complete_graph(3)]),
    ],
)
def test_eigenvector_equals_dense_algebra(graph):
    assert gm.eigenvector_centrality(graph) == near(projected_ones(graph), 1e-7)


def test_eigenvector_of_a_large_grid_has_its_closed_form():
    wave = np.sin(np.pi * np.arange(1, 201) / 201)
    expected = np.outer(wave, wave).ravel()
    assert gm.eigenvector_centrality(grid(200)) == near(expected / np.linalg.norm(expected), 1e-8)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_the_unit_of_the_weights_does_not_matter(unit):
    plain = gm.as_graph(random_graph(40, 70, 0, weights=[1, 2, 9]))
    scaled = gm.as_graph(plain.adjacency() * unit)
    assert gm.eigenvector_centrality(scaled) == near(gm.eigenvector_centrality(plain))
    assert gm.pagerank(scaled) == near(gm.pagerank(plain))


def solved_pagerank(graph, damping, restart):
    matrix = gm.as_graph(graph).adjacency().toarray()
    strengths = matrix.sum(axis=1, keepdims=True)
    steps = np.where(strengths > 0, matrix / np.where(strengths > 0, strengths, 1), restart)
    return np.linalg.solve(np.eye(len(matrix)) - damping * steps.T, (1 - damping) * restart)


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weights", [None, [1e-3, 1, 50]])
@pytest.mark.parametrize("damping", [0, 0.85, 0.995])
def test_pagerank_equals_a_dense_solve(directed, weights, damping):
    peer = random_graph(80, 110, 3, directed=directed, weights=weights)
    assert gm.pagerank(peer, damping=damping) == near(solved_pagerank(peer, damping, np.full(80, 1 / 80)), 1e-8)
    sets = [list(range(start, 80, step)) for start, step in zip(range(11), range(7, 90, 8), strict=True)]
    ranks = gm.personalized_pagerank(peer, sets, damping=damping)
    for column, members in zip(ranks.T, sets, strict=True):
        assert column == near(solved_pagerank(peer, damping, np.isin(np.arange(80), members) / len(members)), 1e-8)


@pytest.mark.parametrize("damping", [0.5, 0.85, 0.999])
@pytest.mark.parametrize("shape", [nx.path_graph, nx.cycle_graph, nx.star_graph, nx.empty_graph, nx.binomial_tree])
def test_pagerank_on_arcs_where_krylov_methods_stall(shape, damping):
    plain = shape(9 if shape is nx.binomial_tree else 500)
    peer = nx.DiGraph()
    peer.add_nodes_from(plain)
    peer.add_edges_from([*nx.utils.pairwise(plain, cyclic=True)] if shape is nx.cycle_graph else plain.edges)
    sets, size = [[0], [len(peer) - 1], [3, 3, 7], list(peer)], len(peer)
    for column, members in zip(gm.personalized_pagerank(peer, sets, damping=damping).T, sets, strict=True):
        expected = solved_pagerank(peer, damping, np.isin(np.arange(size), members) / len(set(members)))
        assert np.abs(column - expected).sum() <= 2e-11 / (1 - damping)
    assert np.abs(gm.pagerank(peer, damping=damping) - expected).sum() <= 2e-11 / (1 - damping)


def test_a_damping_near_1_takes_only_as_long_as_the_graph_needs():
    ranks = gm.pagerank(gm.Graph.from_edges(range(299), range(1, 300), directed=True), damping=1 - 1e-12)
    assert ranks == near(np.arange(1, 301) / (150 * 301), 1e-7)


def test_pagerank_equals_networkx():
    peer = random_graph(3000, 9000, 0, directed=True, weights=[1, 4])
    assert gm.pagerank(peer) == near(in_order(peer, nx.pagerank(peer, tol=1e-15, max_iter=500)), 1e-10)


def test_pagerank_is_as_accurate_among_a_million_isolated_nodes():
    ranks = gm.pagerank(gm.Graph.from_edges([0, 1], [1, 2], nodes=range(1_000_000), directed=True))
    assert ranks[:3] / ranks[0] == near([1, 1.85, 1 + 0.85 * 1.85], 1e-4)


def test_personalization_comes_in_many_forms():
    graph = gm.as_graph([("a", "b"), ("b", "c")])
    expected = solved_pagerank(graph, 0.85, np.array([0.75, 0, 0.25]))
    table = {"node": ["c", "a"], "value": [1, 3]}
    for form in ([3, 0, 1], {"c": 1, "a": 3}, pd.Series({"c": 1, "a": 3}), pa.table(table), pd.DataFrame(table)):
        assert gm.pagerank(graph, personalization=form) == near(expected)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"damping": 1}, "below 1"),
        ({"personalization": {"z": 1}}, "'z' is not in the graph"),
        ({"personalization": [1, 2, 3]}, "3 values for 2 nodes"),
        ({"personalization": [0, 0]}, "not all 0"),
        ({"personalization": [1, -1]}, "at least 0"),
    ],
)
def test_bad_pagerank_options(options, message):
    with pytest.raises(ValueError, match=message):
        gm.pagerank([("a", "b")], **options)


def test_a_bare_id_is_no_source_set():
    with pytest.raises(TypeError, match="put a single one in a list"):
        gm.personalized_pagerank([("a", "b")], ["ab"])


@pytest.mark.parametrize("directed", [False, True])
def test_walk_counts_equal_matrix_powers(directed):
    peer = random_graph(30, 90, 0, directed=directed, weights=[1, 0.5])
    matrix = nx.to_numpy_array(peer)
    assert gm.walk_counts(peer, 5) == near(
        np.column_stack([np.linalg.matrix_power(matrix, t).sum(axis=1) for t in range(1, 6)])
    )


def test_too_many_walks_are_an_error():
    with pytest.raises(OverflowError, match="fewer steps"):
        gm.walk_counts(star(100), 400)
