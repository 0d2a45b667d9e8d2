"""The Time tab's job from Python: tables go in, and a row for each period comes out."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from raolab.core.errors import InputError
from raolab.core.io.grouping import build_populations
from raolab.core.io.options import ReadOptions, Recipe
from raolab.core.io.timeline import Reading, build_timeline
from raolab.core.populations.drift.series import change_points_of, charts_of, check_any_chart
from raolab.core.populations.population_set import describe_left_out
from raolab.core.populations.table_model import TableLike, check_rate, read_any, read_with_recipe
from raolab.core.steps import finish
from raolab.viz.views.common.drift import PERIOD_COLUMNS, period_rows

_WORK_IT_OUT = ReadOptions()


def drift_table(
    table: TableLike,
    recipe: Recipe | None = None,
    *,
    reading: ReadOptions = _WORK_IT_OUT,
    later: Sequence[TableLike | tuple[TableLike, ReadOptions]] = (),
    baseline: tuple[object, object] | range | None = None,
    false_alarms: float = 0.01,
    **columns: Any,
) -> pd.DataFrame:
    """The changes and alarms of a table's populations, as the Time tab's download has them.

    Parameters
    ----------
    table, recipe, reading, **columns
        As for `raolab.core.fit_table`.
    later : list of DataFrames or paths
        They extend the series against the same baseline. One may be paired with its `ReadOptions`.
    baseline : pair or range, optional
        Its first and its last period, by name or by date. Undated periods may also be given as a
        range of their positions. By default it is the first half of `table`, up to 30 periods.
    false_alarms : float
        The chance that a period like those of the baseline alarms.

    Returns
    -------
    DataFrame
        A row for each period of each series. `change` holds a sentence where a regime starts, and
        `alarm` is true beyond the limit. `attrs["notes"]` says what was left out.

    Examples
    --------
    >>> from importlib.resources import files
    >>> periods = drift_table(files("raolab.assets") / "tables/fx_per_usd.csv")
    >>> periods.query("series == 'Switzerland'").nlargest(1, "distance")["period"].item()
    '2015-01'
    """
    check_rate(false_alarms)
    if not isinstance(later, list | tuple):
        raise InputError("later takes a list of tables. Put a single one in brackets.")
    read, recipe, _ = read_with_recipe(table, recipe, reading, columns)
    first = Reading(read, recipe, build_populations(read, recipe))
    pairs = (each if isinstance(each, tuple) else (each, _WORK_IT_OUT) for each in later)
    tables = [read_any(each, options, read.precedent)[0] for each, options in pairs]
    timeline = finish(build_timeline(first, tables))
    interval = None
    if isinstance(baseline, range) and not timeline.is_dated:
        interval = float(baseline.start + 1), float(baseline.stop)
    elif isinstance(baseline, tuple | list) and len(baseline) == 2:
        interval = timeline.interval(*map(str, baseline))
    elif baseline is not None:
        raise InputError("baseline takes its first and its last period, as in ('2020', '2021-06').")
    charts = finish(charts_of(timeline, interval, false_alarms))
    check_any_chart(charts)
    rows = period_rows(timeline, charts, finish(change_points_of(timeline)))
    periods = pd.DataFrame(rows, columns=PERIOD_COLUMNS)
    periods["change"] = periods["change"].where(periods["change"] != "")
    periods[["in_baseline", "alarm"]] = periods[["in_baseline", "alarm"]].eq(True)
    periods.attrs["notes"] = [*timeline.notes, *map(describe_left_out, first.populations.left_out)]
    return periods
