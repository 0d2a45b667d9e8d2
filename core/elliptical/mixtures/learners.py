"""One run of EM-FP, or of a stochastic method, advanced a batch at a time."""

from collections.abc import Callable

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import CIG, FULL, Direction, Gradient, move
from raolab.core.elliptical.families import GeneralisedGaussian
from raolab.core.elliptical.fixed_point import fixed_point_step
from raolab.core.elliptical.mixtures.care import Care, median_radius
from raolab.core.elliptical.mixtures.mixture import Parameters
from raolab.core.elliptical.mixtures.moves import Heading, Posterior, UnitGradient, with_ridge
from raolab.core.elliptical.mixtures.rules import (
    LARGEST_BATCH,
    Adaptive,
    Backtracking,
    Decreasing,
    Rule,
)
from raolab.core.elliptical.model import Estimate, Model

_RULES: dict[str, Callable[[bool], Rule]] = {
    "sg": lambda literal: Decreasing(90, 30),
    "cig-ds": lambda literal: Decreasing(50, 50) if literal else Decreasing(10, 10),
    "literal": lambda literal: Decreasing(50, 50),
    # After a whole fit there is no poor start to escape, and a lower gain is less noisy.
    "resumed": lambda literal: Decreasing(50, 50) if literal else Decreasing(4, 4),
    "cig-ob": lambda literal: Backtracking(),
    "cig-as": lambda literal: Adaptive(),
}
# One batch is too few to tell that a component is empty.
_WINDOW = 3000
_EMPTY_SHARE = 2e-4
# A multiple of the batch's median δ.
_STRAY = 1e4
# The prior on an MGGD's shape counts as this many Gaussian rows for each unknown.
_PRIOR_ROWS = 5


class Learner:
    """Where a run stands. `rows` are a sample of the data, from which it takes their scale."""

    def __init__(self, model: Model, start: Parameters, rows: Floats, ridge: float) -> None:
        self.model, self.parameters, self.ridge = model, start, ridge
        self.care = Care(model, rows, len(start.weights))
        self.iteration = self.seen = 0
        self.step_size: float | None = None
        #: What the last step did about lost components.
        self.events: tuple[str, ...] = ()

    @property
    def holds_a_component(self) -> bool:
        return bool(self.care.held.any())


def _nearer_gaussian(model: Model, estimate: Estimate, counts: Floats) -> Estimate:
    """Shrink a positive ln β, or a few rows would give an MGGD tails that rule out any new row."""
    prior = _PRIOR_ROWS * model.unknowns
    shift = -np.log(np.maximum(estimate.beta, 1)) * prior / (prior + counts)
    return move(model, estimate, Direction(None, None, shift, np.zeros(()), True), 1.0)


class ExpectationMaximisation(Learner):
    """Each iteration computes R, then makes one FP step for each component."""

    def __init__(
        self, model: Model, start: Parameters, rows: Floats, ridge: float, shape_prior: bool
    ) -> None:
        super().__init__(model, start, rows, ridge)
        self._cost = np.inf
        generalised = isinstance(model.family, GeneralisedGaussian)
        self._shape_prior = shape_prior and generalised and model.beta is None

    @np.errstate(all="ignore")
    def learn(self, rows: Floats) -> float:
        """One iteration. It returns how much the one before changed the cost."""
        model, before = self.model, self.parameters
        posterior = Posterior(model, before, self.care.tamed(rows))
        shares = np.maximum(posterior.shares, 1e-12)
        posterior.scores.weights = posterior.responsibilities / shares[:, None]
        estimate = fixed_point_step(posterior.scores)
        if self._shape_prior:
            estimate = _nearer_gaussian(model, estimate, shares * len(rows))
        if self.ridge:
            estimate = with_ridge(model, before.estimate, estimate, self.ridge)
        emptied = shares * len(rows) < (1 if self.ridge else model.dimension + 1) - 1e-6
        after = Parameters(shares / shares.sum(), estimate)
        self.parameters, self.events = self.care.review(before, after, emptied)
        change, self._cost = abs(self._cost - posterior.cost), posterior.cost
        self.iteration, self.seen = self.iteration + 1, self.seen + len(rows)
        return np.inf if self.events else change


class Stochastic(Learner):
    """`population` is the number of distinct rows. With `growing`, batches grow with those seen.

    Batches and steps begin as they would be after `head_start` rows.
    """

    def __init__(
        self,
        model: Model,
        start: Parameters,
        rows: Floats,
        ridge: float,
        method: str,
        mode: str,
        growing: bool,
        population: float = np.inf,
        head_start: int = 0,
    ) -> None:
        super().__init__(model, start, rows, ridge)
        literal = method == "literal" or mode == "cig"
        self._rule, self._population = _RULES[method](literal), population
        self._head_start = head_start
        self._gradient: Gradient = CIG if literal else FULL
        # Large batches would lengthen the steps of these two beyond what they can bear.
        self._growing = growing and method != "sg" and not literal
        if method == "sg":
            estimate = start.estimate
            squares = np.vecdot(estimate.factor, estimate.factor).T
            typical = squares * median_radius(model, estimate) ** 2 / model.dimension
            self._gradient = UnitGradient(np.sqrt(typical @ start.weights))
        self._tally, self._counted = np.zeros_like(start.weights), 0
        self._idle = np.zeros(len(start.weights), bool)

    @property
    def holds_a_component(self) -> bool:
        return super().holds_a_component or bool(self._idle.any())

    def batch_size(self) -> int:
        grown = min((self._head_start + self.seen) // 20, LARGEST_BATCH) * self._growing
        return int(min(max(self._rule.batch_size(self.iteration), grown), self._population))

    def _heading(self, batch: Floats) -> Heading:
        heading = Heading(self.model, self._gradient, self.parameters, batch, self.ridge)
        if not isinstance(self.model.family, GeneralisedGaussian):
            return heading
        # An MGGD's score is unbounded: one stray row would spend the whole trust radius.
        nearest = heading.posterior.scores.delta.min(0)
        stray = nearest > _STRAY * np.sort(nearest[:99])[min(len(batch), 99) // 2]
        if not 0 < stray.sum() <= min(self.model.dimension, len(batch) // 10):
            return heading
        return Heading(self.model, self._gradient, self.parameters, batch[~stray], self.ridge)

    @np.errstate(all="ignore")
    def learn(self, batch: Floats) -> None:
        before, n = self.parameters, len(batch)
        self.iteration, self.seen = self.iteration + 1, self.seen + n
        heading = self._heading(self.care.tamed(batch))
        self.step_size, after = self._rule.step(
            heading, self.iteration, self._head_start + self.seen
        )
        self._tally, self._counted = self._tally + n * heading.posterior.shares, self._counted + n
        due = self._counted >= min(_WINDOW, 10 * self._population)
        fewest = (1 if self.ridge else self.model.dimension + 1) - 1e-6
        least = self._counted * max(_EMPTY_SHARE, fewest / self._population)
        emptied = (self._tally < least) & due
        after = heading.ridged(after, self.step_size)
        self.parameters, self.events = self.care.review(before, after, emptied)
        if due:
            self._tally, self._counted = np.zeros_like(self._tally), 0
            self._idle = emptied & self.care.held
