"""Sharper borders: each class gets a model of its fine features, and neighbours agree."""

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.segmentation.grid import blur

#: Fewer cells than this do not pin down a scatter of the fine features.
LEAST_CELLS = 100
RIDGE = 0.001
_MOST_CELLS = 1000
_DF = 8
_FLOOR = -4
_FORBIDDEN, _NEAR_FORBIDDEN = -12, -2.5


def softmax(scores: Planes) -> Planes:
    # The floor keeps denormal numbers, which are slow, out of the blur.
    weights = np.exp(np.maximum(scores - scores.max(axis=0), -30))
    return np.asarray(weights / weights.sum(axis=0))


def evidence(log_joint: Planes) -> Planes:
    """Log-posteriors, floored so that no one cell outvotes its neighbours."""
    return np.asarray(np.maximum(np.log(softmax(log_joint)), _FLOOR))


def refine(fine: Planes, classes: Indices, forbidden: Mask, fitted: Mask) -> Planes:
    """New scores, by mean-field steps. `forbidden` has a plane for each class 0, 1, …."""
    cells = fine.reshape(len(fine), -1)
    members = ((classes == each) & fitted for each in range(len(forbidden)))
    fits = [_log_density(cells, each.ravel(), fitted.ravel()) for each in members]
    unary = blur(evidence(np.array(fits).reshape(forbidden.shape)), 4)
    if forbidden.any():
        # Round a stroke, a pull that settles doubt but that a clear border still overrules.
        nearby = np.minimum(6 * blur(forbidden.astype(np.float32), 20), 1)
        unary += np.where(forbidden, _FORBIDDEN, _NEAR_FORBIDDEN * nearby)
    scores = 3 * blur(unary, 12)
    for _ in range(10):
        scores = unary + 6 * blur(softmax(scores), 12)
    return scores


def _log_density(cells: Planes, members: Mask, fitted: Mask) -> Planes:
    """Of a Student-t, two fixed-point steps from the members' moments, up to a constant."""
    chosen = np.flatnonzero(members)
    if not len(chosen):
        return np.full(len(members), -np.inf, np.float32)
    evenly = np.linspace(0, len(chosen) - 1, min(len(chosen), _MOST_CELLS)).astype(np.intp)
    sample, dimension = cells[:, chosen[evenly]].astype(np.float64), len(cells)
    # A class too small to have a scatter of its own borrows some from the whole picture.
    borrowed = max(1 - len(chosen) / LEAST_CELLS, 0)
    spreads = (
        0.25 * borrowed * cells.compress(fitted, axis=1).var(axis=1)
        if borrowed
        else np.zeros(dimension)
    )
    weights: Floats = np.ones(len(evenly))
    for _ in range(3):
        centre = (sample @ weights / weights.sum())[:, None]
        centred = sample - centre
        scatter = (centred * weights) @ centred.T / len(weights)
        scatter += np.diag(RIDGE + spreads)
        whiten = np.linalg.inv(np.linalg.cholesky(scatter))
        weights = (_DF + dimension) / (_DF + np.square(whiten @ centred).sum(axis=0))
    white = whiten.astype(np.float32) @ (cells - centre.astype(np.float32))
    tail = np.log1p(np.einsum("ij,ij->j", white, white) / _DF)
    return np.asarray(np.log(whiten.diagonal()).sum() - (_DF + dimension) / 2 * tail, np.float32)
