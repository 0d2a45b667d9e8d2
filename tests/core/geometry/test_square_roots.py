import numpy as np
import pytest
from scipy import stats

from raolab.core import family
from raolab.core.geometry import square_roots

POINTS = np.random.default_rng(0).dirichlet([0.5] * 3, 200)


@pytest.mark.parametrize("inflation", [0, 0.4, 1])
@pytest.mark.parametrize("turn", [-30, 0, 30])
def test_a_place_on_the_surface_gives_back_its_point(inflation, turn):
    chart = square_roots.InflatedTriangle(turn=(turn, 0), inflation=inflation)
    assert chart.unproject(chart.project(POINTS)) == pytest.approx(POINTS, abs=1e-9)
    assert chart.unproject(np.array([1e6, -50.0])).sum() == pytest.approx(1)


def test_the_circles_have_one_size_and_stay_inside():
    circles = square_roots.circles_of_equal_size(0.12, 9)
    assert circles.min() > 0
    across = family("categorical").distance(circles[:, :12], circles[:, 12:24])
    assert across == pytest.approx(np.full_like(across, 0.24))


def test_more_merging_never_lengthens_a_distance():
    merged = square_roots.merged(POINTS[:, None], np.linspace(0, 1, 21))
    assert (np.diff(family("categorical").distance(merged[:100], merged[100:])) < 1e-12).all()


@pytest.mark.parametrize(("jeffreys", "weight"), [(False, 1), (True, 0.5)])
def test_the_lattices_follow_dirichlet_laws(jeffreys, weight):
    for shares in square_roots.spread_by_prior(1000, jeffreys).T:
        assert stats.kstest(shares, stats.beta(weight, 2 * weight).cdf).statistic < 0.015
