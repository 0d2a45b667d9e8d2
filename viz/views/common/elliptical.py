"""What the pages on elliptical laws share: ellipses, their plots, and the parts of a race."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.states import Termination
from raolab.core.elliptical.ties import PointMass
from raolab.viz.scene.blocks import Axis, Block, Camera, Plot, Span
from raolab.viz.scene.controls import Menu, Player, Toggle
from raolab.viz.scene.figure import Figure
from raolab.viz.scene.layers import Box, Label, Layer, Lines
from raolab.viz.scene.palette import Colour

FAMILY_OPTIONS = {"Generalised Gaussian": "mggd", "Student-t": "student-t"}
SIMULATED = "The samples are simulated."

NO_ESTIMATORS = "No estimator is in the race. Tick one in the menu above."
TRUTH = Span("the truth", "ink", swatch="dashes")


def ellipses(
    law: Elliptical,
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


def estimators_menu(
    names: Mapping[str, str],
    entered: Sequence[str],
    enter: Callable[[tuple[str, ...]], None],
    *more: Block,
) -> Menu:
    """Its label is a count: the standings give the names, which are too long for it."""

    def tick(key: str, ticked: bool) -> None:
        enter(tuple(each for each in names if (ticked if each == key else each in entered)))

    boxes = [
        Toggle(f"enter-{key}", name, key in entered, partial(tick, key))
        for key, name in names.items()
    ]
    return Menu("estimators", f"Estimators: {len(entered)} of {len(names)}", [*boxes, *more])


def run_figure(
    plot: Plot,
    title: str,
    legend: Sequence[Span],
    note: str,
    player: Player | None,
    titled: bool = True,
) -> Figure:
    """One of the figures of a run. The page shows their player, legend and note only once."""
    once = ("legend", "note", "player")
    hidden: Any = once if titled else ("title", *once)
    return Figure(plot, title, legend=legend, note=note, player=player, hidden=hidden)


def span_of(clocks: Iterable[Floats]) -> tuple[float, float]:
    """The first and the last tick of any clock, for a logarithmic axis."""
    ticks = np.concatenate([[], *clocks])
    ticks = ticks[ticks > 0] if (ticks > 0).any() else np.ones(1)
    return ticks.min(), max(ticks.max(), 2 * ticks.min())


def state_at(clock: Floats, now: float) -> int:
    """The last state that has come by `now`. State 0, the start, always has."""
    return int(np.searchsorted(clock[1:], now * (1 + 1e-9), "right"))


def status(ending: Termination, ended: bool) -> Span:
    return Span(ending.name, bold=ending.failed) if ended else Span("running", "muted")
