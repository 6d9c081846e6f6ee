"""What every public function on graphs promises. A new one joins by being exported.

If it has a required argument that is not in `ARGUMENTS`, add that there. If it may refuse one of the odd
graphs, add its message to `REFUSALS`.
"""

import dataclasses
import inspect
import itertools
import pickle
import re

import graphmetry as gm
import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
import scipy.sparse
from helpers import random_graph

GRAPHS = {
    "no nodes": nx.empty_graph(0),
    "one node": nx.empty_graph(1),
    "two nodes": nx.path_graph(2),
    "edgeless": nx.empty_graph(5),
    "disconnected": nx.disjoint_union_all([nx.complete_graph(4), nx.path_graph(3), nx.empty_graph(2)]),
    "bipartite": nx.Graph(nx.complete_bipartite_graph(3, 4).edges),
    "weighted": random_graph(20, 50, 0, weights=[0.5, 1, 7]),
    "directed": random_graph(20, 60, 1, directed=True),
    "directed and edgeless": nx.empty_graph(3, nx.DiGraph),
}
# Large enough for every function to use its threads.
LARGE = gm.as_graph(nx.powerlaw_cluster_graph(3000, 10, 0.3, seed=0))

# Required arguments by name, as functions of the graph's ids.
ARGUMENTS = {
    "node": lambda ids: ids[0] if ids else "absent",
    "source_sets": lambda ids: [ids[place::9] for place in range(min(9, len(ids)))],
    "steps": lambda ids: 3,
    "k": lambda ids: 2,
    "dimensions": lambda ids: 1,
    "partition": lambda ids: [place % 3 for place in range(len(ids))],
    "nodes": lambda ids: ids[::2],
    "motif": lambda ids: "triangle",
    "method": lambda ids: "adamic_adar",
    "methods": lambda ids: ["jaccard", "katz"],
    "pairs": lambda ids: list(itertools.pairwise(ids))[:500],
    "labels": lambda ids: {node: place % 2 for place, node in enumerate(ids[:8])},
    "features": lambda ids: np.arange(len(ids))[:, None] % 2,
    "size": lambda ids: 4,
    "weight_kernel": lambda ids: np.minimum,
}
# The messages with which a function may refuse an odd graph.
REFUSALS = {"ego_graph": "'absent' is not in the graph", "motif_cluster": "no instance of the motif"}
REFUSALS |= dict.fromkeys(
    [
        "laplacian_eigenpairs",
        "spectral_embedding",
        "fiedler_vector",
        "algebraic_connectivity",
        "spectral_bisection",
        "spectral_clustering",
    ],
    "need as many nodes",
)
REFUSALS |= dict.fromkeys(["split_edges", "evaluate_links"], "too sparse")
REFUSALS |= dict.fromkeys(
    ["relational_classification", "iterative_classification", "belief_propagation"], "needs two classes"
)
FOLLOWS_ARCS = {
    *("degree", "pagerank", "personalized_pagerank", "distances", "walk_counts", "connected_components", "ego_graph"),
    *("betweenness_centrality", "closeness_centrality", "harmonic_centrality", "node_features"),
    *("random_walks", "node2vec", "deepwalk", "rewire"),
    *("motif_adjacency", "motif_volume", "motif_conductance", "motif_cluster"),
    *("wl_colors", "wl_hash", "wl_test", "isomorphism"),
}
MAY_BE_INFINITE = {"distances"}
# Functions that take no graph; each has tests of its own.
EXEMPT = {"as_graph", "read", "read_batch", "gram", "erdos_renyi"}

FUNCTIONS = sorted({name for name in gm.__all__ if inspect.isfunction(getattr(gm, name))} - EXEMPT)
every_function = pytest.mark.parametrize("name", FUNCTIONS)


def call(name, graph, ids=None):
    function, ids = getattr(gm, name), ids or gm.as_graph(graph).nodes.tolist()
    given = {"g": graph, "h": graph, "graphs": [graph, graph], "seed": 0}
    arguments = {}
    for parameter in inspect.signature(function).parameters.values():
        if parameter.name in given:
            arguments[parameter.name] = given[parameter.name]
        elif parameter.name == "labels" or (
            parameter.default is parameter.empty and parameter.kind != parameter.VAR_KEYWORD
        ):
            arguments[parameter.name] = ARGUMENTS[parameter.name](ids)
    return function(**arguments)


def parts(result):
    """Any result as a list of arrays."""
    if isinstance(result, gm.Graph):
        return [result.nodes, result.edges(), *parts(result.weights)]
    if isinstance(result, pa.Table):
        return [column.to_numpy() for column in result.columns]
    if scipy.sparse.issparse(result):
        return [result.indptr, result.indices, result.data]
    if dataclasses.is_dataclass(result):
        result = tuple(vars(result).values())
    if isinstance(result, dict):
        result = (list(result), list(result.values()))
    if isinstance(result, tuple):
        return [array for part in result for array in parts(part)]
    return [] if result is None else [np.asarray(result)]


def assert_same(first, second):
    for a, b in zip(parts(first), parts(second), strict=True):
        np.testing.assert_array_equal(a, b)


@every_function
@pytest.mark.parametrize("kind", GRAPHS)
def test_odd_graphs_give_a_finite_result_or_a_named_refusal(name, kind):
    graph = GRAPHS[kind]
    if graph.is_directed() and name not in FOLLOWS_ARCS:
        with pytest.raises(ValueError, match=r"to_undirected\(\)"):
            call(name, graph)
        return
    try:
        result, refusal = call(name, graph), None
    except ValueError as error:
        result, refusal = None, str(error)
    assert refusal is None or re.search(REFUSALS[name], refusal)
    for array in parts(result):
        if array.dtype.kind == "f":
            assert not np.isnan(array).any()
            assert name in MAY_BE_INFINITE or np.isfinite(array).all()
    if name == "node_features" or (isinstance(result, np.ndarray) and name.endswith(("centrality", "rank", "number"))):
        assert len(result) == len(graph)


@every_function
def test_text_ids_change_nothing_but_the_ids(name):
    graph = GRAPHS["weighted"]
    named = nx.relabel_nodes(graph, lambda node: f"név {node}")
    for by_number, by_name in zip(parts(call(name, graph)), parts(call(name, named)), strict=True):
        expected = (
            np.strings.add("név ", by_number.astype(str))
            if by_name.dtype.kind in "OU" and by_number.dtype.kind == "i"
            else by_number
        )
        np.testing.assert_array_equal(by_name, expected)


@every_function
def test_inputs_are_unchanged_and_results_are_the_callers(name):
    peer = GRAPHS["weighted"].copy()
    matrix = nx.to_scipy_sparse_array(peer, format="coo")
    for data in (matrix, gm.as_graph(peer)):
        before = pickle.dumps(data)
        result = call(name, data)
        if isinstance(result, np.ndarray):
            result[...] = 0
        assert pickle.dumps(data) == before
    assert_same(call(name, peer), call(name, matrix))
    assert nx.utils.graphs_equal(peer, GRAPHS["weighted"])


@every_function
def test_any_thread_count_gives_the_same_bits(name):
    results = []
    for threads in (1, 3):
        with gm.config(threads=threads):
            results.append(call(name, LARGE))
    assert_same(*results)


@every_function
def test_what_is_no_graph_is_a_type_error(name):
    with pytest.raises(TypeError, match="cannot make a graph"):
        call(name, 3.5, ids=[1, 2])


@every_function
def test_results_with_fields_name_them_on_one_short_line(name):
    result = call(name, GRAPHS["weighted"])
    if isinstance(result, tuple):
        assert re.fullmatch(rf"\w+\({', '.join(f'{field}=.+' for field in result._fields)}\)", repr(result))
        assert len(repr(result)) < 200


def test_reprs_show_sizes_and_first_values():
    classified = gm.relational_classification([(1, 2), (2, 3), (3, 4), (5, 6)], {1: "x", 4: "y"})
    assert repr(classified) == (
        "Classification(classes=['x', 'y'], probabilities=<6 x 2 float64>, "
        "predicted=['x', 'x', 'y', 'y', ... 6 in all], reached=<4 of 6 true>, converged=True)"
    )
    pairs = gm.laplacian_eigenpairs(nx.path_graph(4), 2)
    assert repr(pairs) == "Eigenpairs(values=[0, 0.5858], vectors=<4 x 2 float64>)"
