"""What gives a table's posteriors: the blend, for the rule `auto`, or else a calibrated rule.

A study and every fold of its cross-validation fit one in the same way.
"""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Indices, row_blocks, take
from raolab.core.populations.blend import Blend
from raolab.core.populations.calibration import Calibration, calibrate
from raolab.core.populations.folds import related
from raolab.core.populations.population_set import PopulationSet
from raolab.core.populations.rules import RULES, fit_rule, rule_fit_steps
from raolab.core.populations.rules.base import Rule
from raolab.core.populations.rules.shrinkage import Shrinkage
from raolab.core.populations.samples import Samples
from raolab.core.steps import Steps

AUTO = "auto"
#: Every rule that a study can take. The first is the default.
STUDY_RULES = (AUTO, *RULES)


@dataclass(frozen=True, eq=False)
class CalibratedRule:
    rule: Rule
    priors: Floats
    calibration: Calibration


Predictor: TypeAlias = Blend | CalibratedRule


def data_of(populations: PopulationSet, rows: Indices) -> Samples | Floats:
    """Some populations' rows or, for a table of summaries, their points."""
    samples = populations.samples
    return populations.points[rows] if samples is None else samples.take(rows)


def fit_predictor(
    rule: str,
    populations: PopulationSet,
    rows: Indices,
    labels: Indices,
    priors: Floats,
    shrinkage: Shrinkage,
    *,
    calibrated: bool = True,
    judge_own: bool = False,
) -> Steps[Predictor]:
    """Fit to the populations `rows`, whose `labels` count from 0.

    Calibration changes no decision, so it can be spared where only decisions matter.
    `judge_own` is that of `Blend.fit`.
    """
    groups, times = take(populations.groups, rows), take(populations.times, rows)
    if rule == AUTO:
        data, units = data_of(populations, rows), related(labels, groups, times)
        return (yield from Blend.fit(data, labels, priors, units, judge_own=judge_own))

    def fit(points: Floats, labels: Indices, sizes: Floats | None) -> Rule:
        return fit_rule(rule, points, labels, shrinkage, sizes)

    points, sizes = populations.points[rows], take(populations.effective_sizes, rows)
    fitted = yield from rule_fit_steps(rule, points, labels, shrinkage, sizes)
    calibration = Calibration()
    if calibrated:
        calibration = yield from calibrate(fit, points, labels, priors, sizes, groups, times)
    return CalibratedRule(fitted, priors, calibration)


def posteriors(predictor: Predictor, populations: PopulationSet, rows: Indices) -> Steps[Floats]:
    """Each class's probability, for the populations `rows`."""
    if not isinstance(predictor, CalibratedRule):
        return np.exp((yield from predictor.log_posteriors(data_of(populations, rows))))
    found = []
    for block in row_blocks(len(rows), len(populations.bands)):
        some = rows[block]
        scores = predictor.rule.scores(
            populations.points[some], take(populations.effective_sizes, some)
        )
        found.append(predictor.calibration.posteriors(scores + np.log(predictor.priors)))
        yield block.stop / len(rows)
    return np.concatenate(found)
