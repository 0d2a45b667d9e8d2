"""The histogram of n·d² over many runs, under the χ² law of an efficient estimator."""

from collections.abc import Generator, Mapping
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.runtime.fields import Integer, Maybe, Option
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Group, Plot, Span, Table, Text
from raolab.viz.scene.exact import PlayerAxis
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.layout import Layout, aside, section
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.elliptical import SIMULATED
from raolab.viz.views.estimate.setup import COLOURS, ONLINE, Setup

_RUNS, _BATCHES = 1000, (25, 75, 200, 200, 250, 250)
_SIZE = 3000
_EXPLANATION = (
    "The dot marks the newest run. For large n, no unbiased estimator does better than this "
    "curve. With a = 1 the full mode reaches it in one pass. Try another a under Steps, or the "
    "published CIG with β unknown, and the histogram slides to the right."
)


def _scaled_errors(
    problem: Problem, estimator: str, stepping: lab.StepSettings
) -> Generator[float | Floats, None, Floats]:
    """n·d² of each run. Infinity stands for a run that diverged."""
    problem, errors = replace(problem, size=_SIZE), np.empty(0)
    for batch, runs in enumerate(_BATCHES):
        seed = len(_BATCHES) * problem.seed + batch
        for ensemble in lab.many_runs(problem, estimator, stepping, runs, seed):
            yield (len(errors) + runs * ensemble.share) / _RUNS
        errors = np.r_[errors, ensemble.scaled_errors, np.full(ensemble.diverged, np.inf)]
        yield errors
    return errors


class ChiSquare(View):
    name, tab, order = "estimate.chi", "χ² law", 3
    title = "Is one pass as good as it gets?"
    lead = "Each run ends with some error d². For an efficient estimator, n·d² follows a χ² law."

    setup = Shared(Setup)
    estimator = Option(ONLINE, label="Estimator")
    frame = Maybe(Integer(), undo=False)
    runs = Task[Floats](
        "Running",
        _scaled_errors,
        "setup.clean_problem",
        "estimator",
        "setup.stepping",
        at_rest=True,
        public=True,
    )

    @property
    def drawn(self) -> Floats:
        """n·d² of the runs that the player has reached."""
        errors = self.runs.latest
        return np.empty(0) if errors is None else errors[: self.frame_at("frame", _RUNS) + 1]

    @property
    def errors(self) -> Floats:
        """Those of them that did not diverge."""
        return self.drawn[np.isfinite(self.drawn)]

    @property
    def _mean(self) -> float | None:
        return float(errors.mean()) if len(errors := self.errors) else None

    @control
    def gain(self) -> Block:
        return self.setup.gain_slider()

    @figure
    def histogram(self) -> Figure:
        problem, colour, newest = self.setup.problem, COLOURS[self.estimator], self.errors[-1:]
        curve, (outline, _) = lab.chi_square(problem), lab.histogram(self.errors, problem, _RUNS)
        peak, law = curve[curve[:, 1].argmax()], f"χ² with {problem.unknowns} degrees of freedom"
        layers: list[Layer] = [
            Area([outline], colour, alpha=0.5),
            Dots(np.column_stack([newest, np.full(len(newest), 0.02 * peak[1])]), "ink", radius=4),
            Lines([curve], "ink", width=2),
            Label(peak, law, "ink", offset=(0, -14), align="left"),
        ]
        title = "A histogram of n·d² under the χ² density"
        box = Box(0, curve[-1, 0], 0, 1.3 * peak[1])
        x, y = Axis(f"n·d² after {_SIZE:,} samples"), Axis("density")
        legend = [
            Span(lab.ESTIMATORS[self.estimator], colour, swatch="square"),
            Span("the newest run", "ink", swatch="dot"),
        ]
        caption, autoplay = f"{len(self.drawn):,} runs", f"draw {self.setup.seed}"
        player = self.player(
            "frame",
            "runs",
            _RUNS,
            caption,
            frames_per_second=100,
            autoplay=autoplay,
            stops=(9, 99, 299),
            timeline=PlayerAxis("runs"),
        )
        plot = Plot("histogram", title, box, layers, x=x, y=y)
        return uncaptioned(plot, legend=legend, note=SIMULATED, player=player)

    @readout
    def tally(self) -> Block:
        problem, runs, errors = self.setup.problem, len(self.drawn), self.errors
        rows = [
            ["runs", f"{runs:,}"],
            ["their mean n·d²", "–" if (mean := self._mean) is None else number(mean)],
            ["unknowns, the mean of χ²", str(problem.unknowns)],
            ["off the right edge", f"{lab.histogram(errors, problem, _RUNS)[1]:,}"],
            ["diverged", f"{runs - len(errors):,}"],
        ]
        return Group("section wide-names", [Table("tally", [], rows)])

    def quantities(self) -> Mapping[str, float | str | None]:
        return {
            "gain": self.setup.stepping.gain,
            "mean": None if self.runs.result is None else self._mean,
            "unknowns": self.setup.problem.unknowns,
        }

    def layout(self) -> Layout:
        setup = self.setup
        steps = setup.step_menu(self.gain())
        controls = [*setup.problem_controls(), self.control("estimator"), steps]
        side = [self.tally(), aside(section(Text(_EXPLANATION)))]
        return self.arrange(controls, [setup.redraw_button()], [self.histogram()], side)
