"""Cutting pictures into squares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from hashlib import sha256

import numpy as np

from raolab.core.arrays import Indices, Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.levels import Levels, to_16_bits
from raolab.core.prose import listed

#: The sizes tried by default, the published one first.
SIZES = (128, 96, 64, 48, 32, 24, 16)
SIZE_LIMITS = (8, 512)
#: A class needs two tiles to train and two to test, and keeps no more than the most.
FEWEST_TILES, MAX_TILES = 4, 64
_ENOUGH_TILES = 12


@dataclass(frozen=True, eq=False)
class TileSet:
    classes: tuple[str, ...]
    #: Of shape (tiles, size, size, 3), class by class. They are uint16 if any picture is.
    pixels: Levels
    labels: Indices
    #: Each tile's picture, as an index into all that were given, left out or not.
    pictures: Indices
    #: Each tile's top left (row, column) in its picture.
    corners: Indices
    size: int
    notes: tuple[str, ...] = ()

    @cached_property
    def originals(self) -> Indices:
        """As `pictures`, but pictures of a class that share an identical tile count as one."""
        originals, first_seen = self.pictures.copy(), dict[tuple[int, bytes], int]()
        for at, (label, tile) in enumerate(zip(self.labels.tolist(), self.pixels, strict=True)):
            # Different pictures may well share a blank margin.
            if (tile != tile[0, 0]).any():
                twin = first_seen.setdefault((label, sha256(tile).digest()), at)
                if originals[twin] != originals[at]:
                    originals[originals == originals[at]] = originals[twin]
        return originals

    @cached_property
    def picture_counts(self) -> Indices:
        """How many different pictures each class has."""
        return np.bincount(self.labels[np.unique(self.originals, return_index=True)[1]])


def tiles(image: Pixels, size: int) -> Pixels:
    """Whole squares in reading order, of shape (tiles, size, size) and any channels."""
    rows, columns, channels = image.shape[0] // size, image.shape[1] // size, image.shape[2:]
    grid = image[: rows * size, : columns * size].reshape(rows, size, columns, size, *channels)
    return grid.swapaxes(1, 2).reshape(rows * columns, size, size, *channels)


def cut_tiles(
    pictures: Sequence[Levels],
    labels: Sequence[int] | Indices,
    classes: Sequence[str],
    size: int | None = None,
    names: Sequence[str] = (),
    alphas: Sequence[Pixels | None] = (),
) -> TileSet:
    """Tiles that do not overlap. `labels` index `classes`; `names` name the pictures in notes.

    A tile is left out if its picture's alpha is 0 anywhere in it.
    """
    owners = np.asarray(labels, np.intp)
    _check(pictures, owners, len(classes), size, names)
    layers = list(zip(pictures, alphas or [None] * len(pictures), strict=True))
    notes = []
    if size is None:
        size = _default_size(layers, owners)
        if size != SIZES[0]:
            notes.append(f"Tiles are {size} pixels wide: larger ones would be too few.")
    grids = [_solid(*layer, size) for layer in layers]
    counts, room = np.array([(grid.sum(), grid.size) for grid in grids]).T
    names = names if len(names) else [f"picture {i + 1}" for i in range(len(pictures))]
    holes = []
    if holed := [names[i] for i in np.flatnonzero(counts < room).tolist()]:
        lost = (room - counts).sum()
        holes.append(
            f"Tiles left out, with transparent or missing pixels ({lost:,}): in {listed(holed, 4)}."
        )
    totals = np.bincount(owners, counts, len(classes))
    usable = totals >= FEWEST_TILES
    if usable.sum() < 2:
        raise InputError(
            f"At least two classes are needed, each with {FEWEST_TILES} or more tiles of "
            f"{size}×{size} pixels. Classes that have so many: {usable.sum()} of {len(classes)}."
            + "".join(f" {note}" for note in holes)
        )
    notes += holes
    square = f"{size}×{size}"
    for reason, texts, which in (
        (
            f"Pictures left out, as smaller than a {square} tile",
            names,
            (room == 0) & usable[owners],
        ),
        (f"Classes left out, with fewer than {FEWEST_TILES} tiles of {square}", classes, ~usable),
        (f"Classes cut down to {MAX_TILES} evenly spread tiles", classes, totals > MAX_TILES),
    ):
        if named := [texts[i] for i in np.flatnonzero(which).tolist()]:
            notes.append(f"{reason} ({len(named):,}): {listed(named, 4)}.")

    kept = np.flatnonzero(usable).tolist()
    places = [
        (label, picture, *corner)
        for label, owner in enumerate(kept)
        for picture, share in _shares(np.flatnonzero(owners == owner), counts)
        for corner in size * _spread(grids[picture], share)
    ]
    deep = any(picture.dtype == np.uint16 for picture in pictures)
    pixels = np.empty((len(places), size, size, 3), np.uint16 if deep else np.uint8)
    for tile, (_, picture, top, left) in zip(pixels, places, strict=True):
        part = np.atleast_3d(pictures[picture][top : top + size, left : left + size])
        tile[:] = to_16_bits(part) if deep else part
    table, texts = np.array(places, np.intp), tuple(classes[i] for i in kept)
    return TileSet(texts, pixels, table[:, 0], table[:, 1], table[:, 2:], size, tuple(notes))


def spread_corners(picture: Pixels, alpha: Pixels | None, size: int, most: int) -> Indices:
    """The top left (row, column) of at most so many tiles, evenly spread and without gaps."""
    grid = _solid(picture, alpha, size)
    return size * _spread(grid, min(most, int(grid.sum()))).reshape(-1, 2)


def _check(
    pictures: Sequence[Levels],
    owners: Indices,
    classes: int,
    size: int | None,
    names: Sequence[str],
) -> None:
    if not len(pictures):
        raise InputError("There are no pictures. At least two classes are needed.")
    if owners.shape != (len(pictures),) or owners.min() < 0 or owners.max() >= classes:
        raise InputError(f"Each picture needs one label, from 0 to {classes - 1}.")
    if len(names) not in (0, len(pictures)):
        raise InputError(f"There are {len(names)} names for {len(pictures)} pictures.")
    if size is not None and not SIZE_LIMITS[0] <= size <= SIZE_LIMITS[1]:
        raise InputError("A tile is from {} to {} pixels wide, not {}.".format(*SIZE_LIMITS, size))
    for each in pictures:
        if (
            each.dtype not in (np.uint8, np.uint16)
            or each.ndim < 2
            or each.shape[2:] not in ((), (3,))
        ):
            raise InputError(
                "A picture must be uint8 or uint16, of shape (rows, columns) or (rows, columns, 3)."
            )


def _solid(picture: Levels, alpha: Pixels | None, size: int) -> Mask:
    """Which tiles of the picture's grid hold no fully transparent pixel."""
    rows, columns = picture.shape[0] // size, picture.shape[1] // size
    if alpha is None:
        return np.ones((rows, columns), bool)
    grid = alpha[: rows * size, : columns * size].reshape(rows, size, columns, size)
    return np.asarray(grid.all(axis=(1, 3)))


def _default_size(layers: Sequence[tuple[Levels, Pixels | None]], owners: Indices) -> int:
    """The largest that gives most classes enough tiles. Those that no size suits have no say."""
    counts = ([_solid(*layer, size).sum() for layer in layers] for size in SIZES)
    totals = np.array([np.bincount(owners, each) for each in counts])
    voters = totals[:, totals[-1] >= FEWEST_TILES]
    suits = 2 * (voters >= _ENOUGH_TILES).sum(axis=1) > voters.shape[1]
    return SIZES[suits.argmax() if suits.any() else -1]


def _shares(pictures: Indices, counts: Indices) -> list[tuple[int, int]]:
    """How many tiles each of a class's pictures gives: as equal as their sizes allow."""
    own = counts[pictures].clip(max=MAX_TILES)
    level = max(n for n in range(MAX_TILES + 1) if own.clip(max=n).sum() <= MAX_TILES)
    shares, spare = own.clip(max=level), np.flatnonzero(own > level)
    if len(spare):
        shares[spare[_evenly(len(spare), MAX_TILES - shares.sum())]] += 1
    return [(int(p), int(share)) for p, share in zip(pictures, shares, strict=True) if share]


def _spread(grid: Mask, count: int) -> Indices:
    """The (row, column) of `count` of a grid's true cells, evenly spaced."""
    if not grid.all():
        return np.argwhere(grid)[_evenly(int(grid.sum()), count)]
    height, width = grid.shape
    rows = np.clip(round(np.sqrt(count * height / width)), -(-count // width), min(height, count))
    in_row = np.diff(np.arange(rows + 1) * count // rows)
    lines = zip(_evenly(height, rows), in_row, strict=True)
    return np.array([(row, column) for row, n in lines for column in _evenly(width, n)])


def _evenly(total: int, count: int) -> Indices:
    return (2 * np.arange(count) + 1) * total // max(2 * count, 1)
