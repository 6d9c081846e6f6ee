"""`graphmetry kernel`."""

from pathlib import Path
from typing import Any

import click
import numpy as np

from .. import GraphBatch, gram, random_walk_kernel, read_batch
from .._algorithms.kernels import require_matrix
from .._read.collections import holds_many
from .._types import Floats
from .flags import graph_inputs, output_option, seed_option
from .inputs import Input
from .messages import tell
from .output import TABLE_ENDINGS, check_output, tell_written, whole_file, write_matrix, write_table

# Each kernel's transformer, its fixed options, and the flags that it takes.
_KERNELS: dict[str, tuple[str, dict[str, Any], tuple[str, ...]]] = {
    "wl": ("WeisfeilerLehman", {}, ("rounds", "initial")),
    "wl-edge": ("WeisfeilerLehman", {"base": "edge"}, ("rounds", "initial")),
    "wl-shortest-path": ("WeisfeilerLehman", {"base": "shortest_path"}, ("rounds", "initial")),
    "wl-optimal-assignment": ("WeisfeilerLehman", {"base": "optimal_assignment"}, ("rounds", "initial")),
    "shortest-path": ("ShortestPath", {}, ()),
    "graphlets": ("Graphlets", {}, ("size", "samples", "seed")),
    "bag-of-nodes": ("BagOfNodes", {}, ("statistic",)),
    "walk-counts": ("WalkCounts", {}, ("decay", "steps")),
    "walk-sequences": ("WalkSequences", {}, ("length", "samples", "seed")),
    "random-walk": ("", {}, ("decay", "steps")),
}
_COSTS = 10.0 ** np.arange(-2, 4)


def _read(files: list[Input]) -> tuple[GraphBatch, list[Any]]:
    """The graphs, and a name for each."""
    if len(files) == 1 and holds_many(files[0].path):
        if files[0].nodes_file or any(value is not None for value in files[0].options.values()):
            raise ValueError("the flags for reading apply to files of one graph, not to a data set")
        batch = read_batch(files[0].path)
        tell(f"Read {files[0].path}: {batch._describe()}")
        return batch, list(range(len(batch)))
    return GraphBatch([file.read() for file in files]), [str(file.path) for file in files]


def _cross_validate(matrix: Floats, targets: Any, folds: int, seed: int | None) -> str:
    """The cost of the SVM is tuned inside each training fold, so the figure is an honest one."""
    from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
    from sklearn.svm import SVC

    state = None if seed is None else seed % 2**32
    costs = _COSTS / (matrix.diagonal().mean() or 1)
    tuned = GridSearchCV(
        SVC(kernel="precomputed"), {"C": costs}, cv=StratifiedKFold(3, shuffle=True, random_state=state)
    )
    scores = cross_val_score(
        tuned, matrix, targets, cv=StratifiedKFold(folds, shuffle=True, random_state=state), error_score="raise"
    )
    return f"accuracy: {scores.mean():.4f} (standard deviation {scores.std():.4f} over {folds} folds)"


def _write_features(rows: Any, transformer: Any, names: list[Any], output: Path | None) -> None:
    import pyarrow as pa
    import scipy.sparse

    if output is not None and output.suffix.lower() == ".npz":
        with whole_file(output) as file:
            scipy.sparse.save_npz(file, rows)
        tell_written(output, rows.shape)
        return
    entries, features = rows.tocoo(), pa.array(transformer.get_feature_names_out(), pa.string())
    write_table(
        pa.table(
            {"graph": pa.array(names).take(entries.row), "feature": features.take(entries.col), "value": entries.data}
        ),
        output,
    )


@click.command()
@click.option(
    "--kernel", "name", type=click.Choice(list(_KERNELS)), default="wl", show_default=True, help="The kernel."
)
@output_option(f".npy, {', '.join(TABLE_ENDINGS)}; with --features, .npz in place of .npy")
@click.option("--features", "wants_features", is_flag=True, help="Write the sparse features, not the Gram matrix.")
@click.option("--cross-validate", is_flag=True, help="Report an SVM's accuracy on the data set's classes.")
@click.option(
    "--folds", type=click.IntRange(min=2), default=10, show_default=True, metavar="N", help="The folds for that."
)
@click.option("--normalize", is_flag=True, help="Scale each graph's features to unit length.")
@click.option("--no-labels", is_flag=True, help="Ignore the labels of nodes and edges.")
@click.option("--rounds", type=click.IntRange(min=0), metavar="N", help="For wl kernels.  [default: 3]")
@click.option("--initial", type=click.Choice(["label", "degree"]), help="For wl kernels: the first colours.")
@click.option("--size", type=click.IntRange(3, 5), metavar="N", help="For graphlets.  [default: 4]")
@click.option("--statistic", metavar="NAME", help="For bag-of-nodes: label or a node feature.  [default: degree]")
@click.option(
    "--length", type=click.IntRange(min=1), metavar="N", help="For walk-sequences: nodes in a walk.  [default: 3]"
)
@click.option("--decay", type=float, help="For walk-counts and random-walk.")
@click.option("--steps", type=click.IntRange(min=0), metavar="N", help="For the same: the longest walk.")
@click.option(
    "--samples",
    type=click.IntRange(min=1),
    metavar="N",
    help="For graphlets and walk-sequences: estimate from N draws.",
)
@seed_option
@graph_inputs
def kernel(
    files: list[Input],
    name: str,
    output: Path | None,
    wants_features: bool,
    cross_validate: bool,
    folds: int,
    normalize: bool,
    no_labels: bool,
    **flags: Any,
) -> None:
    """Compare graphs: write their Gram matrix or their features, or classify them.

    FILES is a TU data set (a folder or a zip file), a graph6 file, or several files of one graph each.

    \b
    Examples:
      graphmetry kernel NCI1.zip --rounds 5 --normalize -o gram.npy
      graphmetry kernel MUTAG --kernel shortest-path --cross-validate
      graphmetry kernel graphs/*.csv --kernel graphlets -o gram.csv
    """
    from .. import _transformers

    class_name, options, accepted = _KERNELS[name]
    if stray := [flag for flag, value in flags.items() if value is not None and flag not in (*accepted, "seed")]:
        raise click.UsageError(f"--{stray[0]} does not apply to the {name} kernel")
    if wants_features and not class_name:
        raise click.UsageError(f"the {name} kernel has no finite features")
    options = options | {flag: flags[flag] for flag in accepted if flags[flag] is not None} | {"normalize": normalize}
    inputs = [files[0].nodes_file, *(file.path for file in files)]
    check_output(output, (".npz" if wants_features else ".npy", *TABLE_ENDINGS), inputs)
    batch, names = _read(files)
    if no_labels:
        batch = GraphBatch(batch, node_label=False, edge_label=False)
    if cross_validate and (batch.targets is None or batch.targets.dtype.kind == "f"):
        raise ValueError("--cross-validate needs a TU data set with graph classes")
    needs_matrix = cross_validate or not wants_features
    if needs_matrix:
        require_matrix(len(batch), len(batch))

    if class_name:
        transformer = getattr(_transformers, class_name)(**options)
        rows = transformer.fit_transform(batch)
        if wants_features and (output is not None or not cross_validate):
            _write_features(rows, transformer, names, output)
    if needs_matrix:
        matrix = gram(rows) if class_name else random_walk_kernel(batch, **options)
        if not wants_features and (output is not None or not cross_validate):
            write_matrix(matrix, {"graph": names}, [str(column) for column in names], output)
        if cross_validate:
            click.echo(_cross_validate(matrix, batch.targets, folds, flags["seed"]))
