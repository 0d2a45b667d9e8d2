"""Normal distributions (mean, standard deviation)."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.kinds.exponential import ExponentialFamily
from raolab.core.families.kinds.location_scale import LocationScale
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.normal import kl_divergence, point_of
from raolab.core.geometry.paths import alpha_path


class Normal(ExponentialFamily, LocationScale):
    """The sufficient statistics are (x, x²)."""

    name, title, order = "normal", "Normal", 0
    symbols, axes = ("μ", "σ"), ("mean{of}, μ", "standard deviation, σ")
    metric = 1.0, 0.0, 2.0

    def _standard_logpdf(self, z: Floats) -> Floats:
        return np.asarray(-0.5 * (z * z + np.log(2 * np.pi)))

    def _standard_draws(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.standard_normal(shape)

    def _location_scale(self, rows: Floats) -> Floats:
        return point_of(rows)

    def _natural(self, points: Floats) -> Floats:
        return pair(points[..., 0], -0.5) / points[..., 1:] ** 2

    def _from_natural(self, theta: Floats) -> Floats:
        variance = -0.5 / theta[..., 1]
        return pair(theta[..., 0] * variance, np.sqrt(variance))

    def _expectation(self, points: Floats) -> Floats:
        return pair(points[..., 0], np.vecdot(points, points))

    def _from_expectation(self, eta: Floats) -> Floats:
        return pair(eta[..., 0], np.sqrt(eta[..., 1] - eta[..., 0] ** 2))

    def _potential(self, points: Floats) -> Floats:
        mu, sigma = points[..., 0], points[..., 1]
        return np.asarray((mu / sigma) ** 2 / 2 + np.log(np.sqrt(2 * np.pi) * sigma))

    def _kl(self, p: Floats, q: Floats) -> Floats:
        return kl_divergence(p, q)

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        return alpha_path(p, q, t, alpha)


FAMILY = Normal
