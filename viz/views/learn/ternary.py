"""The triangle of three outcomes as a lesson's stage, with points to drag inside it."""

from collections.abc import Callable, Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts.simplex import Triangle
from raolab.viz.runtime.fields import Array
from raolab.viz.scene.blocks import Camera, Plot
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Area, Box, Dots, Handle, Label, Layer, Lines
from raolab.viz.scene.palette import Colour

_FLOOR = 0.01
_BOUNDS = (_FLOOR, 1 - 2 * _FLOOR)


def shares_field(default: Sequence[float]) -> Array:
    """The first two shares of a point, which `whole` completes."""
    return Array(default, _BOUNDS)


def whole(two: Floats) -> Floats:
    """All three shares. None is below 1 %, so that every divergence is finite."""
    first, second = np.clip(two - max(two.sum() - 1 + _FLOOR, 0) / 2, *_BOUNDS).round(9)
    return np.array([first, second, round(1 - first - second, 9)])


def shares_handle(
    state: object, field: str, chart: Triangle, caption: str, colour: Colour
) -> Handle:
    """A handle on a field that `shares_field` made."""

    def move(two: Floats) -> None:
        setattr(state, field, whole(np.clip(two, *_BOUNDS))[:2])

    def at(place: Floats) -> Floats:
        return chart.unproject(place)[:2].round(3)

    point = whole(getattr(state, field))
    typed = [Quantity(chart.names[k], point[k], _BOUNDS, step=0.01) for k in (0, 1)]
    return Handle(
        field,
        chart.project(point),
        f"Distribution {caption}",
        lambda to: move(at(to.place)),
        colour=colour,
        caption=caption,
        exact=ExactValues(typed, move, at),
    )


def number_handle(
    id: str,
    place: Floats,
    quantity: Quantity,
    read: Callable[[Floats], float],
    write: Callable[[float], None],
    colour: Colour,
    caption: str = "",
) -> Handle:
    """A handle with one degree of freedom. `read` gives its number at a place in the plot."""
    exact = ExactValues([quantity], lambda typed: write(typed[0]), lambda at: [read(at)])
    return Handle(
        id,
        place,
        f"{caption}: {quantity.name}" if caption else quantity.name,
        lambda to: write(round(read(to.place), 3)),
        colour=colour,
        shape="disc" if caption else "knob",
        caption=caption,
        exact=exact,
    )


def named_dot(id: str, place: Floats, name: str, colour: Colour = "ink") -> list[Layer]:
    return [
        Dots(place[None], colour, radius=5, id=id),
        Label(place, name, colour, bold=True, roams=True),
    ]


def triangle(
    chart: Triangle, description: str, layers: Sequence[Layer], bottom: float = -0.1
) -> Plot:
    edge, offsets = chart.edge(), ((0, 15), (0, 15), (0, -13))
    corners = zip(chart.project(np.eye(3)), chart.names, offsets, strict=True)
    ground: list[Layer] = [
        Area([edge], "faint", alpha=0.08),
        Lines([edge], "muted"),
        *(Label(place, f"all {name}", offset=offset) for place, name, offset in corners),
    ]
    camera, box = Camera("triangle", "triangle", locked=True), Box(-0.61, 0.61, bottom, 0.96)
    return Plot("triangle", description, box, [*ground, *layers], camera=camera)
