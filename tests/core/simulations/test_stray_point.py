import numpy as np
import pytest
from scipy import optimize, stats

from raolab.core.simulations.stray_point import CLOUD, StrayFit, pull


@pytest.mark.parametrize(("stray", "beta"), [((4, -2), 3), ((12, -5), 1), ((12, 4), 30)])
def test_both_fits_have_the_greatest_likelihood(stray, beta):
    samples, fit = np.vstack([CLOUD, stray]), StrayFit(stray, beta)

    def cost(x):
        factor = np.array([[x[2], 0], [x[3], x[4]]])
        return -stats.multivariate_t(x[:2], factor @ factor.T, beta).logpdf(samples).mean()

    best = optimize.minimize(cost, [0, 0, 1, 0, 1])
    assert -fit.student.logpdf(samples).mean() == pytest.approx(best.fun, abs=1e-6)
    np.testing.assert_allclose(fit.normal.scatter, stats.multivariate_normal.fit(samples)[1])
    weights = (beta + 2) / (beta + fit.student.squared_radii(samples))
    np.testing.assert_allclose(np.average(samples, 0, weights), fit.student.loc, atol=1e-3)
    assert fit.weight == pytest.approx(weights[-1])


def test_the_pull_is_the_slope_of_the_log_density():
    law, radii = stats.multivariate_t([0, 0], df=3), np.arange(3.0, 10)
    near, far = (law.logpdf(np.outer(radii + step, [1, 0])) for step in (-1e-5, 1e-5))
    np.testing.assert_allclose(pull(radii, 3), (near - far) / 2e-5, rtol=1e-6)
    np.testing.assert_allclose(pull(radii, 3) / radii, 5 / (3 + radii**2))
