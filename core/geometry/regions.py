"""Outlines of decision regions, from scores on a grid."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp
from scipy.special import logit

from raolab.core.arrays import Floats, Mask

# Two equal classes differ by rounding alone, which would speckle their region.
_TIE = 1e-10
_TRACING: dict[str, Any] = {
    "corner_mask": False,
    "line_type": LineType.Separate,
    "fill_type": FillType.OuterOffset,
    "quad_as_tri": False,
    "z_interp": ZInterp.Linear,
}


@dataclass(frozen=True)
class ContourGrid:
    """The rising coordinates of a grid's columns and rows, which need not be even."""

    x: Floats
    y: Floats

    @property
    def places(self) -> Floats:
        return np.stack(np.meshgrid(self.x, self.y), axis=-1)

    @cached_property
    def _bordered(self) -> tuple[Floats, ...]:
        return np.meshgrid(np.pad(self.x, 1, mode="edge"), np.pad(self.y, 1, mode="edge"))

    def rings_above(self, field: Floats, level: float = 0.0) -> list[Floats]:
        """Closed rings, to be filled by the even-odd rule, round where `field` exceeds `level`."""
        if not field.max() > level:
            return []
        # A border of no width and a low value closes the rings along the grid's edge.
        x, y = self._bordered
        closed = np.full(x.shape, level - 1)
        closed[1:-1, 1:-1] = field
        # `contour_generator` takes longer to check its arguments than this takes to trace.
        lines = SerialContourGenerator(x, y, closed, np.ma.nomask, **_TRACING).lines(level)  # type: ignore[arg-type]
        return [np.asarray(line, dtype=np.float64) for line in lines]


def stacked_regions(grid: ContourGrid, scores: Floats) -> list[list[Floats]]:
    """For each class, where it beats those before it. `scores` is (rows, columns, classes).

    Painted in order, each over the last, these leave exactly the decision regions, with none of
    the gaps that separate outlines have where three classes meet.
    """
    best = scores[..., 0]
    regions = [grid.rings_above(np.ones_like(best))]
    for label in range(1, scores.shape[-1]):
        regions.append(grid.rings_above(scores[..., label] - best, _TIE))
        best = np.maximum(best, scores[..., label])
    return regions


def posterior_regions(
    grid: ContourGrid, scores: Floats, levels: Floats
) -> list[list[list[Floats]]]:
    """For each class and level, where the class's posterior is above that level."""
    if scores.shape[-1] < 2:
        return [[grid.rings_above(np.ones(scores.shape[:-1])) for _ in levels]]
    # Log odds are nearly linear within a cell, where the posterior itself is a step.
    return [
        [grid.rings_above(odds, float(level)) for level in logit(levels)]
        for odds in _log_odds(np.ascontiguousarray(np.moveaxis(scores, -1, 0)))
    ]


def _log_odds(scores: Floats) -> Floats:
    """Each class's against all the others, along the first axis, however far it leads."""
    shifted = scores - scores.max(axis=0)
    wins = np.equal.outer(np.arange(len(scores)), scores.argmax(axis=0))
    losers = np.where(wins, -np.inf, shifted)
    second = losers.max(axis=0)
    # Weights are relative to the runner-up's. The floor avoids slow subnormal numbers.
    weights = np.exp(np.maximum(losers - second, -100))
    total = weights.sum(axis=0)
    others = np.log1p((total - weights) * np.exp(np.maximum(second, -100)))
    return np.asarray(np.where(wins, -second - np.log(total), shifted - others))


def disagreement(grid: ContourGrid, first: Floats, second: Floats) -> list[Floats]:
    """Rings round where two rules' scores choose different classes."""
    if first.shape[-1] < 2:
        return []
    margins = [np.diff(np.sort(scores, axis=-1)[..., -2:])[..., 0] for scores in (first, second)]
    # The smaller margin, once both are on one scale, reaches 0 at either rule's border.
    nearest = np.minimum(*(_cells_to_zero(margin) for margin in margins))
    differs = first.argmax(axis=-1) != second.argmax(axis=-1)
    return grid.rings_above(np.where(differs, nearest, -nearest))


def _cells_to_zero(field: Floats) -> Floats:
    """About how many cells a field that is not negative takes to fall to 0, up to a million."""
    padded = np.pad(field, 1, mode="edge")
    neighbours = (padded[2:, 1:-1], padded[:-2, 1:-1], padded[1:-1, 2:], padded[1:-1, :-2])
    slope = np.max([np.abs(neighbour - field) for neighbour in neighbours], axis=0)
    return np.asarray(field / (np.maximum(slope, 1e-6 * field) + 1e-300))


def inside(places: Floats, corners: Floats) -> Mask:
    """Which places lie in a polygon, by the even-odd rule."""
    x, y = places[:, 0], places[:, 1]
    within = np.zeros(len(places), bool)
    for (x0, y0), (x1, y1) in zip(corners, np.roll(corners, 1, axis=0), strict=True):
        crossed = np.flatnonzero((y0 > y) != (y1 > y))
        within[crossed] ^= x[crossed] < x0 + (y[crossed] - y0) * (x1 - x0) / ((y1 - y0) or 1)
    return within
