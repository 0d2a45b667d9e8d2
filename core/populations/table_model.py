"""The Data page's job from Python: a table goes in, and a model comes out that takes tables."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from raolab.core.errors import InputError, check_choice
from raolab.core.io.dataframes import FRAME_NAME, as_parquet, as_typed, column_name, flattened
from raolab.core.io.grouping import build_populations
from raolab.core.io.options import ReadOptions, Recipe
from raolab.core.io.recipe import carry_over, complete, without_label
from raolab.core.io.tables import Precedent, Table, parse_table, read_table
from raolab.core.populations import reports
from raolab.core.populations.band_fits import with_fits
from raolab.core.populations.calibration import Priors
from raolab.core.populations.feature_baselines import BASELINES
from raolab.core.populations.predictor import AUTO, STUDY_RULES
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.study import ModelOptions, Predictions, Study
from raolab.core.prose import unknown
from raolab.core.steps import finish

TableLike: TypeAlias = pd.DataFrame | str | PathLike[str]

_WORK_IT_OUT = ReadOptions()
_SEVERAL_COLUMNS = ("values", "sds", "sizes", "population")


@dataclass(frozen=True, eq=False, repr=False)
class TableModel:
    """A model of a table's populations, as `fit_table` gives it and the Data page shows it.

    Its methods give the page's downloads as DataFrames. It holds the values that it was fitted
    to, and so does a pickle of it.

    Attributes
    ----------
    recipe : Recipe
        What each column was taken for.
    classes : tuple of str
        The table's classes or, if it has no labels, its clusters.
    notes : list of str
        What was left out, and what else to know about the fit.
    """

    study: Study
    #: The study's verdicts on its own populations.
    own: Predictions
    recipe: Recipe
    #: How the table was read, which settles what a further one leaves open.
    precedent: Precedent
    false_alarms: float = 0.01
    #: For a DataFrame, NumPy's kind of each column.
    kinds: Mapping[str, str] = field(default_factory=dict)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.study.classes

    @property
    def notes(self) -> list[str]:
        return reports.notes(self.study)

    def predictions(
        self, table: TableLike | None = None, reading: ReadOptions = _WORK_IT_OUT
    ) -> pd.DataFrame:
        """A row for each population of a further table, or else of the model's own.

        Its columns are the population's keys, `predicted`, `probability`, `fitted_to`, `p_value`,
        `fits_no_class`, `odd_for_its_class`, and each band's mean, sd (of divisor n) and n.
        """
        return self.report(*self.judged(table, reading))

    def posteriors(
        self, table: TableLike | None = None, reading: ReadOptions = _WORK_IT_OUT
    ) -> pd.DataFrame:
        """As `predictions`, with a column for the probability of each class."""
        found, kinds = self.judged(table, reading)
        return _with_types(reports.posteriors(self.study, found), found, kinds)

    def parameters(self) -> pd.DataFrame:
        """A row for each class and band, with lengths in the 2014 paper's scale.

        For Fisher–Rao units, multiply γ by √2 and a dispersion or scatter matrix by 2.
        The rule `auto` has no parameters to list, so it gives the Riemannian rule's.
        """
        return reports.parameters(self.study)

    def cross_validate(self, *rules: str) -> pd.DataFrame:
        """The held-out `accuracy`, its `spread` and the `calibration_error`, for each rule.

        Name `rules` such as "riemannian" or "lda", or none for the model's own. All get the
        folds of the Validate tab, which `attrs["scheme"]` describes.
        """
        study, rows = self.study, {}
        for rule in rules:
            check_choice("rule", rule, (*STUDY_RULES, *BASELINES))
        for rule in rules or [study.model.rule]:
            found = finish(study.model.for_rule(rule).validation_steps(study.populations, [rule]))
            rows[rule] = found.mean(rule), found.spread(rule), found.reliability(rule).error
        columns = ["accuracy", "spread", "calibration_error"]
        scores = pd.DataFrame(rows.values(), pd.Index(list(rows), name="rule"), columns)
        scores.attrs["scheme"] = found.scheme
        return scores

    def report(self, found: Predictions, kinds: Mapping[str, str]) -> pd.DataFrame:
        """`predictions`, for populations that the study has already judged."""
        frame = reports.predictions(self.study, found, self.false_alarms)
        if kind := self.kinds.get(self.recipe.label or ""):
            predicted = frame.columns[found.populations.keys.shape[1]]
            frame[predicted] = as_typed(frame[predicted], kind)
        return _with_types(frame, found, kinds)

    def judged(
        self, table: TableLike | None, reading: ReadOptions = _WORK_IT_OUT
    ) -> tuple[Predictions, Mapping[str, str]]:
        """The verdicts on a table's populations, and its columns' kinds, for `report`."""
        if table is None:
            return self.own, self.kinds
        read, kinds = read_any(table, reading, self.precedent)
        others = build_populations(read, carry_over(self.recipe, read), label_optional=True)
        return self.study.predict(others), kinds

    def __repr__(self) -> str:
        study = self.study
        rule = "clusters" if study.clustered else study.model.rule
        return (
            f"<TableModel {rule}: {len(study.populations):,} populations, "
            f"classes {list(study.classes)}, bands {list(study.populations.bands)}>"
        )


def fit_table(
    table: TableLike,
    recipe: Recipe | None = None,
    *,
    reading: ReadOptions = _WORK_IT_OUT,
    rule: str = AUTO,
    shrinkage: Shrinkage = "auto",
    priors: Priors = "equal",
    laplace: bool = False,
    clusters: int | None = None,
    false_alarms: float = 0.01,
    **columns: Any,
) -> TableModel:
    """Form a table's populations and fit a `TableModel` to them, as the Data page does.

    Parameters
    ----------
    table : DataFrame or path
        A DataFrame is read as a file is, so −999 may count as missing.
    recipe : Recipe, optional
        What every column means. Nothing is then proposed.
    reading : ReadOptions
        Settles what a file leaves open, such as its decimal mark.
    rule, shrinkage, priors, laplace, clusters, false_alarms
        As the options of `raolab classify`.
    **columns
        Some fields of `Recipe`, such as `values`, `population` and `label`.
        The others are proposed. With `label=None` it looks for clusters.

    Notes
    -----
    A DataFrame's index counts as columns, unless it only numbers the rows. A name such as
    `("x", "mean")` becomes `x_mean`.

    Examples
    --------
    >>> from importlib.resources import files
    >>> days = pd.read_csv(files("raolab.assets") / "tables/seattle-weather.csv")
    >>> model = fit_table(days, values="temp_max", population="month", label="season")
    >>> model.predictions(days[days["month"] == "2015-07"])["predicted"].tolist()
    ['summer']
    """
    check_choice("rule", rule, STUDY_RULES)
    check_choice("priors", priors, ("equal", "frequency"))
    check_rate(false_alarms)
    read, recipe, kinds = read_with_recipe(table, recipe, reading, columns)
    options = ModelOptions(rule, shrinkage, priors, laplace, clusters)
    study = Study.fit(
        with_fits(build_populations(read, recipe)),
        replace(options.for_rule(rule), clusters=clusters),
    )
    return TableModel(study, study.predict(), recipe, read.precedent, false_alarms, kinds)


def check_rate(false_alarms: float) -> None:
    if not 0 < false_alarms < 1:
        raise InputError(f"false_alarms is a rate between 0 and 1, not {false_alarms!r}.")


def read_with_recipe(
    table: TableLike, recipe: Recipe | None, reading: ReadOptions, columns: Mapping[str, Any]
) -> tuple[Table, Recipe, dict[str, str]]:
    """As `read_any`, with the recipe that is given, or else the one that `columns` begin."""
    if not isinstance(recipe, Recipe | None):
        raise InputError(f"Name columns by keywords, as in values={recipe!r}, or give a Recipe.")
    if recipe and columns:
        raise InputError(f"Give a recipe or {', '.join(columns)}, but not both.")
    read, kinds = read_any(table, reading)
    return read, recipe or recipe_for(read, columns), kinds


def recipe_for(table: Table, columns: Mapping[str, Any]) -> Recipe:
    """As `complete`, for keywords that a person has typed: one column needs no list."""

    def spelt(name: Any) -> str:
        return table.find(column_name(name)) or column_name(name)

    given = dict(columns)
    for role, value in columns.items():
        if role not in Recipe.__dataclass_fields__:
            known = [*Recipe.__dataclass_fields__, *ModelOptions.__dataclass_fields__]
            raise InputError(unknown("keyword", role, [*known, "false_alarms"]))
        if value is not None and role in _SEVERAL_COLUMNS:
            given[role] = list(map(spelt, value if pd.api.types.is_list_like(value) else [value]))
        elif value is not None and role in ("label", "date", "group", "count"):
            given[role] = spelt(value)
    recipe = complete(table, **given)
    unwanted: dict[str, Any] = {
        x: None for x in ("date", "group", "count") if given.get(x, "") is None
    }
    recipe = replace(recipe, **unwanted)
    return without_label(recipe) if given.get("label", "") is None else recipe


def kinds_of(flat: pd.DataFrame) -> dict[str, str]:
    """NumPy's kind of each column of a frame that `flattened` has made."""
    return {str(name): dtype.kind for name, dtype in flat.dtypes.items()}


def read_any(
    table: TableLike, reading: ReadOptions, like: Precedent | None = None
) -> tuple[Table, dict[str, str]]:
    if isinstance(table, str | PathLike):
        return read_table(Path(table), reading, like=like), {}
    flat = flattened(table)
    return parse_table(as_parquet(flat), FRAME_NAME, reading, like), kinds_of(flat)


def _with_types(frame: pd.DataFrame, found: Predictions, kinds: Mapping[str, str]) -> pd.DataFrame:
    """The columns that name populations get their DataFrame's types back, so that they merge."""
    for name in kinds.keys() & set(found.populations.keys.columns):
        frame[name] = as_typed(frame[name], kinds[name])
    return frame
