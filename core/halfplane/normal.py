"""The normal distribution that a point stands for."""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.halfplane.geometry import as_points, pair


def point_of(measurements: ArrayLike) -> Floats:
    """The mean and the standard deviation (divisor n) along the last axis."""
    values = np.asarray(measurements, dtype=np.float64)
    if not values.ndim or not values.shape[-1]:
        raise InputError("A population needs at least one measurement.")
    # Counting from the first value gives equal values a standard deviation of exactly 0.
    offsets = values - values[..., :1]
    return pair(values[..., 0] + offsets.mean(axis=-1), offsets.std(axis=-1))


def restate(measurements: ArrayLike, point: Floats) -> Floats:
    """Shift and scale measurements so that they have the point's mean and standard deviation."""
    values = np.asarray(measurements, dtype=np.float64)
    mean, sd = point_of(values.ravel())
    if sd == 0:
        raise InputError("Measurements that are all equal cannot be given a spread.")
    restated: Floats = point[0] + point[1] * (values - mean) / sd
    return restated


def bell_curve(point: ArrayLike, reach: float = 4.0, vertices: int = 81) -> Floats:
    """Pairs (value, density) out to `reach` standard deviations on each side."""
    point = as_points(point)
    mu, sigma = point[..., :1], point[..., 1:]
    standard = np.linspace(-reach, reach, vertices)
    return pair(mu + sigma * standard, np.exp(-0.5 * standard**2) / (np.sqrt(2 * np.pi) * sigma))


def kl_divergence(a: ArrayLike, b: ArrayLike) -> Floats:
    """KL(a‖b) in nats."""
    a, b = as_points(a), as_points(b)
    log_ratio = np.log(a[..., 1] / b[..., 1])
    shift = (a[..., 0] - b[..., 0]) / b[..., 1]
    divergence: Floats = (np.expm1(2 * log_ratio) + shift**2) / 2 - log_ratio
    return divergence
