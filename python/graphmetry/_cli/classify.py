"""`graphmetry classify`."""

import functools
from pathlib import Path
from typing import Any

import click
import numpy as np

from .. import Graph, belief_propagation, iterative_classification, relational_classification
from .._algorithms.classification import read_labels
from .._graph.ids import is_missing, parse_integers, to_arrow
from .flags import SIDE_FILE, seed_option
from .inputs import Input, Job
from .keyed import read_keyed_table
from .messages import tell
from .output import TABLE_ENDINGS, write_table
from .per_graph import per_graph


def _read_classes(path: Path, graph: Graph) -> Any:
    import pyarrow as pa

    (ids,), columns = read_keyed_table(path, graph, 1)
    if len(columns) != 1:
        raise ValueError(f"{path}: expected two columns, the nodes and their classes, and found {len(columns) + 1}")
    is_known = np.array([not is_missing(value) for value in columns[0].tolist()], dtype=bool)
    classes = columns[0][is_known]
    return pa.table(
        {
            "node": to_arrow(ids[is_known]),
            "class": (parse_integers(classes) if classes.dtype == object else classes).tolist(),
        }
    )


def _read_features(path: Path, graph: Graph) -> Any:
    import pyarrow as pa

    (ids,), columns = read_keyed_table(path, graph, 1)
    try:
        return pa.table(
            {"node": to_arrow(ids)} | {str(place): column.astype(np.float64) for place, column in enumerate(columns)}
        )
    except ValueError as error:
        raise ValueError(f"{path}: features must be numbers ({error})") from None


@click.command()
@click.option("--labels", type=SIDE_FILE, required=True, help="A table of nodes and their known classes.")
@click.option(
    "--method",
    type=click.Choice(["relational", "belief", "iterative"]),
    help="[default: iterative with --features, else relational]",
)
@click.option("--features", type=SIDE_FILE, help="For iterative: a table of nodes and numbers.")
@click.option(
    "--folds",
    type=click.IntRange(min=0),
    default=5,
    show_default=True,
    metavar="N",
    help="For the reported accuracy; 0 skips it.",
)
@seed_option
@per_graph(TABLE_ENDINGS)
def classify(
    labels: Path,
    method: str | None,
    features: Path | None,
    folds: int,
    seed: int | None,
) -> Job:
    """Give every node a class and its probabilities, and report the cross-validated accuracy.

    \b
    Examples:
      graphmetry classify edges.csv --labels classes.csv -o predicted.csv
      graphmetry classify years/*.csv --labels classes.csv -o predicted/
      graphmetry classify years/*.csv --labels classes.csv -o out/ --scheduler tcp://127.0.0.1:8786
    """
    import pyarrow as pa

    method = method or ("relational" if features is None else "iterative")
    if (method == "iterative") != (features is not None):
        raise click.UsageError("--features goes with the iterative method, and that needs it")

    def job(file: Input, output: Path | None) -> None:
        graph = file.read()
        given = _read_classes(labels, graph)
        if features is not None:
            run = functools.partial(iterative_classification, graph, _read_features(features, graph), given, seed=seed)
        else:
            run = functools.partial(
                relational_classification if method == "relational" else belief_propagation, graph, given, seed=seed
            )
        classes, known = read_labels(graph, given)
        if used := min(folds, len(given)):
            is_right = run(folds=used).predicted[known >= 0] == classes[known[known >= 0]]
            tell(f"accuracy: {is_right.mean():.4f} on {len(is_right)} labelled nodes, over {used} folds")
        result = run()
        columns = {
            "node": to_arrow(graph.nodes),
            "predicted": to_arrow(result.predicted),
            "known": known >= 0,
            "reached": result.reached,
        }
        write_table(
            pa.table(
                columns
                | {f"probability_{name}": values for name, values in zip(classes, result.probabilities.T, strict=True)}
            ),
            output,
        )

    return job
