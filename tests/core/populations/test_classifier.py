import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import StratifiedKFold, cross_val_score

from raolab.core import PopulationClassifier
from raolab.core.populations.rules import RULES, fit_rule

NAMES = np.array(["12", "<b>x</b>", "=1+1"])


@pytest.fixture
def data(classes):
    points, labels = classes
    return points.reshape(len(points), 4), NAMES[labels]


@pytest.mark.parametrize("rule", RULES)
def test_predictions_are_the_rules_and_survive_pickle_and_clone(rule, classes, data):
    (X, y), points = data, classes[0]
    expected = fit_rule(rule, *classes, 2)
    model = PopulationClassifier(rule, shrinkage=2).fit(X, y)
    for twin in (model, pickle.loads(pickle.dumps(model)), clone(model).fit(X, y)):
        assert_array_equal(twin.predict(X), NAMES[expected.decide(points)])
        assert_allclose(
            twin.predict_proba(X), model.calibration_.posteriors(expected.scores(points))
        )


@pytest.mark.parametrize(("priors", "weights"), [("frequency", [40, 25, 12]), ([1, 2, 7],) * 2])
def test_priors_follow_bayes_rule(priors, weights, data):
    X, y = data
    joint = PopulationClassifier().fit(X, y).predict_proba(X) * weights
    model = PopulationClassifier(priors=priors).fit(X, y)
    assert_allclose(model.predict_proba(X), joint / joint.sum(axis=1, keepdims=True))
    assert_array_equal(model.predict(X), NAMES[joint.argmax(axis=1)])


def test_sizes_are_not_taken_for_a_band(data):
    X, y = data
    sized = np.insert(X, [2, 4], 10_000, axis=1)
    model = PopulationClassifier(columns="mean,sd,n").fit(sized, y)
    assert_allclose(model.centres_, PopulationClassifier().fit(X, y).centres_, rtol=1e-3)


@pytest.mark.parametrize("rule", RULES)
def test_a_far_population_still_gets_probabilities(rule, data):
    model = PopulationClassifier(rule).fit(*data)
    assert_allclose(model.predict_proba([[1e9, 1e-9, -1e9, 1e9]]).sum(), 1)


def test_cross_validation_is_stratified_on_sorted_rows(data):
    X, y = (part[np.argsort(data[1])] for part in data)
    scores = cross_val_score(PopulationClassifier(), X, y, cv=3)
    assert_array_equal(scores, cross_val_score(PopulationClassifier(), X, y, cv=StratifiedKFold(3)))
    assert scores.min() > 0.7


def test_a_lone_population_is_said_to_borrow(data):
    X, y = data
    model = PopulationClassifier().fit(X, ["lone", *y[1:]])
    assert model.classes_[model.borrowed_.any(axis=1)].tolist() == ["lone"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "best"}, "rule must be .* not 'best'"),
        ({"columns": "sd,mean"}, "columns must be"),
        ({"columns": "mean,sd,n"}, "repeat the columns"),
        ({"shrinkage": -1}, "shrinkage"),
        ({"shrinkage": "lots", "rule": "nearest"}, "shrinkage"),
        ({"priors": "flat"}, "priors"),
        ({"priors": [1, 1]}, "3 positive"),
        ({"priors": {"12": 1}}, "priors"),
    ],
)
def test_bad_options_are_named(options, message, data):
    model = PopulationClassifier(**options)
    with pytest.raises(ValueError, match=message):
        model.fit(*data)
    with pytest.raises(NotFittedError):
        model.predict(data[0])


@pytest.mark.parametrize(
    ("row", "message"),
    [([0, 1, 0, 0], "above 0"), ([np.nan, 1, 0, 1], "NaN"), ([0, 1], "features")],
)
def test_bad_rows_are_named(row, message, data):
    with pytest.raises(ValueError, match=message):
        PopulationClassifier().fit(*data).predict([row])


def test_sizes_reach_the_fit_and_the_prediction(classes, data, rng):
    (X, y), points = data, classes[0]
    sizes = rng.integers(4, 12, (len(X), 2)).astype(float)
    sized = np.insert(X, [2, 4], sizes, axis=1)
    model = PopulationClassifier(columns="mean,sd,n").fit(sized, y)
    rule = fit_rule("riemannian", *classes, sizes=sizes)
    assert_allclose(model.predict_proba(sized), rule.posteriors(points, sizes))
    assert not np.allclose(rule.posteriors(points, sizes), rule.posteriors(points))
    with pytest.raises(ValueError, match="n must be above 1"):
        model.predict([[0, 1, 5, 50, 10, 0]])
