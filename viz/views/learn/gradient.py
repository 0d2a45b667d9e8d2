"""Lesson 7: heavy tails and the natural gradient."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from raolab.core.simulations import lab
from raolab.core.simulations.landscapes import ScatterPath, scatter_paths, valley
from raolab.core.simulations.problem import Pose, Problem
from raolab.viz.course import Lesson, exhibit, link_to_page, player_of, retitled
from raolab.viz.runtime.fields import Number
from raolab.viz.runtime.state import Part
from raolab.viz.runtime.view import figure
from raolab.viz.scene.blocks import Axis, Block, Camera, Plot, scoped
from raolab.viz.scene.chart import Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.elliptical import SIMULATED
from raolab.viz.views.estimate.chi import ChiSquare
from raolab.viz.views.estimate.race import Race
from raolab.viz.views.estimate.setup import COLOURS, Setup
from raolab.viz.views.estimate.steps import StepSize

_WAYS = {"straight": ("straight line", 4), "geodesic": ("geodesic", 0)}
_WIDE_START = Pose((1.0, 0.5), (-3.5, 4.5), 4.5)
_SAMPLES = 600
_FULL, _PUBLISHED = COLOURS["online-full"], COLOURS["online-cig"]


@lru_cache(maxsize=4)
def _ways(problem: Problem) -> dict[str, ScatterPath]:
    return scatter_paths(problem.start_law, problem.true_law, problem.samples[:_SAMPLES])


def _axes(id: str, description: str, box: Box, layers: list[Layer], x: str, y: str) -> Plot:
    camera = Camera(id, "", locked=True)
    return Plot(id, description, box, layers, x=Axis(x), y=Axis(y), camera=camera)


class GradientLesson(Lesson):
    name = "learn.gradient"

    share = Number(0.5, (0, 1), step=0.025, label="Along the way, t")
    stream = Part(Race, {"estimators": ("online-full",)})
    bowl = Part(Setup, {"unknown": "scatter", "start": _WIDE_START})
    steps = Part(StepSize)
    chi = Part(ChiSquare)
    rivals = Part(Race)

    @property
    def _theory(self) -> lab.Theory:
        theory = lab.theory(self.rivals.setup.problem, "online-cig")
        assert theory
        return theory

    def links(self) -> Mapping[str, str]:
        names = "stream", "steps", "chi", "rivals"
        return {name: link_to_page(getattr(self, name)) for name in names}

    def numbers(self) -> Mapping[str, str]:
        ensemble, errors = self.steps.runs.latest, self.chi.errors
        slopes = (ensemble.slope, ensemble.predicted_slope) if ensemble else (None, None)
        slope, predicted = ("…" if each is None else number(each, 2) for each in slopes)
        shapes = {
            key: "convex" if way.is_convex else "not convex"
            for key, way in _ways(self.bowl.problem).items()
        }
        return shapes | {
            "beta": f"{self.stream.setup.problem.beta:g}",
            "gain": f"{self.steps.setup.stepping.gain:g}",
            "slope": slope,
            "predicted": predicted,
            "mean": number(float(errors.mean()), 2) if len(errors) else "…",
            "eigenvalue": number(self._theory.eigenvalue, 2),
            "threshold": number(self._theory.threshold, 2),
        }

    @figure
    def learning(self) -> Block:
        cloud = self.stream.cloud().with_plots(partial(replace, on_click=None))
        figures = [
            retitled(cloud, "The truth, dashed, and the estimate"),
            retitled(self.stream.tails(), "The density, beside a Gaussian's in grey"),
        ]
        return exhibit(
            "stream",
            figures,
            [self.stream.beta(), player_of(cloud)],
            try_this="press play. Then slide β to 1, where the density falls on the grey one.",
        )

    @figure
    def convexity(self) -> Block:
        problem = self.bowl.problem
        layers: list[Layer] = [
            Dots(problem.samples[:_SAMPLES, :2], "faint", radius=1.8, alpha=0.6),
            Lines([problem.start_law.ellipse(0.5)], "muted", dash=(2, 3)),
            Lines([problem.true_law.ellipse(0.5)], "ink", width=1.6, dash=(6, 4)),
        ]
        series, marks = [], list[Layer]()
        for key, way in _ways(problem).items():
            colour, at = _WAYS[key][1], int(np.abs(way.shares - self.share).argmin())
            layers.append(Lines([way.laws[at].ellipse(0.5)], colour, width=2.4))
            series.append(Series(way.shares, way.costs, colour, 2.4))
            marks.append(Dots(np.array([[way.shares[at], way.costs[at]]]), colour, radius=5))
        layers += scoped(self.bowl.handles("start"), "gradient-bowl-")
        description, box = "Scatters on the way to the truth", Box(-6, 8, -6, 7)
        cloud = _axes("gradient-ways", description, box, layers, "coordinate 1", "coordinate 2")
        x = Axis("t, from the start to the truth")
        costs = line_chart("costs", "The cost along each way", [*series, *marks], x, Axis())
        simulated = partial(Figure, note=SIMULATED, hidden=("note",))
        return exhibit(
            "bowl",
            [
                simulated(cloud, "From the dotted start to the dashed truth"),
                simulated(costs, "Cost"),
            ],
            [self.control("share")],
            legend=line_legend(*_WAYS.values()),
            try_this="drag the two knobs, and try to make the geodesic's curve bend downwards.",
        )

    @figure
    def rates(self) -> Block:
        return exhibit(
            "steps",
            [retitled(self.steps.band(), "The mean of 200 runs; the band holds 80 % of them")],
            [self.steps.gain()],
            try_this="lower the gain to 0.2, and watch the slope.",
        )

    @figure
    def efficiency(self) -> Block:
        histogram = self.chi.histogram()
        return exhibit(
            "chi",
            [histogram],
            [self.chi.gain(), player_of(histogram)],
            try_this="set the gain to 0.5, then to 3.",
            short=True,
        )

    @figure
    def valley(self) -> Block:
        exact, label = valley(self._theory.eigenvalue), partial(Label, align="left", bold=True)
        layers: list[Layer] = [
            Area([exact], _FULL, alpha=0.2),
            Lines([exact], _FULL, width=2.2),
            Lines([valley(1)], _PUBLISHED, width=2.2),
            label(np.array([1.0, -1.0]), "as CIG sees it", _PUBLISHED),
            label(np.minimum(exact[0], 4), "as it is", _FULL, offset=(-16, -14), align="right"),
        ]
        title, names = "Errors of equal cost", ("error in log scale", "error in log β")
        plot = _axes("gradient-valley", title, Box(-6, 6, -6, 6), layers, *names)
        return exhibit(
            "rivals",
            [
                Figure(plot, title),
                retitled(self.rivals.errors(), "Squared error of one run, a = 1"),
            ],
            [self.rivals.show("family"), self.rivals.beta()],
            legend=line_legend(
                ("CIG (published)", _PUBLISHED), ("exact natural gradient (ours)", _FULL)
            ),
            try_this="slide β, then switch to the Student-t.",
        )
