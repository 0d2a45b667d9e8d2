"""Flat pictures of manifolds. A point of the manifold is drawn at a place (x, y)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from raolab.core.arrays import Floats

#: A logarithmic axis reaches this many powers of ten each way.
_DECADES = 25


class ChartAxis(NamedTuple):
    label: str
    #: Whether a place holds the decimal logarithm of the value.
    is_log: bool = False


class Graticule(NamedTuple):
    """Labelled lines, which stand in for axes."""

    lines: Sequence[Floats] = ()
    #: Each label's place, its text, and how many pixels right and down from there it stands.
    labels: Sequence[tuple[Floats, str, tuple[float, float]]] = ()


class Chart(ABC):
    """A flat picture of a manifold, such as the Poincaré disk."""

    title: str
    axes: tuple[ChartAxis, ChartAxis] | None = None
    #: How many times longer a unit of y is drawn than a unit of x; 0 if any ratio will do.
    aspect: float = 1.0
    #: Left, right, bottom and top of all places that stand for a point.
    limits: Floats = np.array([-np.inf, np.inf, -np.inf, np.inf])
    #: The box that shows the whole manifold, if one can.
    whole: tuple[float, float, float, float] | None = None

    @abstractmethod
    def project(self, points: Floats) -> Floats: ...

    @abstractmethod
    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        """The nearest points. If a place does not settle a point, it takes the rest from `like`."""

    def edge(self) -> Floats | None:
        """The ring round the manifold, if it has one."""
        return None

    def graticule(self, box: Sequence[float]) -> Graticule:
        """`box` is what is on show."""
        return Graticule()


def _same(points: Floats) -> Floats:
    return points


@dataclass(frozen=True, eq=False)
class Axes(Chart):
    """Two functions of a point, along two axes. The upper one is always positive."""

    title: str
    axes: tuple[ChartAxis, ChartAxis] = (ChartAxis("x"), ChartAxis("y"))
    values: Callable[[Floats], Floats] = _same
    points: Callable[[Floats], Floats] = _same
    aspect: float = 0.0
    limits: Floats = None  # type: ignore[assignment]

    def __post_init__(self) -> None:
        if self.limits is None:
            across = _DECADES if self.axes[0].is_log else np.inf
            up = (-_DECADES, _DECADES) if self.axes[1].is_log else (0, np.inf)
            object.__setattr__(self, "limits", np.array([-across, across, *up]))

    def project(self, points: Floats) -> Floats:
        places = np.array(self.values(np.asarray(points, dtype=np.float64)))
        for at, axis in enumerate(self.axes):
            if axis.is_log:
                places[..., at] = np.log10(places[..., at])
        return places

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        values = np.array(places, dtype=np.float64)
        for at, axis in enumerate(self.axes):
            if axis.is_log:
                values[..., at] = 10 ** values[..., at].clip(*self.limits[2 * at : 2 * at + 2])
        values[..., 1] = np.maximum(values[..., 1], 1e-100)
        return self.points(values)

    def edge(self) -> Floats | None:
        """Only a box with limits of its own has one."""
        if np.abs(self.limits).max() >= _DECADES:
            return None
        return self.limits[[[0, 2], [1, 2], [1, 3], [0, 3], [0, 2]]]


def shape_charts(across: ChartAxis, up: str, power: float, aspect: float) -> dict[str, Chart]:
    """Two pictures of points (shape k, scale), with the scale on the log axis `across`.

    Upwards the half-plane has a power of k, and `aspect` is that unit's length against ln scale.
    """

    def axes(title: str, upward: ChartAxis, power: float, aspect: float) -> Axes:
        return Axes(
            title,
            (across, upward),
            lambda points: points[..., ::-1] ** [1, power],
            lambda values: values[..., ::-1] ** [1 / power, 1],
            aspect / np.log(10),
        )

    half_plane = axes("Half-plane", ChartAxis(up), power, aspect)
    return {"half-plane": half_plane, "log": axes("Log scale", ChartAxis("shape, k", True), 1, 0)}


def round_below(value: float) -> float:
    """The largest of …, 0.5, 1, 2, 5, 10, … that is not above `value`."""
    unit = 10.0 ** np.floor(np.log10(value))
    return float(max(k * unit for k in (0.5, 1, 2, 5) if k * unit <= value * (1 + 1e-9)))
