"""The Data page on a DataFrame."""

from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import param

from raolab.core.errors import InputError
from raolab.core.io.dataframes import FRAME_NAME, as_parquet, flattened
from raolab.core.io.options import Recipe
from raolab.core.io.tables import Table
from raolab.core.populations.table_model import TableLike, TableModel, kinds_of, recipe_for
from raolab.viz.hosts.notebook.component import LivePage
from raolab.viz.hosts.threads import ThreadScheduler
from raolab.viz.runtime.fields import REFUSALS
from raolab.viz.runtime.files import FrameSource, Source, storing
from raolab.viz.runtime.page import Page
from raolab.viz.runtime.state import History, same
from raolab.viz.views.common.tables import TableFile
from raolab.viz.views.data.analysis import Analysis
from raolab.viz.views.data.script import python_script

_MODEL_OPTIONS = ("rule", "shrinkage", "priors", "laplace", "clusters", "false_alarms")
_NO_RESULTS: dict[str, Any] = {"model": None, "predictions": None, "script": ""}
_LAYOUT = ("width", "height", "sizing_mode", "margin")


def source_of(table: TableLike) -> Source:
    """A file as it is, or a DataFrame as a temporary file, which later edits leave alone."""
    if isinstance(table, str | PathLike):
        return Source(Path(table).name, Path(table).absolute())
    flat = flattened(table)
    with storing(FRAME_NAME):
        source = FrameSource.temporary(FRAME_NAME)
        source.path.write_bytes(as_parquet(flat))
    return replace(source, kinds=kinds_of(flat))


class Explorer(LivePage):
    """What `explore` returns. Its parameters follow the page whenever that has finished a fit."""

    table = param.Parameter(
        allow_refs=True, doc="The DataFrame or path. Another with the same columns is read alike."
    )
    selection = param.List(
        [], item_type=(int, np.integer), doc="The selected rows of `predictions`. It can be set."
    )
    selected = param.DataFrame(None, constant=True, doc="Those rows themselves.")
    predictions = param.DataFrame(
        None, constant=True, doc="A row a population: the table's own, and then any new file's."
    )
    model = param.ClassSelector(class_=TableModel, constant=True, doc="The fitted model.")
    script = param.String("", constant=True, doc="What Copy as Python gives.")

    def __init__(self, table: TableLike, *, wait: bool = True, **options: Any) -> None:
        layout = {"height": 720} | {x: options.pop(x) for x in _LAYOUT if x in options}
        super().__init__(page := Page.at("data", ThreadScheduler()), layout, table=table)
        self._analysis, self._waits = page.shared_part(Analysis), wait
        #: What the parameters were last made from, and the selection as the page then had it.
        self._published: tuple[object, ...] = ()
        self._selection: list[int] = []
        page.view = "explore"
        for name in options.keys() & _MODEL_OPTIONS:
            field, value = self._analysis.fields[name], options.pop(name)
            try:
                self._analysis.values[name] = field.parse(value)
            except REFUSALS:
                raise InputError(f"{name} cannot be {value!r}. It takes {field.expects}.") from None
        self._columns, self._header, self._tab = options, set[str](), page.view
        reading = TableFile(source_of(self.table))
        self._open(reading, recipe := self._recipe_for(reading.read()))
        # A mere proposal that fails is put right on the page, under Columns.
        if wait and recipe and (error := self._analysis.file.error or self._analysis.fit.error):
            raise InputError(str(error))
        self.param.watch(self._replace_table, "table")
        self.param.watch(self._select, "selection")

    def _recipe_for(self, table: Table) -> Recipe | None:
        """The user's choices, if the columns are the last table's, or else the keywords'."""
        recipe, header = self._analysis.file.recipe, self._header
        self._header = set(table.columns)
        if recipe and header == self._header:
            return recipe
        if not self._columns:
            return None
        (recipe := recipe_for(table, self._columns)).check()
        return recipe

    def _replace_table(self, _: object) -> None:
        """A widget may filter every row away. The page then says so, and keeps its choices."""
        file, reading = self._analysis.file, TableFile(source_of(self.table))
        if table := file.table.result:
            self._header = set(table.columns)
        if self._analysis.findings:
            self._tab = self._page.view
        try:
            recipe = self._recipe_for(reading.read())
        except InputError:
            recipe = file.recipe
        self._open(reading, recipe)

    def _open(self, reading: TableFile, recipe: Recipe | None) -> None:
        """The tab and the model's options stay. What belongs to the last table goes."""
        page, file = self._page, self._analysis.file
        new = file.new.reading if recipe is file.recipe else None
        later = file.later if recipe is file.recipe else ()
        file.reset()
        file.later = later
        file.reading, file.recipe, file.new.reading = reading, recipe, new
        self._analysis.restored()
        page.view, page.history = self._tab, History(page)
        page.runs.outcomes.clear()
        self._figure.refresh()
        if self._waits:
            self.wait()
        else:
            self._published, self._selection = (), []
            self._update(**_NO_RESULTS, selection=[], selected=None)

    def _select(self, _: object) -> None:
        chosen, before = np.unique(np.array(self.selection, int)).tolist(), self._selection
        if chosen == before:
            return
        count = 0 if self.predictions is None else len(self.predictions)
        if chosen and not 0 <= chosen[0] <= chosen[-1] < count:
            self.selection = list(before)
            raise InputError(f"selection takes numbers of the {count:,} rows of predictions.")
        self._analysis.file.selection.select(chosen)
        self._publish()
        self._figure.refresh()

    def _is_working(self) -> bool:
        file = self._analysis.file
        # Between reading and grouping there is a moment with no task, until a recipe is taken.
        return self._analysis.working or (file.recipe is None and bool(file.proposal.result))

    def _publish(self) -> None:
        analysis, changes = self._analysis, dict[str, Any]()
        if self._is_working():
            return
        findings, predictions = analysis.findings, self.predictions
        if not same(made_from := (findings, analysis.false_alarms), self._published):
            self._published, changes = made_from, self._results()
            predictions = changes["predictions"]
        chosen = sorted(analysis.file.selection.among(findings).tolist()) if findings else []
        if chosen != self._selection:
            self._selection, changes["selection"] = chosen, list(chosen)
        if changes:
            selected = None if predictions is None else predictions.iloc[chosen]
            self._update(**changes, selected=selected)

    def _results(self) -> dict[str, Any]:
        analysis, file = self._analysis, self._analysis.file
        findings, table = analysis.findings, file.table.result
        if not (findings and table and file.recipe and file.reading):
            return dict(_NO_RESULTS)
        source = file.reading.file
        kinds = source.kinds if isinstance(source, FrameSource) else {}
        model = TableModel(
            findings.study, findings.own, file.recipe, table.precedent, analysis.false_alarms, kinds
        )
        parts = [model.report(part, kinds) for part in findings.parts]
        predictions = pd.concat(parts, ignore_index=True)
        return {"model": model, "predictions": predictions, "script": python_script(analysis)}


def explore(table: TableLike, *, wait: bool = True, **options: Any) -> Explorer:
    """Open the Data page on a table, as a Panel component for a notebook or a dashboard.

    Parameters
    ----------
    table : DataFrame or path
        Or a Panel reference that gives one, such as a bound function.
    wait : bool
        Whether to return only once the model is fitted. Otherwise the page shows the progress,
        and the results are None until then.
    **options
        The keywords of `raolab.core.fit_table` for the columns and the model, and Panel's
        `width`, `height`, `sizing_mode` and `margin`. The model's options are limited to those in
        the page's menus.

    Returns
    -------
    Explorer
        Its param parameters follow the page: `predictions`, the `selection` of their row numbers,
        those rows as `selected`, the fitted `model`, and the `script` of Copy as Python. You can
        set `selection` and `table`. `wait()` waits for a fit, and `plot()` gives the figures.

    Examples
    --------
    >>> from importlib.resources import files
    >>> days = pd.read_csv(files("raolab.assets") / "tables/seattle-weather.csv")
    >>> page = explore(days, values="temp_max", population="month", label="season")
    >>> len(page.predictions)
    48
    """
    return Explorer(table, wait=wait, **options)
