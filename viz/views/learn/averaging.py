"""The centre of mass of two normals, and the pull of many on a guess."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import exp_map, geodesic
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.viz.runtime.fields import NORMALS, Array
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import mean_and_sd
from raolab.viz.views.common.spaces.bells import bell_among
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.learn.parts import visit_pair
from raolab.viz.views.plane.centre import CentreOfMass
from raolab.viz.views.plane.two import end_handles

_ORIGIN = np.array([0.0, 1.0])
_PAIR_FRAME = np.array([[-3.0, 0.1], [3.0, 4.0]])
_PULL_FRAME = np.array([[-5.0, 0.1], [5.0, 6.0]])
_GUESS = 4  # a colour


class Midpoint(View):
    name, title = "learn.midpoint", "The centre of mass of two normals, and their plain average"

    ends = Array([[-2, 1], [2, 1]], NORMALS)

    @property
    def _middle(self) -> Floats:
        return geodesic(self.ends[0], self.ends[1], 0.5)

    def quantities(self) -> dict[str, str]:
        return {"middle": mean_and_sd(*self._middle), "plain": mean_and_sd(*self.ends.mean(axis=0))}

    def visit(self) -> Visit:
        return visit_pair(self.ends)

    @figure
    def plane(self) -> Figure:
        middle, plain = self._middle, self.ends.mean(axis=0)
        stage = Stage("plane", "", "half-plane", _ORIGIN, _PAIR_FRAME, self.viewports)
        layers: list[Layer] = [
            Lines([self.ends], "muted", dash=(4, 4)),
            Lines([HALF_PLANE.arcs(self.ends[0], self.ends[1])], "ink", width=1.5),
            Dots(plain[None], "muted", radius=5, hollow=True),
            Label(plain, "plain average", offset=(0, 16)),
            Dots(middle[None], "ink", radius=6),
            Label(middle, "centre of mass", "ink", offset=(0, -16), bold=True),
            *end_handles(self, stage),
        ]
        return Figure(stage.plot("plane", "Two averages", layers), "Two normals as points")

    @figure
    def curves(self) -> Figure:
        bells = bell_among("bells", self._middle, "ink", [(self.ends[0], 0), (self.ends[1], 1)])
        return Figure(bells, "A, B and their centre of mass (filled)")


class Pull(CentreOfMass):
    """The Centre of mass view, with a figure for a single step."""

    name, tab, title = "learn.pull", "", "Thirty normals pull on a guess"
    essentials = "pulls follow"

    guess = Array([3.5, 3.5], NORMALS)

    @property
    def _pull(self) -> Floats:
        pull: Floats = FrechetMean(self.points).derivatives(self.guess[None]).negative_gradient[0]
        return pull

    def quantities(self) -> Mapping[str, float | str | None]:
        places = np.array([self.guess, self.descents.centre])
        cost, least = (FrechetMean(self.points).derivatives(x[None]).mean_square[0] for x in places)
        return {
            **super().quantities(),
            "cost": self.units.shown(cost, 2),
            "least": self.units.shown(least, 2),
            "pull": self.units.shown(float(np.linalg.norm(self._pull))),
        }

    @control
    def follow(self) -> Button:
        step = partial(self.setter("guess"), exp_map(self.guess, self._pull))
        return Button("follow", "Follow the pull", step)

    @figure
    def pulls(self) -> Figure:
        stage = Stage("pull", "", "half-plane", _ORIGIN, _PULL_FRAME, self.viewports)
        pull, points = self._pull, self.points
        target = exp_map(self.guess, pull)
        # Words would hide a short pull.
        names = ("mean pull", "guess") if np.linalg.norm(pull) > 0.8 else ("", "")
        layers: list[Layer] = [
            Lines(HALF_PLANE.arcs(self.guess, points), "faint", alpha=0.55),
            Dots(points, "muted", radius=4),
            Lines([HALF_PLANE.arcs(self.guess, target)], _GUESS, width=3),
            Dots(target[None], _GUESS, radius=4),
            Label(target, names[0], _GUESS, offset=(-10, 14), align="right", bold=True),
            stage.handle("guess", self.guess, "Your guess", self.setter("guess"), _GUESS, names[1]),
        ]
        return uncaptioned(stage.plot("pull", self.title, layers), note="The points are made up.")
