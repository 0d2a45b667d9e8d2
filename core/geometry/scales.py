"""The two scales of length on the half-plane.

The half-plane's functions work in the scale of Said, Bombrun and Berthoumieu (2014), in which the
curvature is −1. The Fisher–Rao length of the same path is √2 times as great.
"""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import SQRT2

#: How long the paper's unit of length is in each scale.
SCALES = {"fisher-rao": SQRT2, "paper": 1.0}


def to_scale(lengths: ArrayLike, scale: str, power: int = 1) -> Floats:
    """Distances, radii or dispersions γ of the paper's scale, in one of `SCALES`.

    `power` is 2 for an area or a squared distance, and −1 for a density along a line.

    Examples
    --------
    >>> to_scale([1, 2], "fisher-rao").round(3)
    array([1.414, 2.828])
    """
    return np.asarray(lengths, dtype=np.float64) * SCALES[scale] ** power


def from_scale(lengths: ArrayLike, scale: str) -> Floats:
    """The reverse of `to_scale`."""
    return to_scale(lengths, scale, -1)
