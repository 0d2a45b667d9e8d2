import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core import RiemannianGaussian, distance, exp_map, geodesic, log_map
from raolab.core.arrays import BLOCK
from raolab.core.geometry.frechet import FrechetMean


@pytest.mark.parametrize("gamma", [1e-5, 0.3, 2, 3, 4, 8])
def test_the_gradient_vanishes_however_wide_the_cloud(gamma, rng):
    points = RiemannianGaussian((0, 1), gamma).rvs((50, 40), rng)
    centres, mean_squares = FrechetMean(points).centre_of_mass()
    assert_allclose(log_map(centres, points).mean(axis=0), 0, atol=1e-10)
    assert_allclose(mean_squares[0], (distance(centres, points) ** 2).mean(axis=0), rtol=1e-12)


def test_two_weighted_points_balance_on_their_geodesic(scatter):
    points = scatter(2, 100)
    centres, _ = FrechetMean(points, [3, 1]).centre_of_mass()
    assert distance(centres[0], geodesic(*points, 0.25)).max() < 1e-11


def test_batched_fits_equal_single_fits(classes, rng):
    points, labels = classes
    weights = rng.random(points.shape[:2])
    centres, mean_squares = FrechetMean(points, weights, labels).centre_of_mass()
    for label, band in np.ndindex(3, 2):
        own = labels == label
        centre, mean_square = FrechetMean(points[own, band], weights[own, band]).centre_of_mass()
        assert distance(centres[label, band], centre[0]) < 1e-12
        assert_allclose(mean_squares[label, band], mean_square[0], rtol=1e-12)


def test_hessian_matches_second_differences_along_geodesics(scatter):
    points, here = scatter(20), np.array([1.0, 2.0])
    xx, xy, yy = np.ravel(FrechetMean(points).derivatives(here[None]).hessian)
    for x, y in [(1, 0), (0, 1), (1, 1)]:
        trials = exp_map(here, np.outer([-1e-4, 0, 1e-4], (x, y)))
        f = (distance(trials[:, None], points) ** 2).mean(axis=1) / 2
        assert_allclose(np.diff(f, 2) / 1e-8, xx * x * x + 2 * xy * x * y + yy * y * y, rtol=1e-6)


@pytest.mark.parametrize("gamma", [0.3, 3, 4])
def test_newton_never_climbs_from_a_far_start(gamma, rng):
    cloud = FrechetMean(RiemannianGaussian((0, 1), gamma).rvs((50, 30), rng))
    slopes = list(cloud.newton(exp_map((0, 1), rng.normal(0, 6, (1, 30, 2)))))
    values = np.array([slope.mean_square for slope in slopes])
    assert (values[1:] <= values[:-1] * (1 + 1e-11)).all()
    assert distance(slopes[-1].centre, cloud.centre_of_mass()[0]).max() < 1e-10


@pytest.mark.parametrize("groups", [[0, 2, 2], [0, 1]])
def test_groups_must_cover_the_points(groups, scatter):
    with pytest.raises(ValueError, match="group"):
        FrechetMean(scatter(3), groups=np.array(groups))


@pytest.mark.parametrize("bands", [(), (3,)])
def test_groups_that_straddle_blocks_have_no_gradient_left(bands, rng):
    groups = rng.permutation(np.repeat(np.arange(5), [BLOCK + 7, 1, 40, 2 * BLOCK, 3]))
    points = RiemannianGaussian((3, 2), 0.8).rvs((len(groups), *bands), rng)
    weights = rng.random(len(groups))
    centres, mean_squares = FrechetMean(points, weights, groups).centre_of_mass()
    for group, centre in enumerate(centres):
        own = {"axis": 0, "weights": weights[groups == group]}
        vectors = log_map(centre, points[groups == group])
        assert_allclose(np.average(vectors, **own), 0, atol=1e-12)
        squares = np.average((vectors**2).sum(axis=-1), **own)
        assert_allclose(mean_squares[group], squares, rtol=1e-12, atol=1e-28)
