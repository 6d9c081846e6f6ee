"""`graphmetry info`."""

import click
import numpy as np

from .. import Graph, connected_components, degree
from .._arguments import show_some
from .shared import Input, graph_input


def _describe(graph: Graph) -> dict[str, str]:
    facts = dict(graph._reading.facts)
    weights, cleaning, degrees = graph.weights, graph._cleaning, degree(graph)
    sizes = np.bincount(connected_components(graph), minlength=1)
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
    facts["isolated nodes"] = str(np.count_nonzero(degrees == 0))
    facts["largest degree"] = str(degrees.max(initial=0))
    facts["components"] = f"{np.count_nonzero(sizes)}, the largest of {sizes[0]} nodes"
    return facts


@click.command()
@graph_input
def info(file: Input) -> None:
    """Show how a file was understood, and the sizes of its graph.

    \b
    Example:
      graphmetry info edges.csv
    """
    facts = {"file": str(file.path)} | _describe(file.read(quiet=True))
    width = max(map(len, facts)) + 1
    for name, value in facts.items():
        click.echo(f"{name + ':':<{width}} {value if value.isprintable() else repr(value)}")
