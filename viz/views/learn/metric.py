"""The Fisher metric, its circles and its geodesics."""

from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import paths
from raolab.core.geometry.charts.hyperbolic import lattice_rows
from raolab.core.geometry.coordinates import COORDINATES
from raolab.core.geometry.halfplane import circle, distance, exp_map, geodesic, pair
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Axis, Block
from raolab.viz.scene.chart import Marks, along, line_chart, line_legend
from raolab.viz.scene.figure import Figure, Panel, uncaptioned
from raolab.viz.scene.layers import Area, Dots, Label, Layer, Lines
from raolab.viz.views.learn.parts import (
    EUCLID,
    FISHER,
    WIDE,
    Pins,
    bell,
    bells,
    fisher_rao,
    in_papers_scale,
    visit_pair,
)

_RADIUS = in_papers_scale(1)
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


class Circle(View):
    name, title = "learn.circle", "All normals at distance 1 from one"

    centre = Pins("A", [[0, 1.5]])

    def quantities(self) -> dict[str, float]:
        ring = circle(self.centre[0], _RADIUS)
        return {"lowest": ring[:, 1].min(), "highest": ring[:, 1].max()}

    @figure
    def plane(self) -> Figure:
        ring = circle(self.centre[0], _RADIUS)
        layers: list[Layer] = [
            Area([ring], FISHER, alpha=0.1),
            Lines([ring], FISHER, width=2),
            Dots(exp_map(self.centre[0], _COMPASS), FISHER, radius=4.5, id="rim"),
        ]
        plane = Circle.centre.plane(self, "plane", "A circle", layers)
        return Figure(plane, "All normals at d = 1 from A")

    @figure
    def rim(self) -> Figure:
        rim = exp_map(self.centre[0], _COMPASS)
        curves = [layer for point in rim for layer in bell(point, FISHER)]
        curves += bell(self.centre[0], 0, "A", filled=True)
        return Figure(bells("bells", rim, curves), "A, and the four dots on its circle")


class Geodesic(View):
    name, title = "learn.geodesic", "The straight way and the shortest way"

    ends = Pins("AB", [[-2.5, 0.5], [2.5, 0.5]], WIDE)

    def quantities(self) -> dict[str, float]:
        a, b = self.ends
        return {
            "straight": fisher_rao(paths.length(paths.euclidean_path, a, b)),
            "distance": fisher_rao(distance(a, b)),
            "summit": geodesic(a, b, np.linspace(0, 1, 1001))[:, 1].max(),
        }

    def visit(self) -> Visit:
        return visit_pair(self.ends, circles=True)

    @figure
    def plane(self) -> Figure:
        a, b = self.ends
        layers: list[Layer] = [
            _SMALL_CIRCLES,
            Lines([self.ends], EUCLID, width=2),
            Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=3),
            Dots(geodesic(a, b, _TENTHS), FISHER, radius=4.5, id="tenths"),
        ]
        legend = line_legend(("straight", EUCLID), ("shortest, in ten equal steps", FISHER))
        return uncaptioned(Geodesic.ends.plane(self, "plane", self.title, layers), legend=legend)


class InCoordinates(View):
    coordinates = Option(NAMES, label="Coordinates")

    @control
    def systems(self) -> Block:
        return self.control("coordinates", style="segments")


class Coordinates(InCoordinates):
    name, title = "learn.coordinates", "Two routes on two maps"
    essentials = "maps systems"

    mapped = Pins("AB", [[-2, 0.8], [2, 2.5]])

    def quantities(self) -> dict[str, float]:
        system, (a, b) = COORDINATES[self.coordinates], self.mapped
        length = system.length(geodesic(a, b, np.linspace(0, 1, 1001)))
        return {"euclid": system.euclidean_distance(a, b), "fisher": fisher_rao(length)}

    @figure
    def maps(self) -> Figure:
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
        panels = [
            Panel("The half-plane", Coordinates.mapped.plane(self, "plane", "Two routes", layers)),
            Panel("The same, in the chosen coordinates", mapped),
        ]
        legend = line_legend(
            ("straight in these coordinates", EUCLID), ("Fisher's geodesic", FISHER)
        )
        return Figure(panels, self.title, legend=legend, hidden=("title",))


class Gradients(InCoordinates):
    name, title = "learn.gradients", "Two gradient paths from S to T"
    essentials = "plane systems"

    fit = Pins("ST", [[-2, 2.5], [2, 0.8]], WIDE)

    @figure
    def plane(self) -> Figure:
        key, ends = self.coordinates, tuple(self.fit.ravel())
        layers: list[Layer] = [
            Lines([_descent(key, False, ends)], EUCLID, width=2.5),
            Lines([_descent(key, True, ends)], FISHER, width=2.5),
        ]
        legend = line_legend(("ordinary gradient", EUCLID), ("natural gradient", FISHER))
        return uncaptioned(Gradients.fit.plane(self, "plane", self.title, layers), legend=legend)
