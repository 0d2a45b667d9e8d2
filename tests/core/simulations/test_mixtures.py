import numpy as np
import pytest

from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.simulations.mixture_race import (
    PRESETS,
    MixtureSample,
    choose_k,
    default_centres,
    record,
    spray,
)
from raolab.core.simulations.mixture_trials import correct_fits
from raolab.core.steps import finish


def race(sample, method):
    return finish(record(sample, sample.start_centres, sample.family, method, 0))


def test_all_methods_leave_the_same_start_and_improve_on_it():
    sample = PRESETS["separated"](0)
    tracks = [race(sample, method) for method in METHODS]
    assert len({(track.log_likelihoods[0], track.errors[0]) for track in tracks}) == 1
    for track in tracks:
        assert len(track) <= 151 and track.errors[-1] < track.errors[0] / 20
        assert (np.diff(track.seconds) >= 0).all() and np.isnan(track.step_sizes[0])
        mean = track.mixture(-1).logpdf(sample.points).mean()
        assert track.log_likelihoods[-1] == pytest.approx(mean)


@pytest.mark.parametrize("seed", range(3))
def test_outliers_take_a_gaussian_component_from_its_cluster(seed):
    sample = PRESETS["outliers"](seed)
    missed = {}
    for method in ("em", "gaussian"):
        gaps = race(sample, method).mixture(-1).centres[:, None] - sample.truth.centres
        missed[method] = np.linalg.norm(gaps, axis=-1).min(0).max()
    assert missed["em"] < 0.2 and missed["gaussian"] > 1


def test_the_default_centres_escape_the_bad_start():
    sample = PRESETS["bad-start"](0)
    centres = default_centres(sample.points, 4, sample.family, 0)
    assert finish(record(sample, centres, sample.family, "em", 0)).errors[-1] < 0.05
    assert race(sample, "em").errors[-1] > 1


def test_many_points_are_subsampled_and_few_refused():
    points = np.random.default_rng(0).normal(size=(100_000, 20))
    track = finish(
        record(MixtureSample(points), default_centres(points, 3, "mggd", 0), "mggd", "cig-ds", 0)
    )
    assert "5,000 of the 100,000" in track.events[0]
    assert np.isnan(track.errors).all() and np.isfinite(track.log_likelihoods).all()
    with pytest.raises(ValueError, match="at least 10 points, and there are 5"):
        finish(record(MixtureSample(points[:5, :2]), points[:2, :2], "mggd", "em", 0))


def test_a_longer_trail_keeps_the_earlier_points():
    trail = np.random.default_rng(0).random((9, 2))
    short = spray(trail[:4], 0.1, 1)
    np.testing.assert_array_equal(spray(trail, 0.1, 1)[: len(short)], short)


@pytest.mark.parametrize("family", ["mggd", "student-t"])
@pytest.mark.parametrize("n", [150, 1000])
def test_bic_chooses_the_true_size(family, n):
    bics = finish(choose_k(PRESETS["separated"](1).points[:n], family, most=5))
    assert min(bics, key=bics.get) == 3


def test_the_tally_alternates_families():
    tallies = list({x.share: x for x in correct_fits(1, methods=["em", "cig-ob"])}.values())
    assert [each.share for each in tallies] == [0, 0.25, 0.5, 0.75, 1]
    assert [list(each.tried.values()) for each in tallies[::2]] == [[0, 0], [1, 0], [1, 1]]
    assert set(tallies[-1].correct.values()) == {1} and min(tallies[-1].seconds.values()) > 0
