"""Pictures, encoded once for the browser. Pillow loads with the first of them."""

from dataclasses import dataclass
from io import BytesIO
from typing import Self

from raolab.core.arrays import Pixels


@dataclass(frozen=True)
class Bitmap:
    encoded: bytes

    @classmethod
    def exact(cls, pixels: Pixels) -> Self:
        """PNG: for small pictures, flat colours and transparency."""
        from PIL import Image

        file = BytesIO()
        Image.fromarray(pixels).save(file, "PNG", compress_level=1)
        return cls(file.getvalue())

    @classmethod
    def photo(cls, pixels: Pixels, longest: int = 1280) -> Self:
        """JPEG, which encodes some fifty times faster, and no larger than a screen needs."""
        from PIL import Image

        image, file = Image.fromarray(pixels), BytesIO()
        image.thumbnail((longest, longest), Image.Resampling.BILINEAR)
        image.save(file, "JPEG", quality=88)
        return cls(file.getvalue())
