"""Sampling noise: how far the point of n measurements falls from their true distribution.

Serially correlated measurements count as fewer independent ones, their effective size.
"""

from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import pair

# A standard deviation takes two values, however strongly they are correlated.
_FEWEST = 2.0
_NEGLIGIBLE_SHARE = 0.01
_MAX_PLOTTED = 300

_RHOS = np.r_[np.arange(0, 0.9, 0.1), 0.9, 0.95, 0.99]
# Longer runs are not simulated: their bias falls as 1/n.
_LONGEST = 128
# Standard errors by which the correlation must exceed that of independent rows.
_EVIDENCE = 3.0


def as_sizes(sizes: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Check numbers of independent measurements, and give each point of `shape` its own."""
    array = np.asarray(sizes, dtype=np.float64)
    if not (np.isfinite(array) & (array > 0)).all():
        raise InputError("A population's size n must be a finite number above 0.")
    try:
        return np.broadcast_to(np.maximum(array, _FEWEST), shape)
    except ValueError:
        raise InputError(f"Sizes must have the shape {shape}, not {array.shape}.") from None


def noise_matters(sizes: Floats, gamma: ArrayLike) -> Mask:
    """Whether a point's sampling variance, 1/2n an axis, is worth telling apart from γ²."""
    return np.asarray(0.5 / sizes >= _NEGLIGIBLE_SHARE * np.square(gamma))


def observe(points: Floats, sizes: ArrayLike, generator: np.random.Generator) -> Floats:
    """The point of n measurements drawn from each normal distribution."""
    mu, sigma = points[..., 0], points[..., 1]
    n = as_sizes(sizes, mu.shape)
    return pair(
        generator.normal(mu, sigma / np.sqrt(n)), sigma * np.sqrt(generator.chisquare(n - 1) / n)
    )


def plotted_ranks(count: int) -> Indices:
    """A Q–Q plot's ranks, from 1: evenly spaced in the bulk, and ever closer in the far tail."""
    if count <= _MAX_PLOTTED:
        return np.arange(1, count + 1)
    half = _MAX_PLOTTED // 2
    spaced = np.r_[np.linspace(1, count, half), count + 1 - np.geomspace(1, count, half)]
    return np.unique(spaced.round().astype(np.intp))


def autocorrelation(values: Floats, starts: Indices, mean: Floats) -> tuple[Floats, Mask]:
    """The lag-1 autocorrelation of each run of values, and whether they only rise or only fall.

    The runs begin at `starts`, and NaN is skipped.
    """
    correlation, monotone = np.zeros(len(starts)), np.ones(len(starts), dtype=bool)
    if len(holes := np.flatnonzero(np.isnan(values))):
        values, starts = np.delete(values, holes), starts - np.searchsorted(holes, starts)
    lengths = np.diff(starts, append=len(values))
    filled = lengths > 0

    def over_neighbours(join: np.ufunc, gather: np.ufunc, terms: Floats) -> Floats:
        pairs = np.insert(join(terms[1:], terms[:-1]), 0, 0)
        pairs[starts[filled]] = 0  # the value before belongs to another run
        return np.asarray(gather.reduceat(pairs, starts[filled]))

    residuals = values - mean.repeat(lengths)
    squares = np.add.reduceat(residuals**2, starts[filled])
    lagged = over_neighbours(np.multiply, np.add, residuals)
    correlation[filled] = lagged / np.where(squares > 0, squares, 1)
    rises, falls = (over_neighbours(way, np.logical_or, values) for way in (np.greater, np.less))
    monotone[filled] = ~np.logical_and(rises, falls)
    return correlation, monotone


def effective_sizes(sizes: Floats, correlations: Floats, monotone: Mask) -> Floats:
    """n over the inflation of an AR(1) point's sampling variance; arrays are (populations, bands).

    One correlation is pooled for each band. Rows sorted by some band's value have lost the order
    in which they were measured, and count in full.
    """
    long_enough = sizes >= 3
    if ((monotone & long_enough).sum(axis=0) > 0.9 * long_enough.sum(axis=0)).any():
        return sizes.copy()
    rho = np.array(
        [_pooled(n[n >= 3], r[n >= 3]) for n, r in zip(sizes.T, correlations.T, strict=True)]
    )
    # A point's two axes count alike, and the squares behind its σ correlate by ρ².
    inflation = (_inflation(rho, sizes) + _inflation(rho**2, sizes)) / 2
    return np.asarray(np.clip(sizes / inflation, np.minimum(sizes, 2), sizes))


def _inflation(rho: Floats, n: Floats) -> Floats:
    """How many times the variance of an AR(1) mean exceeds that of independent values."""
    return np.asarray((1 + rho) / (1 - rho) - 2 * rho * (1 - rho**n) / (n * (1 - rho) ** 2))


def _pooled(sizes: Floats, correlations: Floats) -> float:
    """The ρ at which runs of these sizes would show, on average, the correlation that they do."""
    if not len(sizes):
        return 0.0
    weights = (sizes - 2) / (sizes - 2).sum()
    # In any order of independent values, the sample correlation has mean -1/n.
    excess = weights @ (correlations + 1 / sizes)
    variance = weights**2 @ ((sizes - 2) ** 2 / (sizes**2 * (sizes - 1)))
    if excess < _EVIDENCE * np.sqrt(variance):
        return 0.0
    typical = np.quantile(sizes, np.arange(0.1, 1, 0.2), weights=weights, method="inverted_cdf")
    expected = np.mean([_expected_excess(int(n)) for n in typical], axis=0)
    return float(np.interp(excess, expected, _RHOS))


@cache
def _expected_excess(n: int) -> Floats:
    """The mean of (sample autocorrelation + 1/n) in runs of n values, for each of _RHOS.

    It is simulated, because series in 1/n are far off for runs of five.
    """
    if n > _LONGEST:
        return np.asarray(_RHOS + (_expected_excess(_LONGEST) - _RHOS) * _LONGEST / n)
    noise = np.random.default_rng(0).standard_normal((n, 40_000 // n, 1))
    runs = noise * np.sqrt(1 - _RHOS**2)
    runs[0] = noise[0]
    for step in range(1, n):
        runs[step] += _RHOS * runs[step - 1]
    runs -= runs.mean(axis=0)
    mean = ((runs[1:] * runs[:-1]).sum(axis=0) / (runs**2).sum(axis=0)).mean(axis=0)
    return np.asarray(mean - mean[0])
