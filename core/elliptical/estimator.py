"""The estimators of one elliptical distribution, behind scikit-learn's protocol."""

import warnings
from dataclasses import replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.directions import GRADIENTS
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.families import family_named
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.moments import moments
from raolab.core.elliptical.offline import fixed_point, offline_cig
from raolab.core.elliptical.online import Online, plain_sg
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import BUDGET_USED, Ending, State, last
from raolab.core.elliptical.stream import Stream
from raolab.core.elliptical.ties import dither_for

METHODS = ("auto", "moments", "fixed-point", "cig-offline", "cig-online", "sg")
_MODES = ("full", "cig")
# On many more rows than this, "auto" takes its start from a fit to this many.
_PILOT = 10_000
_FP_BUDGET = 30


class EllipticalEstimator(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """Fit an MGGD or a Student-t distribution.

    Parameters
    ----------
    family : "mggd" or "student-t"
    method : "auto", "moments", "fixed-point", "cig-offline", "cig-online" or "sg"
        "auto" reaches the maximum of the likelihood at any sample size. `partial_fit` is online
        CIG, unless the method is "sg".
    mode : "full", the exact natural gradient, or "cig", the published component-wise one
    loc, beta : known values, which are then not estimated. A Student-t's beta is its df.
    gain : a in online CIG's steps a/n
    shuffle : whether `fit` shuffles the rows for an online method
    random_state : for that shuffle, and for the noise that parts repeated values

    Attributes
    ----------
    distribution_ : the fitted `MGGD` or `StudentT`
    ending_ : why the run ended, with a `name` and `advice`
    n_iter_, n_samples_seen_ : iterations or batches, and rows
    """

    stream_: Stream

    def __init__(
        self,
        family: str = "mggd",
        *,
        method: str = "auto",
        mode: str = "full",
        loc: ArrayLike | None = None,
        beta: float | None = None,
        gain: float = 1.0,
        shuffle: bool = True,
        random_state: Seed = 0,
    ) -> None:
        self.family = family
        self.method = method
        self.mode = mode
        self.loc = loc
        self.beta = beta
        self.gain = gain
        self.shuffle = shuffle
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        if hasattr(self, "stream_"):
            del self.stream_
        samples = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        samples = as_samples(samples, getattr(self, "feature_names_in_", None))
        rng = np.random.default_rng(self.random_state)
        stream, dither = self._new_stream(rng), dither_for(samples)
        state = _sound(self._run(stream.online, dither(samples, rng), rng))
        if state.ending is BUDGET_USED:
            warnings.warn(BUDGET_USED.advice, ConvergenceWarning, stacklevel=2)
        stream.resume(state, dither)
        self.stream_ = stream
        return self

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Take more rows, which must come in random order. It goes on from an earlier `fit`."""
        first = not hasattr(self, "stream_")
        rows = validate_data(self, X, dtype=np.float64, reset=first)
        if first:
            self.stream_ = self._new_stream(np.random.default_rng(self.random_state))
        self.stream_.feed(rows)
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log density."""
        law = self.distribution_
        return law.logpdf(validate_data(self, X, dtype=np.float64, reset=False))

    def score(self, X: ArrayLike, y: None = None) -> float:
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Floats:
        return self.distribution_.rvs(n_samples, random_state)

    @property
    def distribution_(self) -> Elliptical:
        return self._stream.online.model.law(_sound(self._stream.state()).estimate)

    @property
    def ending_(self) -> Ending:
        return self._stream.state().ending

    @property
    def n_iter_(self) -> int:
        return self._stream.state().iteration

    @property
    def n_samples_seen_(self) -> int:
        return self._stream.seen

    @property
    def _stream(self) -> Stream:
        check_is_fitted(self, "stream_")
        return self.stream_

    def _new_stream(self, rng: np.random.Generator) -> Stream:
        for name, known in (("method", METHODS), ("mode", _MODES)):
            if (given := getattr(self, name)) not in known:
                raise ValueError(f"The {name} must be one of {', '.join(known)}, not {given!r}.")
        loc = None if self.loc is None else np.array(self.loc, dtype=np.float64, ndmin=1)
        model = Model(family_named(self.family), self.n_features_in_, loc, self.beta)
        online = Online(model, GRADIENTS[self.mode], gain=self.gain)
        names = getattr(self, "feature_names_in_", None)
        return Stream(plain_sg(model) if self.method == "sg" else online, rng, names)

    def _run(self, online: Online, samples: Floats, rng: np.random.Generator) -> State:
        model, n = online.model, len(samples)
        if self.method == "moments":
            return moments(model, samples)
        if self.method == "cig-offline":
            return last(offline_cig(model, samples, gradient=online.gradient))
        if self.method in ("cig-online", "sg"):
            if not self.shuffle:
                return last(online.run(samples))
            order = rng.permutation(n)
            return last(online.follow(lambda i, j: samples[order[i:j]], n))
        if self.method == "fixed-point":
            return last(fixed_point(model, samples))
        return _likeliest(model, samples, rng)


def _likeliest(model: Model, samples: Floats, rng: np.random.Generator) -> State:
    start = None
    if len(samples) > 5 * _PILOT:
        pilot = _likeliest(model, samples[rng.choice(len(samples), _PILOT, replace=False)], rng)
        start = None if pilot.failed else pilot.estimate
    state = last(fixed_point(model, samples, start, budget=_FP_BUDGET))
    if state.ending is not BUDGET_USED:
        return state
    # FP can circle for ever on a few rows with light tails; a line search cannot.
    state = last(offline_cig(model, samples, state.estimate))
    return replace(state, iteration=_FP_BUDGET + state.iteration)


def _sound(state: State) -> State:
    if state.failed:
        raise ValueError(f"The fit failed ({state.ending.name}). {state.ending.advice}")
    return state
