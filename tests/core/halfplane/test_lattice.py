import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core import distance
from raolab.core.halfplane import lattice

ANCHOR = np.array([1.0, 2.0])


def gaps(centres):
    """Each centre's distance to its nearest neighbour."""
    return np.sort(distance(centres[:, None], centres), axis=1)[:, 1]


@pytest.mark.parametrize("radius", [0.15, 0.4, 1])
def test_rows_touch_without_overlap_and_cover_the_box(radius, rng):
    centres = lattice.rows(radius, (-10, 12), (0.5, 9), ANCHOR)
    assert_allclose(gaps(centres), 2 * radius)
    assert distance(centres, ANCHOR).min() == 0
    places = rng.uniform((-10, 0.5), (12, 9), (300, 1, 2))
    assert distance(places, centres).min(axis=1).max() < 2 * radius


@pytest.mark.parametrize("radius", [0.15, 0.4, 1])
def test_rings_do_not_overlap_and_stop_at_their_reach(radius):
    centres = lattice.rings(radius, 2.5, ANCHOR)
    assert 2 * radius - 1e-12 < gaps(centres).min() <= gaps(centres).max() < 2.5 * radius
    assert 2.5 - 2 * radius <= distance(centres, ANCHOR).max() <= 2.5
