import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from raolab.core.geometry.halfplane import pair
from raolab.core.populations.diagnostics import normality, quantile_plot, separation
from raolab.core.populations.outliers import NormalSample, OutlierTest
from support.simulated import draw


def test_separation_on_a_vertical_line_is_the_r_squared_of_log_sd(rng):
    labels = np.tile([0, 2, 2, -1], 20)
    logs = rng.normal(labels[:, None] * [0, 0.5, 3], 1)
    points = np.append(pair(7, np.exp(logs)), np.ones((80, 1, 2)), axis=1)
    known = labels >= 0
    expected = [np.corrcoef(band[known], labels[known])[0, 1] ** 2 for band in logs.T]
    assert_allclose(separation(points, labels), [*expected, 0], atol=1e-12)
    assert not separation(points, np.full(80, -1)).any()


@pytest.mark.parametrize(
    ("law", "reason"),
    [
        (stats.norm(1e9, 0.01), ""),
        (stats.gamma(30), ""),
        (stats.expon(), "skewed to the right"),
        (stats.weibull_max(1), "skewed to the left"),
        (stats.t(2), "heavy-tailed"),
        (stats.arcsine(), "flat or two-peaked"),
    ],
)
def test_normality_names_large_departures(law, reason, rng):
    found = normality(law.rvs(5000, random_state=rng))
    assert found == reason


def test_normality_needs_evidence(rng):
    assert sum(bool(normality(rng.normal(size=n))) for n in [1, 3, 8, 12, 20, 30] * 30) <= 2
    assert not normality(np.ones(50))
    assert not normality(rng.exponential(size=200), effective_size=4)


@pytest.mark.parametrize(("count", "n"), [(10, None), (150, 4), (2000, None)])
def test_the_envelope_holds_a_class_that_follows_g(count, n, rng):
    held = []
    for _ in range(15):
        points, _, sizes = draw(rng, [0.2], count, n=n)
        pairs, ring = quantile_plot(points[:, 0], n and sizes[:, 0])
        low, high = ring[: len(pairs), 1], ring[-2 : len(pairs) - 1 : -1, 1]
        held.append(((low < pairs[:, 1]) & (pairs[:, 1] < high)).all())
    assert len(pairs) <= 300 and (ring[0] == ring[-1]).all()
    assert sum(held) >= 13


def test_the_envelope_does_not_hold_a_tight_class_mixed_with_a_wide_one(rng, inside):
    points = np.concatenate([draw(rng, [gamma], 100)[0][:, 0] for gamma in (0.1, 0.5)])
    pairs, ring = quantile_plot(points)
    assert inside([ring], pairs).mean() < 0.6
    with pytest.raises(ValueError, match="two populations"):
        quantile_plot(points[:1])


def test_a_left_out_vector_gets_hotellings_p_value(rng):
    vectors, kept = rng.normal(size=(9, 1, 2)), np.ones((9, 1), bool)
    others, offset = vectors[1:, 0], vectors[0, 0] - vectors[1:, 0].mean(axis=0)
    t_squared = offset @ np.linalg.solve(np.cov(others.T), offset) * 8 / 9
    found = NormalSample.of(vectors, kept).without(vectors, kept).p_values(vectors)
    assert_allclose(found[0, 0], stats.f.sf(t_squared * 6 / 14, 2, 6), rtol=0.02)


@pytest.mark.parametrize(
    "options", [{}, {"n": [3, 5, 80]}, {"bands": 5, "correlation": 0.9}, {"stretch": 3}]
)
def test_members_of_a_class_of_eight_are_flagged_at_the_nominal_rate(options, rng):
    rates = []
    for _ in range(150):
        points, labels, sizes = draw(rng, [0.2], 58, **options)
        old, new = (None, None) if sizes is None else (sizes[:8], sizes[8:])
        misfits = OutlierTest.fit(points[:8], labels[:8], old)
        found = misfits.training_p_values, misfits.p_values(points[8:], new)
        rates.append([(p < 0.05).mean() for p in found])
    assert_allclose(np.mean(rates, axis=0), 0.05, atol=0.022)


@pytest.mark.parametrize("n", [None, 10])
@pytest.mark.parametrize(("count", "outliers"), [(8, 1), (12, 2), (60, 10)])
def test_gross_outliers_mask_neither_themselves_nor_new_ones(count, outliers, n, rng):
    points, labels, sizes = draw(rng, [0.1, 0.1], count, bands=2, n=n)
    points[:outliers, 1] *= 1000
    misfits = OutlierTest.fit(points, labels, sizes)
    assert (misfits.training_p_values[:outliers] < 0.001).all()
    assert np.median(misfits.training_p_values[outliers:]) > 0.2
    assert misfits.p_values(points[:1], n) < 0.001


@pytest.mark.parametrize("n", [None, 8])
def test_unlabelled_lone_and_mislabelled_populations_in_any_unit(n, rng):
    points, labels, sizes = draw(rng, [0.05] * 2, 20, n=n)
    points[20:] *= 30
    labels[:3] = -1, 5, 1
    misfits = OutlierTest.fit(points, labels, sizes)
    found = misfits.training_p_values
    assert_allclose(found[0], misfits.p_values(points[:1], n))
    assert found[1] == 1 and found[2] > 0.01
    moved = OutlierTest.fit(points * 1e-9 + pair(1e-6, 0), labels, sizes)
    assert_allclose(moved.training_p_values, found, atol=1e-6)
