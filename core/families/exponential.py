"""Exponential distributions of waiting times, by their mean."""

from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.kinds.exponential import power_blend
from raolab.core.families.kinds.one_parameter import OneParameter
from raolab.core.geometry.line import Line


class Exponential(OneParameter):
    name, title, order, support = "exponential", "Exponential", 32, "positive"
    symbols, axis, example = ("mean",), "mean{of}", np.array([2.0])
    manifold = Line(np.log, np.exp, (0, np.inf))

    def _is_outside(self, x: Floats) -> Any:
        """A wait may be 0."""
        return x < 0

    def _fit(self, rows: Floats) -> Floats:
        if not (means := super()._fit(rows)).all():
            raise InputError("A population whose values are all 0 has no exponential fit.")
        return means

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        return np.asarray(-x / points[..., 0] - np.log(points[..., 0]))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        return rng.exponential(points[..., 0], shape)

    def _values_at(self, points: Floats, z: Floats) -> Floats:
        return np.asarray(points[..., 0] * (z - z[0]) / 2)

    def _fisher(self, points: Floats) -> Floats:
        return points[..., None] ** -2

    def _natural(self, points: Floats) -> Floats:
        return -1 / points

    def _from_natural(self, theta: Floats) -> Floats:
        return -1 / theta

    def _potential(self, points: Floats) -> Floats:
        return np.asarray(np.log(points[..., 0]))

    def _kl(self, p: Floats, q: Floats) -> Floats:
        change = np.log(p / q)[..., 0]
        return np.asarray(np.expm1(change) - change)

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        return power_blend(p, q, t, -alpha)


FAMILY = Exponential
