"""Ordinary classifiers that read a normal population as two features, μ and ln σ.

scikit-learn has them all, but a browser has no scikit-learn. Each takes training points (N, 2),
their labels from 0 up, and new points (M, 2). It returns scores (M, classes), of which the
highest wins.
"""

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.halfplane import pair


def _features(points: Floats) -> Floats:
    return pair(points[:, 0], np.log(points[:, 1]))


def discriminant_scores(points: Floats, labels: Indices, new: Floats, pooled: bool) -> Floats:
    """Each class's Gaussian log density, up to a constant.

    With one `pooled` covariance this is linear discriminant analysis, and otherwise quadratic.
    """
    classes = [_features(points[labels == label]) for label in range(labels.max() + 1)]
    covariances = np.array([np.cov(each.T, bias=True) for each in classes])
    if pooled:
        covariances[:] = np.average(covariances, axis=0, weights=np.bincount(labels))
    offsets = _features(new) - np.array([each.mean(axis=0) for each in classes])[:, None]
    squares = np.vecdot(offsets @ np.linalg.inv(covariances), offsets)
    return np.asarray(-(squares.T + np.log(np.linalg.det(covariances))) / 2)


def neighbour_votes(points: Floats, labels: Indices, new: Floats, count: int = 5) -> Floats:
    """How many of the nearest training points each class has, with standardised features."""
    known = _features(points)
    middle, unit = known.mean(axis=0), known.std(axis=0)
    known, asked = (known - middle) / unit, (_features(new) - middle) / unit
    # A new point's own squared length would not change the order of its distances.
    far = np.vecdot(known, known) - 2 * asked @ known.T
    nearest = labels[np.argpartition(far, count - 1, axis=1)[:, :count]]
    return np.asarray(np.eye(labels.max() + 1)[nearest].sum(axis=1))
