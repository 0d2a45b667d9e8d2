"""A map of colours as a look-up table. The table is the result, so every program agrees on it."""

from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageFilter
from scipy.ndimage import zoom

from raolab.core.arrays import Pixels
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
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


def look_up(table: Planes, rgb: Pixels, progress: Progress | None = None) -> Pixels:
    """Trilinear interpolation."""
    lookup, result = ImageFilter.Color3DLUT(SIDE, table), np.empty(rgb.shape, np.uint8)
    for rows in strips(*rgb.shape[:2], progress=progress):
        result[rows] = np.asarray(Image.fromarray(rgb[rows]).filter(lookup))
    return result


def cube_file(table: Planes, strength: float) -> bytes:
    """The same function on a grid twice as fine, where tetrahedral readers stray less from it."""
    file = BytesIO()
    blend = (1 - strength) * _identity() + strength * table
    fine = zoom(blend.reshape(SIDE, SIDE, SIDE, 3), [*3 * [_FILE_SIDE / SIDE], 1], order=1)
    np.savetxt(file, fine.reshape(-1, 3), "%.5f", header=f"LUT_3D_SIZE {_FILE_SIDE}", comments="")
    return file.getvalue()
