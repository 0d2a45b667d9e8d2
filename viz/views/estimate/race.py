"""Estimators race on the same stream of samples."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.memory import Fields, attribute, some_of
from raolab.viz.figure.playback import Playhead
from raolab.viz.scene.blocks import Block, Group, Span, Table, Text, Viewport
from raolab.viz.scene.controls import Button, choice, selector
from raolab.viz.scene.layers import Dots, Layer, Lines
from raolab.viz.scene.layout import Content
from raolab.viz.scene.numbers import count, number
from raolab.viz.views.common.elliptical.parts import ellipses
from raolab.viz.views.common.elliptical.racing import NO_ENTRANTS, entrants_menu, status
from raolab.viz.views.estimate.cloud import cloud
from raolab.viz.views.estimate.race_charts import charts
from raolab.viz.views.estimate.recording import FRAMES, Recording
from raolab.viz.views.estimate.setup import COLOURS, Setup
from raolab.viz.views.estimate.view import View

_MOST_DOTS = 4000
_TRAIL = 14
_NAMES_EXPLAINED = "MGGD: generalised Gaussian. CIG: component-wise information gradient."
_LEGEND = (Span("the truth", "ink", swatch="dashes"), "Ellipses hold 50 and 90 %.")


class RaceView(View):
    against = selector("Against", {"Samples seen": "samples", "Time": "time"})

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self.estimators: tuple[str, ...] = ("online-full", "online-cig")
        self.playhead = Playhead("race")
        self._job: Job[Recording] = Job("Estimating", finishes_first=True)

    def fields(self) -> Fields:
        estimators = attribute(self, "estimators", some_of(lab.ESTIMATORS))
        return {"frame": self.playhead.field, "estimators": estimators}

    def advance(self) -> None:
        problem, stepping = self.setup.problem, self.setup.stepping
        keys, against = self.estimators, self.against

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
            seen, caption = round(now), "warm start" if warming else f"n = {round(now):,}"
        else:
            seen = max(
                (int(recording.tracks[key].seen[at]) for key, at in states.items()), default=0
            )
            caption = f"{number(now)} ms"
        entrants = entrants_menu(
            lab.ESTIMATORS, self.estimators, partial(setattr, self, "estimators")
        )
        throw = Button(
            "throw",
            "Throw outliers",
            partial(self._throw, seen, problem.far_places()),
            hint="Or click in the figure to throw one there",
        )
        autoplay = f"draw {setup.seed}" if recording.tracks else ""
        player = self.playhead.player(
            FRAMES, caption, frames_per_second=40, stride=4, autoplay=autoplay
        )
        return Content(
            "Can an estimate keep up with a stream?",
            "Each sample nudges the estimate once. Drag the truth or the start, or click to "
            "throw an outlier.",
            [*setup.problem_controls(), entrants, choice(self.param.against), setup.step_menu()],
            [throw, setup.redraw_button(), *setup.edit_buttons()],
            [self._cloud(recording, states, seen), Text(_LEGEND, "legend"), player],
            [*charts(problem, recording, states), self._standings(recording, states)],
            layout="broad",
        )

    def _throw(self, seen: int, places: Floats) -> None:
        edits = self.setup.edits
        edits.record(edits.now.thrown(places.reshape(-1, 2), seen))

    def _cloud(self, recording: Recording, states: Mapping[str, int], seen: int) -> Block:
        problem = self.setup.problem
        axes = list(problem.axes)
        shown = problem.samples[: min(seen, _MOST_DOTS), axes]
        layers: list[Layer] = [
            Dots(shown, "faint", radius=2.6 if len(shown) < 600 else 1.8, alpha=0.6)
        ]
        for hollow in (False, True):  # those that have arrived, and those still to come
            places = [(x, y) for at, x, y in problem.outliers if (at >= seen) == hollow]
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
        description = (
            "Samples, with the ellipses that hold 50 and 90 % of the truth and of each estimate"
        )
        return cloud(self.setup, description, layers, partial(self._throw, seen))

    def _note(self) -> str:
        if not self.estimators:
            return NO_ENTRANTS
        numbers = sorted(at + 1 for at, _, _ in self.setup.problem.outliers)
        if not numbers:
            return _NAMES_EXPLAINED
        return (
            f"{count(len(numbers), 'outlier')}, from sample {numbers[0]:,} on. Zoom out to see "
            "the far ones."
        )

    def _standings(self, recording: Recording, states: Mapping[str, int]) -> Block:
        rows: list[list[str | Span]] = []
        trouble = str(self._job.error or "")
        for key, at in states.items():
            track = recording.tracks[key]
            ended = at == len(track.seen) - 1
            name = Span(lab.ESTIMATORS[key], COLOURS[key], swatch="line")
            error, beta = number(track.errors[at], 2), number(track.betas[at])
            rows.append([name, error, beta, status(track.ending, ended)])
            if ended and track.ending.failed:
                trouble = trouble or f"{name.text}: {track.ending.advice}"
        blocks = [
            Table("standings", ["Estimator", "d²", "β", "status"], rows) if rows else None,
            Text(trouble, "alert") if trouble else None,
            Text(self._note(), "note"),
            self._job.progress(quiet=True),
        ]
        return Group("section wide-names", blocks)
