"""The averages of distributions that have a formula: two KL centroids and a barycentre."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.kinds.exponential import ExponentialFamily


def expectation_centroid(family: ExponentialFamily, points: Floats) -> Floats:
    """The q that makes the mean of KL(pᵢ‖q) least. Its η is the mean of the points' η."""
    return family.from_expectation(family.expectation(points).mean(axis=0))


def natural_centroid(family: ExponentialFamily, points: Floats) -> Floats:
    """The q that makes the mean of KL(q‖pᵢ) least. Its θ is the mean of the points' θ."""
    return family.from_natural(family.natural(points).mean(axis=0))


def wasserstein_barycentre(normals: Floats) -> Floats:
    """The normal (μ, σ) whose mean squared Wasserstein-2 distance to the rows is least."""
    return np.asarray(normals.mean(axis=0))
