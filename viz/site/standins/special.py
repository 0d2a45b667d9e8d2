"""Stands in for scipy.special. Shapes, and the arguments of ψ and ζ, must be above 0."""

import math

import numpy as np
from numpy.typing import ArrayLike

from raolab.viz.site.standins import gamma
from raolab.viz.site.standins.elementwise import Numbers, elementwise, exp, log, log1p, mapped
from raolab.viz.site.standins.tails import (
    beta_law,
    gamma_law,
    inverse,
    log_share,
    normal_quantile,
    tail,
)

_LOWER, _UPPER = -1.0, 1.0
_ROOT_HALF = math.sqrt(0.5)
_erfc, _trigamma = mapped(math.erfc), elementwise(gamma.trigamma)

erf = elementwise(mapped(math.erf))
ndtr = elementwise(lambda x: _erfc(-_ROOT_HALF * x) / 2)
ndtri = elementwise(normal_quantile)

gammaln = elementwise(gamma.log_gamma)
betaln = elementwise(gamma.log_beta)
psi = digamma = elementwise(gamma.digamma)

gammainc = elementwise(lambda a, x: tail(gamma_law, _LOWER, log(x / a), a))
gammaincc = elementwise(lambda a, x: tail(gamma_law, _UPPER, log(x / a), a))
gammaincinv = elementwise(lambda a, mass: a * exp(inverse(gamma_law, _LOWER, mass, a)))
gammainccinv = elementwise(lambda a, mass: a * exp(inverse(gamma_law, _UPPER, mass, a)))
chdtri = elementwise(lambda n, mass: n * exp(inverse(gamma_law, _UPPER, mass, n / 2)))

betainc = elementwise(lambda a, b, x: tail(beta_law, _LOWER, log(x) - log1p(-x), a, b))
betaincinv = elementwise(lambda a, b, mass: exp(log_share(inverse(beta_law, _LOWER, mass, a, b))))
fdtr = elementwise(lambda m, n, x: tail(beta_law, _LOWER, log(m / n * x), m / 2, n / 2))
fdtrc = elementwise(lambda m, n, x: tail(beta_law, _UPPER, log(m / n * x), m / 2, n / 2))
fdtri = elementwise(lambda m, n, mass: n / m * exp(inverse(beta_law, _LOWER, mass, m / 2, n / 2)))


def pdtrc(count: ArrayLike, mean: ArrayLike) -> Numbers:
    return gammainc(np.floor(count) + 1, mean)


def zeta(power: float, x: ArrayLike) -> Numbers:
    if power != 2:
        raise NotImplementedError("The stand-in has only ζ(2, x).")
    return _trigamma(x)


def polygamma(order: int, x: ArrayLike) -> Numbers:
    return zeta(order + 1, x)


@np.errstate(all="ignore")
def expit(x: Numbers) -> Numbers:
    return 1 / (1 + np.exp(np.negative(x)))


@np.errstate(all="ignore")
def logit(share: ArrayLike) -> Numbers:
    x = np.asarray(share, np.float64)
    return np.where(abs(x - 0.5) < 0.2, 2 * np.arctanh(2 * x - 1), np.log(x / (1 - x)))[()]


@np.errstate(all="ignore")
def xlogy(x: Numbers, y: Numbers) -> Numbers:
    return np.where(np.equal(x, 0) & ~np.isnan(y), 0.0, x * np.log(y))[()]


@np.errstate(all="ignore")
def rel_entr(first: ArrayLike, second: ArrayLike) -> Numbers:
    x, y = np.asarray(first, np.float64), np.asarray(second, np.float64)
    logs = np.where(abs(x - y) < y / 2, np.log1p((x - y) / y), np.log(x / y))
    cases = [np.isnan(x) | np.isnan(y), (x > 0) & (y > 0), (x == 0) & (y >= 0)]
    return np.select(cases, [np.nan, x * logs, 0.0], np.inf)[()]


def softmax(x: Numbers, axis: int | None = None) -> Numbers:
    weights = np.exp(x - np.max(x, axis, keepdims=True))
    return weights / weights.sum(axis, keepdims=True)


def _peak(x: Numbers, axis: int | None) -> Numbers:
    peak = np.max(x, axis, keepdims=True)
    return np.where(np.isfinite(peak), peak, 0.0)


@np.errstate(all="ignore")
def log_softmax(x: Numbers, axis: int | None = None) -> Numbers:
    lowered = x - _peak(x, axis)
    return lowered - np.log(np.exp(lowered).sum(axis, keepdims=True))


@np.errstate(all="ignore")
def logsumexp(a: Numbers, axis: int | None = None, b: Numbers = None) -> Numbers:
    """The weights `b` must not be negative."""
    x = a if b is None else np.where(np.equal(b, 0), -np.inf, a + np.log(b))
    peak = _peak(x, axis)
    return (np.log(np.exp(x - peak).sum(axis, keepdims=True)) + peak).squeeze(axis)[()]
