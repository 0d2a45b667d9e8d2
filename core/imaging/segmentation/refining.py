"""The stages after the mixture: sharpening the borders, and merging classes into regions."""

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.segmentation.grid import blur

#: Fewer cells than this do not pin down a scatter of the fine features.
LEAST_CELLS = 100
RIDGE = 0.001
_MAX_CELLS = 1000
_DF = 8
_FLOOR = -4
_FORBIDDEN, _NEAR_FORBIDDEN = -12, -2.5
#: The owner of a class that no stroke has claimed.
FREE = -1
_BORDER_COST = 25
_MERGING_RIDGE = 0.01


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
    evenly = np.linspace(0, len(chosen) - 1, min(len(chosen), _MAX_CELLS)).astype(np.intp)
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


def count_regions(owners: Indices) -> int:
    """Classes with one owner make one region."""
    return len(set(owners) - {FREE}) + int((owners == FREE).sum())


def without_specks(
    scores: Planes, owners: Indices, at_least: int, fitted: Mask
) -> tuple[Planes, Indices]:
    """Drops empty classes, and small unclaimed ones while over `at_least` regions are left."""
    sizes = np.bincount(scores.argmax(axis=0)[fitted], minlength=len(scores))
    kept = sizes > 0
    for each in np.argsort(sizes, kind="stable"):
        speck = sizes[each] < LEAST_CELLS and owners[each] == FREE
        if speck and count_regions(owners[kept]) > at_least:
            kept[each] = False
    return scores[kept], owners[kept]


def merge_pair(
    planes: Planes, classes: Indices, owners: Indices, fitted: Mask
) -> tuple[Indices, Indices]:
    """Joins the two classes that lose least likelihood for the border that they save.

    Two claimed classes are never joined: if their owner is the same, each keeps its own model.
    """
    # The other cells make one more class, which is then dropped.
    count = len(owners)
    apart = np.where(fitted, classes, count)
    moments, shared = _moments(planes, apart, count), _shared_edges(apart, count + 1)
    free = owners == FREE
    one, other = np.nonzero(np.triu(free[:, None] | free, 1))
    alone = _cost(moments)
    rise = _cost(moments[one] + moments[other]) - alone[one] - alone[other]
    best = np.argmin(rise - _BORDER_COST * shared[one, other])
    kept, gone = (other[best], one[best]) if free[one[best]] else (one[best], other[best])
    joined = np.where(classes == gone, kept, classes)
    return joined - (joined > gone), np.delete(owners, gone)


def _moments(planes: Planes, classes: Indices, count: int) -> Floats:
    """Each class's sums of products of (1, features), which add up when classes join."""
    cells = np.column_stack([np.ones(classes.size), planes.reshape(len(planes), -1).T])
    members = (cells[classes.ravel() == each] for each in range(count))
    return np.array([rows.T @ rows for rows in members])


def _cost(moments: Floats) -> Floats:
    """Minus the Gaussian log-likelihood of each class, up to a constant for each cell."""
    sizes = moments[:, 0, 0]
    means = moments / np.maximum(sizes, 1)[:, None, None]
    covariance = means[:, 1:, 1:] - means[:, 1:, :1] * means[:, :1, 1:]
    ridge = _MERGING_RIDGE * np.eye(covariance.shape[1])
    return np.asarray(sizes / 2 * np.linalg.slogdet(covariance + ridge).logabsdet)


def _shared_edges(classes: Indices, count: int) -> Indices:
    pairs = (classes[1:] * count + classes[:-1], classes[:, 1:] * count + classes[:, :-1])
    edges = np.bincount(np.concatenate(pairs, axis=None), minlength=count**2).reshape(count, count)
    return edges + edges.T
