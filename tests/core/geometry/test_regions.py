import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.special import softmax

from raolab.core.geometry.regions import (
    ContourGrid,
    disagreement,
    posterior_regions,
    stacked_regions,
)

GRID = ContourGrid(np.linspace(-3, 3, 61), np.geomspace(1, 5, 51))
CENTRES = np.array([(-1, 2), (1, 2.5), (0, 4), (-1.5, 2.2)])
# The last class is an island, so its neighbour has a hole.
WIDTHS = np.array([1, 1.2, 0.8, 0.2])


def scores(places, widths=WIDTHS):
    squares = ((places[..., None, :] - CENTRES) ** 2).sum(axis=-1)
    return -squares / (2 * widths**2) - 2 * np.log(widths)


@pytest.fixture
def places(rng):
    return rng.uniform((-3, 1), (3, 5), (4000, 2))


def test_rings_close_along_the_edge_of_the_grid(inside, places):
    x = GRID.places[..., 0]
    (ring,) = GRID.rings_above(x, 0.55)
    assert_array_equal(ring[0], ring[-1])
    assert_array_equal(inside([ring], places), places[:, 0] > 0.55)
    assert GRID.rings_above(x, 3) == []


def test_painting_stacked_regions_in_order_gives_the_winner(inside, places):
    painted = np.full(len(places), -1)
    for label, rings in enumerate(stacked_regions(GRID, scores(GRID.places))):
        painted[inside(rings, places)] = label
    assert set(painted) == {0, 1, 2, 3}
    assert (painted != scores(places).argmax(axis=1)).mean() < 0.002


@pytest.mark.parametrize("sharpness", [1, 1e5])
def test_posterior_regions_follow_the_posterior(sharpness, inside, places):
    levels = np.array([0.3, 0.5, 0.9])
    regions = posterior_regions(GRID, sharpness * scores(GRID.places), levels)
    posteriors = softmax(sharpness * scores(places), axis=1)
    for label, level in np.ndindex(4, 3):
        wrong = inside(regions[label][level], places) != (posteriors[:, label] > levels[level])
        assert wrong.mean() < 0.002


@pytest.mark.parametrize("scale", [1, 1e-9, 1e9])
def test_disagreement_is_where_the_winners_differ(scale, inside, places):
    equal = np.ones(4)
    rings = disagreement(GRID, scores(GRID.places), scale * scores(GRID.places, equal))
    differs = scores(places).argmax(axis=1) != scores(places, equal).argmax(axis=1)
    assert differs.mean() > 0.1
    assert (inside(rings, places) != differs).mean() < 0.01


def test_a_rule_agrees_with_itself():
    assert disagreement(GRID, scores(GRID.places), 3 * scores(GRID.places)) == []


def test_rules_may_disagree_everywhere(inside, places):
    flat = np.broadcast_to([0, 1e9], (51, 61, 2))
    assert inside(disagreement(GRID, flat, -flat), places).all()


def test_one_class_owns_everything(inside, places):
    only = scores(GRID.places)[..., :1]
    assert inside(stacked_regions(GRID, only)[0], places).all()
    assert inside(posterior_regions(GRID, only, np.array([0.99]))[0][0], places).all()
    assert disagreement(GRID, only, -only) == []
