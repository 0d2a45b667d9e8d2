"""Points as a centre sees them: the log map for inner loops, and rings drawn through exp."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import SQRT2, exp_map, pair, sinh_from_excess

#: No ring is drawn farther than this from its centre, so that its σ stays a float.
LONGEST_REACH = 200.0
_LARGEST_RATIO = 1e100
_TURN = (np.arange(64) + 0.5) * (2 * np.pi / 64) - np.pi


class Tangent(NamedTuple):
    across: Floats
    up: Floats
    length: Floats
    #: r/sinh r: a density in the tangent plane times this is one in hyperbolic area.
    thinning: Floats


def seen_from(centres: Floats, points: Floats) -> Tangent:
    """As `log_map`, unchecked and quicker. It is exact to d = 230, and finite however far."""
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
    thinning = length / sinh
    return Tangent(across * thinning, (excess + rise) * thinning, length, thinning)


def ring(centre: Floats, covariance: Floats, reach: Callable[[Floats], Floats]) -> Floats:
    """A closed ring at the distance `reach(s)` along each ray, whose own dispersion is s."""
    precision = np.linalg.inv(covariance)

    def spread(angle: Floats) -> Floats:
        unit = pair(np.sin(angle), np.cos(angle))
        return np.asarray(((unit @ precision) * unit).sum(axis=-1) ** -0.5)

    # Rays are even round the centre, even round the ellipse, and crowd towards the vertical,
    # where the half-plane magnifies most.
    stretched = pair(np.cos(_TURN), np.sin(_TURN)) @ np.linalg.cholesky(covariance).T
    height = min(reach(spread(np.zeros(1)))[0], LONGEST_REACH)
    crowded = 2 * np.arctan(np.exp(-height) * np.tan(_TURN / 2))
    angle = np.sort(np.concatenate([_TURN, np.arctan2(*stretched.T), crowded]))
    angle = np.append(angle, angle[0])
    length = np.minimum(reach(spread(angle)), LONGEST_REACH)
    return exp_map(centre, pair(length * np.sin(angle), length * np.cos(angle)))


def squared_cosines(count: int) -> Floats:
    """cos² at the midpoints of a quarter turn: the trapezoid rule for a function of it."""
    return np.asarray(np.cos((np.arange(count) + 0.5) * (np.pi / 2 / count)) ** 2)


def named_entries(name: str, matrix: Floats) -> dict[str, float]:
    """A symmetric matrix of the tangent plane, for an export."""
    entries = {"mean": matrix[0, 0], "sd": matrix[1, 1], "mean_sd": matrix[0, 1]}
    return {f"{name}_{axes}": float(entry) for axes, entry in entries.items()}
