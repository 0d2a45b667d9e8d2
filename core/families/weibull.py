"""Weibull's distributions (shape k, scale λ): Gumbel's minima of the logarithm, at (ln λ, 1/k)."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.families.gumbel import Gumbel
from raolab.core.families.kinds.base import about, matrices_of
from raolab.core.geometry.charts import Chart, ChartAxis, shape_charts
from raolab.core.geometry.frechet import TOO_SPREAD
from raolab.core.geometry.halfplane import SQRT2, pair
from raolab.core.geometry.hyperbolic import Hyperbolic
from raolab.core.geometry.manifold import Manifold, as_positive_pairs


@dataclass(frozen=True)
class _Plane(Hyperbolic):
    nearest = Manifold.nearest

    def check(self, points: ArrayLike) -> Floats:
        return as_positive_pairs(points, "shape", "scale")

    def location_scale(self, points: Floats) -> Floats:
        return pair(np.log(points[..., 1]), 1 / points[..., 0])

    def from_location_scale(self, pairs: Floats) -> Floats:
        return pair(1 / pairs[..., 1], np.exp(pairs[..., 0].clip(-700, 700)))

    def mean(self, points: Floats, weights: ArrayLike | None = None) -> tuple[Floats, float]:
        centre, mean_square = super().mean(points, weights)
        if abs(np.log(centre[1])) > 699:  # The scale has been clipped.
            raise InputError(TOO_SPREAD)
        return centre, mean_square

    def name_of(self, axis: int, value: float, symbols: Sequence[str]) -> str:
        return f"k = {1 / value:.3g}" if axis else f"λ = {np.exp(min(value, 700)):.3g}"


class Weibull(Gumbel):
    name, title, order, support = "weibull", "Weibull", 11, "positive"
    side, symbols = -1.0, ("k", "λ")

    @cached_property
    def manifold(self) -> Hyperbolic:
        return _Plane.with_metric(*self.metric)

    @property
    def example(self) -> Floats:
        return np.array([2.0, 1.0])

    def _fisher(self, points: Floats) -> Floats:
        (a, b, c), shape, scale = self.metric, points[..., 0], points[..., 1]
        return matrices_of(c / shape**2, -b / scale, a * (shape / scale) ** 2)

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        across = ChartAxis(f"scale of {quantity}, λ" if quantity else "scale, λ", is_log=True)
        own = shape_charts(across, "1 / shape, 1/k", -1, SQRT2 / self.manifold.stretch)
        return super().charts(origin) | own

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        return (0.1, 1e4), about(origin[1])


FAMILY = Weibull
