"""The Time tab's figures: the trails, the control chart, and the laws on each side of a change."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.drift.control_chart import ControlChart
from raolab.core.populations.drift.laws import laws
from raolab.core.populations.drift.series import ChangePoint, Shift, Timeline, TimeSeries
from raolab.core.prose import distinctive, shortened
from raolab.viz.scene.blocks import Axis, Camera, Plot, Span
from raolab.viz.scene.chart import category_axis, row_chart
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.palette import own_colours

#: The classes' colours that stand for before and after.
BEFORE, AFTER = 0, 1
# From early to late. Each is legible on both themes, and blue against orange suits all eyes.
_RAMP = np.array([[68, 85, 204], [34, 153, 187], [136, 170, 102], [238, 170, 34], [221, 85, 17]])
#: A trail has so many steps. More would make a tangle, and the dots' colours tell the rest.
_STEPS = 12
_MAX_TICKS, _MAX_ROWS = 7, 10
# In a row of the overview: the share of its length that a name takes, and its dots' height.
_NAME, _DOTS = 0.16, 0.27
#: Units of time that can mark an axis, the finest first, with their multiples.
_UNITS = {
    "m": (1, 5, 15, 30),
    "h": (1, 3, 6, 12),
    "D": (1, 2, 7, 14),
    "M": (1, 2, 3, 6),
    "Y": (1, 2, 5, 10, 20, 50, 100, 1000),
}


def shares_of_time(series: TimeSeries) -> Floats:
    """Each period's place from 0 to 1. Seconds since 1970 would be too many digits for a scene."""
    return np.asarray((series.places - series.places[0]) / (np.ptp(series.places) or 1))


def date_colours(shares: Floats) -> Indices:
    stops = np.linspace(0, 1, len(_RAMP))
    return own_colours(np.column_stack([np.interp(shares, stops, x) for x in _RAMP.T]))


def date_legend(series: TimeSeries) -> list[Span]:
    shares = shares_of_time(series)
    some = np.unique(np.searchsorted(shares, np.linspace(0, shares[-1], 4)))
    return [
        Span(shortened(series.names[at], 20), int(colour), swatch="dot")
        for at, colour in zip(some, date_colours(shares[some]), strict=True)
    ]


def trail(places: Floats, gaps: Indices) -> list[Layer]:
    """The last steps, which fade with age. None leads across a gap, or to a place that is NaN."""
    layers = list[Layer]()
    for end in range(max(len(places) - _STEPS, 1), len(places)):
        step, recency = places[end - 1 : end + 1], 1 - (len(places) - 1 - end) / _STEPS
        if end not in gaps and not np.isnan(step).any():
            layers.append(Lines([step], "ink", width=0.8 + recency, alpha=0.1 + 0.9 * recency**2))
    return layers


def date_axis(first: float, last: float) -> Axis:
    """Round dates between two times, which stand at 0 and 1."""
    ends = np.array([first, last]).astype("datetime64[s]")
    units = ((unit, step) for unit, steps in _UNITS.items() for step in steps)
    for unit, step in units:
        low, high = ends.astype(f"datetime64[{unit}]").astype(np.int64)
        if high - low <= _MAX_TICKS * step:
            break
    start = low - (low + 1970 * (unit == "Y")) % step
    dates = np.arange(start, high + 1, step).astype(f"datetime64[{unit}]")
    places = (dates.astype("datetime64[s]").astype(float) - first) / (last - first or 1)
    texts = [str(x.astype("datetime64[m]"))[-5:] if unit in "mh" else str(x) for x in dates]
    return Axis(
        marks=tuple((x, text) for x, text in zip(places.tolist(), texts, strict=True) if x >= 0)
    )


def time_axis(timeline: Timeline, series: TimeSeries) -> Axis:
    """Round dates or, without dates, the names of some periods."""
    if timeline.is_dated:
        return date_axis(series.places[0], series.places[-1])
    shares = shares_of_time(series)
    some = np.unique(np.linspace(0, len(series) - 1, _MAX_TICKS).astype(int))
    return Axis(marks=tuple((float(shares[at]), shortened(series.names[at], 14)) for at in some))


def chart_box(chart: ControlChart | None) -> Box:
    top = max(chart.distances.max(), chart.limit) if chart else 1
    return Box(-0.015, 1.015, 0, 1.14 * min(top, 5 * chart.limit if chart else 1))


def chart_layers(
    series: TimeSeries,
    chart: ControlChart,
    changes: Sequence[ChangePoint],
    hover: Callable[[int | None], None],
    pick: Callable[[int], None],
) -> list[Layer]:
    """Distances that would flatten the rest stand at the top."""
    shares, box = shares_of_time(series), chart_box(chart)
    places = np.column_stack([shares, np.minimum(chart.distances, box.top / 1.14)])
    cuts = np.array([shares[x.start - 1 : x.start + 1].mean() for x in changes]).reshape(-1, 1, 1)
    is_new, radius = ~np.isin(np.arange(len(series)), series.own), 2.2 if len(series) < 600 else 1.2
    layers: list[Layer] = [
        Lines(cuts * [1, 0] + [[0, 0], [0, box.top]], "muted", dash=(2, 3)),
        Lines(np.split(places, series.gaps), "faint"),
        Lines(
            [np.array([[box.left, chart.limit], [box.right, chart.limit]])], "alert", dash=(6, 4)
        ),
        Dots(
            places,
            date_colours(shares),
            radius=radius,
            hollow=is_new,
            id="chart-dots",
            on_hover=hover,
            on_pick=pick,
        ),
        Dots(places[chart.alarms], "alert", radius=radius + 2.5, hollow=True),
    ]
    for at in peaks(shares, chart):
        side = "left" if shares[at] < 0.08 else "right" if shares[at] > 0.92 else "center"
        name = shortened(series.names[at], 20)
        layers.append(Label(places[at], name, "ink", offset=(0, -13), align=side))  # type: ignore[arg-type]
    return layers


def peaks(shares: Floats, chart: ControlChart, room: float = 0.13) -> list[int]:
    """The greatest alarms that have room for their names."""
    named = list[int]()
    for at in chart.greatest(8):
        if all(abs(shares[at] - shares[other]) > room for other in named):
            named.append(at)
    return named[:4]


def overview(
    timeline: Timeline,
    charts: Sequence[ControlChart | str],
    chosen: TimeSeries,
    now: int,
    pick: Callable[[TimeSeries, int], None],
) -> Plot:
    """A row for each of the first series, with its alarms as dots that grow with the distance."""
    rows = [at for at, x in enumerate(timeline.series) if at < _MAX_ROWS - 1 or x is chosen]
    rows = rows if len(timeline.series) > _MAX_ROWS else list(range(len(timeline.series)))
    rows.reverse()  # The first stands at the top.
    every = [timeline.series[at] for at in rows]
    first, last = min(x.places[0] for x in every), max(x.places[-1] for x in every)
    across = [(x.places - first) / (last - first or 1) for x in every]
    layers, dots = list[Layer](), [np.empty((0, 3))]
    for row, (at, series) in enumerate(zip(rows, every, strict=True)):
        if not isinstance(chart := charts[at], str):
            ratios = chart.distances[chart.alarms] / chart.limit
            layers += _named_alarms(series, chart, across[row], row + _DOTS)
            heights = np.full(len(ratios), row + _DOTS)
            dots.append(np.column_stack([across[row][chart.alarms], heights, ratios]))
    marks = np.vstack(dots)
    sizes = np.digitize(marks[:, 2], [1.3, 1.6, 2.2])
    layers += [
        Dots(marks[sizes == size, :2], "alert", radius=radius, alpha=0.65)
        for size, radius in enumerate((1.2, 2.2, 3.6, 5.2))
    ]
    x = (chosen.places[now] - first) / (last - first or 1)
    layers.append(Lines([np.array([[x, 0], [x, len(rows)]])], "ink", alpha=0.6))

    def click(place: Floats) -> None:
        row = int(np.clip(place[1], 0, len(rows) - 1))
        away, chart = np.abs(across[row] - place[0]), charts[rows[row]]
        period = away.argmin()
        # A click on a cluster of dots means the largest.
        if not isinstance(chart, str) and len(near := chart.alarms[away[chart.alarms] < 0.012]):
            period = near[chart.distances[near].argmax()]
        pick(every[row], int(period))

    axis = date_axis(first, last) if timeline.is_dated else Axis(marks=((0, "first"), (1, "last")))
    names = [shortened(name, 24) for name in distinctive([each.name for each in every])]
    words, marked = "The alarms of each series", rows.index(timeline.series.index(chosen))
    plot = row_chart("overview", words, names, (-0.02, 1.02), layers, axis, marked)
    return replace(plot, cursor="pointer", on_click=click)


def _named_alarms(series: TimeSeries, chart: ControlChart, across: Floats, y: float) -> list[Layer]:
    """The names of a row's two greatest alarms, if they are far beyond the limit."""
    labels = list[Layer]()
    for at in peaks(across, chart, _NAME)[:2]:
        if chart.distances[at] > 1.4 * chart.limit:
            name, place = shortened(series.names[at], 10), np.array([across[at], y])
            labels.append(Label(place, name, "alert", offset=(0, -10)))
    return labels


def laws_plot(
    timeline: Timeline, series: TimeSeries, shift: Shift, *sides: range | Indices
) -> Plot:
    """The aspect that changed: as two histograms, or as two ellipses."""
    aspect, curves = shift.aspect, laws(series.periods, shift.aspect, *sides)
    bands = [timeline.bands[band] for band in aspect.channels]
    layers = list[Layer]()
    for curve, colour in zip(curves, (BEFORE, AFTER), strict=True):
        layers += [Area([curve], colour, alpha=0.25), Lines([curve], colour, width=1.6)]
    words = f"The {timeline.subject(aspect)}, before and after"
    if aspect.kind == "correlation":
        x, y = Axis(f"{bands[0]}, both standardised"), Axis(bands[1])
        camera = Camera("laws", "", locked=True)
        return Plot("laws", words, Box(-2.3, 2.3, -2.3, 2.3), layers, x=x, y=y, camera=camera)
    (left, _), (right, top) = np.vstack(curves).min(axis=0), np.vstack(curves).max(axis=0)
    axis = Axis(f"{bands[0]}, standardised" if aspect.kind == "shape" else bands[0])
    if aspect.kind == "shares" and series.periods.samples:
        names = series.periods.samples.categories[aspect.channels[0]]
        axis = category_axis(bands[0], names, shift.part)
    return Plot("laws", words, Box(left, right, 0, 1.06 * top or 1), layers, x=axis)
