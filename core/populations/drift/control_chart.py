"""A control chart of populations: how far each lies from a baseline, and the limit for an alarm.

The distance is the largest among the coordinates, each in its own standard errors. Those come from
how the baseline's periods differ, so a level that wandered there may go on wandering.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.populations.drift.noise import sampling_noise
from raolab.core.populations.drift.periods import Periods, mean_of
from raolab.core.steps import Steps

MIN_BASELINE, _USUAL_BASELINE = 5, 30
#: Any move from a baseline that never varied is infinitely far, and is given as this.
MAX_DISTANCE = 1000.0
_MAX_AUTOCORRELATION = 0.7
# Periods that agree far better than samples can get this share of their sampling variance.
_LEAST_VARIANCE = 0.25
# The bootstrap's errors are summed up by so many counts.
_BINS = np.geomspace(0.5, 50, 200)


@dataclass(frozen=True, eq=False)
class ControlChart:
    #: The periods of the baseline.
    baseline: Indices
    #: Each period's distance, and the coordinate that gives it.
    distances: Floats
    culprits: Indices
    #: The chance of a false alarm in one period.
    rate: float
    #: Of each coordinate: its degrees of freedom, and any standardised errors of the bootstrap.
    freedom: Floats
    errors: Floats | None

    @cached_property
    def limit(self) -> float:
        return _limit(self.rate, self.freedom, self.errors)

    @cached_property
    def alarms(self) -> Indices:
        return np.flatnonzero(self.distances > self.limit)

    def greatest(self, most: int) -> list[int]:
        """The alarms that lie furthest, in that order."""
        order = np.argsort(-self.distances[self.alarms], kind="stable")
        return self.alarms[order[:most]].tolist()  # type: ignore[no-any-return]


def usual_baseline(count: int) -> int:
    """How many of the first periods make the baseline, unless the user chooses it."""
    return min(max(count // 2, MIN_BASELINE), _USUAL_BASELINE, count)


def control_chart(periods: Periods, baseline: Indices, rate: float) -> Steps[ControlChart]:
    """`rate` is the chance that a further period like those of the baseline passes the limit."""
    if len(baseline) < MIN_BASELINE:
        raise InputError(
            f"A baseline needs at least {MIN_BASELINE} periods, and this one has {len(baseline)}."
        )
    noise = yield from sampling_noise(periods, baseline)
    counts = (~np.isnan(noise.values[baseline])).sum(axis=0)
    if not len(used := np.flatnonzero(counts >= MIN_BASELINE)):
        raise InputError("Too few periods of the baseline have values.")
    values, sampling, counts = noise.values[:, used], noise.variances[:, used], counts[used]
    own = values[baseline]
    weights = sampling[baseline].min(axis=0) / sampling[baseline]
    excess = (own - mean_of(own, weights)) ** 2 * counts / (counts - 1) - sampling[baseline]
    variances = sampling + np.maximum(mean_of(excess, weights), 0)
    centre = mean_of(own, 1 / variances[baseline])
    errors = (values - centre) / np.sqrt(variances)
    variance, of_mean, freedom = _spread(errors[baseline], counts)
    # The centre is uncertain too, which counts most for a period that is larger than the others.
    of_centre = of_mean / counts / mean_of(1 / variances[baseline])
    scores = np.abs(values - centre) / np.sqrt(variance * (variances + of_centre))
    scores = np.nan_to_num(scores).clip(max=MAX_DISTANCE)
    drawn = None if noise.errors is None else noise.errors[:, used]
    culprits = used[scores.argmax(axis=1)]
    return ControlChart(baseline, scores.max(axis=1), culprits, rate, freedom, drawn)


def _spread(errors: Floats, counts: Indices) -> tuple[Floats, Floats, Floats]:
    """If the errors are AR(1): their variance, its factor for their mean, and degrees of freedom.

    Periods that resemble their neighbours show less than their whole variance, and fix their mean
    less well.
    """
    errors = np.nan_to_num(errors)
    squares = np.maximum((errors**2).sum(axis=0), _LEAST_VARIANCE * (counts - 1))
    rho = (errors[1:] * errors[:-1]).sum(axis=0) / squares
    rho = (rho + (1 + 3 * rho) / counts).clip(0, _MAX_AUTOCORRELATION)
    of_mean = (1 + rho) / (1 - rho) - 2 * rho * (1 - rho**counts) / (counts * (1 - rho) ** 2)
    return squares / (counts - of_mean), of_mean, (counts - 1) * (1 - rho**2) / (1 + rho**2)


def _limit(rate: float, freedom: Floats, errors: Floats | None) -> float:
    """Where the coordinates' chances of an alarm add up to the rate.

    Each chance is Student's or, if that is larger, the same with the bootstrap's errors in the
    place of normal ones. Skewed rows give errors with longer tails.
    """
    from scipy.optimize import brentq
    from scipy.special import chdtr, stdtr

    shares, middles = np.zeros((len(freedom), len(_BINS) - 1)), np.sqrt(_BINS[1:] * _BINS[:-1])
    if errors is not None:
        shares[:] = [np.histogram(np.abs(x[~np.isnan(x)]), _BINS)[0] / len(x) for x in errors.T]
    column, bin = np.nonzero(shares)

    def excess(limit: float) -> float:
        passing = chdtr(freedom[column], freedom[column] * (middles[bin] / limit) ** 2)
        drawn = np.bincount(column, shares[column, bin] * passing, len(freedom))
        return float(np.maximum(2 * stdtr(freedom, -limit), drawn).sum() - rate)

    highest = MAX_DISTANCE / 2
    return highest if excess(highest) > 0 else float(brentq(excess, 1e-9, highest, xtol=1e-6))
