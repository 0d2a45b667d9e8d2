"""What the step size does to the error of many runs."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from raolab.core.simulations import lab
from raolab.core.simulations.lab import standard_error
from raolab.viz.figure.jobs import Job
from raolab.viz.scene.blocks import Axis, Blocks, Group, Plot, Span, Table, Text, Viewport
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.controls import Button, choice, selector
from raolab.viz.scene.layers import Area, Label, Layer, Lines
from raolab.viz.scene.layout import Content, section
from raolab.viz.scene.numbers import number
from raolab.viz.views.estimate.setup import COLOURS, ONLINE, Setup
from raolab.viz.views.estimate.view import View

_RUNS = 200


class StepSizeView(View):
    estimator = selector("Estimator", ONLINE)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._job: Job[lab.Ensemble] = Job(f"{_RUNS} runs")
        self._last_whole: lab.Ensemble | None = None

    @property
    def ensemble(self) -> lab.Ensemble | None:
        return self._job.latest

    def advance(self) -> None:
        problem = replace(self.setup.problem, outliers=())
        estimator, stepping = self.estimator, self.setup.stepping
        if self._job.latest and self._job.latest.share >= 1:
            self._last_whole = self._job.latest
        self._job.want(
            (problem, estimator, stepping),
            lambda run: run.follow(
                lab.many_runs(problem, estimator, stepping, _RUNS, problem.seed),
                lambda so_far: so_far.share,
            ),
        )

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        setup, ensemble = self.setup, self._job.latest
        theory = (
            lab.theory(setup.problem, self.estimator)
            if setup.rule == lab.StepSettings().rule
            else None
        )

        def take_best() -> None:
            assert theory
            setup.gains[setup.rule] = float(
                np.clip(theory.best_gain, *lab.STEP_RULES[setup.rule].gain_range)
            )

        marks = ((theory.threshold, "1/(2λ)"),) if theory else ()
        best = Button(
            "best",
            "Best a",
            take_best,
            enabled=bool(theory),
            hint="The a of least error in the long run",
        )
        legend = [
            Span(
                f"mean of the {_RUNS - ensemble.diverged} runs that did not diverge"
                if ensemble and ensemble.diverged
                else f"mean of {_RUNS} runs",
                COLOURS[self.estimator],
                swatch="line",
            ),
            Span("the band holds 80 % of them"),
        ]
        if ensemble and ensemble.slope is not None:
            legend.append(Span(f"last slope {ensemble.slope:.2f}".replace("-", "−")))
        return Content(
            "How long should a step be?",
            "Steps a/n reach the best rate, 1/n, only if a is above a threshold. Slide a "
            "across it.",
            [*setup.problem_controls(), choice(self.param.estimator)],
            [self._job.progress(), setup.redraw_button()],
            [self._chart(ensemble), Text(legend, "legend")],
            self._side(ensemble, theory) if ensemble else [],
            drawer=[*setup.step_controls(marks), best],
        )

    def _chart(self, ensemble: lab.Ensemble | None) -> Plot:
        problem, colour = self.setup.problem, COLOURS[self.estimator]
        ends = np.array(
            [100.0 if self.setup.safeguards and self.setup.warm_start else 1.0, problem.size]
        )
        bound = np.column_stack([ends, lab.cramer_rao(problem, ends)])
        floor = bound[1, 1] / 5
        under: list[Layer] = [Lines([bound], "ink", dash=(6, 4))]
        series, top = [], 10 * bound[0, 1]
        if (before := self._last_whole) and self._job.running:
            series.append(Series(before.seen, before.mean, "faint"))
        if ensemble:
            known = (ensemble.seen > 0) & np.isfinite(ensemble.high)
            edges = [
                np.column_stack([ensemble.seen, edge.clip(floor / 10)])[known]
                for edge in (ensemble.low, ensemble.high)
            ]
            under.insert(0, Area([np.vstack([edges[0], edges[1][::-1]])], colour, alpha=0.18))
            series.append(Series(ensemble.seen, ensemble.mean, colour, 2.5))
            top = max(top, min(2 * ensemble.high[known].max(initial=0), 1e5))
        label = Label(
            bound[1], "Cramér–Rao bound: slope −1", "ink", offset=(-40, 14), align="right"
        )
        x, y = Axis("samples seen, n", "log"), Axis("squared error, d²", "log")
        return line_chart(
            "band",
            "The error of many runs",
            series,
            x,
            y,
            x_range=(ends[0], ends[1]),
            y_range=(floor, top),
            under=under,
            over=[label],
        )

    def _side(self, ensemble: lab.Ensemble, theory: lab.Theory | None) -> Blocks:
        setup = self.setup
        slopes = {"measured": ensemble.slope, "predicted": ensemble.predicted_slope}
        rows = [
            [name, "–" if slope is None else f"{slope:.2f}".replace("-", "−")]
            for name, slope in slopes.items()
        ]
        errors, scaled = ensemble.scaled_errors, "–"
        if len(errors) > 1:
            scaled = f"{number(float(np.mean(errors)))} ± {number(standard_error(errors), 2)}"
        facts = [
            ["mean n·d²", scaled],
            ["its bound, over endless runs", str(setup.problem.unknowns)],
            ["runs that diverged", f"{ensemble.diverged} of {_RUNS}"],
        ]
        if theory is None:
            verdict = "The theory of the threshold is for steps a/n along the information gradient."
            if self.estimator != "sg" and setup.rule == "constant":
                verdict += (
                    " A step that does not shrink forgets the start quickly, but then stays at a "
                    "noise floor."
                )
        else:
            side = "above" if setup.stepping.gain > theory.threshold else "not above"
            verdict = (
                f"Here λ = {number(theory.eigenvalue, 2)}, so the threshold is "
                f"{number(theory.threshold, 2)}, and a is {side} it. Below it the error falls "
                "only as n to the power −2aλ; far above it, the steps are noisy. In the long run "
                f"the best a is {number(theory.best_gain, 2)}."
            )
            if theory.eigenvalue < 0.2:
                verdict += (
                    " With λ this small, the long run lies far beyond these samples, and such an "
                    "a does worse here than a = 1."
                )
        published = (
            "The published CIG leaves out how β and the scale of Σ trade off, which makes λ small "
            "when β is unknown, and the prediction is then slow to come true. Our full mode keeps "
            "that term, so its λ is 1."
        )
        return [
            section(Table("slopes", ["Slope over the last tenfold", ""], rows)),
            Group("section wide-names", [Table("efficiency", ["At the end", ""], facts)]),
            section(Text(verdict, id="verdict")),
            section(Text(published, "note")) if theory else None,
            section(Text(str(self._job.error), "alert")) if self._job.error else None,
        ]
