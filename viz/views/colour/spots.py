"""Spots of a picture: the handles that mark them, and the loupe that magnifies one.

A spot is given as shares of the picture's width and height, from its top left corner.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.imaging.transfer import Transfer
from raolab.core.imaging.transfer.states import blend
from raolab.core.io.images import Picture
from raolab.viz.scene.exact import ExactValues, Quantity
from raolab.viz.scene.layers import Handle
from raolab.viz.scene.pictures import Bitmap
from raolab.viz.views.colour.state import Photo

LOUPE_PIXELS = 128
#: Rows, and columns.
Window = tuple[slice, slice]


def _extent(photo: Photo) -> Floats:
    return np.array([photo.rgb.shape[1], -photo.rgb.shape[0]], float)


def spot_at(photo: Photo, place: Floats) -> Floats:
    """The spot at a place in the picture's plot."""
    return (place / _extent(photo)).round(5)


def spot_handle(
    id: str, label: str, photo: Photo, spot: Floats, move: Callable[[Floats], None], **look: Any
) -> Handle:
    shares = zip(("across, %", "down, %"), 100 * spot, strict=True)
    exact = ExactValues(
        [Quantity(name, share, (0, 100)) for name, share in shares],
        lambda typed: move(typed / 100),
        lambda place: 100 * place / _extent(photo),
    )
    place = spot * _extent(photo)
    return Handle(id, place, label, lambda to: move(spot_at(photo, to.place)), exact=exact, **look)


def loupe_window(photo: Photo, spot: Floats) -> Window:
    """The pixels round a spot, moved in from the picture's edges."""
    size = np.array(photo.rgb.shape[:2])
    side = np.minimum(size, LOUPE_PIXELS)
    top, left = np.clip(spot[::-1] * size - side / 2, 0, size - side).astype(int)
    return np.s_[top : top + side[0], left : left + side[1]]


def magnify(
    photo: Photo, window: Window, transfer: Transfer | None = None, strength: float = 1.0
) -> Bitmap:
    """A window of the full-size picture, as it was or after a transfer."""
    rgb, alpha = photo.picture.rgb[window], photo.picture.alpha
    if transfer:
        rgb = blend(rgb, transfer.detail(*photo.levels, window), strength)
    return Bitmap.exact(Picture("", rgb, None if alpha is None else alpha[window]).on_white())
