"""Mixtures of elliptical distributions, behind scikit-learn's protocol."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.mixtures.fitting import HELD, Mixture
from raolab.core.elliptical.mixtures.solving import Plan
from raolab.core.elliptical.mixtures.strata import Outcome
from raolab.core.elliptical.mixtures.stream import MixtureStream
from raolab.core.elliptical.states import BUDGET_USED, Ending
from raolab.core.elliptical.ties import PointMass


class EllipticalMixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """Fit a mixture of MGGD, Student-t or Gaussian distributions.

    Parameters
    ----------
    n_components : K, which counts the components on point masses too
    family : "mggd", "student-t" or "gaussian"
    method : "auto", "em", "sg", "cig-ds", "cig-ob" or "cig-as"
        "auto" is EM up to 20,000 rows, with a prior against an MGGD's very light tails, and
        CIG-DS beyond. With "auto" and "em", `partial_fit` goes on by CIG-DS.
    mode : "full", the exact natural gradient, or "cig", the published component-wise one
    start : "auto", "trimmed", "kmeans" or "random"
        "auto" is the trimmed start; for the method "auto", the best of three short pilot fits.
    passes : over the rows, for a stochastic method. By default there are more for fewer rows.
    random_state : for the start, the shuffle, `sample`, and the noise that parts rounded values

    Attributes
    ----------
    mixture_, weights_, components_, means_ : the fit; `means_` are the components' locations
    ending_ : why the run ended, with a `name` and `advice`
    events_ : what was done about lost components, repeated values and stray rows
    point_masses_ : each with `column`, `value` and `share`; its component has no spread there
    converged_, n_iter_, n_samples_seen_
    """

    stream_: MixtureStream

    def __init__(
        self,
        n_components: int = 1,
        family: str = "mggd",
        *,
        method: str = "auto",
        mode: str = "full",
        start: str = "auto",
        passes: float | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.family = family
        self.method = method
        self.mode = mode
        self.start = start
        self.passes = passes
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        if hasattr(self, "stream_"):
            del self.stream_
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        stream = self._new_stream()
        stream.fit(rows)
        self.stream_ = stream
        if not self.converged_:
            warnings.warn(self.ending_.advice, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Take more rows, in any order. It goes on from an earlier `fit`."""
        first = not hasattr(self, "stream_")
        rows = validate_data(self, X, dtype=np.float64, reset=first)
        if first:
            self.stream_ = self._new_stream()
        self.stream_.feed(rows)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None) -> Indices:
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Indices:
        return np.asarray(self.mixture_.log_joint(self._rows(X)).argmax(1))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.mixture_.responsibilities(self._rows(X))

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log density."""
        return self.mixture_.logpdf(self._rows(X))

    def score(self, X: ArrayLike, y: None = None) -> float:
        return float(self.score_samples(X).mean())

    def bic(self, X: ArrayLike) -> float:
        return self.mixture_.bic(self._rows(X))

    def aic(self, X: ArrayLike) -> float:
        return float(2 * (self.mixture_.unknowns - self.score_samples(X).sum()))

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        """Rows, and the component of each."""
        return self.mixture_.draw(n_samples, self.random_state)

    @property
    def mixture_(self) -> Mixture:
        return self._outcome.mixture

    @property
    def weights_(self) -> Floats:
        return self.mixture_.weights

    @property
    def components_(self) -> tuple[Elliptical, ...]:
        return self.mixture_.components

    @property
    def means_(self) -> Floats:
        return self.mixture_.centres

    @property
    def ending_(self) -> Ending:
        return self._outcome.ending

    @property
    def events_(self) -> tuple[str, ...]:
        return self._outcome.events

    @property
    def point_masses_(self) -> tuple[PointMass, ...]:
        check_is_fitted(self, "stream_")
        return self.stream_.result()[1].masses

    @property
    def converged_(self) -> bool:
        return self.ending_ not in (BUDGET_USED, HELD)

    @property
    def n_iter_(self) -> int:
        return self._outcome.iterations

    @property
    def n_samples_seen_(self) -> int:
        check_is_fitted(self, "stream_")
        return self.stream_.seen

    @property
    def _outcome(self) -> Outcome:
        check_is_fitted(self, "stream_")
        return self.stream_.result()[0]

    def _rows(self, X: ArrayLike) -> Floats:
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))

    def _new_stream(self) -> MixtureStream:
        plan = Plan(self.n_components, self.family, self.method, self.mode, self.start, self.passes)
        seed = int(np.random.default_rng(self.random_state).integers(2**63))
        names = getattr(self, "feature_names_in_", None)
        return MixtureStream(plan, self.n_features_in_, seed, names)
