"""Three outcomes: the triangle inflates to a sphere, merging shortens, and Jeffreys' prior."""

from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.charts.simplex import Octant, Triangle
from raolab.core.geometry.simplex import shares_of
from raolab.core.geometry.square_roots import (
    InflatedTriangle,
    circles_of_equal_size,
    merged,
    spread_by_prior,
)
from raolab.viz.runtime.fields import Array, Number, Option
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Plot, Span, Text
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.views.common.spaces.stage import row_setter
from raolab.viz.views.learn.parts import EUCLID, FISHER, rectangles
from raolab.viz.views.learn.ternary import shares_handle, triangle

_FAMILY = family("categorical")
_OUTCOMES = ("rain", "cloud", "sun")
_TRIANGLE, _OCTANT = Triangle(_OUTCOMES), Octant(_OUTCOMES)
_FLAT, _ROUND = Box(-0.6, 0.6, -0.1, 0.97), Box(-1.02, 1.02, -1.02, 1.02)
_CIRCLES = circles_of_equal_size(0.12, 9)
_STEPS = np.linspace(0, 1, 41)
_DOTS = {jeffreys: spread_by_prior(1000, jeffreys) for jeffreys in (False, True)}


class TwoForecasts(View):
    """The chances of rain, cloud and sun, as A and B give them."""

    chances = Array([[0.7, 0.05, 0.25], [0.05, 0.7, 0.25]], (0, 1))

    @property
    def ends(self) -> Floats:
        """A link may hold chances that do not add up to 1."""
        return shares_of(np.sqrt(self.chances))

    def handles(self, chart: Triangle | Octant) -> list[Layer]:
        def put(at: int, typed: Floats) -> None:
            shares = np.append(typed, max(1 - sum(typed), 0))
            row_setter(self, "chances", at)(shares / shares.sum())

        return [
            shares_handle(x, chart, self.ends[at], partial(put, at), (0, 1), caption=x, colour=at)
            for at, x in enumerate("AB")
        ]


class Inflation(TwoForecasts):
    name, title = "learn.inflation", "The triangle of three outcomes inflates to a sphere"

    inflation = Number(0, (0, 1), label="Inflate")
    turn = Number(0, (-30, 30), step=1, label="Turn, in degrees")

    def quantities(self) -> dict[str, float]:
        return {"distance": float(_FAMILY.distance(*self.ends))}

    @readout
    def halfway(self) -> Text:
        a, b = self.ends
        sun = _FAMILY.geodesic(a, b, 0.5)[2]
        chances = f"{a[2]:.2f} at A, {sun:.2f} halfway, and {b[2]:.2f} at B"
        return Text(f"The chance of sun is {chances}.", id="halfway")

    @figure
    def surface(self) -> Figure:
        chart = InflatedTriangle(_OUTCOMES, (self.turn, 0.0), self.inflation)
        a, b = self.ends
        circles, shortest = chart.project(_CIRCLES), chart.project(_FAMILY.geodesic(a, b, _STEPS))
        layers: list[Layer] = [
            Lines(chart.sphere(), "faint", alpha=0.15 + 0.65 * self.inflation),
            Area(circles, FISHER, alpha=0.2),
            Lines(circles, FISHER, alpha=0.5),
            Lines([chart.project(_FAMILY.geodesic(a, b, _STEPS, alpha=-1))], EUCLID, width=2),
            Lines([shortest], FISHER, width=3),
            Dots(shortest[20:21], FISHER, radius=4.5),
            *self.handles(chart),
        ]
        legend = [
            Span("circles of one Fisher radius", FISHER, swatch="ring"),
            *line_legend(("shortest way", FISHER), ("straight on the triangle", EUCLID)),
        ]
        plot = triangle(chart, self.title, layers, _ROUND, "{}", "surface")
        return Figure(plot, f"Each chance raised to the power {chart.power:.3g}", legend=legend)

    @figure
    def bars(self) -> Figure:
        a, b = self.ends
        layers: list[Layer] = []
        laws = a, _FAMILY.geodesic(a, b, 0.5), b
        for left, shares, colour in zip((0.14, 0.39, 0.64), laws, (0, FISHER, 1), strict=True):
            lefts = np.arange(3) + left
            layers.append(Area(rectangles(lefts, lefts + 0.22, 0, shares), colour, alpha=0.85))
        layers += [Label(np.array([k + 0.5, 1.05]), x, "ink") for k, x in enumerate(_OUTCOMES)]
        plot = Plot("bars", "Three forecasts", Box(0, 3, -0.04, 1.12), layers, y=Axis("chance"))
        return Figure(plot, "A, the halfway point, and B")


class Merging(TwoForecasts):
    name, title = "learn.merging", "Merging two outcomes never lengthens a Fisher–Rao distance"

    chances = Array([[0.1, 0.25, 0.65], [0.5, 0.3, 0.2]], (0, 1))
    merge = Number(0, (0, 1), label="Merge")

    def _apart(self, chance: Floats | float) -> Floats:
        """By Fisher–Rao and by Euclid."""
        a, b = (merged(end, chance) for end in self.ends)
        return np.array([_FAMILY.distance(a, b), np.linalg.norm(a - b, axis=-1)])

    def quantities(self) -> dict[str, float]:
        names = "before", "euclid_before", "after", "euclid_after"
        return dict(zip(names, [*self._apart(0), *self._apart(1)], strict=True))

    @figure
    def triangle(self) -> Figure:
        (a, b), place = self.ends, _TRIANGLE.project
        ray = np.array([[0, 0, 1], shares_of(np.sqrt(a * [1, 1, 0]))])
        now = merged(self.ends, self.merge)
        layers: list[Layer] = [
            Lines([place(ray)], 0, dash=(4, 4)),
            Lines(place(np.stack([self.ends, now], axis=1)), "muted"),
            Lines([place(_FAMILY.geodesic(a, b, _STEPS))], FISHER, width=2, alpha=0.35),
            Lines([place(_FAMILY.geodesic(now[0], now[1], _STEPS))], FISHER, width=3),
            Dots(place(now), np.arange(2), radius=5, id="recorded"),
            *self.handles(_TRIANGLE),
        ]
        legend = [Span("A's ratio of rain to cloud", 0, swatch="dashes")]
        plot = triangle(_TRIANGLE, "Two forecasts, as recorded", layers, _FLAT, "{}")
        return Figure(plot, "The forecasts, and what is recorded", legend=legend)

    @figure
    def lengths(self) -> Figure:
        chances = np.append(_STEPS, self.merge)
        layers: list[Layer] = [Lines([np.array([[0, 100], [1, 100]])], "faint", alpha=0.6)]
        for lengths, colour in zip(self._apart(chances)[::-1], (EUCLID, FISHER), strict=True):
            percent = 100 * lengths / lengths[0] if lengths[0] > 1e-9 else 100 + 0 * lengths
            path = np.column_stack([chances, percent])
            layers += [Lines([path[:-1]], colour, width=2.5), Dots(path[-1:], colour, radius=5)]
        x, y = Axis("share of cloud recorded as rain"), Axis("% of the distance at first")
        plot = Plot("lengths", "Two distances", Box(-0.03, 1.03, -4, 125), layers, x=x, y=y)
        legend = line_legend(("Fisher–Rao", FISHER), ("Euclidean", EUCLID))
        return Figure(plot, "How far apart the records are", legend=legend)


class Jeffreys(View):
    name, title = "learn.jeffreys", "A prior that is even on the triangle, or on the sphere"
    essentials = "triangle sphere priors limit"

    prior = Option({"Flat": "flat", "Jeffreys": "jeffreys"}, label="Prior")
    limit = Number(0.04, (0.01, 0.99), label="Sun below")

    def quantities(self) -> dict[str, float]:
        return {"marked": float(np.mean(_DOTS[self.prior == "jeffreys"][:, 2] < self.limit))}

    @control
    def priors(self) -> Block:
        return self.control("prior", style="segments")

    def _dots(self, id: str, chart: Triangle | Octant, box: Box, *under: Layer) -> Figure:
        points = _DOTS[self.prior == "jeffreys"]
        marked, places = points[:, 2] < self.limit, chart.project(points)
        layers = [
            *under,
            Dots(places[~marked], "muted", radius=1.5),
            Dots(places[marked], 4, radius=1.8),
        ]
        legend = [Span(f"sun has a chance below {self.limit:g}", 4, swatch="dot")]
        title = f"1,000 forecasts on the {id}"
        return Figure(triangle(chart, title, layers, box, "{}", id), title, legend=legend)

    @figure
    def triangle(self) -> Figure:
        return self._dots("triangle", _TRIANGLE, _FLAT)

    @figure
    def sphere(self) -> Figure:
        return self._dots("sphere", _OCTANT, _ROUND, Lines(_OCTANT.sphere(), "faint", alpha=0.8))
