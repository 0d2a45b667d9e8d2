"""An online estimator fed in chunks of any size and rows in any order, in constant memory."""

from collections.abc import Sequence
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import FULL
from raolab.core.elliptical.methods import ONLINE_METHODS, fit_law, needs_noise
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.reservoir import Reservoir
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.starts import as_samples, without_strays
from raolab.core.elliptical.states import ALL_SEEN, MATCHED, SAMPLED, State, last
from raolab.core.elliptical.ties import Ties, find_ties
from raolab.core.errors import InputError

# Enough rows to tell whether values repeat.
_HEAD = 1000


class Stream:
    """Rows wait until they fill a batch, so the chunks' sizes have no effect on the estimate.

    Decreasing steps cannot follow a sorted stream. So a uniform sample of all rows is kept too,
    and a fit to it replaces an online estimate that it clearly beats.
    """

    def __init__(
        self,
        online: Online,
        method: str,
        rng: np.random.Generator,
        names: Sequence[str] | None = None,
    ) -> None:
        self.online, self._rng, self._names = online, rng, names
        self._method = method if method in ONLINE_METHODS else "auto"
        self._begun: tuple[State, Ties] | None = None
        self._waiting, self._count = np.empty((0, online.model.dimension)), 0
        self._sample = Reservoir(online.model.dimension, int(deepcopy(rng).integers(2**63)))
        self._current: tuple[State, Ties] | None = None

    def fit(self, rows: Floats, method: str, shuffle: bool) -> None:
        """Begin with a whole fit, which stays the answer until more rows come."""
        ties = find_ties(rows)
        state = fit_law(
            self.online, method, self._dithered(rows, ties, method), ties, self._rng, shuffle
        )
        self._begun, self._current = (_reopened(state), ties), (state, ties)
        self._sample.add(rows)

    @property
    def seen(self) -> int:
        return self._count + self._sample.seen

    def feed(self, rows: Floats) -> None:
        self._current = None
        while len(rows):
            size = self._batch_size()
            if len(self._waiting) != size:
                self._waiting = np.empty((size, rows.shape[1]))
            taken, rows = rows[: size - self._count], rows[size - self._count :]
            self._waiting[self._count : self._count + len(taken)] = taken
            self._count += len(taken)
            if self._count == size:
                self._take_waiting()

    def result(self) -> tuple[State, Ties]:
        """The estimate from all rows so far, and their ties. Asking changes nothing later."""
        if self._current is None:
            self._current = deepcopy(self)._finish()
        return self._current

    def _batch_size(self) -> int:
        if self._begun:
            return self.online.batch_size(self._begun[0].seen)
        return max(_HEAD, self.online.warm_size)

    def _dithered(self, rows: Floats, ties: Ties, method: str = "auto") -> Floats:
        return ties.dither(rows, self._rng) if needs_noise(self.online.model, method) else rows

    def _take_waiting(self) -> None:
        batch, self._count = self._waiting[: self._count], 0
        self._sample.add(batch)
        if self._begun:
            state, ties = self._begun
            self._begun = self.online.step(state, self._dithered(batch, ties)), ties
            return
        # A sorted stream may begin with a constant column. If that lasts, `result` says so.
        with suppress(InputError):
            ties = find_ties(as_samples(batch))
            self._begun = _reopened(last(self.online.run(self._dithered(batch, ties)))), ties

    @np.errstate(all="ignore")
    def _finish(self) -> tuple[State, Ties]:
        if self._count:
            self._take_waiting()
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
        rival = fit_law(self.online, self._method, rows, ties, self._rng)
        if rival.failed or rival.ending is MATCHED:
            return rival, ties
        # The likeliest law for all the rows cannot be bettered.
        if state and not state.failed and not (sample.is_whole and self._method == "auto"):
            gain = len(rows) * (scores.cost - scores.at(rival.estimate).cost)
            if gain < margin:
                return state, ties
        rival = _reopened(rival)
        return (rival.settled(model, ALL_SEEN) if sample.is_whole else rival.ended(SAMPLED)), ties


def _reopened(state: State) -> State:
    return state if state.failed else replace(state, codes=np.zeros_like(state.codes))
