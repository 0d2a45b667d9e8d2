"""KL, the e- and m-geodesics, and the Pythagorean theorem."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import paths
from raolab.core.geometry.halfplane import distance, geodesic
from raolab.core.geometry.normal import kl_divergence, mixture_curve
from raolab.viz.runtime.fields import Flag, Number
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Axis, Block, Plot
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import mean_and_sd, number
from raolab.viz.scene.palette import Colour
from raolab.viz.views.learn.parts import (
    EXPONENTIAL,
    FISHER,
    MIXTURE,
    Pins,
    bell,
    bells,
    fisher_rao,
    visit_pair,
)

_BLENDS = (("m", paths.mixture_path, MIXTURE), ("e", paths.exponential_path, EXPONENTIAL))
_LEGS = line_legend(("m-geodesic", MIXTURE), ("e-geodesic", EXPONENTIAL))


class Divergence(View):
    name, title = "learn.divergence", "KL both ways, beside the squared distance"

    pair = Pins("AB", [[0, 0.6], [1, 2]])

    def quantities(self) -> dict[str, float]:
        a, b = self.pair
        return {
            "kl_ab": float(kl_divergence(a, b)),
            "kl_ba": float(kl_divergence(b, a)),
            "half_squared": fisher_rao(distance(a, b)) ** 2 / 2,
        }

    def visit(self) -> Visit:
        return visit_pair(self.pair)

    @figure
    def plane(self) -> Figure:
        return Figure(Divergence.pair.plane(self, "plane", "Two normals"), "Two normals")

    @figure
    def curves(self) -> Figure:
        a, b = self.pair
        curves = [*bell(a, 0, "A", filled=True), *bell(b, 1, "B", filled=True)]
        return Figure(bells("bells", self.pair, curves), "Their bell curves")


class Blends(View):
    name, title = "learn.blends", "The m- and e-geodesics, and their bells"

    share = Number(0.5, (0, 1), label="Share of B, t")
    ends = Pins("AB", [[-2.5, 0.7], [2.5, 1.2]])

    def quantities(self) -> dict[str, str]:
        a, b = self.ends
        return {f"{name}_point": mean_and_sd(*path(a, b, self.share)) for name, path, _ in _BLENDS}

    def visit(self) -> Visit:
        return visit_pair(self.ends, path="mixture", frame=round(200 * self.share))

    @figure
    def plane(self) -> Figure:
        a, b = self.ends
        layers: list[Layer] = [Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=1.5)]
        for name, path, colour in _BLENDS:
            point = path(a, b, self.share)
            layers += [
                Lines([paths.trace(path, a, b, 50)], colour, width=2.5),
                Dots(point[None], colour, radius=6, id=f"{name}-point"),
                Label(point, name, colour, offset=(0, -15), bold=True),
            ]
        routes = Blends.ends.plane(self, "plane", "Three geodesics", layers)
        legend = [*_LEGS, *line_legend(("Fisher's", FISHER))]
        return Figure(routes, "Three ways from A to B", legend=legend)

    @figure
    def curves(self) -> Figure:
        a, b = self.ends
        curves: list[Layer] = [Area([mixture_curve(a, b, self.share)], "muted", alpha=0.2)]
        for name, path, colour in _BLENDS:
            curves += bell(path(a, b, self.share), colour, name)
        title = "The two blends, over the mixture in grey"
        return Figure(bells("bells", self.ends, curves), title, legend=_LEGS)


class Pythagoras(View):
    name, title = "learn.pythagoras", "Divergences add up round a right angle"
    essentials = "plane bars right_angle"

    square = Flag(True, label="Keep the right angle")
    corners = Pins("PQR", [[-2.5, 1], [0, 1.6], [2.3, 3.2]])

    def _corners(self, square: bool) -> tuple[Floats, Floats]:
        """P, Q and R as shown, and the line on which R makes a right angle."""
        p, q, r = self.corners
        guide = paths.perpendicular(p, q)
        if square:
            allowed = np.vstack([guide[Pythagoras.corners.reachable(guide)], q])
            r = allowed[np.linalg.norm(allowed - r, axis=1).argmin()]
        return np.array([p, q, r]), guide[(np.abs(guide) < 9).all(axis=1)][::4]

    def quantities(self) -> dict[str, float]:
        p, q, r = self._corners(self.square)[0]
        first, second, direct = kl_divergence([p, q, p], [q, r, r]).tolist()
        sides = {"first": first, "second": second, "sum": first + second, "direct": direct}
        return {"angle": paths.corner_angle(p, q, r), **sides}

    @control
    def right_angle(self) -> Block:
        def pin() -> None:
            # R is set free where it is seen, not where the pointer last left it.
            self.corners = self._corners(not self.square)[0]

        return self.control("square", then=pin)

    @figure
    def plane(self) -> Figure:
        corners, guide = self._corners(self.square)
        p, q, r = corners
        angle = f"{number(paths.corner_angle(p, q, r))}°"
        layers: list[Layer] = [
            Lines([guide], EXPONENTIAL, alpha=0.6, dash=(4, 4)),
            Lines([paths.trace(paths.mixture_path, p, q, 50)], MIXTURE, width=3),
            Lines([paths.trace(paths.exponential_path, q, r, 50)], EXPONENTIAL, width=3),
            Label(q, angle, "ink", offset=(18, 14), align="left"),
        ]
        legs = Pythagoras.corners.plane(self, "plane", "Two legs from Q", layers, shown=corners)
        hint = (
            "Drag P, Q and R. The two coloured bars always end where the grey one does."
            if self.square
            else "Drag R across the dashed line, and watch the bars."
        )
        return Figure(legs, "A corner at Q", legend=_LEGS, hint=hint)

    @figure
    def bars(self) -> Figure:
        _, first, second, both, direct = self.quantities().values()
        bars = [
            *_bar(0, first, 2.1, MIXTURE, f"KL(P ‖ Q) = {first:.3f}"),
            *_bar(first, both, 1.2, EXPONENTIAL, f"+ KL(Q ‖ R) = {second:.3f}"),
            *_bar(0, direct, 0.3, "muted", f"KL(P ‖ R) = {direct:.3f}"),
            Lines([np.array([[both, 0], [both, 1.6]])], dash=(4, 4)),
        ]
        box = Box(0, 1.1 * max(both, direct, 0.01), 0, 3)
        chart = Plot("bars", "Three divergences", box, bars, x=Axis("KL, in nats"))
        return Figure(chart, "Two legs against the direct way", legend=_LEGS)


def _bar(start: float, end: float, bottom: float, colour: Colour, words: str) -> list[Layer]:
    top = bottom + 0.4
    ring = np.array([[start, bottom], [end, bottom], [end, top], [start, top]])
    return [
        Area([ring], colour, alpha=0.8),
        Label(np.array([0, top]), words, colour, offset=(8, -12), align="left", bold=True),
    ]
