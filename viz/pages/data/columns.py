"""The step in which the user says what the table's columns mean."""

from collections.abc import Sequence

from raolab.core.io.recipe import Recipe, Shape, without_label
from raolab.core.io.tables import Table as DataTable
from raolab.viz.figure.controls import Count, Picks, Toggle, choose
from raolab.viz.figure.numbers import count
from raolab.viz.figure.scene import Block, Blocks, Group, Span, Table, Text
from raolab.viz.pages.data.draft import Draft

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
_PREVIEW_ROWS = 30
_PREVIEW_COLUMNS = 60


class Form:
    def __init__(self, draft: Draft, table: DataTable, recipe: Recipe) -> None:
        self.draft, self.table, self.recipe = draft, table, recipe

    def fields(self) -> Block:
        recipe = self.recipe
        by_shape = {
            "long": self._long,
            "wide": self._wide,
            "across": self._across,
            "summary": self._summary,
        }
        shape = choose("shape", "Shape", _SHAPES.items(), recipe.shape, self.draft.change_shape)
        return Group("form", [shape, Group("form", by_shape[recipe.shape](), recipe.shape)])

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
            for name in table.columns[:_PREVIEW_COLUMNS]
        ]
        rows = [
            [cell[:200] for cell in row[:_PREVIEW_COLUMNS]] for row in table.preview(_PREVIEW_ROWS)
        ]
        size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
        if len(table) > _PREVIEW_ROWS or len(table.columns) > _PREVIEW_COLUMNS:
            size += ", of which these are the first"
        return [Text(size, "note"), Table("preview", header, rows, style="sheet")]

    def _long(self) -> Blocks:
        return [
            self._several("values", "Values"),
            self._among("transform", "Take them", _TRANSFORMS),
            self._several("population", "Population"),
            *self._cuts(),
            self._label(),
            self._grouping(),
        ]

    def _wide(self) -> Blocks:
        by_column = self.recipe.label_by_column
        return [
            self._several("values", "Populations"),
            self._among("transform", "Take them", _TRANSFORMS),
            self._several("population", "Split by"),
            *self._cuts(),
            Toggle(
                "label_by_column",
                "Each column is a class",
                by_column,
                lambda value: self.draft.change(label_by_column=value, label=None),
            ),
            None if by_column else self._label(),
            self._grouping(),
        ]

    def _across(self) -> Blocks:
        return [
            self._several("values", "Readings"),
            self._among("transform", "Take them", _TRANSFORMS),
            *self._named_rows(),
        ]

    def _summary(self) -> Blocks:
        return [
            self._several("values", "Means"),
            self._several("sds", "Their sd"),
            self._several("sizes", "Their n"),
            self._among("sd_divisor", "The sd's divisor", _DIVISORS),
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
        recipe, change = self.recipe, self.draft.change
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
                self._columns_or_none(),
                recipe.date,
                set_date,
                hint="Orders the rows, and the folds",
            ),
        ]

    def _label(self) -> Block:
        def set_label(name: str | None) -> None:
            keys = self.recipe.population if name else without_label(self.recipe).population
            self.draft.change(label=name, population=tuple(key for key in keys if key != name))

        return choose("label", "Label", self._columns_or_none(), self.recipe.label, set_label)

    def _grouping(self) -> Block:
        hint = "Populations that share a value of this column stay in one fold of cross-validation"
        return self._one("group", "Keep together", hint)

    def _columns_or_none(self) -> list[tuple[str, str | None]]:
        return [("None", None), *((name, name) for name in self.table.columns)]

    def _one(self, field: str, label: str, hint: str = "") -> Block:
        value = getattr(self.recipe, field)
        return choose(
            field,
            label,
            self._columns_or_none(),
            value,
            lambda name: self.draft.change(**{field: name}),
            hint=hint,
        )

    def _among(self, field: str, label: str, options: dict[str, str]) -> Block:
        value = getattr(self.recipe, field)
        return choose(
            field, label, options.items(), value, lambda new: self.draft.change(**{field: new})
        )

    def _several(self, field: str, label: str) -> Block:
        columns = self.table.columns
        picked = [columns.index(name) for name in getattr(self.recipe, field)]
        return Picks(
            field,
            label,
            columns,
            picked,
            lambda ats: self.draft.change(**{field: tuple(columns[at] for at in ats)}),
        )
