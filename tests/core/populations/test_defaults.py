"""Clusters, probabilities and false alarms on rows that are not ideal, in a few seeded draws."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from raolab.core import PopulationClassifier
from raolab.core.populations import reports
from raolab.core.populations.calibration import Calibration
from raolab.core.populations.clustering import cluster
from raolab.core.populations.diagnostics import heavy_bands
from raolab.core.populations.rules import RULES
from raolab.core.populations.study import ModelOptions, Study, below_rate
from support.processes import (
    alarm_rates,
    classes_in_bands,
    cluster_count,
    overconfidence,
    populations,
)


@pytest.mark.parametrize(
    "options",
    [
        {"n": [10, 100], "sized": False},
        {"law": "exponential", "sized": False},
        {"law": "t₃", "bands": 12, "n": [5, 50]},
        {"bands": 5, "correlation": 0.9},
        {"law": "counts", "n": 8},
    ],
)
def test_one_process_is_one_cluster(options, rng):
    assert [cluster_count(rng, 120, **options) for _ in range(4)] == [1] * 4


@pytest.mark.parametrize("options", [{"n": [10, 100]}, {"law": "exponential"}])
def test_three_processes_are_three_clusters_on_the_page_as_in_python(options, rng):
    truth = np.arange(150) % 3
    drawn = populations(rng, np.full(150, -1), shift=2.5 * truth, **options)
    study = Study.fit(drawn, ModelOptions("riemannian"))
    found = cluster(drawn.points, sizes=drawn.sizes[:, 0])
    assert len(found.mixture.weights) > len(study.classes) == 3
    assert len(set(zip(study.labels, truth, strict=True))) == 3
    assert_allclose(study.predict(drawn).posteriors, found.posteriors, atol=1e-9)
    assert_allclose(
        np.sort(found.rule.centres[:, 0, 0] - drawn.points[truth == 0, 0, 0].mean()),
        [0, 2.5, 5],
        atol=0.2,
    )


@pytest.mark.parametrize("rule", RULES)
def test_confidence_is_accuracy_in_ten_correlated_bands(rule, rng):
    own, calibrated = np.mean([overconfidence(rng, rule, (200, 200)) for _ in range(2)], axis=0)
    assert abs(calibrated) < 0.05 < own


@pytest.mark.parametrize("priors", ["equal", "frequency"])
def test_calibration_reaches_the_downloads_and_changes_no_decision(priors, rng):
    def table(counts):
        points, labels = classes_in_bands(rng, counts)
        return replace(populations(rng, labels, bands=10, rows=False), points=points)

    study, new = (
        Study.fit(table((300, 100)), ModelOptions("riemannian", priors=priors, laplace=True)),
        table((900, 300)),
    )
    verdicts = study.predict(new)
    scores = study.rule.scores(new.points) + np.log(study.frequencies)
    assert_array_equal(verdicts.predicted, scores.argmax(axis=1))
    saved = reports.predictions(study, verdicts, 0.01)["probability"].mean()
    assert saved == pytest.approx((verdicts.predicted == new.labels).mean(), abs=0.05)


@pytest.mark.parametrize("bands", [1, 3])
def test_posteriors_that_are_right_are_left_alone(bands, rng):
    points, labels = classes_in_bands(rng, (300, 300), bands=bands, correlation=0)
    model = PopulationClassifier().fit(points.reshape(600, -1), labels)
    assert model.calibration_ == Calibration()


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [0, 0, 1], [0, 0, 1, 1]])
@pytest.mark.parametrize("related", [{}, {"groups": 0}, {"times": 0}, {"groups": 0, "times": 0}])
def test_too_few_populations_to_hold_out_still_get_probabilities(labels, related, rng):
    drawn = populations(rng, labels, bands=2)
    drawn = replace(drawn, **{name: np.full(len(labels), value) for name, value in related.items()})
    assert_allclose(
        Study.fit(drawn, ModelOptions("riemannian")).predict().posteriors.sum(axis=1), 1
    )


@pytest.mark.parametrize("rows", [True, False])
@pytest.mark.parametrize("law", ["log-normal", "t₃"])
def test_heavy_rows_raise_no_more_false_alarms(law, rows, rng):
    assert np.mean([alarm_rates(rng, 100, law=law, rows=rows) for _ in range(5)]) < 0.015


@pytest.mark.parametrize("law", ["log-normal", "t₃"])
def test_a_few_summaries_of_heavy_rows_raise_no_more_false_alarms(law, rng):
    assert np.mean([alarm_rates(rng, 12, law=law, rows=False)[1] for _ in range(6)]) < 0.015


@pytest.mark.parametrize(
    "options",
    [{"drift": 1}, {"drift": 1, "rows": False}, {"drift": 3}, {"drift": 1, "n": [10, 100]}],
)
def test_drifting_means_raise_no_false_alarms_and_hide_no_wide_batch(options, rng):
    own, found = np.mean([alarm_rates(rng, 100, 2, **options) for _ in range(4)], axis=0)
    assert own < 0.025 and found > 0.9


@pytest.mark.parametrize("far", [(8, 1), (1e150, 1), (0, 1e150), (0, 1e-150)])
def test_a_batch_far_from_drifting_ones_is_the_oddest(far, rng):
    drawn = populations(rng, np.zeros(60, int), shift=rng.normal(size=60))
    drawn.points[7] = far
    assert (
        below_rate(Study.fit(drawn, ModelOptions("riemannian")).predict().odd_p_values, 0.001)[0]
        == 7
    )


@pytest.mark.parametrize(
    ("law", "rows", "scale"), [("normal", True, 2.5), ("normal", False, 2.5), ("t₃", True, 100)]
)
def test_odd_populations_are_still_found(law, rows, scale, rng):
    scales = np.where(np.arange(60) < 3, scale, 1)
    drawn = populations(rng, np.zeros(60, int), law=law, bands=5, scale=scales, rows=rows)
    odd = below_rate(Study.fit(drawn, ModelOptions("riemannian")).predict().odd_p_values, 0.01)
    assert sorted(odd[:3]) == [0, 1, 2]


def test_only_the_bands_with_heavy_rows_are_said_to_be_heavy(rng):
    sets = [populations(rng, np.zeros(40, int), law=law) for law in ("normal", "t₃", "exponential")]
    samples = replace(sets[0].samples, channels=tuple(x.samples.channels[0] for x in sets))
    mixed = replace(sets[0], bands=("a", "b", "c"), samples=samples)
    assert heavy_bands(mixed).tolist() == [False, True, True]
    assert heavy_bands(populations(rng, np.zeros(40, int), n=3)) is None
