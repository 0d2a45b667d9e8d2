"""Centres for circles of one hyperbolic size that do not overlap: a ruler for the eye."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import SQRT2, exp_map, pair


def rows(
    radius: float, mu_range: tuple[float, float], sigma_range: tuple[float, float], anchor: Floats
) -> Floats:
    """Rows of touching circles that cover a box of the half-plane, one of them about `anchor`."""
    lowest, highest = np.log(np.array(sigma_range) / anchor[1]) / (2 * radius)
    centres = []
    for sigma in anchor[1] * np.exp(2 * radius * np.arange(np.floor(lowest), highest + 1)):
        spacing = 2 * SQRT2 * sigma * np.sinh(radius)
        first, last = (np.array(mu_range) - anchor[0]) / spacing
        centres.append(pair(anchor[0] + spacing * np.arange(np.floor(first), last + 1), sigma))
    return np.concatenate(centres)


def sigma_for_size(radius: float, half_height: float) -> float:
    """The σ of the centre at which a circle is drawn this large."""
    return half_height / float(np.sinh(radius))


def rings(radius: float, reach: float, origin: Floats) -> Floats:
    """A circle about `origin`, and rings of circles round it out to the distance `reach`."""
    vectors = [np.zeros((1, 2))]
    for away in np.arange(2 * radius, reach, 2 * radius):
        count = int(np.pi / np.arcsin(np.sinh(radius) / np.sinh(away)))
        angle = 2 * np.pi * np.arange(count) / count
        vectors.append(away * pair(np.sin(angle), np.cos(angle)))
    return exp_map(origin, np.concatenate(vectors))
