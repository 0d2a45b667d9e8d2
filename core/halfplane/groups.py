"""Weighted means over groups of points, for many classes and bands at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices
from raolab.core.blocks import row_blocks
from raolab.core.errors import InputError
from raolab.core.halfplane.geometry import as_points


@dataclass(frozen=True)
class Stretch:
    """Consecutive rows of some groups, few enough to stay in the cache."""

    points: Floats
    weights: Floats
    groups: slice
    #: How many of these rows each of those groups has.
    counts: Indices

    @cached_property
    def starts(self) -> Indices:
        return _starts(self.counts)

    def per_point(self, values: Floats) -> Floats:
        """Each group's value, lined up with `self.points`."""
        return _lined_up(values[self.groups], self.counts)

    def sum(self, values: Floats) -> Floats:
        """Each of these groups' sum."""
        return np.add.reduceat(values, self.starts)

    def dot(self, first: Floats, second: Floats) -> Floats:
        """Each of these groups' sum of products."""
        if len(self.counts) == 1:
            return np.asarray(np.vecdot(first.T, second.T).T)[None]
        return self.sum(first * second)


class GroupedPoints:
    """`points` has shape (N, ..., 2), and whatever stands in the middle is independent.

    `groups` numbers each row from 0 with no number unused; results have shape (groups, ...).
    `weights` is (N,) or (N, ...).
    """

    def __init__(
        self, points: ArrayLike, weights: ArrayLike | None = None, groups: Indices | None = None
    ) -> None:
        points = as_points(points)
        if points.ndim < 2 or not len(points):
            raise InputError("A fit needs at least one point, in an array with a row a point.")
        self.counts = np.array([len(points)]) if groups is None else np.bincount(groups)
        if self.counts.sum() != len(points) or not self.counts.all():
            raise InputError("Every point needs a group, and every group a point.")
        order = slice(None) if groups is None else np.argsort(groups, kind="stable")
        self.points: Floats = points[order]
        if weights is None:
            shares = self.per_point(1 / self.counts)
        else:
            raw = _checked_weights(weights, points)[order]
            totals = np.add.reduceat(raw, _starts(self.counts))
            if not (totals > 0).all():
                raise InputError("The weights are all 0.")
            shares = raw / self.per_point(totals)
        shares = shares.reshape(shares.shape + (1,) * (points.ndim - 1 - shares.ndim))
        self._weights = np.broadcast_to(shares, (len(points), *shares.shape[1:]))

    def mean(self, values: Floats) -> Floats:
        """Each group's weighted mean of values that line up with `self.points`."""
        return np.add.reduceat(self._weights * values, _starts(self.counts))

    def location(self, values: Floats, weights: Floats | float = 1.0) -> Floats:
        """As `mean`, with further weights that average 1, and exact where the values are equal."""
        rough = self.mean(weights * values)
        return rough + self.mean(weights * (values - self.per_point(rough)))

    def per_point(self, values: Floats) -> Floats:
        """Each group's value, lined up with `self.points`."""
        return _lined_up(values, self.counts)

    def totals(self, sums: Callable[[Stretch], Sequence[Floats]]) -> Floats:
        """Add up, for each group, the several sums that are taken over each stretch."""
        by_stretch = [np.array(sums(stretch)) for stretch in self._stretches]
        totals = np.zeros((len(by_stretch[0]), len(self.counts), *self.points.shape[1:-1]))
        for stretch, part in zip(self._stretches, by_stretch, strict=True):
            totals[:, stretch.groups] += part
        return totals

    @cached_property
    def _stretches(self) -> list[Stretch]:
        starts, ends = _starts(self.counts), np.cumsum(self.counts)
        stretches = []
        for rows in row_blocks(len(self.points), self.points[0].size // 2):
            first, last = ends.searchsorted([rows.start, rows.stop - 1], side="right")
            groups = slice(first, last + 1)
            counts = np.minimum(ends[groups], rows.stop) - np.maximum(starts[groups], rows.start)
            stretches.append(Stretch(self.points[rows], self._weights[rows], groups, counts))
        return stretches


def _starts(counts: Indices) -> Indices:
    return np.cumsum(counts) - counts


def _lined_up(values: Floats, counts: Indices) -> Floats:
    return values if len(counts) == 1 else values.repeat(counts, axis=0)


def _checked_weights(weights: ArrayLike, points: Floats) -> Floats:
    array = np.asarray(weights, dtype=np.float64)
    if array.shape not in ((len(points),), points.shape[:-1]):
        raise InputError(f"There are {len(points)} points but weights of shape {array.shape}.")
    if not (np.isfinite(array) & (array >= 0)).all():
        raise InputError("A weight is negative, NaN or infinite.")
    return array
