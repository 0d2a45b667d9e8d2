"""What must hold in every family. A new one is tested here without being named."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, stats

from raolab.core import InputError, RiemannianGaussian, family
from raolab.core.families import classes
from raolab.core.families.kinds.exponential import ExponentialFamily
from raolab.core.geometry.manifold import norm
from raolab.core.populations.rules import RULES, fit_rule, rules_on

#: Each family at its usual size, and the two that have a size at another.
CASES = [*classes(), "categorical 5", "covariance 3"]
EXPONENTIAL = [x for x in CASES if issubclass(classes()[x.split()[0]], ExponentialFamily)]
SCIPY = {
    "normal": stats.norm,
    "laplace": stats.laplace,
    "logistic": stats.logistic,
    "cauchy": stats.cauchy,
    "gumbel": stats.gumbel_r,
    "student-t": lambda *point: stats.t(4, *point),
    "lognormal": lambda mu, sigma: stats.lognorm(sigma, scale=np.exp(mu)),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "gamma": lambda shape, mean: stats.gamma(shape, scale=mean / shape),
    "beta": stats.beta,
    "exponential": lambda mean: stats.expon(scale=mean),
    "poisson": stats.poisson,
    "binomial": lambda chance: stats.binom(10, chance),
    "categorical": lambda *shares: stats.rv_discrete(values=(range(3), shares)),
}


class Sampled:
    """A family, with seeded points of it."""

    def __init__(self, case):
        self.laws, self.rng = family(case.split()[0]), np.random.default_rng(0)
        others = {"categorical 5": np.full(5, 0.2), "covariance 3": np.eye(3).ravel()}
        self.middle = others.get(case, self.laws.example)
        self.dimension = self.laws.manifold.dimension(self.middle)

    def vectors(self, *shape, length=1.0):
        vectors = self.rng.normal(size=(*shape, self.dimension))
        return vectors / norm(vectors)[..., None] * length * self.rng.uniform(0.3, 1, (*shape, 1))

    def points(self, *shape):
        length = 0.8 if self.laws.support == "categories" else 1.5
        return self.laws.exp(self.laws.shaped(self.middle), self.vectors(*shape, length=length))


@pytest.fixture(params=CASES)
def each(request):
    return Sampled(request.param)


@pytest.fixture(params=EXPONENTIAL)
def flat(request):
    return Sampled(request.param)


def test_exp_undoes_log_and_geodesics_keep_their_speed(each):
    laws, (p, q, r) = each.laws, each.points(3, 20)
    apart, t = laws.distance(p, q), np.array([[0], [0.3], [0.8], [1]])
    assert_allclose(norm(laws.log(p, q)), apart, rtol=1e-10)
    assert_allclose(laws.distance(q, p), apart, rtol=1e-10)
    assert laws.distance(laws.exp(p, laws.log(p, q)), q).max() < 1e-8
    assert (apart <= laws.distance(p, r) + laws.distance(r, q) + 1e-12).all()
    assert laws.distance(p, p).max() < 1e-14
    between = laws.geodesic(p, q, t)
    assert_allclose(laws.distance(p, between), t * apart, atol=1e-9)
    assert_allclose(laws.distance(between, q), (1 - t) * apart, atol=1e-9)


def test_fishers_matrix_is_the_variance_of_the_score_and_gives_the_length(each):
    laws, point = each.laws, each.points()
    x = laws.rvs(point, 100_000, 0)
    for v in each.vectors(3):
        ahead, behind = laws.exp(point, [1e-5 * v, -1e-5 * v])
        scores = (laws.logpdf(ahead, x) - laws.logpdf(behind, x)) / 2e-5
        change = np.ravel(ahead - behind) / 2e-5
        information = change @ np.reshape(laws.fisher(point), (len(change), -1)) @ change
        assert information == pytest.approx(v @ v, rel=1e-6)
        assert scores.var() == pytest.approx(information, rel=0.06)
        assert abs(scores.mean()) < 0.02


@pytest.mark.parametrize("alpha", [-1, -0.4, 0, 0.7, 1])
def test_divergences_tend_to_half_the_squared_distance(each, alpha):
    laws, p = each.laws, each.points(5)
    q = laws.exp(p, each.vectors(5, length=2e-3))
    assert_allclose(laws.divergence(p, q, alpha), laws.distance(p, q) ** 2 / 2, rtol=5e-3)
    assert laws.divergence(p, p, alpha).max() < 1e-12


@pytest.mark.parametrize("name", SCIPY)
def test_densities_and_divergences_agree_with_scipy(name):
    each = Sampled(name)
    laws, (p, q) = each.laws, each.points(2)
    first, second = (SCIPY[name](*np.atleast_1d(point)) for point in (p, q))
    is_discrete = hasattr(first, "logpmf")
    of_p, of_q = (law.logpmf if is_discrete else law.logpdf for law in (first, second))
    x = np.append(first.rvs(size=20, random_state=0), [-1, 1e3])
    with np.errstate(all="ignore"):
        assert_allclose(laws.logpdf(p, x).clip(-700), of_p(x).clip(-700), rtol=1e-10)

    @np.errstate(all="ignore")
    def expected(of):
        if is_discrete:
            x = np.arange(200)
            return np.nansum(np.exp(of_p(x)) * of(x))
        cuts = sorted([0, 0.5, first.cdf(second.median()), 1])
        parts = (integrate.tanhsinh(lambda u: of(first.ppf(u)), *ends) for ends in pairwise(cuts))
        return sum(part.integral for part in parts)

    assert laws.kl(p, q) == pytest.approx(expected(lambda x: of_p(x) - of_q(x)), rel=1e-6)
    wanted = (1 - expected(lambda x: np.exp((of_q(x) - of_p(x)) / 4))) * 16 / 3
    assert laws.divergence(p, q, -0.5) == pytest.approx(wanted, rel=1e-6)


def test_a_fit_has_the_highest_likelihood_and_fits_many_at_once(each):
    laws, point = each.laws, each.points()
    samples = laws.rvs(point, (4, 300), 1)
    fits = laws.fit(samples)
    assert laws.distance(fits, point).max() < 0.3
    ragged = [samples[0], samples[1][:100], samples[2]]
    assert_allclose(laws.fit(ragged), [laws.fit(x) for x in ragged], rtol=1e-9)
    assert_allclose(laws.fit(samples[3].tolist()), fits[3], rtol=1e-9)
    sample = samples[0] - (samples[0].mean(axis=0) if laws.support == "vectors" else 0)
    best = laws.logpdf(fits[0], sample).sum()
    for other in laws.exp(fits[0], each.vectors(20, length=1e-4)):
        assert laws.logpdf(other, sample).sum() < best + 1e-11


@pytest.mark.parametrize("unit", [1e-6, 37.0])
def test_a_change_of_unit_changes_nothing(each, unit):
    laws = each.laws
    samples = np.array([laws.rvs(point, 50, 0) for point in each.points(3)])
    if laws.support in ("reals", "positive"):
        changed = unit * (samples + 100 * (laws.support == "reals"))
    elif laws.support == "vectors":
        changed = samples @ each.rng.normal(size=samples.shape[-1:] * 2)
        changed[..., 0] *= unit
    else:  # These have no unit, but their outcomes can be named the other way round.
        last = {"shares": 1, "categories": samples.max()}.get(
            laws.support, getattr(laws, "trials", 0)
        )
        changed = last - samples if last else samples
    before, after = laws.fit(samples), laws.fit(changed)
    for measure in (laws.distance, laws.kl, lambda p, q: laws.distance(laws.mean(q), q)):
        assert_allclose(measure(after[0], after), measure(before[0], before), rtol=1e-7, atol=1e-9)


def test_the_pulls_on_a_centre_of_mass_cancel(each):
    laws, points, weights = each.laws, each.points(12), each.rng.random(12)
    assert norm(weights @ laws.log(laws.mean(points, weights), points)) < 1e-8
    assert laws.distance(laws.mean(points[:1]), points[0]) < 1e-9
    both = laws.mean(np.stack([points[:6], points[6:]], axis=1))
    assert laws.distance(both[1], laws.mean(points[6:])) < 1e-9


def test_transport_keeps_angles_and_a_loop_turns_by_the_curvature(each):
    laws, (p, q), vectors = each.laws, each.points(2), each.vectors(3)
    moved = laws.transport(p, q, vectors)
    assert_allclose(moved @ moved.T, vectors @ vectors.T, atol=1e-9)
    assert_allclose(laws.transport(p, q, laws.log(p, q)), -laws.log(q, p), atol=1e-8)
    assert_allclose(laws.transport(p, p, vectors), vectors, atol=1e-9)
    if each.dimension > 1 and len(each.middle) != 9:
        q, r = laws.exp(p, 0.01 * np.eye(each.dimension)[:2])
        v = np.eye(each.dimension)[0]
        for start, end in ((p, q), (q, r), (r, p)):
            v = laws.transport(start, end, v)
        assert v[1] / 0.5e-4 == pytest.approx(laws.curvature(p), rel=0.02)


def test_the_two_potentials_are_dual_and_give_kl(flat):
    laws, (p, q) = flat.laws, flat.points(2, 6)
    theta, eta = laws.natural(q), laws.expectation(p)
    assert_allclose(laws.from_natural(theta), q, rtol=1e-9)
    assert_allclose(laws.from_expectation(eta), p, rtol=1e-9)
    bregman = laws.potential(theta) + laws.dual_potential(eta) - np.vecdot(theta, eta)
    assert_allclose(bregman, laws.kl(p, q), rtol=1e-8, atol=1e-11)
    change = 1e-6 * (theta - laws.natural(p))
    slope = (laws.potential(theta + change) - laws.potential(theta - change)) / 2
    assert_allclose(slope, np.vecdot(change, laws.expectation(q)), rtol=1e-5)


@pytest.mark.parametrize("alpha", [-1, -0.5, 0.3, 1])
def test_an_alpha_geodesic_has_no_acceleration_across_itself(flat, alpha):
    laws, (p, q) = flat.laws, flat.points(2)
    assert laws.distance(laws.geodesic(p, q, [0, 1], alpha), [p, q]).max() < 1e-8
    near = laws.geodesic(p, q, 0.4 + 1e-3 * np.arange(-1, 2), alpha)
    bends = [np.diff(of(near), 2, axis=0)[0] for of in (laws.natural, laws.expectation)]
    if abs(alpha) == 1:
        assert_allclose(bends[alpha < 0], 0, atol=1e-10)
    along = laws.log(near[1], near[2]) - laws.log(near[1], near[0])
    across = flat.vectors()
    across -= along * (across @ along) / (along @ along)
    beside = laws.exp(near[1], [1e-5 * across, -1e-5 * across])
    sides = [np.subtract(*of(beside)) / 2e-5 for of in (laws.expectation, laws.natural)]
    parts = np.vecdot(bends, sides) * [1 + alpha, 1 - alpha]
    assert abs(parts.sum()) < 1e-3 * np.abs(parts).max() + 1e-9


def test_g_is_a_density_that_its_draws_and_its_fit_agree_with(each):
    manifold, centre = each.laws.manifold, each.laws.flat(each.points())
    if not manifold.has_gaussian(centre):
        return
    law = RiemannianGaussian(centre, 0.4, manifold)
    draws = law.rvs(3000, 0)
    assert (manifold.distance(centre, draws) < law.radius(0.9)).mean() == pytest.approx(
        0.9, abs=0.02
    )
    other = RiemannianGaussian(manifold.exp(centre, each.vectors(length=0.1)), 0.33, manifold)
    assert np.exp(other.logpdf(draws) - law.logpdf(draws)).mean() == pytest.approx(1, abs=0.04)
    if len(centre) != 5:
        fitted = RiemannianGaussian.fit(draws, manifold=manifold)
        assert manifold.distance(fitted.centre, centre) < 0.04
        assert fitted.gamma == pytest.approx(0.4, rel=0.04)
        radius = manifold.contour_law(centre).radius_holding(0.9, 0.4)
        found = RiemannianGaussian.enclosing(centre, radius, 0.9, manifold)
        assert found.gamma == pytest.approx(0.4, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "centre"), [("categorical", [0.9, 0.09, 0.01]), ("poisson", [0.02])]
)
def test_near_an_edge_the_fit_of_g_is_not_the_centre_of_mass(name, centre):
    manifold = family(name).manifold
    draws = RiemannianGaussian(centre, 0.5, manifold).rvs(20_000, 0)
    assert manifold.distance(manifold.mean(draws)[0], np.array(centre)) > 0.2
    fitted = RiemannianGaussian.fit(draws, manifold=manifold)
    assert manifold.distance(fitted.centre, np.array(centre)) < 0.05


def test_every_rule_that_is_offered_tells_two_classes_apart(each):
    manifold, axis = each.laws.manifold, np.eye(each.dimension)[0]
    labels = np.arange(60) % 2
    vectors = np.outer(labels - 0.5, axis) + each.vectors(60, length=0.2)
    points = manifold.exp(each.middle, vectors)[:, None]
    offered = rules_on(manifold, points)
    assert {"nearest", "euclidean"} <= set(offered)
    assert ("conjugate" in offered) == (each.laws.name in ("normal", "lognormal"))
    for name in RULES:
        if name in offered:
            rule = fit_rule(name, points, labels, manifold=manifold)
            assert (rule.decide(points) == labels).mean() > (0.8 if name == "euclidean" else 0.99)
            assert_allclose(rule.posteriors(points).sum(axis=1), 1)
        else:
            with pytest.raises(InputError, match="rule must be one of"):
                fit_rule(name, points, labels, manifold=manifold)


@pytest.mark.parametrize("name", ["gamma", "beta"])
def test_rough_distances_change_no_decision(name):
    each = Sampled(name)
    points, others = each.points(90)[:, None], each.points(2000)[:, None]
    rule = fit_rule("riemannian", points, np.arange(90) % 3, manifold=each.laws.manifold)
    assert (rule.decide(others) == rule.scores(others).argmax(axis=1)).all()
    assert_allclose(rule.rough_scores(others), rule.scores(others), rtol=0.01)


def test_beta_rings_that_share_their_rays_lie_at_their_radii():
    manifold, radii = family("beta").manifold, np.array([0.05, 0.7, 1.0, 1.9, 2.0])
    centre = np.array([30.0, 12.0])
    rings = manifold.circle(centre, radii, 8)
    assert_allclose(manifold.distance(centre, rings), radii[:, None] + np.zeros(9), rtol=1e-9)
    assert_allclose(rings, [manifold.circle(centre, radius, 8) for radius in radii], rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "low", "high"),
    [("gamma", (1e-3, 1e-6), (1e6, 1e6)), ("beta", (0.05,) * 2, (1e3,) * 2)],
)
def test_the_whole_checked_range_holds_and_beyond_it_is_refused(name, low, high):
    laws, rng = family(name), np.random.default_rng(0)
    corners = np.array(np.meshgrid(*zip(low, high, strict=True))).reshape(2, 4).T
    p = np.vstack([corners, np.exp(rng.uniform(np.log(low), np.log(high), (6, 2)))])
    for a, b in ((p[at], q) for at in range(len(p)) for q in p[:at]):
        # Shooting is another method than the one that found the path.
        assert_allclose(laws.exp(a, laws.log(a, b)), b, rtol=1e-5)
        assert norm(laws.log(b, a)) == pytest.approx(laws.distance(a, b), abs=1e-9)
    with pytest.raises(InputError, match="checked only for"):
        laws.distance(np.array(low) / 5, high)


@pytest.mark.parametrize("name", classes())
def test_charts_lead_back_to_their_points(name):
    each = Sampled(name)
    laws, points = each.laws, each.laws.flat(each.points(10))
    for chart in laws.charts(laws.example).values():
        assert_allclose(chart.unproject(chart.project(points), points), points, rtol=1e-8)
    assert_allclose(laws.from_parameters(laws.parameters(points[0])), points[0])
    assert pickle.loads(pickle.dumps(laws)).distance(*each.points(2)) > 0


@pytest.mark.parametrize("spread", [1e-6, 0.3, 1.2])
def test_the_log_maps_of_many_covariances_are_those_of_each_alone(spread):
    laws, rng = family("covariance"), np.random.default_rng(0)
    middle, vectors = np.cov(rng.normal(size=(6, 20))), rng.normal(0, spread, (400, 21))
    points = laws.exp(middle, vectors)
    assert_allclose(laws.log(middle, points), [laws.log(middle, x) for x in points], atol=1e-10)
    assert_allclose(laws.log(middle, points), vectors, atol=1e-8)


@pytest.mark.parametrize("farthest", [0.7, 1.6, 2.4, 3.2])
def test_the_log_maps_of_many_covariances_keep_their_digits_at_every_distance(farthest):
    """The distances run past the reach of each polynomial, and the logarithms are known."""
    laws, rng = family("covariance"), np.random.default_rng(0)
    logs = np.linspace(0, farthest, 300)[:, None] * [1, -0.4, -0.3, -0.2, -0.1]
    axes = np.linalg.qr(rng.normal(size=(300, 5, 5)))[0]
    found = laws.log(np.eye(5), axes * np.exp(logs)[:, None] @ axes.mT)
    wanted = (axes * logs[:, None] @ axes.mT)[:, *np.triu_indices(5, 1)]
    assert_allclose(found[:, 4:-1], wanted, rtol=0, atol=5e-14)


def test_bad_input_is_refused_in_words(each):
    laws, point = each.laws, each.points()
    sample = np.array(laws.rvs(point, 30, 0), float)
    sample[3] = np.nan
    for act in (
        lambda: laws.distance(point, point * np.nan),
        lambda: laws.distance(point, -np.abs(point)),
        lambda: laws.fit(sample),
        lambda: laws.fit([]),
        lambda: laws.fit(["a", "b"]),
        lambda: laws.mean([point], [0]),
        lambda: laws.exp(point, np.zeros(7)),
        lambda: laws.geodesic(point, point, np.nan),
        lambda: family(laws.name, colour=1),
    ):
        with pytest.raises(InputError):
            act()
    if each.dimension > 1 and laws.support != "categories":
        with pytest.raises(InputError, match=r"equal|constant"):
            laws.fit(np.full_like(sample, 0.1))
