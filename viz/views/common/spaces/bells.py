"""Small plots of the distributions that points stand for."""

import statistics
from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.normal import histogram_outline
from raolab.viz.scene.blocks import Axis, Camera, Plot
from raolab.viz.scene.layers import Area, Box, Dots, Label, Layer, Lines
from raolab.viz.scene.palette import Colour
from raolab.viz.views.common.spaces.space import NORMAL, Space


def box_around(curves: Sequence[Floats]) -> Box:
    vertices = np.concatenate(curves)
    # A density that is infinite at an end of its range leaves by the top.
    peaks = [curve[len(curve) // 12 : len(curve) - len(curve) // 12, 1].max() for curve in curves]
    # So does a very narrow curve, so that the others stay visible.
    top = min(max(peaks), 5 * statistics.median(peaks))
    return Box(
        vertices[:, 0].min(), vertices[:, 0].max(), min(1.06 * vertices[:, 1].min(), 0), 1.06 * top
    )


def _filled(curve: Floats, space: Space) -> Floats:
    """A density's curve is closed along the axis."""
    if space.family.support == "vectors":
        return curve
    return np.vstack([[curve[0, 0], 0], curve, [curve[-1, 0], 0]])


def _plot(id: str, words: str, box: Box, layers: list[Layer], space: Space, quantity: str) -> Plot:
    if space.family.support == "vectors":
        camera = Camera(id, "", locked=True)
        return Plot(id, "Ellipses that hold 90 %", box, layers, x=Axis(), y=Axis(), camera=camera)
    if space.family.support == "categories":
        names = quantity.split(", ") if quantity else "123"
        layers += [
            Label(np.array([at, 0]), name, offset=(0, 9)) for at, name in enumerate(names, 1)
        ]
        return Plot(id, "Shares", box._replace(bottom=-0.22 * box.top), layers)
    scale = "count" if space.family.support == "counts" else "linear"
    return Plot(id, words, box, layers, x=Axis("", scale))  # type: ignore[arg-type]


def bell_among(
    id: str,
    point: Floats,
    colour: Colour,
    others: Sequence[tuple[Floats, Colour]],
    box: Box | None = None,
    space: Space = NORMAL,
    quantity: str = "",
) -> Plot:
    """One filled density in front of other, thinner ones."""
    points = np.array([point, *(other for other, _ in others)])
    curve, *rest = space.family.outline(points)
    layers: list[Layer] = [
        Lines([other], tint, width=1.3) for other, (_, tint) in zip(rest, others, strict=True)
    ]
    layers += [Area([_filled(curve, space)], colour, alpha=0.16), Lines([curve], colour, width=2)]
    box = box or box_around(list(space.family.outline(points, 2.8)))
    return _plot(
        id, "Bell curves" if space.is_normal else "Densities", box, layers, space, quantity
    )


def histogram_under_bell(
    id: str,
    point: Floats,
    values: Floats | None,
    colour: Colour,
    space: Space = NORMAL,
    quantity: str = "",
) -> Plot:
    """A population's measurements, where they are known, under its fitted distribution."""
    curve, support = space.family.outline(point, 3.5), space.family.support
    shape, dots = _filled(curve, space), list[Layer]()
    if values is not None and support == "vectors":
        dots = [Dots(values - values.mean(axis=0), "ink", radius=1.8)]
    elif values is not None and support not in ("categories", "counts"):
        shape = bars if len(bars := histogram_outline(values)) else shape
    layers = [Area([shape], colour, alpha=0.45), Lines([curve], "ink", width=1.5), *dots]
    return _plot(
        id, "Histogram under its density", box_around([curve, shape]), layers, space, quantity
    )
