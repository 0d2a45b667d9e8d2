"""Flat pictures of the hyperbolic plane, and the curves and lattices that are drawn in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import Axes, Chart, ChartAxis, Graticule, round_below
from raolab.core.geometry.halfplane import SQRT2, as_points, exp_map, pair
from raolab.core.geometry.hyperbolic import HALF_PLANE, Hyperbolic

# The edge of a disk is infinitely far away; a place on or past it counts as this close to it.
_NEAREST_TO_EDGE = 1 - 1e-6


def charts_of(
    plane: Hyperbolic, origin: Floats, labels: Sequence[str], symbols: Sequence[str]
) -> dict[str, Chart]:
    """The half-plane, in which circles are round unless it is sheared, and the other pictures."""
    across, up = map(ChartAxis, labels)
    return {
        "half-plane": Axes("Half-plane", (across, up), aspect=SQRT2 / plane.stretch),
        "log": Axes("Log scale", (across, up._replace(is_log=True))),
        "poincare": PoincareDisk(origin, plane, symbols),
        "klein": KleinDisk(origin, plane, symbols),
    }


@dataclass(frozen=True, eq=False)
class PoincareDisk(Chart):
    """The unit disk about `origin`, with larger scales upwards. Angles and circles are true."""

    origin: ArrayLike
    plane: Hyperbolic = HALF_PLANE
    symbols: Sequence[str] = ("μ", "σ")

    title, whole = "Poincaré disk", (-1.03, 1.03, -1.03, 1.03)
    limits = np.array([-1.0, 1, -1, 1])

    @property
    def middle(self) -> Floats:
        """The origin, as a normal distribution."""
        return self.plane.to_normals(as_points(self.origin))

    def of_normals(self, normals: Floats) -> Floats:
        mu, sigma = self.middle
        z = (normals[..., 0] - mu) / (SQRT2 * sigma) + 1j * normals[..., 1] / sigma
        place = 1j * (z - 1j) / (z + 1j)
        return pair(place.real, place.imag)

    def project(self, points: ArrayLike) -> Floats:
        return self.of_normals(self.plane.to_normals(as_points(points)))

    def unproject(self, places: ArrayLike, like: Floats | None = None) -> Floats:
        x, y = np.moveaxis(within_disk(places), -1, 0)
        mu, sigma = self.middle
        scale = sigma / (x * x + (1 - y) ** 2)
        return self.plane.from_normals(
            pair(mu + 2 * SQRT2 * x * scale, (1 - x * x - y * y) * scale)
        )

    def graticule(self, box: Sequence[float]) -> Graticule:
        """Lines of equal location and of equal scale."""
        plane, (location, scale) = self.plane, self.plane.location_scale(as_points(self.origin))
        step = round_below(2 * scale / plane.stretch)
        lines, labels = [], []
        for value in step * (round(location / step) + np.array([-4, -2, -1, 0, 1, 2, 4])):
            line = equal_mean_line(plane.stretch * value, self.middle)
            line[:, 0] += plane.stretch * plane.shear * line[:, 1]
            lines.append(self.of_normals(line))
            labels.append((lines[-1][0] * 0.87, plane.name_of(0, value, self.symbols), (0.0, 0.0)))
        for value in sorted({round_below(scale * factor) for factor in (0.5, 1.3, 3.2)}):
            lines.append(places := self.of_normals(equal_sd_line(value, self.middle)))
            labels.append((places[len(places) // 2], plane.name_of(1, value, self.symbols), (0, 9)))
        return Graticule(lines, labels)


class KleinDisk(PoincareDisk):
    """The unit disk about `origin` in which geodesics are straight."""

    title = "Klein disk"

    def of_normals(self, normals: Floats) -> Floats:
        places = super().of_normals(normals)
        return np.asarray(2 * places / (1 + (places**2).sum(axis=-1, keepdims=True)))

    def unproject(self, places: ArrayLike, like: Floats | None = None) -> Floats:
        inside = within_disk(places)
        height = np.sqrt(1 - (inside**2).sum(axis=-1, keepdims=True))
        return super().unproject(inside / (1 + height))


def within_disk(places: ArrayLike, radius: float = _NEAREST_TO_EDGE) -> Floats:
    """Pull places that lie beyond `radius` in to it."""
    array = np.asarray(places, dtype=np.float64)
    norm = np.sqrt((array**2).sum(axis=-1, keepdims=True))
    pulled: Floats = array * (radius / np.maximum(norm, radius))
    return pulled


def equal_mean_line(mu: float, origin: Floats) -> Floats:
    """The points of mean `mu`, from σ near 0 to σ near ∞, spaced for a disk about `origin`."""
    nearest = np.hypot((mu - origin[0]) / SQRT2, origin[1])
    return pair(mu, nearest * np.tan(np.linspace(1e-4, np.pi / 2 - 1e-4, 65)))


def equal_sd_line(sigma: float, origin: Floats) -> Floats:
    """The points of standard deviation `sigma`, spaced for a disk about `origin`."""
    angle = np.linspace(-np.pi / 2 + 1e-4, np.pi / 2 - 1e-4, 161)
    return pair(origin[0] + SQRT2 * (sigma + origin[1]) * np.tan(angle), sigma)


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
