"""Beta distributions (a, b)."""

from collections.abc import Sequence

import numpy as np
from scipy.special import betaln, digamma, expit

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import NO_SPREAD, converge, matrices_of
from raolab.core.families.kinds.exponential import ExponentialFamily
from raolab.core.geometry import polygamma
from raolab.core.geometry.beta_surface import SAFE, BetaSurface
from raolab.core.geometry.charts import Axes, Chart, ChartAxis
from raolab.core.geometry.halfplane import pair


def _mean_logs(points: Floats) -> Floats:
    return np.asarray(digamma(points) - digamma(points.sum(axis=-1, keepdims=True)))


def _information(points: Floats) -> Floats:
    sizes = np.concatenate([points, points.sum(axis=-1, keepdims=True)], axis=-1)
    a, b, both = np.moveaxis((polygamma.tabulated(np.log(sizes), 1)[0] + sizes) / sizes**2, -1, 0)
    return matrices_of(a - both, -both, b - both)


def _newton(logs: Floats, eta: Floats) -> Floats:
    """A step in (a, b), which never more than halves either."""
    points = np.exp(logs)
    (a, b), (_, c) = np.moveaxis(_information(points), 0, -1)
    first, second = (eta - _mean_logs(points)).T
    step = pair(c * first - b * second, a * second - b * first) / (a * c - b * b)[:, None] / points
    return np.asarray(logs + np.log1p(step / np.maximum(-2 * step.min(axis=1, keepdims=True), 1)))


class Beta(ExponentialFamily):
    """The sufficient statistics are (ln x, ln(1 − x)), so θ = (a, b)."""

    name, title, order, support = "beta", "Beta", 13, "shares"
    manifold, symbols, example = BetaSurface(), ("a", "b"), np.array([4.0, 4.0])

    def _fit(self, rows: Floats) -> Floats:
        if not np.ptp(rows, axis=1).all():
            raise InputError(NO_SPREAD.format(self.name))
        eta = pair(np.log(rows).mean(axis=1), np.log1p(-rows).mean(axis=1))
        # The two geometric means fall short of 1 by about 1/(2a + 2b), which rounding soon hides.
        if (1 - np.exp(eta).sum(axis=1) < 5e-11).any():
            raise InputError("These shares vary too little for a beta fit: a + b is above 10¹⁰.")
        return self._from_expectation(eta)

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        a, b = points[..., 0], points[..., 1]
        return np.asarray((a - 1) * np.log(x) + (b - 1) * np.log1p(-x) - betaln(a, b))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.beta(points[..., 0], points[..., 1], shape)

    def _values_at(self, points: Floats, z: Floats) -> Floats:
        a, b = points[..., 0], points[..., 1]
        return np.asarray(expit(np.log(a / b) + z * np.minimum(np.sqrt(1 / a + 1 / b), 1.6)))

    def _fisher(self, points: Floats) -> Floats:
        return _information(points)

    def _natural(self, points: Floats) -> Floats:
        return points

    def _from_natural(self, theta: Floats) -> Floats:
        return theta

    def _expectation(self, points: Floats) -> Floats:
        return _mean_logs(points)

    def _from_expectation(self, eta: Floats) -> Floats:
        """The start takes ψ(x) for ln(x − ½)."""
        rows = eta.reshape(-1, 2)
        means = np.exp(rows)
        start = np.log(0.5 + 0.5 * means / (1 - means.sum(axis=1, keepdims=True)))
        return np.exp(converge(_newton, start, rows, 1e-6)).reshape(eta.shape)

    def _potential(self, points: Floats) -> Floats:
        return np.asarray(betaln(points[..., 0], points[..., 1]))

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        axes = ChartAxis("a", is_log=True), ChartAxis("b", is_log=True)
        return {"log": Axes("Log scale", axes, aspect=1, limits=np.log10([*SAFE, *SAFE]))}

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        return SAFE, SAFE


FAMILY = Beta
