"""Estimators that see each sample once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import FULL, PLAIN, Direction, Gradient, move
from raolab.core.elliptical.families import Values
from raolab.core.elliptical.fixed_point import fixed_point_step
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import gross_outliers, robust_start
from raolab.core.elliptical.states import ALL_SEEN, COLLAPSED, State
from raolab.core.elliptical.step_rules import StepRule, decreasing
from raolab.core.errors import InputError

# A batch acts as its samples would, one by one, only while its step stays well below 1.
_LONGEST_BATCH_STEP = 0.3


@dataclass(frozen=True)
class Safeguards:
    #: FP iterations on the first samples.
    warm_start: int = 10
    #: The longest move, in the information metric.
    trust_radius: float = 0.5
    #: The most that a step changes ln β.
    shape_clip: float = 0.25

    def move(self, model: Model, start: Estimate, direction: Direction, step: Values) -> Estimate:
        if self.trust_radius == np.inf:
            return move(model, start, direction, step, self.shape_clip)
        norm = np.sqrt(direction.squared_norm)
        step = np.minimum(step, self.trust_radius / norm)
        # A direction that overflowed cannot be shortened, so its batch is passed over.
        return move(model, start, direction, step, self.shape_clip).where(np.isfinite(norm), start)


SAFEGUARDS, UNGUARDED = Safeguards(), Safeguards(0, np.inf, np.inf)


@dataclass(frozen=True)
class Batching:
    """A batch is a share, `growth`, of the samples seen, within these sizes."""

    smallest: int = 10
    growth: float = 0.1
    largest: int = 20_000


@dataclass(frozen=True, eq=False)
class Online:
    """A direction, a step rule and safeguards. The defaults are efficient."""

    model: Model
    gradient: Gradient = FULL
    rule: StepRule = decreasing.RULE
    gain: float = 1.0
    safeguards: Safeguards = SAFEGUARDS
    batching: Batching = Batching()

    def __post_init__(self) -> None:
        if not 0 < self.gain < np.inf:
            raise InputError(f"The gain must be finite and above 0, not {self.gain}.")

    @property
    def warm_size(self) -> int:
        return max(100, 10 * self.model.unknowns)

    def batch_size(self, seen: int) -> int:
        """How many samples the next step takes. It depends on nothing but `seen`."""
        step = self.rule.size(self.gain, seen + 1)
        gentle = _LONGEST_BATCH_STEP / step if step > 0 else np.inf
        size = min(seen * self.batching.growth, gentle, self.batching.largest)
        return max(self.batching.smallest, round(size))

    def warm_up(self, samples: Floats, start: Estimate | None = None) -> Iterator[State]:
        """The state after each FP iteration on the first samples, without gross outliers."""
        state = State.starting(start or robust_start(self.model, samples), samples.shape[:-2])
        gross, weights = gross_outliers(self.model, samples), None
        if gross.any():
            # Its weight is 0, but an outlier left in place could still overflow.
            stand_in = np.take_along_axis(samples, gross.argmin(-1)[..., None, None], axis=-2)
            samples, weights = (
                np.where(gross[..., None], stand_in, samples),
                np.where(gross, 0.0, 1.0),
            )
        for _ in range(self.safeguards.warm_start):
            proposal = fixed_point_step(Scores(self.model, state.estimate, samples, weights))
            state = state.advanced(proposal, samples.shape[-2], COLLAPSED)
            yield state

    @np.errstate(all="ignore")
    def step(self, state: State, batch: Floats, weights: Floats | None = None) -> State:
        """One step on a batch (..., B, m)."""
        model, estimate, size = self.model, state.estimate, batch.shape[-2]
        step = size * self.rule.size(self.gain, state.seen + size)
        turns = [(block,) for block in model.blocks] if self.gradient.in_turn else [model.blocks]
        information = model.family.information(estimate.beta, model.dimension)
        for blocks in turns:
            scores = Scores(model, estimate, batch, weights)
            scores.information = information  # β moves last
            estimate = self.safeguards.move(model, estimate, self.gradient(scores, blocks), step)
        return state.advanced(estimate, state.seen + size)

    def follow(
        self, source: Callable[[int, int], Floats], total: int, start: Estimate | None = None
    ) -> Iterator[State]:
        """The start, then every state, where `source(i, j)` gives samples i to j − 1."""
        warms = self.safeguards.warm_start > 0
        head = source(0, min(self.warm_size, total))
        start = start or robust_start(self.model, head)
        state = State.starting(start, head.shape[:-2])
        yield state
        for warmed in self.warm_up(head, start) if warms else ():
            state = warmed
            if state.seen == total and state.iteration == self.safeguards.warm_start:
                state = state.settled(self.model, ALL_SEEN)
            yield state
        while state.running.any():
            state = self.step(
                state, source(state.seen, min(state.seen + self.batch_size(state.seen), total))
            )
            if state.seen == total:
                state = state.settled(self.model, ALL_SEEN)
            yield state

    def run(self, samples: Floats, start: Estimate | None = None) -> Iterator[State]:
        """One pass over stored samples, in their order: shuffle them first."""
        return self.follow(lambda i, j: samples[..., i:j, :], samples.shape[-2], start)


def _plain_size(gain: float, n: int) -> float:
    return gain / (n + 3000)


def plain_sg(model: Model) -> Online:
    """The baseline with steps of its own: batch j of 100 samples takes η = 90/(j + 30)."""
    rule = replace(decreasing.RULE, size=_plain_size, slope=None)
    return Online(model, PLAIN, rule, 90.0, batching=Batching(100, 0.0, 100))
