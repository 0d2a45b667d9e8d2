"""The α-geodesics, parallel transport, dual connections, and the Pythagorean theorem."""

from functools import partial

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import connections, paths
from raolab.core.geometry.halfplane import SQRT2, geodesic, pair
from raolab.core.geometry.normal import bell_curve, kl_divergence, mixture_curve
from raolab.viz.runtime.fields import Flag, Number
from raolab.viz.runtime.view import View, Visit, control, figure
from raolab.viz.scene.blocks import Block, Span
from raolab.viz.scene.chart import line_legend
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.numbers import formatted, mean_and_sd, number
from raolab.viz.scene.palette import Colour
from raolab.viz.views.learn.parts import (
    EXPONENTIAL,
    FISHER,
    MIXTURE,
    Pins,
    bell,
    bells,
    fixed_plot,
    leg_bars,
    printed_sum,
    visit_pair,
)

_BLENDS = (("m", paths.mixture_path, MIXTURE), ("e", paths.exponential_path, EXPONENTIAL))
_LEGS = line_legend(("m-geodesic", MIXTURE), ("e-geodesic", EXPONENTIAL))
_ALPHA = "α, from m (−1) to e (+1)"
#: Two unit vectors at a right angle, and how long a unit is drawn, as a step in μ.
_FIRST, _SECOND, _ARROW = np.array([1, -1]) / SQRT2, np.array([-1, -1]) / SQRT2, 0.48
_SECOND_COLOUR = 4


class Blends(View):
    name, title = "learn.blends", "The α-geodesics, from m to e, and their bells"

    alpha = Number(0.5, (-1, 1), step=0.05, label=_ALPHA)
    share = Number(0.5, (0, 1), label="Share of B, t")
    ends = Pins("AB", [[-2.5, 0.7], [2.5, 1.2]])

    @property
    def _blend(self) -> Floats:
        return paths.alpha_path(self.ends[0], self.ends[1], self.share, self.alpha)

    def quantities(self) -> dict[str, float | str]:
        a, b = self.ends
        found = {f"{name}_point": mean_and_sd(*path(a, b, self.share)) for name, path, _ in _BLENDS}
        return {**found, **dict(zip(("mu", "sigma"), self._blend.tolist(), strict=True))}

    def visit(self) -> Visit:
        return visit_pair(self.ends, path="mixture", frame=round(200 * self.share))

    @figure
    def plane(self) -> Figure:
        a, b = self.ends
        chosen = paths.trace(partial(paths.alpha_path, alpha=self.alpha), a, b, 50)
        layers: list[Layer] = [
            Lines([chosen], "ink", width=7, alpha=0.25),
            Lines([paths.trace(geodesic, a, b, 50)], FISHER, width=2),
        ]
        for name, path, colour in _BLENDS:
            point = path(a, b, self.share)
            layers += [
                Lines([paths.trace(path, a, b, 50)], colour, width=2),
                Dots(point[None], colour, radius=4.5, id=f"{name}-point"),
            ]
        layers.append(Dots(self._blend[None], "ink", radius=6, id="blend"))
        routes = Blends.ends.plane(self, "Four geodesics", layers)
        legend = [*_LEGS, *line_legend(("Fisher–Rao geodesic", FISHER), ("your α", "ink"))]
        return Figure(routes, "Ways from A to B", legend=legend)

    @figure
    def curves(self) -> Figure:
        a, b = self.ends
        curves: list[Layer] = [Area([mixture_curve(a, b, self.share)], "muted", alpha=0.2)]
        for end, colour in ((a, 0), (b, 1)):
            curves.append(Lines([bell_curve(end)], colour, dash=(4, 3)))
        for _, path, colour in _BLENDS:
            curves += bell(path(a, b, self.share), colour)
        curves.append(Lines([bell_curve(self._blend)], "ink", width=3))
        legend = [
            Span("A", 0, swatch="dashes"),
            Span("B", 1, swatch="dashes"),
            Span("their mixture", "faint", swatch="dot"),
        ]
        return Figure(bells("bells", self.ends, curves), "The blends as bells", legend=legend)


class _RoundALoop(View):
    """Arrows that α-connections carry round a rectangle of normals."""

    alpha = Number(0, (-1, 1), step=0.05, label=_ALPHA)
    travelled = Number(1, (0, 1), label="Way round")
    corners = Pins("AB", [[-1, 1.3], [1, 2.3]], Box(-2.2, 2.2, 0.5, 2.9))

    def _arrows(self) -> list[tuple[Floats, float, Colour]]:
        """Each arrow as it starts, with the α that carries it, and its colour."""
        raise NotImplementedError

    def _carried(self, shares: Floats | float) -> list[tuple[Floats, Floats]]:
        a, b = self.corners
        return [connections.round_rectangle(a, b, *arrow[:2], shares) for arrow in self._arrows()]

    def _compared(self) -> tuple[Floats, Floats]:
        """The two arrows whose angle is shown."""
        raise NotImplementedError

    def _legend(self) -> list[Span]:
        return [Span("at the start", "muted", swatch="dashes")]

    @figure
    def plane(self) -> Figure:
        stops = np.arange(12) / 12
        shares = np.append(stops[stops < self.travelled], self.travelled)
        loop, unit = self._carried(np.arange(5) / 4)[0][0], _ARROW / np.array([1, SQRT2])
        layers: list[Layer] = [Area([loop], "muted", alpha=0.1), Lines([loop], "muted")]
        for (places, vectors), (*_, colour) in zip(
            self._carried(shares), self._arrows(), strict=True
        ):
            drawn = places[:, None] + unit * _arrow(vectors, 0.22)
            layers += [
                Lines(drawn[:-1], colour, width=1.5, alpha=0.5),
                Lines(drawn[-1:], colour, width=3),
            ]
        plot = _RoundALoop.corners.plane(self, "Arrows along a loop", layers)
        return Figure(plot, "Round the loop, from A by way of B", legend=self._legend())

    @figure
    def compass(self) -> Figure:
        turns, shares = np.linspace(0, 2 * np.pi, 65), np.linspace(0, 1, 81)
        ring = pair(np.cos(turns), np.sin(turns))
        first, second = self._compared()
        angle = connections.clockwise_angle(first, second)
        fan = np.arctan2(first[1], first[0]) - np.radians(angle) * np.linspace(0, 1, 17)
        wedge = np.vstack([[0, 0], 0.4 * pair(np.cos(fan), np.sin(fan))])
        layers: list[Layer] = [Lines([ring], "faint"), Area([wedge], "muted", alpha=0.25)]
        tips, seen = [1.15 * ring], np.append(shares[shares < self.travelled], self.travelled)
        for (start, _, colour), (_, trail) in zip(
            self._arrows(), self._carried(np.append(seen, shares)), strict=True
        ):
            tips.append(1.15 * trail)
            layers += [
                Lines([np.array([[0, 0], start])], "muted", width=1.5, dash=(4, 3)),
                Lines([trail[: len(seen)]], colour, width=2, alpha=0.6),
                Lines([_arrow(trail[len(seen) - 1], 0.14)], colour, width=3),
            ]
        (left, bottom), (right, top) = np.vstack(tips).min(axis=0), np.vstack(tips).max(axis=0)
        description = "The carried arrows, drawn from one point, with the trails of their tips"
        box = Box(left, right, bottom, top)
        plot = fixed_plot("compass", description, box, layers, "part along μ", "part along σ")
        legend = line_legend(("Fisher length 1", "faint"))
        return Figure(plot, f"Seen by the traveller: an angle of {abs(angle):.0f}°", legend=legend)


def _arrow(vectors: Floats, head: float) -> Floats:
    """For each vector, one stroke from the origin that draws its shaft and its head."""
    tip = vectors[..., :1] + 1j * vectors[..., 1:]
    barb = tip * np.minimum(head / np.abs(tip), 0.5)
    stroke = tip * [0, 1, 1, 1, 1] - barb * [0, 0, 1 + 0.45j, 0, 1 - 0.45j]
    return pair(stroke.real, stroke.imag)


def _colour_of(alpha: float, otherwise: Colour = "ink") -> Colour:
    return {1.0: EXPONENTIAL, 0.0: FISHER, -1.0: MIXTURE}.get(alpha, otherwise)


class Holonomy(_RoundALoop):
    name, title = "learn.holonomy", "An arrow that is carried round a loop can come back turned"

    def _arrows(self) -> list[tuple[Floats, float, Colour]]:
        return [(_FIRST, self.alpha, _colour_of(self.alpha))]

    def _compared(self) -> tuple[Floats, Floats]:
        return _FIRST, self._carried(self.travelled)[0][1]

    def _legend(self) -> list[Span]:
        return [*line_legend(("the arrow", _colour_of(self.alpha))), *super()._legend()]

    def quantities(self) -> dict[str, float]:
        """What the whole loop does to the arrow, however far it has been carried so far."""
        ((_, back),) = self._carried(1)
        return {
            "turn": connections.clockwise_angle(_FIRST, back),
            "length": float(np.hypot(*back)),
            "area": connections.rectangle_area(*self.corners),
        }


class DualTransport(_RoundALoop):
    name, title = "learn.dual_transport", "Dual connections keep an inner product between them"

    alpha = Number(1, (-1, 1), step=0.05, label=_ALPHA)
    travelled = Number(0.35, (0, 1), label="Way round")
    dual = Flag(True, label="Carry v by −α")

    def _arrows(self) -> list[tuple[Floats, float, Colour]]:
        other = -self.alpha if self.dual else self.alpha
        colour = _SECOND_COLOUR if other == self.alpha else _colour_of(other, _SECOND_COLOUR)
        return [(_FIRST, self.alpha, _colour_of(self.alpha)), (_SECOND, other, colour)]

    def _legend(self) -> list[Span]:
        carried = [
            (f"{name}, carried by α = {formatted(alpha, '.2f')}", colour)
            for name, (_, alpha, colour) in zip("uv", self._arrows(), strict=True)
        ]
        return [*line_legend(*carried), *super()._legend()]

    def _compared(self) -> tuple[Floats, Floats]:
        (_, u), (_, v) = self._carried(self.travelled)
        return u, v

    def quantities(self) -> dict[str, float]:
        u, v = self._compared()
        return {
            "inner": float(u @ v),
            "angle": abs(connections.clockwise_angle(u, v)),
            "length_u": float(np.hypot(*u)),
            "length_v": float(np.hypot(*v)),
        }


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
        first, second, both = printed_sum(round(first, 9), round(first + second, 9))
        sides = {"first": first, "second": second, "sum": both}
        sides["direct"] = round(round(direct, 9), 3)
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
        legs = Pythagoras.corners.plane(self, "Two legs from Q", layers, shown=corners)
        hint = (
            "Drag P, Q and R. The two coloured bars always end where the grey one does."
            if self.square
            else "Drag R across the dashed line, and watch the bars."
        )
        return Figure(legs, "A corner at Q", legend=_LEGS, hint=hint)

    @figure
    def bars(self) -> Figure:
        _, first, second, both, direct = self.quantities().values()
        plot = leg_bars(first, second, both, direct, 0.011)
        return Figure(plot, "Two legs against the direct way", legend=_LEGS)
