"""The pictures that the classes are learnt from: read, cut into tiles and filtered."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Floats
from raolab.core.experiments.textures import TileFeatures, default_split
from raolab.core.imaging.banks import Bank, filter_bank
from raolab.core.imaging.levels import Levels, Picture, SharedScale, to_16_bits
from raolab.core.imaging.pictures import corner_of
from raolab.core.imaging.tiles import TileSet, cut_tiles
from raolab.core.io.texture_files import Skipped
from raolab.core.steps import Steps
from raolab.viz.runtime.files import Source
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES, Shown
from raolab.viz.views.textures.collection import Collection, Texture

SAMPLE_FILES = {name: Source(name, path) for name, path in SAMPLE_TEXTURES.items()}


@dataclass(eq=False)
class Library:
    """A collection with its files read."""

    collection: Collection
    #: The names of the classes that have pictures.
    classes: list[str] = field(default_factory=list)
    #: Class by class.
    pictures: list[Texture] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    by_file: dict[Source, Texture] = field(default_factory=dict)
    #: On files that can no longer be read.
    notes: tuple[str, ...] = ()

    def titles(self) -> list[str]:
        """Each picture's name, with its class's, since two classes may each have a 1.png."""
        pairs = zip(self.labels, self.pictures, strict=True)
        names = ((self.classes[label], PurePosixPath(each.name)) for label, each in pairs)
        return [x.name if name in (x.name, x.stem) else f"{name}: {x.name}" for name, x in names]


def read_library(collection: Collection) -> Steps[Library]:
    library, skipped = Library(collection), Skipped()
    groups = [(each.name, each.files) for each in collection.classes if each.files]
    own = {name for name, _ in groups}
    for name in collection.samples:
        groups.append((f"{name} (sample)" if name in own else name, (SAMPLE_FILES[name],)))
    for label, (name, files) in enumerate(groups):
        library.classes.append(name)
        for file in files:
            with skipped.noting(file.name):
                library.by_file[file] = file.parsed(Texture.read)
                library.pictures.append(library.by_file[file])
                library.labels.append(label)
            yield label / len(groups)
    library.notes = skipped.sentences
    return library


@dataclass(frozen=True)
class TilePixels:
    """Tiles that are equal whatever their names, so that renaming a class filters nothing again."""

    #: The pictures' digests and classes, and the tiles' size.
    key: tuple[object, ...]
    tiles: TileSet = field(compare=False)


class Tiling:
    """A library's pictures, put on one scale and cut into tiles."""

    def __init__(self, library: Library, size: int | None) -> None:
        pictures = [each.picture for each in library.pictures]
        self.library, self.scale = library, SharedScale(pictures)
        levels = list(map(self.scale.levels, pictures))
        names, alphas = library.titles(), [each.alpha for each in pictures]
        self.tiles = cut_tiles(levels, library.labels, library.classes, size, names, alphas)
        key = (*(each.digest for each in library.pictures), *library.labels, size)
        self.pixels = TilePixels(key, self.tiles)


class Filtered(NamedTuple):
    bank: Bank
    #: Of shape (tiles, bands, 2).
    points: Floats


def filter_tiles(pixels: TilePixels, bank: str, colour: bool) -> Steps[Filtered]:
    features = yield from TileFeatures.of(pixels.tiles, filter_bank(bank, colour))
    return Filtered(features.bank, features.points)


class Bench:
    """A library's tiles with their features, and a patchwork of some of its classes."""

    def __init__(self, tiling: Tiling, filtered: Filtered) -> None:
        self.library, self.scale, self.tiles = tiling.library, tiling.scale, tiling.tiles
        self.features = TileFeatures(self.tiles, *filtered)
        self.of_samples = not self.library.collection.classes
        self.default_split = default_split(self.tiles)
        self.titles = self.library.titles()
        #: Each class's first tile.
        self.firsts: list[int] = np.unique(self.tiles.labels, return_index=True)[1].tolist()
        #: The class in each square of the patchwork, as two rows of three.
        self.patches = np.arange(6).reshape(2, 3) % len(self.tiles.classes)
        shown = self._patchwork(lambda each: each.rgb)
        self.patchwork = Shown(Picture("Some classes side by side", shown))
        self._patchwork_levels = self._patchwork(lambda each: self.scale.levels(each.picture))

    def levels(self, shown: Shown, window: tuple[slice, slice]) -> NDArray[Any]:
        """A part of a picture, on the scale that the tiles were learnt on."""
        if shown is self.patchwork:
            return self._patchwork_levels[window]
        return self.scale.unclipped(shown.picture, window)

    def tile_bitmap(self, index: int) -> Bitmap:
        picture = self.library.pictures[self.tiles.pictures[index]]
        return Bitmap.photo(picture.rgb[self._place(index)])

    def _place(self, tile: int) -> tuple[slice, slice]:
        (top, left), size = self.tiles.corners[tile], self.tiles.size
        return np.s_[top : top + size, left : left + size]

    def _patchwork(self, levels_of: Callable[[Texture], Levels]) -> NDArray[Any]:
        def patch(tile: int) -> Levels:
            texture = self.library.pictures[self.tiles.pictures[tile]]
            levels = levels_of(texture)
            # A picture's corner may be transparent, and a tile never is.
            solid = levels if texture.picture.alpha is None else levels[self._place(tile)]
            return corner_of(solid, 2 * self.tiles.size)

        squares = [patch(tile) for tile in self.firsts[: self.patches.size]]
        if any(square.dtype == np.uint16 for square in squares):
            squares = list(map(to_16_bits, squares))
        return np.vstack([np.hstack([squares[k] for k in row]) for row in self.patches])
