from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats

from raolab.core import family
from raolab.core.geometry import information_projection as ip
from raolab.core.geometry.charts.simplex import Stereographic, Triangle

POINTS = np.random.default_rng(0).dirichlet([3, 3, 3], 6)


def test_the_stereographic_chart_has_an_inverse_and_the_corners_of_the_triangle():
    chart = Stereographic()
    assert chart.unproject(chart.project(POINTS)) == pytest.approx(POINTS)
    assert chart.project(np.eye(3)) == pytest.approx(Triangle().project(np.eye(3)))


@pytest.mark.parametrize("p", POINTS)
def test_the_stereographic_chart_is_conformal(p):
    steps, chart = np.array([[1, 0, -1], [0, 1, -1]]), Stereographic()
    drawn = (chart.project(p + 1e-7 * steps) - chart.project(p)) / 1e-7
    fisher, plain = steps / p @ steps.T, drawn @ drawn.T
    assert plain / plain[0, 0] == pytest.approx(fisher / fisher[0, 0], rel=1e-4)


@pytest.mark.parametrize("mean", [1.2, 1.5, 2, 2.4, 2.8])
def test_maximum_entropy_agrees_with_an_optimiser(mean):
    ends = ip.section(ip.FACES - mean)
    assert ends @ ip.FACES == pytest.approx([mean, mean])
    found = optimize.minimize_scalar(lambda t: -stats.entropy([1 - t, t] @ ends), bounds=(0, 1))
    assert ip.maximum_entropy(mean) == pytest.approx([1 - found.x, found.x] @ ends, abs=1e-4)


@pytest.mark.parametrize("p", POINTS)
def test_a_contour_has_its_level(p):
    (ring,) = ip.contours(partial(family("categorical").kl, p), p, [0.1])
    assert stats.entropy(p, ring, axis=-1) == pytest.approx(np.full(len(ring), 0.1), rel=0.04)


def test_local_minima_lie_between_the_grid_points():
    grid = np.linspace(0, 10, 201)
    assert ip.local_minima(grid, np.cos(grid)) == pytest.approx([np.pi, 3 * np.pi], abs=1e-4)
