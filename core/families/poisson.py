"""Poisson's distributions, by their mean λ."""

from typing import Any

import numpy as np
from scipy.special import gammaln, rel_entr, xlogy

from raolab.core.arrays import Floats
from raolab.core.families.kinds.exponential import power_blend
from raolab.core.families.kinds.one_parameter import OneParameter
from raolab.core.geometry.line import Line


def _arc_length(mean: Floats) -> Floats:
    return 2 * np.sqrt(mean)


def _mean(length: Floats) -> Floats:
    return (length / 2) ** 2


class Poisson(OneParameter):
    name, title, order, support = "poisson", "Poisson", 30, "counts"
    symbols, axis, example = ("λ",), "mean{of}, λ", np.array([6.0])
    manifold = Line(_arc_length, _mean, (0, np.inf))

    def _logpdf(self, points: Floats, x: Floats) -> Floats:
        return np.asarray(xlogy(x, points[..., 0]) - points[..., 0] - gammaln(x + 1))

    def _draw(self, points: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Any:
        return rng.poisson(points[..., 0], shape)

    @np.errstate(divide="ignore")
    def _fisher(self, points: Floats) -> Floats:
        return 1 / points[..., None]

    def _natural(self, points: Floats) -> Floats:
        return np.log(points)

    def _from_natural(self, theta: Floats) -> Floats:
        return np.exp(theta)

    def _potential(self, points: Floats) -> Floats:
        return points[..., 0]

    def _kl(self, p: Floats, q: Floats) -> Floats:
        return np.asarray(rel_entr(p, q) - (p - q))[..., 0]

    def _alpha_geodesic(self, p: Floats, q: Floats, t: Floats, alpha: float) -> Floats:
        return power_blend(p, q, t, (1 - alpha) / 2)

    def outline(self, points: Floats, reach: float = 4.0) -> Floats:
        spread = reach * np.sqrt(points)
        return self._bars(points, np.floor(np.maximum(points - spread, 0)), points + spread + 1)


FAMILY = Poisson
