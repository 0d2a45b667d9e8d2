"""The natural and the Euclidean ascent of one normal's likelihood, in the half-plane."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.states import ALL_SEEN, BUDGET_USED, CONVERGED, DIVERGED, Termination
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import as_points, distance
from raolab.core.simulations.problem import Place

LEFT_THE_PLANE = Termination(
    "left σ > 0", "A step took σ to 0 or below, where there is no normal: shorten it.", failed=True
)
_STEPS, _SAMPLES = 200, 1000
_OUT_OF_SIGHT = 1e9

#: (μ, σ), the samples' mean and variance, and the step → the next (μ, σ).
_Update: TypeAlias = Callable[[float, float, float, float, float], Place]


@dataclass(frozen=True, eq=False)
class Ascent:
    points: Floats
    #: The distance d from the truth.
    errors: Floats
    ending: Termination


def _natural(mu: float, sigma: float, mean: float, variance: float, step: float) -> Place:
    """The online estimator's move for a Gaussian, with its trust radius."""
    shift = (mean - mu) / sigma
    growth = shift**2 + variance / sigma**2 - 1
    step = min(step, 0.5 / max(math.hypot(shift, growth / math.sqrt(2)), 1e-300))
    return mu + step * sigma * shift, sigma * math.exp(step * growth / 2)


def _euclidean(mu: float, sigma: float, mean: float, variance: float, step: float) -> Place:
    square = variance + (mean - mu) ** 2
    return mu + step * (mean - mu) / sigma**2, sigma + step * (square / sigma**2 - 1) / sigma


def _ascend(
    update: _Update, start: Place, batches: list[Place], step: float, stretch: float, best: Place
) -> tuple[list[Place], Termination | None]:
    points = [start]
    for mean, variance in batches:
        mu, sigma = (value * stretch for value in points[-1])
        mu, sigma = update(mu, sigma, mean * stretch, variance * stretch**2, step)
        mu, sigma = mu / stretch, sigma / stretch
        if sigma <= 0:
            return points, LEFT_THE_PLANE
        if not (abs(mu) + sigma < _OUT_OF_SIGHT and sigma > 1 / _OUT_OF_SIGHT):
            return points, DIVERGED
        points.append((mu, sigma))
        if math.dist((mu, sigma), best) < 1e-3 * best[1]:
            return points, CONVERGED
    return points, None


def one_dimension(
    truth: Place, start: Place, step: float, online: bool, seed: int, stretch: float = 1
) -> dict[str, Ascent]:
    """Constant steps, each on one fresh sample if `online` and on the same thousand if not."""
    ends = as_points([truth, start])
    if not (0 < step < np.inf and 1e-12 <= stretch <= 1e12):
        raise InputError("The step must be above 0, and the stretch between 1e-12 and 1e12.")
    samples = np.random.default_rng(seed).normal(truth[0], truth[1], _STEPS if online else _SAMPLES)
    if online:
        batches, best = [(float(x), 0.0) for x in samples], (0.0, 0.0)
    else:
        best = float(samples.mean()), float(samples.std())
        batches = [(best[0], best[1] ** 2)] * _STEPS
    paths = {}
    for key, update in (("natural", _natural), ("euclidean", _euclidean)):
        first = float(ends[1, 0]), float(ends[1, 1])
        points, ending = _ascend(update, first, batches, step, stretch, best)
        ending = ending or (ALL_SEEN if online else BUDGET_USED)
        paths[key] = Ascent(np.array(points), distance(points, ends[0]), ending)
    return paths
