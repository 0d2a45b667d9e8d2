"""The paper's constant-step descent to the centre of mass, recorded beside the default."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import as_points, distance, exp_map

#: A run has arrived once it is this close to the centre of mass, in d.
ARRIVED = 1e-6
# A run that strays beyond this distance, and beyond its start, has flown off.
_ESCAPED = 30.0


class DescentOutcome(Enum):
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
    outcome: DescentOutcome


class CentreSearch:
    """One set of points, and ways to descend to its centre of mass."""

    def __init__(self, points: ArrayLike) -> None:
        self._mean = FrechetMean(points)
        centres, _ = self._mean.centre_of_mass()
        self.centre: Floats = centres[0]
        xx, xy, yy = (entry[0] for entry in self._mean.derivatives(centres).hessian)
        #: Constant steps above this cannot settle: 2 over the largest curvature at the centre.
        self.longest_stable_step = float(2 / np.linalg.eigvalsh([[xx, xy], [xy, yy]])[-1])

    def constant_steps(self, start: ArrayLike, step: float) -> Iterator[Floats]:
        """z ← exp(z, λ·mean log(z, zᵢ)), without end."""
        here = as_points(start)
        while True:
            yield here
            here = exp_map(here, step * self._mean.derivatives(here[None]).negative_gradient[0])

    def constant(self, start: ArrayLike, step: float, most_steps: int) -> Descent:
        if not 0 < step <= 10:
            raise InputError(f"The step size must be above 0 and at most 10, not {step}.")
        # Far away the gradient is as long as the distance, so steps from 2 up overshoot ever more.
        if step >= 2:
            otherwise = DescentOutcome.DIVERGING
        elif step > self.longest_stable_step:
            otherwise = DescentOutcome.OSCILLATING
        else:
            otherwise = DescentOutcome.UNFINISHED
        return self._record(self.constant_steps(start, step), most_steps, otherwise)

    def newton(self, start: ArrayLike, most_steps: int) -> Descent:
        iterates = (step.centre[0] for step in self._mean.newton(as_points(start)[None]))
        return self._record(iterates, most_steps, DescentOutcome.UNFINISHED)

    def _record(
        self, iterates: Iterator[Floats], most_steps: int, otherwise: DescentOutcome
    ) -> Descent:
        path, errors, outcome = [], [], otherwise
        for point in iterates:
            path.append(point)
            errors.append(float(distance(point, self.centre)))
            if errors[-1] <= ARRIVED:
                outcome = DescentOutcome.CONVERGED
                break
            if errors[-1] > max(_ESCAPED, errors[0]):
                outcome = DescentOutcome.DIVERGING
                break
            if len(path) > most_steps:
                break
        return Descent(np.array(path), np.array(errors), outcome)
