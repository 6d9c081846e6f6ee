"""Prints the table of times in docs/networkx.md: CPU seconds of one call in NetworkX, and through the backend."""

import time
from collections import deque
from collections.abc import Iterator
from typing import Any

import networkx as nx

FUNCTIONS_BY_NODES = {
    2_000: [
        "betweenness_centrality",
        "closeness_centrality",
        "average_shortest_path_length",
        "diameter",
        "all_pairs_shortest_path_length",
        "jaccard_coefficient",
    ],
    100_000: ["clustering", "core_number", "pagerank", "laplacian_matrix", "number_connected_components"],
}


def seconds(name: str, graph: Any, backend: str) -> float:
    started = time.process_time()
    result = getattr(nx, name)(graph, backend=backend)
    if isinstance(result, Iterator):
        deque(result, maxlen=0)
    return time.process_time() - started


for nodes, names in FUNCTIONS_BY_NODES.items():
    graph = nx.barabasi_albert_graph(nodes, 5, seed=0)
    for name in names:
        seconds(name, nx.path_graph(3), "graphmetry")  # so that no import is timed
        theirs, ours = seconds(name, graph, "networkx"), seconds(name, graph, "graphmetry")
        print(f"| `{name}` | {nodes:,} | {theirs:.3g} | {ours:.2g} | {theirs / ours:.1f} |")
