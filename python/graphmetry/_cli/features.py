"""`graphmetry features`."""

from pathlib import Path
from typing import Any

import click

from .. import node_features
from .._algorithms.paths import DISTANCES
from .._features import FEATURES, feature_names
from .flags import seed_option
from .inputs import Input, Job
from .output import TABLE_ENDINGS, write_table
from .per_graph import per_graph


@click.command()
@click.option(
    "--features",
    "names",
    default="default",
    metavar="NAMES",
    help=f"Comma-separated: default, all, {', '.join(FEATURES)}.",
)
@click.option(
    "--distance", type=click.Choice(DISTANCES), help="The length of an edge in path measures.  [default: one hop]"
)
@click.option("--samples", type=click.IntRange(min=1), metavar="N", help="Estimate path measures from N sources.")
@click.option("--dtype", type=click.Choice(["int64", "float64"]), default="int64", help="The type of orbit counts.")
@seed_option
@per_graph(TABLE_ENDINGS)
def features(names: str, **options: Any) -> Job:
    """Compute a row of features for each node.

    FILES are graph files, or - for standard input. Without -o, the table goes to standard output. With several
    inputs, -o is a folder, and running again makes only what is missing or out of date.

    \b
    Examples:
      graphmetry features edges.csv --features all -o features.parquet
      graphmetry features graphs/*.csv -o features/ --output-format csv
      graphmetry features edges.csv --features betweenness -o paths.csv --scheduler tcp://127.0.0.1:8786
    """
    chosen = feature_names(names)

    def job(file: Input, output: Path | None) -> None:
        write_table(node_features(file.read(), chosen, **options), output)

    return job
