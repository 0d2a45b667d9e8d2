import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer

from raolab.core.simulations import logistic_race as lr

MODEL = lr.example()


def test_the_loss_and_its_minimum_are_scikit_learns():
    fit = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(
        MODEL.features, MODEL.labels
    )
    assert MODEL.best == pytest.approx(fit.coef_[0], abs=1e-4)
    assert MODEL.loss(lr.START) == pytest.approx(
        log_loss(MODEL.labels, expit(MODEL.features @ lr.START))
    )


def test_the_information_is_the_hessian():
    w = np.array([1.0, 0.7])
    assert MODEL.gradient(w) == pytest.approx(approx_fprime(w, MODEL.loss), abs=1e-6)
    assert MODEL.fisher(w) == pytest.approx(approx_fprime(w, MODEL.gradient), abs=1e-6)


def test_adam_is_scikit_learns():
    w = lr.START.copy()
    optimiser = AdamOptimizer([w], 0.1)
    for expected in lr.adam(MODEL, lr.START, np.array([0.1]))[1:, 0]:
        optimiser.update_params([w], [MODEL.gradient(w)])
        assert w == pytest.approx(expected, abs=1e-4)


def test_natural_descent_ignores_any_linear_change():
    change = np.array([[1.0, 3], [-2, 0.5]])
    seen = lr.natural_descent(MODEL.recoded(change), np.linalg.solve(change, lr.START))
    assert seen[:5] @ change.T == pytest.approx(lr.natural_descent(MODEL, lr.START)[:5])


@pytest.mark.parametrize("factor", [0.1, 0.3, 1, 3, 10])
@pytest.mark.parametrize(("key", "method"), [("plain", lr.gradient_descent), ("adam", lr.adam)])
def test_no_step_size_arrives_sooner_than_the_chosen_one(factor, key, method):
    seen, run = MODEL.recoded(lr.rescaling(factor)), lr.race(factor)[key]
    excess = seen.loss(method(seen, lr.START / [1, factor], lr.STEP_SIZES)) - MODEL.loss(MODEL.best)
    assert run.arrival == min(np.flatnonzero(x > 1e-3)[-1] + 1 for x in excess.T)
    assert lr.STEP_SIZES[0] < run.step_size < lr.STEP_SIZES[-1]


def test_no_chosen_run_is_chaotic():
    for factor in np.geomspace(0.1, 10, 60):
        for one, other in zip(*(lr.race(factor * x).values() for x in (1, 1 + 1e-15)), strict=True):
            assert np.abs(one.weights - other.weights).max() < 1e-10, factor
