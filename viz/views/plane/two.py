"""The view of two distributions and the ways between them."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.geometry import paths
from raolab.core.geometry.halfplane import geodesic
from raolab.core.simulations.family_paths import example_ends, length_along, paths_of
from raolab.viz.runtime.fields import NORMALS, Array, Flag, Integer, Option
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Block, Span, Table, Text
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.controls import Button, Menu, Player
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Dots, Handle, Layer, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import number
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.bells import bell_among, box_around
from raolab.viz.views.common.spaces.space import Points, Space
from raolab.viz.views.common.spaces.space_view import SpaceView
from raolab.viz.views.common.spaces.stage import Stage, row_setter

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
#: The same paths, in any other family.
_IN_GENERAL = {
    "fisher": "The shortest way, at a constant speed.",
    "euclidean": "Straight in the parameters, which another choice of them would bend.",
    "exponential": "Straight in the natural coordinates: it blends the log densities.",
    "mixture": "Straight in the mean coordinates: it has the moments of a mixture of A and B.",
}


def end_handles(view: View, stage: Stage, field: str = "ends") -> list[Handle]:
    """A and B, for a view that keeps them in an attribute."""
    noun = stage.space.noun.capitalize()
    return [
        stage.handle(name, point, f"{noun} {name}", row_setter(view, field, end), end, name)
        for end, (name, point) in enumerate(zip("AB", getattr(view, field), strict=True))
    ]


def _measures(space: Space, ends: Floats) -> tuple[float, float, float]:
    both = space.family.shaped(ends)
    there, back = space.family.kl(both, both[::-1]).tolist()
    return float(space.manifold.distance(*ends)), there, back


def _traces(space: Space, ends: Floats) -> dict[str, Floats]:
    """The points of each path. Laws with no outcome in common have no e-geodesic."""
    apart, found = float(space.manifold.distance(*ends)), {}
    for key, path in paths_of(space.family).items():
        with suppress(InputError):
            found[key] = paths.trace(path, ends[0], ends[1], 100, apart)
    return found


def _lengths(space: Space, ends: Floats, traces: Mapping[str, Floats]) -> dict[str, float]:
    if space.is_normal:
        return {key: paths.length(path, ends[0], ends[1]) for key, path in paths.PATHS.items()}
    others = {key: length_along(space.manifold, traces[key]) for key in list(traces)[1:]}
    return {"fisher": float(space.manifold.distance(*ends)), **others}


def _divergence(value: float) -> str:
    """To three decimals at ordinary sizes, as a textbook gives it."""
    return "∞" if value == np.inf else number(value, 4 if 1 <= value < 10 else 3)


class TwoLaws(SpaceView):
    name, tab, order = "plane.two", "Two normals", 2
    title = "How far apart are two normals?"
    lead = "Drag A and B. The shortest way between two bell curves is not the straight one."
    essentials = "plane bells measures ways"

    path = Option({text[0]: key for key, text in _PATHS.items()}, label="Path")
    circles = Flag(False, label="Fisher ellipses", hint="Circles of one Fisher–Rao radius")
    curvature = Flag(False, label="Curvature")
    ends = Array(_START, NORMALS)
    ends_in = Points(2)
    frame = Integer(70, (0, _FRAMES - 1), undo=False)
    #: The point at the middle of a disk.
    origin = Array(geodesic(_START[0], _START[1], 0.5), NORMALS, undo=False)
    origin_in = Points(undo=False)

    def tab_name(self) -> str:
        return f"Two {self.space.noun}s"

    @property
    def laws(self) -> Floats:
        """A and B, in the family on show."""
        return self.own("ends", example_ends(self.space.family))

    @laws.setter
    def laws(self, points: Floats) -> None:
        self.set_own("ends", points)

    @property
    def _traces(self) -> dict[str, Floats]:
        return self.kept(_traces, self.space, self.laws)

    @property
    def _path(self) -> str:
        return self.path if self.path in self._traces else "fisher"

    def _along(self, t: float | Floats) -> Floats:
        return paths_of(self.space.family)[self._path](self.laws[0], self.laws[1], t)

    @property
    def _time(self) -> float:
        return self.frame / (_FRAMES - 1)

    def _player(self) -> Player:
        def seek(frame: int | None) -> None:
            self.frame = _FRAMES - 1 if frame is None else frame

        caption, timeline = f"t = {self._time:.2f}", PlayerAxis("t", 0, _FRAMES - 1)
        return Player("morph", _FRAMES, self.frame, caption, seek, bounce=True, timeline=timeline)

    def _recentre(self) -> None:
        self.set_own("origin", self.space.manifold.geodesic(self.laws[0], self.laws[1], 0.5))

    def quantities(self) -> Mapping[str, float | str | None]:
        apart, kl_ab, kl_ba = self.kept(_measures, self.space, self.laws)
        return {
            "distance": self.scale.shown(apart),
            "kl_ab": kl_ab,
            "kl_ba": kl_ba,
            **self.space.quantities(self.laws[0], "_a"),
            **self.space.quantities(self.laws[1], "_b"),
            "length": self._length(self._path),
            "t": self._time,
        }

    @control
    def ways(self) -> Block:
        offered = {_PATHS[key][0]: key for key in self._traces}
        return self.control("path", among=offered, shown=self._path, style="segments")

    def layout(self) -> Layout:
        name, _, explanation = _PATHS[self._path]
        title, lead = self.title, self.lead
        if not self.space.is_normal:
            title, explanation = "How far apart are two laws?", _IN_GENERAL[self._path]
            lead = "Drag A and B. There is one shortest way between them, and other straight ones."
        words = Text(f"Along the {name} path", "heading"), Text(explanation, "note")
        layers = Menu("layers", "Layers", [self.show("circles"), self.show("curvature")])
        return Layout(
            title,
            lead,
            [self.ways(), layers, *self.map_controls()],
            [Button("reset", "Reset", partial(self.reset_own, "ends"))],
            [self.plane()],
            [
                section(*words, self.bells(), self.points()),
                section(self.lengths()),
                section(self.measures()),
            ],
            topic=self.map.control("family"),
        )

    def _lift(self, stage: Stage, key: str, points: Floats) -> Floats:
        """On a line all the paths coincide, so each is drawn as an arch of its own."""
        start, end = stage.place(self.laws)[:, 0]
        shares = (stage.place(points)[..., 0] - start) / (end - start or 1)
        return stage.place(
            points, (0.9 - 0.3 * list(self._traces).index(key)) * 4 * shares * (1 - shares)
        )

    @figure
    def plane(self) -> Figure:
        chosen, traces = self._path, self._traces
        origin = self.own("origin", self.space.family.example)
        stage = self.stage_at("two", "two", origin, np.concatenate(list(traces.values())))
        overlays = self.overlays(stage, self.circles, self.curvature)
        layers: list[Layer] = [layer for each in overlays for layer in each.layers]
        layers += stage.graticule()
        for key, trace in traces.items():
            width = 3.5 if key == chosen else 1.5
            layers.append(Lines([self._lift(stage, key, trace)], _PATHS[key][1], width=width))
        stops, colour = (
            self._along(np.append(np.linspace(0.1, 0.9, 9), self._time)),
            _PATHS[chosen][1],
        )
        places = self._lift(stage, chosen, stops)
        layers += [
            *stage.glyphs(stops, colour),
            Dots(places[:-1], colour, radius=4),
            Dots(places[:-1], "panel", radius=2),
            Dots(places[-1:], colour, radius=8),
            *end_handles(self, stage, "laws"),
        ]
        words = f"Paths between two {self.space.noun}s"
        plot = stage.plot("two", words, layers, on_fit=self._recentre)
        legend = [Span(_PATHS[key][0], _PATHS[key][1], swatch="line") for key in traces]
        legend += [*(each.key(self.scale) for each in overlays), *stage.key()]
        return Figure(plot, words, legend=legend, player=self._player(), hidden=("title",))

    @figure
    def bells(self) -> Figure:
        (a, b), (name, colour, _), space = self.laws, _PATHS[self._path], self.space
        stops = np.vstack([a, b, self._traces[self._path][::10]])
        box = box_around(list(space.family.outline(stops, 2.5)))
        return Figure(
            bell_among("morphing", self._along(self._time), colour, [(a, 0), (b, 1)], box, space),
            f"Along the {name} path",
            legend=line_legend(("A", 0), ("B", 1), ("on the way", colour)),
            player=self._player(),
            hidden=("title", "legend", "player"),
            style="section",
        )

    @readout
    def points(self) -> Table:
        (a, b), colour = self.laws, _PATHS[self._path][1]
        named = ("A", 0, a), ("B", 1, b), ("On the way", colour, self._along(self._time))
        rows: list[list[str | Span]] = [
            [Span(name, tint, swatch="dot"), self.space.words(point)] for name, tint, point in named
        ]
        return Table("points", [], rows)

    def _length(self, path: str) -> float:
        lengths = self.kept(_lengths, self.space, self.laws, self._traces)
        return self.scale.shown(lengths[path])

    @readout
    def lengths(self) -> Table:
        rows: list[list[str | Span]] = [
            [Span(name, tint, swatch="line", bold=key == self._path), number(self._length(key))]
            for key, (name, tint, _) in _PATHS.items()
            if key in self._traces
        ]
        return Table("lengths", ["Path", self.scale.label("its length")], rows)

    @readout
    def measures(self) -> Table:
        apart, kl_ab, kl_ba = self.kept(_measures, self.space, self.laws)
        rows = [
            [self.scale.label("Distance, d"), number(self.scale.shown(apart))],
            ["KL(A ‖ B)", _divergence(kl_ab)],
            ["KL(B ‖ A)", _divergence(kl_ba)],
        ]
        return Table("measures", ["From A to B", ""], rows)
