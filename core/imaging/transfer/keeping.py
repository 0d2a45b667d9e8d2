"""Colours that a transfer must leave as they are, such as skin or a white wall.

A kept colour stands for an ellipsoid in Lab. Nothing inside it moves, and a colour outside may move
only in proportion to its distance from it. The rule knows colours and not places, so a
look-up table can hold it. The ellipsoid is longest along lightness, which is what shade changes.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.colour import srgb_to_lab, unit_levels
from raolab.core.imaging.levels import Levels, to_8_bits
from raolab.core.imaging.transfer.pixels import to_bytes

#: One colour or several, each a code such as "#d9b8a0" or a pixel's red, green and blue.
Colours: TypeAlias = str | ArrayLike | Sequence[str | ArrayLike]

#: The ellipsoid's radius along a and b. The look-up table's grid could not hold a smaller one.
TOLERANCE, TOLERANCE_BOUNDS = 10.0, (7, 30)
MAX_KEPT = 32
#: The radii along L, a and b, in tolerances. Shade changes a surface's lightness most.
_RADII = np.array([2.5, 1, 1], np.float32)
#: How far L and (a, b) may move for each unit of distance along their own axes. As the first is
#: under 1, a rising tone curve keeps rising.
_TONE_SLOPE, _HUE_SLOPE = 0.6, 2.0
_PATCH_RADIUS = 2


@dataclass(frozen=True)
class KeptColours:
    """Some sRGB colours, and how far round them a transfer is held back."""

    #: As "#rrggbb".
    codes: tuple[str, ...] = ()
    tolerance: float = TOLERANCE

    @classmethod
    def of(cls, colours: Colours, tolerance: float = TOLERANCE) -> Self:
        """From what a user may write, with a clear error for anything else."""
        low, high = TOLERANCE_BOUNDS
        if not low <= tolerance <= high:
            raise InputError(f"The tolerance must lie from {low} to {high}, not {tolerance}.")
        given: Any = colours
        several = list(given) if isinstance(given, list | tuple) or np.ndim(given) else [given]
        if several and all(isinstance(each, int | float | np.number) for each in several):
            several = [given]
        if len(several) > MAX_KEPT:
            raise InputError(f"At most {MAX_KEPT} colours can be kept, not {len(several):,}.")
        return cls(tuple(map(_code, several)), tolerance)

    @property
    def rgb(self) -> Pixels:
        """Of shape (colours, 3)."""
        return np.array([[*bytes.fromhex(x[1:])] for x in self.codes], np.uint8).reshape(-1, 3)

    def restrain(self, before: NDArray[Any], after: NDArray[Any]) -> NDArray[Any]:
        """Shorten the moves from `before` to `after`, which are Lab of shape (..., 3)."""
        if not self.codes:
            return after
        radii = self.tolerance * _RADII
        # With the long axes last, NumPy's loops are several times faster.
        start, end = (np.moveaxis(x, -1, 0).reshape(3, -1) for x in (before, after))
        scaled = np.divide(start, radii[:, None], order="C")
        nearest = np.full_like(scaled[0], np.inf)
        for centre in srgb_to_lab(self.rgb) / radii:
            np.minimum(nearest, ((scaled - centre[:, None]) ** 2).sum(0), out=nearest)
        beyond, move = np.maximum(np.sqrt(nearest) - 1, 0), np.subtract(end, start, order="C")
        tone, hue = _TONE_SLOPE * radii[0] * beyond, _HUE_SLOPE * radii[1] * beyond
        move[0] = move[0].clip(-tone, tone)
        move[1:] *= np.minimum(hue / (np.sqrt(move[1] ** 2 + move[2] ** 2) + 1e-6), 1)
        return np.asarray((start + move).T.reshape(before.shape))

    def outlines(self, axes: tuple[int, int]) -> list[Floats]:
        """Each ellipsoid, as seen on two of L, a and b."""
        angles, on = np.linspace(0, 2 * np.pi, 49), list(axes)
        ring = np.column_stack([np.cos(angles), np.sin(angles)]) * self.tolerance * _RADII[on]
        return [centre[on] + ring for centre in srgb_to_lab(self.rgb)]


def _code(colour: Any) -> str:
    if isinstance(colour, str):
        if found := re.fullmatch(r"#?([0-9a-f]{6})", colour.strip().lower()):
            return f"#{found[1]}"
    elif (pixel := np.asarray(colour)).shape in ((3,), (4,)) and pixel.dtype.kind in "uif":
        white = 65535 if pixel.dtype == np.uint16 else 1 if pixel.dtype.kind == "f" else 255
        if ((pixel[:3] >= 0) & (pixel[:3] <= white)).all():
            return f"#{to_bytes(unit_levels(pixel[:3] / white)).tobytes().hex()}"
    raise InputError(
        f"“{colour}” is not a colour to keep. Give a code such as #d9b8a0, or red, green and blue "
        "as whole numbers from 0 to 255 or floats from 0 to 1."
    )


def colour_at(rgb: Levels, alpha: Pixels | None, x: int, y: int) -> Pixels:
    """The median of the visible pixels among the 5×5 round a column and a row, to ignore noise."""
    height, width = rgb.shape[:2]
    if not (0 <= x < width and 0 <= y < height):
        raise InputError(f"The place {x},{y} lies outside the picture, which is {width}×{height}.")
    patch = tuple(slice(max(at - _PATCH_RADIUS, 0), at + _PATCH_RADIUS + 1) for at in (y, x))
    pixels = to_8_bits(rgb[patch])
    visible = pixels.reshape(-1, 3) if alpha is None else pixels[alpha[patch] > 0]
    if not len(visible):
        raise InputError("The picture is transparent there, so it has no colour to keep.")
    return np.asarray(np.median(visible, axis=0).round(), np.uint8)
