"""Reading pictures."""

from pathlib import Path

import numpy as np
from PIL import Image

from raolab.core.arrays import Pixels


def read_grey(path: Path) -> Pixels:
    """An 8-bit picture's brightness."""
    with Image.open(path) as image:
        return np.asarray(image.convert("L"))
