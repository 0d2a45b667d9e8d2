"""Whether a population's measurements are too far from normal for its point to describe them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

_FEWEST = 8
# A departure must be this many standard errors, and as large as the limits below.
_SIGNIFICANT = 3.0
_SKEWED = 1.0  # an exponential law has 2
_HEAVY = 2.0  # excess kurtosis: Laplace's law has 3
_FLAT = -1.0  # a uniform law has −1.2
_LOPSIDED = 0.1  # the median's offset in the middle 90 %: an exponential law has 0.56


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
