"""Rows that a spreadsheet works out from the others: subtotals, and statistics below the table."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from raolab.core.arrays import Indices, Mask
from raolab.core.io.cells import Cells, Grid, is_text, matches

_TOTAL = "totals?|totale|sum|summe|gesamt|(gesamt)?ergebnis|average|mean|mittelwert|count|anzahl"
_STATISTIC = re.compile(
    rf"(?i)(grand )?({_TOTAL}|overall|median|minimum|maximum|variance|"
    r"std|std?\.? ?dev\.?|standard deviation|standardabweichung):?"
)
# These could also be the name of a person, a place or an element.
_SHORT = re.compile(r"(?i)(min|max|n|sd|se|sem|var|cv):?")
_OF_GROUP = rf"(?i)^(sub-?)?({_TOTAL}|result) | (sub-?)?({_TOTAL}|result)$"
_BARE = r"(?i)^(sub-? ?total|zwischensumme|sous-total):?$"
# Only a spreadsheet writes subtotals, and it holds no more rows than this.
_SHEET_ROWS, _LEADING_COLUMNS = 2**20, 10


def names_a_statistic(name: str, above: Sequence[str], below: Sequence[str]) -> bool:
    """`above` and `below` are the names of the rows round it."""
    if not _SHORT.fullmatch(name):
        return bool(_STATISTIC.fullmatch(name))
    names = {each.lower().rstrip(":") for each in (*above[-1:], name, *below[:1])}
    follows = bool(above) and names_a_statistic(above[-1], above[:-1], [name])
    return follows or {"min", "max"} <= names


def subtotals(grid: Grid) -> Indices:
    columns = grid.columns[:_LEADING_COLUMNS] if len(grid.columns[0]) <= _SHEET_ROWS else []
    found = [_subtotals_named_in(cells) for cells in columns if is_text(cells)]
    return np.unique(np.concatenate([np.empty(0, np.intp), *found]))


def _subtotals_named_in(cells: Cells) -> Indices:
    rows = np.flatnonzero(matches(cells, f"{_OF_GROUP}|{_BARE}"))
    names = cells.take(rows)
    groups = pc.replace_substring_regex(names, _OF_GROUP, "")

    def has_group_at(step: int) -> Mask:
        others = (rows + step).clip(0, len(cells) - 1)
        same = np.asarray(pc.equal(cells.take(others), groups), dtype=bool)
        return np.asarray(same & (others == rows + step))

    # A true category, such as "Bilirubin Total", does not only ever close a run of its stem.
    for step in (-1, 1):
        if (beside := has_group_at(step)).any():
            elsewhere = np.asarray(pc.is_in(names, names.filter(~beside).unique()), dtype=bool)
            if (beside & has_group_at(2 * step) & ~elsewhere).any():
                return np.asarray(rows[~elsewhere | matches(names, _BARE)])
    return rows[matches(names, _BARE)]
