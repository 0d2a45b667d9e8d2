import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.special import erf, gammaln, softmax

from raolab.core import RiemannianGaussian, distance
from raolab.core.arrays import BLOCK
from raolab.core.geometry.halfplane import pair
from raolab.core.populations.rules import RULES, fit_rule
from raolab.core.populations.rules.conjugate import ConjugateRule

MASSES = np.array([0.5, 0.9, 0.99])


def riemannian_score(own, points):
    fit = RiemannianGaussian.fit(own)
    g = fit.gamma
    z = 2 * np.pi * np.sqrt(np.pi / 2) * g * np.exp(g * g / 2) * erf(g / np.sqrt(2))
    return -np.log(z) - distance(points, fit.centre) ** 2 / (2 * g * g)


def nearest_score(own, points):
    return -(distance(points, RiemannianGaussian.fit(own).centre) ** 2)


def euclidean_score(own, points):
    return -((points - own.mean(axis=0)) ** 2).sum(axis=-1)


def conjugate_score(own, points):
    means, precisions = own[:, 0], own[:, 1] ** -2
    mu0 = np.average(means, weights=precisions)
    kappa = len(own) / ((means - mu0) ** 2 * precisions).sum()
    alpha, _, scale = stats.gamma.fit(precisions, floc=0)
    beta, (mu, sigma) = 1 / scale, points.T
    of_mean = np.log(kappa) / 2 - kappa * (mu - mu0) ** 2 / (2 * sigma**2)
    constant = alpha * np.log(beta) - gammaln(alpha)
    return of_mean + constant - 2 * (alpha + 1) * np.log(sigma) - beta / sigma**2


def literal(score, points, labels):
    """Scores of shape (populations, classes, bands)."""
    bands = points.swapaxes(0, 1)
    return np.transpose([[score(band[labels == k], band) for k in range(3)] for band in bands])


@pytest.mark.parametrize(
    ("name", "score"), [("riemannian", riemannian_score), ("conjugate", conjugate_score)]
)
def test_published_rules_match_their_formulas(name, score, classes):
    points, labels = classes
    rule, expected = fit_rule(name, points, labels, 0), literal(score, *classes).sum(axis=-1)
    scores = rule.scores(points)
    assert_allclose(scores - scores[:, :1], expected - expected[:, :1], rtol=1e-9, atol=1e-9)
    assert_allclose(rule.posteriors(points), softmax(expected, axis=1), atol=1e-9)
    assert_array_equal(rule.decide(points), expected.argmax(axis=1))


def test_nearest_rule_divides_squared_distances_by_one_pooled_gamma(classes):
    points, labels = classes
    rule, expected = fit_rule("nearest", points, labels), literal(nearest_score, *classes)
    g = rule.gammas[0, 0]
    f = g**2 + g**4 + g**3 * np.sqrt(2 / np.pi) * np.exp(-g * g / 2) / erf(g / np.sqrt(2))
    assert_allclose(f, -expected[np.arange(len(labels)), labels].mean())
    assert_allclose(rule.posteriors(points), softmax(expected.sum(-1) / (2 * g * g), axis=1))


def test_euclidean_rule_divides_by_a_pooled_variance_a_band(classes):
    points, labels = classes
    expected = literal(euclidean_score, *classes)
    twice_variance = -expected[np.arange(len(labels)), labels].mean(axis=0)
    scores = fit_rule("euclidean", points, labels).scores(points)
    assert_allclose(scores, (expected / twice_variance).sum(axis=-1))


def conjugate_prior(kappa, alpha):
    one = np.ones((1, 1))
    return ConjugateRule(np.array([[[3.0, 2.0]]]), one < 0, kappa * one, alpha * one)


@pytest.mark.parametrize("alpha", [0.2, 5, 9e3, 2e4])
def test_conjugate_score_is_a_density_in_hyperbolic_area(alpha):
    rule = conjugate_prior(4, alpha)
    points = np.array([(3, 2), (2.5, 2.01), (4, 1.97)])
    (mu, sigma), law = points.T, stats.normal_inverse_gamma(3, 4, alpha, rule.betas[0, 0])
    expected = law.logpdf(mu, sigma**2) + np.log(np.sqrt(8) * sigma**3)
    assert_allclose(rule.class_score(0, points[:, None]), expected, rtol=1e-9)


@pytest.mark.parametrize("spread", [1e-3, 6e-3, 0.1, 3, 8])
def test_conjugate_shape_is_the_gamma_fit(spread, rng):
    points = pair(rng.normal(size=50), rng.lognormal(0, spread, 50))
    rule = fit_rule("conjugate", points[:, None], np.zeros(50, int), 0)
    alpha, _, scale = stats.gamma.fit(points[:, 1] ** -2, floc=0)
    assert_allclose([rule.alphas[0, 0], rule.betas[0, 0]], [alpha, 1 / scale], rtol=1e-7)


@pytest.fixture
def assert_contours_hold(inside):
    def check(contours, draws):
        held = np.array([inside(rings, draws).mean() for rings in contours])
        assert (abs(held - MASSES) < 3.5 * np.sqrt(MASSES * (1 - MASSES) / len(draws))).all(), held

    return check


@pytest.mark.parametrize("name", ["riemannian", "nearest"])
def test_riemannian_contours_hold_their_mass(name, classes, rng, assert_contours_hold):
    rule = fit_rule(name, *classes)
    draws = RiemannianGaussian(rule.centres[2, 1], rule.gammas[2, 1]).rvs(10_000, rng)
    assert_contours_hold(rule.contours(2, MASSES, band=1), draws)


def test_euclidean_contours_hold_their_mass(classes, rng, assert_contours_hold):
    points, labels = classes
    rule = fit_rule("euclidean", points + np.array([0, 100]), labels)
    draws = rng.normal(rule.centres[2, 1], rule.scales[1], (10_000, 2))
    assert_contours_hold(rule.contours(2, MASSES, band=1), draws)


@pytest.mark.parametrize("alpha", [0.1, 0.5, 4, 1e6])
def test_conjugate_contours_are_level_and_hold_their_mass(alpha, rng, assert_contours_hold):
    rule = conjugate_prior(4, alpha)
    sigma = rng.gamma(alpha, 1 / rule.betas[0, 0], 10_000) ** -0.5
    contours = rule.contours(0, MASSES)
    assert_contours_hold(contours, pair(rng.normal(3, sigma / 2), sigma))
    for (ring,) in contours:
        assert np.ptp(rule.class_score(0, ring[:, None])) < 1e-8


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("shrinkage", [0, "auto"])
@pytest.mark.parametrize(
    ("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6), ([[1e-9], [1e6]], [0, 1e12])]
)
def test_a_change_of_unit_changes_no_posterior(name, shrinkage, scale, shift, classes):
    points, labels = classes
    moved = points * scale + pair(shift, 0)
    before, after = (fit_rule(name, p, labels, shrinkage) for p in (points, moved))
    assert_array_equal(after.decide(moved), before.decide(points))
    assert_allclose(after.posteriors(moved), before.posteriors(points), atol=1e-7)


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("copies", [1, 7, 49])
@pytest.mark.parametrize("shift", [0, 1e12])
def test_a_class_without_spread_borrows_one(name, copies, shift, classes):
    lone = np.tile([(30.1, 0.3), (-200.7, 3.3)], (copies, 1, 1))
    points = np.concatenate([classes[0], lone]) + pair(shift, 0)
    rule = fit_rule(name, points, np.append(classes[1], [3] * copies), 0)
    assert rule.borrowed.tolist() == [[False, False]] * 3 + [[True, True]]
    assert np.isfinite(rule.scores(points)).all()
    assert rule.decide(points[-1] + 0.05) == 3
    assert np.isfinite(rule.contours(3, MASSES)).all()


@pytest.mark.parametrize("name", RULES)
def test_every_class_may_be_one_population(name):
    points = np.array([[(0, 1.0)], [(5, 1)], [(0, 6)]])
    rule = fit_rule(name, points, np.arange(3))
    assert rule.borrowed.all()
    assert rule.decide(points + 0.1).tolist() == [0, 1, 2]


@pytest.mark.parametrize("name", RULES)
def test_a_band_that_never_changes_changes_no_posterior(name, classes):
    points, labels = classes
    padded = np.concatenate([points, np.full_like(points[:, :1], 0.7)], axis=1)
    before, after = (fit_rule(name, p, labels).posteriors(p) for p in (points, padded))
    assert_allclose(after, before, atol=1e-10)


@pytest.mark.parametrize("name", RULES)
@pytest.mark.parametrize("shape", [(), (0,), (3, BLOCK // 4)])
def test_decisions_in_blocks_are_the_best_of_the_classes_own_scores(name, shape, classes, rng):
    rule = fit_rule(name, *classes)
    points = RiemannianGaussian((0, 1), 1.0).rvs((*shape, 2), rng)
    scores = np.stack([rule.class_score(k, points) for k in range(3)], axis=-1)
    assert_allclose(rule.scores(points), scores, rtol=1e-12)
    assert_array_equal(rule.decide(points), scores.argmax(axis=-1))
