"""Dropping a picture, and showing one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from raolab.assets import ROOT
from raolab.core.arrays import Floats
from raolab.core.io.images import MAX_BYTES, SUFFIXES
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.scene.blocks import Camera, Plot
from raolab.viz.scene.layers import Box, Layer, Raster
from raolab.viz.scene.pictures import Bitmap

SAMPLE_TEXTURES = {path.stem: path for path in sorted((ROOT / "textures").glob("*.jpg"))}


def picture_drop(
    id: str, label: str, invitation: str, take: Callable[[Source], object]
) -> FileDrop:
    return FileDrop(
        id,
        label,
        lambda sources: take(sources[0]),
        invitation=invitation,
        suffixes=tuple(SUFFIXES),
        max_bytes=MAX_BYTES,
    )


def picture_box(shape: Sequence[int]) -> Box:
    """In a picture's plot, x is the column and y is minus the row."""
    return Box(0, shape[1], -shape[0], 0)


def picture_plot(
    id: str,
    description: str,
    bitmap: Bitmap,
    shape: Sequence[int],
    over: Sequence[Layer] = (),
    **options: Any,
) -> Plot:
    box = picture_box(shape)
    camera = Camera(id, str(box), locked=True)
    return Plot(
        id, description, box, [Raster(bitmap, box), *over], camera=camera, bare=True, **options
    )


def square(row: float, column: float, size: float) -> Floats:
    """The outline of a square of a picture, from its top left corner."""
    corners = np.array([[0, 0], [1, 0], [1, -1], [0, -1], [0, 0], [1, 0]], float)
    return np.asarray(size * corners + [column, -row])
