"""From too many classes to the number of regions that was asked for."""

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.segmentation.refining import LEAST_CELLS

#: The owner of a class that no stroke has claimed.
FREE = -1
_BORDER_COST = 25
_RIDGE = 0.01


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
    ridge = _RIDGE * np.eye(covariance.shape[1])
    return np.asarray(sizes / 2 * np.linalg.slogdet(covariance + ridge).logabsdet)


def _shared_edges(classes: Indices, count: int) -> Indices:
    pairs = (classes[1:] * count + classes[:-1], classes[:, 1:] * count + classes[:, :-1])
    edges = np.bincount(np.concatenate(pairs, axis=None), minlength=count**2).reshape(count, count)
    return edges + edges.T
