import numpy as np
import pytest
from scipy import integrate, stats

from raolab.core.halfplane import flat


@pytest.mark.parametrize("gamma", [0.1, 1.0, 2.5])
def test_the_flat_gaussian_agrees_with_scipy(gamma):
    law, radii = stats.rayleigh(scale=gamma), np.linspace(0, 5 * gamma, 20)
    line = integrate.quad(lambda x: np.exp(-(x**2) / (2 * gamma**2)), -np.inf, np.inf)[0]
    assert flat.normaliser(gamma) == pytest.approx(line**2)
    assert flat.radius_density(radii, gamma) == pytest.approx(law.pdf(radii))
    assert flat.mean_square_distance(gamma) == pytest.approx(law.moment(2))
    assert flat.gamma_from_mean_square(law.moment(2)) == pytest.approx(gamma)
