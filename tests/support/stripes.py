"""Textures whose classes are known: noisy stripes, each at its own angle."""

import numpy as np

from raolab.core.experiments.textures import TileFeatures
from raolab.core.imaging.banks import filter_bank
from raolab.core.imaging.tiles import cut_tiles
from raolab.core.steps import finish


def stripes(rng, contrast=40):
    y, x = np.mgrid[:64, :64]
    waves = (contrast * np.sin(np.pi / 4 * phase) for phase in (x, y, (x + y) / np.sqrt(2)))
    return [rng.normal(128 + wave, 12).clip(0, 255).astype(np.uint8) for wave in waves]


def features_of(pictures, bank="gabor24", colour=False):
    count = len(pictures)
    tiles = cut_tiles(pictures, range(count), "abcdefgh"[:count], 16)
    return finish(TileFeatures.of(tiles, filter_bank(bank, colour)))
