"""Reading a user's picture: upright, in sRGB, and with all of its precision."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageCms

from raolab.core.arrays import Mask, Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.levels import (
    Picture,
    Values,
    data_range,
    has_data,
    photograph_range,
    rescaled,
    to_8_bits,
)
from raolab.core.io.decoders import heic, pillow
from raolab.core.io.decoders.base import Header, UnreadableError

__all__ = ["MAX_BYTES", "SUFFIXES", "Picture", "read_grey", "read_header", "read_image"]

MAX_BYTES = 500_000_000
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".heic", ".heif", ".avif", ".webp", ".bmp", ".gif"),
    *(".ppm", ".pgm", ".pbm", ".pnm"),
)
FORMAT_NAMES = "PNG, JPEG, TIFF, HEIC, AVIF, WebP, BMP, GIF or PPM"


class NotAPictureError(UnreadableError):
    """The file is of no format that is read here."""

    def __init__(self, name: str) -> None:
        super().__init__(name, f"not a {FORMAT_NAMES} picture")
        self.reason = f"not {FORMAT_NAMES}"


def read_image(path: Path | str, name: str | None = None) -> Picture:
    """The file's first frame. Its format is known by its content, whatever it is called."""
    path = Path(path)
    name = name or path.name
    with _opened(path, name) as header:
        decoded = header.decode()
        values = _upright(decoded.values, decoded.orientation)
        alpha, extra = (
            None if each is None else _upright(each, decoded.orientation)
            for each in (decoded.alpha, decoded.extra)
        )
        valid = has_data(values, alpha)
        if extra is not None:
            valid = has_data(extra, valid)
        if not decoded.channels:
            values = _in_srgb(values, decoded.profile, valid)
        picture = Picture.of(name, values, _opacity(alpha, valid), decoded.channels, extra)
    return replace(picture, frames=header.frames)


def read_header(path: Path, name: str) -> Header:
    """The picture's size, with nothing decoded. Raises as `read_image` does."""
    with _opened(path, name) as header:
        return header


def read_grey(path: Path) -> Pixels:
    """A picture's brightness."""
    return np.asarray(Image.fromarray(read_image(path).rgb).convert("L"))


@contextmanager
def _opened(path: Path, name: str) -> Iterator[Header]:
    """Explains a lack of memory or a failing disk, neither of which is the file's fault."""
    try:
        if not path.is_file():
            raise UnreadableError(name, "not a file")
        with path.open("rb") as file:
            read = _decoder(file.read(256), name)
            file.seek(0)
            if path.stat().st_size > MAX_BYTES:
                raise InputError(f"{name} is larger than the limit of {MAX_BYTES // 10**6} MB.")
            header = read(file, name)
            header.check(name)
            yield header
    except MemoryError:
        raise InputError(
            f"There is not enough free memory to read {name}. Save a smaller copy."
        ) from None
    except OSError as error:
        if error.errno is None:
            raise
        raise UnreadableError(name, f"not readable ({error.strerror})") from error


def _decoder(start: bytes, name: str) -> Callable[[BinaryIO, str], Header]:
    if start[:4] in (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"):
        from raolab.core.io.decoders import tiff  # Its libraries would slow every start.

        return tiff.read_header
    if heic.accepts(start):
        return heic.read_header
    if plugin := pillow.plugin_for(start):
        return partial(pillow.read_header, plugin)
    raise NotAPictureError(name)


def _upright(pixels: NDArray[Any], orientation: object) -> NDArray[Any]:
    if orientation in (5, 6, 7, 8):
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    # Copying a pixel at a time is several times quicker than a value at a time.
    if pixels.ndim == 3 and pixels.strides[2] == pixels.itemsize and not pixels.flags.c_contiguous:
        return pixels.view(f"V{pixels[0, 0].nbytes}").copy().view(pixels.dtype)
    return np.ascontiguousarray(pixels)


def _opacity(alpha: NDArray[Any] | None, valid: Mask | None) -> Pixels | None:
    """In 8 bits, and 0 exactly where there are no data."""
    if alpha is None:
        return None if valid is None else valid * np.uint8(255)
    opacity = np.maximum(to_8_bits(alpha), 1)
    if valid is not None:
        opacity *= valid
    return None if opacity.min() == 255 else opacity


def _in_srgb(values: Values, profile: bytes | None, valid: Mask | None) -> Values:
    """Grey or RGB. A viewer ignores a damaged profile, and measurements are no colours."""
    count = values.shape[2]
    if count != 4 and not profile:
        return values
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    if values.dtype == np.uint8:
        mode = {1: "L", 3: "RGB", 4: "CMYK"}[count]
        image = Image.frombuffer(mode, values.shape[1::-1], values, "raw", mode, 0, 1)
        if profile:
            with suppress(ImageCms.PyCMSError, OSError):
                source = ImageCms.ImageCmsProfile(BytesIO(profile))
                image = ImageCms.profileToProfile(image, source, srgb, outputMode="RGB") or image
        return np.array(image if image.mode == "RGB" else image.convert("RGB"))

    import imagecodecs

    scale = photograph_range(values, valid, data_range(values, valid))
    if profile and (scale or count == 4):
        levels = rescaled(values, scale) if scale else values
        with suppress(imagecodecs.CmsError):
            return imagecodecs.cms_transform(
                levels[..., 0] if count == 1 else levels,
                profile,
                srgb.tobytes(),
                colorspace={1: "gray", 3: "rgb", 4: "cmyk"}[count],
                outcolorspace="rgb",
                planar=False,
            )
    if count != 4:
        return values
    return np.asarray(~values[..., :3] * (~values[..., 3:]).astype(np.uint32) // 65535, np.uint16)
