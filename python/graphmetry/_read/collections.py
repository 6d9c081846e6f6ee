"""Files that hold many graphs: TU data sets and graph6."""

import os
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from .._batch import GraphBatch
from .._graph.batch import running_total
from .._graph.edge_list import EdgeList
from .._graph.graph import Graph
from .._graph.ids import object_array
from .._types import Array
from .declared import check_unlisted
from .formats import GRAPH6_ENDINGS
from .source import Source, line_error, open_source


def holds_many(path: Path) -> bool:
    return (path.is_dir() and any(path.rglob("*_graph_indicator.txt"))) or any(
        ending.lower()[1:] in ("zip", *GRAPH6_ENDINGS) for ending in path.suffixes
    )


def read_collection(path: Path) -> GraphBatch:
    try:
        if path.is_dir():
            return _read_tu({str(file): file.open for file in path.rglob("*.txt")})
        if zipfile.is_zipfile(path) or path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as archive:
                return _read_tu({name: zipfile.Path(archive, name).open for name in archive.namelist()})
        with open_source(path) as source:
            return _read_graph6(source)
    except (ValueError, zipfile.BadZipFile, zlib.error) as error:
        raise ValueError(f"{path}: {error}") from None


def _read_numbers(name: str, opener: Any) -> Array:
    """The comma-separated numbers of a file, a row for each line."""
    import pyarrow as pa
    import pyarrow.csv

    with opener("rb") as file:
        if not file.peek(1):
            return np.zeros((0, 2), dtype=np.int64)
        try:
            # One thread, since only then do its errors give the row.
            table = pyarrow.csv.read_csv(
                file, pyarrow.csv.ReadOptions(autogenerate_column_names=True, use_threads=False)
            )
        except pa.ArrowInvalid as error:
            raise ValueError(f"{name}: {error}") from None
    for column in table.columns:
        if column.null_count or not (pa.types.is_integer(column.type) or pa.types.is_floating(column.type)):
            bad = (
                row
                for row, value in enumerate(column.to_pylist(), 1)
                if not str(value).strip().lstrip("-").replace(".", "", 1).isdigit()
            )
            raise ValueError(f"{name}: line {next(bad, 1)}: expected numbers")
    return np.column_stack([column.to_numpy() for column in table.columns])


def _read_tu(files: dict[str, Any]) -> GraphBatch:
    """The format of Morris et al. (2020). It numbers nodes from 1 across the set; the result, from 0 in each graph."""
    visible = [name for name in files if not os.path.basename(name).startswith(".")]
    prefixes = [name.removesuffix("graph_indicator.txt") for name in visible if name.endswith("_graph_indicator.txt")]
    if len(prefixes) != 1 or prefixes[0] + "A.txt" not in files:
        raise ValueError("expected one TU data set, with the files NAME_A.txt and NAME_graph_indicator.txt")
    stem = os.path.basename(prefixes[0])

    def numbers(part: str) -> Array:
        return _read_numbers(f"{stem}{part}.txt", files[f"{prefixes[0]}{part}.txt"])

    def values(part: str, count: int, *, keep_rows: bool = False) -> Array | None:
        if f"{prefixes[0]}{part}.txt" not in files:
            return None
        if len(rows := numbers(part)) != count:
            raise ValueError(f"{stem}{part}.txt has {len(rows)} lines, where {count} are expected")
        return (
            rows[:, 0] if rows.shape[1] == 1 else rows if keep_rows else object_array(list(map(tuple, rows.tolist())))
        )

    def require(part: str, is_good: Any, problem: str) -> None:
        if not is_good.all():
            raise ValueError(f"{stem}{part}.txt: line {np.argmin(is_good) + 1}: {problem}")

    graph_of, ends = numbers("graph_indicator")[:, 0] - 1, numbers("A") - 1
    if graph_of.dtype.kind != "i" or ends.dtype.kind != "i" or ends.shape[1] != 2:
        raise ValueError(f"{stem}A.txt must hold pairs of whole numbers, and {stem}graph_indicator.txt single ones")
    require(
        "graph_indicator",
        (np.diff(graph_of, prepend=0) >= 0) & (graph_of < len(graph_of)),
        "the graphs must count up from 1",
    )
    require("A", ((ends >= 0) & (ends < len(graph_of))).all(axis=1), f"nodes run from 1 to {len(graph_of)}")
    require("A", graph_of[ends[:, 0]] == graph_of[ends[:, 1]], "this edge joins two graphs")
    offsets = running_total(np.bincount(graph_of))
    edges = EdgeList.from_positions(np.arange(len(graph_of)) - offsets[graph_of], ends[:, 0], ends[:, 1])
    edges.node_labels, edges.edge_labels = values("node_labels", len(graph_of)), values("edge_labels", len(ends))
    targets = values("graph_labels", len(offsets) - 1, keep_rows=True)
    if targets is None:
        targets = values("graph_attributes", len(offsets) - 1, keep_rows=True)
    return GraphBatch.__new__(GraphBatch)._adopt(Graph._from_edge_list(edges), offsets, targets=targets)


def _read_graph6(source: Source) -> GraphBatch:
    import networkx as nx

    graphs = []
    for line, text in source.lines():
        if data := text.strip().encode().removeprefix(b">>graph6<<").removeprefix(b">>sparse6<<"):
            is_sparse = data.startswith(b":")
            codes = [byte - 63 for byte in data[is_sparse:]]
            try:
                if not 0 <= min(codes) <= max(codes) < 64:
                    raise ValueError("it holds characters outside ? to ~")
                check_unlisted(line, nx.readwrite.graph6.data_to_n(codes)[0], len(codes))
                graphs.append(nx.from_sparse6_bytes(data) if is_sparse else nx.from_graph6_bytes(data))
            except (ValueError, IndexError, nx.NetworkXError) as error:
                raise line_error(line, f"this is not graph6 or sparse6: {error}") from None
    return GraphBatch(graphs)
