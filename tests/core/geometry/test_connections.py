from itertools import pairwise

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from raolab.core.geometry.connections import round_rectangle
from raolab.core.geometry.paths import alpha_path

A, B, VECTOR = np.array([-1.0, 0.8]), np.array([1.5, 2.0]), np.array([0.3, -1.1])
NUDGE = 1e-5


def jacobians(point):
    """Of θ and of η, by μ and σ."""
    mu, sd = point
    return np.array([[[sd**-2, -2 * mu / sd**3], [0, sd**-3]], [[1, 0], [2 * mu, 2 * sd]]])


def change(point, step, vector, alpha):
    """The definition: a blend of the changes that keep the components in θ, and in η, fixed."""
    rates = (jacobians(point + NUDGE * step) - jacobians(point - NUDGE * step)) / (2 * NUDGE)
    e, m = -np.linalg.solve(jacobians(point), rates) @ vector
    return (1 + alpha) / 2 * e + (1 - alpha) / 2 * m


@pytest.mark.parametrize("alpha", [-1, -0.3, 0, 0.6, 1])
def test_transport_solves_the_connections_equation(alpha):
    corners = np.array([A, [B[0], A[1]], B, [A[0], B[1]], A])
    places, found = round_rectangle(A, B, VECTOR, alpha, np.arange(1, 9) / 8)
    assert places[1::2] == pytest.approx(corners[1:])
    vector, expected = VECTOR * A[1] / [1, 2**0.5], []
    for start, end in pairwise(corners):
        way = solve_ivp(
            lambda t, v, p=start, step=end - start: change(p + t * step, step, v, alpha),
            (0, 1),
            vector,
            t_eval=[0.5, 1],
            rtol=1e-9,
            atol=1e-10,
        ).y.T
        expected, vector = [*expected, *way], way[-1]
    assert found == pytest.approx(np.array(expected) * [1, 2**0.5] / places[:, 1:], abs=1e-6)


@pytest.mark.parametrize("alpha", [-1, -0.3, 0, 0.6])
def test_dual_connections_keep_any_inner_product(alpha):
    shares, other = np.linspace(0, 1, 14), np.array([2.0, 0.1])
    u = round_rectangle(A, B, VECTOR, alpha, shares)[1]
    v = round_rectangle(A, B, other, -alpha, shares)[1]
    assert np.vecdot(u, v) == pytest.approx(VECTOR @ other)


@pytest.mark.parametrize("alpha", [-1, -0.3, 0, 0.6, 1])
def test_an_alpha_geodesic_carries_its_own_direction(alpha):
    before, here, after = alpha_path(A, B, 0.4 + 1e-4 * np.arange(-1, 2), alpha)
    velocity, acceleration = (after - before) / 2e-4, (after - 2 * here + before) / 1e-8
    turning = acceleration - change(here, velocity, velocity, alpha)
    assert np.linalg.det([velocity, turning]) == pytest.approx(0, abs=1e-4)
