import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import integrate, stats
from scipy.integrate import quad

from raolab.core.geometry import radial
from raolab.core.geometry.radial import (
    flat_gamma_from_mean_square,
    flat_mean_square_distance,
    flat_normaliser,
    flat_radius_density,
)


def exact_tails(radius, gamma):
    with mpmath.workdps(150):
        radius, gamma = mpmath.mpf(radius), mpmath.mpf(gamma)
        low, high, whole = (
            mpmath.erf((r / gamma + sign * gamma) / mpmath.sqrt(2))
            for r, sign in ((radius, -1), (radius, 1), (0, 1))
        )
        within = (low - high + 2 * whole) / (2 * whole)
        return float(within), float(1 - within)


def test_matches_the_oracle(oracle):
    for case in oracle["gaussian"]:
        gamma = case["gamma"]
        found = {
            "gamma": radial.gamma_from_mean_square(case["mean_square_distance"]),
            "log_Z": radial.log_normaliser(gamma),
            "mean_square_distance": radial.mean_square_distance(gamma),
            "radius_holding_0.5": radial.radius_holding(0.5, gamma),
            "radius_holding_0.9": radial.radius_holding(0.9, gamma),
        }
        assert_allclose([found[name] for name in case], list(case.values()), rtol=1e-9)


@pytest.mark.parametrize("gamma", [0.05, 0.7, 3])
def test_closed_forms_match_quadrature(gamma):
    def weight(r):
        return 2 * np.pi * np.exp(-0.5 * (r / gamma) ** 2) * np.sinh(r)

    end = gamma * (gamma + 12)
    total = quad(weight, 0, end)[0]
    assert_allclose(np.exp(radial.log_normaliser(gamma)), total, rtol=1e-9)
    second_moment = quad(lambda r: r * r * weight(r), 0, end)[0] / total
    assert_allclose(radial.mean_square_distance(gamma), second_moment, rtol=1e-9)
    radii = gamma * np.array([0.1, 0.9, 1.1, 4])
    assert_allclose(radial.radius_density(radii, gamma), weight(radii) / total, rtol=1e-9)
    within = [quad(weight, 0, radius)[0] / total for radius in radii]
    assert_allclose(radial.mass_within(radii, gamma), within, rtol=1e-9)


def test_gamma_undoes_the_mean_square():
    gamma = np.geomspace(1e-12, 1e6, 2000)
    assert_allclose(
        radial.gamma_from_mean_square(radial.mean_square_distance(gamma)), gamma, rtol=1e-13
    )


@pytest.mark.parametrize("gamma", [1e-12, 1e-5, 0.99e-3, 1.01e-3, 0.1, 1, 3, 6, 9, 12, 40, 1000])
def test_radii_hold_their_mass_far_into_both_tails(gamma):
    masses = np.array([1e-30, 1e-12, 1e-3, 0.4, 0.5, 0.99, 1 - 1e-9, 1 - 1e-15])
    radii = radial.radius_holding(masses, gamma)
    within, beyond = np.transpose([exact_tails(radius, gamma) for radius in radii])
    assert_allclose(within, masses, rtol=1e-9)
    assert_allclose(beyond, 1 - masses, rtol=1e-9)
    assert_allclose(radial.mass_within(radii, gamma), within, rtol=1e-9)
    assert_allclose(radial.mass_beyond(radii, gamma), beyond, rtol=1e-9)


@pytest.mark.parametrize("gamma", [1e-6, 0.5, 30])
def test_the_ends_of_the_range(gamma):
    assert_array_equal(radial.radius_holding([0, 1], gamma), [0, np.inf])
    assert_allclose(radial.mass_within([0, np.inf], gamma), [0, 1])
    assert_allclose(radial.mass_beyond([0, np.inf], gamma), [1, 0])


@pytest.mark.parametrize("mass", [-0.1, 90, np.nan])
def test_a_mass_is_a_probability(mass):
    with pytest.raises(ValueError, match="probability"):
        radial.radius_holding(mass, 1)


@pytest.mark.parametrize("gamma", [0.1, 1.0, 2.5])
def test_the_flat_gaussian_agrees_with_scipy(gamma):
    law, radii = stats.rayleigh(scale=gamma), np.linspace(0, 5 * gamma, 20)
    line = integrate.quad(lambda x: np.exp(-(x**2) / (2 * gamma**2)), -np.inf, np.inf)[0]
    assert flat_normaliser(gamma) == pytest.approx(line**2)
    assert flat_radius_density(radii, gamma) == pytest.approx(law.pdf(radii))
    assert flat_mean_square_distance(gamma) == pytest.approx(law.moment(2))
    assert flat_gamma_from_mean_square(law.moment(2)) == pytest.approx(gamma)
