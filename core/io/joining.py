"""Files that go on where another stops, as the one table that they would have been.

A period that is split over two files then has all its rows, and a difference spans the cut.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
from pandas.util import hash_pandas_object

from raolab.core.arrays import Mask
from raolab.core.errors import InputError
from raolab.core.io.cells import is_text
from raolab.core.io.dataframes import as_parquet
from raolab.core.io.dates import Dates, written_dates
from raolab.core.io.options import ReadOptions, Recipe
from raolab.core.io.tables import BLANK, UNREADABLE, Table, parse_table
from raolab.core.populations.population_set import LeftOut, describe_left_out

# Each file's own reading has settled these.
_AS_IT_IS = ReadOptions(missing_codes=False, fill_down=False)
# No column of a table can have these names.
_FILE, _TIME = "\0file", "\0time"


def joined_table(
    tables: Sequence[Table], recipe: Recipe, series: Sequence[str], texts: Sequence[str]
) -> tuple[Table, Recipe, list[str]] | None:
    """The rows of dated tables, each once, with a recipe for them and notes on the later tables.

    `series` are the keys that tell series apart, and `texts` the columns of categories. It gives
    None where rows cannot be pooled: if a row is a whole population, or if a later table uses
    the populations' names anew.
    """
    if recipe.row_is_population:
        return None
    label = recipe.label
    if label and label not in series and not all(table.find(label) for table in tables):
        others = tuple(name for name in recipe.population if name != label)
        recipe = replace(recipe, label=None, population=others)
    recipe, notes, frames = replace(recipe, group=None), [], []
    keys = recipe.key_columns
    for at, table in enumerate(tables):
        frame, lost = _rows(table, _dates(table, tables[0], recipe), recipe, keys, texts)
        frames.append(frame.assign(**{_FILE: at}))
        notes += [f"In {table.name}, {describe_left_out(each)}" for each in lost if at]
    sources = [name for name in keys if name in series]
    rows, repeated = frames[0], 0
    for frame in frames[1:]:
        repeated += (is_repeated := _repeated(rows, frame, sources, recipe)).sum()
        # A wide table that lacks a column says nothing of that series.
        if lacking := [name for name in recipe.values if name not in frame]:
            moments = [*sources, _TIME]
            frame = frame.merge(rows.drop_duplicates(moments)[moments + lacking], "left", moments)
        rows = pd.concat([rows[~is_repeated], frame], ignore_index=True)
    if not (recipe.period or recipe.window) and _reuses_names(rows, keys, sources):
        return None
    if repeated:
        notes.append(f"Rows that a later file repeats ({repeated:,}) count once, as it has them.")
    rows[recipe.date] = pd.to_datetime(np.rint(rows[_TIME] * 1e6), unit="us")
    content = as_parquet(rows.drop(columns=[_FILE, _TIME]))
    return parse_table(content, "the joined table", _AS_IT_IS), recipe, notes


def _dates(table: Table, first: Table, recipe: Recipe) -> Dates:
    """A week's dates often read either way round. They are then read as the first table's are."""
    assert recipe.date
    own = table.date_readings(recipe.date)
    cells = first.cells(recipe.date)
    if len(own) > 1 and is_text(cells) and len(readings := written_dates(cells)) > 1:
        ways = zip(readings, written_dates(table.cells(recipe.date)), strict=True)
        settled = first.dates(recipe.date).clock
        for (earlier, later), possible in product(ways, own):
            is_same = np.array_equal(earlier.clock, settled, equal_nan=True)
            if is_same and np.array_equal(later.clock, possible.clock, equal_nan=True):
                return possible
    return table.dates(recipe.date)


def _rows(
    table: Table, dates: Dates, recipe: Recipe, keys: list[str], texts: Sequence[str]
) -> tuple[pd.DataFrame, list[LeftOut]]:
    """The columns that the recipe uses, as they were read, and what was left out of them."""
    columns, lost = {}, list(table.left_out)
    if not dates.calendar or np.isnan(dates.clock).all():
        raise InputError(f"{table.name} needs dates in {recipe.date!r}, as the first file has.")
    # A wide table may lack some series, though not all.
    present = [x for x in recipe.values if table.find(x)] if recipe.shape == "wide" else []
    for name in [*keys, *(present or recipe.values), *filter(None, [recipe.count])]:
        if name in keys or name in texts:
            codes, names = table.categories(name)
            columns[name] = names.take(codes).to_pandas()
        else:
            columns[name], remarks = table.read_numbers(name)
            if np.isnan(columns[name]).all() and any(x.reason == UNREADABLE for x in remarks):
                raise InputError(f"Column {name!r} of {table.name} does not hold numbers.")
            lost += [
                LeftOut("value", len(rows), reason, table.examples(rows, name), fate)
                for rows, reason, fate in remarks
                if reason != BLANK
            ]
    frame = pd.DataFrame(columns | {_TIME: dates.clock if recipe.period else dates.instants})
    return frame, lost


def _repeated(old: pd.DataFrame, new: pd.DataFrame, sources: list[str], recipe: Recipe) -> Mask:
    """The old rows that new ones replace.

    A later file that has as many rows for a series and a time repeats or corrects them all. But
    where rows share a date, a file may begin or end in the midst of them. Only equal rows are then
    repeats, unless the values are so few that rows agree by chance.
    """
    moments = [*sources, _TIME]
    columns = [*moments, *(name for name in recipe.values if name in new)]
    before, after = (hash_pandas_object(x[moments], index=False) for x in (old, new))
    own, again = (hash_pandas_object(x[columns], index=False) for x in (old, new))
    shared = before.isin(after) & old[_TIME].notna()
    is_equal = shared & (own.groupby(own).cumcount() < own.map(again.value_counts()))
    if old[_TIME][shared].nunique() == 1 and before.duplicated().any() and not recipe.count:
        earlier, later = own[shared].to_numpy(), again[after.isin(before)].to_numpy()
        restarts = np.array_equal(earlier[: len(later)], later[: len(earlier)])
        is_varied = own.nunique() > 0.9 * len(own)
        return np.asarray(is_equal & (restarts or is_varied))
    is_covered = before.map(after.value_counts()) >= before.map(before.value_counts())
    return np.asarray(is_equal | (shared & is_covered))


def _reuses_names(rows: pd.DataFrame, keys: list[str], sources: list[str]) -> bool:
    """Whether a name comes back in a later file after others of its series, as "batch 1" may."""
    if not keys:
        return True
    starts = rows.groupby([*keys, _FILE])[_TIME].min().reset_index()
    starts["\0first"] = starts.groupby(keys)[_TIME].transform("min")
    for _, own in starts.groupby(sources) if sources else [("", starts)]:
        firsts = np.sort(own["\0first"])
        between = firsts.searchsorted(own[_TIME]) - firsts.searchsorted(own["\0first"], "right")
        if (between > 0).any():
            return True
    return False
