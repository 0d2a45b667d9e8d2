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
_BLOCK = 1 << 14


class Serial(NamedTuple):
    #: Each population's sample autocorrelation at lag 1.
    correlation: Floats
    #: Whether its values only rise or only fall.
    monotone: Mask


def serial(values: Floats, owners: Indices, mean: Floats) -> Serial:
    """Of values that stand in order, population after population; NaN is skipped."""
    if not (known := ~np.isnan(values)).all():
        values, owners = values[known], owners[known]
    monotone = np.ones(len(mean), dtype=bool)
    if not len(values):
        return Serial(np.zeros(len(mean)), monotone)
    inside = owners[1:] == owners[:-1]
    starts = np.r_[0, np.flatnonzero(~inside) + 1]
    rises, falls = (
        np.logical_or.reduceat(np.r_[inside & step, False], starts)
        for step in (values[1:] > values[:-1], values[1:] < values[:-1])
    )
    # In blocks: fresh memory for ten million rows costs more than the arithmetic.
    squares, lagged = np.zeros((2, len(mean)))
    for low in range(0, len(values), _BLOCK):
        mine = owners[low : low + _BLOCK + 1]
        residuals = values[low : low + _BLOCK + 1] - mean[mine]
        products = residuals[1:] * residuals[:-1] * inside[low : low + _BLOCK]
        span, local = slice(mine[0], mine[-1] + 1), mine - mine[0]
        count = local[-1] + 1
        squares[span] += np.bincount(local[:_BLOCK], residuals[:_BLOCK] ** 2, count)
        lagged[span] += np.bincount(local[1:], products, count)
    correlation = lagged / np.where(squares > 0, squares, 1)
    monotone[owners[starts]] = ~(rises & falls)
    return Serial(correlation, monotone)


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
