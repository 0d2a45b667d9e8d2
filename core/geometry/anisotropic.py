"""The anisotropic Gaussian exp(−½·vᵀΓ⁻¹v)/Z(Γ), with v = log(z̄, z), and its contours.

Along a ray it is a G of dispersion s. Rays are spaced evenly in the angle ψ of the whitened
vector, where s² = λ₁·cos²ψ + λ₂·sin²ψ, so that a thin ellipse needs no more than a round one.
`variances` holds Γ's eigenvalues (λ₁, λ₂) along its last axis.
"""

from collections.abc import Callable

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import radial
from raolab.core.geometry.halfplane import exp_map, pair

_MAX_STEPS = 40
_TURN = (np.arange(64) + 0.5) * (2 * np.pi / 64) - np.pi

#: No ring is drawn farther than this from its centre, so that its σ stays a float.
LONGEST_REACH = 200.0


class _Rays:
    """The rays of a quarter turn, along a new first axis."""

    def __init__(self, variances: Floats) -> None:
        count = 4 + int(2.5 * np.sqrt(variances.max()))
        cosines = squared_cosines(count).reshape(-1, *[1] * (variances.ndim - 1))
        first, second = variances[..., 0] * cosines, variances[..., 1] * (1 - cosines)
        self.squares = first + second
        self.spreads = np.sqrt(self.squares)
        #: The shares of r² that lie along each axis.
        self.first, self.second = first / self.squares, second / self.squares
        heights = radial.log_normaliser(self.spreads) - np.log(self.squares)
        top = heights.max(axis=0)
        weights = np.exp(heights - top)
        self.log_mean_height = top + np.log(weights.mean(axis=0))
        self._weights = weights / weights.sum(axis=0)

    def mean(self, values: Floats) -> Floats:
        return np.asarray((self._weights * values).sum(axis=0))


def log_normaliser(variances: Floats) -> Floats:
    """log Z(Γ).

    Z(Γ) is √(λ₁λ₂) times the mean over ψ of Z(s)/s². The integrand is smooth and periodic, so the
    trapezoid rule needs few nodes.
    """
    return np.asarray(_Rays(variances).log_mean_height + 0.5 * np.log(variances).sum(axis=-1))


def variances_from_mean_squares(mean_squares: Floats) -> Floats:
    """The maximum-likelihood Γ, from the eigenvalues of mean vvᵀ, the smaller first.

    It has the same axes as that mean, and makes E vvᵀ equal to it.
    """
    minor, major = mean_squares[..., 0], mean_squares[..., 1]
    # This start is exact for very small spreads and nearly so for very large ones.
    wide = 2 * major / (1 + np.sqrt(1 + 4 * major**2 / (major + minor)))
    variances = pair(1 / (1 / minor + 1 / wide - 1 / major), wide)
    for _ in range(_MAX_STEPS):
        step = _newton_step(variances, mean_squares)
        variances = variances * np.exp(step.clip(-1, 1))
        if np.abs(step).max() < 1e-5:  # Newton's method leaves the square of this
            break
    return variances


def _newton_step(variances: Floats, mean_squares: Floats) -> Floats:
    """In ln λ, towards ln E vᵢ² = ln mean vᵢ². The slope of E vᵢ² is cov(vᵢ², vⱼ²)/2λⱼ."""
    rays = _Rays(variances)
    s2, r2 = rays.squares, radial.mean_square_distance(rays.spreads)
    rest = r2 / s2 - 1 - s2
    r4 = r2**2 + s2**2 * (2 + 4 * s2 + rest * (3 - s2 - rest))  # F² + s³·F′
    one, two = rays.mean(rays.first * r2), rays.mean(rays.second * r2)
    a = rays.mean(rays.first**2 * r4) / one**2 - 1
    b = rays.mean(rays.first * rays.second * r4) / (one * two) - 1
    c = rays.mean(rays.second**2 * r4) / two**2 - 1
    x, y = np.log(mean_squares[..., 0] / one), np.log(mean_squares[..., 1] / two)
    solved = pair((c * x - b * y) / one, (a * y - b * x) / two)
    return np.asarray(2 * variances * solved / (a * c - b * b)[..., None])


def level_holding(masses: Floats, variances: Floats) -> Floats:
    """For one Γ, the c for which vᵀΓ⁻¹v ≤ c² holds each mass."""
    rays = _Rays(variances[None])
    levels = np.linspace(0, np.sqrt(variances.max()) + 8, 200)
    beyond = rays.mean(radial.mass_beyond(levels * rays.spreads, rays.spreads))
    # On a flat plane, √(−ln tail) would be a straight line in c.
    depth = np.sqrt(-np.log(beyond.clip(max=1)))
    return np.interp(np.sqrt(-np.log1p(-masses)), depth, levels)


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
