import pickle
import shutil
from types import SimpleNamespace

import graphmetry as gm
import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from helpers import edge_dict, random_graph
from rdkit import Chem
from test_cli import run
from test_kernels import labelled_graphs

MIXED = [
    gm.Graph.from_edges(["x", "y"], ["y", "z"], weights=[2, 3], node_labels=list("CNO"), edge_labels=["a", "b"]),
    gm.as_graph(nx.empty_graph(0)),
    gm.Graph.from_edges([7], [9], nodes=[9, 8, 7]),
    gm.Graph.from_edges([1], [2], node_labels=[5, 6]),
]


def contents(graph):
    labels = [None if labels is None else labels.tolist() for labels in (graph.node_labels, graph.edge_labels)]
    return graph.nodes.tolist(), edge_dict(graph), *labels


@pytest.mark.parametrize(
    "key", [slice(None), slice(None, None, -2), [3, 0, 0], np.array([True, False, True, False]), []]
)
def test_indexing_gives_back_the_graphs(key):
    batch = pickle.loads(pickle.dumps(gm.GraphBatch(MIXED)[key]))
    expected = [MIXED[index] for index in np.arange(4)[key]]
    assert list(map(contents, batch)) == list(map(contents, expected))
    assert np.diff(batch.offsets).tolist() == [graph.num_nodes for graph in expected]


def test_one_graph_of_a_batch_has_plain_ids():
    assert gm.GraphBatch(MIXED)[-2].nodes.dtype == np.int64
    with pytest.raises(IndexError, match="no graph 4"):
        gm.GraphBatch(MIXED)[4]


@pytest.mark.parametrize("directed", [False, True])
def test_features_are_taken_within_each_graph(directed):
    graphs = [*labelled_graphs(30, directed=directed), random_graph(300, 900, 0, directed=directed, weights=[1, 2])]
    names = ["all", "component", "strength"]
    table = gm.node_features(gm.GraphBatch(graphs), names)
    assert table.drop_columns("graph").equals(pa.concat_tables(gm.node_features(graph, names) for graph in graphs))
    assert table.column(0).to_pylist() == [index for index, graph in enumerate(graphs) for _ in graph]


def test_plain_collections_of_graphs():
    import pandas as pd

    assert gm.node_features([[(1, 2), (2, 3)], [(1, 2), (3, 4)]], "degree")["graph"].to_pylist() == [0] * 3 + [1] * 4
    assert len(gm.GraphBatch(pd.DataFrame({"molecule": MIXED}))) == 4


def test_molecules_and_pytorch_geometric():
    molecules = [Chem.MolFromSmiles(text) for text in ("CCO", "OCC", "CC=O")]
    kernel = gm.gram(gm.WeisfeilerLehman(normalize=True).fit_transform(molecules))
    assert kernel[0, 1] == pytest.approx(1)
    assert kernel[0, 2] < 0.9
    data = [
        SimpleNamespace(edge_index=np.array([[0, 1], [1, 0]]), num_nodes=2, x=np.eye(2), y=np.array([kind]))
        for kind in (4, 5)
    ]
    batch = gm.GraphBatch(SimpleNamespace(to_data_list=lambda: data), node_label="x")
    assert (batch.targets.tolist(), batch[1].node_labels.tolist(), batch[1:].targets.tolist()) == ([4, 5], [0, 1], [5])


@pytest.mark.parametrize(
    ("graphs", "error", "message"),
    [
        ([nx.path_graph(2), None], ValueError, "graph 1 .* is None"),
        ([nx.path_graph(2), nx.DiGraph([(1, 2)])], ValueError, "graph 1 is directed"),
        ([[(1, 2, -1)]], ValueError, "graph 0 .*weight"),
        (["CCO"], ValueError, "graph 0 .*SMILES"),
        (nx.path_graph(2), TypeError, "put one graph in a list"),
    ],
)
def test_bad_collections_are_named(graphs, error, message):
    with pytest.raises(error, match=message):
        gm.GraphBatch(graphs)


@pytest.fixture
def tu_folder(tmp_path):
    """Twenty graphs: paths of class 0, and triangles with an isolated node of class 1."""
    arcs = [(1, 2), (2, 3), (3, 4), (5, 6), (6, 7), (5, 7)]
    arcs = [(u + 8 * copy, v + 8 * copy) for copy in range(10) for arc in arcs for u, v in (arc, arc[::-1])]
    parts = {
        "A": [f"{u}, {v}" for u, v in arcs],
        "edge_labels": [(u + v) % 2 for u, v in arcs],
        "graph_indicator": np.arange(80) // 4 + 1,
        "node_labels": np.arange(80) % 4,
        "graph_labels": [0, 1] * 10,
    }
    (tmp_path / "TOY").mkdir()
    for name, lines in parts.items():
        (tmp_path / "TOY" / f"TOY_{name}.txt").write_text("".join(f"{line}\n" for line in lines))
    return tmp_path / "TOY"


def test_a_tu_data_set_as_a_folder_or_a_zip_file(tu_folder):
    for path in (tu_folder, shutil.make_archive(tu_folder, "zip", tu_folder.parent, "TOY")):
        batch = gm.read_batch(path)
        assert (len(batch), batch.targets[:3].tolist()) == (20, [0, 1, 0])
        assert contents(batch[19]) == ([0, 1, 2, 3], dict.fromkeys([(0, 1), (0, 2), (1, 2)]), [0, 1, 2, 3], [1, 0, 1])


@pytest.mark.parametrize(
    ("part", "text", "message"),
    [
        ("A", "1, 2\n1, 5\n", "line 2: .*two graphs"),
        ("A", "1, 99\n", "line 1: .*1 to 80"),
        ("A", "1, 2\n2, x\n", "line 2"),
        ("node_labels", "1\n", "1 lines, where 80"),
    ],
)
def test_a_bad_tu_data_set(tu_folder, part, text, message):
    (tu_folder / f"TOY_{part}.txt").write_text(text)
    with pytest.raises(ValueError, match=f"TOY_{part}.txt.*{message}"):
        gm.read_batch(tu_folder)


def test_graph6(save):
    graphs = [nx.petersen_graph(), nx.path_graph(70)]
    path = save(nx.to_graph6_bytes(graphs[0]) + nx.to_sparse6_bytes(graphs[1], header=False), "some.g6")
    assert list(map(edge_dict, gm.read_batch(path))) == [edge_dict(gm.as_graph(graph)) for graph in graphs]
    with pytest.raises(ValueError, match="read_batch"):
        gm.read(path)
    with pytest.raises(ValueError, match="line 2"):
        gm.read_batch(save("A_\n1 2\n", "bad.g6"))


def test_the_kernel_command(tu_folder, tmp_path, save):
    import scipy.sparse

    rows = gm.WeisfeilerLehman(2, normalize=True).fit_transform(gm.read_batch(tu_folder))
    run("kernel", tu_folder, "--rounds", 2, "--normalize", "-o", tmp_path / "gram.npy")
    assert np.array_equal(np.load(tmp_path / "gram.npy"), gm.gram(rows))
    run("kernel", tu_folder, "--rounds", 2, "--normalize", "--features", "-o", tmp_path / "rows.npz")
    assert (scipy.sparse.load_npz(tmp_path / "rows.npz") != rows).nnz == 0
    assert run(
        "kernel", tu_folder, "--kernel", "random-walk", "--cross-validate", "--folds", 2, "--seed", 0
    ).stdout.startswith("accuracy: 1.0000")
    files = save("1 2\n", "edge.txt"), save("1 2\n2 3\n", "path.txt")
    assert run("kernel", *files, "--kernel", "bag-of-nodes").stdout.splitlines()[2].endswith('path.txt",4,5')
    assert '"nodes of degree 2",1' in run("kernel", *files, "--kernel", "bag-of-nodes", "--features").stdout
    assert "--size does not apply" in run("kernel", tu_folder, "--size", 3).stderr


def test_node_features_keep_the_graphs_of_a_geometric_batch_apart():
    data = [SimpleNamespace(edge_index=np.array([[0, 1], [1, 0]]), num_nodes=size) for size in (2, 3)]
    batch = SimpleNamespace(edge_index=None, num_nodes=5, index_select=None, to_data_list=lambda: data)
    assert gm.node_features(batch, ["degree"])["graph"].to_pylist() == [0, 0, 1, 1, 1]


def test_the_nodes_flag_keeps_labels_or_says_that_it_cannot(save, tmp_path):
    path = nx.path_graph(["a", "b", "c"])
    nx.set_node_attributes(path, {"a": "C", "b": "O", "c": "C"}, "label")
    nx.write_graphml(path, file := tmp_path / "path.graphml")
    command = "kernel", file, "--rounds", "0", "--nodes"
    assert run(*command, save("c\na\nb\n", "order.txt")).stdout.strip().endswith(",5")  # 2² + 1², not 3²
    assert "labels are dropped" in run(*command, save("a\nb\nc\nd\n", "more.txt")).stderr


def test_kernel_does_not_overwrite_its_list_of_nodes(save):
    nodes = save("1\n2\n", "nodes.csv")
    assert "it is an input" in run("kernel", save("1,2\n"), "--nodes", nodes, "-o", nodes).stderr
    assert nodes.read_text() == "1\n2\n"
