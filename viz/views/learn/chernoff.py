"""Telling two distributions apart: the Chernoff point, and the rate at which mistakes die out."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from raolab.core import family
from raolab.core.arrays import Floats
from raolab.core.geometry.charts.simplex import Triangle
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.information_projection import contours, section
from raolab.core.geometry.paths import exponential_path, trace
from raolab.core.simulations import chernoff as theory
from raolab.viz.runtime.fields import Flag, Integer, Number
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Span
from raolab.viz.scene.chart import Series, line_chart, line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Dots, Label, Layer, Lines
from raolab.viz.views.learn.parts import EXPONENTIAL, MIXTURE, Pins, chart, shaded
from raolab.viz.views.learn.ternary import (
    field_handle,
    shares_field,
    triangle,
    whole,
)

_CHART = Triangle()
_CATEGORICAL, _NORMAL = family("categorical"), family("normal")
_STEPS = np.linspace(0, 1, 61)
_ROLLS = np.array([1, 2, 3, 5, 7, *theory.STOPS], np.float64)
_DOTS = 150
#: Rounds with the same tally would hide each other, so each dot is nudged within its cell.
_NUDGES = np.random.default_rng(0).uniform(-0.25, 0.25, (2 * _DOTS, 2))
_LOWEST = 1e-6

_Key = tuple[float, ...]


class _Contest(NamedTuple):
    """All that depends on the two dice alone."""

    dice: Floats
    best: theory.Chernoff
    exact: Floats
    ground: list[Layer]


@lru_cache(maxsize=8)
def _contest(key: _Key) -> _Contest:
    p, q = dice = np.reshape(key, (2, 3))
    best = theory.chernoff(_CATEGORICAL, p, q)
    ground: list[Layer] = []
    for colour, die in enumerate(dice):
        ball = _CHART.project(contours(partial(_CATEGORICAL.kl, q=die), die, [best.information]))
        ground += shaded(ball, colour, 0.1, 1)
    border = _CHART.project(section(np.log(q / p)))
    ground += [
        Lines([border] if len(border) else [], MIXTURE, width=2.5),
        Lines([_CHART.project(_CATEGORICAL.geodesic(p, q, _STEPS, alpha=1))], EXPONENTIAL, width=2),
    ]
    exact = np.array([theory.bayes_error(dice, int(rolls)) for rolls in _ROLLS])
    return _Contest(dice, best, exact, ground)


@lru_cache(maxsize=8)
def _rounds(key: _Key, rolls: int, only_mistakes: bool) -> list[Layer]:
    """A dot a round, in the colour of its source, and a ring round each mistake."""
    dice = _contest(key).dice
    if only_mistakes:
        tallies = theory.typical_mistakes(dice, rolls, 2 * _DOTS)
        sources = 1 - theory.names_second(dice, tallies)
    else:
        tallies = theory.simulated_tallies(dice, rolls, _DOTS).reshape(-1, 3)
        sources = np.repeat([0, 1], _DOTS)
    places = _CHART.project(tallies / rolls) + _NUDGES / max(rolls, 10)
    is_ringed = (theory.names_second(dice, tallies) != sources) & (not only_mistakes)
    return [
        Dots(places, sources, radius=2, alpha=0.65, id="rounds"),
        Dots(places[is_ringed], "alert", radius=4, hollow=True, id="mistakes"),
    ]


class TwoDice(View):
    name, title = "learn.two_dice", "Which of two dice was rolled, and how often are we wrong?"
    essentials = "plane errors rolls"

    p, q = shares_field([0.6, 0.15]), shares_field([0.2, 0.4])
    rolls = Integer(10, (1, theory.MAX_ROLLS), label="Rolls a round, n")
    only_mistakes = Flag(False, label="Show only mistakes")

    @property
    def _key(self) -> _Key:
        return (*whole(self.p), *whole(self.q))

    def quantities(self) -> dict[str, float]:
        dice, best, *_ = _contest(self._key)
        error = self.kept(theory.bayes_error, dice, self.rolls)
        bound = float(theory.chernoff_bound(best.information, self.rolls))
        return {
            "information": best.information,
            "error": error,
            "bound": bound,
            "excess": bound / error,
            "refined": float(theory.refined_error(dice, best, self.rolls)),
            "measured": float(theory.measured_exponent(error, self.rolls)),
        }

    @figure
    def plane(self) -> Figure:
        contest = _contest(self._key)
        point = _CHART.project(contest.best.point)
        layers = [
            *contest.ground,
            *_rounds(self._key, self.rolls, self.only_mistakes),
            Dots(point[None], radius=5, id="point"),
            Label(point, "R*", "ink", offset=(0, -14), bold=True),
            field_handle(self, "p", _CHART, "P", 0),
            field_handle(self, "q", _CHART, "Q", 1),
        ]
        legend = [
            Span("from P", 0, swatch="dot"),
            Span("from Q", 1, swatch="dot"),
            *([] if self.only_mistakes else [Span("mistake", "alert", swatch="ring")]),
            *line_legend(("border", MIXTURE), ("e-geodesic", EXPONENTIAL)),
        ]
        title = f"{2 * _DOTS} {'mistaken ' * self.only_mistakes}rounds, with n = {self.rolls}"
        plot = triangle(_CHART, "Two dice, and the shares of the faces in each round", layers)
        return Figure(plot, title, legend=legend)

    @figure
    def errors(self) -> Figure:
        dice, best, exact, _ = _contest(self._key)
        simulated = self.kept(theory.simulated_errors, dice)
        marks: list[Series | Layer] = [
            Lines([pair(self.rolls, [_LOWEST, 1])], "faint"),
            Series(_ROLLS, theory.chernoff_bound(best.information, _ROLLS), EXPONENTIAL, 2, (5, 4)),
            Series(_ROLLS, exact, "ink"),
            Dots(pair(theory.STOPS, simulated)[simulated > 0], "alert", radius=4, id="simulated"),
        ]
        x, y = Axis("rolls, n"), Axis("chance of a mistake", "log")
        plot = line_chart(
            "errors", "The error rate", marks, x, y, x_range=(0, 103), y_range=(_LOWEST, 1)
        )
        legend = [
            Span(f"{theory.ROUNDS:,} simulated rounds", "alert", swatch="dot"),
            Span("exact", "ink", swatch="line"),
            Span("½ exp(−nC)", EXPONENTIAL, swatch="dashes"),
        ]
        return Figure(plot, "Mistakes die out exponentially", legend=legend)

    @figure
    def exponent(self) -> Figure:
        (dice, best, exact, _), late = _contest(self._key), _ROLLS[_ROLLS >= 10]
        refined = theory.refined_error(dice, best, late)
        measured = theory.measured_exponent(exact, _ROLLS)
        marks: list[Series | Layer] = [
            Series(np.array([0, 103]), np.full(2, best.information), EXPONENTIAL, 2, (5, 4)),
            Series(late, theory.measured_exponent(refined, late), 2, 2),
            Series(_ROLLS, measured, "ink"),
            Dots(pair(self.rolls, self.quantities()["measured"])[None], "ink", radius=5),
        ]
        x, y, top = Axis("rolls, n"), Axis("−ln(2 × error) / n"), max(measured[2], 0.01)
        plot = line_chart(
            "exponent", "The measured exponent", marks, x, y, x_range=(0, 103), y_range=(0, top)
        )
        legend = [
            *line_legend(("exact", "ink"), ("with the prefactor", 2)),
            Span("C", EXPONENTIAL, swatch="dashes"),
        ]
        return Figure(plot, "The measured exponent comes down to C slowly", legend=legend)


@lru_cache(maxsize=8)
def _balance(key: _Key) -> tuple[theory.Chernoff, Floats]:
    a, b = np.reshape(key, (2, 2))
    return theory.chernoff(_NORMAL, a, b), theory.divergences_along(_NORMAL, a, b, _STEPS)


class ChernoffPoint(View):
    name, title = "learn.chernoff_point", "The point of the e-geodesic where two divergences agree"

    ends = Pins("PQ", [[-2, 0.8], [2, 2.6]])
    share = Number(0.5, (0, 1), label="Way from P to Q, t")

    def _here(self) -> Floats:
        return theory.divergences_along(_NORMAL, self.ends[0], self.ends[1], self.share)

    def quantities(self) -> dict[str, float]:
        best = _balance(tuple(self.ends.flat))[0]
        here = dict(zip(("to_p", "to_q", "exponent"), self._here().tolist(), strict=True))
        return {**here, "best": best.share, "information": best.information}

    @figure
    def plane(self) -> Figure:
        p, q = self.ends
        blend = exponential_path(p, q, self.share)
        layers: list[Layer] = [
            Lines([trace(exponential_path, p, q, 30)], EXPONENTIAL, width=2.5),
            Dots(blend[None], EXPONENTIAL, radius=5),
            Label(blend, "R", EXPONENTIAL, offset=(10, 10), bold=True),
        ]
        plot = ChernoffPoint.ends.plane(self, "The e-geodesic of two normals", layers)
        return Figure(plot, "R moves along the e-geodesic")

    @figure
    def balance(self) -> Figure:
        (best, curves), colours = _balance(tuple(self.ends.flat)), (0, 1, EXPONENTIAL)
        top = max(2.6 * best.information, 0.01)
        layers: list[Layer] = [
            Lines([pair(self.share, [0, top])], "faint"),
            *(Lines([pair(_STEPS, y)], c, width=2) for y, c in zip(curves, colours, strict=True)),
            Dots(pair(self.share, self._here()), np.array(colours), radius=4),
        ]
        plot = chart(
            "balance", "Two divergences and an arch", Box(0, 1, 0, top), layers, "t", "nats"
        )
        legend = line_legend(("KL(R ‖ P)", 0), ("KL(R ‖ Q)", 1), ("−ψ(t)", EXPONENTIAL))
        return Figure(plot, "The divergences cross at the top of the arch", legend=legend)
