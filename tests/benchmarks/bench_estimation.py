"""Online CIG's rate and efficiency, and its time against the fixed point, on seeded draws."""

import time
from dataclasses import replace

import numpy as np

from raolab.core import EllipticalEstimator
from raolab.core.experiments.estimation import CASES
from raolab.core.simulations.lab import StepSettings, many_runs
from support.results import Result

SETTINGS = {
    "full, β known": ("online-full", "loc,scatter", True),
    "published, β known": ("online-cig", "loc,scatter", True),
    "full, β unknown": ("online-full", "all", True),
    "published, β unknown": ("online-cig", "all", False),
}
FITS = {
    "FP": EllipticalEstimator(method="fixed-point"),
    "one pass": EllipticalEstimator(method="cig-online", shuffle=False),
    "shuffle and one pass": EllipticalEstimator(method="cig-online"),
    "the default": EllipticalEstimator(),
}


def run(_data):
    for case, problem in CASES.items():
        for setting, (estimator, unknown, has_target) in SETTINGS.items():
            posed = replace(problem, unknown=unknown)
            yield from _thousand_runs(f"{case}, {setting}", posed, estimator, has_target)
    for case, problem in CASES.items():
        yield from _million_samples(case, replace(problem, dimension=5))


def _thousand_runs(title, problem, estimator, has_target):
    *_, found = many_runs(problem, estimator, StepSettings(), runs=1000)
    ratio = found.scaled_errors.mean() / problem.unknowns
    for name, value, bounds in (
        ("runs diverged", found.diverged, (None, 0)),
        ("slope", found.slope, (-1.05, -0.95)),
        ("mean n·d² / unknowns", ratio, (0.95, 1.05)),
    ):
        yield Result(f"{title}: {name}", value, "", *(bounds if has_target else ()))


def _million_samples(case, problem):
    """Whole calls of `fit`, with their checks of the input; the median of five turns."""
    samples, fresh = problem.true_law.rvs(1_000_000, 0), problem.true_law.rvs(200_000, 1)
    samples = np.ascontiguousarray(samples)  # row by row, as users' arrays are
    seconds = {name: [] for name in FITS}
    for _ in range(5):
        for name, estimator in FITS.items():
            began = time.process_time()
            estimator.set_params(family=problem.family).fit(samples)
            seconds[name].append(time.process_time() - began)
    yield Result(f"{case}, m = 5, a million: FP", np.median(seconds["FP"]), "s")
    for name in list(FITS)[1:]:
        ratio = np.median(seconds[name]) / np.median(seconds["FP"])
        yield Result(f"{case}: {name} / FP", ratio, at_most=0.2 if name == "one pass" else None)
    gap = abs(FITS["FP"].score(fresh) - FITS["one pass"].score(fresh))
    yield Result(f"{case}: held-out cost, one pass against FP", gap, at_most=0.001)
