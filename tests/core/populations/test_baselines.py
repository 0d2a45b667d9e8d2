import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from raolab.core.geometry.gaussian import RiemannianGaussian
from raolab.core.simulations.classifier_contest import Contest

LAWS = [RiemannianGaussian((k, 1 + k / 2), 0.3 + k / 10) for k in range(3)]
CONTEST = Contest.drawn(LAWS, 192, 100)
ORACLES = {
    "linear": LinearDiscriminantAnalysis(solver="lsqr"),
    "quadratic": QuadraticDiscriminantAnalysis(),
    "neighbours": make_pipeline(StandardScaler(), KNeighborsClassifier(5)),
}


@pytest.mark.parametrize("size", [5, 192])
@pytest.mark.parametrize("name", ORACLES)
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
