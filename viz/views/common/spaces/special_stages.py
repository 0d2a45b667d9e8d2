"""The pictures that need more than a chart: a line, a sphere, and a disk with a scale."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.charts.hyperbolic import within_disk
from raolab.core.geometry.charts.line import Ruler
from raolab.core.geometry.charts.shapes import ShapeDisk
from raolab.core.geometry.charts.simplex import MAX_TURN, Octant
from raolab.core.geometry.halfplane import pair
from raolab.core.geometry.regions import ContourGrid
from raolab.viz.scene.blocks import Camera, Plot, Span
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Area, Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.stage import Stage

_GOLDEN = 0.618034
# A line that is shorter than this shows every second number.
_ALL_TICKS_PIXELS = 520
_DIAL, _DIAL_RADIUS = np.array([0.9, -0.9]), 0.1


class LineStage(Stage):
    """Priors stand on the line as curves, and populations hang under it, a lane a class."""

    def place(self, points: Floats, lift: Floats | float = 0.0) -> Floats:
        places = self.chart.project(points)
        places[..., 1] = lift
        return places

    def lifts(self, colours: Indices) -> Floats:
        present, lanes = np.unique(colours, return_inverse=True)
        within = 0.75 * (np.arange(len(colours)) * _GOLDEN % 1)
        return np.asarray(-0.38 - 0.39 * (lanes + within) / len(present))

    def contour(self, ring: Floats, density: Callable[[Floats], Floats]) -> Floats:
        across = self.place(ring)[:, 0]
        places = np.linspace([across.min(), 0], [across.max(), 0], 49)
        curve = self.place(points := self.points_at(places), density(points))
        return np.vstack([places[0], curve, places[-1], places[0]])

    def key(self) -> list[Span]:
        return [Span("Only the place along the line counts, and it is drawn to scale.")]

    @property
    def _camera(self) -> Camera:
        return replace(super()._camera, is_level=True)

    @cached_property
    def _home(self) -> Box:
        across = self.place(self.framed)[:, 0]
        margin = 0.12 * (np.ptp(across) or 1)
        return Box(across.min() - margin, across.max() + margin, -0.8, 1.18)

    def grid(self, details: Iterable[Floats] = ()) -> ContourGrid:
        left, right, bottom, top = self.view.box
        spare = 0.01 * (right - left)
        first, last = np.clip([left - spare, right + spare], *self.chart.limits[:2])
        return ContourGrid(np.linspace(first, last + 1e-9, 600), np.array([bottom - 1, top + 1]))

    def graticule(self) -> list[Layer]:
        line, *labels = super().graticule()
        labels = labels[:: 1 if self.view.width >= _ALL_TICKS_PIXELS else 2]
        middle = np.array([(self.view.box.left + self.view.box.right) / 2, 0])
        name = Label(middle, cast(Ruler, self.chart).label, "ink", offset=(0, 42))
        return [replace(cast(Lines, line), colour="ink", alpha=0.8), *labels, name]


@dataclass(frozen=True, eq=False, kw_only=True)
class SphereStage(Stage):
    turn: Floats
    on_turn: Callable[[Floats], None]

    @cached_property
    def chart(self) -> Octant:
        facing = cast(Octant, self.space.family.charts(self.origin, self.quantity)[self.geometry])
        return replace(facing, turn=tuple(within_disk(self.turn, MAX_TURN)))

    def graticule(self) -> list[Layer]:
        return [*super().graticule(), Lines(self.chart.sphere(), "faint", alpha=0.6)]

    def key(self) -> list[Span]:
        return [Span("Drag the background to turn the sphere.", aside=True)]

    def plot(self, id: str, description: str, layers: Sequence[Layer], **options: Any) -> Plot:
        def turn_to(angles: Floats) -> None:
            self.on_turn(within_disk(angles, MAX_TURN).round(1))

        def drag(to: Drag) -> None:
            assert to.trail is not None
            turn_to(turned + np.degrees(to.place - to.trail[0]))

        def at(place: Floats) -> Floats:
            return np.asarray((place - _DIAL) * MAX_TURN / _DIAL_RADIUS)

        turned, bounds = np.array(self.chart.turn), (-MAX_TURN, MAX_TURN)
        angles = [
            Quantity(name, x, bounds) for name, x in zip(("right", "up"), turned, strict=True)
        ]
        knob = Handle(
            f"{id}-turn",
            _DIAL + turned * _DIAL_RADIUS / MAX_TURN,
            "Turn the sphere, in degrees",
            lambda to: turn_to(at(to.place)),
            colour="muted",
            shape="knob",
            exact=ExactValues(angles, turn_to, at),
        )
        dial = Lines([_DIAL + _DIAL_RADIUS * self.chart.sphere()[0]], "faint", grips=knob.id)
        return super().plot(id, description, [*layers, dial, knob], on_drag=drag, **options)


class ShapeStage(Stage):
    """Every covariance is drawn as its own ellipse. A handle has a twin on the scale of sizes,
    which keeps to the right of the view.
    """

    @property
    def _disk(self) -> ShapeDisk:
        return cast(ShapeDisk, self.chart)

    @cached_property
    def _home(self) -> Box:
        reach = max(1.25 * float(np.abs(self.place(self.framed)).max()), 0.4)
        reach = reach if reach < 0.75 else 1.05
        return Box(-reach, 1.8 * reach, -reach, reach)

    @property
    def _guess(self) -> Box:
        return self._home

    @property
    def _half_height(self) -> float:
        return (self.view.box.top - self.view.box.bottom) / 2

    def _on_scale(self, heights: Floats | float, aside: Floats | float = 0.0) -> Floats:
        """`aside` is to the left of the scale, in half heights of the view."""
        _, right, bottom, _ = self.view.box
        unit = self._half_height
        return pair(right - unit * (0.33 + aside), bottom + unit * (0.95 + 0.82 * heights))

    def graticule(self) -> list[Layer]:
        ticks, corners = (
            self._disk.round_sizes(),
            np.array([[-9, 0.4], [9, 0.4], [9, -9], [-9, -9]]),
        )
        ends = self._on_scale(np.array([-1, 1.0]))
        marks = [self._on_scale(height, np.array([0, -0.025])) for height in ticks.values()]
        return [
            *super().graticule(),
            Area([self._on_scale(*corners.T)], "panel", outline="rule"),
            Lines([ends, *marks], "muted"),
            *(Label(at[1], f" {x:g}", align="left") for x, at in zip(ticks, marks, strict=True)),
            Label(ends[1], "size, √det Σ", "ink", offset=(0, -16)),
        ]

    def populations(
        self, points: Floats, colours: Indices, move: Callable[[int, Floats], None], **how: Any
    ) -> list[Layer]:
        glyphs = self._disk.glyphs(
            points, self._half_height * (0.04 if len(points) < 100 else 0.018)
        )
        sizes = self._on_scale(
            self._disk.on_scale(points), 0.04 * (np.arange(len(points)) * _GOLDEN % 1)
        )
        layers: list[Layer] = [
            Lines(glyphs[colours == colour], how.get("colour", colour), alpha=0.7)
            for colour in np.unique(colours).tolist()
        ]
        layers.append(Dots(sizes, how.get("colour", colours), radius=2, alpha=0.6))
        return layers + super().populations(points, colours, move, **how | {"radius": 2})

    def glyphs(self, points: Floats, colour: Colour) -> list[Layer]:
        sizes = Dots(self._on_scale(self._disk.on_scale(points)), colour, radius=2.5)
        return [Lines(self._disk.glyphs(points, 0.06 * self._half_height, 32), colour), sizes]

    def key(self) -> list[Span]:
        return [Span("The disk holds shapes, and the scale sizes.")]

    def plot(self, id: str, description: str, layers: Sequence[Layer], **options: Any) -> Plot:
        handles = [x for x in layers if isinstance(x, Handle) and x.shape != "knob"]
        twins = [each for at, handle in enumerate(handles) for each in self._twin(handle, at)]
        return super().plot(id, description, [*layers, *twins], **options)

    def _twin(self, handle: Handle, number: int) -> list[Layer]:
        exact, family, disk = cast(ExactValues, handle.exact), self.space.family, self._disk
        point = family.from_parameters(np.array([each.value for each in exact.quantities]))
        leash = self._on_scale(disk.on_scale(point), np.array([0.08 + 0.055 * (number % 6), 0]))
        low, high = self._on_scale(np.array([-1, 1.0]))[:, 1]

        def at(place: Floats) -> Floats:
            return family.parameters(disk.resized(point, 2 * (place[1] - low) / (high - low) - 1))

        twin = replace(
            handle,
            id=f"{handle.id}-size",
            place=leash[0],
            label=f"{handle.label}: its size",
            on_drag=lambda to: exact.move(at(to.place)),
            caption="",
            exact=replace(exact, at=at),
        )
        glyph = disk.glyphs(point, 0.08 * self._half_height, 48)
        return [Lines([glyph], handle.colour, width=2), Lines([leash], handle.colour), twin]
