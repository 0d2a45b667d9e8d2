import numpy as np
from numpy.testing import assert_allclose
from PIL import Image

from raolab.core.io.images import read_grey


def test_colour_is_read_as_luma(tmp_path, rng):
    pixels = rng.integers(0, 256, (5, 7, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(tmp_path / "colour.png")
    assert_allclose(read_grey(tmp_path / "colour.png"), pixels @ [0.299, 0.587, 0.114], atol=0.51)
