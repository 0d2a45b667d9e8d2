import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core.populations.rules import fit_rule
from raolab.core.populations.rules.shrinkage import shrink
from support.simulated import draw


def test_imaginary_populations_bring_the_pooled_spread():
    dispersions, counts = np.array([[1.0], [5.0], [0.0]]), np.array([6, 2, 1])
    for extra, expected in [(0, [1, 5, 2]), (2, [1.25, 3.5, 2]), (1e12, [2, 2, 2])]:
        shrunk, borrowed = shrink(dispersions, counts, extra)
        assert_allclose(shrunk[:, 0], expected)
        assert borrowed[:, 0].tolist() == [False, False, True]


@pytest.mark.parametrize("gammas", [[0.3] * 4, [0.1, 0.2, 0.4, 0.8], [0.3]])
@pytest.mark.parametrize("count", [3, 8])
def test_auto_predicts_new_populations_better_than_none(gammas, count, rng):
    points, labels, _ = draw(rng, gammas, count, bands=200)
    new, truth, _ = draw(rng, gammas, 30, bands=200)
    none, auto = (
        fit_rule("riemannian", points, labels, s).scores(new)[np.arange(len(new)), truth].mean()
        for s in (0, "auto")
    )
    assert auto > none


@pytest.mark.parametrize("neighbours", [1, 20])
def test_auto_leaves_a_clearly_tight_class_tight(neighbours):
    dispersions = np.array([1e-3] + [1.0] * neighbours)[:, None]
    shrunk, _ = shrink(dispersions, np.array([5] + [50] * neighbours), "auto")
    assert 1e-3 < shrunk[0, 0] < 1.5e-3
    assert_allclose(shrunk[1:], 1, rtol=0.05)


def test_auto_pools_classes_that_are_alike(rng):
    dispersions = rng.gamma(4, 1 / 5, (30, 1))  # five populations each, of dispersion 1
    shrunk, _ = shrink(dispersions, np.full(30, 5), "auto")
    assert np.log(shrunk).std() < 0.4 * np.log(dispersions).std()
    assert_allclose(np.median(shrunk), 1, rtol=0.25)
