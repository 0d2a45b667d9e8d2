"""Changes and alarms in words and as tables, for the Time tab and for `raolab drift`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from raolab.core.io.export import rows_to_csv
from raolab.core.populations.drift.control_chart import ControlChart
from raolab.core.populations.drift.series import ChangePoint, Shift, Timeline, TimeSeries
from raolab.viz.scene.numbers import count, number, percent

PERIOD_COLUMNS = [
    *("series", "period", "regime", "change"),
    *("in_baseline", "distance", "limit", "alarm", "farthest_in"),
]
_MAX_SHIFTS = 3
_SHAPES = {
    "skewness": ("leaned further left", "leaned further right", "L-skewness"),
    "tails": ("got lighter tails", "got heavier tails", "L-kurtosis"),
}


def figures(shift: Shift) -> tuple[str, str]:
    """The statistic before and after, with digits enough to tell them apart."""
    before, after, kind = shift.before, shift.after, shift.aspect.kind
    if kind == "shares":
        return percent(before), percent(after)
    if kind in ("shape", "correlation"):
        return f"{before:z.2f}".replace("-", "−"), f"{after:z.2f}".replace("-", "−")
    ratio = max(abs(before), abs(after)) / abs(after - before) if after != before else 1
    digits = min(2 + int(np.nan_to_num(np.log10(max(ratio, 1)))), 15)
    return number(before, digits), number(after, digits)


def clause(timeline: Timeline, shift: Shift) -> str:
    """Such as "the spread rose (sd from 1.0 to 2.5)"."""
    rose, kind = shift.after > shift.before, shift.aspect.kind
    verb, statistic = "rose" if rose else "fell", {"level": "mean", "spread": "sd"}.get(kind, "r")
    subject, change = timeline.subject(shift.aspect), "from {} to {}".format(*figures(shift))
    if kind == "shares":
        band = f" in {timeline.bands[shift.aspect.channels[0]]}" * (len(timeline.bands) > 1)
        return f"the share of {shift.part}{band} {verb} {change}"
    if kind == "shape":
        verb, statistic = _SHAPES[shift.part][rose], _SHAPES[shift.part][2]
    return f"the {subject} {verb} ({statistic} {change})"


def sentence(timeline: Timeline, shifts: Sequence[Shift]) -> str:
    *others, last = [clause(timeline, shift) for shift in shifts[:_MAX_SHIFTS]]
    text = f"{', '.join(others)}, and {last}" if others else last
    more = len(shifts) - _MAX_SHIFTS
    return f"T{text[1:]}." + (f" {count(more, 'other statistic')} changed too." if more > 0 else "")


def kinds(change: ChangePoint) -> list[str]:
    return list(dict.fromkeys(shift.aspect.kind for shift in change.shifts))


def unsteady_baseline(series: TimeSeries, chart: ControlChart, changes: list[ChangePoint]) -> str:
    """A caution if the baseline holds a change, and otherwise nothing."""
    inside = [x.start for x in changes if chart.baseline[0] < x.start <= chart.baseline[-1]]
    if not inside:
        return ""
    return f"The baseline holds the change at {series.names[inside[0]]}, which dulls the chart."


def alarmed_lately(
    timeline: Timeline, charts: Sequence[ControlChart | str], but: TimeSeries
) -> list[str]:
    """The other series in which a period of a later file alarms."""
    return [
        series.name
        for series, chart in zip(timeline.series, charts, strict=True)
        if series is not but
        and not isinstance(chart, str)
        and not np.isin(chart.alarms, series.own).all()
    ]


def periods_csv(
    timeline: Timeline, charts: Sequence[ControlChart | str], changes: Sequence[list[ChangePoint]]
) -> bytes:
    return rows_to_csv(PERIOD_COLUMNS, period_rows(timeline, charts, changes))


def period_rows(
    timeline: Timeline, charts: Sequence[ControlChart | str], changes: Sequence[list[ChangePoint]]
) -> list[list[Any]]:
    """A row for each period of each series."""
    rows: list[list[Any]] = []
    for series, chart, points in zip(timeline.series, charts, changes, strict=True):
        words = {each.start: sentence(timeline, each.shifts) for each in points}
        regime, baseline = 1, set() if isinstance(chart, str) else set(chart.baseline.tolist())
        for at, name in enumerate(series.names):
            regime += at in words
            judged: list[Any] = [None] * 5
            if not isinstance(chart, str):
                distance = float(chart.distances[at])
                cause = timeline.subject(series.periods.columns[chart.culprits[at]].aspect)
                judged = [at in baseline, distance, chart.limit, distance > chart.limit, cause]
            rows.append([series.name, name, regime, words.get(at, ""), *judged])
    return rows
