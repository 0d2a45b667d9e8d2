"""The estimators of a mixture, as generators of states: EM-FP and the stochastic methods."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.directions import (
    CIG,
    FULL,
    SAFEGUARDS,
    Gradient,
    LawDirection,
    NaturalGradient,
    PlainGradient,
    SearchDirection,
    TangentVector,
    move,
)
from raolab.core.elliptical.families import GeneralisedGaussian, Values
from raolab.core.elliptical.methods import MODES
from raolab.core.elliptical.mixtures.mixture import Mixture, Parameters, Posterior
from raolab.core.elliptical.mixtures.recovery import ComponentRecovery
from raolab.core.elliptical.model import Estimate, Model, map_eigenvalues
from raolab.core.elliptical.offline import fixed_point_step
from raolab.core.elliptical.online import Batching, Online, plain_sg
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import as_rows
from raolab.core.elliptical.states import (
    ALL_SEEN,
    BUDGET_USED,
    CONVERGED,
    Termination,
    timed,
)
from raolab.core.elliptical.step_rules import BATCH, MAX_BATCH, cig_methods, decreasing
from raolab.core.errors import InputError, check_choice
from raolab.core.steps import Steps

_RULES = {name.lower(): rule for name, rule in cig_methods().items()}
#: Each method's name in tables and menus.
METHODS = {
    "em": "EM-FP",
    "sg": "SG",
    **{name.lower(): name for name in cig_methods()},
    "literal": "literal CIG-DS",
}
HELD = Termination(
    "a component is held",
    "A component kept emptying or collapsing: try fewer, and look for repeated values or outliers.",
)
# Even if each run's rows were all alike, this many runs would give a precise fit.
_FEWEST_RUNS, _LONGEST_RUN = 250_000, 4
# A growing batch has one row for every so many that have been read.
_GROWTH = 20
# One batch is too few to tell that a component is empty.
_WINDOW = 3000
_EMPTY_SHARE = 2e-4
# A multiple of the batch's median δ.
_STRAY = 1e4
# The prior on an MGGD's shape counts as this many Gaussian rows for each unknown.
_PRIOR_ROWS = 5
_LEAST_WEIGHT = 0.001


@dataclass(frozen=True, eq=False)
class MixtureState:
    parameters: Parameters = field(repr=False)
    model: Model = field(repr=False)
    iteration: int = 0
    #: Rows read so far, repeats included.
    seen: int = 0
    #: The method's own processor time so far.
    seconds: float = 0.0
    step_size: float | None = None
    ending: Termination | None = None
    #: What this step did about components that emptied or collapsed.
    events: tuple[str, ...] = ()

    @cached_property
    def mixture(self) -> Mixture:
        return self.parameters.mixture(self.model)

    def advanced(
        self, to: Parameters, rows: int, events: tuple[str, ...], step: float | None = None
    ) -> "MixtureState":
        counts = self.iteration + 1, self.seen + rows
        return MixtureState(to, self.model, *counts, step_size=step, events=events)


def iterate(
    x: ArrayLike,
    start: Mixture,
    method: str,
    *,
    passes: float = 5,
    random_state: Seed = 0,
    ridge: float = 0.0,
    beta_bounds: tuple[float, float] | None = None,
    mode: str = "full",
    growing: bool = False,
    head_start: int = 0,
    shape_prior: bool = False,
    budget: int = 300,
    tolerance: float = 1e-5,
) -> Iterator[MixtureState]:
    """The start, then every step of a method in `METHODS`.

    A stochastic method makes `passes` shuffled passes, and one `random_state` gives every method
    the same stream. `growing` batches make large samples fast, and from a good start so does a
    `head_start`, a number of rows to count as read. Mode "cig" is the published metric.
    EM stops when the cost changes by less than `tolerance`, or after `budget` iterations;
    with `shape_prior` it draws an MGGD's β down towards 1, the more the fewer rows it has.
    `ridge` is added to Σ (an MGGD's covariance), in the data's squared unit.
    """
    rows = as_rows(x)
    check_choice("method", method, METHODS)
    check_choice("mode", mode, MODES)
    if rows.shape[1] != start.dimension:
        raise InputError(f"The start has {start.dimension} columns; the rows, {rows.shape[1]}.")
    if not (0 < passes < np.inf and 0 <= ridge < np.inf):
        raise InputError("The passes must be above 0 and the ridge at least 0, both finite.")
    if beta_bounds and not 0 < beta_bounds[0] <= beta_bounds[1] < np.inf:
        raise InputError(
            f"The bounds of beta must be finite, above 0 and in order, not {beta_bounds}."
        )
    model, estimate = replace(start.model, beta_bounds=beta_bounds), start.parameters.estimate
    if not model.gaussian:
        estimate = replace(estimate, beta=estimate.beta.clip(*model.bounds))
    first = MixtureState(Parameters(start.weights, estimate), model)
    glance = rows[:: len(rows) // 1000 + 1]
    if method == "em":
        recovery = ComponentRecovery(model, glance, len(start.weights))
        states = _run_em(first, rows, recovery, ridge, shape_prior, budget, tolerance)
    else:
        online = online_for_mixture(first, method, mode, growing)
        run = StochasticFit(online, first, glance, ridge, len(rows), head_start)
        states = _run_passes(run, rows, passes, np.random.default_rng(random_state))
    return chain([first], (replace(state, seconds=seconds) for state, seconds in timed(states)))


def final_state(states: Iterable[MixtureState]) -> Steps[MixtureState]:
    """The last state, with the events of all."""
    events: list[str] = []
    for state in states:
        events += state.events
        yield None
    return replace(state, events=tuple(events))


def _fewest_rows(model: Model, ridge: float) -> float:
    """A component with fewer rows than this has emptied."""
    return (1 if ridge else model.dimension + 1) - 1e-6


def _nearer_gaussian(model: Model, estimate: Estimate, counts: Floats) -> Estimate:
    """Shrink a positive ln β, or a few rows would give an MGGD tails that rule out any new row."""
    prior = _PRIOR_ROWS * model.unknowns
    shift = -np.log(np.maximum(estimate.beta, 1)) * prior / (prior + counts)
    return move(model, estimate, TangentVector(None, None, shift, np.zeros(()), True), 1.0)


def _run_em(
    state: MixtureState,
    rows: Floats,
    recovery: ComponentRecovery,
    ridge: float,
    shape_prior: bool,
    budget: int,
    tolerance: float,
) -> Iterator[MixtureState]:
    """Each iteration computes the responsibilities, then makes one FP step for each component."""
    model, n, cost = state.model, len(rows), np.inf
    rows = recovery.clipped(np.asfortranarray(rows))
    shape_prior &= isinstance(model.family, GeneralisedGaussian) and model.beta is None
    while not state.ending:
        with np.errstate(all="ignore"):
            before = state.parameters
            posterior = Posterior(model, before, rows)
            shares = np.maximum(posterior.shares, 1e-12)
            posterior.scores.weights = posterior.responsibilities / shares[:, None]
            estimate = fixed_point_step(posterior.scores)
            if shape_prior:
                estimate = _nearer_gaussian(model, estimate, shares * n)
            if ridge:
                estimate = _with_ridge(model, before.estimate, estimate, ridge)
            emptied = shares * n < _fewest_rows(model, ridge)
            proposal = Parameters(shares / shares.sum(), estimate)
            after, events = recovery.review(before, proposal, emptied)
            converged, cost = not events and abs(cost - posterior.cost) < tolerance, posterior.cost
        state = state.advanced(after, n, events)
        if converged or state.iteration >= budget:
            ending = CONVERGED if converged else BUDGET_USED
            state = replace(state, ending=HELD if recovery.held.any() else ending)
        yield state


def online_for_mixture(start: MixtureState, method: str, mode: str, growing: bool) -> Online:
    """A method's direction, rule and batches. "auto" and "em" go on from a whole fit by CIG-DS."""
    model, estimate = start.model, start.parameters.estimate
    if method == "sg":
        squares = np.vecdot(estimate.factor, estimate.factor).T
        typical = squares * model.median_radius(estimate) ** 2 / model.dimension
        return plain_sg(model, unit=np.sqrt(typical @ start.parameters.weights))
    literal, rule = method == "literal" or mode == "cig", _RULES.get(method, decreasing.RULE)
    # Large batches would lengthen the published direction's steps beyond what it can bear.
    batching = Batching(BATCH, (growing and not literal) / _GROWTH, MAX_BATCH, longest_step=0.5)
    online = Online(model, CIG if literal else FULL, rule, rule.default_gain, batching=batching)
    if rule is not decreasing.RULE:
        return online
    # Batch j takes η = a/(j + a). A high gain escapes a poor start, and a lower one is less noisy.
    gain = 50 if literal else 10 if method == "cig-ds" else 4
    return replace(online, gain=gain, delay=gain * BATCH)


class StochasticFit:
    """One run of a stochastic method, advanced a batch at a time.

    `rows` are a sample of the data, which gives their scale, and `population` is the number of
    distinct rows. Batches and steps begin as they would after `head_start` rows.
    """

    def __init__(
        self,
        online: Online,
        state: MixtureState,
        rows: Floats,
        ridge: float = 0.0,
        population: float = np.inf,
        head_start: int = 0,
    ) -> None:
        self.state, self._online, self._ridge = state, online, ridge
        self._population, self._head_start = population, head_start
        k = len(state.parameters.weights)
        self._recovery = ComponentRecovery(state.model, rows, k)
        self._memory: Any = None
        self._tally, self._counted, self._idle = np.zeros(k), 0, np.zeros(k, bool)

    @property
    def ending(self) -> Termination:
        """How the run ends if no more rows come."""
        return HELD if (self._recovery.held | self._idle).any() else ALL_SEEN

    def batch_size(self) -> int:
        seen = self._head_start + self.state.seen
        size = self._online.batch_size(seen - seen % _GROWTH, self.state.iteration)
        return int(min(size, self._population))

    def _posterior(self, batch: Floats) -> Posterior:
        model = self.state.model
        posterior = Posterior(model, self.state.parameters, batch)
        if not isinstance(model.family, GeneralisedGaussian):
            return posterior
        # An MGGD's score is unbounded: one stray row would spend the whole trust radius.
        nearest = posterior.scores.delta.min(0)
        stray = nearest > _STRAY * np.sort(nearest[:99])[min(len(batch), 99) // 2]
        if not 0 < stray.sum() <= min(model.dimension, len(batch) // 10):
            return posterior
        return Posterior(model, posterior.at, batch[~stray])

    @np.errstate(all="ignore")
    def learn(self, batch: Floats) -> MixtureState:
        state, n, online = self.state, len(batch), self._online
        posterior = self._posterior(self._recovery.clipped(batch))
        direction = MixtureDirection(posterior, online.gradient, self._ridge)
        seen, j = self._head_start + state.seen + n, state.iteration + 1
        step, after, self._memory = online.update(direction, seen, j, self._memory)
        self._tally, self._counted = self._tally + n * posterior.shares, self._counted + n
        due = self._counted >= min(_WINDOW, 10 * self._population)
        least_share = max(_EMPTY_SHARE, _fewest_rows(state.model, self._ridge) / self._population)
        emptied = (self._tally < self._counted * least_share) & due
        proposal = direction.ridged(after.at, step)
        kept, events = self._recovery.review(posterior.at, proposal, emptied)
        if due:
            self._tally, self._counted = np.zeros_like(self._tally), 0
            self._idle = emptied & self._recovery.held
        self.state = state.advanced(kept, n, events, float(step))
        return self.state


def _run_passes(
    fit: StochasticFit, rows: Floats, passes: float, rng: np.random.Generator
) -> Iterator[MixtureState]:
    # A long table is shuffled in short runs of rows, which memory serves several times faster.
    n, m = rows.shape
    run = min(max(n // _FEWEST_RUNS, 1), _LONGEST_RUN)
    runs = np.ascontiguousarray(rows[: n - n % run]).reshape(-1, run * m)
    left, order = max(1, round(passes * len(runs))), np.empty(0, np.intp)
    while left:
        size = fit.batch_size() // run
        if left < 1.5 * size:
            # A last batch of a few rows would be all noise, so they join the one before.
            size = left if left * run <= MAX_BATCH else left // 2
        while len(order) < size:
            order = np.concatenate([order, rng.permutation(len(runs))])
        state = fit.learn(runs.take(order[:size], axis=0).reshape(-1, m))
        order, left = order[size:], left - size
        yield state if left else replace(state, ending=fit.ending)


def _on_scatter(model: Model, beta: Floats, ridge: Values) -> Floats:
    """The ridge in units of Σ. For an MGGD it is given in units of the covariance."""
    if isinstance(model.family, GeneralisedGaussian):
        ridge = ridge / model.family.covariance_factor(beta, model.dimension)
    return np.asarray(ridge)[..., None, None]


def _ridge_in_frame(model: Model, estimate: Estimate, ridge: Values) -> Floats:
    return _on_scatter(model, estimate.beta, ridge) * (estimate.whitener @ estimate.whitener.mT)


def _with_ridge(model: Model, before: Estimate, after: Estimate, ridge: float) -> Estimate:
    """Add the ridge to an FP step's result. If all rows coincide, Σ is the ridge alone."""
    beta = np.where(np.isfinite(after.beta), after.beta, before.beta)
    floor = _on_scatter(model, beta, ridge)
    relative = np.nan_to_num(after.scatter, posinf=0, neginf=0) / floor
    root = map_eigenvalues(relative, lambda v: (1 + np.maximum(v, 0)) ** -0.5)
    return Estimate(after.loc, root / np.sqrt(floor), beta)


class MixtureDirection(SearchDirection[Posterior]):
    """The roots of the weights follow a great circle, and each component its own direction.

    With r the roots and R the responsibilities, the circle starts along ½(⟨R⟩/r − r). Our natural
    gradient averages a component's scores with the weights R/w, and the published one with R.
    """

    def __init__(self, start: Posterior, gradient: Gradient, ridge: float = 0.0) -> None:
        self.start, self.batch_size, self._ridge = start, len(start.scores.samples), ridge
        self._model, weights = start.scores.model, start.at.weights
        self._roots = np.sqrt(weights)
        factor = 2.0 if isinstance(gradient, PlainGradient) else 0.5
        self._turn = factor * (start.shares / self._roots - self._roots)
        self._turn_norm = 2 * float(np.sqrt(self._turn @ self._turn))
        #: Each component's factor in the metric. The published metric has none.
        self._metric = weights if isinstance(gradient, NaturalGradient) else np.ones_like(weights)
        self._components = LawDirection(self._weighted(start), gradient, SAFEGUARDS)

    def _at(self, weights: Floats, estimate: Estimate) -> Posterior:
        return Posterior(self._model, Parameters(weights, estimate), self.start.scores.samples)

    def _weighted(self, posterior: Posterior) -> Scores:
        posterior.scores.weights = posterior.responsibilities * (1 / self._metric[:, None])
        return posterior.scores

    def _weights_after(self, step: float) -> Floats:
        if not self._turn_norm:
            return self.start.at.weights
        length = self._turn_norm / 2
        angle = min(step * length, SAFEGUARDS.trust_radius / 2)
        roots = self._roots * np.cos(angle) + self._turn * (np.sin(angle) / length)
        weights = np.maximum(roots**2, _LEAST_WEIGHT)
        return np.asarray(weights / weights.sum())

    def follow(self, step: Values) -> Posterior:
        if not step:
            return self.start
        weights = self._weights_after(float(step))
        moved = self._components.moved(step, lambda at: self._weighted(self._at(weights, at)))
        return self._at(weights, moved)

    def predicted_fall(self, step: Values, after: Posterior) -> float:
        of_weights = SAFEGUARDS.shortened(step, self._turn_norm) * self._turn_norm**2
        falls = self._components.predicted_fall(step, after.scores)
        return float(of_weights + np.nansum(self._metric * falls))

    def coordinates(self) -> Floats:
        ridge = self._ridge * self.start.at.weights / self._metric
        added = _ridge_in_frame(self._model, self.start.at.estimate, ridge) if self._ridge else 0.0
        components = self._components.coordinates(added) * np.sqrt(self._metric)[:, None]
        return np.append(2 * self._turn, components)

    def ridged(self, after: Parameters, step: Values) -> Parameters:
        """A step η adds 1 − exp(−η) of the ridge, so that Σ settles about where it does in EM."""
        if not self._ridge:
            return after
        taken = SAFEGUARDS.shortened(step, np.sqrt(self._components.tangent.squared_norm))
        share, estimate = -np.expm1(-taken * self.start.at.weights / self._metric), after.estimate
        added = _ridge_in_frame(self._model, estimate, share * self._ridge)
        # Multiplying W, and not refactorising it, keeps the frame that a rule's memory refers to.
        whitener = map_eigenvalues(added, lambda v: (1 + v) ** -0.5) @ estimate.whitener
        return Parameters(after.weights, Estimate(estimate.loc, whitener, estimate.beta))
