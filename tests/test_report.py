"""What the report contains, read back from its HTML."""

import base64
import re
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import graphmetry as gm
import networkx as nx
import pytest
from click.testing import CliRunner
from graphmetry._cli import main
from graphmetry._report import report_page
from helpers import grid, random_graph, run_python

EXAMPLE = Path(__file__).parent.parent / "examples" / "friends.csv"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self._tree = ElementTree.TreeBuilder()
        self.feed(html.removeprefix("<!DOCTYPE html>\n").rstrip())
        self.root = self._tree.close()
        self.text = text_of(self.root.find("body"))
        self.tables = {
            table.findtext("caption"): [list(map(text_of, row)) for row in table.find("tbody")]
            for table in self.root.iter("table")
        }
        self.plots = [
            ElementTree.fromstring(base64.b64decode(image.get("src").removeprefix("data:image/svg+xml;base64,")))
            for image in self.root.iter("img")
        ]

    def handle_starttag(self, tag, attrs):
        self._tree.start(tag, dict(attrs))
        if tag in ("meta", "img"):
            self._tree.end(tag)

    def handle_endtag(self, tag):
        self._tree.end(tag)

    def handle_data(self, data):
        self._tree.data(data)

    def words_in_plot(self, place):
        return {text.text for text in self.plots[place].findall(".//{*}text")}


def text_of(element):
    return "".join(element.itertext())


def page_of(g, title="title"):
    return Page(report_page(gm.as_graph(g), title, seed=0))


def rounded(expected):
    return pytest.approx(expected, rel=0.005)


def run(*arguments, **options):
    return CliRunner().invoke(main, ["report", *map(str, arguments)], catch_exceptions=False, **options)


@pytest.fixture(scope="module")
def friends():
    return page_of(EXAMPLE)


def test_the_summary_is_set_against_a_random_graph(friends):
    shown = {name: list(map(float, values)) for name, *values in friends.tables["Against a random graph"]}
    assert shown == {
        row["statistic"]: rounded([row["value"], row["random"]]) for row in gm.summary(EXAMPLE).to_pylist()
    }
    assert {"degree", "this graph", "random graph"} <= friends.words_in_plot(0)
    assert "estimate" not in friends.text


def test_communities_have_their_sizes_and_best_connected_members(friends):
    # Of 43 and 39 in weighted degree, each sends 1 to the other.
    assert friends.tables["The largest communities"] == [
        ["0", "6", "97.7", "fern, elm, ginger"],
        ["1", "4", "97.4", "dahlia, amber, basil"],
    ]
    assert "2 communities, with a modularity of 0.474" in friends.text
    assert friends.words_in_plot(1) == set(gm.read(EXAMPLE).nodes)


def test_the_table_of_communities_is_the_legend_of_the_drawing(friends):
    dots = [span.get("style")[-7:] for span in friends.root.findall(".//span[@class='dot']")]
    drawing = ElementTree.tostring(friends.plots[1], "unicode")
    assert [drawing.count(f"fill: {color}") for color in dots] == [6, 4]


def test_the_hubs_signatures_come_with_the_atlas(friends):
    assert {"dahlia", "fern", "orbit"} <= friends.words_in_plot(2)
    assert {"G8", "14"} <= friends.words_in_plot(3)


def test_top_nodes_follow_arcs_and_weights():
    peer = nx.relabel_nodes(random_graph(30, 150, 0, directed=True, weights=[1, 2, 7]), "node {}".format)
    page = page_of(peer)
    for caption, values in {
        "Most arcs in": dict(peer.in_degree),
        "Most arcs out": dict(peer.out_degree),
        "Most weight": dict(peer.degree(weight="weight")),
        "Most visited by a random walk": nx.pagerank(peer, tol=1e-10),
        "On most shortest paths": nx.betweenness_centrality(peer),
    }.items():
        best = sorted(values, key=values.get, reverse=True)[:10]
        assert [(name, float(value)) for name, value in page.tables[caption]] == [(n, rounded(values[n])) for n in best]
    assert "ignores direction" in page.text


def test_names_stay_text_and_nothing_is_fetched_or_run():
    names = ["<script>x()</script>", '"><img src=x>', "&amp;", "$x^$", "東京", "]]><!--"]
    page = page_of([*((name, "nul\0") for name in names), (names[0], names[1])], title="</title><script>")
    assert {name for name, _ in page.tables["Most neighbours"]} == page.words_in_plot(1) == {*names, r"nul\x00"}
    assert page.root.findtext("head/title") == page.root.findtext("body/header/h1") == "</title><script>"
    elements = [element for root in [page.root, *page.plots] for element in root.iter()]
    assert not [one for one in elements if one.tag.endswith(("script", "link"))]
    targets = [value for one in elements for key, value in one.attrib.items() if key.endswith(("src", "href"))]
    assert all(target.startswith(("data:", "#")) for target in targets)
    assert not re.search("url|@import", page.root.findtext("head/style"))


def test_a_shallow_graph_gets_more_sources_than_a_deep_one():
    assert "estimate" in page_of(nx.path_graph(3000)).text
    assert "estimate" not in page_of(nx.star_graph(2999)).text


def test_a_large_graph_gives_a_small_page_that_says_what_is_estimated():
    html = report_page(grid(150), "grid", seed=0)
    page = Page(html)
    assert len(html) < 300_000
    assert page.tables["Against a random graph"][0] == ["nodes", "22,500", "22,500"]
    assert page.text.count("from 178 sources") == 2
    assert page.words_in_plot(1) == set(map(str, range(20)))
    assert max(map(len, page.tables.values())) <= 12


@pytest.mark.parametrize(
    ("g", "phrase"),
    [
        (nx.empty_graph(0), "has no nodes"),
        (nx.empty_graph(1), "has no edges"),
        (nx.empty_graph(4, nx.DiGraph), "has no edges"),
        (nx.path_graph(2), "1 community, with a modularity of 0.000"),
        (nx.disjoint_union_all([nx.complete_graph(3), nx.path_graph(2), nx.empty_graph(2)]), "2 isolated nodes"),
        ([(1, 2, 1e300), (2, 3, 1e-300)], "1.00e+300"),
        (gm.Graph.from_edges([1, 2], [2, 1], directed=True, edge_labels=["a", "b"]), "1 community"),
    ],
)
def test_odd_graphs(g, phrase):
    text = page_of(g).text
    assert phrase in text
    assert not re.search(r"nan\b|inf\b", text)


def test_the_command_writes_the_same_page_for_the_same_seed(tmp_path):
    assert run(EXAMPLE, "-o", tmp_path / "report.html", "--seed", 1).exit_code == 0
    written = (tmp_path / "report.html").read_bytes()
    assert written == run(EXAMPLE, "--seed", 1, "--threads", 1).stdout_bytes
    assert Page(written.decode()).text.startswith("friends.csv10 nodes, 15 edges, undirected, weighted")


def test_several_inputs_get_a_page_each(save, tmp_path):
    assert run(save("1 2", "pair.txt"), save("1 2\n2 3", "path.txt"), "-o", tmp_path / "pages").exit_code == 0
    pages = [Page(path.read_text("utf-8")) for path in sorted((tmp_path / "pages").glob("*.html"))]
    assert [page.text[:15] for page in pages] == ["pair.txt2 nodes", "path.txt3 nodes"]


def test_the_command_refuses_another_ending(tmp_path):
    result = run(EXAMPLE, "-o", tmp_path / "report.pdf")
    assert result.exit_code == 1
    assert "end its name with .html" in result.stderr


def test_without_matplotlib_the_command_names_the_extra_before_reading():
    done = run_python("sys.modules['matplotlib'] = None\nfrom graphmetry._cli import main\nmain()", "report", EXAMPLE)
    assert done.returncode == 1
    assert re.fullmatch(r"Error: .*graphmetry\[plot\].*\n", done.stderr)
