from itertools import product

import numpy as np
import pytest
from scipy import integrate, optimize, stats

from raolab.core import family
from raolab.core.simulations import chernoff

DICE = np.array([[0.6, 0.15, 0.25], [0.2, 0.4, 0.4]])
MIRRORED = np.array([[0.5, 0.2, 0.3], [0.2, 0.5, 0.3]])


def test_the_information_is_the_top_of_the_arch_by_quadrature():
    p, q, x = np.array([-2, 0.8]), np.array([2, 2.6]), np.linspace(-30, 30, 2001)

    def potential(t):
        blend = np.exp((1 - t) * stats.norm.logpdf(x, *p) + t * stats.norm.logpdf(x, *q))
        return np.log(integrate.simpson(blend, x=x))

    found, best = optimize.minimize_scalar(potential, bounds=(0, 1)), chernoff.chernoff
    share, _, information = best(family("normal"), p, q)
    assert (share, information) == pytest.approx((found.x, -found.fun), abs=1e-5)
    arch = chernoff.divergences_along(family("normal"), p, q, 0.3)[2]
    assert arch == pytest.approx(-potential(0.3))


def test_the_bayes_error_agrees_with_a_sum_over_all_sequences():
    chances = DICE[:, list(product(range(3), repeat=6))].prod(axis=-1)
    assert chernoff.bayes_error(DICE, 6) == pytest.approx(chances.min(axis=0).sum() / 2)


@pytest.mark.parametrize("dice", [DICE, MIRRORED, DICE[[0, 0]]])
def test_the_simulation_scatters_about_the_exact_error(dice):
    exact = [chernoff.bayes_error(dice, int(rolls)) for rolls in chernoff.STOPS]
    low, high = stats.binom.interval(0.9999, chernoff.ROUNDS, exact)
    counts = (chernoff.simulated_errors(dice) * chernoff.ROUNDS).round()
    assert ((low <= counts) & (counts <= high)).all()


def test_the_prefactor_is_right_in_the_long_run():
    best, rolls = chernoff.chernoff(family("categorical"), *DICE), 700
    first, both = np.triu_indices(rolls + 1)
    tallies = np.column_stack([first, both - first, rolls - both])
    exact = np.minimum(*(stats.multinomial.pmf(tallies, rolls, die) for die in DICE)).sum() / 2
    assert chernoff.refined_error(DICE, best, rolls) / exact == pytest.approx(1, abs=0.02)
