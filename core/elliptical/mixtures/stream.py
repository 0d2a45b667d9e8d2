"""A mixture learnt from chunks of any size, in constant memory."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.fitting import HELD
from raolab.core.elliptical.mixtures.learners import Stochastic
from raolab.core.elliptical.mixtures.solving import Plan
from raolab.core.elliptical.mixtures.strata import MixtureFitter, Outcome
from raolab.core.elliptical.reservoir import MAX_KEPT_ROWS, Reservoir
from raolab.core.elliptical.starts import as_samples, without_strays
from raolab.core.elliptical.states import ALL_SEEN, SAMPLED
from raolab.core.elliptical.ties import Ties
from raolab.core.errors import InputError

_MASSES = f"Rows with a point mass are fitted by a random {MAX_KEPT_ROWS:,} of the stream."


class MixtureStream:
    """The first rows are fitted offline; later ones wait until they fill a batch.

    A uniform sample of all rows is kept beside. A fit to it replaces an online estimate that it
    clearly beats: decreasing steps cannot follow a sorted stream.
    """

    def __init__(self, plan: Plan, m: int, seed: int, names: Sequence[str] | None = None) -> None:
        self._plan, self._seed, self._names = plan, seed, names
        self._rng = np.random.default_rng(seed)
        self._sample, self._waiting = Reservoir(m, seed), np.empty((0, m))
        self._online: tuple[Stochastic, Ties] | None = None
        self._events: tuple[str, ...] = ()
        self._result: tuple[Outcome, Ties] | None = None

    @property
    def seen(self) -> int:
        return self._sample.seen + len(self._waiting)

    def fit(self, rows: Floats) -> None:
        """Begin with a whole fit, from which later chunks go on."""
        fitter = self._fitter(rows)
        self._result = fitter.fit(self._plan), fitter.ties
        if len(rows) < MAX_KEPT_ROWS:
            self._waiting = rows.copy()
            return
        self._sample.add(rows)
        if not fitter.ties.masses:
            self._go_online(*self._result, len(rows))

    def feed(self, rows: Floats) -> None:
        self._result = None
        while len(rows):
            room = self._batch_size() - len(self._waiting)
            batch, rows = np.concatenate([self._waiting, rows[:room]]), rows[room:]
            full = len(batch) == self._batch_size()
            self._waiting = batch[:0] if full else batch
            if full:
                self._take(batch)

    def result(self) -> tuple[Outcome, Ties]:
        """The mixture from all rows so far, and their ties. Asking changes nothing later."""
        if self._result is None:
            self._result = deepcopy(self)._finish()
        return self._result

    def _fitter(self, rows: Floats) -> MixtureFitter:
        return MixtureFitter(as_samples(rows, self._names), self._seed, self._names)

    def _batch_size(self) -> int:
        return self._online[0].batch_size() if self._online else MAX_KEPT_ROWS

    def _go_online(self, outcome: Outcome, ties: Ties, seen: int) -> None:
        plan, mixture, self._events = self._plan, outcome.mixture, outcome.events
        method = "resumed" if plan.method in ("auto", "em") else plan.method
        rows = self._sample.rows[:: MAX_KEPT_ROWS // 1000]
        learner = Stochastic(mixture.model, mixture.parameters, rows, 0, method, plan.mode, True)
        # Steps go on as if these rows had been streamed, or they would undo the fit.
        learner.seen, learner.iteration = seen, seen // 100
        self._online = learner, ties

    def _take(self, batch: Floats) -> None:
        self._sample.add(batch)
        if self._online:
            self._learn(batch)
            return
        # A sorted stream may begin with a constant column. If that lasts, `result` says so.
        with suppress(InputError):
            if not (fitter := self._fitter(self._sample.rows)).ties.masses:
                self._go_online(fitter.fit(self._plan), fitter.ties, MAX_KEPT_ROWS)

    def _learn(self, batch: Floats) -> None:
        assert self._online
        learner, ties = self._online
        lone_gaussian = self._plan.k == 1 and self._plan.family == "gaussian"
        learner.learn(batch if lone_gaussian else ties.dither(batch, self._rng))
        self._events += learner.events

    def _finish(self) -> tuple[Outcome, Ties]:
        sample, family = self._sample, self._plan.family
        sample.add(self._waiting)
        fitter = self._fitter(sample.rows)
        rival, ties = fitter.fit(self._plan), fitter.ties
        if ties.masses and not sample.is_whole:
            return replace(rival, events=(*rival.events, _MASSES)), ties
        if ties.masses or not self._online:
            return rival, ties
        learner = self._online[0]
        # The rules' steps are sized for whole batches.
        if 2 * len(self._waiting) >= learner.batch_size():
            self._learn(self._waiting)
        online = learner.parameters.mixture(learner.model, family == "gaussian")
        rows = without_strays(fitter.rows, family)
        gain = rival.mixture.logpdf(rows).sum() - online.logpdf(rows).sum()
        if gain > sample.chance_gain(online.unknowns):
            return replace(rival, events=(*rival.events, SAMPLED.advice)), ties
        ending = HELD if learner.holds_a_component else ALL_SEEN
        return Outcome(online, ending, self._events, learner.iteration), ties
