"""Small plots of the normal distributions that points stand for."""

import statistics
from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.normal import bell_curve, histogram_outline
from raolab.viz.scene.blocks import Axis, Plot
from raolab.viz.scene.layers import Area, Box, Layer, Lines
from raolab.viz.scene.palette import Colour


def box_around(curves: Sequence[Floats]) -> Box:
    vertices = np.concatenate(curves)
    peaks = [curve[:, 1].max() for curve in curves]
    # A very narrow curve leaves by the top, so that the others stay visible.
    top = min(max(peaks), 5 * statistics.median(peaks))
    return Box(vertices[:, 0].min(), vertices[:, 0].max(), 0, 1.06 * top)


def bell_among(
    id: str,
    point: Floats,
    colour: Colour,
    others: Sequence[tuple[Floats, Colour]],
    box: Box | None = None,
) -> Plot:
    """One filled bell curve in front of other, thinner ones."""
    points = np.array([point, *(other for other, _ in others)])
    curve, *rest = bell_curve(points)
    layers: list[Layer] = [
        Lines([other], tint, width=1.3) for other, (_, tint) in zip(rest, others, strict=True)
    ]
    layers += [Area([curve], colour, alpha=0.16), Lines([curve], colour, width=2)]
    if box is None:
        box = box_around(list(bell_curve(points, 2.8)))
    return Plot(id, "Bell curves", box, layers, x=Axis())


def histogram_under_bell(id: str, point: Floats, values: Floats | None, colour: Colour) -> Plot:
    """A population's measurements, where they are known, under its normal distribution."""
    curve = bell_curve(point, 3.5)
    shape = curve if values is None else histogram_outline(values)
    shape = shape if len(shape) else curve
    layers: list[Layer] = [Area([shape], colour, alpha=0.45), Lines([curve], "ink", width=1.5)]
    return Plot(id, "Histogram under its bell curve", box_around([curve, shape]), layers, x=Axis())
