from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core.populations.rules import RULES
from support.stripes import features_of, stripes


@pytest.mark.parametrize("rule", RULES)
def test_a_new_picture_is_named_and_the_evidence_sums_to_the_lead(rule, rng):
    recogniser = features_of(stripes(rng), colour=True).recogniser(rule)
    for label, picture in enumerate(stripes(rng)):
        judgement = recogniser.judge(picture, 8, 24)
        scores = recogniser.rule.scores(judgement.points)[judgement.ranking]
        assert judgement.ranking[0] == judgement.posteriors.argmax() == label
        assert judgement.evidence.sum() == pytest.approx(scores[0] - scores[1])
        assert_allclose(judgement.evidence[24:], 0, atol=0.05 if rule == "mixture" else 1e-6)


@pytest.mark.parametrize("rule", ["riemannian", "joint"])
def test_evidence_goes_to_the_band_that_differs(rule, rng):
    pictures = stripes(rng, contrast=0)
    features = features_of(pictures)
    points = features.points.copy()
    points[features.tiles.labels > 0, 5] *= 30
    judgement = replace(features, points=points).recogniser(rule).judge(pictures[0], 3, 3)
    assert (judgement.ranking[0], judgement.evidence.argmax()) == (0, 5)


def test_the_window_stays_in_the_picture(rng):
    pictures = stripes(rng)
    features = features_of(pictures)
    recogniser = features.recogniser("joint")
    judgement = recogniser.judge(pictures[0], -5, 999)
    assert judgement.corner == (0, 48)
    assert_allclose(judgement.points, features.points[3])
    assert np.isfinite(recogniser.judge(np.zeros((16, 16), np.uint8), 0, 0).evidence).all()
    with pytest.raises(ValueError, match="64×15 pixels, smaller"):
        recogniser.judge(pictures[0][:15], 0, 0)


def test_the_window_is_as_sure_as_it_is_right_about_faint_textures(rng):
    recogniser = features_of(stripes(rng, contrast=2.5)).recogniser("riemannian")
    verdicts = [
        (judgement.posteriors.max(), judgement.ranking[0] == label)
        for _ in range(3)
        for label, picture in enumerate(stripes(rng, contrast=2.5))
        for judgement in (recogniser.judge(picture, 16 * r, 16 * c) for r, c in np.ndindex(4, 4))
    ]
    sure, right = np.transpose(verdicts)
    assert sure.mean() == pytest.approx(right.mean(), abs=0.1)
    assert sure[right == 0].max() < 0.999


@pytest.mark.parametrize("rule", RULES)
def test_an_unknown_texture_is_not_named_with_confidence(rule, rng):
    known, also_known, unknown = stripes(rng)
    recogniser = features_of([known, also_known]).recogniser(rule)
    assert recogniser.judge(stripes(rng)[0], 8, 8).posteriors[0] > 0.95
    assert recogniser.judge(unknown, 8, 8).posteriors.max() < 0.7
