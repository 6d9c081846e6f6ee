"""Classification against the same methods written plainly in SciPy, with a fifth of the nodes labelled.

scikit-network's classifiers stop after a few rounds, short of the fixed point, so they are no equal peers.
"""

from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np
import pyarrow as pa

from .harness import OURS, Job, Prepared
from .inputs import Input


def problem(source: Input) -> tuple[np.ndarray, np.ndarray, pa.Table]:
    """The true classes, which nodes are labelled, and their labels. Generated graphs get four classes by community."""
    is_real = source.folder is not None and any(source.folder.rglob(f"{source.stem}.labels*"))
    classes = source.memberships.argmax(axis=1) if is_real else gm.louvain(source.graph, seed=0) % 4
    is_known = np.random.default_rng(0).random(len(classes)) < 0.2
    return classes, is_known, pa.table({"node": np.flatnonzero(is_known), "class": classes[is_known]})


def probabilities(result: Any) -> np.ndarray:
    return result.probabilities


def our_relational(source: Input) -> Prepared:
    return Prepared(partial(gm.relational_classification, source.graph, problem(source)[2]), probabilities)


def scipy_relational(source: Input) -> Prepared:
    from scipy.sparse import diags_array
    from scipy.sparse.linalg import cg

    def call() -> np.ndarray:
        result, rows = np.eye(classes.max() + 1)[classes] * is_known[:, None], matrix[~is_known]
        degrees = rows.sum(axis=1)
        system, sides = diags_array(degrees) - rows[:, ~is_known], rows @ result
        result[~is_known] = np.column_stack(
            [cg(system, side, rtol=1e-10, M=diags_array(1 / degrees))[0] for side in sides.T]
        )
        return result

    (classes, is_known, _), matrix = problem(source), source.graph.adjacency()
    return Prepared(call)


def potential(source: Input, classes: np.ndarray) -> np.ndarray:
    return 1 + np.eye(classes.max() + 1) * source.graph.num_nodes / source.graph.num_edges


def our_beliefs(source: Input) -> Prepared:
    classes, _, labels = problem(source)
    return Prepared(
        partial(gm.belief_propagation, source.graph, labels, compatibility=potential(source, classes)), probabilities
    )


def scipy_beliefs(source: Input) -> Prepared:
    """The same damping and tolerance, on an array of one message for each arc."""

    def call() -> np.ndarray:
        sources, targets = np.concatenate([edges, edges[:, ::-1]]).T
        priors = np.where(is_known[:, None], np.eye(len(compatibility))[classes], 1).T
        messages, beliefs = np.full((len(priors), len(sources)), 1 / len(priors)), priors
        for _ in range(300):
            fresh = compatibility @ (beliefs[:, sources] / np.roll(messages, len(edges), axis=1))
            change = fresh / fresh.sum(axis=0) - messages
            messages += 0.7 * change
            logarithms = np.array([np.bincount(targets, np.log(row), len(classes)) for row in messages]) + np.log(
                priors + 1e-300
            )
            beliefs = np.exp(logarithms - logarithms.max(axis=0))
            if np.abs(change).sum(axis=0).max() < 1e-6:
                break
        return (beliefs / beliefs.sum(axis=0)).T

    (classes, is_known, _), edges = problem(source), source.graph.edges()
    compatibility = potential(source, classes)
    return Prepared(call)


def noisy_features(classes: np.ndarray) -> np.ndarray:
    generator = np.random.default_rng(1)
    return generator.normal(0, 0.25, (classes.max() + 1, 32))[classes] + generator.normal(size=(len(classes), 32))


def our_iterative(source: Input) -> Prepared:
    classes, is_known, labels = problem(source)
    call = partial(gm.iterative_classification, source.graph, noisy_features(classes), labels, seed=0)
    return Prepared(call, lambda result: np.mean((result.predicted == classes)[~is_known]))


def scipy_iterative(source: Input) -> Prepared:
    """The customary ten rounds over all nodes."""
    from sklearn.linear_model import LogisticRegression

    def call() -> np.ndarray:
        def inputs() -> np.ndarray:
            return np.hstack([features, matrix @ np.eye(classes.max() + 1)[current] / degrees])

        current, degrees = classes.copy(), matrix.sum(axis=1)[:, None]
        current[~is_known] = (
            LogisticRegression(max_iter=1000).fit(features[is_known], classes[is_known]).predict(features[~is_known])
        )
        model = LogisticRegression(max_iter=1000).fit(inputs()[is_known], classes[is_known])
        for _ in range(10):
            current[~is_known] = model.predict(inputs()[~is_known])
        return current

    (classes, is_known, _), matrix = problem(source), source.graph.adjacency()
    features = noisy_features(classes)
    return Prepared(call, lambda predicted: np.mean((predicted == classes)[~is_known]))


def same_probabilities(ours: np.ndarray, theirs: np.ndarray) -> str:
    np.testing.assert_allclose(ours, theirs, atol=1e-4)
    return "the same probabilities"


def as_accurate(ours: float, theirs: float) -> str:
    assert ours >= theirs - 0.005, f"our accuracy is {ours:.4f}, against {theirs:.4f}"
    return f"accuracy {theirs:.4f}, ours {ours:.4f}"


_INPUTS = ["musae_github", "lfr-500000"], ["social-100000"]
JOBS = [
    Job("relational", *_INPUTS, {OURS: our_relational, "SciPy": scipy_relational}, same_probabilities),
    Job("beliefs", *_INPUTS, {OURS: our_beliefs, "SciPy": scipy_beliefs}, same_probabilities),
    Job("iterative", *_INPUTS, {OURS: our_iterative, "SciPy": scipy_iterative}, as_accurate),
]
