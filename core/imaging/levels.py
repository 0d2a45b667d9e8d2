"""Which values of a picture are black and white, and its levels between the two.

An 8-bit picture runs from 0 to 255. A deeper one may be a photograph that fills its type's range,
or measurements in any unit, such as counts, kelvins or decibels. The rules here are our own.
"""

from math import ceil, sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Floats, Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.pictures import strips

#: (height, width, channels), of any real type and in any unit.
Values: TypeAlias = NDArray[Any]
#: uint8 or uint16, from black at 0 to white at the type's largest value.
Levels: TypeAlias = NDArray[np.unsignedinteger[Any]]

_SAMPLED_PIXELS = 2**18
# Programs fill gaps with numbers such as −3.4e38 and 9.97e36, which no measurement reaches.
_FILL = np.float32(1e30)


class Range(NamedTuple):
    black: float
    white: float


def has_data(values: Values, alpha: NDArray[Any] | None = None) -> Mask | None:
    """The pixels that are not fully transparent, NaN or infinite, or `None` if that is all."""
    if values.dtype.kind not in "buif":
        raise InputError(f"Pixels must be real numbers, not {values.dtype}.")
    valid = None if alpha is None else alpha > 0
    if values.dtype.kind == "f":
        finite = np.ones(values.shape[:2], bool)
        for plane in np.moveaxis(values, 2, 0):
            finite &= (plane < _FILL) & (plane > -_FILL)
        valid = finite if valid is None else valid & finite
    return None if valid is None or valid.all() else valid


def data_range(values: Values, valid: Mask | None = None) -> Range:
    """From the least value to the greatest, without far outliers such as hot pixels.

    As with a box plot's whiskers, a value is an outlier if it lies beyond the central 98 % by
    more than half of their width. A large picture is judged by a random sample.
    """
    sample = _sample(values, valid, _SAMPLED_PIXELS)
    if not sample.size:
        return Range(0, 0)
    low, high = np.quantile(sample, [0.01, 0.99], method="nearest")
    if high > low:
        sample = sample[np.abs(sample - (low + high) / 2) <= high - low]
    low, high = float(sample.min()), float(sample.max())
    # Rounding errors in a plain picture are no contrast.
    rounding = 4 * float(np.finfo(values.dtype).eps) if values.dtype.kind == "f" else 0
    return Range(low, high if high - low > rounding * abs(high) else low)


def _sample(values: Values, valid: Mask | None, size: int) -> Floats:
    """A row for each valid pixel, or for about `size` random ones if there are more."""
    count = values[..., 0].size if valid is None else np.count_nonzero(valid)
    rng, parts = np.random.default_rng(0), []
    for rows in strips(*values.shape[:2]):
        part = values[rows].reshape(-1, values.shape[2])
        places = np.arange(len(part)) if valid is None else np.flatnonzero(valid[rows])
        if count > size:
            places = rng.choice(places, ceil(len(places) * size / count))
        parts.append(part[places])
    return np.concatenate(parts, dtype=np.float64)


def nominal_range(dtype: np.dtype[Any], data: Range, overshoot: float = 0.02) -> Range | None:
    """The range that is customary for the type, if the data lie within it."""
    if dtype.kind == "u":
        return Range(0, np.iinfo(dtype).max)
    for white in (255,) if dtype.kind == "i" else (1, 255):
        if data.black >= -overshoot * white and data.white <= (1 + overshoot) * white:
            return Range(0, white)
    return None


def analysis_range(dtype: np.dtype[Any], data: Range) -> Range:
    """The nominal range if the data fill a quarter of it, and otherwise their own."""
    nominal, width = nominal_range(dtype, data), data.white - data.black
    return nominal if nominal and (width == 0 or width >= nominal.white / 4) else data


def photograph_range(values: Values, valid: Mask | None, data: Range) -> Range | None:
    """The nominal range, however dark or pale the picture, unless it can only be measurements.

    Those stay within the darkest sixteenth but for a few pixels, as 12-bit counts do in 16 bits, or
    are grey and span less than a thirty-second. Floats from 0 to 255 must also pass half of that.
    """
    # Sharpening and resampling overshoot white and black a little, at a few pixels.
    nominal, width = nominal_range(values.dtype, data, 0.25), data.white - data.black
    if nominal is None or width == 0:
        return nominal
    if values.dtype.kind != "u":
        bulk = Range(*np.quantile(_sample(values, valid, _SAMPLED_PIXELS), [0.05, 0.95]))
        faint = nominal.white == 255 and data.white < 128
        if faint or nominal_range(values.dtype, bulk) != nominal:
            return None
    if data.white > nominal.white / 16:
        return nominal if values.shape[2] == 3 or width >= nominal.white / 32 else None
    # The lights of a night scene cover patches, which hot pixels and hot columns do not.
    step = ceil(sqrt(values[..., 0].size / _SAMPLED_PIXELS))
    lit = np.asarray((values[::step, ::step] > nominal.white / 16).any(axis=2))
    if valid is not None:
        lit &= valid[::step, ::step]
    patches = lit[1:, 1:] & lit[1:, :-1] & lit[:-1, 1:] & lit[:-1, :-1]
    return nominal if patches.sum() > patches.size / 1000 else None


def rescaled(values: Values, scale: Range, dtype: type = np.uint16) -> Levels:
    """What lies beyond the range is clipped, and NaN is black."""
    top = np.iinfo(dtype).max
    if values.dtype == dtype and scale == (0, top):
        return values
    levels: Levels = np.empty(values.shape, dtype)
    for rows in strips(*values.shape[:2]):
        with np.errstate(invalid="ignore"):  # A signalling NaN warns when it is converted.
            part = values[rows].astype(np.float64)
        np.fmin(np.fmax(part, scale.black, out=part), scale.white, out=part)
        part -= scale.black
        part /= (scale.white - scale.black) / top or 1
        levels[rows] = np.rint(part, out=part)
    return levels


def to_8_bits(levels: Levels) -> Pixels:
    return np.asarray(rescaled(levels, Range(0, np.iinfo(levels.dtype).max), np.uint8), np.uint8)


def to_16_bits(levels: Levels) -> Levels:
    return levels * np.uint16(257) if levels.dtype == np.uint8 else levels


def stretched(values: Values, valid: Mask | None) -> Levels:
    """Levels over the `analysis_range`."""
    return rescaled(values, analysis_range(values.dtype, data_range(values, valid)))


def band_levels(bands: Values, valid: Mask | None, most: int) -> Levels:
    """Each band `stretched`. Of more than `most`, the first principal components, on one scale."""
    levels = np.dstack([stretched(band, valid) for band in np.dsplit(bands, bands.shape[2])])
    if bands.shape[2] <= most:
        return levels
    sample = _sample(levels, valid, _SAMPLED_PIXELS // 32)
    centre = sample.mean(axis=0)
    sample -= centre
    axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -most:]
    reach = float(np.abs(sample @ axes).max())
    runs = strips(*levels.shape[:2], pixels=_SAMPLED_PIXELS // 32)
    return np.concatenate(
        [rescaled((levels[rows] - centre) @ axes, Range(-reach, reach)) for rows in runs]
    )


def composite(bands: NDArray[Any]) -> NDArray[Any]:
    """Any number of bands as RGB, so that each shows.

    Two are magenta and green. Of more than three, each colour is the mean of a third.
    """
    count = bands.shape[2]
    if count == 1:
        return np.broadcast_to(bands, (*bands.shape[:2], 3))
    if count <= 3:
        return bands if count == 3 else bands[..., [0, 1, 0]]
    means = (third.mean(axis=2, dtype=np.float32) for third in np.array_split(bands, 3, axis=2))
    return np.dstack([np.rint(mean).astype(bands.dtype) for mean in means])


def own_colours(colours: Levels, alpha: NDArray[Any] | None) -> Levels:
    """A pixel that is partly transparent keeps its colour, since its background is unknown.

    A picture of one colour is drawn in its alpha alone, and is taken as black ink on white.
    """
    if alpha is None or not (visible := alpha > 0).any():
        return colours
    first = colours[np.unravel_index(visible.argmax(), visible.shape)]
    if any((colours[rows][visible[rows]] != first).any() for rows in strips(*visible.shape)):
        return colours
    opaque = np.iinfo(alpha.dtype).max if alpha.dtype.kind == "u" else float(np.nanmax(alpha))
    if (alpha[visible] == opaque).all():
        return colours
    ink = rescaled(alpha[..., None], Range(0, opaque), colours.dtype.type)
    return np.broadcast_to(~ink, colours.shape)
