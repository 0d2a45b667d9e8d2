"""The tails of the gamma and the beta law, and their inverses.

A gamma variable x of shape a is held as t = ln(x/a), and a beta variable as its log odds t. Both
densities are then log-concave on the whole line, so one iteration inverts every tail. A `side` is
−1.0 for the lower tail and 1.0 for the upper.
"""

import math
from collections.abc import Callable
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from raolab.core.geometry.quadrature import gauss
from raolab.viz.site.standins.elementwise import (
    Numbers,
    anywhere,
    either,
    exp,
    expm1,
    log,
    log1p,
    mapped,
    sqrt,
    undefined,
    where,
)
from raolab.viz.site.standins.gamma import HALF_LOG_TAU, log_gamma, stirling_error

#: From a side, t and the shapes: the log tail, the log density, and the slope of that.
Law: TypeAlias = Callable[..., tuple[Numbers, Numbers, Numbers]]

_PRECISION, _MAX_TERMS = 1e-15, 100_000
# Series need some √a terms, so beyond this shape a quadrature is quicker.
_LARGE_SHAPE = 100
# After a step of Halley's that is this short, the error is about its cube.
_LAST_STEP, _MAX_STEPS = 2e-5, 60
_NORMAL = NormalDist()


def _normal_quantile(mass: float) -> float:
    if 0 < mass < 1:
        return _NORMAL.inv_cdf(mass)
    return {0.0: -math.inf, 1.0: math.inf}.get(mass, math.nan)


normal_quantile = mapped(_normal_quantile)


def _fall(t: Numbers) -> Numbers:
    return expm1(t) - t


def _on_side(log_tail: Numbers, is_wanted: Numbers) -> Numbers:
    return either(is_wanted, lambda x: x, lambda x: log(-expm1(x)), log_tail)


def gamma_law(side: Numbers, t: Numbers, a: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    x = a * exp(t)
    density = log(a) / 2 - HALF_LOG_TAU - stirling_error(a) - a * _fall(t)
    own_side = where(x < where(a < _LARGE_SHAPE, a + 2, a), -1.0, 1.0)
    ratio = either(a < _LARGE_SHAPE, _gamma_by_terms, _gamma_by_quadrature, own_side, t, a, x)
    return _on_side(density + log(ratio), own_side == side), density, a - x


def _gamma_by_terms(side: Numbers, _: Numbers, a: Numbers, x: Numbers) -> Numbers:
    """A tail over the density, as are the next three."""
    return either(side < 0, _gamma_series, _gamma_fraction, a, x)


def _gamma_series(a: Numbers, x: Numbers) -> Numbers:
    total = term = 1 / a
    while anywhere(term > _PRECISION * total):
        for _ in range(4):
            a = a + 1
            term = term * x / a
            total = total + term
    return total


def _gamma_fraction(a: Numbers, x: Numbers) -> Numbers:
    """Legendre's continued fraction, by Lentz's method."""
    base = x + 1 - a
    value, upper, lower = base, base, math.inf
    for k in range(1, _MAX_TERMS):
        part, base = k * (a - k), base + 2
        upper, lower = base + part / upper, base + part / lower
        value = value * (change := upper / lower)
        if not k % 4 and not anywhere(abs(change - 1) > _PRECISION):
            break
    return 1 / value


def _gamma_by_quadrature(side: Numbers, t: Numbers, a: Numbers, x: Numbers) -> Numbers:
    nodes, weights = gauss(40)
    # Over this length, a parabola with the log density's slope and curvature falls by 50.
    slope = a * expm1(t)
    length = 100 / (abs(slope) + sqrt(slope * slope + 100 * x))
    away = np.multiply.outer(nodes, side * length)
    ratio = length * (weights @ np.exp(-slope * away - x * _fall(away)))
    return float(ratio) if type(t) is float else ratio


def log_share(t: Numbers) -> Numbers:
    """ln x, from the log odds of x."""
    return where(t < 0, t, 0.0) - log1p(exp(-abs(t)))


def beta_law(side: Numbers, t: Numbers, a: Numbers, b: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    log_x, log_y = log_share(t), log_share(-t)
    x, y = exp(log_x), exp(log_y)
    errors = stirling_error(a + b) - stirling_error(a) - stirling_error(b)
    falls = a * _fall(log_x + log1p(b / a)) + b * _fall(log_y + log1p(a / b))
    density = log(a * b / (a + b)) / 2 - HALF_LOG_TAU + errors - falls
    low = x * (b + 1) < y * (a + 1)
    ratio = _beta_fraction(where(low, a, b), where(low, b, a), where(low, x, y))
    return _on_side(density + log(ratio), low == (side < 0)), density, a * y - b * x


def _beta_fraction(a: Numbers, b: Numbers, x: Numbers) -> Numbers:
    """The lower tail over the density, by Lentz's method."""
    value, upper, lower = a, 1.0, math.inf
    for k in range(_MAX_TERMS):
        middle = a + (2 * k + 1)
        odd = -(a + k) * (a + b + k) * x / ((a + 2 * k) * middle)
        even = (k + 1) * (b - (k + 1)) * x / (middle * (middle + 1))
        upper, lower = 1 + odd / upper, 1 + odd / lower
        change = upper / lower
        upper, lower = 1 + even / upper, 1 + even / lower
        value = value * (change := change * upper / lower)
        if not anywhere(abs(change - 1) > _PRECISION):
            break
    return 1 / value


def _are_sound(*shapes: Numbers) -> Numbers:
    sound = True
    for shape in shapes:
        sound = sound & (shape > 0) & (shape < math.inf)
    return sound


def tail(law: Law, side: float, t: Numbers, *shapes: Numbers) -> Numbers:
    def inside(t: Numbers, *shapes: Numbers) -> Numbers:
        return exp(law(side, t, *shapes)[0])

    def at_an_end(t: Numbers, *_: Numbers) -> Numbers:
        return where(side * t > 0, 0.0, where(side * t < 0, 1.0, math.nan))

    def anyhow(t: Numbers, *shapes: Numbers) -> Numbers:
        return either(abs(t) < math.inf, inside, at_an_end, t, *shapes)

    return either(_are_sound(*shapes), anyhow, undefined, t, *shapes)


def inverse(law: Law, side: float, mass: Numbers, *shapes: Numbers) -> Numbers:
    """The t beyond which a side has this mass."""

    def inside(mass: Numbers, *shapes: Numbers) -> Numbers:
        # Only the smaller tail has all its digits.
        sides, small = where(mass <= 0.5, side, -side), where(mass <= 0.5, mass, 1 - mass)
        guess = _gamma_guess if law is gamma_law else _beta_guess
        return _refine(law, _MAX_STEPS, guess(sides, small, *shapes), sides, log(small), *shapes)

    def at_an_end(mass: Numbers, *_: Numbers) -> Numbers:
        return -side * normal_quantile(mass)

    def anyhow(mass: Numbers, *shapes: Numbers) -> Numbers:
        return either((mass > 0) & (mass < 1), inside, at_an_end, mass, *shapes)

    return either(_are_sound(*shapes), anyhow, undefined, mass, *shapes)


def _gamma_guess(side: Numbers, mass: Numbers, a: Numbers) -> Numbers:
    """Wilson and Hilferty's, unless the series' first term shows that to be too low."""
    root = 1 - 1 / (9 * a) - side * normal_quantile(mass) / (3 * sqrt(a))
    least = (where(side < 0, log(mass), log1p(-mass)) + log_gamma(a + 1)) / a - log(a)
    cubed = 3 * log(where(root > 0, root, 1.0))
    return where((root > 0) & (cubed > least), cubed, least)


def _beta_guess(side: Numbers, mass: Numbers, a: Numbers, b: Numbers) -> Numbers:
    return log(a / b) - side * normal_quantile(mass) * sqrt(1 / a + 1 / b)


def _refine(
    law: Law, steps: int, t: Numbers, side: Numbers, target: Numbers, *shapes: Numbers
) -> Numbers:
    """Halley's method on the log tail. Each value leaves as soon as it has converged."""
    log_tail, density, slope = law(side, t, *shapes)
    excess, rate = log_tail - target, -side * exp(density - log_tail)
    step = -excess / rate
    bend = step * (slope - rate) / 2
    t = t + step / (1 + where(abs(bend) < 0.5, bend, 0.0))
    goes_on = ((abs(step) > _LAST_STEP) | (abs(excess) > _LAST_STEP)) & (steps > 0)

    def again(*rest: Numbers) -> Numbers:
        return _refine(law, steps - 1, *rest)

    return either(goes_on, again, lambda t, *_: t, t, side, target, *shapes)
