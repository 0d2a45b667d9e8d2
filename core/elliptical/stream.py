"""Laws and mixtures learnt from chunks of any size and rows in any order, in constant memory."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Generic, TypeVar

import numpy as np
from scipy import special

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import FULL
from raolab.core.elliptical.methods import ONLINE_METHODS, LawFitter, unless_failed
from raolab.core.elliptical.mixtures.algorithms import (
    MixtureState,
    StochasticFit,
    online_for_mixture,
)
from raolab.core.elliptical.mixtures.fitting import FitSettings, MixtureFitter, MixtureResult
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import as_samples, without_strays
from raolab.core.elliptical.states import ALL_SEEN, MATCHED, SAMPLED, RunState, last
from raolab.core.elliptical.step_rules import BATCH
from raolab.core.elliptical.ties import Ties, find_ties
from raolab.core.errors import InputError
from raolab.core.steps import finish

MAX_KEPT_ROWS = 10_000
_LEVEL = 1e-4
# Enough rows to tell whether values repeat.
_HEAD = 1000

Result = TypeVar("Result")
_MASSES = f"Rows with a point mass are fitted by a random {MAX_KEPT_ROWS:,} of the stream."


class Reservoir:
    """Every row so far is equally likely to be in `rows`, whatever their order (algorithm R)."""

    def __init__(self, m: int, seed: int) -> None:
        self.rows: Floats = np.empty((0, m))
        self.seen = 0
        self._rng = np.random.default_rng([seed, 1])

    def add(self, batch: Floats) -> None:
        if not self.seen and len(batch) > MAX_KEPT_ROWS:
            self.rows = batch[self._rng.choice(len(batch), MAX_KEPT_ROWS, replace=False)]
        else:
            if room := MAX_KEPT_ROWS - len(self.rows):
                self.rows = np.concatenate([self.rows, batch[:room]])
            numbers = self.seen + 1 + np.arange(room, len(batch))
            places = (self._rng.random(len(numbers)) * numbers).astype(np.intp)
            taken = np.flatnonzero(places < MAX_KEPT_ROWS)
            self.rows[places[taken]] = batch[room + taken]
        self.seen += len(batch)

    @property
    def is_whole(self) -> bool:
        return self.seen == len(self.rows)

    def chance_gain(self, unknowns: int) -> float:
        """The most log-likelihood that a fit to the sample gains on it over a fit to all rows."""
        unsampled = max(1 - len(self.rows) / self.seen, 0.1)
        return float(unsampled * special.chdtri(unknowns, _LEVEL) / 2)


class Stream(ABC, Generic[Result]):
    """Rows wait until they fill a batch, so the chunks' sizes have no effect on the estimate.

    Decreasing steps cannot follow a sorted stream. So a uniform sample of all rows is kept too,
    and a fit to it replaces an online estimate that it clearly beats.
    """

    def __init__(self, m: int, seed: int, names: Sequence[str] | None) -> None:
        self._sample, self._names = Reservoir(m, seed), names
        self._waiting: list[Floats] = []
        self._count = 0
        self._result: tuple[Result, Ties] | None = None

    @property
    def seen(self) -> int:
        return self._count + self._sample.seen

    def feed(self, rows: Floats) -> None:
        self._result = None
        while len(rows):
            size = self._batch_size()
            taken, rows = rows[: size - self._count], rows[size - self._count :]
            self._waiting.append(taken.copy())
            self._count += len(taken)
            if self._count == size:
                self._learn(self._next_batch())

    def result(self) -> tuple[Result, Ties]:
        """The estimate from all rows so far, and their ties. Asking changes no later result."""
        if self._result is None:
            copy = deepcopy(self)
            self._result = copy._finish(copy._next_batch())
        return self._result

    def _next_batch(self) -> Floats:
        batch = np.concatenate(self._waiting or [self._sample.rows[:0]])
        self._waiting, self._count = [], 0
        self._sample.add(batch)
        return batch

    @abstractmethod
    def fit(self, rows: Floats) -> None:
        """Begin with a whole fit, which stays the result until more rows come."""

    @abstractmethod
    def _batch_size(self) -> int: ...

    @abstractmethod
    def _learn(self, batch: Floats) -> None: ...

    @abstractmethod
    def _finish(self, rest: Floats) -> tuple[Result, Ties]:
        """The result if the stream ends with these rows, which are fewer than a batch."""


class LawStream(Stream[RunState]):
    """The stream of a single law."""

    def __init__(
        self, fitter: LawFitter, rng: np.random.Generator, names: Sequence[str] | None
    ) -> None:
        super().__init__(fitter.model.dimension, int(deepcopy(rng).integers(2**63)), names)
        self.online, self._fitter, self._rng = fitter.online, fitter, rng
        self._begun: tuple[RunState, Ties] | None = None

    def fit(self, rows: Floats) -> None:
        ties = find_ties(as_samples(rows, self._names))
        samples = self._dithered(rows, ties) if self._fitter.needs_noise else rows
        state = finish(self._fitter.fit(samples, ties, self._rng))
        self._begun, self._result = (_reopened(unless_failed(state)), ties), (state, ties)
        self._sample.add(rows)

    def _batch_size(self) -> int:
        if self._begun:
            return self.online.batch_size(self._begun[0].seen, self._begun[0].iteration)
        return max(_HEAD, self.online.warm_size)

    def _dithered(self, rows: Floats, ties: Ties) -> Floats:
        return rows if self.online.model.gaussian else ties.dither(rows, self._rng)

    def _learn(self, batch: Floats) -> None:
        if self._begun:
            state, ties = self._begun
            self._begun = self.online.step(state, self._dithered(batch, ties)), ties
            return
        # A sorted stream may begin with a constant column. If that lasts, `result` says so.
        with suppress(InputError):
            ties = find_ties(as_samples(batch))
            self._begun = _reopened(last(self.online.run(self._dithered(batch, ties)))), ties

    @np.errstate(all="ignore")
    def _finish(self, rest: Floats) -> tuple[RunState, Ties]:
        if len(rest):
            self._learn(rest)
        model, sample = self.online.model, self._sample
        ties = find_ties(as_samples(sample.rows, self._names))
        rows = self._dithered(without_strays(sample.rows, model.family.key), ties)
        state = self._begun[0].settled(model, ALL_SEEN) if self._begun else None
        margin = sample.chance_gain(model.unknowns)
        if state and not state.failed:
            scores = Scores(model, state.estimate, rows)
            # The score statistic is about twice what a fit would gain, and costs far less.
            if not ties.masses and len(rows) * FULL(scores).squared_norm < margin:
                return state, ties
        method = self._fitter.method if self._fitter.method in ONLINE_METHODS else "auto"
        rival = finish(
            replace(self._fitter, method=method, shuffle=True).fit(rows, ties, self._rng)
        )
        if rival.failed or rival.ending is MATCHED:
            return rival, ties
        # The likeliest law for all the rows cannot be bettered.
        if state and not state.failed and not (sample.is_whole and method == "auto"):
            gain = len(rows) * (scores.cost - scores.at(rival.estimate).cost)
            if gain < margin:
                return state, ties
        rival = _reopened(rival)
        return (rival.settled(model, ALL_SEEN) if sample.is_whole else rival.ended(SAMPLED)), ties


def _reopened(state: RunState) -> RunState:
    return state if state.failed else replace(state, codes=np.zeros_like(state.codes))


class MixtureStream(Stream[MixtureResult]):
    """The first rows are fitted offline, and later ones by a stochastic method."""

    def __init__(
        self, settings: FitSettings, m: int, seed: int, names: Sequence[str] | None
    ) -> None:
        super().__init__(m, seed, names)
        self._settings, self._seed, self._rng = settings, seed, np.random.default_rng(seed)
        self._online: tuple[StochasticFit, Ties] | None = None
        self._events: tuple[str, ...] = ()

    def fit(self, rows: Floats) -> None:
        fitter = self._fitter(rows)
        found = finish(fitter.fit(self._settings))
        if len(rows) < MAX_KEPT_ROWS:
            self.feed(rows)
        else:
            self._sample.add(rows)
            if not fitter.ties.masses:
                self._go_online(found, fitter.ties, len(rows))
        self._result = found, fitter.ties

    def _fitter(self, rows: Floats) -> MixtureFitter:
        return MixtureFitter(as_samples(rows, self._names), self._seed, self._names)

    def _batch_size(self) -> int:
        return self._online[0].batch_size() if self._online else MAX_KEPT_ROWS

    def _go_online(self, found: MixtureResult, ties: Ties, seen: int) -> None:
        mixture, self._events = found.mixture, found.events
        # Steps go on as if these rows had been streamed, or they would undo the fit.
        state = MixtureState(mixture.parameters, mixture.model, seen // BATCH, seen)
        online = online_for_mixture(state, self._settings.method, self._settings.mode, growing=True)
        glance = self._sample.rows[:: MAX_KEPT_ROWS // 1000]
        self._online = StochasticFit(online, state, glance), ties

    def _learn(self, batch: Floats) -> None:
        if self._online:
            run, ties = self._online
            lone_gaussian = self._settings.k == 1 and self._settings.family == "gaussian"
            rows = batch if lone_gaussian else ties.dither(batch, self._rng)
            self._events += run.learn(rows).events
            return
        # A sorted stream may begin with a constant column. If that lasts, `result` says so.
        with suppress(InputError):
            if not (fitter := self._fitter(self._sample.rows)).ties.masses:
                self._go_online(finish(fitter.fit(self._settings)), fitter.ties, MAX_KEPT_ROWS)

    def _finish(self, rest: Floats) -> tuple[MixtureResult, Ties]:
        sample, family = self._sample, self._settings.family
        fitter = self._fitter(sample.rows)
        rival, ties = finish(fitter.fit(self._settings)), fitter.ties
        if ties.masses and not sample.is_whole:
            return replace(rival, events=(*rival.events, _MASSES)), ties
        if ties.masses or not self._online:
            return rival, ties
        run = self._online[0]
        # The rules' steps are sized for whole batches.
        if 2 * len(rest) >= run.batch_size():
            self._learn(rest)
        online = run.state.mixture
        rows = without_strays(fitter.rows, family)
        gain = rival.mixture.logpdf(rows).sum() - online.logpdf(rows).sum()
        if gain > sample.chance_gain(online.unknowns):
            return replace(rival, events=(*rival.events, SAMPLED.advice)), ties
        return MixtureResult(online, run.ending, self._events, run.state.iteration), ties
