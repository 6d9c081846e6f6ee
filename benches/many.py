"""Times many files and a two-worker cluster on loopback against one process, after checking that they agree."""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import graphmetry as gm
import numpy as np
from distributed import Client, LocalCluster

from .inputs import power_law


def timed(call: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = call()
    return time.perf_counter() - start, result


def show(title: str, seconds: dict[str, float]) -> None:
    print(f"{title}: equal")
    for way, taken in seconds.items():
        print(f"    {way:<28}{taken:>8.2f} s{next(iter(seconds.values())) / taken:>7.1f}x", flush=True)


def time_files(count: int, edges: int, scheduler: str) -> None:
    """Whole commands, start-up included."""
    with tempfile.TemporaryDirectory() as folder:
        names = [f"{seed}.csv" for seed in range(count)]
        for seed, name in enumerate(names):
            np.savetxt(Path(folder, name), power_law(edges // 2, edges, seed), fmt="%d", delimiter=",")
        runs = {
            "one thread": ("alone", "--threads", "1"),
            "two threads": ("shared", "--threads", "2"),
            "two workers": ("cluster", "--scheduler", scheduler),
            "again, with nothing to do": ("shared", "--threads", "2"),
        }
        seconds, outputs = {}, []
        for way, (output, *flags) in runs.items():
            command = [sys.executable, "-m", "graphmetry", "features", *names, "-o", f"{output}/", *flags]
            seconds[way], _ = timed(partial(subprocess.run, command, cwd=folder, check=True, capture_output=True))
            outputs.append({file.name: file.read_bytes() for file in Path(folder, output).glob("*.parquet")})
    if len(outputs[0]) != count or any(output != outputs[0] for output in outputs):
        raise SystemExit("the files differ")
    show(f"default features of {count:,} files of {edges:,} rows", seconds)


def time_call(title: str, call: Callable[[], Any], client: Client) -> None:
    """On the cluster, the time includes sending the graph and fetching the result."""
    ways = {"one thread": {"threads": 1}, "two threads": {"threads": 2}, "two workers": {"client": client}}
    seconds, results = {}, []
    for way, settings in ways.items():
        with gm.config(progress=False, **settings):
            seconds[way], result = timed(call)
        results.append(result.tobytes() if isinstance(result, np.ndarray) else result)
    if any(result != results[0] for result in results):
        raise SystemExit(f"{title}: the results differ")
    show(title, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benches.many", description=__doc__)
    parser.add_argument("--files", type=int, default=3000, help="the number of small files, and of graphs in a batch")
    parser.add_argument("--edges", type=int, default=100, help="the rows in each")
    parser.add_argument("--nodes", type=int, default=50_000, help="the nodes of the large graph, with 5 edges each")
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        # The workers would otherwise divide every CPU between them.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])

    graph = gm.as_graph(power_law(arguments.nodes, 5 * arguments.nodes))
    batch = gm.GraphBatch([power_law(arguments.edges // 2, arguments.edges, seed) for seed in range(arguments.files)])
    calls = {
        "betweenness": lambda: gm.betweenness_centrality(graph),
        "closeness": lambda: gm.closeness_centrality(graph),
        "walks": lambda: gm.random_walks(graph, q=0.5, seed=0),
        "best 10 links": lambda: gm.predict_links(graph, "resource_allocation"),
    }
    loopback = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": None}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.run(gm.node_features, [(1, 2)])  # so that no call pays for the workers' imports
        gm.node_features([(1, 2)])
        time_files(arguments.files, arguments.edges, cluster.scheduler_address)
        time_call(f"all features of a batch of {len(batch):,} graphs", lambda: gm.node_features(batch, "all"), client)
        for name, call in calls.items():
            time_call(f"{name} of {graph.num_nodes:,} nodes and {graph.num_edges:,} edges", call, client)


if __name__ == "__main__":
    main()
