"""The natural gradient: a race on logistic regression, one step, and mirror descent."""

from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import mirror_descent
from raolab.core.geometry.charts.shapes import ellipses
from raolab.core.geometry.charts.simplex import Triangle
from raolab.core.geometry.covariances import inverses
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.regions import ContourGrid
from raolab.core.simulations.logistic_race import (
    START,
    STEPS,
    TOLERANCE,
    TrainingRun,
    example,
    race,
)
from raolab.viz.runtime.fields import Array, Flag, Integer, Maybe, Number, Option
from raolab.viz.runtime.view import View, control, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import Marks, Series, line_chart, line_legend
from raolab.viz.scene.controls import Player
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.views.learn.parts import EUCLID, EXPONENTIAL, FISHER, chart, fixed_plot
from raolab.viz.views.learn.ternary import triangle

_RACERS = {
    "plain": ("gradient descent", EUCLID),
    "adam": ("Adam", 4),
    "natural": ("natural gradient", FISHER),
}
_LEGEND = line_legend(*_RACERS.values())
_WEIGHTS = Box(-1.5, 6, -3.5, 2.5)
_COSTS = np.array([1, 0.3, 0])
_TRIANGLE = Triangle(tuple(f"{at} costs {cost:g}" for at, cost in enumerate(_COSTS, 1)))
_RULES = {
    "plain": ("gradient descent", EUCLID, mirror_descent.plain_step),
    "natural": ("natural gradient", FISHER, mirror_descent.natural_step),
    "mirror": ("mirror descent", EXPONENTIAL, mirror_descent.mirror_step),
}


@lru_cache(maxsize=1)
def _landscape() -> list[Layer]:
    """The contours of the loss, over more than a plot of any proportions shows."""
    model, grid = example(), ContourGrid(np.linspace(-4, 14, 91), np.linspace(-7, 6, 66))
    excess = model.loss(grid.places) - model.loss(model.best)
    levels = (0.01, 0.04, 0.1, 0.2, 0.4, 0.8)
    return [Area(grid.rings_above(-excess, -level), "accent", alpha=0.06) for level in levels]


def _weights(id: str, layers: list[Layer], y: str) -> Plot:
    best = Dots(example().best[None], "ink", radius=8, hollow=True)
    layers = [*_landscape(), best, *layers]
    return fixed_plot(id, "The loss over the two weights", _WEIGHTS, layers, "weight 1", y)


def _half_plane(weights: Floats) -> Floats:
    """Where w·x > 0, out to beyond the plot. The first two corners lie on the boundary."""
    ahead = 8 * weights / max(float(np.hypot(*weights)), 1e-12)
    side = ahead[::-1] * [1, -1]
    return np.array([side, -side, ahead - side, ahead + side])


class LogisticRaceView(View):
    name, title = "learn.logistic-race", "Three ways to learn one classifier"
    essentials = "weights regions factor shaded playback"

    factor = Number(1, (0.1, 10), log=True, label="Multiply feature 2 by")
    whiten = Flag(False, label="Whiten the features")
    shaded = Option({name: key for key, (name, _) in _RACERS.items()}, label="Regions of")
    step = Maybe(Integer(0, (0, STEPS)), undo=False)

    @property
    def _now(self) -> int:
        return self.frame_at("step", STEPS + 1)

    @property
    def runs(self) -> dict[str, TrainingRun]:
        return race(self.factor, self.whiten)

    def quantities(self) -> dict[str, float | str]:
        found: dict[str, float | str] = {}
        for key, run in self.runs.items():
            said = str(run.arrival) if run.arrival <= STEPS else f"more than {STEPS}"
            found |= {key: said, f"{key}_steps": run.arrival, f"{key}_step_size": run.step_size}
        return found

    @control
    def playback(self) -> Player:
        caption, timeline = f"step {self._now}", PlayerAxis("step", 0)
        return self.player(
            "step", "player", STEPS + 1, caption, frames_per_second=8, timeline=timeline
        )

    @figure
    def weights(self) -> Figure:
        layers: list[Layer] = []
        for key, (_, colour) in _RACERS.items():
            path = self.runs[key].weights
            done = path[: self._now + 1]
            layers += [
                Lines([path], colour, width=0.8, alpha=0.25),
                Lines([done], colour, width=1.3),
                Dots(done, colour, radius=2),
                Dots(done[-1:], colour, radius=5),
            ]
        layers += [
            Label(START, "start", "ink", offset=(-8, 0), align="right"),
            Label(example().best, "best", "ink", offset=(0, 20)),
        ]
        plot = _weights("weights", layers, "weight 2, in the original unit")
        return Figure(plot, "The weights", legend=_LEGEND)

    @figure
    def regions(self) -> Figure:
        model, unit = example(), np.array([1, self.factor])
        now = {key: _half_plane(run.weights[self._now]) * unit for key, run in self.runs.items()}
        layers: list[Layer] = [
            Area([-now[self.shaded]], 0, alpha=0.12),
            Area([now[self.shaded]], 1, alpha=0.16),
            Dots(model.features * unit, model.labels.astype(np.intp), radius=3.2),
            *(Lines([now[key][:2]], colour, width=2.4) for key, (_, colour) in _RACERS.items()),
            Lines([_half_plane(model.best)[:2] * unit], "ink", width=1.2, dash=(4, 4)),
        ]
        box = Box(-2.8, 2.8, -2.8 * self.factor, 2.8 * self.factor)
        plot = chart(
            "regions", "The cases and three boundaries", box, layers, "feature 1", "feature 2"
        )
        legend = [Span(f"class {k}", k, swatch="dot") for k in range(2)]
        legend.append(Span("best boundary", "ink", swatch="dashes"))
        return Figure(plot, "The decisions", legend=legend, note="Simulated data")

    @figure
    def losses(self) -> Figure:
        steps = np.arange(STEPS + 1.0)
        marks: Marks = [Lines([pair([0, STEPS], TOLERANCE)], "ink", dash=(4, 4))]
        for key, (_, colour) in _RACERS.items():
            marks.append(Series(steps, self.runs[key].excess.clip(min=1e-6), colour, 2.2))
        x, y = Axis("step"), Axis("loss above the least", "log")
        plot = line_chart(
            "losses", "The loss by step", marks, x, y, x_range=(0, STEPS), y_range=(1e-5, 2)
        )
        legend = [*_LEGEND, Span("finishing line", "ink", swatch="dashes")]
        return Figure(plot, "How far each has still to go", legend=legend)


class Steepest(View):
    name, title = "learn.steepest-step", "The steepest way down, by two rulers"

    start = Array([0.5, -1.0], ([-1.2, -3.2], [5.7, 2.1]))

    @property
    def landing(self) -> Floats:
        return self.start - example().natural_gradient(self.start)

    def quantities(self) -> dict[str, float]:
        before, after = example().loss(np.array([self.start, self.landing]))
        return {"before": before, "after": after}

    @figure
    def rulers(self) -> Figure:
        def move(drag: Drag) -> None:
            self.start = drag.place

        model, start = example(), self.start
        slope = model.gradient(start)
        # A long step is cut short, far outside the plot.
        step = self.landing - start
        end = start + step * 30 / max(float(np.hypot(*step)), 30)
        layers: list[Layer] = [
            Lines([np.array([start, end])], FISHER, width=1.4, dash=(4, 4)),
            Dots(end[None], FISHER, radius=5, hollow=True),
        ]
        rulers = (np.eye(2), 0.7, EUCLID), (model.fisher(start), 0.25, FISHER)
        for metric, radius, colour in rulers:
            ring = start + radius * ellipses(inverses(metric.ravel()), 64)
            way = -np.linalg.solve(metric, slope)
            tip = start + radius * way / max(float(np.sqrt(way @ metric @ way)), 1e-9)
            layers += [
                Lines([ring], colour, width=1.4),
                Lines([np.array([start, tip])], colour, width=3),
                Dots(tip[None], colour, radius=4),
            ]
        layers.append(Handle("start", start, "The weights W", move, caption="W"))
        legend = line_legend(("ordinary ruler", EUCLID), ("Fisher metric", FISHER))
        legend.append(Span("a natural step of size 1", FISHER, swatch="dashes"))
        return Figure(_weights("rulers", layers, "weight 2"), self.title, legend=legend)


class Mirror(View):
    name, title = "learn.mirror-descent", "Three ways down on the triangle"

    start = Array([0.7, 0.25, 0.05], (0.01, 1))
    step_size = Number(0.8, (0.1, 1), step=0.05, label="Step size, h")

    def _paths(self) -> dict[str, Floats]:
        return self.kept(_descents, self.start, self.step_size)

    def quantities(self) -> dict[str, float]:
        return {"leaves": len(self._paths()["plain"]) - 1}

    @figure
    def triangle(self) -> Figure:
        def move(drag: Drag) -> None:
            shares = _TRIANGLE.unproject(drag.place).clip(min=0.02)
            self.start = shares / shares.sum()

        layers: list[Layer] = []
        for key, (_, colour, _) in _RULES.items():
            path = _TRIANGLE.project(self._paths()[key])
            layers += [
                Lines([path], colour, width=1.6),
                Dots(path, colour, radius=1 + 3 * self.step_size),
            ]
        layers.append(Handle("start", path[0], "The first shares S", move, caption="S"))
        plot = triangle(_TRIANGLE, self.title, layers, Box(-0.78, 0.78, -0.1, 0.98), "route {}")
        return Figure(plot, self.title, legend=line_legend(*(x[:2] for x in _RULES.values())))


def _descents(start: Floats, step_size: float) -> dict[str, Floats]:
    shares, move, steps = start / start.sum(), step_size * _COSTS, round(16 / step_size)
    return {key: mirror_descent.descend(x[2], shares, move, steps) for key, x in _RULES.items()}
