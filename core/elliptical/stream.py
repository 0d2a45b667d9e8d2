"""An online estimator fed in chunks of any size, in constant memory."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import ALL_SEEN, State, last
from raolab.core.elliptical.ties import Dither, dither_for

# Enough rows to tell whether values repeat.
_HEAD = 1000


class Stream:
    """Rows wait until they fill a batch, so the chunks' sizes have no effect on the estimate."""

    def __init__(
        self, online: Online, rng: np.random.Generator, names: Sequence[str] | None = None
    ) -> None:
        self.online, self._rng, self._names = online, rng, names
        self._begun: tuple[State, Dither] | None = None
        self._waiting, self._count = np.empty((0, online.model.dimension)), 0
        self._current: State | None = None

    def resume(self, state: State, dither: Dither) -> None:
        """Go on from a finished fit, which stays the answer until more rows come."""
        self._begun, self._current = (_reopened(state), dither), state

    @property
    def seen(self) -> int:
        return self._count + (self._begun[0].seen if self._begun else 0)

    def feed(self, rows: Floats) -> None:
        self._current = None
        while len(rows):
            size = self._batch_size()
            if len(self._waiting) != size:
                self._waiting = np.empty((size, rows.shape[1]))
            taken, rows = rows[: size - self._count], rows[size - self._count :]
            self._waiting[self._count : self._count + len(taken)] = taken
            if self._count + len(taken) < size:
                self._count += len(taken)
            else:
                self._begun, self._count = self._after(self._waiting, self._rng), 0

    def state(self) -> State:
        """The estimate from all rows so far. Asking does not change what comes later."""
        if self._current is None:
            if self._begun and not self._count:
                state = self._begun[0]
            else:
                state, _ = self._after(self._waiting[: self._count], deepcopy(self._rng))
            self._current = state.settled(self.online.model, ALL_SEEN)
        return self._current

    def _batch_size(self) -> int:
        if self._begun:
            return self.online.batch_size(self._begun[0].seen)
        return max(_HEAD, self.online.warm_size)

    def _after(self, batch: Floats, rng: np.random.Generator) -> tuple[State, Dither]:
        if self._begun:
            state, dither = self._begun
            return self.online.step(state, dither(batch, rng)), dither
        dither = dither_for(as_samples(batch, self._names))
        return _reopened(last(self.online.run(dither(batch, rng)))), dither


def _reopened(state: State) -> State:
    return state if state.failed else replace(state, codes=np.zeros_like(state.codes))
