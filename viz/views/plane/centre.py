"""The view in which a gradient descent looks for the centre of mass."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import arcs
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import geodesic
from raolab.core.geometry.scales import to_scale
from raolab.core.simulations.centre_descent import ARRIVED, CentreSearch, Descent, DescentOutcome
from raolab.viz.runtime.fields import NORMALS, Array, Flag, Integer, MapOf, Maybe, Number
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Plot, Span, Text
from raolab.viz.scene.controls import Button, Player
from raolab.viz.scene.exact import Timeline
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Box, Dots, Drag, Label, Layer, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.halfplane.stage import Map, Stage, rounded
from raolab.viz.views.common.halfplane.units import Units

_MAX_STEPS = 40
_FRAMES_A_STEP = 24
_CONSTANT, _NEWTON = 4, 0  # colours
_ORIGIN = np.array([0.0, 1.0])
LEGEND = (Span("constant step", _CONSTANT, swatch="line"), Span("Newton", _NEWTON, swatch="line"))


class Descents(NamedTuple):
    constant: Descent
    newton: Descent
    centre: Floats
    #: The longest constant step that can settle.
    limit: float


@lru_cache(maxsize=32)
def _drawn(seed: int) -> Floats:
    return RiemannianGaussian(_ORIGIN, 0.9).rvs(30, seed)


def _descents(points: Floats, start: Floats, step: float) -> Descents:
    search = CentreSearch(points)
    constant, newton = search.constant(start, step, _MAX_STEPS), search.newton(start, _MAX_STEPS)
    return Descents(constant, newton, search.centre, search.longest_stable_step)


class CentreOfMass(View):
    name, tab, order = "plane.centre", "Centre of mass", 3
    title = "What is the average of many normals?"
    lead = "Each step moves λ times the mean pull of the points. Drag the start, then raise λ."
    essentials = "plane errors outcome step newton"

    map = Shared(Map)
    units = Shared(Units)
    step = Number(0.4, (0.05, 2.5), label="Step size, λ")
    newton = Flag(
        False, label="Draw Newton's path too", hint="raolab's default, which needs no step size"
    )
    start = Array([-5, 4.5], NORMALS)
    #: The seed of the points, and by their numbers, those that were dragged since.
    draws = Integer()
    moved = MapOf(Array([0, 1], NORMALS))
    frame = Maybe(Integer(), undo=False)

    @property
    def points(self) -> Floats:
        return np.array([self.moved.get(str(at), x) for at, x in enumerate(_drawn(self.draws))])

    @property
    def descents(self) -> Descents:
        return self.kept(_descents, self.points, self.start, self.step)

    def _new_points(self) -> None:
        self.draws, self.moved = self.draws + 1, {}

    def _move_point(self, stage: Stage, drag: Drag) -> None:
        self.put("moved", str(drag.item), rounded(stage.point(drag.place)))

    def quantities(self) -> Mapping[str, float | str | None]:
        run, newton, centre, limit = self.descents
        return {
            "mu": float(centre[0]),
            "sigma": float(centre[1]),
            "limit": limit,
            "steps": len(run.path) - 1,
            "newton_steps": len(newton.path) - 1,
            "outcome": self.verdict()[0].lower(),
        }

    def layout(self) -> Layout:
        limit, newton_steps = self.descents.limit, len(self.descents.newton.path) - 1
        credit = (
            "The constant step is Said, Bombrun and Berthoumieu's (2014). raolab's own fits use "
            f"Newton's method with a safe fallback, which takes {count(newton_steps, 'step')} "
            "from this start."
        )
        reset = partial(self.reset, "step", "start", "draws", "moved", "frame")
        errors = self.errors()
        return self.arrange(
            [
                self.show("step", marks=((limit, "limit"),)),
                self.show("newton"),
                self.redraw(),
                self.map.control("geometry"),
                self.units.control("scale"),
            ],
            [Button("reset", "Reset", reset)],
            [self.plane()],
            [
                self.outcome(),
                section(Text(errors.title, "label"), errors),
                section(Text("z ← exp(z, λ · mean log(z, zᵢ))", "formula"), Text(credit, "note")),
            ],
        )

    @control
    def redraw(self) -> Button:
        return Button("redraw", "New points", self._new_points)

    def _player(self, run: Descent) -> Player:
        steps = len(run.path) - 1
        frames = steps * _FRAMES_A_STEP + 1
        caption = f"step {self.frame_at('frame', frames) // _FRAMES_A_STEP} of {steps}"
        return self.player(
            "frame",
            "descent",
            frames,
            caption,
            frames_per_second=48,
            stride=_FRAMES_A_STEP,
            stops=[step * _FRAMES_A_STEP for step in (1, 2, 3)],
            timeline=Timeline("step", 0, _FRAMES_A_STEP),
        )

    @figure
    def plane(self) -> Figure:
        (run, newton, centre, _), points = self.descents, self.points
        player = self._player(run)
        time, framed = player.frame / _FRAMES_A_STEP, np.vstack([points, self.start])
        stage = Stage("centre", str(self.draws), self.map.geometry, _ORIGIN, framed, self.viewports)
        centre, drag = stage.place(centre), partial(self._move_point, stage)
        layers = [
            *stage.graticule(),
            Lines(stage.place(arcs(_position(run, time), points)), "faint", alpha=0.55),
            Dots(stage.place(points), "muted", radius=4, id="points", on_drag=drag),
            Dots(centre[None], "ink", radius=10, hollow=True),
            Label(centre, "centre of mass", "ink", offset=(12, -14), align="left", bold=True),
            *(_route(stage, newton, _MAX_STEPS, _NEWTON) if self.newton else []),
            *_route(stage, run, time, _CONSTANT),
            stage.handle("start", self.start, "Start", self.setter("start"), _CONSTANT, "start"),
        ]
        return uncaptioned(
            stage.plot("centre", "A descent to the centre of mass", layers),
            "The path of the descent",
            legend=LEGEND if self.newton else LEGEND[:1],
            note=f"The points are made up, and λ = {self.step:.2f}.",
            player=player,
        )

    @figure
    def errors(self) -> Figure:
        run, newton, *_ = self.descents
        player = self._player(run)
        return Figure(
            _error_plot(run, newton, player.frame / _FRAMES_A_STEP, self.units.scale),
            self.units.label("Distance from the centre of mass, d"),
            legend=LEGEND,
            player=player,
            hidden=("title", "player"),
            style="section tall",
        )

    @readout
    def outcome(self) -> Block:
        outcome, reason = self.verdict()
        return section(Text(outcome, "heading", "verdict"), Text(reason))

    def verdict(self) -> tuple[str, str]:
        """How the constant steps end, and why."""
        run, _, _, limit = self.descents
        steps, bound = count(len(run.path) - 1, "step"), number(limit)
        return {
            DescentOutcome.CONVERGED: (
                f"It converges in {steps}",
                f"For these points, the descent can settle for any λ below {bound}.",
            ),
            DescentOutcome.UNFINISHED: (
                f"It is still on its way after {steps}",
                "A step this short crawls."
                if self.step < limit / 2
                else f"So close to the limit of {bound}, it zigzags across the centre.",
            ),
            DescentOutcome.OSCILLATING: (
                "It oscillates",
                f"Above λ = {bound} each step overshoots the centre by more than it corrects. In a "
                "flat plane that limit would be 2; curvature lowers it.",
            ),
            DescentOutcome.DIVERGING: (
                "It diverges",
                "From λ = 2 up, every step lands farther away than it started.",
            ),
        }[run.outcome]


def _position(run: Descent, time: float) -> Floats:
    done = min(int(time), len(run.path) - 1)
    return geodesic(run.path[done], run.path[min(done + 1, len(run.path) - 1)], min(time - done, 1))


def _route(stage: Stage, run: Descent, time: float, colour: int) -> list[Layer]:
    stops = np.vstack([run.path[: int(time) + 1], _position(run, time)])
    legs = arcs(stops[:-1], stops[1:])
    return [
        Lines(stage.place(legs), colour, width=2, alpha=0.85),
        Dots(stage.place(stops), colour, radius=3.5),
        Dots(stage.place(stops[-1:]), colour, radius=6),
    ]


def _error_plot(run: Descent, newton: Descent, time: float, scale: str) -> Plot:
    errors = (to_scale(each.errors, scale).clip(ARRIVED / 100) for each in (newton, run))
    ours, theirs = (np.column_stack([np.arange(len(each)), each]) for each in errors)
    layers: list[Layer] = [
        Lines([ours], _NEWTON, width=1.5),
        Lines([theirs], _CONSTANT, alpha=0.3),
        Lines([theirs[: int(time) + 1]], _CONSTANT, width=2),
        Dots(theirs[int(time)][None], _CONSTANT, radius=4),
    ]
    box = Box(0, _MAX_STEPS, ARRIVED / 2, 100)
    x, y = Axis("step", "count"), Axis(scale="log")
    return Plot("errors", "Distance from the centre at each step", box, layers, x=x, y=y)
