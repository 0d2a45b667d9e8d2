"""How often each estimator finds a random mixture. The protocol is ours."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from raolab.core.elliptical.distributions import LAWS
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.mixtures.algorithms import METHODS, iterate
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.elliptical.mixtures.starts import start_mixture
from raolab.core.errors import InputError

#: Zhou (2021), under a protocol that we do not have.
PUBLISHED = {"em": 0.83, "sg": 0.77, "cig-ds": 0.90, "cig-ob": 0.89, "cig-as": 0.90}
#: The methods of the published table, and the published metric.
REPORTED_METHODS = {key: METHODS[key] for key in (*PUBLISHED, "literal")}
#: A fit is correct if its cost on fresh points exceeds the true model's by less than this.
MARGIN = 0.02
POINTS, COMPONENTS = 10_000, 3
_BETAS = {"mggd": (0.5, 2.0), "student-t": (2.0, 10.0)}


@dataclass(frozen=True, eq=False)
class Tally:
    #: The share of all fits that have been made.
    share: float
    #: By family and method.
    correct: dict[tuple[str, str], int]
    tried: dict[str, int]
    #: The mean processor time of a fit, by family and method; NaN before the first.
    seconds: dict[tuple[str, str], float]


def random_mixture(family: str, m: int, rng: np.random.Generator) -> Mixture:
    """Three components at least 4 apart, each with the median radius of a Gaussian."""
    while True:
        centres = rng.uniform(-7, 7, (COMPONENTS, m)) / np.sqrt(m)
        if np.linalg.norm(centres - np.roll(centres, 1, axis=0), axis=1).min() >= 4:
            break
    laws = []
    for centre in centres:
        beta = float(np.exp(rng.uniform(*np.log(_BETAS[family]))))
        axes = np.linalg.qr(rng.standard_normal((m, m)))[0]
        lengths = np.exp(rng.uniform(np.log(0.3), np.log(3), m))
        ratio = FAMILIES["mggd"].quantile(0.5, 1.0, m) / FAMILIES[family].quantile(0.5, beta, m)
        laws.append(LAWS[family](centre, ratio * (axes * lengths) @ axes.T, beta))
    return Mixture(0.15 + 0.55 * rng.dirichlet([2] * COMPONENTS), tuple(laws))


def correct_fits(
    problems: int = 200,
    start: str = "trimmed",
    random_state: int = 0,
    methods: Iterable[str] = METHODS,
) -> Iterator[Tally]:
    """Every few steps, the tally of the finished problems. Each family has `problems`, in turn."""
    if problems < 1:
        raise InputError(f"There must be at least one problem, not {problems}.")
    methods, total = tuple(methods), problems * len(FAMILIES)
    correct = dict.fromkeys(product(FAMILIES, methods), 0)
    seconds, tried = dict.fromkeys(correct, 0.0), dict.fromkeys(FAMILIES, 0)
    tally = Tally(0.0, dict(correct), dict(tried), dict.fromkeys(correct, np.nan))
    for index, (number, family) in enumerate(product(range(problems), FAMILIES)):
        rng = np.random.default_rng([random_state, index])
        truth = random_mixture(family, 2 + number % 4, rng)
        points, fresh = truth.draw(POINTS, rng)[0], truth.draw(POINTS, rng)[0]
        first, stream = start_mixture(points, COMPONENTS, family, start, rng), rng.integers(2**32)
        enough = truth.logpdf(fresh).mean() - MARGIN
        for place, method in enumerate(methods):
            tally = replace(tally, share=(index + place / len(methods)) / total)
            for fit in iterate(points, first, method, random_state=int(stream)):
                if fit.iteration % 10 == 0:
                    yield tally
            correct[family, method] += int(fit.mixture.logpdf(fresh).mean() > enough)
            seconds[family, method] += fit.seconds
        tried[family] += 1
        means = {key: spent / (tried[key[0]] or np.nan) for key, spent in seconds.items()}
        tally = Tally((index + 1) / total, dict(correct), dict(tried), means)
    yield tally
