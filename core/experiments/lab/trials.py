"""Armijo's trials in offline CIG, recorded."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.elliptical.armijo import SUFFICIENT, Attempt
from raolab.core.elliptical.directions import move
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.model import Block
from raolab.core.elliptical.offline import offline_cig
from raolab.core.errors import InputError
from raolab.core.experiments.lab.entrants import OFFLINE
from raolab.core.experiments.lab.problem import Problem

_SAMPLES, _MOST_TRIALS = 1000, 150
# Stands for a cost that overflowed.
_DEAREST = 1e300


@dataclass(frozen=True, eq=False)
class Trial:
    """One step tried. Costs and laws are in the unstretched units."""

    #: Counted from 1.
    iteration: int
    _attempt: Attempt
    _problem: Problem

    def _unstretched(self, cost: Floats) -> Floats:
        offset = self._problem.dimension * np.log(self._problem.stretch)
        return np.asarray(np.fmin(cost - offset, _DEAREST))

    @property
    def block(self) -> Block:
        return self._attempt.block

    @property
    def step(self) -> float:
        return float(self._attempt.step)

    @property
    def accepted(self) -> bool:
        return bool(self._attempt.accepted)

    @property
    def cost(self) -> float:
        return float(self._unstretched(self._attempt.cost))

    @property
    def cost_before(self) -> float:
        return float(self._unstretched(self._attempt.before.cost))

    @cached_property
    def before(self) -> Elliptical:
        estimate = self._attempt.before.estimate
        return self._problem.model.law(estimate.rescaled(1 / self._problem.stretch))

    @cached_property
    def law(self) -> Elliptical:
        return self._problem.model.law(self._attempt.after.rescaled(1 / self._problem.stretch))

    @np.errstate(all="ignore")
    def profile(self) -> tuple[Floats, Floats]:
        """Steps from 0 to a little past the first try, and the cost after each."""
        scores, direction = self._attempt.before, self._attempt.direction
        steps = np.union1d(np.linspace(0, 1.2 * self._attempt.first_step, 49), self.step)
        moved = move(scores.model, scores.estimate, direction, steps)
        return steps, self._unstretched(scores.at(moved).cost)

    def bound(self, steps: ArrayLike) -> Floats:
        """Armijo's line: a step is accepted if its cost is below it."""
        slope = SUFFICIENT * self._attempt.direction.squared_norm
        return self.cost_before - slope * np.asarray(steps, dtype=np.float64)


def line_search(problem: Problem, mode: str) -> tuple[Trial, ...]:
    """The first trials from the start, on the first thousand samples."""
    if f"offline-{mode}" not in OFFLINE:
        raise InputError(f"The mode must be 'full' or 'cig', not {mode!r}.")
    samples, gradient = problem.samples[:_SAMPLES] * problem.stretch, OFFLINE[f"offline-{mode}"]
    attempts: list[Attempt] = []
    trials: list[Trial] = []
    for state in offline_cig(
        problem.model, samples, problem.first_estimate, gradient=gradient, watch=attempts.append
    ):
        if state.failed:
            break
        trials += [Trial(state.iteration, each, problem) for each in attempts[len(trials) :]]
        if len(trials) >= _MOST_TRIALS:
            break
    return tuple(trials[:_MOST_TRIALS])
