"""A library of pictures, cut into tiles and filtered."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from raolab.core.experiments.textures import TileFeatures
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.levels import Levels, to_16_bits
from raolab.core.imaging.mosaics import corner_of
from raolab.core.imaging.scaled_picture import Picture, SharedScale
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.steps import finish
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.common.images.shown import Shown
from raolab.viz.views.textures.library import Library


class Bench:
    def __init__(
        self,
        library: Library,
        bank: str,
        colour: bool,
        size: int | None,
        progress: Callable[[float | None], object],
    ) -> None:
        self._scale = SharedScale.of([each.picture for each in library.pictures])
        pictures = [self._scale.levels(each.picture) for each in library.pictures]
        names = [each.name for each in library.pictures]
        alphas = [each.picture.alpha for each in library.pictures]
        self.library = library
        tiles = cut_tiles(pictures, library.labels, library.classes, size, names, alphas)
        self.tiles = tiles
        self.features = finish(TileFeatures.of(tiles, filter_bank(bank, colour)), progress)
        #: Each class's first tile.
        self.firsts: list[int] = np.unique(tiles.labels, return_index=True)[1].tolist()
        #: The class in each square of the patchwork, as two rows of three.
        self.patches = np.arange(6).reshape(2, 3) % len(tiles.classes)
        shown = self._patchwork([each.rgb for each in library.pictures])
        self.patchwork = Shown(Picture("Some classes side by side", shown))
        self._patchwork_levels = self._patchwork(pictures)

    def levels(self, shown: Shown, window: tuple[slice, slice]) -> NDArray[Any]:
        """A part of a picture, on the scale that the tiles were learnt on."""
        if shown is self.patchwork:
            return self._patchwork_levels[window]
        return self._scale.unclipped(shown.picture, window)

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
