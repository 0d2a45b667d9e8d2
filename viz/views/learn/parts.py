"""What the lessons' views share: a half-plane that stays put, points to drag, and the unit."""

from collections.abc import Callable, Sequence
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
from raolab.viz.scene.layers import Area, Box, Dots, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.stage import row_setter

_WINDOW = Box(-4, 4, 0, 4)
#: For a plot that has a whole row to itself.
WIDE = Box(-7, 7, 0, 4)
_MARGIN = 0.2
# As on the Plane page.
FISHER, EUCLID, EXPONENTIAL, MIXTURE = 2, 9, 5, 3


#: The axes of the half-plane.
MEAN_AND_SD = "mean, μ", "standard deviation, σ"


def chart(id: str, description: str, box: Box, layers: Sequence[Layer], x: str, y: str) -> Plot:
    """A box that fills the plot, between two linear axes."""
    return Plot(id, description, box, layers, x=Axis(x), y=Axis(y))


def fixed_plot(
    id: str, description: str, box: Box, layers: Sequence[Layer], *axes: str, **how: Any
) -> Plot:
    """A plot that keeps its proportions and stays put. `how` is for its camera.

    Without the labels of two axes it has no frame either.
    """
    x, y = map(Axis, axes) if axes else (None, None)
    camera = Camera(id, "", locked=True, **how)
    return Plot(id, description, box, layers, x=x, y=y, camera=camera, bare=not axes)


def handle(
    id: str,
    place: Floats,
    label: str,
    typed: Sequence[Quantity],
    put: Callable[[Floats], None],
    at: Callable[[Floats], Floats] = np.asarray,
    **how: Any,
) -> Handle:
    """`put` gets its numbers, whether they were typed or it was dragged `at` a place."""
    exact = ExactValues(typed, put, at)
    return Handle(id, place, label, lambda to: put(at(to.place)), exact=exact, **how)


def number_handle(
    view: State,
    field: str,
    place: Floats,
    name: str,
    read: Callable[[Floats], float],
    step: float = 0.01,
    **how: Any,
) -> Handle:
    """A handle on a field that is one number. `read` gives that number at a place in the plot."""
    number = Quantity(name, getattr(view, field), getattr(type(view), field).bounds, step=step)
    write, id, label = view.setter(field), how.pop("id", field), how.pop("label", name)
    exact = ExactValues([number], lambda typed: write(float(typed[0])), lambda at: [read(at)])
    return Handle(id, place, label, lambda to: write(round(read(to.place), 3)), exact=exact, **how)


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
        description: str,
        layers: Sequence[Layer] = (),
        aspect: float = SQRT2,
        shown: Floats | None = None,
    ) -> Plot:
        """The window, with their handles over the layers. `shown` puts the handles elsewhere.

        With the default aspect, Fisher's circles are round and its angles are true.
        """

        places, layers = getattr(lesson, self.name) if shown is None else shown, list(layers)
        for at, letter in enumerate(self._letters):
            key, label, colour = f"{self.name}-{letter}", f"Normal {letter}", (0, 1, 4)[at]
            typed = list(map(Quantity, "μσ", places[at], np.array(self.bounds).T))
            put = row_setter(lesson, self.name, at)
            layers.append(handle(key, places[at], label, typed, put, colour=colour, caption=letter))
        box = self._window
        return fixed_plot("plane", description, box, layers, *MEAN_AND_SD, aspect=aspect, floor=0)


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


def leg_bars(first: float, second: float, both: float, direct: float, least: float) -> Plot:
    """The KL of two legs from P by Q to R, end to end, over that of the direct way."""
    layers: list[Layer] = []
    bars: list[tuple[float, float, float, Colour, str]] = [
        (0, first, 2.5, MIXTURE, f"KL(P ‖ Q) = {first:.3f}"),
        (first, both, 1.6, EXPONENTIAL, f"+ KL(Q ‖ R) = {second:.3f}"),
        (0, direct, 0.7, "muted", f"KL(P ‖ R) = {direct:.3f}"),
    ]
    for start, end, top, colour, words in bars:
        layers += [
            Area([rectangles(start, end, top - 0.4, top)], colour, alpha=0.8),
            Label(pair(0, top), words, colour, offset=(8, -12), align="left", bold=True),
        ]
    layers.append(Lines([pair(both, [0, 1.6])], dash=(4, 4)))
    box = Box(0, max(1.1 * both, 1.1 * direct, least), 0, 3)
    return Plot("bars", "Three divergences", box, layers, x=Axis("KL, in nats"))


def shaded(
    rings: Sequence[Floats] | Floats, colour: Colour, alpha: float, width: float
) -> list[Layer]:
    """Rings with a light fill under a full outline."""
    return [Area(rings, colour, alpha=alpha), Lines(rings, colour, width=width)]


def named_dot(
    place: Floats, name: str, colour: Colour, radius: float = 5, id: str = ""
) -> list[Layer]:
    dot = Dots(place[None], colour, radius=radius, id=id)
    return [dot, Label(place, name, colour, bold=True, roams=True)]


def bell(point: Floats, colour: Colour, name: str = "", filled: bool = False) -> list[Layer]:
    curve = bell_curve(point)
    layers: list[Layer] = [Area([curve], colour, alpha=0.16)] if filled else []
    peak = curve[len(curve) // 2]
    label = [Label(peak, name, colour, offset=(0, -10), bold=True)] if name else []
    return [*layers, Lines([curve], colour, width=2), *label]


def bells(id: str, points: Floats, layers: Sequence[Layer], top: float | None = None) -> Plot:
    """Densities on a fixed axis of values, with room for the tallest of `points`."""
    top = top or 1.15 * float(bell_curve(points)[..., 1].max())
    return chart(id, "Bell curves", Box(-7, 7, 0, top), layers, "measured value", "density")
