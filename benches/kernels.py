"""Gram matrices against GraKeL, and how features scale with the number of graphs.

An input is a TU data set's zip file, or `molecules-N`: N generated graphs of about 25 labelled nodes.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared
from .inputs import Input


def ours(make: Callable[[], Any], source: Input) -> Prepared:
    batch, transformer = source.batch, make()
    return Prepared(lambda: gm.gram(transformer.fit_transform(batch)))


def grakel(name: str, options: dict[str, Any], scale: float, source: Input) -> Prepared:
    import grakel

    graphs = [
        grakel.Graph(graph.adjacency().toarray(), dict(enumerate(graph.node_labels.tolist()))) for graph in source.batch
    ]
    return Prepared(
        lambda: getattr(grakel.kernels, name)(**options).fit_transform(graphs), lambda matrix: scale * matrix
    )


def grakel_shortest_path(source: Input) -> Prepared:
    """GraKeL counts ordered pairs, so only its feature matrix can be brought into our terms."""
    import grakel as library

    def answer(kernel: Any) -> np.ndarray:
        # An ordered count is ours where the labels differ, and appears twice; where they agree, it is twice ours.
        scales = np.zeros(len(kernel._enum))
        for (source_label, target_label, _), column in kernel._enum.items():
            scales[column] = 0.25 if source_label == target_label else 0.5
        return (kernel._phi_X * scales) @ kernel._phi_X.T

    def call() -> Any:
        kernel = library.kernels.ShortestPath()
        kernel.fit_transform(graphs)
        return kernel

    graphs = [
        library.Graph(graph.adjacency().toarray(), dict(enumerate(graph.node_labels.tolist())))
        for graph in source.batch
    ]
    return Prepared(call, answer)


def wl(**options: Any) -> Any:
    return gm.WeisfeilerLehman(5, edge_labels=False, **options)


def walk_counts() -> Any:
    return gm.WalkCounts(decay=0.01)


def features(source: Input) -> Prepared:
    """Every node counts once in each round."""
    batch, transformer = source.batch, gm.WeisfeilerLehman(3)
    return Prepared(
        partial(transformer.fit_transform, batch),
        lambda rows: np.testing.assert_array_equal(rows.sum(axis=1), 4 * np.diff(batch.offsets)),
    )


def node_features(source: Input) -> Prepared:
    def check(table: Any) -> None:
        last = gm.node_features(source.batch[-1], "all")
        assert table.drop_columns("graph").slice(len(table) - len(last)).equals(last)

    return Prepared(partial(gm.node_features, source.batch, "all"), check)


def ours_alone(base: str, source: Input) -> Prepared:
    """GraKeL cannot finish these, so a corner of the matrix is checked by another route."""

    def check(matrix: np.ndarray) -> None:
        rounds = wl().relabel(source.batch[:40])
        if base == "shortest_path":
            expected = sum(gm.gram(gm.ShortestPath().fit_transform(graphs)) for graphs in rounds)
        else:
            counts = [gm.BagOfNodes("label").fit_transform(graphs).toarray() for graphs in rounds]
            expected = sum(np.minimum(rows[:, None], rows[None]).sum(axis=2) for rows in counts)
        np.testing.assert_array_equal(matrix[:40, :40], expected)

    return Prepared(ours(partial(wl, base=base), source).call, check)


_SMALL = ["molecules-2000"]
JOBS = [
    Job(
        "wl",
        ["NCI1", "DD"],
        _SMALL,
        {OURS: partial(ours, wl), "GraKeL": partial(grakel, "WeisfeilerLehman", {"n_iter": 5}, 1)},
    ),
    Job("shortest-path", ["NCI1"], _SMALL, {OURS: partial(ours, gm.ShortestPath), "GraKeL": grakel_shortest_path}),
    Job(
        "random-walk",
        ["MUTAG"],
        ["molecules-200"],
        {OURS: partial(ours, walk_counts), "GraKeL": partial(grakel, "RandomWalk", {"lamda": 0.01}, 1)},
    ),
    Job("wl-shortest-path", ["NCI1"], _SMALL, {OURS: partial(ours_alone, "shortest_path")}),
    Job("wl-optimal-assignment", ["NCI1"], _SMALL, {OURS: partial(ours_alone, "optimal_assignment")}),
    Job("wl-scaling", *[["molecules-100000", "molecules-1000000"]] * 2, {OURS: features}),
    Job("batch-features", *[["molecules-10000", "molecules-100000"]] * 2, {OURS: node_features}),
]
