"""A fitted transfer, and the look-up table by which it recolours a picture.

The table is the result, so every program that reads the .cube file agrees on the colours.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from io import BytesIO

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates, zoom

from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.levels import Levels, Range, rescaled, to_8_bits
from raolab.core.imaging.pictures import strips
from raolab.core.imaging.transfer.gradients import rebuild
from raolab.core.imaging.transfer.guards import greyed
from raolab.core.imaging.transfer.maps import Map
from raolab.core.imaging.transfer.palette import SHOWN, Palette
from raolab.core.imaging.transfer.pixels import split_alpha, to_bytes
from raolab.core.steps import Steps, finish

NO_TABLE = "The 5-D map depends on neighbouring pixels, so no look-up table can hold it."
GREY_NOTE = "The picture is grey: it can be tinted, but not colourised."
SIDE = 33
_FILE_SIDE = 2 * SIDE - 1


def check_strength(strength: float) -> None:
    if not 0 <= strength <= 1:
        raise InputError(f"The strength must lie from 0 to 1, not {strength}.")


def blend(before: Pixels, after: Pixels, strength: float) -> Pixels:
    """Strength mixes the picture and the full result in sRGB."""
    return to_bytes(before * np.float32((1 - strength) / 255) + after * np.float32(strength / 255))


@dataclass(frozen=True, eq=False)
class Transfer:
    source: Palette = field(repr=False)
    target: Palette = field(repr=False)
    make_map: Callable[[Palette, Palette], Map] = field(repr=False)
    #: The processor time spent so far on sampling and fitting.
    seconds: float

    @property
    def pixels_seen(self) -> int:
        """How many pixels of each picture have been read."""
        return self.source.fit.seen

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [_on_bounds("picture", self.source), _on_bounds("reference", self.target)]
        if self.source.is_grey:
            notes.insert(0, GREY_NOTE)
        return tuple(filter(None, notes))

    def apply(self, image: ArrayLike, strength: float = 1.0) -> Pixels:
        """8-bit RGB, with alpha if the image has it. Strength blends with the image in sRGB."""
        return finish(self.apply_in_steps(image, strength))

    def apply_in_steps(self, image: ArrayLike, strength: float = 1.0) -> Steps[Pixels]:
        """As `apply`, with progress."""
        check_strength(strength)
        rgb, alpha = split_alpha(image)
        if self._has_gradients:
            result = yield from rebuild(self._map, rgb, alpha)
        else:
            result = yield from look_up(self._table, rgb)
        if strength < 1:
            for rows in strips(*rgb.shape[:2]):
                result[rows] = blend(to_8_bits(rgb[rows]), result[rows], strength)
        return result if alpha is None else np.dstack([result, alpha])

    def cube(self, strength: float = 1.0) -> bytes:
        """The look-up table as a .cube file, for sRGB pictures."""
        check_strength(strength)
        if self._has_gradients:
            raise InputError(NO_TABLE)
        return cube_file(self._table, strength)

    @property
    def clipped(self) -> float:
        """The share of the sampled pixels that leave sRGB by over half a level."""
        return float((np.abs(self._unclipped - 0.5) > 0.5 + 0.5 / 255).any(1).mean())

    def flow(self, strength: float) -> tuple[Floats, Pixels]:
        """The Lab and sRGB colours of the source's sample at this strength."""
        check_strength(strength)
        rgb = blend(self.source.rgb, self._arrived, strength)
        return srgb_to_lab(rgb).astype(np.float64), rgb

    @property
    def _has_gradients(self) -> bool:
        return self.source.fit.model.dimension == 5

    @cached_property
    def _map(self) -> Map:
        carry = self.make_map(self.source, self.target)
        return greyed(carry) if self.target.is_grey else carry

    @cached_property
    def _table(self) -> Planes:
        return tabulate(self._map)

    @cached_property
    def _unclipped(self) -> Planes:
        """In 5-D, before the lightness is rebuilt."""
        return lab_to_srgb(self._map(self.source.sample.values)[:, :3], clip=False)

    @cached_property
    def _arrived(self) -> Pixels:
        if self._has_gradients:
            return to_bytes(self._unclipped[:SHOWN].clip(0, 1))
        return finish(look_up(self._table, self.source.rgb[None])).reshape(-1, 3)


def _on_bounds(name: str, palette: Palette) -> str:
    held, count = sum(palette.held), len(palette.betas)
    if not held:
        return ""
    if count == 1:
        return f"The {name}'s β is held at its bound, {palette.betas[0]:g}."
    return f"β is held at a bound in {held} of the {name}'s {count} components."


@cache
def _identity() -> Planes:
    """The grid's sRGB colours, red varying fastest."""
    return np.asarray(np.indices(3 * (SIDE,)).reshape(3, -1)[::-1].T / (SIDE - 1), np.float32)


def tabulate(carry: Map) -> Planes:
    """Where a map of Lab takes the grid's colours, clipped to sRGB."""
    return lab_to_srgb(carry(srgb_to_lab(_identity())))


def look_up(table: Planes, rgb: Levels) -> Steps[Pixels]:
    """The picture under the table, by trilinear interpolation."""
    from PIL import Image, ImageFilter

    if rgb.dtype == np.uint16:
        table, rgb = _for_8_bits(table, rgb)
    lookup, result = ImageFilter.Color3DLUT(SIDE, table), np.empty(rgb.shape, np.uint8)
    for rows in strips(*rgb.shape[:2]):
        yield rows.start / len(rgb)
        result[rows] = np.asarray(Image.fromarray(rgb[rows]).filter(lookup))
    return result


def _for_8_bits(table: Planes, rgb: Levels) -> tuple[Planes, Levels]:
    """A 16-bit picture in the 8 bits that Pillow looks up, and the table for the range it uses.

    A dark or pale picture then shows no bands when the table stretches it.
    """
    used = Range(float(rgb.min()), float(rgb.max()))
    places = (used.black + _identity() * (used.white - used.black)) * ((SIDE - 1) / 65535)
    cubes = table.T.reshape(3, SIDE, SIDE, SIDE)
    part = [map_coordinates(cube, places.T[::-1], order=1, mode="nearest") for cube in cubes]
    return np.column_stack(part), rescaled(rgb, used, np.uint8)


def cube_file(table: Planes, strength: float) -> bytes:
    """The same function on a grid twice as fine, where tetrahedral readers stray less from it."""
    file = BytesIO()
    blend = (1 - strength) * _identity() + strength * table
    fine = zoom(blend.reshape(SIDE, SIDE, SIDE, 3), [*3 * [_FILE_SIDE / SIDE], 1], order=1)
    np.savetxt(file, fine.reshape(-1, 3), "%.5f", header=f"LUT_3D_SIZE {_FILE_SIDE}", comments="")
    return file.getvalue()
