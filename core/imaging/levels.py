"""Which values of a picture, or of a set of them, are black and white, and the levels between.

An 8-bit picture runs from 0 to 255. A deeper one may be a photograph that fills its type's range,
or measurements in any unit, such as counts, kelvins or decibels. The rules here are our own.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, sqrt
from typing import Any, NamedTuple, Self, TypeAlias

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


@dataclass(frozen=True, eq=False)
class Picture:
    """A picture as the screen shows it and as analysis takes it."""

    name: str
    #: (height, width, 3), in sRGB and upright: what the screen shows.
    rgb: Pixels
    #: (height, width), or `None` if every pixel is opaque. It is 0 where there are no data.
    alpha: Pixels | None = None
    #: The values in their own type and unit, or `None` if `rgb` holds them exactly.
    values: Values | None = None
    #: The `data_range` of the values: one for grey or RGB, or one for each separate channel.
    ranges: tuple[Range, ...] = ()
    #: The values that are black and white in `rgb`, for each of those.
    scales: tuple[Range, ...] = ()
    #: Bands that come with RGB, such as infrared.
    extra: Values | None = None
    #: The times or depths that the file holds, of which this is the first.
    frames: int = 1

    @classmethod
    def of(
        cls,
        name: str,
        values: Values,
        alpha: Pixels | None = None,
        channels: bool = False,
        extra: Values | None = None,
    ) -> Self:
        """Of grey or RGB values, or of `channels` that are separate measurements."""
        if values.dtype == np.uint8 and not channels:
            return cls(name, _screen(values), alpha, extra=extra)
        valid = None if alpha is None else alpha > 0
        parts = np.split(values, values.shape[2] if channels else 1, axis=2)
        ranges = tuple(data_range(part, valid) for part in parts)
        scales = tuple(analysis_range(values.dtype, each) for each in ranges)
        rgb = _screen(_levels(values, scales, np.uint8))
        return cls(name, rgb, alpha, values, ranges, scales, extra)

    def pixels(self) -> Pixels:
        """8-bit RGB, or RGBA if there is transparency."""
        return self.rgb if self.alpha is None else np.dstack([self.rgb, self.alpha])

    def levels(self) -> Levels:
        """As `pixels`, for analysis: in 16 bits if the file has more than 8, and grey if it is."""
        if self.values is None:
            return self.pixels()
        levels = _levels(self.values, self.scales)
        return levels if self.alpha is None else np.dstack([levels, to_16_bits(self.alpha)])

    def bands(self) -> Values | None:
        """Every band, if there is more to the picture than grey or RGB."""
        if self.extra is not None:
            return np.dstack([self.rgb if self.values is None else self.values, self.extra])
        return self.values if len(self.ranges) > 1 else None

    def as_photograph(self) -> Self:
        """With its own colours, if it is a photograph that was stretched for being dark or pale."""
        scale = self.photograph_scale()
        if self.values is None or scale is None or (scale,) == self.scales:
            return self
        return replace(self, rgb=_screen(rescaled(self.values, scale, np.uint8)), scales=(scale,))

    def photograph_scale(self) -> Range | None:
        if self.values is None or len(self.ranges) > 1:
            return None
        valid = None if self.alpha is None else self.alpha > 0
        return photograph_range(self.values, valid, self.ranges[0])

    @property
    def notes(self) -> list[str]:
        """What the user cannot see of how the file was read."""
        notes = []
        if self.frames > 1:
            notes.append(f"The file holds {self.frames:,} frames, and this is the first.")
        if len(self.ranges) > 1:
            notes.append(f"The {len(self.ranges)} channels are shown in false colour.")
        elif any(low < high for low, high in self.ranges) and self.ranges == self.scales:
            notes.append("Black is {:.6g} and white is {:.6g}.".format(*self.scales[0]))
        return notes

    def on_white(self) -> Pixels:
        """RGB, with white showing through what is transparent."""
        if self.alpha is None:
            return self.rgb
        result = np.empty(self.rgb.shape, np.uint8)
        for rows in strips(*self.alpha.shape):
            ink = (255 - self.rgb[rows]) * self.alpha[rows, :, None].astype(np.uint16)
            result[rows] = 255 - (ink + 127) // 255
        return result


class SharedScale:
    """One scale for the pictures of a set, so that their brightness and contrast compare.

    8-bit pictures keep their levels. Deeper ones keep the nominal range of their type if they fill
    a quarter of it between them, or are photographs among 8-bit ones. Otherwise they share the
    range that holds all their data, channel by channel.
    """

    def __init__(self, pictures: Sequence[Picture]) -> None:
        by_count: dict[int, list[tuple[Range, ...]]] = {}
        by_type: dict[np.dtype[Any], list[Picture]] = {}
        for picture in pictures:
            if picture.values is not None:
                by_count.setdefault(len(picture.ranges), []).append(picture.ranges)
                if len(picture.ranges) == 1:
                    by_type.setdefault(picture.values.dtype, []).append(picture)
        measured = {n: tuple(map(_union, zip(*each, strict=True))) for n, each in by_count.items()}
        mixed, nominal = any(picture.values is None for picture in pictures), {}
        for dtype, group in by_type.items():
            data = _union([picture.ranges[0] for picture in group])
            scale = nominal_range(dtype, data)
            if scale and (
                scale == analysis_range(dtype, data)
                or (mixed and all(picture.photograph_scale() for picture in group))
            ):
                nominal[dtype] = scale
        keeps_nominal = len(nominal) == len(by_type)
        #: By the type of the values, if the set keeps nominal ranges.
        self.nominal = nominal if keeps_nominal else {}
        #: By the number of separate channels, which is 1 for grey and RGB.
        self.measured = {n: ranges for n, ranges in measured.items() if n > 1 or not keeps_nominal}

    def levels(self, picture: Picture) -> Levels:
        """RGB on this scale, in 16 bits if the picture has more than 8."""
        if picture.values is None:
            return own_colours(picture.rgb, picture.alpha)
        return composite(own_colours(_levels(picture.values, self._scales(picture)), picture.alpha))

    def unclipped(self, picture: Picture, window: tuple[slice, slice]) -> NDArray[Any]:
        """A window of any picture. One from outside the set may pass its black and white."""
        if picture.values is None:
            alpha = None if picture.alpha is None else picture.alpha[window]
            return own_colours(picture.rgb[window], alpha)
        planes = []
        parts = np.dsplit(picture.values[window], len(picture.ranges))
        for part, scale, own in zip(parts, self._scales(picture), picture.ranges, strict=True):
            values = np.nan_to_num(part.astype(np.float64)).clip(*_union([scale, own]))
            planes.append((values - scale.black) * 65535 / (scale.white - scale.black or 1))
        return composite(np.rint(np.dstack(planes)).clip(-(2**30), 2**30).astype(np.int32))

    def _scales(self, picture: Picture) -> tuple[Range, ...]:
        assert picture.values is not None
        if ranges := self.measured.get(len(picture.ranges)):
            return ranges
        own = len(picture.ranges) == 1 and (
            self.nominal.get(picture.values.dtype) or picture.photograph_scale()
        )
        return (own,) if own else picture.scales


def _union(ranges: Sequence[Range]) -> Range:
    return Range(min(each.black for each in ranges), max(each.white for each in ranges))


def _levels(values: Values, scales: Sequence[Range], dtype: type = np.uint16) -> Levels:
    """Grey or RGB."""
    if len(scales) == 1:
        return rescaled(values, scales[0], dtype)
    return composite(np.dstack([rescaled(values[..., k], s, dtype) for k, s in enumerate(scales)]))


def _screen(levels: Levels) -> Pixels:
    return to_8_bits(levels if levels.shape[2] == 3 else np.dstack([levels] * 3))
