import itertools

import graphmetry as gm
import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import scipy.sparse
from helpers import near, random_graph, star
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from test_cli import run


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize("num_classes", [2, 3, 5, 11])
def test_the_relational_classifier_equals_a_dense_solve(num_classes):
    graph = gm.as_graph(random_graph(120, 300, 0, weights=[0.01, 1, 5])).largest_component()
    classes, matrix = np.arange(22) % num_classes, gm.laplacian(graph).toarray()
    result = gm.relational_classification(graph, dict(zip(graph.nodes, classes, strict=False)))
    known = np.eye(num_classes)[classes]
    assert result.probabilities == near(
        np.vstack([known, np.linalg.solve(matrix[22:, 22:], -matrix[22:, :22] @ known)]), 1e-6
    )


def test_a_long_path_reaches_its_fixed_point():
    result = gm.relational_classification(nx.path_graph(3001), {0: "a", 3000: "b"})
    assert result.probabilities[:, 1] == near(np.linspace(0, 1, 3001), 1e-6)


@pytest.mark.parametrize("method", [gm.relational_classification, gm.belief_propagation])
def test_labels_come_in_many_forms_and_unreached_nodes_get_the_frequencies(method):
    graph, labels = [(1, 2), (2, 3), (3, 4), (8, 9)], {4: "b", 1: "a", 2: "a", 3: None}
    columns = {"class": list(labels.values()), "node": list(labels)}
    for form in (labels, pd.Series(labels), pa.table(columns), pd.DataFrame(columns)):
        result = method(graph, form)
        assert (result.classes.tolist(), result.reached.tolist(), result.converged) == (
            ["a", "b"],
            [True] * 4 + [False] * 2,
            True,
        )
        assert result.probabilities[[0, 3, 5]] == near([[1, 0], [0, 1], [2 / 3, 1 / 3]])
    with pytest.raises(ValueError, match="personalized_pagerank"):
        method(graph, {1: "a", 2: "a"})


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize(("num_classes", "size"), [(2, 11), (3, 8), (4, 6), (5, 5)])
@pytest.mark.parametrize("weighted", [False, True])
def test_beliefs_on_trees_equal_brute_force(num_classes, size, weighted):
    generator = np.random.default_rng(size)
    ends = np.array(nx.random_labeled_tree(size, seed=size).edges)
    weights = generator.uniform(0.5, 2, size - 1) if weighted else np.ones(size - 1)
    priors, potential = generator.random((size, num_classes)), generator.random((num_classes,) * 2)
    potential += potential.T
    potential[0, 0], priors[1, 1] = 0, 0
    states = np.array(list(itertools.product(range(num_classes), repeat=size)))
    masses = priors[np.arange(size), states].prod(axis=1) * (
        potential[states[:, ends[:, 0]], states[:, ends[:, 1]]] ** (weights / weights.mean())
    ).prod(axis=1)
    expected = [np.bincount(column, masses) / masses.sum() for column in states.T]
    graph = gm.Graph.from_edges(*ends.T, weights=weights if weighted else None)
    assert gm.belief_propagation(graph, priors=priors, compatibility=potential).probabilities == near(expected)


def test_beliefs_do_not_underflow_at_a_hub():
    labels = {leaf: int(leaf > 20_000) for leaf in range(1, 40_002)}
    assert gm.belief_propagation(star(40_001), labels, compatibility=[[9, 1], [1, 9]]).probabilities[0] == near(
        [0.1, 0.9], 1e-6
    )


def planted(inside, between):
    graph, classes = gm.as_graph(nx.planted_partition_graph(2, 300, inside, between, seed=0)), np.repeat([0, 1], 300)
    return graph, classes, {node: classes[node] for node in range(0, 600, 4)}


@pytest.mark.parametrize(("inside", "between"), [(0.03, 0.003), (0.003, 0.03)])
def test_the_potential_is_learned_whether_like_or_unlike_nodes_link(inside, between):
    graph, classes, labels = planted(inside, between)
    assert np.mean(gm.belief_propagation(graph, labels).predicted == classes) > 0.97


def test_beliefs_that_cycle_say_so():
    with pytest.warns(UserWarning, match="did not converge"):
        result = gm.belief_propagation(
            nx.complete_graph(12), priors=[[0.6, 0.4]] * 12, compatibility=[[1, 50], [50, 1]]
        )
    assert not result.converged


@pytest.mark.parametrize("estimator", [None, LinearSVC(), RandomForestClassifier(20)], ids=str)
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_matrix, pd.DataFrame])
@pytest.mark.filterwarnings("ignore:the classification did not converge")
def test_links_improve_on_features_alone(estimator, form):
    graph, classes, labels = planted(0.04, 0.003)
    features = classes[:, None] + np.random.default_rng(0).normal(0, 1.2, (600, 3))
    alone = LogisticRegression().fit(features[::4], classes[::4]).score(features, classes)
    results = [
        gm.iterative_classification(graph, form(features), labels, estimator=estimator, seed=0) for _ in range(2)
    ]
    assert np.mean(results[0].predicted == classes) > 0.93 > 0.85 > alone
    assert np.array_equal(results[0].probabilities, results[1].probabilities)


@pytest.mark.parametrize(
    "method",
    [
        gm.relational_classification,
        gm.belief_propagation,
        lambda graph, labels, **options: gm.iterative_classification(graph, np.arange(600) % 7, labels, **options),
    ],
)
@pytest.mark.filterwarnings("ignore:the classification did not converge")
def test_an_out_of_fold_score_ignores_the_nodes_own_label(method):
    graph, _, labels = planted(0.03, 0.003)
    before, after = (method(graph, labels | {8: label}, folds=4, seed=0).probabilities for label in (0, 1))
    assert np.array_equal(before[8], after[8])
    assert not np.array_equal(before, after)


@pytest.mark.parametrize("method", ["relational", "belief", "iterative"])
def test_the_command(save, method):
    edges = save("".join(f"{u} {v}\n" for u, v in nx.barbell_graph(10, 0).edges))
    labels = save(
        "id,club\n" + "".join(f"{node},{'=A1' if node < 10 else 'chess'}\n" for node in range(1, 19)), "labels.csv"
    )
    features = ["--features", save("".join(f"{node}\t{node // 10}\n" for node in range(20)), "features.tsv")] * (
        method == "iterative"
    )
    result = run("classify", edges, "--labels", labels, "--method", method, *features, "--seed", 0)
    lines = result.stdout.splitlines()
    assert lines[0] == "node,predicted,known,reached,probability_=A1,probability_chess"
    assert (lines[1].startswith('0,"\'=A1",false,true,'), lines[20].startswith('19,"chess",false')) == (True, True)
    assert "accuracy: 1.0000 on 18 labelled nodes" in result.stderr


@pytest.mark.parametrize("seed", range(3))
def test_few_labels_do_not_let_one_class_flood_the_graph(seed):
    sizes, random = [400] * 6, np.random.default_rng(seed)
    blocks = nx.stochastic_block_model(sizes, 0.0004 + 0.02 * np.eye(6), seed=seed)
    truth, graph = np.repeat(np.arange(6), sizes), gm.as_graph(nx.to_scipy_sparse_array(blocks, nodelist=range(2400)))
    labels = {node: truth[node] for node in random.choice(2400, 100, replace=False).tolist()}
    assert np.mean(gm.belief_propagation(graph, labels).predicted == truth) > 0.7


@pytest.mark.parametrize(("size", "decades"), [(100, 2), (500, 3), (100, 4), (100, 5), (100, 9)])
def test_uneven_weights_give_the_fixed_point_or_an_error(size, decades):
    """Along a path, the shares follow the resistances."""
    weights = 10 ** np.random.default_rng(0).uniform(-decades, decades, size - 1)
    graph = gm.Graph.from_edges(np.arange(size - 1), np.arange(1, size), weights=weights)
    if decades > 4:
        with pytest.raises(gm.ConvergenceError, match="range of the weights"):
            gm.relational_classification(graph, {0: 0, size - 1: 1})
    else:
        shares = gm.relational_classification(graph, {0: 0, size - 1: 1}).probabilities[1:, 1]
        np.testing.assert_allclose(shares, np.cumsum(1 / weights) / np.sum(1 / weights), atol=1e-4)


def test_a_regressor_is_refused():
    from sklearn.svm import SVR

    with pytest.raises(TypeError, match="SVR is a regressor"):
        gm.iterative_classification([(1, 2), (2, 3)], np.eye(3), {1: "a", 3: "b"}, estimator=SVR())
