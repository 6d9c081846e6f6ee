"""Times whole commands on large power-law graphs in Parquet, and sets their peak memory beside its budget.

Each output is checked, with SciPy alone, before its time is printed.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.sparse
from scipy.sparse.csgraph import connected_components

from .inputs import cached, power_law

BYTES_AN_EDGE, BYTES_A_NODE = 40, 200
SOURCES = 256


def edge_file(millions: float) -> Path:
    """Rows on a tenth as many nodes."""

    def write(path: Path) -> None:
        rows = int(millions * 1e6)
        ends = power_law(rows // 10, rows)
        pq.write_table(pa.table({"source": ends[:, 0], "target": ends[:, 1]}), path, use_dictionary=False)

    return cached(f"scale-{millions:g}M.parquet", write)


def adjacency(path: Path) -> tuple[np.ndarray, Any]:
    """The ids in use, and the simple graph on them."""
    sources, targets = (column.to_numpy() for column in pq.read_table(path).columns)
    is_used = np.zeros(max(sources.max(), targets.max()) + 1, dtype=bool)
    is_used[sources] = is_used[targets] = True
    positions, size = np.cumsum(is_used, dtype=np.int32) - 1, int(is_used.sum())
    arcs = scipy.sparse.csr_array((sources != targets, (positions[sources], positions[targets])), shape=(size, size))
    return np.flatnonzero(is_used), arcs + arcs.T


def some_nodes(matrix: Any) -> np.ndarray:
    """The ends of random arcs, so that busy nodes are among them."""
    return np.random.default_rng(0).choice(matrix.indices, 30)


def neighbors(matrix: Any, node: int) -> np.ndarray:
    return matrix.indices[matrix.indptr[node] : matrix.indptr[node + 1]]


def shared_neighbors(matrix: Any, node: int, shares: np.ndarray | None = None) -> np.ndarray:
    """For every node, the number or the total share of the neighbours that it has in common with `node`."""
    middles = neighbors(matrix, node)
    rows = matrix[middles]
    weights = None if shares is None else np.repeat(shares[middles], np.diff(rows.indptr))
    return np.bincount(rows.indices, weights, minlength=matrix.shape[0])


def check_features(ids: np.ndarray, matrix: Any, table: Any) -> str:
    degrees = np.diff(matrix.indptr).astype(np.int64)
    node, degree, core, ranks, vector = (
        table[name].to_numpy() for name in ("node", "degree", "core", "pagerank", "eigenvector")
    )
    np.testing.assert_array_equal(node, ids)
    np.testing.assert_array_equal(degree, degrees)
    for position in some_nodes(matrix):
        around, shared = neighbors(matrix, position), shared_neighbors(matrix, position)
        shared[position] = 0
        counts = {orbit: table[f"orbit_{orbit}"][position].as_py() for orbit in (3, 8, 12, 13, 14)}
        assert table["triangles"][position].as_py() == counts[3] == shared[around].sum() // 2
        assert counts[8] + counts[12] + counts[13] + 3 * counts[14] == (shared * (shared - 1)).sum() // 2
        assert np.sum(core[around] >= core[position]) >= core[position] >= np.sum(core[around] > core[position])
    linked = degrees > 0
    restart = (1 - 0.85 * ranks[linked].sum()) / len(ids)
    assert np.abs(0.85 * (matrix @ (ranks / np.maximum(degrees, 1))) + restart - ranks).sum() < 1e-9
    product = matrix @ vector
    assert np.linalg.norm(product - (vector @ product) * vector) < 1e-10 * (vector @ product)
    # Counting squares walks, for each edge, the row of its end of lower degree.
    work = np.minimum(np.repeat(degrees.astype(np.int32), degrees), degrees.astype(np.int32)[matrix.indices])
    return f"largest degree {degrees.max():,}; {work.sum(dtype=np.int64) / 2e9:.2f} billion wedges"


def check_communities(ids: np.ndarray, matrix: Any, table: Any) -> str:
    labels, degrees = table["community"].to_numpy(), np.diff(matrix.indptr)
    inside = matrix.copy()
    inside.data = np.repeat(labels, degrees) == labels[matrix.indices]
    inside.eliminate_zeros()
    assert connected_components(inside)[0] == labels.max() + 1
    modularity = inside.nnz / matrix.nnz - np.sum((np.bincount(labels, degrees) / matrix.nnz) ** 2)
    assert modularity > 0.1
    return f"modularity {modularity:.4f}"


def check_betweenness(ids: np.ndarray, matrix: Any, table: Any) -> str:
    """A shortest path of h hops passes through h - 1 nodes, so the scores add up to the mean distance less one."""
    hops = []
    for source in np.random.default_rng(0).integers(len(ids), size=16):
        is_reached, total = np.arange(len(ids)) == source, 0
        while (larger := is_reached | (matrix @ is_reached)).sum() > is_reached.sum():
            total, is_reached = total + len(ids) - is_reached.sum(), larger
        hops.append(total / len(ids))
    scores = table["betweenness"].to_numpy()
    np.testing.assert_allclose(scores.sum() + 1, np.mean(hops), rtol=0.08)
    assert scores.argmax() == np.diff(matrix.indptr).argmax()
    return f"mean distance {scores.sum() + 1:.2f}"


def check_links(ids: np.ndarray, matrix: Any, table: Any) -> str:
    shares = 1 / np.log(np.maximum(np.diff(matrix.indptr), 2))
    sources, scores = table["source"].to_numpy(), table["score"].to_numpy()
    for position in some_nodes(matrix):
        expected = shared_neighbors(matrix, position, shares)
        expected[neighbors(matrix, position)] = expected[position] = 0
        np.testing.assert_allclose(scores[sources == ids[position]], -np.sort(-expected)[:10], rtol=1e-9)
    return f"{table.num_rows:,} links"


Check = Callable[[np.ndarray, Any, Any], str]
# The millions of rows, the command, and the check.
RUNS: dict[str, tuple[float, str, Check]] = {
    "features-10M": (10, "features", check_features),
    "features-100M": (100, "features", check_features),
    "leiden": (20, "communities --method leiden --seed 0", check_communities),
    "betweenness": (20, f"features --features betweenness --samples {SOURCES} --seed 0", check_betweenness),
    "best-links": (20, "links --method adamic_adar -k 10", check_links),
}


def checked(check: Check, path: Path, output: Path) -> tuple[int, int, str]:
    ids, matrix = adjacency(path)
    return len(ids), matrix.nnz // 2, check(ids, matrix, pq.read_table(output))


def run_command(arguments: list[Any]) -> tuple[float, int]:
    """The seconds from start to exit, and the peak resident bytes of the whole process, as Linux counts them."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "graphmetry", *arguments], stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"graphmetry {' '.join(map(str, arguments))} failed")
    return time.perf_counter() - start, usage.ru_maxrss * 1024


def time_to_forecast(path: Path) -> str:
    """What exact betweenness says of its own length, and how soon."""
    start, command = time.perf_counter(), [sys.executable, "-m", "graphmetry", "features", "--features", "betweenness"]
    with subprocess.Popen([*command, path], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        line = next((line for line in process.stderr if "--samples" in line), "it ended without one")
        process.kill()
    return f"after {time.perf_counter() - start:.1f} s: {line.strip()}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.scale", description=__doc__)
    parser.add_argument("runs", nargs="*", metavar="RUN", help=f"any of {', '.join(RUNS)}, forecast; by default, all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the sizes; the full ones need 10 GB")
    arguments = parser.parse_args()
    # The large arrays stay in a helper process, since a child starts with its parent's peak.
    with (
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as helper,
        tempfile.TemporaryDirectory() as folder,
    ):
        for name in arguments.runs or [*RUNS, "forecast"]:
            if name == "forecast":
                print(f"{name}: {time_to_forecast(helper.submit(edge_file, 20 * arguments.scale).result())}")
                continue
            millions, command, check = RUNS[name]
            path, output = helper.submit(edge_file, millions * arguments.scale).result(), Path(folder, "out.parquet")
            _, idle = run_command([*command.split(), helper.submit(edge_file, 0.001).result(), "-o", output])
            seconds, peak = run_command([*command.split(), path, "-o", output])
            nodes, edges, note = helper.submit(checked, check, path, output).result()
            print(
                f"{name}: {nodes:,} nodes, {edges:,} edges: {seconds:.1f} s; a peak of {peak / 1e9:.2f} GB, or "
                f"{(peak - idle) / 1e9:.2f} GB beyond that on a tiny graph, of the "
                f"{(BYTES_AN_EDGE * edges + BYTES_A_NODE * nodes) / 1e9:.2f} GB allowed; {note}",
                flush=True,
            )


if __name__ == "__main__":
    main()
