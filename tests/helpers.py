"""Small graphs, and ways to compare results."""

import subprocess
import sys

import graphmetry as gm
import networkx as nx
import numpy as np
import pytest


def near(expected, tolerance=1e-9):
    return pytest.approx(np.asarray(expected, dtype=float), rel=tolerance, abs=tolerance)


def in_order(peer, values):
    return [values[node] for node in peer]


def random_graph(nodes, edges, seed, *, directed=False, weights=None):
    """A NetworkX graph. `weights` are the values to draw each edge's weight from."""
    peer = nx.gnm_random_graph(nodes, edges, seed=seed, directed=directed)
    if weights is not None:
        drawn = np.random.default_rng(seed).choice(weights, edges).tolist()
        nx.set_edge_attributes(peer, dict(zip(peer.edges, drawn, strict=True)), "weight")
    return peer


def star(leaves):
    return gm.Graph.from_edges(np.zeros(leaves, dtype=int), np.arange(1, leaves + 1))


def grid(side):
    ids = np.arange(side * side).reshape(side, side)
    return gm.Graph.from_edges(np.r_[ids[1:].ravel(), ids[:, 1:].ravel()], np.r_[ids[:-1].ravel(), ids[:, :-1].ravel()])


def edge_dict(graph):
    """Each edge's weight, or None, by its pair of ids; undirected pairs are sorted."""
    pairs = [tuple(edge if graph.directed else sorted(edge)) for edge in graph.edges().tolist()]
    return dict(zip(pairs, [None] * len(pairs) if graph.weights is None else graph.weights.tolist(), strict=True))


def run_python(script, *arguments, memory_headroom=None, **options):
    """Runs a script in a new interpreter, whose address space may grow by `memory_headroom` bytes after its imports."""
    cap = (
        "import resource, psutil, networkx, scipy.sparse\n"
        f"limit = psutil.Process().memory_info().vms + {memory_headroom}\n"
        "resource.setrlimit(resource.RLIMIT_AS, (limit, limit))\n"
    )
    prelude = "import sys, numpy as np, graphmetry as gm\ngm.config(threads=2)\n" + (cap if memory_headroom else "")
    command = [sys.executable, "-c", prelude + script, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
