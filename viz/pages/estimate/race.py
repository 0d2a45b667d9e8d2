"""Estimators race on the same stream of samples."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.experiments import lab
from raolab.viz.elliptical.parts import cloud_plot, ellipses
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Button, Picks, choice, selector
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.layers import Dots, Label, Layer, Lines
from raolab.viz.figure.layout import Content, titled
from raolab.viz.figure.memory import (
    Fields,
    attribute,
    some_of,
)
from raolab.viz.figure.numbers import count, number
from raolab.viz.figure.playback import Playhead
from raolab.viz.figure.scene import Axis, Block, Blocks, Group, Span, Table, Text, Viewport
from raolab.viz.pages.estimate.recording import FRAMES, Recording
from raolab.viz.pages.estimate.setup import COLOURS, Setup, View

_MOST_DOTS = 4000
_TRAIL = 14
_MOST_OUTLIERS = 200


class RaceView(View):
    against = selector("Against", {"Samples seen": "samples", "Time": "time"})

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.estimators: tuple[str, ...] = ("online-full", "online-cig")
        self.playhead = Playhead("race")
        self._job: Job[Recording] = Job("Estimating", finishes_first=True)
        self._seen = 0

    def memory(self) -> Sequence[Fields]:
        return [
            {
                **super().memory()[0],
                "estimators": attribute(self, "estimators", some_of(lab.ESTIMATORS)),
            }
        ]

    def advance(self) -> None:
        problem, stepping, keys, against = (
            self.setup.problem,
            self.setup.stepping,
            self.estimators,
            self.against,
        )

        def record(run: Run[Recording]) -> Recording:
            tracks: dict[str, lab.Track] = {}
            for key in keys:
                tracks = {**tracks, key: lab.race(problem, key, stepping, against)}
                # Quick estimators show while slow ones run, unless that would only flicker.
                run.report(None, Recording(problem, against, tracks) if len(keys) > 3 else None)
            return Recording(problem, against, tracks)

        self._job.want((problem, stepping, keys, against), record)

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        setup, problem, recording = self.setup, self.setup.problem, self._job.latest
        if recording is None or recording.problem.dimension != problem.dimension:
            recording = Recording(problem, self.against, {})
        now, states, warming = recording.moment(self.playhead.at(FRAMES))
        if recording.against == "samples":
            self._seen, caption = round(now), "warm start" if warming else f"n = {round(now):,}"
        else:
            seen = [recording.tracks[key].seen[at] for key, at in states.items()]
            self._seen, caption = int(max(seen, default=0)), f"{number(1000 * now)} ms"
        names = list(lab.ESTIMATORS)
        picks = Picks(
            "estimators",
            "Race",
            list(lab.ESTIMATORS.values()),
            [names.index(key) for key in self.estimators],
            lambda ats: setattr(self, "estimators", tuple(names[at] for at in ats)),
        )
        throw = Button(
            "throw", "Throw outliers", self._throw, hint="Or click in the figure to throw one there"
        )
        autoplay = f"draw {setup.seed}" if recording.tracks else ""
        player = self.playhead.player(
            FRAMES, caption, frames_per_second=40, stride=4, autoplay=autoplay
        )
        return Content(
            "Can an estimate keep up with a stream?",
            "Each sample nudges the estimate once. Drag the truth or the start, or click to "
            "throw an outlier.",
            [
                *setup.problem_controls(),
                picks,
                choice(self.param.against),
                setup.step_menu(),
            ],
            [throw, setup.redraw_button(), *setup.edit_buttons()],
            [self._cloud(recording, states), player],
            [*self._charts(recording, states), self._standings(recording, states)],
            broad=True,
        )

    def _add_outliers(self, places: Floats) -> None:
        edits, size = self.setup.edits, self.setup.problem.size
        # At the end of the stream there would be no time left to see what they do.
        first = self._seen if self._seen < 0.9 * size else size // 20
        taken = {at for at, _, _ in edits.now.outliers}
        free = (at for at in range(first, size) if at not in taken)
        thrown = tuple((at, float(x), float(y)) for (x, y), at in zip(places, free, strict=False))
        edits.record(replace(edits.now, outliers=(edits.now.outliers + thrown)[-_MOST_OUTLIERS:]))

    def _throw(self) -> None:
        truth = self.setup.problem.truth
        away = np.subtract(truth.side, truth.centre) * np.array([[6], [10], [30], [100], [1000]])
        self._add_outliers(truth.centre + away)

    def _cloud(self, recording: Recording, states: Mapping[str, int]) -> Block:
        setup, problem = self.setup, self.setup.problem
        axes = list(problem.axes)
        shown = problem.samples[: min(self._seen, _MOST_DOTS), axes]
        layers: list[Layer] = [
            Dots(shown, "faint", radius=2.6 if len(shown) < 600 else 1.8, alpha=0.6),
            Lines([problem.start_law.ellipse(0.5, problem.axes)], "muted", dash=(2, 3)),
        ]
        for hollow in (False, True):  # those that have arrived, and those still to come
            places = [(x, y) for at, x, y in problem.outliers if (at >= self._seen) == hollow]
            layers.append(Dots(np.reshape(places, (-1, 2)), "alert", radius=4.5, hollow=hollow))
        for key, at in states.items():
            track = recording.tracks[key]
            past = np.unique(np.geomspace(1, len(track.seen), _TRAIL).astype(int))
            trail = [track.law(int(k)).ellipse(0.5, problem.axes) for k in past[past < at]]
            layers += [
                Lines(trail, COLOURS[key], alpha=0.22),
                Lines([track.locs[: at + 1, axes]], COLOURS[key], alpha=0.7),
                *ellipses(track.law(at), problem.axes, COLOURS[key], 2.6),
                Dots(track.locs[[at]][:, axes], COLOURS[key], radius=4),
            ]
        layers += [*ellipses(problem.true_law, problem.axes, "ink", 1.6, (6, 4)), *setup.handles()]
        description = (
            "Samples, with the ellipses that hold 50 and 90 % of the truth and of each estimate"
        )
        return cloud_plot(
            "cloud",
            description,
            setup.frame(),
            layers,
            setup.axis_names,
            "cloud",
            on_click=lambda place: self._add_outliers(place[None]),
        )

    def _charts(self, recording: Recording, states: Mapping[str, int]) -> Blocks:
        problem, span, by_samples = (
            self.setup.problem,
            recording.span,
            recording.against == "samples",
        )
        unit = 1 if by_samples else 1000
        x, x_range = (
            Axis("samples seen, n" if by_samples else "time, ms", "log"),
            (unit * span[0], unit * span[1]),
        )

        def so_far(field: str) -> list[Series]:
            return [
                Series(
                    unit * recording.clock(track)[: states[key] + 1],
                    getattr(track, field)[: states[key] + 1],
                    COLOURS[key],
                    2,
                )
                for key, track in recording.tracks.items()
            ]

        level, ends = float(lab.cramer_rao(problem, problem.size)), np.array(x_range)
        guides: list[Layer] = [
            Lines([np.column_stack([ends, [level, level]])], "faint"),
            Label(
                np.array([ends[0], level]),
                f"Cramér–Rao level for n = {problem.size:,}",
                offset=(6, -8),
                align="left",
            ),
        ]
        if by_samples:
            bound = np.column_stack([ends, lab.cramer_rao(problem, ends)])
            guides += [
                Lines([bound], "ink", dash=(6, 4)),
                Label(bound[0], f"{problem.unknowns}/n", "ink", offset=(8, 16), align="left"),
            ]
        for key, track in recording.tracks.items():
            if track.ending.failed and states[key] == len(track.seen) - 1:
                where = (
                    max(unit * recording.clock(track)[-1], 1.1 * ends[0]),
                    np.clip(track.errors[-1], level, 1),
                )
                guides.append(
                    Label(
                        np.array(where),
                        f"× {track.ending.name}",
                        COLOURS[key],
                        align="left",
                        bold=True,
                    )
                )
        worst = max(
            (track.errors[1:].max(initial=0) for track in recording.tracks.values()), default=0
        )
        errors = line_chart(
            "errors",
            "Each estimate's error",
            so_far("errors"),
            x,
            Axis(scale="log"),
            x_range=x_range,
            y_range=(level / 8, float(np.clip(2 * worst, 1, 1e4))),
            under=guides,
        )
        truth = Lines([np.column_stack([ends, [problem.beta] * 2])], "ink", dash=(6, 4))
        betas = line_chart(
            "betas",
            "Each estimate of β",
            so_far("betas"),
            x,
            Axis(),
            x_range=x_range,
            y_range=(0, 2.5 * problem.beta),
            under=[truth],
        )
        true_tail, normal_tail = problem.radial_density()
        tails = [
            Series(normal_tail[:, 0], normal_tail[:, 1], "faint"),
            Series(true_tail[:, 0], true_tail[:, 1], "ink", 2),
        ]
        tail = line_chart(
            "tails",
            "The true density against the distance from the centre",
            tails,
            Axis("distance from the centre"),
            Axis(scale="log"),
            x_range=(0, true_tail[-1, 0]),
            y_range=(1e-6 * true_tail[:, 1].max(), 3 * true_tail[:, 1].max()),
        )
        return [
            titled("Squared error, d²", errors),
            Group(
                "row short",
                [
                    titled("Shape, β" if problem.unknown == "all" else "Shape, β (known)", betas),
                    titled("Tails, beside a Gaussian's in grey", tail),
                ],
            ),
        ]

    def _outlier_note(self) -> str:
        numbers = sorted(at + 1 for at, _, _ in self.setup.problem.outliers)
        if not numbers:
            return ""
        return (
            f"{count(len(numbers), 'outlier')}, from sample {numbers[0]:,} on. Zoom out to see "
            "the far ones."
        )

    def _standings(self, recording: Recording, states: Mapping[str, int]) -> Block:
        rows: list[list[str | Span]] = []
        advice = self._outlier_note()
        for key, at in states.items():
            track = recording.tracks[key]
            ended = at == len(track.seen) - 1
            status = Span(track.ending.name if ended else "", bold=track.ending.failed)
            name = Span(lab.ESTIMATORS[key], COLOURS[key], swatch="line")
            rows.append([name, number(track.errors[at], 2), number(track.betas[at]), status])
            if ended and track.ending.failed:
                advice = f"{track.ending.name.capitalize()}: {track.ending.advice}"
        if error := self._job.error:
            advice = str(error)
        table = Table("standings", ["", "d²", "β", "ending"], rows)
        return Group(
            "section wide-names",
            [table, Text(advice, "alert") if advice else None, self._job.progress(quiet=True)],
        )
