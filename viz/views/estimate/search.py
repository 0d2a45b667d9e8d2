"""Offline CIG, one trial of Armijo's line search at a time."""

from collections.abc import Mapping

import numpy as np

from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.runtime.fields import Integer, Maybe, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.chart import Marks, Series, line_chart, line_legend
from raolab.viz.scene.controls import Player
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Dots, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.elliptical import SIMULATED, TRUTH, ellipses, run_figure
from raolab.viz.views.estimate.setup import START, Setup

_SAMPLES = 1000
#: A trial's colour, by whether it is accepted.
_COLOURS = {True: 2, False: 4}
_VERDICTS = {
    True: Span("accepted", _COLOURS[True], swatch="dot"),
    False: Span("rejected", _COLOURS[False], swatch="dot"),
}
_LEGEND = line_legend(
    ("the estimate", 0), ("an accepted trial", _COLOURS[True]), ("a rejected one", _COLOURS[False])
)
_ARMIJO = (
    "A trial is accepted if it ends under the dashed line: Armijo's condition. The first try is "
    "the whole step, shortened if it would move far."
)


def _search(problem: Problem, mode: str) -> tuple[int, tuple[lab.LineSearchTrial, ...]]:
    return problem.dimension, lab.line_search(problem, mode)


class LineSearch(View):
    name, tab, order = "estimate.search", "Line search", 4
    title = "With all the samples at hand, try a step first"
    lead = "Offline CIG moves μ, Σ and β in turn, and halves each step until the cost falls enough."

    setup = Shared(Setup)
    mode = Option(
        {lab.ESTIMATORS[f"offline-{mode}"]: mode for mode in ("full", "cig")}, label="Estimator"
    )
    frame = Maybe(Integer(), undo=False)
    frame.default = 0
    search = Task("Searching", _search, "setup.problem", "mode", quiet=True, coalesce=True)

    @property
    def trials(self) -> tuple[lab.LineSearchTrial, ...]:
        dimension, trials = self.search.latest or (0, ())
        return trials if dimension == self.setup.dimension else ()

    @property
    def at(self) -> int:
        return self.frame_at("frame", len(self.trials))

    def _player(self) -> Player | None:
        if not (frames := len(self.trials)):
            return None
        caption = f"trial {self.at + 1} of {frames}"
        return self.player(
            "frame",
            "trials",
            frames,
            caption,
            frames_per_second=1.5,
            stops=range(5),
            timeline=PlayerAxis("trial"),
        )

    @figure
    def cloud(self) -> Figure:
        problem, trials = self.setup.problem, self.trials
        axes, title = problem.axes, "The estimate and its trial step"
        samples = problem.samples[:_SAMPLES, list(axes)]
        layers: list[Layer] = [Dots(samples, "faint", radius=2, alpha=0.6)]
        if trials:
            trial, taken = trials[self.at], [each for each in trials[: self.at] if each.accepted]
            layers += [
                Lines([each.law.ellipse(0.5, axes) for each in taken[-12:]], 0, alpha=0.22),
                *ellipses(trial.before, axes, 0),
                *ellipses(trial.law, axes, _COLOURS[trial.accepted], 2.8),
            ]
        plot, legend = self.setup.cloud(title, layers), [*_LEGEND, TRUTH, START]
        return run_figure(plot, title, legend, SIMULATED, self._player(), titled=False)

    @figure
    def profile(self) -> Block | None:
        if not self.trials:
            return None
        trial = self.trials[self.at]
        steps, costs = trial.profile()
        changes, bound = costs - trial.cost_before, trial.bound(steps) - trial.cost_before
        depth = max(-min(np.nanmin(changes), bound.min()), 1e-15)
        layers: Marks = [
            Series(steps, bound, "ink", dash=(6, 4)),
            Series(steps, changes.clip(max=50 * depth), 0, 2),
        ]
        for each in self.trials[: self.at + 1]:
            if (each.iteration, each.block) == (trial.iteration, trial.block):
                place = np.array([[each.step, min(each.cost - each.cost_before, depth)]])
                layers.append(
                    Dots(place, _COLOURS[each.accepted], radius=6, hollow=each is not trial)
                )
        x, y, y_range = Axis("step, η"), Axis("change in cost"), (-1.1 * depth, 1.1 * depth)
        plot = line_chart("profile", "The cost along this direction", layers, x, y, y_range=y_range)
        title = f"The cost along the direction for {trial.block}"
        legend = [*_LEGEND[1:], Span(_ARMIJO)]
        chart = run_figure(plot, title, legend, SIMULATED, self._player(), titled=False)
        return Group("column grows", [Text(title, "heading"), Text(_ARMIJO, "label"), chart])

    @readout
    def trial_list(self) -> Block:
        rows: list[list[str | Span]] = [
            [str(t.iteration), t.block, number(t.step), number(t.cost, 6), _VERDICTS[t.accepted]]
            for t in self.trials
        ]
        header, pick = ["iteration", "moves", "step", "cost", ""], self.setter("frame")
        return Table("trial-list", header, rows, style="sheet", marked=[self.at], on_pick=pick)

    def quantities(self) -> Mapping[str, float | str | None]:
        trial = self.trials[self.at] if self.search.result and self.trials else None
        return {
            "step_size": trial.step if trial else None,
            "cost": trial.cost if trial else None,
            "verdict": _VERDICTS[trial.accepted].text if trial else None,
        }

    def layout(self) -> Layout:
        setup = self.setup
        side: Blocks = [self.profile(), Group("lower", [self.trial_list()])] if self.trials else []
        if self.search.result and not self.trials:
            side = [Text("The first step overflowed. Move the start nearer.", "alert")]
        return self.arrange(
            [*setup.problem_controls(), self.control("mode")],
            [setup.redraw_button(), setup.reset_button()],
            [self.cloud(), Text(_LEGEND, "legend"), self._player()],
            side,
            style="broad",
        )
