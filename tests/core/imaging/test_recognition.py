from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from raolab.core.halfplane.rules import RULES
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
