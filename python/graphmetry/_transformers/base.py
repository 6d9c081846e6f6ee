"""What the transformers share: the estimator protocol, normalisation, and columns that are learned from keys."""

from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from .. import _core
from .._algorithms.kernels import as_rows, gram, inverse_lengths
from .._arguments import show
from .._batch import GraphBatch, as_batch, as_undirected_batch
from .._graph.batch import Labelled
from .._graph.ids import object_array
from .._graph.labels import label_names
from .._sparse import sparse_rows
from .._types import Array, Floats, GraphsLike

_PICKLE_VERSION = 1

# Sparse rows, and their squared norms with the features that `fit` never saw.
Rows = tuple[Any, Floats]


class Estimator(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[misc,call-arg]
    """Pickles as its public name, its options and plain arrays, with a format version."""

    def __getstate__(self) -> dict[str, Any]:
        state = {
            name: (value.keys(), value.key_words) if isinstance(value, _core.Vocabulary) else value
            for name, value in vars(self).items()
        }
        return state | {"_version": _PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        if (version := state.pop("_version")) != _PICKLE_VERSION:
            raise ValueError(f"this transformer was stored in format {version}; upgrade graphmetry to open it")
        if state.get("_vocabulary") is not None:
            state["_vocabulary"] = _core.Vocabulary(*state["_vocabulary"])
        self.__dict__.update(state)


class GraphTransformer(Estimator):
    """Turns graphs into sparse rows whose dot products are a kernel."""

    normalize: bool
    _follows_arcs: ClassVar[bool] = False

    def _rows(self, batch: GraphBatch, *, learn: bool) -> Rows:
        raise NotImplementedError

    def _names(self) -> list[str]:
        raise NotImplementedError

    def _batch(self, graphs: GraphsLike) -> GraphBatch:
        return as_batch(graphs) if self._follows_arcs else as_undirected_batch(graphs, type(self).__name__)

    def _scaled_rows(self, graphs: GraphsLike, *, learn: bool) -> Rows:
        if not learn:
            check_is_fitted(self, "n_features_out_")
        rows, squared_norms = self._rows(self._batch(graphs), learn=learn)
        if not np.isfinite(squared_norms).all():
            raise OverflowError(f"the features of {self!r} are too large for a float")
        if learn:
            self.n_features_out_ = rows.shape[1]
        if self.normalize:
            rows.data *= np.repeat(inverse_lengths(squared_norms), np.diff(rows.indptr))
            squared_norms = (squared_norms > 0).astype(np.float64)
        return rows, squared_norms

    def fit(self, X: GraphsLike, y: Any = None) -> Self:
        """Learns the columns from the graphs `X`."""
        self.fit_transform(X)
        return self

    def fit_transform(self, X: GraphsLike, y: Any = None) -> Any:
        """The same as `fit(X).transform(X)`, in one pass."""
        return self._scaled_rows(X, learn=True)[0]

    def transform(self, X: GraphsLike) -> Any:
        """A `scipy.sparse.csr_array` with a row for each graph. Features that `fit` never saw have no column."""
        return self._scaled_rows(X, learn=False)[0]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """What each column counts."""
        check_is_fitted(self, "n_features_out_")
        return object_array(self._names())


class KeyedTransformer(GraphTransformer):
    """Its columns are the distinct keys that a core extractor found in `fit`."""

    _vocabulary: _core.Vocabulary

    def _count(self, graphs: Labelled, extractor: _core.Extractor, *, learn: bool) -> Rows:
        if learn:
            self._vocabulary, arrays = _core.Vocabulary.learn(graphs, extractor)
        else:
            arrays = self._vocabulary.apply(graphs, extractor)
        return sparse_rows(*arrays[:3], self._vocabulary.num_columns), arrays[3]

    def _keys(self) -> list[list[int]]:
        return list(self._vocabulary.keys().reshape(-1, self._vocabulary.key_words).tolist())

    def _match_fit(self, batch: GraphBatch, *, learn: bool, nodes: bool = True, edges: bool = False) -> None:
        """Notes which labels `fit` saw. Graphs with other kinds would silently share no feature with those."""
        union = batch._union
        found = {
            "directed": batch.directed if union.num_edges else None,
            "node labels": union.node_labels is not None if nodes and union.num_nodes else None,
            "edge labels": union.edge_labels is not None if edges and union.num_edges else None,
        }
        if learn:
            self._traits = found
            self._label_names = label_names(union.node_labels if nodes else None) | label_names(
                union.edge_labels if edges else None
            )
        for trait, value in found.items():
            if None not in (value, self._traits[trait]) and value != self._traits[trait]:
                these, those = ("yes", "no") if value else ("no", "yes")
                raise ValueError(f"these graphs differ from those in fit ({trait}: {these} here, {those} there)")

    def _label(self, key: int) -> str:
        return show(self._label_names.get(key, key - 2**64 * (key >= 2**63)))


class Gram(Estimator):
    """Turns feature rows into their kernel matrix against the rows seen in `fit`, for `SVC(kernel="precomputed")`.

    >>> gm.Gram().fit([[1, 0], [1, 1]]).transform([[2, 3]])
    array([[2., 5.]])
    """

    __module__ = "graphmetry"

    def fit(self, X: Any, y: Any = None) -> Self:
        self.rows_ = as_rows(X, "X").copy()
        return self

    def transform(self, X: Any) -> Floats:
        check_is_fitted(self)
        return gram(X, self.rows_)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return object_array([f"kernel with graph {row}" for row in range(self.rows_.shape[0])])
