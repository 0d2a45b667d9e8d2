"""A distribution is a point, and what the ordinary ruler between two such points measures."""

import math
from functools import lru_cache, partial
from typing import ClassVar

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import normal
from raolab.core.geometry.halfplane import pair
from raolab.viz.runtime.fields import Integer, ListOf
from raolab.viz.runtime.state import Part, State
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Axis, Block, Group, Plot, Span, Text
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.controls import Button
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.views.learn.parts import EUCLID, Pins, bell, bells, shaded, visit_pair

_TALL = Box(-4, 4, 0, 6.4)
_SIZE, _ROUNDS = 3, 20
_SOURCES = {id: pair(np.array([-0.5, 0.5]), sd) for id, sd in (("narrow", 0.25), ("wide", 2.5))}


class Game(State):
    """Which of two normal distributions gave these measurements?"""

    id: ClassVar[str]

    guesses = ListOf(Integer(0, (0, 1)), max_length=_ROUNDS)
    seed = Integer()

    @property
    def sources(self) -> Floats:
        return _SOURCES[self.id]

    @property
    def ceiling(self) -> float:
        """The best rule's long-run score. With equal σ, the mean holds all the evidence."""
        return normal.bayes_accuracy(*normal.law_of_mean(self.sources, _SIZE))

    def scores(self) -> tuple[int, int]:
        """The reader's, and the likelihood rule's on the same rounds."""
        rounds = [self._round(at) for at in range(len(self.guesses))]
        yours = sum(guess == each[0] for guess, each in zip(self.guesses, rounds, strict=True))
        return yours, sum(source == best for source, _, best in rounds)

    def block(self) -> Block:
        played = len(self.guesses)
        values = self._round(min(played, _ROUNDS - 1))[1]
        top = float(normal.bell_curve(self.sources)[..., 1].max())
        layers = [
            *bell(self.sources[0], 0, "A", filled=True),
            *bell(self.sources[1], 1, "B", filled=True),
            Dots(pair(values, top * np.linspace(0.05, 0.15, _SIZE)), radius=4.5),
        ]
        reach = max(7.5, 1.05 * float(np.abs(values).max()))
        box = Box(-reach, reach, 0, 1.18 * top)
        plot = Plot(self.id, "Two bells and a sample", box, layers, x=Axis("measured value"))
        goes_on = played < _ROUNDS
        buttons = [
            Button(f"{self.id}-{name}", f"From {name}", partial(self._guess, at), enabled=goes_on)
            for at, name in enumerate("AB")
        ]
        again = Button(f"{self.id}-again", "New game", self._restart, enabled=played > 0)
        titled = Figure(plot, f"The {self.id} pair, σ = {self.sources[0, 1]:g}")
        return Group("column grows", [titled, Group("toolbar", [*buttons, again]), self._verdict()])

    def _verdict(self) -> Block:
        played = len(self.guesses)
        if not played:
            return Text("Which bell gave the three dots?", id=f"{self.id}-score")
        source = self._round(played - 1)[0]
        right = source == self.guesses[-1]
        said = Span("Right. " if right else "Wrong. ", "accent" if right else "alert", bold=True)
        score = f"That was {'AB'[source]}. You have {self.scores()[0]} of {played}."
        return Text(
            [said, score, " Game over." if played == _ROUNDS else ""], id=f"{self.id}-score"
        )

    def _round(self, at: int) -> tuple[int, Floats, int]:
        return _dealt(self.id, self.seed, at)

    def _guess(self, source: int) -> None:
        self.guesses = (*self.guesses, source)[:_ROUNDS]

    def _restart(self) -> None:
        self.guesses, self.seed = (), self.seed + 1


@lru_cache(maxsize=1024)
def _dealt(game: str, seed: int, at: int) -> tuple[int, Floats, int]:
    """A round's source, its measurements, and the likelihood rule's guess."""
    # The id is in the seed, so that one game does not give the other's answers away.
    generator = np.random.default_rng([seed, at, *game.encode()])
    source, values = normal.sample_one_source(_SOURCES[game], _SIZE, generator)
    return source, values, normal.likeliest_source(_SOURCES[game], values)


class NarrowGame(Game):
    id = "narrow"


class WideGame(Game):
    id = "wide"


class Games(View):
    name, title = "learn.game", "Guess which of two normals gave a sample"

    narrow, wide = Part(NarrowGame), Part(WideGame)

    def quantities(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for game in (self.narrow, self.wide):
            scores = *game.scores(), len(game.guesses), game.ceiling
            names = (f"{game.id}_{name}" for name in ("yours", "rule", "rounds", "ceiling"))
            found |= dict(zip(names, scores, strict=True))
        return found

    @figure
    def narrow_pair(self) -> Block:
        return self.narrow.block()

    @figure
    def wide_pair(self) -> Block:
        return self.wide.block()


class Point(View):
    name, title = "learn.point", "One normal, as a point and as a bell"

    one = Pins("A", [[1, 1]])

    def quantities(self) -> dict[str, float]:
        return {"mu": self.one[0, 0], "sigma": self.one[0, 1]}

    @figure
    def plane(self) -> Figure:
        return Figure(Point.one.plane(self, "One normal", aspect=0), "A point")

    @figure
    def curve(self) -> Figure:
        curve = bells("bell", self.one, bell(self.one[0], 0, "A", True), 2.2)
        return Figure(curve, "The distribution that it stands for")


class EuclideanRuler(View):
    name, title = "learn.ruler", "Euclid's distance, beside the area that two bells share"

    two = Pins("AB", [[-1, 1], [1, 1.5]], _TALL)

    def quantities(self) -> dict[str, float]:
        a, b = self.two
        return {"euclid": math.dist(a, b), "accuracy": normal.bayes_accuracy(a, b)}

    def visit(self) -> Visit:
        return visit_pair(self.two, path="euclidean")

    @figure
    def plane(self) -> Figure:
        ruler = Lines([self.two], EUCLID, width=2)
        plane = EuclideanRuler.two.plane(self, "Two normals", [ruler], aspect=1)
        return Figure(plane, "What the ruler sees", legend=line_legend(("the ruler", EUCLID)))

    @figure
    def overlap(self) -> Figure:
        points = self.two
        shared = Area([normal.overlap(*points)], "muted", alpha=0.35)
        curves = [shared, *bell(points[0], 0), *bell(points[1], 1)]
        legend = [*line_legend(("A", 0), ("B", 1)), Span("shared area", "muted", swatch="dot")]
        return Figure(bells("bells", points, curves), "What the measurements see", legend=legend)

    @control
    def halve(self) -> Button:
        return self._rescaler("halve", 0.5)

    @control
    def double(self) -> Button:
        return self._rescaler("double", 2.0)

    def _rescaler(self, verb: str, factor: float) -> Button:
        def fits() -> bool:
            return bool(EuclideanRuler.two.reachable(factor * self.two).all())

        def rescale() -> None:
            if fits():
                self.two = factor * self.two

        return Button(verb, f"{verb.capitalize()} all", rescale, enabled=fits())


class Grains(View):
    name, title = "learn.grains", "The ruler's distance, as the work of moving sand"

    heaps = Pins("AB", [[-2, 0.7], [1.5, 1.6]], Box(-3, 3, 0, 2.4))

    def quantities(self) -> dict[str, float]:
        return {"distance": math.dist(*self.heaps)}

    @figure
    def plane(self) -> Figure:
        ruler = Lines([self.heaps], EUCLID, width=2)
        plane = Grains.heaps.plane(self, "Two normals", [ruler], aspect=0)
        return Figure(plane, "Two heaps")

    @figure
    def moves(self) -> Figure:
        curves = normal.bell_curve(self.heaps)
        curves[..., 1] /= curves[..., 1].max()
        # A stands above the grains' paths, and B hangs below them.
        sides = np.array([[1], [-1]])
        curves[..., 1] = sides * (0.6 + curves[..., 1])
        grains = pair(normal.matched_quantiles(self.heaps, 25), 0.6 * sides)
        layers: list[Layer] = [Lines(grains.swapaxes(0, 1), EUCLID, alpha=0.7)]
        for at, curve in enumerate(curves):
            layers += [
                *shaded([curve], at, 0.16, 2),
                Dots(grains[at], at),
                Label(curve[len(curve) // 2], "AB"[at], at, offset=(0, 20 * at - 10), bold=True),
            ]
        box, x = Box(-7.5, 7.5, -2.1, 2.1), Axis("measured value")
        return Figure(Plot("moves", self.title, box, layers, x=x), "Where each grain goes")
