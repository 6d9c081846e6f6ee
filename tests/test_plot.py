"""What each plot contains, read back from its axes."""

import io
import itertools
from pathlib import Path

import graphmetry as gm
import matplotlib
import networkx as nx
import numpy as np
import pytest
import scipy.stats
from graphmetry import plot
from helpers import near, random_graph, run_python, star
from matplotlib import pyplot
from matplotlib.collections import LineCollection, PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

matplotlib.use("agg")

FRIENDS = gm.read(Path(__file__).parent.parent / "examples" / "friends.csv")
CALLS = {
    "degree_distribution": (FRIENDS,),
    "ego_graph": (FRIENDS, "elm"),
    "embedding": (FRIENDS, np.eye(10)),
    "gram_matrix": (np.eye(3),),
    "graph": (FRIENDS,),
    "graphlet_atlas": (3,),
    "orbit_signature": (FRIENDS, "elm"),
    "roc_curves": ([0, 1], {"a": [0, 1]}),
    "sweep_profile": ([1, 0.5, 1],),
}


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


def collection(ax, kind):
    return next(one for one in ax.collections if isinstance(one, kind))


def places(ax):
    return np.asarray(collection(ax, PathCollection).get_offsets())


def drawn_edges(ax, points):
    """Each line, as the places among `points` of its two ends."""
    at = {tuple(point): place for place, point in enumerate(np.round(points, 6).tolist())}
    segments = [segment for one in ax.collections if isinstance(one, LineCollection) for segment in one.get_segments()]
    return [[at[tuple(end)] for end in segment.round(6).tolist()] for segment in segments]


def words(texts):
    return [text.get_text() for text in texts]


def legend(ax):
    return words(ax.get_legend().get_texts())


def render(ax):
    """A missing glyph warns here, which fails the test; so does bad mathematics."""
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


@pytest.mark.parametrize("name", plot.__all__)
def test_each_plot_draws_on_the_axes_given_or_on_new_ones(name):
    given = Figure().subfigures(1, 2)[0].subplots()
    assert getattr(plot, name)(*CALLS[name], ax=given) is given
    assert given.has_data()
    assert pyplot.get_fignums() == []
    assert render(getattr(plot, name)(*CALLS[name])).figure is pyplot.gcf()


def test_matplotlib_is_loaded_only_for_plots_and_its_absence_names_the_extra():
    done = run_python(
        "import graphmetry._cli\nprint('matplotlib' in sys.modules)\n"
        "sys.modules['matplotlib'] = None\nimport graphmetry.plot"
    )
    assert done.stdout == "False\n"
    assert "graphmetry[plot]" in done.stderr.splitlines()[-1]


@pytest.mark.parametrize(("size", "num_graphlets", "num_orbits"), [(3, 3, 4), (4, 9, 15), (5, 30, 73)])
def test_every_number_in_the_atlas_is_that_nodes_orbit(size, num_graphlets, num_orbits):
    ax = plot.graphlet_atlas(size)
    numbers = [text for text in ax.texts if text.get_text().isdigit()]
    titles = [text for text in ax.texts if text not in numbers]
    points, orbits = np.array([text.get_position() for text in numbers]), np.array(words(numbers), dtype=int)
    drawn = nx.Graph(drawn_edges(ax, points))
    graphlets = sorted(map(sorted, nx.connected_components(drawn)), key=lambda nodes: orbits[nodes].min())
    assert (len(graphlets), len(drawn), set(orbits)) == (num_graphlets, len(numbers), set(range(num_orbits)))
    for number, nodes in enumerate(graphlets):
        graphlet = gm.as_graph(list(drawn.subgraph(nodes).edges))
        first, end = {2: (0, 1), 3: (1, 4), 4: (4, 15), 5: (15, 73)}[len(nodes)]
        assert gm.orbit_counts(graphlet)[:, first:end].tolist() == np.eye(73)[orbits[nodes], first:end].tolist()
        foot = [points[nodes, 0].mean(), points[nodes, 1].min()]
        assert (
            min(titles, key=lambda text: np.hypot(*np.subtract(text.get_position(), foot))).get_text() == f"G{number}"
        )


def test_no_line_of_the_atlas_passes_under_another_node():
    ax = plot.graphlet_atlas()
    centers = np.array([circle.center for circle in ax.patches])
    for ends in drawn_edges(ax, centers):
        along = np.linspace(*centers[ends], 50)
        assert np.linalg.norm(along[:, None] - np.delete(centers, ends, axis=0), axis=2).min() > ax.patches[0].radius


def test_the_degree_distribution_counts_nodes_beside_the_binomial():
    peer = random_graph(60, 70, 0)
    observed, expected = plot.degree_distribution(peer).lines
    assert dict(observed.get_xydata()) == {k: count for k, count in enumerate(nx.degree_histogram(peer)) if count}
    assert expected.get_ydata() == near(60 * scipy.stats.binom.pmf(expected.get_xdata(), 59, nx.density(peer)))
    assert expected.get_ydata().sum() > 59.9


def test_a_directed_graph_has_two_distributions():
    ax = plot.degree_distribution(gm.as_graph([(0, 1), (0, 2), (0, 3)], directed=True))
    assert legend(ax) == ["in-degree", "out-degree", "random graph"]
    assert [dict(line.get_xydata()) for line in ax.lines[:2]] == [{0: 1, 1: 3}, {0: 3, 3: 1}]
    assert ax.lines[2].get_ydata() == near(4 * scipy.stats.binom.pmf(range(4), 3, 3 / 12))


def test_a_hub_makes_the_axes_logarithmic_and_degree_zero_stays_in_view():
    assert plot.degree_distribution(star(5)).get_yscale() == "linear"
    ax = plot.degree_distribution(star(500))
    assert ax.get_yscale() == "log"
    assert ax.get_xlim()[0] < 0 < 500 < ax.get_xlim()[1]


def test_a_signature_has_a_bar_for_each_orbit_of_each_node():
    ax = plot.orbit_signature(FRIENDS, "fern", "amber", size=4)
    assert legend(ax) == ["fern", "amber"]
    for bars, counts in zip(ax.containers, gm.orbit_counts(FRIENDS, 4)[[5, 0]], strict=True):
        assert {round(bar.get_center()[0]): bar.get_height() for bar in bars} == dict(enumerate(counts))


def test_a_drawing_has_every_edge_name_and_value():
    ax = plot.graph(FRIENDS, feature="pagerank")
    assert drawn_edges(ax, places(ax)) == FRIENDS.index(FRIENDS.edges()).tolist()
    assert scipy.stats.spearmanr(collection(ax, LineCollection).get_linewidths(), FRIENDS.weights)[0] == near(1)
    assert {text.get_text(): tuple(text.xy) for text in ax.texts} == dict(
        zip(FRIENDS.nodes, map(tuple, places(ax)), strict=True)
    )
    assert collection(ax, PathCollection).get_array().tolist() == gm.pagerank(FRIENDS).tolist()
    assert ax.figure.axes[1].get_ylabel() == "pagerank"
    assert len(plot.graph(FRIENDS, feature="pagerank", legend=False).figure.axes) == 1


def test_arrows_point_from_source_to_target():
    ax = plot.graph(gm.as_graph([("b", "a")], directed=True), positions={"a": (0, 0), "b": (5, 0)})
    (arrow,) = ax.patches
    outline = arrow.get_path().vertices
    assert outline[0, 0] > 4
    assert outline[-2, 0] < 1


def test_the_largest_parts_get_their_own_colours_by_id():
    parts = {node: f"part {min(node, 11):02}" for node in reversed(range(20))}
    ax = plot.graph(nx.path_graph(20), partition=parts)
    key = dict(zip(legend(ax), (to_hex(dot.get_color()) for dot in ax.get_legend().legend_handles), strict=True))
    assert list(key) == [*(f"part {part:02}" for part in [*range(8), 11]), "others"]
    assert len(set(key.values())) == 10
    colors = [to_hex(color) for color in collection(ax, PathCollection).get_facecolors()]
    assert colors == [key.get(parts[node], key["others"]) for node in range(20)]


def test_the_layout_unfolds_a_grid_and_keeps_components_and_twins_apart():
    grid = nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 6))
    peer = nx.disjoint_union_all([grid, nx.star_graph(8), nx.empty_graph(3)])
    points = places(plot.graph(peer))
    apart = np.linalg.norm(points[:, None] - points, axis=2)
    assert np.corrcoef(apart[:36, :36].ravel(), gm.distances(grid).ravel())[0, 1] > 0.9
    assert (apart + np.eye(48) * 9).min() > 0.4 * apart[0, 1]
    assert points.tolist() == places(plot.graph(peer)).tolist()


def test_a_crowded_drawing_names_only_hubs_and_no_names_collide():
    peer = nx.relabel_nodes(nx.barabasi_albert_graph(120, 2, seed=0), "a long name {}".format)
    ax = plot.graph(peer)
    assert 3 < len(ax.texts) <= 15
    assert ax.texts[0].get_text() == max(peer, key=peer.degree)
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-0.5) for text in ax.texts]
    assert not any(first.overlaps(second) for first, second in itertools.combinations(boxes, 2))


@pytest.mark.parametrize(("names", "count"), [(True, 61), (False, 0), ([3, 4], 2), (0, 1)])
def test_names_can_be_chosen(names, count):
    assert len(plot.graph(star(60), names=names).texts) == count


def test_an_ego_graph_rings_its_node_and_takes_features_from_the_whole_graph():
    ax = plot.ego_graph(FRIENDS, "elm", feature="orbit_0")
    assert sorted(words(ax.texts)) == ["dahlia", "elm", "fern", "ginger"]
    assert collection(ax, PathCollection).get_array().tolist() == [4, 3, 4, 3]
    assert ax.collections[-1].get_offsets().tolist() == [places(ax)[1].tolist()]


def test_an_embedding_is_drawn_as_it_is_or_on_its_principal_components():
    from sklearn.decomposition import PCA

    vectors = np.random.default_rng(0).normal(3, [1, 5, 2, 9], (10, 4))
    assert places(plot.embedding(FRIENDS, vectors[:, :2])) == near(vectors[:, :2])
    ax, peer = plot.embedding(FRIENDS, vectors), PCA(2).fit(vectors)
    assert abs(places(ax)) == near(abs(peer.transform(vectors)))
    assert f"{peer.explained_variance_ratio_[0]:.0%}" in ax.get_xlabel()


def test_a_sweep_marks_its_best_cut():
    cluster = gm.motif_cluster(nx.barbell_graph(5, 0), "edge")
    ax = plot.sweep_profile(cluster)
    assert ax.lines[0].get_ydata().tolist() == cluster.profile.tolist()
    assert ax.lines[1].get_xydata() == near([[5, 1 / 21]])
    assert legend(ax) == ["best cut: 0.0476, after 5 nodes"]


def test_a_gram_matrix_is_grouped_by_class():
    ax = plot.gram_matrix(np.arange(9).reshape(3, 3), classes=["b", "a", "b"])
    assert ax.images[0].get_array().tolist() == [[4, 3, 5], [1, 0, 2], [7, 6, 8]]
    assert dict(zip(words(ax.get_xticklabels()), ax.get_xticks(), strict=True)) == {"a": 0, "b": 1.5}


def test_roc_curves_and_their_areas():
    ax = plot.roc_curves([0, 0, 1, 1], {"fair": [1, 3, 2, 4], "blind": [1, 1, 1, 1]})
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [0, 0.5], [0.5, 0.5], [0.5, 1], [1, 1]]
    assert legend(ax) == ["fair (AUC 0.750)", "blind (AUC 0.500)"]


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (r"$\oops^$", r"$\oops^$"),
        ("_first", "_first"),
        ("Pržulj", "Pržulj"),
        ("a\nb\0", r"a\nb\x00"),
        ("a" * 50 + "z" * 50, "a" * 12 + "…" + "z" * 11),
        # Only matplotlib's STIX fonts have the first. The second is for private use, so no font should.
        ("⨝\U0010fffd", "⨝" + r"\U0010fffd"),
    ],
)
def test_names_stay_text(name, shown):
    g = gm.Graph.from_edges([name], ["~"])
    ax = render(plot.graph(g, partition=g.nodes))
    assert set(words(ax.texts)) == set(legend(ax)) == {shown, "~"}
    assert legend(render(plot.orbit_signature(g, name, size=3))) == [shown]
    assert legend(render(plot.roc_curves([0, 1], {name: [0, 1]}))) == [f"{shown} (AUC 1.000)"]
    assert words(render(plot.gram_matrix([[1]], classes=[name])).get_yticklabels()) == [shown]


@pytest.mark.parametrize("num_nodes", [0, 1, 3])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
def test_graphs_without_edges(num_nodes, kind):
    g = nx.empty_graph(num_nodes, kind)
    assert render(plot.degree_distribution(g)).lines[0].get_ydata().sum() == num_nodes
    assert len(np.unique(places(render(plot.graph(g, feature="degree"))), axis=0)) == num_nodes
    assert len(places(render(plot.embedding(g, np.ones((num_nodes, 3)), partition=[0] * num_nodes)))) == num_nodes


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: plot.graph(star(2000)), "2,001 nodes are too many"),
        (lambda: plot.graph(FRIENDS, feature="pagernak"), "did you mean 'pagerank'"),
        (lambda: plot.graph(FRIENDS, feature="orbits4"), "not one column"),
        (lambda: plot.graph(FRIENDS, feature=FRIENDS.nodes), "use partition="),
        (lambda: plot.graph(FRIENDS, feature="core", partition=[0] * 10), "not both"),
        (lambda: plot.graph(FRIENDS, partition=[0]), "1 values for 10 nodes"),
        (lambda: plot.graph(FRIENDS, names=["oak"]), "'oak'"),
        (lambda: plot.graph(FRIENDS, ax=Figure()), "not a Figure"),
        (lambda: plot.ego_graph(FRIENDS, "oak"), "'oak'"),
        (lambda: plot.embedding(FRIENDS, np.ones(10)), "two or more finite"),
        (lambda: plot.orbit_signature(FRIENDS), "needs a node"),
        (lambda: plot.graphlet_atlas(6), "graphlet size 6"),
        (lambda: plot.sweep_profile([]), "row of conductances"),
        (lambda: plot.gram_matrix([1, 2]), r"shape \(2,\)"),
        (lambda: plot.gram_matrix(np.eye(3), classes=[1, 2]), "2 classes need"),
        (lambda: plot.roc_curves([1, 1], {"a": [1, 2]}), "both true and false"),
        (lambda: plot.roc_curves([0, 1], [1, 2]), "must be a dict"),
        (lambda: plot.roc_curves([0, 1], {"a": [1, np.nan]}), "'a' needs one finite score"),
    ],
)
def test_bad_input_is_named_and_leaves_no_figure(call, message):
    with pytest.raises((ValueError, TypeError, KeyError), match=message):
        call()
    assert pyplot.get_fignums() == []
