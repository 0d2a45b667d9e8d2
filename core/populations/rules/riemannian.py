"""The paper's rule, a G for each class and band, and its special case of equal γ."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.geometry import radial
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD, log_density
from raolab.core.geometry.halfplane import circle
from raolab.core.populations.marginal import excess_over_noise, fit_marginal, marginal
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage, empirical_bayes, pool, shrink
from raolab.core.populations.sampling import as_sizes, noise_matters

# While a class is dragged, every frame asks for the same radii.
_radii = lru_cache(maxsize=256)(radial.radius_holding)


@dataclass(frozen=True, eq=False)
class RiemannianRule(Rule):
    #: Each class's dispersion in each band.
    gammas: Floats
    #: Which classes and bands were fitted by the exact marginal likelihood, if sizes were given.
    fitted_exactly: Mask | None = None

    @property
    def exact(self) -> bool:
        """Whether the fit told the populations' sampling noise from their dispersion."""
        return self.fitted_exactly is not None and bool(self.fitted_exactly.any())

    @classmethod
    def fit(
        cls, points: Floats, labels: Indices, shrinkage: Shrinkage, sizes: Floats | None = None
    ) -> Self:
        grouped = FrechetMean(points, groups=labels)
        centres, mean_squares = grouped.centre_of_mass()
        shrunk, borrowed = shrink(mean_squares, grouped.counts, shrinkage)
        gammas = radial.gamma_from_mean_square(shrunk)
        if sizes is None:
            return cls(centres, borrowed, gammas)
        sizes = as_sizes(sizes, points.shape[:-1])
        noisy = noise_matters(sizes, gammas[labels]).any(axis=0) & ~borrowed.all(axis=0)
        if noisy.any():
            centres[:, noisy], gammas[:, noisy] = _fit_exactly(
                points[:, noisy], labels, sizes[:, noisy], shrinkage, borrowed[:, noisy]
            )
        return cls(centres, borrowed, gammas, np.tile(noisy, (len(centres), 1)))

    @staticmethod
    def fit_with_one_gamma(points: Floats, labels: Indices, shrinkage: Shrinkage) -> "NearestRule":
        """The nearest-centre rule. Its pooled γ shapes the posteriors but moves no border."""
        grouped = FrechetMean(points, groups=labels)
        centres, mean_squares = grouped.centre_of_mass()
        of_all_bands = pool(mean_squares.reshape(-1, 1), grouped.counts.repeat(points.shape[1]))
        gamma = radial.gamma_from_mean_square(of_all_bands[0])
        return NearestRule(centres, mean_squares < NO_SPREAD, np.full(mean_squares.shape, gamma))

    def class_score(self, label: int, points: Floats) -> Floats:
        return np.asarray(log_density(points, self.centres[label], self.gammas[label]).sum(axis=-1))

    def class_scores(self, points: Floats) -> Floats:
        by_band = log_density(
            points.swapaxes(0, 1), self.centres[:, :, None], self.gammas[:, :, None]
        )
        return by_band[:, 0] if points.shape[1] == 1 else by_band.sum(axis=1)

    def scores(self, points: Floats, sizes: Floats | None = None) -> Floats:
        """With `sizes`, the marginal density of each point; without, G's density at it."""
        if sizes is None:
            return super().scores(points)
        sizes = as_sizes(sizes, points.shape[:-1])
        # All classes score a population in the same way, so that their scores compare.
        noisy = noise_matters(sizes, self.gammas.min(axis=0))
        bands, small, n = np.nonzero(noisy)[-1], points[noisy], sizes[noisy]
        scores = []
        for centre, gamma in zip(self.centres, self.gammas, strict=True):
            by_band = log_density(points, centre, gamma)
            by_band[noisy] = marginal(small, n, centre[bands], gamma[bands]).log_density
            scores.append(by_band.sum(axis=-1))
        return np.stack(scores, axis=-1)

    def parameters(self, label: int, band: int) -> dict[str, float]:
        return super().parameters(label, band) | {"gamma": float(self.gammas[label, band])}

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        centre, gamma = self.centres[label, band], self.gammas[label, band]
        return [[ring] for ring in circle(centre, _radii(tuple(masses), gamma))]


class NearestRule(RiemannianRule):
    """Distance alone decides, whatever a population's size."""

    def scores(self, points: Floats, sizes: Floats | None = None) -> Floats:
        return super().scores(points)


def _fit_exactly(
    points: Floats, labels: Indices, sizes: Floats, shrinkage: Shrinkage, borrowed: Mask
) -> tuple[Floats, Floats]:
    fit = fit_marginal(points, labels, sizes, penalised=bool(shrinkage))
    counts, dispersions = np.bincount(labels), radial.mean_square_distance(fit.gammas)
    if shrinkage == "auto":
        excess = excess_over_noise(dispersions, fit.noise, counts[:, None])
        shrunk = empirical_bayes(excess, fit.noise, counts, borrowed)
    else:
        shrunk, _ = shrink(np.where(borrowed, 0, dispersions), counts, shrinkage)
    return fit.centres, radial.gamma_from_mean_square(shrunk)
