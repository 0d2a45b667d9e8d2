"""Lesson 1: a distribution is a point, and Euclid measures it badly."""

from collections.abc import Sequence
from functools import partial

from raolab.core.geometry.coordinates import COORDINATES
from raolab.core.geometry.normal import bayes_accuracy, overlap
from raolab.viz.figure.controls import Button
from raolab.viz.figure.layers import Area, Box, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Fields
from raolab.viz.figure.numbers import number, percent
from raolab.viz.figure.scene import Block
from raolab.viz.lessons.lesson import Lesson, Live, exhibit
from raolab.viz.lessons.parts import EUCLID, Pins, bell, bells, plane
from raolab.viz.lessons.points_game import Game

_TALL = Box(-4, 4, 0, 6.4)


class PointsLesson(Lesson):
    prose = "points"

    def __init__(self) -> None:
        super().__init__()
        self.one = Pins("one", "A", [[1, 1]])
        self.two = Pins("two", "AB", [[-1, 1], [1, 1.5]], _TALL)
        self.games = [Game("narrow", 0.25), Game("wide", 2.5)]

    def memory(self) -> Sequence[Fields]:
        narrow, wide = (game.fields() for game in self.games)
        return [{"points.one": self.one.field(), "points.two": self.two.field(), **narrow, **wide}]

    def live(self) -> Live:
        (mu, sigma), (a, b) = self.one.points[0], self.two.points
        numbers = {
            "mu": number(mu, 2),
            "sigma": number(sigma, 2),
            "euclid": number(COORDINATES["sd"].euclidean_distance(a, b)),
            "accuracy": percent(bayes_accuracy(a, b)),
        }
        for game in self.games:
            yours, rule = game.scores()
            numbers[f"{game.id}_yours"] = f"{yours} of {len(game.guesses)}"
            numbers[f"{game.id}_rule"] = f"{rule} of {len(game.guesses)}"
            numbers[f"{game.id}_ceiling"] = f"{100 * game.ceiling:.2f}\u00a0%"
        games = exhibit(
            "game",
            [game.block(f"The {game.id} pair, σ = {game.sources[0, 1]:g}") for game in self.games],
            try_this="play ten rounds on each side. Each guess deals three new dots.",
        )
        figures = {"point": self._point(), "game": games, "ruler": self._ruler()}
        return Live(figures, numbers, {"plane": self.two.link(path="euclidean")})

    def _point(self) -> Block:
        curve = bells("one-bell", self.one.points, bell(self.one.points[0], 0, "A", True), 2.2)
        return exhibit(
            "point",
            [
                titled("A point", plane("points-one", "One normal", self.one.handles(), 1)),
                titled("The distribution that it stands for", curve),
            ],
            try_this="drag A sideways, then down towards the edge σ = 0.",
            short=True,
        )

    def _ruler(self) -> Block:
        points = self.two.points
        layers = [Lines([points], EUCLID, width=2), *self.two.handles()]
        shared = Area([overlap(*points)], "muted", alpha=0.35)
        curves = [shared, *bell(points[0], 0, "A"), *bell(points[1], 1, "B")]
        buttons = [
            Button(
                id,
                label,
                partial(self._rescale, by),
                enabled=bool(self.two.reachable(by * points).all()),
            )
            for id, label, by in (("halve", "Halve all", 0.5), ("double", "Double all", 2.0))
        ]
        return exhibit(
            "ruler",
            [
                titled("What the ruler sees", plane("points-two", "Two normals", layers, 1, _TALL)),
                titled("What the measurements see", bells("two-bells", points, curves)),
            ],
            buttons,
            try_this="take both points to the top, then to the bottom, keeping their means.",
        )

    def _rescale(self, factor: float) -> None:
        if self.two.reachable(factor * self.two.points).all():
            self.two.points = factor * self.two.points
