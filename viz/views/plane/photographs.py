"""The photographs whose patches make a scene."""

from collections.abc import Callable

import numpy as np

from raolab.assets import ROOT
from raolab.core.arrays import Pixels

NAMES = ("planks", "sand", "lawn", "parquet", "sandstone", "ballast")
PATHS = tuple(ROOT / "textures" / f"{name}.jpg" for name in NAMES)


def decoded() -> Pixels:
    """Their brightness, of shape (pictures, height, width)."""
    from raolab.core.io.images import read_grey  # No other scene needs Pillow.

    return np.stack([read_grey(path) for path in PATHS])


#: A browser has no Pillow, so a published site puts here what was decoded when it was built.
greys: Callable[[], Pixels] = decoded
