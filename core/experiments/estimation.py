"""The five studies of Zhou, Said and Berthoumieu (2020), each as a long table."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from raolab.core.arrays import Floats
from raolab.core.elliptical.directions import FULL
from raolab.core.elliptical.model import Model
from raolab.core.elliptical.offline import offline_cig, run_offline
from raolab.core.elliptical.online import Online
from raolab.core.elliptical.scores import Scores
from raolab.core.elliptical.states import RunState, clock, last
from raolab.core.simulations.lab import OFFLINE, ONLINE, StepSettings, many_runs, theory
from raolab.core.simulations.problem import Problem

CASES = {
    "MGGD, β = 0.5": Problem("mggd", 0.5, 3),
    "MGGD, β = 2": Problem("mggd", 2.0, 3),
    "Student-t, β = 3": Problem("student-t", 3.0, 3),
}
#: Published CIG with the gain whose error the theory says ends lowest.
TUNED = "online-cig-tuned"
#: With β known, the published CIG and the full mode follow the same directions.
KNOWN_SHAPE = "online-known-beta"
# An estimator that took this long is not timed on more samples.
_PATIENCE = 1.0


def _states(model: Model, estimator: str, samples: Floats) -> Iterator[RunState]:
    """A run with the library's own start and settings."""
    if estimator in ONLINE:
        return Online(model, ONLINE[estimator]).run(samples)
    return run_offline(model, estimator, samples, gradient=OFFLINE.get(estimator, FULL))


def _posed(problem: Problem, estimator: str) -> tuple[Problem, str, StepSettings]:
    if estimator == KNOWN_SHAPE:
        return replace(problem, unknown="loc,scatter"), "online-cig", StepSettings()
    if estimator == TUNED and (known := theory(problem, "online-cig")):
        return problem, "online-cig", StepSettings(gain=known.best_gain)
    return problem, estimator, StepSettings()


def offline_convergence(problem: Problem) -> pd.DataFrame:
    """How far the cost is above its least value, at each iteration."""
    model, samples = problem.model, problem.samples
    table = pd.DataFrame(
        {
            "estimator": estimator,
            "iteration": state.iteration,
            "excess cost": float(Scores(model, state.estimate, samples).cost),
            "ending": state.ending.name,
        }
        for estimator in ("offline-full", "offline-cig", "fixed-point")
        for state in _states(model, estimator, samples)
    )
    # A second run from the end of the first goes past where any of them stopped.
    best = last(offline_cig(model, samples, last(offline_cig(model, samples)).estimate))
    table["excess cost"] -= float(Scores(model, best.estimate, samples).cost)
    return table


def online_rate(problem: Problem, runs: int) -> pd.DataFrame:
    """The mean d_F² against n, and its slope over the last decade."""
    tables = []
    for estimator in ("online-full", "online-cig", TUNED):
        posed, direction, stepping = _posed(problem, estimator)
        found = last(many_runs(posed, direction, stepping, runs))
        columns = {
            "estimator": estimator,
            "gain": stepping.gain,
            "n": found.seen.astype(int),
            "mean d²": found.mean,
            "slope": found.slope,
            "predicted slope": found.predicted_slope,
            "diverged": found.diverged,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def asymptotic_normality(problem: Problem, runs: int) -> pd.DataFrame:
    """Each run's final n·d_F², in order, beside the quantile of χ² that it should match."""
    tables = []
    for estimator in (KNOWN_SHAPE, "online-full", "online-cig"):
        posed, direction, stepping = _posed(problem, estimator)
        values = np.sort(last(many_runs(posed, direction, stepping, runs)).scaled_errors)
        unknowns = posed.unknowns
        columns = {
            "estimator": estimator,
            "unknowns": unknowns,
            "χ² quantile": stats.chi2.ppf((np.arange(len(values)) + 0.5) / len(values), unknowns),
            "n·d²": values,
            "mean n·d²": values.mean(),
            "Kolmogorov–Smirnov p": stats.kstest(values, stats.chi2(unknowns).cdf).pvalue,
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def efficiency(problem: Problem, sizes: Sequence[int], runs: int) -> pd.DataFrame:
    """The mean n·d_F², whose Cramér–Rao level is the number of unknowns. All share the samples."""
    rows, samples = [], problem.true_law.rvs((runs, max(sizes)), 0)
    for estimator in ("online-full", "online-cig", "fixed-point", "moments"):
        for n in sizes:
            state = last(_states(problem.model, estimator, samples[:, :n]))
            errors, lost = problem.judge(state.estimate)
            lost |= state.failed
            rows.append((estimator, n, n * errors[~lost].mean(), int(lost.sum())))
    return pd.DataFrame(rows, columns=["estimator", "n", "mean n·d²", "failed"])


def time_against_size(problem: Problem, sizes: Sequence[int]) -> pd.DataFrame:
    """The time of one whole fit to samples in random order, and the error that it leaves."""
    rows, samples = [], problem.true_law.rvs(max(sizes), 0)
    for estimator in ("online-full", "online-cig", *OFFLINE, "fixed-point", "moments"):
        for n in sizes:
            began = clock()
            state = last(_states(problem.model, estimator, samples[:n]))
            seconds = clock() - began
            error = n * float(problem.judge(state.estimate)[0])
            rows.append((estimator, n, seconds, error, state.ending.name))
            if seconds > _PATIENCE:
                break
    return pd.DataFrame(rows, columns=["estimator", "n", "seconds", "n·d²", "ending"])
