"""The tone guard: lightness follows one rising curve, so that skies cannot solarise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from raolab.core.arrays import Floats
from raolab.core.imaging.transfer.maps import Map

LEVELS = np.arange(101.0)
SLOPES = 0.4, 2.5
_SHARES = (np.arange(256) + 0.5) / 256
_SMOOTHING = 2.0


def tone_curve(source: Floats, target: Floats) -> Floats:
    """The new lightness at `LEVELS`: matched quantiles, with slopes bounded and smoothed."""
    matched = np.interp(LEVELS, np.quantile(source, _SHARES), np.quantile(target, _SHARES))
    slopes = gaussian_filter1d(np.diff(matched).clip(*SLOPES), _SMOOTHING)
    curve = np.r_[0, slopes.cumsum()]
    return np.asarray(curve + target.mean() - np.interp(source, LEVELS, curve).mean())


def guarded(carry: Map, curve: Floats) -> Map:
    """a and b from the map, and L from the curve."""

    def guard(lab: NDArray[Any]) -> NDArray[Any]:
        moved = carry(lab)
        moved[:, 0] = np.interp(lab[:, 0], LEVELS, curve)
        return moved

    return guard
