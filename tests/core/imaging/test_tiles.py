import numpy as np
import pytest
from numpy.testing import assert_array_equal

from raolab.core.imaging.tiles import tiles


@pytest.mark.parametrize("shape", [(9, 14), (9, 14, 3)])
def test_whole_squares_come_in_reading_order(shape, rng):
    image = rng.integers(0, 256, shape, dtype=np.uint8)
    expected = [image[top : top + 4, left : left + 4] for top in (0, 4) for left in (0, 4, 8)]
    assert_array_equal(tiles(image, 4), expected)
    assert len(tiles(image, 10)) == 0
