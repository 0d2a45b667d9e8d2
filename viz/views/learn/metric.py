"""The circles, geodesics and curvature of the Fisher metric."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry import paths
from raolab.core.geometry.charts.hyperbolic import lattice_rows
from raolab.core.geometry.charts.simplex import Octant
from raolab.core.geometry.coordinates import COORDINATES
from raolab.core.geometry.equilateral import Equilateral, equilateral
from raolab.core.geometry.halfplane import (
    SQRT2,
    circle,
    distance,
    exp_map,
    geodesic,
    log_polar,
    pair,
)
from raolab.viz.runtime.fields import Flag, Number, Option
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Axis, Block, Plot
from raolab.viz.scene.chart import Marks, along, line_chart, line_legend
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.views.learn.parts import (
    EUCLID,
    FISHER,
    MEAN_AND_SD,
    WIDE,
    Pins,
    bell,
    bells,
    fisher_rao,
    fixed_plot,
    in_papers_scale,
    shaded,
    visit_pair,
)

_RADIUS = in_papers_scale(1)
_COMPASS = _RADIUS * np.array([[1, 0], [0, 1], [-1, 0], [0, -1]])
_TENTHS = np.linspace(0.1, 0.9, 9)
_ONWARDS = np.linspace(-6, 10, 161)[:, None]
_CENTRES = lattice_rows(0.15, (-8, 8), (0.3, 4.5), np.array([0.0, 1.0]))
_SMALL_CIRCLES = Lines(circle(_CENTRES, 0.15, 10), "muted", alpha=0.3)
NAMES = {"(μ, σ)": "sd", "(μ, σ²)": "variance", "(μ, ln σ)": "log", "natural": "natural"}
_AXES = {
    "sd": ("μ", "σ"),
    "variance": ("μ", "σ²"),
    "log": ("μ", "ln σ"),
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
            *shaded([ring], FISHER, 0.1, 2),
            Dots(exp_map(self.centre[0], _COMPASS), FISHER, radius=4.5, id="rim"),
        ]
        plane = Circle.centre.plane(self, "A circle", layers)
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
    equal_axes = Flag(False, label="Same scale on both axes")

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
        heading = pair(*log_polar(a, b)[1:])
        layers: list[Layer] = [
            _SMALL_CIRCLES,
            Lines([exp_map(a, _ONWARDS * heading)], FISHER, dash=(4, 4)),
            Lines([self.ends], EUCLID, width=2),
            Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=3),
            Dots(geodesic(a, b, _TENTHS), FISHER, radius=4.5, id="tenths"),
        ]
        legend = line_legend(("straight", EUCLID), ("shortest, in ten equal steps", FISHER))
        aspect = 1 if self.equal_axes else SQRT2
        plane = Geodesic.ends.plane(self, self.title, layers, aspect)
        return uncaptioned(plane, legend=legend)


class InCoordinates(View):
    coordinates = Option(NAMES, label="Coordinates")

    @control
    def systems(self) -> Block:
        return self.control("coordinates", style="segments")


class TwoMaps(InCoordinates):
    name, title = "learn.coordinates", "Two routes on two maps"
    essentials = "plane maps systems"

    mapped = Pins("AB", [[-2, 0.8], [2, 2.5]])

    def quantities(self) -> dict[str, float]:
        system, (a, b) = COORDINATES[self.coordinates], self.mapped
        length = system.length(geodesic(a, b, np.linspace(0, 1, 1001)))
        return {"euclid": system.euclidean_distance(a, b), "fisher": fisher_rao(length)}

    def _routes(self) -> list[tuple[Floats, int]]:
        a, b = self.mapped
        straight = COORDINATES[self.coordinates].straight(a, b)
        return [(straight, EUCLID), (geodesic(a, b, np.linspace(0, 1, 101)), FISHER)]

    @figure
    def plane(self) -> Figure:
        layers: list[Layer] = [Lines(_GRID, "faint", alpha=0.4)]
        layers += [Lines([path], colour, width=2.5) for path, colour in self._routes()]
        plane = TwoMaps.mapped.plane(self, "Two routes", layers)
        return Figure(plane, "The half-plane", legend=line_legend(("the geodesic", FISHER)))

    @figure
    def maps(self) -> Figure:
        system = COORDINATES[self.coordinates]
        ends = system.place(self.mapped)
        marks: Marks = [
            # Lines of equal μ and of equal σ are straight in all four systems.
            Lines(system.place(_GRID), "faint", alpha=0.4),
            *(along(system.place(path), colour, 2.5) for path, colour in self._routes()),
            Dots(ends, np.arange(2), radius=6),
            *(Label(ends[at], "AB"[at], at, bold=True, roams=True) for at in (0, 1)),
        ]
        x, y = map(Axis, _AXES[self.coordinates])
        mapped = line_chart("mapped", "The same two routes in the chosen coordinates", marks, x, y)
        legend = line_legend(("straight in these coordinates", EUCLID))
        return Figure(mapped, "The same, in the chosen coordinates", legend=legend)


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
        return uncaptioned(Gradients.fit.plane(self, self.title, layers), legend=legend)


@lru_cache(maxsize=64)
def _triangle(name: str, centre: tuple[float, ...], side: float) -> Equilateral:
    heading = np.pi / 2 if name == "categorical" else -np.pi / 2
    triangle = equilateral(family(name).manifold, np.array(centre), side, heading)
    # Rounding here makes the angles add up to their sum as they are printed.
    return triangle._replace(angles=triangle.angles.round(1))


def _triangle_layers(triangle: Equilateral, place: Callable[[Floats], Floats]) -> list[Layer]:
    """The first corner must be drawn lowest."""
    outline, corners = place(triangle.outline), place(triangle.corners)
    offsets = [(28, 5), *((16 * np.sign(x), -16) for x in corners[1:, 0])]
    return [
        Area([outline], FISHER, alpha=0.12),
        Area(place(triangle.sectors), 1, alpha=0.75),
        Lines([outline], FISHER, width=2.5),
        Dots(corners, radius=3),
        *(
            Label(corner, f"{angle:.1f}°", "ink", offset=offset, bold=True)
            for corner, angle, offset in zip(corners, triangle.angles, offsets, strict=True)
        ),
    ]


class Angles(View):
    name, title = "learn.angles", "A triangle with the same three sides on three surfaces"

    side = Number(2.4, (0.5, 3.14), label="Length of each side")
    shape = Number(0.1, (0.05, 20), log=True, label="Gamma shape, k")

    def _triangles(self) -> dict[str, Equilateral]:
        return {
            "sphere": _triangle("categorical", (1 / 3,) * 3, self.side),
            "plane": _triangle("normal", (0.0, 1.0), self.side),
            "gamma": _triangle("gamma", (self.shape, 1.0), self.side),
        }

    def quantities(self) -> dict[str, float]:
        sums = {f"{key}_sum": each.angles.sum() for key, each in self._triangles().items()}
        curvature = family("gamma").manifold.curvature(pair(self.shape, 1))
        return sums | {"gamma_curvature": float(curvature)}

    def _figure(self, plot: Plot) -> Figure:
        return Figure(plot, f"{plot.description}: {self._triangles()[plot.id].angles.sum():.1f}°")

    @figure
    def sphere(self) -> Figure:
        # The octant is turned upside down, so that all three triangles point the same way.
        chart, box = Octant(), Box(-1.05, 1.05, -1.05, 1.05)
        rim, *arcs = chart.sphere()
        layers = [
            Area([rim], "muted", alpha=0.07),
            Area([-chart.edge()], "panel", outline="muted"),
            Lines([rim, *(-arc for arc in arcs)], "faint"),
            *_triangle_layers(self._triangles()["sphere"], lambda points: -chart.project(points)),
        ]
        return self._figure(fixed_plot("sphere", "Three outcomes", box, layers))

    @figure
    def plane(self) -> Figure:
        layers = _triangle_layers(self._triangles()["plane"], lambda points: points)
        box = Box(-2.5, 2.5, 0, 1.8)
        plot = fixed_plot("plane", "Normals", box, layers, *MEAN_AND_SD, aspect=SQRT2, floor=0)
        return self._figure(plot)

    @figure
    def gamma(self) -> Figure:
        def place(points: Floats) -> Floats:
            return pair(np.log(points[..., 1]), points[..., 0] ** -0.5)

        layers = _triangle_layers(self._triangles()["gamma"], place)
        box = Box(*np.array([-2.7, 2.7, 0, 1.8]) * place(pair(self.shape, 1))[1])
        plot = fixed_plot("gamma", "Gammas", box, layers, "ln mean", "1/√k", aspect=1.7, floor=0)
        return self._figure(plot)
