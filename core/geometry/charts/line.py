"""The picture of a family with one parameter: a ruler along which Fisher–Rao length is even."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import Chart, Graticule
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.line import Line

_TICKS = 12


@dataclass(frozen=True)
class Ruler(Chart):
    """A place is (arc length, 0). Its height means nothing."""

    line: Line
    label: str

    title, aspect = "Line", 0.0

    @property
    def limits(self) -> Floats:  # type: ignore[override]
        """An endless line is cut off where its parameter is about 10⁻⁹ or 10⁹."""
        last = self.line.arc_length(self.line.clip(np.array([1e9])))[0]
        return np.array([*self.line.ends.clip(-20, last), -np.inf, np.inf])

    def project(self, points: Floats) -> Floats:
        return pair(self.line.arc_length(points)[..., 0], 0)

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        return self.line.parameter(places[..., :1].clip(*self.limits[:2]))

    def graticule(self, box: Sequence[float]) -> Graticule:
        """The line itself, with the roundest value within each of some even stretches of it."""
        left, right = np.clip(box[:2], *self.limits[:2])
        step = (right - left) / _TICKS
        middles = np.linspace(left, right, _TICKS + 1)
        stretches = self.unproject(np.add.outer(middles, [-0.32 * step, 0.32 * step])[..., None])
        values = np.unique([_roundest(*stretch) for stretch in stretches[..., 0]])
        places = self.project(values[:, None])
        ticks = [place + np.array([[0, 0], [0, -0.03]]) for place in places]
        labels = [(at, f"{x:,.10g}", (0.0, 20.0)) for at, x in zip(places, values, strict=True)]
        return Graticule([pair([left, right], 0), *ticks], labels)


def _roundest(low: float, high: float) -> float:
    if not low or high <= low:
        return low
    unit = 10.0 ** np.ceil(np.log10(high))
    steps = (unit * 10.0**-power * k for power in range(17) for k in (1, 0.5, 0.2))
    found = (np.ceil(low / step - 1e-9) * step for step in steps)
    return float(next((value for value in found if value <= high * (1 + 1e-12)), low))
