"""Checking a picture's array, taking parts of it, and working through it a strip at a time."""

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raolab.core.errors import InputError

Planes: TypeAlias = NDArray[np.float32]


def with_channels(image: ArrayLike, name: str = "picture") -> NDArray[Any]:
    """Of shape (height, width, channels). With two or four channels, the last is alpha."""
    pixels = np.asarray(image)
    if pixels.ndim not in (2, 3) or not pixels.size or np.atleast_3d(pixels).shape[2] > 4:
        raise InputError(
            f"The {name} must be grey, RGB or RGBA, as (height, width) or (height, width, "
            f"channels) with at least one pixel, but its shape is {pixels.shape}."
        )
    return np.atleast_3d(pixels)


def split_last(pixels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Grey or RGB with its axis of channels, and the alpha that follows it if there is one."""
    return (pixels, None) if pixels.shape[2] % 2 else (pixels[..., :-1], pixels[..., -1])


def corner_of(texture: NDArray[Any], size: int) -> NDArray[Any]:
    """The top left square, mirrored where the texture is too small."""
    corner = np.atleast_3d(texture)[:size, :size, :3]
    missing = [(0, size - side) for side in corner.shape[:2]]
    return np.pad(corner, [*missing, (0, 0)], mode="symmetric")


def strips(height: int, width: int, *, pixels: int = 2**17, multiple: int = 1) -> Iterator[slice]:
    """Runs of about this many pixels, each a `multiple` of rows but for the last."""
    rows = max(pixels // (max(width, 1) * multiple), 1) * multiple
    for top in range(0, height, rows):
        yield slice(top, min(top + rows, height))
