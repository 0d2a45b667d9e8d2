"""The Classify view's controls and layout."""

from collections.abc import Mapping, Sequence

import numpy as np

from raolab.viz.figure.memory import Fields
from raolab.viz.scene.blocks import Blocks, Group, Text, Viewport
from raolab.viz.scene.controls import Button, Menu, choice, toggle
from raolab.viz.scene.layout import Content
from raolab.viz.views.common.halfplane.rules import RULE_TEXTS
from raolab.viz.views.common.halfplane.stage import Stage
from raolab.viz.views.plane.classify import readouts
from raolab.viz.views.plane.classify.memory import fields
from raolab.viz.views.plane.classify.plot import RulePlot
from raolab.viz.views.plane.classify.presets import PRESETS
from raolab.viz.views.plane.classify.state import DRAW_SIZE, ClassifyState
from raolab.viz.views.plane.view import View

_LAYERS = ("populations", "centres", "contours", "density", "geodesics", "circles", "probe")

_OWN_SCENE = (
    "Where does one class end?",
    "Each dot is a normal population. Drag a centre, a rim or a dot.",
)


class ClassifyView(View):
    def __init__(self) -> None:
        super().__init__()
        self.state = ClassifyState()

    @property
    def edited(self) -> bool:
        return any(history.edited for history in self.state.histories.values())

    @property
    def _is_preset(self) -> bool:
        """Whether any of the scene's own classes is left."""
        first = {kind.name for kind in self.state.preset.arrangement.kinds}
        return any(kind.name in first for kind in self.state.now.kinds)

    def memory(self) -> Sequence[Fields]:
        return fields(self.state)

    def content(self, geometry: str, viewports: Mapping[str, Viewport]) -> Content:
        state = self.state
        stage = self._stage(geometry, viewports)
        rules = [state.rule, state.rival] if state.rival else [state.rule]
        title, lead = (state.preset.title, state.preset.lead) if self._is_preset else _OWN_SCENE
        radius = stage.equal_circles()[1] if state.circles else None
        return Content(
            title,
            lead,
            self._controls(),
            self._actions(),
            [Group("row", self._plots(stage, rules)), readouts.legend(state, radius)],
            readouts.side(state, rules),
            self._editor(stage) if state.editing else (),
        )

    def _stage(self, geometry: str, viewports: Mapping[str, Viewport]) -> Stage:
        state, now = self.state, self.state.now
        return Stage(
            "plane",
            f"{state.preset_name} {state.framings}",
            geometry,
            state.origin,
            np.vstack([now.points, now.probe, state.rims()]),
            viewports,
            state.preset.quantity,
        )

    def _plots(self, stage: Stage, rules: list[str]) -> Blocks:
        if len(rules) == 1:
            return [Group("column", [None, RulePlot(self.state, stage, rules[0]).build(None)])]
        return [
            Group(
                "column",
                [
                    Text(RULE_TEXTS[rule].name, "heading"),
                    RulePlot(self.state, stage, rule, side).build(other),
                ],
            )
            for rule, other, side in zip(rules, rules[::-1], ("", "-rival"), strict=True)
        ]

    def _controls(self) -> Blocks:
        parameters = self.state.param
        layers = [
            *(toggle(parameters[name]) for name in _LAYERS),
            Text("Decision regions", "note"),
            choice(parameters.regions, "segments"),
        ]
        edited = None if self._is_preset else self.state.preset_name
        scenes = {"Your own" if name == edited else name: name for name in PRESETS}
        return [
            choice(parameters.preset_name, options=scenes),
            choice(parameters.rule),
            choice(parameters.rival),
            Menu("layers", "Layers", layers),
        ]

    def _actions(self) -> Blocks:
        state = self.state
        return [
            toggle(state.param.editing, "button"),
            *state.history.buttons(),
            Button("reset", "Reset", state.reset, hint="Return to this scene's start"),
        ]

    def _editor(self, stage: Stage) -> Blocks:
        state = self.state
        classes = {kind.name: label for label, kind in enumerate(state.now.kinds)}
        return [
            choice(state.param.tool, "segments"),
            choice(state.param.label, options=classes),
            Group(
                "cluster",
                [
                    Button("draw", f"Draw {DRAW_SIZE} from G", state.draw_populations),
                    Button(
                        "add-at-test",
                        "Add the test population",
                        lambda: state.add_population(state.now.probe),
                    ),
                    Button(
                        "next",
                        "Select a population",
                        state.select_next,
                        hint="Then Tab to it, and use the arrow keys or Delete",
                    ),
                    Button("remove-class", "Remove class", lambda: state.remove_class(state.label)),
                ],
            ),
            Button("add-class", "New class", lambda: state.add_class(stage.inner_points())),
            toggle(state.param.carry),
        ]
