import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from raolab.core import PopulationClassifier, summarise
from raolab.core.errors import InputError


@pytest.fixture
def rows(rng):
    batch = np.arange(40).repeat(12)
    values = rng.normal([0, 50], [1, 4], (480, 2)) + batch[:, None] % 2
    return pd.DataFrame({"batch": batch, "a": values[:, 0], "size": values[:, 1]})


@pytest.fixture
def X(rows):
    return summarise(rows, ["a", "size"], "batch", columns="mean,sd,n")


Y = np.arange(40) % 2


@pytest.mark.parametrize(
    ("order", "names"),
    [
        ([0, 1, 2, 3, 4, 5], None),
        ([0, 3, 1, 4], None),
        ([5, 1, 0, 4, 2, 3], None),
        ([0, 3, 1, 4], ["mean_a", "mean_size", "std_a", "std_size"]),
        ([1, 0, 4, 3], ["aSD", "aMean", "bSD", "bMean"]),
        ([2, 0, 3, 1, 4], ["n", "Avg 1", "Avg 2", "StDev 1", "StDev 2"]),
        ([0, 3, 1, 4], pd.MultiIndex.from_product([["mean", "std"], ["a", "b"]])),
        ([0, 1, 3, 4], ["max speed", "its spread", "level", "noise"]),
    ],
)
def test_the_names_settle_which_column_is_which(order, names, X):
    columns, kept = ("mean,sd,n", range(6)) if 2 in order else ("mean,sd", [0, 1, 3, 4])
    plain, named = X.to_numpy()[:, kept], X.iloc[:, order]
    named = named if names is None else named.set_axis(names, axis=1)
    expected = PopulationClassifier(columns=columns).fit(plain, Y).predict_proba(plain)
    assert_allclose(PopulationClassifier().fit(named, Y).predict_proba(named), expected)


@pytest.mark.parametrize(
    "names",
    [
        ["a_mean", "b_mean", "a_spread", "b_spread"],
        ["a_mean", "a_var", "b_mean", "b_var"],
        ["a_mean", "a_sd", "a_n", "b_mean"],
        ["a", "b", "a_sd", "b_sd"],
    ],
)
def test_names_that_contradict_their_places_are_refused(names, X):
    with pytest.raises(InputError, match="stands where X should have"):
        PopulationClassifier().fit(X.iloc[:, [0, 1, 3, 4]].set_axis(names, axis=1), Y)


def test_sizes_are_neither_invented_nor_taken_for_a_band(X):
    with pytest.raises(InputError, match="Every third column"):
        PopulationClassifier().fit(X.to_numpy(), Y)
    with pytest.raises(InputError, match="only means and sds"):
        PopulationClassifier(columns="mean,sd,n").fit(X.iloc[:, [0, 1, 3, 4]], Y)


@pytest.mark.filterwarnings("ignore:X .*feature names")
def test_predictions_follow_the_names_or_else_the_fit(X):
    pairs, means_first = X.iloc[:, [0, 1, 3, 4]], X.iloc[:, [0, 3, 1, 4]]
    unnamed = PopulationClassifier().fit(pairs.to_numpy(), Y)
    expected = unnamed.predict_proba(pairs.to_numpy())
    assert_allclose(unnamed.predict_proba(means_first), expected)
    named = PopulationClassifier().fit(means_first, Y)
    assert_allclose(named.predict_proba(means_first.to_numpy()), expected)
    assert_allclose(named.points(means_first), pairs.to_numpy().reshape(40, 2, 2))
    with pytest.raises(InputError, match="names in X say otherwise"):
        PopulationClassifier().fit(np.c_[pairs, pairs.iloc[:, :2]], Y).predict(X)


def test_two_level_names_are_matched_in_any_order(rows):
    X = rows.groupby("batch").agg(["mean", "std"])
    model = PopulationClassifier().fit(X, Y)
    assert_allclose(model.predict_proba(X.iloc[:, ::-1]), model.predict_proba(X))
    with pytest.raises(InputError, match="but the fit had"):
        model.predict(X.rename(columns={"a": "b"}))
