"""Estimators race on the same stream of samples."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.runtime.fields import Integer, Maybe, Option, Subset
from raolab.viz.runtime.state import Shared
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import View, control, figure, readout
from raolab.viz.scene.blocks import Axis, Block, Group, Plot, Span, Table, Text
from raolab.viz.scene.chart import Series, along, line_chart, line_legend
from raolab.viz.scene.controls import Button, Player
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Dots, Label, Layer, Lines
from raolab.viz.scene.layout import Layout
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.elliptical import (
    NO_ESTIMATORS,
    SIMULATED,
    TRUTH,
    ellipses,
    estimators_menu,
    run_figure,
    span_of,
    state_at,
    status,
)
from raolab.viz.views.estimate.setup import COLOURS, START, Setup

_FRAMES, _WARM_FRAMES = 330, 45
_MAX_DOTS = 4000
_TRAIL = 14
_NAMES_EXPLAINED = "MGGD: generalised Gaussian. CIG: component-wise information gradient."
_LEGEND = (TRUTH, Span("Ellipses hold 50 and 90 %."))


@dataclass(frozen=True, eq=False)
class LawRace:
    """A recorded race, on a clock of samples or of milliseconds."""

    problem: Problem
    against: str
    tracks: dict[str, lab.Track]

    def clock(self, track: lab.Track) -> Floats:
        return np.asarray(track.seen if self.against == "samples" else 1000 * track.seconds, float)

    @cached_property
    def span(self) -> tuple[float, float]:
        first, last = span_of(map(self.clock, self.tracks.values()))
        if self.against == "time":
            return first, last
        warmed = (track.seen[1] for track in self.tracks.values() if track.warm_up)
        first = min(warmed, default=first)
        return first, max(self.problem.size, 2 * first)

    def moment(self, frame: int) -> tuple[dict[str, int], int, str]:
        """The index of each track's state, the number of samples seen, and the clock's caption."""
        warms = self.against == "samples" and any(track.warm_up for track in self.tracks.values())
        lead = _WARM_FRAMES if warms else 0
        now = float(np.geomspace(*self.span, _FRAMES - lead)[max(frame - lead, 0)])
        if self.against == "samples" and self.span[0] == 1:
            # Single samples are counted from none, so that the start is seen before its first step.
            now = round(float(np.geomspace(1, self.span[1] + 1, _FRAMES)[frame])) - 1
        states = {}
        for key, track in self.tracks.items():
            states[key] = state_at(self.clock(track), now)
            if frame == 0 or (frame < lead and track.warm_up):
                states[key] = frame * (track.warm_up + 1) // _WARM_FRAMES
        if self.against == "samples":
            return states, round(now), "warm start" if frame < lead else f"n = {round(now):,}"
        seen = max((int(self.tracks[key].seen[at]) for key, at in states.items()), default=0)
        return states, seen, f"{number(now)} ms"


def _record(
    problem: Problem, stepping: lab.StepSettings, estimators: tuple[str, ...], against: str
) -> Generator[LawRace | float | None, None, LawRace]:
    tracks: dict[str, lab.Track] = {}
    for key in estimators:
        tracks = {**tracks, key: (yield from lab.race(problem, key, stepping, against))}
        # Quick estimators show while slow ones run, unless that would only flicker.
        yield LawRace(problem, against, tracks) if len(estimators) > 3 else None
    return LawRace(problem, against, tracks)


def _name(key: str) -> Span:
    return Span(lab.ESTIMATORS[key], COLOURS[key], swatch="line")


class Race(View):
    name, tab, order = "estimate.race", "Race", 1
    title = "Can an estimate keep up with a stream?"
    lead = (
        "Each sample nudges the estimate once. Drag the start, slide the gain, or click to throw "
        "an outlier."
    )
    essentials = "cloud errors standings beta gain"

    setup = Shared(Setup)
    estimators = Subset({key: key for key in lab.ESTIMATORS}, ("online-full", "online-cig"))
    against = Option({"Samples seen": "samples", "Time": "time"}, label="Against")
    frame = Maybe(Integer(), undo=False)
    recording = Task[LawRace](
        "Estimating",
        _record,
        *("setup.problem", "stepping", "estimators", "against"),
        quiet=True,
        coalesce=True,
        public=True,
    )

    @property
    def stepping(self) -> lab.StepSettings:
        """A warm start would reach the truth at once, so a race has none unless it is asked for."""
        return self.setup.step_settings(usually_warm=False)

    @property
    def race(self) -> LawRace:
        """During a drag it is the last one recorded, which may be for an earlier problem."""
        latest = self.recording.latest
        if latest and latest.problem.dimension == self.setup.dimension:
            return latest
        return LawRace(self.setup.problem, self.against, {})

    @property
    def moment(self) -> tuple[dict[str, int], int, str]:
        """It is worked out once a frame, though every figure asks for it."""
        return self.kept(LawRace.moment, self.race, self.frame_at("frame", _FRAMES))

    def _player(self) -> Player:
        states, _, caption = self.moment
        autoplay = f"draw {self.setup.seed}" if states else ""
        return self.player(
            "frame", "race", _FRAMES, caption, frames_per_second=40, stride=4, autoplay=autoplay
        )

    def _figure(self, plot: Plot, title: str, *legend: Span, titled: bool = True) -> Figure:
        names = [*map(_name, self.race.tracks), *legend]
        return run_figure(plot, title, names, SIMULATED, self._player(), titled)

    @control
    def beta(self) -> Block:
        return self.setup.beta_slider()

    @control
    def gain(self) -> Block:
        return self.setup.gain_slider()

    @control
    def warm(self) -> Block:
        return self.setup.warm_start_box(usually_warm=False)

    @figure
    def cloud(self) -> Figure:
        problem, (states, seen, _) = self.setup.problem, self.moment
        axes = list(problem.axes)
        shown = problem.samples[: min(seen, _MAX_DOTS), axes]
        radius = 2.6 if len(shown) < 600 else 1.8
        layers: list[Layer] = [Dots(shown, "faint", radius=radius, alpha=0.6)]
        for hollow in (False, True):  # those that have arrived, and those still to come
            places = [(x, y) for at, x, y in problem.outliers if (at >= seen) == hollow]
            layers.append(Dots(np.reshape(places, (-1, 2)), "alert", radius=4.5, hollow=hollow))
        for key, at in states.items():
            track = self.race.tracks[key]
            past = np.unique(np.geomspace(1, len(track.seen), _TRAIL).astype(int))
            trail = [track.law(int(k)).ellipse(0.5, problem.axes) for k in past[past < at]]
            layers += [
                Lines(trail, COLOURS[key], alpha=0.22),
                Lines([track.estimates.loc[: at + 1, axes]], COLOURS[key], width=2, alpha=0.8),
                *ellipses(track.law(at), problem.axes, COLOURS[key], 2.6),
                Dots(track.estimates.loc[[at]][:, axes], COLOURS[key], radius=4),
            ]
        description = (
            "Samples, with the ellipses that hold 50 and 90 % of the truth and of each estimate"
        )
        plot = self.setup.cloud(description, layers, partial(self.setup.throw, seen))
        outliers = [Span("an outlier", "alert", swatch="dot")] if problem.outliers else []
        title = "The samples and the estimates"
        return self._figure(plot, title, *outliers, START, *_LEGEND, titled=False)

    def _chart(
        self,
        id: str,
        description: str,
        values: Callable[[lab.Track], Floats],
        y: Axis,
        y_range: tuple[float, float],
        guides: list[Layer],
    ) -> Plot:
        """A value of each estimate, up to the present moment."""
        race, ends = self.race, {key: at + 1 for key, at in self.moment[0].items()}
        series = [
            Series(race.clock(track)[: ends[key]], values(track)[: ends[key]], COLOURS[key], 2)
            for key, track in race.tracks.items()
        ]
        x = Axis("samples seen, n" if race.against == "samples" else "time, ms", "log")
        return line_chart(
            id, description, [*guides, *series], x, y, x_range=race.span, y_range=y_range
        )

    @figure
    def errors(self) -> Figure:
        problem, race = self.setup.problem, self.race
        level, ends = float(lab.cramer_rao(problem, problem.size)), np.array(race.span)
        name = f"Cramér–Rao: least mean d² at n = {problem.size:,}"
        guides: list[Layer] = [
            Lines([np.column_stack([ends, [level, level]])], "faint"),
            Label(np.array([ends[0], level]), name, offset=(6, -8), align="left"),
        ]
        if race.against == "samples":
            bound = np.column_stack([ends, lab.cramer_rao(problem, ends)])
            guides += [
                Lines([bound], "ink", dash=(6, 4)),
                Label(bound[0], f"{problem.unknowns}/n", "ink", offset=(8, 16), align="left"),
            ]
        for key, track in race.tracks.items():
            if track.ending.failed and self.moment[0][key] == len(track.seen) - 1:
                x, y = max(race.clock(track)[-1], 1.1 * ends[0]), track.errors[-1].clip(level, 1)
                words = f"× {track.ending.name}"
                guides.append(Label(np.array([x, y]), words, COLOURS[key], align="left", bold=True))
        worst = max((track.errors[1:].max(initial=0) for track in race.tracks.values()), default=0)
        y_range, log = (level / 8, float(np.clip(2 * worst, 1, 1e4))), Axis(scale="log")
        plot = self._chart(
            "errors", "Each estimate's error", lambda track: track.errors, log, y_range, guides
        )
        return self._figure(plot, "Squared error, d² (Fisher metric)")

    @figure
    def shapes(self) -> Figure:
        beta = self.setup.problem.beta
        truth = Lines([np.column_stack([self.race.span, [beta, beta]])], "ink", dash=(6, 4))
        description, y_range = "Each estimate of β", (0, 2.5 * beta)
        plot = self._chart(
            "betas", description, lambda track: track.estimates.beta, Axis(), y_range, [truth]
        )
        known = "" if self.setup.unknown == "all" else " (known)"
        return self._figure(plot, f"Shape, β{known}", TRUTH)

    @figure
    def tails(self) -> Figure:
        true, normal = self.setup.problem.radial_density()
        description, peak = (
            "The true density against the distance from the centre",
            true[:, 1].max(),
        )
        series = [along(normal, "faint"), along(true, "ink", 2)]
        axes = Axis("distance from the centre"), Axis(scale="log")
        plot = line_chart(
            "tails",
            description,
            series,
            *axes,
            x_range=(0, true[-1, 0]),
            y_range=(1e-6 * peak, 3 * peak),
        )
        legend = line_legend(("the truth", "ink"), ("a Gaussian", "faint"))
        return Figure(plot, "Tails, beside a Gaussian's in grey", legend=legend, hidden=("legend",))

    @readout
    def standings(self) -> Block:
        rows, trouble = list[list[str | Span]](), ""
        for key, at in self.moment[0].items():
            track = self.race.tracks[key]
            ended = at == len(track.seen) - 1
            error, beta = number(track.errors[at], 2), number(track.estimates.beta[at])
            rows.append([_name(key), error, beta, status(track.ending, ended)])
            if ended and track.ending.failed:
                trouble = trouble or f"{lab.ESTIMATORS[key]}: {track.ending.advice}"
        note = _NAMES_EXPLAINED
        if outliers := self.setup.problem.outliers:
            note = (
                f"{count(len(outliers), 'outlier')}, from sample {min(outliers)[0] + 1:,} on. "
                "Zoom out to see the far ones."
            )
        blocks = [
            Table("standings", ["Estimator", "d²", "β", "status"], rows) if rows else None,
            Text(trouble, "alert") if trouble else None,
            Text(note if self.estimators else NO_ESTIMATORS, "note"),
        ]
        return Group("section wide-names", blocks)

    def quantities(self) -> Mapping[str, float | str | None]:
        problem, (states, seen, _) = self.setup.problem, self.moment
        race, first = self.recording.result, next(iter(self.estimators), "")
        track = race.tracks.get(first) if race else None
        theory = self.kept(lab.theory, problem, "online-cig")
        return {
            "beta": problem.beta,
            "gain": self.stepping.gain,
            "seen": seen if race else None,
            "error": float(track.errors[states[first]]) if track else None,
            "eigenvalue": theory.eigenvalue if theory else None,
            "threshold": theory.threshold if theory else None,
        }

    def layout(self) -> Layout:
        setup = self.setup
        menu = estimators_menu(
            lab.ESTIMATORS, self.estimators, self.setter("estimators"), self.control("against")
        )
        steps = setup.step_menu(None, usually_warm=False)
        throw = Button(
            "throw",
            "Throw outliers",
            partial(setup.throw, self.moment[1], setup.problem.far_places()),
            hint="Or click in the figure to throw one there",
        )
        return self.arrange(
            [*setup.problem_controls(), menu, self.gain(), steps],
            [throw, setup.redraw_button(), setup.reset_button()],
            [self.cloud(), Text(_LEGEND, "legend"), self._player()],
            [self.errors(), Group("row short", [self.shapes(), self.tails()]), self.standings()],
            style="broad",
        )
