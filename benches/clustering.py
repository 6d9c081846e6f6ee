"""Louvain and Leiden against NetworKit, and 16 Laplacian eigenvectors against SciPy's solvers."""

from functools import partial
from typing import Any

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared
from .inputs import Input

COUNT, TOLERANCE = 16, 1e-6


def our_communities(method: Any, source: Input) -> Prepared:
    return Prepared(partial(method, source.graph, seed=0), partial(gm.modularity, source.graph))


def networkit(name: str, options: tuple[Any, ...], source: Input) -> Prepared:
    from networkit import community

    graph = source.networkit()
    return Prepared(
        lambda: getattr(community, name)(graph, *options).run().getPartition(),
        lambda parts: gm.modularity(source.graph, parts.getVector()),
    )


def as_modular(ours: float, theirs: float) -> str:
    assert ours >= theirs - 0.002, f"our modularity is {ours:.4f}, against {theirs:.4f}"
    return f"modularity {theirs:.4f}, ours {ours:.4f}"


def spectrum(source: Input, vectors: np.ndarray) -> tuple[np.ndarray, float]:
    """The ascending Rayleigh quotients on the symmetric Laplacian, and the largest residual."""
    vectors = vectors / np.linalg.norm(vectors, axis=0)
    images = gm.laplacian(source.graph, "symmetric") @ vectors
    values = (vectors * images).sum(axis=0)
    return np.sort(values), np.linalg.norm(images - vectors * values, axis=0).max()


def our_eigenvectors(source: Input) -> Prepared:
    return Prepared(
        partial(gm.laplacian_eigenpairs, source.graph, COUNT, kind="symmetric", tol=TOLERANCE),
        lambda pairs: spectrum(source, pairs.vectors),
    )


def arpack(source: Input) -> Prepared:
    """The largest of the normalised adjacency matrix, as scikit-network does, but stopped at our tolerance."""
    from scipy.sparse import eye_array
    from scipy.sparse.linalg import eigsh

    matrix = 2 * eye_array(source.graph.num_nodes) - gm.laplacian(source.graph, "symmetric")
    return Prepared(lambda: eigsh(matrix, COUNT, which="LA", tol=TOLERANCE / 2)[1], partial(spectrum, source))


def multigrid(source: Input) -> Prepared:
    """scikit-learn's LOBPCG with pyamg."""
    from sklearn.manifold import spectral_embedding

    matrix, roots = source.graph.adjacency(), np.sqrt(gm.degree(source.graph))[:, None]
    call = partial(
        spectral_embedding,
        matrix,
        n_components=COUNT,
        eigen_solver="amg",
        eigen_tol=TOLERANCE,
        drop_first=False,
        random_state=0,
    )
    return Prepared(call, lambda vectors: spectrum(source, vectors * roots))


def as_accurate(ours: tuple[np.ndarray, float], theirs: tuple[np.ndarray, float]) -> str:
    """Rayleigh quotients only overstate, so ours may be lower where the peer has not converged."""
    assert ours[1] <= TOLERANCE
    assert (ours[0] <= theirs[0] * 1.001 + TOLERANCE / 10).all(), f"{ours[0]} against {theirs[0]}"
    return f"residual {theirs[1]:.1e}, ours {ours[1]:.1e}"


_REAL, _GENERATED = ["web_cnr-2000", "lfr-500000"], ["social-200000", "mesh-250000"]
JOBS = [
    Job(
        "louvain",
        _REAL,
        _GENERATED,
        {OURS: partial(our_communities, gm.louvain), "NetworKit": partial(networkit, "PLM", (True,))},
        as_modular,
    ),
    Job(
        "leiden",
        _REAL,
        _GENERATED,
        {OURS: partial(our_communities, gm.leiden), "NetworKit": partial(networkit, "ParallelLeiden", ())},
        as_modular,
    ),
    Job(
        "eigenpairs",
        ["musae_github", "mesh_wing", "web_cnr-2000"],
        ["social-30000", "mesh-60000"],
        {OURS: our_eigenvectors, "ARPACK": arpack, "scikit-learn, pyamg": multigrid},
        as_accurate,
    ),
]
