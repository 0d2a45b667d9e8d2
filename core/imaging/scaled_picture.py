"""A picture as the screen shows it and as analysis takes it, alone or in a set."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Mask, Pixels
from raolab.core.imaging.levels import (
    Levels,
    Range,
    Values,
    analysis_range,
    composite,
    data_range,
    nominal_range,
    own_colours,
    photograph_range,
    rescaled,
    to_8_bits,
    to_16_bits,
)
from raolab.core.imaging.pictures import strips


@dataclass(frozen=True, eq=False)
class Picture:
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
        return photograph_range(self.values, self.valid, self.ranges[0])

    @property
    def valid(self) -> Mask | None:
        return None if self.alpha is None else self.alpha > 0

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


@dataclass(frozen=True)
class SharedScale:
    """One scale for the pictures of a set, so that their brightness and contrast compare.

    8-bit pictures keep their levels. Deeper ones keep the nominal range of their type if they fill
    a quarter of it between them, or are photographs among 8-bit ones. Otherwise they share the
    range that holds all their data, channel by channel.
    """

    #: By the type of the values, if the set keeps nominal ranges.
    nominal: Mapping[np.dtype[Any], Range]
    #: By the number of separate channels, which is 1 for grey and RGB.
    measured: Mapping[int, tuple[Range, ...]]

    @classmethod
    def of(cls, pictures: Sequence[Picture]) -> Self:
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
        if len(nominal) < len(by_type):
            return cls({}, measured)
        return cls(nominal, {n: ranges for n, ranges in measured.items() if n > 1})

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
