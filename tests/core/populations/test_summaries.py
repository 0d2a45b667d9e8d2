import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from raolab.core import PopulationClassifier, summarise
from raolab.core.errors import InputError
from raolab.core.populations.sampling import autocorrelation
from raolab.core.populations.summaries import moments, stable_order

KEYS = ["label", "batch"]


@pytest.fixture
def table(rng):
    label = np.repeat(["<b>x</b>", "NA"], 120)
    spread = np.where(label == "NA", 3, 1)
    return pd.DataFrame(
        {
            "label": label,
            "batch": np.tile(np.arange(6), 40),
            "u": rng.normal(0, spread),
            "v": rng.normal(9999, 0.3, 240),
        }
    )


def test_a_row_for_each_label_and_batch(table):
    summary = summarise(table, ["u", "v"], KEYS)
    assert list(summary.columns) == ["u_mean", "u_sd", "v_mean", "v_sd"]
    assert len(summary) == 12
    assert set(summary.index.get_level_values("label")) == {"<b>x</b>", "NA"}
    for (label, batch), row in summary.iterrows():
        u, v = table[(table.label == label) & (table.batch == batch)][["u", "v"]].to_numpy().T
        assert_allclose(row, [u.mean(), u.std(), v.mean(), v.std()], rtol=1e-10)


def test_float32_gives_the_float64_summary(table):
    single = table.astype({"v": "float32"})
    double = single.astype({"v": "float64"})
    assert summarise(single, "v", "batch").equals(summarise(double, "v", "batch"))


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6)])
def test_a_change_of_unit_changes_no_gamma_or_class(table, scale, shift):
    results = []
    for version in (table, table.assign(u=table.u * scale + shift)):
        X = summarise(version, "u", KEYS)
        model = PopulationClassifier().fit(X, X.index.get_level_values("label"))
        results.append((model.model_.gammas, list(model.predict(X))))
    assert_allclose(results[0][0], results[1][0], rtol=1e-8)
    assert results[0][1] == results[1][1]


@pytest.mark.parametrize("values", [[4.2], [0.1] * 7, [0.3, 0.1 + 0.2], [np.nan, np.nan]])
def test_a_population_without_spread_is_left_out_named_and_counted(table, values):
    flat = pd.DataFrame({"label": "NA", "batch": 99, "u": values})
    with pytest.warns(UserWarning, match=r"Left out 1 .*'NA', 99"):
        summary = summarise(pd.concat([table, flat]), "u", KEYS)
    assert summary.attrs["left_out"] == [("NA", 99)]
    assert summary.equals(summarise(table, "u", KEYS))


def test_missing_measurements_are_skipped(table):
    holed = table.assign(u=table.u.mask(table.index < 5).astype("Float64"))
    assert_allclose(summarise(holed, "u", KEYS), summarise(table[5:], "u", KEYS))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda t: t.drop(columns="u"), "no column 'u'"),
        (lambda t: t.rename(columns={"v": "u"}), "2 columns named 'u'"),
        (lambda t: t.assign(u="tall"), "'u'.*not.*number.*'tall'"),
        (lambda t: t.assign(u=pd.Timestamp("2020-01-01")), "'u'.*not.*number"),
        (lambda t: t.assign(u=t.u.mask(t.index == 3, np.inf)), "'u'.*infinite"),
        (lambda t: t.assign(batch=t.batch.mask(t.index < 3)), "'batch'.*empty in 3 row"),
    ],
)
def test_bad_tables_are_named(table, spoil, message):
    with pytest.raises(ValueError, match=message):
        summarise(spoil(table), "u", KEYS)


@pytest.mark.parametrize(("values", "by"), [([], "batch"), ("u", []), (["u", "u"], "batch")])
def test_bad_choices_of_columns_are_named(table, values, by):
    with pytest.raises(ValueError, match="column"):
        summarise(table, values, by)


@pytest.mark.parametrize("run", [1, 50])
def test_stable_order_is_a_stable_argsort(rng, run):
    codes = rng.choice([0, 3, 4, 90], 200).repeat(run).astype(np.int32)
    order, starts = stable_order(codes)
    assert order.tolist() == np.argsort(codes, kind="stable").tolist()
    assert starts.tolist() == np.unique(codes[order], return_index=True)[1].tolist()


def test_runs_with_holes_are_reduced_as_if_each_stood_alone(rng):
    empty, rising = np.full(3, np.nan), np.array([np.nan, 1, 2, np.nan, 5])
    runs = [empty, rng.normal(size=9), rising, empty, np.r_[rng.normal(size=7), np.nan], empty]
    values, starts = np.concatenate(runs), np.cumsum([0, *map(len, runs[:-1])])
    found = moments(values, starts)
    correlation, monotone = autocorrelation(values, starts, found.mean)
    assert found.n.tolist() == [0, 9, 3, 0, 7, 0]
    assert monotone[[1, 2, 4]].tolist() == [False, True, False]
    for at in (1, 2, 4):
        known = runs[at][~np.isnan(runs[at])]
        residuals = known - known.mean()
        expected = (
            known.mean(),
            known.std(),
            residuals[1:] @ residuals[:-1] / (residuals @ residuals),
        )
        assert_allclose((found.mean[at], found.sd[at], correlation[at]), expected)


def test_a_table_without_rows_has_no_populations(table):
    assert summarise(table[:0], table.columns[-1], KEYS).shape == (0, 2)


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
