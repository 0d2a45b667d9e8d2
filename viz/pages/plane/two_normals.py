"""The view of two normal distributions and the ways between them."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.geometry import paths
from raolab.core.geometry.halfplane import SQRT2, distance, geodesic
from raolab.core.geometry.normal import bell_curve, kl_divergence
from raolab.viz.figure.controls import Button, Player, choice, selector, toggle
from raolab.viz.figure.history import History
from raolab.viz.figure.layers import Dots, Handle, Layer, Lines
from raolab.viz.figure.layout import Content
from raolab.viz.figure.memory import Fields, attribute, normals, parameters
from raolab.viz.figure.numbers import mean_and_sd, number
from raolab.viz.figure.palette import Colour
from raolab.viz.figure.scene import Blocks, Group, Span, Table, Text, Viewport
from raolab.viz.halfplane.bells import bell_among, box_around
from raolab.viz.halfplane.stage import Stage
from raolab.viz.pages.plane.view import View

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


class TwoNormalsView(View):
    path = selector("Path", {text[0]: key for key, text in _PATHS.items()})
    circles = param.Boolean(False, label="Equal circles", doc="Circles of one hyperbolic size")
    frame = param.Integer(70, bounds=(0, _FRAMES - 1))

    def __init__(self) -> None:
        super().__init__()
        self.ends: History[Floats] = History(_START)
        self.origin = geodesic(_START[0], _START[1], 0.5)

    @property
    def edited(self) -> bool:
        return self.ends.edited

    def memory(self) -> Sequence[Fields]:
        ends = {
            "ends": self.ends.field(normals([2])),
            "origin": attribute(self, "origin", normals([])),
        }
        return [{**parameters(self), **ends}]

    def content(self, geometry: str, viewports: Mapping[str, Viewport]) -> Content:
        a, b = self.ends.now
        traces = {key: paths.trace(path, a, b, 100) for key, path in paths.PATHS.items()}
        framed = np.concatenate(list(traces.values()))
        stage = Stage("two", "two", geometry, self.origin, framed, viewports)
        t = self.frame / (_FRAMES - 1)
        moving = paths.PATHS[self.path](a, b, t)
        layers = self._layers(stage, traces, moving)
        seek = partial(setattr, self, "frame")
        return Content(
            "How far apart are two normals?",
            "Drag A and B. The shortest way between two bell curves is not the straight one.",
            [choice(self.param.path, "segments"), toggle(self.param.circles)],
            [*self.ends.buttons(), Button("reset", "Reset", lambda: self.ends.record(_START))],
            [
                stage.plot("two", "Paths between two normals", layers, on_fit=self._recentre),
                Text(
                    [Span(name, tint, swatch="line") for name, tint, _ in _PATHS.values()], "legend"
                ),
                Player("morph", _FRAMES, self.frame, f"t = {t:.2f}", seek, bounce=True),
            ],
            self._side(traces[self.path], moving),
        )

    def _recentre(self) -> None:
        a, b = self.ends.now
        self.origin = geodesic(a, b, 0.5)

    def _drag(self, end: int, point: Floats, gesture: int) -> None:
        ends = self.ends.now.copy()
        ends[end] = point
        self.ends.record(ends, gesture)

    def _layers(self, stage: Stage, traces: Mapping[str, Floats], moving: Floats) -> list[Layer]:
        ends, colour = self.ends.now, _PATHS[self.path][1]
        layers = stage.graticule()
        if self.circles:
            layers.append(stage.equal_circles()[0])
        for key, trace in traces.items():
            width = 3.5 if key == self.path else 1.5
            layers.append(Lines([stage.place(trace)], _PATHS[key][1], width=width))
        tenths = paths.PATHS[self.path](ends[0], ends[1], np.linspace(0.1, 0.9, 9))
        layers += [
            Dots(stage.place(tenths), colour, radius=4),
            Dots(stage.place(tenths), "panel", radius=2),
            Dots(stage.place(moving[None]), colour, radius=8),
        ]
        for end, name in enumerate("AB"):
            drag = stage.dragging(partial(self._drag, end))
            place = stage.place(ends[end])
            layers.append(Handle(name, place, f"Normal {name}", drag, colour=end, caption=name))
        return layers

    def _side(self, trace: Floats, moving: Floats) -> Blocks:
        a, b = self.ends.now
        name, colour, explanation = _PATHS[self.path]
        box = box_around([bell_curve(point, 2.5) for point in (a, b, *trace[::10])])
        points: list[list[str | Span]] = [
            [Span(label, tint, swatch="dot"), mean_and_sd(*point)]
            for label, tint, point in (("A", 0, a), ("B", 1, b), ("On the way", colour, moving))
        ]
        lengths: list[list[str | Span]] = [
            [
                Span(label, tint, swatch="line", bold=key == self.path),
                number(paths.length(paths.PATHS[key], a, b)),
            ]
            for key, (label, tint, _) in _PATHS.items()
        ]
        apart = float(distance(a, b))
        measures = [
            ["Distance, d", number(apart)],
            ["In Fisher's units, √2·d", number(SQRT2 * apart)],
            ["KL(A ‖ B)", number(float(kl_divergence(a, b)))],
            ["KL(B ‖ A)", number(float(kl_divergence(b, a)))],
        ]
        return [
            Group(
                "section",
                [
                    Text(f"Along the {name} path", "heading"),
                    Text(explanation, "note"),
                    bell_among("morphing", moving, colour, [(a, 0), (b, 1)], box=box),
                    Table("points", [], points),
                ],
            ),
            Group("section", [Table("lengths", ["Path", "its hyperbolic length"], lengths)]),
            Group("section", [Table("measures", ["From A to B", ""], measures)]),
        ]
