"""EM as alternating e- and m-projections, on a mixture small enough to draw exactly."""

from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.charts.stereographic import stereographic
from raolab.core.simulations.hidden_coins import completion, em_path, model
from raolab.viz.runtime.fields import Integer, Number
from raolab.viz.runtime.view import View, figure
from raolab.viz.scene.blocks import Axis, Camera, Plot, Span
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.learn.parts import EXPONENTIAL, MIXTURE, rectangles

_LAWS = family("categorical")
_MAX_STEPS, _MAX_LETTERS = 24, 12
_WEIGHTS = np.arange(2, 99) / 100
# The map stretches what is near an edge, so the shares crowd towards 0 and 1.
_SHARES = np.sin(np.linspace(0, np.pi / 2, 65)) ** 2
_SIDE = completion(1, _SHARES)
_EDGE = stereographic(np.concatenate([np.roll(_SIDE, turn, axis=1) for turn in (0, 2, 1)]))
_MODELS = stereographic(model(_SHARES))
_CORNERS = (("trick heads", (20, 24)), ("fair heads", (-20, 24)), ("tails", (0, -12)))
_OUTCOMES: list[tuple[str, Colour]] = [("trick heads", 1), ("fair heads", 0), ("tails", "faint")]
_SQUARE = 0.04


@lru_cache(maxsize=4)
def _legs(start: float, heads: float, steps: int) -> list[Floats]:
    """The geodesic of each step, on the map: an e-geodesic first, and then an m-geodesic."""
    points = em_path(start, heads, steps)
    return [
        stereographic(_LAWS.geodesic(points[at], points[at + 1], _SHARES[::4], (1, -1)[at % 2]))
        for at in range(steps)
    ]


def _corner_mark(leg: Floats, target: Floats) -> Floats:
    """Two sides of a small rhombus, in the angle at which a path ends on a target curve."""
    foot = leg[-1]
    at = int(np.linalg.norm(target[1:] + target[:-1] - 2 * foot, axis=1).argmin())
    sides = leg[-2] - foot, target[at] - target[at + 1]
    back, along = (_SQUARE * side / np.linalg.norm(side) for side in sides)
    return np.asarray(foot + np.array([back, back + along, along]))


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

    def _handle(self) -> Handle:
        def weight_at(place: Floats) -> Floats:
            gaps = np.linalg.norm(stereographic(model(_WEIGHTS)) - place, axis=1)
            return _WEIGHTS[[int(gaps.argmin())]]

        def put(values: Floats) -> None:
            self.start = float(values[0])

        def move(drag: Drag) -> None:
            put(weight_at(drag.place))

        weight = Quantity("w", self.start, AlternatingProjections.start.bounds, step=0.01)
        place, exact = stereographic(model(self.start)), ExactValues([weight], put, weight_at)
        return Handle("guess", place, "The first guess", move, shape="diamond", exact=exact)

    @figure
    def zigzag(self) -> Figure:
        data = stereographic(completion(self.heads, _SHARES))
        legs = _legs(self.start, self.heads, self.steps)
        marks = [
            _corner_mark(leg, (data, _MODELS)[at % 2])
            for at, leg in enumerate(legs)
            if np.linalg.norm(leg[-1] - leg[0]) > 2.5 * _SQUARE
        ]
        corners = zip(stereographic(np.eye(3)), _CORNERS, strict=True)
        layers: list[Layer] = [
            Area([_EDGE], "faint", alpha=0.12, outline="faint"),
            Lines([data], "ink", width=2, dash=(6, 4)),
            Lines([_MODELS], "ink", width=2),
            Lines(marks, "muted"),
            Lines(legs[::2], EXPONENTIAL, width=2.6),
            Lines(legs[1::2], MIXTURE, width=2.6),
            Dots(stereographic(em_path(self.start, self.heads, self.steps)[-1:]), radius=4),
            *(Label(place, name, offset=offset) for place, (name, offset) in corners),
            Label(data[-1], "data", "ink", offset=(-6, 0), align="right", bold=True),
            Label(_MODELS[0], "model", "ink", offset=(6, -6), align="left", bold=True),
            self._handle(),
        ]
        description = "The steps of EM between the model and the completions of the data"
        camera, box = Camera("zigzag", "", locked=True), Box(-1.05, 1.05, -0.75, 1.2)
        plot = Plot("zigzag", description, box, layers, camera=camera, bare=True)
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
