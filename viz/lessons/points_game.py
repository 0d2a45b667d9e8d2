"""A game: which of two normal distributions gave these measurements?"""

from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.normal import (
    bayes_accuracy,
    bell_curve,
    law_of_mean,
    likeliest_source,
    sample_one_source,
)
from raolab.viz.figure.controls import Button
from raolab.viz.figure.layers import Box, Dots
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Field, attribute, several, whole
from raolab.viz.figure.scene import Axis, Block, Group, Plot, Span, Text
from raolab.viz.lessons.parts import bell

SIZE = 3
ROUNDS = 20


class Game:
    def __init__(self, id: str, sd: float) -> None:
        self.id = id
        self.sources = np.array([[-0.5, sd], [0.5, sd]])
        self.guesses: tuple[int, ...] = ()
        self.seed = 0
        self._dealt: dict[tuple[int, int], tuple[int, Floats, int]] = {}

    def fields(self) -> dict[str, Field]:
        return {
            f"{self.id}.guesses": attribute(self, "guesses", several(whole(0, 1), ROUNDS)),
            f"{self.id}.seed": attribute(self, "seed", whole()),
        }

    @property
    def ceiling(self) -> float:
        """The best rule's long-run score. With equal σ, the mean holds all the evidence."""
        return bayes_accuracy(*law_of_mean(self.sources, SIZE))

    def scores(self) -> tuple[int, int]:
        """The reader's, and the likelihood rule's on the same rounds."""
        rounds = [self._round(at) for at in range(len(self.guesses))]
        yours = sum(guess == each[0] for guess, each in zip(self.guesses, rounds, strict=True))
        return yours, sum(source == best for source, _, best in rounds)

    def block(self, title: str) -> Block:
        played = len(self.guesses)
        values = self._round(min(played, ROUNDS - 1))[1]
        top = float(bell_curve(self.sources)[..., 1].max())
        layers = [
            *bell(self.sources[0], 0, "A", filled=True),
            *bell(self.sources[1], 1, "B", filled=True),
            Dots(pair(values, top * np.linspace(0.05, 0.15, SIZE)), radius=4.5),
        ]
        reach = max(7.5, 1.05 * float(np.abs(values).max()))
        box = Box(-reach, reach, 0, 1.18 * top)
        plot = Plot(self.id, "Two bells and a sample", box, layers, x=Axis("measured value"))
        buttons = [
            Button(
                f"{self.id}-{name}",
                f"From {name}",
                partial(self._guess, at),
                enabled=played < ROUNDS,
            )
            for at, name in enumerate("AB")
        ]
        again = Button(f"{self.id}-again", "New game", self._restart, enabled=played > 0)
        return titled(title, plot, Group("toolbar", [*buttons, again]), self._verdict())

    def _verdict(self) -> Block:
        played = len(self.guesses)
        if not played:
            return Text("Which bell gave the three dots?", id=f"{self.id}-score")
        source = self._round(played - 1)[0]
        right = source == self.guesses[-1]
        said = Span("Right. " if right else "Wrong. ", "accent" if right else "alert", bold=True)
        score = f"That was {'AB'[source]}. You have {self.scores()[0]} of {played}."
        return Text([said, score, " Game over." if played == ROUNDS else ""], id=f"{self.id}-score")

    def _round(self, at: int) -> tuple[int, Floats, int]:
        if (self.seed, at) not in self._dealt:
            # The id is in the seed, so that one game does not give the other's answers away.
            generator = np.random.default_rng([self.seed, at, *self.id.encode()])
            source, values = sample_one_source(self.sources, SIZE, generator)
            self._dealt[self.seed, at] = source, values, likeliest_source(self.sources, values)
        return self._dealt[self.seed, at]

    def _guess(self, source: int) -> None:
        self.guesses = (*self.guesses, source)[:ROUNDS]

    def _restart(self) -> None:
        self.guesses, self.seed, self._dealt = (), self.seed + 1, {}
