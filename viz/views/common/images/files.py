"""Pictures and labels as files, for the commands and the pages alike."""

from io import BytesIO
from typing import Any

import numpy as np
from PIL import Image, ImageCms

from raolab.core.arrays import Pixels
from raolab.core.errors import InputError
from raolab.core.imaging.segmentation.labels import NO_REGION, overlay
from raolab.core.io.images import Picture
from raolab.viz.scene.palette import class_rgb

FORMATS = {
    ".png": "PNG",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
}

_OPTIONS: dict[str, dict[str, Any]] = {
    "PNG": {"compress_level": 3},
    "JPEG": {"quality": 95, "subsampling": 0},
    "TIFF": {"compression": "tiff_adobe_deflate"},
    "WEBP": {"quality": 95},
}
_LONGEST_SIDE = {"JPEG": 65_500, "WEBP": 16_383}


def format_for(suffix: str, name: str = "picture") -> str:
    if suffix.lower() not in FORMATS:
        raise InputError(f"The {name}'s name must end in one of: {', '.join(FORMATS)}.")
    return FORMATS[suffix.lower()]


def lost_alpha(picture: Picture, suffix: str) -> list[str]:
    """A sentence on the picture's transparency, if a file of this kind cannot keep it."""
    note = "A JPEG holds no transparency, so what was transparent is white. A PNG keeps it."
    return [note] if picture.alpha is not None and format_for(suffix) == "JPEG" else []


def picture_file(picture: Picture, suffix: str) -> bytes:
    """Marked as sRGB, with no other metadata. A JPEG shows the picture over white."""
    kind, file = format_for(suffix), BytesIO()
    if kind in _LONGEST_SIDE and max(picture.rgb.shape) > _LONGEST_SIDE[kind]:
        raise InputError(
            f"A {suffix} file is at most {_LONGEST_SIDE[kind]:,} pixels on a side. Save a PNG."
        )
    image = Image.fromarray(picture.on_white() if kind == "JPEG" else picture.pixels())
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    image.save(file, kind, icc_profile=profile, **_OPTIONS[kind])
    return file.getvalue()


def overlay_file(picture: Picture, labels: Pixels, suffix: str = ".png") -> bytes:
    """The picture tinted by region, at full size. What is fully transparent stays so."""
    tinted = overlay(picture.on_white(), labels, class_rgb())
    visible = labels != NO_REGION
    alpha = None if visible.all() else visible * np.uint8(255)
    return picture_file(Picture(picture.name, tinted, alpha), suffix)


def labels_file(labels: Pixels) -> bytes:
    """The pixel values are the labels, and the palette shows them in the app's colours."""
    palette = np.resize(np.array(class_rgb(), np.uint8), (256, 3))
    if labels.max() == NO_REGION:
        palette = np.column_stack([palette, np.full(256, 255, np.uint8)])
        palette[NO_REGION] = (255, 255, 255, 0)
    return indexed_png(labels, palette)


def indexed_png(indices: Pixels, palette: Pixels) -> bytes:
    """`palette` has a row of RGB, or of RGBA, for each index."""
    image, file = Image.fromarray(indices), BytesIO()
    image.putpalette(palette.tobytes(), "RGBA"[: palette.shape[1]])
    image.save(file, "PNG", **_OPTIONS["PNG"])
    return file.getvalue()
