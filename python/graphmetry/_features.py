"""The main job: a table of named statistics with one row for each node."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ._algorithms import centrality, paths
from ._algorithms.community import leiden
from ._algorithms.embedding import node2vec
from ._algorithms.graphlets import NUM_ORBITS, orbit_counts, wants_floats
from ._algorithms.spectral import spectral_embedding
from ._arguments import as_seed, one_of
from ._batch import GraphBatch, is_list_of_graphs
from ._convert import as_graph
from ._dask import share_out, shipping_once
from ._graph.graph import Graph
from ._graph.ids import as_list, to_arrow
from ._runtime import current_client
from ._types import Array, Floats, GraphLike

_SPECTRAL_DIMENSIONS = 8
DEFAULT_FEATURES = ("degree", "triangles", "clustering", "core", "pagerank", "eigenvector", "orbits4")
_PATH_FEATURES = ("betweenness", "closeness", "harmonic")
ALL_FEATURES = (*DEFAULT_FEATURES[:-1], *_PATH_FEATURES, "orbits5")


@dataclass
class _Job:
    """One call's options, and the work that several features share."""

    graph: Graph
    # Present if `graph` is its union.
    batch: GraphBatch | None
    names: list[str]
    distance: str | None
    dtype: Any
    samples: int | None
    seed: int

    @cached_property
    def undirected(self) -> Graph:
        core = self.graph._undirected_structure()._core
        return Graph._assemble(core if self.batch is None else core.as_batch(self.batch.offsets), self.graph.nodes)

    @cached_property
    def orbits(self) -> Array:
        return orbit_counts(self.undirected, 5 if "orbits5" in self.names else 4, dtype=self.dtype)

    @cached_property
    def triangles(self) -> Array:
        if "orbits4" in self.names or "orbits5" in self.names:
            return self.orbits[:, 3].astype("int64")
        return centrality.triangles(self.undirected)

    @cached_property
    def closeness_and_harmonic(self) -> Floats:
        return paths.closeness_and_harmonic(self.graph, self.distance, self.samples, self.seed)

    @cached_property
    def communities(self) -> Array:
        return leiden(self.undirected, seed=self.seed)

    def community_sizes(self) -> Array:
        starts = 0 if self.batch is None else self.batch.offsets[self.batch._graph_of_nodes()]
        keys = (self.communities + starts).astype(np.int64)
        return np.asarray(np.bincount(keys)[keys])

    def orbit_columns(self, size: int) -> dict[str, Array]:
        return {f"orbit_{orbit}": self.orbits[:, orbit] for orbit in range(NUM_ORBITS[size])}

    def vector_columns(self, name: str, embed: Callable[[Graph], Array]) -> dict[str, Array]:
        """The columns `name_0`, `name_1`, ... of a matrix that `embed` makes for one graph at a time."""
        vectors = np.concatenate([embed(graph) for graph in self.batch or [self.graph]])
        return {f"{name}_{column}": values for column, values in enumerate(vectors.T)}

    def degree_columns(self) -> dict[str, Array]:
        directions = {"degree": "all"} | ({"in_degree": "in", "out_degree": "out"} if self.graph.directed else {})
        return {column: centrality.degree(self.graph, direction=direction) for column, direction in directions.items()}


def _padded_embedding(graph: Graph) -> Array:
    """A graph too small for all the dimensions gets zeros in the rest."""
    vectors = np.zeros((graph.num_nodes, _SPECTRAL_DIMENSIONS))
    if (count := min(_SPECTRAL_DIMENSIONS, graph.num_nodes - 1)) > 0:
        vectors[:, :count] = spectral_embedding(graph._undirected_structure(), count)
    return vectors


# A feature gives one column, named after it, or a dict of columns.
FEATURES: dict[str, Callable[[_Job], Array | dict[str, Array]]] = {
    "degree": lambda job: job.degree_columns(),
    "in_degree": lambda job: centrality.degree(job.graph, direction="in"),
    "out_degree": lambda job: centrality.degree(job.graph, direction="out"),
    "strength": lambda job: centrality.degree(job.graph, weighted=True),
    "triangles": lambda job: job.triangles,
    "clustering": lambda job: centrality.clustering_from(job.triangles, centrality.degree(job.undirected)),
    "core": lambda job: centrality.core_number(job.undirected),
    "component": lambda job: centrality.connected_components(job.graph),
    "pagerank": lambda job: centrality.pagerank(job.graph),
    "eigenvector": lambda job: centrality.eigenvector_centrality(job.undirected),
    "betweenness": lambda job: paths.betweenness_centrality(
        job.graph, distance=job.distance, samples=job.samples, seed=job.seed
    ),
    "closeness": lambda job: job.closeness_and_harmonic[0],
    "harmonic": lambda job: job.closeness_and_harmonic[1],
    "orbits4": lambda job: job.orbit_columns(4),
    "orbits5": lambda job: job.orbit_columns(5),
    "community": lambda job: job.communities,
    "community_size": lambda job: job.community_sizes(),
    "spectral": lambda job: job.vector_columns("spectral", _padded_embedding),
    "node2vec": lambda job: job.vector_columns("node2vec", lambda graph: node2vec(graph, seed=job.seed)),
}
_GROUPS = {"default": DEFAULT_FEATURES, "all": ALL_FEATURES}


def feature_names(features: str | Iterable[str] | None) -> list[str]:
    """Checks the names and spells out the groups."""
    if features is None or isinstance(features, str):
        features = [name.strip() for name in ("default" if features is None else features).split(",")]
    names = [one_of("feature", name, [*_GROUPS, *FEATURES]) for name in as_list(features, "features")]
    return list(dict.fromkeys(member for name in names for member in _GROUPS.get(name, [name])))


def feature_behind(column: str) -> str:
    """The cheapest feature that has `column`."""
    if orbit := re.fullmatch(r"orbit_(\d+)", str(column)):
        return "orbits4" if int(orbit[1]) < NUM_ORBITS[4] else "orbits5"
    return column


def _columns(job: _Job) -> dict[str, Array]:
    # The path measures go first, so that word of a very long run comes at its start.
    with shipping_once():
        results = {name: FEATURES[name](job) for name in sorted(job.names, key=lambda name: name not in _PATH_FEATURES)}
    columns: dict[str, Array] = {}
    for name in job.names:
        columns |= result if isinstance(result := results[name], dict) else {name: result}
    return columns


def _batch_columns(batch: GraphBatch, *options: Any) -> dict[str, Array]:
    return _columns(_Job(batch._union, batch, *options))


def _columns_on_cluster(job: _Job, batch: GraphBatch) -> dict[str, Array]:
    def arguments(graphs: slice) -> tuple[Any, ...]:
        # Unlike a slice of the batch, this has weights if the whole does, which keeps the columns alike.
        part = batch._structure(np.arange(graphs.start, graphs.stop))
        part._traits = batch._traits[graphs]
        return part, job.names, job.distance, job.dtype, job.samples, job.seed

    parts = list(share_out("graphs", len(batch), _batch_columns, arguments))
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}


def node_features(
    g: GraphLike,
    features: str | Iterable[str] | None = None,
    *,
    distance: str | None = None,
    dtype: Any = "int64",
    samples: int | None = None,
    seed: int | None = None,
) -> Any:
    """A `pyarrow.Table` with a `node` column of your ids, and then the columns of each of `features`.

    The default features take near-linear time: `degree`, `triangles`, `clustering`, `core`, `pagerank`,
    `eigenvector` and `orbits4` (columns `orbit_0` to `orbit_14`). `"all"` adds `betweenness`, `closeness`,
    `harmonic` and `orbits5` (to `orbit_72`). There are also `strength`, `component`, `community` and
    `community_size` (by `leiden`), `spectral` (8 columns) and `node2vec` (128 columns).

    In a directed graph `degree` brings `in_degree` and `out_degree`, and statistics that need an undirected graph
    come from `g.to_undirected()`. `distance` and `samples` go to the path measures, `seed` to all that is random,
    and `dtype` to the orbits. Nothing is approximated unless `samples` is given.

    For a `GraphBatch`, a list of graphs, or a PyTorch Geometric dataset or `Batch`, a `graph` column comes first, and
    each statistic is taken within its own graph.

    >>> gm.node_features([("a", "b"), ("b", "c")], ["degree", "betweenness"]).to_pylist()[1]
    {'node': 'b', 'degree': 2, 'betweenness': 1.0}
    """
    import pyarrow as pa

    names = feature_names(features)
    wants_floats(dtype)
    paths.check_sample(samples, seed)
    if is_list_of_graphs(g):
        g = GraphBatch(g)
    graph, batch = (g._union, g) if isinstance(g, GraphBatch) else (as_graph(g), None)
    job = _Job(graph, batch, names, paths.check_distance(graph, distance), dtype, samples, as_seed(seed))
    columns = ({} if batch is None else {"graph": batch._graph_of_nodes()}) | {"node": to_arrow(graph.nodes)}
    if batch is not None and len(batch) and current_client() is not None:
        return pa.table(columns | _columns_on_cluster(job, batch))
    return pa.table(columns | _columns(job))
