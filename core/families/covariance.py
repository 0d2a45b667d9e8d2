"""Normal distributions of mean 0 in several channels, by their covariance matrices."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import about, as_numbers
from raolab.core.families.kinds.exponential import ExponentialFamily, power_blend
from raolab.core.geometry.charts import Chart
from raolab.core.geometry.charts.shapes import ShapeDisk, ellipses
from raolab.core.geometry.covariances import (
    Covariances,
    as_matrices,
    factors,
    flattened,
    inverses,
    log_ratios,
    relative,
)


class Covariance(ExponentialFamily):
    """θ holds the entries of −Σ⁻¹/2, and η those of Σ, row after row."""

    name, title, order, support = "covariance", "Covariance, 2×2", 40, "vectors"
    point_axes, manifold = 2, Covariances()
    symbols, example = ("σ₁", "σ₂", "ρ"), np.array([1.0, 0, 0, 1])

    def flat(self, points: ArrayLike) -> Floats:
        matrices = as_numbers(points, "A point is a square matrix of numbers.")
        if matrices.ndim < 2 or matrices.shape[-1] != matrices.shape[-2]:
            raise InputError(f"A point is a square matrix, but this has shape {matrices.shape}.")
        return self.manifold.check(flattened(matrices))

    def shaped(self, points: Floats) -> Floats:
        return as_matrices(points)

    def _has_coordinates(self, size: int) -> bool:
        return 0 < math.isqrt(size) ** 2 == size

    def _fit(self, rows: Floats) -> Floats:
        """A sample is rows by channels. Its mean is taken off, and the divisor is n."""
        offsets = rows - rows[:, :1]
        offsets -= offsets.mean(axis=1, keepdims=True)
        matrices = offsets.mT @ offsets / rows.shape[1]
        units = np.sqrt(np.diagonal(matrices, axis1=1, axis2=2))[..., None]
        if (small := units[..., 0] < 1e-150).any() and offsets.mT[small].any():
            raise InputError("These values are too small for a covariance fit. Change the unit.")
        if not units.all() or np.linalg.eigvalsh(matrices / (units * units.mT)).min() < 1e-13:
            raise InputError(
                "A covariance needs more rows than channels, and no channel that is constant or "
                "follows from the others."
            )
        return flattened(matrices)

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        standard = np.matvec(factors(points)[1], x)
        return np.asarray(-np.vecdot(standard, standard) / 2 - self._potential(points))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        factor = factors(points)[0]
        return np.asarray(np.matvec(factor, rng.standard_normal((*shape, factor.shape[-1]))))

    def _fisher(self, points: Floats) -> Floats:
        """With four axes: a change D has the squared length Σ F[i, j, k, l]·D[i, j]·D[k, l]."""
        inverse = as_matrices(inverses(points))
        products = np.einsum("...ik,...jl->...ijkl", inverse, inverse)
        return np.asarray((products + products.mT) / 4)

    def _natural(self, points: Floats) -> Floats:
        return -inverses(points) / 2

    def _from_natural(self, theta: Floats) -> Floats:
        return inverses(self.manifold.check(-2 * theta))

    def _expectation(self, points: Floats) -> Floats:
        return points

    def _from_expectation(self, eta: Floats) -> Floats:
        return eta

    def _potential(self, points: Floats) -> Floats:
        return np.asarray(np.linalg.slogdet(2 * np.pi * as_matrices(points))[1] / 2)

    def _kl(self, p: Floats, q: Floats) -> Floats:
        changes = log_ratios(q, p)
        return np.asarray((np.expm1(changes) - changes).sum(axis=-1) / 2)

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        return relative(p, q, lambda ratios: power_blend(np.ones(1), ratios, t, -alpha))

    def parameters(self, point: Floats) -> Floats:
        first, second = np.sqrt(point[..., 0]), np.sqrt(point[..., 3])
        return np.stack([first, second, point[..., 1] / (first * second)], axis=-1)

    def from_parameters(self, values: Floats) -> Floats:
        first, second, correlation = values
        mixed = correlation * first * second
        return self.manifold.check([first**2, mixed, mixed, second**2])

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        return {"shapes": ShapeDisk(origin)}

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        return *map(about, self.parameters(origin)[:2]), (-0.9999, 0.9999)

    def outline(self, points: Floats, reach: float = 4.0) -> Floats:
        """The ellipse that holds 90 % of the law."""
        return np.asarray(np.sqrt(-2 * np.log(0.1)) * ellipses(points, 48))


FAMILY = Covariance
