"""What the first three lessons share: a half-plane that stays put, and points to drag on it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from raolab.core.arrays import Floats, Mask
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import SQRT2, geodesic
from raolab.core.geometry.normal import bell_curve
from raolab.viz.figure.layers import Area, Box, Drag, Handle, Label, Layer, Lines
from raolab.viz.figure.memory import Field, attribute, normals
from raolab.viz.figure.palette import Colour
from raolab.viz.figure.scene import Axis, Camera, Plot
from raolab.viz.sharing.links import link_to

_WINDOW = Box(-4, 4, 0, 4)
#: For a plot that has a whole row to itself.
WIDE = Box(-7, 7, 0, 4)
_MARGIN = 0.2
# As on the Plane page.
FISHER, EUCLID, EXPONENTIAL, MIXTURE = 2, 9, 5, 3


class Pins:
    """Normal distributions, each named by a letter, that a drag keeps inside the window."""

    def __init__(
        self, id: str, names: str, points: Sequence[Sequence[float]], window: Box = _WINDOW
    ) -> None:
        self.id, self.names = id, names
        self.points = np.array(points, np.float64)
        self._lowest = np.array([window.left, window.bottom]) + _MARGIN
        self._highest = np.array([window.right, window.top]) - _MARGIN

    def reachable(self, points: Floats) -> Mask:
        return np.asarray(((points >= self._lowest) & (points <= self._highest)).all(axis=-1))

    def field(self) -> Field:
        def check(value: Any) -> Floats:
            points = normals([len(self.names)])(value)
            if not self.reachable(points).all():
                raise InputError("out of range")
            return points

        return attribute(self, "points", check)

    def handles(self, shown: Floats | None = None) -> list[Layer]:
        places = self.points if shown is None else shown
        return [
            Handle(
                f"{self.id}-{name}",
                places[at],
                f"Normal {name}",
                partial(self._drag, at),
                colour=(0, 1, 4)[at],
                caption=name,
            )
            for at, name in enumerate(self.names)
        ]

    def link(self, **fields: object) -> str:
        """The first two points on the Plane page."""
        a, b = self.points[:2]
        view = {"ends": [a, b], "origin": geodesic(a, b, 0.5), **fields}
        return link_to("plane", {"view": "two", **{f"two.{key}": view[key] for key in view}})

    def _drag(self, at: int, drag: Drag) -> None:
        self.points = self.points.copy()
        self.points[at] = np.clip(drag.place, self._lowest, self._highest)


def plane(
    id: str, description: str, layers: Sequence[Layer], aspect: float = SQRT2, window: Box = _WINDOW
) -> Plot:
    """With the default aspect, Fisher's circles are round and its angles are true."""
    x, y = Axis("mean, μ"), Axis("standard deviation, σ")
    camera = Camera(id, id, aspect, 0, locked=True)
    return Plot(id, description, window, layers, x=x, y=y, camera=camera)


def bell(point: Floats, colour: Colour, name: str = "", filled: bool = False) -> list[Layer]:
    curve = bell_curve(point)
    layers: list[Layer] = [Area([curve], colour, alpha=0.16)] if filled else []
    peak = curve[len(curve) // 2]
    label = [Label(peak, name, colour, offset=(0, -10), bold=True)] if name else []
    return [*layers, Lines([curve], colour, width=2), *label]


def bells(id: str, points: Floats, layers: Sequence[Layer], top: float | None = None) -> Plot:
    """Densities on a fixed axis of values, with room for the tallest of `points`."""
    top = top or 1.15 * float(bell_curve(points)[..., 1].max())
    box = Box(-7, 7, 0, top)
    return Plot(id, "Bell curves", box, layers, x=Axis("measured value"), y=Axis("density"))
