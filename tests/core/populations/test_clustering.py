import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize
from scipy.special import expit

from raolab.core import RiemannianGaussian, exp_map
from raolab.core.populations.clustering import cluster

CENTRES = np.array([(0, 1), (8, 1), (4, 9), (0, 0.05), (-30, 3)])


@pytest.fixture
def lumps(rng):
    """Makes lumps of the given sizes, in one band: points and labels."""

    def make(*counts):
        labels = rng.permutation(np.repeat(np.arange(len(counts)), counts))
        vectors = rng.normal(size=(len(labels), 2)) * (0.2 - 0.03 * labels[:, None])
        return exp_map(CENTRES[labels], vectors)[:, None], labels

    return make


def test_twenty_random_starts_give_one_partition(lumps):
    points, labels = lumps(150, 80, 40, 20, 10)
    for seed in range(20):
        assert_array_equal(cluster(points, random_state=seed).labels, labels)


@pytest.mark.parametrize("counts", [(300,), (30,), (6, 5, 4), (200, 1), (12_000, 8000, 10)])
def test_the_number_of_lumps_is_found(counts, lumps):
    points, labels = lumps(*counts)
    found = cluster(points)
    assert_array_equal(found.labels, labels)
    assert list(found.bic) == list(range(1, min(len(points) // 4, 8) + 1))
    assert_allclose(found.weights, np.array(counts) / len(points), atol=1e-4)


def test_overlapping_clusters_reach_the_optimisers_likelihood(rng):
    laws = RiemannianGaussian((0, 1), 0.3), RiemannianGaussian((1.5, 1.5), 0.7)
    points = np.concatenate([laws[0].rvs(300, rng), laws[1].rvs(200, rng)])

    def joint(free):
        pairs = zip(expit([free[0], -free[0]]), free[1:].reshape(2, 3), strict=True)
        return np.transpose(
            [
                weight * np.exp(RiemannianGaussian((mu, np.exp(s)), np.exp(g)).logpdf(points))
                for weight, (mu, s, g) in pairs
            ]
        )

    start = [0, 0, 0, -1, 1.5, 0.4, -0.3]
    best = optimize.minimize(lambda free: -np.log(joint(free).sum(axis=1)).sum(), start)
    found = cluster(points[:, None], 2)
    assert found.bic == {2: pytest.approx(2 * best.fun + 7 * np.log(500), abs=0.02)}
    assert_allclose(found.rule.gammas[:, 0], np.exp(best.x[[3, 6]]), rtol=0.005)
    expected = joint(best.x)
    assert_allclose(found.posteriors, expected / expected.sum(axis=1, keepdims=True), atol=0.01)


def test_units_row_order_and_a_constant_band_change_nothing(lumps):
    points, _ = lumps(40, 40, 20)
    found = cluster(points)
    for same in (
        points * 1e-9,
        points * 1e6,
        points + np.array([1e6, 0]),
        np.insert(points, 1, 7, 1),
    ):
        assert_allclose(cluster(same).posteriors, found.posteriors, atol=1e-7)
    assert_array_equal(cluster(points[::-1]).labels[::-1], found.labels)


def test_a_narrow_band_is_heard_beside_wide_noise(rng):
    labels = np.repeat([0, 1], [120, 80])
    vectors = rng.normal(size=(200, 3, 2)) * [[0.8], [0.8], [0.002]]
    vectors[:, 2, 0] += 0.03 * labels
    assert_array_equal(cluster(exp_map((0, 1), vectors)).labels, labels)


@pytest.mark.parametrize("counts", [(1,), (2,), (50,), (50, 9, 4)])
def test_identical_populations_are_one_cluster(counts):
    labels = np.repeat(np.arange(len(counts)), counts)
    found = cluster(CENTRES[labels, None])
    assert_array_equal(found.labels, labels)
    assert np.isfinite([*found.bic.values(), *found.posteriors.flat]).all()


@pytest.mark.parametrize(
    ("points", "count", "message"),
    [
        (CENTRES, None, "populations, bands, 2"),
        (np.empty((0, 1, 2)), None, "populations, bands, 2"),
        (-CENTRES[:, None], None, "above 0"),
        (CENTRES[:, None], 0, "whole and above 0"),
        (CENTRES[:, None], 2.5, "whole and above 0"),
        (CENTRES[:, None], 6, "too few different populations"),
        (CENTRES[[0, 0, 1, 1], None], 3, "too few different populations"),
    ],
)
def test_bad_requests_are_named(points, count, message):
    with pytest.raises(ValueError, match=message):
        cluster(points, count)
