"""Input at the edges of what the families take, and beyond them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from raolab.core import InputError, family
from raolab.core.families import classes
from raolab.core.simulations.centre_descent import CentreSearch

pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.mark.parametrize("name", classes())
def test_slips_are_refused_in_words(name):
    laws = family(name)
    p, v = laws.shaped(laws.example), np.ones(laws.manifold.dimension(laws.example))
    two, three, x = np.array([p] * 2), np.array([p] * 3), laws.rvs(p, 9, 0)
    slips = [
        *((method, two, three) for method in (laws.distance, laws.kl, laws.log)),
        (laws.geodesic, two, p, [0, 0.5, 1]),
        (laws.exp, two, [v] * 3),
        (laws.transport, p, two, [v] * 3),
        (laws.logpdf, two, x),
        (laws.logpdf, p, "a"),
        (laws.distance, p, "a"),
        (laws.divergence, p, p, [0, 0.5]),
        *((laws.rvs, two, size) for size in (5, -1, 2.5)),
        (laws.fit, x + 1j),
        (laws.fit, np.ma.masked_equal(x, x.max())),
        (laws.fit, [[x, x[:5]], x]),
    ]
    if hasattr(laws, "natural") and name != "categorical":
        slips += [(method, [1, -2, 3]) for method in (laws.potential, laws.dual_potential)]
    for method, *arguments in slips:
        with pytest.raises(InputError):
            method(*arguments)


@pytest.mark.parametrize("name", classes())
def test_unusual_input_has_its_usual_meaning(name):
    laws = family(name)
    p = laws.shaped(laws.example)
    x = laws.rvs(p, 30, 0)
    assert_allclose(laws.fit(pd.Series([x, x[:20]])), [laws.fit(x), laws.fit(x[:20])])
    for end in (np.inf, -np.inf):
        assert (laws.logpdf(p, x + end) == -np.inf).all()
    first, second = laws.rvs(np.array([[p], [p]]), 30, 0)
    assert (first != second).any()


@pytest.mark.parametrize("name", ["gamma", "beta", "exponential", "covariance"])
def test_a_path_beyond_the_floats_is_refused(name):
    laws = family(name)
    with pytest.raises(InputError, match="too long"):
        laws.exp(laws.shaped(laws.example), np.full(laws.manifold.dimension(laws.example), 3e3))


def test_the_potentials_hold_up_to_the_edges():
    shares, wins = family("categorical"), family("binomial")
    assert_allclose(shares.dual_potential([(1, 0), (0.5, 0.5)]), [0, -np.log(2)], atol=1e-15)
    assert_allclose(wins.dual_potential([[0], [10]]), 0, atol=1e-14)
    assert family("poisson").dual_potential(0) == 0
    assert wins.potential(50) == 500
    assert shares.potential((1000, 0)) == 1000
    with pytest.raises(InputError, match="no θ"):
        shares.natural((1, 0, 0))


@pytest.mark.parametrize("shift", [0, 1, 1e3, -1e6, 1e12])
@pytest.mark.parametrize("scale", [1e-6, 0.5, 1e6])
def test_divergences_of_far_laws_match_closed_forms(shift, scale):
    cauchy = np.log(((1 + scale) ** 2 + shift**2) / (4 * scale))
    laplace = np.log(scale) + (np.exp(-abs(shift)) + abs(shift)) / scale - 1
    for name, kl in (("cauchy", cauchy), ("laplace", laplace)):
        assert_allclose(family(name).kl((0, 1), (shift, scale)), kl, rtol=1e-8)
        there, back = (
            family(name).divergence(*ends, 0)
            for ends in [((0, 1), (shift, scale)), ((shift, scale), (0, 1))]
        )
        assert_allclose(there, back, rtol=1e-6)


@pytest.mark.parametrize("df", [0.5, 1, 4, 1e4])
@pytest.mark.parametrize("x", [[1, 2, 3, 4, 1e6], [1, 1.001, 5, 5.001], [1, 2, 4, 7, 8, 1e12]])
def test_a_heavy_tailed_fit_reaches_the_top_of_a_flat_likelihood(df, x):
    mu, scale = family("student-t", df=df).fit(x)
    z = (np.array(x) - mu) / scale
    pulls = (df + 1) * z / (df + z * z)
    assert_allclose([pulls.mean(), (pulls * z).mean()], [0, 1], atol=1e-9 if df >= 1 else 1e-7)


def test_fits_at_the_limits_of_a_float_are_right_or_refused():
    cauchy = family("cauchy")
    assert_allclose(cauchy.fit([1, 2, 3, 5, 1e200]), cauchy.fit([1, 2, 3, 5, 1e20]))
    for name, x, words in (
        ("normal", [1, 2, 1e200], "too large"),
        ("logistic", [1, 2, 1e200], "too large"),
        ("beta", [0.5, 0.5 + 1e-12], "vary too little"),
        ("beta", [1e-15, 3e-15], "vary too little"),
        ("cauchy", [1, 2], "more than 2 values"),
    ):
        with pytest.raises(InputError, match=words):
            family(name).fit(x)


@pytest.mark.parametrize("name", ["gamma", "beta"])
@pytest.mark.parametrize("step", [0.4, 1.4])
def test_the_quick_end_of_a_descent_is_that_of_its_formula(name, step):
    laws = family(name)
    points = laws.exp((4, 4), 0.7 * np.random.default_rng(0).normal(size=(12, 2)))
    search = CentreSearch(points, laws.manifold)
    run = search.constant(here := (20, 9), step, 40)
    for error in run.errors:
        assert error == pytest.approx(laws.distance(here, search.centre), rel=5e-3, abs=1e-8)
        here = laws.exp(here, step * laws.log(here, points).mean(axis=0))


@pytest.mark.parametrize("name", ["normal", "gumbel", "laplace", "cauchy"])
@pytest.mark.parametrize("weights", [(0.2, 0.8), (0.5, 0.5), (0.9, 0.1)])
def test_the_mean_of_laws_of_far_apart_scales_lies_on_their_geodesic(name, weights):
    laws, ends = family(name), np.array([[-8e-151, 1e-150], [4e-151, 1e150]])
    parts = laws.distance(laws.mean(ends, weights), ends)
    assert_allclose(parts / parts.sum(), weights[::-1], rtol=1e-9)
    assert_allclose(parts.sum(), laws.distance(*ends), rtol=1e-9)


@pytest.mark.parametrize(
    ("name", "points", "weights"),
    [
        ("normal", [[0, 1e-300], [0, 1e300]], [1, 9]),
        ("weibull", [[1e-15, 3], [1e15, 2]], [9, 1]),
    ],
)
def test_a_mean_that_a_float_cannot_hold_is_refused(name, points, weights):
    with pytest.raises(InputError, match="too far apart"):
        family(name).mean(points, weights)


@pytest.mark.parametrize("name", ["normal", "logistic", "gumbel", "laplace", "student-t"])
@pytest.mark.parametrize("unit", [1e-160, 1e-200, 1e-300])
def test_a_fit_follows_a_tiny_unit(name, unit):
    laws, x = family(name), np.array([1, 2, 4, 7.5, 3, 9])
    assert_allclose(laws.fit(x * unit) / unit, laws.fit(x), rtol=1e-9)
    assert_allclose(laws.fit([x, x * unit]) / [[1], [unit]], [laws.fit(x)] * 2, rtol=1e-9)


@pytest.mark.parametrize("unit", [1e-160, 1e-200])
def test_a_covariance_that_would_underflow_is_refused_as_too_small(unit):
    with pytest.raises(InputError, match="too small"):
        family("covariance").fit(np.random.default_rng(0).normal(size=(9, 2)) * [1, unit])
