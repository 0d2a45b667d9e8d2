"""EM for the smallest mixture: a two-headed coin with weight w, and a fair coin with 1 − w.

A point holds the probabilities of three outcomes: heads from the two-headed coin, heads from the
fair coin, and tails. An observer sees only heads or tails.
"""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats


def model(weight: ArrayLike) -> Floats:
    """The point of the mixture with this weight."""
    w = np.asarray(weight, dtype=np.float64)
    return np.stack([w, (1 - w) / 2, (1 - w) / 2], axis=-1)


def completion(heads: float, responsibility: ArrayLike) -> Floats:
    """The point with this share of heads, of which the two-headed coin gave `responsibility`."""
    r = np.asarray(responsibility, dtype=np.float64)
    return np.stack([heads * r, heads * (1 - r), np.full_like(r, 1 - heads)], axis=-1)


def em_path(weight: float, heads: float, steps: int) -> Floats:
    """The start, and the point after each step. E-steps and M-steps take turns, E first."""
    points = [model(weight)]
    for step in range(steps):
        trick, fair, _ = points[-1]
        points.append(model(trick) if step % 2 else completion(heads, trick / (trick + fair)))
    return np.array(points)
