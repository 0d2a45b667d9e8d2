import numpy as np
import pytest
from scipy.optimize import approx_fprime, minimize
from scipy.special import rel_entr, softmax

from raolab.core.geometry.mirror_descent import descend, mirror_step, natural_step, plain_step

P, MOVE = np.array([0.6, 0.3, 0.1]), np.array([0.8, 0.24, 0])


@pytest.mark.parametrize(
    ("step", "charge"),
    [
        (plain_step, lambda q: ((q - P) ** 2).sum() / 2),
        (natural_step, lambda q: ((q - P) ** 2 / P).sum() / 2),
        (mirror_step, lambda q: rel_entr(q, P).sum()),
    ],
)
def test_each_step_trades_the_cost_against_its_own_charge(step, charge):
    total = {"type": "eq", "fun": lambda q: q.sum() - 1}
    found = minimize(
        lambda q: MOVE @ q + charge(q), P, bounds=[(1e-6, 1)] * 3, constraints=total, tol=1e-12
    )
    assert step(P, MOVE) == pytest.approx(found.x, abs=1e-5)


def test_a_mirror_step_is_a_natural_step_in_the_natural_coordinates():
    theta, fisher = np.log(P[:2] / P[2]), np.diag(P[:2]) - np.outer(P[:2], P[:2])
    theta -= np.linalg.solve(fisher, approx_fprime(theta, lambda x: MOVE @ softmax([*x, 0])))
    assert mirror_step(P, MOVE) == pytest.approx(softmax([*theta, 0]), abs=1e-6)


def test_only_the_plain_path_leaves():
    assert descend(plain_step, P, MOVE, 20).min(axis=1)[-1] < 0
    assert all(descend(step, P, MOVE, 20).min() > 0 for step in (natural_step, mirror_step))
