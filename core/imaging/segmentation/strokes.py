"""Brush strokes, with which the user says what belongs together.

A stroke claims the pieces that it crosses. Pieces of different regions are never merged.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial import KDTree

from raolab.core.arrays import Floats, Indices, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.pictures import strips
from raolab.core.imaging.segmentation.features import Features

#: The owner of a class that no stroke has claimed.
FREE = -1
MAX_REGIONS = 32
# A stroke that only grazes a class does not claim it.
_GRAZE = 0.15
# In dividing a class, this many cells of distance weigh as much as one unit of the features.
_CELLS_A_UNIT = 12
_MAX_SEEDS = 400


@dataclass(frozen=True, init=False, eq=False)
class Stroke:
    """A brush stroke, which gives the pixels under it a region's label.

    Parameters
    ----------
    region : int
    trail : array of shape (t, 2)
        Rows and columns, in pixels of the full picture.
    radius : float
    """

    region: int
    trail: Floats
    radius: float

    def __init__(self, region: int, trail: ArrayLike, radius: float) -> None:
        points = np.array(trail, np.float64, ndmin=2)
        if region not in range(MAX_REGIONS):
            raise InputError(f"A stroke's region is from 0 to {MAX_REGIONS - 1}, not {region}.")
        if points.shape[1:] != (2,) or not points.size or not np.isfinite(points).all():
            raise InputError("A stroke's trail is one or more finite pairs of (row, column).")
        if not 0 <= radius < np.inf:
            raise InputError(f"A stroke's radius must be finite and at least 0, not {radius}.")
        for name, value in (("region", int(region)), ("trail", points), ("radius", float(radius))):
            object.__setattr__(self, name, value)

    def paint(self, canvas: Pixels | Indices, value: int, pitch: tuple[float, float]) -> None:
        """Onto a canvas whose pixels are `pitch` of the picture's high and wide."""
        # The thinnest stroke still marks every pixel of the canvas that it crosses.
        step = np.array(pitch)
        radius = max(self.radius, float(np.hypot(*step)) / 2)
        trail = self.trail + 0.5 - step / 2
        for start, end in zip(trail, trail[1:] if len(trail) > 1 else trail, strict=False):
            reach = np.array([np.minimum(start, end) - radius, np.maximum(start, end) + radius])
            low, high = (reach / step + [[0], [1]]).clip(0, canvas.shape).astype(np.intp)
            box, along = canvas[low[0] : high[0], low[1] : high[1]], end - start
            down, x = (np.arange(low[i], high[i]) * step[i] - start[i] for i in (0, 1))
            for rows in strips(*box.shape):
                y = down[rows, None]
                share = ((y * along[0] + x * along[1]) / (along @ along or 1)).clip(0, 1)
                gap = (y - share * along[0]) ** 2 + (x - share * along[1]) ** 2
                box[rows][gap <= radius**2] = value


def least_regions(strokes: Sequence[Stroke]) -> int:
    """The smallest K that has a label for every stroke."""
    return max((stroke.region + 1 for stroke in strokes), default=1)


def painted_cells(strokes: Sequence[Stroke], features: Features) -> tuple[Indices, Indices]:
    """The last stroke over each fitted cell and that stroke's region, and `FREE` elsewhere."""
    grid = features.grid
    marks = np.full(grid.shape, FREE, np.intp)
    for number, stroke in enumerate(strokes):
        stroke.paint(marks, number, (grid.pitch, grid.pitch))
    marks[~features.fitted] = FREE
    return marks, np.array([*(stroke.region for stroke in strokes), FREE])[marks]


def claim(
    features: Features, classes: Indices, marks: Indices, painted: Indices
) -> tuple[Indices, Indices]:
    """New classes and each one's owner. A class that several regions claim is divided."""
    claims = np.full(classes.shape, FREE)
    for number in np.unique(marks[marks != FREE]):
        under = marks == number
        crossed = np.bincount(classes[under], minlength=classes.max() + 1)
        firm = under & (crossed >= _GRAZE * crossed.max())[classes]
        claims[firm] = painted[firm]
    places = np.indices(classes.shape, np.float32) / _CELLS_A_UNIT
    cells = np.moveaxis(np.concatenate([features.coarse, places]), 0, 2)
    owner = np.full(classes.shape, FREE)
    for each in np.unique(classes[claims != FREE]):
        inside = classes == each
        rivals = np.unique(claims[inside & (claims != FREE)])
        gaps = np.zeros((len(rivals), inside.sum()))
        for gap, rival in zip(gaps, rivals if len(rivals) > 1 else (), strict=False):
            seeds = cells[inside & (claims == rival)]
            gap[:] = KDTree(seeds[:: len(seeds) // _MAX_SEEDS + 1]).query(cells[inside])[0]
        owner[inside] = rivals[gaps.argmin(axis=0)]
    pairs, pieces = np.unique(classes * (MAX_REGIONS + 1) + owner + 1, return_inverse=True)
    return pieces.reshape(classes.shape), pairs % (MAX_REGIONS + 1) - 1
