"""A mixture learnt from chunks of any size, in constant memory."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.algorithms import (
    MixtureState,
    StochasticFit,
    online_for_mixture,
)
from raolab.core.elliptical.mixtures.fitting import FitSettings, MixtureFitter, MixtureResult
from raolab.core.elliptical.starts import as_samples, without_strays
from raolab.core.elliptical.states import SAMPLED
from raolab.core.elliptical.step_rules import BATCH
from raolab.core.elliptical.stream import MAX_KEPT_ROWS, Stream
from raolab.core.elliptical.ties import Ties
from raolab.core.errors import InputError
from raolab.core.steps import finish

_MASSES = f"Rows with a point mass are fitted by a random {MAX_KEPT_ROWS:,} of the stream."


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
        state = MixtureState(
            mixture.parameters, mixture.model, mixture.gaussian, seen // BATCH, seen
        )
        online = online_for_mixture(state, self._settings.method, self._settings.mode, growing=True)
        self._online = (
            StochasticFit(online, state, self._sample.rows[:: MAX_KEPT_ROWS // 1000]),
            ties,
        )

    def _learn(self, batch: Floats) -> None:
        if self._online:
            run, ties = self._online
            lone_gaussian = self._settings.k == 1 and self._settings.family == "gaussian"
            self._events += run.learn(
                batch if lone_gaussian else ties.dither(batch, self._rng)
            ).events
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
