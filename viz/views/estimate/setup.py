"""The problem and the step rule, which the Estimate page's views share."""

from dataclasses import replace
from functools import partial
from typing import Any

import param

from raolab.core.simulations import lab
from raolab.core.simulations.problem import BETA_RANGES, Pose, Problem
from raolab.viz.figure.exhibit import State
from raolab.viz.figure.history import History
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
from raolab.viz.scene.blocks import Block, Blocks
from raolab.viz.scene.controls import Button, Menu, Slider, axis_choices, choice, selector, toggle
from raolab.viz.views.common.elliptical.parts import FAMILY_OPTIONS

_FIRST = Problem()
COLOURS = dict(zip(lab.ESTIMATORS, (0, 4, 9, 2, 1, 5, 3), strict=True))
ONLINE = {lab.ESTIMATORS[key]: key for key in ("online-full", "online-cig", "sg")}
#: How far from the origin a handle may go.
REACH = 1e3


def stretch_selector() -> "param.Selector[float]":
    options = {"× 1": 1.0, "× 0.001": 1e-3, "× 0.1": 0.1, "× 10": 10.0, "× 1000": 1e3}
    return selector(
        "Data's scale", options, "Change the data's unit. The picture keeps the old one"
    )


class Setup(State):
    family = selector("Family", FAMILY_OPTIONS)
    unknown = selector(
        "Unknown", {"μ, Σ and β": "all", "μ and Σ": "loc,scatter", "Σ alone": "scatter"}
    )
    dimension = selector("Dimension", {str(m): m for m in (2, 3, 5, 10)})
    stretch = stretch_selector()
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
        self.rule = lab.StepSettings().rule
        #: What the user has dragged and thrown; the other fields are set afresh each time.
        self.edits = History(_FIRST)
        self.betas = {"mggd": 0.6, "student-t": 3.0}
        self.gains = {key: rule.default_gain for key, rule in lab.STEP_RULES.items()}
        self.axes, self.seed = [0, 1], 0
        self._problem = _FIRST

    @property
    def problem(self) -> Problem:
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
    def stepping(self) -> lab.StepSettings:
        return lab.StepSettings(self.rule, self.gains[self.rule], self.safeguards, self.warm_start)

    @param.depends("dimension", watch=True)
    def _keep_axes_in_range(self) -> None:
        self.axes = self.axes if max(self.axes) < self.dimension else [0, 1]

    def memory(self) -> Fields:
        def pose(stored: Any) -> Pose:
            centre, tip = (
                tuple(array([2], 10 * REACH)(stored[name])) for name in ("centre", "tip")
            )
            return Pose(centre, tip, real(0, 10 * REACH)(stored["width"]))

        def problem(stored: Any) -> Problem:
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
                for key, bounds in BETA_RANGES.items()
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
        bounds, beta = BETA_RANGES[self.family], self.betas[self.family]
        marks = ((1.0, "Gaussian"),) if self.family == "mggd" else ()
        set_beta = partial(self.betas.__setitem__, self.family)
        hint = "The true shape: the smaller, the heavier the tails"
        names = [f"coordinate {axis + 1}" for axis in range(self.dimension)]
        more = [
            *(choice(self.param[name]) for name in ("family", "unknown", "stretch", "dimension")),
            *(axis_choices(names, self.axes) if self.dimension > 2 else []),
        ]
        scale = "" if self.stretch == 1 else f" × {self.stretch:g}"
        family = self.problem.model.family.name
        return [
            Menu("problem", f"{family}, {self.dimension}-D{scale}", more),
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
        changed = "Steps: changed" if self.safeguards else "Steps: unguarded"
        label = "Steps" if self.stepping == lab.StepSettings() else changed
        return Menu("steps", label, self.step_controls())

    def redraw_button(self) -> Block:
        return Button("redraw", "New draw", lambda: setattr(self, "seed", self.seed + 1))

    def edit_buttons(self) -> Blocks:
        reset = partial(self.edits.record, _FIRST)
        changed = self.edits.now != _FIRST
        hint = "Put the truth and the start back, and remove the outliers"
        return [
            *self.edits.buttons(),
            Button("reset", "Reset", reset, enabled=changed, hint=hint),
        ]
