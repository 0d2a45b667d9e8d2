"""PNG, JPEG, WebP, AVIF, BMP, GIF and PPM, through Pillow.

Pillow holds colour in 8 bits, so of a deeper picture it reads only the header.
"""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile

from raolab.core.imaging.pictures import split_last
from raolab.core.io.decoders.base import (
    DAMAGED,
    Decoded,
    Header,
    UnreadableError,
    decoding,
    full_scale,
    too_many_pixels,
)

# Left to itself, Pillow would also open PostScript, by running Ghostscript.
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "GIF", "PPM")

# It logs libpng's remarks on metadata, which a viewer ignores.
logging.getLogger("imagecodecs").setLevel(logging.CRITICAL)


def plugin_for(start: bytes) -> Callable[..., ImageFile.ImageFile] | None:
    """`Image.open` would hide why a plugin refuses a file of its own format."""
    Image.init()
    plugins = (Image.OPEN[each] for each in _FORMATS)
    return next((plugin for plugin, accept in plugins if accept and accept(start)), None)


def read_header(plugin: Callable[..., ImageFile.ImageFile], file: BinaryIO, name: str) -> Header:
    start = file.read(4096)
    file.seek(0)
    with decoding(name):
        try:
            image = plugin(file, "")
        except Image.DecompressionBombError:
            raise too_many_pixels(name) from None
    white = _white(image, start)

    def decode() -> Decoded:
        if white > 255:
            file.seek(0)
            values, alpha = split_last(_deep(image, file.read(), white, name))
        else:
            with decoding(name):
                image.load()
            values, alpha = _loaded(image)
        profile = image.info.get("icc_profile")
        return Decoded(values, alpha, orientation=_orientation(image, name), profile=profile)

    itemsize = 4 if image.mode == "F" else 1 + (white > 255)
    return Header(image.height, image.width, len(image.getbands()), itemsize, decode)


def _white(image: ImageFile.ImageFile, start: bytes) -> int:
    """The largest value that the file can store."""
    if image.format == "PNG":
        return 65535 if start[24] == 16 else 255  # the bit depth, in the IHDR chunk
    if image.format == "AVIF" and (box := re.search(b"av1C\x81.(.)", start, re.DOTALL)):
        # The flags high_bitdepth and twelve_bit, of the AV1 configuration.
        return {0x40: 1023, 0x60: 4095}.get(box[1][0] & 0x60, 255)
    if image.format == "PPM" and image.mode in ("I", "RGB"):
        arguments = image.tile[0].args
        return arguments[1] if isinstance(arguments, tuple) else 255 if image.mode != "I" else 65535
    return 255


def _deep(image: ImageFile.ImageFile, content: bytes, white: int, name: str) -> NDArray[Any]:
    if image.format == "PPM":
        shape = image.height, image.width, len(image.getbands())
        raster, plain = content[image.tile[0].offset :], content[:2] in (b"P2", b"P3")
        with decoding(name):
            if plain:
                pixels = np.fromstring(re.sub(rb"#[^\r\n]*", b"", raster), np.int32, sep=" ")
            else:
                pixels = np.frombuffer(raster, ">u2", len(raster) // 2)
        if pixels.size < np.prod(shape):
            raise UnreadableError(name, DAMAGED)
        return full_scale(pixels[: np.prod(shape)].reshape(shape), white)

    import imagecodecs

    with decoding(name):
        if image.format == "PNG":
            pixels = imagecodecs.png_decode(content)
            if b"eXIf" in content:
                image.load()  # Only then does Pillow see a chunk that follows the pixels.
        else:
            pixels = imagecodecs.avif_decode(
                content, 0 if getattr(image, "n_frames", 1) > 1 else None
            )
    return full_scale(np.atleast_3d(pixels), 255 if pixels.itemsize == 1 else white)


def _loaded(image: Image.Image) -> tuple[NDArray[Any], NDArray[Any] | None]:
    if image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA")
        image = image.convert("RGBA")
        colours = image.convert("L" if grey else "RGB")
        return np.atleast_3d(np.array(colours)), np.array(image.getchannel("A"))
    if image.mode not in ("L", "F", "RGB", "CMYK"):
        image = image.convert("RGB")
    return np.atleast_3d(np.array(image)), None


def _orientation(image: Image.Image, name: str) -> object:
    # A viewer ignores damaged metadata. The PNG plugin's own method would decode the pixels.
    with suppress(UnreadableError), decoding(name):
        return Image.Image.getexif(image).get(ExifTags.Base.Orientation)
    return 1
