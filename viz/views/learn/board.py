"""Scenes of the Classify view, cut down for lesson 6 to centres and a test population to drag."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, ClassVar

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.viz.runtime.fields import NORMALS, Array
from raolab.viz.runtime.state import State
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.layers import Layer
from raolab.viz.views.common.halfplane.decisions import Decisions
from raolab.viz.views.common.halfplane.stage import Stage, row_setter
from raolab.viz.views.plane.arrangement import Arrangement, Kind
from raolab.viz.views.plane.edits import Edit, link_to_scene
from raolab.viz.views.plane.presets import PRESETS

_ORIGIN = np.array([0.0, 2.0])


def _fields(preset: str) -> tuple[Array, Array]:
    scene = PRESETS[preset]()
    return Array(scene.arrangement.centres, NORMALS), Array(scene.probe, NORMALS)


class Board(State):
    id: ClassVar[str]
    preset: ClassVar[str]
    #: What the lesson calls the classes.
    names: ClassVar[Sequence[str]]
    framed: ClassVar[Floats]
    centres = probe = Array()

    def __init__(self, lesson: Any, *start: Any) -> None:
        super().__init__(lesson, *start)
        self._lesson, self._first = lesson, PRESETS[self.preset]().arrangement
        self._grounds: dict[str, tuple[object, Sequence[Layer]]] = {}

    @property
    def gammas(self) -> Floats:
        return self._first.fit.gammas[:, 0]

    @property
    def classes(self) -> Arrangement:
        """The preset, with each class set by hand. It is kept, with its rules, until one moves."""
        return self.kept(self._by_hand, self.centres, self.gammas)

    def _by_hand(self, centres: Floats, gammas: Floats) -> Arrangement:
        priors = map(RiemannianGaussian, centres, gammas)
        return replace(self._first, kinds=tuple(map(Kind, self.names, count(), priors)))

    def link(self, **fields: object) -> str:
        edits: list[Edit] = []
        for label, name in enumerate(self.names):
            edits += [
                ["rename", label, name],
                ["centre", label, self.centres[label].tolist(), False],
                ["gamma", label, float(self.gammas[label]), False],
            ]
        return link_to_scene(self.preset, edits, self.probe, populations=False, **fields)

    def plot(
        self,
        name: str,
        rule: str,
        extras: Callable[[Decisions], Sequence[Layer]] = lambda _: (),
        geometry: str = "half-plane",
        probe: bool = True,
    ) -> Plot:
        """A rule's regions, with `extras` over them. Those may depend on the classes alone."""
        id, classes = f"{self.id}-{name}", self.classes
        stage = Stage(f"deciding-{id}", "", geometry, _ORIGIN, self.framed, self._lesson.viewports)
        # Every drag in the lesson asks for every figure, and regions are the costly part.
        key = (classes, rule, stage.view)
        if id not in self._grounds or self._grounds[id][0] != key:
            decisions = Decisions(stage, classes.rule(rule), [k.colour for k in classes.kinds])
            self._grounds[id] = key, [*decisions.sharp_regions(), *extras(decisions)]
        layers = list(self._grounds[id][1])
        for k, (name, centre) in enumerate(zip(self.names, self.centres, strict=True)):
            move = row_setter(self, "centres", k)
            layers.append(stage.handle(f"{id}-{k}", centre, f"Centre of {name}", move, k, name))
        if probe:
            label, move = "New population", self.setter("probe")
            layers.append(
                stage.handle(f"{id}-probe", self.probe, label, move, caption="new", shape="diamond")
            )
        return stage.plot(id, "The region that each class wins", layers)


class Cells(Board):
    id, preset, names = "cells", "Equal γ: Voronoi", "ABCDE"
    framed = np.array([[-6.5, 0.1], [6.5, 5]])
    centres, probe = _fields(preset)


class Island(Board):
    id, preset, names = "island", "An island", ("first", "second")
    framed = np.array([[-4, 0.1], [6, 4.2]])
    centres, probe = _fields(preset)

    @property
    def gammas(self) -> Floats:
        return np.array([super().gammas[0], self._lesson.gamma])


class Priors(Board):
    id, preset, names = "priors", "Euclid gets it wrong", "ABC"
    framed = np.array([[-2.4, 0.1], [2.4, 3]])
    centres, probe = _fields(preset)

    @property
    def gammas(self) -> Floats:
        return np.full(len(self.names), self._lesson.spread)
