"""Curves of several series in one plot."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Floats
from raolab.viz.scene.blocks import Axis, Plot, Span
from raolab.viz.scene.layers import Box, Dots, Layer, Lines
from raolab.viz.scene.palette import Colour


@dataclass(frozen=True)
class Series:
    x: Floats
    y: Floats
    colour: Colour
    width: float = 1.5
    dash: tuple[float, ...] = ()
    dots: bool = False


def along(path: Floats, colour: Colour, width: float = 1.5, dash: tuple[float, ...] = ()) -> Series:
    """The series of a path's rows (x, y)."""
    return Series(path[:, 0], path[:, 1], colour, width, dash)


Marks: TypeAlias = list[Series | Layer]


def line_chart(
    id: str,
    description: str,
    layers: Sequence[Series | Layer],
    x: Axis,
    y: Axis | None,
    *,
    x_range: tuple[float, float] | None = None,
    y_range: tuple[float, float] | None = None,
) -> Plot:
    """A range that is not given fits the series. Values that an axis cannot show are left out."""
    up = y or Axis()
    paths, drawn = [], list[Layer]()
    for each in layers:
        if not isinstance(each, Series):
            drawn.append(each)
            continue
        paths.append(path := _showable(np.column_stack([each.x, each.y]), x, up))
        drawn.append(Lines([path], each.colour, width=each.width, dash=each.dash))
        if each.dots or len(path) == 1:
            drawn.append(Dots(path, each.colour, radius=1.2 + each.width))
    vertices = np.concatenate([*paths, np.empty((0, 2))])
    box = Box(*(x_range or _range(vertices[:, 0], x)), *(y_range or _range(vertices[:, 1], up)))
    return Plot(id, description, box, drawn, x=x, y=y)


def line_legend(*entries: tuple[str, Colour]) -> list[Span]:
    """A legend of solid lines."""
    return [Span(name, colour, swatch="line") for name, colour in entries]


def _showable(path: Floats, x: Axis, y: Axis) -> Floats:
    floors = [0 if axis.scale == "log" else -np.inf for axis in (x, y)]
    return path[(np.isfinite(path) & (path > floors)).all(axis=1)]


def _range(values: Floats, axis: Axis) -> tuple[float, float]:
    low, high = (float(values.min()), float(values.max())) if len(values) else (1.0, 10.0)
    if axis.scale == "log":
        return low / 1.5, high * 1.5
    margin = 0.05 * ((high - low) or abs(high) * 0.1 or 1)
    return low - margin, high + margin
