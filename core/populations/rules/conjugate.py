"""The normal-inverse-gamma prior, which the paper compares with.

With σ₀² = β/α and s = ln(σ₀²/σ²), its density with respect to hyperbolic area peaks at
(μ₀, σ₀), and its logarithm falls from there by α·(eˢ − 1 − s) + κ·(μ − μ₀)²/2σ².

The fit is by maximum likelihood over a class's K populations. μ₀ is the mean of the μᵢ with the
weights 1/σᵢ², and κ = K/Σ((μᵢ − μ₀)²/σᵢ²). α and β are the shape and rate of a gamma law fitted to
the 1/σᵢ². Shrinkage acts on 1/κ and on ln α − ψ(α).

The usual density in (μ, σ²) differs by the factor 2√2·σ³, which all classes share.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, gammainc, gammaln, polygamma

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import pair
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage, shrink

# Above this shape, differences of ln Γ and ψ cancel and their series are exact.
_LARGE_SHAPE = 1e4
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(24)


@dataclass(frozen=True, eq=False)
class ConjugateRule(Rule):
    kappas: Floats
    alphas: Floats

    @property
    def betas(self) -> Floats:
        return self.alphas * self.centres[..., 1] ** 2

    @classmethod
    def fit(cls, points: Floats, labels: Indices, shrinkage: Shrinkage) -> Self:
        grouped = FrechetMean(points, groups=labels)
        mu, sigma = grouped.points[..., 0], grouped.points[..., 1]
        unit = grouped.mean(sigma)
        sigma0 = unit / np.sqrt(grouped.mean((grouped.per_point(unit) / sigma) ** 2))
        precision = (grouped.per_point(sigma0) / sigma) ** 2
        mu0 = grouped.location(mu, precision)
        of_means = grouped.mean(((mu - grouped.per_point(mu0)) / sigma) ** 2)
        of_variances = grouped.mean(_fall(np.log(precision)))
        of_means, same_means = shrink(of_means, grouped.counts, shrinkage)
        of_variances, same_variances = shrink(of_variances, grouped.counts, shrinkage)
        borrowed = same_means | same_variances
        return cls(pair(mu0, sigma0), borrowed, 1 / of_means, _gamma_shape(of_variances))

    def parameters(self, label: int, band: int) -> dict[str, float]:
        own = {"kappa": self.kappas, "alpha": self.alphas, "beta": self.betas}
        return super().parameters(label, band) | {k: float(v[label, band]) for k, v in own.items()}

    def class_score(self, label: int, points: Floats) -> Floats:
        kappa, alpha, centre = self.kappas[label], self.alphas[label], self.centres[label]
        standard = (points[..., 0] - centre[:, 0]) / points[..., 1]
        fall = alpha * _fall(2 * np.log(centre[:, 1] / points[..., 1])) + kappa * standard**2 / 2
        series = 0.5 * np.log(alpha / (2 * np.pi)) - 1 / (12 * alpha)
        of_shape = np.where(
            alpha > _LARGE_SHAPE, series, alpha * np.log(alpha / np.e) - gammaln(alpha)
        )
        return np.asarray((0.5 * np.log(4 * kappa / np.pi) + of_shape - fall).sum(axis=-1))

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        kappa, alpha = self.kappas[label, band], float(self.alphas[label, band])
        mu0, sigma0 = self.centres[label, band]
        radii = _radius_holding(masses, alpha)[:, None]
        angle = np.linspace(0, 2 * np.pi, 161)
        sigma = sigma0 * np.exp(-_undo_fall(radii * np.sin(angle) / np.sqrt(alpha)) / 2)
        rings = pair(mu0 + sigma * radii * np.cos(angle) / np.sqrt(kappa), sigma)
        return [[ring] for ring in rings]


def _fall(s: Floats) -> Floats:
    return np.expm1(s) - s


def _undo_fall(root: Floats) -> Floats:
    """The s, of the same sign as `root`, at which `_fall` is root²/2."""
    target = root**2 / 2
    # Both starts lie beyond the answer, from where Newton's method closes in on a convex curve.
    s = np.where(root > 0, np.log1p(np.abs(root) + target), root - target)
    for _ in range(7):
        s = s - (_fall(s) - target) / np.where(s == 0, 1, np.expm1(s))
    return s


def _radius_holding(masses: Floats, alpha: float) -> Floats:
    """The ρ for which the region where the log density has fallen under ρ²/2 holds each mass."""
    radii: Floats = np.sqrt(-2 * np.log1p(-masses))  # exact as α → ∞, and close for any α
    angle = _NODES * np.pi / 2
    for _ in range(4):
        across, up = radii[:, None] * np.sin(angle), radii[:, None] * np.cos(angle)
        low, high = gammainc(
            alpha, alpha * np.exp(_undo_fall(np.stack([-up, up]) / np.sqrt(alpha)))
        )
        held = (np.exp(-(across**2) / 2) * up * (high - low)) @ _WEIGHTS * np.sqrt(np.pi / 8)
        radii = radii * np.sqrt(np.log1p(-masses) / np.log1p(-held))
    return radii


def _gamma_shape(gap: Floats) -> Floats:
    """Solve ln α − ψ(α) = gap, the likelihood equation of a gamma law's shape."""
    series = (3 + np.sqrt(9 + 12 * gap)) / (12 * gap)
    moderate = np.maximum(gap, 0.25 / _LARGE_SHAPE)
    alpha = 0.5 / moderate
    for _ in range(8):  # the equation is nearly linear in 1/α
        slope = alpha - alpha**2 * polygamma(1, alpha)
        alpha = 1 / (1 / alpha + (np.log(alpha) - digamma(alpha) - moderate) / slope)
    return np.where(series > _LARGE_SHAPE, series, alpha)
