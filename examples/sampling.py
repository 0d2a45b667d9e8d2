"""A whole view: copy this file into viz/views/plane/, and the Plane page has another tab."""

from collections.abc import Generator

import numpy as np

from raolab.core import RiemannianGaussian, distance
from raolab.core.arrays import Floats
from raolab.viz.runtime.fields import Array, Number
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Axis, Plot, Span, Text
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Drag, Handle


def draw(centre: Floats, gamma: float) -> Generator[Floats, None, None]:
    """Each `yield` shows the points so far, and is a chance to stop."""
    law, generator, points = RiemannianGaussian(centre, gamma), np.random.default_rng(0), []
    for _ in range(20):
        points.append(law.rvs(100, generator))
        yield np.concatenate(points)


class Sampling(View):
    name, tab = "plane.sampling", "Sampling"
    title, lead = "What does G look like?", "Each dot is a normal distribution drawn from G."

    gamma = Number(0.3, (0.05, 1), label="Dispersion, γ")
    centre = Array([0, 1.5], ([-4, 0.1], [4, 4]))
    points = Task[Floats]("Drawing", draw, "centre", "gamma")

    def move(self, drag: Drag) -> None:
        self.centre = drag.place

    @figure
    def plane(self) -> Figure:
        points = self.points.latest
        layers = [
            Dots(np.empty((0, 2)) if points is None else points, 0, alpha=0.4),
            Handle("centre", self.centre, "The centre", self.move),
        ]
        box, x, y = Box(-4, 4, 0, 4), Axis("μ"), Axis("σ")
        plot = Plot("draws", "Draws in the half-plane", box, layers, x=x, y=y)
        legend = [Span("a draw", 0, swatch="dot")]
        return Figure(plot, "Draws from G", legend=legend, hint="Drag the centre.")

    @readout
    def spread(self) -> Text | None:
        if (points := self.points.result) is None:
            return None
        mean = distance(self.centre, points).mean()
        return Text(f"In the 2014 scale, as γ is, the mean distance is {mean:.2f}.", id="spread")
