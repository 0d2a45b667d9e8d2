"""Pictures, encoded once for the browser. Only a JPEG needs Pillow."""

import struct
import zlib
from dataclasses import dataclass
from io import BytesIO
from typing import Self

import numpy as np

from raolab.core.arrays import Pixels

#: PNG's colour types, by the number of channels.
_COLOUR_TYPES = {1: 0, 2: 4, 3: 2, 4: 6}
_FILTER_UP = 2


def _chunk(kind: bytes, content: bytes = b"") -> bytes:
    checksum = zlib.crc32(kind + content)
    return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", checksum)


@dataclass(frozen=True)
class Bitmap:
    encoded: bytes

    @classmethod
    def exact(cls, pixels: Pixels) -> Self:
        """PNG: for small pictures, flat colours and transparency."""
        height, width, channels = np.atleast_3d(pixels).shape
        rows = np.full((height, 1 + width * channels), _FILTER_UP, np.uint8)
        rows[:, 1:] = pixels.reshape(height, -1)
        rows[1:, 1:] -= pixels[:-1].reshape(height - 1, width * channels)
        header = struct.pack(">IIBB3x", width, height, 8, _COLOUR_TYPES[channels])
        chunks = _chunk(b"IHDR", header), _chunk(b"IDAT", zlib.compress(rows.tobytes(), 1))
        return cls(b"".join([b"\x89PNG\r\n\x1a\n", *chunks, _chunk(b"IEND")]))

    @classmethod
    def photo(cls, pixels: Pixels, longest: int = 1280) -> Self:
        """JPEG, which encodes some fifty times faster, and no larger than a screen needs."""
        from PIL import Image

        image, file = Image.fromarray(pixels), BytesIO()
        image.thumbnail((longest, longest), Image.Resampling.BILINEAR)
        image.save(file, "JPEG", quality=88)
        return cls(file.getvalue())
