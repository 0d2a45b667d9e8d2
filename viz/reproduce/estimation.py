"""The estimation studies of Zhou, Said and Berthoumieu (2020)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from raolab.core.experiments import estimation as studies
from raolab.core.simulations.lab import ESTIMATORS, cramer_rao
from raolab.core.simulations.problem import Problem
from raolab.viz.reproduce.report import Report
from raolab.viz.scene.blocks import Axis, Span
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.figure import Panel
from raolab.viz.terminal import progress_bar

_NAMES = {
    **ESTIMATORS,
    studies.TUNED: "Online CIG (published), gain best for large n",
    studies.KNOWN_SHAPE: "Online CIG (published), β known",
}
_COLOURS = {key: colour for colour, key in enumerate(_NAMES)}


@dataclass(frozen=True)
class _Study:
    name: str
    title: str
    run: Callable[[Problem], pd.DataFrame]
    #: The columns that are plotted, and those whose last values are printed.
    x: str
    y: str
    summary: tuple[str, ...]
    #: The name of what an efficient estimator would give, and its y for each x.
    ideal: tuple[str, Callable[[Problem, pd.Series], object]] | None = None


def _studies(quick: bool) -> list[_Study]:
    runs, batched = (30, 10) if quick else (500, 100)
    sizes = (300, 1000, 3000) if quick else (300, 1000, 3000, 10_000)
    timed = (300, 3000) if quick else (1000, 10_000, 100_000, 1_000_000)
    return [
        _Study(
            "offline-convergence",
            "Offline convergence, on 10,000 samples",
            studies.offline_convergence,
            "iteration",
            "excess cost",
            ("iteration", "excess cost", "ending"),
        ),
        _Study(
            "online-rate",
            f"Online rate, over {runs} runs",
            lambda problem: studies.online_rate(problem, runs),
            "n",
            "mean d²",
            ("gain", "mean d²", "slope", "predicted slope", "diverged"),
            ("Cramér–Rao level", cramer_rao),
        ),
        _Study(
            "normality",
            f"Asymptotic normality, over {runs} runs of 10,000 samples",
            lambda problem: studies.asymptotic_normality(problem, runs),
            "χ² quantile",
            "n·d²",
            ("unknowns", "mean n·d²", "Kolmogorov–Smirnov p"),
            ("The χ² law", lambda _, x: x),
        ),
        _Study(
            "efficiency",
            f"Efficiency, over {batched} runs",
            lambda problem: studies.efficiency(problem, sizes, batched),
            "n",
            "mean n·d²",
            ("n", "mean n·d²", "failed"),
            ("Cramér–Rao level", lambda problem, n: n * cramer_rao(problem, n)),
        ),
        _Study(
            "time",
            "CPU time of one fit",
            lambda problem: studies.time_against_size(problem, timed),
            "n",
            "seconds",
            ("n", "seconds", "n·d²", "ending"),
        ),
    ]


def run(report: Report) -> None:
    notes = [
        "The studies are the published ones. The laws, in 3 dimensions, the safeguards and the "
        "growing batches are ours, so the figures are not comparable with the paper's.",
        "μ, Σ and β are all unknown and steps are 1/n, unless stated. d² stands for d_F².",
        "Offline CIG ends at the fixed point's estimate, so the efficiency study leaves it out.",
        "The predicted slope is the limit for large n. An estimator that took over a second is "
        "not timed on more samples.",
    ]
    report.heading("Estimating elliptical distributions", notes)
    for study in _studies(report.quick):
        frames = {}
        with progress_bar(study.title) as progress:
            for case, problem in studies.CASES.items():
                frames[case] = study.run(problem)
                progress(len(frames) / len(studies.CASES))
        whole = pd.concat(frames, names=["case"]).reset_index("case")
        final = whole.groupby(["case", "estimator"], sort=False).tail(1)
        final = final[["case", "estimator", *study.summary]].replace({"estimator": _NAMES})
        report.table(study.name, study.title, final)
        legend = [Span(_NAMES[k], _COLOURS[k], swatch="line") for k in whole["estimator"].unique()]
        if study.ideal:
            legend.append(Span(study.ideal[0], "ink", swatch="dashes"))
        panels = [_panel(study, case, frame) for case, frame in frames.items()]
        report.figure(study.name, study.title, panels, legend)


def _panel(study: _Study, case: str, frame: pd.DataFrame) -> Panel:
    series = [
        Series(
            rows[study.x].to_numpy(float),
            rows[study.y].to_numpy(float),
            _COLOURS[str(key)],
            # Ours often lies under another curve.
            3.2 if str(key).endswith("full") else 1.6,
            dots=len(rows) < 15,
        )
        for key, rows in frame.groupby("estimator", sort=False)
    ]
    if study.ideal:
        x = frame[study.x].sort_values()
        y = np.asarray(study.ideal[1](studies.CASES[case], x), dtype=float)
        series.append(Series(x.to_numpy(float), y, "ink", 1.0, (6, 3)))
    axes = Axis(study.x, "log"), Axis(study.y, "log")
    return Panel(case, line_chart(study.name, f"{study.y} against {study.x}", series, *axes))
