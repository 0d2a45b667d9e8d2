"""The cheapest plan that moves one normal distribution onto another matches their quantiles."""

import numpy as np
from scipy.special import ndtri

from raolab.core.arrays import Floats


def matched_quantiles(points: Floats, count: int) -> Floats:
    """For each normal, the medians of `count` equally likely slices, in order along a last axis."""
    return np.asarray(points[..., :1] + points[..., 1:] * ndtri((np.arange(count) + 0.5) / count))
