"""How surprising a plane vector is, given a normal sample of unknown mean and covariance.

Vectors have shape (populations, bands, 2), and each band is judged on its own.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.halfplane.gaussian import NO_SPREAD

# Fewer vectors than this say too little of a shape, and are taken to scatter in a circle.
_FEWEST_FOR_A_SHAPE = 6
# Keeps a sample that lies on a line from ruling out everything beside it.
_ROUNDNESS = 1e-3
# A borrowed variance is trusted as if it came from this many vectors.
_BORROWED_COUNT = 3
_CORE_SHARE = 0.75
# The chance that a sample without outliers loses a vector, if its core were a fair sample.
_FALSE_TRIM = 0.002
_MOST_ROUNDS = 10


@dataclass(frozen=True)
class Sample:
    count: Floats
    mean: Floats
    #: The sums of the deviations' products (xx, xy, yy), along the last axis.
    scatter: Floats

    @classmethod
    def of(cls, vectors: Floats, kept: Mask) -> Self:
        count = kept.sum(axis=0).astype(np.float64)
        mean = (vectors * kept[..., None]).sum(axis=0) / count[:, None]
        return cls(count, mean, (_products(vectors - mean) * kept[..., None]).sum(axis=0))

    def without(self, vectors: Floats, kept: Mask) -> Self:
        """For each of its own vectors, the sample of the others."""
        removed = (kept & (self.count > 1))[..., None]
        count, deviations = self.count[:, None] - removed, (vectors - self.mean) * removed
        scatter = self.scatter - _products(deviations) * self.count[:, None] / count
        return type(self)(
            count[..., 0], self.mean - deviations / count, scatter * (count > 1)[..., :1]
        )

    def p_values(self, vectors: Floats, borrowed_variance: Floats | float = np.inf) -> Floats:
        """Hotelling's exact predictive law, which in a plane has a closed form."""
        xx, xy, yy = np.moveaxis(self.scatter, -1, 0)
        x, y = np.moveaxis(vectors - self.mean, -1, 0)
        varies = xx + yy > NO_SPREAD * self.count
        trace = np.where(varies, xx + yy, 1.0)
        xx, xy, yy = xx / trace + _ROUNDNESS, xy / trace, yy / trace + _ROUNDNESS
        shaped = varies & (self.count >= _FEWEST_FOR_A_SHAPE)
        oval = (yy * x * x - 2 * xy * x * y + xx * y * y) / np.maximum(
            xx * yy - xy * xy, _ROUNDNESS
        )
        freedom = np.where(varies, self.count, _BORROWED_COUNT) - 1
        total = np.where(varies, trace, 2 * freedom * borrowed_variance)
        ratio = np.where(shaped, oval, x * x + y * y) / total * self.count / (self.count + 1)
        power = np.where(shaped, (freedom - 1) / 2, freedom)
        return np.asarray((1 + np.maximum(ratio, 0)) ** -power)


def without_outliers(vectors: Floats) -> Mask:
    """Grow the sample from its central three quarters, where no outlier can hide another."""
    away = np.linalg.norm(vectors - np.median(vectors, axis=0), axis=-1)
    kept: Mask = away <= np.quantile(away, _CORE_SHARE, axis=0, method="inverted_cdf")
    for _ in range(_MOST_ROUNDS):
        grown = kept | (Sample.of(vectors, kept).p_values(vectors) > _FALSE_TRIM / away.size)
        if (grown == kept).all():
            break
        kept = grown
    return kept


def _products(vectors: Floats) -> Floats:
    return vectors[..., [0, 0, 1]] * vectors[..., [0, 1, 1]]
