import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats

from raolab.core.geometry.gaussian import log_density
from raolab.core.geometry.halfplane import distance, log_map, pair
from raolab.core.geometry.normal import point_of
from raolab.core.populations.diagnostics import uncertainty_radius
from raolab.core.populations.marginal import marginal
from raolab.core.populations.rules import fit_rule
from support.simulated import draw

CENTRE = np.array([3.0, 2.0])


@pytest.mark.parametrize("n", [2, 3.7, 5, 20, 100])
@pytest.mark.parametrize("gamma", [0.1, 0.4, 1.2])
@pytest.mark.parametrize("point", [(3.5, 1.6), (0, 3), (4, 0.5)])
def test_the_marginal_is_the_integral_over_a_grid(n, gamma, point):
    mean, sd = point
    shift, log_sigma = np.linspace(-7, 7, 281), np.linspace(-3, 6, 181)
    sigma = np.exp(log_sigma)[:, None]
    true = pair(mean + shift * sigma, sigma)
    of_mean = stats.norm.pdf(mean, true[..., 0], sigma / np.sqrt(n))
    of_sd = stats.chi.pdf(sd, n - 1, scale=sigma / np.sqrt(n))
    mass = of_mean * of_sd * sd**2 * np.exp(log_density(true, CENTRE, gamma)) * 0.05**2
    found = marginal(np.array(point), np.array(n), CENTRE, gamma)
    assert_allclose(found.log_density, np.log(mass.sum()), atol=0.02)
    mass /= mass.sum()
    assert_allclose(found.mean_log_map, np.tensordot(mass, log_map(CENTRE, true)), atol=0.02)
    assert_allclose(found.mean_square, (mass * distance(CENTRE, true) ** 2).sum(), rtol=0.03)


def test_a_large_population_is_its_point(scatter):
    points = scatter(50)
    found = marginal(points, np.array(1e8), CENTRE, 0.5).log_density
    assert_allclose(found, log_density(points, CENTRE, 0.5), atol=1e-4)


@pytest.mark.parametrize("n", [2, 5, 1e3, 1e9])
@pytest.mark.parametrize("gamma", [1e-7, 0.3, 5])
def test_density_stays_finite_and_falls_far_from_the_centre(n, gamma):
    far = 10.0 ** np.array([3, 6, 12, 30])
    for points in (pair(far, 2), pair(3, far), pair(3, 1 / far), pair(far, 1 / far)):
        found = marginal(points, np.array(n), CENTRE, gamma).log_density
        assert np.isfinite(found).all()
        assert (np.diff(found) < 0).all()


def test_gamma_is_found_from_raw_rows_where_laplace_is_far_out(rng):
    true, labels, _ = draw(rng, [0.2], 2000)
    points = point_of(rng.normal(true[..., :1], true[..., 1:], (2000, 1, 5)))
    exact = fit_rule("riemannian", points, labels, sizes=np.full((2000, 1), 5.0))
    laplace = fit_rule("riemannian", points, labels)
    assert exact.exact and not laplace.exact
    assert_allclose(exact.parameters(0, 0)["gamma"], 0.2, atol=0.03)
    assert_allclose(exact.centres[0, 0], (0, 1), atol=0.04)
    assert_allclose(laplace.gammas, 0.44, atol=0.02)


@pytest.mark.parametrize("gamma", [0.3, 1.5])
def test_without_shrinkage_the_fit_is_the_maximum(gamma, rng):
    points, labels, sizes = draw(rng, [gamma], 40, n=[3, 6, 30])
    rule = fit_rule("riemannian", points, labels, 0, sizes)

    def loss(p):
        return -marginal(points, sizes, pair(p[0], np.exp(p[1])), np.exp(p[2])).log_density.sum()

    best = optimize.minimize(loss, [0, 0, 0], method="Powell")
    (mu, sigma), fitted = rule.centres[0, 0], rule.gammas[0, 0]
    assert_allclose(loss([mu, np.log(sigma), np.log(fitted)]), best.fun, atol=0.01)


@pytest.mark.parametrize("classes", [1, 3])
@pytest.mark.parametrize("shrinkage", ["auto", 3])
def test_gamma_does_not_collapse_with_few_small_populations(classes, shrinkage, rng):
    points, labels, sizes = draw(rng, [0.2] * classes, 12, bands=100, n=5)
    assert (fit_rule("riemannian", points, labels, 0, sizes).gammas < 0.05).mean() > 0.15
    gammas = fit_rule("riemannian", points, labels, shrinkage, sizes).gammas
    assert gammas.min() > 0.07
    assert 0.17 < np.median(gammas) < 0.3


def test_only_bands_of_small_populations_are_fitted_exactly(classes):
    points, labels = classes
    sizes = np.tile([4, 1e6], (len(points), 1))
    rule, plain = (fit_rule("riemannian", points, labels, sizes=n) for n in (sizes, None))
    assert rule.band(0).exact and not rule.band(1).exact
    assert_array_equal(rule.gammas[:, 1], plain.gammas[:, 1])
    by_band = [rule.band(b).scores(points[:, [b]], sizes[:, [b]]) for b in range(2)]
    assert_allclose(rule.scores(points, sizes), sum(by_band))
    assert_allclose(rule.scores(points[0], sizes[0]), rule.scores(points, sizes)[0])


def test_the_nearest_rule_ignores_sizes(classes):
    rule = fit_rule("nearest", *classes)
    assert_array_equal(rule.scores(classes[0], np.array(3.0)), rule.scores(classes[0]))


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6)])
def test_a_change_of_unit_changes_nothing(scale, shift, rng):
    points, labels, sizes = draw(rng, [0.2, 0.5], 15, bands=2, n=[1.2, 5, 40])
    before, after = (
        fit_rule("riemannian", p, labels, sizes=sizes).posteriors(p, sizes)
        for p in (points, points * scale + pair(shift, 0))
    )
    assert_allclose(after, before, atol=1e-6)


@pytest.mark.parametrize("shrinkage", [0, 2, "auto"])
@pytest.mark.parametrize("copies", [1, 6])
def test_a_class_without_spread_borrows_an_exact_one(shrinkage, copies, rng):
    points, labels, _ = draw(rng, [0.3], 200, n=5)
    points, labels = np.append(points, [[(9, 1)]] * copies, 0), np.append(labels, [1] * copies)
    rule = fit_rule("riemannian", points, labels, shrinkage, np.array(5.0))
    assert rule.borrowed.ravel().tolist() == [False, True]
    assert_allclose(rule.gammas[1], rule.gammas[0])


@pytest.mark.parametrize("sizes", [0, np.nan, [5, 5, 5]])
def test_bad_sizes_are_named(sizes, classes):
    with pytest.raises(ValueError, match=r"[Ss]ize"):
        fit_rule("riemannian", *classes, sizes=np.array(sizes))


@pytest.mark.parametrize("n", [2, 3, 10, 100])
@pytest.mark.parametrize("mass", [0.05, 0.5, 0.95, 0.999])
def test_the_uncertainty_disc_covers_the_true_point(n, mass, rng):
    away = distance(point_of(rng.normal(*CENTRE, (20_000, n))), CENTRE)
    covered = (away <= uncertainty_radius(n, mass)).mean()
    assert abs(covered - mass) < 4 * np.sqrt(mass * (1 - mass) / 20_000)


def test_the_uncertainty_disc_of_a_huge_population_is_rayleigh():
    assert_allclose(uncertainty_radius(1e7), np.sqrt(-np.log(0.05) / 1e7), rtol=1e-4)
