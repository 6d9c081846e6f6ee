import itertools

import graphmetry as gm
import networkx as nx
import numpy as np
import pyarrow.parquet as pq
import pytest
import scipy.stats
from gensim.models import KeyedVectors
from graphmetry import _progress
from helpers import random_graph, star
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from test_cli import EXAMPLE, run

BIASES = [1e-3, 0.5, 1, 3, 1e3]


def with_hub(directed, weights):
    """Dense enough for common neighbours, with a hub, a leaf and, if directed, a dead end."""
    graph = random_graph(12, 45 if directed else 24, 3, directed=directed, weights=weights)
    extra = [(0, node) for node in range(1, 30)] + [(node, 0) for node in range(8, 28)]
    graph.add_edges_from(
        [edge for edge in extra if not graph.has_edge(*edge)], **({"weight": weights[1]} if weights else {})
    )
    return gm.as_graph(graph)


def chi_square(graph, walks, p, q):
    """The p-value of the counts of (t, v, x) against the definition of a step."""
    matrix, size = graph.adjacency().toarray(), graph.num_nodes
    bias = np.where(np.eye(size), 1 / p, np.where(matrix > 0, 1, 1 / q))
    masses = bias[:, None, :] * matrix[None, :, :]
    t, v, x = (walks[:, start : walks.shape[1] - 2 + start][walks[:, 2:] >= 0] for start in range(3))
    counts = np.bincount((t * size + v) * size + x, minlength=size**3).reshape(masses.shape)
    assert not counts[masses == 0].any()
    expected = masses / np.maximum(masses.sum(axis=2, keepdims=True), 1e-300) * counts.sum(axis=2, keepdims=True)
    common = expected >= 5
    observed, expected = (np.r_[values[common], values[~common].sum() + 1] for values in (counts, expected))
    return scipy.stats.chi2.sf(((observed - expected) ** 2 / expected).sum(), len(expected) - common.any(axis=2).sum())


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weights", [None, [0.1, 1, 6]])
def test_steps_follow_their_definition(directed, weights):
    graph = with_hub(directed, weights)
    for p, q in itertools.product(BIASES, repeat=2):
        assert (
            chi_square(graph, gm.random_walks(graph, length=12, walks_per_node=1500, p=p, q=q, seed=0), p, q) > 1e-5
        ), (p, q)


@pytest.mark.usefixtures("every_simd_level")
def test_the_chi_square_test_can_tell():
    graph = with_hub(False, None)
    walks = gm.random_walks(graph, length=12, walks_per_node=1500, p=2, q=0.5, seed=0)
    assert (
        chi_square(graph, walks, 2, 0.5)
        > 1e-5
        > max(chi_square(graph, walks, 2, 0.55), chi_square(graph, walks, 2.2, 0.5))
    )


def test_first_steps_follow_the_weights():
    weights = np.random.default_rng(0).lognormal(size=200)
    graph = gm.Graph.from_edges([0] * 200, range(1, 201), weights=weights)
    steps = gm.random_walks(graph, length=2, walks_per_node=400_000, p=9, q=9, starts=[0], seed=0)[:, 1]
    assert scipy.stats.chisquare(np.bincount(steps)[1:], 400_000 * weights / weights.sum()).pvalue > 1e-4


def test_common_neighbours_are_known_in_long_rows():
    graph = gm.as_graph(random_graph(1500, 300_000, 0))
    matrix = graph.adjacency().toarray() > 0
    for q, stays_near in ((1e12, True), (1e-12, False)):
        walks = gm.random_walks(graph, length=30, walks_per_node=2, p=1e24, q=q, seed=0)
        assert (matrix[walks[:, :-2], walks[:, 2:]] == stays_near).all()


@pytest.mark.parametrize(("p", "q"), [(1e9, 1e6), (1e-9, 1), (1e9, 1e-9)])
def test_extreme_biases_at_a_hub(p, q):
    walks = gm.random_walks(star(200_000), length=6, walks_per_node=1, p=p, q=q, seed=0)[1:]
    assert (walks[:, 1::2] == 0).all()
    assert np.mean(walks[:, 0] == walks[:, 2]) == pytest.approx(float(p < 1), abs=1e-3)


def test_rows_dead_ends_and_seeds():
    path = gm.Graph.from_edges(["a", "b"], ["b", "c"], directed=True)
    assert gm.random_walks(path, length=3, walks_per_node=2, starts=["b", "a"]).tolist() == [[1, 2, -1], [0, 1, 2]] * 2
    assert gm.random_walks(nx.complete_graph(9), length=8, walks_per_node=1, p=2, q=3, starts=[0], seed=1).tolist() == [
        [0, 3, 2, 6, 1, 0, 4, 5]
    ]
    assert not np.array_equal(gm.random_walks(nx.complete_graph(9)), gm.random_walks(nx.complete_graph(9)))


def planted(size=400):
    return nx.planted_partition_graph(4, size, 12 / size, 1 / size, seed=0), np.repeat(range(4), size)


@pytest.mark.usefixtures("every_simd_level")
@pytest.mark.parametrize(
    "options",
    [{"dimensions": 7}, {"dimensions": 50, "negatives": 13, "window": 3}, {"dimensions": 16, "negatives": 1, "q": 2}],
)
def test_vectors_reveal_planted_groups(options):
    graph, groups = planted()
    vectors = gm.node2vec(graph, length=30, seed=0, **options)
    assert (vectors.shape, vectors.dtype) == ((1600, options["dimensions"]), np.float32)
    assert cross_val_score(LogisticRegression(), vectors, groups, cv=2).mean() > 0.97


@pytest.mark.parametrize(
    "graph",
    [nx.path_graph(2), nx.karate_club_graph(), star(20), star(20_000), nx.complete_bipartite_graph(3, 6000)],
    ids=str,
)
def test_training_is_stable_where_every_walk_meets_the_same_rows(graph):
    assert np.linalg.norm(gm.deepwalk(graph, dimensions=32, walks_per_node=4, seed=0), axis=1).max() < 15


def test_a_warm_start_stays_near_its_vectors():
    graph, _ = planted(100)
    old = gm.node2vec(graph, dimensions=32, seed=0)
    initial = [*range(399, 0, -1), "gone"], np.vstack([old[:0:-1], old[:1]])
    assert np.array_equal(gm.node2vec(graph, dimensions=32, epochs=0, initial=initial)[1:], old[1:])

    def likeness(new):
        return np.mean((old * new).sum(axis=1) / np.linalg.norm(old, axis=1) / np.linalg.norm(new, axis=1))

    assert (
        likeness(gm.node2vec(graph, dimensions=32, initial=initial, seed=1))
        > 0.8
        > 0.4
        > likeness(gm.node2vec(graph, dimensions=32, seed=1))
    )
    with pytest.raises(ValueError, match=r"shape \(400, 128\)"):
        gm.node2vec(graph, initial=initial)


def test_progress_shows_the_loss(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_QUIET_SECONDS", 0)
    with gm.config(progress=True, threads=1):
        gm.node2vec(planted()[0])
    assert " left, loss " in capsys.readouterr().err


def test_the_feature_and_the_command(tmp_path, save):
    graph = gm.read(EXAMPLE)
    expected = gm.node2vec(graph, seed=3)
    table = gm.node_features(graph, "node2vec", seed=3)
    assert np.array_equal(np.column_stack(table.columns[1:]), expected)
    for name in ("a.parquet", "a.npy", "a.txt", "a.csv"):
        run("embed", EXAMPLE, "--seed", 3, "-o", tmp_path / name)
    assert pq.read_table(tmp_path / "a.parquet").equals(table)
    assert np.array_equal(np.load(tmp_path / "a.npy"), expected)
    assert np.array_equal(KeyedVectors.load_word2vec_format(tmp_path / "a.txt")[graph.nodes.tolist()], expected)
    for name in ("a.parquet", "a.txt", "a.csv"):
        run("embed", EXAMPLE, "--seed", 4, "--initial", tmp_path / name, "-o", tmp_path / "b.npy")
        assert np.array_equal(np.load(tmp_path / "b.npy"), gm.node2vec(graph, seed=4, initial=(graph.nodes, expected)))
    assert "'Al B', which has a blank" in run("embed", save("from,to\nAl B,c\n"), "-o", tmp_path / "c.txt").stderr


@pytest.mark.parametrize(
    "options", [{"p": 0}, {"q": float("nan")}, {"length": 0}, {"dimensions": 0}, {"window": 0}, {"seed": -1}]
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=f"^{next(iter(options))} must"):
        gm.node2vec([(1, 2)], **options)
