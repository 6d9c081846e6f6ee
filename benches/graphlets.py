"""Orbit counts against EVOKE and FGLT."""

from functools import partial

import graphmetry as gm
import numpy as np

from .harness import OURS, Job, Prepared, equal
from .inputs import Input


def ours(size: int, source: Input) -> Prepared:
    return Prepared(partial(gm.orbit_counts, source.graph, size))


def evoke(size: int, source: Input) -> Prepared:
    from orbitsi.orbit import EVOKEOrbitCounter
    from orbitsi.orbit.orbit_converter import OrbitMatrixConverter

    matrix = source.graph.adjacency()
    count = partial(EVOKEOrbitCounter.count_csr, matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64), size)
    return Prepared(count, OrbitMatrixConverter().noninduced_to_induced)


def fglt(source: Input) -> Prepared:
    import scipy.sparse
    from pyfglt.fglt import compute

    # FGLT's columns, in the order of ours.
    order = [1, 2, 3, 4, 5, 6, 7, 8, 12, 9, 10, 11, 13, 14, 15]
    return Prepared(
        partial(compute, scipy.sparse.csc_matrix(source.graph.adjacency())), lambda table: table.to_numpy()[:, order]
    )


JOBS = [
    Job(
        "orbits5",
        ["PPI", "ca-AstroPh", "email-Enron"],
        ["social-10000", "mesh-100000"],
        {OURS: partial(ours, 5), "EVOKE": partial(evoke, 5)},
        equal,
    ),
    Job(
        "orbits4",
        ["ca-AstroPh", "musae_github", "web_cnr-2000"],
        ["social-100000", "mesh-100000"],
        {OURS: partial(ours, 4), "EVOKE": partial(evoke, 4), "FGLT": fglt},
        equal,
    ),
]
