"""A picture of a family's space, through one of its charts, and the way to and from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.geometry.charts import Chart
from raolab.core.geometry.charts.hyperbolic import KleinDisk, PoincareDisk, within_disk
from raolab.core.geometry.regions import ContourGrid
from raolab.viz.scene.blocks import Axis, Camera, Plot, Span, Viewport
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Area, Box, Dots, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.space import NORMAL, Space

# A drag stops this far from the origin, in d, which keeps every later step within a float.
_REACH = 20.0
_CELL_PIXELS = 8
_MAX_CELLS = 220
# On each axis, shared among all the small details.
_MAX_FINE_LINES = 300


@dataclass(frozen=True, eq=False)
class Stage:
    #: The camera's id.
    id: str
    #: Changes when the camera should start afresh.
    subject: str
    #: The key of one of the family's charts.
    geometry: str
    #: The point at the middle of a disk.
    origin: Floats
    #: The points that "fit to data" shows.
    framed: Floats
    viewports: Mapping[str, Viewport]
    #: What is measured, for the axes.
    quantity: str = ""
    #: A small picture with no axes, which cannot be moved.
    locked: bool = False
    _: KW_ONLY
    #: Round the points under the pointer, to keep links short. Typed ones stay as they are.
    rounds: bool = False
    space: Space = NORMAL
    #: Where a place does not settle a point, the point that gives the rest.
    like: Floats | None = None

    @cached_property
    def chart(self) -> Chart:
        return self.space.family.charts(self.origin, self.quantity)[self.geometry]

    @property
    def is_disk(self) -> bool:
        return isinstance(self.chart, PoincareDisk)

    def place(self, points: Floats, lift: Floats | float = 0.0) -> Floats:
        """`lift` raises points off a line, where they would hide each other."""
        return self.chart.project(points)

    def places(self, paths: Iterable[Floats]) -> list[Floats]:
        return [self.place(path) for path in paths]

    def arcs(self, starts: Floats, ends: Floats) -> Floats:
        """The places of geodesics. On a line they are arches, the higher the longer."""
        paths = self.space.manifold.arcs(starts, ends)
        span = np.abs(np.diff(self.place(paths[..., [0, -1], :])[..., 0]))
        height = 0.9 * np.minimum(span / (self.view.box.right - self.view.box.left), 1)
        return self.place(paths, height * np.sin(np.linspace(0, np.pi, paths.shape[-2])))

    def points_at(self, places: Floats, like: Floats | None = None) -> Floats:
        like = self.like if like is None else like
        return self.space.manifold.clip(self.chart.unproject(places, like))

    def point(self, place: Floats, like: Floats | None = None) -> Floats:
        """The distribution under the pointer, or the nearest one that can be shown."""
        point = self._unrounded(place, like)
        return self.space.rounded(point) if self.rounds else point

    def _unrounded(self, place: Floats, like: Floats | None = None) -> Floats:
        if self.is_disk:
            place = within_disk(place, 0.999 if isinstance(self.chart, KleinDisk) else 0.99)
        elif self._has_floor:
            place = np.array([place[0], max(place[1], self.view.box.top / self.view.height / 1e4)])
        point = self.space.manifold.within_reach(self.points_at(place, like), self.origin, _REACH)
        if self.space.family.support == "positive":  # whose densities could overflow
            return np.asarray(point.clip(*np.transpose(self.space.family.ranges(self.origin))))
        return point

    def handle(
        self,
        id: str,
        point: Floats,
        label: str,
        move: Callable[[Floats], None],
        colour: Colour = "ink",
        caption: str = "",
        lift: float = 0.0,
        **how: Any,
    ) -> Handle:
        """A handle on a distribution. `move` gets the one that it is dragged or typed to."""
        family = self.space.family

        def drag(to: Drag) -> None:
            move(self.point(to.place, point))

        if "exact" not in how:
            values, ranges = family.parameters(point), family.ranges(self.origin)
            # A fitted mean of 0 is 0 only to the precision of the fit.
            is_noise = (np.array(ranges)[:, 0] < 0) & (np.abs(values) < 1e-9 * values[1:2].sum())
            how["exact"] = ExactValues(
                list(map(Quantity, family.symbols, np.where(is_noise, 0, values), ranges)),
                lambda typed: move(family.from_parameters(typed)),
                lambda place: family.parameters(self._unrounded(place, point)),
            )
        place = self.place(point, lift)
        return Handle(id, place, label, drag, colour=colour, caption=caption, **how)

    def lifts(self, colours: Indices) -> Floats:
        """For `place`: how far to raise each of some populations of these classes."""
        return np.zeros(len(colours))

    def populations(
        self,
        points: Floats,
        colours: Indices,
        move: Callable[[int, Floats], None],
        **how: Any,
    ) -> list[Layer]:
        """Dots that can be dragged. `move` gets a dot's number and its new point."""

        def drag(to: Drag) -> None:
            if to.item < len(points):
                move(to.item, self.point(to.place, points[to.item]))

        colour = how.pop("colour", colours)
        return [Dots(self.place(points, self.lifts(colours)), colour, on_drag=drag, **how)]

    def glyphs(self, points: Floats, colour: Colour) -> list[Layer]:
        """Small pictures of these laws at their places, in a chart that draws such."""
        return []

    def contour(self, ring: Floats, density: Callable[[Floats], Floats]) -> Floats:
        """The places of a prior's contour. `density` is the prior's, up to about 1."""
        return self.place(ring)

    def key(self) -> list[Span]:
        """What a legend must say of this chart."""
        return []

    def inner_points(self) -> Floats:
        """Some points spread over the middle of the view."""
        left, right, bottom, top = self.chart.whole or self.view.box
        shares = np.linspace(0.25, 0.75, 7)
        grid = ContourGrid(left + shares * (right - left), bottom + shares * (top - bottom))
        places = within_disk(grid.places, 0.7) if self.chart.whole else grid.places
        return np.array([self.point(place) for place in places.reshape(-1, 2)])

    def plot(self, id: str, description: str, layers: Sequence[Layer], **options: Any) -> Plot:
        if self.chart.axes and not self.locked:
            x, y = (Axis(label, "decades" if log else "linear") for label, log in self.chart.axes)
            options |= {"x": x, "y": y}
        camera = self._camera
        return Plot(
            id, description, self._home, layers, camera=camera, disk=self.is_disk, **options
        )

    @property
    def _has_floor(self) -> bool:
        return bool(self.chart.limits[2] == 0)

    @property
    def _camera(self) -> Camera:
        subject = self.space.key(f"{self.subject} {self.geometry}")
        floor = 0 if self._has_floor else None
        return Camera(self.id, subject, self.chart.aspect, floor, self.locked)

    @cached_property
    def _home(self) -> Box:
        if self.chart.whole:
            return Box(*self.chart.whole)
        low, high = (left, lowest), (right, highest) = _corners(self.place(self.framed))
        if not self._has_floor:
            across, up = 0.08 * np.where(high > low, high - low, 1)
            return Box(left - across, right + across, lowest - up, highest + up)
        margin = 0.06 * max(right - left, highest - lowest, 1e-3 * highest)
        # Show the edge σ = 0, unless that would squeeze the points into a speck.
        bottom = 0 if lowest < 50 * margin else lowest - margin
        return Box(left - margin, right + margin, bottom, highest + margin)

    @cached_property
    def view(self) -> Viewport:
        """What the browser shows or, until it has said, a generous guess."""
        subject = self._camera.subject
        reported = self.viewports.get(self.id)
        if reported and reported.subject == subject:
            return reported
        return Viewport(subject, self._guess, 1200, 600)

    @property
    def _guess(self) -> Box:
        left, right, bottom, top = self._home
        slack = max(right - left, top - bottom) if self.chart.aspect else 0
        under = 0 if self._has_floor else slack / 2
        return Box(left - slack, right + slack, bottom - under, top + slack / 2)

    def grid(self, details: Iterable[Floats] = ()) -> ContourGrid:
        """A grid over the view, finer round any of the rings `details` that would fall through."""
        left, right, bottom, top = self.view.box
        columns, rows = (
            min(int(pixels / _CELL_PIXELS) + 2, _MAX_CELLS)
            for pixels in (self.view.width, self.view.height)
        )
        cell = np.array([(right - left) / (columns - 1), (top - bottom) / (rows - 1)])
        # One cell more all round hides the outlines' edges.
        x = [np.linspace(left - cell[0], right + cell[0], columns + 2)]
        y = [np.linspace(bottom - cell[1], top + cell[1], rows + 2)]
        if self.chart.whole:
            ends = np.array([x[0][[0, -1]], y[0][[0, -1]]])
            ends = ends.clip(*np.reshape(self.chart.whole, (2, 2, 1)).swapaxes(0, 1))
            ends = ends.clip(*self.chart.limits.reshape(2, 2, 1).swapaxes(0, 1)) + np.array(
                [0, 1e-9]
            )
            x, y = ([np.linspace(a, b, 150 if self.is_disk else 90)] for a, b in ends)
        elif self._has_floor and bottom < 4 * cell[1]:
            # Borders bend ever faster towards σ = 0.
            y = [y[0][y[0] > 4.5 * cell[1]], np.geomspace(0.02, 4, 16) * cell[1]]
        # Where distances are slow, a grid that stays the same saves most of them.
        boxes, few = (
            map(_corners, self.places(details)),
            3 if self.space.manifold.is_iterative else 10,
        )
        small = [(low, high) for low, high in boxes if (high - low < few * cell).any()]
        for low, high in small[: _MAX_FINE_LINES // 5]:
            count = min(max(_MAX_FINE_LINES // len(small), 5), 25)
            fine = np.linspace(2 * low - high, 2 * high - low, count)
            for axis, lines in zip((x, y), fine.T, strict=True):
                known = np.concatenate(axis)
                axis.append(lines[(lines > known.min()) & (lines < known.max())])
        return ContourGrid(_distinct(x, cell[0]), _distinct(y, cell[1]))

    def graticule(self) -> list[Layer]:
        """Labelled lines where there are no axes. They come with a cover for all beyond an edge."""
        lines, labels = self.chart.graticule(self.view.box)
        layers: list[Layer] = [Lines(lines, "faint", alpha=0.45)] if lines else []
        if (edge := self.chart.edge()) is not None:
            beyond = 1e3 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1.0]])
            layers = [Area([beyond, edge], "panel"), *layers, Lines([edge], "muted")]
        return [*layers, *(Label(place, text, offset=shift) for place, text, shift in labels)]


def row_setter(state: object, field: str, row: int) -> Callable[[Floats], None]:
    """Moves one point of a field that holds several."""

    def put(point: Floats) -> None:
        points = getattr(state, field).copy()
        points[row] = point
        setattr(state, field, points)

    return put


def _distinct(parts: list[Floats], cell: float) -> Floats:
    """All the lines in order, without those that only rounding tells from the one before."""
    lines = np.sort(np.concatenate(parts))
    kept = np.diff(lines, prepend=-np.inf) > 1e-9 * cell
    return lines[kept] if kept.sum() > 1 else lines[[0, -1]]


def _corners(places: Floats) -> tuple[Floats, Floats]:
    columns = places.T.copy()  # NumPy reduces rows of two numbers slowly
    return columns.min(axis=1), columns.max(axis=1)
