"""The rows of many populations, held in a few long arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask


@dataclass(frozen=True, eq=False)
class Samples:
    """Population i has the `lengths[i]` rows from `starts[i]` on. It has at least one."""

    #: An array of values for each channel, with NaN where one is missing.
    channels: tuple[Floats, ...]
    starts: Indices
    lengths: Indices
    #: For each channel of categories by its number, the names that its values 0, 1, … stand for.
    categories: dict[int, tuple[str, ...]]

    @classmethod
    def of(cls, populations: Sequence[Floats]) -> Self:
        """From an array of rows × channels for each population."""
        lengths = np.fromiter(map(len, populations), np.intp, len(populations))
        channels = np.ascontiguousarray(np.concatenate(populations).T, np.float64)
        return cls(tuple(channels), np.cumsum(lengths) - lengths, lengths, {})

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def numeric(self) -> list[int]:
        """The channels that hold numbers, and no categories."""
        return [at for at in range(len(self.channels)) if at not in self.categories]

    def take(self, populations: Indices | slice) -> Self:
        """Some of the populations. No row is copied."""
        return replace(self, starts=self.starts[populations], lengths=self.lengths[populations])

    def only(self, channels: Sequence[int]) -> Self:
        """Some of the channels, numbered anew."""
        named = {
            new: self.categories[at] for new, at in enumerate(channels) if at in self.categories
        }
        return replace(self, channels=tuple(self.channels[at] for at in channels), categories=named)

    def values(self, population: int, channel: int) -> Floats:
        """One population's values in one channel, without the missing ones."""
        start = self.starts[population]
        values = self.channels[channel][start : start + self.lengths[population]]
        return values[~np.isnan(values)]

    def packed(self) -> tuple[Floats, Indices]:
        """A copy of the populations' rows, as (channels, rows), and where each one starts in it."""
        starts = np.cumsum(self.lengths) - self.lengths
        rows = np.arange(self.lengths.sum()) + (self.starts - starts).repeat(self.lengths)
        return np.stack([channel[rows] for channel in self.channels]), starts

    def padded(self) -> Floats:
        """A copy of the rows as (populations, channels, rows), filled up with NaN."""
        places = np.arange(self.lengths.max())
        rows = self.starts[:, None] + np.minimum(places, self.lengths[:, None] - 1)
        values = np.stack([channel[rows] for channel in self.channels], axis=1)
        return np.where(places < self.lengths[:, None, None], values, np.nan)

    def batches(self, numbers: int = 1 << 18) -> Iterator[Self]:
        """The populations in order, in batches that each hold about so many values."""
        ends = np.cumsum(self.lengths) * len(self.channels) // numbers
        edges = np.r_[0, np.flatnonzero(np.diff(ends)) + 1, len(self)]
        return (self.take(slice(*edges[at : at + 2])) for at in range(len(edges) - 1))


class PaddedMoments:
    """The statistics of rows (populations, channels, rows), in which NaN is no value."""

    def __init__(self, values: Floats) -> None:
        self.values, known = values, ~np.isnan(values)
        self.counts = known.sum(axis=-1)
        #: The rows that have a value in any channel.
        self.present: Mask = np.asarray(known.any(axis=1))
        #: A channel without a value has a mean and an sd of 0.
        self.means = np.where(known, values, 0).sum(axis=-1) / np.maximum(self.counts, 1)
        self.deviations = np.where(known, values - self.means[..., None], 0)
        self.sds = np.sqrt(np.vecdot(self.deviations, self.deviations) / np.maximum(self.counts, 1))

    def quantiles(self, levels: Floats) -> Floats:
        """Of shape (populations, channels, levels). `np.nanquantile` is far slower."""
        ordered = np.sort(self.values, axis=-1)
        places = np.maximum(self.counts - 1, 0)[..., None] * levels
        low, high = (
            np.take_along_axis(ordered, end(places).astype(np.intp), axis=-1)
            for end in (np.floor, np.ceil)
        )
        return np.asarray(low + places % 1 * (high - low))
