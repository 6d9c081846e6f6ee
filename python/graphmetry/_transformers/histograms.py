"""Kernels that are a histogram of a graph's nodes or of its graphlets."""

from typing import Any

import numpy as np
import scipy.sparse

from .. import _core
from .._algorithms.graphlets import NUM_ORBITS
from .._algorithms.paths import check_sample
from .._arguments import one_of, whole_number
from .._batch import GraphBatch
from .._features import feature_behind, node_features
from .._graph.labels import label_keys
from .._types import Array
from .base import GraphTransformer, KeyedTransformer, Rows

_DEFAULT_BINS = 10


class BagOfNodes(KeyedTransformer):
    """A histogram of each graph's nodes by `"label"`, or by any column of `node_features`, such as `"orbit_3"`.

    By default each value of an integer statistic has its own column, and a real one gets 10 bins. `bins` is a number
    of equal bins over the range seen in `fit`, or their edges. The outer bins take whatever lies beyond them.

    >>> bag = gm.BagOfNodes().fit([[(1, 2), (2, 3)]])
    >>> bag.get_feature_names_out().tolist(), bag.transform([[(1, 2)]]).toarray()
    (['nodes of degree 1', 'nodes of degree 2'], array([[2., 0.]]))
    """

    __module__ = "graphmetry"

    def __init__(self, statistic: str = "degree", bins: Any = None, *, normalize: bool = False) -> None:
        self.statistic, self.bins, self.normalize = statistic, bins, normalize

    def _values(self, batch: GraphBatch) -> Array:
        table = node_features(batch, [feature_behind(self.statistic)], seed=0)
        values: Array = table[one_of("statistic", self.statistic, table.column_names[2:])].to_numpy()
        return values

    def _learn_edges(self, values: Array) -> Array | None:
        if self.bins is None and values.dtype.kind != "f":
            return None
        if np.ndim(self.bins) == 0:
            return np.histogram_bin_edges(
                values, _DEFAULT_BINS if self.bins is None else whole_number("bins", self.bins, 1, 10**7)
            )
        edges = np.asarray(self.bins, dtype=np.float64)
        if edges.ndim != 1 or len(edges) < 2 or not (np.diff(edges) > 0).all():
            raise ValueError("bins must be a number, or at least two ascending edges")
        return edges

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        by_label = self.statistic == "label"
        if by_label and self.bins is not None:
            raise ValueError("labels have no bins; pass bins=None")
        self._match_fit(batch, learn=learn, nodes=by_label)
        values = None if by_label else self._values(batch)
        if values is not None and values.dtype.kind == "f":
            values = np.round(values, 12)  # rounding error must not put like nodes in two bins
        if learn:
            self.bin_edges_ = None if values is None else self._learn_edges(values)
        if values is not None and self.bin_edges_ is not None:
            values = np.searchsorted(self.bin_edges_[1:-1], values, side="right")
        graphs = batch._labelled(edge_labels=False, node_keys=None if values is None else label_keys(values))
        return self._count(graphs, _core.Extractor.weisfeiler_lehman("subtree", [1.0]), learn=learn)

    def _names(self) -> list[str]:
        edges = self.bin_edges_
        values = [
            self._label(key) if edges is None else f"{edges[key]:.6g} to {edges[key + 1]:.6g}"
            for _, key in self._keys()
        ]
        return [f"nodes of {self.statistic} {value}" for value in values]


class Graphlets(GraphTransformer):
    """Each graph's `graphlet_counts`: its induced subgraphs of `size` nodes, by shape (Shervashidze et al. 2009).

    With `samples`, the counts are unbiased estimates from that many node sets, drawn uniformly. Few of those are
    connected in a large sparse graph, where the exact counts are the quicker choice too.

    >>> gm.Graphlets(size=3).fit_transform([[(1, 2), (2, 3), (1, 3), (3, 4)]]).toarray()
    array([[2., 1.]])
    """

    __module__ = "graphmetry"

    def __init__(
        self,
        size: int = 4,
        connected: bool = True,
        samples: int | None = None,
        seed: int | None = None,
        *,
        normalize: bool = False,
    ) -> None:
        self.size, self.connected, self.samples, self.seed, self.normalize = size, connected, samples, seed, normalize

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        if learn:
            self._sample = check_sample(self.samples, self.seed)
        size = one_of("graphlet size", self.size, NUM_ORBITS)
        counts = _core.graphlet_features(batch._union._core, size, bool(self.connected), self._sample).reshape(
            len(batch), len(self._names())
        )
        return scipy.sparse.csr_array(counts), np.square(counts).sum(axis=1)

    def _names(self) -> list[str]:
        return [
            f"graphlets with {f'edges {edges}' if edges else 'no edges'}"
            for edges in _core.graphlet_names(self.size, bool(self.connected))
        ]
