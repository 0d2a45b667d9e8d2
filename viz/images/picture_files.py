"""A recoloured picture as a file, for the command and the page alike."""

from io import BytesIO
from typing import Any

from PIL import Image, ImageCms

from raolab.core.arrays import Pixels

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
}
FLATTENED = "A JPEG holds no transparency, so what was transparent is white. A PNG keeps it."

_OPTIONS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "WEBP": {"quality": 95},
}
_LONGEST_SIDE = {"JPEG": 65_500, "WEBP": 16_383}


def format_for(suffix: str) -> str:
    if suffix.lower() not in FORMATS:
        raise ValueError(f"The picture's name must end in one of: {', '.join(FORMATS)}.")
    return FORMATS[suffix.lower()]


def flattens(alpha: Pixels | None, suffix: str) -> bool:
    """Whether `FLATTENED` applies."""
    return alpha is not None and format_for(suffix) == "JPEG"


def picture_file(rgb: Pixels, alpha: Pixels | None, suffix: str) -> bytes:
    """Marked as sRGB, with no other metadata. A JPEG shows the picture over white."""
    kind, image, file = format_for(suffix), Image.fromarray(rgb), BytesIO()
    if kind in _LONGEST_SIDE and max(image.size) > _LONGEST_SIDE[kind]:
        raise ValueError(
            f"A {suffix} file is at most {_LONGEST_SIDE[kind]:,} pixels on a side. Save a PNG."
        )
    if alpha is not None and flattens(alpha, suffix):
        image.paste("white", mask=Image.fromarray(255 - alpha))
    elif alpha is not None:
        image.putalpha(Image.fromarray(alpha))
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.save(file, kind, icc_profile=profile, **_OPTIONS[kind])
    return file.getvalue()
