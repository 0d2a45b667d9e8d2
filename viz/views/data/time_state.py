"""The Time tab's choices, and the series, charts and changes that follow from them.

The reader is imported when it is needed, since a published site has none.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from raolab.core.errors import InputError
from raolab.core.io.options import Recipe
from raolab.core.populations.band_fits import band_fits
from raolab.core.populations.drift.control_chart import MIN_BASELINE, ControlChart
from raolab.core.populations.drift.series import (
    ChangePoint,
    Interval,
    Timeline,
    TimeSeries,
    change_points_of,
    charts_of,
)
from raolab.core.populations.population_set import PopulationSet
from raolab.core.prose import distinctive
from raolab.core.steps import Steps
from raolab.viz.runtime.fields import Flag, Integer, ListOf, MapOf, Maybe, Number, String
from raolab.viz.runtime.jobs import Job
from raolab.viz.runtime.tasks import Task
from raolab.viz.views.common.tables import TableFile, fingerprint
from raolab.viz.views.data.analysis import RATES, PredictionFile
from raolab.viz.views.data.findings import BandSpace
from raolab.viz.views.data.step import Step

if TYPE_CHECKING:
    from raolab.core.io.tables import Table as DataTable

_SAMPLE_SERIES = "United Kingdom"


class Trails:
    """A timeline, with each band's populations in its family's space."""

    def __init__(self, timeline: Timeline) -> None:
        series = [replace(each, names=distinctive(each.names)) for each in timeline.series]
        #: The first has the periods' whole names, for files, and the second short ones to show.
        self.whole, self.timeline = timeline, replace(timeline, series=series)
        sets = timeline.sets
        self.spaces = [BandSpace(fit, band, sets) for band, fit in enumerate(band_fits(sets[0]))]


def _trails(
    table: "DataTable", recipe: Recipe, populations: PopulationSet, later: Sequence[TableFile]
) -> Steps[Trails]:
    from raolab.core.io.timeline import Reading, build_timeline

    tables = []
    for file in later:
        tables.append(file.read(table))
        yield None
    return Trails((yield from build_timeline(Reading(table, recipe, populations), tables)))


def _charts(timeline: Timeline, interval: Interval | None, rate: float) -> Steps["_Charts"]:
    return _Charts(timeline, (yield from charts_of(timeline, interval, rate)))


class _Charts(NamedTuple):
    timeline: Timeline
    by_series: list[ControlChart | str]


class ShownSeries(NamedTuple):
    """The chosen series, and what is known of it so far."""

    spaces: list[BandSpace]
    timeline: Timeline
    series: TimeSeries
    chart: ControlChart | None
    #: Why it has no chart.
    trouble: str
    changes: list[ChangePoint] | None
    #: The band of its trail: the chosen one, or else that of its last change.
    band: int


def _last_to_change(timeline: Timeline, changes: list[list[ChangePoint]]) -> int:
    """The series with the latest change, or else the first."""
    every = zip(timeline.series, changes, strict=False)
    dates = {at: series.places[own[-1].start] for at, (series, own) in enumerate(every) if own}
    return max(dates, key=dates.__getitem__, default=0)


class TimeState(Step):
    #: The series by its name. None is the last to change or, in the sample, one with much to show.
    followed = Maybe(String(), undo=False, private=True)
    frame = Maybe(Integer(), undo=False, private=True)
    others = Flag(False, label="Other series", hint="Show where the other series are", undo=False)
    #: The first and the last place, for each file and way to cut it. All series share them.
    baselines = MapOf(ListOf(Number(), max_length=2), private=True)

    ordering = Task[Trails](
        "Putting the populations in order",
        _trails,
        *(f"analysis.file.{name}" for name in ("table", "recipe", "populations", "later")),
    )
    charts = Task[_Charts](
        "Charting", _charts, "timeline", "interval?", "analysis.false_alarms", at_rest=True
    )
    searching = Task[list[list[ChangePoint]]]("Looking for changes", change_points_of, "timeline")

    @property
    def timeline(self) -> Timeline | None:
        return trails.timeline if (trails := self.ordering.result) else None

    def add_later(self, *files: TableFile) -> Job:
        """They join the chart only if all of them can."""

        def retry(reading: TableFile) -> Job:
            return self.add_later(*(replace(each, options=reading.options) for each in files))

        file = self.analysis.file
        inputs = *file.as_read(), (*file.later, *files)
        try:
            yield TimeState.ordering.run(*inputs)
        except InputError as error:
            # The reader's messages name no file, so look for the first that cannot be read.
            for each in files if files[1:] else ():
                try:
                    yield PredictionFile.table.run(each, inputs[0])
                except InputError as unreadable:
                    raise each.refusal(unreadable, None, retry) from None
            named = next((each for each in files if each.file.name in str(error)), files[0])
            raise named.refusal(error, None, retry) from None
        file.later, self.frame = (*file.later, *files), None

    def replace_later(self, at: int, *files: TableFile) -> None:
        later = self.analysis.file.later
        self.analysis.file.later = (*later[:at], *files, *later[at + 1 :])

    @property
    def _key(self) -> str:
        file, timeline = self.analysis.file, self.timeline
        cut = "" if timeline and timeline.is_dated else ascii(file.recipe)
        return fingerprint(file.name, cut)

    @property
    def interval(self) -> Interval | None:
        ends = self.baselines.get(self._key, ())
        return (min(ends), max(ends)) if ends else None

    @property
    def shown(self) -> ShownSeries | None:
        if not (trails := self.ordering.result):
            return None
        timeline = trails.timeline
        is_sample = self.analysis.file.reading == TableFile(RATES)
        name = _SAMPLE_SERIES if self.followed is None and is_sample else self.followed
        charts, changes = self.charts.latest, self.searching.result
        names = [each.name for each in timeline.series]
        at = names.index(name) if name in names else _last_to_change(timeline, changes or [])
        found = charts.by_series[at] if charts and charts.timeline is timeline else ""
        chart, trouble = (None, found) if isinstance(found, str) else (found, "")
        own = None if changes is None else changes[at]
        band = self.analysis.file.selection.band
        if band is None or band >= len(timeline.bands):
            band = own[-1].shifts[0].aspect.channels[0] if own else 0
        return ShownSeries(trails.spaces, timeline, timeline.series[at], chart, trouble, own, band)

    def set_baseline(self, series: TimeSeries, first: int, last: int) -> None:
        """It grows to the least length that a chart needs."""
        first, last = sorted((first, last))
        last = min(max(last, first + MIN_BASELINE - 1), len(series) - 1)
        first = max(min(first, last - MIN_BASELINE + 1), 0)
        self.put("baselines", self._key, tuple(series.places[[first, last]].tolist()))

    def reset_baseline(self) -> None:
        self.discard("baselines", self._key)
