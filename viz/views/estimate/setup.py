"""The problem and the step rule that the Estimate page's views share, and the plot to drag."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.simulations import lab
from raolab.core.simulations.problem import AXIS_RANGE, BETA_RANGES, Pose, Problem
from raolab.viz.runtime.fields import (
    Array,
    Flag,
    Integer,
    ListOf,
    MapOf,
    Maybe,
    Number,
    Option,
    Record,
)
from raolab.viz.runtime.state import State
from raolab.viz.scene.blocks import Block, Blocks, Plot, Span
from raolab.viz.scene.controls import Button, Menu, Slider, Toggle, axis_choices
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Box, Drag, Handle, Layer, Lines
from raolab.viz.views.common.elliptical import FAMILY_OPTIONS, axes_within, cloud_plot, ellipses

COLOURS = dict(zip(lab.ESTIMATORS, (0, 4, 9, 2, 1, 5, 3), strict=True))
ONLINE = {lab.ESTIMATORS[key]: key for key in lab.ONLINE}
START = Span("the start, dotted", "muted", swatch="dashes")

_FIRST_BETAS = {"mggd": 0.6, "student-t": 3.0}
# How far from the origin a handle may go.
_REACH = 1e3


def _pose_field(default: Pose) -> Record[Pose]:
    place, width = Array([0, 0], (-10 * _REACH, 10 * _REACH)), Number(1, (0, 10 * _REACH))
    return Record(Pose, {"centre": place, "tip": place, "width": width}, default)


def stretch_field() -> Option[float]:
    options = {"× 1": 1.0, "× 0.001": 1e-3, "× 0.1": 0.1, "× 10": 10.0, "× 1000": 1e3}
    hint = "Change the data's unit. The picture keeps the old one"
    return Option(options, label="Data's scale", hint=hint)


class Setup(State):
    family = Option(FAMILY_OPTIONS, label="Family")
    unknown = Option(
        {"μ, Σ and β": "all", "μ and Σ": "loc,scatter", "Σ alone": "scatter"}, label="Unknown"
    )
    stretch = stretch_field()
    dimension = Option((2, 3, 5, 10), label="Dimension")
    axes = ListOf(Integer(), (0, 1), max_length=2)
    #: Each family keeps its own β.
    betas = MapOf(Number())
    seed = Integer()
    truth = _pose_field(Problem().truth)
    start = _pose_field(Problem().start)
    #: Each row is a sample's index and its place.
    outliers = Array(bounds=([0, -1e12, -1e12], 1e12), shape=(None, 3), max_length=1000)

    rule = Option(
        {rule.name: key for key, rule in lab.STEP_RULES.items()},
        lab.StepSettings().rule,
        label="Steps",
    )
    #: Each step rule keeps its own gain.
    gains = MapOf(Number())
    safeguards = Flag(
        True, label="Safeguards", hint="A warm start, a trust radius and a clipped step in β"
    )
    #: None leaves it to the view: a race starts cold, and an average over many runs starts warm.
    warm_start = Maybe(Flag(True))

    _problem: Problem | None = None

    @property
    def problem(self) -> Problem:
        beta = self.betas.get(self.family, _FIRST_BETAS[self.family])
        wanted = Problem(
            self.family,
            float(np.clip(beta, *BETA_RANGES[self.family])),
            self.dimension,
            self.unknown,
            self.truth,
            self.start,
            axes_within(self.axes, self.dimension),
            seed=self.seed,
            outliers=tuple((int(at), x, y) for at, x, y in self.outliers.tolist()),
            stretch=self.stretch,
        )
        if self._problem is None or wanted != self._problem:  # An equal one has its samples drawn.
            self._problem = wanted
        return self._problem

    @property
    def clean_problem(self) -> Problem:
        """Without the outliers, for the views that average over many runs."""
        return replace(self.problem, outliers=())

    @property
    def stepping(self) -> lab.StepSettings:
        return self.step_settings(usually_warm=True)

    def step_settings(self, usually_warm: bool) -> lab.StepSettings:
        rule = lab.STEP_RULES[self.rule]
        gain = float(np.clip(self.gains.get(self.rule, rule.default_gain), *rule.gain_range))
        warm = usually_warm if self.warm_start is None else self.warm_start
        return lab.StepSettings(self.rule, gain, self.safeguards, warm)

    def set_gain(self, gain: float) -> None:
        self.put("gains", self.rule, gain)

    def throw(self, seen: int, places: Floats) -> None:
        """Put outliers into the stream after `seen` samples. Rounding keeps links short."""
        self.outliers = np.array(self.problem.thrown(places.reshape(-1, 2).round(3), seen).outliers)

    def beta_slider(self) -> Block:
        beta, bounds = self.problem.beta, BETA_RANGES[self.family]
        marks = ((1.0, "Gaussian"),) if self.family == "mggd" else ()
        hint = "The true shape: the smaller, the heavier the tails"
        change = partial(self.put, "betas", self.family)
        return Slider("beta", "Shape, β", beta, bounds, 0.01, change, marks, hint, log=True)

    def problem_controls(self) -> Blocks:
        problem = self.problem
        menu = [self.control(name) for name in ("family", "unknown", "stretch", "dimension")]
        if self.dimension > 2:
            names = [f"coordinate {axis + 1}" for axis in range(self.dimension)]
            menu += axis_choices(names, problem.axes, self.setter("axes"))
        scale = "" if self.stretch == 1 else f" × {self.stretch:g}"
        label = f"{problem.model.family.name}, {self.dimension}-D{scale}"
        return [Menu("problem", label, menu), self.beta_slider()]

    def gain_slider(self, marks: tuple[tuple[float, str], ...] = ()) -> Block:
        rule, gain = lab.STEP_RULES[self.rule], self.stepping.gain
        return Slider(
            "gain", rule.gain_label, gain, rule.gain_range, 0.01, self.set_gain, marks, log=True
        )

    def warm_start_box(self, usually_warm: bool) -> Block:
        """A return to one view's usual start gives the other views theirs back, too."""

        def tick(warm: bool) -> None:
            self.warm_start = None if warm == usually_warm else bool(warm)

        hint = "Fit the first samples offline, so that the start hardly matters"
        warm = self.step_settings(usually_warm).warm_start
        return Toggle("warm_start", "Warm start", warm, tick, hint=hint)

    def step_controls(self, gain: Block | None, usually_warm: bool = True) -> Blocks:
        warm_start = self.warm_start_box(usually_warm) if self.safeguards else None
        return [self.control("rule"), gain, self.control("safeguards"), warm_start]

    def step_menu(self, gain: Block | None, usually_warm: bool = True) -> Block:
        """Its label says whether any setting in it differs from the default."""
        changed = "Steps: changed" if self.safeguards else "Steps: unguarded"
        now = self.step_settings(usually_warm)
        default = lab.StepSettings(warm_start=usually_warm)
        usual = now == (default if gain else replace(default, gain=now.gain))
        return Menu("steps", "Steps" if usual else changed, self.step_controls(gain, usually_warm))

    def redraw_button(self) -> Block:
        return Button("redraw", "New draw", partial(self.setter("seed"), self.seed + 1))

    def reset_button(self) -> Block:
        edits = "truth", "start", "outliers"
        hint = "Put the truth and the start back, and remove the outliers"
        reset = partial(self.reset, *edits)
        return Button("reset", "Reset", reset, enabled=self.is_changed(*edits), hint=hint)

    def cloud(
        self,
        description: str,
        layers: Sequence[Layer],
        on_click: Callable[[Floats], None] | None = None,
    ) -> Plot:
        """The layers, under the truth and the start as ellipses to drag."""
        problem = self.problem
        truth, start = (
            law.ellipse(0.5, problem.axes) for law in (problem.true_law, problem.start_law)
        )
        layers = [
            *layers,
            Lines([start], "muted", dash=(2, 3)),
            *ellipses(problem.true_law, problem.axes, "ink", 1.6, (6, 4)),
            *self.handles("truth"),
            *self.handles("start"),
        ]
        middle = np.array(self.truth.centre)
        framed = np.vstack([truth, start, middle + 2.4 * (truth - middle)])
        (left, bottom), (right, top) = framed.min(axis=0), framed.max(axis=0)
        margin = 0.1 * max(right - left, top - bottom)
        box = Box(left - margin, right + margin, bottom - margin, top + margin)
        unit = "" if self.stretch == 1 else f", in units of {self.stretch:g}"
        names = [f"coordinate {axis + 1}{unit}" for axis in problem.axes]
        return cloud_plot("cloud", description, box, layers, names, "cloud", on_click=on_click)

    def handles(self, which: Literal["truth", "start"]) -> list[Handle]:
        """The centre of an ellipse, and the two knobs that stretch and turn it."""
        pose: Pose = getattr(self, which)
        # A known centre is the truth's, wherever the start was left.
        pinned = which == "start" and self.unknown == "scatter"
        shift = np.subtract(self.truth.centre, pose.centre) if pinned else np.zeros(2)

        def move(change: Callable[[Pose, Floats], Pose], drag: Drag) -> None:
            place = np.clip(drag.place - shift, -_REACH, _REACH)
            setattr(self, which, change(getattr(self, which), place))

        def set_pose(change: Callable[..., Pose], values: Floats) -> None:
            setattr(self, which, change(pose, *values))

        def axis_at(place: Floats) -> tuple[float, float]:
            return pose.with_tip(place - shift).first_axis

        length, angle = pose.first_axis
        turn = Quantity("angle, °", angle, (-180, 180), step=15)
        tip = ExactValues(
            [Quantity("semi-axis", length, AXIS_RANGE), turn],
            partial(set_pose, Pose.with_first_axis),
            axis_at,
        )
        side = ExactValues(
            [Quantity("semi-axis", pose.width, AXIS_RANGE)],
            partial(set_pose, lambda old, width: replace(old, width=width)),
            lambda place: [pose.with_side(place - shift).width],
        )
        middle = ExactValues(
            [
                Quantity(f"coordinate {axis + 1}", value, (-_REACH, _REACH))
                for axis, value in zip(
                    axes_within(self.axes, self.dimension), pose.centre, strict=True
                )
            ],
            lambda place: setattr(self, which, pose.moved_to(place)),
        )
        handle = partial(Handle, colour="ink" if which == "truth" else "muted")
        knob = partial(handle, label=f"Stretch and turn the {which}", shape="knob")
        knobs = [
            knob(f"{which}-tip", shift + pose.tip, on_drag=partial(move, Pose.with_tip), exact=tip),
            knob(
                f"{which}-side",
                shift + pose.side,
                on_drag=partial(move, Pose.with_side),
                exact=side,
            ),
        ]
        shove = partial(move, Pose.moved_to)
        centre = handle(
            which, np.array(pose.centre), f"Move the {which}", shove, caption=which, exact=middle
        )
        return knobs if pinned else [centre, *knobs]
