"""Armijo's backtracking search, on a batch. Offline CIG runs the same search on all samples.

Online, the batches grow and the first try shrinks as a/j, or the search would fit the noise.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Generic

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.directions import Point, SearchDirection
from raolab.core.elliptical.families import Values
from raolab.core.elliptical.states import last
from raolab.core.elliptical.step_rules import BATCH, MAX_BATCH, StepRule, Update

#: The share of the first-order prediction by which the cost must fall.
SUFFICIENT = 0.25


@dataclass(frozen=True, eq=False)
class Attempt(Generic[Point]):
    """One trial step, for each run."""

    step: Floats
    after: Point
    accepted: Mask


def armijo(
    direction: SearchDirection[Point], first: Values, tries: int
) -> Iterator[Attempt[Point]]:
    """Halve each run's step until its cost falls enough. The last attempt is the result."""
    step, cost = np.asarray(first), direction.start.cost
    ceiling = cost + 1e-14 * np.maximum(1, np.abs(cost))
    for _ in range(tries):
        after = direction.follow(step)
        required = ceiling - SUFFICIENT * direction.predicted_fall(step, after)
        hopeless = ~np.isfinite(required)
        accepted = np.asarray((after.cost <= required) & ~hopeless)
        yield Attempt(step, after, accepted)
        if (accepted | hopeless).all():
            return
        step = np.where(accepted, step, step / 2)


def search(direction: SearchDirection[Point], gain: float, j: int, memory: None) -> Update[Point]:
    found = last(armijo(direction, min(1.0, gain / j), tries=10))
    step = found.step * found.accepted
    return step, found.after if found.accepted.all() else direction.follow(step), None


def least_batch(j: int) -> int:
    return min(int(BATCH * 1.02 ** min(j, 1000)), MAX_BATCH)


RULE = StepRule(
    "Backtracking",
    "Gain, a",
    (1.0, 200.0),
    20.0,
    search=search,
    least_batch=least_batch,
    abbreviation="OB",
)
