"""The smallest non-zero eigenpairs of a connected graph's Laplacian, by subspace iteration.

A random block with spare columns finds repeated eigenvalues, which one vector at a time can miss. Each round
improves the block, and then solves the projected problem. It improves by a Chebyshev filter, unless the gaps
are so small, and the graph so thin, that inverse iteration on a sparse factorisation is cheaper. Where
hubs would stretch that filter, the block is extended by preconditioned residuals instead (Knyazev 2001).

Everything here solves `L y = value * masses * y`, where the masses are 1 or the degrees.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from .. import _core
from .._blas import one_blas_thread
from .._graph.graph import Graph
from .._progress import ProgressBar
from .._types import Floats
from .factorization import estimate_factor_work, factor

_PANEL = 16
_DENSE_NODES = 300
_MAX_ROUNDS = 400
# After this many rounds without an answer the block widens, since a cluster of eigenvalues may reach past it.
_PATIENCE = 15
# The most that one filter may favour the lowest eigenvalues, before the block's columns all look alike.
_MAX_GROWTH = np.log(2e5)
# A residual must also be small beside the eigenvalues, or any smooth vector on a long path would pass.
_RELATIVE_TOLERANCE = 0.02
# A largest eigenvalue this many times the mean one comes from hubs.
_HUB_STRETCH = 300


def _width(count: int) -> int:
    return -(-(count + count // 2 + 4) // _PANEL) * _PANEL


def smallest_pairs(graph: Graph, count: int, kind: str, tolerance: float) -> tuple[Floats, Floats]:
    """`count` values and their vectors y, of unit length by mass. The residuals are checked in the form of `kind`."""
    degrees = _core.strengths(graph._core, False, True)
    masses = np.ones(graph.num_nodes) if kind == "unnormalized" else degrees
    if graph.num_nodes > max(_DENSE_NODES, 4 * _width(count)):
        with one_blas_thread():
            return _Iteration(graph, degrees, masses, kind).run(count, tolerance)
    import scipy.linalg

    _core.require_memory(40.0 * graph.num_nodes**2, "ask for fewer eigenvectors")
    roots = np.sqrt(masses)
    matrix = (np.diag(degrees) - graph.adjacency().toarray()) / roots / roots[:, None]
    # The known eigenvector moves to the top, where rounding cannot mix it with those just above zero.
    null = roots / np.linalg.norm(roots)
    values, vectors = scipy.linalg.eigh(matrix + 3 * matrix.diagonal().max() * np.outer(null, null), driver="evd")
    values, vectors = values[:count], vectors[:, :count]
    residuals = (matrix @ vectors - vectors * values) / roots[:, None]
    if (worst := _residual_norms(vectors / roots[:, None], residuals, masses, kind).max()) > tolerance:
        raise _failure(worst, tolerance)
    return np.maximum(values, 0), vectors / roots[:, None]


def _residual_norms(vectors: Floats, residuals: Floats, masses: Floats, kind: str) -> Floats:
    if kind == "random_walk":
        return np.asarray(
            np.sqrt(np.einsum("ij,ij->j", residuals, residuals) / np.einsum("ij,ij->j", vectors, vectors))
        )
    return np.asarray(np.sqrt(np.einsum("i,ij,ij->j", masses, residuals, residuals)))


def _failure(residual: float, tolerance: float) -> Exception:
    return _core.ConvergenceError(
        f"the eigenvectors' residual stays at {residual:.2g}, above {tolerance:g}; narrow the range of the weights, "
        "or call laplacian_eigenpairs with a larger tol"
    )


class _Iteration:
    def __init__(self, graph: Graph, degrees: Floats, masses: Floats, kind: str) -> None:
        self.graph, self.kind, self.pencil = graph, kind, _core.Pencil(graph._core, kind != "unnormalized")
        self.order = self.pencil.order()
        self.masses, self.size = masses[self.order], graph.num_nodes
        self.mean_value = float(np.mean(degrees / masses))
        # Merris' (1998) bound: a degree plus the mean degree around it.
        self.upper = (
            2.0
            if kind != "unnormalized"
            else 1.001
            * float((degrees + graph.adjacency() @ (degrees / degrees.max()) * (degrees.max() / degrees)).max())
        )
        self.random = np.random.default_rng(0)
        self.degrees = degrees[self.order, None]
        # The normalised problem, whose rows are in the same order, and the block of the round before.
        self.preconditioner = _core.Pencil(graph._core, True) if self.upper > _HUB_STRETCH * self.mean_value else None
        self.earlier: Floats | None = None
        self.filter_work = 0.0
        self.solve: Callable[[Floats], Floats] | None = None

    def run(self, count: int, tolerance: float) -> tuple[Floats, Floats]:
        block = self._first_block(count)
        floor, stuck = 30 * np.finfo(float).eps * self.upper, 0
        with ProgressBar() as bar:
            for round_number in range(1, _MAX_ROUNDS):
                values, block, residuals = self._project(block)
                worst = _residual_norms(block[:, :count], residuals[:, :count], self.masses, self.kind).max()
                target = min(tolerance, max(_RELATIVE_TOLERANCE * values[count - 1], floor))
                if worst <= target:
                    vectors = np.empty((self.size, count))
                    vectors[self.order] = block[:, :count]
                    return np.maximum(values[:count], 0), vectors
                if (stuck := stuck + (worst < floor)) > 3:
                    break
                bar.show("eigenvectors", round_number, 0, unit=" rounds")
                block = self._improve(block, residuals, values, count, np.log(worst / target))
                is_filtered = self.preconditioner is None or self.solve is not None
                if (
                    is_filtered
                    and round_number % _PATIENCE == 0
                    and block.shape[1] < min(self.size // 4, 4 * _width(count))
                ):
                    block = np.hstack([block, self._random_columns(_PANEL)])
        raise _failure(worst, tolerance)

    def _first_block(self, count: int) -> Floats:
        """Random columns, filtered without a projection: all their values lie near the mean eigenvalue."""
        block = self._random_columns(_width(count))
        if self.preconditioner is not None:
            return block / self.degrees
        values = np.full(block.shape[1], self.mean_value)
        residuals = self.pencil.residuals(block.ravel(), values).reshape(block.shape)
        return self._improve(block, residuals, values, count, np.inf)

    def _random_columns(self, count: int) -> Floats:
        _core.require_memory(48.0 * self.size * count, "ask for fewer eigenvectors")
        columns = self.random.random((self.size, count))
        columns -= 0.5
        columns /= np.sqrt(self.masses)[:, None]
        return columns

    def _project(self, block: Floats) -> tuple[Floats, Floats, Floats]:
        """Rayleigh-Ritz: the best values and vectors within the block's span, and their residuals."""
        pencil, flat, width = self.pencil, block.ravel(), block.shape[1]
        pencil.deflate(flat)
        overlaps = pencil.inner(flat, flat).reshape(width, width)
        energies = pencil.inner(flat, pencil.residuals(flat, np.zeros(width))).reshape(width, width)
        lengths = np.sqrt(overlaps.diagonal())
        spreads, axes = np.linalg.eigh(overlaps / lengths / lengths[:, None])
        basis = axes / np.sqrt(np.maximum(spreads, 1e-15)) / lengths[:, None]
        if spreads[0] < 1e-6:
            # Orthogonalising columns this alike loses accuracy, so do it once more before trusting the result.
            spanning = pencil.combine(flat, basis.ravel()).reshape(block.shape)
            spanning[:, spreads < 1e-14] = self._random_columns(int((spreads < 1e-14).sum()))
            return self._project(spanning)
        values, rotation = np.linalg.eigh(basis.T @ energies @ basis)
        vectors = pencil.combine(flat, (basis @ rotation).ravel())
        return values, vectors.reshape(block.shape), pencil.residuals(vectors, values).reshape(block.shape)

    def _improve(self, block: Floats, residuals: Floats, values: Floats, count: int, log_excess: float) -> Floats:
        if self.solve is not None:
            return np.ascontiguousarray(self.solve(block * self.masses[:, None]))
        if self.preconditioner is not None:
            return self._extend(self.preconditioner, block, residuals, values, count)
        wanted = max(values[count - 1], 1e-16 * self.upper)
        lower = min(max(values[-1], 1.1 * wanted), 0.9 * self.upper)

        def growth(value: float) -> float:
            """The logarithm of what the polynomial gains at `value` with each degree."""
            return float(2 * np.arcsinh(np.sqrt(max(lower - value, 1e-3 * lower) / (self.upper - lower))))

        safe, enough = _MAX_GROWTH / growth(0), (log_excess + 1.5) / growth(wanted)
        # Vectors near their answer hold little of each other, so the last filter may grow further and save a round.
        degree = int(enough if enough < 1.5 * safe else safe) + 2
        if not self._prefers_factors(degree, block):
            self.pencil.filter((lower, self.upper, degree), block.ravel(), residuals.ravel(), values)
        return block

    def _prefers_factors(self, degree: int, block: Floats) -> bool:
        """Counts the work of one more filter, and factorises instead once that has become the cheaper way."""
        self.filter_work += degree * block.shape[1] * (2.0 * self.graph.num_edges + 4 * self.size)
        if degree > 300 and self.filter_work > self._factor_work + 3000.0 * block.size:
            self.solve = self._factor()
        return self.solve is not None

    def _extend(self, normalized: _core.Pencil, block: Floats, residuals: Floats, values: Floats, count: int) -> Floats:
        """The best vectors, rough solutions of `L x = residual` for each, and the steps that led to them."""
        width = _width(count)
        best, solutions = np.ascontiguousarray(block[:, :width]), np.zeros((self.size, width))
        normalized_values = values[:count] / (self.degrees * best[:, :count] ** 2).sum(axis=0)
        lower = float(np.clip(normalized_values.min(), 2e-5, 0.05))
        degree = int(np.sqrt(4 / lower))
        if self._prefers_factors(degree, best):
            return best
        sides = residuals[:, :width] / self.degrees
        normalized.filter((lower, 2.0, degree), solutions.ravel(), sides.ravel(), np.zeros(width))
        parts = [best, solutions]
        if self.earlier is not None:
            overlaps = self.pencil.inner(self.earlier.ravel(), best.ravel())
            parts.append(best - self.pencil.combine(self.earlier.ravel(), overlaps).reshape(best.shape))
        self.earlier = best
        return np.hstack(parts)

    @cached_property
    def _factor_work(self) -> float:
        return estimate_factor_work(self.graph)[0]

    def _factor(self) -> Callable[[Floats], Floats]:
        """Solves `L y = b` for sums of b that are zero, with one node held at zero."""
        import scipy.sparse

        adjacency: Any = self.graph.adjacency()[self.order][:, self.order]
        factors = factor((scipy.sparse.diags_array(adjacency.sum(axis=1)) - adjacency)[1:, 1:])
        return lambda sides: np.vstack([np.zeros(sides.shape[1]), factors.solve(sides[1:])])
