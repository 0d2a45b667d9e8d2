"""For one normal, both gradients' paths in the half-plane."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.scales import to_scale
from raolab.core.simulations.one_normal import Ascent, one_dimension
from raolab.viz.runtime.fields import NORMALS, Array, Integer, Maybe, Number, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Group, Span, Table, Text
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import Button, Player
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Dots, Layer, Lines
from raolab.viz.scene.layout import Layout, aside, section
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.elliptical import SIMULATED, run_figure, status
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.common.spaces.units import Units
from raolab.viz.views.estimate.setup import Setup, stretch_field

_COLOURS = {"natural": 0, "euclidean": 4}
_NAMES = {key: Span(f"{key.title()} gradient", _COLOURS[key], swatch="line") for key in _COLOURS}
_ENDS: dict[str, Colour] = {"truth": "ink", "start": "muted"}
_FRAME = np.array([[-4.0, 0.1], [4.0, 4.0]])
_EXPLANATION = (
    "The natural gradient measures its steps with the half-plane's own ruler, so its path is the "
    "same in any unit. The Euclidean one crawls where σ is large and leaps where it is small. "
    "Change the data's scale and see which path moves."
)
_ascents = lru_cache(maxsize=32)(one_dimension)


class OneDimension(View):
    name, tab, order = "estimate.one", "One dimension", 5
    title = "Which way is uphill?"
    lead = "Two gradient ascents on the likelihood of one normal. Drag the start and the truth."

    setup = Shared(Setup)
    units = Shared(Units)
    step = Number(0.1, (0.01, 2), log=True, label="Step size")
    online = Option[bool]({"All the samples": False, "One sample": True}, label="Each step sees")
    stretch = stretch_field()
    truth = Array([2, 0.8], NORMALS)
    start = Array([-3, 1.5], NORMALS)
    frame = Maybe(Integer(), undo=False)

    @property
    def ascents(self) -> dict[str, Ascent]:
        ends = tuple(self.truth), tuple(self.start)
        return _ascents(*ends, self.step, self.online, self.setup.seed, self.stretch)

    def _errors(self, frame: int) -> dict[str, Floats]:
        """Each ascent's distances from the truth up to a frame, in the unit on show."""
        scale = self.units.scale
        return {key: to_scale(way.errors[: frame + 1], scale) for key, way in self.ascents.items()}

    def _player(self) -> Player:
        frames = max(len(ascent.points) for ascent in self.ascents.values())
        caption, pace = f"step {self.frame_at('frame', frames)}", max(frames / 6, 4)
        return self.player(
            "frame",
            "steps",
            frames,
            caption,
            frames_per_second=pace,
            stops=(1, 3, 10, 30),
            timeline=PlayerAxis("step", 0),
        )

    @figure
    def paths(self) -> Figure:
        player, title = self._player(), "Both gradients' paths"
        unit = "" if self.stretch == 1 else f"data in units of {self.stretch:g}"
        origin, framed = np.array([0.0, 1.0]), np.vstack([_FRAME, self.truth, self.start])
        stage = Stage("half-plane", "one", "half-plane", origin, framed, self.viewports, unit)
        layers: list[Layer] = []
        for key, ascent in self.ascents.items():
            points, colour = ascent.points[: player.frame + 1], _COLOURS[key]
            layers += [
                Lines([points], colour, width=2),
                Dots(points, colour, radius=2.6),
                Dots(points[-1:], colour, radius=6),
            ]
        layers += [
            stage.handle(end, self.values[end], f"Move the {end}", self.setter(end), colour, end)
            for end, colour in _ENDS.items()
        ]
        plot, legend = stage.plot("half-plane", title, layers), [*_NAMES.values()]
        return Figure(
            plot, title, legend=legend, note=SIMULATED, player=player, hidden=("title", "note")
        )

    @figure
    def distances(self) -> Figure:
        player = self._player()
        errors = self._errors(player.frame)
        series = [
            Series(np.arange(len(y), dtype=float), y, _COLOURS[k], 2) for k, y in errors.items()
        ]
        x, y, steps = Axis("step", "count"), Axis(scale="log"), (0, max(player.frames - 1, 1))
        plot = line_chart(
            "distances",
            "The distance from the truth",
            series,
            x,
            y,
            x_range=steps,
            y_range=(1e-3, 30),
        )
        title = self.units.label("Distance from the truth, d")
        chart = run_figure(plot, title, [*_NAMES.values()], SIMULATED, player)
        return replace(chart, style="section tall")

    @readout
    def endings(self) -> Block:
        taken = self._player().frame + 1
        rows = [
            [_NAMES[key], status(ascent.ending, taken >= len(ascent.points))]
            for key, ascent in self.ascents.items()
        ]
        return Group("section wide-names", [Table("endings", [], rows)])

    def quantities(self) -> Mapping[str, float | str | None]:
        errors = self._errors(self._player().frame)
        distances = {f"{key}_distance": float(each[-1]) for key, each in errors.items()}
        return {"step_size": self.step, **distances}

    def layout(self) -> Layout:
        ends = "truth", "start"
        reset = Button("reset", "Reset", partial(self.reset, *ends), enabled=self.is_changed(*ends))
        return self.arrange(
            [*map(self.control, ("step", "online", "stretch")), self.units.control("scale")],
            [self.setup.redraw_button(), reset],
            [self.paths()],
            [self.endings(), self.distances(), aside(section(Text(_EXPLANATION)))],
        )
