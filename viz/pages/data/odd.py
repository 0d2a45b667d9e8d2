"""The step that asks whether the classes look like G, and which populations are odd."""

from collections.abc import Callable

import numpy as np

from raolab.core.populations.diagnostics import quantile_plot
from raolab.core.populations.study import Study
from raolab.viz.figure.layers import Area, Box, Dots, Layer, Lines
from raolab.viz.figure.numbers import count
from raolab.viz.figure.scene import Axis, Block, Group, Plot, Span, Text

_MOST_PLOTS = 24


def quantile_plots(study: Study, band: int, progress: Callable[[float], None]) -> Block:
    plots, total = [], min(len(study.classes), _MOST_PLOTS)
    for label in range(total):
        progress(label / total)
        plots.append(_class_against_g(study, band, label))
    return Group("tiles", plots)


def _class_against_g(study: Study, band: int, label: int) -> Block:
    members, sizes = study.labels == label, study.model.view_of(study.populations).effective_sizes
    heading = Text([Span(study.classes[label], label, swatch="dot", bold=True)])
    if members.sum() < 3 or study.rule.borrowed[label, band]:
        return Group("column", [heading, Text("Too few different populations to judge.", "note")])
    pairs, envelope = quantile_plot(
        study.populations.points[members, band], None if sizes is None else sizes[members, band]
    )
    right, top = 1.06 * pairs[:, 0].max(), 1.06 * max(pairs[:, 1].max(), envelope[:, 1].max())
    layers: list[Layer] = [
        Area([envelope], "faint", alpha=0.22),
        Lines([np.array([[0, 0], [right, right]])], "muted"),
        Dots(pairs, label, radius=3, alpha=0.85),
    ]
    description = f"Q–Q plot of {study.classes[label]} against G"
    plot = Plot(
        f"qq-{label}",
        description,
        Box(0, right, 0, top),
        layers,
        x=Axis("d expected of G"),
        y=Axis("d observed"),
    )
    return Group("column", [heading, plot])


def summary(flagged: int, total: int, false_alarms: float, own: bool) -> Text:
    by_chance = false_alarms * total
    expected = "fewer than one" if by_chance < 1 else f"up to about {by_chance:,.0f}"
    return Text(
        f"Too far from {'their own' if own else 'every'} class, over all bands: {flagged:,} of "
        f"{count(total, 'population')}. Chance alone would flag {expected}.",
        id="misfits",
    )
