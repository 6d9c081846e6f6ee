"""What the report says. No section grows with the graph, and each takes near-linear time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from xml.etree.ElementTree import Element

import numpy as np

from .. import Graph, betweenness_centrality, degree, distances, leiden, modularity, pagerank, plot, summary
from .._algorithms.cuts import part_totals, ratio
from .._algorithms.structure import affordable_sources
from .._arguments import plural
from .._types import Array, Integers
from ..plot._style import COLORS, PALE
from ..plot._text import printable
from .markup import Content, figure, section, table, tag

_TOP = 10
_MEMBERS_NAMED = 3
_MAX_NAME_CHARACTERS = 80
_MAX_DRAWN_NODES = 500
_MAX_DRAWN_EDGES = 3000
_MAPPED_COMMUNITIES = 20
# Searches share few steps in a graph this many hops deep, such as a mesh, so each costs over ten times as much.
_DEEP_HOPS = 100
_DEEP_BUDGET = {"steps": 12_000_000, "fewest": 8}


@dataclass
class Subject:
    """The graph, and what several sections need of it."""

    graph: Graph
    seed: int | None

    @cached_property
    def undirected(self) -> Graph:
        return self.graph._undirected_structure()

    @cached_property
    def degrees(self) -> Array:
        return degree(self.undirected)

    @cached_property
    def communities(self) -> Integers:
        return leiden(self.undirected, seed=self.seed)

    @cached_property
    def samples(self) -> int | None:
        hops = distances(self.undirected, [self.graph.nodes[self.degrees.argmax()]])
        is_deep = hops[np.isfinite(hops)].max() > _DEEP_HOPS
        sources = affordable_sources(self.graph, **(_DEEP_BUDGET if is_deep else {}))
        return sources if sources < self.graph.num_nodes else None

    def name(self, position: int) -> Element:
        # The tag keeps a right-to-left name from reordering the text around it.
        return tag("bdi", printable(self.graph.nodes[position], _MAX_NAME_CHARACTERS))


def _highest(values: Array, count: int) -> Array:
    """The places of the `count` highest values. Those equal but for rounding go by place."""
    return np.argsort(-np.round(ratio(values, values.max()), 12), kind="stable")[:count]


def _summary(subject: Subject) -> Element:
    rows = summary(subject.undirected, samples=subject.samples, seed=subject.seed).to_pylist()
    lead = "The random graph has as many nodes and the same density, with its edges placed by chance (Erdős–Rényi)."
    if subject.graph.directed:
        lead += " The table ignores direction, so two opposite arcs are one edge."
    if subject.samples:
        lead += f" The mean path length is estimated from {plural(subject.samples, 'source')}."
    return section(
        "Summary",
        lead,
        table("Against a random graph", ["statistic", "this graph", "random"], (list(row.values()) for row in rows)),
        figure(
            "How many nodes have each degree.", lambda ax: plot.degree_distribution(subject.graph, ax=ax), height=3.3
        ),
    )


def _drawing(subject: Subject) -> Element:
    """The graph if it is small, and else a map of its communities. The table beside it is the legend."""
    graph, parts = subject.graph, subject.communities
    if graph.num_nodes <= _MAX_DRAWN_NODES and graph.num_edges <= _MAX_DRAWN_EDGES:
        caption = "The graph, coloured by community. Larger dots have more neighbours."
    else:
        contracted = subject.undirected.contract(parts)
        graph = contracted.subgraph(contracted.nodes[:_MAPPED_COMMUNITIES])
        parts = graph.nodes
        caption = (
            "The graph is too large to draw, so each dot is one of the largest communities. "
            "Thicker lines are stronger ties, and larger dots have more of them."
        )
    return figure(caption, lambda ax: plot.graph(graph, partition=parts, legend=False, ax=ax), height=4)


def _community_row(subject: Subject, part: int, size: int, inside: float) -> list[Content | float]:
    members = np.flatnonzero(subject.communities == part)
    leaders = members[_highest(subject.degrees[members], _MEMBERS_NAMED)]
    dot = tag("span", class_="dot", style=f"background:{COLORS[part] if part < len(COLORS) else PALE}")
    names: list[Content] = [piece for leader in leaders for piece in (", ", subject.name(leader))]
    return [tag("span", dot, str(part), class_="part"), size, round(100 * inside, 1), tag("span", *names[1:])]


def _communities(subject: Subject) -> Element:
    leaving, volumes, sizes = part_totals(subject.undirected, subject.communities)
    inside = ratio(volumes - leaving, volumes)
    rows = (_community_row(subject, part, sizes[part], inside[part]) for part in range(min(len(sizes), _TOP)))
    found = "1 community" if len(sizes) == 1 else f"{len(sizes):,} communities"
    if isolated := np.count_nonzero(subject.degrees == 0):
        found += f", counting {plural(int(isolated), 'isolated node')}"
    quality = round(modularity(subject.undirected, subject.communities), 3) + 0.0
    return section(
        "Communities",
        f"The Leiden method finds {found}, with a modularity of {quality:.3f}. "
        f"“Inside” is the share of the members’ {'edges' if subject.graph.weights is None else 'edge weight'} "
        "that leads to other members.",
        table("The largest communities", ["", "nodes", "% inside", "best connected"], rows),
        _drawing(subject),
    )


def _rankings(subject: Subject) -> Iterator[tuple[str, str, Array]]:
    """Each ranking's title, the name of its measure, and every node's value."""
    graph = subject.graph
    if graph.directed:
        yield "Most arcs in", "in-degree", degree(graph, direction="in")
        yield "Most arcs out", "out-degree", degree(graph, direction="out")
    else:
        yield "Most neighbours", "degree", subject.degrees
    if graph.weights is not None:
        yield "Most weight", "strength", degree(graph, weighted=True)
    yield "Most visited by a random walk", "PageRank", pagerank(graph)
    between = betweenness_centrality(graph, samples=subject.samples, seed=subject.seed)
    yield "On most shortest paths", "betweenness", between


def _top_nodes(subject: Subject) -> Element:
    tables = [
        table(
            title,
            ["node", measure],
            ([subject.name(top), values[top]] for top in _highest(values, _TOP) if values[top]),
        )
        for title, measure, values in _rankings(subject)
        if values.any()
    ]
    lead = "Paths are counted in hops, and ties go by the order of the nodes."
    if subject.samples:
        lead += f" Betweenness is a rough estimate, from {plural(subject.samples, 'source')}."
    return section("Top nodes", lead, *tables, layout="halves" if len(tables) in (2, 4) else "thirds")


def _hubs(subject: Subject) -> Element:
    hubs = subject.graph.nodes[_highest(subject.degrees, 2)]
    return section(
        "Around the hubs",
        "An orbit is a place in a small subgraph. A hub with a high count in orbit 7 joins nodes that are strangers to "
        "each other; one with a high count in orbit 14 sits in a tight group.",
        figure(
            "How often the two nodes with most neighbours lie in each orbit.",
            lambda ax: plot.orbit_signature(subject.undirected, *hubs, size=4, ax=ax),
            height=3.6,
        ),
        figure("The orbits of subgraphs of up to four nodes.", lambda ax: plot.graphlet_atlas(4, ax=ax), height=3.6),
    )


def all_sections(subject: Subject) -> list[Element]:
    if not subject.graph.num_nodes:
        return [section("Summary", "The graph has no nodes, so there is nothing to measure.")]
    if not subject.graph.num_edges:
        return [
            _summary(subject),
            section("Communities and top nodes", "The graph has no edges, so no node stands out."),
        ]
    return [build(subject) for build in (_summary, _communities, _top_nodes, _hubs)]
