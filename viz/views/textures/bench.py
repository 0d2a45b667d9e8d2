"""The pictures that the classes are learnt from: chosen, read, cut into tiles and filtered."""

from collections.abc import Mapping, Sequence
from dataclasses import InitVar, dataclass, field, replace
from typing import Any, Self
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from raolab.core.experiments.textures import TileFeatures
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.levels import Levels, Picture, SharedScale, to_16_bits
from raolab.core.imaging.mosaics import corner_of
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.io.texture_files import read_batches
from raolab.core.steps import Steps, part
from raolab.viz.runtime.files import Source
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.parts import SAMPLE_TEXTURES, Shown


@dataclass(frozen=True)
class Collection:
    samples: tuple[str, ...] = tuple(SAMPLE_TEXTURES)
    #: The user's files, as they came.
    drops: tuple[tuple[Source, ...], ...] = ()
    #: The user's word on whether a folder is one class.
    one_class: Mapping[str, bool] = field(default_factory=dict, hash=False)

    def adding(self, sources: Sequence[Source]) -> Self:
        """A first drop of several files replaces the samples; a single file joins them."""
        samples = self.samples if self.drops or len(sources) == 1 else ()
        return replace(self, samples=samples, drops=(*self.drops, tuple(sources)))


@dataclass(eq=False)
class Library:
    classes: list[str] = field(default_factory=list)
    pictures: list[Shown] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    #: What was skipped or replaced.
    notes: tuple[str, ...] = ()
    #: Whether each folder of pictures that was dropped alone is one class.
    folders: Mapping[str, bool] = field(default_factory=dict)


#: Those that some bench uses, so that other filters or tiles need not read the files again.
_LIBRARIES = WeakValueDictionary[Collection, Library]()


def _read(collection: Collection) -> Steps[Library]:
    library = Library()
    if collection.drops:
        drops = [[(each.name, each.path) for each in drop] for drop in collection.drops]
        own = yield from read_batches(drops, collection.one_class)
        notes = (*own.skipped, *own.replaced)
        library = Library(list(own.classes), [], list(own.labels), notes, own.folders)
        for picture in own.pictures:
            library.pictures.append(Shown(picture))
            yield 1.0
    for name in collection.samples:
        library.labels.append(len(library.classes))
        library.classes.append(f"{name} (sample)" if name in library.classes else name)
        library.pictures.append(Shown.read(Source(name, SAMPLE_TEXTURES[name])))
    _LIBRARIES[collection] = library
    return library


def prepare(collection: Collection, bank: str, colour: bool, size: int | None) -> Steps["Bench"]:
    library = _LIBRARIES.get(collection) or (yield from part(_read(collection), 0, 2))
    pictures = [each.picture for each in library.pictures]
    scale = SharedScale(pictures)
    levels = list(map(scale.levels, pictures))
    names, alphas = [each.name for each in pictures], [each.alpha for each in pictures]
    tiles = cut_tiles(levels, library.labels, library.classes, size, names, alphas)
    features = yield from part(TileFeatures.of(tiles, filter_bank(bank, colour)), 1, 2)
    return Bench(library, features, scale, levels, of_samples=not collection.drops)


@dataclass(eq=False)
class Bench:
    """A library's tiles with their features, and a patchwork of some of its classes."""

    library: Library
    features: TileFeatures
    scale: SharedScale
    #: The library's pictures on that scale.
    scaled: InitVar[Sequence[Levels]]
    of_samples: bool

    def __post_init__(self, scaled: Sequence[Levels]) -> None:
        self.tiles = self.features.tiles
        #: Each class's first tile.
        self.firsts: list[int] = np.unique(self.tiles.labels, return_index=True)[1].tolist()
        #: The class in each square of the patchwork, as two rows of three.
        self.patches = np.arange(6).reshape(2, 3) % len(self.tiles.classes)
        shown = self._patchwork([each.rgb for each in self.library.pictures])
        self.patchwork = Shown(Picture("Some classes side by side", shown))
        self._patchwork_levels = self._patchwork(scaled)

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

    def _patchwork(self, pictures: Sequence[Levels]) -> NDArray[Any]:
        deep = any(picture.dtype == np.uint16 for picture in pictures)

        def patch(tile: int) -> Levels:
            at = self.tiles.pictures[tile]
            # A picture's corner may be transparent, and a tile never is.
            solid = self.library.pictures[at].picture.alpha is None
            texture = pictures[at] if solid else pictures[at][self._place(tile)]
            square = corner_of(texture, 2 * self.tiles.size)
            return to_16_bits(square) if deep else square

        return np.vstack([np.hstack([patch(self.firsts[k]) for k in row]) for row in self.patches])
