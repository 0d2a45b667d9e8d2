"""The logarithm of Γ and its relatives, for arguments from 0 upwards."""

import math

from raolab.viz.site.standins.elementwise import Numbers, either, log, log1p, mapped, where

HALF_LOG_TAU = math.log(math.tau) / 2
#: The Bernoulli numbers B₂ to B₁₄. From `_FAR` on, they give the asymptotic series every digit.
_BERNOULLI = (1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730, 7 / 6)
_FAR = 10
_OF_DIGAMMA = [b / (2 * k) for k, b in enumerate(_BERNOULLI, 1)]
_OF_STIRLING = [b / (2 * k * (2 * k - 1)) for k, b in enumerate(_BERNOULLI, 1)]


def _log_gamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (ValueError, OverflowError):
        return math.inf


log_gamma = mapped(_log_gamma)


def _series(coefficients: list[float] | tuple[float, ...], x: Numbers) -> Numbers:
    """∑ c_k / x^2k, for k from 1."""
    total, inverse = 0.0, 1 / (x * x)
    for coefficient in reversed(coefficients):
        total = (total + coefficient) * inverse
    return total


def digamma(x: Numbers) -> Numbers:
    far = x + _FAR
    total = log(far) - 0.5 / far - _series(_OF_DIGAMMA, far)
    for k in range(_FAR):
        total -= 1 / (x + k)
    return where(x >= 0, total, math.nan)


def trigamma(x: Numbers) -> Numbers:
    far = x + _FAR
    total = (1 + 0.5 / far + _series(_BERNOULLI, far)) / far
    for k in range(_FAR):
        near = x + k
        total += 1 / (near * near)
    return total


def stirling_error(x: Numbers) -> Numbers:
    """What ln Γ(x) has beyond (x − ½)·ln x − x + ½·ln 2π."""
    return either(x < _FAR, _by_difference, _by_series, x)


def _by_difference(x: Numbers) -> Numbers:
    return log_gamma(x) - (x - 0.5) * log(x) + x - HALF_LOG_TAU


def _by_series(x: Numbers) -> Numbers:
    return x * _series(_OF_STIRLING, x)


def log_beta(a: Numbers, b: Numbers) -> Numbers:
    return either(a + b < 200, _small_log_beta, _large_log_beta, a, b)


def _small_log_beta(a: Numbers, b: Numbers) -> Numbers:
    return log_gamma(a) + log_gamma(b) - log_gamma(a + b)


def _large_log_beta(a: Numbers, b: Numbers) -> Numbers:
    """The large terms of the three ln Γ are cancelled by hand."""
    errors = stirling_error(a) + stirling_error(b) - stirling_error(a + b)
    powers = (a - 0.5) * log1p(b / a) + (b - 0.5) * log1p(a / b)
    return HALF_LOG_TAU - log(a + b) / 2 - powers + errors
