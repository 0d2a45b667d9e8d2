"""Fitting an elliptical law: an outlier's pull, a convex cost, and a valley that CIG misses."""

from functools import lru_cache, partial

import numpy as np

from raolab.core.simulations import lab
from raolab.core.simulations.landscapes import ScatterPath, scatter_paths, valley
from raolab.core.simulations.problem import Pose, Problem
from raolab.core.simulations.stray_point import CLOUD, StrayFit, pull
from raolab.viz.runtime.fields import Array, Number
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Span
from raolab.viz.scene.chart import Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.views.common.elliptical import SIMULATED
from raolab.viz.views.estimate.race import Race
from raolab.viz.views.estimate.setup import COLOURS, Setup
from raolab.viz.views.learn.parts import EUCLID, FISHER, fixed_plot, shaded

_WAYS = {"straight": ("straight line", EUCLID), "geodesic": ("geodesic", FISHER)}
_WIDE_START = Pose((1.0, 0.5), (-3.5, 4.5), 4.5)
_SAMPLES = 600
_NORMAL, _STUDENT = 4, 0
_MODELS = line_legend(("normal", _NORMAL), ("Student-t", _STUDENT))
_FULL, _PUBLISHED = COLOURS["online-full"], COLOURS["online-cig"]


@lru_cache(maxsize=4)
def _ways(problem: Problem) -> dict[str, ScatterPath]:
    return scatter_paths(problem.start_law, problem.true_law, problem.samples[:_SAMPLES])


class StrayPoint(View):
    name, title = "learn.stray", "How hard one stray point pulls on a fit"

    stray = Array([3, -1.5], ([-3.5, -5], [8, 3]))
    beta = Number(3, (1, 30), step=0.1, log=True, label="Degrees of freedom, β")

    @property
    def fit(self) -> StrayFit:
        return self.kept(StrayFit, tuple(self.stray.tolist()), self.beta)

    def quantities(self) -> dict[str, float]:
        return {"radius": self.fit.radius, "weight": self.fit.weight}

    def _move(self, drag: Drag) -> None:
        self.stray = drag.place

    @figure
    def fits(self) -> Figure:
        layers: list[Layer] = [Dots(CLOUD, "muted", radius=2.6, alpha=0.8)]
        for law, colour in ((self.fit.normal, _NORMAL), (self.fit.student, _STUDENT)):
            layers += shaded([law.ellipse(0.8)], colour, 0.1, 2.4)
        layers.append(Handle("stray", self.stray, "The stray point", self._move, caption="stray"))
        description, box = "Two fits to a cloud with one stray point", Box(-4.5, 9, -5.8, 4.4)
        plot = fixed_plot("fits", description, box, layers, "coordinate 1", "coordinate 2")
        title = "Two fits; each ellipse holds 80 % of its law"
        return Figure(plot, title, legend=_MODELS, note=SIMULATED)

    @figure
    def pulls(self) -> Figure:
        reach = max(12, 1.1 * self.fit.radius)
        radii = reach * np.linspace(0, 1, 101) ** 2
        marks: list[Series | Layer] = [
            Series(radii, radii, _NORMAL, 2.4),
            Series(radii, pull(radii, self.beta), _STUDENT, 2.4),
            Dots(self.fit.radius * np.array([[1, self.fit.weight]]), radius=5),
        ]
        title, x = "The pull of a point on the centre", Axis("distance from the centre, r")
        chart = line_chart("pulls", title, marks, x, Axis(), x_range=(0, reach), y_range=(0, 5))
        return Figure(chart, title, legend=[*_MODELS, Span("the stray", "ink", swatch="dot")])


class Convexity(View):
    name, title = "learn.convexity", "The cost along a straight line and along a geodesic"

    share = Number(0.5, (0, 1), step=0.025, label="Along the way, t")
    setup = Shared(Setup, {"unknown": "scatter", "start": _WIDE_START})

    def quantities(self) -> dict[str, str]:
        ways = _ways(self.setup.problem).items()
        return {key: "convex" if way.is_convex else "not convex" for key, way in ways}

    def _stops(self) -> list[tuple[ScatterPath, int, int]]:
        """Each way, with its colour and the index of its law at t."""
        return [
            (way, _WAYS[key][1], int(np.abs(way.shares - self.share).argmin()))
            for key, way in _ways(self.setup.problem).items()
        ]

    @figure
    def scatters(self) -> Figure:
        problem = self.setup.problem
        layers: list[Layer] = [
            Dots(problem.samples[:_SAMPLES, :2], "faint", radius=1.8, alpha=0.6),
            Lines([problem.start_law.ellipse(0.5)], "muted", dash=(2, 3)),
            Lines([problem.true_law.ellipse(0.5)], "ink", width=1.6, dash=(6, 4)),
            *(Lines([way.laws[at].ellipse(0.5)], x, width=2.4) for way, x, at in self._stops()),
            *self.setup.handles("start"),
        ]
        description, box = "Scatters on the way to the truth", Box(-6, 8, -6, 7)
        cloud = fixed_plot("ways", description, box, layers, "coordinate 1", "coordinate 2")
        title = "From the dotted start to the dashed truth"
        return Figure(cloud, title, legend=line_legend(*_WAYS.values()), note=SIMULATED)

    @figure
    def costs(self) -> Figure:
        marks: list[Series | Layer] = []
        for way, colour, at in self._stops():
            place = np.array([[way.shares[at], way.costs[at]]])
            marks += [Series(way.shares, way.costs, colour, 2.4), Dots(place, colour, radius=5)]
        x = Axis("t, from the start to the truth")
        chart = line_chart("costs", "The cost along each way", marks, x, Axis())
        return Figure(chart, "Cost", legend=line_legend(*_WAYS.values()), note=SIMULATED)


class Valley(Race):
    """The Race view, with a figure for the reason why CIG falls behind."""

    name, tab, title = "learn.valley", "", "Errors of equal cost"
    essentials = "valley errors family beta"

    @figure
    def valley(self) -> Figure | None:
        if (theory := lab.theory(self.setup.problem, "online-cig")) is None:
            return None
        exact, label = valley(theory.eigenvalue), partial(Label, align="left", bold=True)
        layers: list[Layer] = [
            *shaded([exact], _FULL, 0.2, 2.2),
            Lines([valley(1)], _PUBLISHED, width=2.2),
            label(np.array([1.0, -1.0]), "as CIG sees it", _PUBLISHED),
            label(np.minimum(exact[0], 4), "as it is", _FULL, offset=(-16, -14), align="right"),
        ]
        names = "error in ln(size of Σ)", "error in ln β"
        return Figure(
            fixed_plot("valley", self.title, Box(-6, 6, -6, 6), layers, *names), self.title
        )
