import numpy as np
import pytest

from raolab.core.simulations.swelling import from_tip, sample_covariances, tip_of


@pytest.mark.parametrize("tip", [[2, 0], [1, 2], [-1.5, 0.4]])
def test_a_tip_is_the_long_half_axis(tip):
    tip = np.array(tip, float)
    matrix = from_tip(tip).reshape(2, 2)
    assert matrix @ tip == pytest.approx(tip @ tip * tip)
    assert np.linalg.det(matrix) == pytest.approx(1)
    assert tip_of(3 * matrix.ravel()) == pytest.approx(tip)


def test_sample_covariances_are_unbiased():
    assert sample_covariances(2, 400).mean(axis=0) == pytest.approx([4, 0, 0, 0.25], abs=0.05)
