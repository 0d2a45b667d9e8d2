"""The rule `auto` as a scikit-learn classifier, whose every example is a whole population."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d
from tqdm import tqdm

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.io.frames import as_samples
from raolab.core.populations.blend import Blend
from raolab.core.populations.calibration import class_priors
from raolab.core.steps import Result, Steps, finish


class DistributionClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify populations by their whole distributions: level, spread, shape and correlation.

    This scikit-learn classifier is the rule `auto`. It blends classifiers that each see the
    populations on another manifold. The order of a population's rows does not matter.

    X is a sequence of populations, each an array or DataFrame of rows × bands. They may differ
    in size. NaN is a missing value, and a DataFrame's columns of text are categories.

    Parameters
    ----------
    priors : "frequency", "equal" or a probability for each class
    match_sizes : bool
        Where the classes' populations differ in size, thin them to like sizes, so that n cannot
        stand in for the class. Turn it off only if new populations will be sized in the same way.
    verbose : bool
        Show a progress bar.

    Attributes
    ----------
    classes_ : the labels, sorted
    channel_names_ : list or None
        The columns of the populations, if they were DataFrames.
    weights_ : dict
        Each part's share in the decisions.
    thinned_to_ : int or None
        The most rows that a population is read by, if the sizes were matched.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = [*rng.normal(1, 1, (20, 200)), *rng.exponential(1, (20, 200))]
    >>> model = DistributionClassifier().fit(X, ["normal"] * 20 + ["skewed"] * 20)
    >>> model.predict([rng.exponential(1, 200)]).tolist()
    ['skewed']
    """

    def __init__(
        self,
        *,
        priors: str | ArrayLike = "frequency",
        match_sizes: bool = True,
        verbose: bool = False,
    ) -> None:
        self.priors = priors
        self.match_sizes = match_sizes
        self.verbose = verbose

    def fit(self, X: Sequence[ArrayLike], y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Give related populations, such as one recording's windows, the same value in `groups`."""
        samples, names = as_samples(X)
        y = column_or_1d(y, warn=True)
        check_consistent_length(samples.lengths, y, groups)
        check_classification_targets(y)
        classes, labels = np.unique(y, return_inverse=True)
        if len(classes) < 2:
            raise InputError("y holds only one class, and a classifier needs at least two.")
        priors = class_priors(self.priors, np.bincount(labels))
        units = None if groups is None else pd.factorize(np.ravel(groups), use_na_sentinel=False)[0]
        self.model_ = self._run(Blend.fit(samples, labels, priors, units, self.match_sizes))
        self.classes_, self.class_prior_ = classes, priors
        self.weights_, self.thinned_to_ = self.model_.weights, self.model_.thinned_to
        self.n_features_in_ = len(samples.channels)
        self.channel_names_, self._categorical = names, set(samples.categories)
        return self

    def predict_log_proba(self, X: Sequence[ArrayLike]) -> Floats:
        check_is_fitted(self, "model_")
        samples, _ = as_samples(X, self.channel_names_, self._categorical)
        if len(samples.channels) != self.n_features_in_:
            raise InputError(
                f"These populations have {len(samples.channels)} channel(s), "
                f"but the fit had {self.n_features_in_}."
            )
        return self._run(self.model_.log_posteriors(samples))

    def predict_proba(self, X: Sequence[ArrayLike]) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def predict(self, X: Sequence[ArrayLike]) -> NDArray[Any]:
        best = self.predict_log_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def _run(self, steps: Steps[Result]) -> Result:
        if not self.verbose:
            return finish(steps)
        with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
            result = finish(steps, lambda share: bar.update(int(100 * (share or 0)) - bar.n))
            bar.update(100 - bar.n)
        return result

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        inputs = replace(tags.input_tags, two_d_array=False, three_d_array=True, allow_nan=True)
        return replace(tags, input_tags=inputs)
