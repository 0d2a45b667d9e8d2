"""Steps min(1, aρ), where ρ is the share of the direction that is signal and not noise.

Running means of the direction give ρ, as in Schaul, Zhang and LeCun (2013).
"""

from typing import Any

import numpy as np

from raolab.core.elliptical.directions import Point, SearchDirection
from raolab.core.elliptical.step_rules import BATCH, StepRule, Update


def search(direction: SearchDirection[Point], gain: float, j: int, memory: Any) -> Update[Point]:
    mean, square, horizon = memory or (0.0, 0.0, 1.0)
    vector = direction.coordinates()
    length = np.sqrt(np.vecdot(vector, vector))[..., None]
    # A direction that vanished or overflowed takes no step, and leaves the memory as it was.
    usable = (length > 0) & (length < np.inf)
    mean = mean + np.where(usable, vector / np.maximum(length, 1) - mean, 0) / horizon
    square = square + np.where(usable, np.minimum(length, 1) ** 2 - square, 0) / horizon
    signal = np.where(usable, np.vecdot(mean, mean)[..., None] / square, 0)
    horizon = np.where(usable, np.maximum(2, (1 - signal) * horizon + 1), horizon)
    step = np.minimum(1, gain * signal[..., 0])
    return step, direction.follow(step), (mean, square, horizon)


def least_batch(j: int) -> int:
    return BATCH


RULE = StepRule(
    "Adaptive",
    "Gain, a",
    (0.1, 40.0),
    4.0,
    search=search,
    least_batch=least_batch,
    abbreviation="AS",
)
