"""Constant, absent and categorical bands, and the choice of a band's family."""

import json
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from raolab.assets import ROOT
from raolab.core import distance, family
from raolab.core.errors import InputError
from raolab.core.io.grouping import build_populations
from raolab.core.io.recipe import carry_over, complete, propose
from raolab.core.io.tables import read_table
from raolab.core.populations import reports
from raolab.core.populations.band_fits import band_fits
from raolab.core.populations.rules import RULES
from raolab.core.populations.study import ModelOptions, Study
from raolab.viz.cli import main
from raolab.viz.site.preparation import _without_rows, reduce
from support.tables import drawn, drinks


@pytest.fixture
def read(tmp_path):
    def read(frame):
        frame.to_csv(tmp_path / "table.csv", index=False)
        return read_table(tmp_path / "table.csv")

    return read


def grouped(table, **given):
    return build_populations(table, complete(table, **given))


def rainy(each=12, dry=0.6):
    return drawn(
        each,
        rain=lambda rng, k: rng.gamma(4, 1 + k, 20) * (rng.random() > dry),
        heat=lambda rng, k: rng.normal(5 * k, 1, 20),
    )


@pytest.mark.parametrize("rule", RULES)
def test_dry_populations_stay_and_wreck_no_rule(read, rule):
    populations = grouped(read(rainy()))
    assert (len(populations), populations.bands) == (36, ("rain", "heat"))
    assert populations.constant[:, 0].sum() > 15
    found = Study.fit(populations, ModelOptions(rule)).predict()
    assert (found.predicted == populations.labels).mean() > 0.9


def test_a_stand_in_follows_the_unit_and_is_never_exported(read):
    frame = rainy()
    one, other = (grouped(read(frame.assign(rain=frame.rain * unit))) for unit in (1, 1e-6))
    np.testing.assert_allclose(one.points[:, 0] * 1e-6, other.points[:, 0])
    study = Study.fit(one, ModelOptions("riemannian"))
    saved = reports.predictions(study, study.predict(), 0.01).set_index("batch")
    expected = frame.groupby("batch").rain.std(ddof=0)
    np.testing.assert_allclose(saved.rain_sd[expected.index], expected)


def test_dry_populations_keep_the_rate_of_false_alarms_and_a_lone_stuck_one_is_odd(read):
    frame = rainy(each=150, dry=0.8)
    frame.loc[frame.batch == "a7", "heat"] = 0
    populations = grouped(read(frame))
    p_values = Study.fit(populations, ModelOptions("riemannian")).predict().odd_p_values
    assert populations.name(int(p_values.argmin())) == "a · a7"
    assert 0.01 < (p_values < 0.05).mean() < 0.075


def test_a_band_may_be_absent_or_constant_throughout(read):
    frame = drawn(
        10, x=lambda rng, k: rng.normal(9 * k, 1, 9), y=lambda rng, k: rng.normal(9 * k, 1, 9)
    )
    frame.loc[frame.batch.isin(["a1", "c2"]), "y"] = np.nan
    populations = grouped(read(frame.assign(z=7.5)), values=["x", "y", "z"])
    study = Study.fit(populations, ModelOptions("riemannian"))
    found = study.predict()
    assert found.predicted.tolist() == populations.labels.tolist()
    lacking = reports.predictions(study, found, 0.01).set_index("batch").loc["c2"]
    assert np.isnan(lacking.y_mean)
    assert (lacking.y_n, lacking.z_mean, lacking.z_sd) == (0, 7.5, 0)


def test_a_new_file_gets_the_training_files_stand_ins(read):
    frame = rainy()
    recipe = complete(table := read(frame))
    study = Study.fit(build_populations(table, recipe), ModelOptions("riemannian"))
    at = int(study.populations.constant[:, 0].argmax())
    alone = build_populations(read(frame[frame.batch == study.populations.keys.batch[at]]), recipe)
    np.testing.assert_allclose(study.predict(alone).posteriors[0], study.predict().posteriors[at])


LAWS = {
    "normal": lambda rng, k: rng.normal(50 + k, 2, 60),
    "laplace": lambda rng, k: rng.laplace(k, 1, 60),
    "lognormal": lambda rng, k: rng.lognormal(k, 0.9, 60),
    "gamma": lambda rng, k: rng.gamma(2 + k, 2, 60),
    "exponential": lambda rng, k: rng.exponential(1 + k, 60),
    "beta": lambda rng, k: rng.beta(1 + k, 1.5, 60),
    "poisson": lambda rng, k: rng.poisson(0.5 + k, 60),
    "binomial": lambda rng, k: rng.binomial(1, 0.1 + 0.2 * k, 60),
}


def test_each_law_is_recognised_and_fitted_as_scipy_fits_it(read):
    frame = drawn(10, **LAWS)
    populations = grouped(read(frame), values=list(LAWS))
    fits = dict(zip(LAWS, band_fits(populations), strict=True))
    assert [fit.name for fit in fits.values()] == list(LAWS)
    shape, _, scale = stats.gamma.fit(frame.gamma[frame.batch == "a0"], floc=0)
    np.testing.assert_allclose(fits["gamma"].points[0], [shape, shape * scale], 1e-6)
    published = pickle.dumps(reduce(populations))
    assert not any(value.tobytes() in published for value in frame.gamma.to_numpy()[:200])
    assert [fit.name for fit in band_fits(pickle.loads(published))] == list(LAWS)


def test_a_family_that_the_values_do_not_allow_is_refused(read):
    with pytest.raises(InputError, match="'heat' cannot be gamma: that needs values above 0"):
        band_fits(grouped(read(rainy()), families={"heat": "gamma"}))


def test_categories_are_proposed_clustered_and_never_taken_for_numbers(read):
    frame = drinks()
    populations = grouped(read(frame))
    assert populations.samples.categories == {0: ("beer", "juice", "milk", "tea", "water")}
    renamed = grouped(read(frame.replace({"drink": {"beer": "wine"}})))
    apart = [distance(x.points[0], x.points) for x in (populations, renamed)]
    np.testing.assert_allclose(*apart, atol=1e-6)
    unlabelled = grouped(read(frame.drop(columns="label")))
    clusters = Study.fit(unlabelled, ModelOptions("riemannian")).labels
    assert pd.crosstab(clusters, populations.labels).max().tolist() == [12, 12, 12]
    assert clusters.max() == 2


def test_a_new_files_categories_are_matched_by_name_and_unseen_ones_are_odd(read):
    recipe = complete(table := read(drinks()))
    study = Study.fit(build_populations(table, recipe), ModelOptions("riemannian"))
    new = drinks(each=2, seed=1).query("label == 'c' and drink != 'beer'").drop(columns="label")
    new.loc[(new.batch == "c1") & (new.index % 3 == 0), "drink"] = "absinthe"
    table = read(new)
    found = study.predict(build_populations(table, carry_over(recipe, table), label_optional=True))
    assert found.predicted.tolist() == [2, 2]
    assert found.p_values[1] < 1e-6 < 0.01 < found.p_values[0]


@pytest.mark.parametrize(
    "shares", [(0.3, 0.7), (0.9, 0.09, 0.01), (0.3, 0.3, 0.2, 0.1, 0.07, 0.03)]
)
def test_categories_keep_the_rate_of_false_alarms(read, shares):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.multinomial(rng.integers(15, 200, 600), shares)).add_prefix("c")
    counts.iloc[0] = [0] * (len(shares) - 1) + [100]
    table = read(counts.assign(name=[f"p{at}" for at in range(600)], label="one"))
    study = Study.fit(grouped(table, shape="counts"), ModelOptions("riemannian"))
    p_values = study.predict().odd_p_values
    assert p_values.argmin() == 0
    assert (p_values < 0.01).mean() < 0.025


def test_a_new_file_may_leave_a_band_of_categories_blank(read):
    frame = drinks(4).assign(x=lambda t: np.random.default_rng(0).normal(t.label.map(ord), 0.2))
    recipe = complete(table := read(frame), values=["x", "drink"])
    study = Study.fit(build_populations(table, recipe), ModelOptions("riemannian"))
    new = build_populations(read(frame.assign(drink="")), recipe, label_optional=True)
    assert study.predict(new).predicted.tolist() == study.labels.tolist()


def test_numbers_among_many_stray_words_stay_numbers(read):
    frame = drawn(3, x=lambda rng, k: [*rng.integers(0, 9, 6), *["broken"] * 4])
    assert not grouped(read(frame), values=["x"]).shares


def test_number_codes_become_categories_on_request(read):
    frame = drawn(4, code=lambda rng, k: rng.choice([10, 20, 70], 30))
    samples = grouped(read(frame), values=["code"], families={"code": "categorical"}).samples
    names = np.array(samples.categories[0])[samples.values(0, 0).astype(int)]
    assert names.tolist() == frame.code[:30].astype(str).tolist()


@pytest.mark.parametrize("form", ["counts", "with a total", "shares", "per cent and n"])
def test_a_contingency_table_is_recognised(read, form):
    frame = pd.read_csv(ROOT / "tables/birdstrike_sizes.csv")
    columns = ["small", "medium", "large"]
    total = frame[columns].sum(axis=1)
    shares = frame[columns].div(total, axis=0)
    if form == "with a total":
        frame["Total"] = total
    elif form == "shares":
        frame[columns] = shares.round(3)
    elif form == "per cent and n":
        frame[columns], frame["n"] = (100 * shares).round(1), total
    populations = grouped(read(frame))
    assert populations.samples.categories == {0: tuple(columns)}
    np.testing.assert_allclose(populations.shares[0].values, shares, atol=2e-3)
    if form == "shares":
        assert populations.sizes is None
    else:
        assert populations.sizes[:, 0].tolist() == total.tolist()
        assert np.bincount(populations.samples.values(1, 0).astype(int)).tolist() == [6, 5, 1]
    # The points that stand for the shares keep their Fisher–Rao distances.
    true = family("categorical").distance(shares.to_numpy()[20], shares.to_numpy())
    points = populations.points[:, 0]
    np.testing.assert_allclose(2**0.5 * distance(points[20], points), true, 0.03, 0.01)


def test_the_proposal_offers_rain_and_football():
    assert "precipitation" in propose(read_table(ROOT / "tables/seattle-weather.csv")).values
    recipe = propose(read_table(ROOT / "tables/football_results.csv"))
    assert (recipe.shape, recipe.values) == ("counts", ("wins", "draws", "losses"))


def test_the_command_takes_a_family_and_keeps_dry_months(capsys):
    weather = str(ROOT / "tables/seattle-weather.csv")
    main(["classify", weather, "--rule", "nearest", "--family", "wind=gamma", "--json"])
    found = json.loads(capsys.readouterr().out)
    assert (found["populations"], found["families"][3]) == (48, "gamma")


@pytest.mark.parametrize("each", [40, 500])
def test_the_blend_is_not_sure_of_its_own_populations_among_noise(read, each):
    """With 500 a class, the inner folds stop before they have held out every population."""
    frame = drawn(each, x=lambda rng, k: rng.normal(0, 1, 6), y=lambda rng, k: rng.normal(0, 1, 6))
    populations = grouped(read(frame))
    found = Study.fit(populations, ModelOptions()).predict()
    assert (found.predicted == populations.labels).mean() < 0.5
    assert found.posteriors.max(axis=1).mean() < 0.5
    np.testing.assert_allclose(found.posteriors.sum(axis=1), 1)


def test_a_class_of_one_and_an_unlabelled_population_are_predicted_by_the_whole_blend(read):
    frame = drawn(6, x=lambda rng, k: rng.normal(9 * k, 1, 9))
    populations = grouped(read(frame))
    labels = np.where(np.arange(18) > 12, -1, populations.labels)
    study = Study.fit(replace(populations, labels=labels), ModelOptions())
    own, fresh = study.predict().posteriors, study.predict(populations).posteriors
    np.testing.assert_allclose(own[12:], fresh[12:], atol=1e-4)
    assert own[:12].argmax(axis=1).tolist() == labels[:12].tolist()
    published = _without_rows(study, reduce(study.populations))
    np.testing.assert_allclose(published.predict().posteriors, own, atol=1e-5)


@pytest.mark.parametrize("values", [[0, 1, 2, 3, 5, 8, 13], ["no", "perhaps", "yes"]])
def test_a_frequency_table_gives_the_populations_of_its_rows(read, values):
    frame = drawn(8, x=lambda rng, k: rng.choice(values[k // 2 :], 12))
    rows = grouped(read(frame), values=["x"])
    table = read(frame.value_counts(sort=False).reset_index().sort_values("batch"))
    assert propose(table) == complete(table) == complete(table, values=["x"])
    counted = grouped(table)
    assert (counted.bands, counted.classes) == (("x",), rows.classes)
    for name, expected in rows.statistics(0).items():
        np.testing.assert_allclose(counted.statistics(0)[name], expected)
    assert (counted.effective_sizes == 12).all()
    assert complete(table, values=["count"]).count is None


@pytest.mark.parametrize(
    "occasions", [{"day": ["Mon", "Tue", "Wed"]}, {"x": [1, 2, 4]}, {"x": ["p1", "p2", "p3"]}]
)
def test_a_count_on_each_occasion_is_a_measurement(read, occasions):
    columns = {name: lambda rng, k, own=own: own for name, own in occasions.items()}
    recipe = propose(read(drawn(8, **columns, count=lambda rng, k: rng.poisson(9, 3))))
    assert recipe.count is None


@pytest.mark.parametrize(
    ("count", "words"), [(0.5, "line 2"), (-1, "whole numbers"), (1e12, "the limit is")]
)
def test_impossible_counts_are_refused(read, count, words):
    frame = drawn(3, x=lambda rng, k: rng.normal(size=3), w=lambda rng, k: [count, 1, 2])
    with pytest.raises(InputError, match=words):
        grouped(read(frame), values=["x"], population=["batch"], count="w")
