"""KL's asymmetry, the α-divergences, what they share nearby, and the Wasserstein distance."""

from dataclasses import replace
from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.families import family
from raolab.core.geometry.halfplane import SQRT2, circle, distance, geodesic, pair
from raolab.core.geometry.normal import bell_curve, kl_divergence
from raolab.core.geometry.paths import euclidean_path
from raolab.core.geometry.regions import ContourGrid
from raolab.core.simulations.alpha_fit import NormalMixture, ball_of_standard_normal, kl_terms
from raolab.viz.runtime.fields import Array, Number
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Axis, Block, Plot, Span
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.exact import Quantity
from raolab.viz.scene.figure import Figure, uncaptioned
from raolab.viz.scene.layers import Area, Box, Dots, Handle, Label, Layer, Lines
from raolab.viz.views.learn.parts import (
    EUCLID,
    EXPONENTIAL,
    FISHER,
    MEAN_AND_SD,
    MIXTURE,
    Pins,
    bell,
    bells,
    chart,
    fisher_rao,
    fixed_plot,
    handle,
    in_papers_scale,
    shaded,
    visit_pair,
)

_STANDARD = np.array([0.0, 1.0])
_LUMP_WIDTH = 0.6
_LUMP_HEIGHT = float(bell_curve([0, _LUMP_WIDTH])[:, 1].max())
_VALUES = np.linspace(-7, 7, 281)
_MAP = ContourGrid(np.linspace(-5.2, 5.2, 45), np.geomspace(0.28, 4.8, 20))
#: How far above the least divergence the map's shades end.
_LEVELS = (0.02, 0.06, 0.12, 0.2, 0.3, 0.45, 0.7, 1.1)
_HELLINGER = 4
_THREE = (
    (-1, MIXTURE, "α = −1, forward KL"),
    (0, _HELLINGER, "α = 0, Hellinger"),
    (1, EXPONENTIAL, "α = 1, reverse KL"),
)


class Divergence(View):
    name, title = "learn.divergence", "KL both ways, beside the squared distance"

    pair = Pins("AB", [[0, 0.6], [1, 2]])

    def quantities(self) -> dict[str, float]:
        forward, reverse = kl_divergence(self.pair, self.pair[::-1]).tolist()
        half_squared = fisher_rao(distance(*self.pair)) ** 2 / 2
        return {"kl_ab": forward, "kl_ba": reverse, "half_squared": half_squared}

    def visit(self) -> Visit:
        return visit_pair(self.pair)

    @figure
    def plane(self) -> Figure:
        return Figure(Divergence.pair.plane(self, "Two normals"), "Two normals")

    @figure
    def curves(self) -> Figure:
        a, b = self.pair
        curves = [*bell(a, 0, filled=True), *bell(b, 1, filled=True)]
        legend = line_legend(("A", 0), ("B", 1))
        return Figure(bells("bells", self.pair, curves), "Their bell curves", legend=legend)


class Asymmetry(Divergence):
    name, title = "learn.asymmetry", "Where each of the two KL divergences comes from"

    pair = Pins("AB", [[0, 1], [2, 1]])

    @property
    def _reach(self) -> float:
        return max(6, float((np.abs(self.pair) @ [1, 4]).max()))

    @figure
    def curves(self) -> Figure:
        layers = [*bell(self.pair[0], 0), *bell(self.pair[1], 1)]
        plot = bells("bells", self.pair, layers)
        box = plot.box._replace(left=-self._reach, right=self._reach)
        return Figure(replace(plot, box=box), "Their densities")

    @figure
    def terms(self) -> Figure:
        a, b = self.pair
        curves = np.array([kl_terms(a, b), kl_terms(b, a)])
        layers: list[Layer] = []
        for colour, curve in enumerate(curves):
            ring = np.vstack([curve, curve[[-1, 0]] * [1, 0]])
            layers += [Area([ring], colour, alpha=0.3), Lines([curve], colour, width=1.5)]
        low, high = curves[..., 1].min(), max(curves[..., 1].max(), 0.1)
        box = Box(-self._reach, self._reach, low - 0.08 * high, 1.1 * high)
        values = self.quantities()
        legend = [
            Span(f"KL(A ‖ B) = {values['kl_ab']:.2f}", 0, swatch="square"),
            Span(f"KL(B ‖ A) = {values['kl_ba']:.2f}", 1, swatch="square"),
        ]
        plot = chart("terms", "The two integrands", box, layers, "measured value", "evidence")
        return Figure(plot, "Each KL is an area", legend=legend)


def _lumps(places: Floats, weight: float) -> NormalMixture:
    return NormalMixture(pair(places, _LUMP_WIDTH), np.array([weight, 1 - weight]))


def _fitted(places: Floats, weight: float, alpha: float) -> tuple[Floats, float]:
    lumps = _lumps(places, weight)
    best = lumps.nearest_normal(alpha)
    return best, max(float(lumps.divergence(best, alpha)), 0)


class TwoLumps(View):
    name, title = "learn.lumps", "The normal that is closest to two lumps, by each α-divergence"
    essentials = "densities landscape slider"

    alpha = Number(-1, (-1, 1), label="α")
    places = Array([-2, 2], ([-4, 0], [0, 4]))
    weight = Number(0.6, (0.1, 0.9))

    @property
    def fit(self) -> tuple[Floats, float]:
        """The closest normal, and its divergence."""
        return self.kept(_fitted, self.places, self.weight, self.alpha)

    def quantities(self) -> dict[str, float]:
        (mu, sigma), least = self.fit
        return {"mu": round(mu, 6) + 0.0, "sigma": sigma, "divergence": round(least, 9)}

    @control
    def slider(self) -> Block:
        return self.control("alpha", marks=((-1, "forward"), (1, "reverse")))

    def _handle(self, at: int, share: float) -> Handle:
        def put(values: Floats) -> None:
            self.places = np.where(np.arange(2) == at, values[0], self.places)
            self.weight = 1 - values[1] if at else values[1]

        def values_at(place: Floats) -> Floats:
            return np.asarray(place / [1, _LUMP_HEIGHT])

        side, reach = ("left", "right")[at], ((-4, 0), (0, 4))[at]
        typed = [
            Quantity("place", self.places[at], reach),
            Quantity("weight", share, (0.1, 0.9), step=0.05),
        ]
        peak = pair(self.places[at], share * _LUMP_HEIGHT)
        return handle(side, peak, f"The {side} lump", typed, put, values_at, colour="muted")

    @figure
    def densities(self) -> Figure:
        lumps = _lumps(self.places, self.weight)
        target = pair(_VALUES, np.exp(lumps.log_density(_VALUES)))
        layers: list[Layer] = [
            *shaded([target], "muted", 0.25, 1),
            *bell(self.fit[0], 0, filled=True),
            *(self._handle(at, share) for at, share in enumerate(lumps.weights)),
        ]
        legend = [Span("the target, p", "muted", swatch="square"), *line_legend(("the fit, q", 0))]
        plot = bells("densities", lumps.components, layers, 0.72)
        return Figure(plot, "Two lumps, and the closest normal", legend=legend)

    @figure
    def landscape(self) -> Figure:
        best, least = self.fit
        costs = _lumps(self.places, self.weight).divergence(_MAP.places, self.alpha, step=0.4)
        layers: list[Layer] = []
        for level in _LEVELS:
            if rings := _MAP.rings_above(least - costs, -level):
                layers += [Area(rings, 0, alpha=0.1), Lines(rings, 0, alpha=0.35)]
        layers += [
            Dots(best[None], radius=5, id="best"),
            Label(best, "closest", "ink", offset=(0, -14), bold=True),
        ]
        box = Box(-5, 5, 0.3, 4.6)
        plot = chart("landscape", "The divergence of each normal", box, layers, *MEAN_AND_SD)
        return Figure(plot, "All normals: bluer is closer to the lumps")


def _balls(radius: float) -> Floats:
    return np.array([ball_of_standard_normal(radius, alpha) for alpha, _, _ in _THREE])


class Agreement(View):
    name, title = "learn.agreement", "Close to a point, the divergences all draw Fisher's circle"

    radius = Number(1, (0.02, 1), log=True, label="Radius, r")

    def quantities(self) -> dict[str, float]:
        reached = fisher_rao(distance(_STANDARD, self.kept(_balls, self.radius)))
        return {"stray": float(np.abs(reached / self.radius - 1).max())}

    @figure
    def balls(self) -> Figure:
        rings, rim = self.kept(_balls, self.radius), circle(_STANDARD, in_papers_scale(self.radius))
        layers: list[Layer] = [Area([rim], FISHER, alpha=0.2)]
        layers += [Lines([x], each[1], width=2) for x, each in zip(rings, _THREE, strict=True)]
        layers += [
            Dots(_STANDARD[None], 0, radius=5),
            Label(_STANDARD, "A", 0, offset=(0, -14), bold=True),
        ]
        low, high = rings.min(axis=(0, 1)), rings.max(axis=(0, 1))
        box = Box(*np.column_stack([low - (high - low) / 16, high + (high - low) / 16]).ravel())
        plot = fixed_plot("balls", self.title, box, layers, *MEAN_AND_SD, aspect=SQRT2)
        legend = [
            Span("within Fisher–Rao distance r", FISHER, swatch="square"),
            *line_legend(*((name, colour) for _, colour, name in _THREE)),
        ]
        return uncaptioned(plot, legend=legend)


class Spikes(View):
    name, title = "learn.spikes", "Wasserstein beside Fisher–Rao, as two bells grow narrow"

    sigma = Number(1, (0.1, 3), log=True, label="Width of both, σ")

    def quantities(self) -> dict[str, float]:
        a, b = pair([-1, 1], self.sigma)
        return {
            "wasserstein": float(np.linalg.norm(a - b)),
            "fisher": fisher_rao(distance(a, b)),
            "kl": float(kl_divergence(a, b)),
            "hellinger": float(family("normal").divergence(a, b, 0)),
        }

    @figure
    def halfway(self) -> Figure:
        ends = a, b = pair([-1, 1], self.sigma)
        layers: list[Layer] = [
            *(Area([bell_curve(end)], at, alpha=0.3) for at, end in enumerate(ends)),
            *bell(euclidean_path(a, b, 0.5), EUCLID),
            *bell(geodesic(a, b, 0.5), FISHER),
        ]
        box = Box(-4, 4, 0, 1.1 * float(bell_curve(a)[:, 1].max()))
        legend = [Span(name, at, swatch="square") for at, name in enumerate("AB")]
        plot = replace(bells("halfway", ends, layers), box=box)
        return Figure(plot, "A, B, and what lies halfway", legend=legend)

    @figure
    def distances(self) -> Figure:
        widths = np.append(np.geomspace(0.1, 3, 60), self.sigma)
        a, b = pair(-1, widths), pair(1, widths)
        apart = partial(family("normal").divergence, a, b)
        series = (
            ("Wasserstein", EUCLID, np.linalg.norm(a - b, axis=-1)),
            ("Fisher–Rao", FISHER, fisher_rao(distance(a, b))),
            ("√(2 KL)", MIXTURE, np.sqrt(2 * apart(-1))),
            ("√(2 D₀)", _HELLINGER, np.sqrt(2 * apart(0))),
        )
        layers: list[Layer] = []
        for _, colour, values in series:
            path = pair(widths, values)
            layers += [Lines([path[:-1]], colour, width=2), Dots(path[-1:], colour, radius=4.5)]
        x, y = Axis("width of both, σ", "log"), Axis("distance")
        plot = Plot("distances", "Four measures", Box(0.09, 3.3, 0, 10), layers, x=x, y=y)
        legend = line_legend(*((name, colour) for name, colour, _ in series))
        return Figure(plot, "How far A is from B", legend=legend)
