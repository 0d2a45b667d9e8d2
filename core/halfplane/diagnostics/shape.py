"""Whether the measurements of a population, or of a whole band, are far from normal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from raolab.core.arrays import Floats, Mask
from raolab.core.halfplane.population_set import PopulationSet
from raolab.core.halfplane.populations import moments

_FEWEST = 8
# A departure must be this many standard errors, and as large as the limits below.
_SIGNIFICANT = 3.0
_SKEWED = 1.0  # an exponential law has 2
_HEAVY = 2.0  # excess kurtosis: Laplace's law has 3
_FLAT = -1.0  # a uniform law has −1.2
_LOPSIDED = 0.1  # the median's offset in the middle 90 %: an exponential law has 0.56
# A band's shape is judged from a sample of its populations, and the first rows of each.
_MAX_POINTS = 1500
_LEAST_SAMPLED = 30
_MAX_ROWS = 500
# Fewer rows than this, after three a population, could hide a heavy tail.
_FEWEST_POOLED = 200


@dataclass(frozen=True)
class Normality:
    #: Such as "skewed to the right"; empty unless the values are far from normal.
    reason: str = ""

    @property
    def far(self) -> bool:
        return bool(self.reason)


def normality(values: ArrayLike, effective_size: float | None = None) -> Normality:
    """Flag a skewness or kurtosis that is both significant and large."""
    sample = np.asarray(values, dtype=np.float64).ravel()
    sample = sample[np.isfinite(sample)]
    if len(sample) < _FEWEST or np.ptp(sample) == 0:
        return Normality()
    sample = (sample - np.median(sample)) / np.ptp(sample)
    needed = _SIGNIFICANT * np.sqrt(max(len(sample) / (effective_size or len(sample)), 1))
    skewness, kurtosis = stats.skew(sample), stats.kurtosis(sample)
    skewed = abs(skewness) > _SKEWED and abs(stats.skewtest(sample).statistic) > needed
    tailed = len(sample) >= 20 and abs(stats.kurtosistest(sample).statistic) > needed
    heavy = tailed and kurtosis > _HEAVY
    # Heavy tails throw the skewness either way, so then the bulk must lean too.
    low, high = np.quantile(sample, [0.05, 0.95])
    leans = np.sign(skewness) * (high + low) > _LOPSIDED * (high - low)
    if skewed and (leans or not heavy):
        return Normality(f"skewed to the {'right' if skewness > 0 else 'left'}")
    if heavy:
        return Normality("heavy-tailed")
    return Normality("flat or two-peaked" if tailed and kurtosis < _FLAT else "")


def heavy_bands(populations: PopulationSet) -> Mask | None:
    """For each band, whether its rows are skewed or heavy-tailed; None if too few are known."""
    read, bands = populations.measurements, len(populations.bands)
    if read is None:
        return None
    some = np.random.default_rng(0).permutation(len(populations))
    some = some[: max(_MAX_POINTS // bands, _LEAST_SAMPLED)]
    heavy = np.zeros(bands, bool)
    for band in range(bands):
        samples = [read(int(index), band)[:_MAX_ROWS] for index in some]
        samples = [sample for sample in samples if len(sample) > 3 and np.ptp(sample) > 0]
        if sum(len(sample) - 3 for sample in samples) < _FEWEST_POOLED:
            return None
        skewness, kurtosis = _shape_scores(samples)
        # No one population may decide, since it may be the very misfit that is sought.
        pooled = np.clip([skewness, kurtosis], -_SIGNIFICANT, _SIGNIFICANT).sum(axis=1)
        heavy[band] = max(abs(pooled[0]), pooled[1]) > _SIGNIFICANT * np.sqrt(len(samples))
    return heavy


def _shape_scores(samples: list[Floats]) -> tuple[Floats, Floats]:
    """Each sample's skewness and kurtosis, in exact standard errors from a normal sample's."""
    values, lengths = np.concatenate(samples), np.array(list(map(len, samples)))
    starts = np.cumsum(lengths) - lengths
    mean, sd, n = moments(values, starts)
    standard = (values - mean.repeat(lengths)) / np.where(sd > 0, sd, 1).repeat(lengths)
    squares = standard * standard
    skewness = np.add.reduceat(squares * standard, starts) / n
    excess = np.add.reduceat(squares * squares, starts) / n - 3 * (n - 1) / (n + 1)
    return (
        skewness / np.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))),
        excess / np.sqrt(24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))),
    )
