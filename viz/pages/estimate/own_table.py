"""The Gaussian, the MGGD and the Student-t, fitted to the user's own table."""

from collections.abc import Mapping, Sequence
from pathlib import PurePath

import numpy as np

from raolab.core.elliptical.comparison import Comparison, compare_families, comparison_table
from raolab.core.geometry.normal import histogram_outline
from raolab.core.io.export import to_csv
from raolab.core.populations.population_set import describe_left_out
from raolab.core.steps import finish
from raolab.viz.elliptical.parts import box_of, cloud_plot, ellipses, mass_marks
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Button
from raolab.viz.figure.files import Download
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.layers import Area, Box, Dots, Layer, Lines
from raolab.viz.figure.layout import Content, titled
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.numbers import count, number
from raolab.viz.figure.scene import Axis, Block, Blocks, Group, Span, Table, Text, Viewport
from raolab.viz.pages.estimate.setup import Setup
from raolab.viz.pages.estimate.view import View
from raolab.viz.tables.numeric import NumericTable

_COLOURS = {"gaussian": 9, "mggd": 0, "student-t": 1}
_MOST_DOTS, _MOST_ROWS = 5000, 100_000


class OwnTableView(View):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.source = NumericTable()
        self._job: Job[Comparison] = Job("Fitting")
        self._found: Comparison | None = None

    def memory(self) -> Sequence[Fields]:
        return self.source.memory()

    def advance(self) -> None:
        self.source.advance()
        if columns := self.source.columns:
            self._found = self._job.want(
                columns,
                lambda run: finish(
                    compare_families(columns.table, columns.names, most_rows=_MOST_ROWS), run.report
                ),
            )

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        source, found = self.source, self._found
        name = source.reading.source.name

        def save() -> Download | None:
            return (
                Download(f"{PurePath(name).stem}-fits.csv", to_csv(comparison_table(found)))
                if found
                else None
            )

        return Content(
            "How heavy are your tails?",
            f"A Gaussian, a generalised Gaussian (MGGD) and a Student-t, fitted to {name}.",
            [*source.controls(), *source.axis_choices()],
            [
                source.progress() or self._job.progress(),
                source.drop(),
                Button("save", "Download the fits", save, enabled=bool(found)),
            ],
            [source.trouble(self._job.error), *(self._figure(found) if found else [])],
            self._side(found) if found else [],
            layout="broad",
        )

    def _figure(self, found: Comparison) -> Blocks:
        if len(found.columns) == 1:
            curves = [(fit.curve(), _COLOURS[key]) for key, fit in found.fits.items()]
            series = [Series(curve[:, 0], curve[:, 1], colour, 2) for curve, colour in curves]
            bars = histogram_outline(found.rows, 60)
            top = 1.1 * max(bars[:, 1].max(), *(curve[:, 1].max() for curve, _ in curves))
            marks = mass_marks(found.masses, [0], Box(found.rows.min(), found.rows.max(), 0, top))
            return [
                line_chart(
                    "rows",
                    "The values under each fitted density",
                    series,
                    Axis(found.columns[0]),
                    Axis("density"),
                    y_range=(0, top),
                    under=[Area([bars], "faint", alpha=0.35), *marks],
                )
            ]
        axes = self.source.axes[0], self.source.axes[1]
        rows = found.rows[:: -(-len(found.rows) // _MOST_DOTS), list(axes)]
        layers: list[Layer] = [Dots(rows, "muted", radius=2.4, alpha=0.5)]
        for key, fit in found.fits.items():
            layers += ellipses(fit.law, axes, _COLOURS[key])
        box = box_of(rows)
        layers += mass_marks(found.masses, axes, box)
        names = [found.columns[axis] for axis in axes]
        plot = cloud_plot(
            "rows",
            "The rows, with each fit's ellipses",
            box,
            layers,
            names,
            f"{id(found)} {axes}",
            same_units=False,
        )
        shadows = "Ellipses are the shadows of ellipsoids that hold 50 and 90 % in all columns."
        legend = shadows if len(found.columns) > 2 else "Ellipses hold 50 and 90 %."
        return [plot, Text(legend, "legend")]

    def _side(self, found: Comparison) -> Blocks:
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
        table = Table("fits", ["Family", "β", "log-likelihood", "per held-out row", "BIC"], rows)
        return [
            Group("section wide-names", [table, Text(" ".join(notes), "note")]),
            titled(
                "Q–Q plot of the rows' distances from the centre",
                Text("A family fits if its dots follow the line.", "note"),
                _quantile_plot(found),
            ),
        ]


def _quantile_plot(found: Comparison) -> Block:
    pairs = {key: fit.relative_quantiles for key, fit in found.fits.items()}
    right, top = 1.05 * np.vstack(list(pairs.values())).max(axis=0)
    dots = [Dots(each, _COLOURS[key], radius=2.6, alpha=0.75) for key, each in pairs.items()]
    line = Lines([np.array([[0, 0], [right, right]])], "muted")
    return line_chart(
        "quantiles",
        "Q–Q plot",
        [],
        Axis("expected distance (median 1)"),
        Axis("observed"),
        x_range=(0, right),
        y_range=(0, top),
        under=[line, *dots],
    )
