"""`graphmetry features`."""

from pathlib import Path
from typing import Any

import click

from .. import node_features
from .._algorithms.paths import DISTANCES
from .._features import FEATURES, feature_names
from .output import TABLE_ENDINGS, check_output, write_table
from .shared import Input, graph_input, output_option, seed_option


@click.command()
@click.option(
    "--features",
    "names",
    default="default",
    metavar="NAMES",
    help=f"Comma-separated: default, all, {', '.join(FEATURES)}.",
)
@output_option(", ".join(TABLE_ENDINGS))
@click.option(
    "--distance", type=click.Choice(DISTANCES), help="The length of an edge in path measures.  [default: one hop]"
)
@click.option("--samples", type=click.IntRange(min=1), metavar="N", help="Estimate path measures from N sources.")
@click.option("--dtype", type=click.Choice(["int64", "float64"]), default="int64", help="The type of orbit counts.")
@seed_option
@graph_input
def features(file: Input, names: str, output: Path | None, **options: Any) -> None:
    """Compute a row of features for each node.

    FILE is a graph file, or - for standard input. Without -o, the table goes to standard output.

    \b
    Example:
      graphmetry features edges.csv --features all -o features.parquet
    """
    chosen = feature_names(names)
    check_output(output, TABLE_ENDINGS, [file.path, file.nodes_file])
    write_table(node_features(file.read(), chosen, **options), output)
