"""The populations of a series, in coordinates whose noise hardly depends on where they are.

They are each channel's mean, ln sd, L-skewness and L-kurtosis, artanh r for each pair of channels,
and 2√share for each category. The last two are arc lengths of the Fisher–Rao metric, nearly or
exactly, and ln sd is one up to a factor.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.aspects import Aspect, Statistic, Statistics, row_statistics
from raolab.core.populations.samples import Samples
from raolab.core.populations.summaries import category_counts
from raolab.core.steps import Steps

_LARGEST_CORRELATION = 1 - 1e-6


@dataclass(frozen=True, eq=False)
class Periods:
    columns: tuple[Statistic, ...]
    #: Of shape (periods, columns): the statistics, and their coordinates. NaN is undefined.
    statistics: Floats
    values: Floats
    #: The same shape: the n behind each value, if it is known.
    sizes: Floats | None
    samples: Samples | None

    @classmethod
    def of_samples(cls, samples: Samples) -> Steps[Self]:
        found = yield from row_statistics(samples)
        counts, shares = [], dict[int, list[Floats]]()
        is_binary = np.ones(len(samples.channels), bool)
        for batch in samples.batches():
            rows, starts = batch.packed()
            is_binary &= ((rows == 0) | (rows == 1) | np.isnan(rows)).all(axis=1)
            counts.append(np.add.reduceat(~np.isnan(rows), starts, axis=1, dtype=float).T)
            for channel, names in samples.categories.items():
                own = category_counts(rows[channel], starts, len(names))
                n = own.sum(axis=1, keepdims=True)
                shares.setdefault(channel, []).append(own / np.where(n > 0, n, np.nan))
        # In a channel of 0 and 1, the level fixes the spread and the shape.
        for each, values in found.items():
            if each.aspect.kind in ("spread", "shape") and is_binary[each.aspect.channels[0]]:
                values[:] = np.nan
        for channel, names in samples.categories.items():
            own_shares = zip(names, np.vstack(shares[channel]).T, strict=True)
            found |= {Statistic(Aspect("shares", (channel,)), name): x for name, x in own_shares}
        return cls._of(found, np.vstack(counts), samples)

    @classmethod
    def of_points(cls, points: Floats, sizes: Floats | None) -> Self:
        """From (μ, σ) of shape (periods, bands, 2), and any sizes of shape (periods, bands)."""
        bands = range(points.shape[1])
        found = {Statistic(Aspect("level", (band,))): points[:, band, 0] for band in bands}
        found |= {Statistic(Aspect("spread", (band,))): points[:, band, 1] for band in bands}
        return cls._of(found, sizes, None)

    @classmethod
    def _of(cls, found: Statistics, sizes: Floats | None, samples: Samples | None) -> Self:
        values = np.column_stack([_coordinate(each.aspect, x) for each, x in found.items()])
        if sizes is not None:
            fewest = [sizes[:, each.aspect.channels].min(axis=1) for each in found]
            sizes = np.maximum(np.column_stack(fewest), 1)
        return cls(tuple(found), np.column_stack(list(found.values())), values, sizes, samples)

    def __len__(self) -> int:
        return len(self.values)

    def typical(self, column: int, periods: range | Indices) -> float:
        """A statistic's mean over some periods, in which the larger ones count for more."""
        weights = 1.0 if self.sizes is None else self.sizes[periods, column]
        return float(mean_of(self.statistics[periods, column], weights))


def mean_of(values: Floats, weights: Floats | float = 1.0) -> Floats:
    """Each column's weighted mean, without its NaN. It is NaN where there is nothing else."""
    weights = np.where(np.isnan(values), 0, weights)
    total = weights.sum(axis=0)
    shares = weights / np.where(total > 0, total, np.nan)
    return np.asarray((np.nan_to_num(values) * shares).sum(axis=0))


def _coordinate(aspect: Aspect, values: Floats) -> Floats:
    if aspect.kind == "spread":
        # Equal values get half the least sd of the first others, which later periods cannot move.
        others = values[values > 0][:30]
        return np.log(np.where(values == 0, others.min() / 2 if len(others) else np.nan, values))
    if aspect.kind == "correlation":
        return np.asarray(np.arctanh(values.clip(-_LARGEST_CORRELATION, _LARGEST_CORRELATION)))
    return 2 * np.sqrt(values) if aspect.kind == "shares" else values
