"""An exponential family's potential, its Legendre transform, and the two sets of coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, partial
from operator import itemgetter

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.families.binomial import Binomial
from raolab.core.families.kinds.one_parameter import OneParameter
from raolab.core.families.normal import Normal
from raolab.core.families.poisson import Poisson
from raolab.core.geometry.halfplane import pair
from raolab.viz.runtime.fields import Array, Option
from raolab.viz.runtime.view import View, control, figure
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.controls import Button
from raolab.viz.scene.exact import Quantity
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Drag, Handle, Layer, Lines
from raolab.viz.scene.numbers import formatted
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.stage import row_setter
from raolab.viz.views.learn.parts import (
    EXPONENTIAL,
    FISHER,
    MIXTURE,
    chart,
    handle,
    rectangles,
    shaded,
)

_GAP = 4


@dataclass(frozen=True)
class _Graph:
    """The graph of ψ over θ, or of φ over η. Its methods name a distribution by its θ."""

    id: str
    symbol: str
    axes: tuple[str, str]
    colour: Colour
    function: Callable[[ArrayLike], Floats]
    #: From θ to the coordinate across the plot, and back.
    across: Callable[[ArrayLike], Floats]
    back: Callable[[ArrayLike], Floats]
    slope: Callable[[ArrayLike], Floats]
    #: The values of θ for which the curve is drawn, and the plot's left and right.
    drawn: tuple[float, float]
    sides: tuple[float, float]

    @cached_property
    def curve(self) -> Floats:
        return self.place(np.linspace(*self.drawn, 121))

    def place(self, theta: ArrayLike) -> Floats:
        x = self.across(theta)
        return pair(x, self.function(np.asarray(x)[..., None]))

    def tangent(self, theta: float, x: ArrayLike, bend: float = 0) -> Floats:
        """Points of the tangent at θ or, with a second derivative, of the parabola that fits."""
        at, height = self.place(theta)
        return pair(x, np.polyval([bend / 2, self.slope(theta), height], np.subtract(x, at)))

    def plot(self, heights: tuple[float, float], layers: list[Layer], under: int = 0) -> Plot:
        """The curve with some layers, of which the first `under` lie beneath it."""
        layers = [*layers[:under], Lines([self.curve], self.colour, width=2.5), *layers[under:]]
        box = Box(*self.sides, *heights)
        return chart(self.id, f"The graph of the {self.axes[1]}", box, layers, *self.axes)


@dataclass(frozen=True)
class _Example:
    """A family with one parameter, which is its mean, and the parts of it that the plots show."""

    family: OneParameter
    thetas: tuple[float, float]
    etas: tuple[float, float]
    #: The θ at which the drawing of φ ends, the height of ψ's plot, and the largest count shown.
    last: float
    top: float
    counts: int

    def eta(self, theta: ArrayLike) -> Floats:
        return self.family.from_natural(np.asarray(theta)[..., None])

    def theta(self, eta: ArrayLike) -> Floats:
        return self.family.natural(np.clip(eta, *self.eta(self.thetas)))[..., 0]

    @cached_property
    def psi(self) -> _Graph:
        sides = self.thetas[0] - 0.3, self.thetas[1] + 0.3
        axes = "natural coordinate, θ", "potential, ψ"
        maps = self.family.potential, np.asarray, np.asarray, self.eta
        return _Graph("psi", "θ", axes, EXPONENTIAL, *maps, sides, sides)

    @cached_property
    def phi(self) -> _Graph:
        axes = "mean coordinate, η", "Legendre transform, φ"
        maps = self.family.dual_potential, self.eta, self.theta, np.asarray
        return _Graph("phi", "η", axes, MIXTURE, *maps, (-6, self.last), self.etas)


_EXAMPLES = {
    "poisson": _Example(Poisson(), (-1.5, 1.8), (-0.5, 6.8), 2, 7.4, 13),
    "coin": _Example(Binomial(1), (-2.5, 2.5), (-0.1, 1.1), 6, 3.2, 1),
}


class _OnGraphs(View):
    """Distributions of one family, as handles that slide along the graphs of ψ and φ."""

    family = Option({"Poisson counts": "poisson", "A coin": "coin"}, label="Family")
    thetas = Array([0.7], (-2.5, 2.5))

    @property
    def _example(self) -> _Example:
        return _EXAMPLES[self.family]

    @property
    def _thetas(self) -> list[float]:
        return [float(each) for each in np.clip(self.thetas, *self._example.thetas)]

    def _handles(self, graph: _Graph) -> list[Layer]:
        def put(at: int, values: Floats) -> None:
            theta = np.clip(graph.back(values[0]), *self._example.thetas)
            row_setter(self, "thetas", at)(theta)

        low, high = graph.across(self._example.thetas).tolist()
        handles: list[Layer] = []
        for at, place in enumerate(graph.place(self._thetas)):
            letter, typed = "AB"[at], [Quantity(graph.symbol, place[0], (low, high))]
            id, label = f"{graph.id}-{letter}", f"Distribution {letter}, by its {graph.symbol}"
            moves = partial(put, at), itemgetter(slice(1))
            handles.append(handle(id, place, label, typed, *moves, colour=at, caption=letter))
        return handles


class Potential(_OnGraphs):
    name, title = "learn.potential", "A potential's slope is the mean, and its bend the variance"

    def quantities(self) -> dict[str, float]:
        (theta,), example = self._thetas, self._example
        eta = example.eta(theta)
        # The information about the mean is the inverse of the information about θ.
        return {"theta": theta, "slope": float(eta), "bend": float(1 / example.family.fisher(eta))}

    @figure
    def bowl(self) -> Figure:
        theta, slope, bend = self.quantities().values()
        graph, top = self._example.psi, self._example.top
        heights, near = (-0.2 * top, 1.08 * top), theta + np.linspace(-1.6, 1.6, 41)
        layers: list[Layer] = [
            Lines([graph.tangent(theta, graph.sides)], "ink", width=1.5),
            Lines([graph.tangent(theta, near, bend)], FISHER, width=2, dash=(5, 4)),
            *self._handles(graph),
        ]
        legend = [
            *line_legend(("ψ", EXPONENTIAL), ("tangent, and mean", "ink")),
            Span("parabola with the same bend", FISHER, swatch="dashes"),
        ]
        title = f"The curve at A: slope {slope:.2f}, bend {bend:.2f}"
        return Figure(graph.plot(heights, layers), title, legend=legend)

    @figure
    def law(self) -> Figure:
        _, mean, variance = self.quantities().values()
        counts = np.arange(self._example.counts + 1.0)
        chances = np.exp(self._example.family.logpdf(mean, counts))
        bars = rectangles(counts - 0.4, counts + 0.4, 0, chances)
        top = 1.12 * max(float(chances.max()), 0.4 if len(counts) > 2 else 0.93)
        spread = pair(mean + np.sqrt(variance) * np.array([-1, 1]), 0.96 * top)
        box = Box(-0.7, counts[-1] + 0.7, 0, top)
        title = f"The distribution: mean {mean:.2f}, variance {variance:.2f}"
        layers: list[Layer] = [
            Area(bars, 0, alpha=0.55),
            Lines([pair(mean, [0, 0.96 * top])], "ink", width=1.5),
            Lines([spread], FISHER, width=4),
        ]
        x = Axis("count, x" if self.family == "poisson" else "heads, x", "count")
        plot = Plot("law", "The probabilities under A", box, layers, x=x, y=Axis("probability"))
        legend = line_legend(("one standard deviation each way", FISHER))
        return Figure(plot, title, legend=legend)


class Legendre(_OnGraphs):
    name, title = "learn.legendre", "A potential and its Legendre transform"

    thetas = Array([1.5], (-2.5, 2.5))

    def quantities(self) -> dict[str, float]:
        (theta, psi), (eta, phi) = (
            graph.place(self._thetas[0]) for graph in (self._example.psi, self._example.phi)
        )
        return {"theta": theta, "eta": eta, "psi": psi, "phi": phi}

    @figure
    def potential(self) -> Figure:
        return self._figure(self._example.psi, MIXTURE, "The potential ψ")

    @figure
    def transform(self) -> Figure:
        return self._figure(self._example.phi, EXPONENTIAL, "Its transform φ")

    def _figure(self, graph: _Graph, other: Colour, title: str) -> Figure:
        (theta,), top = self._thetas, self._example.top
        place, crossing, heights = graph.place(theta), graph.tangent(theta, 0), (-0.9 * top, top)
        at, slope = (formatted(float(x), ".2f") for x in (place[0], graph.slope(theta)))
        layers: list[Layer] = [
            Lines(_tangents(graph, self._example.thetas), "faint", alpha=0.35),
            Lines([pair(graph.sides, 0), pair(0, heights)], "muted"),
            Lines([graph.tangent(theta, graph.sides)], "ink", width=1.5),
            Lines([np.array([place * [1, 0], place])], graph.colour, width=5),
            Lines([np.array([[0, 0], crossing])], other, width=5),
            Dots(crossing[None], other, radius=4.5, id=f"{graph.id}-crossing"),
            *self._handles(graph),
        ]
        legend = line_legend(("ψ", EXPONENTIAL), ("φ", MIXTURE), ("tangent at A", "ink"))
        title += f": at {graph.symbol} = {at}, slope {slope}"
        return Figure(graph.plot(heights, layers, under=2), title, legend=legend)


@cache
def _tangents(graph: _Graph, thetas: tuple[float, float]) -> list[Floats]:
    return [graph.tangent(theta, graph.sides) for theta in np.linspace(*thetas, 12)]


class BregmanGap(_OnGraphs):
    name, title = "learn.bregman_gap", "KL is the gap between a potential and its tangent"

    thetas = Array([0, 1.5], (-2.5, 2.5))

    def quantities(self) -> dict[str, float]:
        (a, b), example = self._thetas, self._example
        means = example.eta([a, b])
        forward, reverse = example.family.kl(means, means[::-1]).tolist()
        found = {"theta_a": a, "theta_b": b, "eta_a": means[0], "eta_b": means[1]}
        return found | {"kl_ab": forward, "kl_ba": reverse}

    @control
    def swap(self) -> Button:
        return Button("swap", "Swap A and B", partial(self.setter("thetas"), self.thetas[::-1]))

    @figure
    def potential(self) -> Figure:
        return self._figure(self._example.psi, 0, "On ψ, from the tangent at A")

    @figure
    def transform(self) -> Figure:
        return self._figure(self._example.phi, 1, "On φ, from the tangent at B")

    def _figure(self, graph: _Graph, touching: int, title: str) -> Figure:
        example, (a, b) = self._example, self._thetas
        # Both plots have one vertical scale, on which the lower end of either gap is in sight.
        feet = [example.psi.tangent(a, b), example.phi.tangent(b, example.eta(a))]
        heights = min(-0.15 * example.top, *(1.15 * foot[1] for foot in feet)), example.top
        start, end = (a, b) if touching == 0 else (b, a)
        arc, foot = graph.place(np.linspace(start, end, 31)), feet[touching]
        layers: list[Layer] = [
            Area([np.vstack([arc, foot])], _GAP, alpha=0.12),
            Lines([graph.tangent(start, graph.sides)], touching, width=1.5),
            Lines([np.array([foot, arc[-1]])], _GAP, width=5),
            *self._handles(graph),
        ]
        legend = line_legend(("ψ", EXPONENTIAL), ("φ", MIXTURE), ("KL(A ‖ B)", _GAP))
        title += f": a gap of {arc[-1, 1] - foot[1]:z.3f}"
        return Figure(graph.plot(heights, layers), title, legend=legend)


_NORMAL = Normal()
_RADIUS = 0.3
#: The way to each kind of coordinates, and its plot's box and axes.
_SYSTEMS = {
    "natural": (_NORMAL.natural, Box(-3.3, 3.3, -1.65, 0.2), ("θ₁ = μ/σ²", "θ₂ = −1/(2σ²)")),
    "mean": (_NORMAL.expectation, Box(-1.9, 1.9, -0.3, 5), ("η₁ = μ", "η₂ = μ² + σ²")),
}


@cache
def _grid(straight: str, shown: str) -> Floats:
    """The lines on which one of θ, or one of η, is constant, in either kind of coordinates."""
    along = np.linspace(0, 1, 41)
    if straight == "natural":
        upright = pair(np.arange(-3, 3.1, 0.5)[:, None], -0.02 * 400**along)
        level = pair(np.sinh(3.8 * along - 1.9) * 1.1, -np.arange(0.25, 1.7, 0.25)[:, None])
        points = _NORMAL.from_natural(np.concatenate([upright, level]))
    else:
        means, squares = np.arange(-1.75, 1.8, 0.25)[:, None], np.arange(0.5, 4.6, 0.5)[:, None]
        upright = pair(means, means**2 + 0.01 * 3000**along)
        level = pair(0.999 * np.sqrt(squares) * np.cos(np.pi * along), squares)
        points = _NORMAL.from_expectation(np.concatenate([upright, level]))
    return _SYSTEMS[shown][0](points)


class ThetaAndEta(View):
    name, title = "learn.theta_eta", "One normal, in natural and in mean coordinates"

    grid = Option({"Straight in θ": "natural", "Straight in η": "mean"}, label="Grid")
    point = Array([0.5, 1], ([-1, 0.7], [1, 1.5]))

    def quantities(self) -> dict[str, float]:
        names = "mu", "sigma", "theta_1", "theta_2", "eta_1", "eta_2"
        values = *self.point, *_NORMAL.natural(self.point), *_NORMAL.expectation(self.point)
        return dict(zip(names, values, strict=True))

    @figure
    def natural(self) -> Figure:
        def move(drag: Drag) -> None:
            self.point = _NORMAL.from_natural(np.minimum(drag.place, [np.inf, -0.22]))

        outside = pair([-5, 5, 5, -5], [0, 0, 1, 1])
        return self._figure("natural", move, outside)

    @figure
    def mean(self) -> Figure:
        def move(drag: Drag) -> None:
            first = np.clip(drag.place[0], -1, 1)
            self.point = _NORMAL.from_expectation([first, max(drag.place[1], first**2 + 0.1)])

        means = np.linspace(-2.5, 2.5, 61)
        outside = np.vstack([pair(means, means**2), [[2.5, -1], [-2.5, -1]]])
        return self._figure("mean", move, outside)

    def _figure(self, id: str, move: Callable[[Drag], None], outside: Floats) -> Figure:
        place, box, axes = _SYSTEMS[id]
        colour = EXPONENTIAL if self.grid == "natural" else MIXTURE
        ring = place(_NORMAL.manifold.circle(self.point, _RADIUS))
        layers: list[Layer] = [
            Area([outside], "faint", alpha=0.5, hatched=True),
            Lines(_grid(self.grid, id), colour, alpha=0.45),
            *shaded([ring], FISHER, 0.3, 2),
            Handle(f"{id}-point", place(self.point), "The normal", move, colour=0),
        ]
        title = f"{id.capitalize()} coordinates, {'θ' if id == 'natural' else 'η'}"
        legend = [
            Span(f"within a Fisher–Rao distance of {_RADIUS}", FISHER, swatch="square"),
            Span("no distribution", "faint", swatch="hatch"),
        ]
        return Figure(chart(id, title, box, layers, *axes), title, legend=legend)
