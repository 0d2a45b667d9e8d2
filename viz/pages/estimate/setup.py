"""The problem and the step rule, which the Estimate page's views share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.experiments import lab
from raolab.viz.elliptical.parts import FAMILY_OPTIONS
from raolab.viz.figure.controls import Button, Menu, Slider, axis_choices, choice, selector, toggle
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.history import History
from raolab.viz.figure.layers import Box, Drag, Handle
from raolab.viz.figure.layout import Content
from raolab.viz.figure.memory import (
    Field,
    Fields,
    array,
    attribute,
    parameters,
    real,
    two_axes,
    whole,
)
from raolab.viz.figure.palette import Colour
from raolab.viz.figure.scene import Block, Blocks, Viewport

_FIRST = lab.Problem()
COLOURS = dict(zip(lab.ESTIMATORS, (0, 4, 9, 2, 1, 5, 3), strict=True))
ONLINE = {lab.ESTIMATORS[key]: key for key in ("online-full", "online-cig", "sg")}
STRETCHES = {"× 1": 1.0, "× 0.001": 1e-3, "× 0.1": 0.1, "× 10": 10.0, "× 1000": 1e3}
_REACH = 1e3


class Setup(State):
    family = selector("Family", FAMILY_OPTIONS)
    unknown = selector(
        "Unknown", {"μ, Σ and β": "all", "μ and Σ": "loc,scatter", "Σ alone": "scatter"}
    )
    dimension = selector("Dimension", {str(m): m for m in (2, 3, 5, 10)})
    stretch = selector(
        "Data's scale", STRETCHES, "Change the unit of the data. The picture keeps the old one"
    )
    rule = selector("Steps", {rule.name: key for key, rule in lab.STEP_RULES.items()})
    safeguards = param.Boolean(
        True, label="Safeguards", doc="A warm start, a trust radius and a clipped step in β"
    )

    warm_start = param.Boolean(
        True,
        label="Warm start",
        doc="Fit the first samples offline, so that the start hardly matters",
    )

    def __init__(self) -> None:
        super().__init__()
        self.rule = lab.Stepping().rule
        #: What the user has dragged and thrown; the other fields are set afresh each time.
        self.edits = History(_FIRST)
        self.betas = {"mggd": 0.6, "student-t": 3.0}
        self.gains = {key: rule.default_gain for key, rule in lab.STEP_RULES.items()}
        self.axes, self.seed = [0, 1], 0
        self._problem = _FIRST

    @property
    def problem(self) -> lab.Problem:
        wanted = replace(
            self.edits.now,
            family=self.family,
            beta=self.betas[self.family],
            dimension=self.dimension,
            unknown=self.unknown,
            axes=(self.axes[0], self.axes[1]),
            seed=self.seed,
            stretch=self.stretch,
        )
        if wanted != self._problem:  # an equal one has its samples drawn already
            self._problem = wanted
        return self._problem

    @property
    def stepping(self) -> lab.Stepping:
        return lab.Stepping(self.rule, self.gains[self.rule], self.safeguards, self.warm_start)

    @property
    def axis_names(self) -> list[str]:
        unit = "" if self.stretch == 1 else f", in units of {self.stretch:g}"
        return [f"coordinate {axis + 1}{unit}" for axis in self.axes]

    @param.depends("dimension", watch=True)
    def _keep_axes_in_range(self) -> None:
        self.axes = self.axes if max(self.axes) < self.dimension else [0, 1]

    def memory(self) -> Fields:
        def pose(stored: Any) -> lab.Pose:
            centre, tip = (
                tuple(array([2], 10 * _REACH)(stored[name])) for name in ("centre", "tip")
            )
            return lab.Pose(centre, tip, real(0, 10 * _REACH)(stored["width"]))

        def problem(stored: Any) -> lab.Problem:
            outliers = tuple(
                (int(at), x, y)
                for at, x, y in array([None, 3], most=1000)(stored["outliers"]).tolist()
            )
            return replace(
                _FIRST, truth=pose(stored["truth"]), start=pose(stored["start"]), outliers=outliers
            )

        def number(values: dict[str, float], key: str, bounds: tuple[float, float]) -> Field:
            return Field(
                lambda: values[key], lambda stored: values.update({key: real(*bounds)(stored)})
            )

        return {
            **parameters(self),
            **{
                f"beta of {key}": number(self.betas, key, bounds)
                for key, bounds in lab.BETA_RANGES.items()
            },
            **{
                f"gain of {key}": number(self.gains, key, rule.gain_range)
                for key, rule in lab.STEP_RULES.items()
            },
            "axes": attribute(self, "axes", lambda stored: two_axes(self.dimension)(stored)),
            "seed": attribute(self, "seed", whole()),
            "edits": self.edits.field(
                problem,
                lambda now: {"truth": now.truth, "start": now.start, "outliers": now.outliers},
            ),
        }

    def problem_controls(self) -> Blocks:
        bounds, beta = lab.BETA_RANGES[self.family], self.betas[self.family]
        marks = ((1.0, "Gaussian"),) if self.family == "mggd" else ()
        set_beta = partial(self.betas.__setitem__, self.family)
        hint = "The true shape: the smaller, the heavier the tails"
        names = [f"coordinate {axis + 1}" for axis in range(self.dimension)]
        more = [
            *(choice(self.param[name]) for name in ("family", "unknown", "stretch", "dimension")),
            *(axis_choices(names, self.axes) if self.dimension > 2 else []),
        ]
        scale = "" if self.stretch == 1 else f", × {self.stretch:g}"
        family = "MGGD" if self.family == "mggd" else "Student-t"
        return [
            Menu("problem", f"{family} in {self.dimension}-D{scale}", more),
            Slider("beta", "Shape, β", beta, bounds, 0.01, set_beta, marks, hint, log=True),
        ]

    def step_controls(self, marks: tuple[tuple[float, str], ...] = ()) -> Blocks:
        rule, set_gain = lab.STEP_RULES[self.rule], partial(self.gains.__setitem__, self.rule)
        gain = Slider(
            "gain",
            rule.gain_label,
            self.gains[self.rule],
            rule.gain_range,
            0.01,
            set_gain,
            marks,
            log=True,
        )
        warm_start = toggle(self.param.warm_start) if self.safeguards else None
        return [choice(self.param.rule), gain, toggle(self.param.safeguards), warm_start]

    def step_menu(self) -> Block:
        """Its name owns up to any setting that is not the default."""
        unusual = (
            "unguarded" if not self.safeguards else "changed" * (self.stepping != lab.Stepping())
        )
        return Menu("steps", f"Steps: {unusual}" if unusual else "Steps", self.step_controls())

    def redraw_button(self) -> Block:
        return Button("redraw", "New draw", lambda: setattr(self, "seed", self.seed + 1))

    def edit_buttons(self) -> Blocks:
        return [
            self.edits.buttons()[0],
            Button("reset", "Reset", lambda: self.edits.record(_FIRST)),
        ]

    def frame(self) -> Box:
        problem = self.problem
        outlines = [law.ellipse(0.5, problem.axes) for law in (problem.true_law, problem.start_law)]
        middle = np.array(problem.truth.centre)
        points = np.vstack([*outlines, middle + 2.4 * (outlines[0] - middle)])
        (left, bottom), (right, top) = points.min(axis=0), points.max(axis=0)
        margin = 0.1 * max(right - left, top - bottom)
        return Box(left - margin, right + margin, bottom - margin, top + margin)

    def handles(self) -> list[Handle]:
        return [*self._pose_handles("truth", "ink"), *self._pose_handles("start", "muted")]

    def _pose_handles(self, which: str, colour: Colour) -> list[Handle]:
        pose: lab.Pose = getattr(self.edits.now, which)
        # A known centre is the truth's, wherever the start was left.
        pinned = which == "start" and self.unknown == "scatter"
        shift = np.subtract(self.edits.now.truth.centre, pose.centre) if pinned else np.zeros(2)

        def dragging(change: Callable[[lab.Pose, Floats], lab.Pose]) -> Callable[[Drag], None]:
            def move(drag: Drag) -> None:
                before = self.edits.before(drag.gesture)
                place = np.clip(drag.place - shift, -_REACH, _REACH)
                changed = {which: change(getattr(before, which), place)}
                self.edits.record(replace(before, **changed), drag.gesture)  # type: ignore[arg-type]

            return move

        knobs = [
            Handle(
                f"{which}-{name}",
                shift + place,
                f"Stretch and turn the {which}",
                dragging(change),
                colour=colour,
                shape="knob",
            )
            for name, place, change in (
                ("tip", pose.tip, lab.Pose.with_tip),
                ("side", pose.side, lab.Pose.with_side),
            )
        ]
        centre = Handle(
            which,
            np.array(pose.centre),
            f"Move the {which}",
            dragging(lab.Pose.moved_to),
            colour=colour,
            caption=which,
        )
        return knobs if pinned else [centre, *knobs]


class View(State):
    """One tab of the page."""

    def __init__(self, setup: Setup) -> None:
        super().__init__()
        self.setup = setup

    def memory(self) -> Sequence[Fields]:
        playhead = getattr(self, "playhead", None)
        return [{**parameters(self), **({"frame": playhead.field} if playhead else {})}]

    def advance(self) -> None:
        """Start or take in this view's work. Only the view on show is advanced."""

    def content(self, viewports: Mapping[str, Viewport]) -> Content:
        raise NotImplementedError
