"""The anisotropic, mixture and joint rules, against quadrature, an optimiser and plain recipes."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, optimize, stats
from sklearn.covariance import ledoit_wolf

from raolab.core import RiemannianGaussian, exp_map, log_map
from raolab.core.geometry import anisotropic, radial
from raolab.core.geometry.halfplane import fast_log_map, pair
from raolab.core.populations.rules import RULES, fit_rule

WIDER = ["anisotropic", "mixture", "joint"]
MASSES = np.array([0.1, 0.5, 0.9, 0.99])


def one_class(name, points, shrinkage=0):
    return fit_rule(name, points[:, None], np.zeros(len(points), int), shrinkage)


def two_lumps(rng, spread):
    vectors = rng.normal(size=(300, 2)) * [0.5, 0.25]
    vectors[:100] = 0.5 * vectors[:100] + [1.5, 1]
    return exp_map((3, 2), spread * vectors)


def test_the_quick_log_map_is_the_log_map(scatter):
    centres = scatter(300)
    for points in (scatter(300), centres * (1 + 1e-9), centres * 1e30, centres):
        x, y, r, thinning = fast_log_map(centres, points)
        assert_allclose(pair(x, y), log_map(centres, points), rtol=1e-9, atol=1e-14)
        assert_allclose([np.hypot(x, y), thinning * np.sinh(r)], [r, r], atol=1e-14)


def integral(variances, moment=lambda x, y: 1):
    """Of a moment under exp(−½·vᵀΓ⁻¹v), where dA = (sinh r)/r · dv."""
    a, b = np.sqrt(variances)
    x = np.linspace(-1, 1, 200)[:, None] * a * (a + 9)
    y = np.linspace(-1, 1, 200) * b * (b + 9)
    r = np.hypot(x, y)
    height = np.exp(-((x / a) ** 2 + (y / b) ** 2) / 2) * np.sinh(r) / r * moment(x, y)
    return integrate.trapezoid(integrate.trapezoid(height, y), x[:, 0])


@pytest.mark.parametrize("variances", [(1e-12, 1e-6), (1e-7, 2), (0.3, 0.5), (8, 9), (30, 150)])
def test_anisotropic_normaliser_and_fit_match_quadrature(variances):
    variances, total = np.array(variances, float), integral(variances)
    assert_allclose(anisotropic.log_normaliser(variances), np.log(total), atol=1e-7)
    moments = [integral(variances, lambda x, y: x * x), integral(variances, lambda x, y: y * y)]
    fitted = anisotropic.variances_from_mean_squares(np.array(moments) / total)
    assert_allclose(fitted, variances, rtol=1e-6)


def test_a_round_dispersion_gives_g_back():
    gammas = np.geomspace(1e-6, 20, 40)
    halves = radial.mean_square_distance(gammas) / 2
    variances = anisotropic.variances_from_mean_squares(pair(halves, halves))
    assert_allclose(variances, pair(gammas**2, gammas**2), rtol=1e-8)
    assert_allclose(anisotropic.log_normaliser(variances), radial.log_normaliser(gammas))


def test_anisotropic_fit_is_what_an_optimiser_finds(rng):
    points = two_lumps(rng, 1.5)
    rule, vectors = (
        one_class("anisotropic", points),
        log_map(RiemannianGaussian.fit(points).centre, points),
    )

    def dispersion(free):
        factor = np.array([[np.exp(free[0]), 0], [free[1], np.exp(free[2])]])
        return factor @ factor.T

    def loss(free):
        squares = (vectors @ np.linalg.inv(dispersion(free)) * vectors).sum(axis=1)
        return squares.mean() / 2 + np.log(integral(np.linalg.eigvalsh(dispersion(free))))

    best = optimize.minimize(loss, np.zeros(3), tol=1e-8)
    assert_allclose(rule.dispersions[0, 0], dispersion(best.x), rtol=1e-5)
    assert_allclose(rule.class_score(0, points[:, None]).mean(), -best.fun)


def test_a_class_of_eight_is_a_quarter_pooled(rng):
    points = exp_map(
        (0, 1), rng.normal(0, 1e-3, (16, 1, 2)) * np.repeat([[[1, 3]], [[5, 1]]], 8, 0)
    )
    own, auto, counted = (
        fit_rule("anisotropic", points, np.arange(16) // 8, s).dispersions for s in (0, "auto", 8)
    )
    assert_allclose((auto - own) / (own.mean(axis=0) - own), 0.25, atol=0.005)
    assert_allclose((counted - own) / (own.mean(axis=0) - own), 0.5, atol=1e-3)


def literal_joint(points, labels):
    """For each class, its centres and its scatter."""

    def pooled(parts):
        vectors = np.concatenate(parts)
        sds = np.sqrt((vectors**2).mean(axis=0))
        return ledoit_wolf(vectors / sds, assume_centered=True)[0] * np.outer(sds, sds)

    owns = [points[labels == k] for k in range(labels.max() + 1)]
    centres = [[RiemannianGaussian.fit(band).centre for band in own.swapaxes(0, 1)] for own in owns]
    parts = [log_map(c, own).reshape(len(own), -1) for c, own in zip(centres, owns, strict=True)]
    first = pooled(parts)
    scales = [np.mean([v @ np.linalg.solve(first, v) / len(v) for v in part]) for part in parts]
    second = pooled([part / np.sqrt(scale) for part, scale in zip(parts, scales, strict=True)])
    for centre, part, scale in zip(centres, parts, scales, strict=True):
        yield np.array(centre), 0.25 * part.T @ part / len(part) + 0.75 * scale * second


def student_density(points, centres, scatter):
    vectors = log_map(centres, points)
    r = np.linalg.norm(vectors, axis=-1)
    flat = stats.multivariate_t(shape=scatter, df=4).logpdf(vectors.reshape(len(points), -1))
    return flat + np.log(r / np.sinh(r)).sum(axis=1)


@pytest.mark.parametrize(("count", "bands"), [(90, 1), (60, 3), (12, 20)])
def test_joint_rule_follows_its_recipe(count, bands, rng, scatter):
    labels = rng.permutation(np.arange(count) % 3)
    vectors = rng.normal(0, 0.2, (count, bands, 2)) + rng.normal(0, 0.2, (count, 1, 1))
    points = exp_map(scatter(3, bands)[labels], vectors * (1 + labels[:, None, None]))
    rule = fit_rule("joint", points, labels, 0)
    for label, (centres, matrix) in enumerate(literal_joint(points, labels)):
        assert_allclose(rule.scores(points)[:, label], student_density(points, centres, matrix))
        marginal = student_density(points[:, -1:], centres[-1:], matrix[-2:, -2:])
        assert_allclose(rule.band(bands - 1).scores(points[:, -1:])[:, label], marginal)


@pytest.mark.parametrize("name", WIDER)
@pytest.mark.parametrize("spread", [1e-4, 0.3, 1.2])
def test_scores_are_densities_and_contours_are_their_levels(name, spread, rng, inside):
    rule = one_class(name, two_lumps(rng, spread))
    # Polar coordinates about the centre, where dA = sinh r dr dφ.
    radii = spread * np.geomspace(1e-2, 80, 700)[:, None]
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False) + rng.random((700, 1))
    places = exp_map(rule.centres[0, 0], pair(radii * np.cos(angles), radii * np.sin(angles)))
    scores = rule.class_score(0, places[..., None, :])
    masses = np.exp(scores) * np.sinh(radii) * radii * np.log(radii[1] / radii[0]) * np.pi / 100
    assert_allclose(masses.sum(), 1, atol=5e-4)

    for mass, rings in zip(MASSES, rule.contours(0, MASSES), strict=True):
        heights = rule.class_score(0, np.concatenate(rings)[:, None])
        assert np.ptp(heights) < (0.1 if name == "mixture" else 1e-6)
        assert_allclose(
            masses[scores > np.median(heights)].sum(), mass, atol=min(0.05 * (1 - mass), 0.005)
        )
        assert_allclose(
            masses[::3, ::3][inside(rings, places[::3, ::3])].sum() * 9, mass, atol=0.02
        )


def test_mixture_finds_each_class_its_lumps(rng):
    laws = [((0, 1), 0.2, 150), ((6, 1), 0.3, 50), ((3, 1), 0.3, 100)]
    points = np.concatenate([RiemannianGaussian(c, g).rvs(n, rng) for c, g, n in laws])[:, None]
    rule = fit_rule("mixture", points, np.repeat([0, 1], [200, 100]))
    assert rule.owners.tolist() == [0, 0, 1]
    assert_allclose(sorted(rule.weights), [0.25, 0.75, 1], atol=1e-3)
    assert rule.decide(np.array([[(0, 1)], [(3, 1)], [(6, 1)]])).tolist() == [0, 1, 0]
    assert len(rule.contours(0, MASSES)[2]) == 2


@pytest.mark.parametrize("shrinkage", [0, "auto", 5])
def test_a_mixture_of_single_lumps_is_the_riemannian_rule(shrinkage, classes):
    plain, mixed = (fit_rule(name, *classes, shrinkage) for name in ("riemannian", "mixture"))
    assert_allclose(mixed.scores(classes[0]), plain.scores(classes[0]))


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6)])
def test_a_change_of_unit_changes_no_mixture(scale, shift, rng):
    points = two_lumps(rng, 1)
    moved = points * scale + (shift, 0)
    before, after = one_class("mixture", points), one_class("mixture", moved)
    assert len(before.weights) > 1
    assert_allclose(after.scores(moved[:, None]), before.scores(points[:, None]), atol=1e-6)


AWKWARD = {
    "two": [(0, 1), (1, 2)],
    "one mean": [(0, 1 + k / 7) for k in range(40)],
    "one sd": [(k / 1e5, 1) for k in range(40)],
    "two values": [(0, 1), (1, 2)] * 40,
    "half alike": [(0, 1)] * 40 + [(k / 9, 1 + k % 3) for k in range(40)],
    "vast": [(k * 1e9, 10.0 ** (k - 9)) for k in range(19)],
}


@pytest.mark.parametrize("name", WIDER)
@pytest.mark.parametrize("shrinkage", [0, "auto"])
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("others", [0, 1, 20])
def test_awkward_classes_give_finite_scores_and_rings(name, shrinkage, case, others, scatter):
    own = np.array(AWKWARD[case], float)
    points = np.concatenate([own, scatter(others)])[:, None].repeat(2, axis=1)
    rule = fit_rule(name, points, np.repeat([0, 1], [len(own), others]), shrinkage)
    far = np.array([(1e300, 1e-300), (0, 1e300), (-1e300, 1e300)])[:, None].repeat(2, axis=1)
    assert np.isfinite(rule.scores(np.concatenate([points, far]))).all()
    assert (rule.decide(points[: len(own)]) == 0).mean() > 0.7
    for rings in rule.contours(0, MASSES, band=1):
        assert np.isfinite(np.concatenate(rings)).all()


@pytest.mark.parametrize("name", WIDER)
def test_means_that_are_all_zero_leave_the_sds_to_decide(name, rng):
    labels = np.arange(60) % 2
    points = pair(rng.normal(0, 1e-17, (60, 3)), rng.lognormal(labels[:, None], 0.1, (60, 3)))
    assert_array_equal(fit_rule(name, points[:15], labels[:15]).decide(points), labels)


@pytest.mark.parametrize("name", RULES)
def test_a_band_alone_keeps_its_parameters_and_contours(name, classes):
    rule = fit_rule(name, *classes)
    alone = rule.band(1)
    assert alone.centres.shape == (3, 1, 2)
    assert alone.parameters(2, 0) == rule.parameters(2, 1) != rule.parameters(2, 0)
    assert_allclose(alone.contours(2, MASSES), rule.contours(2, MASSES, band=1))
    if name not in ("joint", "mixture"):
        apart = sum(rule.band(b).scores(classes[0][:, [b]]) for b in range(2))
        assert_allclose(apart, rule.scores(classes[0]))
