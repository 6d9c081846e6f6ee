"""The Weisfeiler-Lehman kernels, and the shortest-path kernel that is their round 0."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.base import clone

from .. import _core
from .._algorithms.centrality import degree
from .._algorithms.kernels import check_round_weights
from .._arguments import one_of
from .._batch import GraphBatch, as_batch
from .._graph.batch import Labelled
from .._graph.labels import label_keys
from .._types import GraphsLike
from .base import GraphTransformer, KeyedTransformer, Rows

BASES = ("subtree", "edge", "shortest_path", "optimal_assignment")


class WeisfeilerLehman(KeyedTransformer):
    """The sum over rounds 0 to `rounds` of a base kernel on that round's colours (Shervashidze et al. 2011).

    A new colour stands for the old one and the multiset of the neighbours', with the edges' labels unless
    `edge_labels=False`, and with arcs in and out apart. Colours start from the labels, or with
    `initial="degree"` from the degrees. Each round counts its entry of `round_weights` times.

    `base` is `"subtree"` (counts of colours), `"edge"` (of the colour pairs of edges), `"shortest_path"` (of colour
    pairs with their hops), `"optimal_assignment"` (the histogram intersection of colours; Kriege, Giscard and
    Wilson 2016), or any transformer that reads labels. With `normalize=True` rows have unit length, in which
    features that `fit` never saw count too.

    >>> triangle, path = [(1, 2), (2, 3), (1, 3)], [(1, 2), (2, 3)]
    >>> gm.gram(gm.WeisfeilerLehman(rounds=1).fit_transform([triangle, path]))
    array([[18., 12.],
           [12., 14.]])
    """

    __module__ = "graphmetry"
    _follows_arcs = True

    def __init__(
        self,
        rounds: int = 3,
        base: Any = "subtree",
        round_weights: Sequence[float] | None = None,
        initial: str = "label",
        *,
        edge_labels: bool = True,
        normalize: bool = False,
    ) -> None:
        self.rounds, self.base, self.round_weights, self.initial = rounds, base, round_weights, initial
        self.edge_labels, self.normalize = edge_labels, normalize

    def _start(self, batch: GraphBatch) -> Labelled:
        by_degree = one_of("initial colouring", self.initial, ("label", "degree")) == "degree"
        return batch._labelled(
            edge_labels=self.edge_labels, node_keys=label_keys(degree(batch._union)) if by_degree else None
        )

    def relabel(self, graphs: GraphsLike) -> list[GraphBatch]:
        """The graphs of each round from 0, with their colours as node labels. It needs no `fit`.

        From round 1 on a colour is a 64-bit hash, which means the same in every graph, and names its column.
        """
        batch, rounds = as_batch(graphs), len(check_round_weights(self.rounds, None)) - 1
        start = self._start(batch)
        if not self.edge_labels:
            batch = batch._without_edge_labels()
        has_labels = self.initial == "label" and batch._union.node_labels is not None
        colors = _core.colors_by_round(start, rounds).view(np.int64).reshape(rounds, len(start[1]))
        return [batch if has_labels else batch._relabelled(start[1].view(np.int64)), *map(batch._relabelled, colors)]

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        weights = check_round_weights(self.rounds, self.round_weights)
        self._match_fit(batch, learn=learn, nodes=self.initial == "label", edges=self.edge_labels)
        if not hasattr(self.base, "fit_transform"):
            extractor = _core.Extractor.weisfeiler_lehman(one_of("base", self.base, BASES), weights)
            return self._count(self._start(batch), extractor, learn=learn)
        if learn:
            self.bases_ = [clone(self.base) for _ in weights]
        blocks, squared_norms = [], np.zeros(len(batch))
        for base, weight, colored in zip(self.bases_, weights, self.relabel(batch), strict=True):
            if isinstance(base, GraphTransformer):
                rows, norms = base._scaled_rows(colored, learn=learn)
            else:
                rows = scipy.sparse.csr_array(
                    base.fit_transform(colored) if learn else base.transform(colored), dtype=np.float64
                )
                norms = rows.power(2).sum(axis=1)
            blocks.append(rows * np.sqrt(weight))
            squared_norms += weight * norms
        return scipy.sparse.hstack(blocks, format="csr"), squared_norms

    def _names(self) -> list[str]:
        if hasattr(self.base, "fit_transform"):
            return [
                f"round {number}: {name}"
                for number, base in enumerate(self.bases_)
                for name in base.get_feature_names_out()
            ]
        names = []
        for first, *rest in self._keys():
            number, count = divmod(first, 2**32)
            noun, parts = "colour" if number else self.initial, [self._label(key) for key in rest]
            if self.base == "subtree":
                name = f"nodes of {noun} {parts[0]}"
            elif self.base == "optimal_assignment":
                name = f"at least {count} nodes of {noun} {parts[0]}"
            elif self.base == "edge":
                name = (
                    f"edges{f' labelled {parts[2]}' if self._traits['edge labels'] else ''} joining {noun}s "
                    f"{parts[0]} and {parts[1]}"
                )
            else:
                name = f"pairs of {noun}s {parts[0]} and {parts[1]} at distance {count}"
            names.append(f"round {number}: {name}")
        return names


class ShortestPath(KeyedTransformer):
    """Counts of (label, label, hops) over unordered pairs of distinct, connected nodes (Borgwardt and Kriegel 2005).

    >>> gm.ShortestPath().fit_transform([[(1, 2), (2, 3)]]).toarray()
    array([[2., 1.]])
    """

    __module__ = "graphmetry"

    def __init__(self, *, normalize: bool = False) -> None:
        self.normalize = normalize

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        self._match_fit(batch, learn=learn)
        extractor = _core.Extractor.weisfeiler_lehman("shortest_path", [1.0])
        return self._count(batch._labelled(edge_labels=False), extractor, learn=learn)

    def _names(self) -> list[str]:
        return [
            f"pairs of labels {self._label(a)} and {self._label(b)} at distance {hops}" for hops, a, b in self._keys()
        ]
