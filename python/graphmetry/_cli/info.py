"""`graphmetry info`."""

from collections.abc import Collection

import click
import numpy as np

from .. import Graph, degree, summary
from .._algorithms.structure import affordable_sources
from .._arguments import plural, show_some
from .flags import graph_input
from .inputs import Input


def _describe(graph: Graph) -> dict[str, str]:
    facts = dict(graph._reading.facts)
    weights, cleaning = graph.weights, graph._cleaning
    facts["unused columns"] = show_some(graph._reading.unused) or "none"
    facts["direction"] = "directed" if graph.directed else "undirected"
    facts["weights"] = "none" if weights is None or not len(weights) else f"{weights.min():g} to {weights.max():g}"
    facts["self loops dropped"] = str(cleaning.loops)
    facts["repeats merged"] = str(cleaning.repeats)
    if cleaning.weak:
        facts["weak edges dropped"] = str(cleaning.weak)
    facts["ids"] = (
        f"{'text' if graph.nodes.dtype == object else 'integers'}, such as {show_some(graph.nodes[:3])}"
        if graph.num_nodes
        else "none"
    )
    facts["nodes"] = str(graph.num_nodes)
    facts["edges"] = str(graph.num_edges)
    facts["isolated nodes"] = str(np.count_nonzero(degree(graph) == 0))
    return facts


def _number(value: float) -> str:
    return f"{value:.0f}" if value >= 1000 else f"{value:.4g}"


def _summary_lines(graph: Graph, known: Collection[str]) -> list[str]:
    """The summary as a table, without the `known` statistics."""
    view = graph.unweighted().to_undirected()
    samples = affordable_sources(view)
    rows = [("", "undirected view" if graph.directed else "this graph", "random graph")]
    rows += [
        (row["statistic"], _number(row["value"]), _number(row["random"]))
        for row in summary(view, samples=samples, seed=0).to_pylist()
        if row["statistic"] not in known
    ]
    lines = [f"{name:<19} {value:>15} {random:>13}" for name, value, random in rows]
    if samples < np.count_nonzero(degree(view)):
        lines.append(f"The mean path length is an estimate, from the paths that start at {plural(samples, 'node')}.")
    return lines


@click.command()
@graph_input
def info(file: Input) -> None:
    """Show how a file was understood, and its graph beside a random one of that size.

    \b
    Example:
      graphmetry info edges.csv
    """
    graph = file.read(quiet=True)
    facts = {"file": str(file.path)} | _describe(graph)
    width = max(map(len, facts)) + 1
    for name, value in facts.items():
        click.echo(f"{name + ':':<{width}} {value if value.isprintable() else repr(value)}")
    click.echo("\n".join(["", *_summary_lines(graph, facts)]))
