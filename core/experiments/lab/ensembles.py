"""Many online runs on fresh samples, advancing as one array."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.experiments.lab.entrants import STEP_RULES, Stepping, online
from raolab.core.experiments.lab.limits import theory
from raolab.core.experiments.lab.problem import Problem

# Batches this small a share of n behave as single samples do, to a few percent.
_GROWTH = 1 / 16
# A point is recorded whenever n has grown by this factor.
_SPACING = 1.12
_MOST_RUNS = 10_000


@dataclass(frozen=True, eq=False)
class Ensemble:
    """The error d_F² so far, over the runs that had not diverged at each n."""

    seen: Floats
    mean: Floats
    #: The 10 % and 90 % quantiles.
    low: Floats
    high: Floats
    diverged: int
    predicted_slope: float | None
    #: n·d_F² of each surviving run, now.
    scaled_errors: Floats
    share: float

    @property
    def slope(self) -> float | None:
        """Of the mean on log–log axes, over the last decade; None until there is one."""
        if not self.scaled_errors.size or self.seen[-1] < 10 * self.seen[0]:
            return None
        decade = self.seen >= self.seen[-1] / 10
        return float(np.polyfit(np.log(self.seen[decade]), np.log(self.mean[decade]), 1)[0])


def many_runs(
    problem: Problem, estimator: str, stepping: Stepping, runs: int = 200, seed: int = 0
) -> Iterator[Ensemble]:
    """Yields as n grows. Every run meets the problem's outliers, at their sample numbers."""
    if not 1 <= runs <= _MOST_RUNS:
        raise InputError(f"The number of runs must be from 1 to {_MOST_RUNS:,}, not {runs}.")
    method, rng = online(problem, estimator, stepping, _GROWTH), np.random.default_rng(seed)
    known, slope = theory(problem, estimator), STEP_RULES[stepping.rule].slope
    predicted = slope(stepping.gain, known.eigenvalue) if known and slope else None

    def fresh(first: int, end: int) -> Floats:
        draws = problem.with_outliers(problem.true_law.rvs((runs, end - first), rng), first)
        draws *= problem.stretch
        return draws

    rows: list[tuple[float, ...]] = []
    gone, due = np.zeros(runs, bool), 1.0
    for state in method.follow(fresh, problem.size, problem.first_estimate):
        going = state.running.any()
        if going and (state.seen < due or state.iteration < method.safeguards.warm_start):
            continue
        errors, lost = problem.judge(state.estimate)
        gone |= lost | state.failed
        errors, due = errors[~gone], state.seen * _SPACING
        if errors.size:
            rows.append((state.seen, errors.mean(), *np.quantile(errors, [0.1, 0.9])))
        seen, mean, low, high = np.reshape(rows, (-1, 4)).T
        share = state.seen / problem.size if going and errors.size else 1.0
        scaled = state.seen * errors
        yield Ensemble(seen, mean, low, high, int(gone.sum()), predicted, scaled, share)
        if not errors.size:
            return


def standard_error(values: Floats) -> float:
    """Of the mean of independent runs."""
    return float(np.std(values, ddof=1) / np.sqrt(len(values)))
