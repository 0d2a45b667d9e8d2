"""Charts that several views draw: curves, named rows, and a confusion matrix."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.populations.confusion import confusion_order
from raolab.core.prose import shortened
from raolab.viz.scene.blocks import Axis, Blocks, Matrix, Plot, Span, Text
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Area, Box, Dots, Layer, Lines
from raolab.viz.scene.palette import Colour

_MAX_CLASSES, _MAX_ROOMY, _MAX_NAMED = 60, 14, 6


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


def category_axis(label: str, names: Sequence[str], chief: str) -> Axis:
    """For bars at 0, 1, 2, … Of many categories, only the `chief` one is named."""
    named = [(x, name) for x, name in enumerate(names) if len(names) <= _MAX_NAMED or name == chief]
    return Axis(label, marks=tuple((x, shortened(name, 12)) for x, name in named))


def row_chart(
    id: str,
    description: str,
    names: Sequence[str],
    x_range: tuple[float, float],
    layers: Sequence[Layer],
    x: Axis,
    marked: int | None = None,
) -> Plot:
    """A shaded row for each name, from the bottom up. Row k reaches from y = k to k + 1."""
    left, right = x_range
    row = np.array([[left, 0.04], [right, 0.04], [right, 0.96], [left, 0.96]])
    shades = [
        Area([row + np.array([0, k])], "accent" if k == marked else "faint", alpha=0.17)
        for k in range(len(names))
    ]
    y = Axis(marks=tuple((k + 0.5, name) for k, name in enumerate(names)))
    return Plot(id, description, Box(left, right, 0, len(names)), [*shades, *layers], x=x, y=y)


def confusion_matrix(
    counts: Indices,
    names: Sequence[str],
    marked: Sequence[int] | None,
    pick: Callable[[int, int], None],
    title: str,
    *,
    settled: bool = True,
) -> Blocks:
    """`counts` has true classes down and given ones across. Of many, the most confused show.

    The title is for a saved figure. On a page, the caller puts a heading above. Many classes
    are sorted by their confusions, but only once the counts have `settled`, lest rows jump about.
    """
    mistakes = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = sorted(np.argsort(-mistakes, kind="stable")[:_MAX_CLASSES].tolist())
    totals, part = counts.sum(axis=1)[shown], counts[np.ix_(shown, shown)]
    cells = [
        (row, column, part[row, column], part[row, column] / totals[row])
        for row, column in np.argwhere(part)
    ]
    mark = None
    if marked and len(marked) == 2 and set(marked) <= set(shown):
        mark = shown.index(marked[0]), shown.index(marked[1])
    note = "Rows are the true classes, and columns what they were taken for."
    dense, order = len(shown) > _MAX_ROOMY, list(range(len(shown)))
    if dense:
        note = "Rows are the true classes. Numbers are mistakes, in % of their row."
    if dense and settled:
        note, order = f"{note} The most confused come first.", confusion_order(part)
    if len(shown) < len(names):
        note += f" These are the {len(shown)} most confused of {len(names):,}."
    matrix = Matrix(
        "confusion",
        [names[k] for k in shown],
        cells,
        mark,
        lambda at: pick(shown[at[0]], shown[at[1]]),
        order,
        dense,
    )
    figure = Figure(
        matrix, title, legend=[Span(note)], hidden=("title", "legend"), style="column unboxed"
    )
    return [Text(note, "note"), figure]
