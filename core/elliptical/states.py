"""The state of a run, why it ended, and ways to follow a generator of states."""

import sys
import time
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from raolab.core.arrays import Indices, Mask
from raolab.core.elliptical.model import Estimate, Model

Item = TypeVar("Item")

#: The clock for a computation's own time. A browser has no thread time, and Windows counts it in
#: ticks of 16 ms, which is longer than many whole runs.
clock = (
    time.perf_counter
    if sys.platform == "win32"
    else getattr(time, "thread_time", time.perf_counter)
)


@dataclass(frozen=True)
class Termination:
    name: str
    advice: str
    failed: bool = False


RUNNING = Termination("running", "The run has not ended.")
CONVERGED = Termination("converged", "More iterations would not change the estimate.")
ALL_SEEN = Termination("all samples seen", "More samples would refine the estimate.")
SOLVED = Termination("solved", "The estimate has the samples' moments.")
BUDGET_USED = Termination(
    "budget used", "The estimate was still moving when its iterations ran out."
)
ON_BOUND = Termination(
    "β on a bound",
    "β stopped at the edge of its range: try the other family, and look for repeated values.",
)
MATCHED = Termination(
    "moments matched",
    "The likeliest fit would shrink onto a point mass, so this one has the rows' mean and "
    "covariance instead.",
)
SAMPLED = Termination(
    "fitted to a sample",
    "The online estimate missed part of the data, as happens when the stream is sorted, so this "
    "is the fit to a random sample of all its rows.",
)
DIVERGED = Termination(
    "diverged",
    "The estimate left the range of numbers: use the safeguards, a smaller step or a nearer start.",
    failed=True,
)
COLLAPSED = Termination(
    "collapsed",
    "The scatter shrank onto a point or a plane: look for repeated values, gross outliers, or "
    "columns that determine one another.",
    failed=True,
)
NO_MOMENTS = Termination(
    "no covariance",
    "A Student-t with β ≤ 2 has no covariance to match: use a likelihood method.",
    failed=True,
)
TERMINATIONS = (
    *(RUNNING, CONVERGED, ALL_SEEN, SOLVED, BUDGET_USED, ON_BOUND),
    *(DIVERGED, COLLAPSED, NO_MOMENTS, MATCHED, SAMPLED),
)


@dataclass(frozen=True, eq=False)
class RunState:
    """One moment of one or many runs. A run that has ended keeps its last sound estimate."""

    estimate: Estimate
    #: For each run, its place in `TERMINATIONS`.
    codes: Indices
    seen: int = 0
    iteration: int = 0
    #: What the step rule remembers from earlier steps.
    memory: Any = None

    @classmethod
    def starting(cls, estimate: Estimate, runs: tuple[int, ...] = (), seen: int = 0) -> Self:
        runs = np.broadcast_shapes(runs, estimate.beta.shape)
        return cls(estimate.broadcast_to(runs), np.zeros(runs, np.intp), seen)

    @property
    def running(self) -> Mask:
        return np.asarray(self.codes == 0)

    @property
    def failed(self) -> Mask:
        return np.asarray(np.array([ending.failed for ending in TERMINATIONS])[self.codes])

    @property
    def ending(self) -> Termination:
        """Why a single run ended."""
        return TERMINATIONS[self.codes.item()]

    def ended(self, ending: Termination, runs: Mask | bool = True) -> Self:
        """End those of `runs` that are still running."""
        return replace(
            self, codes=np.where(self.running & runs, TERMINATIONS.index(ending), self.codes)
        )

    def settled(self, model: Model, ending: Termination, runs: Mask | bool = True) -> Self:
        """As `ended`, but a β that lies on a bound is reported first."""
        (low, high), beta = model.bounds, self.estimate.beta
        pinned = ((beta <= low * (1 + 1e-9)) | (beta >= high * (1 - 1e-9))) & (model.beta is None)
        return self.ended(ON_BOUND, pinned & runs).ended(ending, runs)

    def advanced(
        self, proposal: Estimate, seen: int, unsound: Termination = DIVERGED, memory: Any = None
    ) -> "RunState":
        """Take the proposal in the runs that are running, and end those where it is unsound."""
        sound = proposal.is_sound()
        codes = self.codes if sound.all() else self.ended(unsound, ~sound).codes
        estimate = proposal.where(np.asarray(codes == 0), self.estimate)
        return RunState(estimate, codes, seen, self.iteration + 1, memory)


def last(states: Iterable[Item]) -> Item:
    """Run an algorithm to its end, and return its last state."""
    return deque(states, maxlen=1)[0]


def last_in_steps(states: Iterable[Item]) -> Generator[None, None, Item]:
    """As `last`, with a pause after each state."""
    for state in states:  # noqa: B007
        yield None
    return state


def timed(states: Iterable[Item], seconds: float = 0.0) -> Iterator[tuple[Item, float]]:
    """Each state, with `seconds` plus the time spent so far on making states, not on using them."""
    began = clock()
    for state in states:
        seconds += clock() - began
        yield state, seconds
        began = clock()
