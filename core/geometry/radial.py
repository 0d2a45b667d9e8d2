"""The law of the distance r from the centre of G(z̄, γ), with density ∝ exp(−r²/2γ²)·sinh r.

Every function broadcasts. Those named `flat_…` give the same for a round Gaussian of a flat
plane, which G approaches as γ shrinks.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import erf, ndtr, ndtri

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import SQRT2
from raolab.core.geometry.quadrature import gauss

# Below this γ the closed form cancels, and a Rayleigh law is exact to about γ⁴.
_FLAT_GAMMA = 1e-3
_MAX_NEWTON_STEPS = 40


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def log_normaliser(gamma: ArrayLike) -> Floats:
    """log Z(γ), the logarithm of ∫ exp(−d²/2γ²) dA."""
    gamma = _floats(gamma)
    constant = np.log(2 * np.pi * np.sqrt(np.pi / 2))
    return _floats(constant + np.log(gamma) + gamma**2 / 2 + np.log(erf(gamma / SQRT2)))


def _erf_elasticity(gamma: Floats) -> Floats:
    """d ln erf(γ/√2) / d ln γ, which falls from 1 to 0."""
    return _floats(np.sqrt(2 / np.pi) * gamma * np.exp(-(gamma**2) / 2) / erf(gamma / SQRT2))


def mean_square_distance(gamma: ArrayLike) -> Floats:
    """F(γ) = E d²."""
    gamma = _floats(gamma)
    return gamma**2 * (1 + gamma**2 + _erf_elasticity(gamma))


def gamma_from_mean_square(mean_square: ArrayLike) -> Floats:
    """The inverse of F, for positive values: the maximum-likelihood γ."""
    target = _floats(mean_square)
    gamma = np.sqrt(target / (1 + np.sqrt(1 + target)))
    # ln F is nearly straight in ln γ (slope 2 to 4), so a few Newton steps reach full precision.
    for _ in range(4):
        square, elasticity = gamma**2, _erf_elasticity(gamma)
        factor = 1 + square + elasticity
        slope = (2 + 4 * square + elasticity * (3 - square - elasticity)) / factor
        gamma = gamma * (target / (square * factor)) ** (1 / slope)
    return _floats(gamma)


def radius_density(radius: ArrayLike, gamma: ArrayLike) -> Floats:
    """The density of r."""
    radius, gamma = _floats(radius), _floats(gamma)
    bell = np.exp(-0.5 * (radius / gamma - gamma) ** 2) / (np.sqrt(2 * np.pi) * gamma)
    return _floats(bell * -np.expm1(-2 * radius) / erf(gamma / SQRT2))


def _flat_exponent(radius: Floats, gamma: Floats) -> Floats:
    return _floats(-0.5 * (radius / gamma) ** 2 * (1 - np.minimum(gamma, _FLAT_GAMMA) ** 2 / 3))


def mass_beyond(radius: ArrayLike, gamma: ArrayLike) -> Floats:
    """P(r > radius), with its digits kept far into the tail.

    It is [Φ(γ − radius/γ) − Φ(−γ − radius/γ)] / erf(γ/√2), where Φ is the normal distribution
    function.
    """
    radius, gamma = _floats(radius), _floats(gamma)
    curved = (ndtr(gamma - radius / gamma) - ndtr(-gamma - radius / gamma)) / erf(gamma / SQRT2)
    return np.where(gamma < _FLAT_GAMMA, np.exp(_flat_exponent(radius, gamma)), curved).clip(0, 1)


def mass_within(radius: ArrayLike, gamma: ArrayLike) -> Floats:
    """P(r ≤ radius), with its digits kept for small masses."""
    radius, gamma = np.broadcast_arrays(_floats(radius), _floats(gamma))
    ratio = radius / gamma
    curved = (ndtr(ratio - gamma) + ndtr(-ratio - gamma) - 2 * ndtr(-gamma)) / erf(gamma / SQRT2)
    mass = np.where(gamma < _FLAT_GAMMA, -np.expm1(_flat_exponent(radius, gamma)), curved)
    near = radius < np.minimum(gamma, 1)  # here the three terms cancel, so integrate
    (nodes, weights), ends = gauss(12), radius[near][:, None]
    mass[near] = (ends * radius_density(ends * nodes, gamma[near][:, None])) @ weights
    return mass.clip(0, 1)


def radius_holding(mass: ArrayLike, gamma: ArrayLike) -> Floats:
    """The radius of the circle that holds `mass` of the probability."""
    mass, gamma = np.broadcast_arrays(_floats(mass), _floats(gamma))
    if not ((mass >= 0) & (mass <= 1)).all():
        raise InputError("A mass is a probability, from 0 to 1.")
    radius = np.where(mass < 1, 0.0, np.inf)
    for side, upper in (((mass > 0) & (mass < 0.5), False), ((mass >= 0.5) & (mass < 1), True)):
        if side.any():
            radius[side] = _solve_radius(mass[side], gamma[side], upper)
    return radius


def _solve_radius(mass: Floats, gamma: Floats, upper: bool) -> Floats:
    # The density is log-concave, so Newton's method on the logarithm of the smaller tail
    # converges from any lower bound. The Rayleigh and the normal quantile are two.
    radius = gamma * np.maximum(np.sqrt(-2 * np.log1p(-mass)), gamma + ndtri(mass))
    tail, target, sign = (mass_beyond, 1 - mass, -1) if upper else (mass_within, mass, 1)
    for _ in range(_MAX_NEWTON_STEPS):
        held = tail(radius, gamma)
        step = sign * np.log(target / held) * held / radius_density(radius, gamma)
        radius = radius + step
        if (np.abs(step) <= 1e-8 * radius).all():
            break
    return _floats(radius)


def flat_normaliser(gamma: ArrayLike) -> Floats:
    """The integral of exp(−r²/2γ²) over a flat plane."""
    return 2 * np.pi * _floats(gamma) ** 2


def flat_radius_density(radius: ArrayLike, gamma: float) -> Floats:
    """Rayleigh's law, of the distance from the centre."""
    ratio = _floats(radius) / gamma
    return np.asarray(ratio * np.exp(-(ratio**2) / 2) / gamma)


def flat_mean_square_distance(gamma: ArrayLike) -> Floats:
    return 2 * _floats(gamma) ** 2


def flat_gamma_from_mean_square(mean_square: float) -> float:
    return float(np.sqrt(mean_square / 2))
