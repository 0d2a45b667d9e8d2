"""Keeping what is fully transparent or has no data out of a segmentation."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import binary_erosion, distance_transform_edt

from raolab.core.arrays import Mask
from raolab.core.imaging.filters import Planes


def cells_to_fit(shares: Planes) -> Mask:
    """From each cell's visible share. A cut-out's rim is left out, unless it is most of it."""
    visible = shares > 0
    for cells in (binary_erosion(shares == 1, border_value=1), shares >= 0.5):
        if 2 * cells.sum() >= visible.sum():
            return np.asarray(cells)
    return visible


def mirrored_into_gaps(planes: NDArray[Any], known: Mask) -> NDArray[Any]:
    """What is known, mirrored at its outline as at a picture's edge, so filters see no step."""
    if known.all():
        return planes
    nearest = distance_transform_edt(~known, return_distances=False, return_indices=True)
    last = np.array(known.shape)[:, None, None] - 1
    beyond = (2 * nearest - np.indices(known.shape)).clip(0, last)
    rows, columns = np.where(known[beyond[0], beyond[1]], beyond, nearest)
    return np.ascontiguousarray(planes[:, rows, columns])
