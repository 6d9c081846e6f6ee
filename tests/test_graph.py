import itertools
import pickle
from pathlib import Path

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import edge_dict, random_graph


def labelled():
    return gm.Graph.from_edges(
        ["b", "a", "c", "c"],
        ["a", "b", "a", "c"],
        weights=[1, 2, 4, 8],
        nodes=["c", "b", "a", "z"],
        directed=True,
        node_labels={"a": "A", "b": "B", "c": "C", "z": "Z"},
        edge_labels=["x", "x", "y", "loop"],
    )


def assert_is_labelled(graph):
    assert (graph.nodes.tolist(), graph.node_labels.tolist()) == (list("cbaz"), list("CBAZ"))
    assert graph.edges().tolist() == [["c", "a"], ["b", "a"], ["a", "b"]]
    assert (graph.weights.tolist(), graph.edge_labels.tolist(), graph.directed) == ([4, 1, 2], ["y", "x", "x"], True)


def test_everything_follows_the_order_of_the_nodes():
    graph = labelled()
    assert_is_labelled(graph)
    assert graph.index(["a", "c"]).tolist() == [2, 0]
    assert graph.adjacency().toarray().tolist() == [[0, 0, 4, 0], [0, 0, 1, 0], [0, 2, 0, 0], [0, 0, 0, 0]]
    assert graph.to_table().to_pylist()[0] == {"source": "c", "target": "a", "weight": 4, "label": "y"}
    assert_is_labelled(gm.as_graph(graph.to_networkx()))
    assert_is_labelled(pickle.loads(pickle.dumps(graph)))


def test_a_graph_pickled_in_format_1_opens():
    assert_is_labelled(pickle.loads((Path(__file__).parent / "stored" / "graph-1.pickle").read_bytes()))


def test_damaged_and_future_pickles_are_refused():
    state = labelled().__getstate__()
    for change, message in [
        ({"ends": state["ends"] + 9}, "outside"),
        ({"weights": -state["weights"]}, "weight"),
        ({"version": 99}, "upgrade"),
    ]:
        with pytest.raises(ValueError, match=message):
            gm.Graph.__new__(gm.Graph).__setstate__(state | change)


def test_a_graph_is_immutable_and_owns_its_arrays():
    nodes, labels = np.array([2, 1]), np.array([5, 6])
    graph = gm.Graph.from_edges([1], [2], weights=[3], nodes=nodes, node_labels=labels)
    nodes[0] = labels[0] = 9
    graph.adjacency().data[:] = 0
    assert (graph.nodes.tolist(), graph.node_labels.tolist(), graph.weights.tolist()) == ([2, 1], [5, 6], [3])
    with pytest.raises(ValueError, match="read-only"):
        graph.nodes[0] = 7
    with pytest.raises(AttributeError):
        graph.directed = True


def test_derived_graphs():
    graph = labelled()
    assert edge_dict(graph.to_undirected()) == {("a", "c"): 4, ("a", "b"): 3}
    assert edge_dict(graph.unweighted()) == dict.fromkeys(edge_dict(graph))
    part = graph.subgraph(["a", "c"])
    assert (edge_dict(part), part.node_labels.tolist(), part.edge_labels.tolist()) == (
        {("c", "a"): 4},
        ["C", "A"],
        ["y"],
    )
    assert graph.largest_component().nodes.tolist() == list("cba")
    assert edge_dict(graph.contract({"a": 0, "b": 1, "c": 1, "z": 0})) == {(1, 0): 5, (0, 1): 2}
    assert edge_dict(gm.as_graph(nx.complete_graph(4)).contract(["p", "p", "q", "q"])) == {("p", "q"): 4}


def test_repr_says_what_was_left_out():
    graph = gm.Graph.from_edges(
        [1, 1, 2, 3, 4], [1, 2, 1, 4, 5], weights=[1, 1, 1, 0, 1], duplicates="sum", min_weight=2
    )
    assert repr(graph) == (
        "<Graph: 5 nodes, 1 edge, undirected, weighted; 1 self loop dropped; 1 repeated edge merged; "
        "2 weak edges dropped>"
    )


@pytest.mark.parametrize(("rule", "weight"), [("sum", 9), ("max", 6), ("min", 1), ("mean", 3)])
def test_duplicates_combine_every_row_of_a_pair(rule, weight):
    assert gm.Graph.from_edges([1, 2, 1], [2, 1, 2], weights=[2, 6, 1], duplicates=rule).weights.tolist() == [weight]


def test_only_a_wholly_mirrored_table_may_repeat_pairs():
    assert edge_dict(gm.as_graph([(1, 2, 3), (2, 3, 4), (2, 1, 3), (3, 2, 4)])) == {(1, 2): 3, (2, 3): 4}
    for rows in ([(1, 2, 3), (2, 1, 4)], [(1, 2, 3), (1, 2, 3)], [(1, 2, 3), (2, 1, 3), (2, 3, 4)]):
        with pytest.raises(ValueError, match=r"\(1, 2\).*duplicates="):
            gm.as_graph(rows)


@pytest.mark.parametrize(
    "ids",
    [
        [-(2**63), -1, 0, 7, 2**40, 2**63 - 1],
        [0, 5, 2**63, 2**64 - 1],
        ["007", "7", "NA", "Z", "null", "é", "世"],
        [1, 2, "a", "b"],
        [(0, 1), (1, 0), (1, 1)],
    ],
)
@pytest.mark.parametrize("copies", [1, 20_000])
def test_ids_keep_their_type_and_are_sorted(ids, copies):
    graph = gm.Graph.from_edges(ids[:0:-1] * copies, ids[-2::-1] * copies)
    assert graph.nodes.tolist() == ids
    assert graph.edges().tolist() == [list(pair) for pair in itertools.pairwise(ids)]
    assert graph.index(ids).tolist() == list(range(len(ids)))


@pytest.mark.parametrize("spell", [int, lambda node: node * 10**12 - 10**15, "n{}".format])
def test_large_inputs_equal_networkx(spell):
    peer = nx.relabel_nodes(random_graph(20_000, 90_000, 0), spell)
    assert set(edge_dict(gm.as_graph(list(peer.edges)))) == {tuple(sorted(edge)) for edge in peer.edges}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sources": [1, None]}, "row 1.*source id is missing"),
        ({"targets": np.array([2, np.nan])}, "row 1.*target id is missing"),
        ({"targets": [2, 2.5]}, "row 1.*2.5 is not an exact integer"),
        ({"targets": np.array([2, 2.0**60])}, "row 1.*not an exact integer"),
        ({"targets": ["1", "b"]}, "integer 1 and the text '1'"),
        ({"targets": [2]}, "2 sources and 1 targets"),
        ({"weights": [1, -1]}, "row 1.*-1"),
        ({"weights": [1, None]}, "row 1.*missing"),
        ({"weights": [np.inf, 1]}, "row 0.*inf"),
        ({"weights": [1, "heavy"]}, "row 1.*'heavy'"),
        ({"weights": [1e308, 1e308]}, "scale them down"),
        ({"nodes": [1, 2]}, "node 3 is not in nodes="),
        ({"nodes": [1, 2, 3, 2]}, "node 2 is listed more than once"),
        ({"duplicates": "first"}, "'first'"),
        ({"min_weight": 1}, "needs weights"),
        ({"node_labels": {1: "a", 2: "b"}}, "no value for node 3"),
        ({"targets": [2, 1], "edge_labels": ["x", "y"]}, "two labels"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        gm.Graph.from_edges(**({"sources": [1, 2], "targets": [2, 3]} | arguments))
