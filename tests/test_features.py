import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import random_graph

BASIC = ["degree", "triangles", "clustering", "core", "pagerank", "eigenvector"]


def orbits(count):
    return [f"orbit_{orbit}" for orbit in range(count)]


def test_the_two_lists_of_features_are_frozen():
    assert gm.node_features([(1, 2)]).column_names == ["node", *BASIC, *orbits(15)]
    assert gm.node_features([(1, 2)], "all").column_names == [
        "node",
        *BASIC,
        "betweenness",
        "closeness",
        "harmonic",
        *orbits(73),
    ]


@pytest.mark.parametrize("directed", [False, True])
def test_columns_equal_the_functions(directed):
    graph = gm.as_graph(random_graph(40, 150, 0, directed=directed, weights=[1, 3]))
    undirected, options = graph.to_undirected(), {"distance": "1/weight", "samples": 9, "seed": 4}
    expected = {
        "node": graph.nodes,
        "degree": gm.degree(graph),
        **(
            {"in_degree": gm.degree(graph, direction="in"), "out_degree": gm.degree(graph, direction="out")}
            if directed
            else {}
        ),
        "triangles": gm.triangles(undirected),
        "clustering": gm.clustering_coefficient(undirected),
        "core": gm.core_number(undirected),
        "pagerank": gm.pagerank(graph),
        "eigenvector": gm.eigenvector_centrality(undirected),
        "betweenness": gm.betweenness_centrality(graph, **options),
        "closeness": gm.closeness_centrality(graph, **options),
        "harmonic": gm.harmonic_centrality(graph, **options),
        **dict(zip(orbits(73), gm.orbit_counts(undirected).T, strict=True)),
        "strength": gm.degree(graph, weighted=True),
        "component": gm.connected_components(graph),
    }
    table = gm.node_features(graph, ["all", "strength", "component", "orbits4"], **options)
    assert table.column_names == list(expected)
    for name, values in expected.items():
        assert np.array_equal(table[name], values), name


def test_ids_keep_their_type_where_arrow_has_one():
    assert gm.node_features([(2**63 + 1, 5)], "degree")["node"].to_pylist() == [5, 2**63 + 1]
    assert gm.node_features(nx.grid_2d_graph(1, 2), "degree")["node"].to_pylist() == ["(0, 0)", "(0, 1)"]
    assert gm.node_features(nx.Graph([(1, "1")]), "degree")["node"].to_pylist() == ["1", "'1'"]


def test_an_unknown_feature_is_refused_before_the_graph_is_read():
    with pytest.raises(ValueError, match=r"'pagernak'.*did you mean 'pagerank'"):
        gm.node_features("no such file.csv", ["degree", "pagernak"])
