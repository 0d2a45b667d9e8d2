"""A segmentation as files, for the command and the page alike."""

from io import BytesIO

import numpy as np
from PIL import Image

from raolab.core.arrays import Pixels
from raolab.core.imaging.segmentation.labels import Labels, overlay
from raolab.core.io.images import Picture
from raolab.viz.figure.palette import class_rgb

OVERLAY_FORMATS = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}


def with_alpha(picture: Picture) -> Pixels:
    """RGBA if the picture has transparency, so that hidden colours are not segmented."""
    return picture.rgb if picture.alpha is None else np.dstack([picture.rgb, picture.alpha])


def labels_png(labels: Labels) -> bytes:
    """The pixel values are the labels, and the palette shows them in the app's colours."""
    image, file = Image.fromarray(labels.astype(np.uint8, copy=False)), BytesIO()
    image.putpalette(np.resize(np.array(class_rgb(), np.uint8), (256, 3)).tobytes())
    image.save(file, "PNG")
    return file.getvalue()


def overlay_file(picture: Picture, labels: Labels, suffix: str = ".png") -> bytes:
    """The picture tinted by region, at full size. What is transparent is white, as segmented."""
    rgb, file = picture.rgb, BytesIO()
    if picture.alpha is not None:
        paper = Image.new("RGB", rgb.shape[1::-1], "white")
        paper.paste(Image.fromarray(rgb), mask=Image.fromarray(picture.alpha))
        rgb = np.asarray(paper)
    image = Image.fromarray(overlay(rgb, labels, class_rgb()))
    image.save(file, OVERLAY_FORMATS[suffix.lower()], quality=92, compress_level=1)
    return file.getvalue()
