"""One estimator's run on a problem's samples, recorded."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.moments import moments
from raolab.core.elliptical.offline import fixed_point, offline_cig
from raolab.core.elliptical.states import DIVERGED, Ending, State, clock, last
from raolab.core.errors import InputError, check_choice
from raolab.core.experiments.lab.entrants import ESTIMATORS, OFFLINE, ONLINE, Stepping, online
from raolab.core.experiments.lab.problem import Problem

# Online batches grow so that a hundredfold n takes a hundred steps.
_GROWTH = 0.047
_PREFIXES, _BUDGET_EACH, _BUDGET = 12, 20, 100


@dataclass(frozen=True, eq=False)
class Track:
    """Arrays with an entry for each state. State 0 is the start."""

    seen: Indices
    #: The estimator's own CPU time so far.
    seconds: Floats
    #: d_F², which is d² if β is known.
    errors: Floats
    estimates: Estimate
    #: How many states after the start are iterations of the warm start.
    warm_up: int
    ending: Ending
    model: Model

    @property
    def betas(self) -> Floats:
        return self.estimates.beta

    @property
    def locs(self) -> Floats:
        return self.estimates.loc

    def law(self, index: int) -> Elliptical:
        return self.model.law(self.estimates[index])


def _offline(
    model: Model, estimator: str, samples: Floats, start: Estimate, budget: int
) -> Iterator[State]:
    if estimator == "moments":
        yield State.starting(start)
        solved = moments(model, samples)
        yield replace(solved, estimate=start) if solved.failed else solved
    elif estimator == "fixed-point":
        yield from fixed_point(model, samples, start, budget=budget)
    else:
        yield from offline_cig(model, samples, start, gradient=OFFLINE[estimator], budget=budget)


def _refits(model: Model, estimator: str, samples: Floats, start: Estimate) -> Iterator[State]:
    """Fits to growing prefixes, each from the one before unless that failed."""
    state = State.starting(start)
    yield state
    first = min(max(100, 10 * model.unknowns), len(samples))
    for size in np.unique(np.geomspace(first, len(samples), _PREFIXES).round().astype(int)):
        previous = start if state.failed else state.estimate
        state = last(_offline(model, estimator, samples[:size], previous, _BUDGET_EACH))
        yield state


def race(problem: Problem, estimator: str, stepping: Stepping, against: str = "samples") -> Track:
    """Offline estimators are refitted against "samples", and iterate against "time"."""
    check_choice("estimator", estimator, ESTIMATORS)
    if against not in ("samples", "time"):
        raise InputError(f"A race is against 'samples' or 'time', not {against!r}.")
    model, start, samples = problem.model, problem.first_estimate, problem.samples * problem.stretch
    warm_up = 0
    if estimator in ONLINE:
        method = online(problem, estimator, stepping, _GROWTH)
        run, warm_up = method.run(samples, start), method.safeguards.warm_start
    elif against == "samples":
        run = _refits(model, estimator, samples, start)
    else:
        run = _offline(model, estimator, samples, start, _BUDGET)
    began, states, seconds = clock(), [next(run)], [0.0]
    for state in run:
        states.append(state)
        seconds.append(clock() - began)
    estimates = Estimate.stack([state.estimate for state in states])
    errors, lost = problem.judge(estimates)
    kept = slice(int(lost.argmax()) if lost.any() else len(states))
    return Track(
        seen=np.array([state.seen for state in states[kept]]),
        seconds=np.array(seconds[kept]),
        errors=errors[kept],
        estimates=estimates[kept].rescaled(1 / problem.stretch),
        warm_up=min(warm_up, kept.stop - 1),
        ending=DIVERGED if lost.any() else states[-1].ending,
        model=model,
    )
