"""The figure in which small populations make a class look wider than it is."""

from collections.abc import Mapping

import numpy as np

from raolab.core.geometry.halfplane import circle
from raolab.core.simulations.small_populations import TRUTH, MeasuredClass, trial
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Slider
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.layers import Dots, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.scene import Axis, Block, Span, Viewport
from raolab.viz.halfplane.stage import Stage
from raolab.viz.lessons.lesson import exhibit, lines
from raolab.viz.pages.plane.classify.arrangement import RIM_MASS

SIZES = (4, 5, 7, 10, 15, 25, 50, 100)
_FRAME = np.array([[-1.6, 0.1], [1.6, 2.3]])
_SHORTCUT, _EXACT = 1, 0  # colours


class SmallPopulations:
    def __init__(self) -> None:
        self._fitting: Job[MeasuredClass] = Job("Fitting", finishes_first=True)
        self._charting: Job[list[MeasuredClass]] = Job("Fitting")

    def advance(self, size: int) -> None:
        self._fitting.want(size, lambda _: trial(size))
        self._charting.want(SIZES, lambda _: [trial(each) for each in SIZES])

    def numbers(self) -> dict[str, str]:
        if (now := self._fitting.latest) is None:
            return dict.fromkeys(("size", "shortcut", "exact"), "…")
        gammas = {"shortcut": f"{now.shortcut.gamma:.2f}", "exact": f"{now.exact.gamma:.2f}"}
        return {"size": str(now.size), **gammas}

    def figure(self, control: Slider, viewports: Mapping[str, Viewport]) -> Block:
        layers, marks = list[Layer](), list[Layer]()
        if now := self._fitting.latest:
            layers.append(Dots(now.points, "muted", radius=2, alpha=0.5))
            for law, colour in ((now.shortcut, _SHORTCUT), (now.exact, _EXACT)):
                layers.append(Lines([circle(law.centre, law.radius(RIM_MASS))], colour, width=2))
                marks.append(Dots(np.array([[now.size, law.gamma]]), colour, radius=5))
        layers.append(Lines([circle(TRUTH.centre, TRUTH.radius(RIM_MASS))], width=1.5, dash=(4, 4)))
        stage = Stage("deciding-small", "", "half-plane", TRUTH.centre, _FRAME, viewports)
        plane = stage.plot("small-plane", "Measured points, and the G fitted to them", layers)
        chart = _chart(self._charting.latest or [], marks)
        return exhibit(
            "small",
            [titled("Measured points and 90 % circles", plane), titled("Fitted dispersion", chart)],
            [control, self._fitting.progress(quiet=True) or self._charting.progress(quiet=True)],
            legend=[
                Span("truth", "ink", swatch="dashes"),
                *lines(("shortcut", _SHORTCUT), ("exact", _EXACT)),
            ],
            try_this="raise n until the three circles agree.",
        )


def _chart(trials: list[MeasuredClass], marks: list[Layer]) -> Block:
    sizes = np.array([each.size for each in trials], np.float64)
    return line_chart(
        "bias",
        "The fitted dispersion against the populations' size",
        [
            Series(sizes, np.full(len(sizes), TRUTH.gamma), "ink", dash=(4, 4)),
            Series(sizes, np.array([each.shortcut.gamma for each in trials]), _SHORTCUT, 2),
            Series(sizes, np.array([each.exact.gamma for each in trials]), _EXACT, 2),
        ],
        Axis("measurements in each population, n", "log"),
        Axis("γ"),
        x_range=(3.5, 115),
        y_range=(0, 0.6),
        over=marks,
    )
