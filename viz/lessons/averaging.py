"""Lesson 4: the centre of mass, and a step that is too long."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import arcs
from raolab.core.geometry.frechet import CostDerivatives, FrechetMean
from raolab.core.geometry.halfplane import exp_map, geodesic
from raolab.viz.figure.controls import Button, slider, toggle
from raolab.viz.figure.layers import Dots, Handle, Label, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Fields, attribute, joined, normals
from raolab.viz.figure.numbers import count, mean_and_sd, number
from raolab.viz.figure.scene import Block
from raolab.viz.halfplane.bells import bell_among
from raolab.viz.halfplane.stage import Stage
from raolab.viz.lessons.borrowing import values
from raolab.viz.lessons.lesson import Lesson, Live, exhibit, lines
from raolab.viz.pages.plane.centre_of_mass import CentreOfMassView, Showing, verdict
from raolab.viz.sharing.links import link_to

_ORIGIN = np.array([0.0, 1.0])
_PAIR_FRAME = np.array([[-3.0, 0.1], [3.0, 4.0]])
_PULL_FRAME = np.array([[-5.0, 0.1], [5.0, 6.0]])
_FIRST, _SECOND, _GUESS = 0, 1, 4  # colours


class AveragingLesson(Lesson):
    prose = "averaging"

    def __init__(self) -> None:
        super().__init__()
        self.ends = np.array([[-2.0, 1.0], [2.0, 1.0]])
        self.guess = np.array([3.5, 3.5])
        self.descent = CentreOfMassView("averaging-descent")

    def memory(self) -> Sequence[Fields]:
        own = {
            "ends": attribute(self, "ends", normals([2])),
            "guess": attribute(self, "guess", normals([])),
        }
        return joined([own], centre=self.descent.memory())

    def live(self) -> Live:
        middle, plain = geodesic(self.ends[0], self.ends[1], 0.5), self.ends.mean(axis=0)
        cloud = FrechetMean(self.descent.problems.now.points)
        slope = cloud.derivatives(self.guess[None])
        shown = self.descent.showing("half-plane", self.viewports)
        view = values(joined([], centre=self.descent.memory()))
        return Live(
            {
                "pair": self._pair(middle, plain),
                "pull": self._pull(slope),
                "descent": self._descent(shown),
            },
            {
                "middle": mean_and_sd(*middle),
                "plain": mean_and_sd(*plain),
                "cost": number(slope.mean_square[0]),
                "least": number(cloud.centre_of_mass()[1][0]),
                "pull": f"{np.linalg.norm(slope.negative_gradient):.3f}",
                "step": f"{self.descent.step:.2f}",
                "outcome": verdict(shown.run, self.descent.step, shown.limit)[0].lower(),
                "limit": number(shown.limit),
                "newton": count(len(shown.newton.path) - 1, "step"),
            },
            {
                "pair": link_to("plane", {"view": "two", "two.ends": self.ends}),
                "descent": link_to("plane", {"view": "centre", **view}),
            },
        )

    def _stage(self, name: str, framed: Floats) -> Stage:
        return Stage(f"averaging-{name}", "", "half-plane", _ORIGIN, framed, self.viewports)

    def _move_end(self, which: int, point: Floats, _gesture: int) -> None:
        self.ends = self.ends.copy()
        self.ends[which] = point

    def _move_guess(self, point: Floats, _gesture: int = 0) -> None:
        self.guess = point

    def _pair(self, middle: Floats, plain: Floats) -> Block:
        stage = self._stage("pair", _PAIR_FRAME)
        layers: list[Layer] = [
            Lines([self.ends], "muted", dash=(4, 4)),
            Lines([arcs(self.ends[0], self.ends[1])], "ink", width=1.5),
            Dots(plain[None], "muted", radius=5, hollow=True),
            Label(plain, "plain average", offset=(0, 16)),
            Dots(middle[None], "ink", radius=6),
            Label(middle, "centre of mass", "ink", offset=(0, -16), bold=True),
        ]
        for at, (name, colour) in enumerate((("A", _FIRST), ("B", _SECOND))):
            drag = stage.dragging(partial(self._move_end, at))
            layers.append(
                Handle(name, self.ends[at], f"Normal {name}", drag, colour=colour, caption=name)
            )
        bells = bell_among(
            "pair-bells", middle, "ink", [(self.ends[0], _FIRST), (self.ends[1], _SECOND)]
        )
        plots = [
            titled("Two normals as points", stage.plot("pair-plane", "Two averages", layers)),
            titled("A, B and their centre of mass (filled)", bells),
        ]
        task = "drag B straight above A, to four times its σ. The centre has twice A's σ."
        return exhibit("pair", plots, try_this=task)

    def _pull(self, slope: CostDerivatives) -> Block:
        stage, points = self._stage("pull", _PULL_FRAME), self.descent.problems.now.points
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
            Handle(
                "guess",
                self.guess,
                "Your guess",
                stage.dragging(self._move_guess),
                colour=_GUESS,
                caption=names[1],
            ),
        ]
        follow = Button("follow", "Follow the pull", partial(self._move_guess, target))
        task = "drag the guess until the thick line vanishes, or press the button."
        plot = stage.plot("pull-plane", "Thirty normals pull on a guess", layers)
        return exhibit("pull", [plot], [follow], try_this=task)

    def _descent(self, shown: Showing) -> Block:
        plots = [
            titled("The path of the descent", shown.plane),
            titled("Distance from the centre of mass, d", shown.errors),
        ]
        controls = [
            slider(self.descent.param.step),
            toggle(self.descent.param.newton),
            shown.player,
        ]
        legend = lines(("constant step", _GUESS), ("Newton", _FIRST))
        task = "find the λ that arrives in the fewest steps."
        return exhibit("descending", plots, controls, legend=legend, try_this=task)
