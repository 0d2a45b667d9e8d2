"""Mixtures of G: EM for many candidates in one array operation, its starts, and BIC."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.geometry import radial
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import exp_map, fast_log_map, pair

# A component of few populations would close in on them, and the likelihood has no bound there.
# So imaginary populations with the mixture's mean spread join it, fewer as it grows.
_PRIOR_COUNT = 3.0
_PRIOR_ENDS_AT = 30
_TIGHTEST = 1e-8
_NUMBERS_A_BLOCK = 16_000

#: Starts are tried on at most this many populations.
SAMPLE = 2000
_OUTLYING = 100
_TINY_LUMP = 2.5
_VERY_STRONG_EVIDENCE = 10
_TRIALS_A_SEED = 4


@dataclass(frozen=True, eq=False)
class RiemannianMixture:
    """Each component is one G a band."""

    #: Of shape (components, bands, 2).
    centres: Floats
    #: E d², of shape (components, bands).
    mean_squares: Floats
    weights: Floats
    log_likelihood: float = -np.inf

    def __len__(self) -> int:
        return len(self.weights)


def run_em(
    mixtures: Sequence[RiemannianMixture],
    points: Floats,
    copies: Floats,
    steps: int,
    least_gain: float,
) -> list[RiemannianMixture]:
    """Run EM on each mixture for `steps`, or until its log-likelihood moves by under `least_gain`.

    Each point counts `copies` times. Each result carries its own log-likelihood.
    """
    # Populations go last, and μ apart from σ, so that every inner loop is long and contiguous.
    columns = np.moveaxis(np.ascontiguousarray(points.T), 0, -1)
    results = list(mixtures)
    running = {index: replace(m, log_likelihood=-np.inf) for index, m in enumerate(mixtures)}
    for _ in range(steps + 1):
        stepped = _step(list(running.values()), columns, copies)
        for (index, before), after in zip(list(running.items()), stepped, strict=True):
            results[index] = replace(before, log_likelihood=after.log_likelihood)
            running[index] = after
            if abs(after.log_likelihood - before.log_likelihood) < least_gain:
                del running[index]
        if not running:
            break
    return results


def _step(
    mixtures: list[RiemannianMixture], columns: Floats, copies: Floats
) -> list[RiemannianMixture]:
    """The next mixtures, each with the log-likelihood of the one that it came from."""
    sizes = np.array([len(mixture) for mixture in mixtures])
    starts = np.cumsum(sizes) - sizes
    centres = np.concatenate([mixture.centres for mixture in mixtures])
    gammas = radial.gamma_from_mean_square(np.concatenate([m.mean_squares for m in mixtures]))
    peaks = np.log(np.concatenate([mixture.weights for mixture in mixtures]))
    peaks -= radial.log_normaliser(gammas).sum(axis=1)
    likelihoods, counts, sums = _expect(centres, gammas, peaks, sizes, columns, copies)

    across, up, mean_squares, curvature = sums / counts[:, None]
    # r·coth r bounds the curvature of ½d², so this step cannot overshoot the centre of mass.
    centres = exp_map(centres, pair(across / curvature, up / curvature))
    mean_squares = np.maximum(mean_squares - (across**2 + up**2) / curvature, 0)
    weights = counts / copies.sum()
    pooled = np.add.reduceat(weights[:, None] * mean_squares, starts).repeat(sizes, axis=0)
    extra = _PRIOR_COUNT * np.maximum(0, 1 - counts / _PRIOR_ENDS_AT)
    mean_squares += (extra / (counts + extra))[:, None] * (pooled - mean_squares)
    mean_squares = np.maximum(mean_squares, _TIGHTEST * pooled + NO_SPREAD / 2)
    return [
        RiemannianMixture(
            centres[start:end], mean_squares[start:end], weights[start:end], likelihood
        )
        for start, end, likelihood in zip(starts, starts + sizes, likelihoods, strict=True)
    ]


def _expect(
    centres: Floats, gammas: Floats, peaks: Floats, sizes: Indices, columns: Floats, copies: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each mixture's log-likelihood; each component's count; its sums of v, r² and r·coth r."""
    owners = np.arange(len(sizes)).repeat(sizes)
    members = (owners == np.arange(len(sizes))[:, None]).astype(np.float64)
    ends = np.cumsum(sizes)
    likelihoods, counts = np.zeros(len(sizes)), np.zeros(len(centres))
    sums = np.zeros((4, *gammas.shape))
    block = max(_NUMBERS_A_BLOCK // gammas.size, 256)
    for first in range(0, len(copies), block):
        rows = slice(first, first + block)
        across, up, length, jacobian = fast_log_map(centres[:, :, None], columns[:, rows])
        squares = length * length
        scores = peaks[:, None] - np.einsum("kbn,kb->kn", squares, 0.5 / gammas**2)
        tops = np.array([own.max(axis=0) for own in np.split(scores, ends[:-1])])
        # The floor keeps every count above 0, and avoids slow subnormal numbers.
        shares = np.exp(np.maximum(scores - tops[owners], -100))
        totals = members @ shares
        likelihoods += (tops + np.log(totals)) @ copies[rows]
        shares *= (copies[rows] / totals)[owners]
        counts += shares.sum(axis=1)
        curvature = np.sqrt(squares + jacobian * jacobian)
        for total, values in zip(sums, (across, up, squares, curvature), strict=True):
            total += (values @ shares[:, :, None])[..., 0]
    return likelihoods, counts, sums


def select_mixture(
    points: Floats, sizes: Sequence[int], starts: int, generator: np.random.Generator
) -> tuple[RiemannianMixture, dict[int, float]]:
    """The mixture of lowest BIC among those of the given sizes, and the BIC of each size.

    A size above the number of different populations is left out.

    Only the winner and the next smaller size are run to the end, so the BIC of any other size may
    lie a little above its optimum.
    """
    centres, mean_squares = FrechetMean(points).centre_of_mass()
    # A band that never changes holds no information, and must not count as parameters.
    varies = mean_squares[0] >= NO_SPREAD
    varies |= ~varies.any()
    points, ones = points[:, varies], np.ones(len(points))
    spreads = np.maximum(mean_squares[:, varies], NO_SPREAD / 2)

    sample, copies = _sample(points, generator)
    tried = [RiemannianMixture(centres[:, varies], spreads, np.ones(1))] if 1 in sizes else []
    for start in range(starts):
        # Every other start gives each band an equal weight, however narrow it is.
        seeds, gaps = _seeds(sample, max(sizes), spreads[0] ** -(start % 2), generator)
        tried += [
            RiemannianMixture(
                seeds[:size], np.tile(gaps[size - 1], (size, 1)), np.full(size, 1 / size)
            )
            for size in sizes
            if 1 < size <= len(seeds)
        ]
    if not tried:
        raise InputError(f"There are too few different populations for {min(sizes)} clusters.")
    tried = sorted(run_em(tried, sample, copies, 4, 0), key=lambda m: m.log_likelihood)
    best_starts = list({len(mixture): mixture for mixture in tried}.values())
    best_starts = run_em(best_starts, sample, copies, 20, 1e-3 * len(points))
    if len(sample) < len(points):
        best_starts = run_em(best_starts, points, ones, 2, 0)

    found = {len(mixture): mixture for mixture in sorted(best_starts, key=len)}
    finished, steps = {1}, 100 if len(points) <= SAMPLE else 20
    while True:
        bic = {size: _bic(mixture, len(points)) for size, mixture in found.items()}
        best = min(bic, key=bic.__getitem__)
        # A larger mixture must not win only because it is nearer to its own optimum.
        due = [found[size] for size in sorted({best - 1, best} & set(found) - finished)]
        if not due:
            break
        found |= {len(m): m for m in run_em(due, points, ones, steps, 1e-6 * len(points) + 1e-3)}
        finished |= {best - 1, best}

    winner = found[best]
    centres, mean_squares = centres.repeat(best, axis=0), mean_squares.repeat(best, axis=0)
    centres[:, varies], mean_squares[:, varies] = winner.centres, winner.mean_squares
    return replace(winner, centres=centres, mean_squares=mean_squares), bic


def _bic(mixture: RiemannianMixture, count: int) -> float:
    parameters = 3 * mixture.mean_squares.size + len(mixture) - 1
    # A lump of one or two populations fits them all but exactly, which plain BIC overrates.
    tiny = np.count_nonzero(mixture.weights * count < _TINY_LUMP)
    penalty = parameters * np.log(count) + _VERY_STRONG_EVIDENCE * tiny
    return float(penalty - 2 * mixture.log_likelihood)


def _seeds(
    points: Floats, count: int, band_weights: Floats, generator: np.random.Generator
) -> tuple[Floats, list[Floats]]:
    """Greedy k-means++ seeds, and each band's mean d² to the nearest of the first 1, 2, …"""
    chosen = [int(generator.integers(len(points)))]
    nearest = fast_log_map(points[chosen[0]], points).length ** 2
    gaps = [nearest.mean(axis=0) + NO_SPREAD]
    while len(chosen) < count and nearest.max() >= NO_SPREAD:
        costs = nearest @ band_weights
        trials = np.searchsorted(costs.cumsum(), generator.random(_TRIALS_A_SEED) * costs.sum())
        squares = fast_log_map(points[trials, None], points).length ** 2
        offers = squares @ band_weights
        best = np.minimum(offers, costs).sum(axis=1).argmin()
        nearest = np.where((offers[best] < costs)[:, None], squares[best], nearest)
        chosen.append(trials[best])
        gaps.append(nearest.mean(axis=0) + NO_SPREAD)
    return points[chosen], gaps


def _sample(points: Floats, generator: np.random.Generator) -> tuple[Floats, Floats]:
    """At most `SAMPLE` populations, and how many each stands for."""
    if len(points) <= SAMPLE:
        return points, np.ones(len(points))
    # Those far from a few random others are all kept, lest a rare cluster be missed.
    gaps = [
        (fast_log_map(other, points).length ** 2).sum(axis=1)
        for other in points[generator.choice(len(points), 32, replace=False)]
    ]
    outlying, rest = np.split(np.argsort(-np.min(gaps, axis=0)), [_OUTLYING])
    drawn = generator.choice(np.sort(rest), SAMPLE - _OUTLYING, replace=False)
    copies = np.repeat([1, len(rest) / len(drawn)], [_OUTLYING, len(drawn)])
    return points[np.concatenate([outlying, drawn])], copies
