"""Every format but delimited text, compression, and the limits."""

import bz2
import gzip
import lzma
import sys

import graphmetry as gm
import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io
from helpers import edge_dict, random_graph, run_python

GRAPHML = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n{}\n<graph '
    'edgedefault="undirected">\n{}\n</graph></graphml>'
)
WEIGHT_KEY = '<key id="w" for="edge" attr.name="weight" attr.type="double">{}</key>'
GEXF = (
    '<gexf xmlns="http://www.gexf.net/1.3" version="1.3">\n<graph '
    'defaultedgetype="directed">\n<edges>{}</edges></graph></gexf>'
)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("weights", [None, [0.5, 2]])
@pytest.mark.parametrize("kind", ["gml", "graphml", "gexf", "pajek"])
def test_what_networkx_writes_comes_back(tmp_path, kind, directed, weights):
    peer = nx.relabel_nodes(random_graph(12, 10, 0, directed=directed, weights=weights), "nœud {}".format)
    getattr(nx, f"write_{kind}")(peer, tmp_path / "no ending")
    graph, expected = gm.read(tmp_path / "no ending"), gm.as_graph(peer)
    assert (graph.nodes.tolist(), graph.directed) == (list(peer), directed)
    assert (graph.adjacency() != expected.adjacency()).nnz == 0
    assert graph.node_labels is None


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("directed", [False, True])
def test_what_scipy_writes_comes_back(tmp_path, dense, directed):
    matrix = nx.to_scipy_sparse_array(random_graph(9, 8, 0, directed=directed, weights=[0.5, 2]))
    scipy.io.mmwrite(tmp_path / "graph.mtx", matrix.toarray() if dense else matrix)
    graph = gm.read(tmp_path / "graph.mtx")
    assert (graph.nodes.tolist(), graph.directed) == (list(range(1, 10)), directed)
    assert (graph.adjacency() != matrix).nnz == 0


SAMPLES = {
    "snap": ("a.txt", "# Directed graph: a.txt\n# FromNodeId\tToNodeId\n5\t3\n", [3, 5], True, {(5, 3): None}),
    "konect": (
        "out.a",
        "% asym posweighted\n% 2 3 3\n2 1  0.5 99\n1 2 4 99\n",
        [1, 2, 3],
        True,
        {(2, 1): 0.5, (1, 2): 4},
    ),
    "konect with times": ("out.a", "% sym unweighted\n1 2 1 99\n", [1, 2], False, {(1, 2): None}),
    "konect bipartite": (
        "out.a",
        "% bip unweighted\n1 1\n2 1\n",
        ["left 1", "left 2", "right 1"],
        False,
        {("left 1", "right 1"): None, ("left 2", "right 1"): None},
    ),
    "mtx": (
        "a.txt",
        "%MatrixMarket matrix coordinate pattern symmetric \n% note\n3 3 1\n2 1\n",
        [1, 2, 3],
        False,
        {(1, 2): None},
    ),
    "orca": ("a.in", "3 1\r\n0 2\r\n", [0, 1, 2], False, {(0, 2): None}),
    "metis": ("a.graph", "% note\n4 2 011\n9 3 5\n9\n9 1 5 4 7\n9 3 7\n", [1, 2, 3, 4], False, {(1, 3): 5, (3, 4): 7}),
    "metis with a blank line": ("a.graph", "3 1\n3\n\n1\n", [1, 2, 3], False, {(1, 3): None}),
    "pajek lists": (
        "A.NET",
        '*Vertices 3\n1 "x, y"\n2 z\n3 w\n*Edgeslist\n1 2 3\n',
        ["x, y", "z", "w"],
        False,
        {("x, y", "z"): None, ("w", "x, y"): None},
    ),
    "pajek mixed": (
        "a.net",
        "*Network n\n*vertices 3\n*arcs\n1 2 2 c Red\n*edges\n2 3\n",
        [1, 2, 3],
        True,
        {(1, 2): 2, (2, 3): 1, (3, 2): 1},
    ),
    "pajek matrix": ("a.net", "*Vertices 2\n*Matrix\n0 10\n0.0 0\n", [1, 2], True, {(1, 2): 10}),
    "sif": ("a.sif", "a b\tpp\tc\td\ne\n", ["a b", "c", "d", "e"], False, {("a b", "c"): None, ("a b", "d"): None}),
    "adjlist": ("a.adjlist", "# note\n10 2 3\n2 10\n4\n", [2, 3, 4, 10], False, {(2, 10): None, (3, 10): None}),
    "adjlist with commas": ("a.adjlist", "1,2,3\n2\n", [1, 2, 3], False, {(1, 2): None, (1, 3): None}),
    "adjlist with colons": ("a.adjlist", "1: 2  3\n2:\n", [1, 2, 3], False, {(1, 2): None, (1, 3): None}),
    "edgelist of numpy weights": ("a.txt", "0 1 {'weight': np.float64(2.0)}\n", [0, 1], False, {(0, 1): 2}),
    "pajek with an unnamed node": ("a.net", "*Vertices 2\n1 a\n*Edges\n1 2\n", ["a", "2"], False, {("2", "a"): None}),
    "gml with exponents": (
        "a.gml",
        "graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 weight 1e-05 ] ]",
        [1, 2],
        False,
        {(1, 2): 1e-5},
    ),
    "edgelist": (
        "a.txt",
        "b a {'weight': 2}\nb c {'weight': 3}\n",
        ["a", "b", "c"],
        False,
        {("a", "b"): 2, ("b", "c"): 3},
    ),
    "leda": (
        "a.gw",
        "LEDA.GRAPH\nstring\nint\n-1\n2\n|{x y}|\n|{z}|\n1\n2 1 0 |{7}|\n",
        ["x y", "z"],
        True,
        {("z", "x y"): None},
    ),
    "leda with one name": (
        "a.gw",
        "LEDA.GRAPH\nint\nint\n-2\n2\n|{0}|\n|{0}|\n1\n1 2 0 |{}|\n",
        [1, 2],
        False,
        {(1, 2): None},
    ),
    "gml with repeats": (
        "a.gml",
        'Creator "x"\ngraph [ node [ id 4 ] node [ id 2 ]\n' + "edge [ source 4 target 2 ]\n" * 2 + "]",
        [4, 2],
        False,
        {(2, 4): None},
    ),
    "graphml default": (
        "a.xml",
        GRAPHML.format(
            WEIGHT_KEY.format("<default>3</default>"),
            '<edge source="a" target="b"/><edge source="b" target="c"><data key="w">2</data></edge>',
        ),
        ["a", "b", "c"],
        False,
        {("a", "b"): 3, ("b", "c"): 2},
    ),
    "gexf default": (
        "a.gexf",
        GEXF.format('<edge source="1" target="2"/><edge source="2" target="1" weight="4"/>'),
        [1, 2],
        True,
        {(1, 2): 1, (2, 1): 4},
    ),
}


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize(
    ("ending", "compress"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress), (".xz", lzma.compress)]
)
def test_formats(save, sample, ending, compress):
    name, text, *expected = SAMPLES[sample]
    graph = gm.read(save(compress(text.encode()), name + ending))
    assert [graph.nodes.tolist(), graph.directed, edge_dict(graph)] == expected
    assert gm.read(save(text.encode("utf-8-sig"), name), weight=False).weights is None


def test_format_settles_doubt(save):
    rows = "10 12\n" + "".join(f"{a} {b}\n" for a, b in random_graph(10, 12, 0).edges)
    with pytest.raises(ValueError, match="format='orca' or format='table'"):
        gm.read(save(rows))
    assert [gm.read(save(rows), format=name).num_edges for name in ("orca", "table")] == [12, 13]
    assert gm.read(save("1 2 3\n4 5\n"), format="adjlist").num_edges == 3


def test_parquet_files_and_folders(tmp_path):
    table = pa.table(
        {"weight": [1.0, 2.0], "dst": pa.array(["b", "c"]).dictionary_encode(), "src": ["a", "b"], "note": ["x", "y"]}
    )
    (tmp_path / "parts" / "day=2").mkdir(parents=True)
    pq.write_table(table, tmp_path / "whole")
    pq.write_table(table[:1], tmp_path / "parts" / "0.parquet")
    pq.write_table(table[1:], tmp_path / "parts" / "day=2" / "1.parquet")
    (tmp_path / "parts" / "_SUCCESS").touch()
    for name in ("whole", "parts"):
        assert edge_dict(gm.read(tmp_path / name, directed=True)) == {("a", "b"): 1, ("b", "c"): 2}
    pq.write_table(pa.table({"src": [1], "dst": [2], "weight": [1.0]}), tmp_path / "parts" / "2.parquet")
    with pytest.raises(ValueError, match=r"2\.parquet has no column 'src' of type string"):
        gm.read(tmp_path / "parts")
    (tmp_path / "cut.parquet").write_bytes((tmp_path / "whole").read_bytes()[:-20])
    with pytest.raises(ValueError, match="not a whole Parquet file"):
        gm.read(tmp_path / "cut.parquet")


@pytest.mark.parametrize("compress", [gzip.compress, bz2.compress, lzma.compress])
def test_a_cut_off_archive_gives_no_graph(save, compress):
    whole = compress(
        "".join(f"{a} {b}\n" for a, b in np.random.default_rng(0).integers(9999, size=(30_000, 2))).encode()
    )
    for cut in (len(whole) // 2, len(whole) - 2):
        with pytest.raises(ValueError, match=r"line \d+: .*cut off"):
            gm.read(save(whole[:cut]))


MTX = "%%MatrixMarket matrix coordinate real general\n"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.csv", " \n", "empty"),
        ("a.xlsx", "PK\x03\x04", "save the sheet as CSV"),
        ("a.json", '{"nodes": []}', "JSON"),
        ("a.mtx", MTX + "3 3 2\n1 2 1\n", "line 2: 2 edges are declared"),
        ("a.mtx", MTX + "3 3 1\n1 4 1\n", "line 3: .*1 to 3"),
        ("a.mtx", MTX + "3 3 1\n1 2 -1\n", "line 3: .*negative"),
        ("a.mtx", MTX + "3 4 0\n", "line 2: .*square"),
        ("a.graph", "3 2\n2\n1\n", "line 1: .*cut off"),
        ("a.net", "*Vertices 2\n*Edges\n1 3\n", "line 3: .*1 to 2"),
        ("a.net", "*Vertices 2\n*Edges\n1 2 heavy\n", "line 3: .*'heavy'"),
        ("a.net", "*Vertices 5\n1 a\n2 b\n", "line 1: .*cut off"),
        ("a.graph", "3 2\n2\n1 3\n1\n", "line 1: .*one end only"),
        ("a.gexf", GEXF.format('<edge id="0" source="1" target="2" weight="2"/>' * 2), "more than once"),
        ("a.sif", "a pp b\na pp\n", "line 2"),
        ("a.gw", "LEDA.GRAPH\nint\nint\n-2\n1\n|{a}|\n1\n1 5 0 |{}|\n", "line 8"),
        ("a.gml", "graph [ node [ id 1 ] node [ id 2 ]\nedge [ source 1 target 2\nweight -1 ] ]", "line 3: .*-1"),
        ("a.gml", "graph [\nnode [ id 1 ", "GML.*line"),
        ("a.graphml", GRAPHML.format("", '<edge source="a"/>'), "line 4: .*no target"),
        (
            "a.graphml",
            GRAPHML.format(WEIGHT_KEY.format(""), '<edge source="a" target="b"><data key="w">x</data></edge>'),
            "line 4: .*'x'",
        ),
        ("a.graphml", GRAPHML.format("", "")[:-5], "line 5: .*XML"),
        ("a.gexf", GEXF.format('<edge source="1" target="2" weight="NaN"/>'), "line 3: .*weight"),
    ],
)
def test_bad_files_are_named(save, name, text, message):
    with pytest.raises(ValueError, match=message):
        gm.read(save(text, name))


LAUGHS = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 10))
HOSTILE = {
    "many.mtx": (MTX + "2000000000 2000000000 1\n1 2 1\n", "limit"),
    "more.mtx": (MTX + "99999999999 99999999999 1\n1 2 1\n", "limit"),
    "entries.mtx": (MTX + "3 3 99999999999999\n1 2 1\n", "declared"),
    "dense.mtx": ("%%MatrixMarket matrix array real general\n900000 900000\n1\n", "too short"),
    "many.net": ("*Vertices 2000000000\n*Edges\n1 2\n", "limit"),
    "many.graph": ("2000000000 0\n", "limit"),
    "many.in": ("2000000000 1\n0 1\n", "limit"),
    "many.konect": ("% sym unweighted\n% 1 2000000000 2000000000\n1 2\n", "limit"),
    "many.gw": ("LEDA.GRAPH\nint\nint\n-2\n2000000000\n|{a}|\n0\n", "declared"),
    "laughs.graphml": (
        f'<!DOCTYPE graphml [<!ENTITY e0 "ha">{LAUGHS}]>' + GRAPHML.format("", '<node id="&e9;"/>'),
        "entity",
    ),
    "deep.graphml": (GRAPHML.format("", "<a>" * 100_000), "nested"),
    "deep.gml": ("graph [ " + "a [ " * 100_000, "nested"),
    "long.csv.gz": (gzip.compress(b"a,b\n") + gzip.compress(b"x" * (1 << 24)) * 200, "line 2: the line is longer"),
    "quote.csv.gz": (gzip.compress(b'a,b\nb,c\nc,"d\n') + gzip.compress(b"x,y\n" * (1 << 22)) * 200, "line 3: a quote"),
}


@pytest.mark.skipif(sys.platform != "linux", reason="needs a limit on address space")
def test_limits_are_enforced_within_a_memory_cap(save):
    script = """
for path in sys.argv[1:]:
    try:
        gm.read(path)
    except ValueError as error:
        print(error)
"""
    done = run_python(
        script, *(save(content, name) for name, (content, _) in HOSTILE.items()), memory_headroom=500 << 20
    )
    assert done.returncode == 0, done.stderr
    for line, (name, (_, message)) in zip(done.stdout.splitlines(), HOSTILE.items(), strict=True):
        assert f"{name}: line" in line
        assert message in line
