"""The paper's constant-step descent to the centre of mass, recorded beside the default."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.halfplane.centre import Cloud
from raolab.core.halfplane.geometry import as_points, distance, exp_map

#: A run has arrived once it is this close to the centre of mass, in d.
ARRIVED = 1e-6
# A run that strays beyond this distance, and beyond its start, has flown off.
_ESCAPED = 30.0


class Outcome(Enum):
    CONVERGED = "converged"
    UNFINISHED = "unfinished"
    OSCILLATING = "oscillating"
    DIVERGING = "diverging"


@dataclass(frozen=True)
class Descent:
    #: The start, then the point after each step.
    path: Floats
    #: Each point's distance from the centre of mass.
    errors: Floats
    outcome: Outcome


class CentreSearch:
    """One set of points, and ways to descend to its centre of mass."""

    def __init__(self, points: ArrayLike) -> None:
        self._cloud = Cloud(points)
        centres, _ = self._cloud.centre_of_mass()
        self.centre: Floats = centres[0]
        #: Constant steps above this cannot settle: 2 over the largest curvature at the centre.
        self.longest_stable_step = float(2 / self._cloud.slope(centres).steepest_curvature()[0])

    def constant_steps(self, start: ArrayLike, step: float) -> Iterator[Floats]:
        """z ← exp(z, λ·mean log(z, zᵢ)), without end."""
        here = as_points(start)
        while True:
            yield here
            here = exp_map(here, step * self._cloud.slope(here[None]).pull[0])

    def constant(self, start: ArrayLike, step: float, most_steps: int) -> Descent:
        if not 0 < step <= 10:
            raise InputError(f"The step size must be above 0 and at most 10, not {step}.")
        # Far away the pull is as long as the distance, so a step of 2 or more overshoots ever more.
        if step >= 2:
            otherwise = Outcome.DIVERGING
        elif step > self.longest_stable_step:
            otherwise = Outcome.OSCILLATING
        else:
            otherwise = Outcome.UNFINISHED
        return self._record(self.constant_steps(start, step), most_steps, otherwise)

    def newton(self, start: ArrayLike, most_steps: int) -> Descent:
        slopes = self._cloud.newton(as_points(start)[None])
        return self._record((slope.centre[0] for slope in slopes), most_steps, Outcome.UNFINISHED)

    def _record(self, iterates: Iterator[Floats], most_steps: int, otherwise: Outcome) -> Descent:
        path, errors, outcome = [], [], otherwise
        for point in iterates:
            path.append(point)
            errors.append(float(distance(point, self.centre)))
            if errors[-1] <= ARRIVED:
                outcome = Outcome.CONVERGED
                break
            if errors[-1] > max(_ESCAPED, errors[0]):
                outcome = Outcome.DIVERGING
                break
            if len(path) > most_steps:
                break
        return Descent(np.array(path), np.array(errors), outcome)
