"""The triangle of three outcomes as a lesson's stage, with points to drag inside it."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts.simplex import Octant, Triangle
from raolab.viz.runtime.fields import Array
from raolab.viz.scene.blocks import Plot
from raolab.viz.scene.exact import Quantity
from raolab.viz.scene.layers import Area, Box, Handle, Label, Layer, Lines
from raolab.viz.views.learn.parts import fixed_plot, handle

_FLOOR = 0.01
_BOUNDS = (_FLOOR, 1 - 2 * _FLOOR)
_WINDOW = Box(-0.61, 0.61, -0.1, 0.97)


def shares_field(default: Sequence[float]) -> Array:
    """The first two shares of a point, which `whole` completes."""
    return Array(default, _BOUNDS)


def whole(two: Floats) -> Floats:
    """All three shares. None is below 1 %, so that every divergence is finite."""
    first, second = np.clip(two - max(two.sum() - 1 + _FLOOR, 0) / 2, *_BOUNDS).round(9)
    return np.array([first, second, round(1 - first - second, 9)])


def shares_handle(
    id: str,
    picture: Triangle | Octant,
    point: Floats,
    put: Callable[[Floats], None],
    bounds: tuple[float, float],
    **how: Any,
) -> Handle:
    """A handle on a distribution, whose first two shares `put` gets."""
    typed = [Quantity(picture.names[k], point[k], bounds, step=0.01) for k in (0, 1)]
    place, label = picture.project(point), f"Distribution {how['caption']}"
    return handle(
        id, place, label, typed, put, lambda at: picture.unproject(at)[:2].round(3), **how
    )


def field_handle(state: object, field: str, picture: Triangle, caption: str, colour: int) -> Handle:
    """A handle on a field that `shares_field` made."""

    def put(two: Floats) -> None:
        setattr(state, field, whole(np.clip(two, *_BOUNDS))[:2])

    point = whole(getattr(state, field))
    return shares_handle(field, picture, point, put, _BOUNDS, caption=caption, colour=colour)


def triangle(
    picture: Triangle | Octant,
    description: str,
    layers: Sequence[Layer],
    box: Box = _WINDOW,
    corner: str = "all {}",
    id: str = "triangle",
) -> Plot:
    """The simplex under some layers. `corner` makes a corner's label from its outcome's name."""
    edge, offsets = picture.edge(), ((-8, 17), (8, 17), (0, -13))
    corners = zip(picture.project(np.eye(3)), picture.names, offsets, strict=True)
    labels = [Label(at, corner.format(name), "ink", offset=shift) for at, name, shift in corners]
    ground: list[Layer] = [Area([edge], "muted", alpha=0.07), Lines([edge], "faint", width=1.5)]
    return fixed_plot(id, description, box, [*ground, *labels, *layers])
