"""Lesson 6: giving a population to a class, on cut-down scenes of the Classify view."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, ClassVar

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.geometry.halfplane import circle, distance
from raolab.core.simulations.small_populations import TRUTH, MeasuredClass, trial
from raolab.viz.course import Lesson, exhibit, untitled
from raolab.viz.runtime.fields import NORMALS, Array, Integer, Number
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.tasks import Task
from raolab.viz.runtime.view import figure
from raolab.viz.scene.blocks import Axis, Block, Plot, Span
from raolab.viz.scene.chart import Marks, Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure, Panel
from raolab.viz.scene.layers import Dots, Layer, Lines
from raolab.viz.scene.numbers import number, probability
from raolab.viz.views.common.halfplane.decisions import Decisions
from raolab.viz.views.common.halfplane.stage import Stage, row_setter
from raolab.viz.views.plane.arrangement import RIM_MASS, Arrangement, Kind
from raolab.viz.views.plane.edits import Edit, link_to_scene
from raolab.viz.views.plane.presets import PRESETS

_ORIGIN = np.array([0.0, 2.0])

_SIZES = (4, 5, 7, 10, 15, 25, 50, 100)
_SMALL_FRAME = np.array([[-1.6, 0.1], [1.6, 2.3]])
_SHORTCUT, _EXACT = 1, 0  # colours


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


def _trials() -> Generator[None, None, list[MeasuredClass]]:
    trials = []
    for size in _SIZES:
        trials.append(trial(size))
        yield
    return trials


class DecidingLesson(Lesson):
    name = "learn.deciding"

    gamma = Number(0.45, (0.05, 0.8), label="γ of the second class")
    spread = Number(0.5, (0.1, 1.0), label="γ of every class")
    size = Integer(5, (_SIZES[0], _SIZES[-1]), label="Measurements, n")
    cells, island, priors = Part(Cells), Part(Island), Part(Priors)

    fitted = Task[MeasuredClass]("Fitting", trial, "size", quiet=True, coalesce=True)
    charted = Task[list[MeasuredClass]]("Fitting", _trials, quiet=True)

    def numbers(self) -> dict[str, str]:
        return self._probes() | self._agreement() | self._fits()

    def links(self) -> dict[str, str]:
        return {
            "cells": self.cells.link(rule="nearest", contours=False),
            "island": self.island.link(),
            "priors": self.priors.link(rival="conjugate"),
        }

    def _probes(self) -> dict[str, str]:
        to_cells = distance(self.cells.probe, self.cells.centres)
        to_two = distance(self.island.probe, self.island.centres)
        chances = self.island.classes.rule("riemannian").posteriors(self.island.probe[None])
        return {
            "nearest": self.cells.classes.kinds[to_cells.argmin()].name,
            "nearest_distance": number(to_cells.min()),
            "to_first": number(to_two[0]),
            "to_second": number(to_two[1]),
            "winner": self.island.classes.kinds[chances.argmax()].name,
            "chance": probability(chances.max()),
        }

    def _agreement(self) -> dict[str, str]:
        classes = self.priors.classes
        fresh, labels = classes.followed[classes.held_out, None], classes.labels[classes.held_out]
        ours, theirs = (classes.rule(name).decide(fresh) for name in ("riemannian", "conjugate"))
        return {
            "fresh": str(len(labels)),
            "differ": str(np.count_nonzero(ours != theirs)),
            "riemannian": str(np.count_nonzero(ours == labels)),
            "conjugate": str(np.count_nonzero(theirs == labels)),
        }

    def _fits(self) -> dict[str, str]:
        if (now := self.fitted.latest) is None:
            return dict.fromkeys(("size", "shortcut", "exact"), "…")
        gammas = {"shortcut": f"{now.shortcut.gamma:.2f}", "exact": f"{now.exact.gamma:.2f}"}
        return {"size": str(now.size), **gammas}

    @figure
    def voronoi(self) -> Block:
        disk = self.cells.plot("disk", "nearest", geometry="klein")
        panels = [
            Panel("The half-plane", self.cells.plot("plane", "nearest")),
            Panel("The same cells in the Klein disk", disk),
        ]
        cells = Figure(panels, "The cells of the nearest centre", hidden=("title",))
        task = "drag a centre in either map. In the disk, the borders stay straight."
        return exhibit("cells", [cells], try_this=task)

    @figure
    def dispersions(self) -> Block:
        plot = self.island.plot("plane", "riemannian", Decisions.contours)
        task = "lower γ to 0.12, then drag the diamond through the second class's centre."
        return exhibit("island", [untitled(plot)], [self.show("gamma")], try_this=task)

    @figure
    def rivals(self) -> Block:
        classes = self.priors.classes

        def extras(decisions: Decisions) -> list[Layer]:
            dots = Dots(classes.followed, classes.labels, radius=1.8, alpha=0.6)
            return [*decisions.contours(), dots]

        def with_hatching(decisions: Decisions) -> list[Layer]:
            return [decisions.disagreement(classes.rule("riemannian")), *extras(decisions)]

        panels = [
            Panel(title, self.priors.plot(rule, rule, layers, probe=False))
            for title, rule, layers in (
                ("Riemannian prior", "riemannian", extras),
                ("Conjugate prior, hatched where it differs", "conjugate", with_hatching),
            )
        ]
        note = "The populations are made up: they were drawn from G."
        both = Figure(
            panels, "Two priors for the same classes", note=note, hidden=("title", "note")
        )
        task = "lower γ to 0.1, and the contours become alike. Then raise it to 1."
        return exhibit("priors", [both], [self.show("spread")], try_this=task)

    @figure
    def small(self) -> Block:
        layers, marks = list[Layer](), list[Layer]()
        if now := self.fitted.latest:
            layers.append(Dots(now.points, "muted", radius=2, alpha=0.5))
            for law, colour in ((now.shortcut, _SHORTCUT), (now.exact, _EXACT)):
                layers.append(Lines([circle(law.centre, law.radius(RIM_MASS))], colour, width=2))
                marks.append(Dots(np.array([[now.size, law.gamma]]), colour, radius=5))
        layers.append(Lines([circle(TRUTH.centre, TRUTH.radius(RIM_MASS))], width=1.5, dash=(4, 4)))
        stage = Stage(
            "deciding-small", "", "half-plane", TRUTH.centre, _SMALL_FRAME, self.viewports
        )
        plane = stage.plot("small-plane", "Measured points, and the G fitted to them", layers)
        title, note = "Measured points and 90 % circles", "The points are simulated."
        plots = [
            Figure(plane, title, note=note, hidden=("note",)),
            Figure(_chart(self.charted.result or [], marks), "Fitted dispersion"),
        ]
        legend = [
            Span("truth", "ink", swatch="dashes"),
            *line_legend(("shortcut", _SHORTCUT), ("exact", _EXACT)),
        ]
        task = "raise n until the three circles agree."
        return exhibit("small", plots, [self.show("size")], legend=legend, try_this=task)


def _chart(trials: list[MeasuredClass], marks: list[Layer]) -> Plot:
    sizes = np.array([each.size for each in trials], np.float64)
    layers: Marks = [
        Series(sizes, np.full(len(sizes), TRUTH.gamma), "ink", dash=(4, 4)),
        Series(sizes, np.array([each.shortcut.gamma for each in trials]), _SHORTCUT, 2),
        Series(sizes, np.array([each.exact.gamma for each in trials]), _EXACT, 2),
        *marks,
    ]
    description = "The fitted dispersion against the populations' size"
    x, y = Axis("measurements in each population, n", "log"), Axis("γ")
    return line_chart("bias", description, layers, x, y, x_range=(3.5, 115), y_range=(0, 0.6))
