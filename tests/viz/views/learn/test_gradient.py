from dataclasses import replace

import numpy as np
import pytest
from matplotlib.path import Path
from scipy import stats

from raolab.core import MGGD
from raolab.core.elliptical.directions import UNGUARDED
from raolab.core.elliptical.model import Estimate
from raolab.core.elliptical.offline import fixed_point
from raolab.core.elliptical.online import Batching, Online
from raolab.core.elliptical.states import last
from raolab.core.simulations import lab
from raolab.core.simulations.problem import Problem
from raolab.viz.format_1 import upgrade
from raolab.viz.runtime.workspace import to_fragment
from raolab.viz.scene.layers import Lines
from support.reader import Reader
from support.shared import complaint, link, shared


@pytest.fixture(scope="module")
def remote():
    return Reader("gradient")


def curves(remote, plot):
    """The solid lines of a plot."""
    return [each.paths[0] for each in remote.layers(plot, Lines) if not each.dash]


def test_a_stray_turns_the_normal_and_leaves_the_student_t(remote):
    assert remote.number("pull.weight") < 1.5
    before = remote["pull"].fit
    remote.drag("gradient-pull-stray", [8, -5])
    after = remote["pull"].fit
    assert after.normal.scatter[0, 1] < 0 < before.normal.scatter[0, 1]
    np.testing.assert_allclose(after.student.scatter, before.student.scatter, rtol=0.08)
    remote.drag("gradient-pull-stray", after.student.loc)
    assert remote.number("pull.weight") == pytest.approx(5 / 3, abs=0.005)


@pytest.mark.parametrize("gain", [1, 2, 6])
def test_a_gain_multiplies_the_error_as_the_derivation_says(gain):
    generator, mean = np.random.default_rng(0), np.zeros(4000)
    for n in range(1, 1001):
        mean += gain / n * (generator.standard_normal(len(mean)) - mean)
    assert n * np.mean(mean**2) == pytest.approx(gain**2 / (2 * gain - 1), rel=0.07)


def test_the_estimates_ellipses_end_round_50_and_90_percent_of_the_samples(remote):
    rings = curves(remote, "gradient-stream-cloud")[-2:]
    samples = remote["stream"].setup.problem.samples
    held = [Path(ring).contains_points(samples).mean() for ring in rings]
    assert held == pytest.approx([0.5, 0.9], abs=0.02)


def test_the_tails_are_heavier_than_a_gaussians_until_beta_is_1(remote):
    grey, true = curves(remote, "gradient-stream-tails")
    assert true[-1, 1] > 100 * grey[-1, 1]
    remote.send("gradient-stream-beta", "set", 1)
    np.testing.assert_allclose(*curves(remote, "gradient-stream-tails"))
    assert remote.number("stream.beta") == 1


def test_only_the_geodesic_is_always_convex(remote):
    assert remote.says("bowl.straight") == "not convex"
    seen = set()
    for gesture, place in enumerate(np.random.default_rng(0).uniform(-6, 7, (8, 2)).tolist()):
        knob = f"gradient-bowl-start-{('tip', 'side')[gesture % 2]}"
        remote.drag(knob, place)
        _, geodesic = curves(remote, "gradient-bowl-costs")
        assert (np.diff(geodesic[:, 1], 2) > 0).all()
        assert remote.says("bowl.geodesic") == "convex"
        seen.add(geodesic[0, 1])
    assert len(seen) == 8


def test_a_pointed_law_has_several_dips_in_its_centre():
    samples = [-5.1, -5, -4.9, 4.9, 5, 5.1]
    left, middle, right = (-MGGD(mu, 1, 0.3).logpdf(samples).mean() for mu in (-5, 0, 5))
    assert middle > max(left, right)


@pytest.mark.parametrize("beta", [1, 3, 30])
def test_a_student_t_has_several_dips_in_its_centre(beta):
    samples = [[-20, 0], [20, 0]]
    left, middle, right = (
        -stats.multivariate_t([mu, 0], df=beta).logpdf(samples).mean() for mu in (-20, 0, 20)
    )
    assert middle > max(left, right)


def test_at_gain_1_the_centre_of_a_normal_is_a_running_average():
    problem = Problem(beta=1, unknown="loc,scatter")
    online = Online(problem.model, safeguards=UNGUARDED, batching=Batching(1, 0))
    start = replace(Estimate.of(problem.true_law), loc=problem.samples[0])
    found = last(online.run(problem.samples[:100], start)).estimate.loc
    np.testing.assert_allclose(found, problem.samples[:100].mean(axis=0))


def test_short_steps_lose_the_rate_and_long_ones_only_the_bound(remote):
    found = {}
    for gain in (1, 0.2, 4):
        remote.send("gradient-steps-gain", "set", gain)
        found[gain] = remote["steps"].runs.result.scaled_errors.mean()
        assert remote.number("steps.predicted_slope") == -min(2 * gain, 1)
        assert remote.number("steps.slope") == pytest.approx(
            remote.number("steps.predicted_slope"), abs=0.11
        )
    assert found[1] == pytest.approx(6, rel=0.1)
    assert found[0.2] > 10 * found[1]
    assert found[4] > 2 * found[1]
    assert remote.find("gradient-steps-gain")["marks"] == [[0.5, "1/(2λ)"]]


def test_the_errors_follow_chi_square_only_at_gain_1(remote):
    assert stats.kstest(remote["chi"].drawn, stats.chi2(6).cdf).statistic < 0.05
    assert remote.number("chi.mean") == pytest.approx(6, abs=0.3)
    for gain in (0.5, 3):
        remote.send("gradient-chi-gain", "set", gain)
        assert remote.number("chi.mean") > 9


def test_one_pass_is_as_accurate_as_the_least_cost():
    problem = Problem()
    samples = problem.true_law.rvs((100, 3000), 0)
    one_pass, least_cost = (
        problem.judge(last(run).estimate)[0].mean()
        for run in (Online(problem.model).run(samples), fixed_point(problem.model, samples))
    )
    assert one_pass == pytest.approx(least_cost, rel=0.1)


def cig_error(problem, gain):
    *_, ensemble = lab.many_runs(problem, "online-cig", lab.StepSettings(gain=gain), 100)
    return ensemble.scaled_errors.mean()


def test_cig_loses_nothing_if_beta_is_known():
    assert cig_error(Problem(unknown="loc,scatter"), 1) == pytest.approx(5, rel=0.2)


def test_a_gain_above_cigs_threshold_is_no_cure(remote):
    problem = remote["rivals"].setup.problem
    assert cig_error(problem, 1.1 * remote.number("rivals.threshold")) > 2 * cig_error(problem, 1)


def test_the_valley_runs_where_scale_and_beta_rise_together(remote):
    valley, circle = curves(remote, "gradient-rivals-valley")
    np.testing.assert_allclose(np.hypot(*circle.T), 1)
    assert np.abs(valley.sum(axis=1)).max() > 5 * np.abs(np.diff(valley)).max()


def test_cig_stalls_in_a_long_valley_and_keeps_up_in_a_short_one(remote):
    def lag():
        *_, exact, published = curves(remote, "gradient-rivals-errors")
        return published[-1, 1] / exact[-1, 1]

    assert remote.number("rivals.threshold") > 20
    assert lag() > 10
    remote.choose("gradient-rivals-family", "Student-t")
    assert remote.number("rivals.eigenvalue") > 0.4
    assert lag() < 2


def test_links_carry_the_readers_settings(remote):
    remote.send("gradient-steps-gain", "set", 0.3)
    page, lesson = remote.follow("steps"), shared("learn", link(remote)).view
    again = lesson.exhibits["steps"].view.setup.stepping.gain
    assert page.view == "steps"
    assert page.views["steps"].setup.stepping.gain == again == 0.3
    assert remote.follow("stream").views["race"].estimators == ("online-full",)
    assert len(link(remote)) < 2000


def test_format_1_opens_whole():
    pose = {"centre": [1.0, 0.5], "tip": [3.0, 3.0], "width": 0.8}
    edits = {"truth": pose, "start": pose | {"width": 2.0}, "outliers": []}
    old = {
        "share": 0.25,
        "bowl.edits": edits,
        "stream.beta of mggd": 2.0,
        "stream.edits": edits,
        "stream.race.frame": 7,
        "steps.gain of decreasing": 0.5,
        "chi.gain of decreasing": 3.0,
        "chi.chi.frame": 9,
        "rivals.family": "student-t",
        "rivals.beta of mggd": 1.0,
        "rivals.beta of student-t": 5.0,
    }
    new = upgrade("learn", {"lesson": "gradient", **old})
    remote = shared("learn", to_fragment(new), patient=False)
    assert complaint(remote) == ""
    assert {name: remote.page.dump()[name] for name in new} == new
    sliders = [slider["value"] for slider in remote.all("Slider")]
    assert sliders == [3, 2, 0.25, 0.5, 3, 5]
    assert [player["frame"] for player in remote.all("Player")] == [7, 9, 329]
    assert remote.find("gradient-stream-truth-tip")["place"] == [3, 3]
    assert remote.view.exhibits["bowl"].view.setup.start.width == 2
