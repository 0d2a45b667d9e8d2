"""The hyperbolic plane as a `Manifold`. Every family of a location and a scale is one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry import halfplane
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.manifold import Manifold
from raolab.core.geometry.radial_laws import HyperbolicLaw, RadialLaw


@dataclass(frozen=True)
class Hyperbolic(Manifold):
    """Points (μ, s). `halfplane` does the work, on the normals (stretch·(μ + shear·s), s)."""

    #: Distances are this many times those of `halfplane`, and the curvature is −1/radius².
    radius: float = 1.0
    stretch: float = 1.0
    shear: float = 0.0

    @classmethod
    def with_metric(cls, a: float, b: float, c: float) -> Self:
        """The plane on which ds² = (a·dμ² + 2b·dμ·ds + c·ds²)/s²."""
        square = c - b * b / a
        return cls(math.sqrt(square), math.sqrt(2 * a / square), b / a)

    def location_scale(self, points: Floats) -> Floats:
        """A subclass may name its points otherwise than by (μ, s)."""
        return points

    def from_location_scale(self, pairs: Floats) -> Floats:
        return pairs

    def to_normals(self, points: Floats) -> Floats:
        pairs = self.location_scale(points)
        if (self.stretch, self.shear) == (1, 0):
            return pairs
        return pair(self.stretch * (pairs[..., 0] + self.shear * pairs[..., 1]), pairs[..., 1])

    def from_normals(self, normals: Floats) -> Floats:
        if (self.stretch, self.shear) != (1, 0):
            scale = normals[..., 1]
            normals = pair(normals[..., 0] / self.stretch - self.shear * scale, scale)
        return self.from_location_scale(normals)

    def name_of(self, axis: int, value: float, symbols: Sequence[str]) -> str:
        """The label of the line on which the location (0) or the scale (1) has a value."""
        return f"{symbols[axis]} = {value:.12g}".replace("-", "−")

    def nearest(self, numbers: Floats, inner: Floats) -> Floats:
        return pair(numbers[..., 0], np.maximum(numbers[..., 1], 1e-6 * inner[1]))

    def check(self, points: ArrayLike) -> Floats:
        return halfplane.as_points(points)

    def distance(self, p: Floats, q: Floats) -> Floats:
        lengths = halfplane.distance(self.to_normals(p), self.to_normals(q))
        return lengths if self.radius == 1 else self.radius * lengths

    def log(self, p: Floats, q: Floats) -> Floats:
        return self.radius * halfplane.log_map(self.to_normals(p), self.to_normals(q))

    def exp(self, p: Floats, v: Floats) -> Floats:
        return self.from_normals(halfplane.exp_map(self.to_normals(p), v / self.radius))

    def curvature(self, points: Floats) -> Floats:
        return np.full(points.shape[:-1], -1 / self.radius**2)

    def circle(self, centre: Floats, radius: ArrayLike, vertices: int = 64) -> Floats:
        own = np.divide(radius, self.radius)
        return self.from_normals(halfplane.circle(self.to_normals(centre), own, vertices))

    def carry(self, points: Floats, source: Floats, target: Floats, factor: float) -> Floats:
        if factor != 1:
            return self.exp(target, factor * self.log(source, points))
        return self.from_normals(halfplane.carry(*map(self.to_normals, (points, source, target))))

    def radial_law(self, centres: Floats) -> RadialLaw:
        return HyperbolicLaw(self.radius)

    def _means(
        self, points: Floats, weights: ArrayLike | None, groups: Indices | None
    ) -> tuple[Floats, Floats]:
        centres, squares = FrechetMean(self.to_normals(points), weights, groups).centre_of_mass()
        return self.from_normals(centres), squares * self.radius**2

    def mean(self, points: Floats, weights: ArrayLike | None = None) -> tuple[Floats, float]:
        centres, mean_squares = self._means(points, weights, None)
        return centres[0], float(mean_squares[0])

    def class_centres(self, points: Floats, labels: Indices) -> tuple[Floats, Floats]:
        return self._means(points, None, labels)


#: Normal distributions (μ, σ) in the scale of the 2014 paper, where the curvature is −1.
HALF_PLANE = Hyperbolic()
