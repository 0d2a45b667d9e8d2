"""The points, coloured by responsibility, under an estimator's ellipses."""

from collections.abc import Callable
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.viz.scene.blocks import Block, Camera, Group, Plot
from raolab.viz.scene.controls import Toggle
from raolab.viz.scene.layers import Box, Dots, Handle, Label, Layer, Lines
from raolab.viz.views.common.elliptical.parts import box_of, cloud_plot, ellipses, mass_marks
from raolab.viz.views.mixtures.problem import Data, Problem
from raolab.viz.views.mixtures.recording import ENTRANTS

#: A point is drawn hollow if no component has this much of it.
SURE = 0.9
_MOST_DOTS, _MOST_SMALL_DOTS = 4000, 400
_SPRAY_BOX = Box(-6, 6, -4, 4)


def _thinned(points: Floats, most: int) -> Floats:
    return points[:: max(-(-len(points) // most), 1)]


class Clouds:
    def __init__(self, problem: Problem, data: Data) -> None:
        self.problem, self.data, self.axes = problem, data, list(problem.axes)
        self.points = data.sample.points
        sprayed = problem.source == "spray"
        aside = self.points[:0] if data.set_aside is None else data.set_aside
        self.set_aside = _thinned(aside, _MOST_DOTS)[:, self.axes]
        shown = np.vstack([_thinned(self.points, _MOST_DOTS)[:, self.axes], self.set_aside])
        self.box = _SPRAY_BOX if sprayed else box_of(shown, 0.03 if data.sample.truth else 0.002)

    def large(self, mixture: Mixture | None) -> Plot:
        problem, truth = self.problem, self.data.sample.truth
        layers = self._layers(mixture, _MOST_DOTS, 2.2 if len(self.points) > 500 else 3.2)
        if not len(self.points):
            layers.append(Label(np.zeros(2), "Drag here to spray a few lumps of points", "muted"))
        if len(self.set_aside):
            layers.insert(0, Dots(self.set_aside, "muted", radius=2.2, alpha=0.5))
        layers += mass_marks(self.data.masses, self.axes, self.box)
        if truth:
            outlines = [law.ellipse(0.5, problem.axes) for law in truth.components]
            layers.append(Lines(outlines, "ink", width=1.3, dash=(6, 4)))
        for k, centre in enumerate(problem.start.centres if problem.start else ()):
            move = partial(problem.move_start, k)
            layers.append(
                Handle(
                    f"start-{k}",
                    centre[self.axes],
                    f"Start of component {k + 1}",
                    move,
                    colour=k,
                    shape="diamond",
                )
            )
        sprayed, own = problem.source == "spray", problem.source == "table"
        return cloud_plot(
            "cloud",
            "The points, coloured by the component most responsible for each",
            self.box,
            layers,
            [self.data.names[axis] for axis in self.axes],
            f"{problem.source} {self.box}",
            same_units=not own,
            on_drag=problem.spray if sprayed else None,
            cursor="crosshair" if sprayed else "",
        )

    def small(
        self, method: str, mixture: Mixture | None, chosen: bool, choose: Callable[[object], None]
    ) -> Block:
        box = self.box
        aspect = (
            0.8 * (box.right - box.left) / (box.top - box.bottom)
            if self.problem.source == "table"
            else 1
        )
        camera = Camera(f"small-{method}", "", aspect, locked=True)
        layers = self._layers(mixture, _MOST_SMALL_DOTS, 1.2)
        plot = Plot(
            camera.id,
            f"The fit of {ENTRANTS[method]}",
            box,
            layers,
            camera=camera,
            on_click=choose,
            cursor="pointer",
        )
        short = ENTRANTS[method].removesuffix(" mixture")
        name = Toggle(f"show-{method}", short, chosen, choose, "button", ENTRANTS[method])
        return Group("multiple", [name, plot], f"multiple-{method}")

    def _layers(self, mixture: Mixture | None, most: int, radius: float) -> list[Layer]:
        points = _thinned(self.points, most)
        if mixture is None:
            return [Dots(points[:, self.axes], "faint", radius=radius)]
        shares = mixture.responsibilities(points)
        unsure = shares.max(axis=1) < SURE
        layers: list[Layer] = [
            Dots(
                points[:, self.axes], shares.argmax(axis=1), radius=radius, alpha=0.6, hollow=unsure
            )
        ]
        for k, law in enumerate(mixture.components):
            layers += ellipses(law, self.problem.axes, k, 2.6 if most == _MOST_DOTS else 1.6)
        return layers
