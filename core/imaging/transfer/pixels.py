"""Pictures of any depth as RGB, and random samples of their pixels."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raolab.core.arrays import Floats, Pixels
from raolab.core.imaging.colour import srgb_to_lab
from raolab.core.imaging.levels import (
    Levels,
    Range,
    composite,
    data_range,
    has_data,
    nominal_range,
    photograph_range,
    rescaled,
    to_8_bits,
)
from raolab.core.imaging.pictures import split_last, strips, with_channels

#: Added to samples, in Lab units, so that grey and flat pictures have an invertible scatter.
NOISE = 0.5


def to_bytes(levels: NDArray[Any]) -> Pixels:
    """Levels from 0 to 1, rounded to 8 bits."""
    return np.asarray(255 * levels + 0.5).astype(np.uint8)


def split_alpha(image: ArrayLike, name: str = "picture") -> tuple[Levels, Pixels | None]:
    """RGB, in 16 bits if 8 would not hold it, and an alpha that is 0 where there are no data.

    A photograph keeps its colours, and measurements are taken over their own range.
    """
    values, opacity = split_last(with_channels(image, name))
    if values.dtype == np.uint8:
        return composite(values), opacity
    valid = has_data(values, opacity)
    data = data_range(values, valid)
    levels = rescaled(values, photograph_range(values, valid, data) or data)
    if not any((levels[rows] % 257).any() for rows in strips(*levels.shape[:2])):
        levels = to_8_bits(levels)
    alpha = None if valid is None else valid * np.uint8(255)
    if opacity is not None:
        used = Range(0, float(np.nanmax(opacity)))
        alpha = to_8_bits(rescaled(opacity, nominal_range(opacity.dtype, used, 0.25) or used))
        alpha = alpha if valid is None else alpha * valid
    return composite(levels), alpha


def resized(pixels: Pixels, most: float) -> Pixels:
    """The same proportions with about this many pixels. Hidden colours of RGBA do not bleed."""
    from PIL import Image

    height, width = pixels.shape[:2]
    ratio = np.sqrt(most / (height * width))
    size = max(1, round(width * ratio)), max(1, round(height * ratio))
    if size == (width, height):
        return pixels
    image = Image.fromarray(pixels).resize(size, Image.Resampling.BICUBIC, reducing_gap=2)
    return np.asarray(image)


@dataclass(frozen=True, eq=False)
class PixelSample:
    """Pixels in random order."""

    rgb: Pixels
    #: L, a, b and, in 5-D, the forward differences of L along a row and down a column.
    values: Floats
    #: The same with noise: what laws are fitted to.
    rows: Floats


def draw(
    rgb: Levels, alpha: Pixels | None, size: int, rng: np.random.Generator, gradients: bool = False
) -> PixelSample:
    """With replacement, from the pixels that are at least half as opaque as the most opaque."""
    height, width = rgb.shape[:2]
    if alpha is None:
        places = rng.integers(height * width, size=size)
    else:
        places = rng.choice(np.flatnonzero(alpha >= (int(alpha.max()) + 1) // 2), size)
    y, x = np.divmod(places, width)
    colours = rgb[y, x]
    values = srgb_to_lab(colours).astype(np.float64)
    if gradients:
        neighbours = (y, np.minimum(x + 1, width - 1)), (np.minimum(y + 1, height - 1), x)
        steps = [srgb_to_lab(rgb[each])[:, 0] - values[:, 0] for each in neighbours]
        if alpha is not None:
            steps = [step * (alpha[each] > 0) for step, each in zip(steps, neighbours, strict=True)]
        values = np.column_stack([values, *steps])
    return PixelSample(to_8_bits(colours), values, values + rng.normal(0, NOISE, values.shape))
