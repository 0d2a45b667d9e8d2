"""Flat pictures of the hyperbolic plane, and the curves and lattices that are drawn in them."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import (
    SQRT2,
    as_points,
    distance,
    exp_map,
    geodesic,
    log_map,
    pair,
)

# The edge of a disk is infinitely far away; a place on or past it counts as this close to it.
_NEAREST_TO_EDGE = 1 - 1e-6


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


#: A chart can `project` points (μ, σ) to places in its picture, and `unproject` them back.
Chart: TypeAlias = HalfPlane | PoincareDisk | KleinDisk


def within_disk(places: ArrayLike, radius: float = _NEAREST_TO_EDGE) -> Floats:
    """Pull places that lie beyond `radius` in to it."""
    array = np.asarray(places, dtype=np.float64)
    norm = np.sqrt((array**2).sum(axis=-1, keepdims=True))
    pulled: Floats = array * (radius / np.maximum(norm, radius))
    return pulled


def within_reach(point: Floats, origin: Floats, reach: float) -> Floats:
    """The point, or if it is farther than `reach` from `origin`, the nearest one that is not."""
    away = float(distance(origin, point))
    return point if away <= reach else exp_map(origin, log_map(origin, point) * reach / away)


def on_circle(centre: Floats, radius: ArrayLike, towards: Floats) -> Floats:
    """The point of a circle that lies in the direction of the tangent vector `towards`."""
    lengths = np.linalg.norm(towards, axis=-1, keepdims=True)
    return exp_map(centre, np.asarray(radius)[..., None] * towards / lengths)


def equal_mean_line(mu: float, origin: Floats) -> Floats:
    """The points of mean `mu`, from σ near 0 to σ near ∞, spaced for a disk about `origin`."""
    nearest = np.hypot((mu - origin[0]) / SQRT2, origin[1])
    return pair(mu, nearest * np.tan(np.linspace(1e-4, np.pi / 2 - 1e-4, 65)))


def equal_sd_line(sigma: float, origin: Floats) -> Floats:
    """The points of standard deviation `sigma`, spaced for a disk about `origin`."""
    angle = np.linspace(-np.pi / 2 + 1e-4, np.pi / 2 - 1e-4, 161)
    return pair(origin[0] + SQRT2 * (sigma + origin[1]) * np.tan(angle), sigma)


def arcs(a: Floats, b: Floats) -> Floats:
    """Geodesics of shape (..., vertices, 2), with enough vertices that the longest is smooth."""
    vertices = int(np.clip(8 * distance(a, b).max(initial=0), 32, 400))
    return geodesic(a[..., None, :], b[..., None, :], np.linspace(0, 1, vertices))


def lattice_rows(
    radius: float, mu_range: tuple[float, float], sigma_range: tuple[float, float], anchor: Floats
) -> Floats:
    """Rows of touching circles that cover a box of the half-plane, one of them about `anchor`."""
    lowest, highest = np.log(np.array(sigma_range) / anchor[1]) / (2 * radius)
    centres = []
    for sigma in anchor[1] * np.exp(2 * radius * np.arange(np.floor(lowest), highest + 1)):
        spacing = 2 * SQRT2 * sigma * np.sinh(radius)
        first, last = (np.array(mu_range) - anchor[0]) / spacing
        centres.append(pair(anchor[0] + spacing * np.arange(np.floor(first), last + 1), sigma))
    return np.concatenate(centres)


def sigma_for_size(radius: float, half_height: float) -> float:
    """The σ of the centre at which a circle is drawn this large."""
    return half_height / float(np.sinh(radius))


def lattice_rings(radius: float, reach: float, origin: Floats) -> Floats:
    """A circle about `origin`, and rings of circles round it out to the distance `reach`."""
    vectors = [np.zeros((1, 2))]
    for away in np.arange(2 * radius, reach, 2 * radius):
        count = int(np.pi / np.arcsin(np.sinh(radius) / np.sinh(away)))
        angle = 2 * np.pi * np.arange(count) / count
        vectors.append(away * pair(np.sin(angle), np.cos(angle)))
    return exp_map(origin, np.concatenate(vectors))
