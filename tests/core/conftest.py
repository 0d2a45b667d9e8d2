import json
from pathlib import Path

import numpy as np
import pytest

from raolab.core import RiemannianGaussian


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


@pytest.fixture(scope="session")
def oracle():
    return json.loads(Path(__file__).with_name("half-plane-values.json").read_text("utf-8"))


@pytest.fixture
def scatter(rng):
    """Makes points of any leading shape, mostly a few units of d apart."""
    return lambda *shape: np.stack([rng.normal(0, 3, shape), rng.lognormal(0, 1, shape)], axis=-1)


@pytest.fixture
def classes(rng):
    """Three overlapping classes of unequal size in two bands, shuffled: points and labels."""
    laws = [
        (40, [((0, 1), 0.3), ((50, 10), 0.5)]),
        (25, [((1, 1.5), 0.8), ((55, 12), 0.2)]),
        (12, [((-1, 0.7), 0.5), ((45, 20), 0.4)]),
    ]
    points = np.concatenate(
        [
            np.stack([RiemannianGaussian(*band).rvs(count, rng) for band in bands], axis=1)
            for count, bands in laws
        ]
    )
    labels = np.repeat([0, 1, 2], [count for count, _ in laws])
    order = rng.permutation(len(labels))
    return points[order], labels[order]
