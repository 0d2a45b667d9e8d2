"""Fits under default settings: point masses, sorted streams and held-out verdicts."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from raolab.core import MGGD, EllipticalEstimator, EllipticalMixture, StudentT
from raolab.core.elliptical.comparison import compare_families
from raolab.core.elliptical.states import SAMPLED
from raolab.core.elliptical.ties import find_ties
from raolab.core.errors import InputError
from raolab.core.io.tables import read_table
from raolab.core.simulations.mixture_trials import random_mixture
from raolab.core.steps import finish
from support.results import Result
from support.streams import ORDERS, streamed

SIZES = (50, 200, 2000, 20_000)
WITHOUT_MASS = {
    "rounded normal": lambda rng, n: rng.normal(0, 10 ** rng.uniform(-0.3, 3), n).round(),
    "rounded t₃": lambda rng, n: (rng.standard_t(3, n) * 10 ** rng.uniform(-0.3, 2)).round(),
    "rounded log-normal": lambda rng, n: rng.lognormal(rng.uniform(0, 5), 1, n).round(),
    "Poisson": lambda rng, n: rng.poisson(10 ** rng.uniform(-0.3, 2), n),
    "negative binomial": lambda rng, n: rng.negative_binomial(rng.uniform(0.5, 5), 0.2, n),
    "five-point scale": lambda rng, n: rng.choice(5, n, p=rng.dirichlet(np.full(5, 4))),
}
SCATTER = [[2, 0.6, 0], [0.6, 1, -0.3], [0, -0.3, 0.5]]
LAWS = StudentT([1, -2, 3], SCATTER, 5), MGGD([1, -2, 3], SCATTER, 0.6)


def run(_data):
    yield from point_masses()
    yield from single_streams()
    yield from mixture_streams()
    yield from verdicts()


def percent(name, outcomes, **target):
    return Result(f"{name} ({len(outcomes)} draws)", 100 * np.mean(outcomes), "%", **target)


def masses_in(column):
    return [mass.value for mass in find_ties(np.asarray(column, float)[:, None]).masses]


def point_masses():
    rng = np.random.default_rng(0)
    for name, draw in WITHOUT_MASS.items():
        found = [bool(masses_in(draw(rng, n))) for n in SIZES for _ in range(250)]
        yield percent(f"false point masses, {name}", found, at_most=2)
    for n, share in ((50, 0.3), (200, 0.05), (200, 0.95), (2000, 0.01), (2000, 0.5)):
        tables = rng.normal(0, 10, (200, n)).round(2) * (rng.random((200, n)) > share)
        yield percent(
            f"{share:.0%} zeros in {n} rows are seen", [0 in masses_in(x) for x in tables]
        )
    tables = rng.normal(100, 15, (200, 500)).round(1).clip(None, 120)
    yield percent("a ceiling on 9% of 500 rows is seen", [120 in masses_in(x) for x in tables])
    tables = rng.poisson(8, (200, 500)) * (rng.random((200, 500)) > 0.3)
    yield percent("30% zeros among 500 Poisson(8) are seen", [0 in masses_in(x) for x in tables])


def single_streams():
    rng = np.random.default_rng(1)
    replaced, refused = [], []
    for draw in range(200):
        law, n = LAWS[draw % 2], (300, 3000, 12_000, 50_000)[draw // 2 % 4]
        chunk = int(10 ** rng.uniform(1.5, 4.5))
        try:
            ending = streamed(EllipticalEstimator(law.family), law.rvs(n, rng), chunk).ending_
        except InputError:
            ending = None
        refused.append(ending is None)
        replaced += [ending is SAMPLED] if n > 10_000 else []
    yield percent("shuffled streams refused", refused, at_most=0)
    yield percent("long shuffled streams called sorted", replaced, at_most=1)
    for name, order in ORDERS.items():
        errors = []
        for draw in range(40):
            law, n = LAWS[draw % 2], (5000, 50_000)[draw // 2 % 2]
            fitted = streamed(EllipticalEstimator(law.family), order(law.rvs(n, rng)), 1000)
            errors.append(abs(fitted.distribution_.beta / law.beta - 1))
        yield percent(f"β within 15%, {name}", np.less(errors, 0.15), at_least=95)


def mixture_streams():
    rng = np.random.default_rng(2)
    for name, order in ORDERS.items():
        right, replaced = [], []
        for draw in range(40 if name == "shuffled" else 10):
            family = ("mggd", "student-t")[draw % 2]
            truth = random_mixture(family, 3, rng)
            rows, fresh = truth.draw(40_000, rng)[0], truth.draw(20_000, rng)[0]
            fitted = streamed(EllipticalMixture(3, family), order(rows), 1000)
            right.append(truth.logpdf(fresh).mean() - fitted.score(fresh) < 0.01)
            replaced.append(SAMPLED.advice in fitted.events_)
        yield percent(f"mixture's cost within 0.01, {name}", right, at_least=90)
        if name == "shuffled":
            yield percent("shuffled mixture streams called sorted", replaced, at_most=5)


def compared(rows):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        pd.DataFrame(rows, columns=["x", "y"]).to_csv(path, index=False)
        return finish(compare_families(read_table(path), ["x", "y"]))


def verdicts():
    rng = np.random.default_rng(3)
    for n in (200, 2000):
        found = [compared(rng.normal(size=(n, 2))) for _ in range(100)]
        ahead = [max(f.held_out_gap(key)[0] for key in f.fits) > 0 for f in found]
        yield percent(f"{n} Gaussian rows: a rival leads by any gap", ahead)
        said = ["better" in each.verdict for each in found]
        yield percent(f"{n} Gaussian rows: a rival is said to predict better", said, at_most=5)
    for n, df in ((200, 5), (2000, 5), (2000, 10)):
        found = [compared(StudentT([0, 0], np.eye(2), df).rvs(n, rng)) for _ in range(50)]
        told = [f.best != "gaussian" and "Gaussian" not in f.verdict for f in found]
        yield percent(f"{n} rows with df {df} are told from a Gaussian", told)
