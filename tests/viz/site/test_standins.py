"""The stand-ins agree with SciPy, and there is one for every name that a browser may call."""

import ast
from itertools import product
from pathlib import Path

import mpmath
import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
import scipy.special
from numpy.testing import assert_allclose

import raolab.core
from raolab.viz.site.standins import MODULES, linalg, optimize, special

COUNT = 3000


def logs(low, high):
    return lambda rng: np.exp(rng.uniform(np.log(low), np.log(high), COUNT))


def even(low, high):
    return lambda rng: rng.uniform(low, high, COUNT)


def masses(rng):
    kinds = [rng.random(COUNT), logs(1e-30, 1)(rng), 1 - logs(1e-12, 1)(rng)]
    return np.choose(rng.integers(3, size=COUNT), kinds)


def two(_):
    return 2


SHAPES, FREEDOMS = logs(0.02, 2e3), logs(0.2, 2e3)
#: For each function, what draws its arguments, and the error allowed where it crosses zero.
RANGES = {
    "erf": ([even(-7, 7)], 0),
    "ndtr": ([even(-37, 9)], 0),
    "ndtri": ([masses], 0),
    "expit": ([even(-700, 700)], 0),
    "logit": ([masses], 0),
    "gammaln": ([logs(1e-8, 1e12)], 1e-14),
    "psi": ([logs(1e-8, 1e12)], 1e-14),
    "digamma": ([logs(0.1, 10)], 1e-14),
    "zeta": ([two, logs(1e-8, 1e12)], 0),
    "polygamma": ([lambda _: 1, logs(1e-8, 1e12)], 0),
    "betaln": ([logs(1e-3, 500), logs(1e-3, 500)], 1e-12),
    "xlogy": ([even(-9, 9), logs(1e-9, 1e9)], 0),
    "rel_entr": ([logs(1e-3, 1e3), logs(1e-3, 1e3)], 0),
    "gammainc": ([SHAPES, logs(1e-6, 3e3)], 1e-100),
    "gammaincc": ([SHAPES, logs(1e-6, 3e3)], 1e-100),
    "gammaincinv": ([logs(0.02, 1e5), masses], 1e-290),
    "gammainccinv": ([logs(0.02, 1e5), masses], 1e-290),
    "chdtri": ([logs(1, 1e5), masses], 0),
    "pdtrc": ([logs(1, 1e3), logs(1e-3, 1e3)], 1e-100),
    "betainc": ([SHAPES, SHAPES, masses], 1e-100),
    "betaincinv": ([FREEDOMS, FREEDOMS, masses], 0),
    "fdtr": ([FREEDOMS, FREEDOMS, logs(1e-6, 1e6)], 1e-100),
    "fdtrc": ([FREEDOMS, FREEDOMS, logs(1e-6, 1e6)], 1e-100),
    "fdtri": ([FREEDOMS, FREEDOMS, masses], 1e-290),
}


@pytest.mark.parametrize("name", RANGES)
def test_a_special_function_agrees_for_many_values_for_a_few_and_for_one(name):
    (draws, near_zero), rng = RANGES[name], np.random.default_rng(0)
    arguments, ours = [draw(rng) for draw in draws], getattr(special, name)
    wanted = getattr(scipy.special, name)(*arguments)
    for rows in (slice(None), slice(0), np.arange(6).reshape(2, 3), *range(300)):
        found = ours(*(each[rows] if np.ndim(each) else each for each in arguments))
        assert np.shape(found) == np.shape(wanted[rows])
        assert_allclose(found, wanted[rows], rtol=1e-11, atol=near_zero)


def test_large_shapes_agree_where_their_mass_is():
    rng = np.random.default_rng(0)
    a, b, mass = logs(50, 1e5)(rng), logs(50, 1e5)(rng), even(1e-6, 1 - 1e-6)(rng)
    x, share = scipy.special.gammaincinv(a, mass), scipy.special.betaincinv(a, b, mass)
    assert_allclose(special.gammainc(a, x), scipy.special.gammainc(a, x), rtol=1e-11)
    assert_allclose(special.gammaincc(a, x), scipy.special.gammaincc(a, x), rtol=1e-11)
    assert_allclose(special.betainc(a, b, share), scipy.special.betainc(a, b, share), rtol=1e-11)
    assert_allclose(special.betaincinv(a, b, mass), share, rtol=1e-11)
    assert special.gammainc(1e14, 1e14) == pytest.approx(0.5, abs=1e-7)


def test_many_quantiles_of_one_law_agree():
    mass = masses(np.random.default_rng(1))
    mass = mass[mass > 1e-15]  # Below that, SciPy's fdtri has no right digit for a small shape.
    for shape in (0.05, 0.5, 1, 7.3, 250):
        for name, shapes in (("gammaincinv", []), ("gammainccinv", []), ("fdtri", [3])):
            arguments = (*shapes, shape * (4 if shapes else 1), mass)
            wanted = getattr(scipy.special, name)(*arguments)
            assert_allclose(getattr(special, name)(*arguments), wanted, rtol=1e-11, atol=1e-290)


def test_the_log_beta_function_keeps_digits_that_scipy_loses():
    for a, b in product((0.5, 30, 1e5), (1e3, 1e6, 1e12)):
        with mpmath.workdps(40):
            wanted = float(mpmath.log(mpmath.beta(a, b)))
        assert special.betaln(a, b) == pytest.approx(wanted, rel=1e-13)


@pytest.mark.parametrize("name", RANGES)
def test_the_ends_of_a_range_agree(name):
    draws, _ = RANGES[name]
    first = [2 if name != "polygamma" else 1, 3.5][: len(draws) - 1]
    ends = [0.0, 1.0, np.nan, *([] if draws[-1] is masses or name == "betaln" else [np.inf])]
    wanted, ours = getattr(scipy.special, name)(*first, ends), getattr(special, name)
    assert_allclose([ours(*first, end) for end in ends], wanted, rtol=1e-11)
    assert_allclose(ours(*first, np.tile(ends, 20)), np.tile(wanted, 20), rtol=1e-11)


@pytest.mark.parametrize("name", ["softmax", "log_softmax", "logsumexp"])
def test_a_reduction_agrees(name):
    scores = np.random.default_rng(0).normal(size=(40, 5)) * np.geomspace(1e-3, 1e4, 40)[:, None]
    scores[3, 2] = -np.inf
    for axis in (None, 0, -1):
        found, wanted = (
            getattr(each, name)(scores, axis=axis) for each in (special, scipy.special)
        )
        assert np.shape(found) == np.shape(wanted)
        assert_allclose(found, wanted, rtol=1e-11, atol=1e-15)


def test_a_weighted_sum_agrees():
    logs, weights = np.array([900.0, -3, 2, 0]), np.array([0, 0.2, 0.3, 0.5])
    wanted = scipy.special.logsumexp(logs, b=weights)
    assert special.logsumexp(logs, b=weights) == pytest.approx(wanted, rel=1e-13)
    assert special.logsumexp(np.full(3, -np.inf)) == -np.inf


@pytest.mark.parametrize(("size", "lower"), list(product((1, 2, 9, 60), (0, 1))))
def test_the_linear_algebra_agrees(size, lower):
    rows = np.random.default_rng(size).normal(size=(size, 3 * size))
    full, close = rows @ rows.T, {"rtol": 1e-11, "atol": 1e-12}
    factor = scipy.linalg.cholesky(full, lower=lower)
    assert_allclose(linalg.cholesky(full, lower=lower), factor, **close)
    inverse = scipy.linalg.lapack.dtrtri(factor, lower=lower)[0]
    assert_allclose(linalg.dtrtri(factor, lower=lower)[0], inverse, **close)
    wanted = scipy.linalg.blas.dtrmm(1.5, full, rows, lower=lower)
    assert_allclose(linalg.dtrmm(1.5, full, rows, lower=lower, overwrite_b=1), wanted, **close)


def test_assignments_agree():
    rng = np.random.default_rng(0)
    for case in range(400):
        costs, most = rng.normal(size=rng.integers(0, 12, 2)), bool(case % 2)
        wanted = scipy.optimize.linear_sum_assignment(costs, most)
        assert np.array_equal(optimize.linear_sum_assignment(costs, most), wanted)
        tied = costs.round()
        least = tied[scipy.optimize.linear_sum_assignment(tied)].sum()
        assert tied[optimize.linear_sum_assignment(tied)].sum() == least
    for unsound in (np.nan, np.inf):
        with pytest.raises(ValueError, match="cost"):
            optimize.linear_sum_assignment(np.full((2, 2), unsound))


def test_roots_and_minima_agree():
    for centre, scale, wave in np.random.default_rng(0).uniform([-4, 0.1, 0], [4, 9, 2], (200, 3)):

        def rising(x, centre=centre, scale=scale, wave=wave):
            return np.tanh(scale * (x - centre)) + wave * (x - centre) ** 3

        wanted = scipy.optimize.brentq(rising, -5, 6)
        assert optimize.brentq(rising, -5, 6) == pytest.approx(wanted, abs=1e-11)
    with pytest.raises(ValueError, match="signs"):
        optimize.brentq(np.exp, 0, 1)


def scipy_names(path):
    nodes, modules = list(ast.walk(ast.parse(path.read_text("utf-8")))), {}
    for node in nodes:
        if isinstance(node, ast.Import):
            assert not any(each.name.startswith("scipy") for each in node.names), path
        elif isinstance(node, ast.ImportFrom) and node.module == "scipy":
            modules |= {each.asname or each.name: f"scipy.{each.name}" for each in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("scipy."):
            yield from ((node.module, each.name) for each in node.names)
    for node in nodes:
        if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") in modules:
            yield modules[node.value.id], node.attr


def test_every_name_of_scipy_that_a_browser_may_call_has_a_stand_in():
    root = Path(raolab.core.__file__).parent
    packages = ("geometry", "families", "elliptical", "simulations", "populations")
    paths = (path for x in packages for path in (root / x).rglob("*.py"))
    # A site has no rows, so it never fits a blend, and it has only recordings of drift.
    paths = (path for path in paths if path.parent.name not in ("blend", "drift"))
    used = {name for path in paths for name in scipy_names(path)}
    assert ("scipy.special", "fdtri") in used
    lacking = {(module, name) for module, name in used if not hasattr(MODULES.get(module), name)}
    assert {each for each in lacking if each[0] != "scipy.stats"} == set()
