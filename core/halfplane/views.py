"""Geometry that a picture of the plane needs: what is in reach, and coordinate lines."""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import SQRT2, distance, exp_map, geodesic, log_map, pair


def within_reach(point: Floats, origin: Floats, reach: float) -> Floats:
    """The point, or if it is farther than `reach` from `origin`, the nearest one that is not."""
    away = float(distance(origin, point))
    return point if away <= reach else exp_map(origin, log_map(origin, point) * reach / away)


def on_circle(centre: Floats, radius: ArrayLike, towards: Floats) -> Floats:
    """The point of a circle that lies in the direction of the tangent vector `towards`."""
    lengths = np.linalg.norm(towards, axis=-1, keepdims=True)
    return exp_map(centre, np.asarray(radius)[..., None] * towards / lengths)


def equal_mean_line(mu: float, origin: Floats) -> Floats:
    """The points of mean `mu`, from σ near 0 to σ near ∞, spaced for a disk about `origin`."""
    nearest = np.hypot((mu - origin[0]) / SQRT2, origin[1])
    return pair(mu, nearest * np.tan(np.linspace(1e-4, np.pi / 2 - 1e-4, 65)))


def equal_sd_line(sigma: float, origin: Floats) -> Floats:
    """The points of standard deviation `sigma`, spaced for a disk about `origin`."""
    angle = np.linspace(-np.pi / 2 + 1e-4, np.pi / 2 - 1e-4, 161)
    return pair(origin[0] + SQRT2 * (sigma + origin[1]) * np.tan(angle), sigma)


def arcs(a: Floats, b: Floats) -> Floats:
    """Geodesics of shape (..., vertices, 2), with enough vertices that the longest is smooth."""
    vertices = int(np.clip(8 * distance(a, b).max(initial=0), 32, 400))
    return geodesic(a[..., None, :], b[..., None, :], np.linspace(0, 1, vertices))
