import itertools

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import grid, star
from test_kernels import colorings, labelled_graphs


def classes(colors):
    """Each node's first fellow, which does not depend on how colours are named."""
    return [list(colors).index(color) for color in colors]


def shuffled(graph, seed=0):
    order = np.random.default_rng(seed).permutation(len(graph)).tolist()
    renamed = nx.relabel_nodes(graph, dict(zip(graph, order, strict=True)))
    result = type(graph)()
    result.add_nodes_from(sorted(renamed.nodes(data=True)))
    result.add_edges_from(renamed.edges(data=True))
    return result


def stable_classes(graph):
    colors = dict.fromkeys(graph, 0)
    for _ in graph:
        colors = dict(
            zip(
                graph,
                classes([(colors[node], sorted(colors[other] for other in graph[node])) for node in graph]),
                strict=True,
            )
        )
    return list(colors.values())


@pytest.mark.parametrize("directed", [False, True])
def test_colours_equal_nested_tuples(directed):
    for graph in labelled_graphs(40, most=6, directed=directed):
        for rounds, colors in enumerate(colorings(graph, 5)):
            assert classes(gm.wl_colors(graph, rounds)) == classes(list(colors.values()))
        assert classes(gm.wl_colors(graph)) == classes(list(colors.values()))


def test_stable_colours_of_graphs_that_need_many_rounds():
    for graph in [
        nx.path_graph(41),
        nx.grid_2d_graph(5, 9),
        *(nx.random_labeled_tree(60, seed=seed) for seed in range(10)),
    ]:
        assert classes(gm.wl_colors(graph)) == stable_classes(graph)


def test_the_test_and_isomorphism_on_every_graph_of_six_nodes():
    atlas = [graph for graph in nx.graph_atlas_g() if len(graph) == 6]
    copies = [gm.as_graph(shuffled(graph)) for graph in atlas]
    fooled = 0
    for (i, a), (j, b) in itertools.product(enumerate(map(gm.as_graph, atlas)), enumerate(copies)):
        if a.num_edges == b.num_edges:
            assert (gm.isomorphism(a, b) is not None) == (i == j)
            together = (
                stable_classes(nx.disjoint_union(atlas[i], atlas[j]))
                if sorted(gm.degree(a)) == sorted(gm.degree(b))
                else range(12)
            )
            assert gm.wl_test(a, b) == (sorted(together[:6]) == sorted(together[6:]))
            fooled += gm.wl_test(a, b) and i < j
    assert fooled == 4


def assert_is_isomorphism(g, h):
    mapping = gm.isomorphism(g, h)
    assert sorted(mapping.values()) == sorted(h)
    assert all(g.nodes[node].get("label") == h.nodes[mapping[node]].get("label") for node in g)
    assert all(h.edges[mapping[u], mapping[v]].get("label") == label for u, v, label in g.edges(data="label"))


@pytest.mark.parametrize("directed", [False, True])
def test_labels_and_direction_are_kept(directed):
    graphs = labelled_graphs(60, most=4, directed=directed)
    same_label = nx.isomorphism.categorical_node_match("label", None)
    for g, h in itertools.product(graphs, map(shuffled, graphs)):
        if nx.is_isomorphic(g, h, same_label, same_label):
            assert_is_isomorphism(g, h)
            assert gm.wl_hash(g) == gm.wl_hash(h)
            assert gm.wl_hash(g, 2) == gm.wl_hash(h, 2)
        else:
            assert gm.isomorphism(g, h) is None


def shrikhande():
    steps = [(0, 1), (1, 0), (1, 1)]
    return nx.Graph((4 * x + y, 4 * ((x + a) % 4) + (y + b) % 4) for x in range(4) for y in range(4) for a, b in steps)


def cycles(*lengths):
    return nx.disjoint_union_all(map(nx.cycle_graph, lengths))


def cone(graph):
    return nx.Graph([*graph.edges, *((-1, node) for node in graph)])


@pytest.mark.parametrize(
    ("g", "h"),
    [
        (
            shrikhande(),
            nx.convert_node_labels_to_integers(nx.cartesian_product(nx.complete_graph(4), nx.complete_graph(4))),
        ),
        (nx.random_regular_graph(3, 2000, seed=0), nx.random_regular_graph(3, 2000, seed=1)),
        (cycles(*[3] * 40, 6, 6), cycles(*[3] * 42, 6)),
        (cone(cycles(*[3] * 40, 6, 6)), cone(cycles(*[3] * 42, 6))),
        (nx.complement(cycles(*[3] * 40, 6, 6)), nx.complement(cycles(*[3] * 42, 6))),
    ],
)
def test_graphs_that_fool_refinement(g, h):
    assert gm.wl_test(g, h)
    assert gm.isomorphism(g, h) is None
    assert_is_isomorphism(g, shuffled(g))


@pytest.mark.parametrize(
    "graph",
    [gm.Graph.from_edges(range(200_000), range(1, 200_001)), star(200_000), grid(300)],
    ids=["path", "star", "grid"],
)
def test_large_symmetric_graphs(graph):
    names = np.random.default_rng(0).permutation(graph.num_nodes)
    other = gm.as_graph(names[graph.edges()])
    image = np.array(list(gm.isomorphism(graph, other).values()))
    assert np.array_equal(gm.as_graph(image[graph.edges()]).edges(), other.edges())
    assert gm.wl_hash(graph) == gm.wl_hash(other)


def test_hashes_never_change():
    graph = gm.Graph.from_edges([0, 1], [1, 2], node_labels=["C", "O", "C"], edge_labels=[1, 2])
    assert (gm.wl_hash(graph), gm.wl_hash(graph, 2)) == (
        "24afe6029017a1efe215927a1dd96af0",
        "c8adb6deed5bf32e01effa3afcb97b1d",
    )
