"""k-means, for the mixtures' starts and as the baseline of segmentation.

Centres have shape (..., k, m), so that several runs advance as one array.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.elliptical.states import last

_ITERATIONS = 10


def squared_distances(points: Floats, centres: Floats) -> Floats:
    """From each centre to each of the points (n, m), as (..., k, n)."""
    squares = np.vecdot(centres, centres)[..., None] - 2 * (centres @ points.T)
    return np.asarray(squares + np.vecdot(points, points))


def lloyd(points: Floats, centres: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The centres and their squared distances, from the start until no centre moves."""
    while True:
        squares = squared_distances(points, centres)
        yield centres, squares
        members = (squares == squares.min(-2, keepdims=True)).astype(np.float64)
        counts = members.sum(-1, keepdims=True)
        moved = np.where(counts > 0, members @ points / np.maximum(counts, 1), centres)
        if np.array_equal(moved, centres):
            return
        centres = moved


def k_means(points: Floats, k: int, runs: int, rng: np.random.Generator) -> Indices:
    """The labels of least inertia among several short runs from k-means++ seeds."""
    centres, nearest = np.empty((runs, k, points.shape[1])), np.ones((runs, len(points)))
    for j in range(k):
        totals = nearest.cumsum(1)
        centres[:, j] = points[(totals < rng.random((runs, 1)) * totals[:, -1:]).sum(1)]
        fresh = np.maximum(squared_distances(points, centres[:, j]), 0)
        nearest = np.minimum(nearest, fresh) if j else fresh
    _, squares = last(islice(lloyd(points, centres), _ITERATIONS + 1))
    return np.asarray(squares[squares.min(1).sum(1).round(6).argmin()].argmin(0))
