"""Covariances as ellipses: a size and a shape, and the plain average that swells."""

from collections.abc import Callable
from functools import lru_cache, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.charts.hyperbolic import within_disk
from raolab.core.geometry.charts.shapes import ShapeDisk, ellipses
from raolab.core.geometry.covariances import as_matrices, flattened, size_of
from raolab.core.geometry.halfplane import pair
from raolab.core.simulations.swelling import from_tip, sample_covariances, tip_of, turned_copies
from raolab.viz.runtime.fields import Array, Integer, Number
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import Marks, Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.stage import row_setter
from raolab.viz.views.learn.parts import FISHER, MIXTURE, fixed_plot

_FAMILY = family("covariance")
_DISK = ShapeDisk(_FAMILY.example)
#: The longest half-axis at size 1, and how far out on the disk that shape lies.
_LONGEST, _REACH = 3.0, 0.8
#: Each path's name, colour and α.
_WAYS = {"plain": ("plain average", MIXTURE, -1), "geodesic": ("geodesic", FISHER, 0)}
_LEGEND = line_legend(*(way[:2] for way in _WAYS.values()))
_HOMES = np.array([[-12.5, 0], [12.5, 0]])
_SHARES = np.linspace(0, 1, 49)
_TRUE_LENGTH = 1.8
_CHANNELS = "channel 1", "channel 2"


def _filled(rings: Floats, colour: Colour) -> list[Layer]:
    return [*(Area([x], colour, alpha=0.2) for x in rings), Lines(rings, colour, width=2)]


@lru_cache(maxsize=1)
def _ground() -> list[Layer]:
    """The disk, with small ellipses that show the shape at each place."""
    rings = [(0, 1), (0.25, 8), (0.5, 12), (0.75, 16)]
    places = np.concatenate([r * np.exp(2j * np.pi * np.arange(n) / n) for r, n in rings])
    glyphs = _DISK.glyphs(_DISK.unproject(pair(places.real, places.imag)), 0.045, 20)
    names = {"wide": (0.99, 0), "tall": (-0.99, 0), "rising": (0, 0.9), "falling": (0, -0.9)}
    return [
        Area([_DISK.edge()], "panel", outline="faint"),
        Area(glyphs, "faint", alpha=0.45),
        *(Label(np.array(place, np.float64), name) for name, place in names.items()),
    ]


def _disk(layers: list[Layer]) -> Plot:
    return fixed_plot("disk", "The disk of shapes", Box(-1.2, 1.2, -1.05, 1.05), _ground() + layers)


class Between(View):
    name, title = "learn.between-ellipses", "Two ways from one ellipse to another"

    #: Where each ellipse's long axis would end at size 1.
    tips = Array([[2, 0], [0, 2]], (-_LONGEST, _LONGEST))
    size = Number(1, (0.25, 4), log=True, label="Size of B")

    @property
    def _axes(self) -> Floats:
        """The tips, between a circle's and the longest."""
        z = self.tips @ [1, 1j]
        z = np.abs(z).clip(1, _LONGEST) * np.exp(1j * np.angle(z))
        return pair(z.real, z.imag)

    @property
    def ends(self) -> Floats:
        return np.asarray(from_tip(self._axes) * [[1], [self.size]])

    def _path(self, key: str, shares: Floats) -> Floats:
        a, b = as_matrices(self.ends)
        return flattened(_FAMILY.geodesic(a, b, shares, _WAYS[key][2]))

    def quantities(self) -> dict[str, float]:
        plain, geodesic = (float(size_of(self._path(key, np.array(0.5)))) for key in _WAYS)
        return {
            "plain": plain,
            "geodesic": geodesic,
            "swelling": plain / geodesic,
            "distance": float(_FAMILY.manifold.distance(*self.ends)),
            "shape_distance": float(_FAMILY.manifold.distance(*from_tip(self._axes))),
            "size_distance": abs(float(np.log(self.size))),
        }

    def _handles(
        self, kind: str, places: Floats, tip_at: Callable[[int, Floats], Floats]
    ) -> list[Handle]:
        """`tip_at` gives an ellipse's tip from the place that its handle is dragged to."""

        def move(at: int, drag: Drag) -> None:
            row_setter(self, "tips", at)(within_disk(tip_at(at, drag.place), _LONGEST))

        return [
            Handle(
                f"{kind}-{x}",
                places[at],
                f"The {kind} of ellipse {x}",
                partial(move, at),
                colour=at,
                caption=x,
            )
            for at, x in enumerate("AB")
        ]

    @figure
    def strip(self) -> Figure:
        roots = np.sqrt([1, self.size])[:, None]
        layers: list[Layer] = []
        for (key, (name, colour, _)), side in zip(_WAYS.items(), (1, -1), strict=True):
            points = self._path(key, np.arange(1, 6) / 6)
            places = pair(np.linspace(-8.4, 8.4, 5), 3.1 * side)
            layers += _filled(places[:, None] + ellipses(points, 48), colour)
            for x, size in zip(places[:, 0], size_of(points), strict=True):
                layers.append(Label(pair(x, 6.6 * side), f"{size:.1f}", colour))
            layers.append(
                Label(pair(0, 6.6 * side), name, colour, offset=(0, -18 * side), bold=True)
            )
        for at in (0, 1):
            layers += _filled(_HOMES[at] + ellipses(self.ends[at : at + 1], 48), at)
        tips = _HOMES + roots * self._axes
        layers += self._handles("tip", tips, lambda at, place: (place - _HOMES[at]) / roots[at])
        plot = fixed_plot("strip", self.title, Box(-16.8, 16.8, -8.4, 9.6), layers)
        return Figure(plot, "From A to B in six steps, with each ellipse's size")

    @figure
    def disk(self) -> Figure:
        def tip_at(_: int, place: Floats) -> Floats:
            return tip_of(_DISK.unproject(within_disk(place, _REACH)))

        plain, geodesic = (_DISK.project(self._path(key, _SHARES)) for key in _WAYS)
        layers: list[Layer] = [
            Lines([plain], MIXTURE, width=7, alpha=0.5),
            Lines([geodesic], FISHER, width=2.4),
            *self._handles("shape", _DISK.project(self.ends), tip_at),
        ]
        return Figure(_disk(layers), "Shapes on the way", legend=_LEGEND)

    @figure
    def sizes(self) -> Figure:
        marks: Marks = [
            Series(_SHARES, size_of(self._path(key, _SHARES)), colour, 2.4)
            for key, (_, colour, _) in _WAYS.items()
        ]
        marks += [Dots(pair([at], size), at, radius=5) for at, size in enumerate((1, self.size))]
        x, y = Axis("t, from A to B"), Axis("size", "log")
        chart = line_chart("sizes", "The size along each path", marks, x, y, y_range=(0.2, 12))
        return Figure(chart, "Sizes on the way", legend=_LEGEND)


class Shape(View):
    name, title = "learn.ellipse-shape", "A covariance as a size and a point of a disk"

    place = Array([0.2, 0.3], (-1, 1))
    size = Number(1, (0.25, 2), log=True, label="Size")

    @property
    def point(self) -> Floats:
        return self.size * _DISK.unproject(within_disk(self.place, _REACH))

    def quantities(self) -> dict[str, float]:
        first, second, correlation = _FAMILY.parameters(self.point)
        tip = tip_of(self.point)
        return {
            "first": first,
            "second": second,
            "correlation": correlation,
            "ratio": float(tip @ tip),
            "tilt": float(np.degrees(np.arctan2(tip[1], tip[0]))),
        }

    @figure
    def disk(self) -> Figure:
        def move(drag: Drag) -> None:
            self.place = within_disk(drag.place, _REACH)

        place = _DISK.project(self.point)
        handle = Handle("shape", place, "The shape of A", move, colour=0, caption="A")
        return Figure(_disk([handle]), "The disk of shapes")

    @figure
    def cloud(self) -> Figure:
        draws, box = _FAMILY.rvs(as_matrices(self.point), 200, 0), Box(-4.5, 4.5, -4.5, 4.5)
        layers = [Dots(draws, "faint", radius=1.8), *_filled(ellipses(self.point[None], 64), 0)]
        plot = fixed_plot("cloud", "Draws and their ellipse", box, layers, *_CHANNELS)
        return Figure(plot, "Its ellipse, and 200 draws")


def _with_averages(points: Floats) -> tuple[Floats, Floats]:
    """Some of the points to draw, and the plain average and the centre of mass of them all."""
    return points[4::8], np.array([points.mean(axis=0), _FAMILY.manifold.mean(points)[0]])


def _turned(degrees: float) -> tuple[Floats, Floats]:
    return _with_averages(turned_copies(_TRUE_LENGTH, degrees))


def _estimated(rows: int) -> tuple[Floats, Floats]:
    return _with_averages(sample_covariances(_TRUE_LENGTH, rows))


class Averages(View):
    name, title = "learn.ellipse-averages", "Two averages of many ellipses"

    turn = Number(40, (0, 90), step=1, label="Largest turn, in degrees")
    rows = Integer(10, (3, 40), label="Observations, n")

    def quantities(self) -> dict[str, float]:
        clouds = {
            "turned": self.kept(_turned, self.turn),
            "fitted": self.kept(_estimated, self.rows),
        }
        return {
            f"{key}_{name}": float(size)
            for key, (_, averages) in clouds.items()
            for name, size in zip(("plain", "centre"), size_of(averages), strict=True)
        }

    def _cloud(self, id: str, title: str, points: Floats, averages: Floats) -> Figure:
        plain, centre = ellipses(averages, 64)
        truth = ellipses(from_tip(pair([_TRUE_LENGTH], 0)), 64)
        layers: list[Layer] = [
            Lines(ellipses(points, 32), "faint", alpha=0.5),
            Lines([plain], MIXTURE, width=3),
            Lines([centre], FISHER, width=3),
            Lines(truth, "ink", width=1.4, dash=(5, 4)),
        ]
        legend = [
            *line_legend(("plain average", MIXTURE), ("centre of mass", FISHER)),
            Span("original", "ink", swatch="dashes"),
        ]
        plot = fixed_plot(id, title, Box(-2.6, 2.6, -2, 2), layers, *_CHANNELS)
        return Figure(plot, title, legend=legend)

    @figure
    def turned(self) -> Figure:
        return self._cloud("turned", "One ellipse, turned", *self.kept(_turned, self.turn))

    @figure
    def fitted(self) -> Figure:
        title = "One ellipse, estimated from n observations"
        return self._cloud("fitted", title, *self.kept(_estimated, self.rows))
