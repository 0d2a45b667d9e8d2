"""The Time tab's choices, and the series, charts and changes that follow from them.

The reader is imported when it is needed, since a published site has none.
"""

from typing import TYPE_CHECKING, NamedTuple

from raolab.core.io.options import Recipe
from raolab.core.populations.drift.control_chart import MIN_BASELINE, ControlChart
from raolab.core.populations.drift.series import (
    ChangePoint,
    Interval,
    Series,
    Timeline,
    change_points_of,
    charts_of,
)
from raolab.core.steps import Steps
from raolab.viz.runtime.fields import Integer, ListOf, MapOf, Maybe, Number, String
from raolab.viz.runtime.tasks import Task
from raolab.viz.views.common.tables import TableFile, fingerprint
from raolab.viz.views.data.analysis import RATES
from raolab.viz.views.data.findings import Findings
from raolab.viz.views.data.step import Step

if TYPE_CHECKING:
    from raolab.core.io.tables import Table as DataTable

_SAMPLE_SERIES = "United Kingdom"


def _timeline(
    findings: Findings, recipe: Recipe, new: "DataTable | None", new_recipe: Recipe | None
) -> Steps[Timeline]:
    from raolab.core.io.timeline import Reading, build_timeline

    first = Reading(findings.table, recipe, findings.own.populations)  # type: ignore[arg-type]
    if findings.new and new and new_recipe:
        return build_timeline(first, [Reading(new, new_recipe, findings.new.populations)])
    return build_timeline(first)


def _charts(timeline: Timeline, interval: Interval | None, rate: float) -> Steps["_Charts"]:
    return _Charts(timeline, (yield from charts_of(timeline, interval, rate)))


class _Charts(NamedTuple):
    timeline: Timeline
    by_series: list[ControlChart | str]


class Shown(NamedTuple):
    """The chosen series, and what is known of it so far."""

    findings: Findings
    timeline: Timeline
    series: Series
    chart: ControlChart | None
    #: Why it has no chart.
    trouble: str
    changes: list[ChangePoint] | None


class TimeState(Step):
    #: The series by its name. None is the first or, in the sample, one with much to show.
    followed = Maybe(String(), undo=False, private=True)
    frame = Maybe(Integer(), undo=False, private=True)
    #: The first and the last place, for each file and way to cut it. All series share them.
    baselines = MapOf(ListOf(Number(), max_length=2), private=True)

    timeline = Task[Timeline](
        "Putting the populations in order",
        _timeline,
        *("current", "analysis.file.recipe", "analysis.file.new.table?"),
        "analysis.file.new.proposal?",
    )
    charts = Task[_Charts](
        "Charting", _charts, "timeline", "interval?", "analysis.false_alarms", at_rest=True
    )
    searching = Task[list[list[ChangePoint]]]("Looking for changes", change_points_of, "timeline")

    @property
    def current(self) -> Findings | None:
        """Earlier findings, which stay on show during a fit, do not go with the present recipe."""
        return None if self.analysis.working else self.analysis.findings

    @property
    def _key(self) -> str:
        file, timeline = self.analysis.file, self.timeline.result
        cut = "" if timeline and timeline.is_dated else ascii(file.recipe)
        return fingerprint(file.name, cut)

    @property
    def interval(self) -> Interval | None:
        ends = self.baselines.get(self._key, ())
        return (min(ends), max(ends)) if ends else None

    @property
    def shown(self) -> Shown | None:
        findings, timeline = self.current, self.timeline.result
        if not (findings and timeline):
            return None
        is_sample = self.analysis.file.reading == TableFile(RATES)
        name = _SAMPLE_SERIES if self.followed is None and is_sample else self.followed
        at = next((k for k, each in enumerate(timeline.series) if each.name == name), 0)
        charts, changes = self.charts.latest, self.searching.result
        found = charts.by_series[at] if charts and charts.timeline is timeline else ""
        chart, trouble = (None, found) if isinstance(found, str) else (found, "")
        own = None if changes is None else changes[at]
        return Shown(findings, timeline, timeline.series[at], chart, trouble, own)

    def set_baseline(self, series: Series, first: int, last: int) -> None:
        """It grows to the least length that a chart needs."""
        first, last = sorted((first, last))
        last = min(max(last, first + MIN_BASELINE - 1), len(series) - 1)
        first = max(min(first, last - MIN_BASELINE + 1), 0)
        self.put("baselines", self._key, tuple(series.places[[first, last]].tolist()))

    def reset_baseline(self) -> None:
        self.discard("baselines", self._key)
