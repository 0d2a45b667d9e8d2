import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.integrate import quad

from raolab.core import distance
from raolab.core.geometry.halfplane import log_map
from raolab.core.geometry.normal import kl_divergence
from raolab.core.geometry.paths import (
    PATHS,
    corner_angle,
    exponential_path,
    length,
    mixture_path,
    perpendicular,
    trace,
)

STRAIGHT_IN = {
    "euclidean": lambda mu, sigma: (mu, sigma),
    "exponential": lambda mu, sigma: (mu / sigma**2, -0.5 / sigma**2),
    "mixture": lambda mu, sigma: (mu, mu**2 + sigma**2),
}


@pytest.mark.parametrize("name", STRAIGHT_IN)
def test_each_path_is_straight_in_its_coordinates(name, scatter, rng):
    (a, b), t = scatter(2, 200), rng.random(200)
    start, end, between = (np.array(STRAIGHT_IN[name](*p.T)) for p in (a, b, PATHS[name](a, b, t)))
    assert_allclose(between, (1 - t) * start + t * end, rtol=1e-10)


@pytest.mark.parametrize("name", PATHS)
def test_traces_join_the_ends_and_ignore_the_unit(name):
    ends = np.array([(-3, 0.5), (4, 2)])
    points = trace(PATHS[name], *ends)
    assert_allclose(points[[0, -1]], ends, rtol=1e-14)
    for scale, shift in [(1e-9, 0), (1, 1e6)]:
        moved = trace(PATHS[name], *(ends * scale + [shift, 0]))
        assert distance(moved, points * scale + [shift, 0]).max() < 1e-8


@pytest.mark.parametrize("name", STRAIGHT_IN)
@pytest.mark.parametrize(("a", "b"), [((-3, 0.5), (4, 2)), ((0, 1), (1, 1)), ((0, 1), (60, 0.3))])
def test_length_is_the_integral_of_speed(name, a, b):
    def speed(t):
        before, here, after = PATHS[name](a, b, [t - 1e-8, t, t + 1e-8])
        return np.hypot(*((after - before) / [np.sqrt(2), 1])) / (2e-8 * here[1])

    exact = quad(speed, 0, 1, epsrel=1e-6, limit=200)[0]
    assert_allclose(length(PATHS[name], a, b), exact, rtol=1e-5)
    assert length(PATHS[name], a, b) > distance(a, b)


def test_the_fisher_path_is_as_long_as_the_distance(scatter):
    for a, b in scatter(10, 2):
        assert_allclose(length(PATHS["fisher"], a, b), distance(a, b), rtol=1e-7)


@pytest.mark.parametrize("shift", [2**-20, 1, 1e4, 1e7])
def test_a_level_euclidean_path_is_as_long_as_its_shift(shift):
    found = length(PATHS["euclidean"], (1e6, 1), (1e6 + shift, 1))
    assert_allclose(found, shift / np.sqrt(2), rtol=1e-5)


TRIANGLES = np.random.default_rng(0).uniform([-3, 0.3], [3, 3], (20, 3, 2))


def test_divergences_add_along_the_perpendicular():
    for p, q, _ in TRIANGLES:
        r = perpendicular(p, q)[::100]
        assert kl_divergence(p, r) == pytest.approx(kl_divergence(p, q) + kl_divergence(q, r))


def test_the_angle_is_that_between_the_first_steps():
    for p, q, r in TRIANGLES:
        m, e = log_map(q, mixture_path(q, p, 1e-8)), log_map(q, exponential_path(q, r, 1e-8))
        expected = np.degrees(np.arccos(m @ e / np.linalg.norm(m) / np.linalg.norm(e)))
        assert corner_angle(p, q, r) == pytest.approx(expected, abs=1e-2)
    assert np.isnan(corner_angle(p, q, q))
