"""Lesson 2: the Fisher metric, its circles and its geodesics."""

from collections.abc import Sequence

import numpy as np

from raolab.core.geometry import paths
from raolab.core.geometry.charts import lattice_rows
from raolab.core.geometry.halfplane import circle, distance, exp_map, geodesic
from raolab.viz.figure.controls import selector
from raolab.viz.figure.layers import Area, Dots, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Fields, parameters
from raolab.viz.figure.numbers import number
from raolab.viz.figure.scene import Block
from raolab.viz.lessons import metric_coordinates
from raolab.viz.lessons.lesson import Lesson, Live, exhibit, lines
from raolab.viz.lessons.parts import EUCLID, FISHER, WIDE, Pins, bell, bells, plane

_RADIUS = 0.5
_COMPASS = _RADIUS * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_TENTHS = np.linspace(0.1, 0.9, 9)
_CENTRES = lattice_rows(0.15, (-8, 8), (0.3, 4.5), np.array([0.0, 1.0]))
_SMALL_CIRCLES = Lines(circle(_CENTRES, 0.15, 10), "muted", alpha=0.3)


class MetricLesson(Lesson):
    prose = "metric"
    coordinates = selector("Coordinates", metric_coordinates.NAMES)
    descent_coordinates = selector("Coordinates", metric_coordinates.NAMES)

    def __init__(self) -> None:
        super().__init__()
        self.centre = Pins("centre", "A", [[0, 1.5]])
        self.ends = Pins("ends", "AB", [[-2.5, 0.5], [2.5, 0.5]], WIDE)
        self.mapped = Pins("mapped", "AB", [[-2, 0.8], [2, 2.5]])
        self.fit = Pins("fit", "ST", [[-2, 2.5], [2, 0.8]], WIDE)

    def memory(self) -> Sequence[Fields]:
        pins = (self.centre, self.ends, self.mapped, self.fit)
        return [{**parameters(self), **{f"metric.{each.id}": each.field() for each in pins}}]

    def live(self) -> Live:
        a, b = self.ends.points
        ring = circle(self.centre.points[0], _RADIUS)
        numbers = {
            "ring_low": number(ring[:, 1].min()),
            "ring_high": number(ring[:, 1].max()),
            "straight": number(paths.length(paths.euclidean_path, a, b)),
            "shortest": number(float(distance(a, b))),
            "summit": number(geodesic(a, b, np.linspace(0, 1, 1001))[:, 1].max()),
            **metric_coordinates.numbers(self.mapped, self.coordinates),
        }
        figures = {
            "circles": self._circles(),
            "geodesic": self._geodesic(),
            "coordinates": metric_coordinates.maps(self.mapped, self.param.coordinates),
            "descent": metric_coordinates.descents(self.fit, self.param.descent_coordinates),
        }
        return Live(figures, numbers, {"plane": self.ends.link(circles=True)})

    def _circles(self) -> Block:
        centre = self.centre.points[0]
        ring, rim = circle(centre, _RADIUS), exp_map(centre, _COMPASS)
        layers = [
            Area([ring], FISHER, alpha=0.1),
            Lines([ring], FISHER, width=2),
            Dots(rim, FISHER, radius=4.5, id="rim"),
            *self.centre.handles(),
        ]
        curves = [layer for point in rim for layer in bell(point, FISHER)]
        curves += bell(centre, 0, "A", filled=True)
        return exhibit(
            "circles",
            [
                titled("All normals at d = 0.5 from A", plane("metric-circle", "A circle", layers)),
                titled("A, and the four dots on its circle", bells("rim-bells", rim, curves)),
            ],
            try_this="drag A down. The circle shrinks, yet the bells overlap as before.",
        )

    def _geodesic(self) -> Block:
        a, b = self.ends.points
        layers: list[Layer] = [
            _SMALL_CIRCLES,
            Lines([self.ends.points], EUCLID, width=2),
            Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=3),
            Dots(geodesic(a, b, _TENTHS), FISHER, radius=4.5, id="tenths"),
            *self.ends.handles(),
        ]
        return exhibit(
            "geodesic",
            [
                plane(
                    "metric-geodesic", "The straight way and the shortest way", layers, window=WIDE
                )
            ],
            legend=lines(("straight", EUCLID), ("shortest, in ten equal steps", FISHER)),
            try_this="count the circles along each route. Then put B directly above A.",
        )
