"""Recordings of the elliptical estimators at work, for the estimation lab to play."""

from raolab.core.experiments.lab.ensembles import Ensemble, many_runs
from raolab.core.experiments.lab.entrants import ESTIMATORS, STEP_RULES, Stepping
from raolab.core.experiments.lab.limits import Theory, chi_square, cramer_rao, histogram, theory
from raolab.core.experiments.lab.one_normal import Ascent, one_dimension
from raolab.core.experiments.lab.pose import Pose
from raolab.core.experiments.lab.problem import BETA_RANGES, Problem
from raolab.core.experiments.lab.tracks import Track, race
from raolab.core.experiments.lab.trials import Trial, line_search

__all__ = [
    "BETA_RANGES",
    "ESTIMATORS",
    "STEP_RULES",
    "Ascent",
    "Ensemble",
    "Pose",
    "Problem",
    "Stepping",
    "Theory",
    "Track",
    "Trial",
    "chi_square",
    "cramer_rao",
    "histogram",
    "line_search",
    "many_runs",
    "one_dimension",
    "race",
    "theory",
]
