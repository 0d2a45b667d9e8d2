"""Four averages of some normals, the centre of mass of two, and the pull of many on a guess."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families.normal import Normal
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.halfplane import exp_map, geodesic
from raolab.core.geometry.hyperbolic import HALF_PLANE
from raolab.core.geometry.normal import bell_curve
from raolab.viz.runtime.fields import NORMALS, Array
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import mean_and_sd
from raolab.viz.views.common.spaces.bells import bell_among
from raolab.viz.views.common.spaces.stage import Stage
from raolab.viz.views.learn.parts import (
    EUCLID,
    EXPONENTIAL,
    FISHER,
    MIXTURE,
    Pins,
    bell,
    bells,
    named_dot,
    visit_pair,
)
from raolab.viz.views.plane.centre import CentreOfMass
from raolab.viz.views.plane.two import end_handles

_ORIGIN = np.array([0.0, 1.0])
_PAIR_FRAME = np.array([[-3.0, 0.1], [3.0, 4.6]])
_PULL_FRAME = np.array([[-5.0, 0.1], [5.0, 6.0]])
_GUESS = 4  # a colour
# The η centroid can lie well above every point, so the plot is taller than their reach.
_REACH, _SHOWN = Box(-3.2, 3.2, 0, 2.7), Box(-3.4, 3.4, 0, 3.9)
_AVERAGES = {
    "centre": ("centre of mass", FISHER),
    "barycentre": ("barycentre", EUCLID),
    "eta": ("η centroid", MIXTURE),
    "theta": ("θ centroid", EXPONENTIAL),
}


def _averages(points: Floats) -> dict[str, Floats]:
    return {
        "centre": Normal().mean(points),
        "barycentre": points.mean(axis=0),
        "eta": Normal().expectation_centroid(points),
        "theta": Normal().natural_centroid(points),
    }


class FourAverages(View):
    name, title = "learn.averages", "Four averages of three normals"

    three = Pins("ABC", [[-2.5, 0.5], [0.8, 2.3], [2.5, 1]], _REACH)

    def quantities(self) -> dict[str, float | str]:
        found: dict[str, float | str] = {}
        for key, (mu, sigma) in self.kept(_averages, self.three).items():
            found |= {key: mean_and_sd(mu, sigma), f"{key}_mu": mu, f"{key}_sigma": sigma}
        return found

    @figure
    def plane(self) -> Figure:
        sides = HALF_PLANE.arcs(self.three, np.roll(self.three, 1, axis=0))
        layers: list[Layer] = [Lines(sides, "faint", alpha=0.6)]
        for key, point in self.kept(_averages, self.three).items():
            layers += named_dot(point, *_AVERAGES[key], 5.5)
        plane = FourAverages.three.plane(self, self.title, layers)
        return Figure(replace(plane, box=_SHOWN), "As points")

    @figure
    def curves(self) -> Figure:
        averages = self.kept(_averages, self.three)
        layers: list[Layer] = [
            Area([curve], colour, alpha=0.15)
            for curve, colour in zip(bell_curve(self.three), (0, 1, 4), strict=True)
        ]
        for key, point in averages.items():
            layers += bell(point, _AVERAGES[key][1])
        plot = bells("bells", np.array([*averages.values()]), layers)
        return Figure(
            plot, "As bells, with A, B and C shaded", legend=line_legend(*_AVERAGES.values())
        )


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

    def _label(self, point: Floats, key: str, is_upper: bool) -> Label:
        """A name on the side that faces away from the other average, and clear of the paths."""
        (across, up), down = np.abs(self.ends[1] - self.ends[0]), -1 if is_upper else 1
        label = Label(point, *_AVERAGES[key], offset=(0, 16 * down), bold=True)
        if up < across:
            return label
        if point[0] > 0:
            return replace(label, offset=(-11, 7 * down), align="right")
        return replace(label, offset=(11, 7 * down), align="left")

    @figure
    def plane(self) -> Figure:
        middle, plain = self._middle, self.ends.mean(axis=0)
        stage = Stage("plane", "", "half-plane", _ORIGIN, _PAIR_FRAME, self.viewports)
        layers: list[Layer] = [
            Lines([self.ends], EUCLID, dash=(4, 4)),
            Lines([HALF_PLANE.arcs(self.ends[0], self.ends[1])], FISHER, width=1.5),
            Dots(plain[None], EUCLID, radius=5),
            Dots(middle[None], FISHER, radius=5.5),
            self._label(middle, "centre", is_upper=middle[1] >= plain[1]),
            self._label(plain, "barycentre", is_upper=middle[1] < plain[1]),
            *end_handles(self, stage),
        ]
        return Figure(stage.plot("plane", "Two averages", layers), "Two normals as points")

    @figure
    def curves(self) -> Figure:
        bells = bell_among("bells", self._middle, FISHER, [(self.ends[0], 0), (self.ends[1], 1)])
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
            *named_dot(target, names[0], _GUESS, 4),
            stage.handle("guess", self.guess, "Your guess", self.setter("guess"), _GUESS, names[1]),
        ]
        return uncaptioned(stage.plot("pull", self.title, layers), note="The points are made up.")
