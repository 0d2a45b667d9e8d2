"""Statistics for each aspect of a population: its level, spread, shape, correlations and shares.

They are the mean, the standard deviation, Hosking's L-skewness and L-kurtosis, which are far
steadier than ordinary moments, Pearson's r, and each category's share. NaN is undefined, as the
shape of equal values is.
"""

from collections.abc import Callable
from itertools import combinations
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.samples import Samples
from raolab.core.populations.summaries import moments, run_numbers, standardised
from raolab.core.steps import Steps

#: Correlations are taken among the first so many channels of numbers.
MAX_CORRELATED = 64
# Digits beyond these are rounding, which would put equal populations in an order.
_DIGITS = 7


class Aspect(NamedTuple):
    kind: Literal["level", "spread", "shape", "correlation", "shares"]
    #: Two for a correlation, and otherwise one.
    channels: tuple[int, ...]


class Statistic(NamedTuple):
    """One number of an aspect. A shape has two, and shares have one for each category."""

    aspect: Aspect
    #: For a shape, "skewness" or "tails". For shares, the category.
    part: str = ""


#: Each statistic's value in each population.
Statistics: TypeAlias = dict[Statistic, Floats]


def statistics(
    populations: PopulationSet, members: Indices, sizes: Floats | None = None
) -> Steps[Statistics]:
    """Every statistic of some populations. Shapes and correlations need their rows.

    With `sizes`, of shape (members, bands), only so many random rows of numbers count.
    """
    found: Statistics = {}
    binary = []
    for band in range(len(populations.bands)):
        own = [values[members] for values in populations.statistics(band).values()]
        if shares := populations.shares.get(band):
            names = [Statistic(Aspect("shares", (band,)), name) for name in shares.names]
        else:
            names = [Statistic(Aspect("level", (band,))), Statistic(Aspect("spread", (band,)))]
            if np.allclose(own[1] ** 2, own[0] * (1 - own[0]), atol=0, equal_nan=True):
                binary.append((band,))
        found |= dict(zip(names, own, strict=False))
    if populations.samples and len(populations.shares) < len(populations.bands):
        samples = populations.samples.take(members)
        found |= yield from _in_batches(_of_rows, samples, sizes)
    # In a band of 0 and 1, the level fixes the spread and the shape.
    return {
        each: values
        for each, values in found.items()
        if each.aspect.kind == "level" or each.aspect.channels not in binary
    }


def row_statistics(samples: Samples) -> Steps[Statistics]:
    """Every statistic of the channels that hold numbers."""
    return _in_batches(_of_rows, samples)


def correlations(samples: Samples) -> Steps[Floats]:
    """Pearson's r, as (populations, pairs of channels), in the order of `np.triu_indices`."""
    found = yield from _in_batches(_correlations, samples)
    return np.column_stack(list(found.values()))


def _in_batches(
    measure: Callable[[dict[int, Floats], Indices], Statistics],
    samples: Samples,
    sizes: Floats | None = None,
) -> Steps[Statistics]:
    """Apply `measure` to a batch at a time. It takes the rows, and where each population starts."""
    parts, done, generator = [], 0, np.random.default_rng(0)
    for batch in samples.batches():
        rows, starts = batch.packed()
        if sizes is not None:
            rows = _thinned(rows, starts, sizes[done : done + len(batch)], generator)
        numbers = {at: rows[at] for at in samples.numeric}
        parts.append(measure(numbers, starts))
        done += len(batch)
        yield done / len(samples)
    return {each: np.concatenate([part[each] for part in parts]) for each in parts[0]}


def _thinned(
    rows: Floats, starts: Indices, sizes: Floats, generator: np.random.Generator
) -> Floats:
    """The rows shuffled within each population, with NaN for the values beyond its sizes."""
    owners = run_numbers(starts, rows.shape[1])
    rows = rows[:, np.argsort(owners + generator.random(len(owners)))]
    present = ~np.isnan(rows)
    counts = present.cumsum(axis=1)
    rows[counts - (counts - present)[:, starts[owners]] > sizes.T[:, owners]] = np.nan
    return rows


def _of_rows(channels: dict[int, Floats], starts: Indices) -> Statistics:
    if not channels:
        return {}
    values, runs = _end_to_end(np.stack(list(channels.values())), starts)
    mean, sd, n = moments(values, runs)
    shape = _l_moment_ratios(standardised(values, runs), runs, n)
    table = np.stack([np.where(n > 0, mean, np.nan), np.where(n > 1, sd, np.nan), *shape])
    found = {}
    for channel, own in zip(channels, np.split(table, len(channels), axis=1), strict=True):
        found[Statistic(Aspect("level", (channel,)))] = own[0]
        found[Statistic(Aspect("spread", (channel,)))] = own[1]
        found[Statistic(Aspect("shape", (channel,)), "skewness")] = own[2]
        found[Statistic(Aspect("shape", (channel,)), "tails")] = own[3]
    return found | _correlations(channels, starts)


def _correlations(channels: dict[int, Floats], starts: Indices) -> Statistics:
    names, found = list(channels)[:MAX_CORRELATED], list[Floats]()
    standard = np.array([standardised(channels[at], starts) for at in names])
    for at in range(1, len(names)):
        later, runs = _end_to_end(standard[at:], starts)
        r = _correlation(np.tile(standard[at - 1], len(names) - at), later, runs)
        found.extend(r.reshape(-1, len(starts)))
    pairs = (Statistic(Aspect("correlation", pair)) for pair in combinations(names, 2))
    return dict(zip(pairs, found, strict=True))


def _end_to_end(channels: Floats, starts: Indices) -> tuple[Floats, Indices]:
    """Several channels as one, so that many short ones take a single call."""
    return channels.ravel(), (
        starts + np.arange(0, channels.size, channels.shape[1])[:, None]
    ).ravel()


def _ratio(above: Floats | Indices, below: Floats | Indices) -> Floats:
    return np.asarray(above / np.where(below > 0, below, np.nan))


def _l_moment_ratios(standard: Floats, starts: Indices, n: Floats) -> tuple[Floats, Floats]:
    owners = run_numbers(starts, len(standard))
    # A standardised value is within √n of 0, so one sort orders every run, with its holes last.
    reach = np.sqrt(n.max()) + 1
    offsets = 3 * reach * owners
    ordered = np.sort(np.nan_to_num(standard, nan=reach) + offsets) - offsets
    ordered[ordered > reach - 0.5] = 0
    rank, weighted = np.arange(len(owners)) - starts[owners], []
    for order in range(3):
        ordered *= (rank - order) / np.maximum(n - 1 - order, 1)[owners]
        weighted.append(np.add.reduceat(ordered, starts))
    b1, b2, b3 = weighted  # The mean, b0, is 0.
    skewness = _ratio(3 * (b2 - b1), b1 * (n > 2))
    return skewness.round(_DIGITS), _ratio(10 * b3 - 15 * b2 + 6 * b1, b1 * (n > 3)).round(_DIGITS)


def _correlation(first: Floats, second: Floats, starts: Indices) -> Floats:
    """Each population's r between two standardised channels, over the rows that have both."""
    products = first * second
    n = np.diff(starts, append=len(products))
    if (holes := np.isnan(products)).any():
        first, second = (standardised(np.where(holes, np.nan, x), starts) for x in (first, second))
        holes = np.isnan(products := first * second)
        products[holes], n = 0, n - np.add.reduceat(holes, starts)
    r = _ratio(np.add.reduceat(products, starts), n * (n > 2))
    return r.round(_DIGITS)
