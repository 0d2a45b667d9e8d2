"""Voronoi cells of the hyperbolic plane, which are polygons in the Klein disk."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import pair


def klein_cells(sites: Floats) -> list[Floats]:
    """For each site of the Klein disk, the closed ring round the places that are nearest to it.

    The cosh of the distance from p to a site s is (1 − p·s)/√(1 − s·s), times a factor that
    depends on p alone. So each other site cuts the cell along a straight line.
    """
    angles = np.linspace(0, 2 * np.pi, 129)
    weights = 1 / np.sqrt(np.maximum(1 - np.vecdot(sites, sites), 1e-15))
    slopes, cells = sites * weights[:, None], []
    for weight, slope in zip(weights, slopes, strict=True):
        ring = pair(np.cos(angles), np.sin(angles))
        for other_weight, other_slope in zip(weights, slopes, strict=True):
            ring = _cut(ring, other_weight - weight - ring @ (other_slope - slope))
        cells.append(ring)
    return cells


def _cut(ring: Floats, heights: Floats) -> Floats:
    """The part of a convex ring where a linear function, with these values, is not negative."""
    kept = heights >= 0
    if kept.all():
        return ring
    at = np.flatnonzero(kept[:-1] != kept[1:])
    shares = heights[at] / (heights[at] - heights[at + 1])
    crossings = ring[at] + shares[:, None] * (ring[at + 1] - ring[at])
    part = np.insert(ring, at + 1, crossings, axis=0)[np.insert(kept, at + 1, True)]
    return np.vstack([part, part[:1]])
