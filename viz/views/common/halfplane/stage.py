"""A picture of the hyperbolic plane, as the half-plane or a disk, and the way to and from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry import charts
from raolab.core.geometry.halfplane import SQRT2, circle
from raolab.core.geometry.regions import ContourGrid
from raolab.viz.runtime.fields import Option
from raolab.viz.runtime.state import State
from raolab.viz.scene.blocks import Axis, Camera, Plot, Viewport
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Box, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.numbers import round_below
from raolab.viz.scene.palette import Colour

GEOMETRIES = {"Half-plane": "half-plane", "Poincaré disk": "poincare", "Klein disk": "klein"}

_WHOLE_DISK = Box(-1.03, 1.03, -1.03, 1.03)
# A drag stops this far from the origin, in d, which keeps every later step within a float.
_REACH = 20.0
# A typed σ may be this many times the origin's, or that part of it, and μ as far from the origin's.
_TYPED_REACH = 1e4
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
    #: Round the points under the pointer, to keep links short. Typed ones stay as they are.
    rounds: bool = False

    @property
    def is_disk(self) -> bool:
        return self.geometry != "half-plane"

    @cached_property
    def chart(self) -> charts.Chart:
        if not self.is_disk:
            return charts.HalfPlane()
        disk = charts.PoincareDisk if self.geometry == "poincare" else charts.KleinDisk
        return disk((self.origin[0], self.origin[1]))

    def place(self, points: Floats) -> Floats:
        return self.chart.project(points)

    def places(self, paths: Iterable[Floats]) -> list[Floats]:
        return [self.place(path) for path in paths]

    def point(self, place: Floats) -> Floats:
        """The normal distribution under the pointer, or the nearest one that can be shown."""
        point = self._unrounded(place)
        return rounded(point) if self.rounds else point

    def _unrounded(self, place: Floats) -> Floats:
        if self.is_disk:
            place = charts.within_disk(place, 0.99 if self.geometry == "poincare" else 0.999)
        else:
            place = np.array([place[0], max(place[1], self.view.box.top / self.view.height / 1e4)])
        return charts.within_reach(self.chart.unproject(place), self.origin, _REACH)

    @cached_property
    def _typed_bounds(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """Those of μ and of σ, as round numbers."""
        power = round(float(np.log10(self.origin[1])))
        reach = _TYPED_REACH * 10.0**power
        middle = reach / 10 * round(10 * self.origin[0] / reach)
        return (middle - reach, middle + reach), (10.0**power / _TYPED_REACH, reach)

    def handle(
        self,
        id: str,
        point: Floats,
        label: str,
        move: Callable[[Floats], None],
        colour: Colour = "ink",
        caption: str = "",
        **how: Any,
    ) -> Handle:
        """A handle on a normal distribution. `move` gets the one that it is dragged or typed to."""

        def drag(to: Drag) -> None:
            move(self.point(to.place))

        # A fitted mean of 0 is 0 only to the precision of the fit.
        mean = point[0] if abs(point[0]) > 1e-9 * point[1] else 0.0
        quantities = list(map(Quantity, "μσ", (mean, point[1]), self._typed_bounds))
        how.setdefault("exact", ExactValues(quantities, move, self._unrounded))
        return Handle(id, self.place(point), label, drag, colour=colour, caption=caption, **how)

    def inner_points(self) -> Floats:
        """Some points spread over the middle of the view."""
        left, right, bottom, top = self.view.box
        shares = np.linspace(0.25, 0.75, 7)
        places = ContourGrid(
            left + shares * (right - left), bottom + shares * (top - bottom)
        ).places
        places = charts.within_disk(places, 0.7) if self.is_disk else places
        return np.array([self.point(place) for place in places.reshape(-1, 2)])

    def plot(self, id: str, description: str, layers: Sequence[Layer], **options: Any) -> Plot:
        if not (self.is_disk or self.locked):
            suffix = f" of {self.quantity}" if self.quantity else ""
            options |= {"x": Axis(f"mean{suffix}, μ"), "y": Axis("standard deviation, σ")}
        return Plot(
            id, description, self._home, layers, camera=self._camera, disk=self.is_disk, **options
        )

    @property
    def _camera(self) -> Camera:
        subject = f"{self.subject} {self.geometry}"
        return (
            Camera(self.id, subject)
            if self.is_disk
            else Camera(self.id, subject, SQRT2, 0, self.locked)
        )

    @cached_property
    def _home(self) -> Box:
        if self.is_disk:
            return _WHOLE_DISK
        (left, lowest), (right, highest) = _corners(self.framed)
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
        left, right, bottom, top = self._home
        slack = max(right - left, top - bottom)
        box = Box(left - slack, right + slack, bottom, top + slack / 2)
        return Viewport(subject, box, 1200, 600)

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
        if self.is_disk:
            x = [np.linspace(max(x[0][0], -1), min(x[0][-1], 1), 150)]
            y = [np.linspace(max(y[0][0], -1), min(y[0][-1], 1), 150)]
        elif bottom < 4 * cell[1]:
            # Borders bend ever faster towards σ = 0.
            y = [y[0][y[0] > 4.5 * cell[1]], np.geomspace(0.02, 4, 16) * cell[1]]
        boxes = map(_corners, self.places(details))
        small = [(low, high) for low, high in boxes if (high - low < 10 * cell).any()]
        for low, high in small[: _MAX_FINE_LINES // 5]:
            count = min(max(_MAX_FINE_LINES // len(small), 5), 25)
            fine = np.linspace(2 * low - high, 2 * high - low, count)
            for axis, lines in zip((x, y), fine.T, strict=True):
                known = np.concatenate(axis)
                axis.append(lines[(lines > known.min()) & (lines < known.max())])
        return ContourGrid(_distinct(x, cell[0]), _distinct(y, cell[1]))

    def graticule(self) -> list[Layer]:
        """In a disk, labelled lines of equal μ and of equal σ stand in for the axes."""
        if not self.is_disk:
            return []
        step = round_below(2 * self.origin[1])
        middle = step * round(self.origin[0] / step)
        means = [middle + step * k for k in (-4, -2, -1, 0, 1, 2, 4)]
        sds = sorted({round_below(self.origin[1] * factor) for factor in (0.5, 1.3, 3.2)})
        mean_lines = self.places(charts.equal_mean_line(mu, self.origin) for mu in means)
        sd_lines = self.places(charts.equal_sd_line(sigma, self.origin) for sigma in sds)
        labels = [
            Label(line[0] * 0.87, f"μ = {mu:.12g}".replace("-", "−"))
            for mu, line in zip(means, mean_lines, strict=True)
        ] + [
            Label(line[len(line) // 2], f"σ = {sigma:g}", offset=(0, 9))
            for sigma, line in zip(sds, sd_lines, strict=True)
        ]
        return [Lines(mean_lines + sd_lines, "faint", alpha=0.45), *labels]

    def equal_circles(self) -> tuple[Lines, float]:
        """Circles of one hyperbolic size over the view, and their radius."""
        left, right, bottom, top = self.view.box
        if self.is_disk:
            radius = 0.25
            centres = charts.lattice_rings(
                radius, 3.6 if self.geometry == "poincare" else 2.6, self.origin
            )
        else:
            radius = round_below(min(0.1, (top - bottom) / top / 8))
            smallest = charts.sigma_for_size(radius, 3 * (top - bottom) / self.view.height)
            sigma_range = (max(bottom, smallest), max(top * (1 + radius), 2 * smallest))
            centres = charts.lattice_rows(radius, (left, right), sigma_range, self.origin)
        return Lines(self.place(circle(centres, radius, 14)), "muted", alpha=0.35), radius


class Map(State):
    """The choice of a geometry, which a page's tabs share."""

    geometry = Option(GEOMETRIES, label="Map", hint="Three flat maps of the same curved surface")


def row_setter(state: object, field: str, row: int) -> Callable[[Floats], None]:
    """Moves one point of a field that holds several."""

    def move(point: Floats) -> None:
        points = getattr(state, field).copy()
        points[row] = point
        setattr(state, field, points)

    return move


def rounded(point: Floats) -> Floats:
    """A point to five digits of its σ, which is far finer than a pixel and keeps links short."""
    decimals = 4 - int(np.floor(np.log10(point[1])))
    return np.array([round(float(each), decimals) for each in point])


def _distinct(parts: list[Floats], cell: float) -> Floats:
    """All the lines in order, without those that only rounding tells from the one before."""
    lines = np.sort(np.concatenate(parts))
    return lines[np.diff(lines, prepend=-np.inf) > 1e-9 * cell]


def _corners(places: Floats) -> tuple[Floats, Floats]:
    columns = places.T.copy()  # NumPy reduces rows of two numbers slowly
    return columns.min(axis=1), columns.max(axis=1)
