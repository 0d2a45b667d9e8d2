"""Checks of a table's populations: their separation, their normality, and the fit of G."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc, betaincinv, erf, gammainccinv, gammaincinv, gammaln

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.geometry import radial
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD, RiemannianGaussian
from raolab.core.geometry.halfplane import distance, pair
from raolab.core.populations.population_set import UNLABELLED, PopulationSet
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.sampling import as_sizes, observe, plotted_ranks
from raolab.core.populations.summaries import standardised

_FEWEST = 8
# A departure must be this many standard errors, and as large as the limits below.
_SIGNIFICANT = 3.0
_SKEWED = 1.0  # an exponential law has 2
_HEAVY = 2.0  # excess kurtosis: Laplace's law has 3
_FLAT = -1.0  # a uniform law has −1.2
_LOPSIDED = 0.1  # the median's offset in the middle 90 %: an exponential law has 0.56
# A band's shape is judged from a sample of its populations, and the first rows of each.
_MAX_POINTS = 1500
_LEAST_SAMPLED = 30
_MAX_ROWS = 500
# Fewer rows than this, after three a population, could hide a heavy tail.
_FEWEST_POOLED = 200

_COVERAGE = 0.95
_SIMULATED_PLOTS = 400
# Past the last so many simulated distances, the tail is continued as an exponential one.
_TAIL = 30
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(96)


def separation(points: Floats, labels: Indices) -> Floats:
    """For each band, the share of the labelled populations' mean d² that the classes explain."""
    labelled = labels != UNLABELLED
    classes, numbered = np.unique(labels[labelled], return_inverse=True)
    if len(classes) < 2:
        return np.zeros(points.shape[1])
    grouped = FrechetMean(points[labelled], groups=numbered)
    within = np.average(grouped.centre_of_mass()[1], axis=0, weights=grouped.counts)
    total = FrechetMean(grouped.points).centre_of_mass()[1][0]
    return np.asarray(1 - np.maximum(within, NO_SPREAD) / np.maximum(total, NO_SPREAD)).clip(0, 1)


def normality(values: ArrayLike, effective_size: float | None = None) -> str:
    """How the values depart from a normal law, such as "skewed to the right", or else "".

    A skewness or kurtosis counts only if it is both significant and large.
    """
    from scipy import stats  # slow to import

    sample = np.asarray(values, dtype=np.float64).ravel()
    sample = sample[np.isfinite(sample)]
    if len(sample) < _FEWEST or np.ptp(sample) == 0:
        return ""
    sample = (sample - np.median(sample)) / np.ptp(sample)
    needed = _SIGNIFICANT * np.sqrt(max(len(sample) / (effective_size or len(sample)), 1))
    skewness, kurtosis = stats.skew(sample), stats.kurtosis(sample)
    skewed = abs(skewness) > _SKEWED and abs(stats.skewtest(sample).statistic) > needed
    tailed = len(sample) >= 20 and abs(stats.kurtosistest(sample).statistic) > needed
    heavy = tailed and kurtosis > _HEAVY
    # Heavy tails throw the skewness either way, so then the bulk must lean too.
    low, high = np.quantile(sample, [0.05, 0.95])
    leans = np.sign(skewness) * (high + low) > _LOPSIDED * (high - low)
    if skewed and (leans or not heavy):
        return f"skewed to the {'right' if skewness > 0 else 'left'}"
    if heavy:
        return "heavy-tailed"
    return "flat or two-peaked" if tailed and kurtosis < _FLAT else ""


def heavy_bands(populations: PopulationSet) -> Mask | None:
    """For each band, whether its rows are skewed or heavy-tailed; None if too few are known."""
    rows, bands = populations.samples, len(populations.bands)
    if rows is None:
        return populations.heavy
    some = np.random.default_rng(0).permutation(len(populations))
    some = some[: max(_MAX_POINTS // bands, _LEAST_SAMPLED)]
    heavy = np.zeros(bands, bool)
    for band in range(bands):
        samples = [rows.values(int(index), band)[:_MAX_ROWS] for index in some]
        if band in rows.categories or not any(len(each) and np.ptp(each) for each in samples):
            continue
        samples = [sample for sample in samples if len(sample) > 3 and np.ptp(sample) > 0]
        if sum(len(sample) - 3 for sample in samples) < _FEWEST_POOLED:
            return None
        skewness, kurtosis = _shape_scores(samples)
        # No one population may decide, since it may be the very outlier that is sought.
        pooled = np.clip([skewness, kurtosis], -_SIGNIFICANT, _SIGNIFICANT).sum(axis=1)
        heavy[band] = max(abs(pooled[0]), pooled[1]) > _SIGNIFICANT * np.sqrt(len(samples))
    return heavy


def _shape_scores(samples: list[Floats]) -> tuple[Floats, Floats]:
    """Each sample's skewness and kurtosis, in exact standard errors from a normal sample's."""
    values, lengths = np.concatenate(samples), np.array(list(map(len, samples)))
    starts = np.cumsum(lengths) - lengths
    standard, n = np.nan_to_num(standardised(values, starts)), lengths.astype(np.float64)
    squares = standard * standard
    skewness = np.add.reduceat(squares * standard, starts) / n
    excess = np.add.reduceat(squares * squares, starts) / n - 3 * (n - 1) / (n + 1)
    return (
        skewness / np.sqrt(6 * (n - 2) / ((n + 1) * (n + 3))),
        excess / np.sqrt(24 * n * (n - 2) * (n - 3) / ((n + 1) ** 2 * (n + 3) * (n + 5))),
    )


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
    ranks = plotted_ranks(count)
    level = _pointwise_level(ranks, count, generator)
    levels = [[level], [0.5], [1 - level]]
    masses = np.asarray(betaincinv(ranks, count + 1 - ranks, levels), dtype=np.float64)
    if sizes is not None and rule.exact:
        low, expected, high = _noisy_quantiles(law.gamma, sizes, generator)(masses)
    else:
        low, expected, high = radial.radius_holding(masses, law.gamma)
    observed = np.sort(distance(points, law.centre))[ranks - 1]
    lower = pair(expected, low)
    return pair(expected, observed), np.concatenate([lower, pair(expected, high)[::-1], lower[:1]])


def _pointwise_level(ranks: Indices, count: int, generator: np.random.Generator) -> float:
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


def uncertainty_radius(size: float, mass: float = 0.95) -> float:
    """The radius of the disc about a population's point that covers the true point so often."""
    if not 0 < mass < 1:
        raise InputError(f"The mass must lie between 0 and 1, not {mass}.")
    n = float(as_sizes(size, ()))
    angle = _NODES * np.pi / 2
    shape = (n - 1) / 2  # n·(sd/σ)²/2 has a gamma law of this shape.
    extremes = np.array([gammaincinv(shape, 1e-15), gammainccinv(shape, 1e-15)], float)
    least, most = 0.5 * np.log(2 * extremes / n)

    def shortfall(log_radius: float) -> float:
        # At each ratio of sd to σ, the disc allows the mean an interval, which has a normal mass.
        radius = np.exp(log_radius)
        low, high = max(-radius, least), min(radius, most)
        ratio = np.exp((high + low + (high - low) * np.sin(angle)) / 2)
        half_width = np.sqrt((np.exp(radius) - ratio) * (ratio - np.exp(-radius)))
        halved = n * ratio**2 / 2
        density = 2 * np.exp(shape * np.log(halved) - halved - gammaln(shape))
        held = (erf(np.sqrt(n) * half_width) * density * np.cos(angle)) @ _WEIGHTS
        return float(mass - held * (high - low) * np.pi / 4)

    from scipy.optimize import brentq  # slow to import

    rayleigh = 0.5 * np.log(-np.log1p(-mass) / n)  # the answer as n → ∞
    return float(np.exp(brentq(shortfall, rayleigh - 1, rayleigh + 0.3 + 4 / n)))
