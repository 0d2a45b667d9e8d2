"""From too many classes to the number of regions that was asked for."""

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.imaging.filters import Planes
from raolab.core.imaging.segmentation.refining import LEAST_CELLS, RIDGE, winners

#: The owner of a class that no stroke has claimed.
FREE = -1
_BORDER_COST = 10


def without_specks(scores: Planes, at_least: int) -> Indices:
    """Each cell's class, once the smallest classes have given their cells to the next best."""
    sizes = np.bincount(scores.argmax(axis=0).ravel(), minlength=len(scores))
    kept = np.argsort(-sizes, kind="stable")[: max(at_least, (sizes >= LEAST_CELLS).sum())]
    return winners(scores[np.sort(kept)])


def merge(fine: Planes, classes: Indices, owners: Indices, regions: int) -> tuple[Indices, Indices]:
    """Join the cheapest pair until `regions` are left. Gives the new classes and their owners.

    Classes with one owner count as one region, and two classes with owners are never joined.
    """
    count, owners = len(owners), owners.copy()
    moments, shared = _moments(fine, classes, count), _shared_edges(classes, count)
    into, alive = np.arange(count), np.ones(count, bool)
    while len(set(owners[alive]) - {FREE}) + (owners[alive] == FREE).sum() > regions:
        one, other = np.nonzero(np.triu(np.outer(alive, alive), 1))
        allowed = (owners[one] == FREE) | (owners[other] == FREE)
        one, other = one[allowed], other[allowed]
        alone = _cost(moments)
        rise = _cost(moments[one] + moments[other]) - alone[one] - alone[other]
        best = np.argmin(rise - _BORDER_COST * shared[one, other])
        kept, gone = one[best], other[best]
        moments[kept] += moments[gone]
        shared[kept] += shared[gone]
        shared[:, kept] += shared[:, gone]
        owners[kept] = max(owners[kept], owners[gone])
        into[into == gone], alive[gone] = kept, False
    return (np.cumsum(alive) - 1)[into][classes], owners[alive]


def _moments(fine: Planes, classes: Indices, count: int) -> Floats:
    """Each class's sums of products of (1, features), which add up when classes join."""
    cells = np.column_stack([np.ones(classes.size), fine.reshape(len(fine), -1).T])
    members = (cells[classes.ravel() == each] for each in range(count))
    return np.array([rows.T @ rows for rows in members])


def _cost(moments: Floats) -> Floats:
    """Minus the Gaussian log-likelihood of each class, up to a constant for each cell."""
    sizes = moments[:, 0, 0]
    means = moments / sizes[:, None, None]
    covariance = means[:, 1:, 1:] - means[:, 1:, :1] * means[:, :1, 1:]
    ridge = RIDGE * np.eye(covariance.shape[1])
    return np.asarray(sizes / 2 * np.linalg.slogdet(covariance + ridge).logabsdet)


def _shared_edges(classes: Indices, count: int) -> Indices:
    pairs = (classes[1:] * count + classes[:-1], classes[:, 1:] * count + classes[:, :-1])
    edges = np.bincount(np.concatenate(pairs, axis=None), minlength=count**2).reshape(count, count)
    return edges + edges.T
