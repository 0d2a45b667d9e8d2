"""How populations, of shape (populations, bands, 2), lie among one another."""

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.halfplane.centre import Cloud
from raolab.core.halfplane.gaussian import NO_SPREAD
from raolab.core.halfplane.geometry import distance
from raolab.core.halfplane.population_set import UNLABELLED


def separation(points: Floats, labels: Indices) -> Floats:
    """For each band, the share of the labelled populations' mean d² that the classes explain."""
    labelled = labels != UNLABELLED
    classes, numbered = np.unique(labels[labelled], return_inverse=True)
    if len(classes) < 2:
        return np.zeros(points.shape[1])
    cloud = Cloud(points[labelled], groups=numbered)
    within = np.average(cloud.centre_of_mass()[1], axis=0, weights=cloud.counts)
    total = Cloud(cloud.points).centre_of_mass()[1][0]
    return np.asarray(1 - np.maximum(within, NO_SPREAD) / np.maximum(total, NO_SPREAD)).clip(0, 1)


def neighbours(points: Floats, index: int, count: int = 5) -> tuple[Indices, Floats]:
    """The other populations nearest to one, and their distances √Σ d² over the bands."""
    distances = np.linalg.norm(distance(points, points[index]), axis=-1)
    distances[index], count = np.inf, min(count, len(points) - 1)
    near = np.flatnonzero(distances <= np.partition(distances, count)[count])
    nearest = near[np.argsort(distances[near], kind="stable")[:count]]
    return nearest, distances[nearest]
