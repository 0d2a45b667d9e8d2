"""Lesson 3: KL, the e- and m-geodesics, and the Pythagorean theorem."""

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import paths
from raolab.core.geometry.halfplane import distance, geodesic
from raolab.core.geometry.normal import kl_divergence, mixture_curve
from raolab.viz.course import Lesson, exhibit, untitled
from raolab.viz.runtime.fields import Flag, Number
from raolab.viz.runtime.view import figure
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
    link_to_pair,
)


class LinesLesson(Lesson):
    name = "learn.lines"

    share = Number(0.5, (0, 1), label="Share of B, t")
    square = Flag(True, label="Keep the right angle")
    pair = Pins("AB", [[0, 0.6], [1, 2]])
    ends = Pins("AB", [[-2.5, 0.7], [2.5, 1.2]])
    corners = Pins("PQR", [[-2.5, 1], [0, 1.6], [2.3, 3.2]])

    def numbers(self) -> dict[str, str]:
        (a, b), (start, end) = self.pair, self.ends
        p, q, r = self._corners(self.square)[0]
        sides = kl_divergence([p, q, p], [q, r, r])
        return {
            "forward": number(float(kl_divergence(a, b))),
            "backward": number(float(kl_divergence(b, a))),
            "squared": number(float(distance(a, b)) ** 2),
            "m_point": mean_and_sd(*paths.mixture_path(start, end, self.share)),
            "e_point": mean_and_sd(*paths.exponential_path(start, end, self.share)),
            "angle": f"{number(paths.corner_angle(p, q, r))}°",
            "first": f"{sides[0]:.3f}",
            "second": f"{sides[1]:.3f}",
            "sum": f"{sides[0] + sides[1]:.3f}",
            "direct": f"{sides[2]:.3f}",
        }

    def links(self) -> dict[str, str]:
        return {"plane": link_to_pair(self.ends, path="mixture", frame=round(200 * self.share))}

    @figure
    def divergence(self) -> Block:
        a, b = points = self.pair
        curves = [*bell(a, 0, "A", filled=True), *bell(b, 1, "B", filled=True)]
        plots = [
            untitled(LinesLesson.pair.plane(self, "lines-pair", "Two normals")),
            untitled(bells("pair", points, curves), "The bell curves of A and B"),
        ]
        task = "bring B close to A, and watch the three numbers below draw together."
        return exhibit("divergence", plots, try_this=task, short=True)

    @figure
    def blends(self) -> Block:
        a, b = points = self.ends
        layers: list[Layer] = [Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=1.5)]
        curves: list[Layer] = [Area([mixture_curve(a, b, self.share)], "muted", alpha=0.2)]
        for name, path, colour in (
            ("m", paths.mixture_path, MIXTURE),
            ("e", paths.exponential_path, EXPONENTIAL),
        ):
            point = path(a, b, self.share)
            layers += [
                Lines([paths.trace(path, a, b, 50)], colour, width=2.5),
                Dots(point[None], colour, radius=6, id=f"{name}-point"),
                Label(point, name, colour, offset=(0, -15), bold=True),
            ]
            curves += bell(point, colour, name)
        routes = LinesLesson.ends.plane(self, "lines-blends", "Three geodesics", layers)
        key = line_legend(
            ("m-geodesic", MIXTURE), ("Fisher's", FISHER), ("e-geodesic", EXPONENTIAL)
        )
        mixed = bells("mix", points, curves)
        plots = [
            Figure(routes, "Three ways from A to B"),
            Figure(mixed, "The two blends, over the mixture in grey", legend=key[::2]),
        ]
        task = "slide t from 0 to 1. One bell spreads to cover both ends; the other travels."
        return exhibit("blends", plots, [self.show("share")], legend=key, try_this=task)

    def _corners(self, square: bool) -> tuple[Floats, Floats]:
        """P, Q and R as shown, and the line on which R makes a right angle."""
        p, q, r = self.corners
        guide = paths.perpendicular(p, q)
        if square:
            allowed = np.vstack([guide[LinesLesson.corners.reachable(guide)], q])
            r = allowed[np.linalg.norm(allowed - r, axis=1).argmin()]
        return np.array([p, q, r]), guide[(np.abs(guide) < 9).all(axis=1)][::4]

    def _pin_corner(self) -> None:
        # R is set free where it is seen, not where the pointer last left it.
        self.corners = self._corners(not self.square)[0]

    @figure
    def triangle(self) -> Block:
        corners, guide = self._corners(self.square)
        p, q, r = corners
        angle = f"{number(paths.corner_angle(p, q, r))}°"
        layers: list[Layer] = [
            Lines([guide], EXPONENTIAL, alpha=0.6, dash=(4, 4)),
            Lines([paths.trace(paths.mixture_path, p, q, 50)], MIXTURE, width=3),
            Lines([paths.trace(paths.exponential_path, q, r, 50)], EXPONENTIAL, width=3),
            Label(q, angle, "ink", offset=(18, 14), align="left"),
        ]
        legs = LinesLesson.corners.plane(
            self, "lines-triangle", "Two legs from Q", layers, shown=corners
        )
        first, second, direct = kl_divergence([p, q, p], [q, r, r]).tolist()
        bars = [
            *_bar(0, first, 2.1, MIXTURE, f"KL(P ‖ Q) = {first:.3f}"),
            *_bar(first, first + second, 1.2, EXPONENTIAL, f"+ KL(Q ‖ R) = {second:.3f}"),
            *_bar(0, direct, 0.3, "muted", f"KL(P ‖ R) = {direct:.3f}"),
            Lines([np.array([[first + second, 0], [first + second, 1.6]])], dash=(4, 4)),
        ]
        box = Box(0, 1.1 * max(first + second, direct, 0.01), 0, 3)
        chart = Plot("bars", "Three divergences", box, bars, x=Axis("KL, in nats"))
        return exhibit(
            "triangle",
            [Figure(legs, "A corner at Q"), Figure(chart, "Two legs against the direct way")],
            [self.show("square", then=self._pin_corner)],
            legend=line_legend(("m-geodesic", MIXTURE), ("e-geodesic", EXPONENTIAL)),
            try_this="drag P, Q and R. The two coloured bars always end where the grey one does."
            if self.square
            else "drag R across the dashed line, and watch the bars.",
        )


def _bar(start: float, end: float, bottom: float, colour: Colour, words: str) -> list[Layer]:
    top = bottom + 0.4
    ring = np.array([[start, bottom], [end, bottom], [end, top], [start, top]])
    return [
        Area([ring], colour, alpha=0.8),
        Label(np.array([0, top]), words, colour, offset=(8, -12), align="left", bold=True),
    ]
