"""Estimators of a mixture race from the same start."""

from collections.abc import Mapping, Sequence
from functools import partial

from raolab.core.simulations import mixture_race as lab
from raolab.core.steps import finish, part
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.jobs import Job, Run
from raolab.viz.figure.memory import Fields, attribute, one_of, parameters, some_of
from raolab.viz.figure.playback import Playhead
from raolab.viz.scene.blocks import Block, Blocks, Group, Span, Table, Text
from raolab.viz.scene.controls import Button, choice, selector
from raolab.viz.scene.layout import Content
from raolab.viz.scene.numbers import number
from raolab.viz.views.common.elliptical.racing import NO_ENTRANTS, entrants_menu, status
from raolab.viz.views.mixtures.charts import charts
from raolab.viz.views.mixtures.clouds import SURE, Clouds
from raolab.viz.views.mixtures.problem import Problem
from raolab.viz.views.mixtures.recording import COLOURS, ENTRANTS, FRAMES, Recording

_FIVE = ("em", "sg", "cig-ds", "cig-ob", "cig-as")
# A smaller difference in BIC is no evidence either way.
_LEAST_BIC_GAP = 2
_CREDIT = (
    "EM-FP is EM with fixed-point steps, and SG the plain stochastic gradient. "
    "The information gradient, CIG, takes decreasing (DS), backtracking (OB) or adaptive (AS) "
    "steps. The five ideas are Zhou's (2021); the precise rules are our reading."
)


class RaceView(State):
    against = selector("Against", {"Iterations": "iterations", "Time": "time"})

    def __init__(self) -> None:
        super().__init__()
        self.problem = Problem()
        self.methods: tuple[str, ...] = _FIVE
        self.focus = "cig-ds"
        self.playhead = Playhead("race")
        self._job: Job[Recording] = Job("Racing")
        self.problem.param.watch(self._take_new_data, "source")

    @property
    def shown(self) -> str:
        """The estimator in the large figure."""
        return self.focus if self.focus in self.methods else next(iter(self.methods), "")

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

        def record(run: Run[Recording]) -> Recording:
            tracks: dict[str, lab.MixtureTrack] = {}
            for method in in_turn:
                steps = lab.record(start.data.sample, start.centres, start.family, method, seed)
                tracks[method] = finish(part(steps, len(tracks), len(methods)), run.report)
                so_far = Recording(start, {key: tracks[key] for key in methods if key in tracks})
                run.report(len(tracks) / len(methods), so_far)
            return Recording(start, {key: tracks[key] for key in methods})

        self._job.want((start, methods, seed), record)

    def content(self) -> Content:
        problem, recording = self.problem, self._job.latest
        if recording and problem.start and recording.start.data is not problem.start.data:
            recording = None
        now, states = (
            recording.moment(self.playhead.at(FRAMES), self.against) if recording else (0, {})
        )
        caption = f"iteration {int(now):,}" if self.against == "iterations" else f"{number(now)} ms"
        finished = recording and not self._job.running and problem.source != "spray"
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
        table, own = problem.table, problem.source == "table"
        # A table's trouble may come with choices of how to read it.
        trouble = table.trouble(problem.error or self._job.error) if own else None
        drawer = [
            Text(table.reading.source.name, "heading"),
            *table.controls(),
            *table.axis_choices(),
        ]
        side: Blocks = [Group("row", []), None]
        if recording and states:
            side = charts(recording, states, self.against, self.shown)
        return Content(
            "Who finds the lumps first?",
            f"The estimators start alike and read the same stream. {lead}",
            self._controls(),
            self._actions(),
            [trouble, *self._clouds(recording, states), player],
            [*side, self._standings(recording, states)],
            drawer=drawer if own else (),
            layout="broad",
        )

    def _controls(self) -> Blocks:
        problem = self.problem
        race = entrants_menu(ENTRANTS, self.methods, partial(setattr, self, "methods"))
        return [
            *(choice(problem.param[name]) for name in ("source", "family", "components")),
            race,
            choice(self.param.against),
        ]

    def _actions(self) -> Blocks:
        problem = self.problem
        drop = problem.table.drop(partial(setattr, problem, "source", "table"))
        restore = Button("restore", "Reset", problem.restore_start, enabled=problem.moved)
        if problem.source == "spray":
            any_points = bool(len(problem.sprayed.now.sample.points))
            clear = Button("clear", "Clear", problem.clear_spray, enabled=any_points)
            return [drop, *problem.sprayed.buttons(), clear]
        return [
            drop,
            Button("redraw", "New draw", lambda: setattr(problem, "seed", problem.seed + 1)),
            *problem.starts.buttons(),
            restore,
        ]

    def _clouds(self, recording: Recording | None, states: Mapping[str, int]) -> Blocks:
        if self.problem.data is None:
            return [Group("row", []), None, None]
        clouds = Clouds(self.problem, self.problem.data)
        mixtures = {
            method: recording.tracks[method].mixture(at)
            for method, at in states.items()
            if recording
        }
        focus = self.shown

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

    def _standings(self, recording: Recording | None, states: Mapping[str, int]) -> Block:
        problem, rows = self.problem, list[list[str | Span]]()
        notes = list(problem.data.notes) if problem.data else []
        notes += [] if self.methods else [NO_ENTRANTS]
        for method, at in states.items():
            assert recording
            track = recording.tracks[method]
            ended = at == len(track.iterations) - 1
            rows.append(
                [
                    Span(ENTRANTS[method], COLOURS[method], swatch="line"),
                    Span("", shares=tuple(track.mixture(at).weights)),
                    number(track.log_likelihoods[at], 4),
                    status(track.ending, ended),
                ]
            )
            if method == self.shown:
                notes += list(track.events)[:2]
        if problem.source == "table":
            notes += problem.table.unused()
        verdict = None
        if problem.start and (bic := problem.start.bic):
            best, *others = sorted(bic, key=bic.__getitem__)
            lead = ""
            if others:
                gap = bic[others[0]] - bic[best]
                standing = f"worse by {gap:,.0f}" if gap >= _LEAST_BIC_GAP else "as good"
                lead = f"; K = {others[0]} is {standing}"
            verdict = Text(f"BIC chooses K = {best}{lead}.", id="bic")
        notes.append(_CREDIT)
        error = None if problem.source == "table" else problem.error or self._job.error
        return Group(
            "section wide-names",
            [
                Table("standings", ["Estimator", "weights", "log-likelihood", "status"], rows)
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
