"""Offline CIG, one trial of Armijo's line search at a time."""

from collections.abc import Mapping

import numpy as np

from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.playback import Playhead
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Span, Table, Text, Viewport
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import choice, selector
from raolab.viz.scene.layers import Dots, Layer, Lines
from raolab.viz.scene.layout import Content, titled
from raolab.viz.scene.numbers import number
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.elliptical.parts import ellipses
from raolab.viz.views.estimate.cloud import cloud
from raolab.viz.views.estimate.setup import Setup
from raolab.viz.views.estimate.view import View

_SAMPLES = 1000


def _colour(trial: lab.LineSearchTrial) -> Colour:
    return 2 if trial.accepted else 4


class LineSearchView(View):
    mode = selector(
        "Estimator", {lab.ESTIMATORS["offline-full"]: "full", lab.ESTIMATORS["offline-cig"]: "cig"}
    )

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.playhead = Playhead("trials", 0)
        self._job: Job[tuple[Problem, tuple[lab.LineSearchTrial, ...]]] = Job(
            "Searching", finishes_first=True
        )

    def fields(self) -> Fields:
        return {"frame": self.playhead.field}

    def advance(self) -> None:
        problem, mode = self.setup.problem, self.mode
        self._job.want((problem, mode), lambda _: (problem, lab.line_search(problem, mode)))

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        setup, problem = self.setup, self.setup.problem
        searched, trials = self._job.latest or (problem, ())
        trials = trials if searched.dimension == problem.dimension else ()
        at, axes = self.playhead.at(len(trials)), problem.axes
        layers: list[Layer] = [
            Dots(problem.samples[:_SAMPLES, list(axes)], "faint", radius=2, alpha=0.6)
        ]
        if trials:
            trail = [trial.law.ellipse(0.5, axes) for trial in trials[:at] if trial.accepted]
            layers.append(Lines(trail[-12:], 0, alpha=0.22))
            layers += ellipses(trials[at].before, axes, 0)
            layers += ellipses(trials[at].law, axes, _colour(trials[at]), 2.8)
        plot = cloud(setup, "The estimate and its trial step", layers)
        legend = [
            Span(name, colour, swatch="line")
            for name, colour in (
                ("the estimate", 0),
                ("an accepted trial", 2),
                ("a rejected one", 4),
            )
        ]
        player = (
            self.playhead.player(
                len(trials), f"trial {at + 1} of {len(trials)}", frames_per_second=1.5
            )
            if trials
            else None
        )
        return Content(
            "With all the samples at hand, try a step first",
            "Offline CIG moves μ, Σ and β in turn, and halves each step until the cost falls "
            "enough.",
            [*setup.problem_controls(), choice(self.param.mode)],
            [self._job.progress(quiet=True), setup.redraw_button(), *setup.edit_buttons()],
            [plot, Text(legend, "legend"), player],
            self._side(trials, at) if trials else [self._why_no_trials()],
            layout="broad",
        )

    def _why_no_trials(self) -> Block | None:
        if self._job.running:
            return None
        return Text(
            str(self._job.error or "The first step overflowed. Move the start nearer."), "alert"
        )

    def _side(self, trials: tuple[lab.LineSearchTrial, ...], at: int) -> Blocks:
        trial = trials[at]
        steps, costs = trial.profile()
        tried = [
            each
            for each in trials[: at + 1]
            if (each.iteration, each.block) == (trial.iteration, trial.block)
        ]
        changes, bound = costs - trial.cost_before, trial.bound(steps) - trial.cost_before
        depth = max(-min(np.nanmin(changes), bound.min()), 1e-15)
        marks = [
            Dots(
                np.array([[each.step, min(each.cost - each.cost_before, depth)]]),
                _colour(each),
                radius=6,
                hollow=each is not trial,
            )
            for each in tried
        ]
        series = [
            Series(steps, bound, "ink", dash=(6, 4)),
            Series(steps, changes.clip(max=50 * depth), 0, 2),
        ]
        chart = line_chart(
            "profile",
            "The cost along this direction",
            series,
            Axis("step, η"),
            Axis("change in cost"),
            y_range=(-1.1 * depth, 1.1 * depth),
            over=marks,
        )
        rows: list[list[str | Span]] = [
            [
                str(each.iteration),
                each.block,
                number(each.step),
                number(each.cost, 6),
                Span("accepted" if each.accepted else "rejected", _colour(each), swatch="dot"),
            ]
            for each in trials
        ]
        table = Table(
            "trial-list",
            ["iteration", "moves", "step", "cost", ""],
            rows,
            style="sheet",
            marked=[at],
            on_pick=self.playhead.seek,
        )
        note = Text(
            "A trial is accepted if it ends under the dashed line: Armijo's condition. The "
            "first try is the whole step, shortened if it would move far.",
            "note",
        )
        return [
            titled(f"The cost along the direction for {trial.block}", note, chart),
            Group("lower", [table]),
        ]
