"""Graphs by name: real ones from a folder, or generated ones such as `social-20000`.

A name may end in `+directed`, which gives each edge a random direction and 30% of them both; in
`+weighted`, which draws weights from 1 to 10; and in `+text`, which gives the nodes names.
"""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import graphmetry as gm
import numpy as np

CACHE = Path(tempfile.gettempdir()) / "graphmetry-benches"


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """A generated file, written on first use."""
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        write(draft := path.with_name(f"draft-{name}"))
        draft.rename(path)
    return path


def power_law(num_nodes: int, num_edges: int, seed: int = 0) -> np.ndarray:
    """Rows whose ends are drawn so that degrees fall off with exponent 2.5 (Chung and Lu 2002). Some repeat."""
    generator = np.random.default_rng(seed)
    ends = generator.random((num_edges, 2))
    ends **= 3
    ends *= num_nodes
    return generator.permutation(num_nodes).astype(np.int32)[ends.astype(np.int32)]


def _social(size: int) -> np.ndarray:
    """Hubs, plus groups of 25 nodes that are dense inside."""
    generator = np.random.default_rng(1)
    members = generator.integers(size, size=7 * size)
    friends = np.minimum(members // 25 * 25 + generator.integers(25, size=len(members)), size - 1)
    return np.concatenate([power_law(size, 4 * size), np.column_stack([members, friends])])


def _planted(size: int) -> np.ndarray:
    """Node i is in group i mod 10, and over half of its ten or so edges stay in the group."""
    generator = np.random.default_rng(2)
    members = np.tile(np.arange(size), 3)
    fellows = generator.integers(size // 10, size=len(members)) * 10 + members % 10
    return np.concatenate([power_law(size, 2 * size), np.column_stack([members, fellows])])


def _mesh(size: int) -> np.ndarray:
    side = round(size**0.5)
    ids = np.random.default_rng(0).permutation(side * side).reshape(side, side)
    sides = [(ids[1:], ids[:-1]), (ids[:, 1:], ids[:, :-1]), (ids[1:, 1:], ids[:-1, :-1])]
    return np.concatenate([np.column_stack([a.ravel(), b.ravel()]) for a, b in sides])


def _lfr(size: int) -> np.ndarray:
    import networkit as nk

    nk.setSeed(0, False)
    generator = nk.generators.LFRGenerator(size)
    generator.generatePowerlawDegreeSequence(20, 500, -2)
    generator.generatePowerlawCommunitySizeSequence(20, 2000, -1)
    generator.setMu(0.3)
    return np.random.default_rng(0).permutation(size)[np.array(list(generator.generate().iterEdges()))]


def _write_molecules(count: int, folder: Path) -> None:
    """A TU data set of branching chains with a few rings, mostly of one element."""
    import polars as pl

    generator = np.random.default_rng(0)
    graph_of = np.repeat(np.arange(count), generator.integers(10, 41, count))
    nodes = np.arange(len(graph_of))
    chains = np.column_stack([nodes, nodes - generator.choice([1, 1, 1, 2, 3], len(nodes))])
    edges = np.concatenate([chains, np.column_stack([nodes, nodes - 5])[generator.random(len(nodes)) < 0.1]])
    edges = edges[(edges[:, 1] >= 0) & (graph_of[edges[:, 0]] == graph_of[edges[:, 1]])]
    folder.mkdir()
    parts = {"A": edges + 1, "graph_indicator": graph_of + 1, "node_labels": generator.geometric(0.7, len(nodes))}
    for name, values in parts.items():
        pl.DataFrame(values).write_csv(folder / f"molecules_{name}.txt", include_header=False)


_GENERATORS = {
    "social": _social,
    "mesh": _mesh,
    "planted": _planted,
    "sparse": lambda size: power_law(size, 5 * size // 2),
    "lfr": _lfr,
}


@dataclass
class Input:
    name: str
    folder: Path | None

    @property
    def stem(self) -> str:
        return self.name.split("+")[0]

    def has(self, trait: str) -> bool:
        return trait in self.name.split("+")[1:]

    def find(self, pattern: str) -> Path:
        """A real file, anywhere below the data folder."""
        if self.folder is None or not (found := sorted(self.folder.rglob(pattern))):
            raise SystemExit(f"there is no file {pattern}; give its folder with --data")
        return found[0]

    @cached_property
    def graph(self) -> gm.Graph:
        """Its ids are 0 to n - 1, as most peers need, or names in that order."""
        kind, _, size = self.stem.rpartition("-")
        if kind in _GENERATORS:
            edges = np.load(cached(f"{self.stem}.npy", lambda path: np.save(path, _GENERATORS[kind](int(size)))))
        else:
            edges = gm.read(self.find(f"{self.stem}.edges*")).edges()
        nodes, edges = np.arange(edges.max() + 1), gm.as_graph(edges).edges()
        generator = np.random.default_rng(0)
        if self.has("directed"):
            edges = generator.permuted(edges, axis=1)
            edges = np.concatenate([edges, edges[generator.random(len(edges)) < 0.3, ::-1]])
        weights = generator.uniform(1, 10, len(edges)) if self.has("weighted") else None
        if self.has("text"):
            nodes = np.array([f"user_{node:08}" for node in nodes], dtype=object)
        return gm.Graph.from_edges(*nodes[edges].T, nodes=nodes, weights=weights, directed=self.has("directed"))

    @property
    def ends(self) -> np.ndarray:
        return self.graph.index(self.graph.edges())

    @cached_property
    def memberships(self) -> np.ndarray:
        """A row for each node, with a 1 for each of its classes."""
        nodes = self.graph.nodes
        pairs = (
            np.column_stack([nodes, nodes % 10])
            if self.stem.startswith("planted-")
            else np.loadtxt(self.find(f"{self.stem}.labels*"), dtype=int)
        )
        pairs = pairs[pairs[:, 0] < len(nodes)]
        memberships = np.zeros((len(nodes), pairs[:, 1].max() + 1), dtype=np.int8)
        memberships[pairs[:, 0], pairs[:, 1]] = 1
        return memberships

    @cached_property
    def batch(self) -> gm.GraphBatch:
        if self.stem.startswith("molecules-"):
            return gm.read_batch(
                cached(self.stem, partial(_write_molecules, int(self.stem.removeprefix("molecules-"))))
            )
        return gm.read_batch(self.find(f"{self.stem}.zip"))

    def describe(self) -> str:
        if self.stem.startswith("molecules-") or (self.folder and any(self.folder.rglob(f"{self.stem}.zip"))):
            return repr(Input(self.name, self.folder).batch)
        if self.stem.startswith("file-"):
            return "a generated edge list"
        graph = Input(self.name, self.folder).graph  # not cached here, or it would travel to each tool
        return f"{graph.num_nodes:,} nodes, {graph.num_edges:,} edges"

    def igraph(self) -> Any:
        import igraph

        graph = igraph.Graph(self.graph.num_nodes, self.ends, directed=self.graph.directed)
        if self.has("weighted"):
            graph.es["weight"] = self.graph.weights.tolist()
        return graph

    def networkit(self, *, reverse: bool = False) -> Any:
        import networkit as nk

        graph = nk.Graph(self.graph.num_nodes, weighted=self.has("weighted"), directed=self.graph.directed)
        ends = tuple(np.ascontiguousarray(self.ends.T[:: -1 if reverse else 1], dtype=np.uint64))
        graph.addEdges((self.graph.weights.copy(), ends) if self.has("weighted") else ends)
        return graph

    def rustworkx(self) -> Any:
        import rustworkx as rx

        graph = rx.PyDiGraph() if self.graph.directed else rx.PyGraph()
        graph.add_nodes_from(range(self.graph.num_nodes))
        weights = self.graph.weights if self.has("weighted") else np.ones(self.graph.num_edges)
        graph.add_edges_from(list(zip(*self.ends.T.tolist(), weights.tolist(), strict=True)))
        return graph
