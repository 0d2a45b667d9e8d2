"""The round Gaussian of a flat plane, which G(z̄, γ) approaches as γ shrinks."""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats


def normaliser(gamma: ArrayLike) -> Floats:
    """The integral of exp(−r²/2γ²) over a flat plane."""
    return 2 * np.pi * np.asarray(gamma, dtype=np.float64) ** 2


def radius_density(radius: ArrayLike, gamma: float) -> Floats:
    """Rayleigh's law, of the distance from the centre."""
    ratio = np.asarray(radius, dtype=np.float64) / gamma
    return np.asarray(ratio * np.exp(-(ratio**2) / 2) / gamma)


def mean_square_distance(gamma: ArrayLike) -> Floats:
    return 2 * np.asarray(gamma, dtype=np.float64) ** 2


def gamma_from_mean_square(mean_square: float) -> float:
    return float(np.sqrt(mean_square / 2))
