"""Where runs stand, and why they ended."""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np

from raolab.core.arrays import Indices, Mask
from raolab.core.elliptical.model import Estimate, Model

#: Called between the steps of long work, which it may stop by raising.
Pulse: TypeAlias = Callable[[], object]
#: A run's own time. Windows counts a thread's in ticks of 16 ms, longer than many whole runs.
clock = time.perf_counter if sys.platform == "win32" else time.thread_time


@dataclass(frozen=True)
class Ending:
    name: str
    advice: str
    failed: bool = False


RUNNING = Ending("running", "The run has not ended.")
CONVERGED = Ending("converged", "More iterations would not change the estimate.")
ALL_SEEN = Ending("all samples seen", "More samples would refine the estimate.")
SOLVED = Ending("solved", "The estimate has the samples' moments.")
BUDGET_USED = Ending("budget used", "The estimate was still moving when its iterations ran out.")
ON_BOUND = Ending(
    "β on a bound",
    "β stopped at the edge of its range: try the other family, and look for repeated values.",
)
MATCHED = Ending(
    "moments matched",
    "The likeliest fit would shrink onto a point mass, so this one has the rows' mean and "
    "covariance instead.",
)
SAMPLED = Ending(
    "fitted to a sample",
    "The online estimate missed part of the data, as happens when the stream is sorted, so this "
    "is the fit to a random sample of all its rows.",
)
DIVERGED = Ending(
    "diverged",
    "The estimate left the range of numbers: use the safeguards, a smaller step or a nearer start.",
    failed=True,
)
COLLAPSED = Ending(
    "collapsed",
    "The scatter shrank onto a point or a plane: look for repeated values, gross outliers, or "
    "columns that determine one another.",
    failed=True,
)
NO_MOMENTS = Ending(
    "no covariance",
    "A Student-t with β ≤ 2 has no covariance to match: use a likelihood method.",
    failed=True,
)
ENDINGS = (
    *(RUNNING, CONVERGED, ALL_SEEN, SOLVED, BUDGET_USED, ON_BOUND),
    *(DIVERGED, COLLAPSED, NO_MOMENTS, MATCHED, SAMPLED),
)


@dataclass(frozen=True, eq=False)
class State:
    """One moment of one or many runs. A run that has ended keeps its last sound estimate."""

    estimate: Estimate
    #: For each run, its place in `ENDINGS`.
    codes: Indices
    seen: int = 0
    iteration: int = 0

    @classmethod
    def starting(cls, estimate: Estimate, runs: tuple[int, ...] = (), seen: int = 0) -> Self:
        runs = np.broadcast_shapes(runs, estimate.beta.shape)
        return cls(estimate.broadcast_to(runs), np.zeros(runs, np.intp), seen)

    @property
    def running(self) -> Mask:
        return np.asarray(self.codes == 0)

    @property
    def failed(self) -> Mask:
        return np.asarray(np.array([ending.failed for ending in ENDINGS])[self.codes])

    @property
    def ending(self) -> Ending:
        """That of a single run."""
        return ENDINGS[self.codes.item()]

    def ended(self, ending: Ending, runs: Mask | bool = True) -> Self:
        """End those of `runs` that are still running."""
        return replace(self, codes=np.where(self.running & runs, ENDINGS.index(ending), self.codes))

    def settled(self, model: Model, ending: Ending, runs: Mask | bool = True) -> Self:
        """As `ended`, but a β that lies on a bound is reported first."""
        (low, high), beta = model.bounds, self.estimate.beta
        pinned = ((beta <= low * (1 + 1e-9)) | (beta >= high * (1 - 1e-9))) & (model.beta is None)
        return self.ended(ON_BOUND, pinned & runs).ended(ending, runs)

    def advanced(self, proposal: Estimate, seen: int, unsound: Ending = DIVERGED) -> "State":
        """Take the proposal in the runs that are running, and end those where it is unsound."""
        sound = proposal.is_sound()
        codes = self.codes if sound.all() else self.ended(unsound, ~sound).codes
        estimate = proposal.where(np.asarray(codes == 0), self.estimate)
        return State(estimate, codes, seen, self.iteration + 1)


def no_pulse() -> None:
    pass


def last(states: Iterable[State], pulse: Pulse = no_pulse) -> State:
    """Run an algorithm to its end."""
    for state in states:  # noqa: B007
        pulse()
    return state
