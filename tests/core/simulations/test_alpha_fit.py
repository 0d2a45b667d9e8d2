import numpy as np
import pytest
from scipy import integrate, optimize, special, stats

from raolab.core import family
from raolab.core.simulations import alpha_fit
from raolab.core.simulations.alpha_fit import NormalMixture, alpha_terms

between_normals = family("normal").divergence
X = np.linspace(-30, 30, 6001)


def by_definition(log_p, log_q, alpha):
    if abs(alpha) == 1:
        first, second = (log_p, log_q) if alpha < 0 else (log_q, log_p)
        return integrate.simpson(np.exp(first) * (first - second), x=X)
    overlap = integrate.simpson(np.exp((1 - alpha) / 2 * log_p + (1 + alpha) / 2 * log_q), x=X)
    return 4 / (1 - alpha**2) * (1 - overlap)


@pytest.mark.parametrize("alpha", [-1, -0.9999, -0.3, 0, 0.6, 1])
def test_the_closed_form_is_the_integral(alpha):
    p, q = np.array([[0.3, 0.7], [-1, 2]])
    expected = by_definition(stats.norm.logpdf(X, *p), stats.norm.logpdf(X, *q), alpha)
    assert between_normals(p, q, alpha) == pytest.approx(expected)
    assert NormalMixture(p[None], np.ones(1)).divergence(q, alpha) == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [-1, -0.5, 0.5, 1])
def test_the_sign_of_alpha_is_that_of_the_geodesics(alpha):
    ends = np.array([[0.7, 0.1, 0.2], [0.1, 0.3, 0.6]])

    def cost(logs):
        return alpha_terms(np.log(ends), special.log_softmax(logs), alpha).sum()

    middle = special.softmax(optimize.minimize(cost, np.zeros(3)).x)
    assert middle == pytest.approx(family("categorical").geodesic(*ends, 0.5, alpha), abs=1e-4)


@pytest.mark.parametrize("alpha", [-1, 0, 1])
def test_a_ball_has_one_divergence(alpha):
    ring = alpha_fit.ball_of_standard_normal(1, alpha)
    assert between_normals(np.array([0.0, 1]), ring, alpha) == pytest.approx(
        np.full(97, 0.5), rel=1e-5
    )


@pytest.mark.parametrize(
    ("places", "weight", "alpha"),
    [((-2, 2), 0.6, 0.2), ((-2, 2), 0.6, 0.25), ((-4, 4), 0.5, -0.5), ((-1, 1), 0.6, 1)],
)
def test_no_search_finds_a_nearer_normal(places, weight, alpha):
    lumps = NormalMixture(np.column_stack([places, [0.6] * 2]), np.array([weight, 1 - weight]))
    logs = stats.norm.logpdf(X[:, None], places, 0.6)
    log_p = special.logsumexp(logs, axis=1, b=lumps.weights)

    def cost(point):
        return by_definition(log_p, stats.norm.logpdf(X, *point), alpha)

    starts = [(-3, 1), (0.3, 3), (3, 1)]
    least = min(optimize.minimize(cost, x, bounds=[(-5, 5), (0.3, 5)]).fun for x in starts)
    assert cost(lumps.nearest_normal(alpha)) == pytest.approx(least, abs=1e-6)
