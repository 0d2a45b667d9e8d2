"""Lesson 6: giving a population to a class."""

from collections.abc import Sequence

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import distance
from raolab.viz.figure.controls import slider
from raolab.viz.figure.layers import Dots, Layer
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Fields, joined, parameters
from raolab.viz.figure.numbers import number, probability
from raolab.viz.figure.scene import Block
from raolab.viz.halfplane.decisions import Decisions
from raolab.viz.lessons.deciding_board import Board
from raolab.viz.lessons.deciding_small import SIZES, SmallPopulations
from raolab.viz.lessons.lesson import Lesson, Live, exhibit

_FIRST, _SECOND = 0, 1
_RIVALS = ("riemannian", "conjugate")


class DecidingLesson(Lesson):
    prose = "deciding"

    gamma = param.Number(0.45, bounds=(0.05, 0.8), step=0.01, label="γ of the second class")
    spread = param.Number(0.5, bounds=(0.1, 1.0), step=0.01, label="γ of every class")
    size = param.Integer(5, bounds=(SIZES[0], SIZES[-1]), label="Measurements, n")

    def __init__(self) -> None:
        super().__init__()
        self.cells = Board("cells", "Equal γ: Voronoi", np.array([[-6.5, 0.1], [6.5, 5]]))
        names = ("first", "second")
        self.island = Board("island", "An island", np.array([[-4, 0.1], [6, 4.2]]), names)
        self.priors = Board(
            "priors", "Euclid gets it wrong", np.array([[-2.4, 0.1], [2.4, 3]]), "ABC"
        )
        self.small = SmallPopulations()

    def memory(self) -> Sequence[Fields]:
        return joined(
            [parameters(self)],
            cells=self.cells.memory(),
            island=self.island.memory(),
            priors=self.priors.memory(),
        )

    def advance(self) -> None:
        self.small.advance(self.size)

    def live(self) -> Live:
        self.island.gammas[_SECOND] = self.gamma
        self.priors.gammas[:] = self.spread
        points = self.priors.points
        return Live(
            {
                "cells": self._cells(),
                "island": self._island(),
                "priors": self._priors(points),
                "small": self.small.figure(slider(self.param.size), self.viewports),
            },
            {
                **self._probes(),
                **self._agreement(points),
                **self.small.numbers(),
            },
            {
                "cells": self.cells.link(rule="nearest", populations=False, contours=False),
                "island": self.island.link(populations=False),
                "priors": self.priors.link(rival="conjugate", populations=False),
            },
        )

    def _probes(self) -> dict[str, str]:
        to_cells = distance(self.cells.probe, self.cells.centres)
        to_two = distance(self.island.probe, self.island.centres)
        chances = self.island.classes.rule("riemannian").posteriors(self.island.probe[None])
        return {
            "nearest": self.cells.classes.kinds[to_cells.argmin()].name,
            "nearest_distance": number(to_cells.min()),
            "to_first": number(to_two[_FIRST]),
            "to_second": number(to_two[_SECOND]),
            "winner": self.island.classes.kinds[chances.argmax()].name,
            "chance": probability(chances.max()),
        }

    def _agreement(self, points: Floats) -> dict[str, str]:
        classes = self.priors.classes
        fresh, labels = points[classes.held_out, None], classes.labels[classes.held_out]
        ours, theirs = (classes.rule(name).decide(fresh) for name in _RIVALS)
        return {
            "fresh": str(len(labels)),
            "differ": str(np.count_nonzero(ours != theirs)),
            "riemannian": str(np.count_nonzero(ours == labels)),
            "conjugate": str(np.count_nonzero(theirs == labels)),
        }

    def _cells(self) -> Block:
        plots = [
            titled("The half-plane", self.cells.plot("plane", "nearest", self.viewports)),
            titled(
                "The same cells in the Klein disk",
                self.cells.plot("disk", "nearest", self.viewports, geometry="klein"),
            ),
        ]
        task = "drag a centre in either map. In the disk, the borders stay straight."
        return exhibit("cells", plots, try_this=task)

    def _island(self) -> Block:
        plot = self.island.plot("plane", "riemannian", self.viewports, Decisions.contours)
        task = "lower γ to 0.12, then drag the diamond through the second class's centre."
        return exhibit("island", [plot], [slider(self.param.gamma)], try_this=task)

    def _priors(self, points: Floats) -> Block:
        classes = self.priors.classes

        def extras(decisions: Decisions) -> list[Layer]:
            return [*decisions.contours(), Dots(points, classes.labels, radius=1.8, alpha=0.6)]

        def with_hatching(decisions: Decisions) -> list[Layer]:
            return [decisions.disagreement(classes.rule("riemannian")), *extras(decisions)]

        plots = [
            titled(title, self.priors.plot(rule, rule, self.viewports, layers, probe=False))
            for title, rule, layers in (
                ("Riemannian prior", "riemannian", extras),
                ("Conjugate prior, hatched where it differs", "conjugate", with_hatching),
            )
        ]
        task = "lower γ to 0.1, and the contours become alike. Then raise it to 1."
        return exhibit("priors", plots, [slider(self.param.spread)], try_this=task)
