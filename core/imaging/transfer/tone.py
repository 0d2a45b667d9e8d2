"""The tone guard: lightness follows one rising curve, so that skies cannot solarise."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from raolab.core.arrays import Floats

LEVELS = np.arange(101.0)
SLOPES = 0.4, 2.5
_SHARES = (np.arange(256) + 0.5) / 256
_SMOOTHING = 2.0


def tone_curve(source: Floats, target: Floats) -> Floats:
    """The new lightness at `LEVELS`: matched quantiles, with slopes bounded and smoothed."""
    ours, theirs = np.quantile(source, _SHARES), np.quantile(target, _SHARES)
    # Interpolating the change keeps the contrast of highlights too rare to have a quantile.
    matched = LEVELS + np.interp(LEVELS, ours, theirs - ours)
    slopes = gaussian_filter1d(np.diff(matched).clip(*SLOPES), _SMOOTHING)
    curve = np.r_[0, slopes.cumsum()]
    return np.asarray(curve + target.mean() - np.interp(source, LEVELS, curve).mean())
