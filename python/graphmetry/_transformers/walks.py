"""Kernels that count walks. Weights are ignored."""

import scipy.sparse

from .. import _core
from .._algorithms.centrality import degree
from .._algorithms.kernels import check_convergence, choose_decay, largest_radius, walk_columns, walk_rows
from .._algorithms.paths import check_sample
from .._arguments import whole_number
from .._batch import GraphBatch
from .._graph.labels import label_keys
from .base import GraphTransformer, KeyedTransformer, Rows

_MAX_LENGTH = 1000


class WalkCounts(GraphTransformer):
    """The unlabelled random-walk kernel: the sum over j of `decay ** j` times both graphs' numbers of j-step walks.

    j runs from 0 to `steps`, or without end. An endless sum needs `decay` below `1 / r ** 2`, where r is the
    largest spectral radius; by default `fit` takes a quarter of that, and keeps it as `decay_`.

    >>> gm.gram(gm.WalkCounts(decay=0.1).fit_transform([[(1, 2), (2, 3), (1, 3)]])).round(6)
    array([[15.]])
    """

    __module__ = "graphmetry"

    def __init__(self, decay: float | None = None, steps: int | None = None, *, normalize: bool = False) -> None:
        self.decay, self.steps, self.normalize = decay, steps, normalize

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        radius = largest_radius(batch)
        if learn:
            self.decay_ = choose_decay(self.decay, radius)
            self._num_columns = walk_columns(self.decay_, radius, self.steps)
        elif self.steps is None:
            check_convergence(self.decay_, radius)
        rows, squared_norms = walk_rows(batch, self.decay_, self._num_columns, endless=self.steps is None)
        return scipy.sparse.csr_array(rows), squared_norms

    def _names(self) -> list[str]:
        return [f"walks of {steps} steps" for steps in range(self._num_columns)]


class WalkSequences(KeyedTransformer):
    """Counts the walks of `length` nodes by the sequence of their labels, or of their degrees if there are none.

    The edges' labels are part of the sequence unless `edge_labels=False`. With `samples`, the counts are unbiased
    estimates from that many random walks in each graph.

    >>> sequences = gm.WalkSequences(length=2).fit([[(1, 2), (2, 3)]])
    >>> sorted(sequences.get_feature_names_out())
    ['walks along 1, 2', 'walks along 2, 1']
    """

    __module__ = "graphmetry"

    def __init__(
        self,
        length: int = 3,
        samples: int | None = None,
        seed: int | None = None,
        *,
        edge_labels: bool = True,
        normalize: bool = False,
    ) -> None:
        self.length = length
        self.samples = samples
        self.seed = seed
        self.edge_labels = edge_labels
        self.normalize = normalize

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        self._match_fit(batch, learn=learn, edges=self.edge_labels)
        if learn:
            self._sample = check_sample(self.samples, self.seed)
        core, nodes, edges = batch._labelled(edge_labels=self.edge_labels)
        if batch._union.node_labels is None:
            nodes = label_keys(degree(batch._union))
        extractor = _core.Extractor.walk_sequences(whole_number("length", self.length, 1, _MAX_LENGTH), self._sample)
        return self._count((core, nodes, edges), extractor, learn=learn)

    def _names(self) -> list[str]:
        stride = 1 if self._traits["edge labels"] else 2
        return [f"walks along {', '.join(map(self._label, key[::stride]))}" for key in self._keys()]
