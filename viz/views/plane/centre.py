"""The view in which a gradient descent looks for the centre of mass."""

from collections.abc import Mapping
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.simulations.centre_descent import ARRIVED, CentreSearch, Descent, DescentOutcome
from raolab.viz.runtime.fields import NORMALS, Array, Flag, Integer, Maybe, Number
from raolab.viz.runtime.view import control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Plot, Span, Text
from raolab.viz.scene.controls import Button, Player
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Box, Dots, Label, Layer, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.spaces.space import Points, Space
from raolab.viz.views.common.spaces.space_view import SpaceView
from raolab.viz.views.common.spaces.stage import Stage

_MAX_STEPS = 40
_FRAMES_A_STEP = 24
_CONSTANT, _NEWTON = 4, 0  # colours
LEGEND = (Span("constant step", _CONSTANT, swatch="line"), Span("Newton", _NEWTON, swatch="line"))


class Descents(NamedTuple):
    constant: Descent
    newton: Descent
    centre: Floats
    #: The longest constant step that can settle.
    limit: float


@lru_cache(maxsize=32)
def _drawn(space: Space, seed: int) -> Floats:
    manifold, middle = space.manifold, space.family.example
    gamma = 0.9 if space.is_normal else 0.35 if space.family.support == "categories" else 0.7
    return manifold.clip(RiemannianGaussian(middle, gamma, manifold).rvs(30, seed))


@lru_cache(maxsize=32)
def _far_start(space: Space) -> Floats:
    manifold, middle = space.manifold, space.family.example
    radius = 1.5 if space.family.support == "categories" else 2.4
    return space.rounded(manifold.along_angle(middle, radius, 3.4 if manifold.has_edges else 2.2))


def _descents(search: CentreSearch, start: Floats, step: float) -> Descents:
    constant, newton = search.constant(start, step, _MAX_STEPS), search.newton(start, _MAX_STEPS)
    return Descents(constant, newton, search.centre, search.longest_stable_step)


class CentreOfMass(SpaceView):
    name, tab, order = "plane.centre", "Centre of mass", 3
    title = "What is the average of many normals?"
    lead = "Each step moves λ times the mean pull of the points. Drag the start, then raise λ."
    essentials = "plane errors outcome step newton"

    step = Number(0.4, (0.05, 2.5), label="Step size, λ")
    newton = Flag(
        False, label="Draw Newton's path too", hint="raolab's default, which needs no step size"
    )
    start = Array([-5, 4.5], NORMALS)
    start_in = Points()
    #: The seed of the points, and by their numbers, those that were dragged since.
    draws = Integer()
    moved = Points()
    frame = Maybe(Integer(), undo=False)

    @property
    def points(self) -> Floats:
        drawn = enumerate(_drawn(self.space, self.draws))
        return np.array([self.moved.get(self.space.key(at), point) for at, point in drawn])

    @property
    def _start_point(self) -> Floats:
        return self.own("start", _far_start(self.space))

    @property
    def descents(self) -> Descents:
        search = self.kept(CentreSearch, self.points, self.space.manifold)
        return self.kept(_descents, search, self._start_point, self.step)

    def _new_points(self) -> None:
        self.draws, self.moved = self.draws + 1, {}

    def _move_point(self, index: int, point: Floats) -> None:
        self.put("moved", self.space.key(index), self.space.rounded(point))

    def quantities(self) -> Mapping[str, float | str | None]:
        run, newton, centre, limit = self.descents
        return {
            **self.space.quantities(centre),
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
        reset = partial(self.reset, "step", "start", "start_in", "draws", "moved", "frame")
        errors = self.errors()
        return Layout(
            self.title.replace("normal", self.space.noun),
            self.lead,
            [
                self.show("step", marks=((limit, "limit"),) if limit < 2.5 else ()),
                self.show("newton"),
                self.redraw(),
                *self.map_controls(),
            ],
            [Button("reset", "Reset", reset)],
            [self.plane()],
            [
                self.outcome(),
                section(Text(errors.title, "label"), errors),
                section(Text("z ← exp(z, λ · mean log(z, zᵢ))", "formula"), Text(credit, "note")),
            ],
            topic=self.map.control("family"),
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
            timeline=PlayerAxis("step", 0, _FRAMES_A_STEP),
        )

    @figure
    def plane(self) -> Figure:
        (run, newton, centre, _), points = self.descents, self.points
        player = self._player(run)
        time, start, space = player.frame / _FRAMES_A_STEP, self._start_point, self.space
        framed = np.vstack([points, start])
        stage = self.stage_at("centre", str(self.draws), space.family.example, framed)
        middle, grey = stage.place(centre), np.zeros(len(points), np.intp)
        pulls = space.manifold.arcs(_position(stage, run, time), points)
        hanging = np.outer(stage.lifts(grey), np.linspace(0, 1, pulls.shape[1]))
        move = partial(self.set_own, "start")
        layers = [
            *stage.graticule(),
            Lines(stage.place(pulls, hanging), "faint", alpha=0.55),
            *stage.populations(
                points, grey, self._move_point, colour="muted", radius=4, id="points"
            ),
            Dots(middle[None], "ink", radius=10, hollow=True),
            *(_route(stage, newton, _MAX_STEPS, _NEWTON) if self.newton else []),
            *_route(stage, run, time, _CONSTANT),
            Label(middle, "centre of mass", "ink", offset=(12, -14), align="left", bold=True),
            stage.handle("start", start, "Start", move, _CONSTANT, "start"),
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
            _error_plot(run, newton, player.frame / _FRAMES_A_STEP, self.scale.shown(1)),
            self.scale.label("Distance from the centre of mass, d"),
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
                "flat space that limit is 2. Negative curvature lowers it, and positive raises it.",
            ),
            DescentOutcome.DIVERGING: (
                "It diverges",
                "From λ = 2 up, every step lands farther away than it started."
                if self.step >= 2
                else "From so far away, a step overshoots the range in which this family is shown.",
            ),
        }[run.outcome]


def _position(stage: Stage, run: Descent, time: float) -> Floats:
    done = min(int(time), len(run.path) - 1)
    if time == done or done == len(run.path) - 1:
        return np.asarray(run.path[done])
    return stage.space.manifold.geodesic(run.path[done], run.path[done + 1], time - done)


def _route(stage: Stage, run: Descent, time: float, colour: int) -> list[Layer]:
    stops = np.vstack([run.path[: int(time) + 1], _position(stage, run, time)])
    return [
        Lines(stage.arcs(stops[:-1], stops[1:]), colour, width=2, alpha=0.85),
        *stage.glyphs(stops[-1:], colour),
        Dots(stage.place(stops), colour, radius=3.5),
        Dots(stage.place(stops[-1:]), colour, radius=6),
    ]


def _error_plot(run: Descent, newton: Descent, time: float, unit: float) -> Plot:
    errors = ((unit * each.errors).clip(ARRIVED / 100) for each in (newton, run))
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
