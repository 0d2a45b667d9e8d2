"""A table's columns of numbers, as the rows of an array."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.errors import InputError
from raolab.core.io import transforms
from raolab.core.io.arrangement import arrange
from raolab.core.io.options import MAX_BANDS, Recipe
from raolab.core.io.survey import Survey
from raolab.core.io.tables import Remark, Table
from raolab.core.io.transforms import AS_THEY_ARE, Transformation
from raolab.core.populations.population_set import LeftOut


@dataclass(frozen=True, eq=False)
class NumericRows:
    table: Table
    #: The columns' names, which say how they were transformed.
    names: tuple[str, ...]
    transformed: bool
    #: Of shape (n, m), in the table's order.
    values: Floats
    #: Which of the table's rows these are.
    kept: Mask
    left_out: tuple[LeftOut, ...]
    #: How differences were taken, if they were.
    notes: tuple[str, ...]


def numeric_columns(table: Table) -> tuple[str, ...]:
    """The columns that measure something: no codes, counters, constants or mostly empty ones."""
    survey = Survey(table)
    filled = {name: len(table.samples[name]) for name in survey.measures}
    return tuple(name for name, count in filled.items() if 2 * count >= max(filled.values()))


def numeric_rows(
    table: Table, columns: Sequence[str], transformation: Transformation = AS_THEY_ARE
) -> NumericRows:
    """The rows that have a number in each of these columns, once it is transformed."""
    if not columns:
        raise InputError("Choose at least one column of numbers.")
    if len(columns) > MAX_BANDS:
        raise InputError(f"{len(columns):,} columns are chosen, and the limit is {MAX_BANDS}.")
    kept, read, left_out = np.ones(len(table), dtype=bool), [], list(table.left_out)
    for name in columns:
        values, remarks = table.read_numbers(name)
        if np.isnan(values).all():
            raise InputError(f"Column {name!r} holds no numbers.")
        if transformation.kind in transforms.LOGARITHMIC:
            values = values.copy()
            remarks.append(Remark(transforms.take_logarithms(values), transforms.NOT_POSITIVE))
            if np.isnan(values).all():
                raise InputError(f"Column {name!r} has no positive value, and so no logarithm.")
        holes = np.isnan(values)
        for rows, reason, fate in remarks:
            if len(rows := rows[kept[rows]]):
                entry = f"in {name!r}, {reason}", table.examples(rows, name), fate
                left_out.append(LeftOut("row" if holes[rows[0]] else "value", len(rows), *entry))
        kept &= ~holes
        read.append(values)
    values, notes = np.column_stack(read), []
    if transformation.kind in transforms.DIFFERENCED:
        recipe = _series_recipe(table, transformation)
        layout = arrange(table, recipe)
        # Only complete rows count, so that all the differences in a row span the same time.
        complete = kept[layout.rows]
        order, series = layout.rows[complete], layout.for_each_row(layout.series)[complete]
        steps = values[order]
        for column in steps.T:
            firsts = order[transforms.take_differences(column, series)]
        values[:] = np.nan
        values[order] = steps
        kept = ~np.isnan(values[:, 0])
        starts = LeftOut("row", len(firsts), transforms.STARTS_SERIES, table.examples(firsts))
        left_out += [*layout.left_out, starts]
        notes.append(_describe_series(recipe))
    names = tuple(map(transforms.QUANTITIES[transformation.kind][0].format, columns))
    changed = transformation.kind != "none"
    return NumericRows(table, names, changed, values[kept], kept, tuple(left_out), tuple(notes))


def _series_recipe(table: Table, transformation: Transformation) -> Recipe:
    """Where dates repeat, the fewest columns that tell such rows apart also name the series."""
    survey, within = Survey(table), transformation.within
    if within:
        table.cells(within)
    given = [table.find(within) or within] if within else []
    series = given
    if (date := survey.date) and survey.count_groups([*given, date]) <= 0.75 * len(table):
        keys = [name for name in survey.keys if name not in given and table.kinds[name] != "date"]
        sets = ([*given, *more] for size in (1, 2) for more in combinations(keys[:12], size))
        apart = (each for each in sets if survey.count_groups([*each, date]) >= 0.95 * len(table))
        series = next(apart, given)
    return Recipe(population=tuple(series), date=date, transform=transformation.kind)


def _describe_series(recipe: Recipe) -> str:
    order = repr(recipe.date) if recipe.date else "the file"
    names = " and ".join(map(repr, recipe.population))
    return f"Differences follow the order of {order}{names and ', within each '}{names}."
