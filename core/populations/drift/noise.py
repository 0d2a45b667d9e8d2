"""How much a population's coordinates scatter by sampling alone, given its size."""

from dataclasses import dataclass

import numpy as np
from scipy.special import digamma, polygamma

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.drift.periods import Periods, mean_of
from raolab.core.populations.samples import Samples
from raolab.core.steps import Steps, part

# The bootstrap draws from so many rows at most, and draws so many for a population at most.
_MAX_POOL, _MAX_ROWS = 20_000, 200
# It makes so many populations of each size, or fewer where they would hold too many values.
_DRAWS, _MIN_DRAWS, _MAX_VALUES = 1000, 100, 400_000
# Coordinates are rounded at about this share of their size, so smaller differences are none.
_RESOLUTION = 1e-6
_CLEARLY_WIDER, _SKEWED = 1.3, 1.2


@dataclass(frozen=True, eq=False)
class Noise:
    """What sampling does to each value of some `Periods`, if they follow the reference's law."""

    #: The values, without the bias of a small sample.
    values: Floats
    #: Their sampling variances, which are positive.
    variances: Floats
    #: Of shape (draws, columns): standardised sampling errors, if there were rows to draw from.
    errors: Floats | None

    def is_skewed(self, column: int) -> bool:
        """As the ln sd of two rows is, or the mean of a rare event."""
        errors = np.zeros(1) if self.errors is None else np.nan_to_num(self.errors[:, column])
        return bool(abs(np.mean(errors**3)) > _SKEWED)


def sampling_noise(periods: Periods, reference: Indices) -> Steps[Noise]:
    """By a bootstrap of the `reference` periods' rows or, without rows, by normal theory."""
    values, sizes, errors = periods.values, periods.sizes, None
    kinds = np.array([column.aspect.kind for column in periods.columns])
    bias, variances = np.zeros_like(values), np.zeros_like(values)
    if sizes is not None and periods.samples is not None:
        bias, variances, errors = yield from _bootstrap(periods.samples, sizes, reference)
        # A category that the reference never met has no noise there, but it may come.
        variances = np.where(kinds == "shares", np.maximum(variances, 1 / sizes), variances)
    elif sizes is not None:
        half, spread = np.maximum(sizes - 1, 1) / 2, kinds == "spread"
        bias[:, spread] = ((digamma(half) - np.log(half + 0.5)) / 2)[:, spread]
        variances[:, spread] = polygamma(1, half[:, spread]) / 4
        variances[:, ~spread] = (
            np.exp(2 * mean_of(values[reference][:, spread])) / sizes[:, ~spread]
        )
    # A period that spreads clearly more than the reference has a less certain mean.
    log_sds = values[:, kinds == "spread"]
    clearly = np.fmax(np.log(_CLEARLY_WIDER), 1.5 * np.sqrt(variances[:, kinds == "spread"]))
    wider = np.nan_to_num(log_sds - mean_of(log_sds[reference]) - clearly)
    variances[:, kinds == "level"] *= np.exp(2 * wider.clip(0, 30))
    # A level is not rounded, and may be far larger than its spread.
    size = np.abs(np.nan_to_num(mean_of(values[reference])))
    least = np.where(kinds == "level", np.maximum(1e-14 * size, 1e-100), _RESOLUTION) ** 2
    return Noise(values - np.nan_to_num(bias), np.fmax(variances, least), errors)


def _bootstrap(
    samples: Samples, sizes: Floats, reference: Indices
) -> Steps[tuple[Floats, Floats, Floats]]:
    """Bias and variance are found at a few sizes, and interpolated in 1/n."""
    generator = np.random.default_rng(0)
    pool = _centred_rows(samples.take(reference), generator)

    def drawn(rows: Floats, length: int) -> Steps[Periods]:
        starts = np.arange(0, rows.shape[1], length)
        lengths = np.full(len(starts), length)
        return Periods.of_samples(Samples(tuple(rows), starts, lengths, samples.categories))

    truth = (yield from part(drawn(pool, pool.shape[1]), 0, 6)).values[0]
    # The sizes depend on the reference alone, so that later periods change nothing before them.
    usual = samples.lengths[reference]
    smallest, middle, largest = np.quantile(usual, [0, 0.5, 1]).clip(2, _MAX_ROWS).astype(int)
    lengths = sorted({5, 12, int(smallest), int(middle), int(largest)}, reverse=True)
    inverse, biases = [np.zeros_like(truth)], [np.zeros_like(truth)]
    variances = list[Floats]()
    for at, length in enumerate(lengths):
        count = np.clip(_MAX_VALUES // (length * len(pool)), _MIN_DRAWS, max(_DRAWS, len(usual)))
        rows = pool[:, generator.integers(pool.shape[1], size=count * length)]
        made = yield from part(drawn(rows, length), at + 1, 6)
        assert made.sizes is not None
        centre = mean_of(made.values)
        variance = mean_of((made.values - centre) ** 2)
        if length == middle:
            errors = (made.values - centre) / np.sqrt(np.where(variance > 0, variance, np.nan))
        inverse.append(1 / made.sizes.mean(axis=0))
        # What is undefined in so few rows keeps what the larger sizes gave.
        biases.append(np.where(np.isnan(centre), biases[-1], centre - truth))
        scaled = variance / inverse[-1]
        variances.append(np.where(np.isnan(scaled), variances[-1], scaled) if at else scaled)

    def interpolated(table: list[Floats]) -> Floats:
        columns = zip(1 / sizes.T, np.transpose(inverse), np.transpose(table), strict=True)
        return np.stack([np.interp(*column) for column in columns], axis=1)

    return interpolated(biases), interpolated([variances[0], *variances]) / sizes, errors


def _centred_rows(samples: Samples, generator: np.random.Generator) -> Floats:
    """Some of the rows, as (channels, rows), each less its population's mean."""
    parts, share, numeric = [], _MAX_POOL / samples.lengths.sum(), samples.numeric
    for batch in samples.batches():
        rows, starts = batch.packed()
        counts = np.add.reduceat(~np.isnan(rows), starts, axis=1, dtype=float)
        means = np.add.reduceat(np.nan_to_num(rows), starts, axis=1) / np.maximum(counts, 1)
        rows[numeric] -= means[numeric].repeat(batch.lengths, axis=1)
        parts.append(rows[:, generator.random(rows.shape[1]) < share])
    return np.hstack(parts)
