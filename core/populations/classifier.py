"""The decision rules as a scikit-learn classifier."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import as_points
from raolab.core.populations.calibration import calibrate, class_priors
from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.summaries import Layout, layout_by_name, roles_of
from raolab.core.steps import finish


class PopulationClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Classify normal populations by their means and standard deviations.

    It is a scikit-learn classifier. Like `DistributionClassifier` and `TableModel`, it can be
    pickled for the same version of raolab.

    Parameters
    ----------
    rule : "riemannian", "nearest", "conjugate", "euclidean", "anisotropic", "mixture" or "joint"
    columns : "mean,sd" or "mean,sd,n"
        What X repeats for each band, unless its columns have names such as `x_mean`, `x_sd` and
        `x_n`, which then decide. The standard deviation has divisor n. The Riemannian rule uses n
        to tell the sampling noise of small populations from a class's spread. It takes the rows as
        independent, so give an effective n for a time series.
    shrinkage : "auto" or a number
        How many imaginary populations with the pooled spread join each class. 0 is plain
        maximum likelihood, as published.
    priors : "equal", "frequency" or a probability for each class

    Attributes
    ----------
    classes_ : the labels, sorted
    centres_ : array of shape (classes, bands, 2)
    borrowed_ : array of shape (classes, bands)
        Whether the class had no spread in that band, and took the pooled one.
    model_ : the fitted rule
        `model_.parameters(k, band)` gives one class's parameters by name, and `model_.band(band)`
        is the rule in one band alone. It also holds them as arrays: `gammas` (riemannian, nearest);
        `kappas`, `alphas` and `betas` (conjugate); `scales` (euclidean); `dispersions`
        (anisotropic); `owners`, `weights`, `component_centres` and `gammas` (mixture); `scatters`
        (joint).
    calibration_ : the `temperature` and `doubt` that turn the rule's scores into probabilities

    References
    ----------
    Said, Bombrun and Berthoumieu, "New Riemannian Priors on the Univariate Normal Model",
    Entropy 16(7), 2014.

    Examples
    --------
    >>> X = [[0.0, 1.0], [0.2, 1.1], [0.1, 3.0], [0.3, 3.4]]
    >>> model = PopulationClassifier().fit(X, ["steady", "steady", "worn", "worn"])
    >>> model.predict([[0.0, 2.8]]).tolist()
    ['worn']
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
        self.class_prior_ = class_priors(self.priors, np.bincount(labels))
        self._roles = roles_of(self.columns)
        self._layout = self._named_layout(X)
        if self._layout:
            if _width(self._layout) < len(self._roles):
                raise InputError("columns is 'mean,sd,n', but X names only means and sds.")
            self._roles = ["mean", "sd", "n"][: _width(self._layout)]
        elif self.columns == "mean,sd":
            _check_for_sizes(table)
        points, sizes = self._populations(_in_order(table, self._layout))
        self.model_ = self._fit_rule(points, labels, sizes)
        self.calibration_ = finish(
            calibrate(self._fit_rule, points, labels, self.class_prior_, sizes)
        )
        self.centres_ = self.model_.centres
        self.borrowed_ = self.model_.borrowed
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        scores = self._scores(X)
        return self.calibration_.log_posteriors(scores)

    def predict_proba(self, X: ArrayLike) -> Floats:
        return np.exp(self.predict_log_proba(X))

    def points(self, X: ArrayLike) -> Floats:
        """X as the classifier reads it: (mean, sd) pairs of shape (populations, bands, 2)."""
        return self._read(X)[0]

    def _fit_rule(self, points: Floats, labels: Indices, sizes: Floats | None) -> Rule:
        return fit_rule(self.rule, points, labels, self.shrinkage, sizes)

    def _scores(self, X: ArrayLike) -> Floats:
        points, sizes = self._read(X)
        return self.model_.scores(points, sizes) + np.log(self.class_prior_)

    def _read(self, X: ArrayLike) -> tuple[Floats, Floats | None]:
        """Columns without names are taken to stand as they did in the fit."""
        check_is_fitted(self, "model_")
        table = validate_data(self, X, dtype=np.float64, reset=False)
        layout = self._named_layout(X)
        if layout and self._layout:
            if layout.keys() != self._layout.keys():
                raise InputError(
                    f"X has the bands {list(layout)}, but the fit had {list(self._layout)}."
                )
            layout = {band: layout[band] for band in self._layout}
        if layout and _width(layout) != len(self._roles):
            raise InputError(
                f"The fit had the columns {','.join(self._roles)} for each band, "
                "but the names in X say otherwise."
            )
        return self._populations(_in_order(table, layout or self._layout))

    def _named_layout(self, X: ArrayLike) -> Layout | None:
        return layout_by_name(list(getattr(X, "columns", ())), self._roles)

    def _populations(self, table: Floats) -> tuple[Floats, Floats | None]:
        width = len(self._roles)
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


def _width(layout: Layout) -> int:
    return len(next(iter(layout.values())))


def _in_order(table: Floats, layout: Layout | None) -> Floats:
    """The columns band by band."""
    return table[:, np.ravel(list(layout.values()))] if layout else table


def _check_for_sizes(table: Floats) -> None:
    """Refuse unnamed columns that could be read as pairs, but are plainly mean, sd and n."""
    if table.shape[1] % 6 == 0:
        counts = ((table % 1 == 0) & (table > 1)).all(axis=0)
        if counts[2::3].all() and not counts[1::3].any():
            raise InputError(
                "Every third column of X holds whole numbers, as an n does. Pass "
                "columns='mean,sd,n', or name the columns <band>_mean and <band>_sd."
            )
