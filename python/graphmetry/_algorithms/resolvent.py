"""The one solver under the global link scores: rows of `(I - S)^-1`, where `S = diag(s) A diag(s)`.

`I - S` is an M-matrix, so elimination subtracts nothing off the diagonal, and even the tiniest entry of an
inverse or a solve is accurate. The core's iteration tests every entry for the same reason.
"""

from typing import Any

import numpy as np

from .. import _core
from .._graph.graph import Graph
from .._types import Floats, Positions
from .factorization import estimate_factor_work, factor

_MAX_DENSE_NODES = 8000


class Resolvent:
    """Picks the cheapest way to get `num_rows` rows. Costs are rough counts of nanoseconds."""

    def __init__(self, graph: Graph, scales: Floats, radius: float, num_rows: int) -> None:
        self.graph, self.scales, self.radius = graph, scales, radius
        self.inverse: Floats | None = None
        self.factors: Any = None
        size, arcs = graph.num_nodes, 2 * graph.num_edges
        if not arcs or not num_rows:
            return
        factor_work, depth = estimate_factor_work(graph)
        sweeps = 15 / np.sqrt(1 - radius**2) + depth
        costs = {
            "iterate": 0.15 * sweeps * (arcs + 4 * size) * max(num_rows, 16),
            "factor": 0.3 * factor_work + 1000.0 * size + 50.0 * size * num_rows,
            "invert": 0.02 * size**3 + 20 * size**2 if size <= _MAX_DENSE_NODES else np.inf,
        }
        method = min(costs, key=costs.__getitem__)
        if method != "iterate":
            import scipy.sparse

            scaling = scipy.sparse.diags_array(scales)
            system = scipy.sparse.eye_array(size) - scaling @ graph.adjacency() @ scaling
            if method == "factor":
                self.factors = factor(system)
            else:
                _core.require_memory(24.0 * size**2, "ask for fewer sources")
                self.inverse = np.linalg.inv(system.toarray())

    def rows(self, sources: Positions) -> Floats:
        if self.inverse is not None:
            return self.inverse[sources]
        if self.factors is None:
            return _core.resolvent_rows(self.graph._core, self.scales, self.radius, sources).reshape(
                len(sources), self.graph.num_nodes
            )
        units = np.zeros((len(sources), self.graph.num_nodes))
        units[np.arange(len(sources)), sources] = 1
        return np.ascontiguousarray(self.factors.solve(units.T).T)
