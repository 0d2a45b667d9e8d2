"""Flat pictures of the hyperbolic plane: the half-plane itself and two disks."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import SQRT2, as_points, pair

# The edge of a disk is infinitely far away; a place on or past it counts as this close to it.
_NEAREST_TO_EDGE = 1 - 1e-6


class Chart(Protocol):
    def project(self, points: ArrayLike) -> Floats:
        """From (μ, σ) to places in the picture."""

    def unproject(self, places: ArrayLike) -> Floats:
        """From places in the picture to (μ, σ)."""


@dataclass(frozen=True)
class HalfPlane:
    """Places are (μ, σ). Circles are round when a unit of σ is drawn √2 times a unit of μ."""

    def project(self, points: ArrayLike) -> Floats:
        return np.asarray(points, dtype=np.float64)

    def unproject(self, places: ArrayLike) -> Floats:
        return np.asarray(places, dtype=np.float64)


@dataclass(frozen=True)
class PoincareDisk:
    """The unit disk about `origin`, with larger σ upwards. Angles and circles are true."""

    origin: tuple[float, float]

    def project(self, points: ArrayLike) -> Floats:
        points, (mu, sigma) = as_points(points), self.origin
        z = (points[..., 0] - mu) / (SQRT2 * sigma) + 1j * points[..., 1] / sigma
        place = 1j * (z - 1j) / (z + 1j)
        return pair(place.real, place.imag)

    def unproject(self, places: ArrayLike) -> Floats:
        x, y = np.moveaxis(within_disk(places), -1, 0)
        mu, sigma = self.origin
        scale = sigma / (x * x + (1 - y) ** 2)
        return pair(mu + 2 * SQRT2 * x * scale, (1 - x * x - y * y) * scale)


@dataclass(frozen=True)
class KleinDisk:
    """The unit disk about `origin` in which geodesics are straight."""

    origin: tuple[float, float]

    def project(self, points: ArrayLike) -> Floats:
        places = PoincareDisk(self.origin).project(points)
        projected: Floats = 2 * places / (1 + (places**2).sum(axis=-1, keepdims=True))
        return projected

    def unproject(self, places: ArrayLike) -> Floats:
        inside = within_disk(places)
        height = np.sqrt(1 - (inside**2).sum(axis=-1, keepdims=True))
        return PoincareDisk(self.origin).unproject(inside / (1 + height))


def within_disk(places: ArrayLike, radius: float = _NEAREST_TO_EDGE) -> Floats:
    """Pull places that lie beyond `radius` in to it."""
    array = np.asarray(places, dtype=np.float64)
    norm = np.sqrt((array**2).sum(axis=-1, keepdims=True))
    pulled: Floats = array * (radius / np.maximum(norm, radius))
    return pulled
