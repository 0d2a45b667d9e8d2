"""The corner at q between the m-geodesic to p and the e-geodesic to r.

Where it is a right angle, KL(p‖r) = KL(p‖q) + KL(q‖r).
"""

import math

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import SQRT2, carry, pair

_STANDARD = (0, 1)


def _mixture_heading(q: Floats, p: Floats) -> complex:
    mu, sigma = carry(p, q, _STANDARD)
    return complex(mu / SQRT2, (mu**2 + sigma**2 - 1) / 2)


def _exponential_heading(q: Floats, r: Floats) -> complex:
    mu, sigma = carry(r, q, _STANDARD)
    return complex(mu / SQRT2, (sigma**2 - 1) / 2)


def corner_angle(p: Floats, q: Floats, r: Floats) -> float:
    """In degrees, by the Fisher metric; NaN if a leg has no length."""
    if (p == q).all() or (r == q).all():
        return math.nan
    turn = _mixture_heading(q, p) * _exponential_heading(q, r).conjugate()
    return abs(float(np.angle(turn, deg=True)))


def perpendicular(p: Floats, q: Floats, vertices: int = 4001) -> Floats:
    """Points of the e-geodesic that crosses the m-geodesic from `p` squarely at `q`."""
    heading = np.angle(_mixture_heading(q, p))
    # As a curve, an e-geodesic is also straight in (μ, σ²).
    along = np.sinh(6 * np.linspace(-1, 1, vertices))
    mu, variance = -SQRT2 * np.sin(heading) * along, 1 + 2 * np.cos(heading) * along
    return carry(pair(mu[variance > 0], np.sqrt(variance[variance > 0])), _STANDARD, q)
