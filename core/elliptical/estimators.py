"""The estimators of one elliptical law and of mixtures, behind scikit-learn's protocol."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted, validate_data

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.families import family_named
from raolab.core.elliptical.methods import LawFitter, unless_failed
from raolab.core.elliptical.mixtures.algorithms import HELD
from raolab.core.elliptical.mixtures.fitting import FitSettings
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.states import BUDGET_USED, Termination
from raolab.core.elliptical.stream import LawStream, MixtureStream, Stream
from raolab.core.elliptical.ties import PointMass, Ties


class _StreamEstimator(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """What the two estimators share. Each supplies its stream and its fitted density."""

    stream_: Stream[Any]

    def fit(self, X: ArrayLike, y: None = None) -> Self:
        """Fit the rows X, of shape (n, m), and forget any earlier ones."""
        if hasattr(self, "stream_"):
            del self.stream_
        rows = validate_data(self, X, dtype=np.float64, ensure_min_samples=2)
        stream = self._new_stream(getattr(self, "feature_names_in_", None))
        stream.fit(rows)
        self.stream_ = stream
        if self.ending_ in (BUDGET_USED, HELD):
            warnings.warn(self.ending_.advice, ConvergenceWarning, stacklevel=2)
        return self

    def partial_fit(self, X: ArrayLike, y: None = None) -> Self:
        """Take more rows, in any order. It goes on from an earlier `fit`.

        It holds at most 30,000 rows, and the sizes of the chunks do not change the estimate.
        """
        first = not hasattr(self, "stream_")
        rows = validate_data(self, X, dtype=np.float64, reset=first)
        if first:
            self.stream_ = self._new_stream(getattr(self, "feature_names_in_", None))
        self.stream_.feed(rows)
        return self

    def score_samples(self, X: ArrayLike) -> Floats:
        """Each row's log density."""
        return np.asarray(self._density().logpdf(self._rows(X)))

    def score(self, X: ArrayLike, y: None = None) -> float:
        """The mean log density of the rows."""
        return float(self.score_samples(X).mean())

    @property
    def ending_(self) -> Termination:
        ending: Termination = self._result()[0].ending
        return ending

    @property
    def n_iter_(self) -> int:
        return int(self._result()[0].iteration)

    @property
    def n_samples_seen_(self) -> int:
        check_is_fitted(self, "stream_")
        return self.stream_.seen

    @property
    def point_masses_(self) -> tuple[PointMass, ...]:
        return self._result()[1].masses

    def _result(self) -> tuple[Any, Ties]:
        check_is_fitted(self, "stream_")
        return self.stream_.result()

    def _rows(self, X: ArrayLike) -> Floats:
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))


class EllipticalEstimator(_StreamEstimator):
    """Fit an MGGD or a Student-t distribution. It is a scikit-learn density estimator.

    Parameters
    ----------
    family : {"mggd", "student-t"}
    method : {"auto", "moments", "fixed-point", "cig-offline", "cig-online", "sg"} or "cig-<rule>"
        "auto" reaches the maximum of the likelihood at any sample size. "cig-<rule>" is online CIG
        with another step rule. CIG is the component-wise information gradient. With an offline
        method, `partial_fit` is online CIG.
    mode : {"full", "cig"}
        Our exact natural gradient, or the published component-wise one.
    loc, beta : array of shape (m,) and float, optional
        Known values, which are then not estimated. A Student-t's beta is its df.
    gain : float, optional
        The step rule's setting. By default it is the rule's own: a = 1 in the steps a/n.
    shuffle : bool
        Whether `fit` shuffles the rows for an online method.
    random_state : int, Generator or None
        For that shuffle, and for the noise that is added to rounded values.

    Attributes
    ----------
    distribution_ : MGGD or StudentT
        A run that diverged or collapsed raises a `ValueError` instead.
    ending_ : Termination
        Why the run ended, with a `name` and `advice`.
    point_masses_ : tuple of PointMass
        Values that a column holds far too often, each with `column`, `value` and `share`.
    n_iter_, n_samples_seen_ : int

    References
    ----------
    Zhou, Said and Berthoumieu (2020), for the component-wise information gradient (CIG).

    Examples
    --------
    >>> rows = np.random.default_rng(0).standard_t(3, (5000, 1))
    >>> round(EllipticalEstimator("student-t").fit(rows).distribution_.df)
    3
    """

    stream_: LawStream

    def __init__(
        self,
        family: str = "mggd",
        *,
        method: str = "auto",
        mode: str = "full",
        loc: ArrayLike | None = None,
        beta: float | None = None,
        gain: float | None = None,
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

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> Floats:
        return self.distribution_.rvs(n_samples, random_state)

    @property
    def distribution_(self) -> Elliptical:
        return self._density()

    def _density(self) -> Elliptical:
        state = unless_failed(self._result()[0])
        return self.stream_.online.model.law(state.estimate)

    def _new_stream(self, names: Sequence[str] | None) -> LawStream:
        loc = None if self.loc is None else np.array(self.loc, dtype=np.float64, ndmin=1)
        model = Model(family_named(self.family), self.n_features_in_, loc, self.beta)
        fitter = LawFitter(model, self.method, self.mode, self.gain, self.shuffle)
        return LawStream(fitter, np.random.default_rng(self.random_state), names)


class EllipticalMixture(_StreamEstimator):
    """Fit a mixture of MGGD, Student-t or Gaussian distributions.

    It has the methods of scikit-learn's `GaussianMixture`, and `partial_fit`, which holds fewer
    than 20,000 rows.

    Parameters
    ----------
    n_components : int
        K, which counts the components on point masses too.
    family : {"mggd", "student-t", "gaussian"}
    method : {"auto", "em", "sg", "cig-ds", "cig-ob", "cig-as"} or "cig-<rule>"
        "auto" is EM up to 20,000 rows, with a prior against an MGGD's very light tails, and
        CIG-DS beyond. With "auto" and "em", `partial_fit` goes on by CIG-DS.
    mode : {"full", "cig"}
        As for `EllipticalEstimator`.
    start : {"auto", "trimmed", "kmeans", "random"}
        "auto" is the trimmed start. With the method "auto", it is the best of three pilot fits.
    passes : float, optional
        How often a stochastic method reads the rows. By default, fewer rows get more passes.
    random_state : int, Generator or None
        For the start, the shuffle, `sample`, and the noise that is added to rounded values.

    Attributes
    ----------
    mixture_, weights_, components_, means_
        The fit. `means_`, of shape (K, m), are the components' locations.
    events_ : tuple of str
        What was done about lost components, repeated values and stray rows.
    converged_ : bool
        `fit` warns if it ran out of iterations or holds a lost component.
    ending_, point_masses_, n_iter_, n_samples_seen_
        As for `EllipticalEstimator`. A point mass's component has a scatter of 0 in its column.

    References
    ----------
    Zhou (2021), for the five estimators.

    Examples
    --------
    >>> rows = np.random.default_rng(0).normal(np.repeat([[0], [9]], [300, 100], axis=0))
    >>> round(float(EllipticalMixture(2).fit(rows).weights_.max()), 2)
    0.75
    """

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

    def fit_predict(self, X: ArrayLike, y: None = None) -> Indices:
        return self.fit(X).predict(X)

    def predict(self, X: ArrayLike) -> Indices:
        return np.asarray(self.mixture_.log_joint(self._rows(X)).argmax(1))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return self.mixture_.responsibilities(self._rows(X))

    def bic(self, X: ArrayLike) -> float:
        return self.mixture_.bic(self._rows(X))

    def aic(self, X: ArrayLike) -> float:
        return float(2 * (self.mixture_.unknowns - self.score_samples(X).sum()))

    def sample(self, n_samples: int = 1) -> tuple[Floats, Indices]:
        """Rows, and the component of each."""
        return self.mixture_.draw(n_samples, self.random_state)

    @property
    def mixture_(self) -> Mixture:
        return self._density()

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
    def events_(self) -> tuple[str, ...]:
        return tuple(self._result()[0].events)

    @property
    def converged_(self) -> bool:
        return self.ending_ not in (BUDGET_USED, HELD)

    def _density(self) -> Mixture:
        mixture: Mixture = self._result()[0].mixture
        return mixture

    def _new_stream(self, names: Sequence[str] | None) -> MixtureStream:
        settings = FitSettings(
            self.n_components, self.family, self.method, self.mode, self.start, self.passes
        )
        seed = int(np.random.default_rng(self.random_state).integers(2**63))
        return MixtureStream(settings, self.n_features_in_, seed, names)
