"""Filter banks, which turn a tile into one population a band."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import check_choice
from raolab.core.imaging.filters import CHANNELS, Planes, channels, gabor_moduli, ring_patterns

BANKS = ("gabor24", "rich")
_FREQUENCIES = {"gabor24": (0.25, 0.125, 0.0625), "rich": (0.45, 0.25, 0.125, 0.0625)}
_ORIENTATIONS = {"gabor24": 8, "rich": 4}
_RADII = (1, 2, 3, 5)
#: The least σ of a band, so that a flat tile is a point too. One 16-bit level is 1.5e-5.
LEAST_SD = 1e-5
# Added to a modulus before its logarithm: about what rounding to 8 bits leaves in a band.
_FAINT = np.float32(1e-4)


class FilterBand(NamedTuple):
    name: str
    channel: str
    #: The band's place in its channel's grid.
    row: str
    column: str


@dataclass(frozen=True)
class Bank:
    name: str
    colour: bool

    @cached_property
    def bands(self) -> tuple[FilterBand, ...]:
        count = _ORIENTATIONS[self.name]
        places = [
            (f"{round(1 / frequency, 1):g} px", f"{180 * step / count:g}°")
            for frequency in _FREQUENCIES[self.name]
            for step in range(count)
        ]
        if self.name == "rich":
            places.append(("pixel", "level"))
            places += [
                (f"ring {r}", c) for r in _RADII for c in ("brighter", "lopsided", "changes")
            ]
        return tuple(
            FilterBand(f"{channel}, " * self.colour + f"{row}, {column}", channel, row, column)
            for channel in list(CHANNELS)[: 3 if self.colour else 1]
            for row, column in places
        )

    def responses(self, tile: ArrayLike) -> Planes:
        """Every band's value at every pixel: (bands, size, size)."""
        return np.concatenate(self._groups(tile))

    def points(self, tiles: ArrayLike) -> Floats:
        """Each tile's (μ, σ) in each band: (tiles, bands, 2)."""
        stack = np.asarray(tiles)
        points = np.empty((len(stack), len(self.bands), 2))
        for index, tile in enumerate(stack):
            points[index] = np.concatenate([_moments(group) for group in self._groups(tile)])
        points[..., 1] = points[..., 1].clip(LEAST_SD)
        return points

    def logarithms(self, points: Floats) -> Floats:
        """A row a tile, for a linear method: ln σ, and ln μ too where μ is a mean modulus."""
        means = points[..., 0] if self.name == "rich" else np.log(points[..., 0].clip(LEAST_SD))
        return np.hstack([means, np.log(points[..., 1])])

    def _groups(self, tile: ArrayLike) -> list[Planes]:
        groups = []
        for plane in channels(tile, self.colour):
            moduli = gabor_moduli(plane, _FREQUENCIES[self.name], _ORIENTATIONS[self.name])
            if self.name == "rich":
                groups += [np.log(moduli + _FAINT), plane[None]]
                groups += [ring_patterns(plane, radius) for radius in _RADII]
            else:
                groups.append(moduli)
        return groups


def filter_bank(name: str = "gabor24", colour: bool = False) -> Bank:
    check_choice("filter bank", name, BANKS)
    return Bank(name, bool(colour))


def grey_levels(responses: Planes) -> Pixels:
    """Several bands' responses on one scale from black to white, so that they can be compared."""
    low, high = np.quantile(responses[:, ::3, ::3], [0.002, 0.998]).tolist()
    return np.asarray(((responses - low) * (255 / max(high - low, 1e-12))).clip(0, 255), np.uint8)


def _moments(planes: Planes) -> Planes:
    """As `point_of`, but in single precision, which is quicker."""
    values = planes.reshape(len(planes), -1)
    first = values[:, 0].copy()
    values = np.subtract(values, first[:, None])
    means = values.mean(axis=1)
    values -= means[:, None]
    return np.stack([first + means, np.sqrt(np.vecdot(values, values) / values.shape[1])], axis=1)
