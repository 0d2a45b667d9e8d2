"""The view in which a gradient descent looks for the centre of mass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import arcs
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import geodesic
from raolab.core.simulations.centre_descent import ARRIVED, CentreSearch, Descent, DescentOutcome
from raolab.viz.figure.controls import Button, Player, slider, toggle
from raolab.viz.figure.history import History
from raolab.viz.figure.layers import Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.figure.layout import Content
from raolab.viz.figure.memory import Fields, attribute, normals, parameters, whole
from raolab.viz.figure.numbers import count, number
from raolab.viz.figure.playback import Playhead
from raolab.viz.figure.scene import Axis, Blocks, Group, Plot, Span, Text, Viewport
from raolab.viz.halfplane.stage import Stage
from raolab.viz.pages.plane.view import View

_MOST_STEPS = 40
_FRAMES_A_STEP = 24
_CONSTANT, _NEWTON = 4, 0  # colours


@dataclass(frozen=True, eq=False)
class _Problem:
    points: Floats
    start: Floats


def _draw_points(seed: int) -> Floats:
    return RiemannianGaussian((0, 1), 0.9).rvs(30, seed)


@dataclass(frozen=True)
class Showing:
    """Both descents, and the parts that show them, for a page or a lesson to lay out."""

    run: Descent
    newton: Descent
    limit: float
    plane: Plot
    errors: Plot
    player: Player


_FIRST = _Problem(_draw_points(0), np.array([-5.0, 4.5]))


class CentreOfMassView(View):
    step = param.Number(0.4, bounds=(0.05, 2.5), step=0.01, label="Step size, λ")
    newton = param.Boolean(
        False, label="Draw Newton's path too", doc="raolab's default, which needs no step size"
    )

    def __init__(self, camera: str = "centre") -> None:
        super().__init__()
        self._camera = camera
        self.problems = History(_FIRST)
        self.draws = 0
        self.playhead = Playhead("descent")

    @property
    def edited(self) -> bool:
        return self.problems.edited

    def memory(self) -> Sequence[Fields]:
        def problem(stored: Any) -> _Problem:
            return _Problem(
                normals([len(_FIRST.points)])(stored["points"]), normals([])(stored["start"])
            )

        rest = {
            "problem": self.problems.field(problem),
            "draws": attribute(self, "draws", whole()),
            "frame": self.playhead.field,
        }
        return [{**parameters(self), **rest}]

    def showing(self, geometry: str, viewports: Mapping[str, Viewport]) -> Showing:
        problem = self.problems.now
        search = CentreSearch(problem.points)
        run = search.constant(problem.start, self.step, _MOST_STEPS)
        newton = search.newton(problem.start, _MOST_STEPS)
        last = (len(run.path) - 1) * _FRAMES_A_STEP
        time = self.playhead.at(last + 1) / _FRAMES_A_STEP
        framed = np.vstack([problem.points, problem.start])
        stage = Stage(
            self._camera, str(self.draws), geometry, np.array([0.0, 1.0]), framed, viewports
        )
        layers = [
            *stage.graticule(),
            *self._cloud(stage, search, _position(run, time)),
            *(_route(stage, newton, _MOST_STEPS, _NEWTON) if self.newton else []),
            *_route(stage, run, time, _CONSTANT),
            self._start_handle(stage),
        ]
        caption = f"step {int(time)} of {len(run.path) - 1}"
        player = self.playhead.player(
            last + 1, caption, frames_per_second=48, stride=_FRAMES_A_STEP
        )
        plane = stage.plot("centre", "A descent to the centre of mass", layers)
        errors = _error_plot(run, newton, time)
        return Showing(run, newton, search.longest_stable_step, plane, errors, player)

    def content(self, geometry: str, viewports: Mapping[str, Viewport]) -> Content:
        shown = self.showing(geometry, viewports)
        return Content(
            "What is the average of many normals?",
            "Each step moves λ times the mean pull of the points. Drag the start, then raise λ.",
            [
                slider(self.param.step, ((shown.limit, "limit"),)),
                toggle(self.param.newton),
                Button("redraw", "New points", self._new_points),
            ],
            [*self.problems.buttons(), Button("reset", "Reset", self._reset)],
            [shown.plane, shown.player],
            self._side(shown),
        )

    def _new_points(self) -> None:
        self.draws += 1
        self.problems.record(replace(self.problems.now, points=_draw_points(self.draws)))

    def _reset(self) -> None:
        self.problems.record(_FIRST)
        self.draws = 0
        self.step = self.param.step.default
        self.playhead.seek(None)

    def _drag_point(self, stage: Stage, drag: Drag) -> None:
        points = self.problems.now.points.copy()
        points[drag.item] = stage.point(drag.place)
        self.problems.record(replace(self.problems.now, points=points), drag.gesture)

    def _start_handle(self, stage: Stage) -> Handle:
        def move(start: Floats, gesture: int) -> None:
            self.problems.record(replace(self.problems.now, start=start), gesture)

        place = stage.place(self.problems.now.start)
        return Handle(
            "start", place, "Start", stage.dragging(move), colour=_CONSTANT, caption="start"
        )

    def _cloud(self, stage: Stage, search: CentreSearch, here: Floats) -> list[Layer]:
        points = self.problems.now.points
        spokes = arcs(here, points)
        centre = stage.place(search.centre)
        drag = partial(self._drag_point, stage)
        return [
            Lines(stage.place(spokes), "faint", alpha=0.55),
            Dots(stage.place(points), "muted", radius=4, id="points", on_drag=drag),
            Dots(centre[None], "ink", radius=10, hollow=True),
            Label(centre, "centre of mass", "ink", offset=(12, -14), align="left", bold=True),
        ]

    def _side(self, shown: Showing) -> Blocks:
        outcome, reason = verdict(shown.run, self.step, shown.limit)
        newton_steps = count(len(shown.newton.path) - 1, "step")
        legend = [
            Span("constant step", _CONSTANT, swatch="line"),
            Span("Newton", _NEWTON, swatch="line"),
        ]
        return [
            Group("section", [Text(outcome, "heading", "verdict"), Text(reason)]),
            Group(
                "section tall",
                [
                    Text("Distance from the centre of mass, d", "note"),
                    shown.errors,
                    Text(legend, "legend"),
                ],
            ),
            Group(
                "section",
                [
                    Text("z ← exp(z, λ · mean log(z, zᵢ))", "formula"),
                    Text(
                        "The constant step is Said, Bombrun and Berthoumieu's (2014). raolab's "
                        "own fits use Newton's method with a safe fallback, which takes "
                        f"{newton_steps} from this start.",
                        "note",
                    ),
                ],
            ),
        ]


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


def _error_plot(run: Descent, newton: Descent, time: float) -> Plot:
    ours, theirs = (
        np.column_stack([np.arange(len(each.errors)), each.errors.clip(ARRIVED / 100)])
        for each in (newton, run)
    )
    layers: list[Layer] = [
        Lines([ours], _NEWTON, width=1.5),
        Lines([theirs], _CONSTANT, alpha=0.3),
        Lines([theirs[: int(time) + 1]], _CONSTANT, width=2),
        Dots(theirs[int(time)][None], _CONSTANT, radius=4),
    ]
    box = Box(0, _MOST_STEPS, ARRIVED / 2, 100)
    x, y = Axis("step", "count"), Axis(scale="log")
    return Plot("errors", "Distance from the centre at each step", box, layers, x=x, y=y)


def verdict(run: Descent, step: float, limit: float) -> tuple[str, str]:
    steps, bound = count(len(run.path) - 1, "step"), number(limit)
    return {
        DescentOutcome.CONVERGED: (
            f"It converges in {steps}",
            f"For these points, the descent can settle for any λ below {bound}.",
        ),
        DescentOutcome.UNFINISHED: (
            f"It is still on its way after {steps}",
            "A step this short crawls."
            if step < limit / 2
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
