"""Gumbel's distributions of maxima (mode, scale)."""

import numpy as np
from scipy.special import gammaln

from raolab.core.arrays import Floats
from raolab.core.families.kinds.base import converge
from raolab.core.families.kinds.location_scale import LocationScale, standardised_fit
from raolab.core.geometry.halfplane import pair

_SKEW = 1 - np.euler_gamma


def _tilted(state: Floats, x: Floats) -> Floats:
    """Newton's step for ln(1/s), where the weights exp(−x/s) must move the mean of x by −s."""
    rate = np.exp(state[:, 0])
    weights = np.exp(x * -rate[:, None])
    total = weights.sum(axis=1)
    weights *= x
    mean = weights.sum(axis=1) / total
    slope = rate * (np.vecdot(weights, x) / total - mean**2) + 1 / rate
    return np.asarray(state + ((1 / rate + mean - x.mean(axis=1)) / slope).clip(-0.7, 0.7)[:, None])


def _fit_of_standard(x: Floats) -> Floats:
    least = x.min(axis=1, keepdims=True)
    x = x - least
    rate = np.exp(converge(_tilted, np.full((len(x), 1), 0.25), x, 1e-6))
    mode = least - np.log(np.exp(x * -rate).mean(axis=1, keepdims=True)) / rate
    return pair(mode[:, 0], 1 / rate[:, 0])


class Gumbel(LocationScale):
    name, title, order = "gumbel", "Gumbel", 5
    #: −1 turns it into the law of minima.
    side = 1.0

    @property
    def metric(self) -> tuple[float, float, float]:
        return 1.0, -self.side * _SKEW, _SKEW**2 + np.pi**2 / 6

    def _standard_logpdf(self, z: Floats) -> Floats:
        return np.asarray(-self.side * z - np.exp(-self.side * z))

    def _standard_draws(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return self.side * rng.gumbel(size=shape)

    def _location_scale(self, rows: Floats) -> Floats:
        return standardised_fit(self.side * rows, _fit_of_standard) * [self.side, 1]

    def _values_at(self, points: Floats, z: Floats) -> Floats:
        return self._from_standard(points, z + self.side * z * z / 9)

    def _divergence(self, p: Floats, q: Floats, alpha: float) -> Floats:
        if alpha != -1:
            return super()._divergence(p, q, alpha)
        shift, ratio = self._relative(p, q)
        linear = self.side * shift + np.euler_gamma * (ratio - 1) - np.log(ratio)
        return np.asarray(linear + np.expm1(gammaln(1 + ratio) - self.side * shift))


FAMILY = Gumbel
