"""From an edge file to a graph, against NetworKit, igraph, and Polars with SciPy.

An input such as `file-5M+text` is 5 million power-law rows on a tenth as many nodes, with text ids.
Every tool must find the same multiset of degrees.
"""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared, equal
from .inputs import Input, cached, power_law


def write_edges(source: Input, path: Path) -> None:
    import polars as pl

    num_edges = int(float(source.stem.removeprefix("file-").removesuffix("M")) * 1e6)
    # Without loops and repeats, which the peers treat in different ways.
    edges = gm.as_graph(power_law(num_edges // 10, num_edges)).edges()
    table = pl.DataFrame(edges, schema=["source", "target"], orient="row").sample(fraction=1, shuffle=True, seed=0)
    if source.has("text"):
        table = table.select(pl.format("user_{}", name).alias(name) for name in table.columns)
    table.write_csv(path, separator=" ", include_header=False)


def edge_file(source: Input) -> str:
    # In another process, or the memory that Polars gives back late would hide a reader's peak.
    with ProcessPoolExecutor(1) as pool:
        return str(cached(f"{source.name}.txt", lambda path: pool.submit(write_edges, source, path).result()))


def sorted_degrees(degrees: Any) -> np.ndarray:
    """Isolated nodes are left out: some peers add them to fill gaps in the ids."""
    degrees = np.asarray(degrees, dtype=np.int64)
    return np.sort(degrees[degrees > 0])


def ours(source: Input) -> Prepared:
    return Prepared(partial(gm.read, edge_file(source), header=False), lambda graph: sorted_degrees(gm.degree(graph)))


def networkit(source: Input) -> Prepared:
    from networkit.graphio import EdgeListReader

    path = edge_file(source)
    return Prepared(
        lambda: EdgeListReader(" ", 0, continuous=not source.has("text")).read(path),
        lambda graph: sorted_degrees([graph.degree(node) for node in graph.iterNodes()]),
    )


def igraph(source: Input) -> Prepared:
    from igraph import Graph

    read = Graph.Read_Ncol if source.has("text") else Graph.Read_Edgelist
    return Prepared(partial(read, edge_file(source), directed=False), lambda graph: sorted_degrees(graph.degree()))


def polars_and_scipy(source: Input) -> Prepared:
    import polars as pl
    import scipy.sparse

    def call() -> Any:
        # Categories of its own, or a repeat would find the ids already numbered.
        kind = pl.Categorical(pl.Categories.random()) if source.has("text") else pl.UInt32
        table = pl.read_csv(path, separator=" ", has_header=False, schema={"source": kind, "target": kind})
        rows, columns = (table[name].to_physical().to_numpy().view(np.int32) for name in table.columns)
        size = max(rows.max(), columns.max()) + 1
        matrix = scipy.sparse.csr_array((np.ones(len(rows), dtype=bool), (rows, columns)), shape=(size, size))
        return matrix + matrix.T

    path = edge_file(source)
    return Prepared(call, lambda matrix: sorted_degrees(np.diff(matrix.indptr)))


_TOOLS = {OURS: ours, "Polars + SciPy": polars_and_scipy, "NetworKit": networkit, "igraph": igraph}
JOBS = [
    Job("read", ["file-5M", "file-50M"], ["file-5M"], _TOOLS, equal),
    Job("read-text", ["file-5M+text", "file-50M+text"], ["file-5M+text"], _TOOLS, equal),
]
