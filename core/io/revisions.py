"""Recipes made from other recipes."""

from dataclasses import replace

from raolab.core.io.recipe import Recipe, propose
from raolab.core.io.tables import Table


def without_label(recipe: Recipe) -> Recipe:
    """The same populations with no classes: what was the label still tells them apart."""
    keys = dict.fromkeys(filter(None, (recipe.label, *recipe.population)))
    return replace(recipe, label=None, label_by_column=False, population=tuple(keys))


def carry_over(recipe: Recipe, table: Table) -> Recipe:
    """How to read a further file, so that a model fitted by `recipe` can classify it."""
    if recipe.shape != "wide":
        return recipe
    # Here the columns are the populations, and a new file brings its own.
    roles = {recipe.label, recipe.date, recipe.group, *recipe.population}
    offered = set(propose(table, "wide").values) | set(recipe.values)
    values = tuple(name for name in table.columns if name in offered - roles)
    return replace(recipe, values=values)
