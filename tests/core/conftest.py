import numpy as np
import pytest


@pytest.fixture
def rng():
    return np.random.default_rng(2014)


@pytest.fixture
def inside():
    """Whether each place is within closed rings, by the even-odd rule."""

    def test(rings, places):
        x, y = places[..., :1], places[..., 1:]
        crossings = np.zeros(places.shape[:-1], int)
        for ring in rings:
            (x0, y0), (x1, y1) = ring[:-1].T, ring[1:].T
            on_left = ((x1 - x0) * (y - y0) > (y1 - y0) * (x - x0)) == (y1 > y0)
            crossings += (((y0 > y) != (y1 > y)) & on_left).sum(axis=-1)
        return crossings % 2 == 1

    return test
