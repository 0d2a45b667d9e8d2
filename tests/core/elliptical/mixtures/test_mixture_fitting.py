import json
from pathlib import Path

import numpy as np
import pytest
from sklearn.mixture import GaussianMixture

from raolab.core import MGGD, StudentT
from raolab.core.elliptical.directions import CIG, FULL
from raolab.core.elliptical.mixtures.algorithms import (
    HELD,
    METHODS,
    MixtureDirection,
    final_state,
    iterate,
)
from raolab.core.elliptical.mixtures.mixture import Mixture, Posterior, matched_error
from raolab.core.elliptical.mixtures.starts import mixture_from_centres, start_mixture
from raolab.core.simulations.mixture_trials import random_mixture
from raolab.core.steps import finish

ORACLES = json.loads((Path(__file__).parents[1] / "elliptical-values.json").read_text("utf-8"))[
    "cases"
]
each_family = pytest.mark.parametrize("family", ["mggd", "student-t"])
each_method = pytest.mark.parametrize("method", METHODS)


def problem(family, n=2000, m=2):
    truth = random_mixture(family, m, np.random.default_rng(3))
    return truth, truth.draw(n, 0)[0]


@pytest.mark.parametrize("case", [case for case in ORACLES if case["kind"] == "mixture"])
def test_density_and_responsibilities_match_the_oracle(case):
    given, values = case["inputs"], case["values"]
    law = MGGD if given["family"] == "mggd" else StudentT
    mixture = Mixture(given["w"], [*map(law, given["mu"], given["Sigma"], given["beta"])])
    x = np.array([given["x"]], dtype=float)
    posterior = Posterior(mixture.model, mixture.parameters, x)
    assert [mixture.logpdf(x)[0], -posterior.cost] == pytest.approx([values["log_f"]] * 2, 1e-9)
    for found in (mixture.responsibilities(x)[0], posterior.shares):
        assert found == pytest.approx(values["responsibilities"], 1e-9)


def test_gaussian_em_reaches_scikit_learns_optimum():
    _, rows = problem("mggd")
    start = start_mixture(rows, 3, "gaussian")
    ours = finish(final_state(iterate(rows, start, "em", tolerance=1e-11))).mixture
    peer = GaussianMixture(3, tol=1e-11, reg_covar=0, means_init=start.centres, max_iter=999)
    np.testing.assert_allclose(ours.logpdf(rows), peer.fit(rows).score_samples(rows), atol=1e-3)
    assert ours.bic(rows) == pytest.approx(peer.bic(rows))


@each_family
@pytest.mark.parametrize("gradient", [FULL, CIG])
def test_the_cost_falls_at_the_directions_squared_norm(family, gradient):
    _, rows = problem(family, m=3)
    start = start_mixture(rows, 3, family, "random")
    direction = MixtureDirection(Posterior(start.model, start.parameters, rows), gradient)
    after = direction.follow(step := 1e-7)
    fall = direction.start.cost - after.cost
    assert fall == pytest.approx(direction.predicted_fall(step, after), 1e-4)
    assert fall / step == pytest.approx((direction.coordinates() ** 2).sum(), 1e-4)


@each_family
@each_method
def test_each_method_nears_the_truth(family, method):
    truth, rows = problem(family, 5000)
    start = start_mixture(rows, 3, family)
    steps = list(iterate(rows, start, method))
    first, last = (
        matched_error(truth.model, truth.parameters, steps[i].parameters) for i in (0, -1)
    )
    assert last < (first if method in ("sg", "literal", "cig-constant") else 0.03)
    np.testing.assert_allclose(steps[0].mixture.logpdf(rows), start.logpdf(rows))
    assert [step.ending is None for step in steps] == [True] * (len(steps) - 1) + [False]
    assert (steps[-1].step_size is None) if method == "em" else steps[-1].seen == 25_000


def test_the_error_ignores_the_order_of_components():
    truth, _ = problem("mggd")
    turned = Mixture(truth.weights[::-1], truth.components[::-1])
    assert matched_error(truth.model, truth.parameters, turned.parameters) < 1e-20


@pytest.mark.parametrize("method", ["em", "cig-ds", "cig-as"])
def test_an_empty_component_restarts_and_is_reported(method):
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(0, 1, (1000, 2)), rng.normal(6, 1, (1000, 2))])
    start = Mixture([0.5, 0.5], [MGGD([3, 3], 9 * np.eye(2), 1), MGGD([900, 0], np.eye(2), 1)])
    last = finish(final_state(iterate(rows, start, method, passes=15)))
    assert last.events == ("Component 2 emptied, and restarted as half of component 1.",)
    np.testing.assert_allclose(np.sort(last.mixture.centres, 0), [[0, 0], [6, 6]], atol=0.2)


def test_a_component_that_keeps_collapsing_is_held():
    rows = np.vstack([np.random.default_rng(0).normal(0, 1, (300, 2)), np.full((200, 2), 5.0)])
    last = finish(final_state(iterate(rows, start_mixture(rows, 2, "gaussian"), "em")))
    assert last.ending is HELD and "collapsed" in last.events[0]


@each_family
@each_method
def test_degenerate_rows_give_finite_mixtures(family, method):
    rng = np.random.default_rng(1)
    noise = rng.normal(size=(200, 2))
    line, wild = noise[:, [0, 0]], np.vstack([noise, [1e90, 0]])
    for rows in (0 * noise, noise.round(), line, wild, noise[:4], noise[:, :1]):
        for ridge in (0, 0.01):
            start = start_mixture(rows, 3, family, ridge=ridge)
            last = finish(
                final_state(iterate(rows, start, method, passes=15, ridge=ridge, budget=40))
            )
            assert np.isfinite(last.mixture.logpdf(rows)).all()
            np.testing.assert_allclose(last.mixture.responsibilities(rows).sum(1), 1)


@pytest.mark.parametrize("method", ["em", "cig-ds", "cig-ob", "cig-as"])
def test_the_ridge_is_added_to_the_covariance(method):
    rows = np.random.default_rng(2).normal(size=(5000, 2)) * [2, 0.01]
    last = finish(final_state(iterate(rows, start_mixture(rows, 1, "gaussian"), method, ridge=1.0)))
    np.testing.assert_allclose(last.mixture.components[0].covariance.diagonal(), [5, 1], rtol=0.1)


@each_method
def test_beta_obeys_its_bounds_or_stays(method):
    truth, rows = problem("student-t", 500)
    start = mixture_from_centres(rows, truth.centres, "student-t")
    bounded = finish(final_state(iterate(rows, start, method, beta_bounds=(20, 30)))).mixture
    gaussian = mixture_from_centres(rows, truth.centres, "gaussian")
    fixed = finish(final_state(iterate(rows, gaussian, method, beta_bounds=(20, 30)))).mixture
    assert all(20 <= each.beta <= 30 for each in bounded.components)
    assert [each.beta for each in fixed.components] == [1] * 3
