"""Online estimation from chunks of any size and rows in any order, in constant memory."""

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
from raolab.core.elliptical.methods import ONLINE_METHODS, fit_law, needs_noise, unless_failed
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import as_samples, without_strays
from raolab.core.elliptical.states import ALL_SEEN, MATCHED, SAMPLED, RunState, last
from raolab.core.elliptical.ties import Ties, find_ties
from raolab.core.errors import InputError
from raolab.core.steps import finish

MAX_KEPT_ROWS = 10_000
_LEVEL = 1e-4
# Enough rows to tell whether values repeat.
_HEAD = 1000

Result = TypeVar("Result")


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
        self,
        online: Online,
        method: str,
        shuffle: bool,
        rng: np.random.Generator,
        names: Sequence[str] | None,
    ) -> None:
        super().__init__(online.model.dimension, int(deepcopy(rng).integers(2**63)), names)
        self.online, self._method, self._shuffle, self._rng = online, method, shuffle, rng
        self._begun: tuple[RunState, Ties] | None = None

    def fit(self, rows: Floats) -> None:
        ties = find_ties(as_samples(rows, self._names))
        samples = self._dithered(rows, ties, self._method)
        state = finish(fit_law(self.online, self._method, samples, ties, self._rng, self._shuffle))
        self._begun, self._result = (_reopened(unless_failed(state)), ties), (state, ties)
        self._sample.add(rows)

    def _batch_size(self) -> int:
        if self._begun:
            return self.online.batch_size(self._begun[0].seen, self._begun[0].iteration)
        return max(_HEAD, self.online.warm_size)

    def _dithered(self, rows: Floats, ties: Ties, method: str = "auto") -> Floats:
        return ties.dither(rows, self._rng) if needs_noise(self.online.model, method) else rows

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
        method = self._method if self._method in ONLINE_METHODS else "auto"
        rival = finish(fit_law(self.online, method, rows, ties, self._rng))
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
