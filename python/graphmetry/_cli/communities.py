"""`graphmetry communities`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from .. import Graph, leiden, louvain, modularity, motif_cluster, spectral_clustering
from .._algorithms.cuts import part_totals, ratio
from .._algorithms.motifs import MOTIFS
from .._arguments import plural
from .._graph.ids import to_arrow
from .._types import Integers
from .flags import seed_option
from .inputs import Input, Job
from .messages import tell
from .output import TABLE_ENDINGS, write_table
from .per_graph import per_graph

_FLAG_OF_METHOD = {"leiden": "resolution", "louvain": "resolution", "spectral": "k", "motif": "motif"}


def _tell_quality(graph: Graph, parts: Integers, resolution: float) -> None:
    leaving, volumes, sizes = part_totals(graph, parts)
    conductances = ratio(leaving, np.minimum(volumes, volumes.sum() - volumes))
    tell(f"Found {plural(len(sizes), 'part')}, the largest of {plural(sizes.max(initial=0), 'node')}")
    tell(f"modularity: {modularity(graph, parts, resolution=resolution):.4f}")
    if len(sizes):
        tell(
            f"conductance: mean {conductances.mean():.4f}, least {conductances.min():.4f}, "
            f"greatest {conductances.max():.4f}"
        )


@click.command()
@click.option(
    "--method", type=click.Choice(list(_FLAG_OF_METHOD)), default="leiden", show_default=True, help="How to find them."
)
@click.option(
    "--resolution",
    type=click.FloatRange(min=0),
    help="For leiden and louvain: higher gives smaller communities.  [default: 1]",
)
@click.option(
    "-k", "--k", type=click.IntRange(min=1), metavar="N", help="For spectral: the number of parts.  [default: 2]"
)
@click.option(
    "--motif",
    type=click.Choice(list(MOTIFS)),
    metavar="NAME",
    help="For motif: edge, triangle, clique4, M1 to M13, or bifan.  [default: triangle]",
)
@seed_option
@per_graph(TABLE_ENDINGS)
def communities(method: str, seed: int | None, **flags: Any) -> Job:
    """Give each node a community, and report the modularity and conductance.

    The motif method finds one cluster, which is community 1. The others take a directed graph as undirected.

    \b
    Examples:
      graphmetry communities edges.csv --method leiden --seed 0 -o communities.csv
      graphmetry communities graphs/*.csv --seed 0 -o communities/
      graphmetry communities graphs/*.csv -o communities/ --scheduler tcp://127.0.0.1:8786
    """
    import pyarrow as pa

    if stray := [flag for flag, value in flags.items() if value is not None and flag != _FLAG_OF_METHOD[method]]:
        raise click.UsageError(f"--{stray[0]} does not apply to the {method} method")

    def job(file: Input, output: Path | None) -> None:
        graph = file.read()
        undirected, resolution = graph.to_undirected(), 1.0 if flags["resolution"] is None else flags["resolution"]
        if method == "motif":
            cluster = motif_cluster(graph, flags["motif"] or "triangle")
            parts = graph._membership(cluster.nodes).astype(np.int64)
            tell(f"motif conductance: {cluster.conductance:.4f}")
        elif method == "spectral":
            parts = spectral_clustering(undirected, flags["k"] or 2, seed=seed)
        else:
            parts = (leiden if method == "leiden" else louvain)(undirected, resolution=resolution, seed=seed)
        _tell_quality(undirected, parts, resolution)
        write_table(pa.table({"node": to_arrow(graph.nodes), "community": parts}), output)

    return job
