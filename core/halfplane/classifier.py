"""The scikit-learn face of the decision rules."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.halfplane.geometry import as_points
from raolab.core.halfplane.rules import fit_rule
from raolab.core.halfplane.rules.shrinkage import Shrinkage

_LAYOUTS = ("mean,sd", "mean,sd,n")


class PopulationClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify normal populations by their means and standard deviations.

    Parameters
    ----------
    rule : "riemannian", "nearest", "conjugate", "euclidean", "anisotropic", "mixture" or "joint"
    columns : "mean,sd" or "mean,sd,n"
        What X repeats for each band. The standard deviation has divisor n. The Riemannian
        rule uses n to tell the sampling noise of small populations from a class's spread.
    shrinkage : "auto" or a number
        How many imaginary populations with the pooled spread join each class. 0 is plain
        maximum likelihood, as published.
    priors : "equal", "frequency" or one probability a class

    Attributes
    ----------
    classes_ : the labels, sorted
    centres_ : array of shape (classes, bands, 2)
    borrowed_ : for each class and band, whether it had no spread and took the pooled one
    model_ : the fitted rule, with its own parameters
    """

    def __init__(
        self,
        rule: str = "riemannian",
        *,
        columns: str = "mean,sd",
        shrinkage: Shrinkage = "auto",
        priors: str | ArrayLike = "equal",
    ) -> None:
        self.rule = rule
        self.columns = columns
        self.shrinkage = shrinkage
        self.priors = priors

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        table, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, labels = np.unique(y, return_inverse=True)
        self.class_prior_ = self._class_prior(np.bincount(labels))
        points, sizes = self._populations(table)
        self.model_ = fit_rule(self.rule, points, labels, self.shrinkage, sizes)
        self.centres_ = self.model_.centres
        self.borrowed_ = self.model_.borrowed
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        return np.asarray(log_softmax(self._scores(X), axis=1))

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def _scores(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "model_")
        points, sizes = self._populations(validate_data(self, X, dtype=np.float64, reset=False))
        return self.model_.scores(points, sizes) + np.log(self.class_prior_)

    def _populations(self, table: Floats) -> tuple[Floats, Floats | None]:
        if self.columns not in _LAYOUTS:
            raise InputError(f"columns must be one of {_LAYOUTS}, not {self.columns!r}.")
        width = len(self.columns.split(","))
        if table.shape[1] % width:
            raise InputError(
                f"X must repeat the columns {self.columns} for each band, "
                f"but it has {table.shape[1]} feature(s)."
            )
        bands = table.reshape(len(table), -1, width)
        sizes = bands[..., 2] if width == 3 else None
        if sizes is not None and sizes.min() <= 1:
            raise InputError(f"A population's n must be above 1, but one is {sizes.min():g}.")
        return as_points(bands[..., :2]), sizes

    def _class_prior(self, counts: NDArray[np.intp]) -> Floats:
        named = {"equal": np.ones(len(counts)), "frequency": counts}
        given = named.get(self.priors, ()) if isinstance(self.priors, str) else self.priors
        weights = np.asarray(given)
        one_a_class = weights.shape == counts.shape and np.issubdtype(weights.dtype, np.number)
        if not one_a_class or not (np.isfinite(weights) & (weights > 0)).all():
            raise InputError(
                f"priors must be 'equal', 'frequency' or {len(counts)} positive numbers, "
                f"not {self.priors!r}."
            )
        return np.asarray(weights / weights.sum(), dtype=np.float64)
