"""The paper's rule, a G for each class and band, and its special case of equal γ."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane import radial
from raolab.core.halfplane.centre import Cloud
from raolab.core.halfplane.gaussian import NO_SPREAD, log_density
from raolab.core.halfplane.geometry import circle
from raolab.core.halfplane.rules.base import Rule
from raolab.core.halfplane.rules.shrinkage import Shrinkage, pool, shrink


@dataclass(frozen=True, eq=False)
class RiemannianRule(Rule):
    #: Each class's dispersion in each band.
    gammas: Floats

    @classmethod
    def fit(
        cls, points: Floats, labels: Indices, shrinkage: Shrinkage, sizes: Floats | None = None
    ) -> Self:
        cloud = Cloud(points, groups=labels)
        centres, mean_squares = cloud.centre_of_mass()
        shrunk, borrowed = shrink(mean_squares, cloud.counts, shrinkage)
        return cls(centres, borrowed, radial.gamma_from_mean_square(shrunk))

    @classmethod
    def fit_with_one_gamma(
        cls, points: Floats, labels: Indices, shrinkage: Shrinkage, sizes: Floats | None = None
    ) -> Self:
        """The nearest-centre rule. Its pooled γ shapes the posteriors but moves no border."""
        cloud = Cloud(points, groups=labels)
        centres, mean_squares = cloud.centre_of_mass()
        of_all_bands = pool(mean_squares.reshape(-1, 1), cloud.counts.repeat(points.shape[1]))
        gamma = radial.gamma_from_mean_square(of_all_bands[0])
        return cls(centres, mean_squares < NO_SPREAD, np.full(mean_squares.shape, gamma))

    def class_score(self, label: int, points: Floats) -> Floats:
        return np.asarray(log_density(points, self.centres[label], self.gammas[label]).sum(axis=-1))

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        radii = radial.radius_holding(masses, self.gammas[label, band])
        return [[ring] for ring in circle(self.centres[label, band], radii)]
