import pickle

import numpy as np
import pandas as pd
import pytest

from raolab.core import DistributionClassifier, PopulationClassifier
from raolab.core.populations.rules import RULES

LABELS = np.arange(24) % 2


def check(model, X):
    """Predicting first fills whatever the model keeps for later."""
    expected = model.fit(X, LABELS).predict_proba(X)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict_proba(X), expected)


@pytest.mark.parametrize("rule", RULES)
def test_a_classifier_of_small_populations_survives(rule):
    X = np.random.default_rng(0).uniform(1, 2, (24, 3))
    X[:, 2] = 8
    check(PopulationClassifier(rule, columns="mean,sd,n"), X)


def test_a_classifier_of_whole_populations_survives():
    rng = np.random.default_rng(0)
    columns = ({"a": rng.normal(0, 1 + k, 30), "b": rng.choice([*"xyz"], 30)} for k in LABELS)
    check(DistributionClassifier(), list(map(pd.DataFrame, columns)))
