"""The baseline that measures (μ, σ) with a ruler: the nearest class mean wins."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import pair
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage, pool


@dataclass(frozen=True, eq=False)
class EuclideanRule(Rule):
    #: For each band, the pooled standard deviation of a coordinate about its class mean.
    scales: Floats

    @classmethod
    def fit(cls, points: Floats, labels: Indices, shrinkage: Shrinkage) -> Self:
        grouped = FrechetMean(points, groups=labels)
        centres = pair(
            grouped.location(grouped.points[..., 0]), grouped.mean(grouped.points[..., 1])
        )
        # In units of a typical σ, "no spread" means the same in every unit of measurement.
        unit = centres[..., 1].mean(axis=0)
        residuals = (grouped.points - grouped.per_point(centres)) / unit[:, None]
        variances = grouped.mean((residuals**2).mean(axis=-1))
        return cls(centres, variances < NO_SPREAD, unit * np.sqrt(pool(variances, grouped.counts)))

    def band(self, band: int) -> Self:
        return replace(super().band(band), scales=self.scales[[band]])

    def parameters(self, label: int, band: int) -> dict[str, float]:
        return super().parameters(label, band) | {"scale": float(self.scales[band])}

    def class_score(self, label: int, points: Floats) -> Floats:
        across = (points[..., 0] - self.centres[label, :, 0]) / self.scales
        up = (points[..., 1] - self.centres[label, :, 1]) / self.scales
        return np.asarray(-0.5 * (across**2 + up**2).sum(axis=-1))

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        centre = self.centres[label, band]
        radii = self.scales[band] * np.sqrt(-2 * np.log1p(-masses))[:, None]
        angle = np.linspace(0, 2 * np.pi, 257)
        # This prior spills over σ = 0, where there are no distributions.
        sigma = np.maximum(centre[1] + radii * np.sin(angle), 1e-6 * centre[1])
        return [[ring] for ring in pair(centre[0] + radii * np.cos(angle), sigma)]
