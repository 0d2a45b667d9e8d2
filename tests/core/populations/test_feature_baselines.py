from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from raolab.core.populations.feature_baselines import BASELINES, baseline_posteriors, features
from raolab.core.populations.samples import Samples
from raolab.core.steps import finish


def test_features_are_those_of_each_population_alone(rng):
    populations = [rng.gamma(2, size=(n, 3)) + 1e6 for n in (40, 3, 900, 7, 41, 2)]
    for rows, found in zip(populations, finish(features(Samples.of(populations))), strict=True):
        quantiles = np.quantile(rows, [0.05, 0.25, 0.5, 0.75, 0.95], axis=0)
        correlations = np.corrcoef(rows.T)[np.triu_indices(3, 1)]
        expected = np.r_[rows.mean(axis=0), np.log(rows.std(axis=0)), correlations, *quantiles]
        assert_allclose(found, expected, rtol=0, atol=1e-7)


def test_missing_values_are_skipped_and_categories_give_their_shares():
    rows = np.array([[1, 0], [np.nan, 2], [4, 2], [9, np.nan]])
    samples = replace(Samples.of([rows]), categories={1: ("a", "b", "c")})
    numbers = pd.Series(rows[:, 0])
    quantiles = numbers.quantile([0.05, 0.25, 0.5, 0.75, 0.95])
    expected = [numbers.mean(), np.log(numbers.std(ddof=0)), *quantiles, 1 / 3, 0, 2 / 3]
    assert_allclose(finish(features(samples))[0], expected)
    only_categories = replace(Samples.of([rows[:, 1:]]), categories={0: ("a", "b", "c")})
    assert_allclose(finish(features(only_categories))[0], expected[-3:])


def test_summaries_give_the_mean_and_the_log_sd():
    assert_allclose(finish(features(np.array([[[3, np.e], [5, 1]]]))), [[3, 5, 1, 0]])


@pytest.mark.parametrize(
    ("name", "model"),
    [
        ("lda", LinearDiscriminantAnalysis(solver="lsqr", shrinkage="auto")),
        ("knn", KNeighborsClassifier(5)),
        ("forest", RandomForestClassifier(200, random_state=0)),
    ],
)
def test_a_baseline_is_scikit_learns_under_the_tables_frequencies(name, model, rng):
    labels = (np.arange(90) % 4).clip(max=2)
    table = (rng.normal(size=(90, 4)) + labels[:, None] / 2) * [1, 10, 100, 1000]
    known, new, priors = table[:60], table[60:], np.bincount(labels[:60]) / 60
    expected = make_pipeline(StandardScaler(), model).fit(known, labels[:60]).predict_proba(new)
    found = finish(baseline_posteriors(name, known, labels[:60], priors, new))
    assert_allclose(found, expected, atol=1e-12)


def test_other_priors_act_as_they_do_in_lda(rng):
    labels = (np.arange(200) < 30).astype(int)
    known, new = rng.normal(size=(200, 1)) + labels[:, None], np.linspace(-2, 3, 50)[:, None]
    found = finish(baseline_posteriors("lda", known, labels, np.array([0.5, 0.5]), new))
    middle = (known[labels == 0].mean() + known[labels == 1].mean()) / 2
    assert_array_equal(found.argmax(axis=1), new[:, 0] > middle)


@pytest.mark.parametrize("name", ["lda", "knn"])
def test_constant_and_absent_channels_do_not_drown_the_others(name, rng):
    labels = np.arange(40) % 2
    populations = [rng.normal([5 * label, 0, 0], 1, (20, 3)) for label in labels]
    for at in (0, 25):
        populations[at][:, 1], populations[at + 1][:, 2] = 0.1, np.nan
    table = finish(features(Samples.of(populations)))
    found = finish(baseline_posteriors(name, table[:20], labels[:20], np.ones(2) / 2, table[20:]))
    assert_array_equal(found.argmax(axis=1), labels[20:])


@pytest.mark.parametrize("name", BASELINES)
@pytest.mark.parametrize("width", [2, 1200])
def test_one_population_a_class_is_enough_to_answer(name, width, rng):
    known = rng.normal(size=(2, width))
    found = finish(baseline_posteriors(name, known, np.arange(2), np.ones(2) / 2, known))
    assert_allclose(found.sum(axis=1), 1)
