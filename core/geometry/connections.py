"""Parallel transport by the α-connections of the normal family.

A tangent vector is held in the orthonormal frame (dμ/σ, √2·dσ/σ), so the Fisher inner product is
the dot product. The connections α and −α are dual: the matrix of one is the inverse of the
transposed matrix of the other.
"""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import SQRT2, pair


def transport_across_and_up(start: Floats, end: Floats, vector: Floats, alpha: float) -> Floats:
    """Carries a vector along a line of constant σ, and then along one of constant μ.

    The points (μ, σ) and the vector broadcast, and α lies from −1 to 1.
    """
    across, up = vector[..., 0], vector[..., 1]
    shift = (end[..., 0] - start[..., 0]) / (SQRT2 * start[..., 1])
    phase = np.sqrt(1 - alpha**2) * shift
    cosine, sine = np.cos(phase), shift * np.sinc(phase / np.pi)
    growth = (end[..., 1] / start[..., 1]) ** alpha
    return pair(
        growth * (cosine * across + (1 + alpha) * sine * up),
        growth**2 * (cosine * up - (1 - alpha) * sine * across),
    )


def round_rectangle(
    a: Floats, b: Floats, vector: Floats, alpha: float, shares: ArrayLike
) -> tuple[Floats, Floats]:
    """The places, and the carried vectors, at some shares of the way round a rectangle.

    Its opposite corners are `a` and `b`. The way leaves `a` sideways, and each side is a quarter.
    """
    sides = np.clip(4 * np.asarray(shares, dtype=np.float64)[..., None] - np.arange(4), 0, 1)
    turn, end = a + sides[..., :2] * (b - a), a + (sides[..., :2] - sides[..., 2:]) * (b - a)
    halfway = transport_across_and_up(a, turn, vector, alpha)
    return end, transport_across_and_up(turn, end, halfway, alpha)


def rectangle_area(a: Floats, b: Floats) -> float:
    """The Fisher area of that rectangle, which is negative if the way round it is clockwise."""
    return float(SQRT2 * (b[0] - a[0]) * (1 / a[1] - 1 / b[1]))


def clockwise_angle(first: Floats, second: Floats) -> float:
    """From one vector to another, in degrees between −180 and 180."""
    return float(np.angle(complex(*first) / complex(*second), deg=True))
