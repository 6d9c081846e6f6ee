"""Delimited text, as people and programs save it."""

import itertools

import graphmetry as gm
import numpy as np
import pytest
from helpers import edge_dict

NAMES = [("Zoë", "Al B", 1.5), ("Al B", "NA", 2.0), ("NA", "東京", 1250.25), ("東京", "Zoë", 0.125)]
NUMBERS = [(10, 2, 1.5), (2, 300, 2.0), (300, -4, 1250.25), (-4, 10, 0.125)]
SEPARATORS = [",", ";", "\t", "|", " ", "   ", ", "]

# Each takes the lines of a clean table and its separator.
HABITS = {
    "clean": lambda lines, gap: "\n".join(lines) + "\n",
    "no last line break": lambda lines, gap: "\n".join(lines),
    "windows": lambda lines, gap: ("\r\n".join(lines) + "\r\n").encode("utf-8-sig"),
    "old mac": lambda lines, gap: "\r".join(lines),
    "utf-16": lambda lines, gap: "\r\n".join(lines).encode("utf-16"),
    "utf-16 big-endian": lambda lines, gap: ("\ufeff" + "\n".join(lines)).encode("utf-16-be"),
    "comments": lambda lines, gap: "\n".join(
        ["# made by; some, tool", "% it's \"new", *lines[:2], "# a, b", *lines[2:]]
    ),
    "empty rows": lambda lines, gap: "\n".join(["", lines[0], "", *lines[1:3], gap * 2, *lines[3:], gap * 2, "", ""]),
    "trailing separators": lambda lines, gap: "\n".join(line + gap for line in lines),
    "padding": lambda lines, gap: "\n".join(f"  {line} \u00a0" for line in lines),
    "starts in the second column": lambda lines, gap: "\n".join(gap + line for line in lines),
}
HEADED_HABITS = {
    "title": lambda lines, gap: "\n".join(["Friendships, by survey", "", *lines]),
    "padded titles": lambda lines, gap: "\n".join(
        ["Survey of 2024" + gap * 2, "Exported today" + gap * 2, gap * 2, *lines]
    ),
    "upper case": lambda lines, gap: "\n".join([lines[0].upper(), *lines[1:]]),
    "commented header": lambda lines, gap: "\n".join(["#" + lines[0], *lines[1:]]),
    "two files joined": lambda lines, gap: "\n".join([*lines[:3], lines[0], *lines[3:]]),
}


def lines_of(rows, gap, *, header, weighted, decimal=".", quote_all=False, order=(0, 1, 2)):
    def cell(value):
        text = str(value).replace(".", decimal)
        return f'"{text}"' if quote_all or (gap.strip(" ") or " ") in text else text

    table = [("source", "target", "weight")] * header + rows
    return [gap.join(cell(row[column]) for column in order if weighted or column < 2) for row in table]


def expected_edges(rows, weighted):
    return {(source, target): weight if weighted else None for source, target, weight in rows}


@pytest.mark.parametrize("habit", [*HABITS, *HEADED_HABITS])
@pytest.mark.parametrize("gap", SEPARATORS)
def test_every_way_of_saving_gives_the_same_graph(save, habit, gap):
    switches = [False, True]
    headers = switches if habit in HABITS else [True]
    for rows, header, weighted, decimal, quote_all in itertools.product(
        [NAMES, NUMBERS], headers, switches, ".,", switches
    ):
        lines = lines_of(rows, gap, header=header, weighted=weighted, decimal=decimal, quote_all=quote_all)
        content = (HABITS | HEADED_HABITS)[habit](lines, gap)
        assert edge_dict(gm.read(save(content), directed=True)) == expected_edges(rows, weighted), content


@pytest.mark.parametrize("order", list(itertools.permutations(range(3))))
@pytest.mark.parametrize("weighted", [False, True])
def test_headed_columns_come_in_any_order(save, order, weighted):
    lines = lines_of(NAMES, ",", header=True, weighted=weighted, order=order)
    assert edge_dict(gm.read(save("\n".join(lines)), directed=True)) == expected_edges(NAMES, weighted)


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("note,To Node,From Node\nx,b,a\n", {("a", "b"): None}),
        ("protein1 protein2\na b\n", {("a", "b"): None}),
        ("id_1,id_2\n1,2\n", {(1, 2): None}),
        ("payer,payee\n1,2\n", {(1, 2): None}),
        ("Payments of the year\npayer;payee;WEIGHT\na;b;3\n", {("a", "b"): 3}),
        (",source,target\n0,a,b\n", {("a", "b"): None}),
        ("# Nodes: 2\n# FromNodeId\tToNodeId\n1 2\n", {(1, 2): None}),
        ("sep=;\na,b;c\nc;d\n", {("a,b", "c"): None, ("c", "d"): None}),
        ("node1,node2\nnode2,node3\n", {("node1", "node2"): None, ("node2", "node3"): None}),
        ("a,b\nb,c\n1,2\n2,3\n", {("a", "b"): None, ("b", "c"): None, ("1", "2"): None, ("2", "3"): None}),
        ("My own graph\n1 2\n", {(1, 2): None}),
        ("007,7\n+7,-0\n7,-0\n", {("007", "7"): None, ("+7", "-0"): None, ("7", "-0"): None}),
        ("9007199254740993 -5 1e-3\n", {(9007199254740993, -5): 0.001}),
        ("1 99999999999999999999\n", {("1", "99999999999999999999"): None}),
        ("1 2\t3\n2\t3 4\n", {(1, 2): 3, (2, 3): 4}),
        ("a\t\tb\nlong\ta\n", {("a", "b"): None, ("long", "a"): None}),
        ("Room 1,Room 2\nRoom 2,Room 3\n", {("Room 1", "Room 2"): None, ("Room 2", "Room 3"): None}),
        ("1 2 # why\n#2 9\n2 3\n", {(1, 2): None, (2, 3): None}),
        ("#rust,#python\n#python,#go\n", {("#rust", "#python"): None, ("#python", "#go"): None}),
        ('from,to,note\n"a ""x""",b,"two\nlines"\n5" disk,b,\n', {('a "x"', "b"): None, ('5" disk', "b"): None}),
        ("source,target\n", {}),
        ("0,1,2\na,b,0.5\n", {("a", "b"): 0.5}),
        (",user,friend\n0,a,b\n1,b,c\n", {("a", "b"): None, ("b", "c"): None}),
        ('"from" "to"\n"1" "a" "b"\n', {("a", "b"): None}),
        ("from,to\n1,2.0\n2,10.0\n", {(1, 2): None, (2, 10): None}),
        ("a;b;1.250,5\n", {("a", "b"): 1250.5}),
        ('a,b,"1,250.5"\n', {("a", "b"): 1250.5}),
        ("Al B,c\u00a0d\ne,Al\u00a0B\n", {("Al B", "c\u00a0d"): None, ("e", "Al B"): None}),
    ],
)
def test_particular_files(save, text, edges):
    assert edge_dict(gm.read(save(text), directed=True)) == edges


@pytest.mark.parametrize(
    ("text", "message", "options", "edges"),
    [
        ('a,b,"1,250"\n', "line 1.*decimal=", {"decimal": "."}, {("a", "b"): 1250}),
        ("a\tb\t1,250\n", "line 1.*decimal=", {"decimal": ","}, {("a", "b"): 1.25}),
        ("a;b;1.250\n", "line 1.*decimal=", {"decimal": ","}, {("a", "b"): 1250}),
        ("a;b;0,5\nb;c;1.250\n", "line 2.*decimal=", {"decimal": ","}, {("a", "b"): 0.5, ("b", "c"): 1250}),
        ("a\tb\t1,250,000\n", "line 1.*decimal=", {"decimal": "."}, {("a", "b"): 1250000}),
        ("a,b;c\n", "separator=", {"separator": ";"}, {("a,b", "c"): None}),
        ("from,to\n#a,b\n", "line 2.*comments=", {"comments": False}, {("#a", "b"): None}),
        ("from,to\n#a,b\nb,c\n", "line 2.*comments=", {"comments": True}, {("b", "c"): None}),
        ("a b friend\n", "line 1.*weight=False", {"weight": False}, {("a", "b"): None}),
        ("Al B Cy D\n", "line 1.*quotes.*source=", {"source": 0, "target": 2}, {("Al", "Cy"): None}),
        (
            "a,b\nb,é\n".encode("cp1252"),
            "line 2.*encoding=",
            {"encoding": "cp1252"},
            {("a", "b"): None, ("b", "é"): None},
        ),
        ("a,b\n".encode("utf-16-le"), "line 1.*encoding=", {"encoding": "utf-16-le"}, {("a", "b"): None}),
        (
            "from,to,type\na,b,Directed\nb,c,Undirected\n",
            "line 3.*directed=",
            {"directed": False},
            {("a", "b"): None, ("b", "c"): None},
        ),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(save, text, message, options, edges):
    with pytest.raises(ValueError, match=message):
        gm.read(save(text))
    assert edge_dict(gm.read(save(text), **options)) == edges


def test_a_first_row_that_may_be_a_header_is_kept_with_a_warning(save):
    path = save("payer,payee\na,b\nb,c\n")
    with pytest.warns(UserWarning, match="header="):
        assert gm.read(path).num_edges == 3
    assert [gm.read(path, header=header).num_edges for header in (True, False)] == [2, 3]
    assert gm.read(path, source="payee", target="payer", directed=True).edges().tolist() == [["b", "a"], ["c", "b"]]


@pytest.mark.parametrize("text", ["gene,disease,2024\na,b,3\nb,c,5\n", "Interactions, 2024\na,b\nb,c\n"])
def test_a_doubtful_first_row_warns_whatever_else_it_holds(save, text):
    with pytest.warns(UserWarning, match="header="):
        gm.read(save(text))


def test_a_title_above_a_header_of_any_names(save):
    for title in ("Friends\n", "Friends,\n", "Friends, 2024\n\n"):
        assert gm.read(save(title + "user,friend\na,b\nb,c\n"), header=True).nodes.tolist() == ["a", "b", "c"]
    with pytest.warns(UserWarning, match=r"'user', 'friend'.*blank line"):
        gm.read(save("Friends, 2024\nuser,friend\na,b\nb,c\n"), header=True)


@pytest.mark.parametrize("text", ["0,1,1\n1,0,1\n1,1,0\n", ",a,b,c\na,0,1,1\nb,1,0,1\nc,1,1,0\n"])
def test_a_matrix_is_not_read_as_edges(save, text):
    with pytest.raises(ValueError, match="adjacency matrix"):
        gm.read(save(text))


def test_unused_columns_are_reported(save):
    path = save("source,target,score,kind\na,b,0.5,x\n")
    with pytest.warns(UserWarning, match="'score' unused"):
        assert "unweighted; unused: 'score', 'kind'" in repr(gm.read(path))
    assert gm.read(path, weight="score").weights.tolist() == [0.5]


@pytest.mark.parametrize(
    "row", ["c,,1", ",d,1", "c,d,", "c,d", "c", "c,d,-1", "c,d,nan", "c,d,inf", "c,d,heavy", "c,d,1,5", '"c,d,1']
)
@pytest.mark.parametrize("header", ["", "source,target,weight\n"])
@pytest.mark.parametrize("before", [1, 3, 100_000])
def test_a_bad_row_gives_its_line(save, row, header, before):
    good = "".join(f"n{node},n{node + 1},1\n" for node in range(before))
    with pytest.raises(ValueError, match=rf"edges\.csv: line {before + 3 + bool(header)}:"):
        gm.read(save(f"# a comment\n{header}\n{good}{row}\nd,e,1\ne,f,1\n"))


@pytest.mark.parametrize(
    "text",
    [
        "1 2\n2 3 1\n3 4 1\n",
        "a,b\nb,c,1\nc,d,1\n",
        "a,b,NaN\nc,d,1\n",
        "a,b,#DIV/0!\nc,d,1\n",
        "7\n1 2\n2 3\n",
        "a,b,x\nb,c,1\nc,d,1\n",
    ],
)
def test_a_bad_first_row_is_not_taken_for_a_title(save, text):
    with pytest.raises(ValueError, match="line 1"):
        gm.read(save(text))


@pytest.mark.parametrize("spell", ["{}", "{}000000000000", "name {}"])
def test_a_file_of_many_blocks(save, spell):
    ends = np.random.default_rng(0).integers(1, 60_000, size=(300_000, 2))
    ids = {node: spell.format(node) for node in range(60_000)}
    text = "from,to,note\r\n" + "".join(
        f'{ids[a]},{ids[b]},"x\r\n1,2"\r\n' if a % 7 == 0 else f"{ids[a]},{ids[b]},\r\n" for a, b in ends.tolist()
    )
    found = {(str(a), str(b)) for a, b in gm.read(save(text), directed=True, weight=False).edges().tolist()}
    assert found == {(ids[a], ids[b]) for a, b in ends.tolist() if a != b}


def test_one_late_name_makes_every_id_text(save):
    graph = gm.read(save("".join(f"{node} {node + 1}\n" for node in range(100_000)) + "10 x\n"))
    assert graph.nodes[:3].tolist() == ["0", "1", "10"]
    assert gm.degree(graph)[graph.index(["10", "x"])].tolist() == [3, 1]
