"""How many independent values a run of correlated ones is worth."""

from functools import cache
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask

_RHOS = np.r_[np.arange(0, 0.9, 0.1), 0.9, 0.95, 0.99]
# Longer runs are not simulated: their bias falls as 1/n.
_LONGEST = 128
# Standard errors by which the correlation must exceed that of independent rows.
_EVIDENCE = 3.0


class Serial(NamedTuple):
    #: Each population's sample autocorrelation at lag 1.
    correlation: Floats
    #: Whether its values only rise or only fall.
    monotone: Mask


def serial(values: Floats, starts: Indices, mean: Floats) -> Serial:
    """Of the runs of values that begin at `starts`; NaN is skipped."""
    found = Serial(np.zeros(len(starts)), np.ones(len(starts), dtype=bool))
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
    found.correlation[filled] = lagged / np.where(squares > 0, squares, 1)
    rises, falls = (over_neighbours(way, np.logical_or, values) for way in (np.greater, np.less))
    found.monotone[filled] = ~np.logical_and(rises, falls)
    return found


def effective_sizes(sizes: Floats, correlations: Floats, monotone: Mask) -> Floats:
    """n over the inflation of an AR(1) point's sampling variance; arrays are (populations, bands).

    One correlation is pooled for each band. Rows sorted by some band's value have lost the order
    in which they were measured, and count in full.
    """
    telling = sizes >= 3
    if ((monotone & telling).sum(axis=0) > 0.9 * telling.sum(axis=0)).any():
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
    """For each of _RHOS, by simulation: series in 1/n are far off for runs of five."""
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
