"""The exact marginal likelihood of a small population under G: ∫ p(point | z)·G(z) dA.

A candidate z for the true distribution is held as t = ln(σ/sd) and u = (μ − mean)/(√2·σ), in
which dA = du dt and the log-likelihood is −n·(t + ½e⁻²ᵗ + u²). Steps and quadrature nodes (a, b)
lead from there to (u·e⁻ᵇ + a, t + b), which keeps areas and is orthonormal at any distance.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaln

from raolab.core.arrays import Floats, Indices, row_blocks
from raolab.core.geometry import radial
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import SQRT2, exp_map, log_polar, pair
from raolab.core.steps import Steps, finish

# Gauss–Hermite nodes an axis, by the least n that they serve: larger n is closer to normal.
_ORDERS = {0: 7, 5: 5, 20: 3}
# The quadrature forgives a centre that misses the mode by this squared share of the width.
_NEAR_MODE = 0.01
_MAX_STEPS = 200
_CENTRE = np.array([0.0, 1.0])

# The search ends with a step shorter than this many standard errors.
_LAST_STEP = 0.05
_MAX_SCORING_STEPS = 40
# Where the plain likelihood peaks at γ = 0, γ stops at this share of the sampling noise.
_LEAST_GAMMA = 0.01


@dataclass(frozen=True)
class Marginal:
    #: The log density of the population's point, with respect to hyperbolic area.
    log_density: Floats
    #: The posterior means of log(centre, z) and of d²(centre, z).
    mean_log_map: Floats
    mean_square: Floats


@dataclass(frozen=True)
class _Posteriors:
    """Populations in a flat list, each in the unit and origin that put its G at (0, 1)."""

    x: Floats
    y: Floats
    n: Floats
    gamma: Floats

    @classmethod
    def of(
        cls, points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike
    ) -> tuple[Self, tuple[int, ...]]:
        """The list, and the shape to which the arguments broadcast."""
        x = (points[..., 0] - centre[..., 0]) / (SQRT2 * centre[..., 1])
        parts = np.broadcast_arrays(x, points[..., 1] / centre[..., 1], sizes, gamma)
        return cls(*(part.ravel() for part in parts)), parts[0].shape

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
        for _ in range(_MAX_STEPS):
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
        across, up, weights = _grid(order)
        _, _, of_a, slope, of_b = self.newton(u, t)
        a = across / np.sqrt(of_a)
        b = up / np.sqrt(of_b) + slope * a
        u, t = u * np.exp(-b) + a, t + b
        x, y = self.place(u, t)
        length, cosine, sine = log_polar(_CENTRE, pair(SQRT2 * x, y))
        logs = weights - self._cost(u, t, length)
        peak = logs.max(axis=0)
        mass = np.exp(logs - peak)
        total = mass.sum(axis=0)
        mass *= length / total
        means = [(mass * part).sum(axis=0) for part in (cosine, sine, length)]
        return np.stack([peak + np.log(total / np.sqrt(of_a) / np.sqrt(of_b)), *means])


@cache
def _grid(order: int) -> tuple[Floats, Floats, Floats]:
    """The two coordinates of a square of Gauss–Hermite nodes and their log weights, as columns."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(order)
    logs, (first, second) = np.log(weights) + nodes**2 / 2, np.indices((order, order))
    first, second = first.reshape(-1, 1), second.reshape(-1, 1)
    return nodes[first], nodes[second], logs[first] + logs[second]


def marginal(points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike) -> Marginal:
    """The marginal likelihood under G(centre, γ) of points from `sizes` values. All broadcast."""
    return finish(_marginal_steps(points, sizes, centre, gamma))


def _marginal_steps(
    points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike
) -> Steps[Marginal]:
    every, shape = _Posteriors.of(points, sizes, centre, gamma)
    results = np.empty((4, len(every.n)))
    tiers = np.digitize(every.n, list(_ORDERS)) - 1
    for tier, order in enumerate(_ORDERS.values()):
        members = np.flatnonzero(tiers == tier)
        for block in row_blocks(len(members), order):
            some = every.take(members[block])
            results[:, members[block]] = some.integrate(*some.mode(), order)
            yield None
    log_integral, across, up, mean_square = results.reshape(4, *shape)
    constant = _log_sampling_normaliser(sizes) + radial.log_normaliser(gamma)
    return Marginal(log_integral - constant, pair(across, up), mean_square)


def posterior_mode(points: Floats, sizes: Floats, centre: Floats, gamma: ArrayLike) -> Floats:
    """Each population's likeliest true point, which lies towards the centre from its own."""
    every, shape = _Posteriors.of(points, sizes, centre, gamma)
    x, y = (v.reshape(shape) for v in every.place(*every.mode()))
    return pair(centre[..., 0] + SQRT2 * x * centre[..., 1], y * centre[..., 1])


def _log_sampling_normaliser(n: Floats) -> Floats:
    """ln of the likelihood's integral over all the points that n measurements could have."""
    half = (n - 1) / 2
    return np.asarray(0.5 * np.log(np.pi / (4 * n)) + gammaln(half) + half * np.log(2 / n) + n / 2)


@dataclass(frozen=True)
class MarginalFit:
    #: For each class and band.
    centres: Floats
    gammas: Floats
    #: The mean d² that sampling adds to a typical population of the class.
    noise: Floats


def without_noise(excess: Floats, noise: Floats, counts: Floats | Indices) -> Floats:
    """The likeliest dispersion under a prior ∝ γ: above 0, even where `excess` is not.

    `excess` is the mean d² of `counts` populations less their `noise`. In a flat plane this
    solves δ − (δ + noise)²/(2·counts·δ) = excess.
    """
    middle, lead = noise + counts * excess, 2 * counts - 1
    larger = np.abs(middle) + np.sqrt(middle**2 + lead * noise**2)
    return np.asarray(np.where(middle >= 0, larger / lead, noise**2 / larger))


def excess_over_noise(dispersions: Floats, noise: Floats, counts: Floats | Indices) -> Floats:
    """The inverse of `without_noise`."""
    return np.asarray(dispersions - (dispersions + noise) ** 2 / (2 * counts * dispersions))


def marginal_fit_steps(
    points: Floats,
    labels: Indices,
    sizes: Floats,
    *,
    penalised: bool = True,
    weights: Floats | None = None,
) -> Steps[MarginalFit]:
    """Fit G by the marginal likelihood, which does not count sampling noise as dispersion.

    This is Fisher scoring for every class and band at once; points are (populations, bands, 2).
    If `penalised`, it maximises the likelihood times γ, which cannot peak at γ = 0.
    """
    order = np.argsort(labels, kind="stable")
    weights = np.ones(sizes.shape) if weights is None else weights[order]
    grouped, sizes = FrechetMean(points[order], weights, labels[order]), sizes[order]
    counts = np.add.reduceat(weights, grouped.starts)
    each_noise = 1 / (sizes - 0.5)
    noise = grouped.mean(each_noise)
    least = _LEAST_GAMMA / np.sqrt(grouped.mean(sizes))

    def scoring_step(centres: Floats, gammas: Floats) -> Steps[tuple[Floats, Floats, Floats]]:
        """The objective, the step in (centre, ln γ), and that step in standard errors."""
        found = yield from _marginal_steps(
            grouped.points, sizes, grouped.per_point(centres), grouped.per_point(gammas)
        )
        square, expected = gammas**2, radial.mean_square_distance(gammas)
        signal = 1 / (1 + each_noise / grouped.per_point(2 * square))
        of_centre = counts * grouped.mean(signal) * expected / (2 * square**2)
        of_gamma = counts * grouped.mean(signal**2) * 2 * (expected / square + square)
        ascent = pair(*map(grouped.mean, np.moveaxis(found.mean_log_map, -1, 0)))
        move = ascent * (counts / square / of_centre)[..., None]
        slope = counts * (grouped.mean(found.mean_square) - expected) / square
        # Where noise outweighs γ the likelihood is a function of γ², and so curves by its slope.
        of_gamma = of_gamma + 2 * np.maximum(-slope, 0) * (1 - grouped.mean(signal))
        widen = np.maximum((slope + penalised) / of_gamma, np.log(least / gammas))
        errors = np.sqrt(of_centre * (move**2).sum(axis=-1) + of_gamma * widen**2)
        step = np.concatenate([move, widen[..., None]], axis=-1)
        step /= np.maximum(np.linalg.norm(step, axis=-1, keepdims=True), 1)
        return counts * grouped.mean(found.log_density) + penalised * np.log(gammas), step, errors

    centres, mean_squares = grouped.centre_of_mass()
    # The standard deviation of a small sample runs low.
    centres = pair(centres[..., 0], centres[..., 1] * np.exp(noise))
    gammas = radial.gamma_from_mean_square(without_noise(mean_squares - noise, noise, counts))
    height, step, errors = yield from scoring_step(centres, gammas)
    share = np.ones(gammas.shape)
    for _ in range(_MAX_SCORING_STEPS):
        share[share * errors < _LAST_STEP] = 0
        if not share.any():
            break
        trial = exp_map(centres, share[..., None] * step[..., :2])
        widened = gammas * np.exp(share * step[..., 2])
        offered = trial, widened, *(yield from scoring_step(trial, widened))
        rose = offered[2] > height
        for values, new in zip((centres, gammas, height, step, errors), offered, strict=True):
            values[rose] = new[rose]
        share[~rose] /= 2
    # Large populations say more about γ, so they count for more in the typical noise.
    dispersions = radial.mean_square_distance(gammas)
    precision = (grouped.per_point(dispersions) + each_noise) ** -2
    typical_noise = grouped.mean(precision * each_noise) / grouped.mean(precision)
    return MarginalFit(centres, gammas, typical_noise)
