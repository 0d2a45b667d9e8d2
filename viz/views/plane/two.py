"""The view of two normal distributions and the ways between them."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import paths
from raolab.core.geometry.halfplane import distance, geodesic
from raolab.core.geometry.normal import bell_curve, kl_divergence
from raolab.viz.runtime.fields import NORMALS, Array, Flag, Integer, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Span, Table, Text
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.controls import Button, Player
from raolab.viz.scene.exact import Timeline
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Dots, Handle, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import mean_and_sd, number
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.halfplane.bells import bell_among, box_around
from raolab.viz.views.common.halfplane.stage import Map, Stage, row_setter
from raolab.viz.views.common.halfplane.units import Units

_START = np.array([[-3.0, 0.5], [3.0, 2.2]])
_FRAMES = 201

# Each path's name, colour and what it keeps straight.
_PATHS: dict[str, tuple[str, Colour, str]] = {
    "fisher": (
        "Fisher–Rao",
        2,
        "The shortest way. It widens the bell, since wide bells are cheap to move.",
    ),
    "euclidean": ("Euclidean", 9, "Straight in (μ, σ). It is also the path of optimal transport."),
    "exponential": ("e-geodesic", 5, "Straight in (μ/σ², −1/2σ²): it blends the log densities."),
    "mixture": (
        "m-geodesic",
        3,
        "Straight in (μ, μ² + σ²): it has the moments of a mixture of A and B.",
    ),
}


def end_handles(view: View, stage: Stage) -> list[Handle]:
    """A and B, for a view that keeps them in a field `ends`."""
    return [
        stage.handle(name, point, f"Normal {name}", row_setter(view, "ends", end), end, name)
        for end, (name, point) in enumerate(zip("AB", view.values["ends"], strict=True))
    ]


def _lengths(ends: Floats) -> dict[str, float]:
    return {key: paths.length(path, ends[0], ends[1]) for key, path in paths.PATHS.items()}


def _measures(ends: Floats) -> tuple[float, float, float]:
    a, b = ends
    return float(distance(a, b)), float(kl_divergence(a, b)), float(kl_divergence(b, a))


def _divergence(value: float) -> str:
    """To three decimals at ordinary sizes, as a textbook gives it."""
    return number(value, 4 if 1 <= value < 10 else 3)


class TwoNormals(View):
    name, tab, order = "plane.two", "Two normals", 2
    title = "How far apart are two normals?"
    lead = "Drag A and B. The shortest way between two bell curves is not the straight one."
    essentials = "plane bells measures path"

    map = Shared(Map)
    units = Shared(Units)
    path = Option({text[0]: key for key, text in _PATHS.items()}, label="Path")
    circles = Flag(False, label="Equal circles", hint="Circles of one hyperbolic size")
    ends = Array(_START, NORMALS)
    frame = Integer(70, (0, _FRAMES - 1), undo=False)
    #: The point at the middle of a disk.
    origin = Array(geodesic(_START[0], _START[1], 0.5), NORMALS, undo=False)

    def _along(self, t: float | Floats) -> Floats:
        return paths.PATHS[self.path](self.ends[0], self.ends[1], t)

    @property
    def _time(self) -> float:
        return self.frame / (_FRAMES - 1)

    def _player(self) -> Player:
        def seek(frame: int | None) -> None:
            self.frame = _FRAMES - 1 if frame is None else frame

        caption, timeline = f"t = {self._time:.2f}", Timeline("t", 0, _FRAMES - 1)
        return Player("morph", _FRAMES, self.frame, caption, seek, bounce=True, timeline=timeline)

    def _recentre(self) -> None:
        self.origin = geodesic(self.ends[0], self.ends[1], 0.5)

    def quantities(self) -> Mapping[str, float | str | None]:
        apart, kl_ab, kl_ba = self.kept(_measures, self.ends)
        return {
            "distance": self.units.shown(apart),
            "kl_ab": kl_ab,
            "kl_ba": kl_ba,
            **dict(
                zip(("mu_a", "sigma_a", "mu_b", "sigma_b"), self.ends.ravel().tolist(), strict=True)
            ),
            "length": self._length(self.path),
            "t": self._time,
        }

    def layout(self) -> Layout:
        name, _, explanation = _PATHS[self.path]
        words = Text(f"Along the {name} path", "heading"), Text(explanation, "note")
        return self.arrange(
            [
                self.show("path", style="segments"),
                self.show("circles"),
                self.map.control("geometry"),
                self.units.control("scale"),
            ],
            [Button("reset", "Reset", partial(self.reset, "ends"))],
            [self.plane()],
            [
                section(*words, self.bells(), self.points()),
                section(self.lengths()),
                section(self.measures()),
            ],
        )

    @figure
    def plane(self) -> Figure:
        (a, b), colour = self.ends, _PATHS[self.path][1]
        traces = {key: paths.trace(path, a, b, 100) for key, path in paths.PATHS.items()}
        framed = np.concatenate(list(traces.values()))
        stage = Stage("two", "two", self.map.geometry, self.origin, framed, self.viewports)
        layers = stage.graticule()
        if self.circles:
            layers.append(stage.equal_circles()[0])
        for key, trace in traces.items():
            width = 3.5 if key == self.path else 1.5
            layers.append(Lines([stage.place(trace)], _PATHS[key][1], width=width))
        tenths = stage.place(self._along(np.linspace(0.1, 0.9, 9)))
        layers += [
            Dots(tenths, colour, radius=4),
            Dots(tenths, "panel", radius=2),
            Dots(stage.place(self._along(self._time)[None]), colour, radius=8),
        ]
        layers += end_handles(self, stage)
        plot = stage.plot("two", "Paths between two normals", layers, on_fit=self._recentre)
        legend = [Span(name, tint, swatch="line") for name, tint, _ in _PATHS.values()]
        return Figure(
            plot, plot.description, legend=legend, player=self._player(), hidden=("title",)
        )

    @figure
    def bells(self) -> Figure:
        (a, b), (name, colour, _) = self.ends, _PATHS[self.path]
        stops = paths.trace(paths.PATHS[self.path], a, b, 100)[::10]
        box = box_around(list(bell_curve(np.vstack([a, b, stops]), 2.5)))
        return Figure(
            bell_among("morphing", self._along(self._time), colour, [(a, 0), (b, 1)], box=box),
            f"Along the {name} path",
            legend=line_legend(("A", 0), ("B", 1), ("on the way", colour)),
            player=self._player(),
            hidden=("title", "legend", "player"),
            style="section",
        )

    @readout
    def points(self) -> Table:
        (a, b), colour = self.ends, _PATHS[self.path][1]
        named = ("A", 0, a), ("B", 1, b), ("On the way", colour, self._along(self._time))
        rows: list[list[str | Span]] = [
            [Span(name, tint, swatch="dot"), mean_and_sd(*point)] for name, tint, point in named
        ]
        return Table("points", [], rows)

    def _length(self, path: str) -> float:
        return self.units.shown(self.kept(_lengths, self.ends)[path])

    @readout
    def lengths(self) -> Table:
        rows: list[list[str | Span]] = [
            [
                Span(name, tint, swatch="line", bold=key == self.path),
                number(self._length(key)),
            ]
            for key, (name, tint, _) in _PATHS.items()
        ]
        return Table("lengths", ["Path", self.units.label("its length")], rows)

    @readout
    def measures(self) -> Table:
        apart, kl_ab, kl_ba = self.kept(_measures, self.ends)
        rows = [
            [self.units.label("Distance, d"), number(self.units.shown(apart))],
            ["KL(A ‖ B)", _divergence(kl_ab)],
            ["KL(B ‖ A)", _divergence(kl_ba)],
        ]
        return Table("measures", ["From A to B", ""], rows)
