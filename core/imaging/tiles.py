"""Cutting pictures into squares."""

from raolab.core.arrays import Pixels


def tiles(image: Pixels, size: int) -> Pixels:
    """Whole squares in reading order, of shape (tiles, size, size) and any channels."""
    rows, columns, channels = image.shape[0] // size, image.shape[1] // size, image.shape[2:]
    grid = image[: rows * size, : columns * size].reshape(rows, size, columns, size, *channels)
    return grid.swapaxes(1, 2).reshape(rows * columns, size, size, *channels)
