"""From tables' populations to series in time: which belong together, and in what order."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.io.dates import period_numbers, period_starts
from raolab.core.io.grouping import build_populations
from raolab.core.io.joining import joined_table
from raolab.core.io.options import Recipe, check_limit
from raolab.core.io.recipe import carry_over
from raolab.core.io.tables import Table
from raolab.core.populations.drift.control_chart import MIN_BASELINE
from raolab.core.populations.drift.periods import Periods
from raolab.core.populations.drift.series import Timeline, TimeSeries
from raolab.core.populations.population_set import PopulationSet, describe_left_out
from raolab.core.populations.samples import Samples
from raolab.core.prose import listed
from raolab.core.steps import Steps, part

MAX_SERIES = 200
_CALENDAR = re.compile(r"(?i)\b(year|season|quarter|month|week|day|date|hour|time|period)\b")


#: A row for each population, the sets that hold them, and notes.
_Extended = tuple[pd.DataFrame, list[PopulationSet], list[str]]


class Reading(NamedTuple):
    table: Table
    recipe: Recipe
    populations: PopulationSet


def build_timeline(first: Reading, later: Sequence[Table] = ()) -> Steps[Timeline]:
    """The first table settles the series. Later ones add periods to them, or complete some."""
    clock, is_dated = _clock(first)
    keys = _series_keys(first, clock)
    frame, sets, remarks = _listing(first, keys, is_dated), [first.populations], list[str]()
    known = frame["series"].unique()
    check_limit(len(known), MAX_SERIES, "series", "Name the populations by fewer columns.")
    frame = frame.assign(file=0, in_first=True)
    if later:
        yield None
        pooled = _pooled(first, frame, later, keys) if is_dated else None
        frame, sets, remarks = pooled or _appended(first, frame, later, keys, is_dated)
    notes = [_how_ordered(first, keys, clock is not None), *remarks]
    strangers = [*frame["series"][~frame["series"].isin(known)].unique()]
    if first.recipe.shape == "wide":
        columns = (x for table in later for x in table.columns if table.kinds[x] == "number")
        strangers += [name for name in columns if not first.table.find(name)]
    if strangers:
        names = listed(list(dict.fromkeys(strangers)), 5)
        notes.append(f"Left out, as the first file lacks them: {names}.")
    frame = frame.sort_values(["order", "row"] if is_dated else ["file", "order", "row"])
    samples, by_series, found = _joined_samples(sets), frame.groupby("series"), []
    points, sizes = _joined_points(sets)
    for at, name in enumerate(known):
        own = by_series.get_group(name)
        members = own.index.to_numpy()
        if samples is None:
            periods = Periods.of_points(points[members], None if sizes is None else sizes[members])
        else:
            periods = yield from part(Periods.of_samples(samples.take(members)), at, len(known))
        places = own["order"].to_numpy(float) if is_dated else np.arange(1.0, len(own) + 1)
        firsts = np.flatnonzero(own["in_first"])
        found.append(TimeSeries(name, members, own["period"].tolist(), places, firsts, periods))
    if (longest := max(map(len, found))) <= MIN_BASELINE:
        raise InputError(
            f"To be followed in time, a series needs over {MIN_BASELINE} populations, and the "
            f"longest has {longest}. Cut the rows by day, week or month, or into windows."
        )
    return Timeline(found, sets[0].bands, is_dated, notes, sets)


def _pooled(
    first: Reading, own: pd.DataFrame, later: Sequence[Table], keys: list[str]
) -> _Extended | None:
    """The populations of all the tables' rows together, if those can be pooled."""
    columns, shares = first.recipe.values, first.populations.shares
    texts = [x for at, x in enumerate(columns) if at * (first.recipe.shape == "long") in shares]
    if not (joined := joined_table([first.table, *later], first.recipe, keys, texts)):
        return None
    table, recipe, notes = joined
    populations = build_populations(table, recipe, label_optional=True)
    frame = _listing(Reading(table, recipe, populations), keys, True)
    names = pd.MultiIndex.from_frame(frame[["series", "period"]])
    in_first = names.isin(pd.MultiIndex.from_frame(own[["series", "period"]]))
    # The lines of the joined table are those of no file, so only populations are named.
    lost = (x for x in populations.left_out if x.unit in ("population", "row"))
    notes += [
        describe_left_out(x if x.unit == "population" else replace(x, examples=()))
        for x in lost
        if (x.reason, x.count) not in {(y.reason, y.count) for y in first.populations.left_out}
    ]
    return frame.assign(in_first=in_first), [populations], notes


def _appended(
    first: Reading, own: pd.DataFrame, later: Sequence[Table], keys: list[str], is_dated: bool
) -> _Extended:
    """Each table's own populations, one table after another."""
    frames, sets, notes = [own], [first.populations], []
    for at, table in enumerate(later, 1):
        recipe = carry_over(first.recipe, table)
        sets.append(build_populations(table, recipe, label_optional=True))
        frames.append(_listing(Reading(table, recipe, sets[-1]), keys, is_dated).assign(file=at))
        notes += [f"In {table.name}, {describe_left_out(each)}" for each in sets[-1].left_out]
    frame, repeated = _without_repeats(pd.concat(frames, ignore_index=True), is_dated)
    if repeated:
        notes.append(f"Periods in more than one file count once ({repeated:,}), by their fullest.")
    return frame, sets, notes


def _first_rows(reading: Reading) -> Indices:
    assert reading.populations.first_rows is not None
    return reading.populations.first_rows


def _clock(reading: Reading) -> tuple[Floats | None, bool]:
    """Each population's start, if the date column tells them apart, and whether that is a date."""
    table, recipe, _ = reading
    if not recipe.date:
        return None, False
    dates = table.dates(recipe.date, order_only=not recipe.period)
    if recipe.period:
        numbers = period_numbers(dates.clock[_first_rows(reading)], recipe.period)
        return period_starts(numbers, recipe.period).astype(np.float64), True
    clock = pd.Series(dates.instants).ffill().bfill().to_numpy(np.float64)[_first_rows(reading)]
    # Where the day and the month may be the other way round, only the order is sure.
    is_sure = dates.calendar and len(table.date_readings(recipe.date)) == 1
    is_restarted = not (dates.calendar or recipe.row_is_population or recipe.window)
    if np.isnan(clock).any() or (is_restarted and len(np.unique(clock)) < len(clock) / 2):
        return None, False
    return np.asarray(clock), is_sure


def _series_keys(reading: Reading, clock: Floats | None) -> list[str]:
    """The keys that tell series apart. The others name the periods."""
    _, recipe, populations = reading
    keys, is_cut = populations.keys, bool(recipe.period or recipe.window)
    naming = list(keys.columns[:-1] if is_cut else keys.columns)
    label = recipe.label if recipe.label in naming and recipe.label not in recipe.population else ""
    names = [name for name in naming if name != label]
    if not is_cut:
        timely = [x for x in names if _CALENDAR.search(x.replace("_", " ")) or x == recipe.date]
        if names and clock is not None:
            # The key that comes closest to fixing the time names the periods.
            times = pd.Series(clock)
            vague = {x: (times - times.groupby(keys[x]).transform("mean")).std() for x in names}
            timely.append(min(names[::-1], key=lambda x: np.nan_to_num(vague[x])))
        elif names and not timely:
            timely.append(max(names[::-1], key=lambda x: (x == "line", keys[x].nunique())))
        names = [name for name in names if name not in timely]
    # A label marks series only if its classes run side by side. Otherwise they take turns.
    others = keys.drop(columns=[label] if label else [])
    at_once = keys[names].assign(**{"\0": clock}) if clock is not None else others
    if label and others.shape[1]:
        shared = [x.duplicated(keep=False).mean() for x in (others, at_once)]
        by_class = at_once.assign(**{"\0\0": keys[label]}).duplicated(keep=False).mean()
        if shared[0] > 0.25 or shared[1] - by_class > 0.5:
            names.insert(0, label)
    return names


def _period_keys(reading: Reading, series_keys: list[str]) -> list[str]:
    """The label is part of a period's name only if nothing else names it."""
    others = [name for name in reading.populations.keys.columns if name not in series_keys]
    return [name for name in others if name != reading.recipe.label] or others


def _sorting_keys(reading: Reading, series_keys: list[str]) -> list[str]:
    """Undated periods are sorted by their names if those are numbers or dates."""
    names, kinds = _period_keys(reading, series_keys), reading.table.kinds
    return names if all(kinds.get(name, "text") != "text" for name in names) else []


def _how_ordered(reading: Reading, keys: list[str], has_clock: bool) -> str:
    sorting = [reading.recipe.date or ""] if has_clock else _sorting_keys(reading, keys)
    order = " and ".join(map(repr, sorting)) or "the file"
    apart = f"There is a series for each {' and '.join(keys)}" if keys else "There is one series"
    return f"{apart}, in the order of {order}."


def _listing(reading: Reading, keys: list[str], needs_dates: bool) -> pd.DataFrame:
    """A row for each population."""
    table, _, populations = reading
    clock, is_dated = _clock(reading)
    if missing := [name for name in keys if name not in populations.keys]:
        raise InputError(f"{table.name} has no column {missing[0]!r} to tell its series apart.")
    if needs_dates and not is_dated:
        raise InputError(f"{table.name} needs dates that read one way only, as the first file has.")
    rows = _first_rows(reading)
    if clock is None and (sorting := _sorting_keys(reading, keys)):
        ranks = [
            table.dates(name, order_only=True).instants
            if table.kinds[name] == "date"
            else table.read_numbers(name)[0]
            for name in sorting
        ]
        clock = np.lexsort([each[rows] for each in ranks[::-1]]).argsort().astype(np.float64)

    def joined(names: list[str]) -> list[str]:
        return [" · ".join(filter(None, row)) for row in populations.keys[names].to_numpy()]

    names = joined(_period_keys(reading, keys))
    if is_dated and clock is not None and _period_keys(reading, keys) in ([], ["line"], ["window"]):
        unit = "s" if (clock % 86_400).any() else "D"
        dates = np.datetime_as_string(clock.astype("datetime64[s]"), unit)  # type: ignore[call-overload]
        names = [date.replace("T", " ") for date in dates]
    sizes = np.zeros(len(rows)) if populations.sizes is None else populations.sizes.sum(axis=1)
    content = np.nan_to_num(populations.points[:, 0]) if not populations.shares else None
    return pd.DataFrame(
        {
            "series": joined(keys),
            "period": names,
            "order": rows if clock is None else clock,
            "row": rows,
            "size": sizes,
            "content": sizes if content is None else content @ [1, np.pi],
        }
    )


def _without_repeats(frame: pd.DataFrame, is_dated: bool) -> tuple[pd.DataFrame, int]:
    """A later file may repeat periods, or complete one. Undated ones must agree to be the same."""
    same = ["series", "period", "order" if is_dated else "content"]
    if not is_dated:
        # A file's last period may have grown since, so it is known by the one before it.
        runs = frame.sort_values("order").groupby(["file", "series"])["content"]
        frame = frame.assign(previous=runs.shift())
        grown = frame.groupby(["series", "period", "previous"])["content"].transform("last")
        frame["content"] = grown.fillna(frame["content"])
    frame = frame.assign(copy=frame.groupby([*same, "file"]).cumcount())
    frame["in_first"] = frame.groupby([*same, "copy"], dropna=False)["file"].transform("min") == 0
    kept = frame.sort_values(["size", "file"], ascending=False, kind="stable")
    kept = kept.drop_duplicates([*same, "copy"]).sort_index()
    return kept, len(frame) - len(kept)


def _joined_points(sets: list[PopulationSet]) -> tuple[Floats, Floats | None]:
    """With NaN in the place of stand-ins for absent bands."""
    points = np.concatenate([np.where(x.gaps[1][..., None], np.nan, x.points) for x in sets])
    sizes = [each.sizes for each in sets if each.sizes is not None]
    return points, np.concatenate(sizes) if len(sizes) == len(sets) else None


def _joined_samples(sets: list[PopulationSet]) -> Samples | None:
    """Categories are matched by their names."""
    parts = [each.samples for each in sets if each.samples is not None]
    if len(parts) < 2:
        return parts[0] if parts else None
    if any(each.categories.keys() != parts[0].categories.keys() for each in parts):
        raise InputError("A band holds numbers in one file, and categories in another.")
    categories = {
        band: tuple(dict.fromkeys(name for each in parts for name in each.categories[band]))
        for band in parts[0].categories
    }

    def values(samples: Samples, band: int) -> Floats:
        if band not in categories:
            return samples.channels[band]
        codes = np.array([*map(categories[band].index, samples.categories[band]), np.nan])
        return np.asarray(codes[np.nan_to_num(samples.channels[band], nan=-1).astype(np.intp)])

    bands = range(len(parts[0].channels))
    offsets = np.cumsum([0, *(len(each.channels[0]) for each in parts[:-1])])
    return replace(
        parts[0],
        channels=tuple(np.concatenate([values(each, band) for each in parts]) for band in bands),
        starts=np.concatenate(
            [x.starts + offset for x, offset in zip(parts, offsets, strict=True)]
        ),
        lengths=np.concatenate([each.lengths for each in parts]),
        categories=categories,
    )
