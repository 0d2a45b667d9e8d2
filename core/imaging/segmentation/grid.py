"""The grid of cells on which a picture is segmented, and the filling of its transparent parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from math import ceil, sqrt
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_erosion, distance_transform_edt, gaussian_filter1d

from raolab.core.arrays import Indices, Mask
from raolab.core.imaging.colour import unit_levels
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.pictures import strips
from raolab.core.steps import Steps

Shape: TypeAlias = tuple[int, int]

#: The side of a cell, in pixels of the working copy.
CELL = 4
_LEAST_AREA, _MAX_AREA, _LONGEST = 256**2, 720**2, 2048


@dataclass(frozen=True)
class CellGrid:
    """Cells over a picture scaled by a whole factor, since any other would add a pattern."""

    #: The picture's height and width.
    full: Shape
    shrink: int
    grow: int

    @classmethod
    def over(cls, full: Shape) -> Self:
        area, side = full[0] * full[1], max(full)
        shrink = ceil(max(sqrt(area / _MAX_AREA), side / _LONGEST))
        grow = max(min(ceil(sqrt(_LEAST_AREA / area)), _LONGEST // side), 1)
        return cls(full, shrink, grow)

    @property
    def pitch(self) -> float:
        """The side of a cell, in pixels of the picture."""
        return CELL * self.shrink / self.grow

    @property
    def shape(self) -> Shape:
        rows, columns = (ceil(side * self.grow / (CELL * self.shrink)) for side in self.full)
        return rows, columns

    def working_copy(
        self, pixels: NDArray[Any], clear: Mask | None
    ) -> Steps[tuple[Planes, Planes]]:
        """Levels from 0 to 1, in whole cells, and the share of each cell that is not `clear`."""
        parts = []
        for rows in strips(*self.full, multiple=self.shrink):
            yield rows.start / self.full[0]
            parts.append(self._reduced(pixels[rows], None if clear is None else clear[rows]))
        copy = np.concatenate(parts).repeat(self.grow, 0).repeat(self.grow, 1)
        missing = [(0, -side % CELL) for side in copy.shape[:2]]
        copy = np.pad(copy, [*missing, (0, 0)], mode="symmetric")
        shares = np.ones(self.shape, np.float32)
        if clear is not None:
            weights = copy[..., -1]
            means = np.moveaxis(copy[..., :-1], 2, 0) / np.where(weights > 0, weights, 1)
            copy = np.moveaxis(mirrored_into_gaps(means.clip(0, 1), weights > 0), 0, 2)
            shares = cell_means(weights)
        return copy, shares

    def _reduced(self, pixels: NDArray[Any], clear: Mask | None) -> Planes:
        """With `clear`, those pixels add nothing, and a last channel has the others' share."""
        levels = unit_levels(pixels)
        if clear is not None:
            levels = np.dstack([levels, np.ones_like(levels[..., 0])]) * ~clear[..., None]
        if self.shrink == 1:
            return levels
        edges = [np.arange(0, side, self.shrink) for side in levels.shape[:2]]
        rows = np.array([levels[top : top + self.shrink].mean(axis=0) for top in edges[0]])
        widths = np.diff(edges[1], append=levels.shape[1])[:, None]
        return np.asarray(np.add.reduceat(rows, edges[1], axis=1) / widths, np.float32)

    def enlarged(self, planes: Planes, shape: Shape) -> Iterator[tuple[slice, Planes]]:
        """Planes on the grid, interpolated bilinearly to `shape`, a strip of rows at a time."""
        left, right, across = self._neighbours(1, shape[1])
        above, below, down = self._neighbours(0, shape[0])
        for rows in strips(*shape):
            first = above[rows][0]
            near = planes[:, first : below[rows][-1] + 1]
            wide = near.take(left, 2) * (1 - across) + near.take(right, 2) * across
            strip = wide.take(above[rows] - first, 1)
            strip += (wide.take(below[rows] - first, 1) - strip) * down[rows, None]
            yield rows, strip

    def _neighbours(self, axis: int, count: int) -> tuple[Indices, Indices, Planes]:
        last = self.shape[axis] - 1
        places = (np.arange(count) + 0.5) * (self.full[axis] / count / self.pitch) - 0.5
        share, before = np.modf(places.clip(0, last))
        cells = before.astype(np.intp)
        return cells, np.minimum(cells + 1, last), share.astype(np.float32)


def cell_means(plane: Planes) -> Planes:
    rows = plane.reshape(-1, CELL, plane.shape[1]).sum(axis=1)
    return np.asarray(sum(rows[:, start::CELL] for start in range(CELL)) / CELL**2, np.float32)


def blur(planes: Planes, sigma: float) -> Planes:
    """A Gaussian blur of planes on the grid, with mirrored edges. σ is in working pixels."""
    down, across = (_blur_matrix(side, sigma / CELL) for side in planes.shape[-2:])
    return down @ planes @ across.T


@lru_cache(maxsize=32)
def _blur_matrix(size: int, sigma: float) -> Planes:
    # On a grid this small, a product of matrices is quicker than a convolution.
    return np.asarray(gaussian_filter1d(np.eye(size, dtype=np.float32), sigma, axis=0))


def cells_to_fit(shares: Planes) -> Mask:
    """The cells to learn from, by their visible shares: a rim counts only in a thin cut-out."""
    visible = shares > 0
    for cells in (binary_erosion(shares == 1, border_value=1), shares >= 0.5):
        if 2 * cells.sum() >= visible.sum():
            return np.asarray(cells)
    return visible


def mirrored_into_gaps(planes: NDArray[Any], known: Mask) -> NDArray[Any]:
    """Fill the unknown places by mirroring the known ones, so that filters see no edge there."""
    if known.all():
        return planes
    nearest = distance_transform_edt(~known, return_distances=False, return_indices=True)
    last = np.array(known.shape)[:, None, None] - 1
    beyond = (2 * nearest - np.indices(known.shape)).clip(0, last)
    rows, columns = np.where(known[beyond[0], beyond[1]], beyond, nearest)
    return np.ascontiguousarray(planes[:, rows, columns])
