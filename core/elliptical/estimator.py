"""The estimators of one elliptical distribution, behind scikit-learn's protocol."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from raolab.core.arrays import Floats, Seed
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.families import family_named
from raolab.core.elliptical.methods import online_for, unless_failed
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.starts import as_samples
from raolab.core.elliptical.states import BUDGET_USED, Ending, State
from raolab.core.elliptical.stream import Stream
from raolab.core.elliptical.ties import PointMass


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
    random_state : for that shuffle, and for the noise that parts rounded values

    Attributes
    ----------
    distribution_ : the fitted `MGGD` or `StudentT`
    ending_ : why the run ended, with a `name` and `advice`
    point_masses_ : values that a column holds far too often, each with `column`, `value`, `share`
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
        stream = self._new_stream()
        stream.fit(samples, self.method, self.shuffle)
        if unless_failed(stream.result()[0]).ending is BUDGET_USED:
            warnings.warn(BUDGET_USED.advice, ConvergenceWarning, stacklevel=2)
        self.stream_ = stream
        return self

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Take more rows, in any order. It goes on from an earlier `fit`."""
        first = not hasattr(self, "stream_")
        rows = validate_data(self, X, dtype=np.float64, reset=first)
        if first:
            self.stream_ = self._new_stream()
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
        return self._stream.online.model.law(unless_failed(self._state).estimate)

    @property
    def ending_(self) -> Ending:
        return self._state.ending

    @property
    def n_iter_(self) -> int:
        return self._state.iteration

    @property
    def n_samples_seen_(self) -> int:
        return self._stream.seen

    @property
    def point_masses_(self) -> tuple[PointMass, ...]:
        return self._stream.result()[1].masses

    @property
    def _state(self) -> State:
        return self._stream.result()[0]

    @property
    def _stream(self) -> Stream:
        check_is_fitted(self, "stream_")
        return self.stream_

    def _new_stream(self) -> Stream:
        loc = None if self.loc is None else np.array(self.loc, dtype=np.float64, ndmin=1)
        model = Model(family_named(self.family), self.n_features_in_, loc, self.beta)
        online = online_for(model, self.method, self.mode, self.gain)
        rng = np.random.default_rng(self.random_state)
        return Stream(online, self.method, rng, getattr(self, "feature_names_in_", None))
