import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import grid, near, random_graph, star
from test_kernels import labelled_graphs

KINDS = ["unnormalized", "symmetric", "random_walk"]
BARBELL = [("a", "b"), ("b", "c"), ("a", "c"), ("c", "d"), ("d", "e"), ("e", "f"), ("d", "f")]
GRAPHS = {
    "social": nx.powerlaw_cluster_graph(700, 3, 0.3, seed=0),
    "weighted": random_graph(600, 2000, 0, weights=[0.01, 1, 30]),
    "hypercube": nx.hypercube_graph(9),
    "star": nx.star_graph(500),
    "clique": nx.complete_graph(400),
    "tree": nx.balanced_tree(3, 5),
    "lollipop": nx.lollipop_graph(60, 600),
    "pieces": nx.disjoint_union_all(
        [nx.cycle_graph(400), nx.empty_graph(2), nx.grid_2d_graph(20, 20), nx.path_graph(3)]
    ),
}


def test_matrices_equal_networkx():
    peer = random_graph(30, 40, 0, weights=[1, 2.5])
    plain, degrees = nx.laplacian_matrix(peer).toarray(), gm.degree(peer, weighted=True)
    assert 0 in degrees
    assert gm.laplacian(peer).toarray() == near(plain)
    assert gm.laplacian(peer, "symmetric").toarray() == near(nx.normalized_laplacian_matrix(peer).toarray())
    assert degrees[:, None] * gm.laplacian(peer, "random_walk").toarray() == near(plain)
    assert gm.transition_matrix(peer).toarray() + gm.laplacian(peer, "random_walk") == near(np.diag(degrees > 0))
    assert (gm.incidence_matrix(peer).T @ gm.incidence_matrix(peer)).toarray() == near(plain)


def assert_eigenpairs(graph, kind, expected, tol):
    values, vectors = gm.laplacian_eigenpairs(graph, len(expected), kind=kind, tol=tol)
    assert values == pytest.approx(expected, rel=1e-3, abs=1e-12)
    assert np.linalg.norm(gm.laplacian(graph, kind) @ vectors - vectors * values, axis=0).max() <= tol
    assert np.linalg.norm(vectors, axis=0) == near(np.ones(len(expected)))
    assert np.linalg.svd(vectors, compute_uv=False).min() > 0.01


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", GRAPHS)
def test_eigenpairs_equal_dense_algebra(name, kind):
    graph = gm.as_graph(GRAPHS[name])
    expected = np.linalg.eigvalsh(
        gm.laplacian(graph, "unnormalized" if kind == "unnormalized" else "symmetric").toarray()
    )
    for k, tol in ((2, 1e-6), (12, 1e-10)):
        assert_eigenpairs(graph, kind, expected[:k], tol)


@pytest.mark.usefixtures("every_simd_level")
def test_large_graphs_with_closed_forms():
    path = 4 * np.sin(np.pi * np.arange(100) / 200) ** 2
    assert_eigenpairs(grid(100), "unnormalized", np.sort(np.add.outer(path, path).ravel())[:20], 1e-8)
    assert_eigenpairs(star(5000), "symmetric", [0, 1, 1], 1e-6)


def test_eigenvalues_far_below_the_tolerance():
    size = 100_000
    ring = gm.Graph.from_edges(range(size), np.roll(range(size), 1))
    values = gm.laplacian_eigenpairs(ring, 5).values
    assert values == pytest.approx(4 * np.sin(np.pi * np.array([0, 1, 1, 2, 2]) / size) ** 2, rel=1e-3, abs=0)


def test_a_tolerance_out_of_reach_is_an_error():
    for graph in (nx.path_graph(9), GRAPHS["social"]):
        with pytest.raises(gm.ConvergenceError, match="larger tol"):
            gm.laplacian_eigenpairs(graph, 3, tol=1e-30)


def test_cuts_equal_networkx():
    peer = random_graph(40, 150, 1, weights=[1, 2.5])
    side, parts = set(range(13)), np.arange(40) % 3
    halves = {node: "in" if node in side else "out" for node in peer}
    cut = nx.cut_size(peer, side, weight="weight")
    assert [gm.cut_size(peer, halves), gm.ratio_cut(peer, halves)] == near([cut, (cut / 13 + cut / 27) / 2])
    assert gm.normalized_cut(peer, halves) == near(nx.normalized_cut_size(peer, side, weight="weight") / 2)
    for ours, theirs in ((gm.volume, nx.volume), (gm.conductance, nx.conductance), (gm.expansion, nx.edge_expansion)):
        assert ours(peer, side) == near(theirs(peer, side, weight="weight"))
    groups = [np.flatnonzero(parts == part) for part in range(3)]
    assert gm.modularity(peer, parts, resolution=1.5) == near(nx.community.modularity(peer, groups, resolution=1.5))


@pytest.mark.parametrize("objective", ["normalized_cut", "ratio_cut", "conductance"])
def test_the_sweep_finds_the_best_threshold(objective):
    graph = gm.as_graph(random_graph(40, 150, 1, weights=[1, 2.5]))
    vector = gm.fiedler_vector(graph, kind="unnormalized" if objective == "ratio_cut" else "random_walk")

    def value(mask):
        return (
            gm.conductance(graph, graph.nodes[mask])
            if objective == "conductance"
            else getattr(gm, objective)(graph, mask)
        )

    assert value(gm.spectral_bisection(graph, objective=objective) == 0) == near(
        min(value(vector > cut) for cut in np.sort(vector)[:-1])
    )
    assert value(gm.spectral_bisection(graph, objective=objective, sweep=False) == 0) == near(value(vector > 0))


def test_clusters_of_planted_and_disconnected_graphs():
    planted = nx.planted_partition_graph(4, 100, 0.2, 0.005, seed=0)
    assert np.array_equal(gm.spectral_clustering(planted, 4, seed=0), np.repeat(range(4), 100))
    pieces = nx.disjoint_union(nx.path_graph(3), nx.path_graph(4))
    assert (
        gm.spectral_bisection(pieces).tolist()
        == gm.spectral_bisection(pieces, sweep=False).tolist()
        == [1] * 3 + [0] * 4
    )
    assert [gm.algebraic_connectivity(pieces), gm.algebraic_connectivity(BARBELL)] == near([0, (5 - 17**0.5) / 2])


def test_encodings_equal_dense_algebra():
    graphs = [*labelled_graphs(40), random_graph(350, 2000, 0, weights=[1, 2])]
    batch = gm.GraphBatch(graphs)
    encoding, returns = gm.laplacian_encoding(batch, 4), gm.return_probabilities(batch, 3)
    for index, graph in enumerate(graphs):
        rows, matrix = slice(*batch.offsets[index : index + 2]), gm.laplacian(graph, "symmetric").toarray()
        values, vectors, mask = encoding.values[index], encoding.vectors[rows], encoding.mask[index]
        assert values[mask] == near(np.linalg.eigvalsh(matrix)[1:5], 1e-6)
        assert matrix @ vectors == near(vectors * values, 1e-6)
        assert vectors.T @ vectors == near(np.diag(mask))
        steps = gm.transition_matrix(graph).toarray()
        assert returns[rows] == near(np.column_stack([np.linalg.matrix_power(steps, t).diagonal() for t in (1, 2, 3)]))


@pytest.mark.parametrize("unit", [1e8, 1e12, 1e100])
def test_large_weights_only_scale_the_spectrum(unit):
    matrix = nx.to_scipy_sparse_array(nx.karate_club_graph())
    assert gm.algebraic_connectivity(matrix * unit) == pytest.approx(unit * gm.algebraic_connectivity(matrix))
    np.testing.assert_allclose(gm.fiedler_vector(matrix * unit), gm.fiedler_vector(matrix), atol=1e-9)


def test_masks_and_sets_are_not_taken_for_ids_and_labels():
    with pytest.raises(TypeError, match="not a mask"):
        gm.volume([(0, 1), (1, 2)], [True, False, True])
    with pytest.raises(TypeError, match="not sets of nodes"):
        gm.modularity([(0, 1), (1, 2)], [{0, 1}, {2}])


@pytest.mark.parametrize("name", GRAPHS)
def test_the_solver_for_hubs_equals_dense_algebra(monkeypatch, name):
    monkeypatch.setattr("graphmetry._algorithms.eigensolver._HUB_STRETCH", 0)
    graph = gm.as_graph(GRAPHS[name])
    expected = np.linalg.eigvalsh(gm.laplacian(graph).toarray())
    for k, tol in ((2, 1e-6), (12, 1e-10)):
        assert_eigenpairs(graph, "unnormalized", expected[:k], tol)
