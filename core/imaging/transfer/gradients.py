"""The 5-D mode: map colours and gradients together, then rebuild the lightness from both."""

import numpy as np
from scipy import fft
from scipy.ndimage import distance_transform_edt

from raolab.core.arrays import Pixels
from raolab.core.imaging.colour import lab_to_srgb, srgb_to_lab
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.levels import Levels
from raolab.core.imaging.pictures import strips
from raolab.core.imaging.transfer.maps import Map
from raolab.core.imaging.transfer.pixels import to_bytes
from raolab.core.steps import Steps

#: λ, the weight of the mapped lightness against the mapped gradients.
FIDELITY = 0.1
# A pixel's influence falls as exp(−√λ d), so strips with this margin join without a seam.
_MARGIN = 32
_STRIP, _IN_CACHE = 1 << 22, 1 << 14


def screened_poisson(lightness: Planes, across: Planes, down: Planes) -> Planes:
    """The u that minimises λ‖u − L‖² + ‖∇u − g‖², where ∇ takes forward differences."""
    right = FIDELITY * lightness
    right[:, :-1] -= across[:, :-1]
    right[:, 1:] += across[:, :-1]
    right[:-1] -= down[:-1]
    right[1:] += down[:-1]
    rows, columns = (
        2 - 2 * np.cos(np.pi * np.arange(n, dtype=right.dtype) / n) for n in right.shape
    )
    spectrum = fft.dctn(right, norm="ortho", overwrite_x=True)
    spectrum /= FIDELITY + rows[:, None] + columns
    return np.asarray(fft.idctn(spectrum, norm="ortho", overwrite_x=True))


def _filled(rgb: Levels, alpha: Pixels) -> Levels:
    """Clear pixels take the nearest visible colour, so that hidden ones make no gradients."""
    if alpha.all() or not alpha.any():
        return rgb
    y, x = np.asarray(
        distance_transform_edt(alpha == 0, return_distances=False, return_indices=True)
    )
    return np.asarray(rgb[y, x])


def _rebuild_strip(carry: Map, rgb: Levels) -> Pixels:
    height, width = rgb.shape[:2]
    planes, result = np.zeros((5, height, width), np.float32), np.empty(rgb.shape, np.uint8)
    pieces = list(strips(height, width, pixels=_IN_CACHE))
    for rows in pieces:
        planes[:3, rows] = np.moveaxis(srgb_to_lab(rgb[rows]), -1, 0)
    planes[3, :, :-1], planes[4, :-1] = np.diff(planes[0], axis=1), np.diff(planes[0], axis=0)
    for rows in pieces:
        planes[:, rows] = carry(planes[:, rows].reshape(5, -1).T).T.reshape(5, -1, width)
    planes[0] = screened_poisson(planes[0], planes[3], planes[4])
    for rows in pieces:
        result[rows] = to_bytes(lab_to_srgb(np.moveaxis(planes[:3, rows], 0, -1)))
    return result


def rebuild(
    carry: Map, rgb: Levels, alpha: Pixels | None = None, strip: int = _STRIP
) -> Steps[Pixels]:
    """The picture under a 5-D map, made in strips of about this many pixels."""
    result = np.empty(rgb.shape, np.uint8)
    for rows in strips(*rgb.shape[:2], pixels=strip):
        yield rows.start / len(rgb)
        top = max(0, rows.start - _MARGIN)
        span = slice(top, rows.stop + _MARGIN)
        wider = _rebuild_strip(
            carry, rgb[span] if alpha is None else _filled(rgb[span], alpha[span])
        )
        result[rows] = wider[rows.start - top : rows.stop - top]
    return result
