"""scikit-learn's ordinary classifiers, as decision rules on the parameters of a family's laws.

They know no geometry. Each sees a law as its parameters, of which the strictly positive ones are
on a log scale, standardised over the training set. None is tuned. scikit-learn loads at the first
fit, so a browser can import this module, but cannot fit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import check_choice
from raolab.core.families.kinds.base import Family
from raolab.core.populations.rules.base import Rule

BASELINES = ("linear", "quadratic", "neighbours", "svm", "forest")
NEIGHBOURS, TREES = 5, 100
_ROUGH_TREES, _ROUGH_POINTS = 5, 300

# These two are in standard deviations of a feature. Trees hold features in single precision.
_BLUR, _MAX_FEATURE = 1e-4, 1e6
# A class without a vote still needs a finite score.
_MIN_SHARE = 1e-6


def _is_logged(family: Family) -> Mask:
    return np.array([low > 0 for low, _ in family.ranges(family.example)])


def feature_names(family: Family) -> list[str]:
    """What the classifiers see of a law, such as μ and ln σ."""
    return [
        "ln " * int(x) + name for name, x in zip(family.symbols, _is_logged(family), strict=True)
    ]


def _features(family: Family, points: Floats) -> Floats:
    features, logged = np.array(family.parameters(points), np.float64), _is_logged(family)
    features[:, logged] = np.log(features[:, logged])
    return features


@dataclass(frozen=True, eq=False)
class Baseline(Rule):
    """A fitted classifier, for populations of one band. It has no prior, and so no contours."""

    name: str
    family: Family
    scaler: Any
    #: None if there was only one class to learn.
    model: Any
    #: The labels of the classes that had populations.
    learnt: Indices

    @property
    def has_posteriors(self) -> bool:
        """An SVM's scores are margins, and no logarithms of probabilities."""
        return self.name != "svm"

    def class_scores(self, points: Floats) -> Floats:
        found = np.zeros((1, len(points)))
        if self.model is not None and len(points):
            features = self.scaler.transform(_features(self.family, points[:, 0]))
            found = self._model_scores(features.clip(-_MAX_FEATURE, _MAX_FEATURE))
        scores = np.tile(found.min(axis=0) + np.log(_MIN_SHARE), (len(self.centres), 1))
        scores[self.learnt] = found
        return scores

    def _model_scores(self, features: Floats) -> Floats:
        if self.name in ("neighbours", "forest"):
            return np.asarray(np.log(self.model.predict_proba(features).T.clip(_MIN_SHARE)))
        scores: Floats = self.model.decision_function(features).T
        # For two classes, scikit-learn gives only the second's lead.
        return scores if scores.ndim == 2 else np.stack([-scores / 2, scores / 2])

    def class_score(self, label: int, points: Floats) -> Floats:
        return self.scores(points)[..., label]

    def contours(self, label: int, masses: Floats, band: int = 0) -> list[list[Floats]]:
        return [[] for _ in masses]


def _blurred(features: Floats, labels: Indices) -> tuple[Floats, Indices]:
    """Each point as a tiny cross, which keeps a class's mean and adds a ridge to its covariance.

    The discriminants would otherwise refuse a class that is one point, or that lies on a line.
    """
    axes = _BLUR * np.eye(features.shape[1])
    crosses = features[:, None] + np.vstack([axes, -axes])
    return crosses.reshape(-1, len(axes)), labels.repeat(2 * len(axes))


def fit_baseline(
    name: str, family: Family, points: Floats, labels: Indices, rough: bool = False
) -> Baseline:
    """Fit one of `BASELINES` to points of shape (populations, n) whose labels count from 0.

    The discriminants take all classes to be equally frequent, as the geometric rules do. A `rough`
    fit is for a moving picture: the forest has only its first few trees, and the SVM learns from
    some hundreds of the points, which each stand for several.
    """
    from sklearn.discriminant_analysis import (
        LinearDiscriminantAnalysis,
        QuadraticDiscriminantAnalysis,
    )
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.multiclass import OneVsRestClassifier
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.preprocessing import StandardScaler
    from sklearn.svm import SVC

    check_choice("baseline", name, BASELINES)
    learnt, firsts = np.unique(labels, return_index=True)
    priors, scaler = np.full(len(learnt), 1 / len(learnt)), StandardScaler()
    training = scaler.fit_transform(_features(family, points)), labels
    if name in ("linear", "quadratic"):
        training = _blurred(*training)
    stride = max(len(points) // _ROUGH_POINTS, 1) if rough and name == "svm" else 1
    if stride > 1:
        rows = np.concatenate([np.flatnonzero(labels == label)[::stride] for label in learnt])
        training = training[0][rows], labels[rows]
    model = {
        "linear": LinearDiscriminantAnalysis(solver="lsqr", priors=priors),
        "quadratic": QuadraticDiscriminantAnalysis(priors=priors, tol=0),
        "neighbours": KNeighborsClassifier(min(NEIGHBOURS, len(points))),
        # The votes of SVC's own pairs of classes jump, so their borders could not be traced.
        "svm": OneVsRestClassifier(SVC(C=stride)),
        "forest": RandomForestClassifier(_ROUGH_TREES if rough else TREES, random_state=0),
    }[name]
    # It fits no centres, so each class's first population stands for one.
    centres = np.full((learnt[-1] + 1, 1, points.shape[1]), np.nan)
    centres[learnt, 0] = points[firsts]
    fitted = model.fit(*training) if len(learnt) > 1 else None
    borrowed = np.zeros(centres.shape[:2], bool)
    return Baseline(
        centres, borrowed, name, family, scaler, fitted, learnt, manifold=family.manifold
    )
