"""Lesson 7: heavy tails and the natural gradient."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
import param

from raolab.core.simulations import lab
from raolab.core.simulations.landscapes import ScatterPath, scatter_paths, valley
from raolab.core.simulations.problem import Pose, Problem
from raolab.viz.figure.history import History
from raolab.viz.figure.memory import Fields, joined, parameters
from raolab.viz.runtime.workspace import link_to
from raolab.viz.scene.blocks import Axis, Block, Camera, Plot
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import choice, slider
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.layout import titled
from raolab.viz.scene.numbers import number
from raolab.viz.views.estimate.chi_square import ChiSquareView
from raolab.viz.views.estimate.cloud import pose_handles
from raolab.viz.views.estimate.race import RaceView
from raolab.viz.views.estimate.setup import COLOURS, Setup
from raolab.viz.views.estimate.step_size import StepSizeView
from raolab.viz.views.estimate.view import View
from raolab.viz.views.learn.borrowing import Borrowed, only, values

_WAYS = {"straight": ("straight line", 4), "geodesic": ("geodesic", 0)}
_WIDE_START = Pose((1.0, 0.5), (-3.5, 4.5), 4.5)
_SAMPLES = 600
_GAIN = f"gain of {lab.StepSettings().rule}"
_FULL, _PUBLISHED = COLOURS["online-full"], COLOURS["online-cig"]


@lru_cache(maxsize=4)
def _ways(problem: Problem) -> dict[str, ScatterPath]:
    return scatter_paths(problem.start_law, problem.true_law, problem.samples[:_SAMPLES])


def _memory(tab: str, view: View) -> list[Fields]:
    """Under the names that the Estimate page uses."""
    return joined([view.setup.memory()], **{tab: view.memory()})


def _axes(id: str, description: str, box: Box, layers: list[Layer], x: str, y: str) -> Plot:
    camera = Camera(id, "", locked=True)
    return Plot(id, description, box, layers, x=Axis(x), y=Axis(y), camera=camera)


class GradientLesson(Lesson):
    prose = "gradient"
    share = param.Number(0.5, bounds=(0, 1), step=0.025, label="Along the way, t")

    def __init__(self) -> None:
        super().__init__()
        self.stream, self.rivals = RaceView(Setup()), RaceView(Setup())
        self.steps, self.chi = StepSizeView(Setup()), ChiSquareView(Setup())
        self.stream.estimators = ("online-full",)
        self.bowl = Setup()
        self.bowl.unknown = "scatter"
        self.bowl.edits = History(Problem(start=_WIDE_START))
        #: Each figure's view, and its tab on the Estimate page.
        self._views: dict[str, tuple[str, View]] = {
            "stream": ("race", self.stream),
            "steps": ("steps", self.steps),
            "chi": ("chi", self.chi),
            "rivals": ("race", self.rivals),
        }

    def memory(self) -> Sequence[Fields]:
        kept = {
            "stream": ("beta of mggd", "edits", "race.frame"),
            "steps": (_GAIN,),
            "chi": (_GAIN, "chi.frame"),
            "rivals": ("family", "beta of mggd", "beta of student-t"),
        }
        views = {name: only(_memory(*self._views[name]), *kept[name]) for name in kept}
        return joined([parameters(self)], bowl=only([self.bowl.memory()], "edits"), **views)

    def advance(self) -> None:
        for _, view in self._views.values():
            view.advance()

    def live(self) -> Live:
        stream, steps, chi, rivals = (
            Borrowed(f"gradient-{name}", view.content(self.viewports))
            for name, (_, view) in self._views.items()
        )
        cloud = stream.plot("cloud", on_click=None)
        figures = {
            "stream": exhibit(
                "stream",
                [
                    titled("The truth, dashed, and the estimate", cloud),
                    titled("The density, beside a Gaussian's in grey", stream.plot("tails")),
                ],
                [*stream.controls("beta"), stream.player(), stream.progress()],
                try_this="press play. Then slide β to 1, where the density falls on the grey one.",
            ),
            "bowl": self._bowl(),
            "steps": exhibit(
                "steps",
                [titled("The mean of 200 runs; the band holds 80 % of them", steps.plot("band"))],
                [*steps.controls("gain"), steps.progress()],
                try_this="lower the gain to 0.2, and watch the slope.",
            ),
            "chi": exhibit(
                "chi",
                [chi.plot("histogram")],
                [*chi.controls("gain"), chi.player(), chi.progress()],
                try_this="set the gain to 0.5, then to 3.",
                short=True,
            ),
            "rivals": self._rivals(rivals),
        }
        links = {
            name: link_to("estimate", {"view": tab, **values(_memory(tab, view))})
            for name, (tab, view) in self._views.items()
        }
        return Live(figures, self._numbers(), links)

    @property
    def _theory(self) -> lab.Theory:
        theory = lab.theory(self.rivals.setup.problem, "online-cig")
        assert theory
        return theory

    def _numbers(self) -> dict[str, str]:
        ensemble, errors = self.steps.ensemble, self.chi.drawn[np.isfinite(self.chi.drawn)]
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

    def _bowl(self) -> Block:
        problem = self.bowl.problem
        layers: list[Layer] = [
            Dots(problem.samples[:_SAMPLES], "faint", radius=1.8, alpha=0.6),
            Lines([problem.start_law.ellipse(0.5)], "muted", dash=(2, 3)),
            Lines([problem.true_law.ellipse(0.5)], "ink", width=1.6, dash=(6, 4)),
        ]
        series, marks = [], list[Layer]()
        for key, way in _ways(problem).items():
            colour, at = _WAYS[key][1], int(np.abs(way.shares - self.share).argmin())
            layers.append(Lines([way.laws[at].ellipse(0.5)], colour, width=2.4))
            series.append(Series(way.shares, way.costs, colour, 2.4))
            marks.append(Dots(np.array([[way.shares[at], way.costs[at]]]), colour, radius=5))
        layers += [
            replace(handle, id=f"gradient-bowl-{handle.id}")
            for handle in pose_handles(self.bowl, "start", "muted")
        ]
        description, box = "Scatters on the way to the truth", Box(-6, 8, -6, 7)
        cloud = _axes("gradient-ways", description, box, layers, "coordinate 1", "coordinate 2")
        x = Axis("t, from the start to the truth")
        costs = line_chart("costs", "The cost along each way", series, x, Axis(), over=marks)
        plots = [titled("From the dotted start to the dashed truth", cloud), titled("Cost", costs)]
        return exhibit(
            "bowl",
            plots,
            [slider(self.param.share)],
            legend=lines(*_WAYS.values()),
            try_this="drag the two knobs, and try to make the geodesic's curve bend downwards.",
        )

    def _rivals(self, rivals: Borrowed) -> Block:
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
        family = replace(choice(self.rivals.setup.param.family), id="gradient-rivals-family")
        return exhibit(
            "rivals",
            [titled(title, plot), titled("Squared error of one run, a = 1", rivals.plot("errors"))],
            [family, *rivals.controls("beta"), rivals.progress()],
            legend=lines(("CIG (published)", _PUBLISHED), ("exact natural gradient (ours)", _FULL)),
            try_this="slide β, then switch to the Student-t.",
        )
