"""Four paths from one normal distribution to another, each straight in its own coordinates.

Where the m-geodesic from q to p meets the e-geodesic from q to r at a right angle, Pythagoras's
theorem holds: KL(p‖r) = KL(p‖q) + KL(q‖r).
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import SQRT2, as_points, carry, distance, geodesic, pair

Path = Callable[[Any, Any, ArrayLike], Floats]

_STANDARD = (0, 1)


def euclidean_path(a: ArrayLike, b: ArrayLike, t: ArrayLike) -> Floats:
    """Straight in the points' own numbers. In (μ, σ) that is the Wasserstein-2 geodesic."""
    fraction = np.asarray(t, dtype=np.float64)[..., None]
    return (1 - fraction) * np.asarray(a, np.float64) + fraction * np.asarray(b, np.float64)


def alpha_path(a: ArrayLike, b: ArrayLike, t: ArrayLike, alpha: float) -> Floats:
    """The α-geodesic, an arc of an ellipse. Only for α = ±1 is t its affine parameter."""
    a, b, t = as_points(a), as_points(b), np.asarray(t, dtype=np.float64)
    of_a, of_b = 1 - t, t * (a[..., 1] / b[..., 1]) ** (1 + alpha)
    of_a, of_b, shift = of_a / (of_a + of_b), of_b / (of_a + of_b), b[..., 0] - a[..., 0]
    bulge = (1 - alpha) / 2 * of_a * of_b * shift**2
    return pair(
        a[..., 0] + of_b * shift, np.sqrt(of_a * a[..., 1] ** 2 + of_b * b[..., 1] ** 2 + bulge)
    )


#: The e-geodesic is straight in the natural parameters (μ/σ², −1/2σ²).
exponential_path = partial(alpha_path, alpha=1)
#: The m-geodesic is straight in the moments (μ, μ² + σ²).
mixture_path = partial(alpha_path, alpha=-1)

PATHS: dict[str, Path] = {
    "fisher": geodesic,
    "euclidean": euclidean_path,
    "exponential": exponential_path,
    "mixture": mixture_path,
}


def trace(
    path: Path, a: ArrayLike, b: ArrayLike, vertices: int = 400, apart: float | None = None
) -> Floats:
    """Points along a path. They crowd at the ends, where the straight lines move fastest in d.

    In another space than the half-plane, `apart` gives the ends' distance.
    """
    reach = min(4 + 2 * (float(distance(a, b)) if apart is None else apart), 36)
    t = np.concatenate([expit(np.linspace(-reach, reach, vertices)), np.linspace(0, 1, vertices)])
    return path(a, b, np.sort(t))


def length(path: Path, a: ArrayLike, b: ArrayLike) -> float:
    """The length of a path in d, to about five digits."""
    a, b = as_points(a), as_points(b)
    apart = float(distance(a, b))
    # A sum of chords falls short where a path runs far along σ ≈ 0, so integrate the speed, over
    # logit t. Each half leaves from its own end, moved to (0, 1), where floats are finest.
    spacing, nudge = 0.1, 1e-3 * np.exp(-min(apart, 30) / 2)
    nodes = -np.arange(spacing / 2, 20 + 2 * apart, spacing)
    t = expit(np.add.outer([-nudge, nudge], nodes))
    halves = (path((0, 1), carry(end, start, (0, 1)), t) for start, end in ((a, b), (b, a)))
    return float(sum(distance(*half).sum() for half in halves) * spacing / (2 * nudge))


def _mixture_direction(q: Floats, p: Floats) -> complex:
    mu, sigma = carry(p, q, _STANDARD)
    return complex(mu / SQRT2, (mu**2 + sigma**2 - 1) / 2)


def _exponential_direction(q: Floats, r: Floats) -> complex:
    mu, sigma = carry(r, q, _STANDARD)
    return complex(mu / SQRT2, (sigma**2 - 1) / 2)


def corner_angle(p: Floats, q: Floats, r: Floats) -> float:
    """The angle at q, in degrees by the Fisher metric; NaN if a leg has no length."""
    if (p == q).all() or (r == q).all():
        return math.nan
    turn = _mixture_direction(q, p) * _exponential_direction(q, r).conjugate()
    return abs(float(np.angle(turn, deg=True)))


def perpendicular(p: Floats, q: Floats) -> Floats:
    """Points of the e-geodesic that crosses the m-geodesic from `p` squarely at `q`."""
    direction = np.angle(_mixture_direction(q, p))
    # As a curve, an e-geodesic is also straight in (μ, σ²).
    along = np.sinh(6 * np.linspace(-1, 1, 4001))
    mu, variance = -SQRT2 * np.sin(direction) * along, 1 + 2 * np.cos(direction) * along
    return carry(pair(mu[variance > 0], np.sqrt(variance[variance > 0])), _STANDARD, q)
