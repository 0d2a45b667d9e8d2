"""The normal distribution that is nearest to a mixture by an α-divergence, and that one's balls.

D(p ‖ q) = (1 − ∫ pᵃ qᵇ)/(ab), with a = (1 − α)/2 and b = (1 + α)/2. It is KL(p ‖ q) at α = −1 and
KL(q ‖ p) at α = 1. With this sign, the q that makes a weighted sum of the divergences from two
distributions least lies on their α-geodesic.
"""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.halfplane import SQRT2, pair
from raolab.core.geometry.normal import log_pdf

#: Nearer than this to α = ±1, the formula loses more digits than its limit does.
_NEAR_KL = 1e-6


def _exp(logs: Floats) -> Floats:
    """It stops short of underflow, which is slow."""
    return np.exp(np.maximum(logs, -200))


def alpha_terms(log_p: Floats, log_q: Floats, alpha: float) -> Floats:
    """What each value adds to the divergence, in a form that is never negative."""
    if alpha > 0:
        return alpha_terms(log_q, log_p, -alpha)
    p, q, a, b = _exp(log_p), _exp(log_q), (1 - alpha) / 2, (1 + alpha) / 2
    if b < _NEAR_KL:
        return np.asarray(p * (log_p - log_q) - p + q)
    return np.asarray((a * p + b * q - _exp(a * log_p + b * log_q)) / (a * b))


def kl_terms(p: Floats, q: Floats) -> Floats:
    """For two normals, pairs (x, p·ln(p/q)). The signed area under them is KL(p ‖ q)."""
    x = p[0] + p[1] * np.linspace(-5, 5, 201)
    log_p = log_pdf(x, p)
    return pair(x, np.exp(log_p) * (log_p - log_pdf(x, q)))


def ball_of_standard_normal(radius: float, alpha: float) -> Floats:
    """The ring of normals q with D(N(0, 1) ‖ q) = radius²/2, for a radius of at most 1."""
    angles = np.linspace(0, 2 * np.pi, 97)
    across, up, reach = np.cos(angles), np.sin(angles) / SQRT2, np.full(97, 2.0 * radius)
    for step in radius * 0.5 ** np.arange(24):
        ring = pair(reach * across, np.exp(reach * up))
        inside = family("normal").divergence([0, 1], ring, alpha) < radius**2 / 2
        reach += np.where(inside, step, -step)
    return ring


@dataclass(frozen=True)
class NormalMixture:
    """Sums stand for integrals, so its components must lie within ±5 and have σ of 0.3 to 2."""

    components: Floats
    weights: Floats

    def log_density(self, x: Floats) -> Floats:
        logs = np.log(self.weights)[:, None] + log_pdf(x, self.components[:, None])
        return np.asarray(np.logaddexp.reduce(logs))

    def moments(self) -> Floats:
        """Its mean and standard deviation."""
        mu, sigma = self.components.T
        mean = self.weights @ mu
        return pair(mean, np.sqrt(self.weights @ (sigma**2 + (mu - mean) ** 2)))

    def divergence(self, normals: Floats, alpha: float, step: float = 0.05) -> Floats:
        """D(this mixture ‖ q) for each normal q, from values that are `step` apart."""
        x = np.arange(-20, 20, step)
        terms = alpha_terms(self.log_density(x), log_pdf(x, normals[..., None, :]), alpha)
        return np.asarray(step * terms.sum(axis=-1))

    def nearest_normal(self, alpha: float) -> Floats:
        """The best of the minima near its moments and its components. Ties go to the first."""
        found = np.array([self._descend(x, alpha) for x in (self.moments(), *self.components)])
        costs = self.divergence(found, alpha)
        return np.asarray(found[np.argmax(costs < costs.min() + 1e-9)])

    def _descend(self, point: Floats, alpha: float) -> Floats:
        """Newton's method in (μ/σ, ln σ), with short steps and every curvature taken as upward."""
        x, a = np.arange(-20, 20, 0.05), (1 - alpha) / 2
        log_p = self.log_density(x)
        for _ in range(60):
            z, log_q = (x - point[0]) / point[1], log_pdf(x, point)
            q, blend = _exp(log_q), _exp(a * log_p + (1 - a) * log_q)
            pull = q * (log_p - log_q) if a < _NEAR_KL else (blend - q) / a
            score = np.array([z, z * z - 1])
            gradient, total = -score @ pull, pull.sum()
            # The scores' own derivatives are −1, −2z and −2z².
            cross, last = -2 * gradient[0], 2 * (total - gradient[1])
            hessian = (score * (blend - pull)) @ score.T + [[total, cross], [cross, last]]
            curvatures, axes = np.linalg.eigh(hessian)
            step = -axes @ (gradient @ axes / (np.abs(curvatures) + 1e-6))
            length = float(np.hypot(*step))
            step /= max(1, length / 0.3)
            point = np.array([point[0] + point[1] * step[0], point[1] * np.exp(step[1])])
            if length < 1e-8:
                break
        return point
