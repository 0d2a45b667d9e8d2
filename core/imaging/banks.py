"""Filter banks, which turn a tile into one population a band, and the filters in them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Pixels
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.pictures import Planes

BANKS = ("gabor24", "rich")
_FREQUENCIES = {"gabor24": (0.25, 0.125, 0.0625), "rich": (0.45, 0.25, 0.125, 0.0625)}
_ORIENTATIONS = {"gabor24": 8, "rich": 4}
_RADII = (1, 2, 3, 5)
#: The least σ of a band, so that a flat tile is a point too. One 16-bit level is 1.5e-5.
LEAST_SD = 1e-5
# Added to a modulus before its logarithm: about what rounding to 8 bits leaves in a band.
_FAINT = np.float32(1e-4)

#: Brightness (ITU-R BT.601) and two opponent colours, in thousandths of red, green and blue.
CHANNELS = {"grey": (299, 587, 114), "red–green": (500, -500, 0), "blue–yellow": (-250, -250, 500)}
_WHITE = 65535
# The envelope's standard deviation, in wavelengths, for a bandwidth of one octave.
_OCTAVE = 3 * np.sqrt(np.log(2) / 2) / np.pi
_RING = ((0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1))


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


def channels(tile: ArrayLike, colour: bool) -> Planes:
    """The grey level from 0 to 1 and, in colour, two channels that are 0 wherever it is grey."""
    pixels = np.asarray(tile)
    square = pixels.ndim >= 2 and pixels.shape[0] == pixels.shape[1] > 0
    if not square or pixels.shape[2:] not in ((), (3,)):
        raise InputError(f"A tile has shape (size, size) or (size, size, 3), not {pixels.shape}.")
    if pixels.dtype.kind == "u" and pixels.itemsize <= 2:
        levels = pixels * float(_WHITE // np.iinfo(pixels.dtype).max)
    elif pixels.dtype == np.int32:  # 16-bit levels that may pass black and white
        levels = pixels.astype(np.float64)
    elif pixels.dtype.kind == "f" and pixels.min() > -1e-6 and pixels.max() < 1 + 1e-6:
        levels = np.rint(pixels.astype(np.float64) * _WHITE)
    else:
        raise InputError("Pixels must be uint8, uint16, or floats from 0 to 1.")
    # Sums of whole numbers are exact, so equal pixels stay equal in every type of picture.
    weights = np.array(list(CHANNELS.values())[: 3 if colour else 1], float)
    if levels.ndim == 2:
        levels, weights = levels[..., None], weights.sum(axis=1, keepdims=True)
    return np.asarray(np.tensordot(weights, levels, (1, 2)) / (1000 * _WHITE), np.float32)


def gabor_moduli(plane: Planes, frequencies: tuple[float, ...], orientations: int) -> Planes:
    """As `skimage.filters.gabor` of the plane less its mean: frequency by frequency, then angle.

    A round Gabor kernel is a filter along rows times one along columns, and each of those is a
    matrix. The angles θ and 180° − θ differ only in the signs that join the same four products.
    """
    size = len(plane)
    centred = plane - np.float32(plane.mean(dtype=np.float64))
    moduli = np.empty((len(frequencies), orientations, size, size), np.float32)
    for scale, frequency in zip(moduli, frequencies, strict=True):
        for step in range(orientations // 2 + 1):
            products = _filtered(centred, _blocks(size, frequency, step / orientations))
            real, imaginary = products[0, :size], products[-1, size:]
            if step == 0:
                _power(real, products[1], scale[step])
            elif 2 * step == orientations:
                _power(real, imaginary, scale[step])
            else:
                one, other = products[0, size:], products[1, :size]
                _power(real - imaginary, one + other, scale[step])
                _power(real + imaginary, one - other, scale[-step])
    return np.sqrt(moduli, out=moduli).reshape(-1, size, size)


def ring_patterns(plane: Planes, radius: int) -> Planes:
    """Of the 8 neighbours on a square: the k that are brighter, |k − 4|, and changes round it."""
    size, padded = len(plane), np.pad(plane, radius, mode="symmetric")
    corners = radius * (np.array(_RING) + 1)
    brighter = np.array([padded[y : y + size, x : x + size] > plane for y, x in corners])
    count = brighter.sum(axis=0, dtype=np.int8)
    changes = (brighter != np.roll(brighter, 1, axis=0)).sum(axis=0, dtype=np.int8)
    return np.array([count, np.abs(count - 4), changes], np.float32)


def _power(real: Planes, imaginary: Planes, out: Planes) -> None:
    np.square(real, out=out)
    out += imaginary * imaginary


class _Block(NamedTuple):
    """The part of a filter's two matrices that gives some `lines` from those within its `reach`.

    Their first axis holds the cosine filter and, unless it is 0, the sine filter.
    """

    lines: slice
    reach: slice
    down: Planes
    across: Planes


def _filtered(plane: Planes, blocks: list[_Block]) -> Planes:
    """For each filter along rows, its products with those down columns, one below the other."""
    size, first = len(plane), blocks[0]
    columns = np.empty((len(first.down), size, size), np.float32)
    for block in blocks:
        np.matmul(block.down, plane[block.reach], out=columns[:, block.lines])
    stacked = columns.reshape(-1, size)
    products = np.empty((len(first.across), *stacked.shape), np.float32)
    for block in blocks:
        np.matmul(stacked[:, block.reach], block.across, out=products[..., block.lines])
    return products


@lru_cache(maxsize=128)
def _blocks(size: int, frequency: float, half_turns: float) -> list[_Block]:
    """A filter's matrices are 0 far from the diagonal, so only blocks along it are multiplied."""
    sd, angle = _OCTAVE / frequency, np.pi * half_turns
    reach = int(np.ceil(3 * sd * max(np.cos(angle), np.sin(angle))))
    offsets = np.arange(-reach, reach + 1)
    envelope = np.exp(-0.5 * (offsets / sd) ** 2) / (np.sqrt(2 * np.pi) * sd)
    mirrored = np.pad(np.arange(size), reach, mode="symmetric")
    rows = np.arange(size)[:, None]

    def parts(share: float) -> Planes:
        matrix = np.zeros((size, size), complex)
        wave = envelope * np.exp(2j * np.pi * frequency * share * offsets)
        np.add.at(matrix, (rows, mirrored[rows + reach - offsets]), wave)
        return np.array([matrix.real, matrix.imag][: 2 if share > 1e-9 else 1], np.float32)

    down, across, blocks = parts(np.sin(angle)), parts(np.cos(angle)).swapaxes(1, 2), []
    width = 32 if size > 64 else size  # In a small tile, more blocks cost more than they save.
    for first in range(0, size, width):
        lines = slice(first, first + width)
        near = slice(max(first - reach, 0), lines.stop + reach)
        blocks.append(
            _Block(lines, near, down[:, lines, near].copy(), across[:, near, lines].copy())
        )
    return blocks
