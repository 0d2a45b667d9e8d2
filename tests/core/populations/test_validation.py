from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix

from raolab.core.geometry.halfplane import exp_map
from raolab.core.populations import validation
from raolab.core.populations.calibration import reliability
from raolab.core.populations.folds import split
from raolab.core.populations.rules import RULES, fit_rule
from raolab.core.populations.samples import Samples
from raolab.core.populations.study import ModelOptions, Study, cautions
from raolab.core.populations.validation import cross_validate
from raolab.core.steps import finish
from support.simulated import draw, population_set


def validate(points, labels, options=None, **known):
    table = population_set(points, labels, **known)
    return finish(cross_validate(table, ["riemannian"], **options or {}))


def test_windows_of_recordings_labelled_at_random_score_at_chance(rng):
    groups, kept, leaked = np.arange(16).repeat(10), [], []
    for _ in range(8):
        recordings, _, _ = draw(rng, [0.5], 16, bands=12)
        points = exp_map(recordings[groups], rng.normal(0, 0.05, (160, 12, 2)))
        labels = rng.permutation(np.arange(16) % 2)[groups]
        kept.append(validate(points, labels, {"repeats": 1}, groups=groups).mean("riemannian"))
        leaked.append(validate(points, labels, {"repeats": 1}).mean("riemannian"))
    assert abs(np.mean(kept) - 0.5) < 0.12
    assert np.mean(leaked) > 0.9


def test_predictions_come_from_fits_that_never_saw_the_block(rng):
    points, labels, sizes = draw(rng, [0.4, 0.6], 20, n=4)
    times = np.tile(np.arange(20.0), 2)
    found = validate(points, labels, times=times, sizes=sizes * 9, effective_sizes=sizes)
    for block in range(5):
        test = times // 4 == block
        rule = fit_rule("riemannian", points[~test], labels[~test], sizes=sizes[~test])
        assert_array_equal(
            found.predictions["riemannian"][test], rule.scores(points[test], sizes[test]).argmax(1)
        )


@pytest.mark.parametrize("grouped", [None, "brief", "lasting", "mixed"])
@pytest.mark.parametrize("dated", [False, True])
def test_folds_test_everything_once_and_keep_relatives_together(grouped, dated, rng):
    times, sensor = np.divmod(rng.permutation(240), 6)
    groups = {"brief": times // 3 * 6 + sensor, "lasting": sensor, "mixed": times // 3}.get(grouped)
    for repeat in range(3):
        folds = split(sensor % 2, groups, times * 1.0 if dated else None, 5, repeat, repeat).folds
        assert (sum(test for _, test in folds) == 1).all()
        for train, test in folds:
            assert not (train & test).any()
            assert set(sensor[train] % 2) == {0, 1}
            if grouped:
                assert not set(groups[train]) & set(groups[test])
            if dated:
                assert not (
                    (times[train] >= times[test].min()) & (times[train] <= times[test].max())
                ).any()


def test_repeats_shift_the_borders_in_time():
    times = np.arange(100.0)
    firsts = {split(np.arange(100) % 2, None, times, 5, r, 0).folds[0][1].sum() for r in range(5)}
    assert len(firsts) == 5


def test_classes_that_follow_one_another_are_all_tested(rng):
    points, labels, _ = draw(rng, [0.1] * 6, 10)
    found = validate(points, labels, times=np.arange(60.0))
    assert (found.predictions["riemannian"] >= 0).all()
    assert found.mean("riemannian") > 0.95
    assert "follow one another" in found.scheme


@pytest.mark.parametrize("grouped", [False, True])
def test_unlabelled_and_untestable_populations_are_marked(grouped, rng):
    points, labels, _ = draw(rng, [0.4] * 3, 12)
    labels[[0, 1]] = -1
    labels[27 if grouped else 25 :] = -1
    found = validate(points, labels, groups=np.arange(36) // 3 if grouped else None)
    guesses, tested = found.predictions["riemannian"], np.isin(labels, [0, 1])
    assert_array_equal(guesses >= 0, tested)
    assert "untested" in found.scheme and "class 2" in found.scheme
    expected = confusion_matrix(labels[tested], guesses[tested], labels=range(3))
    assert_array_equal(found.confusion("riemannian"), expected)
    assert_allclose(found.accuracies["riemannian"][0], expected.trace() / 22)
    assert_allclose(found.chance, 12 / 22)


@pytest.mark.parametrize(
    ("labels", "known", "message"),
    [
        ([0, 0, 0, -1], {}, "two classes"),
        ([0, 0, 1, 2], {}, "two populations"),
        ([0, 0, 1, 1], {"groups": np.array([0, 0, 1, 1])}, "two groups"),
        ([0, 0, 1, 1], {"times": np.zeros(4)}, "two dates"),
    ],
)
def test_impossible_validation_says_why(labels, known, message, scatter):
    with pytest.raises(ValueError, match=message):
        validate(scatter(4, 1), np.array(labels), **known)


def test_every_rule_runs_on_classes_of_two_and_reports_progress(rng):
    points, labels, sizes = draw(rng, [0.02] * 3, 2, n=5000)
    shares = []
    table = population_set(points, labels, sizes=sizes)
    found = finish(cross_validate(table, list(RULES), repeats=2), shares.append)
    assert "2 folds" in found.scheme
    assert all(found.mean(rule) == 1 and found.spread(rule) > 0.1 for rule in RULES)
    assert (np.diff(shares) >= 0).all() and shares[-1] == 1


def test_more_repeats_do_not_make_the_spread_small(rng):
    found = validate(*draw(rng, [0.5] * 2, 50)[:2], {"repeats": 15})
    mean = found.mean("riemannian")
    assert_allclose(found.spread("riemannian"), np.sqrt(mean * (1 - mean) / 100), rtol=0.15)


def test_frequency_priors_favour_the_large_class(rng):
    points, labels = draw(rng, [0.5], 200)[0], (np.arange(200) < 20).astype(int)
    assert validate(points, labels, {"priors": "frequency"}).mean("riemannian") > 0.85
    assert validate(points, labels).mean("riemannian") < 0.75


def test_a_large_table_is_sampled_and_says_so(rng, monkeypatch):
    monkeypatch.setattr(validation, "_POINTS_A_FIT", 200)
    monkeypatch.setattr(validation, "_SCORES", 2400)
    found = validate(*draw(rng, [0.1] * 2, 1000)[:2])
    assert found.confusion("riemannian").trace() > 1190
    assert (found.predictions["riemannian"] >= 0).sum() == 1200
    assert all(part in found.scheme for part in ("1 repeat ", "at most 100 ", "1,200 of the 2,000"))


@pytest.mark.parametrize(
    "model",
    [ModelOptions(), ModelOptions("riemannian"), ModelOptions("riemannian", laplace=True)],
    ids=["auto", "exact", "laplace"],
)
def test_held_out_probabilities_are_those_that_a_study_would_report(model, rng):
    points, labels, sizes = draw(rng, [0.4, 0.6], 20, bands=2, n=4)
    times = np.tile(np.arange(20.0), 2)
    table = population_set(points, labels, times=times, sizes=sizes, effective_sizes=sizes)
    found, test = finish(model.validation_steps(table, [model.rule])), times < 4
    study = Study.fit(replace(table, labels=np.where(test, -1, labels)), model)
    reported = study.predict().posteriors[test]
    assert_allclose(found.confidences[model.rule][test], reported.max(axis=1))
    assert_array_equal(found.predictions[model.rule][test], reported.argmax(axis=1))


def test_rules_that_are_validated_apart_have_the_same_folds(rng, monkeypatch):
    monkeypatch.setattr(validation, "_POINTS_A_FIT", 100)
    table = population_set(*draw(rng, [0.5] * 2, 100)[:2])
    together, *apart = (
        finish(cross_validate(table, rules, repeats=2))
        for rules in (["nearest", "lda"], ["nearest"], ["lda"])
    )
    joined = apart[0].joined(apart[1])
    for rule in ("nearest", "lda"):
        assert_array_equal(joined.accuracies[rule], together.accuracies[rule])
        assert_array_equal(joined.confidences[rule], together.confidences[rule])


def of_rows(populations, labels):
    points = np.array([np.column_stack([x.mean(axis=0), x.std(axis=0)]) for x in populations])
    return population_set(points, labels, samples=Samples.of(populations))


def test_correlation_is_seen_by_the_blend_and_by_a_baseline_which_is_said_to_win(rng):
    labels = np.arange(40) % 2
    laws = [[[1, r], [r, 1]] for r in (-0.8, 0.8)]
    table = of_rows([rng.multivariate_normal([0, 0], laws[k], 40) for k in labels], labels)
    found = finish(cross_validate(table, ["riemannian", "lda", "auto"], repeats=1))
    assert found.mean("riemannian") < 0.75 < 0.95 < min(found.mean("lda"), found.mean("auto"))
    names = {"lda": "LDA", "auto": "Auto"}
    assert "ordinary classifier wins here: LDA leads" in found.verdict("riemannian", names)
    assert found.verdict("lda", names).startswith("None")


def test_the_user_is_told_when_populations_are_thinned(rng):
    labels = np.arange(60) % 2
    table = of_rows([rng.normal(size=(20 + 60 * label, 1)) for label in labels], labels)
    assert any("at most 20 rows" in note for note in cautions(Study.fit(table, ModelOptions())))


def test_reliability_agrees_with_scikit_learn(rng):
    confidences = np.r_[rng.uniform(0.3, 1, 500), 0.4, 0.8, 1]
    right = rng.random(503) < confidences**2
    accuracies, means = calibration_curve(right, confidences, n_bins=5)
    bins = reliability(confidences, right)
    assert_allclose([bins.accuracies, bins.confidences], [accuracies, means])
    by_hand = reliability(np.array([0.9, 0.9, 0.9, 0.5]), np.array([True, True, False, True]))
    assert by_hand.error == pytest.approx(0.75 * (0.9 - 2 / 3) + 0.25 * 0.5)
