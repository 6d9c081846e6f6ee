import itertools

import graphmetry as gm
import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from graphmetry._algorithms import global_scores, resolvent
from graphmetry._algorithms.links import LOCAL_SCORES
from helpers import edge_dict, grid, near, random_graph, star
from test_cli import run


def dense_scores(graph, method, **parameters):
    """By the definitions, in dense algebra."""
    weighted = graph.adjacency().toarray()
    matrix = (weighted > 0) * 1.0 if method in LOCAL_SCORES else weighted
    degrees, identity, top = matrix.sum(axis=1), np.eye(len(matrix)), np.linalg.eigvalsh(matrix)[-1]
    common, products, sums = matrix @ matrix, np.outer(degrees, degrees), np.add.outer(degrees, degrees)

    def series(step):
        total, power = identity + step, step @ step
        for _ in range(14):  # squaring adds only non-negative terms
            total, power = total + total @ power, power @ power
        return total

    def rooted(damping=0.85):
        ranks = (1 - damping) * series(damping * matrix / np.maximum(degrees, 1e-300))
        return ranks + ranks.T

    def lhn(alpha=0.9, steps=None):
        walks = series(alpha / top * matrix) if steps is None else np.linalg.matrix_power(matrix / top, steps)
        return degrees.sum() * top * walks / products

    formulas = {
        "common_neighbors": lambda: common,
        "jaccard": lambda: common / (sums - common),
        "sorensen": lambda: 2 * common / sums,
        "salton": lambda: common / np.sqrt(products),
        "resource_allocation": lambda: matrix / np.maximum(degrees, 1) @ matrix,
        "adamic_adar": lambda: matrix / np.log(np.maximum(degrees, 2)) @ matrix,
        "preferential_attachment": lambda: products,
        "expected_edges": lambda: products / degrees.sum(),
        "katz": lambda beta=0.5 / top: series(beta * matrix),
        "lhn": lhn,
        "rooted_pagerank": rooted,
    }
    with np.errstate(all="ignore"):
        return np.nan_to_num(formulas[method](**parameters), posinf=0) * (1 - identity)


def uneven_graph():
    """Hubs, leaves, a second component and isolated nodes."""
    peer = nx.disjoint_union_all([nx.powerlaw_cluster_graph(90, 2, 0.4, seed=1), nx.star_graph(14), nx.empty_graph(2)])
    nx.set_edge_attributes(peer, {edge: 1 + sum(edge) % 3 for edge in peer.edges}, "weight")
    return gm.as_graph(peer)


@pytest.mark.parametrize(
    ("method", "parameters"),
    [
        *((name, {}) for name in (*LOCAL_SCORES, "katz", "lhn", "rooted_pagerank")),
        ("katz", {"beta": 1e-4}),
        ("lhn", {"steps": 3}),
        ("rooted_pagerank", {"damping": 0.3}),
    ],
)
def test_every_form_equals_dense_algebra(method, parameters):
    graph = uneven_graph()
    expected, is_local = dense_scores(graph, method, **parameters), method in LOCAL_SCORES
    tolerance = 1e-12 if is_local else 1e-4
    pairs = np.array(list(itertools.permutations(range(graph.num_nodes), 2)))
    np.testing.assert_allclose(
        gm.link_scores(graph, pairs, method, **parameters), expected[tuple(pairs.T)], rtol=tolerance
    )
    matrix = gm.similarity_matrix(graph, method, **parameters)
    np.testing.assert_allclose(matrix.toarray() if is_local else matrix, expected, rtol=tolerance)
    is_candidate = graph.adjacency().toarray() + np.eye(graph.num_nodes) == 0
    for k in (1, 7, 500):
        best = gm.predict_links(graph, method, k=k, **parameters).to_pydict()
        ranked = [
            (source, target)
            for source, row in enumerate(expected)
            for target in sorted(
                np.flatnonzero(is_candidate[source]), key=lambda node, row=row: -float(f"{row[node]:.11e}")
            )[:k]
        ]
        np.testing.assert_allclose(best["score"], [expected[pair] for pair in ranked], rtol=tolerance)
        found = list(zip(best["source"], best["target"], strict=True))
        np.testing.assert_allclose(best["score"], [expected[pair] for pair in found], rtol=tolerance)
        assert found == ranked if is_local else all(is_candidate[pair] for pair in found)


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize("way", ["iterate", "factor", "invert"])
@pytest.mark.parametrize(
    ("method", "parameters"), [("katz", {"beta": 0.001}), ("lhn", {"alpha": 0.99}), ("rooted_pagerank", {})]
)
def test_each_solver_keeps_tiny_scores_accurate(monkeypatch, way, method, parameters):
    monkeypatch.setattr(resolvent, "min", lambda *_, **__: way, raising=False)
    graph = gm.as_graph(
        nx.convert_node_labels_to_integers(
            nx.disjoint_union(nx.grid_2d_graph(3, 70), nx.lollipop_graph(9, 50)), ordering="decreasing degree"
        )
    )
    expected = dense_scores(graph, method, **parameters)
    assert expected[expected > 0].min() < 1e-15
    np.testing.assert_allclose(gm.similarity_matrix(graph, method, **parameters), expected, rtol=1e-4)


def test_many_blocks_of_rows(monkeypatch):
    monkeypatch.setattr("graphmetry._algorithms.links._BLOCK_ENTRIES", 1)
    graph = uneven_graph()
    matrix = gm.similarity_matrix(graph, "katz")
    assert np.array_equal(matrix, matrix.T)
    assert matrix == near(dense_scores(graph, "katz"), 1e-6)
    pairs = np.array([(u, (7 * u + 1) % 100) for u in range(100)])
    assert gm.link_scores(graph, pairs, "katz") == near(matrix[tuple(pairs.T)], 1e-6)


def test_a_hub_needs_no_matrix():
    hub = star(300_000)
    best = gm.predict_links(hub, "jaccard", k=2)
    assert (len(best), best["target"][:4].to_pylist()) == (600_000, [2, 3, 1, 3])
    with pytest.raises(MemoryError, match="predict_links"):
        gm.similarity_matrix(hub, "jaccard")


def test_the_node2vec_score_agrees_with_itself_and_predicts(monkeypatch):
    monkeypatch.setattr(global_scores, "_MAX_TRAINING_EDGES", 2000)
    graph, options = (
        gm.as_graph(nx.planted_partition_graph(8, 40, 0.4, 0.002, seed=0)),
        {"dimensions": 16, "length": 20, "seed": 0},
    )
    best = gm.predict_links(graph, "node2vec", k=3, **options)
    assert gm.link_scores(graph, best, "node2vec", **options) == near(best["score"].to_numpy())
    assert gm.evaluate_links(graph, {"node2vec": options}, seed=0)["auc"][0].as_py() > 0.9


@pytest.mark.parametrize("keep_connected", [False, True])
@pytest.mark.parametrize(("nodes", "edges"), [(200, 330), (12, 50)])
def test_a_split_leaks_nothing(nodes, edges, keep_connected):
    graph = gm.as_graph(nx.relabel_nodes(random_graph(nodes, edges, 0, weights=[1, 2]), str))
    split = gm.split_edges(graph, test_fraction=0.3, keep_connected=keep_connected, seed=0)
    positives, negatives = ({tuple(sorted(pair)) for pair in pairs.tolist()} for pairs in split[1:])
    assert len(positives) == len(negatives) == round(0.3 * edges)
    assert edge_dict(split.train) == {
        edge: weight for edge, weight in edge_dict(graph).items() if edge not in positives
    }
    assert positives <= edge_dict(graph).keys()
    assert not any(pair in edge_dict(graph) or pair[0] == pair[1] for pair in negatives)
    assert np.array_equal(split.train.nodes, graph.nodes)
    assert not keep_connected or np.array_equal(gm.connected_components(split.train), gm.connected_components(graph))


def test_every_non_edge_is_equally_likely():
    drawn = np.vstack(
        [gm.split_edges(nx.cycle_graph(6), test_fraction=0.5, seed=seed).negatives for seed in range(600)]
    )
    counts = np.unique(drawn, axis=0, return_counts=True)[1]
    assert (len(counts), np.abs(counts - 200).max() < 50) == (9, True)


def test_a_random_graph_cannot_be_predicted_and_a_clustered_one_can():
    def mean_auc(graph):
        return np.mean(gm.evaluate_links(graph, ["adamic_adar", "katz"], repeats=2, seed=0)["auc"])

    assert abs(mean_auc(random_graph(500, 5000, 0)) - 0.5) < 0.04
    assert mean_auc(nx.watts_strogatz_graph(500, 10, 0.02, seed=0)) > 0.95


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: gm.link_scores([(1, 2)], [(1, 1)], "jaccard"), "node 1 to itself"),
        (lambda: gm.link_scores([(1, 2)], [(1, 3)], "jaccard"), "node 3 is not"),
        (lambda: gm.link_scores([(1, 2)], [(1, 2)], "jacard"), "did you mean 'jaccard'"),
        (lambda: gm.link_scores([(1, 2)], [(1, 2)], "jaccard", beta=1), "no parameter 'beta'"),
        (lambda: gm.link_scores(nx.complete_graph(5), [(1, 2)], "katz", beta=0.25), r"below 0\.25"),
        (lambda: gm.split_edges(nx.complete_graph(9)), "too dense"),
        (lambda: gm.split_edges(nx.path_graph(50), keep_connected=True), "only 0 edges can go"),
        (lambda: gm.split_edges(grid(2)), "none to test"),
    ],
)
def test_bad_requests_are_named(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()


def test_the_command(save):
    edges = save("from,to\nu,a\nu,b\nv,a\nv,b\nv,c\n")
    assert run(
        "links", edges, "--method", "common_neighbors", "-k", 1, "--sources", save("u\n", "ids.txt")
    ).stdout.splitlines()[1:] == ['"u","v",2']
    scored = run(
        "links", edges, "--method", "jaccard", "--pairs", save("Target;Source\nb;a\nc;u\n", "pairs.csv")
    ).stdout
    assert scored.splitlines() == ["source,target,score", '"a","b",1', '"u","c",0']
    compared = run(
        "links", edges, "--compare", "katz,jaccard", "--beta", 0.1, "--test-fraction", 0.4, "--repeats", 2
    ).stdout
    assert [line.split(",")[0] for line in compared.splitlines()] == ["method", *['"katz"', '"jaccard"'] * 2]
    assert gm.link_scores(edges, pa.table({"a": ["u"], "b": ["v"]}), "common_neighbors") == [2]


@pytest.mark.parametrize("method", LOCAL_SCORES[:6])
def test_skipping_busy_neighbours_loses_no_best_link(method):
    ends = (900 * np.random.default_rng(3).random((9000, 2)) ** 3).astype(int)
    graph = gm.as_graph(ends)
    scores = dense_scores(graph, method).round(10)
    scores[(graph.adjacency().toarray() + np.eye(graph.num_nodes)) > 0] = -1
    for k in (1, 2, 5):
        best, targets = gm.predict_links(graph, method, k=k), np.argsort(-scores, kind="stable")[:, :k]
        assert best["target"].to_pylist() == graph.nodes[targets.ravel()].tolist()
        np.testing.assert_allclose(best["score"], np.take_along_axis(scores, targets, 1).ravel(), atol=1e-9)
