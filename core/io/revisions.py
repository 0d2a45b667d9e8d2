"""Recipes and reading options that follow from earlier ones."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from raolab.core.errors import InputError
from raolab.core.io.options import CODE_PAGES, ReadOptions
from raolab.core.io.recipe import Recipe, propose, stem
from raolab.core.io.tables import Table, read_table


def without_label(recipe: Recipe) -> Recipe:
    """The same populations with no classes: what was the label still tells them apart."""
    keys = dict.fromkeys(filter(None, (recipe.label, *recipe.population)))
    return replace(recipe, label=None, label_by_column=False, population=tuple(keys))


def carry_over(recipe: Recipe, table: Table) -> Recipe:
    """How to read a further file, so that a model fitted by `recipe` can classify it."""
    if not recipe.needs_dates and not _has_dates(table, recipe.date):
        recipe = replace(recipe, date=None)
    if recipe.shape == "across":
        stems = set(map(stem, recipe.values))
        numbered = [name for name in table.columns if {stem(name)} == stems]
        return replace(recipe, values=tuple(numbered) or recipe.values)
    if recipe.shape != "wide":
        return recipe
    # Here the columns are the populations, and a new file brings its own.
    roles = {recipe.label, recipe.date, recipe.group, *recipe.population}
    offered = set(propose(table, "wide").values) | set(recipe.values)
    values = tuple(name for name in table.columns if name in offered - roles)
    return replace(recipe, values=values)


def options_that_find(
    columns: list[str], path: Path, name: str, options: ReadOptions
) -> ReadOptions:
    """`options`, with the sheet or the code page in which the file has these columns."""
    table = read_table(path, options, name)
    if set(columns) <= set(table.columns):
        return options
    others = [replace(options, sheet=sheet) for sheet in table.sheets]
    others += [replace(options, encoding=page) for page in CODE_PAGES if table.encoding]
    for other in others:
        with suppress(InputError):
            if set(columns) <= set(read_table(path, other, name).columns):
                return other
    return options


def _has_dates(table: Table, column: str | None) -> bool:
    """A new file has no folds, so dates that would only order them must cost nothing."""
    try:
        return column is not None and not np.isnan(table.dates(column, order_only=True).clock).all()
    except InputError:
        return False
