"""Thinning populations, so that their sizes cannot tell the classes apart.

A small population's statistics are noisier than a large one's, and a flexible classifier learns
to read n from that noise. It would then fail on the day that a class is sampled otherwise.
"""

from collections.abc import Iterator

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.samples import Samples

_NUMBERS_A_BATCH = 1 << 16
_KEYS = np.random.default_rng(0).random(1 << 16)
#: A class of fewer populations does not make the others thin.
_FEWEST = 5


def matched_sizes(sizes: Indices, labels: Indices) -> Indices | None:
    """Sizes at most as large, with the same distribution in every class.

    It is None if the classes' sizes do not clearly differ.
    """
    counts, logs = np.bincount(labels), np.log(sizes)
    means = np.bincount(labels, logs) / counts
    counted = np.flatnonzero(counts >= min(_FEWEST, np.median(counts)))
    if np.ptp(means[counted]) < 0.05 or len(sizes) == len(counts):
        return None
    # The F statistic must be some four of its standard deviations above 1.
    between = counts @ (means - logs.mean()) ** 2 / (len(counts) - 1)
    within = ((logs - means[labels]) ** 2).sum() / (len(sizes) - len(counts))
    if between <= within * (1 + 4 * np.sqrt(2 / (len(counts) - 1))):
        return None
    order = np.lexsort((np.random.default_rng(0).random(len(sizes)), sizes, labels))
    starts, own = np.cumsum(counts) - counts, labels[order]
    levels, matched = (np.arange(len(sizes)) - starts[own] + 0.5) / counts[own], sizes.copy()
    for label in counted:
        quantiles = sizes[order[starts[label] + (levels * counts[label]).astype(np.intp)]]
        matched[order] = np.minimum(matched[order], quantiles)
    return matched


def size_batches(samples: Samples) -> Iterator[Indices]:
    """The populations in batches of like size, so that padding them wastes little."""
    order = np.argsort(samples.lengths, kind="stable")
    lengths = samples.lengths[order]
    filled = np.cumsum(lengths) * (len(samples.channels) + 4) // _NUMBERS_A_BATCH
    breaks = (np.diff(filled) > 0) | (np.diff(np.log2(lengths) // 1) > 0)
    return iter(np.split(order, np.flatnonzero(breaks) + 1))


def thinned(values: Floats, sizes: Indices) -> Floats:
    """At most so many of each padded population's rows, drawn at random.

    The draw is seeded by the rows themselves, so neither their order nor the other populations
    change it.
    """
    slant = np.sqrt(np.arange(2, values.shape[1] + 2) + np.pi)
    missing = np.isnan(values)
    absent = missing.all(axis=1)
    heights = np.where(absent, np.inf, slant @ np.where(missing, np.e, values))
    seeds = np.round(1000 * np.abs(heights).sum(axis=1, where=~absent)).astype(np.intp)
    ranks = np.arange(values.shape[-1])
    keys = _KEYS[(seeds[:, None] * 7919 + ranks) % len(_KEYS)]
    keys += ranks >= (~absent).sum(axis=1, keepdims=True)
    most = min(sizes.max(), len(ranks))
    drawn = np.argpartition(keys, most - 1, axis=1)[:, :most]
    drawn = np.take_along_axis(drawn, np.take_along_axis(keys, drawn, 1).argsort(axis=1), 1)
    rows = np.take_along_axis(np.argsort(heights, axis=1), drawn, axis=1)
    kept = np.take_along_axis(values, rows[:, None], axis=-1)
    return np.where(ranks[: rows.shape[1]] < sizes[:, None, None], kept, np.nan)
