"""The estimation lab: the estimators of one law at work on a `Problem`, beside the theory.

`race` records one run, `many_runs` follows an ensemble, and `line_search` records Armijo's trials.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import CIG, FULL, PLAIN, SAFEGUARDS, UNGUARDED, LawDirection
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.offline import offline_cig, run_offline
from raolab.core.elliptical.online import Batching, Online
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.states import DIVERGED, RunState, last, timed
from raolab.core.elliptical.step_rules import discover
from raolab.core.elliptical.step_rules.backtracking import SUFFICIENT, Attempt
from raolab.core.errors import InputError, check_choice
from raolab.core.simulations.problem import Problem
from raolab.core.steps import Steps

ESTIMATORS = {
    "online-full": "Online, full (ours)",
    "online-cig": "Online CIG (published)",
    "sg": "Plain SG (baseline)",
    "offline-full": "Offline, full (ours)",
    "offline-cig": "Offline CIG (published)",
    "fixed-point": "Fixed point (classical)",
    "moments": "Moments (classical)",
}
ONLINE = {"online-full": FULL, "online-cig": CIG, "sg": PLAIN}
OFFLINE = {"offline-full": FULL, "offline-cig": CIG}
STEP_RULES = discover()
_BINS = 36
# Online batches grow so that a hundredfold n takes a hundred steps.
_RACE_GROWTH = 0.047
_PREFIXES, _BUDGET_EACH, _BUDGET = 12, 20, 100
# Batches this small a share of n behave as single samples do, to a few percent.
_ENSEMBLE_GROWTH = 1 / 16
# A point is recorded whenever n has grown by this factor.
_SPACING = 1.12
_MAX_RUNS = 10_000
_SAMPLES, _MAX_TRIALS = 1000, 150
# Stands for a cost that overflowed.
_DEAREST = 1e300


@dataclass(frozen=True)
class StepSettings:
    """The step rule and safeguards. All online estimators share them, so only directions differ."""

    rule: str = "decreasing"
    gain: float = 1.0
    safeguards: bool = True
    #: Without it the other safeguards still hold, and the start matters.
    warm_start: bool = True

    def __post_init__(self) -> None:
        check_choice("step rule", self.rule, STEP_RULES)


def _online(problem: Problem, estimator: str, stepping: StepSettings, growth: float) -> Online:
    check_choice("online estimator", estimator, ONLINE)
    safeguards = SAFEGUARDS if stepping.safeguards else UNGUARDED
    if not stepping.warm_start:
        safeguards = replace(safeguards, warm_start=0)
    rule, batching = STEP_RULES[stepping.rule], Batching(1, growth)
    return Online(problem.model, ONLINE[estimator], rule, stepping.gain, safeguards, batching)


@dataclass(frozen=True)
class Theory:
    """The asymptotic theory of the steps a/n."""

    #: λ, the rate of the slowest direction.
    eigenvalue: float
    #: The gain whose mean n·d_F² ends lowest.
    best_gain: float

    @property
    def threshold(self) -> float:
        """The error falls as 1/n for a gain above this."""
        return 1 / (2 * self.eigenvalue)


def theory(problem: Problem, estimator: str) -> Theory | None:
    """None for an estimator that does not follow an information gradient online."""
    if estimator not in ("online-full", "online-cig"):
        return None
    if estimator == "online-full" or problem.unknown != "all":
        return Theory(1.0, 1.0)
    information = problem.model.family.information(np.asarray(problem.beta), problem.dimension)
    slowest = float(information.slowest_rate)
    rates = np.array([slowest, 2 - slowest, *np.ones(problem.unknowns - 2)])
    # 1/λ is best for the slowest direction alone; the others want less.
    gains = np.linspace(0.5, 1, 1001)[1:] / slowest
    products = np.outer(gains, rates)
    return Theory(slowest, float(gains[(products**2 / (2 * products - 1)).sum(1).argmin()]))


def cramer_rao(problem: Problem, n: ArrayLike) -> Floats:
    """The least mean d_F² of an unbiased estimator after n samples."""
    with np.errstate(divide="ignore"):
        return problem.unknowns / np.asarray(n, dtype=np.float64)


def _widest(problem: Problem) -> float:
    return 1.3 * float(special.chdtri(problem.unknowns, 1e-3))


def chi_square(problem: Problem) -> Floats:
    """Pairs (x, density) of the law of n·d_F² for an efficient estimator."""
    x, half = _widest(problem) * np.linspace(0, 1, 200) ** 1.5, problem.unknowns / 2
    logs = special.xlogy(half - 1, x / 2) - x / 2 - special.gammaln(half)
    return np.column_stack([x, np.exp(logs) / 2])


def histogram(scaled_errors: ArrayLike, problem: Problem, total: int) -> tuple[Floats, int]:
    """A closed outline whose area is 1 with `total` values, and the count beyond its last bin."""
    values = np.asarray(scaled_errors, dtype=np.float64)
    edges = np.linspace(0, _widest(problem), _BINS + 1)
    counts = np.histogram(values, edges)[0]
    heights = np.pad(np.repeat(counts / (max(total, 1) * edges[1]), 2), 1)
    outline = np.column_stack([np.repeat(edges, 2), heights])
    return np.vstack([outline, outline[:1]]), int(values.size - counts.sum())


class Track:
    """Arrays with an entry for each state of a run, until it is lost. State 0 is the start."""

    def __init__(self, problem: Problem, run: list[tuple[RunState, float]], warm_up: int) -> None:
        states, seconds = zip(*run, strict=True)
        estimates = Estimate.stack([state.estimate for state in states])
        errors, lost = problem.judge(estimates)
        count = int(lost.argmax()) if lost.any() else len(states)
        self.model, self.ending = problem.model, DIVERGED if lost.any() else states[-1].ending
        self.seen = np.array([state.seen for state in states[:count]])
        #: The estimator's own CPU time so far.
        self.seconds = np.array(seconds[:count])
        #: d_F², which is d² if β is known.
        self.errors = errors[:count]
        self.estimates = estimates[:count].rescaled(1 / problem.stretch)
        #: How many states after the start are iterations of the warm start.
        self.warm_up = min(warm_up, count - 1)

    def law(self, index: int) -> Elliptical:
        return self.model.law(self.estimates[index])


def _offline(
    model: Model, estimator: str, samples: Floats, start: Estimate, budget: int
) -> Iterator[RunState]:
    if estimator == "moments":
        yield RunState.starting(start)
    gradient = OFFLINE.get(estimator, FULL)
    for state in run_offline(model, estimator, samples, start, gradient, budget):
        yield replace(state, estimate=start) if estimator == "moments" and state.failed else state


def _refits(model: Model, estimator: str, samples: Floats, start: Estimate) -> Iterator[RunState]:
    """Fits to growing prefixes, each from the one before unless that failed."""
    state = RunState.starting(start)
    yield state
    first = min(max(100, 10 * model.unknowns), len(samples))
    for size in np.unique(np.geomspace(first, len(samples), _PREFIXES).round().astype(int)):
        previous = start if state.failed else state.estimate
        state = last(_offline(model, estimator, samples[:size], previous, _BUDGET_EACH))
        yield state


def race(
    problem: Problem, estimator: str, stepping: StepSettings, against: str = "samples"
) -> Steps[Track]:
    """Record one run. Against "samples" an offline estimator is refitted as n grows."""
    check_choice("estimator", estimator, ESTIMATORS)
    if against not in ("samples", "time"):
        raise InputError(f"A race is against 'samples' or 'time', not {against!r}.")
    model, start, samples = problem.model, problem.first_estimate, problem.samples * problem.stretch
    if estimator in ONLINE:
        method = _online(problem, estimator, stepping, _RACE_GROWTH)
        run, warm_up = method.run(samples, start), method.safeguards.warm_start
    elif against == "samples":
        run, warm_up = _refits(model, estimator, samples, start), 0
    else:
        run, warm_up = _offline(model, estimator, samples, start, _BUDGET), 0
    states = [(next(run), 0.0)]
    for state in timed(run):
        states.append(state)
        yield None
    return Track(problem, states, warm_up)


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
        """The slope of the mean error on log–log axes over the last decade, once there is one."""
        if not self.scaled_errors.size or self.seen[-1] < 10 * self.seen[0]:
            return None
        decade = self.seen >= self.seen[-1] / 10
        return float(np.polyfit(np.log(self.seen[decade]), np.log(self.mean[decade]), 1)[0])


def many_runs(
    problem: Problem, estimator: str, stepping: StepSettings, runs: int = 200, seed: int = 0
) -> Iterator[Ensemble]:
    """Online runs on fresh samples, yielded as n grows. Every run meets the problem's outliers."""
    if not 1 <= runs <= _MAX_RUNS:
        raise InputError(f"The number of runs must be from 1 to {_MAX_RUNS:,}, not {runs}.")
    method = _online(problem, estimator, stepping, _ENSEMBLE_GROWTH)
    rng = np.random.default_rng(seed)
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
    """The standard error of the mean of independent runs."""
    return float(np.std(values, ddof=1) / np.sqrt(len(values)))


class LineSearchTrial:
    """One step tried, in an iteration that counts from 1. Costs and laws are unstretched."""

    def __init__(
        self, iteration: int, direction: LawDirection, tried: list[Attempt[Scores]], stretch: float
    ) -> None:
        """`tried` holds the attempts along this direction, which end with this one."""
        self._direction, self._after, self._stretch = direction, tried[-1].after, stretch
        self.iteration, self.block = iteration, direction.blocks[0]
        self._first_step, self.step = float(tried[0].step), float(tried[-1].step)
        self.accepted = bool(tried[-1].accepted)
        self.cost_before = float(self._cost(direction.start))
        self.cost = float(self._cost(self._after))

    def _cost(self, scores: Scores) -> Floats:
        offset = scores.model.dimension * np.log(self._stretch)
        return np.asarray(np.fmin(scores.cost - offset, _DEAREST))

    def _law(self, scores: Scores) -> Elliptical:
        return scores.model.law(scores.estimate.rescaled(1 / self._stretch))

    @cached_property
    def before(self) -> Elliptical:
        return self._law(self._direction.start)

    @cached_property
    def law(self) -> Elliptical:
        return self._law(self._after)

    @np.errstate(all="ignore")
    def profile(self) -> tuple[Floats, Floats]:
        """Steps from 0 to a little past the first try, and the cost after each."""
        steps = np.sort(np.append(np.linspace(0, 1.2 * self._first_step, 49), self.step))
        return steps, self._cost(self._direction.follow(steps))

    def bound(self, steps: ArrayLike) -> Floats:
        """Armijo's line: a step is accepted if its cost is below it."""
        slope = SUFFICIENT * self._direction.tangent.squared_norm
        return self.cost_before - slope * np.asarray(steps, dtype=np.float64)


def line_search(problem: Problem, mode: str) -> tuple[LineSearchTrial, ...]:
    """The first trials from the start, on the first thousand samples."""
    if f"offline-{mode}" not in OFFLINE:
        raise InputError(f"The mode must be 'full' or 'cig', not {mode!r}.")
    samples, gradient = problem.samples[:_SAMPLES] * problem.stretch, OFFLINE[f"offline-{mode}"]
    trials: list[LineSearchTrial] = []
    searches: dict[LawDirection, list[Attempt[Scores]]] = {}
    start, watch = problem.first_estimate, searches.__setitem__
    for state in offline_cig(problem.model, samples, start, gradient=gradient, watch=watch):
        if state.failed or len(trials) >= _MAX_TRIALS:
            break
        trials += [
            LineSearchTrial(state.iteration, direction, attempts[: k + 1], problem.stretch)
            for direction, attempts in searches.items()
            for k in range(len(attempts))
        ]
        searches.clear()
    return tuple(trials[:_MAX_TRIALS])
