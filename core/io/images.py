"""Reading a user's picture as an image viewer shows it."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError

from raolab.core.arrays import Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.pictures import strips

MOST_PIXELS = 80_000_000
MOST_BYTES = 500_000_000
SUFFIXES = (
    *(".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".bmp", ".gif"),
    *(".ppm", ".pgm", ".pbm", ".pnm"),
)
FORMAT_NAMES = "PNG, JPEG, TIFF, WebP, BMP, GIF or PPM"

# Left to itself, Pillow would also open PostScript, by running Ghostscript.
_FORMATS = ("PNG", "JPEG", "TIFF", "WEBP", "BMP", "GIF", "PPM")
_TAG = ExifTags.Base

# These log the damage that `_explained` then puts in the user's terms.
for _decoder in ("tifffile", "PIL.TiffImagePlugin"):
    logging.getLogger(_decoder).setLevel(logging.CRITICAL)


class NotAPictureError(InputError):
    """The file is of no format that is read here."""


class TooLargeError(InputError):
    """The file is past `MOST_BYTES` or `MOST_PIXELS`."""


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    #: (height, width, 3), in sRGB and upright.
    rgb: Pixels
    #: (height, width), or `None` if every pixel is opaque.
    alpha: Pixels | None = None

    def pixels(self) -> Pixels:
        """RGB, or RGBA if there is transparency."""
        return self.rgb if self.alpha is None else np.dstack([self.rgb, self.alpha])

    def on_white(self) -> Pixels:
        """RGB, with white showing through what is transparent."""
        if self.alpha is None:
            return self.rgb
        result = np.empty(self.rgb.shape, np.uint8)
        for rows in strips(*self.alpha.shape):
            ink = (255 - self.rgb[rows]) * self.alpha[rows, :, None].astype(np.uint16)
            result[rows] = 255 - (ink + 127) // 255
        return result


def read_image(path: Path | str, name: str | None = None) -> Picture:
    """The file's first frame. Its format is known by its content, whatever it is called."""
    path = Path(path)
    name = name or path.name
    count_pixels(path, name)
    with _explained(name):
        try:
            with Image.open(path, formats=_FORMATS) as image:
                rgb, alpha = _shown(image)
        except UnidentifiedImageError:
            rgb, alpha = _shown(_scientific_tiff(path))
    return Picture(name, rgb, None if alpha is None or alpha.min() == 255 else alpha)


def count_pixels(path: Path, name: str) -> int:
    """The picture's size, from its header alone. Raises as `read_image` does."""
    if not path.is_file():
        raise NotAPictureError(f"{name} is not a file.")
    with _explained(name):
        try:
            with Image.open(path, formats=_FORMATS) as image:
                pixels = image.width * image.height
        except UnidentifiedImageError:
            with tifffile.TiffFile(path) as tiff:
                page = tiff.pages.first
                pixels = page.size // min(page.samplesperpixel, 4)
        if pixels > MOST_PIXELS:
            raise Image.DecompressionBombError
    if path.stat().st_size > MOST_BYTES:
        raise TooLargeError(f"{name} is larger than the limit of {MOST_BYTES // 10**6} MB.")
    return pixels


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            # Pillow warns of damaged metadata, which a viewer ignores.
            warnings.filterwarnings("ignore", module="PIL")
            yield
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise TooLargeError(
            f"{name} has more than the limit of {MOST_PIXELS // 10**6} megapixels. "
            "Save a smaller copy."
        ) from None
    except tifffile.TiffFileError:
        raise NotAPictureError(f"{name} is not a {FORMAT_NAMES} picture, or is damaged.") from None
    except PermissionError:
        raise InputError(f"You have no permission to read {name}.") from None
    # Decoders report damage with exceptions of many kinds.
    except Exception as error:
        raise InputError(
            f"{name} is damaged, cut short or of a variant that cannot be read. "
            "Save it again as PNG or JPEG."
        ) from error


def _scientific_tiff(path: Path) -> Image.Image:
    """What Pillow has no mode for, such as colour in floating point."""
    with tifffile.TiffFile(path) as tiff:
        page = tiff.pages.first
        values = page.asarray()
        if "S" in page.axes:
            values = np.moveaxis(values, page.axes.index("S"), -1)
        values = np.atleast_3d(values)
        colours = 3 if values.shape[2] >= 3 else 1
        parts = [values[..., :colours], values[..., colours : colours + 1]]
        levels = np.dstack([_eight_bits(part) for part in parts if part.size])
        image = Image.fromarray(levels[..., 0] if levels.shape[2] == 1 else levels)
        image.info["icc_profile"] = page.iccprofile
        image.getexif()[_TAG.Orientation] = int(page.tags.valueof(_TAG.Orientation, 1))
    return image


def _shown(image: Image.Image) -> tuple[Pixels, Pixels | None]:
    image.load()
    # A viewer ignores damaged metadata.
    with suppress(SyntaxError, ValueError, TypeError, OSError):
        ImageOps.exif_transpose(image, in_place=True)
    profile = image.info.get("icc_profile")
    alpha = None
    if image.mode.startswith(("I", "F")):
        image, alpha = _deep_grey(image)
    elif image.has_transparency_data:
        grey = image.mode in ("1", "L", "LA")
        image = image.convert("RGBA")
        alpha = np.array(image.getchannel("A"))
        image = image.convert("L" if grey else "RGB")
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("RGB")
    if profile:
        with suppress(ImageCms.PyCMSError, OSError):
            source = ImageCms.ImageCmsProfile(BytesIO(profile))
            image = (
                ImageCms.profileToProfile(
                    image, source, ImageCms.createProfile("sRGB"), outputMode="RGB"
                )
                or image
            )
    return np.array(image if image.mode == "RGB" else image.convert("RGB")), alpha


def _deep_grey(image: Image.Image) -> tuple[Image.Image, Pixels | None]:
    """Pillow's own conversion would clip these to white."""
    values = np.asarray(image)
    clear = image.info.get("transparency")
    alpha = None if clear is None else (values != clear).astype(np.uint8) * np.uint8(255)
    if image.format == "PPM" and image.mode == "I":
        values = values.astype(np.uint16)
    tags = getattr(image, "tag_v2", {})
    if tags.get(_TAG.BitsPerSample) == (12,):
        values = values << 4
    levels = _eight_bits(values)
    white_is_zero = tags.get(_TAG.PhotometricInterpretation) == 0
    return Image.fromarray(255 - levels if white_is_zero else levels), alpha


def _eight_bits(values: NDArray[Any]) -> Pixels:
    """16 bits are rescaled. Others are taken as 0 to 1, else as 0 to 255, else stretched."""
    if values.dtype.kind == "u" and values.itemsize <= 2:
        low, high = 0.0, float(np.iinfo(values.dtype).max)
    else:
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 1.0)
        # Sharpening and resampling overshoot white and black a little.
        for white in (1.0, 255.0):
            if low >= -0.25 * white and high <= 1.25 * white:
                low, high = 0.0, white
                break
    scaled = (np.clip(values.astype(np.float64), low, high) - low) * (255 / (high - low or 1))
    levels: Pixels = np.rint(np.nan_to_num(scaled, copy=False)).astype(np.uint8)
    return levels


def read_grey(path: Path) -> Pixels:
    """A picture's brightness."""
    return np.asarray(Image.fromarray(read_image(path).rgb).convert("L"))
