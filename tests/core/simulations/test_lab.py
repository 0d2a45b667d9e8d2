from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from raolab.core import MGGD
from raolab.core.elliptical.model import Estimate, squared_distance
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.states import RunState
from raolab.core.simulations import lab
from raolab.core.simulations.one_normal import one_dimension
from raolab.core.simulations.problem import BETA_RANGES, Pose, Problem
from raolab.core.steps import finish

SMALL, STEPS = Problem(size=1000), lab.StepSettings()


def final(*arguments, **options):
    return list(lab.many_runs(*arguments, **options))[-1]


def test_a_pose_follows_its_handles_and_is_clamped():
    pose = Pose((1, 1), (1, 3), 0.5)
    assert pose.side == (0.5, 1)
    assert pose.moved_to(np.array([0, 0])) == Pose((0, 0), (0, 2), 0.5)
    assert pose.with_side((4, 9)).width == 3
    point = pose.with_tip((1, 1)).with_side((1, 1))
    assert np.linalg.det(point.semi_axes) > 0
    assert replace(point) == point
    assert hash(Problem(truth=point)) == hash(Problem(truth=replace(point)))


@pytest.mark.parametrize(("family", "beta"), [("mggd", 0.25), ("mggd", 4), ("student-t", 1)])
def test_the_pose_is_the_shadow_of_half_the_mass(family, beta):
    problem = Problem(family, beta, 5, axes=(3, 1), size=3000)
    for law, pose in ((problem.true_law, problem.truth), (problem.start_law, problem.start)):
        for handle in (pose.tip, pose.side):
            assert np.abs(law.ellipse(0.5, (3, 1)) - handle).sum(1).min() < 1e-9
    law = problem.true_law
    assert stats.kstest(law.squared_radii(problem.samples), law.radial_cdf).pvalue > 0.001


def test_the_cloud_deforms_smoothly_and_takes_outliers():
    assert np.abs(replace(SMALL, beta=0.601).samples - SMALL.samples).max() < 0.02
    thrown = replace(SMALL, outliers=((7, 50.0, 60.0), (5000, 1.0, 1.0)), axes=(0, 1)).samples
    assert thrown[7].tolist() == [50, 60]
    assert np.flatnonzero((thrown != SMALL.samples).any(1)).tolist() == [7]


def test_both_tail_curves_hold_half_their_mass_within_one():
    for radius, density in (curve[:31].T for curve in SMALL.radial_density()):
        assert np.trapezoid(2 * np.pi * radius * density, radius) == pytest.approx(0.5, abs=0.002)


@pytest.mark.parametrize("against", ["samples", "time"])
@pytest.mark.parametrize("estimator", lab.ESTIMATORS)
def test_a_track_goes_from_the_start_to_the_truth(estimator, against):
    track = finish(lab.race(SMALL, estimator, STEPS, against))
    np.testing.assert_allclose(track.law(0).scatter, SMALL.start_law.scatter)
    truth, end = Estimate.of(SMALL.true_law), Estimate.of(track.law(-1))
    assert track.errors[-1] == pytest.approx(squared_distance(SMALL.model, truth, end))
    assert track.errors[-1] < 0.2 < track.errors[0]
    assert (track.seen[0], track.seen[-1], track.seconds[0]) == (0, 1000, 0)
    assert (np.diff(track.seconds) >= 0).all()
    assert (track.seen[1 : track.warm_up + 1] == 100).all()


@pytest.mark.parametrize("unknown", ["scatter", "all"])
@pytest.mark.parametrize("estimator", ["online-full", "online-cig", "fixed-point", "sg"])
def test_only_the_plain_gradient_feels_a_stretch(estimator, unknown):
    plain, stretched = (
        finish(lab.race(replace(SMALL, unknown=unknown, stretch=stretch), estimator, STEPS))
        for stretch in (1, 1e-3)
    )
    same = np.allclose(plain.estimates.loc, stretched.estimates.loc) and np.allclose(
        plain.errors, stretched.errors
    )
    assert same == (estimator != "sg" or unknown == "scatter")


def wild(seed):
    rng = np.random.default_rng(seed)

    def pose():
        centre, axis, width = rng.normal(size=(3, 2)) * 10 ** rng.uniform(-3, 3, (3, 1))
        return Pose(centre, centre + axis, width[0])

    def pick(*options):
        return options[rng.integers(len(options))]

    family, rule = pick(*BETA_RANGES), pick(*lab.STEP_RULES)
    problem = Problem(
        family,
        pick(*BETA_RANGES[family], 2.0),
        pick(2, 3, 10),
        pick("scatter", "loc,scatter", "all"),
        pose(),
        pose(),
        size=pick(100, 200),
        outliers=pick((), ((0, 1e9, 0.0),), ((150, 1e4, 1e4), (3, 1e3, 0.0))),
        stretch=pick(1e-3, 1, 1e3),
    )
    return problem, lab.StepSettings(
        rule, pick(*lab.STEP_RULES[rule].gain_range), pick(True, False)
    )


@pytest.mark.parametrize("seed", range(12))
def test_no_setting_gives_a_nan_a_warning_or_a_crash(seed):
    problem, stepping = wild(seed)
    for estimator in lab.ESTIMATORS:
        track = finish(lab.race(problem, estimator, stepping, ("samples", "time")[seed % 2]))
        assert track.ending.name != "running"
        assert np.isfinite(track.errors).all()
        for index in range(len(track.seen))[::-9]:
            assert np.abs(track.law(index).ellipse(0.9)).max() < 1e30
    for trial in lab.line_search(problem, "full")[::20]:
        assert np.isfinite([*trial.profile()[1], *trial.law.ellipse(0.5).ravel()]).all()
    ensemble = final(problem, ("online-full", "online-cig", "sg")[seed % 3], stepping, runs=5)
    assert np.isfinite([*ensemble.mean, *ensemble.high, ensemble.slope or 0]).all()
    assert (ensemble.share, ensemble.diverged + len(ensemble.scaled_errors)) == (1, 5)


def test_trials_obey_armijos_rule_in_unstretched_units():
    problem = replace(SMALL, stretch=1000)
    trials = lab.line_search(problem, "full")
    assert {trial.block for trial in trials} == {"μ", "Σ", "β"}
    assert {trial.accepted for trial in trials} == {True, False}
    for trial in trials:
        assert trial.cost == pytest.approx(-trial.law.logpdf(problem.samples).mean())
        assert trial.cost_before == pytest.approx(-trial.before.logpdf(problem.samples).mean())
        margin = trial.bound(trial.step) - trial.cost
        assert trial.accepted == (margin >= 0) or abs(margin) < 1e-12
        ends = np.interp([0, trial.step], *trial.profile())
        np.testing.assert_allclose(ends, [trial.cost_before, trial.cost])


@pytest.mark.parametrize(
    ("stepping", "slope"),
    [(STEPS, -1), (lab.StepSettings(gain=0.2), -0.4), (lab.StepSettings("constant", 0.01), 0)],
)
def test_the_measured_slope_is_the_predicted_one(stepping, slope):
    ensemble = final(Problem(size=4000), "online-full", stepping, runs=100)
    assert ensemble.predicted_slope == pytest.approx(slope)
    assert ensemble.slope == pytest.approx(slope, abs=0.12)
    assert (ensemble.low < ensemble.mean).all()
    assert (ensemble.mean < ensemble.high).all()


def test_safeguards_are_what_stops_divergence():
    problem = Problem(beta=2, size=300)
    assert final(problem, "online-full", STEPS, runs=30).diverged == 0
    assert final(problem, "online-full", lab.StepSettings(safeguards=False), runs=30).diverged > 15


def test_theory():
    problem = Problem(beta=0.5)
    published = lab.theory(problem, "online-cig")
    assert published.threshold == pytest.approx(0.5 / 0.013235341316878337)
    assert published.threshold < published.best_gain <= 2 * published.threshold
    known = lab.theory(replace(problem, unknown="loc,scatter"), "online-cig")
    assert known == lab.theory(problem, "online-full")
    assert (known.threshold, known.best_gain) == (0.5, 1)
    assert lab.theory(problem, "sg") is None
    assert lab.cramer_rao(problem, [3, 6]).tolist() == [2, 1]


def test_the_histogram_fills_up_under_the_chi_square_curve():
    x, density = lab.chi_square(SMALL).T
    np.testing.assert_allclose(density, stats.chi2(6).pdf(x))
    outline, beyond = lab.histogram([1, 5, 6, 1e9], SMALL, total=10)
    assert beyond == 1
    assert np.trapezoid(outline[:, 1], outline[:, 0]) == pytest.approx(0.3)


def test_only_the_natural_path_is_the_same_in_any_unit():
    plain, small = (one_dimension((2, 0.8), (-3, 1.5), 0.1, False, 0, k) for k in (1, 0.01))
    np.testing.assert_allclose(plain["natural"].points, small["natural"].points)
    assert plain["natural"].ending.name == plain["euclidean"].ending.name == "converged"
    assert plain["natural"].errors[-1] < 0.1
    assert small["euclidean"].errors[-1] > 1
    leaping = one_dimension((0, 0.1), (0, 1), 2, False, 0)["euclidean"]
    assert (leaping.ending.name, len(leaping.points)) == ("left σ > 0", 1)


def test_the_natural_path_begins_with_the_librarys_step():
    model = replace(SMALL.model, dimension=1, beta=1.0)
    method = Online(model, rule=lab.STEP_RULES["constant"], gain=0.1)
    sample = np.random.default_rng(0).normal(2, 0.8, (1, 1))
    moved = method.step(RunState.starting(Estimate.of(MGGD(-3, 1.5**2, 1))), sample).estimate
    point = one_dimension((2, 0.8), (-3, 1.5), 0.1, True, 0)["natural"].points[1]
    np.testing.assert_allclose(point, [moved.loc.item(), moved.scatter.item() ** 0.5])


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Problem(family="cauchy"), "family"),
        (lambda: Problem(axes=(0, 2)), "axes"),
        (lambda: Problem(beta=0), "beta"),
        (lambda: Pose((0, np.nan), (1, 1), 1), "finite"),
        (lambda: lab.StepSettings("other"), "step rule"),
        (lambda: finish(lab.race(SMALL, "sg", lab.StepSettings(gain=0))), "gain"),
        (lambda: final(SMALL, "moments", STEPS), "online estimator must"),
    ],
)
def test_bad_input_names_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
