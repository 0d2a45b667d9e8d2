"""A map of colours as a look-up table. The table is the result, so every program agrees on it."""

from functools import cache
from io import BytesIO

import numpy as np
from PIL import Image, ImageFilter

from raolab.core.arrays import Pixels
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.transfer.maps import Map
from raolab.core.imaging.transfer.pixels import bands

SIDE = 33


@cache
def _identity() -> Planes:
    """The grid's sRGB colours, red varying fastest."""
    return np.asarray(np.indices(3 * (SIDE,)).reshape(3, -1)[::-1].T / (SIDE - 1), np.float32)


def tabulate(carry: Map) -> Planes:
    """Where a map of Lab takes the grid's colours, clipped to sRGB."""
    return lab_to_srgb(carry(srgb_to_lab(_identity())))


def look_up(table: Planes, rgb: Pixels) -> Pixels:
    """Trilinear interpolation."""
    lookup, result = ImageFilter.Color3DLUT(SIDE, table), np.empty(rgb.shape, np.uint8)
    for band in bands(*rgb.shape[:2]):
        result[band] = Image.fromarray(rgb[band]).filter(lookup)
    return result


def cube_file(table: Planes, strength: float) -> bytes:
    file = BytesIO()
    blend = (1 - strength) * _identity() + strength * table
    np.savetxt(file, blend, "%.6f", header=f"LUT_3D_SIZE {SIDE}", comments="")
    return file.getvalue()
