"""Mixtures: a million points against two peers, small tables, and correct fits."""

import time
from itertools import product

import numpy as np
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from raolab.core import EllipticalMixture
from raolab.core.elliptical.mixtures.algorithms import METHODS
from raolab.core.simulations.mixture_trials import REPORTED_METHODS, correct_fits, random_mixture
from support.results import Result

PROBLEMS = 3


def run(_data):
    with threadpool_limits(1):
        yield from million_points()
    yield from small_tables()
    yield from correct_shares()


def correct_shares():
    *_, tally = correct_fits(200, methods=REPORTED_METHODS)
    for (family, method), count in tally.correct.items():
        title = f"correct fits, {family}, {METHODS[method]} ({tally.seconds[family, method]:.2f} s)"
        target = 98 if method.startswith("cig") else None
        yield Result(title, 100 * count / tally.tried[family], "%", at_least=target)


def small_tables():
    fits = (("mggd", "auto"), ("mggd", "em"), ("student-t", "auto"), ("gaussian", "auto"))
    for (n, m), (family, method) in product(
        ((60, 2), (150, 2), (400, 2), (150, 5), (400, 5)), fits
    ):
        excesses = []
        for seed in range(12):
            rng = np.random.default_rng(seed)
            truth = random_mixture("mggd", m, rng)
            rows, fresh = truth.draw(n, rng)[0], truth.draw(3000, rng)[0]
            fitted = EllipticalMixture(3, family, method=method).fit(rows)
            excesses.append(truth.logpdf(fresh).mean() - fitted.score(fresh))
        title = f"{n} rows, m = {m}, {family}, {method}: cost over the truth's"
        yield Result(title, np.mean(excesses))


def million_points():
    for seed in range(PROBLEMS):
        for family in ("mggd", "student-t"):
            rng = np.random.default_rng(seed)
            truth = random_mixture(family, 5, rng)
            rows, fresh = truth.draw(1_000_000, rng)[0], truth.draw(200_000, rng)[0]
            name = f"problem {seed + 1}, {family}"
            seconds, cost = _timed(EllipticalMixture(3, family), rows, fresh)
            yield Result(f"{name}: a million points", seconds, "s")
            costs = []
            for peer, estimator, target in _peers(family):
                theirs, their_cost = _timed(estimator, rows, fresh)
                costs.append(their_cost)
                yield Result(f"{name}: speed over {peer}", theirs / seconds, "×", at_least=target)
            yield Result(f"{name}: cost over the best peer's", cost - min(costs), "", at_most=0.001)
            yield Result(f"{name}: cost over the truth's", cost + truth.logpdf(fresh).mean(), "")


def _peers(family):
    yield "GaussianMixture", GaussianMixture(3, random_state=0), 8
    if family == "student-t":
        from studenttmixture import EMStudentMixture

        yield "studenttmixture", EMStudentMixture(3, fixed_df=False, random_state=0), 30


def _timed(estimator, rows, fresh):
    """The least processor time of three fits (fewer after 5 s), and the held-out cost."""
    times = []
    while len(times) < 3 and sum(times) < 5:
        start = time.process_time()
        estimator.fit(rows)
        times.append(time.process_time() - start)
    return min(times), -estimator.score(fresh)
