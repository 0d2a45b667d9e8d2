import copy
import subprocess
import sys

import numpy as np
import pytest

from raolab.core import EllipticalMixture, StudentT
from raolab.core.elliptical.directions import CIG, FULL, SAFEGUARDS, LawDirection
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.states import last
from raolab.core.elliptical.step_rules import StepRule, discover

LAW = StudentT([1, -2], [[2, 0.5], [0.5, 1]], 4)
MODEL = Model(FAMILIES["student-t"], 2)
NEW_RULE = """
from raolab.core.elliptical.step_rules import StepRule

gains = []


def size(gain, n):
    gains.append(gain)
    return gain / n**0.75


RULE = StepRule("Slowly decreasing", "Gain, a", (0.01, 10.0), 0.3, size)
"""
USES = """
import sys
import numpy as np
from raolab.core.elliptical import step_rules

step_rules.__path__.append(sys.argv[1])

from raolab.core import MGGD, EllipticalEstimator, EllipticalMixture, segment
from raolab.core.elliptical.step_rules.slow import gains
from raolab.core.simulations import lab
from raolab.core.steps import finish
from raolab.core.simulations.problem import Problem
from raolab.viz.views.estimate.setup import Setup
from raolab.viz.views.mixtures.race import COLOURS, ESTIMATORS


def by_the_rule(result):
    assert set(gains) == {0.3}
    gains.clear()
    return result


assert "slow" in Setup.rule.options.values()
assert "cig-slow" in ESTIMATORS and "cig-slow" in COLOURS
track = by_the_rule(finish(lab.race(Problem(), "online-full", lab.StepSettings("slow", 0.3))))
assert track.errors[-1] < 0.05

rows = MGGD([0, 0], np.eye(2), 2).rvs(5000, 0)
law = by_the_rule(EllipticalEstimator(method="cig-slow").fit(rows)).distribution_
assert abs(law.beta - 2) < 0.4

rows[:1000] += 9
mixture = by_the_rule(EllipticalMixture(2, method="cig-slow", passes=2).fit(rows))
assert abs(mixture.weights_.min() - 0.2) < 0.03

picture = np.random.default_rng(0).normal(0.5, 0.02, (128, 256))
picture[:, 128:] += 0.2 * np.sin(np.arange(128))
labels = by_the_rule(segment(picture, 2, method="cig-slow"))
assert (labels[:, :110] != labels[:, -110:]).all()
"""


def test_one_new_file_reaches_the_lab_the_estimator_and_mixtures(tmp_path):
    (tmp_path / "slow.py").write_text(NEW_RULE)
    subprocess.run([sys.executable, "-c", USES, tmp_path], check=True)


@pytest.mark.parametrize("gradient", [FULL, CIG])
@pytest.mark.parametrize("model", [MODEL, Model(MODEL.family, 2, np.zeros(2), 6.0)])
def test_the_cost_falls_at_the_directions_squared_norm(model, gradient):
    start = Scores(model, Estimate.of(StudentT([0, 0], np.eye(2), 6)), LAW.rvs((3, 200), 0))
    start = start.at(start.estimate.broadcast_to((3,)))
    direction, step = LawDirection(start, gradient, SAFEGUARDS), 1e-7
    after = direction.follow(step)
    fall = start.cost - after.cost
    np.testing.assert_allclose(fall, direction.predicted_fall(step, after), 1e-4)
    np.testing.assert_allclose(fall / step, (direction.coordinates() ** 2).sum(-1), 1e-4)


@pytest.mark.parametrize("rule", discover().values(), ids=discover())
def test_runs_that_advance_together_end_as_they_do_alone(rule):
    online, samples = Online(MODEL, rule=rule, gain=rule.default_gain), LAW.rvs((3, 2000), 0)
    together = last(online.run(samples)).estimate
    for run, rows in enumerate(samples):
        np.testing.assert_allclose(together.scatter[run], last(online.run(rows)).estimate.scatter)
    np.testing.assert_allclose(together.loc, 3 * [LAW.loc], atol=0.3)


def test_a_copied_mixture_goes_on_as_its_original_does():
    rows = LAW.rvs(14_000, 0) + 9 * (np.arange(14_000) % 2)[:, None]
    original = EllipticalMixture(2, "student-t").partial_fit(rows[:10_000])
    fits = (original, copy.deepcopy(original))
    np.testing.assert_array_equal(*(each.partial_fit(rows[10_000:]).means_ for each in fits))


def test_a_rule_without_a_size_or_a_search_is_refused():
    with pytest.raises(ValueError, match="size or a search"):
        StepRule("Nothing", "Gain", (0.1, 1.0), 1.0)
