from itertools import islice

import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core import RiemannianGaussian, distance, exp_map, log_map
from raolab.core.simulations.centre_descent import ARRIVED, CentreSearch, DescentOutcome

START = (3, 0.5)


@pytest.fixture(params=[0.5, 1, 2])
def points(request, rng):
    return RiemannianGaussian((0, 1), request.param).rvs(30, rng)


def long_run(search, step, count):
    path = list(islice(search.constant_steps(START, step), count))
    return distance(path, search.centre)


def test_the_path_is_the_papers_iteration(points):
    run = CentreSearch(points).constant(START, 0.2, 5)
    assert len(run.path) == 6
    pulls = log_map(run.path[:-1], points[:, None]).mean(axis=0)
    assert_allclose(run.path, [START, *exp_map(run.path[:-1], 0.2 * pulls)])
    assert_allclose(run.errors, distance(run.path, RiemannianGaussian.fit(points).centre))


def test_an_unfinished_run_goes_on_to_converge(points):
    search = CentreSearch(points)
    step = 0.97 * search.longest_stable_step
    assert search.constant(START, step, 5).outcome is DescentOutcome.UNFINISHED
    run = search.constant(START, step, 500)
    assert run.outcome is DescentOutcome.CONVERGED
    assert run.errors[-1] <= ARRIVED < run.errors[-2]


def test_an_oscillating_run_ends_in_a_cycle_of_two(points):
    search = CentreSearch(points)
    step = 1.03 * search.longest_stable_step
    assert search.constant(START, step, 20).outcome is DescentOutcome.OSCILLATING
    errors = long_run(search, step, 300)
    assert errors[-1] > 0.1
    assert_allclose(errors[-1], errors[-3], rtol=1e-4)


@pytest.mark.parametrize("step", [2, 2.1, 10])
def test_a_diverging_run_goes_on_to_fly_off(points, step):
    search = CentreSearch(points)
    assert search.constant(START, step, 2).outcome is DescentOutcome.DIVERGING
    assert search.constant(START, step, 500).errors[-1] > 30


def test_a_run_that_flies_off_is_not_said_to_oscillate(rng):
    run = CentreSearch(RiemannianGaussian((0, 1), 3).rvs(30, rng)).constant(START, 1.9, 50)
    assert run.errors[-1] > 30
    assert run.outcome is DescentOutcome.DIVERGING


@pytest.mark.parametrize("start", [START, (0, 1e20)])
def test_newton_arrives_before_a_safe_constant_step(points, start):
    search = CentreSearch(points)
    newton, constant = search.newton(start, 200), search.constant(start, 0.3, 200)
    assert newton.outcome is constant.outcome is DescentOutcome.CONVERGED
    assert len(newton.path) < len(constant.path)


@pytest.mark.parametrize("step", [0, 11, np.nan])
def test_a_bad_step_is_named(step):
    with pytest.raises(ValueError, match="step size"):
        CentreSearch([(0, 1), (1, 1)]).constant(START, step, 5)
