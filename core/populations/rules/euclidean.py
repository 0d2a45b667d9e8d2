"""The baseline that measures the parameters with a ruler: the nearest class mean wins."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import ndtri

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.manifold import Manifold
from raolab.core.geometry.simplex import helmert
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage, pool


@dataclass(frozen=True, eq=False)
class EuclideanRule(Rule):
    #: For each band, the pooled standard deviation of a coordinate about its class mean.
    scales: Floats

    @classmethod
    def fit(
        cls, points: Floats, labels: Indices, shrinkage: Shrinkage, manifold: Manifold = HALF_PLANE
    ) -> Self:
        counts, ordered = (
            np.bincount(labels),
            manifold.check(points)[np.argsort(labels, stable=True)],
        )
        starts = np.cumsum(counts) - counts
        # Counting from a class's first point gives equal points no spread at all.
        residuals = ordered - ordered[starts].repeat(counts, axis=0)
        shifts = np.add.reduceat(residuals, starts) / counts[:, None, None]
        centres = ordered[starts] + shifts
        # In units of a typical σ, "no spread" means the same in every unit of measurement.
        unit = centres[..., -1].mean(axis=0) + 1e-300
        residuals = (residuals - shifts.repeat(counts, axis=0)) / unit[:, None]
        squares = np.vecdot(residuals, residuals) / manifold.dimension(points)
        variances = np.add.reduceat(squares, starts) / counts[:, None]
        scales = unit * np.sqrt(pool(variances, counts))
        return cls(centres, variances < NO_SPREAD, scales, manifold=manifold)

    def band(self, band: int) -> Self:
        return replace(super().band(band), scales=self.scales[[band]])

    def parameters(self, label: int, band: int) -> dict[str, float]:
        return super().parameters(label, band) | {"scale": float(self.scales[band])}

    def class_score(self, label: int, points: Floats) -> Floats:
        parts = (
            ((points[..., at] - self.centres[label, :, at]) / self.scales) ** 2
            for at in range(points.shape[-1])
        )
        return np.asarray(-0.5 * np.sum(sum(parts), axis=-1))

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        """A ball in more than two dimensions is not drawn."""
        centre = self.centres[label, band]
        if (dimension := self.manifold.dimension(centre)) > 2:
            return [[] for _ in masses]
        radii = np.sqrt(-2 * np.log1p(-masses)) if dimension == 2 else ndtri((1 + masses) / 2)
        # Shares move within the plane in which they add up to 1.
        axes = np.eye(dimension) if len(centre) == dimension else helmert(len(centre))
        angle = np.linspace(0, 2 * np.pi, 257)
        ring = np.column_stack([np.cos(angle), np.sin(angle)])[:, :dimension] @ axes
        # This prior spills over the edges, where there are no distributions.
        rings = centre + self.scales[band] * radii[:, None, None] * ring
        return [[each] for each in self.manifold.nearest(rings, centre)]
