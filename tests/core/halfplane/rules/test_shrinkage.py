import numpy as np
from numpy.testing import assert_allclose

from raolab.core.halfplane.rules.shrinkage import shrink


def test_imaginary_populations_bring_the_pooled_spread():
    dispersions, counts = np.array([[1.0], [5.0], [0.0]]), np.array([6, 2, 1])
    for extra, expected in [(0, [1, 5, 2]), (2, [1.25, 3.5, 2]), (1e12, [2, 2, 2])]:
        shrunk, borrowed = shrink(dispersions, counts, extra)
        assert_allclose(shrunk[:, 0], expected)
        assert borrowed[:, 0].tolist() == [False, False, True]
