"""HEIC, through pillow-heif."""

from typing import Any, BinaryIO

import numpy as np

from raolab.core.imaging.pictures import split_last
from raolab.core.io.decoders.base import Decoded, Header, decoding, full_scale, unassociated

_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx", b"hevm", b"hevs"}


def accepts(start: bytes) -> bool:
    """AVIF has the same container, so the brands that the first box lists tell the two apart."""
    brands = {start[at : at + 4] for at in range(8, min(int.from_bytes(start[:4]), len(start)), 4)}
    return start[4:8] == b"ftyp" and bool(brands & _BRANDS)


def read_header(file: BinaryIO, name: str) -> Header:
    """The primary picture. libheif turns it upright, so its EXIF orientation must be ignored."""
    import pillow_heif

    content = file.read()
    with decoding(name):
        heif = pillow_heif.open_heif(content, convert_hdr_to_8bit=False, hdr_to_16bit=False)
        image = heif[heif.primary_index]
    info: dict[str, Any] = image.info
    bits, mode = info["bit_depth"], image.mode.partition(";")[0]

    def decode() -> Decoded:
        with decoding(name):
            pixels = np.array(image)
        values, alpha = split_last(full_scale(np.atleast_3d(pixels), 2**bits - 1))
        if alpha is not None and mode.endswith("a"):
            values = unassociated(values, alpha / np.iinfo(alpha.dtype).max)
        return Decoded(values, alpha, profile=info.get("icc_profile"))

    return Header(image.size[1], image.size[0], len(mode), 1 if bits <= 8 else 2, decode)
