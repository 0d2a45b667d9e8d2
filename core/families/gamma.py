"""Gamma distributions (shape k, mean m)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import digamma, gammaln

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import NO_SPREAD, matrices_of
from raolab.core.families.kinds.exponential import ExponentialFamily
from raolab.core.geometry import polygamma
from raolab.core.geometry.charts import Chart, ChartAxis, shape_charts
from raolab.core.geometry.gamma_surface import SAFE, GammaSurface
from raolab.core.geometry.halfplane import pair


def _gap(shape: Floats) -> Floats:
    """ln k − ψ(k), which is the logarithm of the mean less the mean logarithm."""
    series = (0.5 + (1 / 12 - 1 / (120 * shape**2)) / shape) / shape
    return np.where(shape < 200, np.log(shape) - digamma(shape), series)


def _shape_with(gap: Floats) -> Floats:
    """By Newton's method in 1/k, in which the gap is nearly straight."""
    inverse = 2 * np.atleast_1d(gap)
    for _ in range(5):
        inverse = inverse + (gap - _gap(1 / inverse)) / polygamma.tabulated(-np.log(inverse), 1)[0]
    return np.asarray(1 / inverse).reshape(gap.shape)


class Gamma(ExponentialFamily):
    """The sufficient statistics are (ln x, x), so θ = (k, −k/m)."""

    name, title, order, support = "gamma", "Gamma", 12, "positive"
    manifold, symbols, example = GammaSurface(), ("k", "mean"), np.array([2.0, 3.0])

    def _fit(self, rows: Floats) -> Floats:
        means = rows.mean(axis=1)
        ratios = rows / means[:, None]
        gaps = (ratios - 1 - np.log(ratios)).mean(axis=1)
        if not (gaps > 1e-30).all() or not np.ptp(rows, axis=1).all():
            raise InputError(NO_SPREAD.format(self.name))
        return pair(_shape_with(gaps), means)

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        shape, scaled = points[..., 0], x * points[..., 0] / points[..., 1]
        return np.asarray(shape * np.log(scaled) - scaled - gammaln(shape) - np.log(x))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.gamma(points[..., 0], points[..., 1] / points[..., 0], shape)

    def _values_at(self, points: Floats, z: Floats) -> Floats:
        spread = 1 / np.sqrt(9 * np.maximum(points[..., 0], 0.5))  # Wilson and Hilferty's
        lowest = np.maximum(1 + z[0] * spread, 0.05)
        roots = lowest + (1 + z[-1] * spread - lowest) * np.linspace(0, 1, len(z))
        return np.asarray(points[..., 1] * roots**3)

    def _fisher(self, points: Floats) -> Floats:
        shape, mean = points[..., 0], points[..., 1]
        return matrices_of(polygamma.exact(shape)[0] / shape**2, 0, shape / mean**2)

    def _natural(self, points: Floats) -> Floats:
        return pair(points[..., 0], -points[..., 0] / points[..., 1])

    def _from_natural(self, theta: Floats) -> Floats:
        return pair(theta[..., 0], -theta[..., 0] / theta[..., 1])

    def _expectation(self, points: Floats) -> Floats:
        return pair(np.log(points[..., 1]) - _gap(points[..., 0]), points[..., 1])

    def _from_expectation(self, eta: Floats) -> Floats:
        return pair(_shape_with(np.log(eta[..., 1]) - eta[..., 0]), eta[..., 1])

    def _potential(self, points: Floats) -> Floats:
        shape = points[..., 0]
        return np.asarray(gammaln(shape) - shape * np.log(shape / points[..., 1]))

    def _kl(self, p: Floats, q: Floats) -> Floats:
        """The part of the shapes, at a mean of 1, and the part of the means."""
        change = np.log(p[..., 1] / q[..., 1])
        of_shapes = super()._kl(pair(p[..., 0], 1), pair(q[..., 0], 1))
        return np.asarray(of_shapes + q[..., 0] * (np.expm1(change) - change))

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        across = ChartAxis(f"mean of {quantity}" if quantity else "mean", is_log=True)
        return shape_charts(across, "standard deviation / mean, 1/√k", -0.5, 1.45)

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        return list(zip(*SAFE, strict=True))


FAMILY = Gamma
