"""The photographs to choose from."""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from PIL import Image

from raolab.assets import ROOT
from raolab.core.arrays import Pixels
from raolab.core.io.images import Picture, read_image
from raolab.viz.figure.files import Source
from raolab.viz.figure.pictures import Bitmap

_CREDITS = {
    "sunset": "Aitzol Berasategi, CC BY 4.0",
    "dandelions": "Clemens Engelhardt, CC0",
    "autumn-hills": "Aitzol Berasategi, CC BY 4.0",
    "brushes": "Trevor “Freespace”, CC BY 4.0",
    "mountain-path": "Aitzol Berasategi, CC BY 4.0",
    "stream": "Aitzol Berasategi, CC BY 4.0",
}


@dataclass(frozen=True, eq=False)
class Photo:
    source: Source
    picture: Picture
    #: A copy small enough to recolour many times a second.
    small: Pixels
    bitmap: Bitmap
    thumbnail: Bitmap
    credit: str = ""

    @classmethod
    def read(cls, source: Source, credit: str = "") -> Self:
        picture = read_image(source.path, source.name)
        small = Image.fromarray(picture.rgb)
        small.thumbnail((720, 720))
        bitmaps = shown(picture.rgb, picture.alpha), shown(picture.rgb, picture.alpha, 220)
        return cls(source, picture, np.asarray(small), *bitmaps, credit)


def shown(rgb: Pixels, alpha: Pixels | None, longest: int = 1280) -> Bitmap:
    """What is transparent shows as white."""
    if alpha is not None:
        mask = Image.fromarray(alpha).resize(rgb.shape[1::-1])
        rgb = np.asarray(
            Image.composite(Image.fromarray(rgb), Image.new("RGB", mask.size, "white"), mask)
        )
    return Bitmap.photo(rgb, longest)


@cache
def samples() -> tuple[Photo, ...]:
    sources = (Source(name, ROOT / "photos" / f"{name}.jpg") for name in _CREDITS)
    return tuple(Photo.read(source, _CREDITS[source.name]) for source in sources)
