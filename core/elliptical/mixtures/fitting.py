"""The mixture estimators, as a generator of immutable steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.methods import MODES
from raolab.core.elliptical.mixtures.checks import as_rows
from raolab.core.elliptical.mixtures.learners import ExpectationMaximisation, Learner, Stochastic
from raolab.core.elliptical.mixtures.mixture import ComponentModel, Mixture, Parameters
from raolab.core.elliptical.mixtures.rules import LARGEST_BATCH
from raolab.core.elliptical.mixtures.starts import mixture_from_centres, start_mixture
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.states import ALL_SEEN, BUDGET_USED, CONVERGED, Ending, clock
from raolab.core.errors import InputError, check_choice

__all__ = ["METHODS", "Mixture", "Step", "iterate", "mixture_from_centres", "start_mixture"]

METHODS = {
    "em": "EM-FP",
    "sg": "SG",
    "cig-ds": "CIG-DS",
    "cig-ob": "CIG-OB",
    "cig-as": "CIG-AS",
    "literal": "literal CIG-DS",
}
HELD = Ending(
    "a component is held",
    "A component kept emptying or collapsing: try fewer, and look for repeated values or outliers.",
)
# Even if each run's rows were all alike, this many runs would give a precise fit.
_FEWEST_RUNS, _LONGEST_RUN = 250_000, 4


@dataclass(frozen=True, eq=False)
class Step:
    parameters: Parameters = field(repr=False)
    model: Model = field(repr=False)
    gaussian: bool = field(repr=False)
    iteration: int
    #: Rows read so far, repeats included.
    seen: int
    #: The method's own processor time so far.
    seconds: float
    step_size: float | None
    ending: Ending | None
    #: What this step did about components that emptied or collapsed.
    events: tuple[str, ...]

    @cached_property
    def mixture(self) -> Mixture:
        return self.parameters.mixture(self.model, self.gaussian)


def iterate(
    x: ArrayLike,
    start: Mixture,
    method: str,
    *,
    passes: float = 5,
    random_state: Seed = 0,
    ridge: float = 0.0,
    beta_bounds: tuple[float, float] | None = None,
    fixed_beta: bool = False,
    mode: str = "full",
    growing: bool = False,
    head_start: int = 0,
    shape_prior: bool = False,
    budget: int = 300,
    tolerance: float = 1e-5,
) -> Iterator[Step]:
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
    model, first = _prepared(start, beta_bounds, fixed_beta)
    glance = rows[:: len(rows) // 1000 + 1]
    if method == "em":
        em = ExpectationMaximisation(model, first, glance, ridge, shape_prior)
        return _steps(em, _run_em(em, rows, budget, tolerance), start.gaussian)
    learner = Stochastic(model, first, glance, ridge, method, mode, growing, len(rows), head_start)
    rng = np.random.default_rng(random_state)
    return _steps(learner, _run_passes(learner, rows, passes, rng), start.gaussian)


def _prepared(
    start: Mixture, bounds: tuple[float, float] | None, fixed_beta: bool
) -> tuple[Model, Parameters]:
    if bounds and not 0 < bounds[0] <= bounds[1] < np.inf:
        raise InputError(f"The bounds of beta must be finite, above 0 and in order, not {bounds}.")
    estimate, known = start.parameters.estimate, fixed_beta or start.gaussian
    beta = float(estimate.beta[0]) if known else None
    model = ComponentModel(start.model.family, start.dimension, None, beta, bounds)
    if not known:
        estimate = Estimate(estimate.loc, estimate.whitener, estimate.beta.clip(*model.bounds))
    return model, Parameters(start.weights, estimate)


def _run_em(
    learner: ExpectationMaximisation, rows: Floats, budget: int, tolerance: float
) -> Iterator[Ending | None]:
    rows = np.asfortranarray(rows)
    while (change := learner.learn(rows)) >= tolerance and learner.iteration < budget:
        yield None
    yield CONVERGED if change < tolerance else BUDGET_USED


def _run_passes(
    learner: Stochastic, rows: Floats, passes: float, rng: np.random.Generator
) -> Iterator[Ending | None]:
    # A long table is shuffled in short runs of rows, which memory serves several times faster.
    n, m = rows.shape
    run = min(max(n // _FEWEST_RUNS, 1), _LONGEST_RUN)
    runs = np.ascontiguousarray(rows[: n - n % run]).reshape(-1, run * m)
    left, order = max(1, round(passes * len(runs))), np.empty(0, np.intp)
    while left:
        size = learner.batch_size() // run
        if left < 1.5 * size:
            # A last batch of a few rows would be all noise, so they join the one before.
            size = left if left * run <= LARGEST_BATCH else left // 2
        while len(order) < size:
            order = np.concatenate([order, rng.permutation(len(runs))])
        learner.learn(runs.take(order[:size], axis=0).reshape(-1, m))
        order, left = order[size:], left - size
        yield None if left else ALL_SEEN


def _steps(learner: Learner, run: Iterator[Ending | None], gaussian: bool) -> Iterator[Step]:
    seconds, ending = 0.0, None
    while True:
        progress = learner.iteration, learner.seen, seconds, learner.step_size
        yield Step(learner.parameters, learner.model, gaussian, *progress, ending, learner.events)
        if ending:
            return
        began = clock()
        ending = next(run)
        seconds += clock() - began
        if ending and learner.holds_a_component:
            ending = HELD
