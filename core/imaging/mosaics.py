"""Pictures pieced together from textures, so that the right segmentation is known."""

from collections.abc import Sequence

import numpy as np
from scipy.ndimage import distance_transform_cdt

from raolab.core.arrays import Floats, Indices, Pixels, Seed
from raolab.core.errors import InputError, check_choice
from raolab.core.imaging.levels import Levels, to_16_bits
from raolab.core.imaging.pictures import corner_of
from raolab.core.imaging.segmentation.features import mirrored_into_gaps

LAYOUTS = {
    "strips": "Strips",
    "sectors": "Sectors",
    "disc": "Disc",
    "voronoi": "Cells",
    "wavy": "Wavy cells",
}
MAX_TEXTURES = 8
SIZE = 512


def compose(
    textures: Sequence[Levels], layout: str, seed: Seed = 0, size: int = SIZE
) -> tuple[Levels, Pixels]:
    """An RGB mosaic, and each pixel's place in `textures`."""
    if not 2 <= len(textures) <= MAX_TEXTURES:
        raise InputError(f"A mosaic takes 2 to {MAX_TEXTURES} textures, not {len(textures)}.")
    check_choice("layout", layout, LAYOUTS)
    truth = _regions(layout, len(textures), np.random.default_rng(seed), size).astype(np.uint8)
    return _filled(truth, textures), truth


def _filled(truth: Pixels, textures: Sequence[Levels]) -> Levels:
    size, deep = len(truth), any(texture.dtype == np.uint16 for texture in textures)
    image = np.empty((size, size, 3), np.uint16 if deep else np.uint8)
    for region, texture in enumerate(textures):
        if texture.dtype not in (np.uint8, np.uint16):
            raise InputError(f"A mosaic's textures must be uint8 or uint16, not {texture.dtype}.")
        corner = corner_of(texture, size)
        np.copyto(image, to_16_bits(corner) if deep else corner, where=(truth == region)[..., None])
    return image


def solid_part(texture: Levels, alpha: Pixels | None, size: int = SIZE) -> Levels:
    """The square round the pixel furthest from any gap, with the texture mirrored into its gaps."""
    if alpha is None or alpha.all():
        return texture
    depth = distance_transform_cdt(np.pad(alpha > 0, 1))[1:-1, 1:-1]
    middle = np.unravel_index(depth.argmax(), depth.shape)
    top, left = (
        max(min(int(at) - size // 2, n - size), 0)
        for at, n in zip(middle, depth.shape, strict=True)
    )
    part = np.s_[top : top + size, left : left + size]
    return np.moveaxis(mirrored_into_gaps(np.moveaxis(texture[part], 2, 0), alpha[part] > 0), 0, 2)


def numbered_mosaic(pool: Sequence[Levels], number: int) -> tuple[Levels, Pixels]:
    """The benchmark's mosaic: 2 to 5 textures of the pool, and a new layout every fourth number."""
    if len(pool) < 2:
        raise InputError("A mosaic needs at least two textures.")
    rng = np.random.default_rng(number)
    chosen = rng.choice(len(pool), min(2 + number % 4, len(pool)), replace=False)
    return compose([pool[each] for each in chosen], list(LAYOUTS)[number // 4 % len(LAYOUTS)], rng)


def hard_mosaic(pool: Sequence[Levels], number: int) -> tuple[Levels, Pixels]:
    """The benchmark's hard mosaic: 3 to 12 textures, in cells of very unequal sizes.

    The cells are a power diagram, drawn again until each holds 1.5 % of the pixels.
    """
    rng, count = np.random.default_rng(number), 3 + number % 10
    if len(pool) < count:
        raise InputError(f"Hard mosaic {number} needs {count} textures, not {len(pool)}.")
    chosen = rng.choice(len(pool), count, replace=False)
    y, x = np.ogrid[:SIZE, :SIZE]
    while True:
        sites = zip(rng.uniform(0, SIZE, (count, 2)), rng.uniform(0, 120, count), strict=True)
        truth = np.argmin([(y - a) ** 2 + (x - b) ** 2 - w**2 for (a, b), w in sites], axis=0)
        if np.bincount(truth.ravel(), minlength=count).min() >= 0.015 * truth.size:
            return _filled(truth, [pool[each] for each in chosen]), truth.astype(np.uint8)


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
