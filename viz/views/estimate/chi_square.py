"""The histogram of n·d² over many runs, under the χ² law of an efficient estimator."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.playback import Playhead
from raolab.viz.scene.blocks import Axis, Group, Plot, Table, Text, Viewport
from raolab.viz.scene.controls import choice, selector
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.layout import Content, section
from raolab.viz.scene.numbers import number
from raolab.viz.views.estimate.setup import COLOURS, ONLINE, Setup
from raolab.viz.views.estimate.view import View

_RUNS, _BATCHES = 1000, (25, 75, 200, 200, 250, 250)
_SIZE = 3000


class ChiSquareView(View):
    estimator = selector("Estimator", ONLINE)

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.playhead = Playhead("runs")
        #: Infinity stands for a run that diverged.
        self._job: Job[Floats] = Job("Running")

    @property
    def drawn(self) -> Floats:
        """n·d² of the runs that the player has reached."""
        errors = self._job.latest
        return np.empty(0) if errors is None else errors[: self.playhead.at(_RUNS) + 1]

    def fields(self) -> Fields:
        return {"frame": self.playhead.field}

    def advance(self) -> None:
        problem = replace(self.setup.problem, outliers=(), size=_SIZE)
        estimator, stepping = self.estimator, self.setup.stepping

        def collect(run: Run[Floats]) -> Floats:
            errors = np.empty(0)
            for batch, runs in enumerate(_BATCHES):
                for ensemble in lab.many_runs(
                    problem, estimator, stepping, runs, len(_BATCHES) * problem.seed + batch
                ):
                    run.report((len(errors) + runs * ensemble.share) / _RUNS)
                errors = np.concatenate(
                    [errors, ensemble.scaled_errors, np.full(ensemble.diverged, np.inf)]
                )
                run.report(len(errors) / _RUNS, errors)
            return errors

        self._job.want((problem, estimator, stepping), collect)

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        setup, problem, colour = self.setup, self.setup.problem, COLOURS[self.estimator]
        drawn = self.drawn
        errors = drawn[np.isfinite(drawn)]
        curve = lab.chi_square(problem)
        outline, beyond = lab.histogram(errors, problem, _RUNS)
        peak = curve[curve[:, 1].argmax()]
        layers: list[Layer] = [
            Area([outline], colour, alpha=0.5),
            Dots(
                np.column_stack([errors[-1:], np.full(len(errors[-1:]), 0.02 * peak[1])]),
                "ink",
                radius=4,
            ),
            Lines([curve], "ink", width=2),
            Label(
                peak,
                f"χ² with {problem.unknowns} degrees of freedom",
                "ink",
                offset=(0, -14),
                align="left",
            ),
        ]
        box = Box(0, curve[-1, 0], 0, 1.3 * peak[1])
        plot = Plot(
            "histogram",
            "A histogram of n·d² under the χ² density",
            box,
            layers,
            x=Axis(f"n·d² after {_SIZE:,} samples"),
            y=Axis("density"),
        )
        rows = [
            ["runs", f"{len(drawn):,}"],
            ["their mean n·d²", number(float(errors.mean())) if len(errors) else "–"],
            ["unknowns, the mean of χ²", str(problem.unknowns)],
            ["off the right edge", f"{beyond:,}"],
            ["diverged", f"{len(drawn) - len(errors):,}"],
        ]
        explanation = (
            "The dot marks the newest run. For large n, no unbiased estimator does better than "
            "this curve. With a = 1 the full mode reaches it in one pass. Try another a under "
            "Steps, or the published CIG with β unknown, and the histogram slides to the right."
        )
        player = self.playhead.player(
            _RUNS, f"{len(drawn):,} runs", frames_per_second=100, autoplay=f"draw {setup.seed}"
        )
        return Content(
            "Is one pass as good as it gets?",
            "Each run ends with some error d². For an efficient estimator, n·d² follows a χ² law.",
            [*setup.problem_controls(), choice(self.param.estimator), setup.step_menu()],
            [self._job.progress(), setup.redraw_button()],
            [plot, player],
            [
                Group("section wide-names", [Table("tally", [], rows)]),
                section(Text(explanation)),
                section(Text(str(error), "alert")) if (error := self._job.error) else None,
            ],
        )
