"""The paper's rule, a G for each class and band, and its special case of equal γ."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask, row_blocks
from raolab.core.geometry import radial
from raolab.core.geometry.gaussian import NO_SPREAD, log_density
from raolab.core.geometry.halfplane import SQRT2
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.manifold import Manifold
from raolab.core.populations.marginal import excess_over_noise, marginal, marginal_fit_steps
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage, empirical_bayes, pool, shrink
from raolab.core.populations.sampling import as_sizes, noise_matters
from raolab.core.steps import Steps, finish

#: Rough scores that are closer than this, or than this share of their size, do not decide.
_CLOSE = 0.03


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
        cls,
        points: Floats,
        labels: Indices,
        shrinkage: Shrinkage,
        sizes: Floats | None = None,
        manifold: Manifold = HALF_PLANE,
    ) -> Self:
        """Only the normal half-plane has a use for `sizes`."""
        return finish(cls.fit_steps(points, labels, shrinkage, sizes, manifold))

    @classmethod
    def fit_steps(
        cls,
        points: Floats,
        labels: Indices,
        shrinkage: Shrinkage,
        sizes: Floats | None,
        manifold: Manifold,
    ) -> Steps[Self]:
        centres, mean_squares = manifold.class_centres(points, labels)
        shrunk, borrowed = shrink(mean_squares, np.bincount(labels), shrinkage)
        gammas = manifold.radial_law(centres).gamma_from_mean_square(shrunk)
        if sizes is None or manifold != HALF_PLANE:
            return cls(centres, borrowed, gammas, manifold=manifold)
        sizes = as_sizes(sizes, points.shape[:-1])
        noisy = noise_matters(sizes, gammas[labels]).any(axis=0) & ~borrowed.all(axis=0)
        if noisy.any():
            centres[:, noisy], gammas[:, noisy] = yield from _fit_exactly(
                points[:, noisy], labels, sizes[:, noisy], shrinkage, borrowed[:, noisy]
            )
        return cls(centres, borrowed, gammas, np.tile(noisy, (len(centres), 1)))

    @cached_property
    def _peaks(self) -> Floats:
        return -self.manifold.radial_law(self.centres).log_normaliser(self.gammas)

    def class_score(self, label: int, points: Floats) -> Floats:
        scaled = self.manifold.distance(points, self.centres[label]) / (SQRT2 * self.gammas[label])
        return np.asarray((self._peaks[label] - scaled**2).sum(axis=-1))

    def class_scores(self, points: Floats) -> Floats:
        distances = self.manifold.distance(points.swapaxes(0, 1), self.centres[:, :, None])
        by_band = self._peaks[..., None] - (distances * (1 / (SQRT2 * self.gammas[..., None]))) ** 2
        return by_band[:, 0] if points.shape[1] == 1 else by_band.sum(axis=1)

    def rough_scores(self, points: Floats) -> Floats:
        if not self.manifold.is_iterative:
            return self.scores(points)
        scores = np.zeros((len(self.centres), *points.shape[:-2]))
        for at in np.ndindex(self.gammas.shape):
            distances = self.manifold.rough_distance(self.centres[at], points[..., at[1], :])
            scores[at[0]] += self._peaks[at] - (distances / (SQRT2 * self.gammas[at])) ** 2
        return np.moveaxis(scores, 0, -1)

    def decide(self, points: Floats) -> Indices:
        """Where distances are slow, only the close calls get exact ones."""
        if not self.manifold.is_iterative or points.ndim != 3 or len(self.centres) < 2:
            return super().decide(points)
        scores = self.rough_scores(points)
        second, best = np.sort(scores, axis=-1)[:, -2:].T
        close = best - second < _CLOSE * (2 + self._peaks.sum(axis=1).max() - second)
        winners = scores.argmax(axis=-1)
        winners[close] = super().decide(points[close])
        return np.asarray(winners)

    def scores(self, points: Floats, sizes: Floats | None = None) -> Floats:
        """With `sizes`, the marginal density of each point; without, G's density at it."""
        if sizes is None or self.manifold != HALF_PLANE:
            return super().scores(points)
        sizes = as_sizes(sizes, points.shape[:-1])
        # All classes score a population in the same way, so that their scores compare.
        noisy = noise_matters(sizes, self.gammas.min(axis=0))
        bands, small, n = np.nonzero(noisy)[-1], points[noisy], sizes[noisy]
        scores = np.empty((len(self.centres), *points.shape[:-2]))
        spread = (len(scores), *(1,) * (points.ndim - 2), -1)
        centres, gammas = self.centres.reshape(*spread, 2), self.gammas.reshape(spread)
        for some in row_blocks(len(scores), max(sizes.size, 1)):
            by_band = log_density(points, centres[some], gammas[some])
            found = marginal(small, n, self.centres[some, bands], self.gammas[some, bands])
            by_band[:, noisy] = found.log_density
            scores[some] = by_band.sum(axis=-1)
        return np.moveaxis(scores, 0, -1)

    def parameters(self, label: int, band: int) -> dict[str, float]:
        return super().parameters(label, band) | {"gamma": float(self.gammas[label, band])}

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        centre, gamma = self.centres[label, band], self.gammas[label, band]
        rings = _contours(self.manifold, centre.tobytes(), float(gamma), masses.tobytes())
        return [[ring] for ring in rings]


@lru_cache(maxsize=64)
def _contours(manifold: Manifold, content: bytes, gamma: float, masses: bytes) -> Floats:
    """Cached, since a drag changes one class at a time."""
    centre = np.frombuffer(content)
    radii = manifold.contour_law(centre).radius_holding(np.frombuffer(masses), gamma)
    return manifold.circle(centre, radii)


class NearestRule(RiemannianRule):
    """Distance alone decides, whatever a population's size.

    Its one pooled γ shapes the posteriors, but moves no border.
    """

    @classmethod
    def with_one_gamma(
        cls, points: Floats, labels: Indices, shrinkage: Shrinkage, manifold: Manifold = HALF_PLANE
    ) -> Self:
        centres, mean_squares = manifold.class_centres(points, labels)
        counts = np.bincount(labels).repeat(points.shape[1])
        pooled = pool(mean_squares.reshape(-1, 1), counts)[0]
        if manifold.has_gaussian(points):
            gamma = manifold.radial_law(centres).gamma_from_mean_square(pooled + 0 * mean_squares)
        else:
            gamma = np.sqrt(pooled / manifold.dimension(points))
        gammas = np.full(mean_squares.shape, np.median(gamma))
        return cls(centres, mean_squares < NO_SPREAD, gammas, manifold=manifold)

    @cached_property
    def _peaks(self) -> Floats:
        """Z may differ from centre to centre, which must not count here."""
        peak = super()._peaks.flat[0] if self.manifold.has_gaussian(self.centres) else 0.0
        return np.full(self.gammas.shape, peak)

    def scores(self, points: Floats, sizes: Floats | None = None) -> Floats:
        return super().scores(points)


def _fit_exactly(
    points: Floats, labels: Indices, sizes: Floats, shrinkage: Shrinkage, borrowed: Mask
) -> Steps[tuple[Floats, Floats]]:
    fit = yield from marginal_fit_steps(points, labels, sizes, penalised=bool(shrinkage))
    counts, dispersions = np.bincount(labels), radial.mean_square_distance(fit.gammas)
    if shrinkage == "auto":
        excess = excess_over_noise(dispersions, fit.noise, counts[:, None])
        shrunk = empirical_bayes(excess, fit.noise, counts, borrowed)
    else:
        shrunk, _ = shrink(np.where(borrowed, 0, dispersions), counts, shrinkage)
    return fit.centres, radial.gamma_from_mean_square(shrunk)
