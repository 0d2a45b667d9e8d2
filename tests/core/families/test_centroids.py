import numpy as np
import pytest
from scipy.optimize import minimize

from raolab.core import family


@pytest.mark.parametrize("name", ["normal", "gamma", "beta"])
def test_each_centroid_makes_its_own_side_of_kl_least(name):
    laws, points = family(name), np.array([[1, 0.5], [2, 3], [4, 1.5]])
    for centroid, cost in (
        (laws.expectation_centroid, lambda x: laws.kl(points, np.exp(x)).mean()),
        (laws.natural_centroid, lambda x: laws.kl(np.exp(x), points).mean()),
    ):
        assert centroid(points) == pytest.approx(np.exp(minimize(cost, [0, 0]).x), rel=1e-3)
