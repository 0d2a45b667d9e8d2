"""Geodesic triangles with three equal sides, whose angles show a surface's curvature."""

from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.manifold import Manifold


class Equilateral(NamedTuple):
    corners: Floats
    #: The angle at each corner, in degrees.
    angles: Floats
    #: A closed ring along the three sides.
    outline: Floats
    #: For each corner, a small sector that fills its angle.
    sectors: Floats


def equilateral(surface: Manifold, centre: Floats, side: float, heading: float) -> Equilateral:
    """The triangle about a centre, with its first corner in the direction `heading`.

    The surface must be curved, and its own mirror image in the geodesic that has that heading.
    The frame must be parallel along that geodesic.
    """
    # These two are exact where the curvature is constant. An imaginary root gives sinh and cosh.
    root = np.sqrt(complex(surface.curvature(centre)))
    radius = (np.arcsin(np.sin(root * side / 2) / np.sin(np.pi / 3)) / root).real
    half_angle = np.arcsin(0.5 / np.cos(root * side / 2)).real
    apex = surface.along_angle(centre, radius, heading)

    def base(half: float) -> tuple[Floats, float]:
        ends = surface.along_angle(apex, side, heading + np.pi + np.array([-half, half]))
        return ends, float(surface.distance(ends[0], ends[1])) - side

    # Elsewhere the secant method opens the apex until the base is as long as the other sides.
    (ends, miss), slope = base(half_angle), 2.0 * side
    for _ in range(12):
        if abs(miss) < 1e-10:
            break
        step, before = -miss / slope, miss
        half_angle += step
        ends, miss = base(half_angle)
        slope = (miss - before) / step

    corners = np.vstack([apex, ends])
    starts = corners[:, None]
    ways = surface.log(starts, corners[[[1, 2], [2, 0], [0, 1]]])
    onward, back = (ways[..., 0] + 1j * ways[..., 1]).T
    turns = np.angle(back / onward)
    fan = onward[:, None] * np.exp(1j * turns[:, None] * np.linspace(0, 1, 9))
    vectors = np.hstack([onward[:, None] * np.linspace(0, 1, 25), 0.2 * fan])
    points = surface.exp(starts, pair(vectors.real, vectors.imag))
    outline = points[:, :25].reshape(-1, len(centre))
    sectors = np.concatenate([starts, points[:, 25:]], axis=1)
    return Equilateral(corners, np.degrees(np.abs(turns)), outline, sectors)
