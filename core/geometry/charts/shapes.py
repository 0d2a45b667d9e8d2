"""The picture of 2×2 covariances: Poincaré's disk of their shapes, and a scale of their sizes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.geometry.charts import Chart, Graticule, round_below
from raolab.core.geometry.charts.hyperbolic import within_disk
from raolab.core.geometry.covariances import size_of
from raolab.core.geometry.halfplane import pair

#: The scale reaches this far to each side of the origin's size, in Fisher–Rao units.
_SCALE_REACH = 2.5
_CIRCLE = np.exp(2j * np.pi * np.linspace(0, 1, 129))


def ellipses(points: Floats, vertices: int) -> Floats:
    """Each matrix's ring of one standard deviation, about 0."""
    angles = np.linspace(0, 2 * np.pi, vertices + 1)
    first = np.sqrt(points[..., :1])
    across, rest = np.cos(angles), size_of(points)[..., None] * np.sin(angles)
    return pair(first * across, (points[..., 1:2] * across + rest) / first)


@dataclass(frozen=True, eq=False)
class ShapeDisk(Chart):
    """A circle lies at the middle. A place's angle is twice the ellipse's tilt, and its radius is
    (major − minor)/(major + minor).
    """

    #: Its size is at the middle of the scale.
    origin: Floats

    title, whole = "Disk of shapes", (-1.1, 1.1, -1.1, 1.1)
    limits = np.array([-1.0, 1, -1, 1])

    def project(self, points: Floats) -> Floats:
        total = points[..., 0] + points[..., 3] + 2 * size_of(points)
        return pair((points[..., 0] - points[..., 3]) / total, 2 * points[..., 1] / total)

    def unproject(self, places: Floats, like: Floats | None = None) -> Floats:
        x, y = np.moveaxis(within_disk(places, 0.98), -1, 0)
        squares = x * x + y * y
        scale = size_of(self.origin if like is None else like) / (1 - squares)
        entries = [1 + squares + 2 * x, 2 * y, 2 * y, 1 + squares - 2 * x]
        return np.asarray(np.stack(entries, axis=-1) * scale[..., None])

    def on_scale(self, points: Floats) -> Floats:
        """Their heights on the scale, from −1 to 1."""
        return np.asarray(np.log(size_of(points) / size_of(self.origin)) / _SCALE_REACH).clip(-1, 1)

    def resized(self, point: Floats, height: float) -> Floats:
        """The point's shape, with the size at a height on the scale."""
        size = size_of(self.origin) * np.exp(np.clip(height, -1, 1) * _SCALE_REACH)
        return np.asarray(point * size / size_of(point))

    def round_sizes(self) -> dict[float, float]:
        """Some ticks of the scale, with their heights."""
        middle = float(size_of(self.origin))
        sizes = sorted(
            {round_below(middle * factor) for factor in (0.11, 0.22, 0.55, 1.1, 2.2, 5.5, 11)}
        )
        return {size: float(self.on_scale(np.array([size, 0, 0, size]))) for size in sizes}

    def glyphs(self, points: Floats, radius: float, vertices: int = 16) -> Floats:
        """Each point's own ellipse, at its place. One of the origin's size has this radius."""
        rings = ellipses(points / size_of(self.origin), vertices)
        longest = np.sqrt((points[..., 0] + points[..., 3]) / size_of(self.origin))
        shrunk = rings * (radius / np.maximum(longest / 5, 1))[..., None, None]
        return np.asarray(self.project(points)[..., None, :] + shrunk)

    def edge(self) -> Floats:
        return pair(_CIRCLE.real, _CIRCLE.imag)

    def graticule(self, box: Sequence[float]) -> Graticule:
        ratios = np.array([1.5, 2, 4, 10])
        radii = (ratios - 1) / (ratios + 1)
        lines = [radius * self.edge() for radius in radii]
        spoke = np.array([-np.sqrt(0.5), -np.sqrt(0.5)])
        labels = [(r * spoke, f"{x:g} : 1", (0.0, 0.0)) for r, x in zip(radii, ratios, strict=True)]
        # Each direction is named at the rim, or as near to it as can be seen.
        reach = min(0.92, 0.92 * max(np.abs(box[2:])))
        names = {
            "wide": (1, 0),
            "tall": (-1, 0),
            "rising: ρ > 0": (0, 1),
            "falling: ρ < 0": (0, -1),
        }
        labels += [(reach * np.array(side), name, (0, 0)) for name, side in names.items()]
        return Graticule(lines, labels)
