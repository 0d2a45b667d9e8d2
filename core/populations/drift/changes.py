"""Change points: where a series of populations passes from one lasting regime to another.

Each coordinate is searched by itself. A regression tree on time, which is binary segmentation by
weighted least squares, proposes cuts. A penalised likelihood says how many of them are real. It is
discounted for AR(1) noise, so that a level that only wanders is no change.
Cuts of several coordinates that may be at the same place become one change.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices
from raolab.core.io.options import check_limit
from raolab.core.populations.drift.noise import sampling_noise
from raolab.core.populations.drift.periods import Periods
from raolab.core.steps import Steps, finish, part

#: A regime lasts at least so many periods. Shorter excursions are for the control chart.
MIN_REGIME = 3
MAX_PERIODS = 100_000
# What wanders more slowly than this, as a trend does, is reported as steps.
_MAX_AUTOCORRELATION = 0.5
# Such noise has twice the variance that its differences show. What is beyond this is steps.
_MAX_VARIANCE = 2.5
# The rest are gains of twice the log likelihood. A cut is proposed if it gains so much.
_PROPOSED = 5.0
# Any further cuts in a coordinate pay the first, plus 2 ln(coordinates), and each pays the second
# times ln(periods). These set the rate of false changes.
_ENTRY, _PER_CUT = 2.0, 1.5
# Skewed errors have a long tail, so their entry costs this much more.
_IF_SKEWED = 2.0
# A cut may move to another coordinate's if that loses less than this.
_SAME_PLACE = 12.0


@dataclass(frozen=True)
class Change:
    #: The first period of the new regime.
    start: int
    #: The coordinates that changed, by their numbers, the clearest first.
    columns: tuple[int, ...]


class _Penalty(NamedTuple):
    entry: float
    per_cut: float


@dataclass(frozen=True, eq=False)
class _Cut:
    column: int
    #: The periods at which it could stand, and its gain at each.
    places: Indices
    gains: Floats

    def gain_at(self, places: Indices | int) -> Floats:
        """A period at which the coordinate is undefined counts as the next one that has it."""
        at = np.searchsorted(self.places, places).clip(max=len(self.places) - 1)
        return np.where((places >= self.places[0]) & (places <= self.places[-1]), self.gains[at], 0)


def change_points(populations: Sequence[ArrayLike]) -> list[int]:
    """The index at which each new regime starts, in a sequence of populations in time order.

    It finds lasting changes of level, spread, shape, correlation and the shares of categories.

    Parameters
    ----------
    populations : sequence of arrays or DataFrames
        Each has shape (rows,) or (rows, bands). They may differ in size. NaN is a missing
        value, and a DataFrame's columns of text are categories.

    Returns
    -------
    list of int
        In ascending order, without 0. A regime lasts at least three populations.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> change_points([*rng.normal(1, 1, (30, 200)), *rng.exponential(1, (20, 200))])
    [30]
    """
    from raolab.core.io.frames import as_samples  # A browser's Python has no pandas.

    periods = finish(Periods.of_samples(as_samples(populations)[0]))
    return [change.start for change in finish(find_changes(periods))]


def find_changes(periods: Periods) -> Steps[list[Change]]:
    check_limit(len(periods), MAX_PERIODS, "periods in a series", "Choose longer periods.")
    if len(periods) < 2 * MIN_REGIME:
        return []
    noise = yield from part(sampling_noise(periods, np.arange(len(periods))), 0, 2)
    known = ~np.isnan(noise.values)
    columns = np.flatnonzero(known.sum(axis=0) >= 2 * MIN_REGIME)
    penalty = _Penalty(_ENTRY + 2 * np.log(max(len(columns), 1)), _PER_CUT * np.log(len(periods)))
    cuts = []
    for done, column in enumerate(columns.tolist()):
        yield 0.5 + 0.5 * done / len(columns)
        at = np.flatnonzero(known[:, column])
        own = noise.values[at, column], noise.variances[at, column]
        values, weights = _standardised(*own, is_skewed := noise.is_skewed(column))
        price = penalty._replace(entry=penalty.entry + _IF_SKEWED * is_skewed)
        edges = _pruned(values, weights, _proposed(values, weights), price)
        for first, last in zip(edges, edges[2:], strict=False):
            gains = _gains(values[first:last], weights[first:last])
            cuts.append(_Cut(column, at[first + MIN_REGIME : last - MIN_REGIME + 1], gains))
    return _joined(cuts)


def _standardised(values: Floats, sampling: Floats, is_skewed: bool) -> tuple[Floats, Floats]:
    """The values in units of their usual noise, with lone outliers drawn in, and their weights."""
    from scipy.ndimage import median_filter, uniform_filter1d

    # Successive differences measure the noise, and medians keep the few steps out of that.
    squares, expected = np.diff(values) ** 2 / 2, (sampling[1:] + sampling[:-1]) / 2
    between = max(np.median(squares / 0.455 - expected), 0)
    if np.median(squares) == 0:
        between = squares.mean() / 4
    unit = np.sqrt(between + np.median(sampling))
    values, sds = (values - np.median(values)) / unit, np.sqrt(between + sampling) / unit
    # One regime may be far noisier than another, as a level is once the spread has grown.
    smooth = median_filter(values, 2 * MIN_REGIME - 1, mode="mirror")
    local = uniform_filter1d(np.abs(values - smooth) / sds, 21) / 0.65
    # Skewed errors are calm on one side, as in a run of zeros, which must not count for more.
    sds *= np.maximum(local / local.clip(0.6, 1.3), 1 if is_skewed else 0.5)
    return smooth + (values - smooth).clip(-3 * sds, 3 * sds), sds**-2


def _proposed(values: Floats, weights: Floats) -> list[int]:
    """The edges of more segments than there are regimes."""
    from sklearn.tree import DecisionTreeRegressor

    times = np.arange(len(values))[:, None]
    tree = DecisionTreeRegressor(min_samples_leaf=MIN_REGIME, ccp_alpha=_PROPOSED / weights.sum())
    leaves = tree.fit(times, values, weights).apply(times)
    return [0, *(np.flatnonzero(np.diff(leaves)) + 1).tolist(), len(values)]


def _pruned(values: Floats, weights: Floats, edges: list[int], penalty: _Penalty) -> list[int]:
    """Drop the weakest cut until none is left, and return the edges with the last few that went."""
    count, roots = len(values), np.sqrt(weights)
    totals, sums = (np.r_[0, each.cumsum()] for each in (weights, weights * values))
    errors = np.zeros(count + 2)  # A zero at each end gives every error two neighbours.
    moments = np.zeros(2)

    def refit(first: int, last: int) -> None:
        near = errors[first : last + 2]
        moments[:] -= near @ near, near[1:] @ near[:-1]
        mean = (sums[last] - sums[first]) / (totals[last] - totals[first])
        near[1:-1] = (values[first:last] - mean) * roots[first:last]
        moments[:] += near @ near, near[1:] @ near[:-1]

    for first, last in pairwise(edges):
        refit(first, last)
    kept, dropped, path = np.array(edges), [], [moments.copy()]
    while len(kept) > 2:
        sizes = np.diff(totals[kept])
        steps = np.diff(np.diff(sums[kept]) / sizes)
        weakest = 1 + int(np.argmin(steps**2 / (1 / sizes[1:] + 1 / sizes[:-1])))
        refit(kept[weakest - 1], kept[weakest + 1])
        dropped.append(int(kept[weakest]))
        path.append(moments.copy())
        kept = np.delete(kept, weakest)
    squares, products = np.transpose(path[::-1])
    return sorted([0, *dropped[::-1][: _real_cuts(squares, products, count, penalty)], count])


def _real_cuts(squares: Floats, products: Floats, count: int, penalty: _Penalty) -> int:
    """From the errors' sums of squares and of lag-1 products, with 0, 1, 2, … cuts.

    Wandering errors make cuts look better than they are, by their long-run variance. That is first
    measured with no cut, which overrates it, and then again with the cuts that hold even so.
    """
    # Periods that agree far better than samples can are taken to have some noise even so.
    squares, cuts, found = np.maximum(squares, 0.1 * count), np.arange(len(squares)), 0
    rho = products / squares
    rho = (rho + 2 * cuts * (1 + 3 * rho) / count).clip(0, _MAX_AUTOCORRELATION)
    while True:
        variance = min(squares[found] / (count - 1 - 2 * found), _MAX_VARIANCE)
        long_run = variance * (1 + rho[found]) / (1 - rho[found])
        price = penalty.entry * (cuts > found) + penalty.per_cut * cuts
        best = found + int(np.argmin((squares / long_run + price)[found:]))
        if best == found:
            return found
        found = best


def _gains(values: Floats, weights: Floats) -> Floats:
    """By how much each cut that leaves two regimes lowers the weighted sum of squares."""
    inner = slice(MIN_REGIME - 1, -MIN_REGIME)
    before = weights.cumsum()[inner]
    sums = (weights * (values - np.average(values, weights=weights))).cumsum()[inner]
    return np.asarray(sums**2 * (1 / before + 1 / (weights.sum() - before)))


def _joined(cuts: list[_Cut]) -> list[Change]:
    """The clearest cuts come first, and each takes the weaker ones that may stand where it does."""
    groups: dict[int, list[_Cut]] = {}
    for cut in sorted(cuts, key=lambda each: -each.gains.max()):
        own, starts = int(cut.places[cut.gains.argmax()]), np.array(list(groups), np.intp)
        fits = cut.gain_at(starts) > max(cut.gains.max() - _SAME_PLACE, 0)
        if len(starts := starts[fits | (np.abs(starts - own) < MIN_REGIME)]):
            own = int(starts[np.abs(starts - own).argmin()])
        groups.setdefault(own, []).append(cut)
    changes, starts = list[Change](), np.array(sorted(groups))
    for at, start in enumerate(starts.tolist()):
        group, places = groups[start], groups[start][0].places
        earliest = changes[-1].start + MIN_REGIME if changes else 0
        latest = starts[at + 1] - MIN_REGIME if at + 1 < len(starts) else places[-1]
        places = places[(places >= earliest) & (places <= latest)]
        best = places[np.sum([cut.gain_at(places) for cut in group], axis=0).argmax()]
        changes.append(Change(int(best), tuple(dict.fromkeys(cut.column for cut in group))))
    return changes
