"""A mixture learnt from chunks of any size, in constant memory."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.fitting import HELD, Mixture, Step
from raolab.core.elliptical.mixtures.learners import Stochastic
from raolab.core.elliptical.mixtures.solving import Plan, without_strays
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import ALL_SEEN, Ending
from raolab.core.elliptical.ties import Dither, dither_for
from raolab.core.errors import InputError

RESERVOIR = 10_000
_UNORDERED = (
    "The online estimate missed part of the data, as happens when rows come sorted, so the "
    f"mixture is fitted to a random {RESERVOIR:,} of them."
)


@dataclass(frozen=True, eq=False)
class Outcome:
    mixture: Mixture
    ending: Ending
    events: tuple[str, ...]
    iterations: int

    @classmethod
    def of(cls, last: Step) -> Self:
        assert last.ending is not None
        return cls(last.mixture, last.ending, last.events, last.iteration)


class MixtureStream:
    """The first rows are fitted offline; later ones wait until they fill a batch.

    A uniform sample of all rows is kept beside. A fit to it replaces an online estimate that it
    clearly beats: decreasing steps cannot follow a sorted stream.
    """

    def __init__(self, plan: Plan, m: int, seed: int, names: Sequence[str] | None = None) -> None:
        self._plan, self._seed, self._names = plan, seed, names
        self._rng = np.random.default_rng(seed)
        self.seen = 0
        self._kept, self._waiting = np.empty((0, m)), np.empty((0, m))
        self._online: tuple[Stochastic, Dither] | None = None
        self._events: tuple[str, ...] = ()
        self._outcome: Outcome | None = None

    def fit(self, rows: Floats) -> None:
        """Begin with a whole fit, from which later chunks go on."""
        last = self._solve(rows)
        self.seen, self._outcome = len(rows), Outcome.of(last)
        if len(rows) < RESERVOIR:
            self._waiting = rows.copy()
        else:
            self._go_online(last, rows)

    def feed(self, rows: Floats) -> None:
        self._outcome = None
        while len(rows):
            room = self._batch_size() - len(self._waiting)
            batch, rows = np.concatenate([self._waiting, rows[:room]]), rows[room:]
            full, added = len(batch) == self._batch_size(), len(batch) - len(self._waiting)
            self.seen, self._waiting = self.seen + added, batch[:0] if full else batch
            if full:
                self._take(batch)

    def outcome(self) -> Outcome:
        """The mixture from all rows so far. Asking does not change what comes later."""
        if self._outcome is None:
            self._outcome = deepcopy(self)._finish()
        return self._outcome

    def _solve(self, rows: Floats) -> Step:
        return self._plan.solve(as_samples(rows, self._names), self._seed)

    def _batch_size(self) -> int:
        return self._online[0].batch_size() if self._online else RESERVOIR

    def _go_online(self, last: Step, rows: Floats) -> None:
        plan, self._events = self._plan, last.events
        self._kept = rows[self._rng.choice(len(rows), RESERVOIR, replace=False)]
        method = "resumed" if plan.method in ("auto", "em") else plan.method
        learner = Stochastic(last.model, last.parameters, self._kept, 0, method, plan.mode, True)
        # Steps go on as if these rows had been streamed, or they would undo the fit.
        learner.seen, learner.iteration = len(rows), len(rows) // 100
        self._online = learner, dither_for(self._kept)

    def _take(self, batch: Floats) -> None:
        if self._online:
            self._learn(batch)
        if len(self._kept):
            self._keep_some(batch)
        else:
            self._kept = batch
        if not self._online:
            self._begin()

    def _begin(self) -> None:
        try:
            last = self._solve(self._kept)
        except InputError:
            # A sorted stream may begin with a constant column. If that lasts, `outcome` says so.
            return
        self._go_online(last, self._kept)

    def _learn(self, batch: Floats) -> None:
        assert self._online
        learner, dither = self._online
        learner.learn(dither(batch, self._rng))
        self._events += learner.events

    def _keep_some(self, batch: Floats) -> None:
        places = self._rng.integers(np.arange(self.seen - len(batch), self.seen) + 1)
        self._kept[places[places < RESERVOIR]] = batch[places < RESERVOIR]

    def _finish(self) -> Outcome:
        if not len(self._kept):
            return Outcome.of(self._solve(self._waiting))
        self._keep_some(self._waiting)
        rival = self._solve(self._kept)
        if not self._online:
            return Outcome.of(rival)
        learner, family = self._online[0], self._plan.family
        # The rules' steps are sized for whole batches.
        if 2 * len(self._waiting) >= learner.batch_size():
            self._learn(self._waiting)
        online = learner.parameters.mixture(learner.model, family == "gaussian")
        rows = without_strays(dither_for(self._kept)(self._kept, self._rng), family)
        # On its own rows a fit gains about half its number of parameters by chance.
        gain = rival.mixture.logpdf(rows).sum() - online.logpdf(rows).sum()
        if gain > 3 * online.unknowns + 20:
            return replace(Outcome.of(rival), events=(*rival.events, _UNORDERED))
        ending = HELD if learner.holds_a_component else ALL_SEEN
        return Outcome(online, ending, self._events, learner.iteration)
