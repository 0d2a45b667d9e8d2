import pickle

import numpy as np
import pytest
from scipy import stats

from raolab.core import MGGD, StudentT

LOC, SCATTER = [1.0, -2.0, 0.5], np.array([[2, 0.5, -0.25], [0.5, 1, 0.25], [-0.25, 0.25, 1.5]])
LAWS = [MGGD(LOC, SCATTER, beta) for beta in (0.1, 0.5, 2, 10)] + [
    StudentT(LOC, SCATTER, df) for df in (0.7, 6, 1e12, np.inf)
]


def test_densities_agree_with_scipy():
    x = np.random.default_rng(0).normal(size=(4, 5, 3))
    normal, student = stats.multivariate_normal(LOC, SCATTER), stats.multivariate_t(LOC, SCATTER, 3)
    np.testing.assert_allclose(MGGD(LOC, SCATTER, 1).logpdf(x), normal.logpdf(x))
    np.testing.assert_allclose(StudentT(LOC, SCATTER, 3).logpdf(x), student.logpdf(x))
    np.testing.assert_allclose(StudentT(1, 4, 3).logpdf([0, 2]), stats.t(3, 1, 2).logpdf([0, 2]))


@pytest.mark.parametrize("df", [1e12, 1e15, 1e16, np.inf])
def test_a_student_t_becomes_gaussian(df):
    assert StudentT([0, 0], np.eye(2), df).logpdf([1, 1]) == pytest.approx(-2.8378770664, abs=1e-9)


@pytest.mark.parametrize("law", LAWS)
def test_draws_follow_the_radial_law_and_its_inverses(law):
    assert stats.kstest(law.squared_radii(law.rvs(4000, 1)), law.radial_cdf).pvalue > 0.001
    masses = np.array([1e-12, 0.01, 0.5, 0.99])
    np.testing.assert_allclose(law.radial_cdf(law.radial_ppf(masses)), masses, rtol=1e-6)
    np.testing.assert_allclose(law.radial_sf(law.radial_isf(masses)), masses, rtol=1e-6)
    assert law.radial_ppf([0, 1]).tolist() == law.radial_isf([1, 0]).tolist() == [0, np.inf]
    assert law.radial_cdf([0, np.inf]).tolist() == [0, 1]


@pytest.mark.parametrize("law", [LAWS[1], LAWS[2], LAWS[5], LAWS[7]])
def test_covariance_is_that_of_the_draws(law):
    found = np.cov(law.rvs(100_000, 2).T)
    np.testing.assert_allclose(found, law.covariance, atol=0.03 * law.covariance.max())


def test_heavy_tails_have_no_covariance():
    assert np.isinf(StudentT([0, 0], np.eye(2), 2).covariance).all()


def test_the_ellipse_is_the_ellipsoids_shadow():
    law, axes = LAWS[1], [2, 0]
    outline = law.ellipse(0.9, (2, 0))
    shadow = MGGD(law.loc[axes], SCATTER[np.ix_(axes, axes)], 1)
    np.testing.assert_allclose(shadow.squared_radii(outline), law.radial_ppf(0.9))
    assert (outline[0] == outline[-1]).all()


def test_shapes_and_immutability():
    law = pickle.loads(pickle.dumps(LAWS[5]))
    assert [law.rvs(size).shape for size in (None, 0, (2, 4))] == [(3,), (0, 3), (2, 4, 3)]
    assert (law.family, law.df, law.beta) == ("student-t", 6, 6)
    with pytest.raises(ValueError, match="read-only"):
        law.scatter[0, 0] = 1
    with pytest.raises(AttributeError):
        law.beta = 1


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: MGGD([0, 0], [[1, 2], [2, 1]], 1), "positive definite"),
        (lambda: MGGD([0, 0], [[1, 0.5], [0, 1]], 1), "symmetric"),
        (lambda: MGGD([0, 0], np.eye(3), 1), "shapes"),
        (lambda: MGGD([0, np.nan], np.eye(2), 1), "finite"),
        (lambda: MGGD(0, 1, 0), "beta"),
        (lambda: StudentT(0, 1, np.nan), "degrees of freedom"),
        (lambda: LAWS[0].logpdf([1, 2]), "3 coordinates"),
        (lambda: LAWS[0].logpdf([1, 2, np.nan]), "missing"),
        (lambda: LAWS[0].radial_ppf(2), "probability"),
        (lambda: LAWS[0].ellipse(0.5, (1, 1)), "different axes"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
