"""The exact marginal likelihood of a small population under G: ∫ p(point | z)·G(z) dA.

A candidate z for the true distribution is held as t = ln(σ/sd) and u = (μ − mean)/(√2·σ), in
which dA = du dt and the log-likelihood is −n·(t + ½e⁻²ᵗ + u²). Steps and quadrature nodes (a, b)
lead from there to (u·e⁻ᵇ + a, t + b), which keeps areas and is orthonormal at any distance.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane import radial
from raolab.core.halfplane.geometry import SQRT2, log_polar, pair

# Gauss–Hermite nodes an axis, by the least n that they serve: larger n is closer to normal.
_ORDERS = {0: 7, 5: 5, 20: 3}
# The quadrature forgives a centre that misses the mode by this squared share of the width.
_NEAR_MODE = 0.01
_MOST_STEPS = 200
_CHUNK = 2048
_CENTRE = np.array([0.0, 1.0])


@dataclass(frozen=True)
class Marginal:
    #: The log density of the population's point, with respect to hyperbolic area.
    log_density: Floats
    #: The posterior means of log(centre, z) and of d²(centre, z).
    pull: Floats
    mean_square: Floats


@dataclass(frozen=True)
class _Posteriors:
    """Populations in a flat list, each in the unit and origin that put its G at (0, 1)."""

    x: Floats
    y: Floats
    n: Floats
    gamma: Floats

    @classmethod
    def of(cls, points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike) -> Self:
        x = (points[..., 0] - centre[..., 0]) / (SQRT2 * centre[..., 1])
        parts = np.broadcast_arrays(x, points[..., 1] / centre[..., 1], sizes, gamma)
        return cls(*(part.ravel() for part in parts))

    def take(self, rows: Indices) -> Self:
        return type(self)(self.x[rows], self.y[rows], self.n[rows], self.gamma[rows])

    def place(self, u: Floats, t: Floats) -> tuple[Floats, Floats]:
        y = self.y * np.exp(t)
        return self.x + u * y, y

    def cost(self, u: Floats, t: Floats) -> Floats:
        x, y = self.place(u, t)
        return self._cost(u, t, 2 * np.arcsinh(np.sqrt((x * x + (y - 1) ** 2) / (4 * y))))

    def _cost(self, u: Floats, t: Floats, length: Floats) -> Floats:
        return self.n * (t + np.expm1(-2 * t) / 2 + u * u) + (length / self.gamma) ** 2 / 2

    def newton(self, u: Floats, t: Floats) -> tuple[Floats, Floats, Floats, Floats, Floats]:
        """Newton's step (a, b); the precision of a; the slope of b on a; b's precision given a."""
        x, y = self.place(u, t)
        length, cosine, sine = log_polar(pair(SQRT2 * x, y), _CENTRE)
        nonzero = np.maximum(length, 1e-100)
        excess, prior = nonzero / np.tanh(nonzero) - 1, self.gamma**-2.0
        spread = np.exp(-2 * t)
        down_a = prior * length * cosine - 2 * self.n * u
        down_b = prior * length * sine - self.n * (1 - spread - 2 * u * u)
        aa = 2 * self.n + prior * (1 + excess * sine * sine - length * sine)
        ab = -2 * self.n * u - prior * excess * cosine * sine
        bb = 2 * self.n * (spread + 2 * u * u) + prior * (1 + excess * cosine * cosine)
        slope = -ab / bb
        # Away from the mode the cost need not be convex.
        of_a = np.maximum(aa + slope * ab, 0.1 * (self.n + prior))
        a = (down_a + slope * down_b) / of_a
        return a, down_b / bb + slope * a, of_a, slope, bb

    def mode(self) -> tuple[Floats, Floats]:
        # The starts: the point; the centre; and the centre's μ with the σ that reaches the point.
        heights = np.stack([self.y, np.ones_like(self.y), np.hypot(self.y, SQRT2 * self.x)])
        us, ts = -self.x / heights * [[0], [1], [1]], np.log(heights / self.y)
        with np.errstate(over="ignore"):
            costs = self.cost(us, ts)
        rows = np.arange(len(self.x))
        u, t, cost = (values[costs.argmin(axis=0), rows] for values in (us, ts, costs))
        reach = np.ones(len(rows))
        for _ in range(_MOST_STEPS):
            if not len(rows):
                break
            moving = self.take(rows)
            a, b, of_a, slope, of_b = moving.newton(u[rows], t[rows])
            length = np.maximum(np.hypot(a, b), 1e-100)
            share = np.minimum(1, reach[rows] / length)
            new_u, new_t = u[rows] * np.exp(-share * b) + share * a, t[rows] + share * b
            new_cost = moving.cost(new_u, new_t)
            fell = new_cost <= cost[rows]
            for values, new in ((u, new_u), (t, new_t), (cost, new_cost)):
                values[rows[fell]] = new[fell]
            reach[rows] = np.where(fell, np.minimum(2 * reach[rows], 2), share * length / 4)
            remaining = of_a * a * a + of_b * (b - slope * a) ** 2
            rows = rows[(remaining > _NEAR_MODE) & (reach[rows] > 1e-9)]
        return u, t

    def integrate(self, u: Floats, t: Floats, order: int) -> Floats:
        """About the mode: ln ∫ e^−cost, and the means of the log map's two parts and of d²."""
        nodes, weights = np.polynomial.hermite_e.hermegauss(order)
        weights = np.log(weights) + nodes**2 / 2
        _, _, of_a, slope, of_b = self.newton(u, t)
        a = nodes.repeat(order)[:, None] / np.sqrt(of_a)
        b = np.tile(nodes, order)[:, None] / np.sqrt(of_b) + slope * a
        u, t = u * np.exp(-b) + a, t + b
        x, y = self.place(u, t)
        length, cosine, sine = log_polar(_CENTRE, pair(SQRT2 * x, y))
        logs = np.add.outer(weights, weights).reshape(-1, 1) - self._cost(u, t, length)
        peak = logs.max(axis=0)
        mass = np.exp(logs - peak)
        total = mass.sum(axis=0)
        mass *= length / total
        means = [(mass * part).sum(axis=0) for part in (cosine, sine, length)]
        return np.stack([peak + np.log(total / np.sqrt(of_a) / np.sqrt(of_b)), *means])


def marginal(points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike) -> Marginal:
    """What G(centre, γ) makes of populations of `sizes` measurements. The arguments broadcast."""
    every = _Posteriors.of(points, sizes, centre, gamma)
    u, t = every.mode()
    results = np.empty((4, len(u)))
    tiers = np.digitize(every.n, list(_ORDERS)) - 1
    for tier, order in enumerate(_ORDERS.values()):
        members = np.flatnonzero(tiers == tier)
        for start in range(0, len(members), _CHUNK):
            rows = members[start : start + _CHUNK]
            results[:, rows] = every.take(rows).integrate(u[rows], t[rows], order)
    log_integral, across, up, mean_square = results.reshape(
        4, *_shape(points, sizes, centre, gamma)
    )
    constant = _log_sampling_normaliser(sizes) + radial.log_normaliser(gamma)
    return Marginal(log_integral - constant, pair(across, up), mean_square)


def posterior_mode(points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike) -> Floats:
    """Each population's likeliest true point, which lies towards the centre from its own."""
    every = _Posteriors.of(points, sizes, centre, gamma)
    x, y = (v.reshape(_shape(points, sizes, centre, gamma)) for v in every.place(*every.mode()))
    return pair(centre[..., 0] + SQRT2 * x * centre[..., 1], y * centre[..., 1])


def _shape(points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike) -> tuple[int, ...]:
    return np.broadcast_shapes(points.shape[:-1], sizes.shape, centre.shape[:-1], np.shape(gamma))


def _log_sampling_normaliser(n: Floats) -> Floats:
    """ln of the likelihood's integral over all the points that n measurements could have."""
    half = (n - 1) / 2
    return np.asarray(0.5 * np.log(np.pi / (4 * n)) + gammaln(half) + half * np.log(2 / n) + n / 2)
