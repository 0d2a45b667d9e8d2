"""The Monte Carlo experiment, as it runs."""

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.experiments.textures import (
    BASELINES,
    METHODS,
    PUBLISHED,
    Curve,
    Mistake,
    ProtocolResult,
)
from raolab.viz.scene.blocks import Axis, Blocks, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.chart import Series, line_chart
from raolab.viz.scene.confusion import confusion_matrix
from raolab.viz.scene.numbers import count
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.state import TexturesState

_MOST_TILES = 24
_COLOURS = {method: colour for colour, method in enumerate(METHODS)}


def columns(state: TexturesState, bench: Bench) -> Blocks:
    outcome = state.outcome
    if outcome is None:
        waiting = "The first split is on its way."
        stopped = "It was stopped before the first split. Press Run again."
        return [Text(waiting if state.experimenting else stopped, "note")]

    def pick_cell(true: int, given: int) -> None:
        state.cell = true, given

    classes = bench.tiles.classes
    matrix = confusion_matrix(outcome.confusion(state.method), classes, state.cell, pick_cell)
    pixels = "colour" if bench.features.bank.colour else "grey"
    heading = f"{METHODS[state.method]}, in {pixels}, over {count(outcome.done, 'split')}"
    return [
        Group("column", _accuracies(state, outcome)),
        Group("column", [Text(heading, "heading", "splits-done"), *matrix]),
        Group("column", [*_tiles(state, bench, outcome), *_learning(state, state.curve)]),
    ]


def _series(state: TexturesState, method: str, x: Indices, y: Floats) -> Series:
    return Series(
        x.astype(float),
        100 * y,
        _COLOURS[method],
        width=3 if method == state.method else 1.3,
        dash=(5, 3) if method in BASELINES else (),
    )


def _accuracies(state: TexturesState, outcome: ProtocolResult) -> Blocks:
    methods = list(outcome.accuracies)
    best = max(methods, key=outcome.mean)
    rows: list[list[str | Span]] = [
        [
            Span(
                METHODS[method],
                _COLOURS[method],
                swatch="dashes" if method in BASELINES else "line",
            ),
            Span(
                f"{100 * outcome.mean(method):.1f} ± {100 * outcome.sd(method):.1f}",
                bold=outcome.mean(method) == outcome.mean(best),
            ),
            f"{100 * PUBLISHED[method][0]:.1f}" if method in PUBLISHED else "",
        ]
        for method in methods
    ]

    def pick(row: int) -> None:
        state.method, state.cell = methods[row], None

    series = [
        _series(state, each, np.arange(outcome.done) + 1, outcome.running_mean(each))
        for each in methods
    ]
    leader = f"A baseline, {METHODS[best]}, leads here. " if best in BASELINES else ""
    table = Table(
        "accuracies",
        ["Method", "accuracy, % ± sd", "paper*"],
        rows,
        marked=[methods.index(state.method)],
        on_pick=pick,
    )
    return [
        Group("section wide-names", [table]),
        Text(
            f"{leader}{outcome.scheme} *The published figures are for 40 other pictures and "
            "other filters.",
            "note",
        ),
        line_chart(
            "settling",
            "Each method's mean accuracy so far",
            series,
            Axis("splits so far", "count"),
            Axis("mean accuracy, %"),
            x_range=(1, max(outcome.total if state.experimenting else outcome.done, 2)),
        ),
    ]


def _tiles(state: TexturesState, bench: Bench, outcome: ProtocolResult) -> Blocks:
    tiles, mistakes = bench.tiles, outcome.mistakes(state.method, _MOST_TILES, state.cell)
    heading = "The tiles most often mistaken"
    if state.cell:
        heading = "{}, taken for {}".format(*(tiles.classes[k] for k in state.cell))

    def thumbnail(mistake: Mistake) -> Thumbnail:
        def follow() -> None:
            state.tile, state.tab = mistake.tile, "method"

        true, given = tiles.classes[tiles.labels[mistake.tile]], tiles.classes[mistake.given]
        share = f"{mistake.times} of {mistake.tests}"
        return Thumbnail(
            bench.tile_bitmap(mistake.tile),
            f"{true}, taken for {given} in {share} tests",
            id=f"mistake-{mistake.tile}",
            caption=f"{true}\n→ {given}\n{share}",
            on_press=follow,
        )

    hint = (
        "Click a cell of the matrix to see its tiles, and a tile to follow it through the method."
    )
    return [
        Text(heading, "heading", "mistakes"),
        Text(hint if mistakes else "There are none.", "note"),
        Group("gallery", [thumbnail(mistake) for mistake in mistakes], "gallery"),
    ]


def _learning(state: TexturesState, curve: Curve | None) -> Blocks:
    heading = Text("Accuracy against the number of training tiles", "heading")
    if curve is None:
        return [
            heading,
            Group("column grows", [Text("This follows a run that is left to finish.", "note")]),
        ]
    series = [
        _series(state, method, curve.sizes, values) for method, values in curve.accuracies.items()
    ]
    x, y = Axis("training tiles in each class", "count"), Axis("accuracy, %")
    dip = (
        "Why the dip? The published rules estimate each class's dispersion alone, and two tiles "
        "give a wild one. With one tile, all classes share a dispersion."
    )
    chart = line_chart("learning", "Accuracy against training tiles", series, x, y)
    return [heading, chart, Text(dip, "note")]
