import numpy as np
import pytest

from raolab.core import transfer_colour
from raolab.core.imaging.transfer import MODES
from raolab.core.imaging.transfer.maps import MAX_SLOPE, slope_limited

COLOURS = np.random.default_rng(0).normal([50, 0, 0], [15, 10, 10], (2000, 3))


def test_a_gentle_map_is_left_as_it_is():
    matrix = np.array([[0.2, 0], [2, 1], [-1, 0.5]])
    calm = slope_limited(lambda lab: lab @ matrix + 5, COLOURS)
    assert np.allclose(calm(COLOURS), COLOURS @ matrix + 5, atol=1e-3)


def test_a_cliff_becomes_a_slope_and_the_rest_stays():
    def cliff(lab):
        return np.column_stack([20 * np.tanh(lab[:, 1]), lab[:, 2]])

    calm, across = slope_limited(cliff, COLOURS), np.array([[50.0, -2, 0], [50, 2, 0]])
    assert np.diff(cliff(across)[:, 0]).item() / 4 > 9
    assert np.diff(calm(across)[:, 0]).item() / 4 == pytest.approx(MAX_SLOPE, rel=0.05)
    assert calm(10 * across - [450, 0, 0])[:, 0] == pytest.approx([-20, 20], abs=0.1)
    assert calm(COLOURS).mean(axis=0) == pytest.approx(cliff(COLOURS).mean(axis=0), abs=1)


def test_a_colour_that_the_sample_missed_keeps_its_distance():
    calm = slope_limited(lambda lab: lab[:, 1:] + 5, COLOURS)
    assert calm(np.array([[50.0, 90, -80]]))[0] == pytest.approx([95, -75], abs=1e-3)


@pytest.mark.parametrize("mode", MODES)
def test_a_grey_reference_gives_a_grey_picture(mode):
    generator = np.random.default_rng(1)
    image, grey = (
        generator.integers(0, 256, (40, 50, 3), np.uint8),
        generator.integers(60, 200, (40, 50), np.uint8),
    )
    assert np.ptp(transfer_colour(image, grey, mode=mode), axis=-1).max() <= 1
