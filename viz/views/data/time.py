"""The tab that follows the populations in time: what changed, and when?"""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.drift.series import (
    ChangePoint,
    Shift,
    TimeSeries,
    departure,
)
from raolab.core.prose import listed, shortened
from raolab.viz.runtime.tasks import Job, saving
from raolab.viz.runtime.view import control, figure, readout
from raolab.viz.scene import exact
from raolab.viz.scene.blocks import Axis, Block, Blocks, Group, Plot, Popup, Span, Table, Text
from raolab.viz.scene.controls import Button, Menu, choose
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Area, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.layout import Layout, section
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.drift import (
    alarmed_lately,
    kinds,
    periods_csv,
    sentence,
    unsteady_baseline,
)
from raolab.viz.views.common.tables import TableFile, table_drop
from raolab.viz.views.data import time_figures as draw
from raolab.viz.views.data.findings import BandSpace
from raolab.viz.views.data.plane import band_stage
from raolab.viz.views.data.script import copy_button, drift_script
from raolab.viz.views.data.time_state import ShownSeries, TimeState

_MAX_LISTED, _MAX_ALARMS, _MAX_OTHERS = 200, 5, 12
#: How many of their latest steps the other series show.
_TAIL = 3


class Time(TimeState):
    name, tab, order = "data.time", "Time", 6
    lead = "What changed, and when?"
    essentials = "trails chart detail"
    plot_id, style = "trails", "time"

    hovered: int | None = None

    def advance(self) -> None:
        """The tab needs no model, so it starts no fit unless a file is on its way in."""
        analysis = self.analysis
        analysis.file.settle_recipe()
        if analysis.incoming or analysis.incoming_new or not analysis.file.populations.result:
            super().advance()

    def _now(self, shown: ShownSeries) -> int:
        return self.frame_at("frame", len(shown.series))

    def _seek(self, period: int) -> None:
        self.frame = period

    def _hover(self, period: int | None) -> None:
        self.hovered = period

    def _card(self, shown: ShownSeries, period: int, place: Floats) -> Popup:
        series, chart = shown.series, shown.chart
        words = shown.spaces[shown.band].words(series.members[period])
        if chart:
            cause = shown.timeline.subject(series.periods.columns[chart.culprits[period]].aspect)
            words += f" · distance {number(chart.distances[period])}, in {cause}"
        return Popup(place, [Text([Span(series.names[period], bold=True)]), Text(words, "note")])

    @figure.of("shown")
    def trails(self, shown: ShownSeries) -> Figure:
        series, band, now = shown.series, shown.band, self._now(shown)
        own, measured = shown.spaces[band], shown.timeline.bands[band]
        # On a log scale, equal factors of σ are equal steps, as they are for the chart.
        chart = "log" if "log" in own.charts else None
        subject = f"{band} {own.framed.tolist()}"
        stage = band_stage(own, measured, subject, chart, self.plot_id, self.viewports)
        every, shares = self.kept(_places, own, stage.geometry), draw.shares_of_time(series)
        places, colours = every[series.members], draw.date_colours(shares)
        if stage.geometry == "line":  # A line has no room for a trail, so time runs upwards.
            places[:, 1] = 0.1 + shares
        known = np.flatnonzero(~np.isnan(places[:, 0]))
        if len(known):
            ends = known[np.r_[places[known].argmin(axis=0), places[known].argmax(axis=0)]]
            framed = own.points[series.members[ends]]
            if chart:  # The zoom buttons would hide the highest periods at the right.
                corner = places[known].max(axis=0) + np.ptp(places[known], axis=0) * [0.1, 0.03]
                framed = np.vstack([framed, stage.points_at(corner)])
            stage = replace(stage, framed=framed, subject=f"{stage.subject} {series.name}")
        past, legend = known[known <= now], draw.date_legend(series)
        layers = [
            *stage.graticule(),
            Dots(places[known[known > now]], "faint", radius=1.5, alpha=0.5),
        ]
        if self.others and len(shown.timeline.series) > 1 and stage.geometry != "line":
            layers += self._other_trails(shown, every, now)
            legend.append(Span("other series, lately", "faint", swatch="line"))
        layers += [
            Dots(
                places[past],
                colours[past],
                radius=3 if len(series) < 600 else 1.6,
                alpha=0.7,
                id="trail-dots",
                on_hover=lambda dot: self._hover(None if dot is None else _at(past, dot)),
                on_pick=lambda dot: self._seek(_at(past, dot)),
            ),
            *draw.trail(places[: now + 1], series.gaps),
        ]
        if now in known:
            name = shortened(series.names[now], 20)
            layers.append(Dots(places[[now]], "ink", radius=7, hollow=True))
            layers.append(Label(places[now], name, "ink", bold=True, offset=(0, -17), roams=True))
        for at in draw.peaks(shares, shown.chart) if shown.chart else ():
            if at < now and at in known:
                name = shortened(series.names[at], 20)
                layers.append(Dots(places[[at]], "alert", radius=5.5, hollow=True))
                layers.append(Label(places[at], name, "alert", offset=(0, 12), roams=True))
        hovered = self.hovered
        card = self._card(shown, hovered, places[hovered]) if hovered in past else None  # type: ignore[arg-type]
        title = f"The trail of {series.name or measured}"
        player = self.player(
            "frame",
            "periods",
            len(series),
            shortened(series.names[now], 24),
            frames_per_second=float(np.clip(len(series) / 20, 3, 500)),
            stops=[each.start for each in shown.changes or ()] or None,
            timeline=exact.PlayerAxis("period"),
        )
        plot = stage.plot(self.plot_id, title, layers, popup=card)
        return Figure(plot, title, legend=legend, player=player, hidden=("title",))

    def _other_trails(self, shown: ShownSeries, places: Floats, now: int) -> list[Layer]:
        layers = list[Layer]()
        for other in [x for x in shown.timeline.series if x is not shown.series][:_MAX_OTHERS]:
            end = np.searchsorted(other.places, shown.series.places[now], "right")
            path = places[other.members[max(end - _TAIL - 1, 0) : end]]
            if len(path := path[~np.isnan(path[:, 0])]):
                layers += [Lines([path], "faint"), Dots(path[-1:], "muted", radius=3)]
                layers.append(
                    Label(path[-1], shortened(other.name, 16), offset=(0, -11), roams=True)
                )
        return layers

    def _baseline_layers(self, series: TimeSeries, top: float) -> list[Layer]:
        """Its shade, and a handle at each end."""
        if not len(baseline := series.baseline(self.interval)):
            return []
        shares, ends = draw.shares_of_time(series), (int(baseline[0]), int(baseline[-1]))
        left, right = shares[list(ends)]
        shade = np.array([[left, 0], [right, 0], [right, top], [left, top]])

        def handle(side: int, name: str) -> Handle:
            def move(period: int) -> None:
                self.set_baseline(series, period, ends[1 - side])

            def drag(to: Drag) -> None:
                move(_nearest(shares, to.place[0]))

            typed = exact.ExactValues(
                [exact.Quantity("period", ends[side] + 1, (1, len(series)), whole=True)],
                lambda values: move(int(values[0]) - 1),
                lambda place: [_nearest(shares, place[0]) + 1],
            )
            place = np.array([shares[ends[side]], 0.8 * top])
            label = f"The baseline's {name}, {series.names[ends[side]]}"
            return Handle(
                f"baseline-{name}", place, label, drag, colour="accent", shape="knob", exact=typed
            )

        return [Area([shade], "accent", alpha=0.12), handle(0, "start"), handle(1, "end")]

    @figure.of("shown")
    def chart(self, shown: ShownSeries) -> Figure:
        series, chart, box = shown.series, shown.chart, draw.chart_box(shown.chart)
        shares, layers = draw.shares_of_time(series), self._baseline_layers(series, box.top)
        now = shares[self._now(shown)]
        layers.append(Lines([np.array([[now, 0], [now, box.top]])], "ink", alpha=0.6))
        card, baseline = None, series.baseline(self.interval)
        legend = (
            [Span(f"baseline, {series.span(baseline)}", "accent", swatch="square")]
            if len(baseline)
            else []
        )
        if chart:
            layers += draw.chart_layers(series, chart, shown.changes or (), self._hover, self._seek)
            legend += [
                Span("limit", "alert", swatch="dashes"),
                Span("change", "muted", swatch="dashes"),
            ]
            if len(series.own) < len(series):
                legend.append(Span("added", "muted", swatch="ring"))
            if (at := self.hovered) is not None and at < len(series):
                card = self._card(
                    shown, at, np.array([shares[at], min(chart.distances[at], box.top)])
                )

        def brush(to: Drag) -> None:
            assert to.trail is not None
            first, last = (_nearest(shares, place[0]) for place in (to.trail[0], to.place))
            if first != last:
                self.set_baseline(series, first, last)

        title = "Distance from the baseline"
        plot = Plot(
            "control-chart",
            f"A control chart of {series.name or 'the periods'}",
            box,
            layers,
            x=draw.time_axis(shown.timeline, series),
            y=Axis("standard errors"),
            popup=card,
            cursor="crosshair",
            on_drag=brush,
            on_click=lambda place: self._seek(_nearest(shares, place[0])),
        )
        return Figure(plot, title, legend=legend, hint="Drag across it for another baseline.")

    @figure.of("shown")
    def overview(self, shown: ShownSeries) -> Figure | None:
        charts, every = self.charts.latest, shown.timeline.series
        if len(every) == 1 or not charts or charts.timeline is not shown.timeline:
            return None

        def pick(series: TimeSeries, period: int) -> None:
            self.followed, self.frame = series.name, period

        plot = draw.overview(shown.timeline, charts.by_series, shown.series, self._now(shown), pick)
        key = Span("an alarm, the larger the further", "alert", swatch="dot")
        return Figure(
            plot, plot.description, legend=[key], hidden=("legend",), style="column overview"
        )

    @readout.of("shown")
    def verdict(self, shown: ShownSeries) -> Text | None:
        series, chart = shown.series, shown.chart
        if chart is None:
            return Text(shown.trouble, "alert", "verdict") if shown.trouble else None
        outside = np.setdiff1d(np.arange(len(series)), chart.baseline)
        alarms, new = np.intersect1d(chart.alarms, outside), np.setdiff1d(outside, series.own)
        expected = self.analysis.false_alarms * len(outside)
        chance = "fewer than one" if expected < 1 else f"about {expected:,.0f}"
        words = f"{count(len(alarms), 'alarm')} in {count(len(outside), 'period')} outside the "
        words += f"baseline, where chance would give {chance}."
        if len(new):
            fresh = np.intersect1d(alarms, new)
            words += f" Added periods: {len(fresh):,} in {len(new):,}"
            words += f", last at {series.names[fresh[-1]]}." if len(fresh) else "."
        charts = self.charts.latest
        if others := alarmed_lately(shown.timeline, charts.by_series if charts else [], series):
            words += f" Other series with alarms in added periods: {listed(others, 5)}."
        caution = unsteady_baseline(series, chart, shown.changes or [])
        return Text(f"{words} {caution}".strip(), "label", "verdict")

    def _change(self, shown: ShownSeries) -> ChangePoint | None:
        """The one that began the player's regime or, in the first regime, that ended it.

        There is none at an alarm that starts no regime, if that was chosen or is new.
        """
        now, changes = self._now(shown), shown.changes or []
        is_asked = self.frame is not None or now not in shown.series.own
        is_alarm = shown.chart and now in shown.chart.alarms
        if is_asked and is_alarm and all(each.start != now for each in changes):
            return None
        begun = [each for each in changes if each.start <= now]
        return begun[-1] if begun else next(iter(changes), None)

    @readout.of("shown")
    def regimes(self, shown: ShownSeries) -> Block | None:
        if shown.changes is None:
            return None
        if not (latest := shown.changes[-_MAX_LISTED:]):
            return Text("No lasting change was found.", id="no-change")
        rows = [[shown.series.names[x.start], ", ".join(kinds(x))] for x in latest]
        chosen = self._change(shown)
        marked = [at for at, each in enumerate(latest) if each is chosen]
        header = [count(len(shown.changes), "change"), "in"]
        return Table(
            "changes",
            header,
            rows,
            marked=marked,
            on_pick=lambda row: self._seek(latest[row].start),
        )

    @readout.of("shown")
    def alarms(self, shown: ShownSeries) -> Block | None:
        if not (chart := shown.chart) or not (most := chart.greatest(_MAX_ALARMS)):
            return None
        series = shown.series
        rows = [[series.names[at], departure(series, chart, at).aspect.kind] for at in most]
        return Table(
            "alarms",
            ["Greatest alarms", "in"],
            rows,
            marked=[row for row, at in enumerate(most) if at == self._now(shown)],
            on_pick=lambda row: self._seek(most[row]),
        )

    @readout.of("shown")
    def detail(self, shown: ShownSeries) -> Block | None:
        """A change, or else the player's alarm, or else the greatest."""
        series, chart, now, change = (
            shown.series,
            shown.chart,
            self._now(shown),
            self._change(shown),
        )
        sides: tuple[range | Indices, ...]
        shifts: list[Shift]
        if chart and len(chart.alarms) and not change:
            now = now if now in chart.alarms else chart.greatest(1)[0]
            title, shifts = f"Alarm at {series.names[now]}", [departure(series, chart, now)]
            sides, names = (chart.baseline, range(now, now + 1)), ["baseline", series.names[now]]
        elif change:
            title, shifts = f"Change at {series.names[change.start]}", change.shifts
            sides = change.before, change.after
            names = [series.span(side) for side in (change.before, change.after)]
        else:
            return None
        plot = self.kept(draw.laws_plot, shown.timeline, series, shifts[0], *sides)
        colours = draw.BEFORE, draw.AFTER
        legend = [
            Span(x, colour, swatch="square") for x, colour in zip(names, colours, strict=True)
        ]
        words = sentence(shown.timeline, shifts)
        laws = replace(
            uncaptioned(plot, title, legend=legend, note=words), hidden=("title", "note")
        )
        return Group(
            "column", [Text([Span(f"{title}. ", bold=True), words], id="what-changed"), laws]
        )

    @control.of("shown")
    def series(self, shown: ShownSeries) -> Block | None:
        every, changes = shown.timeline.series, self.searching.result
        if len(every) == 1:
            return None
        counts = (
            [f" ({count(len(x), 'change')})" for x in changes] if changes else [""] * len(every)
        )
        options = [((x.name or "Unnamed") + n, x.name) for x, n in zip(every, counts, strict=True)]
        return choose("series", "Series", options, shown.series.name, self.setter("followed"))

    def controls(self) -> Blocks:
        series = self.series()
        return [series, series and self.control("others"), self.band()]

    @control.of("shown")
    def band(self, shown: ShownSeries) -> Block | None:
        if len(bands := shown.timeline.bands) == 1:
            return None
        options, select = zip(bands, range(len(bands)), strict=True), self.analysis.file.selection
        return choose("band", "Band", options, shown.band, select.setter("band"))

    def _later_files(self) -> Block | None:
        """A menu, from which each can be removed, or read in another way."""
        rows, later = list[Block](), self.analysis.file.later
        for at, each in enumerate(later):
            remove = Button(f"remove-later-{at}", "Remove", partial(self.replace_later, at))
            rows.append(Group("toolbar", [Text(each.file.name), remove]))
        return Menu("later-files", count(len(later), "later file"), rows) if later else None

    def _refusal(self) -> Block | None:
        """Why the last files were not added, with other ways to read them."""
        if self.refused is None:
            return None
        files, error = self.refused

        def retry(reading: TableFile) -> Job | None:
            return self.add_later(*(replace(each, options=reading.options) for each in files))

        dismiss = Button("dismiss-later", "Dismiss", self.restored)
        named = next((each for each in files if each.file.name in str(error)), files[0])
        return named.trouble("later-error", error, retry, *named.choices(None, retry), dismiss)

    def downloads(self) -> Blocks:
        trails, charts, changes = self.ordering.result, self.charts.result, self.searching.result
        if not (trails and charts) or changes is None:
            return []
        file = self.analysis.file.name
        save = partial(
            saving, file, "drift.csv", periods_csv, trails.whole, charts.by_series, changes
        )
        script = drift_script(self.analysis, trails.whole, self.interval)
        return [Button("periods-csv", "Changes and alarms", save), *copy_button(script)]

    def quantities(self) -> Mapping[str, float | str | None]:
        shown, populations = self.shown, self.analysis.file.populations.result
        chart, changes = (shown.chart, shown.changes) if shown else (None, None)
        return {
            "populations": len(populations) if populations else None,
            "classes": len(populations.classes) if populations else None,
            "bands": len(populations.bands) if populations else None,
            "changes": None if changes is None else len(changes),
            "alarms": len(chart.alarms) if chart else None,
        }

    def layout(self) -> Layout:
        file = self.analysis.file
        if not file.populations.result:
            return super().layout()
        invitation = f"Add its periods to those of {file.name}"
        add = replace(
            table_drop("later", "Add later periods", invitation, self.add_later),
            on_upload=lambda sources: self.add_later(
                *map(TableFile, sorted(sources, key=lambda each: _in_order(each.name)))
            ),
            multiple=True,
        )
        actions = [
            table_drop("table", "Open a table", "Open it instead", self.analysis.take_file),
            add,
            self._later_files(),
            Menu("download", "Download", self.downloads() or [Text("Nothing yet", "note")]),
        ]
        refusals = [self._refusal(), self._refusals() if self.analysis.incoming else None]
        return Layout(
            file.name,
            self.lead,
            self.controls(),
            actions,
            self.columns(),
            side=None,
            style=self.style,
            alert=section(*refusals) if any(refusals) else None,
            id="data",
        )

    def columns(self) -> Blocks:
        if error := self.ordering.error:
            columns = Button("to-columns", "Go to Columns", partial(self.turn_to, "columns"))
            return [section(Text(str(error), id="no-time"), Group("toolbar", [columns]))]
        if (shown := self.shown) is None:
            return []
        notes = Text(" ".join(shown.timeline.notes), "note", "time-notes")
        lower = Group("regimes", [Group("listing", [self.regimes(), self.alarms()]), self.detail()])
        chart, is_chosen = self.chart(), bool(self.interval)
        reset = Button(
            "usual-baseline", "Reset the baseline", self.reset_baseline, enabled=is_chosen
        )
        tools = Group("cluster end", [self.analysis.control("false_alarms"), reset])
        heading = Group("toolbar", [Text(chart.title, "heading"), tools]) if chart else None
        chart = chart and replace(chart, hidden=("title",))
        return [
            Group("column", [self.trails(), self.overview(), notes]),
            Group("column", [heading, chart, self.verdict(), lower]),
        ]


def _places(band: BandSpace, geometry: str) -> Floats:
    """Every population's place, or NaN if it has no point in the band."""
    stage, places = (
        band_stage(band, "", "", geometry, "", {}),
        np.full((len(band.points), 2), np.nan),
    )
    places[band.drawn] = stage.place(band.points[band.drawn])
    return places


def _in_order(name: str) -> str:
    """A key that puts "week 9" before "week 10"."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name)


def _nearest(shares: Floats, place: float) -> int:
    return int(np.abs(shares - place).argmin())


def _at(periods: Indices, dot: int) -> int:
    """A dot may be of a scene that has passed."""
    return int(periods[min(dot, len(periods) - 1)])
