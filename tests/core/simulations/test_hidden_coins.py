import numpy as np
import pytest
from scipy import optimize, stats

from raolab.core.geometry.charts.simplex import Stereographic
from raolab.core.simulations.hidden_coins import completion, em_path, model


def least(cost):
    options = {"xatol": 1e-10}
    return optimize.minimize_scalar(cost, bounds=(0, 1), method="bounded", options=options).x


@pytest.mark.parametrize(("weight", "heads"), [(0.9, 0.6), (0.1, 0.85), (0.5, 0.35)])
def test_the_steps_are_the_two_projections(weight, heads):
    p, q, refitted = em_path(weight, heads, 2)
    share = least(lambda r: stats.entropy(completion(heads, r), p))
    np.testing.assert_allclose(q, completion(heads, share), atol=1e-6)
    np.testing.assert_allclose(refitted[0], least(lambda w: stats.entropy(q, model(w))), atol=1e-6)


@pytest.mark.parametrize(("heads", "best"), [(0.6, 0.2), (0.9, 0.8), (0.35, 0)])
def test_the_likelihood_climbs_to_its_maximum(heads, best):
    fits = em_path(0.5, heads, 400)[::2]
    assert (np.diff(stats.binom.logpmf(round(100 * heads), 100, 1 - fits[:, 2])) > -1e-12).all()
    assert fits[-1, 0] == pytest.approx(best, abs=1e-9)


def test_the_stereographic_map_keeps_fishers_angles():
    steps = 1e-6 * np.array([[1, -1, 0], [0, 1, -1]])
    for p in np.random.default_rng(0).dirichlet([2, 2, 2], 10):
        drawn = Stereographic().project(p + steps) - Stereographic().project(p - steps)
        ratios = drawn @ drawn.T / ((steps / p) @ steps.T)
        np.testing.assert_allclose(ratios, ratios[0, 0], rtol=1e-6)
