"""What each cell of a picture looks like: texture energy, colour and roughness."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import fft
from scipy.ndimage import gaussian_filter

from raolab.core.arrays import Floats, Indices, Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.levels import Values, band_levels, has_data, own_colours, stretched
from raolab.core.imaging.pictures import split_last, with_channels
from raolab.core.imaging.segmentation.grid import (
    CELL,
    CellGrid,
    Shape,
    blur,
    cell_means,
    cells_to_fit,
    mirrored_into_gaps,
)
from raolab.core.steps import Steps, finish

_FREQUENCIES = (0.35, 0.175, 0.0875, 0.04375)
_ANGLES = tuple(np.pi * step / 4 for step in range(4))
_BANDS = len(_FREQUENCIES) * len(_ANGLES)
_MARGIN = 32
_FLOOR = 0.05
_UNITS = np.array([10, 5, 5], np.float32)
_ROUGHNESS_WEIGHTS = (1, 2, 2)
_AXES = 8
_CLOUD = 2048
_MAX_FILTERED_BANDS = 12


@dataclass(frozen=True, eq=False)
class Features:
    grid: CellGrid
    #: (features, rows, columns): log-Gabor energies, then the channels, then their roughness.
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
        grid, clear = CellGrid.over(values.shape[:2]), None if valid is None else ~valid
        if bands is None:
            levels = values if values.dtype == np.uint8 else stretched(values, valid)
            levels = own_colours(levels, alpha)
        else:
            levels = band_levels(bands, valid, _MAX_FILTERED_BANDS)
        copy, shares = yield from grid.working_copy(levels, clear)
        fitted = cells_to_fit(shares)
        if bands is not None and colour:
            fine, shown = _band_features(copy, fitted)
        else:
            copy = copy if bands is None else copy.mean(axis=2, keepdims=True)
            lab = np.moveaxis(srgb_to_lab(np.broadcast_to(copy, (*copy.shape[:2], 3))), 2, 0)
            coloured = colour and np.abs(lab[1:]).max() > 0.01
            fine = np.array(list(_fine_features(lab[: 3 if coloured else 1].copy())), np.float32)
            fine = shown = mirrored_into_gaps(fine, fitted)
        cells = np.random.default_rng(0).permutation(np.flatnonzero(fitted))[:_CLOUD]
        return cls(grid, fine, _principal(blur(fine, 8), fitted), cells, fitted, clear, shown)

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
        energy = self.shown[:_BANDS].reshape(len(_FREQUENCIES), len(_ANGLES), *self.grid.shape)
        scales, angles = energy.mean(axis=1), energy.mean(axis=0)
        # Each direction has a hue, and opposite hues are at right angles.
        phases = 2 * np.array(_ANGLES) - 2 * np.pi * np.arange(3)[:, None] / 3
        channels = (len(self.shown) - _BANDS) // 2
        lab = np.zeros((*self.grid.shape, 3), np.float32)
        lab[..., :channels] = np.moveaxis(self.shown[_BANDS : _BANDS + channels], 0, 2)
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
    # The filters ring far from a sharp edge, which would make a texture of the plain area there.
    limits = [_local_range(plane) / 2 for plane in channels]
    for band in _log_gabor_moduli(channels[0]):
        yield np.log(np.minimum(cell_means(band), limits[0]) + _FLOOR)
    yield from (cell_means(plane) / unit for plane, unit in zip(channels, _UNITS, strict=False))
    for plane, limit, weight in zip(channels, limits, _ROUGHNESS_WEIGHTS, strict=False):
        detail = np.abs(plane - gaussian_filter(plane, 2, truncate=3))
        yield weight * np.log(np.minimum(cell_means(detail), limit) + _FLOOR)


def _band_features(copy: Planes, fitted: Mask) -> tuple[Planes, Planes]:
    """Each band's grey features, reduced to as many as a colour picture has; and their mean."""
    planes = np.moveaxis(100 * copy, 2, 0)  # on the scale of lightness
    each = np.array([list(_fine_features(plane[None].copy())) for plane in planes], np.float32)
    fine = mirrored_into_gaps(np.concatenate(each), fitted)
    # Blurring leaves what differs between regions, so a band of mere noise takes few axes.
    return _principal(fine, fitted, _BANDS + 6, blur(fine, 8)), each.mean(axis=0)


def _local_range(plane: Planes) -> Planes:
    """The largest value less the smallest, over each cell and two pixels round it."""
    padded = np.pad(plane, 2, mode="edge")
    ends = []
    for extreme in (np.maximum, np.minimum):
        values = padded
        for _ in range(2):
            blocks = extreme.reduce(values.reshape(-1, CELL, values.shape[1]), axis=1)
            values = extreme(blocks[:-1], blocks[1:]).T
        ends.append(values)
    return np.asarray(ends[0] - ends[1])


def _log_gabor_moduli(plane: Planes) -> Iterator[Planes]:
    rows, columns = (slice(_MARGIN, _MARGIN + side) for side in plane.shape)
    margins = [(_MARGIN, fft.next_fast_len(n + 2 * _MARGIN) - n - _MARGIN) for n in plane.shape]
    spectrum = fft.fft2(np.pad(plane - plane.mean(), margins, mode="symmetric"))
    for ring, wedge in product(*_log_gabor(spectrum.shape)):
        band = fft.ifft2(spectrum * (ring * wedge), overwrite_x=True)
        yield np.abs(band[rows, columns])


@lru_cache(maxsize=2)
def _log_gabor(shape: Shape) -> tuple[list[Planes], list[Planes]]:
    """The filters' factors in frequency and in angle (Field, 1987)."""
    down, across = (fft.fftfreq(side).astype(np.float32) for side in shape)
    radius = np.maximum(np.hypot(down[:, None], across), 1e-9)
    angle = np.arctan2(down[:, None], across)

    def bell(offset: Planes, width: float) -> Planes:
        # Cut to 0 in the tails: denormal numbers would slow the transforms.
        exponent = np.minimum(0.5 * (offset / width) ** 2, 20)
        return np.asarray(np.exp(-exponent) * (exponent < 20), np.float32)

    gaps = (np.abs(angle - centre) for centre in _ANGLES)
    return (
        [bell(np.log(radius / centre), 0.4) for centre in _FREQUENCIES],
        [bell(np.minimum(gap, 2 * np.pi - gap), 0.45) for gap in gaps],
    )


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
