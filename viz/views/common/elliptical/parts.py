"""Ellipses, and plots of the plane that holds them."""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.ties import PointMass
from raolab.viz.scene.blocks import Axis, Camera, Plot
from raolab.viz.scene.layers import Box, Label, Layer, Lines
from raolab.viz.scene.palette import Colour

FAMILY_OPTIONS = {"Generalised Gaussian": "mggd", "Student-t": "student-t"}
SIMULATED = "The samples are simulated."


class Law(Protocol):
    def ellipse(self, mass: float, axes: tuple[int, int] = ...) -> Floats: ...


def ellipses(
    law: Law,
    axes: tuple[int, int],
    colour: Colour,
    width: float = 2.2,
    dash: tuple[float, ...] = (),
) -> list[Layer]:
    """The contours that hold 50 and 90 %."""
    return [
        Lines([law.ellipse(0.5, axes)], colour, width=width, dash=dash),
        Lines([law.ellipse(0.9, axes)], colour, width=width / 2, alpha=0.8, dash=dash),
    ]


def mass_marks(masses: Sequence[PointMass], axes: Sequence[int], box: Box) -> list[Layer]:
    """A labelled, dashed line across the box for each point mass in a column that is shown."""
    layers: list[Layer] = []
    for mass in masses:
        value, text = mass.value, f"point mass, {100 * mass.share:.3g} %"
        if mass.column == axes[0]:
            line = np.array([[value, box.bottom], [value, box.top]])
            if 2 * value < box.left + box.right:
                label = Label(line[1], text, "ink", align="left", offset=(6, 12))
            else:
                label = Label(line[1], text, "ink", align="right", offset=(-6, 12))
        elif mass.column in axes:
            line = np.array([[box.left, value], [box.right, value]])
            label = Label(line[1], text, "ink", align="right", offset=(-6, -10))
        else:
            continue
        layers += [Lines([line], "ink", width=1.2, dash=(2, 3)), label]
    return layers


def axes_within(chosen: Sequence[int], dimension: int) -> tuple[int, int]:
    """The two chosen coordinates if the data have both, and otherwise the first two."""
    exist = len(chosen) == 2 and chosen[0] != chosen[1] and max(chosen) < dimension
    return (chosen[0], chosen[1]) if exist else (0, 1)


def thinned(points: Floats, limit: int) -> Floats:
    """At most `limit` of the points, evenly spaced in their order."""
    return points[:: max(-(-len(points) // limit), 1)]


def box_of(points: Floats, trim: float = 0.002) -> Box:
    """A box round all but the wildest points."""
    low, high = np.quantile(points, [trim, 1 - trim], axis=0)
    margin = np.where(high > low, 0.12 * (high - low), 1)
    return Box(low[0] - margin[0], high[0] + margin[0], low[1] - margin[1], high[1] + margin[1])


def aspect_to_fill(box: Box) -> float:
    """The camera's aspect at which a box about fills its plot."""
    return 0.8 * (box.right - box.left) / (box.top - box.bottom)


def cloud_plot(
    id: str,
    description: str,
    box: Box,
    layers: Sequence[Layer],
    names: Sequence[str],
    subject: str,
    same_units: bool = True,
    **options: Any,
) -> Plot:
    """Axes in unlike units are each stretched to fill the plot."""
    aspect = 1 if same_units else aspect_to_fill(box)
    camera = Camera(id, subject, aspect)
    return Plot(
        id, description, box, layers, x=Axis(names[0]), y=Axis(names[1]), camera=camera, **options
    )
