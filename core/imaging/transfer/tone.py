"""The tone guard: lightness follows one rising curve, so that skies cannot solarise."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from raolab.core.arrays import Floats
from raolab.core.elliptical.model import map_eigenvalues
from raolab.core.imaging.transfer.maps import Map, monge_matrix

LEVELS = np.arange(101.0)
SLOPES = 0.4, 2.5
_SHARES = (np.arange(256) + 0.5) / 256
_SMOOTHING = 2.0
_MOST_RESTORED, _PROBES = 1.5, 4000


def tone_curve(source: Floats, target: Floats) -> Floats:
    """The new lightness at `LEVELS`: matched quantiles, with slopes bounded and smoothed."""
    ours, theirs = np.quantile(source, _SHARES), np.quantile(target, _SHARES)
    # Interpolating the change keeps the contrast of highlights too rare to have a quantile.
    matched = LEVELS + np.interp(LEVELS, ours, theirs - ours)
    slopes = gaussian_filter1d(np.diff(matched).clip(*SLOPES), _SMOOTHING)
    curve = np.r_[0, slopes.cumsum()]
    return np.asarray(curve + target.mean() - np.interp(source, LEVELS, curve).mean())


def guarded(carry: Map, source: Floats, target: Floats) -> Map:
    """L from the samples' tone curve, and a and b from the map, with their spread restored."""
    curve = tone_curve(source[:, 0], target[:, 0])
    # A mixture's map averages its components' maps, which dulls the colours.
    reached, wanted = carry(source[:_PROBES])[:, 1:], target[:_PROBES, 1:]
    matrix = monge_matrix(np.cov(reached.T) + np.eye(2), np.cov(wanted.T) + np.eye(2))
    matrix = map_eigenvalues(matrix, lambda values: np.minimum(values, _MOST_RESTORED))
    shift = wanted.mean(0) - reached.mean(0) @ matrix

    def guard(lab: NDArray[Any]) -> NDArray[Any]:
        moved = carry(lab)
        moved[:, 0] = np.interp(lab[:, 0], LEVELS, curve)
        moved[:, 1:] = moved[:, 1:] @ matrix + shift
        return moved

    return guard
