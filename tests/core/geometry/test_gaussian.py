import copy
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from scipy.special import erf

from raolab.core import RiemannianGaussian, distance, log_map
from raolab.core.geometry.halfplane import pair


def test_fits_match_the_oracle(oracle):
    for case in oracle["fit"]:
        fit = RiemannianGaussian.fit(case["points"])
        assert_allclose([*fit.centre, fit.gamma], [*case["centre"], case["gamma"]], rtol=1e-9)


@pytest.mark.parametrize("gamma", [0.1, 0.6, 1.2])
def test_density_integrates_to_one(gamma):
    # With σ = 2eᵗ and μ = 3 + √2·σ·sinh s, the area dμ dσ/(√2·σ²) is cosh s ds dt.
    axis, step = np.linspace(-12 * gamma, 12 * gamma, 301, retstep=True)
    s, t = np.meshgrid(axis, axis)
    points = pair(3 + np.sqrt(8) * np.exp(t) * np.sinh(s), 2 * np.exp(t))
    density = np.exp(RiemannianGaussian((3, 2), gamma).logpdf(points))
    assert_allclose((density * np.cosh(s)).sum() * step**2, 1, rtol=1e-9)


@pytest.mark.parametrize("gamma", [1e-5, 0.3, 2, 15])
def test_draws_have_the_right_radius_and_a_uniform_angle(gamma, rng):
    def cdf(r):
        low, high, whole = (erf(v / np.sqrt(2)) for v in (r - gamma, r + gamma, gamma))
        return (low - high + 2 * whole) / (2 * whole)

    x, y = log_map((3, 2), RiemannianGaussian((3, 2), gamma).rvs(50_000, rng)).T
    assert stats.kstest(np.hypot(x, y) / gamma, cdf).pvalue > 0.005
    assert stats.kstest(np.arctan2(y, x), stats.uniform(-np.pi, 2 * np.pi).cdf).pvalue > 0.005


def test_draws_follow_size_and_seed():
    law = RiemannianGaussian((0, 1), 0.5)
    assert [law.rvs(size, 0).shape for size in (None, 0, (3, 4))] == [(2,), (0, 2), (3, 4, 2)]
    for seed in (int, np.random.default_rng, np.random.RandomState):
        assert_array_equal(law.rvs(5, seed(1)), law.rvs(5, seed(1)))
        assert not np.array_equal(law.rvs(5, seed(1)), law.rvs(5, seed(2)))


def test_fit_maximises_the_likelihood(scatter):
    points = scatter(30)

    def loss(p):
        return -RiemannianGaussian((p[0], np.exp(p[1])), np.exp(p[2])).logpdf(points).sum()

    best = optimize.minimize(loss, np.zeros(3)).x
    fit = RiemannianGaussian.fit(points)
    assert_allclose([fit.centre[0], np.log(fit.centre[1]), np.log(fit.gamma)], best, atol=1e-5)


def test_weights_count_as_repeats(scatter, rng):
    points, counts = scatter(20), rng.integers(0, 4, 20)
    repeated = RiemannianGaussian.fit(np.repeat(points, counts, axis=0))
    for scale in (1, 1e-200, 1e200):
        fit = RiemannianGaussian.fit(points, counts * scale)
        assert_allclose([*fit.centre, fit.gamma], [*repeated.centre, repeated.gamma], rtol=1e-11)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6), (1e-150, 0)])
def test_fit_follows_a_change_of_unit(scatter, scale, shift):
    points = scatter(30)
    fit, moved = (RiemannianGaussian.fit(p) for p in (points, points * scale + [shift, 0]))
    assert distance(moved.centre, fit.centre * scale + [shift, 0]) < 1e-9
    assert_allclose(moved.gamma, fit.gamma, rtol=1e-9)


def test_float32_gives_the_float64_fit(rng):
    points = pair(rng.normal(9999, 0.3, 200), rng.uniform(0.2, 0.4, 200)).astype(np.float32)
    single, double = (RiemannianGaussian.fit(p) for p in (points, points.astype(float)))
    assert (*single.centre, single.gamma) == (*double.centre, double.gamma)


@pytest.mark.parametrize("gamma", [1e-6, 0.4, 5])
@pytest.mark.parametrize("mass", [0.01, 0.9])
def test_enclosing_undoes_radius(gamma, mass):
    radius = RiemannianGaussian((0, 1), gamma).radius(mass)
    assert_allclose(RiemannianGaussian.enclosing((0, 1), radius, mass).gamma, gamma, rtol=1e-9)


@pytest.mark.parametrize("widening", [1, 0.2, 1.7])
def test_carried_points_fit_the_target(scatter, widening):
    points = scatter(30)
    fit = RiemannianGaussian.fit(points)
    target = RiemannianGaussian((40, 7), fit.gamma * widening)
    refit = RiemannianGaussian.fit(fit.carry_to(target, points))
    assert_allclose([*refit.centre, refit.gamma], [40, 7, target.gamma], rtol=1e-9)


@pytest.mark.parametrize(
    "duplicate", [lambda law: law, copy.deepcopy, lambda law: pickle.loads(pickle.dumps(law))]
)
def test_is_immutable_and_so_are_its_copies(duplicate):
    centre = np.array([0.0, 1.0])
    law = duplicate(RiemannianGaussian(centre, 0.5))
    centre[0] = 9
    assert (*law.centre, law.gamma) == (0, 1, 0.5)
    with pytest.raises(AttributeError):
        law.gamma = 2
    with pytest.raises(ValueError, match="read-only"):
        law.centre[0] = 2


TWO = [(0, 1), (1, 2)]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: RiemannianGaussian((0, 1), 0), "gamma"),
        (lambda: RiemannianGaussian((0, 1), np.nan), "gamma"),
        (lambda: RiemannianGaussian(TWO, 1), "one point"),
        (lambda: RiemannianGaussian((0, 1), 50).rvs(1), "overflow"),
        (lambda: RiemannianGaussian.enclosing((0, 1), -1, 0.5), "radius"),
        (lambda: RiemannianGaussian.enclosing((0, 1), 1, 90), "mass"),
        (lambda: RiemannianGaussian.fit((0, 1)), "a row"),
        (lambda: RiemannianGaussian.fit(np.empty((0, 2))), "at least one"),
        (lambda: RiemannianGaussian.fit([(1e9 + 0.1, 0.003)] * 7), "differ"),
        (lambda: RiemannianGaussian.fit(TWO, [1, 0]), "differ"),
        (lambda: RiemannianGaussian.fit(TWO, [0, 0]), "all 0"),
        (lambda: RiemannianGaussian.fit(TWO, [1, -1]), "negative"),
        (lambda: RiemannianGaussian.fit(TWO, [1, 1, 1]), "2 points"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
