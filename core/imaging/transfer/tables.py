"""A map of colours as a look-up table. The table is the result, so every program agrees on it."""

from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageFilter
from scipy.ndimage import map_coordinates, zoom

from raolab.core.arrays import Pixels
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.levels import Levels, Range, rescaled
from raolab.core.imaging.pictures import Progress, strips
from raolab.core.imaging.transfer.maps import Map

SIDE = 33
_FILE_SIDE = 2 * SIDE - 1


@cache
def _identity() -> Planes:
    """The grid's sRGB colours, red varying fastest."""
    return np.asarray(np.indices(3 * (SIDE,)).reshape(3, -1)[::-1].T / (SIDE - 1), np.float32)


def tabulate(carry: Map) -> Planes:
    """Where a map of Lab takes the grid's colours, clipped to sRGB."""
    return lab_to_srgb(carry(srgb_to_lab(_identity())))


def look_up(table: Planes, rgb: Levels, progress: Progress | None = None) -> Pixels:
    """Trilinear interpolation."""
    if rgb.dtype == np.uint16:
        return _look_up_deep(table, rgb, progress)
    lookup, result = ImageFilter.Color3DLUT(SIDE, table), np.empty(rgb.shape, np.uint8)
    for rows in strips(*rgb.shape[:2], progress=progress):
        result[rows] = np.asarray(Image.fromarray(rgb[rows]).filter(lookup))
    return result


def _look_up_deep(table: Planes, rgb: Levels, progress: Progress | None) -> Pixels:
    """Pillow looks up 8 bits, so they are spent on the part of the table that the picture uses.

    A dark or pale picture then shows no bands when the table stretches it.
    """
    used = Range(float(rgb.min()), float(rgb.max()))
    places = (used.black + _identity() * (used.white - used.black)) * ((SIDE - 1) / 65535)
    cubes = table.T.reshape(3, SIDE, SIDE, SIDE)
    part = [map_coordinates(cube, places.T[::-1], order=1, mode="nearest") for cube in cubes]
    return look_up(np.column_stack(part), rescaled(rgb, used, np.uint8), progress)


def cube_file(table: Planes, strength: float) -> bytes:
    """The same function on a grid twice as fine, where tetrahedral readers stray less from it."""
    file = BytesIO()
    blend = (1 - strength) * _identity() + strength * table
    fine = zoom(blend.reshape(SIDE, SIDE, SIDE, 3), [*3 * [_FILE_SIDE / SIDE], 1], order=1)
    np.savetxt(file, fine.reshape(-1, 3), "%.5f", header=f"LUT_3D_SIZE {_FILE_SIDE}", comments="")
    return file.getvalue()
