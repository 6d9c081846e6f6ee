"""Collective classification: from the classes of some nodes to those of all."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from .. import _core
from .._arguments import as_seed, show, warn, whole_number
from .._blas import one_blas_thread
from .._convert import as_undirected
from .._graph.graph import Graph
from .._graph.ids import id_array, is_missing, library_of
from .._graph.per_node import column_at, column_names, distinct_positions, keyed_values, label_codes, value_array
from .._results import describe_fields
from .._types import Array, Floats, GraphLike, Integers

_UNKNOWN = -1
_MAX_ITERATIONS = 60
_MAX_SPREAD = 0.5
# Rows predicted at a time, so that the copies made on the way stay in the cache.
_CHUNK_ROWS = 8192


class Classification(NamedTuple):
    classes: Array
    # A row for each node, and a column for each of `classes`.
    probabilities: Floats
    predicted: Array
    # False where no evidence arrives; such a node gets the class frequencies.
    reached: Array
    converged: bool

    def __repr__(self) -> str:
        return describe_fields(self)


# From each node's class number, or _UNKNOWN, to the probabilities, where evidence arrives, and whether they converged.
Method = Callable[[Integers], tuple[Floats, Array, bool]]


def read_labels(graph: Graph, labels: Any) -> tuple[Array, Integers]:
    """The sorted classes, and each node's place among them. A missing label is an unknown one."""
    if (names := column_names(labels)) is not None:
        if len(names) != 2:
            raise ValueError(f"a table of labels needs two columns, the nodes and their classes; this has {len(names)}")
        key = names.index("node") if "node" in names else 0
        keyed = id_array(column_at(labels, key)), value_array(column_at(labels, 1 - key), "labels")
    elif (keyed := keyed_values(labels, "labels")) is None:  # type: ignore[assignment]
        raise TypeError(
            f"labels must map ids to classes, as a dict, a Series or a two-column table, not a {type(labels).__name__}"
        )
    positions, values = distinct_positions(graph._index, keyed[0], "labels"), keyed[1]
    if values.dtype.kind in "Of":
        is_known = np.array([not is_missing(value) for value in values.tolist()], dtype=bool)
        positions, values = positions[is_known], value_array(values[is_known], "labels")
    classes, codes = label_codes(values)
    if len(classes) < 2:
        found = f"every label is {show(classes[0])}" if len(classes) else "there are no labels"
        raise ValueError(
            f"classification needs two classes, and {found}; to rank nodes by closeness to some, "
            "use personalized_pagerank"
        )
    known = np.full(graph.num_nodes, _UNKNOWN)
    known[positions] = codes
    return classes, known


def _classify(method: Method, classes: Array, known: Integers, folds: int | None, seed: int | None) -> Classification:
    def run(visible: Integers) -> tuple[Floats, Array, bool]:
        probabilities, reached, converged = method(visible)
        labelled = np.flatnonzero(visible != _UNKNOWN)
        if len(labelled):
            probabilities[~reached] = np.bincount(visible[labelled], minlength=len(classes)) / len(labelled)
            probabilities[labelled] = np.eye(len(classes))[visible[labelled]]
        return probabilities, reached, converged

    hidden_sets = []
    if folds is not None:
        labelled = np.random.default_rng(as_seed(seed)).permutation(np.flatnonzero(known != _UNKNOWN))
        if whole_number("folds", folds, 2) > len(labelled):
            raise ValueError(f"folds={folds} needs as many labelled nodes, and there are {len(labelled)}")
        # The folds do not depend on the classes, so no node's own label has any part in its score.
        hidden_sets = [labelled[fold::folds] for fold in range(folds)]
    probabilities, reached, converged = run(known)
    for hidden in hidden_sets:
        visible = known.copy()
        visible[hidden] = _UNKNOWN
        fold_probabilities, fold_reached, fold_converged = run(visible)
        probabilities[hidden] = fold_probabilities[hidden]
        reached[hidden] = fold_reached[hidden]
        converged = converged and fold_converged
    if not converged:
        warn("the classification did not converge; the result is that of the last round")
    return Classification(classes, probabilities, classes[probabilities.argmax(axis=1)], reached, converged)


def _reached_from(components: Integers, has_evidence: Array) -> Array:
    return np.asarray(np.bincount(components[has_evidence], minlength=len(components))[components] > 0)


def relational_classification(
    g: GraphLike, labels: Any, *, folds: int | None = None, seed: int | None = None
) -> Classification:
    """Gives each node the weighted mean of its neighbours' distributions (Macskassy and Provost 2003).

    The result is the fixed point of that rule. `labels` maps ids to classes: a dict, a Series or a two-column table.
    Known labels stay fixed, unless `folds` scores each labelled node with its own fold hidden, so that the result can
    be a feature without leaking the target.

    >>> gm.relational_classification([(1, 2), (2, 3), (3, 4)], {1: "left", 4: "right"}).predicted.tolist()
    ['left', 'left', 'right', 'right']
    """
    graph = as_undirected(g, "relational_classification")
    (classes, known), components = read_labels(graph, labels), _core.components(graph._core, False)

    def method(visible: Integers) -> tuple[Floats, Array, bool]:
        reached, probabilities = _reached_from(components, visible != _UNKNOWN), np.zeros((len(visible), len(classes)))
        free = np.flatnonzero(reached & (visible == _UNKNOWN)).astype(np.uint32)
        probabilities[free] = _core.harmonic_distributions(graph._core, visible, len(classes), free).reshape(
            -1, len(classes)
        )
        return probabilities, reached, True

    return _classify(method, classes, known, folds, seed)


def _balanced(potential: Floats) -> Floats:
    """With rows that sum to 1, so that no class gains from its size alone."""
    for _ in range(100):
        scales = np.sqrt(potential.sum(axis=1))
        potential = potential / scales / scales[:, None]
        if np.abs(scales - 1).max() < 1e-14:
            break
    return potential


def _learn_compatibility(graph: Graph, known: Integers, num_classes: int) -> Floats:
    """How much more often than by chance two classes meet on the edges between labelled nodes."""
    ends = known[graph._edge_ends()]
    ends = ends[(ends[:, 0] != _UNKNOWN) & (ends[:, 1] != _UNKNOWN)]
    meetings = np.bincount(ends[:, 0] * num_classes + ends[:, 1], minlength=num_classes**2).reshape(num_classes, -1)
    meetings = meetings + meetings.T
    # Imagined edges that treat all classes alike stand in where real ones are scarce.
    within = (meetings.trace() + 1.5) / (meetings.sum() + 2)
    imagined = np.where(np.eye(num_classes, dtype=bool), within, (1 - within) / (num_classes - 1))
    potential = _balanced(meetings + 3 * num_classes * imagined)
    # Around short cycles the same evidence arrives many times, so denser graphs get a weaker potential.
    exponent = 1 / max(graph.num_edges / max(graph.num_nodes, 1), 1)
    # A message passes on to `branching` unlabelled nodes, scaled by the potential's second eigenvalue. Unless
    # the product stays well below 1, one class floods the graph, whatever the labels say.
    degrees = _core.strengths(graph._core, False, False)
    branching = degrees @ (degrees - 1) / max(degrees.sum(), 1) * np.mean(known == _UNKNOWN)
    while True:
        weakened = _balanced(potential**exponent)
        if np.sort(np.abs(np.linalg.eigvalsh(weakened)))[-2] * branching <= _MAX_SPREAD:
            return weakened
        exponent *= 0.9


def _numbers(values: Any, what: str, shape: tuple[int, int]) -> Floats:
    values = np.asarray(values)
    if values.shape != shape:
        raise ValueError(f"{what} must be of shape {shape}, with a column for each class, not {values.shape}")
    if values.dtype.kind not in "biuf" or not (
        np.isfinite(values).all() and (values >= 0).all() and values.any(axis=1).all()
    ):
        raise ValueError(f"{what} must be finite numbers of at least 0, with no row of only zeros")
    return np.array(values, np.float64)


def belief_propagation(
    g: GraphLike,
    labels: Any = None,
    *,
    priors: Any = None,
    compatibility: Any = None,
    folds: int | None = None,
    seed: int | None = None,
) -> Classification:
    """Loopy sum-product belief propagation (Pearl 1988). It is exact on trees; elsewhere see `.converged`.

    `priors` has a row for each node and a column for each class, in sorted order; by default, all alike.
    `compatibility` is the symmetric potential of an edge of the mean weight. By default it is learned from the edges
    between labelled nodes, which also serves graphs where unlike nodes link. `labels` and `folds` are as in
    `relational_classification`.

    >>> priors, compatibility = [[0.9, 0.1], [0.5, 0.5]], [[4, 1], [1, 4]]
    >>> gm.belief_propagation([(1, 2)], priors=priors, compatibility=compatibility).probabilities.round(2)
    array([[0.9 , 0.1 ],
           [0.74, 0.26]])
    """
    graph = as_undirected(g, "belief_propagation")
    if labels is None and (priors is None or compatibility is None):
        raise ValueError("belief_propagation needs labels, or else both priors and compatibility")
    classes, known = (
        (np.arange(len(compatibility)), np.full(graph.num_nodes, _UNKNOWN))
        if labels is None
        else read_labels(graph, labels)
    )
    shape, components = (graph.num_nodes, len(classes)), _core.components(graph._core, False)
    start = (
        np.ones(shape) if priors is None else _numbers(graph._per_node(priors, "priors", default=1), "priors", shape)
    )
    has_prior = (start != start[:, :1]).any(axis=1)
    start /= start.sum(axis=1, keepdims=True)
    given = None if compatibility is None else _numbers(compatibility, "compatibility", (len(classes),) * 2)
    if given is not None and not np.allclose(given, given.T, atol=0):
        raise ValueError("compatibility must be symmetric, since an edge has no direction")
    is_forest = graph.num_edges == graph.num_nodes - (components.max(initial=-1) + 1)

    def method(visible: Integers) -> tuple[Floats, Array, bool]:
        clamped, labelled = start.copy(), visible != _UNKNOWN
        clamped[labelled] = np.eye(len(classes))[visible[labelled]]
        potential = _learn_compatibility(graph, visible, len(classes)) if given is None else given
        beliefs, converged = _core.propagate_beliefs(graph._core, clamped.ravel(), potential.ravel(), bool(is_forest))
        return beliefs.reshape(shape), _reached_from(components, labelled | has_prior), converged

    return _classify(method, classes, known, folds, seed)


def _feature_rows(graph: Graph, features: Any) -> Any:
    import scipy.sparse

    if scipy.sparse.issparse(features):
        rows = scipy.sparse.csr_array(features)
    else:
        names = column_names(features)
        is_plain_frame = names is not None and "node" not in names and "pandas" in library_of(features)
        rows = graph._per_node(features.rename_axis("node").reset_index() if is_plain_frame else features, "features")
        if rows.dtype == object:
            raise ValueError("features must be numbers; encode text columns first")
        rows = rows[:, None] if rows.ndim == 1 else rows
    if rows.shape[0] != graph.num_nodes:
        raise ValueError(f"features has {rows.shape[0]} rows for {graph.num_nodes} nodes")
    return rows


def iterative_classification(
    g: GraphLike,
    features: Any,
    labels: Any,
    *,
    estimator: Any = None,
    folds: int | None = None,
    seed: int | None = None,
) -> Classification:
    """Classifies by `features`, and then repeatedly by those and the neighbours' labels (Lu and Getoor 2003).

    `estimator` is any scikit-learn classifier; by default, logistic regression. `features` are dense or sparse rows
    in node order, or a table with a `node` column. `labels` and `folds` are as in `relational_classification`.
    """
    import scipy.sparse
    from sklearn.base import clone, is_regressor
    from sklearn.linear_model import LogisticRegression

    graph, seed = as_undirected(g, "iterative_classification"), as_seed(seed)
    (classes, known), rows = read_labels(graph, labels), _feature_rows(graph, features)
    template = LogisticRegression(max_iter=1000) if estimator is None else clone(estimator)
    one_hot = np.eye(len(classes))
    if is_regressor(template):
        raise TypeError(f"estimator must be a classifier, and {type(template).__name__} is a regressor")
    template.set_params(
        **{
            name: seed % 2**32
            for name, value in template.get_params().items()
            if name.endswith("random_state") and value is None
        }
    )

    def predict(model: Any, inputs_of: Callable[[Integers], Any], nodes: Integers) -> Floats:
        chunks = map(inputs_of, np.split(nodes, range(_CHUNK_ROWS, len(nodes), _CHUNK_ROWS)))
        if not hasattr(model, "predict_proba"):
            return np.asarray(one_hot[np.concatenate([model.predict(inputs) for inputs in chunks])])
        return np.asarray(np.vstack([model.predict_proba(inputs) for inputs in chunks]) @ one_hot[model.classes_])

    def method(visible: Integers) -> tuple[Floats, Array, bool]:
        train, active = np.flatnonzero(visible != _UNKNOWN), np.flatnonzero(visible == _UNKNOWN)
        probabilities, everywhere = np.zeros((len(visible), len(classes))), np.ones(len(visible), dtype=bool)
        if not len(active) or len(np.unique(visible[train])) < 2:
            return probabilities, visible != _UNKNOWN, True
        current, first_model = visible.astype(np.uint32), clone(template).fit(rows[train], visible[train])
        current[active] = predict(first_model, rows.__getitem__, active).argmax(axis=1)

        def with_neighbors(nodes: Integers) -> Any:
            shares = _core.class_shares(graph._core, current, len(classes), nodes.astype(np.uint32))
            parts = [rows[nodes], shares.reshape(len(nodes), -1)]
            return scipy.sparse.hstack(parts, format="csr") if scipy.sparse.issparse(rows) else np.hstack(parts)

        model, random = clone(template).fit(with_neighbors(train), visible[train]), np.random.default_rng(seed)
        for _ in range(_MAX_ITERATIONS):
            probabilities[active] = fresh = predict(model, with_neighbors, active)
            unsettled = active[fresh.argmax(axis=1) != current[active]]
            if not len(unsettled):
                return probabilities, everywhere, True
            # Only some switch at a time, or neighbours could trade labels for ever.
            switching = unsettled[random.random(len(unsettled)) < 0.7]
            current[switching] = probabilities[switching].argmax(axis=1)
            is_stale = _core.is_adjacent(graph._core, switching.astype(np.uint32))
            is_stale[unsettled] = True
            active = np.flatnonzero(is_stale & (visible == _UNKNOWN))
        return probabilities, everywhere, False

    # Logistic regression's products are too thin to gain from threads, and its sums would depend on them.
    with one_blas_thread() if estimator is None else nullcontext():
        return _classify(method, classes, known, folds, seed)
