"""What the lessons' views share: a half-plane that stays put, points to drag, and the unit."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask
from raolab.core.geometry.halfplane import SQRT2, geodesic, pair
from raolab.core.geometry.normal import bell_curve
from raolab.core.geometry.scales import from_scale, to_scale
from raolab.viz.runtime.fields import Array
from raolab.viz.runtime.state import State
from raolab.viz.runtime.view import Visit
from raolab.viz.scene.blocks import Axis, Camera, Plot
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Area, Box, Drag, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.stage import row_setter

_WINDOW = Box(-4, 4, 0, 4)
#: For a plot that has a whole row to itself.
WIDE = Box(-7, 7, 0, 4)
_MARGIN = 0.2
# As on the Plane page.
FISHER, EUCLID, EXPONENTIAL, MIXTURE = 2, 9, 5, 3


class Pins(Array):
    """Normal distributions, each named by a letter, that a drag keeps inside the window."""

    def __init__(
        self, letters: str, points: Sequence[Sequence[float]], window: Box = _WINDOW
    ) -> None:
        lowest, highest = np.reshape(window, (2, 2)).T
        super().__init__(points, (lowest + _MARGIN, highest - _MARGIN))
        self._letters, self._window = letters, window

    def reachable(self, points: Floats) -> Mask:
        return np.asarray((self.within_bounds(points) == points).all(axis=-1))

    def plane(
        self,
        lesson: State,
        id: str,
        description: str,
        layers: Sequence[Layer] = (),
        aspect: float = SQRT2,
        shown: Floats | None = None,
    ) -> Plot:
        """The window, with their handles over the layers. `shown` puts the handles elsewhere.

        With the default aspect, Fisher's circles are round and its angles are true.
        """

        def move(at: int, drag: Drag) -> None:
            row_setter(lesson, self.name, at)(drag.place)

        places, layers = getattr(lesson, self.name) if shown is None else shown, list(layers)
        for at, letter in enumerate(self._letters):
            key, label, colour = f"{self.name}-{letter}", f"Normal {letter}", (0, 1, 4)[at]
            quantities = list(map(Quantity, "μσ", places[at], np.array(self.bounds).T))
            exact = ExactValues(quantities, row_setter(lesson, self.name, at))
            layers.append(
                Handle(
                    key,
                    places[at],
                    label,
                    partial(move, at),
                    colour=colour,
                    caption=letter,
                    exact=exact,
                )
            )
        x, y = Axis("mean, μ"), Axis("standard deviation, σ")
        camera = Camera(id, id, aspect, 0, locked=True)
        return Plot(id, description, self._window, layers, x=x, y=y, camera=camera)


def visit_pair(ends: Floats, **fields: object) -> Visit:
    """Two normals on the Plane page."""
    view = {"ends": ends.tolist(), "origin": geodesic(ends[0], ends[1], 0.5).tolist(), **fields}
    return Visit("plane", {"view": "two", **{f"two.{key}": view[key] for key in view}})


def fisher_rao(length: ArrayLike, power: int = 1) -> Any:
    """A length of the paper's scale, or its `power`, in the unit that these views use."""
    return to_scale(length, "fisher-rao", power)[()]


def in_papers_scale(length: float) -> float:
    return float(from_scale(length, "fisher-rao"))


def printed_sum(first: float, total: float) -> tuple[float, float, float]:
    """Two terms and their sum, to three decimals. The second term takes up the rounding."""
    first, total = round(first, 3), round(total, 3)
    return first, max(round(total - first, 3), 0), total


def rectangles(left: ArrayLike, right: ArrayLike, bottom: ArrayLike, top: ArrayLike) -> Floats:
    """The rings of a chart's bars. The four sides broadcast."""
    x0, x1, y0, y1 = np.broadcast_arrays(left, right, bottom, top)
    return pair(np.stack([x0, x0, x1, x1], axis=-1), np.stack([y0, y1, y1, y0], axis=-1))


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
