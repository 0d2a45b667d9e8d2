"""The score of a normal distribution, and repeated experiments that show its Fisher information."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry.charts.shapes import ellipses
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.normal import point_of

EXPERIMENTS = 400
#: In two dimensions, a normal cloud has 95 % of its points within this many standard deviations.
RADIUS_95 = float(np.sqrt(-2 * np.log(0.05)))


def score(point: Floats, values: ArrayLike) -> Floats:
    """The gradient of ln p(x; μ, σ) by μ and σ at each value x, along a new last axis."""
    standard = (np.asarray(values) - point[0]) / point[1]
    return np.asarray(pair(standard, standard**2 - 1) / point[1])


def scores_and_fits(point: Floats, size: int) -> tuple[Floats, Floats]:
    """For each of some fixed samples, its total score over √size and its maximum likelihood fit.

    The first has the Fisher information as its covariance. A larger sample extends a smaller one.
    """
    scores, fits = _standard_experiments(size)
    return scores / point[1], pair(point[0], 0) + point[1] * fits


@lru_cache(maxsize=128)
def _standard_experiments(size: int) -> tuple[Floats, Floats]:
    samples = np.random.default_rng(1).standard_normal((size, EXPERIMENTS)).T
    return score(pair(0, 1), samples).sum(axis=1) / np.sqrt(size), point_of(samples)


def cramer_rao(information: Floats, size: int) -> Floats:
    """The least covariance of an unbiased estimator from `size` independent observations."""
    return np.asarray(np.linalg.inv(information) / size)


def ellipse(covariance: Floats, radius: float, vertices: int = 64) -> Floats:
    """The ring about 0 that lies `radius` standard deviations out, for each 2×2 matrix."""
    return radius * ellipses(covariance.reshape(*covariance.shape[:-2], 4), vertices)


def share_within(offsets: Floats, covariance: Floats, radius: float) -> float:
    """The share of some points that `ellipse` encloses."""
    return float(np.mean(np.vecdot(offsets @ np.linalg.inv(covariance), offsets) <= radius**2))


def quadratic_kl(distance: ArrayLike) -> Floats:
    """What KL comes to, in either order, between distributions at a small Fisher–Rao distance."""
    return np.asarray(np.square(distance) / 2)
