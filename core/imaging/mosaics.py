"""Pictures pieced together from textures, so that the right segmentation is known."""

from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats, Indices, Pixels, Seed
from raolab.core.checks import check_choice
from raolab.core.errors import InputError

LAYOUTS = {
    "strips": "Strips",
    "sectors": "Sectors",
    "disc": "Disc",
    "voronoi": "Cells",
    "wavy": "Wavy cells",
}
MOST_TEXTURES = 8
SIZE = 512


def compose(
    textures: Sequence[Pixels], layout: str, seed: Seed = 0, size: int = SIZE
) -> tuple[Pixels, Pixels]:
    """An RGB mosaic, and each pixel's place in `textures`."""
    if not 2 <= len(textures) <= MOST_TEXTURES:
        raise InputError(f"A mosaic takes 2 to {MOST_TEXTURES} textures, not {len(textures)}.")
    check_choice("layout", layout, LAYOUTS)
    truth = _regions(layout, len(textures), np.random.default_rng(seed), size).astype(np.uint8)
    image = np.empty((size, size, 3), np.uint8)
    for region, texture in enumerate(textures):
        if texture.dtype != np.uint8:
            raise InputError(f"A mosaic's textures must be uint8, not {texture.dtype}.")
        np.copyto(image, corner_of(texture, size), where=(truth == region)[..., None])
    return image, truth


def corner_of(texture: Pixels, size: int) -> Pixels:
    """The top left square, mirrored where the texture is too small."""
    corner = np.atleast_3d(texture)[:size, :size, :3]
    missing = [(0, size - side) for side in corner.shape[:2]]
    return np.pad(corner, [*missing, (0, 0)], mode="symmetric")


def numbered_mosaic(pool: Sequence[Pixels], number: int) -> tuple[Pixels, Pixels]:
    """The benchmark's mosaic: 2 to 5 textures of the pool, and a new layout every fourth number."""
    if len(pool) < 2:
        raise InputError("A mosaic needs at least two textures.")
    rng = np.random.default_rng(number)
    chosen = rng.choice(len(pool), min(2 + number % 4, len(pool)), replace=False)
    return compose([pool[each] for each in chosen], list(LAYOUTS)[number // 4 % len(LAYOUTS)], rng)


def _regions(layout: str, count: int, rng: np.random.Generator, size: int) -> Indices:
    y, x = (np.indices((size, size)) + 0.5) / size
    if layout == "strips":
        return np.asarray(x * count, np.intp)
    if layout == "sectors":
        return _sectors(x, y, count, rng)
    if layout == "disc":
        outside = _sectors(x, y, count - 1, rng)
        return np.where(np.hypot(x - 0.5, y - 0.5) < 0.27, count - 1, outside)
    if layout == "wavy":
        one, other = rng.uniform(0, 2 * np.pi, 2)
        x, y = x + 0.05 * np.sin(4 * np.pi * y + one), y + 0.05 * np.sin(4 * np.pi * x + other)
    step = max(size // 64, 1)
    few = np.s_[step // 2 :: step, step // 2 :: step]
    while True:
        sites = rng.random((count, 2))
        trial = _nearest(x[few], y[few], sites).ravel()
        if np.bincount(trial, minlength=count).min() >= len(trial) // (2 * count):
            return _nearest(x, y, sites)


def _sectors(x: Floats, y: Floats, count: int, rng: np.random.Generator) -> Indices:
    turns = np.arctan2(y - 0.5, x - 0.5) / (2 * np.pi) + rng.random()
    return np.asarray(np.floor(turns * count) % count, np.intp)


def _nearest(x: Floats, y: Floats, sites: Floats) -> Indices:
    return np.asarray(np.argmin([(x - a) ** 2 + (y - b) ** 2 for a, b in sites], axis=0))
