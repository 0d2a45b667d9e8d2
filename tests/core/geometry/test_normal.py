import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.stats import norm

from raolab.core import distance, exp_map
from raolab.core.geometry.normal import (
    bayes_accuracy,
    bell_curve,
    kl_divergence,
    law_of_mean,
    likeliest_source,
    matched_quantiles,
    mixture_curve,
    overlap,
    point_of,
    restate,
    sample_one_source,
)


def test_point_is_the_maximum_likelihood_normal(rng):
    pixels = rng.integers(0, 256, (3, 50), dtype=np.uint8)
    assert_allclose(point_of(pixels), [stats.norm.fit(row.astype(float)) for row in pixels])


def test_equal_values_have_no_spread_at_all():
    assert_array_equal(point_of([0.1] * 7), (0.1, 0))


def test_restate_keeps_the_shape_of_the_data(rng):
    values = rng.exponential(size=40)
    restated = restate(values, np.array([-5, 0.2]))
    assert_allclose(stats.norm.fit(restated), (-5, 0.2))
    assert_allclose(stats.zscore(restated), stats.zscore(values))


def test_bad_measurements_are_named():
    with pytest.raises(ValueError, match="all equal"):
        restate([0.1] * 7, np.array([0, 1.0]))
    with pytest.raises(ValueError, match="at least one"):
        point_of([])


def test_bell_curve_is_the_normal_density(scatter):
    points = scatter(4)
    values, density = np.moveaxis(bell_curve(points), -1, 0)
    assert_allclose(density, stats.norm.pdf(values, points[:, :1], points[:, 1:]))


@pytest.mark.parametrize(("a", "b"), [((0, 1), (1, 3)), ((1, 3), (0, 1))])
def test_kl_matches_its_integral(a, b):
    x = np.linspace(-40, 40, 801)
    first, second = stats.norm.logpdf(x, *a), stats.norm.logpdf(x, *b)
    assert_allclose(kl_divergence(a, b), np.trapezoid(np.exp(first) * (first - second), x))


def test_kl_tends_to_the_squared_distance(scatter, rng):
    a = scatter(100)
    b = exp_map(a, rng.normal(0, 1e-7, (100, 2)))
    assert_allclose(kl_divergence(a, b), distance(a, b) ** 2, rtol=1e-6)
    assert_array_equal(kl_divergence(a, a), 0)


@pytest.mark.parametrize("b", [(0, 1), (1, 1), (1, 1 + 1e-14), (0, 3), (-2, 0.3), (4, 2)])
def test_accuracy_is_half_the_area_under_the_higher_bell(b):
    x = np.linspace(-30, 30, 200_001)
    expected = np.trapezoid(np.maximum(norm.pdf(x), norm.pdf(x, *b)), x) / 2
    assert bayes_accuracy((0, 1), b) == pytest.approx(expected, abs=1e-7)
    values, heights = overlap((0, 1), b).T
    assert 1 - np.trapezoid(heights, values) / 2 == pytest.approx(expected, abs=1e-3)


def test_the_likelihood_rule_reaches_the_accuracy_of_the_mean():
    sources, generator = np.array([[0, 2.0], [1, 2.0]]), np.random.default_rng(0)
    rounds = [sample_one_source(sources, 9, generator) for _ in range(2000)]
    score = np.mean([likeliest_source(sources, values) == source for source, values in rounds])
    assert score == pytest.approx(bayes_accuracy(*law_of_mean(sources, 9)), abs=0.03)


def test_a_blend_has_the_weighted_mean():
    values, heights = mixture_curve((0, 1), (4, 2), 0.25).T
    assert np.trapezoid(values * heights, values) == pytest.approx(1, abs=1e-3)


def test_matched_values_have_the_same_share_below_them():
    points = np.array([[-2, 0.7], [1.5, 1.6]])
    for point, values in zip(points, matched_quantiles(points, 5), strict=True):
        assert stats.norm.cdf(values, *point) == pytest.approx([0.1, 0.3, 0.5, 0.7, 0.9])
