"""A table's columns of numbers, as the rows of an array."""

from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.io.options import MAX_BANDS
from raolab.core.io.survey import Survey
from raolab.core.io.tables import Table
from raolab.core.populations.population_set import LeftOut


def numeric_columns(table: Table) -> tuple[str, ...]:
    """The columns that measure something: no codes, counters, constants or mostly empty ones."""
    survey = Survey(table)
    filled = {name: len(table.samples[name]) for name in survey.measures}
    return tuple(name for name, count in filled.items() if 2 * count >= max(filled.values()))


def numeric_rows(table: Table, columns: Sequence[str]) -> tuple[Floats, tuple[LeftOut, ...]]:
    """The rows (n, m) that have a number in each of these columns, and what was left out."""
    if not columns:
        raise InputError("Choose at least one column of numbers.")
    if len(columns) > MAX_BANDS:
        raise InputError(f"{len(columns):,} columns are chosen, and the limit is {MAX_BANDS}.")
    kept, read, left_out = np.ones(len(table), dtype=bool), [], list(table.left_out)
    for name in columns:
        values, remarks = table.read_numbers(name)
        if (holes := np.isnan(values)).all():
            raise InputError(f"Column {name!r} holds no numbers.")
        for rows, reason, fate in remarks:
            if len(rows := rows[kept[rows]]):
                entry = f"in {name!r}, {reason}", table.examples(rows, name), fate
                left_out.append(LeftOut("row" if holes[rows[0]] else "value", len(rows), *entry))
        kept &= ~holes
        read.append(values)
    return np.column_stack(read)[kept], tuple(left_out)
