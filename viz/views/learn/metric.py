"""Lesson 2: the Fisher metric, its circles and its geodesics."""

from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import paths
from raolab.core.geometry.charts import lattice_rows
from raolab.core.geometry.coordinates import COORDINATES
from raolab.core.geometry.halfplane import circle, distance, exp_map, geodesic, pair
from raolab.viz.course import Lesson, exhibit, untitled
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.view import figure
from raolab.viz.scene.blocks import Axis, Block
from raolab.viz.scene.chart import Marks, along, line_chart, line_legend
from raolab.viz.scene.figure import Figure, Panel
from raolab.viz.scene.layers import Area, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import number
from raolab.viz.views.learn.parts import EUCLID, FISHER, WIDE, Pins, bell, bells, link_to_pair

_RADIUS = 0.5
_COMPASS = _RADIUS * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_TENTHS = np.linspace(0.1, 0.9, 9)
_CENTRES = lattice_rows(0.15, (-8, 8), (0.3, 4.5), np.array([0.0, 1.0]))
_SMALL_CIRCLES = Lines(circle(_CENTRES, 0.15, 10), "muted", alpha=0.3)
NAMES = {"(μ, σ)": "sd", "(μ, σ²)": "variance", "(μ, log σ)": "log", "natural": "natural"}
_AXES = {
    "sd": ("μ", "σ"),
    "variance": ("μ", "σ²"),
    "log": ("μ", "log σ"),
    "natural": ("μ/σ²", "−1/(2σ²)"),
}
_GRID = np.concatenate(
    [
        pair(np.arange(-4, 5)[:, None], np.geomspace(0.2, 4, 2)),
        pair(np.array([-4, 4]), np.arange(0.5, 4.1, 0.5)[:, None]),
    ]
)


@lru_cache(maxsize=32)
def _descent(key: str, natural: bool, ends: tuple[float, ...]) -> Floats:
    return COORDINATES[key].descent(np.array(ends[:2]), np.array(ends[2:]), natural)


class MetricLesson(Lesson):
    name = "learn.metric"

    coordinates = Option(NAMES, label="Coordinates")
    descent_coordinates = Option(NAMES, label="Coordinates")
    centre = Pins("A", [[0, 1.5]])
    ends = Pins("AB", [[-2.5, 0.5], [2.5, 0.5]], WIDE)
    mapped = Pins("AB", [[-2, 0.8], [2, 2.5]])
    fit = Pins("ST", [[-2, 2.5], [2, 0.8]], WIDE)

    def numbers(self) -> dict[str, str]:
        a, b = self.ends
        ring = circle(self.centre[0], _RADIUS)
        system, (p, q) = COORDINATES[self.coordinates], self.mapped
        return {
            "ring_low": number(ring[:, 1].min()),
            "ring_high": number(ring[:, 1].max()),
            "straight": number(paths.length(paths.euclidean_path, a, b)),
            "shortest": number(float(distance(a, b))),
            "summit": number(geodesic(a, b, np.linspace(0, 1, 1001))[:, 1].max()),
            "euclid": number(system.euclidean_distance(p, q)),
            "fisher": number(system.length(geodesic(p, q, np.linspace(0, 1, 1001)))),
        }

    def links(self) -> dict[str, str]:
        return {"plane": link_to_pair(self.ends, circles=True)}

    @figure
    def circles(self) -> Block:
        centre = self.centre[0]
        ring, rim = circle(centre, _RADIUS), exp_map(centre, _COMPASS)
        layers: list[Layer] = [
            Area([ring], FISHER, alpha=0.1),
            Lines([ring], FISHER, width=2),
            Dots(rim, FISHER, radius=4.5, id="rim"),
        ]
        curves = [layer for point in rim for layer in bell(point, FISHER)]
        curves += bell(centre, 0, "A", filled=True)
        plane = MetricLesson.centre.plane(self, "metric-circle", "A circle", layers)
        plots = [
            Figure(plane, "All normals at d = 0.5 from A"),
            Figure(bells("rim-bells", rim, curves), "A, and the four dots on its circle"),
        ]
        task = "drag A down. The circle shrinks, yet the bells overlap as before."
        return exhibit("circles", plots, try_this=task)

    @figure
    def geodesic(self) -> Block:
        a, b = self.ends
        layers: list[Layer] = [
            _SMALL_CIRCLES,
            Lines([self.ends], EUCLID, width=2),
            Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=3),
            Dots(geodesic(a, b, _TENTHS), FISHER, radius=4.5, id="tenths"),
        ]
        description = "The straight way and the shortest way"
        plot = MetricLesson.ends.plane(self, "metric-geodesic", description, layers)
        return exhibit(
            "geodesic",
            [untitled(plot)],
            legend=line_legend(("straight", EUCLID), ("shortest, in ten equal steps", FISHER)),
            try_this="count the circles along each route. Then put B directly above A.",
        )

    @figure
    def maps(self) -> Block:
        key, (a, b) = self.coordinates, self.mapped
        system = COORDINATES[key]
        straight, shortest = system.straight(a, b), geodesic(a, b, np.linspace(0, 1, 101))
        routes = [(straight, EUCLID), (shortest, FISHER)]
        layers: list[Layer] = [Lines(_GRID, "faint", alpha=0.4)]
        layers += [Lines([path], colour, width=2.5) for path, colour in routes]
        ends = system.place(self.mapped)
        marks: Marks = [
            # Lines of equal μ and of equal σ are straight in all four systems.
            Lines(system.place(_GRID), "faint", alpha=0.4),
            *(along(system.place(path), colour, 2.5) for path, colour in routes),
            Dots(ends, np.arange(2), radius=6),
            Label(ends[0], "A", 0, offset=(16, 0), bold=True),
            Label(ends[1], "B", 1, offset=(-16, 0), bold=True),
        ]
        description, (x, y) = "The same two routes in the chosen coordinates", _AXES[key]
        mapped = line_chart("mapped", description, marks, Axis(x), Axis(y))
        routed = MetricLesson.mapped.plane(self, "metric-map", "Two routes", layers)
        panels = [
            Panel("The half-plane", routed),
            Panel("The same, in the chosen coordinates", mapped),
        ]
        return exhibit(
            "maps",
            [Figure(panels, "Two routes on two maps", hidden=("title",))],
            [self.show("coordinates", style="segments")],
            legend=line_legend(
                ("straight in these coordinates", EUCLID), ("Fisher's geodesic", FISHER)
            ),
            try_this="switch coordinates and watch the left plot. Which route stays where it is?",
        )

    @figure
    def descent(self) -> Block:
        key, ends = self.descent_coordinates, tuple(self.fit.ravel())
        layers: list[Layer] = [
            Lines([_descent(key, False, ends)], EUCLID, width=2.5),
            Lines([_descent(key, True, ends)], FISHER, width=2.5),
        ]
        plot = MetricLesson.fit.plane(
            self, "metric-descent", "Two gradient paths from S to T", layers
        )
        return exhibit(
            "descent",
            [untitled(plot)],
            [self.show("descent_coordinates", style="segments")],
            legend=line_legend(("ordinary gradient", EUCLID), ("natural gradient", FISHER)),
            try_this="go through all four coordinates. Then drag the start S and go through again.",
        )
