"""The Monte Carlo experiment, as it runs."""

import numpy as np

from raolab.core.experiments.textures import METHODS, PUBLISHED, Curve, Outcome
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.confusion import confusion_matrix
from raolab.viz.figure.numbers import count
from raolab.viz.figure.scene import Axis, Block, Blocks, Group, Span, Table, Text, Thumbnail
from raolab.viz.pages.textures.state import Bench, TexturesState

_MOST_TILES = 24
_COLOURS = dict(zip(METHODS, (0, 1, 2, 9, 3, 7, 4, 5, 8), strict=True))
_BASELINES = ("lda", "lbp-lda")


def stage(state: TexturesState, bench: Bench) -> Block:
    outcome = state.outcome
    if outcome is None:
        return Text(
            "The first split is on its way." if state.experimenting else "Press Run.", "note"
        )

    def pick_cell(true: int, given: int) -> None:
        state.cell = true, given

    classes = bench.features.tiles.classes
    matrix = confusion_matrix(outcome.confusion(state.method), classes, state.cell, pick_cell)
    return Group(
        "stage thirds",
        [
            Group("column", _accuracies(state, outcome)),
            Group(
                "column",
                [
                    Text(
                        f"{METHODS[state.method]}, over {count(outcome.done, 'split')}",
                        "heading",
                        "splits-done",
                    ),
                    *matrix,
                ],
            ),
            Group("column", [*_tiles(state, bench, outcome), *_learning(state, state.curve)]),
        ],
    )


def _series(state: TexturesState, method: str, x: object, y: object) -> Series:
    return Series(
        np.asarray(x, float),
        100 * np.asarray(y),
        _COLOURS[method],
        width=3 if method == state.method else 1.3,
        dash=(5, 3) if method in _BASELINES else (),
    )


def _accuracies(state: TexturesState, outcome: Outcome) -> Blocks:
    methods = list(outcome.accuracies)
    best = max(methods, key=outcome.mean)
    rows: list[list[str | Span]] = [
        [
            Span(
                METHODS[method],
                _COLOURS[method],
                swatch="dashes" if method in _BASELINES else "line",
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
    leader = f"A baseline, {METHODS[best]}, leads here. " if best in _BASELINES else ""
    table = Table(
        "accuracies",
        ["Click a method", "accuracy, % ± sd", "paper*"],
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


def _tiles(state: TexturesState, bench: Bench, outcome: Outcome) -> Blocks:
    tiles, votes = bench.features.tiles, outcome.votes(state.method)
    wanted = np.arange(len(tiles.classes)) != tiles.labels[:, None]
    heading = "The tiles most often mistaken"
    if state.cell:
        true, given = state.cell
        wanted = (tiles.labels[:, None] == true) & (np.arange(len(tiles.classes)) == given)
        heading = f"{tiles.classes[true]}, taken for {tiles.classes[given]}"
    tests, counted = votes.sum(axis=1), votes * wanted
    worst = np.argsort(-counted.max(axis=1) / np.maximum(tests, 1), kind="stable")
    worst = worst[counted[worst].any(axis=1)][:_MOST_TILES]

    def thumbnail(tile: int) -> Thumbnail:
        def follow() -> None:
            state.tile, state.tab = tile, "method"

        given = counted[tile].argmax()
        share = f"{counted[tile, given]} of {tests[tile]}"
        description = (
            f"{tiles.classes[tiles.labels[tile]]}, taken for {tiles.classes[given]} in {share} "
            "tests"
        )
        return Thumbnail(
            bench.tile_bitmap(tile),
            description,
            id=f"mistake-{tile}",
            caption=f"{tiles.classes[tiles.labels[tile]]}\n→ {tiles.classes[given]}\n{share}",
            on_press=follow,
        )

    hint = (
        "Click a cell of the matrix to see its tiles, and a tile to follow it through the method."
    )
    return [
        Text(heading, "heading", "mistakes"),
        Text(hint if len(worst) else "There are none.", "note"),
        Group("gallery", [thumbnail(int(tile)) for tile in worst], "gallery"),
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
    x, y = Axis("random training tiles a class", "count"), Axis("accuracy, %")
    dip = (
        "The published fits have no shrinkage, so two tiles give them a wild dispersion; one "
        "tile gives none, and all classes then share one."
    )
    chart = line_chart("learning", "Accuracy against training tiles", series, x, y)
    return [heading, chart, Text(dip, "note")]
