import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.stats import chi2, norm

from raolab.core.geometry.fisher_information import (
    RADIUS_95,
    ellipse,
    score,
    scores_and_fits,
    share_within,
)

POINT = np.array([0.4, 1.7])


@pytest.mark.parametrize("x", [-3, 0.4, 2])
def test_the_score_is_the_gradient_of_the_log_density(x):
    gradient = approx_fprime(POINT, lambda point: norm.logpdf(x, *point))
    assert score(POINT, x) == pytest.approx(gradient, abs=1e-6)


def test_the_score_averages_zero_and_has_the_information_as_its_covariance():
    nodes, weights = np.polynomial.hermite_e.hermegauss(8)
    scores, shares = score(POINT, 0.4 + 1.7 * nodes), weights / weights.sum()
    assert shares @ scores == pytest.approx(0)
    assert (scores.T * shares) @ scores == pytest.approx(np.diag([1, 2]) / 1.7**2)


def test_each_score_and_fit_come_from_one_sample():
    scores, fits = scores_and_fits(POINT, 2)
    samples = fits[:, :1] + fits[:, 1:] * [-1, 1]
    assert scores == pytest.approx(score(POINT, samples).sum(axis=1) / 2**0.5)


def test_the_ellipse_holds_95_percent_of_a_normal_cloud():
    covariance = np.array([[2, 0.8], [0.8, 1]])
    ring = ellipse(covariance, RADIUS_95)
    assert np.vecdot(ring @ np.linalg.inv(covariance), ring) == pytest.approx(chi2.ppf(0.95, 2))
    cloud = np.random.default_rng(0).multivariate_normal([0, 0], covariance, 20_000)
    assert share_within(cloud, covariance, RADIUS_95) == pytest.approx(0.95, abs=0.005)
