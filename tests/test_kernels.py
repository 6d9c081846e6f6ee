"""Each kernel against a naive implementation, on random labelled graphs."""

import itertools
import math
import pickle
from collections import Counter
from pathlib import Path

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from helpers import near, random_graph
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC


def labelled_graphs(count, *, most=9, directed=False, seed=0):
    generator, graphs = np.random.default_rng(seed), []
    for index in range(count):
        nodes = int(generator.integers(most + 1))
        edges = int(generator.integers(min(2 * nodes, math.comb(nodes, 2)) + 1))
        graph = random_graph(nodes, edges, seed + index, directed=directed, weights=[0.5, 1, 2])
        nx.set_node_attributes(graph, {node: str(generator.choice(["C", "C", "N", "O"])) for node in graph}, "label")
        nx.set_edge_attributes(graph, {edge: int(generator.integers(2)) for edge in graph.edges}, "label")
        graphs.append(graph)
    return graphs


GRAPHS, UNSEEN = labelled_graphs(14), labelled_graphs(5, seed=99)


def colorings(graph, rounds, *, edge_labels=True, initial="label"):
    """Colours as nested tuples, which cannot collide."""
    colors = dict(graph.degree if initial == "degree" else graph.nodes(data="label"))
    for _ in range(rounds + 1):
        yield colors
        sides = (graph.succ, graph.pred) if graph.is_directed() else (graph.adj,)
        colors = {
            node: (
                colors[node],
                *(
                    tuple(sorted((colors[other], edge["label"] * edge_labels) for other, edge in side[node].items()))
                    for side in sides
                ),
            )
            for node in graph
        }


def pair(graph, colors, u, v):
    return (colors[u], colors[v]) if graph.is_directed() else tuple(sorted((colors[u], colors[v])))


def base_counts(base, graph, colors, edge_labels=True):
    if base == "edge":
        return Counter((pair(graph, colors, u, v), label * edge_labels) for u, v, label in graph.edges(data="label"))
    if base == "shortest_path":
        lengths = nx.all_pairs_shortest_path_length(graph)
        return Counter(
            (pair(graph, colors, u, v), hops)
            for u, row in lengths
            for v, hops in row.items()
            if (u != v if graph.is_directed() else u < v)
        )
    return Counter(colors.values())


def dot(a, b):
    return sum(count * b[key] for key, count in a.items())


def assert_equals_kernel(transformer, describe, kernel, graphs=GRAPHS, unseen=UNSEEN):
    """Raw and normalised, on the graphs of `fit` and on others."""
    described = [describe(graph) for graph in graphs + unseen]
    expected = np.array([[kernel(a, b) for b in described] for a in described], dtype=float)
    lengths = np.sqrt(np.where(expected.diagonal() > 0, expected.diagonal(), 1))
    for normalize in (False, True):
        fitted = clone(transformer).set_params(normalize=normalize)
        rows = fitted.fit_transform(graphs)
        assert (rows != fitted.transform(graphs)).nnz == 0
        assert (rows.indices.dtype, rows.has_canonical_format) == (np.int32, True)
        assert len(set(fitted.get_feature_names_out())) == rows.shape[1]
        found = gm.gram(pickle.loads(pickle.dumps(fitted)).transform(graphs + unseen), rows)
        assert found == near((expected / np.outer(lengths, lengths) if normalize else expected)[:, : len(graphs)])


@pytest.mark.parametrize("base", ["subtree", "edge", "shortest_path", "optimal_assignment"])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("options", [{}, {"edge_labels": False}, {"initial": "degree"}])
def test_weisfeiler_lehman(base, directed, options):
    weights = [2, 0.5, 0, 1]

    def describe(graph):
        return [
            base_counts(base, graph, colors, options.get("edge_labels", True))
            for colors in colorings(graph, 3, **options)
        ]

    def kernel(a, b):
        return sum(
            weight * ((x & y).total() if base == "optimal_assignment" else dot(x, y))
            for weight, x, y in zip(weights, a, b, strict=True)
        )

    graphs = labelled_graphs(19, directed=directed)
    assert_equals_kernel(gm.WeisfeilerLehman(3, base, weights, **options), describe, kernel, graphs[:14], graphs[14:])


def test_any_transformer_can_be_the_base():
    def describe(graph):
        return [base_counts("shortest_path", graph, colors) for colors in colorings(graph, 2)]

    assert_equals_kernel(
        gm.WeisfeilerLehman(2, gm.ShortestPath(), [1, 2, 3]),
        describe,
        lambda a, b: sum(np.multiply([1, 2, 3], list(map(dot, a, b)))),
    )


@pytest.mark.usefixtures("every_simd_level")
def test_shortest_path_on_graphs_of_several_batches_of_sources():
    graphs = labelled_graphs(5, most=200)
    assert_equals_kernel(
        gm.ShortestPath(),
        lambda graph: base_counts("shortest_path", graph, dict(graph.nodes(data="label"))),
        dot,
        graphs,
    )


@pytest.mark.parametrize(
    ("statistic", "bins", "values"),
    [
        ("label", None, lambda graph: dict(graph.nodes(data="label")).values()),
        ("degree", None, lambda graph: dict(graph.degree).values()),
        ("orbit_3", None, lambda graph: nx.triangles(graph).values()),
        ("clustering", [0.1, 0.4, 0.9], lambda graph: [value >= 0.4 for value in nx.clustering(graph).values()]),
    ],
)
def test_bag_of_nodes(statistic, bins, values):
    assert_equals_kernel(gm.BagOfNodes(statistic, bins), lambda graph: Counter(values(graph)), dot)


def walks(graph, length):
    found = [[node] for node in graph]
    for _ in range(length - 1):
        found = [[*walk, node] for walk in found for node in graph[walk[-1]]]
    return found


def sequences(graph, length):
    def sequence(walk):
        return *(graph.nodes[node]["label"] for node in walk), *(
            graph.edges[edge]["label"] for edge in itertools.pairwise(walk)
        )

    return Counter(map(sequence, walks(graph, length)))


@pytest.mark.parametrize("length", [1, 2, 4])
def test_walk_sequences(length):
    assert_equals_kernel(gm.WalkSequences(length), lambda graph: sequences(graph, length), dot)


def product_walks(a, b, decay, steps, *, labels):
    """By dense algebra on the product graph."""
    pairs = [(u, v) for u in a for v in b if not labels or a.nodes[u]["label"] == b.nodes[v]["label"]]

    def is_joined(u, v, x, y):
        return (
            a.has_edge(u, x) and b.has_edge(v, y) and (not labels or a.edges[u, x]["label"] == b.edges[v, y]["label"])
        )

    step = decay * np.array([[is_joined(*first, *second) for second in pairs] for first in pairs]).reshape(
        len(pairs), len(pairs)
    )
    if steps is None:
        return np.linalg.inv(np.eye(len(pairs)) - step).sum()
    return sum(np.linalg.matrix_power(step, length).sum() for length in range(steps + 1))


@pytest.mark.parametrize(("decay", "steps"), [(0.04, None), (0.7, 3)])
def test_random_walk_kernels(decay, steps):
    graphs = GRAPHS[:8]
    assert_equals_kernel(
        gm.WalkCounts(decay, steps),
        lambda graph: graph,
        lambda a, b: product_walks(a, b, decay, steps, labels=False),
        graphs,
        UNSEEN[:2],
    )
    for labels in (True, False):
        batch = gm.GraphBatch(graphs, node_label=labels, edge_label=labels)
        expected = np.array([[product_walks(a, b, decay, steps, labels=labels) for b in graphs] for a in graphs])
        assert_equals_matrix(gm.random_walk_kernel, batch, expected, decay=decay, steps=steps)


def assert_equals_matrix(function, batch, expected, **options):
    lengths = np.sqrt(np.where(expected.diagonal() > 0, expected.diagonal(), 1))
    for normalize, matrix in ((False, expected), (True, expected / np.outer(lengths, lengths))):
        assert function(batch, normalize=normalize, **options) == near(matrix)
        assert function(batch[:3], batch[3:], normalize=normalize, **options) == near(matrix[:3, 3:])


def test_a_decay_that_diverges_gives_the_bound():
    triangle, clique = nx.complete_graph(3), nx.complete_graph(6)
    for diverge in (lambda: gm.WalkCounts(0.25).fit([triangle]), lambda: gm.random_walk_kernel([triangle], decay=0.3)):
        with pytest.raises(ValueError, match=r"below 0\.25"):
            diverge()
    with pytest.raises(ValueError, match=r"below 0\.04"):
        gm.WalkCounts().fit([triangle]).transform([clique])
    assert gm.gram(gm.WalkCounts(0.2499).fit_transform([triangle])) == near([[9 / (1 - 4 * 0.2499)]])


@pytest.mark.parametrize("pairs_at_a_time", [7, 1 << 22])
def test_wl_edge_kernel(monkeypatch, pairs_at_a_time):
    monkeypatch.setattr("graphmetry._algorithms.kernels._PAIRS_AT_A_TIME", pairs_at_a_time)

    def edges(graph):
        rounds = enumerate(colorings(graph, 2))
        return [
            ((number, pair(graph, colors, u, v), edge["label"]), edge["weight"])
            for number, colors in rounds
            for u, v, edge in graph.edges(data=True)
        ]

    def bell(a, b):
        return np.exp(-((a - b) ** 2))

    described = list(map(edges, GRAPHS))
    expected = np.array(
        [[sum(bell(w, x) for kind, w in a for other, x in b if kind == other) for b in described] for a in described]
    )
    assert_equals_matrix(gm.wl_edge_kernel, gm.GraphBatch(GRAPHS), expected, weight_kernel=bell, rounds=2)


@pytest.mark.parametrize(("size", "num_connected", "num_shapes"), [(3, 2, 4), (4, 6, 11), (5, 21, 34)])
def test_graphlets_equal_brute_force(size, num_connected, num_shapes):
    graphs = [random_graph(nodes, edges, edges) for nodes, edges in [(2, 1), (9, 7), (9, 17), (9, 28)]]
    transformer = gm.Graphlets(size, connected=False)
    rows, shapes = transformer.fit_transform(graphs).toarray(), []
    for name in transformer.get_feature_names_out():
        shapes.append(nx.empty_graph("abcde"[:size]))
        shapes[-1].add_edges_from(word.split("-") for word in name.split() if "-" in word)
    assert [nx.is_connected(shape) for shape in shapes] == [True] * num_connected + [False] * (
        num_shapes - num_connected
    )
    for graph, row in zip(graphs, rows, strict=True):
        subgraphs = [nx.Graph(graph.subgraph(nodes)) for nodes in itertools.combinations(graph, size)]
        expected = [sum(nx.is_isomorphic(shape, subgraph) for subgraph in subgraphs) for shape in shapes]
        assert row.tolist() == gm.graphlet_counts(graph, size, connected=False).tolist() == expected
        assert gm.graphlet_counts(graph, size).tolist() == expected[:num_connected]


def test_rare_disconnected_graphlets_stay_exact_among_many_nodes():
    counts = gm.graphlet_counts(gm.Graph.from_edges([0, 2], [1, 3], nodes=range(1_000_000)), 5, connected=False)
    assert counts[counts > 0][0] == 999_996  # both edges, and one other node
    assert counts.sum() == pytest.approx(math.comb(1_000_000, 5), rel=1e-15)


@pytest.mark.parametrize("make", [lambda **options: gm.Graphlets(4, False, **options), gm.WalkSequences])
def test_sampled_counts_are_near_the_exact_ones_and_repeatable(make):
    graphs = [random_graph(60, 800, 0)]
    nx.set_node_attributes(graphs[0], {node: node % 2 for node in graphs[0]}, "label")

    def by_name(transformer):
        return dict(
            zip(
                transformer.fit(graphs).get_feature_names_out(), transformer.transform(graphs).toarray()[0], strict=True
            )
        )

    estimates = by_name(make(samples=300_000, seed=1))
    assert estimates == pytest.approx(by_name(make()), rel=0.08)
    assert estimates == by_name(make(samples=300_000, seed=1)) != by_name(make(samples=300_000, seed=2))
    unseeded = make(samples=50)
    assert (unseeded.fit_transform(graphs) != unseeded.transform(graphs)).nnz == 0


@pytest.mark.usefixtures("every_simd_level")
def test_gram_equals_dense_algebra():
    generator = np.random.default_rng(0)
    x, y = (
        generator.normal(size=(rows, 300)) * (generator.random((rows, 300)) < np.linspace(0, 0.4, 300))
        for rows in (131, 200)
    )
    assert gm.gram(scipy.sparse.coo_matrix(x), y) == near(x @ y.T)
    square = gm.gram(y)
    assert np.array_equal(square, square.T)
    with pytest.raises(ValueError, match="300 columns and Y has 5"):
        gm.gram(x, y[:, :5])
    with pytest.raises(MemoryError, match="sparse features"):
        gm.gram(scipy.sparse.csr_array((2_000_000, 3)))


EVERY_TRANSFORMER = [
    gm.WeisfeilerLehman(),
    gm.ShortestPath(),
    gm.BagOfNodes("clustering"),
    gm.Graphlets(),
    gm.WalkCounts(),
    gm.WalkSequences(),
]


@pytest.mark.parametrize("transformer", EVERY_TRANSFORMER, ids=repr)
def test_the_estimator_protocol(transformer):
    graphs = [make(size) for size in range(6, 18) for make in (nx.path_graph, nx.wheel_graph)]
    classes = np.arange(len(graphs)) % 2
    step = type(transformer).__name__.lower()
    for data in (graphs, gm.GraphBatch(graphs)):
        search = GridSearchCV(
            make_pipeline(transformer, gm.Gram(), SVC(kernel="precomputed", C=100)),
            {f"{step}__normalize": [False, True]},
            cv=3,
            error_score="raise",
        )
        assert search.fit(data, classes).best_score_ > 0.9
    assert pickle.loads(pickle.dumps(search)).score(graphs, classes) > 0.9
    with pytest.raises(NotFittedError):
        clone(transformer).transform(graphs)
    assert clone(transformer).fit(graphs).transform([]).shape[0] == 0
    assert gm.gram(clone(transformer).fit_transform([nx.empty_graph(0), nx.empty_graph(1)]))[0].tolist() == [0, 0]


@pytest.mark.parametrize("transformer", EVERY_TRANSFORMER, ids=repr)
def test_features_are_the_same_at_any_thread_count(transformer):
    batch, results = gm.GraphBatch(GRAPHS)[np.arange(6000) % 14], []
    for threads in (1, 3):
        with gm.config(threads=threads):
            results.append(clone(transformer).set_params(normalize=True).fit_transform(batch))
    assert (results[0] != results[1]).nnz == 0


def test_a_model_pickled_in_format_1_still_transforms():
    fitted, batch, expected = pickle.loads((Path(__file__).parent / "stored" / "kernel-1.pickle").read_bytes())
    assert fitted.transform(batch).toarray() == near(expected)


def test_labels_compare_by_value():
    def edge(a, b):
        return gm.Graph.from_edges([0], [1], node_labels=[a, b])

    fitted = gm.BagOfNodes("label").fit([edge(1, 2)])
    assert fitted.transform([edge(2.0, True), edge("1", 2), edge(1.5, (1,))]).sum(axis=1).tolist() == [2, 1, 0]


def test_labels_are_never_dropped_in_silence():
    atoms = nx.path_graph(2)
    nx.set_node_attributes(atoms, "C", "element")
    with pytest.raises(ValueError, match=r"'element'.*node_label="):
        gm.WeisfeilerLehman().fit([atoms])
    assert gm.WeisfeilerLehman(0).fit(
        gm.GraphBatch([atoms], node_label="element")
    ).get_feature_names_out().tolist() == ["round 0: nodes of label 'C'"]
    assert gm.Graphlets().fit_transform([atoms]).shape == (1, 6)
    with pytest.raises(ValueError, match="graph 1 has no node labels"):
        gm.ShortestPath().fit([gm.as_graph(atoms, node_label="element"), nx.path_graph(2)])
    with pytest.raises(ValueError, match="node labels: no here, yes there"):
        gm.ShortestPath().fit(GRAPHS).transform([nx.path_graph(2)])
