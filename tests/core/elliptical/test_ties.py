"""Rounding and point masses, in one law and in mixtures."""

import pickle

import numpy as np
import pytest
from scipy import stats

from raolab.core import EllipticalEstimator, EllipticalMixture
from raolab.core.elliptical.mixtures.fitting import compare_mixtures
from raolab.core.elliptical.ties import find_ties
from raolab.core.steps import finish
from support.streams import streamed

each_family = pytest.mark.parametrize("family", ["gaussian", "mggd", "student-t"])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def spend(rng, zeros, n=2000):
    return rng.normal(105, 3, (n, 1)).round(2) * (rng.random((n, 1)) > zeros)


@pytest.mark.parametrize("n", [100, 5000])
def test_counts_and_rounded_values_have_no_mass(rng, n):
    counts = rng.poisson([0.2, 3, 40], (n, 3)), rng.geometric(0.3, (n, 1))
    rows = np.hstack([*counts, rng.normal(0, [0.6, 5, 300], (n, 3)).round()])
    ties = find_ties(rows)
    assert not ties.masses
    assert (ties.steps == 1).all()


@pytest.mark.parametrize("zeros", [0, 0.5, 0.95])
def test_noise_is_as_wide_as_the_rounding_and_no_wider(rng, zeros):
    # Differences of rounded values are equal only up to floating-point error.
    rows = rng.normal(900, 0.1, (3000, 1)).round(1) - rng.normal(400, 0.1, (3000, 1)).round(1)
    rows *= rng.random(rows.shape) > zeros
    noise = find_ties(rows).dither(rows, rng) - rows
    assert np.abs(noise).max() == pytest.approx(0.05, rel=0.01)


@pytest.mark.parametrize("fit", ["fit", "partial_fit"])
def test_a_gaussian_gets_no_noise(rng, fit):
    for rows in (spend(rng, 0.5), rng.normal(size=(90, 1)).round()):
        single = getattr(EllipticalEstimator(beta=1), fit)(rows).distribution_
        (only,) = getattr(EllipticalMixture(1, "gaussian"), fit)(rows).components_
        for law in (single, only):
            assert (law.loc[0], law.scatter[0, 0]) == pytest.approx((rows.mean(), rows.var()))


@pytest.mark.parametrize("family", ["mggd", "student-t"])
@pytest.mark.parametrize("fit", ["fit", "partial_fit"])
def test_a_law_that_would_shrink_onto_a_mass_matches_the_moments(rng, family, fit):
    rows = spend(rng, 0.95)
    fitted = getattr(EllipticalEstimator(family), fit)(rows)
    (mass,), law = fitted.point_masses_, fitted.distribution_
    assert (mass.column, mass.value, mass.share) == (0, 0, np.mean(rows == 0))
    assert (law.loc[0], law.covariance[0, 0]) == pytest.approx((rows.mean(), rows.var()))
    assert "point mass" in fitted.ending_.advice


@each_family
@pytest.mark.parametrize("zeros", [0.1, 0.5, 0.95])
def test_zeros_are_a_component_without_spread(rng, family, zeros):
    rows = spend(rng, zeros)
    fitted = pickle.loads(pickle.dumps(EllipticalMixture(2, family).fit(rows)))
    mass, rest = fitted.components_
    assert (mass.loc[0], mass.covariance[0, 0]) == (0, 0)
    assert fitted.weights_[0] == pytest.approx(np.mean(rows == 0))
    assert rest.loc[0] == pytest.approx(105, abs=0.6)
    assert np.sqrt(rest.covariance[0, 0]) == pytest.approx(3, rel=0.15)
    assert (fitted.predict(rows) == (rows[:, 0] != 0)).all()
    assert np.mean(fitted.sample(4000)[0] == 0) == pytest.approx(zeros, abs=0.04)
    assert "point mass at 0" in fitted.events_[0]


def test_a_mass_in_one_column_leaves_the_others_their_law(rng):
    rows = rng.normal(50, 5, (1500, 3))
    rows[:, 1] = rows[:, 1].round(2)
    rows[:500, 1] = 0
    fitted, on = EllipticalMixture(2, "gaussian").fit(rows), rows[:500, [0, 2]]
    others = stats.multivariate_normal(on.mean(0), np.cov(on.T, bias=True))
    expected = np.log(1 / 3 / 0.01) + others.logpdf(on)
    assert fitted.score_samples(rows[:500]) == pytest.approx(expected, abs=1e-5)
    assert fitted.mixture_.unknowns == (5 + 1) + 9 + 1


def test_bic_finds_a_floor_a_ceiling_and_two_lumps(rng):
    lumps = rng.normal([30, 60] * 300, 3).round(1)
    rows = np.r_[np.zeros(200), np.full(100, 99.0), lumps][:, None]
    best = finish(compare_mixtures(rows, ["gaussian"], range(1, 7))).best.mixture
    assert np.sort(best.centres[:, 0]) == pytest.approx([0, 30, 60, 99], abs=0.5)
    assert [law.rank for law in best.components] == [0, 0, 1, 1]


def test_a_few_prices_are_all_masses(rng):
    rows = rng.choice([0, 9.99, 49.99], (300, 1))
    best = finish(compare_mixtures(rows, ["mggd"], range(1, 9))).best.mixture
    assert sorted(best.centres[:, 0]) == [0, 9.99, 49.99]


def test_a_small_mass_does_not_take_the_place_of_a_cluster(rng):
    rows = rng.normal([[0, 0], [8, 8]] * 500)
    rows[:20] = 0
    fitted = EllipticalMixture(2, "gaussian").fit(rows)
    assert np.sort(fitted.means_[:, 0]) == pytest.approx([0, 8], abs=0.2)
    assert "no component of its own" in fitted.events_[0]


def test_bic_does_not_fit_the_noise_on_counts(rng):
    best = finish(
        compare_mixtures(rng.poisson(0.1, (2000, 1)) + 0.0, ["gaussian"], range(1, 6))
    ).best
    assert best.mixture.centres.min() > -0.1 and len(best.mixture.weights) <= 3


def test_a_mass_that_comes_late_in_a_stream_is_seen(rng):
    rows = -np.sort(-spend(rng, 0.4, 30_000), axis=0)
    fitted = streamed(EllipticalMixture(2), rows, 999)
    assert fitted.weights_ == pytest.approx([0.4, 0.6], abs=0.02)
    assert fitted.means_[:, 0] == pytest.approx([0, 105], abs=0.2)
