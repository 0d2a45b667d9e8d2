"""A table's populations as series in time, with what changed in each and which periods alarm."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.populations.aspects import Aspect
from raolab.core.populations.drift.changes import Change, find_changes
from raolab.core.populations.drift.control_chart import (
    ControlChart,
    control_chart,
    usual_baseline,
)
from raolab.core.populations.drift.periods import Periods
from raolab.core.populations.population_set import PopulationSet
from raolab.core.steps import Steps, part

#: The first and the last place of a baseline.
Interval = tuple[float, float]


@dataclass(frozen=True, eq=False)
class TimeSeries:
    name: str
    #: Its populations in time order, by their numbers in `Timeline.sets`.
    members: Indices
    #: What each period is called.
    names: list[str]
    #: Seconds since 1970 if the timeline is dated, and otherwise 1, 2, 3, …
    places: Floats
    #: Which periods come from the first table.
    own: Indices
    periods: Periods

    def __len__(self) -> int:
        return len(self.members)

    def baseline(self, interval: Interval | None) -> Indices:
        """By default the first periods of the first table, so that later tables do not move it."""
        if interval is None:
            return self.own[: usual_baseline(len(self.own))]
        return np.flatnonzero((self.places >= interval[0]) & (self.places <= interval[1]))

    def span(self, periods: Sequence[int] | Indices) -> str:
        return f"{self.names[periods[0]]} to {self.names[periods[-1]]}"

    @cached_property
    def gaps(self) -> Indices:
        """The periods that follow a pause of over one and a half times the usual step."""
        steps = np.diff(self.places)
        usual = np.median(steps[steps > 0]) if steps.any() else np.inf
        return np.asarray(np.flatnonzero(steps > 1.5 * usual) + 1)


@dataclass(frozen=True, eq=False)
class Timeline:
    series: list[TimeSeries]
    bands: tuple[str, ...]
    is_dated: bool
    #: Sentences on how the populations were put in order, and on what was left out.
    notes: list[str]
    #: The populations, which `TimeSeries.members` numbers one set after another.
    sets: list[PopulationSet]

    def subject(self, aspect: Aspect) -> str:
        """Such as "spread of weight". A single band needs no name."""
        names = " and ".join(self.bands[band] for band in aspect.channels)
        return f"{aspect.kind} of {names}" if len(self.bands) > 1 else aspect.kind

    def interval(self, first: str, last: str) -> Interval:
        """From two periods' names, or two dates such as 2008, 2008-10 and 2008-10-15."""
        start, end = self._places_of(first)[0], self._places_of(last)[1]
        if start > end:
            raise InputError(f"The baseline starts at {first}, which is after its end at {last}.")
        return start, end

    def _places_of(self, text: str) -> Interval:
        for series in self.series:
            if text in series.names:
                return (place := float(series.places[series.names.index(text)])), place
        example = self.series[0].names[0]
        problem = f"No period is called {text!r}. Give a name such as {example!r}"
        if not self.is_dated:
            raise InputError(f"{problem}.")
        try:
            start = np.datetime64(text)
        except ValueError:
            raise InputError(f"{problem}, or a date such as 2008-10-15.") from None
        start, end = np.array([start, start + 1]).astype("datetime64[s]").astype(float)
        return float(start), float(end) - 1e-3


class Shift(NamedTuple):
    """One coordinate of a change, as the statistic that it stands for."""

    aspect: Aspect
    #: See `Statistic.part`.
    part: str
    before: float
    after: float


@dataclass(frozen=True, eq=False)
class ChangePoint:
    #: The periods of the regimes on its two sides.
    before: range
    after: range
    #: The clearest first.
    shifts: list[Shift]

    @property
    def start(self) -> int:
        return self.after.start


def change_points_of(timeline: Timeline) -> Steps[list[list[ChangePoint]]]:
    """For each series."""
    found = []
    for at, series in enumerate(timeline.series):
        changes = yield from part(find_changes(series.periods), at, len(timeline.series))
        edges = [0, *(change.start for change in changes), len(series)]
        sides = zip(changes, edges, edges[2:], strict=False)
        found.append([_described(series.periods, *each) for each in sides])
    return found


def charts_of(
    timeline: Timeline, interval: Interval | None, rate: float
) -> Steps[list[ControlChart | str]]:
    """For each series its chart, or why it has none."""
    found = list[ControlChart | str]()
    for at, series in enumerate(timeline.series):
        steps = control_chart(series.periods, series.baseline(interval), rate)
        try:
            found.append((yield from part(steps, at, len(timeline.series))))
        except InputError as reason:
            found.append(str(reason))
    return found


def check_any_chart(charts: Sequence[ControlChart | str]) -> None:
    """Refuse with the first series' reason, if none has a chart."""
    if all(isinstance(chart, str) for chart in charts):
        raise InputError(str(charts[0]))


def departure(series: TimeSeries, chart: ControlChart, period: int) -> Shift:
    """How a period differs most from the baseline."""
    column = int(chart.culprits[period])
    return _shift(series.periods, column, chart.baseline, np.array([period]))


def _described(periods: Periods, change: Change, first: int, end: int) -> ChangePoint:
    before, after = range(first, change.start), range(change.start, end)
    shifts = [_shift(periods, column, before, after) for column in change.columns]
    return ChangePoint(before, after, shifts)


def _shift(periods: Periods, column: int, *sides: range | Indices) -> Shift:
    aspect, name = periods.columns[column]
    return Shift(aspect, name, *(periods.typical(column, side) for side in sides))
