import numpy as np
import pytest

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES
from raolab.core.imaging.transfer.hue import MOST_SLOPE, calmed

COLOURS = np.random.default_rng(0).normal([50, 0, 0], [15, 10, 10], (2000, 3))


def test_an_affine_map_is_left_as_it_is():
    matrix = np.array([[1, 0.2, 0], [0, 3, 1], [0, -1, 6]])
    assert np.allclose(calmed(lambda lab: lab @ matrix + 5, COLOURS)(COLOURS), COLOURS @ matrix + 5)


def test_a_cliff_becomes_a_slope_and_the_mean_colour_stays():
    def cliff(lab):
        return np.column_stack([lab[:, 0], 60 * np.tanh(lab[:, 1] / 4), lab[:, 2]])

    calm, across = calmed(cliff, COLOURS), np.array([[50.0, -2, 0], [50, 2, 0]])
    straight = np.polyfit(COLOURS[:, 1], cliff(COLOURS)[:, 1], 1)[0]
    assert np.diff(cliff(across)[:, 1]).item() / 4 > 13
    assert np.diff(calm(across)[:, 1]).item() / 4 == pytest.approx(straight + MOST_SLOPE, abs=0.2)
    assert calm(COLOURS).mean(axis=0) == pytest.approx(cliff(COLOURS).mean(axis=0))


@pytest.mark.parametrize("mode", MODES)
def test_a_grey_reference_gives_a_grey_picture(mode):
    generator = np.random.default_rng(1)
    image, grey = (
        generator.integers(0, 256, (40, 50, 3), np.uint8),
        generator.integers(60, 200, (40, 50), np.uint8),
    )
    assert np.ptp(transfer_colour(image, grey, mode=mode), axis=-1).max() <= 1
