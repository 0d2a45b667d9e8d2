"""The rows of many populations, held in a few long arrays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from raolab.core.arrays import Floats, Indices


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

    def batches(self, numbers: int = 1 << 18) -> Iterator[Self]:
        """The populations in order, in batches that each hold about so many values."""
        ends = np.cumsum(self.lengths) * len(self.channels) // numbers
        edges = np.r_[0, np.flatnonzero(np.diff(ends)) + 1, len(self)]
        return (self.take(slice(*edges[at : at + 2])) for at in range(len(edges) - 1))
