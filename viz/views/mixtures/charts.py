"""The charts beside the race: the log-likelihood, the error and the step size."""

from collections.abc import Callable, Mapping

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import mixture_race as lab
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.layers import Lines
from raolab.viz.scene.layout import titled
from raolab.viz.views.mixtures.recording import COLOURS, Recording


def charts(recording: Recording, states: Mapping[str, int], against: str, focus: str) -> Blocks:
    x = Axis("iteration" if against == "iterations" else "time, ms", "log")
    span = recording.span(against)

    def chart(
        id: str,
        title: str,
        of: Callable[[lab.MixtureTrack], Floats],
        y: Axis,
        level: float | None = None,
    ) -> Block | None:
        wholes = {method: of(recording.tracks[method]) for method in states}
        if (y_range := _range(np.concatenate([v[1:] for v in wholes.values()]), y, level)) is None:
            return None  # an error needs the truth, and EM has no step size
        series = [
            Series(
                recording.clock(method, against)[: at + 1],
                wholes[method][: at + 1],
                COLOURS[method],
                2.6 if method == focus else 1.4,
            )
            for method, at in states.items()
        ]
        levels = [] if level is None else [np.column_stack([span, [level, level]])]
        under = [Lines([line], "ink", dash=(6, 4)) for line in levels]
        plot = line_chart(id, title, series, x, y, x_range=span, y_range=y_range, under=under)
        return titled(title, plot)

    truth, log = recording.start.data.true_log_likelihood, Axis(scale="log")
    upper = chart(
        "log_likelihoods", "Mean log-likelihood", lambda t: t.log_likelihoods, Axis(), truth
    )
    lower = [
        chart("errors", "Squared error, d²", lambda t: t.errors, log),
        chart("step_sizes", "Step size, η", lambda t: t.step_sizes, log),
    ]
    return [upper, Group("row", lower) if any(lower) else None]


def _range(values: Floats, axis: Axis, level: float | None) -> tuple[float, float] | None:
    """It leaves out the wildest early values, which would flatten the rest."""
    values = values[np.isfinite(values) & ((values > 0) | (axis.scale != "log"))]
    if not len(values):
        return None
    if axis.scale == "log":
        return values.min() / 1.5, 1.5 * min(values.max(), 1e3 * max(values.min(), 1))
    low, high = np.quantile(values, 0.04), values.max(initial=-np.inf if level is None else level)
    margin = 0.08 * (high - low) + 1e-6
    return low - margin, high + margin
