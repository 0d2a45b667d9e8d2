"""Refining: each class gets a Student-t of its fine features, and the cells choose again."""

from typing import NamedTuple, Self

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.imaging.pictures import Planes
from raolab.core.imaging.segmentation.features import Features, blur
from raolab.core.imaging.segmentation.strokes import FREE

RIDGE = 0.001
#: Fewer cells than this do not pin down a scatter of the fine features.
_LEAST_CELLS = 100
_MAX_CELLS = 1000
_DF = 8
_FLOOR = -4
_FORBIDDEN, _NEAR_FORBIDDEN = -12, -2.5


class ClassModel(NamedTuple):
    """A Student-t of known degrees of freedom. Its points are columns, in single precision."""

    centre: Planes
    whiten: Planes
    df: float

    @classmethod
    def fit(cls, sample: Planes, df: float, ridge: float | Floats) -> Self:
        """Two fixed-point steps from the sample's moments."""
        points, dimension = sample.astype(np.float64), len(sample)
        weights: Floats = np.ones(points.shape[1])
        for _ in range(3):
            centre = (points @ weights / weights.sum())[:, None]
            centred = points - centre
            scatter = (centred * weights) @ centred.T / len(weights) + ridge * np.eye(dimension)
            whiten = np.linalg.inv(np.linalg.cholesky(scatter))
            weights = (df + dimension) / (df + np.square(whiten @ centred).sum(axis=0))
        return cls(centre.astype(np.float32), whiten.astype(np.float32), df)

    def log_density(self, points: Planes) -> Planes:
        """Up to a constant that depends only on the dimension and the degrees of freedom."""
        white = self.whiten @ (points - self.centre)
        tail = np.log1p(np.einsum("ij,ij->j", white, white) / self.df)
        return np.asarray(np.log(self.whiten.diagonal()).sum() - (self.df + len(white)) / 2 * tail)


def evenly(places: Indices, most: int) -> Indices:
    """Up to `most` of the places, spread evenly over them."""
    return places[np.linspace(0, len(places) - 1, min(len(places), most)).astype(np.intp)]


def softmax(scores: Planes) -> Planes:
    # The floor keeps denormal numbers, which are slow, out of the blur.
    weights = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    return np.asarray(weights / weights.sum(axis=0))


def evidence(log_joint: Planes) -> Planes:
    """Log-posteriors, floored so that no one cell outvotes its neighbours."""
    return np.asarray(np.maximum(np.log(softmax(log_joint)), _FLOOR))


def as_scores(classes: Indices) -> Planes:
    """Scores that leave each cell in its class."""
    members = classes == np.arange(classes.max() + 1)[:, None, None]
    return np.asarray(4 * (blur(members.astype(np.float32), 4) + members))


def refine(features: Features, classes: Indices, forbidden: Mask | None = None) -> Planes:
    """New scores for the classes 0, 1, …, by mean-field steps on a Potts model.

    `forbidden` has a plane for each class, with the cells that strokes deny it.
    """
    cells, fitted = features.fine.reshape(len(features.fine), -1), features.fitted
    spread = cells.compress(fitted.ravel(), axis=1).var(axis=1)
    fits = np.full((classes.max() + 1, classes.size), -np.inf, np.float32)
    for each in np.unique(classes[fitted]):
        members = np.flatnonzero((classes == each) & fitted)
        # A class too small to have a scatter of its own borrows some from the whole picture.
        ridge = RIDGE + 0.25 * max(1 - len(members) / _LEAST_CELLS, 0) * spread
        model = ClassModel.fit(cells[:, evenly(members, _MAX_CELLS)], _DF, ridge)
        fits[each] = model.log_density(cells)
    unary = blur(evidence(fits.reshape(-1, *classes.shape)), 4)
    if forbidden is not None and forbidden.any():
        # Round a stroke, a pull that settles doubt but that a clear border still overrules.
        nearby = np.minimum(6 * blur(forbidden.astype(np.float32), 20), 1)
        unary += np.where(forbidden, _FORBIDDEN, _NEAR_FORBIDDEN * nearby)
    scores = 3 * blur(unary, 12)
    for _ in range(10):
        scores = unary + 6 * blur(softmax(scores), 12)
    return scores


def refine_keeping_all(
    features: Features, classes: Indices, owners: Indices, painted: Indices
) -> Planes:
    """As `refine`, under the strokes. A class that it would nearly wipe out keeps its cells.

    `owners` has the region that has claimed each class, and `painted` each cell's painted region.
    """

    def sizes(each: Indices) -> Indices:
        return np.bincount(each[features.fitted], minlength=len(owners))

    scores = refine(features, classes, (painted != FREE) & (painted != owners[:, None, None]))
    for each in np.flatnonzero(4 * sizes(scores.argmax(axis=0)) < sizes(classes)):
        scores[each] = np.where(classes == each, scores.max(axis=0) + 2, scores[each])
    return scores if sizes(scores.argmax(axis=0)).all() else as_scores(classes)
