"""Lesson 4: the centre of mass, and a step that is too long."""

from dataclasses import replace
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import arcs
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import exp_map, geodesic
from raolab.viz.course import Lesson, exhibit, untitled
from raolab.viz.runtime.fields import NORMALS, Array
from raolab.viz.runtime.state import Part
from raolab.viz.runtime.view import figure
from raolab.viz.runtime.workspace import link_to
from raolab.viz.scene.blocks import Block
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import count, mean_and_sd, number
from raolab.viz.views.common.halfplane.bells import bell_among
from raolab.viz.views.common.halfplane.stage import Stage
from raolab.viz.views.learn.parts import link_to_pair
from raolab.viz.views.plane.centre import LEGEND, CentreOfMass
from raolab.viz.views.plane.two import end_handles

_ORIGIN = np.array([0.0, 1.0])
_PAIR_FRAME = np.array([[-3.0, 0.1], [3.0, 4.0]])
_PULL_FRAME = np.array([[-5.0, 0.1], [5.0, 6.0]])
_GUESS = 4  # a colour


class AveragingLesson(Lesson):
    name = "learn.averaging"

    ends = Array([[-2, 1], [2, 1]], NORMALS)
    guess = Array([3.5, 3.5], NORMALS)
    centre = Part(CentreOfMass)

    def numbers(self) -> dict[str, str]:
        cloud, descents = FrechetMean(self.centre.points), self.centre.descents
        slope = cloud.derivatives(self.guess[None])
        return {
            "middle": mean_and_sd(*geodesic(self.ends[0], self.ends[1], 0.5)),
            "plain": mean_and_sd(*self.ends.mean(axis=0)),
            "cost": number(slope.mean_square[0]),
            "least": number(cloud.derivatives(descents.centre[None]).mean_square[0]),
            "pull": f"{np.linalg.norm(slope.negative_gradient):.3f}",
            "step": f"{self.centre.step:.2f}",
            "outcome": self.centre.verdict()[0].lower(),
            "limit": number(descents.limit),
            "newton": count(len(descents.newton.path) - 1, "step"),
        }

    def links(self) -> dict[str, str]:
        view = {f"centre.{name}": value for name, value in self.centre.dump().items()}
        return {
            "pair": link_to_pair(self.ends),
            "descent": link_to("plane", {"view": "centre", **view}),
        }

    def _stage(self, name: str, framed: Floats) -> Stage:
        return Stage(f"averaging-{name}", "", "half-plane", _ORIGIN, framed, self.viewports)

    @figure
    def pair(self) -> Block:
        middle, plain = geodesic(self.ends[0], self.ends[1], 0.5), self.ends.mean(axis=0)
        stage = self._stage("pair", _PAIR_FRAME)
        layers: list[Layer] = [
            Lines([self.ends], "muted", dash=(4, 4)),
            Lines([arcs(self.ends[0], self.ends[1])], "ink", width=1.5),
            Dots(plain[None], "muted", radius=5, hollow=True),
            Label(plain, "plain average", offset=(0, 16)),
            Dots(middle[None], "ink", radius=6),
            Label(middle, "centre of mass", "ink", offset=(0, -16), bold=True),
            *end_handles(self, stage),
        ]
        bells = bell_among("pair-bells", middle, "ink", [(self.ends[0], 0), (self.ends[1], 1)])
        plots = [
            Figure(stage.plot("pair-plane", "Two averages", layers), "Two normals as points"),
            Figure(bells, "A, B and their centre of mass (filled)"),
        ]
        task = "drag B straight above A, to four times its σ. The centre has twice A's σ."
        return exhibit("pair", plots, try_this=task)

    @figure
    def pull(self) -> Block:
        stage, points = self._stage("pull", _PULL_FRAME), self.centre.points
        slope = FrechetMean(points).derivatives(self.guess[None])
        target = exp_map(self.guess, slope.negative_gradient[0])
        # Words would hide a short pull.
        names = (
            ("mean pull", "guess") if np.linalg.norm(slope.negative_gradient) > 0.8 else ("", "")
        )
        layers: list[Layer] = [
            Lines(arcs(self.guess, points), "faint", alpha=0.55),
            Dots(points, "muted", radius=4),
            Lines([arcs(self.guess, target)], _GUESS, width=3),
            Dots(target[None], _GUESS, radius=4),
            Label(target, names[0], _GUESS, offset=(-10, 14), align="right", bold=True),
            stage.handle("guess", self.guess, "Your guess", self.setter("guess"), _GUESS, names[1]),
        ]
        follow = Button("follow", "Follow the pull", partial(self.setter("guess"), target))
        task = "drag the guess until the thick line vanishes, or press the button."
        plot = stage.plot("pull-plane", "Thirty normals pull on a guess", layers)
        return exhibit(
            "pull", [untitled(plot, note="The points are made up.")], [follow], try_this=task
        )

    @figure
    def descent(self) -> Block:
        figures = [
            replace(each, hidden=("note",), style="column grows")
            for each in (self.centre.plane(), self.centre.errors())
        ]
        controls = [self.centre.show("step"), self.centre.show("newton"), figures[0].player]
        task = "find the λ that arrives in the fewest steps."
        return exhibit("descending", figures, controls, legend=LEGEND, try_this=task)
