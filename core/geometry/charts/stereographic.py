"""A map of the shares of three categories on which angles are those of the Fisher metric."""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts.simplex import Octant, Triangle
from raolab.core.geometry.simplex import shares_of

_CORNERS = Triangle().project(np.eye(3))
_MIDDLE = _CORNERS.mean(axis=0)
_STRETCH = 1 + 3**-0.5


def stereographic(points: Floats) -> Floats:
    """The places of the points √p, projected from the pole opposite to the uniform law."""
    height = np.sqrt(points / 3).sum(axis=-1, keepdims=True)
    return np.asarray(2 * Octant().project(points) / (1 + height))


@dataclass(frozen=True)
class Stereographic(Triangle):
    """That map, moved and scaled so that its corners are the triangle's."""

    def project(self, points: Floats) -> Floats:
        return np.asarray(_MIDDLE + _STRETCH / 8**0.5 * stereographic(np.maximum(points, 0)))

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        flat = (places - _MIDDLE) @ (_CORNERS - _MIDDLE).T * 2 / _STRETCH
        return shares_of(2 * flat + (1 - np.vecdot(flat, flat))[..., None] / 3**0.5)
