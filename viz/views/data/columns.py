"""The tab in which the user says what the table's columns mean."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from raolab.core.halfplane.population_set import PopulationSet
from raolab.core.io.choices import Recipe, Shape
from raolab.core.io.revisions import without_label
from raolab.core.io.tables import Table as DataTable
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, Count, Picks, Toggle, choose
from raolab.viz.scene.layout import back_to
from raolab.viz.scene.numbers import count
from raolab.viz.views.data.files import TrainingFile
from raolab.viz.views.data.step import Step, left_out

_SHAPES: dict[str, Shape] = {
    "One row a measurement": "long",
    "One column a population": "wide",
    "One row a population (readings)": "across",
    "One row a population (mean, sd)": "summary",
}
_VALUE_ROLES = {"long": "value", "wide": "population", "across": "reading", "summary": "mean"}
_TRANSFORMS = {
    "As they are": "none",
    "Logarithms": "log",
    "Differences": "difference",
    "Log returns": "log-return",
}
_CUTS = {
    "Nothing": None,
    "Day": "day",
    "Week": "week",
    "Month": "month",
    "Windows of rows": "window",
}
_DIVISORS = {"n − 1, as in SQL and Excel": "n-1", "n": "n"}
#: Of the preview.
_MAX_ROWS, _MAX_COLUMNS = 30, 60


class Columns(Step):
    name, tab, order = "data.columns", "Columns", 1
    lead = "Check what raolab took each column for, and correct it."
    plot_id, style = "glimpse", "mirrored"

    def controls(self) -> Blocks:
        analysis = self.analysis
        back = (
            back_to(analysis.earlier.name, analysis.go_back) if analysis.earlier.reading else None
        )
        return [*analysis.file.choices(), back]

    def columns(self) -> Blocks:
        file = self.analysis.file
        table, recipe = file.table.result, file.shown_recipe
        form = Form(file, table, recipe) if table and recipe else None
        return [
            Group(
                "side",
                [form.fields() if form else None, Group("section", self._outcome(), "outcome")],
            ),
            Group("column", [Group("lower", form.preview() if form else []), self.plane()]),
        ]

    def _outcome(self) -> Blocks:
        file, findings = self.analysis.file, self.analysis.findings
        if file.reading and (error := file.error or self.analysis.fit.error):
            return [file.reading.trouble("error", error, file.reread)]
        if not (
            populations := file.populations.result or (findings and findings.study.populations)
        ):
            return []
        explore = partial(self.turn_to, "explore")
        onwards = Button("explore", "Explore", explore, primary=True, enabled=bool(findings))
        summary = Text(_counts(populations), "heading", "summary")
        return [
            Group("toolbar", [summary, Group("cluster end", [onwards])]),
            *left_out(populations),
        ]


def _counts(populations: PopulationSet) -> str:
    classes, bands = len(populations.classes), len(populations.bands)
    labels = count(classes, "class", "classes") if classes else "no labels"
    return f"{count(len(populations), 'population')}, {labels}, {count(bands, 'band')}"


class Form:
    """The controls of a recipe, and the preview of its table."""

    def __init__(self, file: TrainingFile, table: DataTable, recipe: Recipe) -> None:
        self.file, self.table, self.recipe = file, table, recipe
        named = (*recipe.values, *recipe.sds, *recipe.sizes, *recipe.population)
        named += tuple(filter(None, (recipe.label, recipe.date, recipe.group)))
        #: A stored recipe may name columns that the file lacks. They are offered, to be unpicked.
        self.columns = tuple(dict.fromkeys((*table.columns, *named)))
        self.columns_or_none = [("None", None), *((name, name) for name in self.columns)]

    def fields(self) -> Block:
        shape = self.recipe.shape
        by_shape = {
            "long": self._long,
            "wide": self._wide,
            "across": self._across,
            "summary": self._summary,
        }
        choice = choose("shape", "Shape", _SHAPES.items(), shape, self.file.change_shape)
        return Group("form", [choice, Group("form", by_shape[shape](), shape)])

    def preview(self) -> Blocks:
        table, recipe = self.table, self.recipe
        roles: dict[str, Sequence[str | None]] = {
            _VALUE_ROLES[recipe.shape]: recipe.values,
            "sd": recipe.sds,
            "n": recipe.sizes,
            "splits" if recipe.shape == "wide" else "population": recipe.population,
            "label": [recipe.label],
            "date": [recipe.date],
            "folds": [recipe.group],
        }
        header = [
            Span(
                name, bold=True, tag=", ".join(role for role in roles if name in roles[role]) or "–"
            )
            for name in table.columns[:_MAX_COLUMNS]
        ]
        rows = [[cell[:200] for cell in row[:_MAX_COLUMNS]] for row in table.preview(_MAX_ROWS)]
        size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
        if len(table) > _MAX_ROWS or len(table.columns) > _MAX_COLUMNS:
            size += ", of which these are the first"
        return [Text(size, "note"), Table("preview", header, rows, style="sheet")]

    def _long(self) -> Blocks:
        return [
            self._several("values", "Values"),
            self._among("transform", "Take them", _TRANSFORMS.items()),
            self._several("population", "Population"),
            *self._cuts(),
            self._label(),
            self._grouping(),
        ]

    def _wide(self) -> Blocks:
        by_column = self.recipe.label_by_column
        return [
            self._several("values", "Populations"),
            self._among("transform", "Take them", _TRANSFORMS.items()),
            self._several("population", "Split by"),
            *self._cuts(),
            Toggle(
                "label_by_column",
                "Each column is a class",
                by_column,
                lambda value: self.file.edit(label_by_column=value, label=None),
            ),
            None if by_column else self._label(),
            self._grouping(),
        ]

    def _across(self) -> Blocks:
        return [
            self._several("values", "Readings"),
            self._among("transform", "Take them", _TRANSFORMS.items()),
            *self._named_rows(),
        ]

    def _summary(self) -> Blocks:
        return [
            self._several("values", "Means"),
            self._several("sds", "Their sd"),
            self._several("sizes", "Their n"),
            self._among("sd_divisor", "The sd's divisor", _DIVISORS.items()),
            *self._named_rows(),
        ]

    def _named_rows(self) -> Blocks:
        return [
            self._several("population", "Population"),
            self._one("date", "Date"),
            self._label(),
            self._grouping(),
        ]

    def _cuts(self) -> Blocks:
        recipe, change = self.recipe, self.file.edit
        dates = [name for name, kind in self.table.kinds.items() if kind == "date"]

        def cut(by: str | None) -> None:
            if by in (None, "window"):
                change(period=None, window=by and 30)
            else:
                change(period=by, window=None, date=recipe.date or next(iter(dates), None))

        def set_date(name: str | None) -> None:
            change(date=name, period=recipe.period if name else None)

        window = recipe.window
        return [
            choose(
                "cut", "Cut further by", _CUTS.items(), "window" if window else recipe.period, cut
            ),
            Count("window", "Rows a window", window, (2, 10**9), lambda n: change(window=n))
            if window
            else None,
            choose(
                "date",
                "Date",
                self.columns_or_none,
                recipe.date,
                set_date,
                hint="Orders the rows, and the folds",
            ),
        ]

    def _label(self) -> Block:
        def set_label(name: str | None) -> None:
            keys = self.recipe.population if name else without_label(self.recipe).population
            self.file.edit(label=name, population=tuple(key for key in keys if key != name))

        return choose("label", "Label", self.columns_or_none, self.recipe.label, set_label)

    def _grouping(self) -> Block:
        hint = "Populations that share a value of this column stay in one fold of cross-validation"
        return self._one("group", "Keep together", hint)

    def _one(self, field: str, label: str, hint: str = "") -> Block:
        return self._among(field, label, self.columns_or_none, hint)

    def _among(
        self, field: str, label: str, options: Iterable[tuple[str, Any]], hint: str = ""
    ) -> Block:
        value = getattr(self.recipe, field)
        return choose(
            field, label, options, value, lambda new: self.file.edit(**{field: new}), hint=hint
        )

    def _several(self, field: str, label: str) -> Block:
        columns = self.columns
        picked = [columns.index(name) for name in getattr(self.recipe, field)]
        return Picks(
            field,
            label,
            columns,
            picked,
            lambda ats: self.file.edit(**{field: tuple(columns[at] for at in ats)}),
        )
