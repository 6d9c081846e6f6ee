import graphmetry as gm
import networkx as nx
import numpy as np
import pytest
from helpers import grid, random_graph, star
from test_cli import EXAMPLE, run

both_methods = pytest.mark.parametrize("method", [gm.louvain, gm.leiden])


@both_methods
def test_the_known_optimum_of_the_karate_club(method):
    club = gm.as_graph(nx.karate_club_graph(), weight=False)
    assert max(gm.modularity(club, method(club, seed=seed)) for seed in range(10)) == pytest.approx(0.4197896)


@both_methods
@pytest.mark.parametrize(("groups", "size"), [(5, 20), (60, 100)])
def test_planted_groups_are_found(method, groups, size):
    graph = nx.planted_partition_graph(groups, size, 0.5, 2 / (groups * size), seed=0)
    assert np.array_equal(method(graph, seed=0), np.repeat(range(groups), size))


@both_methods
@pytest.mark.parametrize("resolution", [0.5, 1, 3])
@pytest.mark.parametrize(("nodes", "edges"), [(300, 900), (6000, 16_000)])
def test_as_modular_as_networkx(method, resolution, nodes, edges):
    peer = random_graph(nodes, edges, 0, weights=[0.2, 1, 5])
    theirs = nx.community.modularity(
        peer, nx.community.louvain_communities(peer, resolution=resolution, seed=0), resolution=resolution
    )
    parts = method(peer, resolution=resolution, seed=0)
    assert gm.modularity(peer, parts, resolution=resolution) > theirs - 0.005
    assert (np.diff(np.bincount(parts)) <= 0).all()


@pytest.mark.parametrize(
    "graph", [grid(150), star(50_000), gm.as_graph(nx.barabasi_albert_graph(20_000, 2, seed=0))], ids=str
)
def test_leiden_communities_are_connected(graph):
    parts = gm.leiden(graph, seed=1)
    edges = graph.edges()[parts[graph.edges()].std(axis=1) == 0]
    assert gm.connected_components(gm.Graph.from_edges(*edges.T, nodes=graph.nodes)).max() == parts.max()
    assert gm.modularity(graph, parts) > -1e-9


@both_methods
def test_the_extremes_of_resolution(method):
    graph = nx.disjoint_union(nx.path_graph(30), nx.empty_graph(2))
    assert method(graph, resolution=0, seed=0).tolist() == [0] * 30 + [1, 2]
    assert method(graph, resolution=1e9, seed=0).tolist() == list(range(32))


def test_the_features():
    graphs = [gm.read(EXAMPLE), gm.as_graph([("a", "b")])]
    table = gm.node_features(graphs, ["community", "community_size", "spectral"], seed=0).to_pydict()
    assert table["community"] == [*gm.leiden(graphs[0], seed=0), 0, 0]
    assert table["community_size"] == [4] * 4 + [6] * 6 + [2] * 2
    assert table["spectral_7"] == [*gm.spectral_embedding(graphs[0], 8)[:, 7], 0, 0]


@pytest.mark.parametrize("method", ["leiden", "louvain", "spectral", "motif"])
def test_the_command(save, method):
    result = run(
        "communities",
        save("1 2\n2 3\n1 3\n3 4\n4 5\n5 6\n4 6\n"),
        "--method",
        method,
        *(["--motif", "edge"] * (method == "motif")),
    )
    parts = [line[-1] for line in result.stdout.splitlines()[1:]]
    assert parts in (list("000111"), list("111000"))
    assert "modularity: 0.3571\nconductance: mean 0.1429" in result.stderr


def test_levels_too_large_to_keep_still_find_planted_groups():
    size, random = 300_000, np.random.default_rng(0)
    members = np.tile(np.arange(size), 11)
    others = random.integers(size // 50, size=len(members)) * 50 + members % 50
    others[: 2 * size] = random.integers(size, size=2 * size)
    graph = gm.Graph.from_edges(members, others)
    assert gm.modularity(graph, gm.leiden(graph, seed=0)) > gm.modularity(graph, graph.nodes % 50) - 0.002
