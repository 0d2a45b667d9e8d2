"""The Gaussian, the MGGD and the Student-t, fitted to the user's own table.

The modules that need pandas are imported on first use, since the other tabs do without it.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from raolab.core.geometry.normal import histogram_outline
from raolab.core.io.transforms import Transformation
from raolab.core.steps import Steps
from raolab.viz.runtime.jobs import Job, saving
from raolab.viz.runtime.state import Part
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, figure, readout
from raolab.viz.scene import blocks
from raolab.viz.scene.blocks import Axis, Block, Group, Plot, Span, Text
from raolab.viz.scene.chart import Marks, along, line_chart
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import uncaptioned
from raolab.viz.scene.layers import Area, Box, Dots, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.elliptical import box_of, cloud_plot, ellipses, mass_marks, thinned
from raolab.viz.views.common.tables import PENGUINS, NumericTable

if TYPE_CHECKING:
    from raolab.core.elliptical.comparison import FamilyComparison
    from raolab.core.io.tables import Table

_COLOURS = {"gaussian": 9, "mggd": 0, "student-t": 1}
_MAX_DOTS, _MAX_ROWS = 5000, 100_000
# Where a logarithmic Q–Q plot starts, in median distances. The nearest rows would else fill it.
_NEAREST = 0.1
# With heavy tails, the share of the rows that the main figure leaves beyond each edge.
_TRIM = 0.01


def _compare(
    table: "Table", columns: tuple[str, ...], transformation: Transformation
) -> "Steps[FamilyComparison]":
    from raolab.core.elliptical.comparison import compare_families

    return compare_families(table, columns, most_rows=_MAX_ROWS, transformation=transformation)


def _names(found: "FamilyComparison") -> list[Span]:
    return [Span(fit.name, _COLOURS[key], swatch="line") for key, fit in found.fits.items()]


def _densities(found: "FamilyComparison") -> Plot:
    curves = {key: fit.curve() for key, fit in found.fits.items()}
    values, span = found.rows, None
    if found.far_reaching:
        low, high = np.quantile(values, [_TRIM, 1 - _TRIM], method="nearest")
        if low < high:
            values, span = values[(low <= values) & (values <= high)], (low, high)
    bars = histogram_outline(values, 60) * [1, len(values) / len(found.rows)]
    top = 1.1 * max(outline[:, 1].max() for outline in (bars, *curves.values()))
    marks = mass_marks(found.masses, [0], Box(values.min(), values.max(), 0, top))
    layers: Marks = [Area([bars], "faint", alpha=0.35), *marks]
    layers += [along(curve, _COLOURS[key], 2) for key, curve in curves.items()]
    x, y = Axis(found.columns[0]), Axis("density")
    return line_chart(
        "rows", "The values under each fitted density", layers, x, y, x_range=span, y_range=(0, top)
    )


def _ellipses(found: "FamilyComparison", axes: tuple[int, int]) -> Plot:
    rows = thinned(found.rows, _MAX_DOTS)[:, list(axes)]
    rings = [fit.law.ellipse(0.9, axes) for fit in found.fits.values()]
    # Where rows reach far, so does the Gaussian's ellipse, and the rest would shrink to a dot.
    box = box_of(rows, _TRIM) if found.far_reaching else box_of(np.vstack([rows, *rings]))
    names = [found.columns[axis] for axis in axes]
    layers: list[Layer] = [Dots(rows, "muted", radius=2.4, alpha=0.5)]
    for key, fit in found.fits.items():
        layers += ellipses(fit.law, axes, _COLOURS[key])
    layers += mass_marks(found.masses, axes, box)
    description = "The rows, with each fit's ellipses"
    return cloud_plot("rows", description, box, layers, names, str(box), same_units=False)


def _quantile_plot(found: "FamilyComparison") -> Plot:
    pairs = {key: fit.relative_quantiles for key, fit in found.fits.items()}
    every, heavy = np.vstack(list(pairs.values())), found.far_reaching
    low = max(every.min() / 1.2, _NEAREST) if heavy else 0
    right, top = (1.3 if heavy else 1.05) * every.max(axis=0)
    layers: list[Layer] = [Lines([np.array([[low, low], [right, right]])], "muted")]
    for key, each in pairs.items():
        layers.append(Dots(each[each.min(axis=1) >= low], _COLOURS[key], radius=2.6, alpha=0.75))
    labels = "expected distance (median 1)", "observed"
    x, y = (Axis(label, "log" if heavy else "linear") for label in labels)
    return Plot("quantiles", "Q–Q plot", Box(low, right, low, top), layers, x=x, y=y)


class OwnTable(View):
    name, tab, order = "estimate.table", "Your table", 6
    title = "How heavy are your tails?"

    source = Part(NumericTable)
    comparison: "Task[FamilyComparison]" = Task(
        "Fitting", _compare, "source.table", "source.columns", "source.transformation"
    )

    def advance(self) -> None:
        self.source.store_proposal()

    @figure.of("comparison.result")
    def rows(self, found: "FamilyComparison") -> Block:
        if len(found.columns) == 1:
            plot = _densities(found)
            beyond = int(((found.rows < plot.box.left) | (found.rows > plot.box.right)).sum())
            key = [Span(f"Beyond the edges: {count(beyond, 'value')}.")] if beyond else []
        else:
            plot = _ellipses(found, self.source.axes)
            shadows = "Ellipses are the shadows of ellipsoids that hold 50 and 90 % in all columns."
            key = [Span(shadows if len(found.columns) > 2 else "Ellipses hold 50 and 90 %.")]
        legend = [*_names(found), *key]
        shown = uncaptioned(plot, legend=legend)
        return Group("column grows", [shown, Text(key, "legend") if key else None])

    @figure.of("comparison.result")
    def quantiles(self, found: "FamilyComparison") -> Block:
        plot, title = _quantile_plot(found), "Q–Q plot of the rows' distances from the centre"
        key = Span("A family fits if its dots follow the line.")
        if found.far_reaching:
            key = Span(f"{key.text} The tails are heavy, so the axes are logarithmic.")
        shown = uncaptioned(plot, title, legend=[*_names(found), key])
        return Group("column grows", [Text(title, "heading"), Text([key], "note"), shown])

    @readout.of("comparison.result")
    def fits(self, found: "FamilyComparison") -> Block:
        from raolab.core.populations.population_set import describe_left_out

        least = found.fits[found.best].bic
        rows: list[list[str | Span]] = [
            [
                Span(fit.name, _COLOURS[key], swatch="line", bold=key == found.best),
                "" if key == "gaussian" else number(fit.law.beta),
                number(fit.log_likelihood, 6),
                number(fit.held_out, 5),
                "best" if key == found.best else f"{fit.bic - least:+,.1f}",
            ]
            for key, fit in found.fits.items()
        ]
        notes = [
            f"{count(len(found.rows), 'row')}.",
            *filter(None, [found.verdict]),
            *found.notes,
            *self.source.unused(),
            *map(describe_left_out, found.left_out),
        ]
        header = ["Family", "β", "log-likelihood", "per held-out row", "BIC"]
        table = blocks.Table("fits", header, rows)
        return Group("section wide-names", [table, Text(" ".join(notes), "note")])

    def _download(self) -> Job | None:
        from raolab.core.elliptical.comparison import comparison_table
        from raolab.core.io.export import to_csv

        name, found = self.source.file.file.name, self.comparison.result
        return saving(name, "fits.csv", lambda: to_csv(comparison_table(found))) if found else None

    def quantities(self) -> Mapping[str, float | str | None]:
        found = self.comparison.result
        return {
            "rows": len(found.rows) if found else None,
            "best_family": found.fits[found.best].name if found else None,
        }

    def layout(self) -> Layout:
        source, name = self.source, self.source.file.file.name
        ready = bool(self.comparison.result)
        trouble = source.trouble(self.comparison.error)
        return Layout(
            self.title,
            f"A Gaussian, a generalised Gaussian (MGGD) and a Student-t, fitted to {name}.",
            source.column_controls(),
            [source.drop(), Button("save", "Download the fits", self._download, enabled=ready)],
            [trouble, self.rows()],
            [self.fits(), self.quantiles()],
            drawer=source.drawer() if source.other or source.file.file is not PENGUINS else (),
            style="broad",
        )
