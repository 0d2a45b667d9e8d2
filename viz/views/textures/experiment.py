"""The Monte Carlo experiment, as it runs."""

from collections.abc import Iterable, Mapping

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.experiments.textures import (
    BASELINES,
    METHODS,
    PUBLISHED,
    Curve,
    Misclassification,
    ProtocolResult,
)
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.view import figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Span, Table, Text, Thumbnail
from raolab.viz.scene.chart import Series, confusion_matrix, line_chart
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layout import Layout, aside
from raolab.viz.scene.numbers import count
from raolab.viz.views.textures.bench import Bench
from raolab.viz.views.textures.state import TexturesView

_MAX_TILES = 24
_COLOURS = {method: colour for colour, method in enumerate(METHODS)}
_LEARNING = "Accuracy against the number of training tiles"
_DIP = (
    "Why the dip? The published rules estimate each class's dispersion alone, and two tiles "
    "give a wild one. With one tile, all classes share a dispersion."
)


def method_keys(methods: Iterable[str]) -> list[Span]:
    return [
        Span(METHODS[each], _COLOURS[each], swatch="dashes" if each in BASELINES else "line")
        for each in methods
    ]


def method_series(method: str, x: Indices, y: Floats, width: float, dots: bool = False) -> Series:
    """A method's accuracies, in per cent. A baseline's are dashed."""
    dash = (5, 3) if method in BASELINES else ()
    return Series(x.astype(float), 100 * y, _COLOURS[method], width, dash, dots)


class Experiment(TexturesView):
    name, tab, order = "textures.experiment", "The experiment", 2
    title = "Which rule knows its textures?"
    lead = "Train on one half, test on the other, and repeat. Click a method to see its mistakes."

    method = Option[str](list(METHODS), "riemannian", undo=False)

    def _series(self, method: str, x: Indices, y: Floats) -> Series:
        return method_series(method, x, y, 3 if method == self.method else 1.3)

    @readout.of("state.protocol.partial")
    def accuracies(self, outcome: ProtocolResult) -> Block:
        methods = list(outcome.accuracies)
        best = max(map(outcome.mean, methods))
        rows: list[list[str | Span]] = [
            [
                key,
                Span(
                    f"{100 * outcome.mean(method):.1f} ± {100 * outcome.sd(method):.1f}",
                    bold=outcome.mean(method) == best,
                ),
                f"{100 * PUBLISHED[method][0]:.1f}" if method in PUBLISHED else "",
            ]
            for method, key in zip(methods, method_keys(methods), strict=True)
        ]

        def pick(row: int) -> None:
            self.method, self.state.cell = methods[row], ()

        header, marked = ["Method", "accuracy, % ± sd", "paper*"], [methods.index(self.method)]
        table = Table("accuracies", header, rows, marked=marked, on_pick=pick)
        return Group("section wide-names", [table])

    @figure.of("state.protocol.partial")
    def settling(self, outcome: ProtocolResult) -> Figure:
        splits, methods = np.arange(outcome.done) + 1, outcome.accuracies
        series = [self._series(each, splits, outcome.running_mean(each)) for each in methods]
        last = max(outcome.total if self.state.protocol.running else outcome.done, 2)
        x, y = Axis("splits so far", "count"), Axis("mean accuracy, %")
        title = "Each method's mean accuracy so far"
        chart = line_chart("settling", title, series, x, y, x_range=(1, last))
        return uncaptioned(chart, legend=method_keys(methods), note=outcome.scheme)

    @figure.of("state.curve.partial")
    def learning(self, curve: Curve) -> Figure:
        series = [self._series(each, curve.sizes, y) for each, y in curve.accuracies.items()]
        x, y = Axis("training tiles in each class", "count"), Axis("accuracy, %")
        chart = line_chart("learning", "Accuracy against training tiles", series, x, y)
        keys = method_keys(curve.accuracies)
        return uncaptioned(chart, _LEARNING, legend=keys, note=self._curve_split)

    @property
    def _curve_split(self) -> str:
        whole = self.state.bench and self.state.bench.default_split == "pictures"
        return "It keeps a class's pictures whole." if whole else "It uses random tiles."

    def _mistakes(
        self, bench: Bench, outcome: ProtocolResult, cell: tuple[int, int] | None
    ) -> Blocks:
        tiles, mistakes = bench.tiles, outcome.mistakes(self.method, _MAX_TILES, cell)
        heading = "The tiles most often mistaken"
        if cell:
            heading = "{}, taken for {}".format(*(tiles.classes[k] for k in cell))

        def thumbnail(mistake: Misclassification) -> Thumbnail:
            def follow() -> None:
                self.state.tile = mistake.tile
                self.turn_to("method")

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
            "Click a cell of the matrix to see its tiles, and a tile to follow it through the "
            "method."
        )
        return [
            Text(heading, "heading", "mistakes"),
            Text(hint, "hint") if mistakes else Text("There are none.", "note"),
            Group("gallery", [thumbnail(mistake) for mistake in mistakes], "gallery"),
        ]

    def _columns(self, bench: Bench) -> Blocks:
        state, classes = self.state, bench.tiles.classes
        if (outcome := state.protocol.partial) is None:
            stopped = Text("It was stopped before the first split. Press Run again.", "hint")
            waiting = Text("The first split is on its way.", "note")
            return [waiting if state.protocol.running else stopped]
        best = max(outcome.accuracies, key=outcome.mean)
        leader = f"A baseline, {METHODS[best]}, leads here. " if best in BASELINES else ""
        footnote = "*The published figures are for 40 other pictures and other filters."
        scheme = Text(f"{leader}{outcome.scheme}", "note", "scheme")

        def pick(true: int, given: int) -> None:
            state.cell = true, given

        known = len(state.cell) == 2 and max(state.cell) < len(classes)
        cell = (state.cell[0], state.cell[1]) if known else None
        pixels = "colour" if bench.features.bank.colour else "grey"
        title = f"{METHODS[self.method]}, in {pixels}, over {count(outcome.done, 'split')}"
        counts, settled = outcome.confusion(self.method), not state.protocol.running
        matrix = confusion_matrix(counts, classes, cell, pick, title, settled=settled)
        awaited = Group("column grows", [Text("It is drawn once a run has finished.", "note")])
        curve = (
            [chart, Text(f"{self._curve_split} {_DIP}", "note")]
            if (chart := self.learning())
            else [awaited]
        )
        mistakes = self._mistakes(bench, outcome, cell)
        return [
            Group("column", [self.accuracies(), Text(footnote, "label"), scheme, self.settling()]),
            Group("column", [Text(title, "heading", "splits-done"), *matrix]),
            Group("column", [*map(aside, mistakes), Text(_LEARNING, "heading"), *curve]),
        ]

    def quantities(self) -> Mapping[str, float | str | None]:
        outcome = self.state.protocol.result
        return {
            "accuracy": outcome.mean(self.method) if outcome else None,
            "winner": METHODS[max(outcome.accuracies, key=outcome.mean)] if outcome else None,
        }

    def layout(self) -> Layout:
        columns = self._columns(bench) if (bench := self.state.bench) else []
        controls = [self.state.split_control(), self.state.control("splits")]
        run = self.state.run_button(starts=True) if bench else None
        return self._layout(controls, [run], columns, None, "thirds")
