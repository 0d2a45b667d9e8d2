"""Exponential families with one parameter, whose points are plain numbers."""

from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.kinds.exponential import ExponentialFamily
from raolab.core.geometry.charts import Chart
from raolab.core.geometry.charts.line import Ruler
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.line import Line


class OneParameter(ExponentialFamily):
    """By default the parameter is the mean."""

    point_axes = 0
    #: What the parameter is called on an axis.
    axis = ""

    @property
    def manifold(self) -> Line:
        raise NotImplementedError

    def _fit(self, rows: Floats) -> Floats:
        return self._from_expectation(rows.mean(axis=1, keepdims=True))

    def _expectation(self, points: Floats) -> Floats:
        return points

    def _from_expectation(self, eta: Floats) -> Floats:
        return eta

    def charts(self, origin: Floats, quantity: str = "") -> dict[str, Chart]:
        label = self.axis.format(of=f" of {quantity}" if quantity else "")
        return {"line": Ruler(self.manifold, label)}

    def ranges(self, origin: Floats) -> Sequence[tuple[float, float]]:
        low, high = self.manifold.bounds
        return [(low if np.isfinite(self.manifold.ends[0]) else 1e-9, min(high, 1e9))]

    def _bars(self, points: Floats, first: Floats, last: Floats) -> Floats:
        """The outlines of the probabilities of the counts from `first` to `last`."""
        bars = int(min((last - first).max(initial=0), 60)) + 1
        counts = np.rint(first + np.maximum(last - first, bars - 1) * np.linspace(0, 1, bars))
        heights = np.exp(self.logpdf(points, counts))
        edges = np.concatenate([counts - 0.5, counts[..., -1:] + 0.5], axis=-1).repeat(2, axis=-1)
        padding = [(0, 0)] * (points.ndim - 1) + [(1, 1)]
        return pair(edges, np.pad(heights.repeat(2, axis=-1), padding))
