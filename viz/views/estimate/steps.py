"""What the step size does to the error of many runs."""

from collections.abc import Generator, Mapping

import numpy as np

from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Group, Span, Table, Text
from raolab.viz.scene.chart import Marks, Series, line_chart
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Label, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.elliptical import SIMULATED
from raolab.viz.views.estimate.setup import COLOURS, ONLINE, Setup

_RUNS = 200
_PUBLISHED = (
    "The published CIG leaves out how β and the scale of Σ trade off, which makes λ small when β "
    "is unknown, and the prediction is then slow to come true. Our full mode keeps that term, so "
    "its λ is 1."
)


def _run(
    problem: Problem, estimator: str, stepping: lab.StepSettings
) -> Generator[float | lab.Ensemble, None, lab.Ensemble]:
    for ensemble in lab.many_runs(problem, estimator, stepping, _RUNS, problem.seed):
        yield ensemble
        yield ensemble.share
    return ensemble


def _slope(slope: float | None) -> str:
    return "–" if slope is None else f"{slope:.2f}".replace("-", "−")


class StepSize(View):
    name, tab, order = "estimate.steps", "Step size", 2
    title = "How long should a step be?"
    lead = "Steps a/n reach the best rate, 1/n, only if a is above a threshold. Slide a across it."

    setup = Shared(Setup)
    estimator = Option(ONLINE, label="Estimator")
    runs = Task[lab.Ensemble](
        f"{_RUNS} runs",
        _run,
        *("setup.clean_problem", "estimator", "setup.stepping"),
        at_rest=True,
        public=True,
    )

    #: It is drawn faintly while the next runs are under way.
    _last_whole: lab.Ensemble | None = None

    @property
    def theory(self) -> lab.Theory | None:
        decreasing = self.setup.rule == lab.StepSettings().rule
        return lab.theory(self.setup.problem, self.estimator) if decreasing else None

    @control
    def gain(self) -> Block:
        theory = self.theory
        return self.setup.gain_slider(((theory.threshold, "1/(2λ)"),) if theory else ())

    @figure
    def band(self) -> Figure:
        setup, ensemble, colour = self.setup, self.runs.partial, COLOURS[self.estimator]
        problem, warm = setup.problem, setup.safeguards and setup.stepping.warm_start
        ends = np.array([100.0 if warm else 1.0, problem.size])
        bound = np.column_stack([ends, lab.cramer_rao(problem, ends)])
        floor = bound[1, 1] / 5
        layers: Marks = [Lines([bound], "ink", dash=(6, 4))]
        top = 10 * bound[0, 1]
        self._last_whole = self.runs.result or self._last_whole
        if (before := self._last_whole) and self.runs.running:
            layers.append(Series(before.seen, before.mean, "faint"))
        if ensemble:
            known = (ensemble.seen > 0) & np.isfinite(ensemble.high)
            edges = [
                np.column_stack([ensemble.seen, edge.clip(floor / 10)])[known]
                for edge in (ensemble.low, ensemble.high)
            ]
            layers.insert(0, Area([np.vstack([edges[0], edges[1][::-1]])], colour, alpha=0.18))
            layers.append(Series(ensemble.seen, ensemble.mean, colour, 2.5))
            top = max(top, min(2 * ensemble.high[known].max(initial=0), 1e5))
        layers.append(
            Label(bound[1], "Cramér–Rao bound: slope −1", "ink", offset=(-40, 14), align="right")
        )
        x, y = Axis("samples seen, n", "log"), Axis("squared error, d² (Fisher metric)", "log")
        plot = line_chart(
            "band",
            "The error of many runs",
            layers,
            x,
            y,
            x_range=tuple(ends),
            y_range=(floor, top),
        )
        runs = f"{_RUNS} runs"
        if ensemble and ensemble.diverged:
            runs = f"the {_RUNS - ensemble.diverged} runs that did not diverge"
        legend = [
            Span(f"mean of {runs}", colour, swatch="line"),
            Span("the band holds 80 % of them"),
        ]
        if ensemble and ensemble.slope is not None:
            legend.append(Span(f"last slope {_slope(ensemble.slope)}"))
        title = f"The error of many runs: {lab.ESTIMATORS[self.estimator]}"
        return Figure(plot, title, legend=legend, note=SIMULATED, hidden=("title", "note"))

    @readout.of("runs.latest")
    def slopes(self, ensemble: lab.Ensemble) -> Block:
        rows = [
            ["measured", _slope(ensemble.slope)],
            ["predicted", _slope(ensemble.predicted_slope)],
        ]
        return section(Table("slopes", ["Slope over the last tenfold", ""], rows))

    @readout.of("runs.latest")
    def efficiency(self, ensemble: lab.Ensemble) -> Block:
        errors, scaled = ensemble.scaled_errors, "–"
        if len(errors) > 1:
            scaled = f"{number(float(np.mean(errors)))} ± {number(lab.standard_error(errors), 2)}"
        facts = [
            ["mean n·d²", scaled],
            ["its bound, over endless runs", str(self.setup.problem.unknowns)],
            ["runs that diverged", f"{ensemble.diverged} of {_RUNS}"],
        ]
        return Group("section wide-names", [Table("efficiency", ["At the end", ""], facts)])

    @readout
    def verdict(self) -> Block:
        setup, theory = self.setup, self.theory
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
        return section(Text(verdict, id="verdict"))

    def quantities(self) -> Mapping[str, float | str | None]:
        ensemble = self.runs.result
        return {
            "gain": self.setup.stepping.gain,
            "slope": ensemble.slope if ensemble else None,
            "predicted_slope": ensemble.predicted_slope if ensemble else None,
        }

    def layout(self) -> Layout:
        setup, theory = self.setup, self.theory
        best = Button(
            "best",
            "Best a",
            lambda: setup.set_gain(theory.best_gain) if theory else None,
            enabled=bool(theory),
            hint="The a of least error in the long run",
        )
        published = section(Text(_PUBLISHED, "note")) if theory else None
        side = [self.slopes(), self.efficiency(), self.verdict(), published]
        return self.arrange(
            [*setup.problem_controls(), self.control("estimator")],
            [setup.redraw_button()],
            [self.band()],
            side if self.runs.latest else [],
            drawer=[*setup.step_controls(self.gain()), best],
        )
