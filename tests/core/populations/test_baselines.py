import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from raolab.core import family
from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.populations.baselines import BASELINES, feature_names, fit_baseline
from raolab.core.simulations.classifier_contest import ClassifierContest

LAWS = [RiemannianGaussian((k, 1 + k / 2), 0.3 + k / 10) for k in range(3)]
CONTEST = ClassifierContest.drawn(LAWS, 192, 100)
ORACLES = {
    "linear": LinearDiscriminantAnalysis(solver="lsqr"),
    "quadratic": QuadraticDiscriminantAnalysis(),
    "neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(5)),
    "svm": make_pipeline(StandardScaler(), OneVsRestClassifier(SVC())),
    "forest": make_pipeline(StandardScaler(), RandomForestClassifier(random_state=0)),
}


@pytest.mark.parametrize(("name", "size"), [*((x, 192) for x in ORACLES), ("quadratic", 5)])
def test_a_baseline_agrees_with_scikit_learn(name, size):
    features = np.column_stack([CONTEST.points[:, 0], np.log(CONTEST.points[:, 1])])
    new, right = CONTEST.held_out, []
    for rows in CONTEST.training_sets(size):
        oracle = ORACLES[name].fit(features[rows], CONTEST.labels[rows])
        scores = CONTEST.scores(name, rows, CONTEST.points[new])
        assert np.array_equal(scores.argmax(axis=1), oracle.predict(features[new]))
        right.append(oracle.score(features[new], CONTEST.labels[new]))
    assert CONTEST.accuracy(name, size) == pytest.approx(np.mean(right))


@pytest.mark.parametrize(("size", "count"), [(5, 12), (15, 12), (192, 1)])
def test_training_sets_are_balanced_and_apart_from_each_other_and_the_test(size, count):
    sets = np.array(CONTEST.training_sets(size))
    assert len(np.unique(sets)) == 3 * size * count and not CONTEST.held_out[sets].any()
    assert all(list(np.bincount(CONTEST.labels[rows])) == [size] * 3 for rows in sets)


@pytest.mark.parametrize("classes", [2, 3])
def test_qdas_posteriors_are_those_of_equally_frequent_gaussians(classes):
    rows = np.flatnonzero(CONTEST.labels < classes)[200:]
    points, labels = CONTEST.points[rows], CONTEST.labels[rows]
    features = np.column_stack([points[:, 0], np.log(points[:, 1])])
    own = (features[labels == label] for label in range(classes))
    laws = [multivariate_normal(x.mean(axis=0), np.cov(x.T, bias=True)) for x in own]
    densities = np.transpose([law.pdf(features) for law in laws])
    found = fit_baseline("quadratic", family("normal"), points, labels).posteriors(points[:, None])
    assert found == pytest.approx(densities / densities.sum(axis=1, keepdims=True), abs=5e-3)


DEGENERATE = {
    "a point each": ([[0, 1], [3, 2]], [0, 1]),
    "a point beside a cloud": ([[0, 1], [0.3, 1.2], [-0.2, 1.1], [5, 2]], [0, 0, 0, 1]),
    "all on a line": ([[x, 1] for x in (0, 1, 2, 7, 8, 9)], [0, 0, 0, 1, 1, 1]),
    "an empty class": ([[0, 1], [0.1, 1], [0, 1.1], [5, 2], [5, 2], [5, 2]], [0, 0, 0, 2, 2, 2]),
    "one class": ([[0, 1], [1, 2]], [0, 0]),
    "all the same": ([[0, 1]] * 4, [0, 0, 1, 1]),
}


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")
@pytest.mark.parametrize("case", DEGENERATE)
@pytest.mark.parametrize("name", BASELINES)
def test_degenerate_classes_are_fitted(name, case):
    points, labels = np.array(DEGENERATE[case][0], float), np.array(DEGENERATE[case][1])
    rule = fit_baseline(name, family("normal"), points, labels)
    anywhere = np.vstack([points, [[1e30, 1e-30], [-1e30, 1e30]]])[:, None]
    assert np.isfinite(rule.scores(anywhere)).all()
    assert set(rule.decide(anywhere)) <= set(labels)
    # Five neighbours outvote a class of one.
    if case != "all the same" and (name != "neighbours" or len(points) > 5):
        assert list(rule.decide(points[:, None])) == list(labels)


def test_only_strictly_positive_parameters_are_on_a_log_scale():
    assert feature_names(family("normal")) == ["μ", "ln σ"]
    assert feature_names(family("covariance")) == ["ln σ₁", "ln σ₂", "ρ"]
    assert feature_names(family("poisson")) == ["λ"]


@pytest.mark.parametrize("name", ["svm", "forest"])
def test_a_rough_fit_decides_nearly_as_the_whole_one(name):
    fits = (
        fit_baseline(name, family("normal"), CONTEST.points, CONTEST.labels, x)
        for x in (False, True)
    )
    whole, rough = (each.decide(CONTEST.points[:, None]) for each in fits)
    assert 0.85 < np.mean(whole == rough) < 1
