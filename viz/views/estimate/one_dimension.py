"""For one normal, both gradients' paths in the half-plane."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.simulations.one_normal import one_dimension
from raolab.viz.figure.history import History
from raolab.viz.figure.memory import Fields, normals
from raolab.viz.figure.playback import Playhead
from raolab.viz.scene.blocks import Axis, Group, Span, Table, Text, Viewport
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import Button, choice, selector, slider
from raolab.viz.scene.layers import Dots, Handle, Layer, Lines
from raolab.viz.scene.layout import Content, section
from raolab.viz.views.common.elliptical.racing import status
from raolab.viz.views.common.halfplane.stage import Stage
from raolab.viz.views.estimate.setup import Setup, stretch_selector
from raolab.viz.views.estimate.view import View

_GRADIENTS = {"natural": ("Natural gradient", 0), "euclidean": ("Euclidean gradient", 4)}
_FRAME = np.array([[-4.0, 0.1], [4.0, 4.0]])
_FIRST = {"truth": np.array([2.0, 0.8]), "start": np.array([-3.0, 1.5])}
_paths = lru_cache(maxsize=32)(one_dimension)


class OneDimensionView(View):
    online = selector("Each step sees", {"All the samples": False, "One sample": True})
    stretch = stretch_selector()
    step = param.Number(0.1, bounds=(0.01, 2), label="Step size")

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.points = History(_FIRST)
        self.playhead = Playhead("steps")

    def fields(self) -> Fields:
        def points(stored: Any) -> dict[str, Floats]:
            return {which: normals([])(stored[which]) for which in ("truth", "start")}

        return {"frame": self.playhead.field, "points": self.points.field(points)}

    def _move(self, which: str, point: Floats, gesture: int) -> None:
        self.points.record(self.points.now | {which: point}, gesture)

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        truth, start = (tuple(point) for point in self.points.now.values())
        paths = _paths(truth, start, self.step, self.online, self.setup.seed, self.stretch)
        frames = max(len(path.points) for path in paths.values())
        at = self.playhead.at(frames)
        unit = "" if self.stretch == 1 else f"data in units of {self.stretch:g}"
        framed = np.vstack([_FRAME, truth, start])
        stage = Stage(
            "half-plane", "one", "half-plane", np.array([0.0, 1.0]), framed, viewports, unit
        )
        layers: list[Layer] = []
        series, rows = [], list[list[str | Span]]()
        for key, (name, colour) in _GRADIENTS.items():
            points, errors = paths[key].points[: at + 1], paths[key].errors[: at + 1]
            layers += [
                Lines([points], colour, width=2),
                Dots(points, colour, radius=2.6),
                Dots(points[-1:], colour, radius=6),
            ]
            series.append(Series(np.arange(len(errors), dtype=float), errors, colour, 2))
            ended = len(points) == len(paths[key].points)
            rows.append([Span(name, colour, swatch="line"), status(paths[key].ending, ended)])
        for which, point in self.points.now.items():
            drag = stage.dragging(partial(self._move, which))
            layers.append(
                Handle(
                    which,
                    point,
                    f"Move the {which}",
                    drag,
                    colour="ink" if which == "truth" else "muted",
                    caption=which,
                )
            )
        chart = line_chart(
            "distances",
            "The distance from the truth",
            series,
            Axis("step", "count"),
            Axis(scale="log"),
            x_range=(0, max(frames - 1, 1)),
            y_range=(1e-3, 30),
        )
        step = replace(slider(self.param.step), log=True)
        moved = self.points.now is not _FIRST
        reset = Button("reset", "Reset", partial(self.points.record, _FIRST), enabled=moved)
        explanation = (
            "The natural gradient measures its steps with the half-plane's own ruler, so its "
            "path is the same in any unit. The Euclidean one crawls where σ is large and leaps "
            "where it is small. Change the data's scale and see which path moves."
        )
        return Content(
            "Which way is uphill?",
            "Two gradient ascents on the likelihood of one normal. Drag the start and the truth.",
            [step, choice(self.param.online), choice(self.param.stretch)],
            [self.setup.redraw_button(), *self.points.buttons(), reset],
            [
                stage.plot("half-plane", "Both gradients' paths", layers),
                Text([row[0] for row in rows], "legend"),
                self.playhead.player(frames, f"step {at}", frames_per_second=max(frames / 6, 4)),
            ],
            [
                Group("section wide-names", [Table("endings", [], rows)]),
                Group("section tall", [Text("Distance from the truth, d", "heading"), chart]),
                section(Text(explanation)),
            ],
        )
