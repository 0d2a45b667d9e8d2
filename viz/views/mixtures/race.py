"""Estimators of a mixture race from the same start."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import cycle

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.simulations import mixture_race as lab
from raolab.core.simulations.mixture_race import PRESETS, MixtureTrack
from raolab.core.steps import part
from raolab.viz.runtime.fields import Flag, Integer, Maybe, Option, Subset
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Blocks, Camera, Group, Plot, Span, Table, Text
from raolab.viz.scene.chart import Marks, Series, line_chart
from raolab.viz.scene.controls import Button, Menu, Player, Toggle, choose
from raolab.viz.scene.figure import Figure, Panel, Tiles
from raolab.viz.scene.layers import Box, Dots, Handle, Label, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.elliptical import (
    NO_ESTIMATORS,
    SIMULATED,
    TRUTH,
    aspect_to_fill,
    cloud_plot,
    ellipses,
    estimators_menu,
    mass_marks,
    run_figure,
    span_of,
    state_at,
    status,
    thinned,
)
from raolab.viz.views.mixtures import results
from raolab.viz.views.mixtures.setup import MAX_DOTS, SOURCES, MixtureSetup, RaceData

ESTIMATORS = {**METHODS, "gaussian": "Gaussian mixture"}
# The palette's first colours are left to the components.
COLOURS = {"em": 9, "sg": 10, "cig-ds": 5, "cig-ob": 6, "cig-as": 8, "literal": 7, "gaussian": 11}
COLOURS |= dict(zip([key for key in METHODS if key not in COLOURS], cycle((4, 3))))
NAMES = {key: Span(name, COLOURS[key], swatch="line") for key, name in ESTIMATORS.items()}
FRAMES = 240

# A point is drawn hollow if no component has this much of it.
_SURE = 0.9
_UNSURE = Span(f"under {100 * _SURE:.0f} % sure of its component", swatch="ring")
_MAX_SMALL_DOTS = 400
_SPRAY_BOX = Box(-6, 6, -4, 4)
# A smaller difference in BIC is no evidence either way.
_MIN_BIC_GAP = 2
_CREDIT = (
    "EM-FP is EM with fixed-point steps, and SG the plain stochastic gradient. "
    "The information gradient, CIG, takes decreasing (DS), backtracking (OB) or adaptive (AS) "
    "steps. The five ideas are Zhou's (2021); the precise rules are our reading."
)


@dataclass(frozen=True)
class Lineup:
    estimators: tuple[str, ...]
    #: It is run first. That changes no result, so choosing another does not start the race again.
    first: str = field(compare=False)


@dataclass(frozen=True, eq=False)
class MixtureRace:
    data: RaceData
    tracks: dict[str, lab.MixtureTrack]

    def clock(self, key: str, against: str) -> Floats:
        track = self.tracks[key]
        return np.asarray(
            track.iterations if against == "iterations" else 1000 * track.seconds, float
        )

    def span(self, against: str) -> tuple[float, float]:
        return span_of(self.clock(key, against) for key in self.tracks)

    def moment(self, frame: int, against: str) -> tuple[float, dict[str, int]]:
        """The clock, which runs evenly in its logarithm, and the index of each track's state."""
        now = float(np.geomspace(*self.span(against), FRAMES - 1)[frame - 1]) if frame else 0.0
        return now, {key: state_at(self.clock(key, against), now) for key in self.tracks}


def record(
    data: RaceData, start: Floats, family: str, lineup: Lineup, seed: int
) -> Generator[float | MixtureRace | None, None, MixtureRace]:
    keys, tracks = lineup.estimators, dict[str, lab.MixtureTrack]()
    race = MixtureRace(data, {})
    for key in sorted(keys, key=lambda key: key != lineup.first):
        steps = lab.record(data.sample, start, family, key, seed)
        tracks[key] = yield from part(steps, len(tracks), len(keys))
        yield (race := MixtureRace(data, {key: tracks[key] for key in keys if key in tracks}))
    return race


def _fit_layers(
    points: Floats, mixture: Mixture | None, axes: tuple[int, int], radius: float, width: float
) -> list[Layer]:
    """The points, coloured by responsibility, under the components' ellipses."""
    places = points[:, list(axes)]
    if mixture is None:
        return [Dots(places, "faint", radius=radius)]
    shares = mixture.responsibilities(points)
    unsure = shares.max(axis=1) < _SURE
    dots = Dots(places, shares.argmax(axis=1), radius=radius, alpha=0.6, hollow=unsure)
    rings = (ellipses(law, axes, k, width) for k, law in enumerate(mixture.components))
    return [dots, *(ring for pair in rings for ring in pair)]


def _range(values: Floats, axis: Axis, level: float | None) -> tuple[float, float] | None:
    """A chart's range. It leaves out the wildest early values, which would flatten the rest."""
    values = values[np.isfinite(values) & ((values > 0) | (axis.scale != "log"))]
    if not len(values):
        return None
    if axis.scale == "log":
        return values.min() / 1.5, 1.5 * min(values.max(), 1e3 * max(values.min(), 1))
    low, high = np.quantile(values, 0.04), values.max(initial=-np.inf if level is None else level)
    margin = 0.08 * (high - low) + 1e-6
    return low - margin, high + margin


def _bic_verdict(bic: dict[int, float]) -> str:
    best, *others = sorted(bic, key=bic.__getitem__)
    if not others:
        return f"BIC chooses K = {best}."
    gap = bic[others[0]] - bic[best]
    standing = f"worse by {gap:,.0f}" if gap >= _MIN_BIC_GAP else "as good"
    return f"BIC chooses K = {best}; K = {others[0]} is {standing}."


class MixturesRace(View):
    name, tab, order = "mixtures.race", "Race", 1
    title = "Who finds the lumps first?"
    essentials = "cloud log_likelihoods standings restore"

    setup = Shared(MixtureSetup)
    estimators = Subset(
        {key: key for key in ESTIMATORS}, ("em", "sg", "cig-ds", "cig-ob", "cig-as")
    )
    against = Option({"Iterations": "iterations", "Time": "time"}, label="Against")
    focus = Option(
        {name: key for key, name in ESTIMATORS.items()}, "cig-ds", label="Show", undo=False
    )
    shows_components = Flag(
        False, label="Components", hint="See the numbers of the fit in the large figure", undo=False
    )
    frame = Maybe(Integer(), undo=False)
    recording = Task[MixtureRace](
        "Racing",
        record,
        *("setup.points", "setup.start", "setup.family", "lineup", "setup.seed"),
        quiet=True,
        at_rest=True,
        public="setup.is_preset",
    )

    @property
    def shown(self) -> str:
        """The estimator in the large figure."""
        return self.focus if self.focus in self.estimators else next(iter(self.estimators), "")

    @property
    def lineup(self) -> Lineup:
        return Lineup(self.estimators, self.shown)

    @property
    def race(self) -> MixtureRace | None:
        """While the start is dragged, it is the last one recorded on the same data."""
        latest = self.recording.latest
        current = latest and latest.data is self.setup.data
        return latest if current and (self.recording.running or self.recording.result) else None

    @property
    def moment(self) -> tuple[float, dict[str, int]]:
        """It is worked out once a frame, though every figure asks for it."""
        race, frame = self.race, self.frame_at("frame", FRAMES)
        return self.kept(MixtureRace.moment, race, frame, self.against) if race else (0, {})

    def _mixture(self, key: str) -> Mixture | None:
        race, (_, states) = self.race, self.moment
        return race.tracks[key].mixture(states[key]) if race and key in states else None

    def show_source(self, source: str) -> None:
        """The Gaussian mixture joins the race for the sample with outliers."""
        if (source == "outliers") != (self.setup.source == "outliers"):
            others = tuple(key for key in self.estimators if key != "gaussian")
            self.estimators = (*others, "gaussian") if source == "outliers" else others
        self.setup.source, self.frame = source, None

    def _player(self) -> Player:
        setup, (now, _) = self.setup, self.moment
        caption = f"iteration {int(now):,}" if self.against == "iterations" else f"{number(now)} ms"
        ready = self.recording.result and setup.source != "spray"
        autoplay = f"{setup.source} {setup.seed}" if ready else ""
        return self.player(
            "frame", "race", FRAMES, caption, frames_per_second=36, stride=4, autoplay=autoplay
        )

    @property
    def _note(self) -> str:
        source = self.setup.source
        return SIMULATED if source in PRESETS else "The points are made up." * (source == "spray")

    @property
    def _legend(self) -> list[Span]:
        data = self.setup.data
        return [_UNSURE, TRUTH] if data and data.sample.truth else [_UNSURE]

    def _box(self, data: RaceData) -> Box:
        spraying = self.setup.source == "spray"
        return _SPRAY_BOX if spraying else self.kept(RaceData.box, data, self.setup.axes)

    @figure.of("setup.data")
    def cloud(self, data: RaceData) -> Figure:
        setup = self.setup
        points, axes, box = data.sample.points, setup.axes, self._box(data)
        radius, mixture = 2.2 if len(points) > 500 else 3.2, self._mixture(self.shown)
        layers = _fit_layers(thinned(points, MAX_DOTS), mixture, axes, radius, 2.6)
        if not len(points):
            layers.append(Label(np.zeros(2), "Drag here to spray a few lumps of points", "muted"))
        if len(aside := thinned(data.set_aside, MAX_DOTS)):
            layers.insert(0, Dots(aside[:, list(axes)], "muted", radius=2.2, alpha=0.5))
        layers += mass_marks(data.masses, axes, box)
        if truth := data.sample.truth:
            outlines = [law.ellipse(0.5, axes) for law in truth.components]
            layers.append(Lines(outlines, "ink", width=1.3, dash=(6, 4)))
        start = setup.start
        for k, place in enumerate(() if start is None else start[:, list(axes)]):
            label, move = f"Start of component {k + 1}", partial(setup.move_start, k)
            layers.append(Handle(f"start-{k}", place, label, move, colour=k, shape="diamond"))
        spraying = setup.source == "spray"
        plot = cloud_plot(
            "cloud",
            "The points, coloured by the component most responsible for each",
            box,
            layers,
            [data.names[axis] for axis in axes],
            f"{setup.source} {box}",
            same_units=setup.source != "table",
            on_drag=setup.spray if spraying else None,
            cursor="crosshair" if spraying else "",
        )
        title = f"The fit of {ESTIMATORS[self.shown]}" if mixture else "The points"
        legend = [*self._legend, Span("Ellipses hold 50 and 90 %. Diamonds mark the start.")]
        return run_figure(plot, title, legend, self._note, self._player(), titled=False)

    @figure
    def fits(self) -> Figure | None:
        """Every estimator's fit, side by side."""
        if (data := self.setup.data) is None or not self.estimators:
            return None
        box, axes = self._box(data), self.setup.axes
        aspect = aspect_to_fill(box) if self.setup.source == "table" else 1
        points, panels, captions = thinned(data.sample.points, _MAX_SMALL_DOTS), [], []

        def enlarge(key: str, _: object) -> None:
            self.focus = key

        for key in self.estimators:
            name, pick = ESTIMATORS[key], partial(enlarge, key)
            plot = Plot(
                f"small-{key}",
                f"The fit of {name}",
                box,
                _fit_layers(points, self._mixture(key), axes, 1.2, 1.6),
                camera=Camera(f"small-{key}", "", aspect, locked=True),
                on_click=pick,
                cursor="pointer",
            )
            panels.append(Panel(name, plot))
            short = name.removesuffix(" mixture")
            captions.append(Toggle(f"show-{key}", short, key == self.shown, pick, "button", name))
        return Tiles(
            panels,
            "Every estimator's fit",
            legend=[_UNSURE],
            note=self._note,
            player=self._player(),
            style="filmstrip",
            captions=captions,
            tile_style="multiple",
        )

    def _chart(
        self,
        id: str,
        title: str,
        values: Callable[[MixtureTrack], Floats],
        y: Axis,
        truth: float | None = None,
    ) -> Figure | None:
        """None if there is nothing to draw: an error needs the truth, and EM has no step size."""
        race, (_, states) = self.race, self.moment
        if not (race and states):
            return None
        wholes = {key: values(race.tracks[key]) for key in states}
        if (y_range := _range(np.concatenate([v[1:] for v in wholes.values()]), y, truth)) is None:
            return None
        span, legend, layers = race.span(self.against), [NAMES[key] for key in states], Marks()
        if truth is not None:
            layers.append(Lines([np.column_stack([span, [truth, truth]])], "ink", dash=(6, 4)))
            legend.append(TRUTH)
        for key, at in states.items():
            clock, width = race.clock(key, self.against), 2.6 if key == self.shown else 1.4
            layers.append(Series(clock[: at + 1], wholes[key][: at + 1], COLOURS[key], width))
        x = Axis("iteration" if self.against == "iterations" else "time, ms", "log")
        plot = line_chart(id, title, layers, x, y, x_range=span, y_range=y_range)
        return run_figure(plot, title, legend, self._note, self._player())

    @figure
    def log_likelihoods(self) -> Figure | None:
        title = "Mean log-likelihood"
        truth = self.race.data.true_log_likelihood if self.race else None
        return self._chart("log_likelihoods", title, lambda t: t.log_likelihoods, Axis(), truth)

    @figure
    def errors(self) -> Figure | None:
        return self._chart("errors", "Squared error, d²", lambda t: t.errors, Axis(scale="log"))

    @figure
    def step_sizes(self) -> Figure | None:
        return self._chart("step_sizes", "Step size, η", lambda t: t.step_sizes, Axis(scale="log"))

    @readout
    def standings(self) -> Block | None:
        race, rows = self.race, list[list[str | Span]]()
        for key, track in race.tracks.items() if race else ():
            at = self.moment[1][key]
            weights = Span("", shares=tuple(track.mixture(at).weights))
            ending = status(track.ending, at == len(track) - 1)
            rows.append([NAMES[key], weights, number(track.log_likelihoods[at], 4), ending])
        header = ["Estimator", "weights", "log-likelihood", "status"]
        return Table("standings", header, rows) if rows else None

    @readout
    def parameters(self) -> Block | None:
        """The numbers of the fit in the large figure."""
        if not (self.race and (mixture := self._mixture(self.shown))):
            return None
        track, at = self.race.tracks[self.shown], self.moment[1][self.shown]
        when = "at the end" if at == len(track) - 1 else f"at iteration {track.iterations[at]:,}"
        label = Text(f"The components of {ESTIMATORS[self.shown]} {when}: centre ± sd", "label")
        return Group("section", [label, results.components_table(mixture, self.race.data.names)])

    def _downloads(self) -> Menu:
        """They are of the run's end wherever the player stands, so none holds half a fit."""
        setup, race = self.setup, self.recording.result
        track = race.tracks.get(self.shown) if race else None
        source = setup.table.file.file.name if setup.source == "table" else setup.source

        def button(id: str, label: str, save: Callable[..., object]) -> Button:
            def press() -> object:
                return save(source, track.mixture(-1), race.data) if race and track else None

            return Button(id, label, press, enabled=track is not None)

        note = "There is no finished fit yet."
        if track:
            note = f"For {ESTIMATORS[self.shown]} at its end ({track.ending.name}), as CSV"
        buttons = [
            button("save-rows", "Each row's component", results.save_assignments),
            button("save-parameters", "Parameters", results.save_parameters),
        ]
        return Menu("download", "Download", [Text(note, "note"), *buttons])

    @readout
    def notes(self) -> Block:
        setup, track = self.setup, self.race.tracks.get(self.shown) if self.race else None
        notes = [
            *(setup.data.notes if setup.data else ()),
            *(() if self.estimators else [NO_ESTIMATORS]),
            *(track.events[:2] if track else ()),
            *(setup.table.unused() if setup.source == "table" else ()),
            _CREDIT,
        ]
        return Text(" ".join(notes), "note", "notes")

    @control
    def restore(self) -> Button:
        moved = self.setup.moved_start is not None
        return Button("restore", "Reset", self.setup.reset_start, enabled=moved)

    @property
    def _reads_tables(self) -> bool:
        return not self.page.is_published

    @property
    def _sources(self) -> dict[str, str]:
        """A link may have chosen a table where none can be read."""
        offered = self._reads_tables or self.setup.source == "table"
        return {name: key for name, key in SOURCES.items() if offered or key != "table"}

    @control
    def source(self) -> Block:
        return self.setup.control("source", partial(self.reset, "frame"), among=self._sources)

    def _actions(self) -> Blocks:
        setup = self.setup
        take = partial(self.show_source, "table")
        drop = setup.table.drop(min_columns=2, then=take) if self._reads_tables else None
        if setup.source == "spray":
            clear = Button("clear", "Clear", setup.clear_spray, enabled=bool(setup.points))
            return [drop, clear, self.restore(), self._downloads()]
        redraw = Button("redraw", "New draw", partial(setup.setter("seed"), setup.seed + 1))
        return [drop, redraw, self.restore(), self._downloads()]

    def quantities(self) -> Mapping[str, float | str | None]:
        """They are of the estimator in the large figure, at the player's frame."""
        race = self.race if self.recording.result else None
        track = race.tracks.get(self.shown) if race else None
        if track is None:
            return dict.fromkeys(("iteration", "log_likelihood"))
        at = self.moment[1][self.shown]
        return {
            "iteration": int(track.iterations[at]),
            "log_likelihood": float(track.log_likelihoods[at]),
        }

    def layout(self) -> Layout:
        setup, table, own = self.setup, self.setup.table, self.setup.source == "table"
        hint = "Drag the diamonds to move the start."
        if setup.source == "spray":
            hint = "Drag in the figure to spray points."
        controls = [
            choose("source", "Data", self._sources.items(), setup.source, self.show_source),
            *setup.model_controls(),
            estimators_menu(
                ESTIMATORS, self.estimators, self.setter("estimators"), self.control("against")
            ),
        ]
        # A table's error may come with ways to read it. Any other stands at the side, since a
        # banner would move the plot while points are being sprayed.
        error, cloud = setup.error or self.recording.error, self.cloud()
        figures = [
            table.trouble(error) if own else None,
            cloud or Group("row", []),
            Text(self._legend, "legend") if cloud else None,
            self.fits(),
            self._player(),
        ]
        upper, lower = [self.log_likelihoods()], [self.errors(), self.step_sizes()]
        if own:  # A table has no truth, and so no errors; its own toolbar needs that room.
            upper, lower = [*upper, *lower], []
            tables, switch = [self.standings(), self.parameters()], None
        else:  # Two rows of charts leave room for one table.
            tables = [self.parameters() if self.shows_components else self.standings()]
            switch = self.control("shows_components", style="button")
        report = [
            *tables,
            Text(_bic_verdict(setup.bic), id="bic") if setup.bic else None,
            Text(str(error), "alert", "refusal") if error and not own else None,
            Group("toolbar", [self.notes(), switch]),
        ]
        side = [
            Group("row", upper),
            Group("row", lower) if any(lower) else None,
            Group("section wide-names", report),
        ]
        return Layout(
            self.title,
            f"The estimators start alike and read the same stream. {hint}",
            controls,
            self._actions(),
            figures,
            side,
            drawer=table.drawer(*table.column_controls()) if own else (),
            style="broad",
        )

    def advance(self) -> None:
        if self.setup.source == "table":
            self.setup.table.store_proposal()
