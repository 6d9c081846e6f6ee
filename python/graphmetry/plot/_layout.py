"""Places for the nodes of a small graph: each component by stress majorisation, and then side by side."""

import numpy as np
from scipy.spatial.distance import cdist

from .. import Graph, connected_components, distances, link_scores
from .._blas import one_blas_thread
from .._types import Floats

_MAX_ROUNDS = 150
_SETTLED = 1e-3


def _with_lengths(graph: Graph) -> Graph:
    """An edge is longer the more neighbours its ends do not share. That gives hubs room and keeps communities tight."""
    ends = np.unique(np.sort(graph.index(graph.edges()), axis=1), axis=0)
    nodes = np.arange(graph.num_nodes)
    plain = Graph.from_edges(*ends.T, nodes=nodes)
    unshared = np.bincount(ends.ravel())[ends].sum(axis=1) - 2 * link_scores(plain, ends, "common_neighbors")
    return Graph.from_edges(*ends.T, weights=np.sqrt(unshared), nodes=nodes)


def _least_stress(wanted: Floats) -> Floats:
    """Points whose distances are near the `wanted` ones, the short ones above all. It takes n² time a round."""
    size = len(wanted)
    centered = wanted**2 - (wanted**2).mean(axis=0)
    values, vectors = np.linalg.eigh(centered - centered.mean(axis=1, keepdims=True))
    # Classical scaling gives the start. It puts twins on one spot, and a fixed jitter parts them.
    points = vectors[:, :2] * np.sqrt(np.abs(values[:2]) / 2) + np.random.default_rng(0).normal(0, 0.1, (size, 2))
    closeness = np.divide(1, wanted, out=np.zeros_like(wanted), where=wanted > 0)
    inverse = np.linalg.inv(np.diag((closeness**2).sum(axis=1)) - closeness**2 + 1 / size)
    for _ in range(_MAX_ROUNDS):
        pushes = closeness / np.maximum(cdist(points, points), 1e-9)
        previous, points = points, inverse @ (pushes.sum(axis=1, keepdims=True) * points - pushes @ points)
        if np.abs(points - previous).max() < _SETTLED:
            break
    return np.asarray(points)


def _shelved(drawings: list[Floats], gap: float) -> list[Floats]:
    """Moves the drawings into rows that fill a rough square."""
    boxes = np.array([np.ptp(drawing, axis=0) + gap for drawing in drawings])
    row_width = max(boxes[:, 0].max(), 1.2 * np.sqrt(boxes.prod(axis=1).sum()))
    moved, left, top, bottom = [], 0.0, 0.0, 0.0
    for drawing, (width, height) in zip(drawings, boxes, strict=True):
        if left + width > row_width:
            left, top = 0, bottom
        moved.append(drawing + np.array([left - drawing[:, 0].min(), top - drawing[:, 1].max()]))
        left, bottom = left + width, min(bottom, top - height)
    return moved


def layout(graph: Graph) -> Floats:
    """An `(n, 2)` array. Weights and direction play no part."""
    places = np.zeros((graph.num_nodes, 2))
    if not graph.num_nodes:
        return places
    components = connected_components(graph)
    members = np.split(np.argsort(components, kind="stable"), np.cumsum(np.bincount(components))[:-1])
    lengths = distances(_with_lengths(graph), distance="weight") if graph.num_edges else places
    with one_blas_thread():
        drawings = [
            _least_stress(lengths[np.ix_(nodes, nodes)]) if len(nodes) > 1 else places[nodes] for nodes in members
        ]
    places[np.concatenate(members)] = np.concatenate(_shelved(drawings, max(2, np.ptp(drawings[0]) / 20)))
    return places
