"""The simplex of k shares, which p ↦ 2√p maps onto the positive part of a sphere of radius 2."""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.manifold import Manifold, norm
from raolab.core.geometry.radial_laws import QuadratureLaw, RadialLaw

_RAYS = 2048


@cache
def helmert(size: int) -> Floats:
    """Orthonormal rows that each add up to 0."""
    rows = np.eye(size)[1:] * np.arange(size) - np.tri(size, k=-1)[1:]
    return rows / norm(rows)[:, None]


@dataclass(frozen=True)
class Simplex(Manifold):
    """The frame at a point is the one at equal shares, transported there.

    A geodesic that would leave the simplex ends at the nearest point of its edge.
    """

    has_edges = True

    def check(self, points: ArrayLike) -> Floats:
        array = np.asarray(points, dtype=np.float64)
        if array.shape[-1:] < (2,):
            raise InputError("A point is the shares of two or more categories.")
        totals = array.sum(axis=-1, keepdims=True)
        if not ((array >= 0).all() and (np.abs(totals - 1) < 1e-6).all()):
            raise InputError("Shares must not be negative, and must add up to 1.")
        return np.asarray(array / totals)

    def dimension(self, points: Floats) -> int:
        return int(points.shape[-1]) - 1

    def clip(self, points: Floats) -> Floats:
        return np.asarray(points / points.sum(axis=-1, keepdims=True))

    def distance(self, p: Floats, q: Floats) -> Floats:
        return np.asarray(4 * np.arcsin(norm(_chord(p, q)) / 2))

    def log(self, p: Floats, q: Floats) -> Floats:
        roots, chord = np.sqrt(p), _chord(p, q)
        length = norm(chord)[..., None]
        tangent = chord + length**2 / 2 * roots
        scale = 4 * np.arcsin(length / 2) / (norm(tangent)[..., None] + 1e-300)
        return np.asarray(scale * _in_frame(roots, tangent))

    def _reached(self, p: Floats, v: Floats) -> Floats:
        roots, angle = np.sqrt(p), norm(v)[..., None] / 2
        stopped = np.minimum(angle, np.pi / 2)  # No geodesic within the simplex is longer.
        heading = _on_sphere(roots, v) / (2 * angle + 1e-300)
        return np.asarray(np.cos(stopped) * roots + np.sin(stopped) * heading)

    def exp(self, p: Floats, v: Floats) -> Floats:
        return shares_of(self._reached(p, v))

    def stays_inside(self, p: Floats, v: Floats) -> Mask:
        return np.asarray((self._reached(p, v) >= 0).all(axis=-1) & (norm(v) <= np.pi))

    def transport(self, p: Floats, q: Floats, v: Floats) -> Floats:
        start, end = np.sqrt(p), np.sqrt(q)
        return _in_frame(end, _transported(start, end, _on_sphere(start, v)))

    def curvature(self, points: Floats) -> Floats:
        return np.full(points.shape[:-1], 0.25 * (points.shape[-1] > 2))

    def first_guess(self, points: Floats, shares: Floats) -> Floats:
        return shares_of(shares @ np.sqrt(points))

    def radial_law(self, centres: Floats) -> RadialLaw:
        """Exact for two or three categories. With more, Z is good to about 2 % near an edge."""
        roots = np.sqrt(centres + 1e-30)
        to_faces, to_corners = 2 * np.arcsin(roots.clip(max=1)), 2 * np.arccos(roots.clip(max=1))
        area = partial(_arc_inside if roots.shape[-1] == 3 else _area_by_rays, roots)
        kinks = np.concatenate([to_faces, to_corners], axis=-1)
        return QuadratureLaw(area, kinks, self.dimension(centres))


def shares_of(roots: Floats) -> Floats:
    """The point of the simplex that is nearest to a direction on the sphere."""
    squares = np.maximum(roots, 0) ** 2
    is_opposite = ~squares.any(axis=-1, keepdims=True)
    squares = np.where(is_opposite, roots == roots.max(axis=-1, keepdims=True), squares)
    return np.asarray(squares / squares.sum(axis=-1, keepdims=True))


def _chord(p: Floats, q: Floats) -> Floats:
    """√q − √p, with all the digits of close points."""
    if p.shape[-1] != q.shape[-1]:
        raise InputError(f"One point has {p.shape[-1]} categories, and another {q.shape[-1]}.")
    return np.asarray((q - p) / (np.sqrt(p) + np.sqrt(q) + 1e-300))


def _transported(start: Floats, end: Floats, tangent: Floats) -> Floats:
    turn = np.vecdot(tangent, end) / (1 + np.vecdot(start, end))
    return np.asarray(tangent - turn[..., None] * (start + end))


def _middle(size: int) -> Floats:
    return np.full(size, size**-0.5)


def _in_frame(roots: Floats, tangent: Floats) -> Floats:
    size = roots.shape[-1]
    return _transported(roots, _middle(size), tangent) @ helmert(size).T


def _on_sphere(roots: Floats, v: Floats) -> Floats:
    size = roots.shape[-1]
    return _transported(_middle(size), roots, v @ helmert(size))


def _arc_inside(roots: Floats, radii: Floats) -> Floats:
    """The length of a circle within the triangle: what the three edges leave between them."""
    second, third = roots[..., [1, 2, 0]], roots[..., [2, 0, 1]]
    tangents = np.tan(radii / 2)[..., None, :] + 1e-100
    halves = np.arccos(np.minimum((roots / np.hypot(second, third))[..., None] / tangents, 1))
    gaps = np.arctan2(third, -roots * second)[..., None]
    angle = np.maximum(gaps - halves - halves[..., [1, 2, 0], :], 0).sum(axis=-2)
    return np.asarray(2 * np.sin(radii / 2) * angle)


def _area_by_rays(roots: Floats, radii: Floats) -> Floats:
    """The whole sphere's area, times the share of some fixed rays that get so far."""
    dimension = roots.shape[-1] - 1
    rays = np.random.default_rng(0).standard_normal((_RAYS // 2, dimension))
    rays = np.concatenate([rays, -rays]) / np.tile(norm(rays), 2)[:, None]
    starts = roots[..., None, :]
    exits = 2 * np.arctan2(starts, -_on_sphere(starts, rays)).min(axis=-1)
    whole = 2 * math.pi ** (dimension / 2) / math.gamma(dimension / 2)
    inside = (exits[..., None, :] > radii[..., None]).mean(axis=-1)
    return np.asarray(whole * (2 * np.sin(radii / 2)) ** (dimension - 1) * inside)
