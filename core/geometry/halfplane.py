"""Distances and straight lines between normal distributions.

N(μ, σ²) is the point (x, y) = (μ/√2, σ) of the half-plane with metric (dx² + dy²)/y². Every
function takes and returns (μ, σ). Tangent vectors are held in the orthonormal frame
(dx/y, dy/y), so their Euclidean norm is their length.

References
----------
Said, Bombrun and Berthoumieu, "New Riemannian Priors on the Univariate Normal Model",
Entropy 16(7), 2014.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import BLOCK, Floats, row_blocks
from raolab.core.errors import InputError

#: Units of μ that are as long as one unit of σ. Fisher–Rao distance is this times d, too.
SQRT2 = math.sqrt(2)

_LARGEST_RATIO = 1e100


def as_points(points: ArrayLike) -> Floats:
    """Check that the last axis holds a finite mean and a positive standard deviation."""
    array = np.asarray(points, dtype=np.float64)
    if array.shape[-1:] != (2,):
        raise InputError(f"A point is a pair (mean, sd), but this array has shape {array.shape}.")
    if not np.isfinite(array).all():
        raise InputError("A mean or a standard deviation is NaN or infinite.")
    if array.size and array[..., 1].min() <= 0:
        raise InputError(f"A standard deviation must be above 0, but one is {array[..., 1].min()}.")
    return array


def pair(first: ArrayLike, second: ArrayLike) -> Floats:
    """Join two broadcastable arrays along a new last axis."""
    joined = np.empty((*np.broadcast(first, second).shape, 2))
    joined[..., 0], joined[..., 1] = first, second
    return joined


def distance(a: ArrayLike, b: ArrayLike) -> Floats:
    """The hyperbolic distance d between normal distributions. Fisher–Rao distance is √2·d.

    Parameters
    ----------
    a, b : array_like of shape (..., 2)
        Points (μ, σ), which broadcast against each other. The result has shape (...).

    Notes
    -----
    cosh d = 1 + ((μ₁ − μ₂)²/2 + (σ₁ − σ₂)²)/2σ₁σ₂, as in Said et al. (2014).

    Examples
    --------
    >>> distance((0, 1), [(0, 2), (0, 4)]).round(3)
    array([0.693, 1.386])
    """
    a, b = as_points(a), as_points(b)
    parts = [x for p in (a, b) for x in (p[..., 0], p[..., 1], (2 * p[..., 1]) ** -0.5)]
    both = np.broadcast(parts[0], parts[3])
    if both.size <= BLOCK:
        return _distance(*parts)
    result, spread = np.empty(both.shape), np.broadcast_arrays(*parts)
    with np.errstate():
        # Until this block ends. NumPy copies broadcast rows that are shorter than its buffer.
        np.setbufsize(1024)
        for rows in row_blocks(len(result), both.size // len(result)):
            result[rows] = _distance(*(part[rows] for part in spread))
    return result


def _distance(
    mu_a: Floats, sd_a: Floats, scale_a: Floats, mu_b: Floats, sd_b: Floats, scale_b: Floats
) -> Floats:
    # Subtracting first keeps the digits of large means.
    scale = scale_a * scale_b
    return 2 * np.arcsinh(np.sqrt(((mu_a - mu_b) * scale) ** 2 / 2 + ((sd_a - sd_b) * scale) ** 2))


def sinh_from_excess(excess: Floats) -> Floats:
    """sinh d from cosh d − 1. Their sum is exp(d) − 1, with all the digits of a short d."""
    return np.sqrt(excess) * np.sqrt(excess + 2)


def log_polar(a: Floats, b: Floats) -> tuple[Floats, Floats, Floats]:
    """The length of log(a, b), and the cosine and sine of its direction (0 where a = b)."""
    # In units of the geometric mean of the two σ, nothing overflows before the distance does.
    root_a, root_b = np.sqrt(a[..., 1]), np.sqrt(b[..., 1])
    scale, shrinking = 1 / (root_a * root_b), root_a / root_b
    across = (b[..., 0] - a[..., 0]) * scale / SQRT2
    up = (b[..., 1] - a[..., 1]) * scale
    chord_squared = across * across + up * up
    chord = np.sqrt(chord_squared)
    norm = np.where(chord > 0, chord * np.sqrt(chord_squared + 4), 1.0)
    sine = (across * across + up * (shrinking + 1 / shrinking)) / norm
    return 2 * np.arcsinh(chord / 2), 2 * across * shrinking / norm, sine


def log_map(a: ArrayLike, b: ArrayLike) -> Floats:
    """The tangent vector at `a` that points to `b` and is as long as their distance.

    Parameters
    ----------
    a, b : array_like of shape (..., 2)
        Points (μ, σ). The result has their broadcast shape, in the orthonormal frame at `a`.

    Examples
    --------
    >>> log_map((0, 1), (0, 2)).round(3)
    array([0.   , 0.693])
    """
    length, cosine, sine = log_polar(as_points(a), as_points(b))
    return pair(length * cosine, length * sine)


def exp_map(a: ArrayLike, v: ArrayLike) -> Floats:
    """The point that the geodesic from `a` with velocity `v` reaches at time 1.

    Parameters
    ----------
    a, v : array_like of shape (..., 2)
        Points (μ, σ), and tangent vectors as `log_map` gives them. They broadcast.

    Examples
    --------
    >>> exp_map((0, 1), log_map((0, 1), (3, 2))).round(9)
    array([3., 2.])
    """
    a, v = as_points(a), np.asarray(v, dtype=np.float64)
    if v.shape[-1:] != (2,) or not np.isfinite(v).all():
        raise InputError("A tangent vector is a pair of finite numbers.")
    length = np.hypot(v[..., 0], v[..., 1])
    divisor = np.where(length > 0, length, 1.0)
    cosine, sine = v[..., 0] / divisor, v[..., 1] / divisor
    # 1 − |sine| cancels for a nearly vertical vector.
    larger = 1 + np.abs(sine)
    smaller = np.where(length > 0, cosine * cosine / larger, 1.0)
    with np.errstate(all="ignore"):
        growth = np.exp(np.where(sine > 0, length, -length))
        w = 2 / (growth * smaller + larger / growth)
        end = pair(a[..., 0] + SQRT2 * a[..., 1] * (w * cosine * np.sinh(length)), a[..., 1] * w)
    if not (np.isfinite(end).all() and (end[..., 1] > 0).all()):
        raise InputError("A tangent vector is too long: its end is beyond the range of a float.")
    return end


def geodesic(a: ArrayLike, b: ArrayLike, t: ArrayLike) -> Floats:
    """The point a fraction `t` of the way along the shortest path from `a` to `b`.

    Parameters
    ----------
    a, b : array_like of shape (..., 2)
        Points (μ, σ). The result has shape (..., 2) too.
    t : array_like of shape (...)
        It broadcasts against the points. Values outside 0 to 1 continue the path.

    Examples
    --------
    >>> geodesic((0, 1), (0, 4), 0.5)
    array([0., 2.])
    """
    a, b = as_points(a), as_points(b)
    fraction = np.asarray(t, dtype=np.float64)[..., None]
    if not np.isfinite(fraction).all():
        raise InputError("The fraction t is NaN or infinite.")
    # Leaving from the nearer end makes both ends exact.
    late = fraction > 0.5
    vector = np.where(late, (1 - fraction) * log_map(b, a), fraction * log_map(a, b))
    return exp_map(np.where(late, b, a), vector)


def circle(centre: ArrayLike, radius: ArrayLike, vertices: int = 64) -> Floats:
    """Closed rings of shape (..., 2·vertices + 1, 2) at distance `radius` from `centre`."""
    centre = as_points(centre)[..., None, :]
    radius = np.asarray(radius, dtype=np.float64)[..., None]
    if not (np.isfinite(radius) & (radius >= 0)).all():
        raise InputError("A radius is negative, NaN or infinite.")
    # Half the vertices are even in the half-plane and half are even as seen from the centre,
    # so that a large circle is smooth in the disks too. Angles start from the lowest point.
    even = np.linspace(-np.pi, np.pi, vertices + 1)
    seen = 2 * np.arctan(np.exp(-radius) * np.tan((even[1:] + even[:-1]) / 4))
    angle = np.sort(
        np.concatenate([np.broadcast_to(even, (*seen.shape[:-1], vertices + 1)), seen], axis=-1)
    )
    reach = np.sinh(radius)
    return pair(
        centre[..., 0] + SQRT2 * centre[..., 1] * reach * np.sin(angle),
        centre[..., 1] * (np.exp(-radius) + 2 * reach * np.sin(angle / 2) ** 2),
    )


def carry(points: ArrayLike, source: ArrayLike, target: ArrayLike) -> Floats:
    """Move points by the change of unit and origin, an isometry, that takes source to target."""
    points, source, target = as_points(points), as_points(source), as_points(target)
    scale = target[..., 1] / source[..., 1]
    return pair(target[..., 0] + (points[..., 0] - source[..., 0]) * scale, points[..., 1] * scale)


class TangentVectors(NamedTuple):
    across: Floats
    up: Floats
    length: Floats
    #: r/sinh r: a density in the tangent plane times this is one in hyperbolic area.
    jacobian: Floats


def fast_log_map(centres: Floats, points: Floats) -> TangentVectors:
    """`log_map` without checks, for inner loops. It is exact to d = 230, and finite beyond."""
    with np.errstate(over="ignore"):
        x = (points[..., 0] - centres[..., 0]) / (SQRT2 * centres[..., 1])
        y = points[..., 1] / centres[..., 1]
    x = x.clip(-_LARGEST_RATIO, _LARGEST_RATIO)
    y = y.clip(1 / _LARGEST_RATIO, _LARGEST_RATIO)
    across, rise = x / y, (y - 1) / y
    # This is cosh r − 1. The tiny term makes r/sinh r come out as 1 at the centre itself.
    excess = 0.5 * (x * across + (y - 1) * rise) + 1e-300
    sinh = sinh_from_excess(excess)
    length = np.log1p(excess + sinh)
    jacobian = length / sinh
    return TangentVectors(across * jacobian, (excess + rise) * jacobian, length, jacobian)
