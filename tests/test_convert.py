from decimal import Decimal
from types import SimpleNamespace

import graphmetry as gm
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import rustworkx as rx
import scipy.sparse
from helpers import edge_dict
from rdkit import Chem

COLUMNS = {"Weight": [1.5, 2.0, 3.0], "note": ["x", None, "z"], "To": ["7", "é", "007"], "From": ["007", "7", "é"]}
EDGES = {("007", "7"): 1.5, ("7", "é"): 2, ("007", "é"): 3}


def arrow_table(id_type):
    table = pa.table(COLUMNS)
    return table.cast(
        pa.schema([field.with_type(id_type) if field.name in ("To", "From") else field for field in table.schema])
    )


def chunked_dictionaries():
    """Each chunk has a dictionary of its own, and the two columns are cut in different places."""
    table = pa.table(COLUMNS)
    for place, cut in ((2, 1), (3, 2)):
        values = table.column(place).combine_chunks()
        chunks = [values[:cut].dictionary_encode(), values[:0].dictionary_encode(), values[cut:].dictionary_encode()]
        table = table.set_column(place, table.column_names[place], pa.chunked_array(chunks))
    return table


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame(COLUMNS, index=[9, 8, 7]),
        pd.DataFrame(COLUMNS, dtype=object),
        pd.DataFrame(COLUMNS).astype({"To": "category", "From": "category", "Weight": "Float32"}),
        pl.DataFrame(COLUMNS),
        pl.DataFrame(COLUMNS).cast({"To": pl.Categorical, "From": pl.Enum(["unused", "é", "7", "007"])}),
        pl.LazyFrame(COLUMNS),
        *map(arrow_table, (pa.string(), pa.large_string(), pa.string_view())),
        pa.concat_tables([pa.table(COLUMNS)] * 2).slice(2, 3),
        pa.record_batch(COLUMNS | {"Weight": [Decimal("1.5"), Decimal(2), Decimal(3)]}),
        pa.table(COLUMNS).to_reader(),
        chunked_dictionaries(),
    ],
    ids=lambda table: type(table).__name__,
)
def test_tables_from_every_library(table):
    graph = gm.as_graph(table)
    assert edge_dict(graph) == EDGES
    assert "unused: 'note'" in repr(graph)


def test_tables_meet_no_python_loop():
    import cProfile

    ends = np.random.default_rng(0).integers(5000, size=(2, 50_000))
    for frame in (
        pl.DataFrame(ends.T).cast(pl.String),
        pd.DataFrame(ends.T.astype(str), dtype=object),
        pd.DataFrame(ends.T, dtype="Int32"),
    ):
        gm.as_graph(frame)
        with cProfile.Profile() as profile:
            graph = gm.as_graph(frame)
        assert graph.num_edges == gm.Graph.from_edges(*ends).num_edges
        assert sum(entry.callcount for entry in profile.getstats()) < 5000


def test_choosing_columns():
    frame = pd.DataFrame({"when": [5, 6], "payer": [1, 2], "payee": [2, 3], "amount": [10, 20]})
    assert edge_dict(gm.as_graph(frame, source="payee", target="PAYER", weight="amount", directed=True)) == {
        (2, 1): 10,
        (3, 2): 20,
    }
    assert edge_dict(gm.as_graph(pd.DataFrame([[1, 2, 0.5]]))) == {(1, 2): 0.5}
    with pytest.warns(UserWarning, match="'amount' unused"):
        gm.as_graph(frame[["payer", "payee", "amount"]])
    with pytest.raises(ValueError, match="weight='sum' names no column; the columns are 'when'"):
        gm.as_graph(frame, weight="sum")


@pytest.mark.parametrize("library", [pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize(
    "bad",
    [{"source": ["a", None]}, {"source": ["a", ""]}, {"source": [1, None]}, {"weight": [1, None]}, {"weight": [1, -2]}],
)
def test_a_bad_row_of_a_table_is_named(library, bad):
    with pytest.raises(ValueError, match="row 1"):
        gm.as_graph(library({"source": ["a", "b"], "target": ["b", "c"], "weight": [1, 2]} | bad))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "dia", "bsr"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int64, np.float32, np.longdouble])
def test_sparse_matrices(form, dtype):
    dense = np.array([[5, 2, 0, 0], [2, 0, 3, 0], [0, 3, 0, 0], [0, 0, 0, 0]], dtype=dtype)
    graph = gm.as_graph(scipy.sparse.csr_matrix(dense).asformat(form))
    assert (graph.num_nodes, graph.directed, edge_dict(graph)) == (4, False, {(0, 1): 2, (1, 2): 3})
    dense[1, 0] = 1
    assert edge_dict(gm.as_graph(scipy.sparse.csr_array(dense).asformat(form))) == {
        (0, 1): 2,
        (1, 0): 1,
        (1, 2): 3,
        (2, 1): 3,
    }


def test_untidy_matrices_are_read_and_left_alone():
    values, columns = np.array([200, 0, 200, 7], dtype=np.uint8), np.array([2, 1, 2, 0], dtype=np.int64)
    matrix = scipy.sparse.csr_array((values, columns, np.array([0, 3, 4, 4])), shape=(3, 3))
    assert edge_dict(gm.as_graph(matrix)) == {(0, 2): 400, (1, 0): 7}
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([200, 0, 200, 7], [2, 1, 2, 0])


def test_matrix_options():
    triangle = np.triu(np.ones((3, 3)), 1)
    assert edge_dict(gm.as_graph(triangle, directed=False, nodes=list("zyx"))) == dict.fromkeys(
        [("y", "z"), ("x", "z"), ("x", "y")]
    )
    assert gm.as_graph(triangle + triangle.T, directed=True).num_edges == 6


def test_a_matrix_that_is_symmetric_to_within_rounding_is_undirected():
    assert not gm.as_graph(np.abs(np.corrcoef(np.random.default_rng(0).random((30, 9))))).directed


def test_the_keys_of_a_multigraph_are_no_weights():
    assert edge_dict(gm.as_graph(nx.MultiGraph([(0, 1)]).edges)) == {(0, 1): None}


def test_arrays_of_edges():
    for edges in (np.array([[1, 2], [2, 3], [3, 4]], dtype=np.uint8), np.array([[1.0, 2], [2, 3], [3, 4]])):
        assert gm.as_graph(edges).edges().tolist() == [[1, 2], [2, 3], [3, 4]]
    assert gm.as_graph(np.array([["a", "b"], ["b", "c"]])).nodes.tolist() == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones((2, 2)), "2 x 2"),
        (np.ones((4, 3)), r"shape \(4, 3\)"),
        (scipy.sparse.csr_array((2, 3)), "square"),
        (scipy.sparse.coo_array((2**40, 2**40)), "limit"),
        (-np.ones((3, 3)), r"edge \(0, 0\).*-1"),
        ([(1, 2), (1, 2, 3)], "row 1"),
        (["ab"], "row 0"),
        ([[0, 1, 1], [1, 0, 1], [1, 1, 0]], "adjacency matrix"),
        (nx.to_pandas_adjacency(nx.path_graph(5)), "adjacency matrix"),
        (nx.Graph([(1, 2, {"weight": 1}), (2, 3, {})]), r"edge \(2, 3\).*missing.*weight=False"),
        (nx.MultiGraph([(1, 2, {"weight": 1})] * 2), "duplicates="),
        (igraph.Graph(2, vertex_attrs={"name": ["a", "a"]}), "'a' is listed more than once"),
        (SimpleNamespace(edge_index=np.array([[0], [5]]), num_nodes=3), "num_nodes is 3"),
    ],
)
def test_bad_objects_are_named(data, message):
    with pytest.raises(ValueError, match=message):
        gm.as_graph(data)


@pytest.mark.parametrize("directed", [False, True])
def test_graph_objects_keep_their_ids_order_and_weights(directed):
    peer = nx.DiGraph() if directed else nx.Graph()
    peer.add_nodes_from("zbac")
    peer.add_weighted_edges_from([("b", "z", 2), ("a", "b", 3)])
    by_igraph = igraph.Graph(
        4, [(1, 0), (2, 1)], directed, vertex_attrs={"name": list("zbac")}, edge_attrs={"weight": [2, 3]}
    )
    by_rustworkx = rx.PyDiGraph() if directed else rx.PyGraph()
    by_rustworkx.add_nodes_from(["z", "removed", "b", "a", "c"])
    by_rustworkx.add_edges_from([(2, 0, 2), (1, 0, 9), (3, 2, 3)])
    by_rustworkx.remove_node(1)
    for data in (peer, by_igraph, by_rustworkx, rx.networkx_converter(peer)):
        graph = gm.as_graph(data)
        assert (graph.nodes.tolist(), graph.directed, edge_dict(graph)) == (
            list("zbac"),
            directed,
            {("b", "z"): 2, ("a", "b"): 3},
        )
    assert gm.as_graph(peer, directed=True).num_edges == (2 if directed else 4)
    assert gm.as_graph(peer, weight=False).weights is None


def test_pytorch_geometric_data():
    both_ways = SimpleNamespace(edge_index=np.array([[0, 1], [1, 0]]), edge_weight=np.array([2.0, 2.0]), num_nodes=3)
    graph = gm.as_graph(both_ways)
    assert (graph.num_nodes, graph.directed, edge_dict(graph)) == (3, False, {(0, 1): 2})
    one_way = gm.as_graph(
        SimpleNamespace(edge_index=np.array([[1], [0]]), num_nodes=2, x=np.eye(2)[::-1]), node_label="x"
    )
    assert (one_way.directed, edge_dict(one_way), one_way.node_labels.tolist()) == (True, {(1, 0): None}, [1, 0])


def test_a_molecule_is_labelled_by_element_and_bond():
    graph = gm.as_graph(Chem.MolFromSmiles("CC=O"))
    assert (graph.node_labels.tolist(), graph.edge_labels.tolist()) == (["C", "C", "O"], ["SINGLE", "DOUBLE"])


def test_an_option_that_does_not_apply_is_refused():
    with pytest.raises(TypeError, match="source= does not apply"):
        gm.as_graph(nx.path_graph(3), source="a")
