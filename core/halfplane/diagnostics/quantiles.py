"""A Q–Q plot of one class's distances from its centre, against its fitted G."""

from collections.abc import Callable

import numpy as np
from scipy.special import betainc, betaincinv

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.halfplane import radial
from raolab.core.halfplane.gaussian import RiemannianGaussian
from raolab.core.halfplane.geometry import distance, pair
from raolab.core.halfplane.rules.riemannian import RiemannianRule
from raolab.core.halfplane.sampling_noise import observe

_MOST_PAIRS = 300
_COVERAGE = 0.95
_SIMULATED_PLOTS = 400
# Past the last so many simulated distances, the tail is continued as an exponential one.
_TAIL = 30


def quantile_plot(points: Floats, sizes: Floats | None = None) -> tuple[Floats, Floats]:
    """Pairs (expected, observed) for points (N, 2), and a closed ring that is their envelope.

    If the class follows G, the ring holds all the pairs at once in at least 95 % of classes.
    """
    count, generator = len(points), np.random.default_rng(0)
    column = None if sizes is None else sizes[:, None]
    rule = RiemannianRule.fit(points[:, None], np.zeros(count, np.intp), "auto", column)
    if rule.borrowed.any():
        raise InputError("A Q–Q plot needs at least two populations that differ.")
    law = RiemannianGaussian(rule.centres[0, 0], rule.gammas[0, 0])
    ranks = _thinned_ranks(count)
    level = _level_a_pair(ranks, count, generator)
    levels = [[level], [0.5], [1 - level]]
    masses = np.asarray(betaincinv(ranks, count + 1 - ranks, levels), dtype=np.float64)
    if sizes is not None and rule.exact:
        low, expected, high = _noisy_quantiles(law.gamma, sizes, generator)(masses)
    else:
        low, expected, high = radial.radius_holding(masses, law.gamma)
    observed = np.sort(distance(points, law.centre))[ranks.astype(np.intp) - 1]
    lower = pair(expected, low)
    return pair(expected, observed), np.concatenate([lower, pair(expected, high)[::-1], lower[:1]])


def _thinned_ranks(count: int) -> Floats:
    """Even steps through the bulk, and ever smaller ones to the farthest population."""
    if count <= _MOST_PAIRS:
        return np.arange(1.0, count + 1)
    bulk = np.linspace(1, count, _MOST_PAIRS // 2)
    return np.unique(np.round([bulk, count + 1 - np.geomspace(1, count, _MOST_PAIRS // 2)]))


def _level_a_pair(ranks: Floats, count: int, generator: np.random.Generator) -> float:
    """The tail probability that only 5 % of uniform samples pass at any of these ranks."""
    gaps = np.diff(ranks, prepend=0, append=count + 1)
    ordered = generator.dirichlet(gaps, _SIMULATED_PLOTS).cumsum(axis=1)[:, :-1]
    tails = betainc(ranks, count + 1 - ranks, ordered)
    return float(np.quantile(np.minimum(tails, 1 - tails).min(axis=1), 1 - _COVERAGE))


def _noisy_quantiles(
    gamma: float, sizes: Floats, generator: np.random.Generator
) -> Callable[[Floats], Floats]:
    """The quantile function of a small population's distance from the centre, by simulation."""
    draws = int(np.clip(20 * len(sizes), 10_000, 300_000))
    law = RiemannianGaussian((0, 1), gamma)
    seen = observe(law.rvs(draws, generator), generator.choice(sizes, draws), generator)
    distances = np.sort(np.append(distance(seen, law.centre), 0))
    depths = -np.log1p(-np.arange(draws + 1) / (draws + 1))
    decay = (distances[-_TAIL:] - distances[-_TAIL - 1]).mean()

    def quantiles(masses: Floats) -> Floats:
        depth = -np.log1p(-masses)
        within = np.sqrt(np.interp(depth, depths[:-_TAIL], distances[:-_TAIL] ** 2))
        return np.asarray(within + decay * np.maximum(depth - depths[-_TAIL - 1], 0))

    return quantiles
