"""The square-root map of three shares: the way from triangle to sphere, merging, and priors."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry.charts.simplex import Octant
from raolab.core.geometry.simplex import Simplex, shares_of


@dataclass(frozen=True)
class InflatedTriangle(Octant):
    """The surface of the points pˢ, where s falls from 1 for the triangle to ½ for the sphere."""

    inflation: float = 0.0

    @property
    def power(self) -> float:
        return 1 - self.inflation / 2

    def project(self, points: Floats) -> Floats:
        return np.asarray(points**self.power @ self._view[:2].T)

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        """The line of sight is bisected for the depth at which the shares add up to 1."""
        foot, depth = places @ self._view[:2], np.zeros((*places.shape[:-1], 1))
        for step in 2.0 ** np.arange(3, -50, -1):
            shares = np.maximum(foot + depth * self._view[2], 0) ** (1 / self.power)
            depth += np.where(shares.sum(axis=-1, keepdims=True) < 1, step, -step)
        return shares_of(np.sqrt(shares))


def circles_of_equal_size(radius: float, rows: int) -> Floats:
    """Fisher–Rao circles whose centres are spread evenly over the sphere, clear of its edges."""
    cells = [(i, j, rows - 1 - i - j) for i in range(rows) for j in range(rows - i)]
    centres = shares_of(np.sin((np.array(cells) + 0.5) / (rows + 0.5) * np.pi / 2))
    return Simplex().circle(centres, radius, 24)


def merged(points: Floats, chance: ArrayLike) -> Floats:
    """The shares after the second outcome is recorded as the first with some chance."""
    moved = np.asarray(chance) * points[..., 1]
    return np.asarray(points + moved[..., None] * [1, -1, 0])


def spread_by_prior(count: int, jeffreys: bool) -> Floats:
    """A Fibonacci lattice that is even on the sphere, for Jeffreys' prior, or on the triangle."""
    height, along = (np.arange(count) + 0.5) / count, (np.arange(count) + 0.5) * 0.618033988750 % 1
    if jeffreys:  # By Archimedes' theorem, the height of an even point of a sphere is even.
        last, split = height**2, np.sin(along * np.pi / 2) ** 2
    else:
        last, split = 1 - np.sqrt(1 - height), along
    return np.column_stack([(1 - last) * (1 - split), (1 - last) * split, last])
