"""Which rows make each population, and in what order."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.io.cells import Codes, joint_codes
from raolab.core.io.dates import period_names, period_numbers
from raolab.core.io.options import MAX_COUNTED, Recipe, check_limit
from raolab.core.io.tables import Table
from raolab.core.populations.population_set import LeftOut
from raolab.core.populations.summaries import stable_order


@dataclass(frozen=True)
class RowGroups:
    #: The table's rows that are used: series after series, each in order of time. A row with
    #: a count comes that many times.
    rows: Indices
    #: Where each population starts in `rows`.
    starts: Indices
    #: Each population's series: the run of measurements that it was cut from.
    series: Codes
    #: The name of each population's period or window.
    parts: list[str] | None
    times: Floats | None
    left_out: list[LeftOut]

    def for_each_row(self, by_population: np.ndarray) -> np.ndarray:
        return by_population.repeat(np.diff(self.starts, append=len(self.rows)))


def _changes(values: Codes | Floats) -> Mask:
    return np.concatenate([[True], values[1:] != values[:-1]])


def arrange(table: Table, recipe: Recipe) -> RowGroups:
    dates = table.dates(recipe.date, order_only=not recipe.period) if recipe.date else None
    if recipe.period and dates and not dates.calendar:
        raise InputError(f"Column {recipe.date!r} holds no dates to group by {recipe.period}.")
    undated = np.isnan(dates.clock) if dates else None
    if undated is not None and not (recipe.needs_dates or undated.all()):
        undated = None
    counts = _counts(table, recipe.count) if recipe.count else None
    usable, left_out = _usable_rows(table, recipe, undated, counts)
    series = joint_codes([table.categories(name)[0] for name in recipe.key_columns], len(table))
    if dates and undated is None:
        dates = replace(dates, instants=_from_neighbours(dates.instants, series))
    rows, starts = stable_order(series)
    if not usable.all():
        rows = rows[usable[rows]]
    periods = None
    if dates:
        if recipe.period:
            periods = period_numbers(np.nan_to_num(dates.clock), recipe.period)
            series = _series_of_periods(table, recipe, rows, series, periods, dates.instants)
        rows = _by_time(rows, series, dates.instants)
        if recipe.transform in ("difference", "log-return") and not recipe.row_is_population:
            _check_one_series(table, recipe, rows, series, dates.instants)
    if dates or len(rows) < len(table):
        starts = np.flatnonzero(_changes(series[rows]))
    lengths = np.diff(starts, append=len(rows))
    first = np.zeros(len(rows), dtype=bool)
    first[starts] = True
    parts = times = None
    if recipe.row_is_population:
        first[:] = True
    elif recipe.period and periods is not None:
        # Offsets from UTC can put a row of one day among those of the next.
        rows = _sorted_within(rows, series, periods)
        first |= _changes(periods[rows])
        codes, numbers = pd.factorize(periods[rows[first]])
        parts = np.array(period_names(numbers, recipe.period))[codes].tolist()
        times = periods[rows[first]].astype(np.float64)
    elif recipe.window:
        place = np.arange(len(rows)) - np.repeat(starts, lengths)
        whole = place < np.repeat(lengths - lengths % recipe.window, lengths)
        if not whole.any():
            raise InputError(
                f"A window of {recipe.window} rows is longer than any series ({lengths.max()})."
            )
        if len(spare := rows[~whole]):
            reason = f"too few rows remain to fill a window of {recipe.window}"
            left_out.append(LeftOut("row", len(spare), reason, table.examples(spare)))
        times = (place / np.repeat(lengths, lengths))[whole][:: recipe.window]
        rows, place = rows[whole], place[whole]
        first = place % recipe.window == 0
        parts = [f"window {number + 1}" for number in place[first] // recipe.window]
    starts = np.flatnonzero(first)
    if dates and not recipe.period and (dates.calendar or recipe.row_is_population):
        begun = dates.instants[rows[starts]]
        times = begun if np.ptp(begun) > 0 else times
    if counts is not None:
        repeats = counts[rows].astype(np.intp)
        rows, starts = rows.repeat(repeats), (repeats.cumsum() - repeats)[starts]
    return RowGroups(rows, starts, series[rows[starts]], parts, times, left_out)


def _counts(table: Table, column: str) -> Floats:
    """How many times each row occurred, or NaN."""
    counts = table.read_numbers(column)[0]
    if len(wrong := np.flatnonzero((counts < 0) | (counts > np.floor(counts)))):
        where = table.examples(wrong, column)[0]
        raise InputError(f"Counts are whole numbers from 0 up, but in {column!r} see {where}.")
    advice = "Give each population one row, of its counts or of its mean and sd."
    total = int(np.nansum(counts.clip(max=1e18)))
    check_limit(total, MAX_COUNTED, f"cases counted in {column!r}", advice)
    return counts


def _from_neighbours(instants: Floats, series: Codes) -> Floats:
    """A row without a date stays beside its neighbours in its series, or else in the file."""
    if not np.isnan(instants).any():
        return instants
    within = pd.Series(instants).groupby(series).ffill().groupby(series).bfill()
    return np.asarray(within.ffill().bfill(), np.float64)


def _usable_rows(
    table: Table, recipe: Recipe, undated: Mask | None, counts: Floats | None
) -> tuple[Mask, list[LeftOut]]:
    faults = []
    for name in recipe.population:
        codes, names = table.categories(name)
        if name != recipe.label and names[0].as_py() == "":
            faults.append((name, codes == 0, f"its {name!r} is blank"))
    if recipe.date and undated is not None:
        faults.append((recipe.date, undated, f"its {recipe.date!r} is blank or no date"))
    if recipe.count and counts is not None:
        faults.append((recipe.count, counts == 0, f"its {recipe.count!r} is 0"))
        faults.append((recipe.count, np.isnan(counts), f"its {recipe.count!r} is no number"))
    usable, left_out = np.ones(len(table), dtype=bool), []
    for name, faulty, reason in faults:
        if len(rows := np.flatnonzero(faulty & usable)):
            left_out.append(LeftOut("row", len(rows), reason, table.examples(rows, name)))
            usable[rows] = False
        if not usable.any():
            raise InputError(f"No row is left: {reason}, as on {left_out[-1].examples[0]}.")
    return usable, left_out


def _sorted_within(rows: Indices, series: Codes, values: Floats | Indices) -> Indices:
    steps = np.diff(series[rows])
    if (steps >= 0).all() and (np.diff(values[rows])[steps == 0] >= 0).all():
        return rows
    rows = rows[np.argsort(values[rows], kind="stable")]
    return rows[stable_order(series[rows])[0]]


def _by_time(rows: Indices, series: Codes, instants: Floats) -> Indices:
    steps = np.diff(instants[rows])[np.diff(series[rows]) == 0]
    if (steps < 0).sum() > (steps > 0).sum():
        rows = rows[::-1]  # Newest first: so are the rows that share a date.
    return _sorted_within(rows, series, instants)


def _series_of_periods(
    table: Table, recipe: Recipe, rows: Indices, series: Codes, periods: Indices, instants: Floats
) -> Codes:
    """A label that comes and goes with the periods, as a season does, marks no series."""
    if not recipe.label or recipe.label in recipe.population:
        return series
    plain = joint_codes([table.categories(name)[0] for name in recipe.population], len(table))
    rows = _sorted_within(rows, plain, instants)
    relabelled = _changes(series[rows])
    new_period = _changes(plain[rows]) | _changes(periods[rows])
    returns = relabelled.sum() > len(np.unique(series[rows[relabelled]]))
    return plain if returns and new_period[relabelled].all() else series


def _check_one_series(
    table: Table, recipe: Recipe, rows: Indices, series: Codes, instants: Floats
) -> None:
    """Refuse to take differences between series that a column outside the recipe tells apart."""
    moments = np.cumsum(_changes(series[rows]) | _changes(instants[rows]), dtype=np.intp)
    if moments[-1] > 0.75 * len(rows):
        return
    for name in table.columns:
        if table.kinds[name] == "text":
            codes, names = table.categories(name)
            pairs = joint_codes([moments, codes[rows]], len(rows))
            if len(names) < len(rows) / 3 and len(pd.unique(pairs)) == len(rows):
                raise InputError(
                    f"Each date occurs once for each {name!r}, so differences would mix several "
                    f"series. Add {name!r} to the columns that name a population."
                )
