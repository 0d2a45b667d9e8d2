"""Pictures of the shares of three categories: the triangle, and two of the octant of a sphere."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import Chart, Graticule
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.simplex import helmert, shares_of

#: Turned farther than this, in degrees, a corner of the octant would go behind the sphere.
MAX_TURN = 35.0

_CORNERS = np.array([[-0.5, 0], [0.5, 0], [0, np.sqrt(0.75)]])
_MIDDLE, _STRETCH = _CORNERS.mean(axis=0), 1 + 3**-0.5
_STEPS = np.sin(np.linspace(0, np.pi / 2, 33))[:, None] ** 2
_LEVELS = (0.2, 0.4, 0.6, 0.8)


def _with_share(category: int, share: float) -> Floats:
    """The line of points at which one category has a share."""
    rows = np.hstack(
        [np.full_like(_STEPS, share), (1 - share) * _STEPS, (1 - share) * (1 - _STEPS)]
    )
    return np.roll(rows, category, axis=1)


@dataclass(frozen=True)
class _OfThree(Chart):
    names: tuple[str, ...] = ("1", "2", "3")

    def edge(self) -> Floats:
        return self.project(np.concatenate([_with_share(category, 0) for category in (0, 2, 1)]))

    def graticule(self, box: object) -> Graticule:
        lines = [self.project(_with_share(each, share)) for each in range(3) for share in _LEVELS]
        offsets = (0, 16), (0, 16), (0, -14)
        corners = zip(self.project(np.eye(3)), self.names, offsets, strict=True)
        labels = [(place, f"all {name}", offset) for place, name, offset in corners]
        # Each edge carries the shares of the corner at its end.
        for at, line in enumerate(lines):
            offset = ((-20, -4), (0, 12), (20, -4))[at // len(_LEVELS)]
            labels.append((line[0], f"{100 * _LEVELS[at % len(_LEVELS)]:.0f} %", offset))
        return Graticule(lines, labels)


@dataclass(frozen=True)
class Triangle(_OfThree):
    """Barycentric coordinates, in which mixtures are straight."""

    title, whole = "Triangle", (-0.58, 0.58, -0.07, 0.93)

    def project(self, points: Floats) -> Floats:
        return np.asarray(points @ _CORNERS)

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        third, x = places[..., 1] / _CORNERS[2, 1], places[..., 0]
        shares = np.stack([(1 - third) / 2 - x, (1 - third) / 2 + x, third], axis=-1)
        # Beyond an edge, the two shares that are left give up as much each.
        shares = np.maximum(shares + np.minimum(shares.min(axis=-1, keepdims=True), 0) / 2, 0)
        return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Octant(_OfThree):
    """The points √p as seen from far away, where geodesics are great circles."""

    #: How far it is turned from facing the viewer, to the right and upwards, in degrees.
    turn: tuple[float, float] = (0.0, 0.0)

    title, whole = "Sphere", (-1.05, 1.05, -1.05, 1.05)

    @cached_property
    def _view(self) -> Floats:
        """Its rows are the directions right, up, and towards the viewer."""
        x, y = np.radians(self.turn)
        cross, angle = np.array([[0, 0, x], [0, 0, y], [-x, -y, 0]]), np.hypot(x, y) + 1e-300
        cross /= angle
        turned = np.eye(3) + np.sin(angle) * cross + (1 - np.cos(angle)) * cross @ cross
        return np.asarray(turned @ np.vstack([helmert(3), np.full(3, 3**-0.5)]))

    def project(self, points: Floats) -> Floats:
        return np.asarray(np.sqrt(points) @ self._view[:2].T)

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        depth = np.sqrt(np.maximum(1 - np.vecdot(places, places), 0))
        return shares_of(places @ self._view[:2] + depth[..., None] * self._view[2])

    def sphere(self) -> list[Floats]:
        """The whole sphere's outline, and the near halves of the three great circles."""
        angles = np.linspace(0, 2 * np.pi, 129)
        circles = [pair(np.cos(angles), np.sin(angles))]
        for axis in range(3):
            first, second = self._view[:, axis - 1], self._view[:, axis - 2]
            half = np.arctan2(second[2], first[2]) + angles[:65, None] - np.pi / 2
            circles.append(np.cos(half) * first[:2] + np.sin(half) * second[:2])
        return circles


@dataclass(frozen=True)
class Stereographic(Triangle):
    """The points √p, projected from the pole opposite to the uniform law, so angles are Fisher's.

    The map is moved and scaled so that its corners are the triangle's.
    """

    def project(self, points: Floats) -> Floats:
        points = np.maximum(points, 0)
        height = np.sqrt(points / 3).sum(axis=-1, keepdims=True)
        return np.asarray(_MIDDLE + _STRETCH / 2**0.5 * Octant().project(points) / (1 + height))

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        flat = (places - _MIDDLE) @ (_CORNERS - _MIDDLE).T * 2 / _STRETCH
        return shares_of(2 * flat + (1 - np.vecdot(flat, flat))[..., None] / 3**0.5)
