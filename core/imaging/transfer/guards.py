"""The guards on a mixture's map, which keep a smooth sky smooth.

The tone guard makes lightness follow one rising curve, and the hue guard keeps near colours near.
"""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, gaussian_filter1d, map_coordinates

from raolab.core.arrays import Floats
from raolab.core.elliptical.model import map_eigenvalues
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.transfer.maps import Map, monge_matrix

LEVELS = np.arange(101.0)
SLOPES = 0.4, 2.5
_SHARES = (np.arange(256) + 0.5) / 256
_SMOOTHING = 2.0
#: How fast the new (a, b) may change along L, a or b. tests/benchmarks/tune_hue_guard.py chose it.
MAX_SLOPE = 3.0
_MAX_RESTORED, _PROBES = 1.5, 4000
_NODES, _MARGIN, _ROUNDS = 20, 3.0, 40


def tone_curve(source: Floats, target: Floats) -> Floats:
    """The new lightness at `LEVELS`: matched quantiles, with slopes bounded and smoothed."""
    ours, theirs = np.quantile(source, _SHARES), np.quantile(target, _SHARES)
    # Interpolating the change keeps the contrast of highlights too rare to have a quantile.
    matched = LEVELS + np.interp(LEVELS, ours, theirs - ours)
    slopes = gaussian_filter1d(np.diff(matched).clip(*SLOPES), _SMOOTHING)
    curve = np.r_[0, slopes.cumsum()]
    return np.asarray(curve + target.mean() - np.interp(source, LEVELS, curve).mean())


def new_hues(carry: Map, source: Floats, target: Floats) -> Map:
    """From Lab to the map's a and b, with the target's mean and spread.

    A mixture's map averages its components' maps, which dulls the colours.
    """
    reached, wanted = carry(source[:_PROBES])[:, 1:], target[:_PROBES, 1:]
    matrix = monge_matrix(np.cov(reached.T) + np.eye(2), np.cov(wanted.T) + np.eye(2))
    matrix = map_eigenvalues(matrix, lambda values: np.minimum(values, _MAX_RESTORED))
    shift = wanted.mean(0) - reached.mean(0) @ matrix
    return lambda lab: carry(lab)[:, 1:] @ matrix + shift


def slope_limited(hues: Map, source: Floats) -> Map:
    """The same map from Lab to (a, b), on a grid round the source's colours, with cliffs levelled.

    Where two neighbouring components go to far-apart colours, a mixture's map is a cliff.
    """
    low, high = source.min(0) - _MARGIN, source.max(0) + _MARGIN
    steps, shape = (high - low) / (_NODES - 1), 3 * (_NODES,)
    nodes = low + steps * np.indices(shape).reshape(3, -1).T
    values = np.array(hues(nodes.astype(np.float32)).T, np.float32, order="C").reshape(2, *shape)
    counts, _ = np.histogramdd(
        source, shape, [*zip(low - steps / 2, high + steps / 2, strict=True)]
    )
    _level(values, gaussian_filter(counts.astype(np.float32), 0.7) + 0.01, MAX_SLOPE * steps)

    def calm(lab: NDArray[Any]) -> NDArray[Any]:
        inside = lab.clip(low, high)
        places = ((inside - low) / steps).T
        moved = [map_coordinates(each, places, order=1, mode="nearest") for each in values]
        # Colours too rare to be in the sample keep their difference from the nearest that is.
        return np.asarray(np.column_stack(moved) + (lab - inside)[:, 1:], lab.dtype)

    return calm


def _level(values: Planes, masses: Planes, gaps: Floats) -> None:
    """Draw neighbours that are too far apart together, in place, about their centre of mass."""
    pairs = []
    for axis, first in product(range(3), range(2)):
        along, weights = np.moveaxis(values, axis + 1, 1), np.moveaxis(masses, axis, 0)
        near, far = slice(first, -1, 2), slice(first + 1, None, 2)
        share = weights[far] / (weights[near] + weights[far])
        pairs.append((along[:, near], along[:, far], share, float(gaps[axis])))
    for one, other, share, gap in _ROUNDS * pairs:
        apart = other - one
        length = np.sqrt(apart[0] ** 2 + apart[1] ** 2)
        excess = apart * (1 - np.minimum(gap / (length + 1e-6), 1))
        one += share * excess
        other -= (1 - share) * excess


def greyed(carry: Map) -> Map:
    """For a grey reference, whose only colour is the noise that let it be fitted."""

    def grey(lab: NDArray[Any]) -> NDArray[Any]:
        moved = carry(lab)
        moved[:, 1:3] = 0
        return moved

    return grey
