import numpy as np
import pytest
from scipy.stats import norm

from raolab.core.halfplane.telling import (
    best_accuracy,
    blend,
    deal,
    law_of_mean,
    likeliest,
    overlap,
)


@pytest.mark.parametrize("b", [(0, 1), (1, 1), (1, 1 + 1e-14), (0, 3), (-2, 0.3), (4, 2)])
def test_accuracy_is_half_the_area_under_the_higher_bell(b):
    x = np.linspace(-30, 30, 200_001)
    expected = np.trapezoid(np.maximum(norm.pdf(x), norm.pdf(x, *b)), x) / 2
    assert best_accuracy((0, 1), b) == pytest.approx(expected, abs=1e-7)
    values, heights = overlap((0, 1), b).T
    assert 1 - np.trapezoid(heights, values) / 2 == pytest.approx(expected, abs=1e-3)


def test_the_likelihood_rule_reaches_the_accuracy_of_the_mean():
    sources, generator = np.array([[0, 2.0], [1, 2.0]]), np.random.default_rng(0)
    rounds = [deal(sources, 9, generator) for _ in range(2000)]
    score = np.mean([likeliest(sources, values) == source for source, values in rounds])
    assert score == pytest.approx(best_accuracy(*law_of_mean(sources, 9)), abs=0.03)


def test_a_blend_has_the_weighted_mean():
    values, heights = blend((0, 1), (4, 2), 0.25).T
    assert np.trapezoid(values * heights, values) == pytest.approx(1, abs=1e-3)
