"""The figures of lesson 2 in which the reader switches coordinates."""

from functools import lru_cache

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.coordinates import COORDINATES
from raolab.core.geometry.halfplane import geodesic, pair
from raolab.viz.figure.chart import Series, line_chart
from raolab.viz.figure.controls import Parameter, choice
from raolab.viz.figure.layers import Dots, Label, Layer, Lines
from raolab.viz.figure.layout import titled
from raolab.viz.figure.numbers import number
from raolab.viz.figure.scene import Axis, Block
from raolab.viz.lessons.lesson import exhibit, lines
from raolab.viz.lessons.parts import EUCLID, FISHER, WIDE, Pins, plane

NAMES = {"(μ, σ)": "sd", "(μ, σ²)": "variance", "(μ, log σ)": "log", "natural": "natural"}
_AXES = {
    "sd": ("μ", "σ"),
    "variance": ("μ", "σ²"),
    "log": ("μ", "log σ"),
    "natural": ("μ/σ²", "−1/(2σ²)"),
}
_GRID = np.concatenate(
    [
        pair(np.arange(-4, 5)[:, None], np.geomspace(0.2, 4, 2)),
        pair(np.array([-4, 4]), np.arange(0.5, 4.1, 0.5)[:, None]),
    ]
)


def numbers(pins: Pins, key: str) -> dict[str, str]:
    a, b = pins.points
    return {
        "euclid": number(COORDINATES[key].euclidean_distance(a, b)),
        "fisher": number(COORDINATES[key].length(geodesic(a, b, np.linspace(0, 1, 1001)))),
    }


def maps(pins: Pins, parameter: Parameter) -> Block:
    switch = choice(parameter, "segments")
    key = NAMES[switch.options[switch.chosen]]
    system, (a, b) = COORDINATES[key], pins.points
    straight, shortest = system.straight(a, b), geodesic(a, b, np.linspace(0, 1, 101))
    routes = [(straight, EUCLID), (shortest, FISHER)]
    layers: list[Layer] = [Lines(_GRID, "faint", alpha=0.4)]
    layers += [Lines([path], colour, width=2.5) for path, colour in routes]
    ends = system.place(pins.points)
    mapped = line_chart(
        "mapped",
        "The same two routes in the chosen coordinates",
        [
            Series(system.place(path)[:, 0], system.place(path)[:, 1], tint, 2.5)
            for path, tint in routes
        ],
        Axis(_AXES[key][0]),
        Axis(_AXES[key][1]),
        # Lines of equal μ and of equal σ are straight in all four systems.
        under=[Lines(system.place(_GRID), "faint", alpha=0.4)],
        over=[
            Dots(ends, np.arange(2), radius=6),
            Label(ends[0], "A", 0, offset=(16, 0), bold=True),
            Label(ends[1], "B", 1, offset=(-16, 0), bold=True),
        ],
    )
    return exhibit(
        "maps",
        [
            titled("The half-plane", plane("metric-map", "Two routes", layers + pins.handles())),
            titled("The same, in the chosen coordinates", mapped),
        ],
        [switch],
        legend=lines(("straight in these coordinates", EUCLID), ("Fisher's geodesic", FISHER)),
        try_this="switch coordinates and watch the left plot. Which route stays where it is?",
    )


@lru_cache(maxsize=32)
def _descent(key: str, natural: bool, ends: tuple[float, ...]) -> Floats:
    return COORDINATES[key].descent(np.array(ends[:2]), np.array(ends[2:]), natural)


def descents(pins: Pins, parameter: Parameter) -> Block:
    switch = choice(parameter, "segments")
    key, ends = NAMES[switch.options[switch.chosen]], tuple(pins.points.ravel())
    layers = [
        Lines([_descent(key, False, ends)], EUCLID, width=2.5),
        Lines([_descent(key, True, ends)], FISHER, width=2.5),
        *pins.handles(),
    ]
    return exhibit(
        "descent",
        [plane("metric-descent", "Two gradient paths from S to T", layers, window=WIDE)],
        [switch],
        legend=lines(("ordinary gradient", EUCLID), ("natural gradient", FISHER)),
        try_this="go through all four coordinates. Then drag the start S and go through again.",
    )
