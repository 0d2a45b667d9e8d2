"""Information projections among the distributions on three outcomes.

The m-projection of p onto a set is the q in it with the least KL(p‖q), and the e-projection is the
q with the least KL(q‖p). A point is a row of three shares.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.simplex import shares_of

UNIFORM = np.full(3, 1 / 3)
#: The values on a three-sided die, in the order of the triangle's corners: left, right and top.
FACES = np.array([1.0, 3.0, 2.0])


def entropy(p: Floats) -> float:
    return float(-xlogy(p, p).sum())


def hardy_weinberg(t: ArrayLike) -> Floats:
    """The chances of no success, two successes and one, in two independent trials of chance t."""
    t = np.asarray(t, dtype=np.float64)
    return np.stack([(1 - t) ** 2, t**2, 2 * t * (1 - t)], axis=-1)


def gene_share(p: Floats) -> float:
    """The t of the m-projection onto `hardy_weinberg`, which keeps the mean count of successes."""
    return float(p[1] + p[2] / 2)


def ring(degrees: ArrayLike) -> Floats:
    """A circle about the uniform distribution, from its lowest point. It is flat in no sense."""
    return np.asarray(1 / 3 + np.cos(np.radians(np.subtract.outer(degrees, [300, 60, 180]))) / 4)


def local_minima(grid: Floats, losses: Floats) -> Floats:
    """Where a smooth loss dips between the ends of an even grid, each refined by a parabola."""
    before, here, after = losses[:-2], losses[1:-1], losses[2:]
    dips = (here < before) & (here <= after)
    shifts = (before - after)[dips] / (2 * (before - 2 * here + after)[dips])
    return np.asarray(grid[1:-1][dips] + shifts * (grid[1] - grid[0]))


def maximum_entropy(mean: ArrayLike) -> Floats:
    """The die with the most entropy for its mean. Its chances are proportional to ratio^face."""
    excess = np.asarray(mean, dtype=np.float64)[..., None] - 2
    ratio = (excess + np.sqrt(4 - 3 * excess**2)) / (2 * (1 - excess))
    return np.asarray(ratio**FACES / (ratio**FACES).sum(axis=-1, keepdims=True))


def section(values: Floats) -> Floats:
    """The two ends of the line on which some values average 0, or no rows if there is none."""
    corners = np.eye(3)
    ends = [
        (values[j] * corners[i] - values[i] * corners[j]) / (values[j] - values[i])
        for i, j in ((0, 1), (1, 2), (2, 0))
        if (values[i] > 0) != (values[j] > 0)
    ]
    return np.abs(np.reshape(ends, (-1, 3)))


def contours(loss: Callable[[Floats], Floats], centre: Floats, levels: ArrayLike) -> Floats:
    """Rings on which a convex loss that is 0 at `centre` has some levels. Edges cut them short."""
    headings = ring(np.linspace(0, 360, 121)) - UNIFORM
    rays = headings / (-headings / centre).max(axis=1, keepdims=True)
    steps = 0.9999 * np.sin(np.linspace(0, np.pi / 2, 25))
    # The root of a divergence grows almost evenly along a ray, so a few steps are enough.
    roots = np.sqrt(loss(centre + steps[:, None, None] * rays))
    roots[0] = 0
    wanted = np.sqrt(np.asarray(levels, dtype=np.float64))[:, None, None]
    passed = np.clip((wanted - roots[:-1]) / np.diff(roots, axis=0), 0, 1)
    return np.asarray(centre + (np.diff(steps) @ passed)[..., None] * rays)


def corner_mark(q: Floats, p: Floats, r: Floats, side: float = 0.13) -> Floats:
    """Three corners of a small rhombus at q, between the m-geodesic to p and the e-geodesic to r.

    By the Fisher metric it is a square, if the two meet at a right angle.
    """
    logs = np.log(r / q)
    legs = np.array([p - q, q * (logs - q @ logs)]) / np.sqrt(q)
    legs *= side / 2 / np.maximum(np.linalg.norm(legs, axis=1, keepdims=True), side)
    return shares_of(np.sqrt(q) + pair([1, 1, 0], [0, 1, 1]) @ legs)
