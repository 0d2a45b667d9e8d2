"""Families with a density f((v − μ)/s)/s. Each of them is a hyperbolic plane."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.base import NO_SPREAD, Family, about, converge, matrices_of
from raolab.core.geometry.charts import Chart
from raolab.core.geometry.charts.hyperbolic import charts_of
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.hyperbolic import Hyperbolic
from raolab.core.geometry.normal import point_of

# Takahasi and Mori's doubly exponential rules, for a half line and for the interval from 0 to 1.
_STEP = 1 / 24
_TIMES = np.arange(-4.2, 4.2, _STEP)
_HALF_LINE = np.exp(np.pi / 2 * np.sinh(_TIMES))
_INTERVAL = 1 / (1 + _HALF_LINE**-2)
_STRETCH = _STEP * np.pi / 2 * np.cosh(_TIMES)


class LocationScale(Family):
    """A subclass gives its standard law, and the constants of its metric."""

    symbols: Sequence[str] = ("μ", "s")
    #: What the two axes of its half-plane are called.
    axes = "location{of}, μ", "scale, s"
    #: How many times wider than the standard normal law its own is drawn.
    width = 1.0

    @property
    @abstractmethod
    def metric(self) -> tuple[float, float, float]:
        """A, B and C, where ds² = (A·dμ² + 2B·dμ·ds + C·ds²)/s²."""

    @abstractmethod
    def _standard_logpdf(self, z: Floats) -> Floats: ...

    @abstractmethod
    def _standard_draws(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def _location_scale(self, rows: Floats) -> Floats:
        """The fit (μ, s) of each row, with s = 0 if there is none."""

    @cached_property
    def manifold(self) -> Hyperbolic:
        return Hyperbolic.with_metric(*self.metric)

    @property
    def example(self) -> Floats:
        return np.array([0.0, 1.0])

    def _fit(self, rows: Floats) -> Floats:
        """A family of positive values is one of location and scale in their logarithms."""
        found = self._location_scale(np.log(rows) if self.support == "positive" else rows)
        if (found[:, 1] <= 0).any():
            raise InputError(NO_SPREAD.format(self.name))
        return self.manifold.from_location_scale(found)

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        mu, scale = np.moveaxis(self.manifold.location_scale(points), -1, 0)
        v = np.log(x) if self.support == "positive" else x
        found = self._standard_logpdf((v - mu) / scale) - np.log(scale)
        return np.asarray(found - v if self.support == "positive" else found)

    def _from_standard(self, points: Floats, z: Floats) -> Floats:
        mu, scale = np.moveaxis(self.manifold.location_scale(points), -1, 0)
        return np.asarray(np.exp(mu + scale * z) if self.support == "positive" else mu + scale * z)

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return self._from_standard(points, self._standard_draws(shape, rng))

    def _values_at(self, points: Floats, z: Floats) -> Floats:
        return self._from_standard(points, self.width * z)

    def _fisher(self, points: Floats) -> Floats:
        return matrices_of(*self.metric) / points[..., 1, None, None] ** 2

    def _relative(self, p: Floats, q: Floats) -> tuple[Floats, Floats]:
        """If z is standard for p, then shift + ratio·z is the same value in q's units."""
        first, second = self.manifold.location_scale(p), self.manifold.location_scale(q)
        return (first[..., 0] - second[..., 0]) / second[..., 1], first[..., 1] / second[..., 1]

    def _divergence(self, p: Floats, q: Floats, alpha: float) -> Floats:
        """By quadrature over the line, which is cut at the two locations."""
        shift, ratio = (each[..., None] for each in np.broadcast_arrays(*self._relative(p, q)))
        far, share = -shift / ratio, (1 + alpha) / 2
        side, span = np.where(far < 0, -1, 1), np.arcsinh(np.abs(far))
        # Between the two, the nodes are spread over the decades of their distance from p.
        slopes = 2 * span * np.cosh(span * _INTERVAL) * _INTERVAL * (1 - _INTERVAL)
        total = np.zeros(shift.shape[:-1])
        for z, weights in (
            (-side * _HALF_LINE, _HALF_LINE),
            (far + side * _HALF_LINE, _HALF_LINE),
            (side * np.sinh(span * _INTERVAL), slopes),
        ):
            own = self._standard_logpdf(z)
            other = self._standard_logpdf(shift + ratio * z) + np.log(ratio)
            if share:
                parts = (np.exp(own) - np.exp(own + share * (other - own))) / (share * (1 - share))
            else:
                parts = np.exp(own) * (own - other)
            total += np.vecdot(np.where(np.isnan(parts), 0, parts), weights * _STRETCH)
        return np.minimum(total, 1 / (share * (1 - share))) if share else total

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        of = f" of {quantity}" if quantity else ""
        labels = [label.format(of=of) for label in self.axes]
        return charts_of(self.manifold, origin, labels, self.symbols)

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        scales = _, reach = about(origin[1])
        middle = reach / 10 * round(10 * origin[0] / reach)
        return (middle - reach, middle + reach), scales


def standardised_fit(rows: Floats, fit: Callable[[Floats], Floats]) -> Floats:
    """A fit (μ, s) that is made on rows of mean 0 and standard deviation 1."""
    moments = point_of(rows)
    if not moments[:, 1].all():
        return moments
    found = fit((rows - moments[:, :1]) / moments[:, 1:])
    return pair(moments[:, 0] + moments[:, 1] * found[:, 0], moments[:, 1] * found[:, 1])


def concave_fit(
    rows: Floats, slopes: Callable[[Floats], tuple[Floats, Floats]], scale: float
) -> Floats:
    """The fit of a log-concave law whose scale is `scale` times its standard deviation.

    `slopes` gives the first two derivatives of −ln f. The likelihood is concave in (μ/s, 1/s), and
    Newton's steps there are damped by their own length.
    """

    def step(state: Floats, x: Floats) -> Floats:
        (first, second), rate, n = slopes(state[:, 1:] * x - state[:, :1]), state[:, 1], x.shape[1]
        by_shift, by_rate = first.sum(axis=1), n / rate - np.vecdot(first, x)
        a = second.sum(axis=1)
        second *= x
        b, c = -second.sum(axis=1), np.vecdot(second, x) + n / rate**2
        move = (
            pair(c * by_shift - b * by_rate, a * by_rate - b * by_shift) / (a * c - b * b)[:, None]
        )
        length = np.sqrt(np.abs(move[:, 0] * by_shift + move[:, 1] * by_rate) / n)
        return np.asarray(state + move / (1 + length * (length > 0.1))[:, None])

    def fit(x: Floats) -> Floats:
        shift, rate = converge(step, np.tile([0, 1 / scale], (len(x), 1)), x, 1e-6).T
        return pair(shift / rate, 1 / rate)

    return standardised_fit(rows, fit)


def medians(rows: Floats) -> Floats:
    """Sorting is several times quicker than `np.median` for short rows."""
    ordered, n = np.sort(rows, axis=1), rows.shape[1]
    return np.asarray((ordered[:, (n - 1) // 2] + ordered[:, n // 2]) / 2)
