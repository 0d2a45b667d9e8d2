"""The race: its controls, charts and standings."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from raolab.core.experiments import mixtures as lab
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Button, Picks, choice, selector
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.layers import Layer, Lines
from raolab.viz.figure.layout import Content, titled
from raolab.viz.figure.memory import (
    Fields,
    attribute,
    one_of,
    parameters,
    some_of,
)
from raolab.viz.figure.numbers import number
from raolab.viz.figure.playback import Playhead
from raolab.viz.figure.scene import Axis, Block, Blocks, Group, Span, Table, Text
from raolab.viz.pages.mixtures.clouds import SURE, Clouds
from raolab.viz.pages.mixtures.heat import COLOURS, ENTRANTS, FRAMES, Heat
from raolab.viz.pages.mixtures.problem import Problem

_FIVE = ("em", "sg", "cig-ds", "cig-ob", "cig-as")


class RaceView(State):
    against = selector("Against", {"Iterations": "iterations", "Time": "time"})

    def __init__(self) -> None:
        super().__init__()
        self.problem = Problem()
        self.methods: tuple[str, ...] = _FIVE
        self.focus = "cig-ds"
        self.playhead = Playhead("race")
        self._job: Job[Heat] = Job("Racing")
        self.problem.param.watch(self._take_new_data, "source")

    def _take_new_data(self, _event: object) -> None:
        self.playhead.seek(None)
        others = tuple(method for method in self.methods if method != "gaussian")
        self.methods = (*others, "gaussian") if self.problem.source == "outliers" else others

    def memory(self) -> Sequence[Fields]:
        first, *later = self.problem.memory()
        own = {
            "methods": attribute(self, "methods", some_of(ENTRANTS)),
            "focus": attribute(self, "focus", one_of(ENTRANTS)),
            "frame": self.playhead.field,
        }
        return [{**first, **parameters(self), **own}, *later]

    def advance(self) -> None:
        self.problem.advance()
        if (start := self.problem.start) is None:
            self._job.clear()
            return
        methods, seed = self.methods, self.problem.seed
        in_turn = sorted(methods, key=lambda method: method != self.focus)

        def record(run: Run[Heat]) -> Heat:
            tracks: dict[str, lab.Track] = {}
            for method in in_turn:
                tracks[method] = lab.record(
                    start.data.sample, start.centres, start.family, method, seed
                )
                run.report(
                    len(tracks) / len(methods),
                    Heat(start, {key: tracks[key] for key in methods if key in tracks}),
                )
            return Heat(start, {key: tracks[key] for key in methods})

        self._job.want((start, methods, seed), record)

    def content(self) -> Content:
        problem, heat = self.problem, self._job.latest
        if heat and problem.start and heat.start.data is not problem.start.data:
            heat = None
        now, states = heat.moment(self.playhead.at(FRAMES), self.against) if heat else (0, {})
        caption = f"iteration {int(now):,}" if self.against == "iterations" else f"{number(now)} ms"
        finished = heat and not self._job.running and problem.source != "spray"
        player = self.playhead.player(
            FRAMES,
            caption,
            frames_per_second=36,
            stride=4,
            autoplay=f"{problem.source} {problem.seed}" if finished else "",
        )
        lead = (
            "Drag in the figure to spray points."
            if problem.source == "spray"
            else "Drag the diamonds to move the start."
        )
        return Content(
            "Who finds the lumps first?",
            f"The estimators start alike and read the same stream. {lead}",
            self._controls(),
            self._actions(),
            [
                problem.table.trouble(problem.error or self._job.error)
                if problem.source == "table"
                else None,
                *self._clouds(heat, states),
                player,
            ],
            [
                *(self._charts(heat, states) if heat and states else [Group("row", [])] * 2),
                self._standings(heat, states),
            ],
            drawer=[
                Text(problem.table.reading.source.name, "heading"),
                *problem.table.controls(),
                *problem.table.axis_choices(),
            ]
            if problem.source == "table"
            else (),
            broad=True,
        )

    def _controls(self) -> Blocks:
        problem, keys = self.problem, list(ENTRANTS)
        picked = [keys.index(method) for method in self.methods]
        race = Picks(
            "methods",
            "Race",
            list(ENTRANTS.values()),
            picked,
            lambda ats: setattr(self, "methods", tuple(keys[at] for at in ats)),
        )
        return [
            *(choice(problem.param[name]) for name in ("source", "family", "components")),
            race,
            choice(self.param.against),
        ]

    def _actions(self) -> Blocks:
        problem = self.problem
        drop = problem.table.drop(partial(setattr, problem, "source", "table"))
        restore = Button("restore", "Reset start", problem.restore_start, enabled=problem.moved)
        if problem.source == "spray":
            return [
                drop,
                problem.sprayed.buttons()[0],
                Button("clear", "Clear", problem.clear_spray),
            ]
        return [
            drop,
            Button("redraw", "New draw", lambda: setattr(problem, "seed", problem.seed + 1)),
            restore,
        ]

    def _clouds(self, heat: Heat | None, states: Mapping[str, int]) -> Blocks:
        if self.problem.data is None:
            return [Group("row", []), None, None]
        clouds = Clouds(self.problem, self.problem.data)
        mixtures = {
            method: heat.tracks[method].mixture(at) for method, at in states.items() if heat
        }
        focus = self.focus if self.focus in self.methods else next(iter(self.methods), "")

        def choose(method: str, _: object) -> None:
            self.focus = method

        small = [
            clouds.small(method, mixtures.get(method), method == focus, partial(choose, method))
            for method in self.methods
        ]
        legend = [Span(f"under {100 * SURE:.0f} % sure of its component", swatch="ring")]
        if self.problem.data.sample.truth:
            legend.append(Span("the truth", "ink", swatch="dashes"))
        return [
            clouds.large(mixtures.get(focus)),
            Text(legend, "legend"),
            Group("filmstrip", small),
        ]

    def _charts(self, heat: Heat, states: Mapping[str, int]) -> Blocks:
        x = Axis("iteration" if self.against == "iterations" else "time, ms", "log")

        def chart(field: str, title: str, y: Axis) -> Block | None:
            wholes = {method: getattr(heat.tracks[method], field) for method in states}
            values = np.concatenate([whole[1:] for whole in wholes.values()])
            values = values[np.isfinite(values) & ((values > 0) | (y.scale != "log"))]
            if not len(values):
                return None  # an error needs the truth, and EM has no step size
            low, high = np.quantile(values, 0 if y.scale == "log" else 0.04), values.max()
            under: list[Layer] = []
            if field == "log_likelihoods" and (truth := heat.start.data.true_log_likelihood):
                level = np.column_stack([heat.spans[self.against], [truth, truth]])
                under, high = [Lines([level], "ink", dash=(6, 4))], max(high, truth)
            margin = 0.08 * (high - low) + 1e-6
            y_range = (
                (low / 1.5, min(high, 1e3 * max(low, 1)) * 1.5)
                if y.scale == "log"
                else (low - margin, high + margin)
            )
            series = [
                Series(
                    heat.clock(method, self.against)[: at + 1],
                    wholes[method][: at + 1],
                    COLOURS[method],
                    2.6 if method == self.focus else 1.4,
                )
                for method, at in states.items()
            ]
            return titled(
                title,
                line_chart(
                    field,
                    title,
                    series,
                    x,
                    y,
                    x_range=heat.spans[self.against],
                    y_range=y_range,
                    under=under,
                ),
            )

        lower = [
            chart("errors", "Error against the truth, d²", Axis(scale="log")),
            chart("step_sizes", "Step size, η", Axis(scale="log")),
        ]
        return [chart("log_likelihoods", "Mean log-likelihood", Axis()), Group("row", lower)]

    def _standings(self, heat: Heat | None, states: Mapping[str, int]) -> Block:
        problem, rows = self.problem, list[list[str | Span]]()
        notes = list(problem.data.notes) if problem.data else []
        for method, at in states.items():
            assert heat
            track = heat.tracks[method]
            ended = at == len(track.iterations) - 1
            rows.append(
                [
                    Span(ENTRANTS[method], COLOURS[method], swatch="line"),
                    Span("", shares=tuple(track.mixture(at).weights)),
                    number(track.log_likelihoods[at], 4),
                    Span(track.ending.name if ended else "", bold=track.ending.failed),
                ]
            )
            if method == self.focus:
                notes += list(track.events)[:2]
        if problem.source == "table":
            notes += problem.table.unused()
        verdict = None
        if problem.start and (bic := problem.start.bic):
            best, *others = sorted(bic, key=bic.__getitem__)
            lead = f", {bic[others[0]] - bic[best]:,.0f} ahead of K = {others[0]}" if others else ""
            verdict = Text(f"BIC chooses K = {best}{lead}.", id="bic")
        notes.append("The five ideas are Zhou's (2021); the precise step rules are our reading.")
        error = None if problem.source == "table" else problem.error or self._job.error
        return Group(
            "section wide-names",
            [
                Table("standings", ["", "weights", "log-likelihood", "ending"], rows)
                if rows
                else None,
                verdict,
                Text(str(error), "alert", "refusal") if error else None,
                Group(
                    "toolbar",
                    [
                        Text(" ".join(notes), "note", "notes"),
                        problem.progress() or self._job.progress(quiet=True),
                    ],
                ),
            ],
        )
