"""The grid of cells on which a picture is segmented, and what each cell looks like.

The features are texture energy and colour. Their filters are short, so that a border between two
regions disturbs only the cells next to it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from math import ceil, sqrt
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.ndimage import binary_erosion, distance_transform_edt, gaussian_filter1d

from raolab.core.arrays import Floats, Indices, Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab, unit_levels
from raolab.core.imaging.levels import Values, band_levels, has_data, own_colours, stretched
from raolab.core.imaging.pictures import Planes, split_last, strips, with_channels
from raolab.core.steps import Steps, finish

#: The distances between a filter's taps, in pixels.
_STEPS = (1, 2, 4)
#: Down and across, for the angles 0°, 45°, 90° and 135°.
_DIRECTIONS = ((0, 1), (1, 1), (1, 0), (1, -1))
#: How many features the lightness has, and each of the two channels of colour.
_OF_LIGHTNESS, _OF_COLOUR = 29, 3
_FLOOR = 0.05
_UNITS = np.array([10, 5, 5], np.float32)
#: The place of the mean lightness among the fine features.
LIGHTNESS = _OF_LIGHTNESS - 1
#: The places of the energies of a and b, which measure the grain of the colour.
COLOUR_GRAIN = [_OF_LIGHTNESS + _OF_COLOUR * ab + step for ab in (0, 1) for step in (0, 1)]
_AXES = 8
_CLOUD = 2048
_MAX_FILTERED_BANDS = 12
_VALUES_IN_CACHE = 2**19

Shape: TypeAlias = tuple[int, int]

#: The side of a cell, in pixels of the working copy.
CELL = 4
_LEAST_AREA, _MAX_AREA, _LONGEST = 256**2, 720**2, 2048


class FeatureGrid:
    """Cells over a picture scaled by a whole factor, since any other would add a pattern."""

    def __init__(self, full: Shape) -> None:
        """`full` is the picture's height and width."""
        self.full, area, longest = full, full[0] * full[1], max(full)
        self.shrink = ceil(max(sqrt(area / _MAX_AREA), longest / _LONGEST))
        self.grow = max(min(ceil(sqrt(_LEAST_AREA / area)), _LONGEST // longest), 1)
        #: The side of a cell, in pixels of the picture.
        self.pitch = CELL * self.shrink / self.grow
        rows, columns = (ceil(side * self.grow / (CELL * self.shrink)) for side in full)
        self.shape = rows, columns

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
        """Planes interpolated bilinearly to `shape`, a strip of rows at a time.

        They have a value for each cell, or for each pixel of the working copy.
        """
        left, right, across = self._neighbours(1, planes.shape[2], shape[1])
        above, below, down = self._neighbours(0, planes.shape[1], shape[0])
        for rows in strips(*shape, pixels=_VALUES_IN_CACHE // len(planes)):
            first = above[rows][0]
            near = planes[:, first : below[rows][-1] + 1]
            wide = near.take(left, 2) * (1 - across) + near.take(right, 2) * across
            # The last row has none below it, and so rises by nothing.
            rises = np.diff(wide, axis=1, append=wide[:, -1:])
            strip = rises.take(above[rows] - first, 1)
            strip *= down[rows, None]
            strip += wide.take(above[rows] - first, 1)
            yield rows, strip

    def sampled(self, pixels: Pixels, shape: Shape) -> Pixels:
        """For each pixel at `shape`, the value of the nearest pixel of the working copy."""
        for axis in (0, 1):
            before, after, share = self._neighbours(axis, pixels.shape[axis], shape[axis])
            pixels = pixels.take(np.where(share < 0.5, before, after), axis)
        return pixels

    def _neighbours(self, axis: int, known: int, count: int) -> tuple[Indices, Indices, Planes]:
        pitch = self.pitch * self.shape[axis] / known
        places = (np.arange(count) + 0.5) * (self.full[axis] / count / pitch) - 0.5
        share, before = np.modf(places.clip(0, known - 1))
        cells = before.astype(np.intp)
        return cells, np.minimum(cells + 1, known - 1), share.astype(np.float32)


@dataclass(frozen=True, eq=False)
class Features:
    """A picture's texture and colour, on a grid of cells."""

    grid: FeatureGrid
    #: (channels, height, width): the working copy, as L, as Lab or as bands from 0 to 100.
    channels: Planes
    #: (features, rows, columns): 29 of the lightness, then 3 each of a and b if there is colour.
    #: Of several bands, they are the principal axes of all the bands' features.
    fine: Planes
    #: (8, rows, columns): the fine features, blurred, on their principal axes.
    coarse: Planes
    #: The cells of `cloud`, counted row by row.
    cloud_cells: Indices
    #: The cells that models learn from. The others are transparent or nearly, and mirror these.
    fitted: Mask
    #: The pixels that are fully transparent or have no data, if there are any.
    clear: Mask | None
    #: What `views` draws: the fine features, or of several bands their mean over the bands.
    shown: Planes
    #: Whether `fine` has the features of a and b, as that of grey or of several bands has not.
    coloured: bool

    @classmethod
    def of(cls, image: ArrayLike, colour: bool = True, bands: Values | None = None) -> Self:
        """The features of a picture.

        Parameters
        ----------
        image : array of shape (height, width) or (height, width, channels)
            Grey, RGB or RGBA. Unless it is uint8, it is taken over its own range.
        colour : bool
            Without it only the lightness counts, or the mean of the bands.
        bands : array of shape (height, width, any), optional
            Separate measurements that take the place of the picture's colours.
        """
        return finish(cls.in_steps(image, colour, bands))

    @classmethod
    def in_steps(
        cls, image: ArrayLike, colour: bool = True, bands: Values | None = None
    ) -> Steps[Self]:
        """As `of`, with progress."""
        values, alpha = split_last(with_channels(image))
        valid = has_data(values, alpha)
        if valid is not None and not valid.any():
            raise InputError(
                "The picture is transparent all over, or all its values are missing, so it has no "
                "regions to find."
            )
        grid, clear = FeatureGrid(values.shape[:2]), None if valid is None else ~valid
        if bands is None:
            levels = values if values.dtype == np.uint8 else stretched(values, valid)
            levels = own_colours(levels, alpha)
        else:
            levels = band_levels(bands, valid, _MAX_FILTERED_BANDS)
        copy, shares = yield from grid.working_copy(levels, clear)
        fitted = cells_to_fit(shares)
        if bands is not None and colour:
            coloured = False
            channels = np.moveaxis(100 * copy, 2, 0).copy()
            fine, shown = _band_features(channels, fitted)
        else:
            copy = copy if bands is None else copy.mean(axis=2, keepdims=True)
            lab = np.moveaxis(srgb_to_lab(np.broadcast_to(copy, (*copy.shape[:2], 3))), 2, 0)
            coloured = colour and bool(np.abs(lab[1:]).max() > 0.01)
            channels = lab[: 3 if coloured else 1].copy()
            fine = np.array(list(_fine_features(channels)), np.float32)
            fine = shown = mirrored_into_gaps(fine, fitted)
        cells = np.random.default_rng(0).permutation(np.flatnonzero(fitted))[:_CLOUD]
        coarse = _principal(blur(fine, 8), fitted)
        return cls(grid, channels, fine, coarse, cells, fitted, clear, shown, coloured)

    @property
    def shape(self) -> Shape:
        """The picture's full height and width."""
        return self.grid.full

    @property
    def points(self) -> Floats:
        """The coarse features, a row a cell."""
        return self.coarse.reshape(len(self.coarse), -1).T.astype(np.float64)

    @property
    def cloud(self) -> Floats:
        """Up to 2,048 cells on the first two principal axes."""
        return self.points[self.cloud_cells, :2]

    @property
    def flat(self) -> bool:
        """Whether every cell looks the same, but for rounding."""
        return bool(np.ptp(self.coarse[0][self.fitted]) < 0.01)

    def views(self) -> dict[str, Pixels]:
        """RGB pictures of the features, a pixel a cell. Cells that are not fitted are white."""
        energy = blur(self.shown[: len(_STEPS) * len(_DIRECTIONS)], 4)
        energy = energy.reshape(len(_STEPS), len(_DIRECTIONS), *self.grid.shape)
        scales, angles = energy.mean(axis=1), energy.mean(axis=0)
        # Each direction has a hue, and opposite hues are at right angles.
        phases = np.pi * (np.arange(len(_DIRECTIONS)) / 2 - 2 * np.arange(3)[:, None] / 3)
        means = self.shown[LIGHTNESS::_OF_COLOUR]
        lab = np.zeros((*self.grid.shape, 3), np.float32)
        lab[..., : len(means)] = np.moveaxis(means, 0, 2)
        views = {
            "Fine texture energy": _stretched(scales[[0, 0, 0]]),
            "Coarse texture energy": _stretched(scales[[-1, -1, -1]]),
            "Direction": _stretched(np.tensordot(np.cos(phases), angles, 1)),
            "Colour": np.rint(255 * lab_to_srgb(lab * _UNITS)).astype(np.uint8),
            "Principal axes": _stretched(self.coarse[:3]),
        }
        for view in views.values():
            view[~self.fitted] = 255
        return views

    def clear_at(self, shape: Shape) -> Mask:
        """The fully transparent pixels of the picture at this height and width."""
        if self.clear is None:
            return np.broadcast_to(False, shape)
        rows, columns = (
            (2 * np.arange(side) + 1) * full // (2 * side)
            for side, full in zip(shape, self.shape, strict=True)
        )
        return self.clear.take(rows, 0).take(columns, 1)


def _fine_features(channels: Planes) -> Iterator[Planes]:
    """Of L, and of a and b if they are there. Each channel's mean is its last feature."""
    levels = _smoothings(channels[0], _STEPS)
    for level, step in zip(levels, _STEPS, strict=False):
        for down, across in _DIRECTIONS:
            before, after = _either_side(level, step * down, step * across)
            yield _energy(before + after - 2 * level)
    for direction in _DIRECTIONS:
        yield _energy(np.subtract(*_either_side(levels[0], *direction)))
    curvature = np.add(*_either_side(levels[0], 0, 1)) - 2 * levels[0]
    yield _energy(np.add(*_either_side(curvature, 1, 0)) - 2 * curvature)
    signs = []
    for sharp, smooth in pairwise(levels):
        detail = sharp - smooth
        size = np.abs(detail)
        signs.append(detail / (2 * _FLOOR + size))
        # These tell light specks from dark ones, and a few strong specks from many weak ones.
        yield cell_means(detail) / (_FLOOR + cell_means(size))
        yield cell_means(signs[-1])
        yield cell_means(np.log(2 * _FLOOR + size))
    yield from (cell_means(finer * coarser) for finer, coarser in pairwise(signs))
    yield cell_means(channels[0]) / _UNITS[0]
    for channel, unit in zip(channels[1:], _UNITS[1:], strict=False):
        for sharp, smooth in pairwise(_smoothings(channel, _STEPS[:2])):
            yield _energy(4 * (sharp - smooth))
        yield cell_means(channel) / unit


def _energy(response: Planes) -> Planes:
    return np.asarray(np.log(_FLOOR + cell_means(np.abs(response))))


def _smoothings(plane: Planes, steps: tuple[int, ...]) -> list[Planes]:
    """The plane, then ever smoother copies by the taps (1, 2, 1)/4: the à trous scheme."""
    levels = [plane]
    for step in steps:
        for shift in ((step, 0), (0, step)):
            plane = np.asarray((np.add(*_either_side(plane, *shift)) + 2 * plane) / 4, np.float32)
        levels.append(plane)
    return levels


def _either_side(plane: Planes, down: int, across: int) -> tuple[Planes, Planes]:
    """Each pixel's two neighbours at this offset, with the plane mirrored at its edges."""
    reach, (height, width) = max(abs(down), abs(across)), plane.shape
    padded = np.pad(plane, reach, mode="reflect")
    before, after = (padded[reach + s * down :, reach + s * across :] for s in (-1, 1))
    return before[:height, :width], after[:height, :width]


def _band_features(bands: Planes, fitted: Mask) -> tuple[Planes, Planes]:
    """Each band's grey features, reduced to as many as a colour picture has; and their mean."""
    each = np.array([list(_fine_features(band[None])) for band in bands], np.float32)
    fine = mirrored_into_gaps(np.concatenate(each), fitted)
    count = min(_OF_LIGHTNESS + 2 * _OF_COLOUR, len(fine))
    # Blurring leaves what differs between regions, so a band of mere noise takes few axes.
    return _principal(fine, fitted, count, blur(fine, 8)), each.mean(axis=0)


def _principal(
    planes: Planes, fitted: Mask, count: int = _AXES, like: Planes | None = None
) -> Planes:
    """The planes on their first principal axes, or on those of the planes that they are `like`."""

    def centred(each: Planes) -> Floats:
        rows = each.reshape(len(each), -1).astype(np.float64)
        rows -= rows.compress(fitted.ravel(), axis=1).mean(axis=1, keepdims=True)
        return rows

    rows = centred(planes)
    data = (rows if like is None else centred(like)).compress(fitted.ravel(), axis=1)
    axes = np.linalg.eigh(data @ data.T).eigenvectors[:, ::-1][:, :count]
    # An axis has no sign of its own, and the cloud should not flip between like pictures.
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(count)])
    return np.asarray(axes.T @ rows, np.float32).reshape(count, *planes.shape[1:])


def _stretched(planes: Planes) -> Pixels:
    low, high = np.percentile(planes, (1, 99))
    levels = 0.5 + (np.moveaxis(planes, 0, 2) - (low + high) / 2) / max(high - low, 0.1)
    return np.asarray(np.rint(255 * levels.clip(0, 1)), np.uint8)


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
