"""What the theory says of the error after many samples."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from raolab.core.arrays import Floats
from raolab.core.experiments.lab.problem import Problem

_BINS = 36


@dataclass(frozen=True)
class Theory:
    """For steps a/n."""

    #: λ, the rate of the slowest direction.
    eigenvalue: float
    #: The gain whose mean n·d_F² ends lowest.
    best_gain: float

    @property
    def threshold(self) -> float:
        """The error falls as 1/n for a gain above this."""
        return 1 / (2 * self.eigenvalue)


def theory(problem: Problem, estimator: str) -> Theory | None:
    """None for an estimator that does not follow an information gradient online."""
    if estimator not in ("online-full", "online-cig"):
        return None
    if estimator == "online-full" or problem.unknown != "all":
        return Theory(1.0, 1.0)
    information = problem.model.family.information(np.asarray(problem.beta), problem.dimension)
    slowest = float(information.slowest_rate)
    rates = np.array([slowest, 2 - slowest, *np.ones(problem.unknowns - 2)])
    # 1/λ is best for the slowest direction alone; the others want less.
    gains = np.linspace(0.5, 1, 1001)[1:] / slowest
    products = np.outer(gains, rates)
    return Theory(slowest, float(gains[(products**2 / (2 * products - 1)).sum(1).argmin()]))


def cramer_rao(problem: Problem, n: ArrayLike) -> Floats:
    """The least mean d_F² of an unbiased estimator after n samples."""
    with np.errstate(divide="ignore"):
        return problem.unknowns / np.asarray(n, dtype=np.float64)


def _widest(problem: Problem) -> float:
    return 1.3 * float(special.chdtri(problem.unknowns, 1e-3))


def chi_square(problem: Problem) -> Floats:
    """Pairs (x, density) of the law of n·d_F² for an efficient estimator."""
    x, half = _widest(problem) * np.linspace(0, 1, 200) ** 1.5, problem.unknowns / 2
    logs = special.xlogy(half - 1, x / 2) - x / 2 - special.gammaln(half)
    return np.column_stack([x, np.exp(logs) / 2])


def histogram(scaled_errors: ArrayLike, problem: Problem, total: int) -> tuple[Floats, int]:
    """A closed outline whose area is 1 with `total` values, and the count beyond its last bin."""
    values = np.asarray(scaled_errors, dtype=np.float64)
    edges = np.linspace(0, _widest(problem), _BINS + 1)
    counts = np.histogram(values, edges)[0]
    heights = np.pad(np.repeat(counts / (max(total, 1) * edges[1]), 2), 1)
    outline = np.column_stack([np.repeat(edges, 2), heights])
    return np.vstack([outline, outline[:1]]), int(values.size - counts.sum())
