from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from raolab.core import RiemannianGaussian, summarise
from raolab.core.io.grouping import build_populations
from raolab.core.io.options import Recipe
from raolab.core.populations.population_set import UNLABELLED
from raolab.core.populations.rules import fit_rule

LONG = Recipe(values=("x",), population=("batch",), label="kind")
MONTHLY = Recipe(values=("x",), label="kind", date="day", period="month", transform="log-return")


@pytest.fixture
def batches(rng):
    kind, batch = np.repeat(["a", "b"], 60), np.tile(np.repeat(["b1", "b2", "b10"], 20), 2)
    return pd.DataFrame({"kind": kind, "batch": batch, "x": rng.normal(5, 1, 120)})


@pytest.fixture
def prices(rng):
    walks = np.exp(rng.normal(0, 0.01, (91, 2)).cumsum(axis=0)) * [1, 100]
    return pd.DataFrame(walks, pd.date_range("2024-01-01", periods=91, name="day"), ["a", "b"])


def stacked(prices):
    return prices.reset_index().melt("day", var_name="kind", value_name="x")


def names(populations):
    return [populations.name(index) for index in range(len(populations))]


def test_the_label_is_part_of_the_key_and_order_is_natural(read, batches):
    found = build_populations(read(batches.sample(frac=1, random_state=0)), LONG)
    assert names(found) == [f"{kind} · b{n}" for kind in "ab" for n in (1, 2, 10)]
    rows = batches.x.to_numpy().reshape(6, 20)
    assert_allclose(found.points[:, 0], np.c_[rows.mean(axis=1), rows.std(axis=1)])
    assert_allclose(np.sort(found.samples.values(4, 0)), np.sort(rows[4]))
    assert list(found.labels) == [0, 0, 0, 1, 1, 1]
    summary = summarise(batches, "x", ["kind", "batch"], columns="mean,sd,n")
    assert_allclose(summary.loc["b", "b2"], [*found.points[4, 0], 20])


def test_many_rows_in_populations_of_any_size(read, rng):
    sizes = [70_000, 2, 3, 60_000, *[50] * 400]
    rows = pd.DataFrame({"kind": "a", "batch": np.arange(len(sizes)).repeat(sizes)})
    rows["x"] = rng.normal(rows.batch, 1)
    groups = rows.groupby("batch").x
    found = build_populations(read(rows), LONG)
    assert_allclose(found.points[:, 0], np.c_[groups.mean(), groups.std(ddof=0)])


def test_names_stay_text_and_blank_labels_are_unlabelled(read, batches):
    kinds = ["NA", "12", "007", "=1+1", "<b>x</b>", ""]
    found = build_populations(read(batches.assign(kind=np.repeat(kinds, 20))), LONG)
    assert found.classes == ("007", "12", "<b>x</b>", "=1+1", "NA")
    assert (found.labels[0], found.name(0)) == (UNLABELLED, "b10")


@pytest.mark.parametrize("ddof", [0, 1])
def test_a_summary_gives_the_points_of_its_rows(read, batches, ddof):
    groups = batches.groupby(["kind", "batch"]).x
    summary = pd.DataFrame({"m": groups.mean(), "s": groups.std(ddof=ddof), "n": groups.size()})
    recipe = replace(LONG, shape="summary", values=("m",), sds=("s",), sizes=("n",))
    recipe = replace(recipe, sd_divisor="n-1" if ddof else "n")
    found = build_populations(read(summary.reset_index()), recipe)
    assert_allclose(found.points, build_populations(read(batches), LONG).points)


def test_all_that_is_left_out_is_counted(read, batches):
    extra = "a,one,1\na,flat,0.3\na,flat,0.30000000000000004\na,,2\na,b1,\n\na,b1,oops\n"
    table = read(batches.to_csv(index=False) + extra)
    assert build_populations(table, LONG).constant[:, 0].sum() == 1
    found = build_populations(table, replace(LONG, drop_constant=True))
    assert_array_equal(found.points, build_populations(read(batches), LONG).points)
    assert [(each.unit, each.count, *each.examples) for each in found.left_out] == [
        ("row", 1, "line 127"),
        ("row", 1, "line 125"),
        ("value", 1, "line 126"),
        ("value", 1, "line 128 ('oops')"),
        ("population", 1, "a · flat"),
        ("population", 1, "a · one"),
    ]


@pytest.mark.parametrize("order", ["as is", "newest first", "shuffled", "wide"])
def test_returns_follow_dates_and_cross_months_but_not_series(read, prices, order):
    rows, recipe = stacked(prices), MONTHLY
    if order == "wide":
        rows = prices.reset_index()
        recipe = replace(MONTHLY, shape="wide", values=("a", "b"), label=None, label_by_column=True)
    elif order != "as is":
        rows = rows[::-1] if order == "newest first" else rows.sample(frac=1, random_state=0)
    found = build_populations(read(rows), recipe)
    months = np.log(prices).diff().resample("MS")
    assert_allclose(found.points[:, 0], np.c_[months.mean().unstack(), months.std(0).unstack()])
    assert list(found.sizes[:, 0]) == [30, 29, 31] * 2
    assert found.name(4) == "b · 2024-02"
    assert list(found.times - found.times[0]) == [0, 1, 2] * 2


def test_a_label_that_returns_like_a_season_does_not_split_a_series(read, prices):
    rows = stacked(prices[["a"]]).assign(kind=lambda t: t.day.dt.month % 2)
    found = build_populations(read(rows), MONTHLY)
    assert_allclose(found.samples.values(2, 0), np.log(prices.a).diff()["2024-03"])


def test_differences_refuse_to_mix_series(read, prices):
    with pytest.raises(ValueError, match="Add 'kind'"):
        build_populations(read(stacked(prices)), replace(MONTHLY, label=None))


def test_equal_steps_have_no_spread(read, batches):
    batches.loc[:19, "x"] = (1000 + 0.1 * np.arange(20)).round(1)
    found = build_populations(read(batches), replace(LONG, transform="difference"))
    assert [found.name(at) for at in np.flatnonzero(found.constant)] == ["a · b1"]


def test_weeks_are_iso_weeks(read, prices):
    rows = stacked(prices).assign(day=lambda t: t.day - pd.Timedelta(days=3))
    found = build_populations(read(rows), replace(MONTHLY, period="week", transform="none"))
    assert (names(found)[:2], found.sizes[0, 0]) == (["a · 2023-W52", "a · 2024-W01"], 3)


def test_windows_keep_their_recording_or_their_time(read, batches):
    found = build_populations(read(batches), replace(LONG, window=8))
    assert (list(found.groups), found.times) == (list(np.repeat(range(6), 2)), None)
    assert found.left_out[0].count == 24
    assert_allclose(found.samples.values(3, 0), batches.x[28:36])
    single = build_populations(read(batches), replace(LONG, population=(), window=20))
    assert single.groups is None
    assert_allclose(single.times, [0, 1 / 3, 2 / 3] * 2)
    named = build_populations(read(batches), replace(LONG, group="batch"))
    assert list(named.groups) == [0, 1, 2] * 2


def test_next_months_file_needs_no_label_or_group(read, batches):
    table, recipe = read(batches[["batch", "x"]]), replace(LONG, group="site")
    assert list(build_populations(table, recipe, label_optional=True).labels) == [UNLABELLED] * 3
    with pytest.raises(ValueError, match="no column 'kind'"):
        build_populations(table, recipe)


def runs(rng, count, n, rho):
    values = lfilter([1], [1, -rho], rng.normal(size=(count, n + 50)))[:, 50:]
    return pd.DataFrame({"kind": "a", "batch": np.repeat(range(count), n), "x": values.ravel()})


@pytest.mark.parametrize("by_value", [False, True])
def test_independent_rows_count_in_full(read, rng, by_value):
    rows = runs(rng, 2000, 5, 0)
    found = build_populations(read(rows.sort_values("x") if by_value else rows), LONG)
    assert (found.effective_sizes == 5).all()


@pytest.mark.parametrize(("count", "n"), [(4000, 5), (500, 30), (50, 400)])
def test_correlated_rows_count_for_the_variances_of_their_mean_and_sd(read, rng, count, n):
    correlations = 0.5 ** np.abs(np.subtract.outer(range(n), range(n)))
    found = build_populations(read(runs(rng, count, n, 0.5)), LONG)
    assert_allclose(found.effective_sizes, 2 / (correlations + correlations**2).mean(), rtol=0.08)


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e6, 0), (1, 1e6)])
def test_units_change_nothing(read, rng, scale, shift):
    rows = runs(rng, 20, 30, 0.5)
    plain = build_populations(read(rows), LONG)
    moved = build_populations(read(rows.assign(x=rows.x * scale + shift)), LONG)
    assert_allclose((moved.points - [shift, 0]) / scale, plain.points, atol=1e-8)
    assert_allclose(moved.effective_sizes, plain.effective_sizes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"values": ()}, "at least one"),
        ({"label": "x"}, "no other role"),
        ({"values": ("kind",), "label": None, "transform": "log"}, "does not hold numbers"),
        ({"period": "month"}, "date column"),
        ({"window": 21}, "longer than any series"),
        ({"population": (), "group": "batch"}, "changes within a population"),
        ({"population": (), "label": None}, "what makes a population"),
        ({"shape": "summary"}, "standard deviations"),
        ({"date": "kind"}, "no date"),
    ],
)
def test_bad_recipes_are_named(read, batches, change, message):
    with pytest.raises(ValueError, match=message):
        build_populations(read(batches), replace(LONG, **change))


def test_too_many_classes_are_refused(read, rng):
    with pytest.raises(ValueError, match="300 classes"):
        build_populations(read(runs(rng, 300, 2, 0)), replace(LONG, label="batch"))


def test_the_effective_size_lets_the_exact_fit_find_gamma_in_time_series(read, rng):
    truth = RiemannianGaussian((0, 1), 0.2).rvs(1500, rng)
    noise = lfilter([0.75**0.5], [1, -0.5], rng.normal(size=(1500, 60)))[:, 30:]
    frame = pd.DataFrame(
        {"run": np.arange(1500).repeat(30), "x": (truth[:, :1] + truth[:, 1:] * noise).ravel()}
    )
    found = build_populations(
        read(frame.to_csv(index=False)), Recipe(values=("x",), population=("run",))
    )
    rule = fit_rule("riemannian", found.points, np.zeros(1500, int), sizes=found.effective_sizes)
    assert rule.gammas.item() == pytest.approx(0.2, abs=0.02)
