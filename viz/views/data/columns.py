"""The tab in which the user says what the table's columns mean.

The reader is imported when it is needed, since a published site has none.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from raolab.core.io.options import BAND_FAMILIES, Recipe, Shape
from raolab.core.populations.band_fits import BandFit
from raolab.core.populations.population_set import PopulationSet
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, Count, Picks, Toggle, choose
from raolab.viz.scene.layout import aside, back_to
from raolab.viz.scene.numbers import count
from raolab.viz.views.common.tables import TRANSFORMS
from raolab.viz.views.data.analysis import WINDOWS, TrainingFile
from raolab.viz.views.data.step import Step, omissions

if TYPE_CHECKING:
    from raolab.core.io.tables import Table as DataTable

_SHAPES: dict[str, Shape] = {
    "One row a measurement": "long",
    "One column a population": "wide",
    "One row a population (readings)": "across",
    "One row a population (mean, sd)": "summary",
    "One row a population (counts, shares)": "counts",
}
_VALUE_ROLES = {"long": "value", "wide": "population", "across": "reading", "summary": "mean"}
_VALUE_ROLES["counts"] = "count"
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
#: Explore has the choice for every band.
_MAX_FAMILIES = 12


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
                [
                    form.fields() if form else None,
                    Group("section", self._outcome(), "outcome"),
                    self._families(recipe) if recipe else None,
                ],
            ),
            Group(
                "column",
                [Group("lower", form.preview() if form else []), self._omissions(), self.plane()],
            ),
        ]

    @property
    def _populations(self) -> PopulationSet | None:
        """While the table is regrouped, the earlier ones stay on show."""
        earlier = findings.study.populations if (findings := self.analysis.findings) else None
        return self.analysis.file.populations.result or earlier

    def _omissions(self) -> Block | None:
        notes = omissions(populations) if (populations := self._populations) else []
        return aside(Group("section omissions", notes, "omissions")) if notes else None

    def _families(self, recipe: Recipe) -> Block | None:
        """A family that the values do not allow stops the fit, and can be taken back here."""
        file, findings = self.analysis.file, self.analysis.findings
        is_current = findings and findings.study.populations is file.populations.result
        fits = dict(enumerate(findings.fits)) if findings and is_current else {}
        choices = [
            family_choice(file, band, fits.get(band), f"family-{band}", name)
            for band, name in enumerate(recipe.band_columns)
            if band < _MAX_FAMILIES or name in recipe.families
        ]
        if not any(choices):
            return None
        return Group("section", [Text("Families", "heading"), Group("form", choices)], "families")

    def _outcome(self) -> Blocks:
        file, findings = self.analysis.file, self.analysis.findings
        if file.reading and (error := file.error or self.analysis.fit.error):
            return [file.reading.trouble("error", error, file.reread)]
        if not (populations := self._populations):
            return []
        explore = partial(self.turn_to, "explore")
        onwards = Button("explore", "Next", explore, primary=True, enabled=bool(findings))
        summary = Text(_counts(populations), "heading", "summary")
        return [Group("spread", [summary, onwards])]


def family_choice(
    file: TrainingFile,
    band: int,
    fit: BandFit | None,
    id: str,
    label: str,
    then: Callable[[], None] = lambda: None,
) -> Block | None:
    """The families that a band's values allow or, before they are known, all; if there are two."""
    if (recipe := file.recipe) is None:
        return None
    column = recipe.band_columns[band]
    chosen, has_rows = recipe.families.get(column), recipe.shape not in ("summary", "counts")
    offered = fit.offered if fit else tuple(BAND_FAMILIES)
    if not chosen and (len(offered) < 2 or not has_rows):
        return None

    def change(name: str | None) -> None:
        file.set_family(column, name)
        then()

    found = f": {BAND_FAMILIES[fit.name]}" if fit and not chosen else ""
    names = [(x[0].upper() + x[1:], name) for name, x in BAND_FAMILIES.items()]
    options = [(f"Automatic{found}", None), *(x for x in names if x[1] in (*offered, chosen))]
    return choose(id, label, options, chosen, change, hint=fit.reason if fit else "")


def _counts(populations: PopulationSet) -> str:
    classes, bands = len(populations.classes), len(populations.bands)
    labels = count(classes, "class", "classes") if classes else "no labels"
    return f"{count(len(populations), 'population')}, {labels}, {count(bands, 'band')}"


class Form:
    """The controls of a recipe, and the preview of its table."""

    def __init__(self, file: TrainingFile, table: "DataTable", recipe: Recipe) -> None:
        self.file, self.table, self.recipe = file, table, recipe
        named = (*recipe.values, *recipe.sds, *recipe.sizes, *recipe.population)
        named += tuple(filter(None, (recipe.label, recipe.date, recipe.group, recipe.count)))
        #: A stored recipe may name columns that the file lacks. They are offered, to be unpicked.
        self.columns = tuple(dict.fromkeys((*table.columns, *named)))

    def fields(self) -> Block:
        shape, by_column = self.recipe.shape, self.recipe.label_by_column
        wide, fields = shape == "wide", list[Block | None]()
        fields.append(self._several("values", _VALUE_ROLES[shape].capitalize() + "s"))
        if shape == "summary":
            fields += [self._several("sds", "Their sd"), self._several("sizes", "Their n")]
            fields.append(self._one("sd_divisor", "The sd's divisor", _DIVISORS))
        elif shape == "counts":
            size = next(iter(self.recipe.sizes), None)
            options = [("Their total", None), *((name, name) for name in self.columns)]
            hint = "For shares: the column that says how many cases they are shares of"
            fields.append(choose("size", "Their n", options, size, self._set_size, hint=hint))
        else:
            fields.append(self._one("transform", "Take them", TRANSFORMS))
        if shape == "long":
            hint = "In a frequency table: the column that says how many times each row occurred"
            fields.append(self._one("count", "Row counts", hint=hint))
        fields.append(self._several("population", "Split by" if wide else "Population"))
        fields += [self._one("date", "Date")] if self.recipe.row_is_population else self._cuts()
        together = (
            "Populations that share a value of this column stay in one fold of cross-validation"
        )
        fields += [
            Toggle("label_by_column", "Each column is a class", by_column, self._class_by_column)
            if wide
            else None,
            None if wide and by_column else self._one("label", "Label", change=self._set_label),
            self._one("group", "Keep together", hint=together),
        ]
        choice = choose("shape", "Shape", _SHAPES.items(), shape, self.file.change_shape)
        return Group("form", [choice, Group("form", fields, shape)])

    def preview(self) -> Blocks:
        table, recipe = self.table, self.recipe
        roles: dict[str, Sequence[str | None]] = {
            _VALUE_ROLES[recipe.shape]: recipe.values,
            "sd": recipe.sds,
            "n": recipe.sizes,
            "row count": [recipe.count],
            "splits" if recipe.shape == "wide" else "population": recipe.population,
            "label": [recipe.label],
            "date": [recipe.date],
            "folds": [recipe.group],
        }
        header = []
        for name in table.columns[:_MAX_COLUMNS]:
            tag = ", ".join(role for role in roles if name in roles[role])
            header.append(Span(name, bold=True, tag=tag or "–"))
        rows = [[cell[:200] for cell in row[:_MAX_COLUMNS]] for row in table.preview(_MAX_ROWS)]
        size = f"{count(len(table), 'row')} and {count(len(table.columns), 'column')}"
        if len(table) > _MAX_ROWS or len(table.columns) > _MAX_COLUMNS:
            size += ", of which these are the first"
        return [Text(size, "note"), Table("preview", header, rows, style="sheet")]

    def _cuts(self) -> Blocks:
        recipe, edit, window = self.recipe, self.file.edit, self.recipe.window
        dates = [name for name, kind in self.table.kinds.items() if kind == "date"]

        def cut(by: str | None) -> None:
            if by in (None, "window"):
                edit(period=None, window=by and 30)
            else:
                edit(period=by, window=None, date=recipe.date or next(iter(dates), None))

        def set_date(name: str | None) -> None:
            edit(date=name, period=recipe.period if name else None)

        rows = Count("window", "Rows a window", window or 0, WINDOWS, lambda n: edit(window=n))
        chosen = "window" if window else recipe.period
        return [
            choose("cut", "Cut further by", _CUTS.items(), chosen, cut),
            rows if window else None,
            self._one("date", "Date", change=set_date, hint="Orders the rows, and the folds"),
        ]

    def _set_size(self, name: str | None) -> None:
        self.file.edit(sizes=(name,) if name else ())

    def _class_by_column(self, value: bool) -> None:
        self.file.edit(label_by_column=value, label=None)

    def _set_label(self, name: str | None) -> None:
        from raolab.core.io.recipe import without_label

        keys = self.recipe.population if name else without_label(self.recipe).population
        self.file.edit(label=name, population=tuple(key for key in keys if key != name))

    def _one(
        self,
        field: str,
        label: str,
        among: Mapping[str, str] = {},
        change: Callable[[Any], None] | None = None,
        hint: str = "",
    ) -> Block:
        """One of some options or, by default, one column or none."""
        options = among.items() or [("None", None), *((name, name) for name in self.columns)]
        change = change or (lambda new: self.file.edit(**{field: new}))
        return choose(field, label, options, getattr(self.recipe, field), change, hint=hint)

    def _several(self, field: str, label: str) -> Block:
        def change(places: list[int]) -> None:
            self.file.edit(**{field: tuple(self.columns[at] for at in places)})

        picked = [self.columns.index(name) for name in getattr(self.recipe, field)]
        return Picks(field, label, self.columns, picked, change)
