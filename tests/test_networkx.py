"""The NetworkX backend gives NetworkX's answer, down to types and order, or declines."""

import logging
import pickle
import random
import re
import subprocess
import sys
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import scipy.sparse
from graphmetry._networkx.serving import NEVER, SERVED
from helpers import random_graph

UNEVEN = np.random.default_rng(0).uniform(0.5, 3, 1000)


def edited(graph, *edges, nodes=()):
    graph = graph.copy()
    graph.add_edges_from(edges)
    graph.add_nodes_from(nodes)
    return graph


def weighing(weight):
    return edited(random_graph(14, 36, 1, weights=[1, 2, 3]), (0, 1, {"weight": weight}))


def shuffled(graph, names=None):
    """Neither the nodes nor their neighbours are in sorted order."""
    graph = nx.relabel_nodes(graph, names or {})
    nodes, edges, draw = list(graph), list(graph.edges(data=True)), random.Random(0)
    other = type(graph)()
    other.add_nodes_from(draw.sample(nodes, len(nodes)))
    other.add_edges_from(draw.sample(edges, len(edges)))
    return other


def ringed(graph):
    """Every node reaches every other."""
    weight = next(iter(graph.edges(data="weight")))[2]
    ring = [(node, (node + 1) % len(graph)) for node in graph]
    return edited(graph, *((u, v, {"weight": weight + u * type(weight)(0.0137)}) for u, v in ring))


UNDIRECTED = shuffled(ringed(random_graph(18, 40, 0, weights=UNEVEN)))
DIRECTED = shuffled(ringed(random_graph(14, 60, 0, directed=True, weights=UNEVEN)))
WHOLE = shuffled(ringed(random_graph(16, 30, 2, weights=[1, 2, 3])))
GRAPHS = {
    "undirected": UNDIRECTED,
    "directed": DIRECTED,
    "int weights": WHOLE,
    "directed int weights": ringed(random_graph(12, 30, 3, directed=True, weights=[1, 2])),
    "whole floats": random_graph(14, 40, 4, weights=[1.0, 2.0]),
    "unit floats": random_graph(12, 30, 4, weights=[1.0]),
    "halves": random_graph(14, 40, 5, weights=[0.5, 1.0, 1.5]),
    "tenths": random_graph(20, 50, 6, weights=[0.1, 0.2, 0.3]),
    "sparse": shuffled(random_graph(24, 18, 7, weights=UNEVEN)),
    "sparse directed": shuffled(random_graph(20, 24, 8, directed=True)),
    "any ids": shuffled(UNDIRECTED, {3: "3", 4: (0, 1), 5: 2**70, 6: frozenset(), 7: 0.5, 8: -8}),
    "self loops": edited(UNDIRECTED, (0, 0, {"weight": 2.5}), (5, 5, {"weight": 0.5})),
    "directed self loops": edited(DIRECTED, (0, 0, {"weight": 2.5})),
    "only self loops": nx.Graph([(0, 0), (1, 1), (2, 2)]),
    "multigraph": edited(nx.MultiGraph(WHOLE), (0, 1), (0, 1), (2, 2)),
    "multidigraph": edited(nx.MultiDiGraph(DIRECTED), (0, 1), (0, 1)),
    "missing weight": edited(UNDIRECTED, (0, 30)),
    "zero weight": weighing(0),
    "huge weight": weighing(2**60 + 1),
    "tiny weight": weighing(1e-20),
    "NumPy weight": weighing(np.float32(0.1)),
    "tree": shuffled(nx.path_graph(8)),
    "star": nx.star_graph(5),
    "grid": nx.grid_2d_graph(3, 4),
    "clique": nx.complete_graph(5),
    "one edge": nx.path_graph(2),
    "one arc": nx.path_graph(2, nx.DiGraph),
    "one node": nx.empty_graph(1),
    "edgeless": nx.empty_graph(4),
    "edgeless directed": nx.empty_graph(4, nx.DiGraph),
    "empty": nx.Graph(),
    "subgraph view": UNDIRECTED.subgraph([9, 0, 2, 1, 3, 17, 4]),
    "multigraph view": nx.MultiGraph(nx.complete_graph(4)).edge_subgraph([(0, 1, 0), (1, 2, 0), (2, 3, 0)]),
    "reversed view": DIRECTED.reverse(copy=False),
    "undirected view": DIRECTED.to_undirected(as_view=True),
    "one-sided view": nx.subgraph_view(WHOLE, filter_edge=lambda u, v: (u, v) != (0, 1)),
}

W = {"weight": "weight"}
PAIRS = [(0, 1), (2, 0), (1, 3), (0, 1)]
# Each function's options. One that is a function is made from the graph.
OPTIONS = {
    "betweenness_centrality": [
        *({"normalized": normalized, "endpoints": ends} for normalized in (True, False) for ends in (True, False)),
        W,
        {"k": len},
    ],
    "closeness_centrality": [{}, {"distance": "weight"}, {"wf_improved": False}, {"u": 1, "distance": "weight"}],
    "harmonic_centrality": [{}, {"distance": "weight"}, {"nbunch": [9, 1, 0]}, {"nbunch": 1}, {"sources": [0, 1, 1]}],
    "degree_centrality in_degree_centrality out_degree_centrality": [{}],
    "pagerank": [
        {},
        {"weight": None, "alpha": 0.5, "tol": 1e-2},
        {"personalization": {0: 2, 1: 1, "absent": 5}, "dangling": {1: 1}, "nstart": {0: 1}},
        {"max_iter": 2},
    ],
    "eigenvector_centrality": [{}, W, {"max_iter": 2}, {"nstart": lambda g: {n: i + 1 for i, n in enumerate(g)}}],
    "eigenvector_centrality_numpy": [{}, W],
    "triangles clustering square_clustering": [{}, {"nodes": 1}, {"nodes": [2, 0, 2]}],
    "average_clustering": [{}, {"count_zeros": False}, {"nodes": [0, 1, 1]}],
    "transitivity triadic_census core_number k_core k_shell k_crust global_efficiency": [{}],
    "k_corona": [{"k": 3}],
    "connected_components number_connected_components is_connected": [{}],
    "weakly_connected_components number_weakly_connected_components is_weakly_connected": [{}],
    "number_strongly_connected_components is_strongly_connected schultz_index gutman_index": [{}],
    "node_connected_component": [{"n": 1}],
    "single_source_shortest_path_length": [{"source": 1}, {"source": 0, "cutoff": 1.5}],
    "single_source_dijkstra_path_length": [{"source": 1}, {"source": 0, "cutoff": 2.5}],
    "all_pairs_shortest_path_length all_pairs_dijkstra_path_length": [{}, {"cutoff": 0}, {"cutoff": 1.5}],
    "shortest_path_length": [{}, W, {"source": 0}, {"target": 1}, {"source": 0, "target": 1} | W],
    "floyd_warshall_numpy": [{}, {"weight": None, "nodelist": lambda g: list(g)[::-1]}],
    "average_shortest_path_length": [{}, W, {"method": "unweighted"} | W, {"method": "floyd-warshall-numpy"} | W],
    "wiener_index hyper_wiener_index harmonic_diameter diameter radius center periphery barycenter": [{}, W],
    "eccentricity": [{}, W, {"v": 1}, {"v": [1, 0]}],
    "jaccard_coefficient adamic_adar_index resource_allocation_index preferential_attachment": [
        {},
        {"ebunch": PAIRS},
        {"ebunch": []},
    ],
    "cut_size normalized_cut_size conductance edge_expansion mixing_expansion": [
        {"S": {0, 1}},
        {"S": [0, 2], "T": [1, 3]} | W,
    ],
    "volume": [{"S": [0, 1]}, {"S": [1]} | W, {"S": []} | W],
    "modularity": [
        {"communities": lambda g: [set(list(g)[::2]), list(g)[1::2], []]},
        {"communities": lambda g: [{node} for node in g], "weight": None, "resolution": 0.5},
    ],
    "adjacency_matrix laplacian_matrix normalized_laplacian_matrix": [
        {},
        {"weight": None, "nodelist": lambda g: list(g)[::-1]},
    ],
    "to_scipy_sparse_array": [{}, {"dtype": lambda _: float, "format": "csc"}],
    "algebraic_connectivity": [{"method": "tracemin_lu", "seed": 0}, {"normalized": True, "seed": 0}],
}
CALLS = [(name, options) for names, choices in OPTIONS.items() for name in names.split() for options in choices]
ISOMORPHISM_TESTS = ["is_isomorphic", "vf2pp_is_isomorphic"]


def call(name, graph, options, backend):
    """The result, with an iterator's items drawn; or the error."""
    options = {key: value(graph) if callable(value) else value for key, value in options.items()}
    try:
        result = getattr(nx.community if name == "modularity" else nx, name)(graph, **options, backend=backend)
        return ("iterator", list(result)) if isinstance(result, Iterator) else result
    except Exception as error:
        return error


def assert_same(ours, theirs):
    assert type(ours) is type(theirs)
    if isinstance(ours, Exception):
        assert str(ours) == str(theirs)
    elif isinstance(ours, nx.Graph):
        assert_same(nx.to_dict_of_dicts(ours), nx.to_dict_of_dicts(theirs))
    elif scipy.sparse.issparse(ours):
        assert ours.nnz == theirs.nnz
        assert_same(ours.toarray(), theirs.toarray())
    elif isinstance(ours, np.ndarray):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12, strict=True)
    elif isinstance(ours, dict):
        assert_same(list(ours.items()), list(theirs.items()))
    elif isinstance(ours, list | tuple):
        for pair in zip(ours, theirs, strict=True):
            assert_same(*pair)
    elif isinstance(ours, float):
        assert ours == theirs or abs(ours - theirs) <= 1e-10 * abs(theirs) + 1e-14
    else:
        assert ours == theirs


@pytest.mark.parametrize(("name", "options"), CALLS, ids=[f"{name}-{'-'.join(options)}" for name, options in CALLS])
def test_answers_are_those_of_networkx(name, options):
    answered = set()
    for kind, graph in GRAPHS.items():
        ours = call(name, graph, options, "graphmetry")
        if not isinstance(ours, NotImplementedError):
            print(kind)
            assert_same(ours, call(name, graph, options, "networkx"))
            if not isinstance(ours, Exception) or isinstance(ours, nx.PowerIterationFailedConvergence):
                answered.add(kind)
    assert answered & {"undirected", "directed", "int weights"}


@pytest.mark.parametrize("name", ISOMORPHISM_TESTS)
@pytest.mark.parametrize("directed", [False, True])
def test_isomorphism(name, directed):
    graphs = [shuffled(random_graph(5, 4, seed, directed=directed)) for seed in range(12)]
    ring, triangle = (nx.cycle_graph(size, type(graphs[0])) for size in (6, 3))
    graphs += [ring, shuffled(ring), nx.disjoint_union(triangle, triangle)]  # their degrees are equal
    for seed, graph in enumerate(graphs):
        nx.set_node_attributes(graph, {seed % 5: "marked"}, "kind")
    for options in [{}, {"node_label": "kind"}] if name.startswith("vf2pp") else [{}]:
        ours, theirs = (
            [getattr(nx, name)(g, h, **options, backend=backend) for g in graphs for h in graphs]
            for backend in ("graphmetry", "networkx")
        )
        assert_same(ours, theirs)
        assert len(graphs) <= sum(ours) < len(ours)


@pytest.mark.parametrize(
    ("name", "kind", "options"),
    [
        ("betweenness_centrality", "multigraph", {}),
        ("betweenness_centrality", "halves", W),
        ("betweenness_centrality", "missing weight", W),
        ("closeness_centrality", "self loops", {"distance": "weight"}),
        ("pagerank", "directed self loops", {}),
        ("eigenvector_centrality", "directed", {}),
        ("clustering", "self loops", {}),
        ("triangles", "subgraph view", {}),
        ("harmonic_centrality", "any ids", {}),
    ],
)
def test_odd_graphs_are_served_where_they_can_be(name, kind, options):
    assert isinstance(call(name, GRAPHS[kind], options, "graphmetry"), dict)


class Subclass(nx.Graph):
    pass


@pytest.mark.parametrize(
    ("name", "graph", "options", "reason"),
    [
        *(("pagerank", weighing(weight), {}, "from 1e-100") for weight in (0, -1, np.nan, np.inf)),
        *(("pagerank", weighing(weight), {}, "int or float") for weight in (None, "2", True, Fraction(1, 3))),
        ("pagerank", GRAPHS["multigraph"], {}, "multigraph"),
        ("pagerank", GRAPHS["empty"], {}, "with nodes"),
        ("pagerank", Subclass(WHOLE), {}, "own graph classes"),
        ("pagerank", GRAPHS["one-sided view"], {}, "both ends"),
        ("pagerank", WHOLE, {"personalization": {0: 0}}, "not all 0"),
        ("betweenness_centrality", WHOLE, {"weight": lambda _: lambda u, v, data: 1}, "named by a string"),
        ("betweenness_centrality", WHOLE, {"k": 3, "seed": 0}, "another sample"),
        ("betweenness_centrality", GRAPHS["tenths"], W, "rounding alone"),
        ("core_number", GRAPHS["self loops"], {}, "self loops"),
        ("clustering", WHOLE, W, "unweighted"),
        ("clustering", DIRECTED, {}, "undirected"),
        ("diameter", GRAPHS["sparse"], {}, "reach each other"),
        ("diameter", GRAPHS["missing weight"], W, "all int or all float"),
        ("center", GRAPHS["tree"], {}, "not a tree"),
        ("jaccard_coefficient", WHOLE, {"ebunch": [(0, 0)]}, "two different nodes"),
        ("jaccard_coefficient", WHOLE, {"ebunch": [(0, 99)]}, "nodes of the graph"),
        ("cut_size", WHOLE, {"S": [0, 1], "T": [1, 2]}, "share no node"),
        ("volume", WHOLE, {"S": [0, 0]}, "listed twice"),
        ("modularity", WHOLE, {"communities": [{0, 1}]}, "every node"),
    ],
)
def test_declines(name, graph, options, reason):
    error = call(name, graph, options, "graphmetry")
    assert isinstance(error, NotImplementedError)
    assert reason in str(error.__cause__)


@pytest.mark.parametrize("kind", ["tree", "directed int weights", "whole floats"])
def test_barycenter_stores_its_sums(kind):
    ours, theirs = GRAPHS[kind].copy(), GRAPHS[kind].copy()
    options = {"attr": "sum"} | W
    assert_same(call("barycenter", ours, options, "graphmetry"), call("barycenter", theirs, options, "networkx"))
    assert_same(dict(ours.nodes(data="sum")), dict(theirs.nodes(data="sum")))


def test_an_option_from_a_later_networkx_is_declined():
    with pytest.raises(NotImplementedError, match="does not know"):
        SERVED["transitivity"](WHOLE, new_option=True)


def test_a_declined_iterator_is_left_unread():
    nodes = iter([0, 1])
    assert isinstance(call("clustering", WHOLE, {"nodes": nodes}, "graphmetry"), NotImplementedError)
    assert list(nodes) == [0, 1]


@pytest.fixture
def answerers(monkeypatch, caplog):
    """Puts the backend first, and gives the functions that it has been asked for."""
    monkeypatch.setattr(nx.config.backend_priority, "algos", ["graphmetry"])
    caplog.set_level(logging.DEBUG, "networkx")
    return lambda: re.findall(r"Using backend 'graphmetry' for call to '(\w+)'", caplog.text)


def test_priority_takes_only_the_calls_that_pay(answerers):
    large = random_graph(300, 400, 0)
    nx.betweenness_centrality(WHOLE)
    nx.clustering(large, 0)
    nx.clustering(G=large, nodes=[0, 1])
    nx.is_connected(large)
    assert answerers() == []
    nx.clustering(G=large)
    nx.k_core(large)
    next(nx.shortest_path_length(large))
    assert answerers() == ["clustering", "core_number", "all_pairs_shortest_path_length"]


def test_priority_leaves_declined_calls_to_networkx(answerers):
    graph = random_graph(40, 20, 0)
    with pytest.raises(nx.NetworkXError, match="not connected"):
        nx.average_shortest_path_length(graph)
    sampled = nx.betweenness_centrality(graph, k=5, seed=1)
    assert sampled == nx.betweenness_centrality(graph, k=5, seed=1, backend="networkx")
    assert answerers() == ["average_shortest_path_length", "betweenness_centrality"]


def test_edits_that_networkx_does_not_notice_are_seen():
    graph = WHOLE.copy()
    view = graph.subgraph(range(10))
    for _ in range(2):
        for one in (graph, view):
            assert_same(nx.pagerank(one, backend="graphmetry"), nx.pagerank(one, backend="networkx"))
        graph[0][1]["weight"] = 50
    assert b"graphmetry" not in pickle.dumps(graph)


@pytest.mark.parametrize("name", ["jaccard_coefficient", "all_pairs_shortest_path_length"])
def test_iterators_see_edits_between_their_items(name):
    def growing(backend):
        graph, items = WHOLE.copy(), []
        options = {"ebunch": list(nx.non_edges(graph))} if name == "jaccard_coefficient" else {}
        for place, item in enumerate(getattr(nx, name)(graph.subgraph(graph), **options, backend=backend)):
            items.append(item)
            graph.add_edge(0, 1 + place % 15)
        return items

    assert_same(growing("graphmetry"), growing("networkx"))


def test_results_span_blocks(monkeypatch):
    monkeypatch.setattr("graphmetry._networkx.snapshot._BLOCK_ENTRIES", 1)
    monkeypatch.setattr("graphmetry._networkx.links._PAIRS_AT_ONCE", 100)
    graph = nx.connected_watts_strogatz_graph(70, 4, 0.2, seed=0)
    for name in ["eccentricity", "gutman_index", "all_pairs_shortest_path_length", "adamic_adar_index"]:
        assert_same(call(name, graph, {}, "graphmetry"), call(name, graph, {}, "networkx"))


def test_every_function_is_announced_tested_and_documented():
    assert set(nx.utils.backends.backend_info["graphmetry"]["functions"]) == set(SERVED)
    assert {name for name, _ in CALLS} | {*ISOMORPHISM_TESTS, "centroid"} == set(SERVED)
    page = (Path(__file__).parent.parent / "docs/networkx.md").read_text(encoding="utf-8")
    rows = [line.split("|") for line in page.split("## Functions")[1].split("##")[0].splitlines() if "| `" in line]
    documented = {name: row[2].strip() for row in rows for name in re.findall(r"`(\w+)`", row[1])}
    assert documented == {
        name: "never" if served.from_nodes == NEVER else str(served.from_nodes) for name, served in SERVED.items()
    }


def test_importing_networkx_loads_nothing_of_ours():
    script = "import sys, networkx; print(*sorted(m for m in sys.modules if m.startswith(('graphmetry', 'numpy'))))"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert loaded.split() == ["graphmetry_backend_info"]
