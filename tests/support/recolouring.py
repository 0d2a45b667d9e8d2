"""What the colour benchmark and the tuning of the hue guard share."""

import numpy as np
from color_matcher import ColorMatcher
from PIL import Image, ImageOps

from raolab.core.imaging.colour import srgb_to_lab
from raolab.core.imaging.transfer.scores import SIZE


def reduced(photo):
    return np.asarray(ImageOps.fit(Image.fromarray(photo), SIZE, Image.LANCZOS))


def color_matcher(image, reference, method="mkl"):
    result = ColorMatcher().transfer(src=image / 255, ref=reference / 255, method=method)
    return (255 * result.real.clip(0, 1) + 0.5).astype(np.uint8)


def false_edges(image, result):
    """Of pixels 4 apart that differ by under 2 in Lab, the share whose (a, b) now do by over 5."""
    was, now = (lab[:, 4:] - lab[:, :-4] for lab in map(srgb_to_lab, (image, result)))
    alike = np.linalg.norm(was, axis=-1) < 2
    return (np.linalg.norm(now[alike][:, 1:], axis=-1) > 5).mean()
