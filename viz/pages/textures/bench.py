"""A library of pictures, cut into tiles and filtered."""

import numpy as np

from raolab.core.arrays import Pixels
from raolab.core.experiments.textures import Features
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.mosaics import corner_of
from raolab.core.imaging.pictures import Progress
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.io.images import Picture
from raolab.viz.figure.pictures import Bitmap
from raolab.viz.images.shown import Shown
from raolab.viz.pages.textures.library import Library


class Bench:
    def __init__(
        self, library: Library, bank: str, colour: bool, size: int | None, progress: Progress
    ) -> None:
        pictures = [each.rgb for each in library.pictures]
        names = [each.name for each in library.pictures]
        alphas = [each.picture.alpha for each in library.pictures]
        self.library = library
        tiles = cut_tiles(pictures, library.labels, library.classes, size, names, alphas)
        self.tiles = tiles
        self.features = Features.of(tiles, filter_bank(bank, colour), progress)
        #: Each class's first tile.
        self.firsts: list[int] = np.unique(tiles.labels, return_index=True)[1].tolist()
        #: The class in each square of the patchwork, as two rows of three.
        self.patches = np.arange(6).reshape(2, 3) % len(tiles.classes)
        squares = [[self._patch(self.firsts[k]) for k in row] for row in self.patches]
        patchwork = np.vstack([np.hstack(row) for row in squares])
        self.patchwork = Shown(Picture("Some classes side by side", patchwork))

    def _patch(self, tile: int) -> Pixels:
        shown = self.library.pictures[self.tiles.pictures[tile]]
        # A picture's corner may be transparent, and a tile never is.
        texture = shown.rgb if shown.picture.alpha is None else self.tiles.pixels[tile]
        return corner_of(texture, 2 * self.tiles.size)

    def tile_bitmap(self, index: int) -> Bitmap:
        return Bitmap.photo(self.tiles.pixels[index])
