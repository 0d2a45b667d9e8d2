"""Covariances of two channels: one from its ellipse, and clouds on which two averages disagree."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.covariances import flattened, size_of

COUNT = 200


def from_tip(tips: Floats) -> Floats:
    """The covariances of size 1 whose ellipses have an axis that ends at each tip."""
    squares = np.vecdot(tips, tips)[..., None, None]
    along = tips[..., :, None] * tips[..., None, :] / squares
    return flattened(squares * along + (np.eye(2) - along) / squares)


def tip_of(point: Floats) -> Floats:
    """The upper end of the long axis, once the covariance is scaled to size 1."""
    a, b, _, c = point / size_of(point)
    tilt = np.arctan2(2 * b, a - c) / 2 % np.pi
    length = np.sqrt((a + c) / 2 + np.hypot((a - c) / 2, b))
    return np.asarray(length * np.array([np.cos(tilt), np.sin(tilt)]))


def turned_copies(length: float, degrees: float) -> Floats:
    """One ellipse of size 1, with this long half-axis, at even tilts up to `degrees` either way."""
    tilts = np.radians(degrees) * ((2 * np.arange(COUNT) + 1) / COUNT - 1)
    return from_tip(length * np.column_stack([np.cos(tilts), np.sin(tilts)]))


def sample_covariances(length: float, rows: int) -> Floats:
    """Estimates of that ellipse, level, each from so many normal rows whose mean is known."""
    draws = np.random.default_rng(0).standard_normal((rows, COUNT, 2)) * [length, 1 / length]
    return flattened(np.einsum("rki,rkj->kij", draws, draws) / rows)
