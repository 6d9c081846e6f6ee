"""`graphmetry embed`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import numpy as np

from .. import Graph, node2vec
from .._arguments import plural, show
from .._graph.ids import object_array, to_arrow
from .._read.source import open_source
from .._types import Array
from .flags import SIDE_FILE, Command, seed_option
from .inputs import Input, Job
from .keyed import like_ids, read_keyed_table
from .messages import tell
from .output import TABLE_ENDINGS, table_pieces, whole_file, write_matrix
from .per_graph import per_graph

_WORD2VEC_ENDINGS = (".txt", ".vec", ".emb", ".w2v")


def _check_words(graph: Graph) -> None:
    if graph.nodes.dtype == object and (
        spaced := [node for node in graph.nodes if len(node.split()) != 1 or node != node.strip()]
    ):
        raise ValueError(
            f"the word2vec format cannot hold the id {show(spaced[0])}, which has a blank; write Parquet or CSV"
        )


def _write_word2vec(nodes: Array, vectors: Array, path: Path) -> None:
    import pyarrow as pa
    import pyarrow.compute as pc

    table = pa.table([to_arrow(nodes), *vectors.T], [str(column) for column in range(vectors.shape[1] + 1)])
    with whole_file(path) as file:
        file.write(f"{len(vectors)} {vectors.shape[1]}\n".encode())
        for piece in table_pieces(table):
            lines = pc.binary_join_element_wise(*(column.cast(pa.string()) for column in piece.columns), " ")
            file.write("".join(line + "\n" for line in lines.to_pylist()).encode())
    tell(f"Wrote {path}: {plural(len(vectors), 'vector')}")


def _read_vectors(path: Path, graph: Graph) -> tuple[Array, Array]:
    """What this command wrote earlier."""
    if path.suffix.lower() not in _WORD2VEC_ENDINGS:
        (ids,), values = read_keyed_table(path, graph, 1)
        return ids, np.column_stack([np.asarray(column, dtype=np.float32) for column in values])
    with open_source(path) as source:
        rows = [text.split() for line, text in source.lines() if line > 1 and text.strip()]
    return like_ids(object_array([row[0] for row in rows]), graph), np.array(
        [row[1:] for row in rows], dtype=np.float32
    )


def _count(name: str, default: int, meaning: str) -> Callable[[Command], Command]:
    return click.option(name, type=click.IntRange(min=1), default=default, show_default=True, metavar="N", help=meaning)


@click.command()
@_count("--dimensions", 128, "The length of a vector.")
@_count("--length", 80, "The nodes in a walk.")
@_count("--walks-per-node", 10, "The walks from each node, in each epoch.")
@_count("--window", 10, "How many steps apart two nodes still count as near.")
@_count("--negatives", 5, "The random nodes to tell each near one from.")
@_count("--epochs", 1, "The rounds of fresh walks.")
@click.option("-p", "--p", type=float, default=1.0, show_default=True, help="Above 1, walks avoid stepping back.")
@click.option(
    "-q", "--q", type=float, default=1.0, show_default=True, help="Above 1, walks stay near; below, they move on."
)
@click.option(
    "--initial",
    type=SIDE_FILE,
    help="An earlier output with ids, to start from.",
)
@seed_option
@per_graph((*TABLE_ENDINGS, ".npy", *_WORD2VEC_ENDINGS), may_replace=["initial"])
def embed(initial: Path | None, **options: Any) -> Job:
    """Train a node2vec vector for each node.

    The endings .txt, .vec, .emb and .w2v give word2vec text.

    \b
    Examples:
      graphmetry embed edges.csv -q 0.5 --seed 0 -o vectors.parquet
      graphmetry embed graphs/*.csv --seed 0 -o vectors/ --output-format npy
      graphmetry embed graphs/*.csv -o vectors/ --scheduler tcp://127.0.0.1:8786
    """

    def job(file: Input, output: Path | None) -> None:
        graph = file.read()
        as_words = output is not None and output.suffix.lower() in _WORD2VEC_ENDINGS
        if as_words:
            _check_words(graph)
        vectors = node2vec(graph, initial=None if initial is None else _read_vectors(initial, graph), **options)
        if output is not None and as_words:
            _write_word2vec(graph.nodes, vectors, output)
        else:
            write_matrix(
                vectors,
                {"node": to_arrow(graph.nodes)},
                [f"node2vec_{column}" for column in range(vectors.shape[1])],
                output,
            )

    return job
