import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.base import clone
from sklearn.kernel_ridge import KernelRidge as Oracle
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.model_selection import GroupKFold, cross_val_score

from raolab.core import DistributionClassifier, InputError
from raolab.core.populations.blend import Blend, learners
from raolab.core.populations.blend.thinning import matched_sizes, thinned
from raolab.core.steps import finish

# For each way to differ, the rows of class 1. Those of class 0 are standard normal.
DIFFERENCES = {
    "level": lambda rng, z: z + np.array([0.6, 0]),
    "spread": lambda rng, z: z * [1, 1.6],
    "shape": lambda rng, z: np.c_[rng.exponential(1, len(z)) - 1, z[:, 1]],
    "correlation": lambda rng, z: z @ [[1, 0.6], [0, 0.8]],
    "dependence without correlation": lambda rng, z: np.c_[
        z[:, 0], np.abs(z[:, 0]) * np.sign(z[:, 1])
    ],
}


def draw(rng, count, change=DIFFERENCES["level"], sizes=(60, 60)):
    y = np.arange(count) % 2
    rows = [rng.normal(size=(sizes[k], 2)) for k in y]
    return [change(rng, z) if k else z for z, k in zip(rows, y, strict=True)], y


def unchanged(rng, z):
    return z


@pytest.mark.parametrize("kind", DIFFERENCES)
def test_every_kind_of_difference_is_learnt(rng, kind):
    model = DistributionClassifier().fit(*draw(rng, 80, DIFFERENCES[kind]))
    assert model.score(*draw(rng, 200, DIFFERENCES[kind])) > 0.93
    assert sum(model.weights_.values()) == pytest.approx(1)


@pytest.mark.parametrize(("priors", "odds"), [("frequency", 1 / 4), ("equal", 1), ([1, 3], 3)])
def test_probabilities_approach_those_of_bayes_rule(rng, priors, odds):
    y = (np.arange(1000) % 5 == 0).astype(int)
    train, new = rng.normal(size=(2, 1000, 25)) + 0.3 * y[:, None]
    found = DistributionClassifier(priors=priors).fit(train, y).predict_proba(new)[:, 1]
    ratios = odds * np.exp((norm.logpdf(new, 0.3) - norm.logpdf(new)).sum(axis=1))
    assert np.abs(found - ratios / (1 + ratios)).mean() < 0.08


@pytest.mark.parametrize("sizes", [(20, 30), (5, 400)])
def test_classes_that_differ_only_in_size_score_at_chance(rng, sizes):
    train, test = (draw(rng, count, unchanged, sizes) for count in (200, 600))
    model = DistributionClassifier().fit(*train)
    assert model.thinned_to_ == sizes[0]
    assert abs(model.score(*test) - 0.5) < 0.07
    assert DistributionClassifier(match_sizes=False).fit(*train).score(*test) > 0.7


def test_labels_drawn_for_each_group_give_no_confidence(rng):
    groups = np.arange(40).repeat(8)
    X = rng.normal(size=(320, 30, 3)) + 2 * rng.normal(size=(40, 1, 3))[groups]
    y, new = rng.permutation(np.arange(40) % 2)[groups], rng.normal(0, 2, (100, 1, 3))
    new = new + rng.normal(size=(100, 30, 3))
    confidence = [
        DistributionClassifier().fit(X, y, groups=each).predict_proba(new).max(axis=1).mean()
        for each in (groups, None)
    ]
    assert confidence[0] < 0.65 < 0.75 < confidence[1]


@pytest.mark.parametrize("sizes", [(30, 30), (30, 700)])
def test_units_origins_the_order_of_rows_and_the_company_change_nothing(rng, sizes):
    (X, y), (new, _) = (draw(rng, 40, sizes=sizes) for _ in range(2))

    def restated(populations):
        return [rng.permutation(rows) * [1e-30, 1e9] + [0, 1e12] for rows in populations]

    model = DistributionClassifier().fit(X, y)
    wanted = model.predict_proba(new)
    found = DistributionClassifier().fit(restated(X), y).predict_proba(restated(new))
    assert_allclose(found, wanted, atol=2e-3)
    assert_allclose(model.predict_proba(new[3:4]), wanted[3:4], atol=1e-4)


def test_constant_missing_and_single_values_are_all_classified(rng):
    X, y = draw(rng, 60, sizes=(40, 40))
    X = [np.c_[rows, np.zeros(40), rng.random(40) < 0.02, np.full(40, np.nan)] for rows in X]
    for rows in X[::3]:
        rows[rng.random(rows.shape) < 0.2] = np.nan
    X[0][:, 1], X[1] = np.nan, X[1][:1]
    model = DistributionClassifier().fit(X, y)
    assert model.score(X, y) > 0.85
    awkward = [np.ones((1, 5)), np.full((9, 5), 1e150), np.r_[1, [np.nan] * 4][None]]
    assert_allclose(model.predict_proba(awkward).sum(axis=1), 1)


def test_levels_may_lie_a_million_spreads_apart(rng):
    (X, y), (new, truth) = (draw(rng, 80, DIFFERENCES["correlation"]) for _ in range(2))
    X, new = (np.array(each) + rng.normal(0, 1e6, (80, 1, 2)) for each in (X, new))
    assert DistributionClassifier().fit(X, y).score(new, truth) > 0.93


def test_populations_that_are_all_alike_get_the_priors():
    model = DistributionClassifier(priors="equal").fit(np.ones((8, 4, 2)), [0, 1] * 4)
    assert_allclose(model.predict_proba(np.ones((1, 3, 2))), 0.5, atol=0.01)


def test_one_population_a_class_is_enough(rng):
    X = rng.normal(size=(6, 50)) + np.array([[0], [5], [10]] * 2)
    assert DistributionClassifier().fit(X[:3], list("abc")).predict(X[3:]).tolist() == list("abc")


def test_frames_are_matched_by_the_names_of_columns_and_categories(rng):
    def frame(k):
        shares = [[0.6, 0.3, 0.1], [0.1, 0.3, 0.6]][k]
        return pd.DataFrame(
            {"x": rng.normal(size=30), "size": rng.choice(list("sml"), 30, p=shares)}
        )

    y = np.arange(40) % 2
    model, new = DistributionClassifier().fit(list(map(frame, y)), y), list(map(frame, 1 - y))
    new[0].loc[0, "size"] = "unheard of"
    assert (model.predict([each[["size", "x"]] for each in new]) == 1 - y).all()
    with pytest.raises(InputError, match="has the columns"):
        model.predict([new[0].rename(columns={"x": "y"})])
    only_categories = [each[["size"]] for each in new]
    assert DistributionClassifier().fit(only_categories, y).score(only_categories, y) == 1


def test_it_clones_pickles_and_cross_validates_with_groups(rng):
    (X, y), groups = draw(rng, 60), np.arange(60) // 6
    model = clone(DistributionClassifier(priors="equal")).fit(X, y)
    assert_allclose(pickle.loads(pickle.dumps(model)).predict_proba(X), model.predict_proba(X))
    scores = cross_val_score(
        model, X, y, groups=groups, cv=GroupKFold(3), params={"groups": groups}
    )
    assert scores.mean() > 0.9


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame({"x": [1, 2]}), "sequence of populations"),
        ([1.0, 2.0], "0 dimensions"),
        ([np.ones((3, 2)), np.ones((2, 3))], "same channels"),
        ([np.ones(3), np.ones(0)], "Population 1 is empty"),
        ([np.ones(3), [np.nan]], "Population 1 has only missing"),
        ([np.ones(3), [np.inf]], "infinite"),
        ([[*range(30)], ["n/a"]], "holds numbers but is text, as in 'n/a'"),
        ([np.ones(3), np.ones(3) * 1j], "real numbers"),
    ],
)
def test_bad_input_is_refused_by_its_cause(X, message):
    with pytest.raises(InputError, match=message):
        DistributionClassifier().fit(X, [0, 1])


def test_summaries_are_classified_by_their_means_and_spreads(rng):
    labels = np.arange(200) % 2
    sds = np.exp(rng.normal(labels[:, None] * [0, 2.0], 0.4))
    points = np.stack([rng.normal(size=(200, 2)), sds], axis=-1)
    blend = finish(Blend.fit(points[:100], labels[:100], np.full(2, 0.5)))
    assert (finish(blend.log_posteriors(points[100:])).argmax(axis=1) == labels[100:]).mean() > 0.95


def test_folds_that_sample_a_large_table_judge_a_rare_class_fairly(rng, monkeypatch):
    """The rare class lies in two opposite corners."""
    for name, value in {"_MAX_IN_A_FOLD": 300, "_ENOUGH_A_CLASS": 1}.items():
        monkeypatch.setattr(f"raolab.core.populations.blend.{name}", value)
    means = rng.normal(size=(1800, 2))
    labels = (means.prod(axis=1) + rng.normal(0, 0.5, 1800) > 1.3).astype(np.intp)
    points, shares = np.stack([means, np.ones_like(means)], axis=-1), np.bincount(labels) / 1800
    judged = finish(Blend.fit(points, labels, shares, judge_own=True)).held_out
    assert_allclose(judged.mean(axis=0), shares, atol=0.025)
    assert (judged.argmax(axis=1) == labels).mean() > shares[0] + 0.02


@pytest.mark.parametrize("exact", [True, False])
def test_kernel_ridge_agrees_with_scikit_learn(rng, monkeypatch, exact):
    """With every population as a landmark, the approximation is exact too."""
    monkeypatch.setattr(learners, "_MAX_EXACT", 100 * exact)
    monkeypatch.setattr(learners, "_LANDMARKS", 90)
    x, new = rng.normal(size=(2, 90, 6)).astype(np.float32)
    labels, learner = rng.integers(3, size=90), learners.KernelRidge()
    finish(learner.fit(x, labels))
    own, other = (np.exp(-euclidean_distances(each, x) / learner.width) for each in (x, new))
    targets = np.eye(3)[labels] - np.bincount(labels) / 90
    wanted = Oracle(alpha=learners._RIDGE, kernel="precomputed").fit(own, targets).predict(other)
    assert_allclose(learner.scores(new), wanted, atol=5e-3)


def test_sizes_are_matched_only_where_classes_differ_in_them(rng):
    labels = np.arange(600) % 3
    sizes = rng.integers(10, 100, 600)
    assert matched_sizes(sizes, labels) is None
    sizes[labels == 1] += 30
    matched = matched_sizes(sizes, labels)
    assert (matched <= sizes).all()
    assert all(sorted(matched[labels == k]) == sorted(matched[labels == 0]) for k in (1, 2))


def test_thinning_draws_every_row_equally_often(rng):
    values = np.sort(rng.normal(size=(4000, 1, 10)))
    kept = thinned(values, np.full(4000, 3))
    chosen = (values[:, 0, :, None] == kept).any(axis=-1)
    assert (chosen.sum(axis=1) == 3).all()
    assert_allclose(chosen.mean(axis=0), 0.3, atol=0.03)


@pytest.mark.parametrize("groups", [None, np.arange(36) // 3])
def test_the_order_of_the_populations_changes_no_probability(groups):
    generator, labels = np.random.default_rng(0), np.arange(36) // 18
    X = generator.normal(0.2 * labels[:, None, None], 1, (36, 30, 2))
    new, order = generator.normal(0.1, 1, (10, 30, 2)), generator.permutation(36)
    first = DistributionClassifier().fit(X, labels, groups).predict_proba(new)
    renamed = None if groups is None else 99 - groups[order]
    second = DistributionClassifier().fit(X[order], labels[order], renamed).predict_proba(new)
    assert_allclose(first, second, atol=1e-6)
