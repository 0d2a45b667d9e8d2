"""Lesson 3: KL, the e- and m-geodesics, and the Pythagorean theorem."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import param

from raolab.core.arrays import Floats
from raolab.core.geometry.halfplane import distance, geodesic
from raolab.core.geometry.normal import kl_divergence, mixture_curve
from raolab.core.geometry.paths import (
    corner_angle,
    exponential_path,
    mixture_path,
    perpendicular,
    trace,
)
from raolab.viz.figure.controls import slider, toggle
from raolab.viz.figure.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.memory import Fields, parameters
from raolab.viz.figure.numbers import mean_and_sd, number
from raolab.viz.figure.palette import Colour
from raolab.viz.figure.scene import Axis, Block, Plot
from raolab.viz.lessons.lesson import Lesson, Live, exhibit, lines
from raolab.viz.lessons.parts import EXPONENTIAL, FISHER, MIXTURE, Pins, bell, bells, plane


class LinesLesson(Lesson):
    prose = "lines"
    share = param.Number(0.5, bounds=(0, 1), step=0.01, label="Share of B, t")
    square = param.Boolean(True, label="Keep the right angle")

    def __init__(self) -> None:
        super().__init__()
        self.pair = Pins("pair", "AB", [[0, 0.6], [1, 2]])
        self.ends = Pins("ends", "AB", [[-2.5, 0.7], [2.5, 1.2]])
        self.corners = Pins("corners", "PQR", [[-2.5, 1], [0, 1.6], [2.3, 3.2]])

    def memory(self) -> Sequence[Fields]:
        pins = (self.pair, self.ends, self.corners)
        return [{**parameters(self), **{f"lines.{each.id}": each.field() for each in pins}}]

    def live(self) -> Live:
        (a, b), (start, end) = self.pair.points, self.ends.points
        corners, guide = self._corners()
        p, q, r = corners
        sides = kl_divergence([p, q, p], [q, r, r])
        numbers = {
            "forward": number(float(kl_divergence(a, b))),
            "backward": number(float(kl_divergence(b, a))),
            "squared": number(float(distance(a, b)) ** 2),
            "m_point": mean_and_sd(*mixture_path(start, end, self.share)),
            "e_point": mean_and_sd(*exponential_path(start, end, self.share)),
            "angle": f"{number(corner_angle(p, q, r))}°",
            "first": f"{sides[0]:.3f}",
            "second": f"{sides[1]:.3f}",
            "sum": f"{sides[0] + sides[1]:.3f}",
            "direct": f"{sides[2]:.3f}",
        }
        figures = {
            "divergence": self._divergence(),
            "blends": self._blends(),
            "triangle": self._triangle(corners, guide, sides, numbers["angle"]),
        }
        link = self.ends.link(path="mixture", frame=round(200 * self.share))
        return Live(figures, numbers, {"plane": link})

    def _divergence(self) -> Block:
        a, b = points = self.pair.points
        curves = [*bell(a, 0, "A", filled=True), *bell(b, 1, "B", filled=True)]
        return exhibit(
            "divergence",
            [
                plane("lines-pair", "Two normals", self.pair.handles()),
                bells("pair", points, curves),
            ],
            try_this="bring B close to A, and watch the three numbers below draw together.",
            short=True,
        )

    def _blends(self) -> Block:
        a, b = points = self.ends.points
        layers: list[Layer] = [Lines([trace(geodesic, a, b, 50)], FISHER, width=1.5)]
        curves: list[Layer] = [Area([mixture_curve(a, b, self.share)], "muted", alpha=0.2)]
        for name, path, colour in (
            ("m", mixture_path, MIXTURE),
            ("e", exponential_path, EXPONENTIAL),
        ):
            point = path(a, b, self.share)
            layers += [
                Lines([trace(path, a, b, 50)], colour, width=2.5),
                Dots(point[None], colour, radius=6, id=f"{name}-point"),
                Label(point, name, colour, offset=(0, -15), bold=True),
            ]
            curves += bell(point, colour, name)
        routes = plane("lines-blends", "Three geodesics", layers + self.ends.handles())
        key = lines(("m-geodesic", MIXTURE), ("Fisher's", FISHER), ("e-geodesic", EXPONENTIAL))
        return exhibit(
            "blends",
            [
                titled("Three ways from A to B", routes),
                titled("The two blends, over the mixture in grey", bells("mix", points, curves)),
            ],
            [slider(self.param.share)],
            legend=key,
            try_this="slide t from 0 to 1. One bell spreads to cover both ends; the other travels.",
        )

    def _corners(self) -> tuple[Floats, Floats]:
        """P, Q and R as shown, and the line on which R makes a right angle."""
        p, q, r = self.corners.points
        guide = perpendicular(p, q)
        if self.square:
            allowed = np.vstack([guide[self.corners.reachable(guide)], q])
            r = allowed[np.linalg.norm(allowed - r, axis=1).argmin()]
        return np.array([p, q, r]), guide[(np.abs(guide) < 9).all(axis=1)][::4]

    def _keep_square(self, square: bool) -> None:
        # R is set free where it is seen, not where the pointer last left it.
        self.corners.points, self.square = self._corners()[0], square

    def _triangle(self, corners: Floats, guide: Floats, sides: Floats, angle: str) -> Block:
        p, q, r = corners
        layers = [
            Lines([guide], EXPONENTIAL, alpha=0.6, dash=(4, 4)),
            Lines([trace(mixture_path, p, q, 50)], MIXTURE, width=3),
            Lines([trace(exponential_path, q, r, 50)], EXPONENTIAL, width=3),
            Label(q, angle, "ink", offset=(18, 14), align="left"),
            *self.corners.handles(corners),
        ]
        first, second, direct = sides.tolist()
        bars = [
            *_bar(0, first, 2.1, MIXTURE, f"KL(P ‖ Q) = {first:.3f}"),
            *_bar(first, first + second, 1.2, EXPONENTIAL, f"+ KL(Q ‖ R) = {second:.3f}"),
            *_bar(0, direct, 0.3, "muted", f"KL(P ‖ R) = {direct:.3f}"),
            Lines([np.array([[first + second, 0], [first + second, 1.6]])], dash=(4, 4)),
        ]
        box = Box(0, 1.1 * max(first + second, direct, 0.01), 0, 3)
        return exhibit(
            "triangle",
            [
                titled("A corner at Q", plane("lines-triangle", "Two legs from Q", layers)),
                titled(
                    "Two legs against the direct way",
                    Plot("bars", "Three divergences", box, bars, x=Axis("KL, in nats")),
                ),
            ],
            [replace(toggle(self.param.square), on_set=self._keep_square)],
            legend=lines(("m-geodesic", MIXTURE), ("e-geodesic", EXPONENTIAL)),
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
