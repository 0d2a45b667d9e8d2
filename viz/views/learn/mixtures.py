"""EM as alternating e- and m-projections, on a mixture small enough to draw exactly."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.charts.simplex import Stereographic
from raolab.core.geometry.information_projection import corner_mark
from raolab.core.simulations.hidden_coins import completion, em_path, model
from raolab.viz.runtime.fields import Integer, Number
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.learn.parts import EXPONENTIAL, MIXTURE, number_handle, rectangles
from raolab.viz.views.learn.ternary import triangle

_LAWS = family("categorical")
_MAX_STEPS, _MAX_LETTERS = 24, 12
_WEIGHTS = np.arange(2, 99) / 100
# The map stretches what is near an edge, so the shares crowd towards 0 and 1.
_SHARES = np.sin(np.linspace(0, np.pi / 2, 65)) ** 2
_OUTCOMES: list[tuple[str, Colour]] = [("trick heads", 1), ("fair heads", 0), ("tails", "faint")]
_MAP = Stereographic(tuple(name for name, _ in _OUTCOMES))
_MODELS = _MAP.project(model(_SHARES))
#: The side of the mark of a right angle, as a Fisher–Rao length.
_SQUARE = 0.08


@lru_cache(maxsize=4)
def _legs(start: float, heads: float, steps: int) -> tuple[list[Floats], list[Floats]]:
    """Each step's geodesic, e and m in turn, and the marks of the longer ones' right angles."""
    legs, marks = [], []
    for at, (origin, foot) in enumerate(pairwise(em_path(start, heads, steps))):
        legs.append(_MAP.project(_LAWS.geodesic(origin, foot, _SHARES[::4], (1, -1)[at % 2])))
        if _LAWS.distance(origin, foot) > 2.5 * _SQUARE:
            p, r = (origin, model(foot[0] / 2)) if at % 2 else (completion(heads, 0), origin)
            marks.append(_MAP.project(corner_mark(foot, p, r, _SQUARE)))
    return legs, marks


def _weight_at(place: Floats) -> float:
    return float(_WEIGHTS[np.linalg.norm(_MAP.project(model(_WEIGHTS)) - place, axis=1).argmin()])


class AlternatingProjections(View):
    name, title = "learn.em", "EM as alternating e- and m-projections"

    start = Number(0.9, (0.02, 0.98), label="First guess of w")
    heads = Number(0.6, (0.3, 0.9), label="Share of heads seen")
    steps = Integer(6, (0, _MAX_STEPS), label="Steps taken")

    def quantities(self) -> dict[str, float]:
        # Before the first step, the divergence is that of the first E-step.
        last = max(self.steps, 1)
        points = em_path(self.start, self.heads, last)
        completed, fitted = points[-2:][:: -1 if last % 2 else 1]
        return {"weight": fitted[0], "divergence": float(_LAWS.kl(completed, fitted))}

    @figure
    def zigzag(self) -> Figure:
        data, guess = _MAP.project(completion(self.heads, _SHARES)), _MAP.project(model(self.start))
        legs, marks = _legs(self.start, self.heads, self.steps)
        look: dict[str, Any] = {"id": "guess", "label": "The first guess", "shape": "diamond"}
        layers: list[Layer] = [
            Lines([data], "ink", width=2, dash=(6, 4)),
            Lines([_MODELS], "ink", width=2),
            Lines(marks, "muted"),
            Lines(legs[::2], EXPONENTIAL, width=2.6),
            Lines(legs[1::2], MIXTURE, width=2.6),
            Dots(_MAP.project(em_path(self.start, self.heads, self.steps)[-1:]), radius=4),
            Label(data[-1], "data", "ink", offset=(-6, 0), align="right", bold=True),
            Label(_MODELS[0], "model", "ink", offset=(6, -6), align="left", bold=True),
            number_handle(self, "start", guess, "w", _weight_at, **look),
        ]
        description = "The steps of EM between the model and the completions of the data"
        plot = triangle(_MAP, description, layers, Box(-0.64, 0.64, -0.13, 0.97), "{}", "zigzag")
        legend = line_legend(("E-step", EXPONENTIAL), ("M-step", MIXTURE))
        return Figure(plot, "Each step drops a perpendicular", legend=legend)

    @figure
    def bars(self) -> Figure:
        points = em_path(self.start, self.heads, self.steps)
        levels = np.column_stack([np.zeros(len(points)), points.cumsum(axis=1)])
        steps = np.arange(len(points))
        box = Box(-0.6, max(self.steps, 6) + 0.6, 0, 1.1)
        layers: list[Layer] = [
            Area(rectangles(steps - 0.4, steps + 0.4, *levels.T[k : k + 2]), colour, alpha=0.75)
            for k, (_, colour) in enumerate(_OUTCOMES)
        ]
        seen = np.array([[box.left, self.heads], [box.right, self.heads]])
        layers.append(Lines([seen], "ink", width=2, dash=(6, 4)))
        for at in range(1, self.steps + 1) if self.steps <= _MAX_LETTERS else ():
            name, colour = (("M", MIXTURE), ("E", EXPONENTIAL))[at % 2]
            layers.append(Label(np.array([at, 1.05]), name, colour, bold=True))
        description = "The probabilities of the three outcomes after each step"
        plot = Plot("bars", description, box, layers, x=Axis("step", "count"), y=Axis())
        legend = [Span(name, colour, swatch="square") for name, colour in _OUTCOMES]
        legend.append(Span("heads seen", "ink", swatch="dashes"))
        return Figure(plot, "The same points, as probabilities", legend=legend)
