"""A map of the shares of three categories on which angles are those of the Fisher metric."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts.simplex import Octant


def stereographic(points: Floats) -> Floats:
    """The places of the points √p, projected from the pole opposite to the uniform law."""
    height = np.sqrt(points / 3).sum(axis=-1, keepdims=True)
    return np.asarray(2 * Octant().project(points) / (1 + height))
