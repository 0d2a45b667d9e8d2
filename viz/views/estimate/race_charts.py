"""The charts beside the race: the error, β and the tails."""

from collections.abc import Callable, Mapping

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.scene.blocks import Axis, Blocks, Group, Plot
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.layers import Label, Layer, Lines
from raolab.viz.scene.layout import titled
from raolab.viz.views.estimate.recording import Recording
from raolab.viz.views.estimate.setup import COLOURS


def charts(problem: Problem, recording: Recording, states: Mapping[str, int]) -> Blocks:
    known = "" if problem.unknown == "all" else " (known)"
    lower = [
        titled(f"Shape, β{known}", _betas(problem, recording, states)),
        titled("Tails, beside a Gaussian's in grey", _tails(problem)),
    ]
    errors = titled("Squared error, d²", _errors(problem, recording, states))
    return [errors, Group("row short", lower)]


def _clock_axis(recording: Recording) -> Axis:
    return Axis("samples seen, n" if recording.against == "samples" else "time, ms", "log")


def _so_far(
    recording: Recording, states: Mapping[str, int], values: Callable[[lab.Track], Floats]
) -> list[Series]:
    shown = {key: slice(at + 1) for key, at in states.items()}
    return [
        Series(recording.clock(track)[shown[key]], values(track)[shown[key]], COLOURS[key], 2)
        for key, track in recording.tracks.items()
    ]


def _errors(problem: Problem, recording: Recording, states: Mapping[str, int]) -> Plot:
    level, ends = float(lab.cramer_rao(problem, problem.size)), np.array(recording.span)
    name = f"Cramér–Rao: least mean d² at n = {problem.size:,}"
    guides: list[Layer] = [
        Lines([np.column_stack([ends, [level, level]])], "faint"),
        Label(np.array([ends[0], level]), name, offset=(6, -8), align="left"),
    ]
    if recording.against == "samples":
        bound = np.column_stack([ends, lab.cramer_rao(problem, ends)])
        guides += [
            Lines([bound], "ink", dash=(6, 4)),
            Label(bound[0], f"{problem.unknowns}/n", "ink", offset=(8, 16), align="left"),
        ]
    for key, track in recording.tracks.items():
        if track.ending.failed and states[key] == len(track.seen) - 1:
            x, y = max(recording.clock(track)[-1], 1.1 * ends[0]), track.errors[-1].clip(level, 1)
            words = f"× {track.ending.name}"
            guides.append(Label(np.array([x, y]), words, COLOURS[key], align="left", bold=True))
    worst = max((track.errors[1:].max(initial=0) for track in recording.tracks.values()), default=0)
    return line_chart(
        "errors",
        "Each estimate's error",
        _so_far(recording, states, lambda track: track.errors),
        _clock_axis(recording),
        Axis(scale="log"),
        x_range=recording.span,
        y_range=(level / 8, float(np.clip(2 * worst, 1, 1e4))),
        under=guides,
    )


def _betas(problem: Problem, recording: Recording, states: Mapping[str, int]) -> Plot:
    return line_chart(
        "betas",
        "Each estimate of β",
        _so_far(recording, states, lambda track: track.betas),
        _clock_axis(recording),
        Axis(),
        x_range=recording.span,
        y_range=(0, 2.5 * problem.beta),
        under=[Lines([np.column_stack([recording.span, [problem.beta] * 2])], "ink", dash=(6, 4))],
    )


def _tails(problem: Problem) -> Plot:
    true, normal = problem.radial_density()
    return line_chart(
        "tails",
        "The true density against the distance from the centre",
        [Series(normal[:, 0], normal[:, 1], "faint"), Series(true[:, 0], true[:, 1], "ink", 2)],
        Axis("distance from the centre"),
        Axis(scale="log"),
        x_range=(0, true[-1, 0]),
        y_range=(1e-6 * true[:, 1].max(), 3 * true[:, 1].max()),
    )
