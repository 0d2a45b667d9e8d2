import numpy as np
import pytest
from scipy import linalg, stats

from raolab.core.elliptical.distributions import LAWS, StudentT
from raolab.core.simulations import lab
from raolab.core.simulations.landscapes import scatter_paths, valley
from raolab.core.simulations.problem import Problem


def test_the_ways_and_their_costs_agree_with_scipy():
    first, last = np.array([[9.0, -4], [-4, 5]]), np.array([[1.0, 0.6], [0.6, 2]])
    end = StudentT([1, 2], last, 3)
    samples = end.rvs(50, 0)
    ways = scatter_paths(StudentT([1, 2], first, 3), end, samples)
    for at in (0, 13, 40):
        t = at / 40
        power = linalg.fractional_matrix_power(np.linalg.solve(first, last), t)
        for key, scatter in (("straight", (1 - t) * first + t * last), ("geodesic", first @ power)):
            np.testing.assert_allclose(ways[key].laws[at].scatter, scatter)
            cost = -stats.multivariate_t([1, 2], scatter, df=3).logpdf(samples).mean()
            assert ways[key].costs[at] == pytest.approx(cost)


@pytest.mark.parametrize(("family", "beta"), [("mggd", 0.6), ("student-t", 3.0)])
def test_the_valley_is_the_unit_curve_of_the_covariance_of_the_scores(family, beta):
    samples = LAWS[family]([0, 0], np.eye(2), beta).rvs(200_000, 0)

    def logpdf(move):
        return LAWS[family]([0, 0], np.exp(move[0]) * np.eye(2), beta * np.exp(move[1])).logpdf(
            samples
        )

    metric = np.corrcoef([logpdf(move) - logpdf(-move) for move in 1e-5 * np.eye(2)])
    curve = valley(lab.theory(Problem(family, beta), "online-cig").eigenvalue)
    np.testing.assert_allclose(np.vecdot(curve @ metric, curve), 1, rtol=0.04)


def test_a_flat_valley_is_refused():
    with pytest.raises(ValueError, match="between 0 and 2"):
        valley(0)
