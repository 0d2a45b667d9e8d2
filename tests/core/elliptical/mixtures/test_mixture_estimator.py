import pickle

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.utils.estimator_checks import parametrize_with_checks

from raolab.core import MGGD, EllipticalMixture, StudentT
from raolab.core.elliptical.mixtures.mixture import Mixture
from support import streams

CENTRES, SCATTER = [[0, 0], [14, 0], [6, 12]], [[1, 0.4], [0.4, 0.8]]
TRUTHS = {
    law.family: Mixture([0.5, 0.3, 0.2], [law(centre, SCATTER, beta) for centre in CENTRES])
    for law, beta in ((MGGD, 1.5), (StudentT, 4))
}
each_family = pytest.mark.parametrize("family", TRUTHS)


def excess(fitted, family):
    fresh = TRUTHS[family].draw(20_000, 99)[0]
    return TRUTHS[family].logpdf(fresh).mean() - fitted.score(fresh)


def streamed(rows, chunk, family="mggd", **options):
    return streams.streamed(EllipticalMixture(3, family, **options), rows, chunk)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@parametrize_with_checks(
    [
        EllipticalMixture(),
        EllipticalMixture(2, "student-t"),
        EllipticalMixture(2, method="cig-as", passes=5),
    ]
)
def test_scikit_learn_accepts_the_mixture(estimator, check):
    check(estimator)


@each_family
@pytest.mark.parametrize("method", ["auto", "em", "cig-ds", "cig-ob", "cig-as"])
@pytest.mark.parametrize("n", [5000, 30_000])
def test_sorted_rows_are_fitted(family, method, n):
    rows = TRUTHS[family].draw(n, 0)[0]
    fitted = EllipticalMixture(3, family, method=method).fit(rows[rows[:, 0].argsort()])
    assert excess(fitted, family) < 0.008
    assert fitted.converged_ and not fitted.events_


@each_family
@pytest.mark.parametrize("method", ["auto", "sg", "cig-ds"])
def test_units_origin_and_order_change_nothing(family, method):
    rows = TRUTHS[family].draw(600, 1)[0]
    estimator = EllipticalMixture(3, family, method=method, passes=10)
    expected = estimator.fit(rows).predict_proba(rows)
    for moved in (rows * 1e-9, rows * 1e6, rows + 1e6, rows * [1e-5, 1e4]):
        np.testing.assert_allclose(
            estimator.fit(moved[::-1]).predict_proba(moved), expected, atol=1e-3
        )


def test_every_seed_finds_the_same_partition():
    rows, labels = TRUTHS["mggd"].draw(500, 2)
    for seed in range(20):
        found = EllipticalMixture(3, random_state=seed).fit_predict(rows)
        assert adjusted_rand_score(labels, found) == 1


def test_a_small_table_gives_no_tails_that_rule_out_new_rows():
    def mean_excess(family, method="auto"):
        tables = (TRUTHS["mggd"].draw(60, seed)[0] for seed in range(10))
        fits = (EllipticalMixture(3, family, method=method).fit(rows) for rows in tables)
        return np.mean([excess(fitted, "mggd") for fitted in fits])

    assert mean_excess("mggd") < mean_excess("gaussian") + 0.1
    assert mean_excess("mggd", "em") > 1


def test_light_tails_are_still_found_in_enough_rows():
    fitted = EllipticalMixture(3).fit(TRUTHS["mggd"].draw(10_000, 11)[0])
    assert [law.beta for law in fitted.components_] == pytest.approx([1.5] * 3, abs=0.15)


def test_a_long_sorted_table_is_fitted():
    rows = TRUTHS["mggd"].draw(1_000_003, 12)[0]
    fitted = EllipticalMixture(3).fit(rows[rows[:, 0].argsort()])
    assert excess(fitted, "mggd") < 0.0005


def test_a_small_distant_cluster_is_found():
    rng = np.random.default_rng(0)
    rows = np.vstack([rng.normal(0, 1, (1960, 2)), rng.normal(30, 1, (40, 2))])
    assert EllipticalMixture(2).fit(rows).weights_.min() == pytest.approx(0.02, abs=1e-3)


def test_bic_is_least_at_the_true_size():
    rows = TRUTHS["student-t"].draw(1500, 3)[0]
    bics = {k: EllipticalMixture(k, "student-t").fit(rows).bic(rows) for k in (2, 3, 4)}
    assert min(bics, key=bics.get) == 3


def test_samples_follow_the_fit():
    fitted = EllipticalMixture(3).fit(TRUTHS["mggd"].draw(1000, 4)[0])
    rows, labels = fitted.sample(5000)
    assert (fitted.predict(rows) == labels).all()
    np.testing.assert_allclose(np.bincount(labels) / 5000, fitted.weights_, atol=0.03)


@pytest.mark.parametrize("method", ["auto", "cig-ob", "cig-as"])
def test_chunks_and_questions_do_not_change_a_stream(method):
    rows = TRUTHS["mggd"].draw(30_000, 5)[0]
    whole, parts = (
        streamed(rows, 100_000, method=method),
        streamed(rows[:15_000], 57, method=method),
    )
    parts.predict(rows[:1])
    for row in rows[15_000:16_000]:
        parts.partial_fit([row])
    parts.partial_fit(rows[16_000:])
    np.testing.assert_array_equal(parts.score_samples(rows), whole.score_samples(rows))
    assert excess(whole, "mggd") < 0.003 and not whole.events_
    assert parts.n_samples_seen_ == 30_000


def test_a_stream_keeps_constant_memory():
    rows = TRUTHS["mggd"].draw(300_000, 6)[0]
    for n in (30_000, 300_000):
        assert len(pickle.dumps(streamed(rows[:n], 50_000))) < rows[:20_000].nbytes


@each_family
@pytest.mark.parametrize("place", [50, 5000, 24_000])
def test_one_wild_value_does_no_harm(family, place):
    rows = TRUTHS[family].draw(25_000, 7)[0]
    rows[place, 0] = 1e9
    assert excess(streamed(rows, 1000, family), family) < 0.005
    assert excess(EllipticalMixture(3, family).fit(rows), family) < 0.005
    assert excess(EllipticalMixture(3, family).fit(rows[:6000]), family) < 0.01


@each_family
def test_a_sorted_stream_falls_back_on_its_sample_and_says_so(family):
    rows, labels = TRUTHS[family].draw(60_000, 8)
    fitted = streamed(rows[labels.argsort()], 5000, family)
    assert excess(fitted, family) < 0.005
    assert "sorted" in fitted.events_[-1]


@pytest.mark.parametrize("order", streams.ORDERS)
def test_a_stream_in_any_order_gives_the_right_mixture(order):
    rows = streams.ORDERS[order](TRUTHS["student-t"].draw(25_000, 8)[0])
    assert excess(streamed(rows, 900, "student-t"), "student-t") < 0.005


@pytest.mark.parametrize("first", [500, 12_000])
def test_partial_fit_goes_on_from_fit(first):
    rows = TRUTHS["mggd"].draw(40_000, 9)[0]
    fitted = EllipticalMixture(3).fit(rows[:first]).partial_fit(rows[first:])
    assert fitted.n_samples_seen_ == 40_000 and excess(fitted, "mggd") < 0.002


@each_family
def test_rounded_values_do_not_collapse_a_component(family):
    rows, labels = TRUTHS[family].draw(3000, 10)
    fitted = EllipticalMixture(3, family).fit(rows.round())
    assert adjusted_rand_score(labels, fitted.predict(rows)) > 0.98
    assert excess(fitted, family) < 0.1 and "Repeated" in fitted.events_[0]


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({"n_components": 0}, np.eye(9, 2), "whole number"),
        ({"n_components": 4}, np.eye(9, 2), "at least 12 rows"),
        ({"family": "cauchy"}, np.eye(9, 2), "family must be"),
        ({"method": "newton"}, np.eye(9, 2), "method must be"),
        ({}, np.eye(9, 2) * [1, 0], "Column 2 is constant"),
    ],
)
def test_bad_input_is_named(options, rows, message):
    with pytest.raises(ValueError, match=message):
        EllipticalMixture(**options).fit(rows)
