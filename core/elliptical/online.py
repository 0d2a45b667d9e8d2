"""Estimators that see each sample once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import (
    FULL,
    SAFEGUARDS,
    Gradient,
    LawDirection,
    PlainGradient,
    Point,
    Safeguards,
    SearchDirection,
)
from raolab.core.elliptical.families import Values
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.offline import fixed_point_step
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import gross_outliers, robust_start
from raolab.core.elliptical.states import ALL_SEEN, COLLAPSED, RunState
from raolab.core.elliptical.step_rules import BATCH, StepRule, Update, decreasing
from raolab.core.errors import InputError


@dataclass(frozen=True)
class Batching:
    """A batch is a share, `growth`, of the samples seen, within these sizes."""

    smallest: int = 10
    growth: float = 0.1
    largest: int = 20_000
    #: A batch acts as its samples would, one by one, only while its step stays well below 1.
    longest_step: float = 0.3


@dataclass(frozen=True, eq=False)
class Online:
    """A stochastic estimator: a direction × a step rule. With the defaults it is efficient.

    Parameters
    ----------
    model : Model
    gradient : `FULL`, `CIG` or `PLAIN`
    rule, gain : a `StepRule` and its setting
    safeguards, batching : the limits on a move, and the sizes of the batches
    delay : int
        A schedule of steps begins as it would after this many samples.

    Examples
    --------
    >>> from raolab.core.elliptical.families import FAMILIES
    >>> samples = np.random.default_rng(0).normal(size=(1000, 2))
    >>> *_, state = Online(Model(FAMILIES["mggd"], 2)).run(samples)
    >>> state.ending.name
    'all samples seen'
    """

    model: Model
    gradient: Gradient = FULL
    rule: StepRule = decreasing.RULE
    gain: float = 1.0
    safeguards: Safeguards = SAFEGUARDS
    batching: Batching = Batching()
    delay: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.gain < np.inf:
            raise InputError(f"The gain must be finite and above 0, not {self.gain}.")

    @property
    def warm_size(self) -> int:
        return max(100, 10 * self.model.unknowns)

    def batch_size(self, seen: int, steps: int = 0) -> int:
        """How many samples the next step takes, after `steps` steps on `seen` samples."""
        rule, batching = self.rule, self.batching
        size = min(seen * batching.growth, batching.largest)
        if rule.size and (step := rule.size(self.gain, seen + 1 + self.delay)) > 0:
            size = min(size, batching.longest_step / step)
        least = rule.least_batch(steps) if rule.least_batch else 1
        return max(batching.smallest, least, round(size))

    def update(
        self, direction: SearchDirection[Point], seen: int, j: int, memory: Any
    ) -> Update[Point]:
        """The rule's step number j, for a law or a mixture. `seen` includes its batch."""
        if self.rule.search:
            return self.rule.search(direction, self.gain, j, memory)
        assert self.rule.size
        step = direction.batch_size * self.rule.size(self.gain, seen + self.delay)
        return step, direction.follow(step), None

    def _warm_up(self, state: RunState, samples: Floats) -> Iterator[RunState]:
        """The state after each FP iteration on the first samples, without gross outliers."""
        gross, weights = gross_outliers(self.model, samples), None
        if gross.any():
            # Its weight is 0, but an outlier left in place could still overflow.
            stand_in = np.take_along_axis(samples, gross.argmin(-1)[..., None, None], axis=-2)
            samples = np.where(gross[..., None], stand_in, samples)
            weights = np.where(gross, 0.0, 1.0)
        for _ in range(self.safeguards.warm_start):
            proposal = fixed_point_step(Scores(self.model, state.estimate, samples, weights))
            state = state.advanced(proposal, samples.shape[-2], COLLAPSED)
            yield state

    @np.errstate(all="ignore")
    def step(self, state: RunState, batch: Floats) -> RunState:
        """One step on a batch (..., B, m)."""
        scores, seen = Scores(self.model, state.estimate, batch), state.seen + batch.shape[-2]
        direction = LawDirection(scores, self.gradient, self.safeguards)
        _, after, memory = self.update(direction, seen, state.iteration + 1, state.memory)
        return state.advanced(after.estimate, seen, memory=memory)

    def follow(
        self, source: Callable[[int, int], Floats], total: int, start: Estimate | None = None
    ) -> Iterator[RunState]:
        """The start, then every state, where `source(i, j)` gives samples i to j − 1."""
        head = source(0, min(self.warm_size, total))
        state = RunState.starting(start or robust_start(self.model, head), head.shape[:-2])
        yield state
        for warmed in self._warm_up(state, head) if self.safeguards.warm_start else ():
            state = warmed
            if state.seen == total and state.iteration == self.safeguards.warm_start:
                state = state.settled(self.model, ALL_SEEN)
            yield state
        while state.running.any():
            end = min(state.seen + self.batch_size(state.seen, state.iteration), total)
            state = self.step(state, source(state.seen, end))
            if state.seen == total:
                state = state.settled(self.model, ALL_SEEN)
            yield state

    def run(self, samples: Floats, start: Estimate | None = None) -> Iterator[RunState]:
        """One pass over stored samples, in their order: shuffle them first."""
        return self.follow(lambda i, j: samples[..., i:j, :], samples.shape[-2], start)


def plain_sg(model: Model, unit: Values = 1.0) -> Online:
    """The baseline with steps of its own: batch j of 100 samples takes η = 90/(j + 30)."""
    batching = Batching(BATCH, 0.0, BATCH)
    return Online(model, PlainGradient(unit), gain=90.0, batching=batching, delay=30 * BATCH)
