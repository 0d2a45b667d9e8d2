"""Where EM starts, and how many components a mixture of G gets."""

from collections.abc import Sequence

import numpy as np

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.halfplane.centre import Cloud
from raolab.core.halfplane.gaussian import NO_SPREAD
from raolab.core.halfplane.mixture_em import Mixture, improve
from raolab.core.halfplane.tangent import seen_from

#: Starts are tried on at most this many populations.
SAMPLE = 2000
_OUTLYING = 100
_TINY_LUMP = 2.5
_VERY_STRONG_EVIDENCE = 10
_TRIALS_A_SEED = 4


def search(
    points: Floats, sizes: Sequence[int], starts: int, generator: np.random.Generator
) -> tuple[Mixture, dict[int, float]]:
    """The mixture of lowest BIC among those of the given sizes, and the BIC of each size.

    A size above the number of different populations is left out.
    """
    centres, mean_squares = Cloud(points).centre_of_mass()
    # A band that never changes tells nothing, and must not count as parameters.
    varies = mean_squares[0] >= NO_SPREAD
    varies |= ~varies.any()
    points, ones = points[:, varies], np.ones(len(points))
    spreads = np.maximum(mean_squares[:, varies], NO_SPREAD / 2)

    sample, copies = _sample(points, generator)
    tried = [Mixture(centres[:, varies], spreads, np.ones(1))] if 1 in sizes else []
    for start in range(starts):
        # Every other start gives each band an equal say, however narrow it is.
        seeds, gaps = _seeds(sample, max(sizes), spreads[0] ** -(start % 2), generator)
        tried += [
            Mixture(seeds[:size], np.tile(gaps[size - 1], (size, 1)), np.full(size, 1 / size))
            for size in sizes
            if 1 < size <= len(seeds)
        ]
    if not tried:
        raise InputError(f"There are too few different populations for {min(sizes)} clusters.")
    tried = sorted(improve(tried, sample, copies, 4, 0), key=lambda m: m.log_likelihood)
    leaders = list({len(mixture): mixture for mixture in tried}.values())
    leaders = improve(leaders, sample, copies, 20, 1e-3 * len(points))
    if len(sample) < len(points):
        leaders = improve(leaders, points, ones, 2, 0)

    found = {len(mixture): mixture for mixture in sorted(leaders, key=len)}
    finished, steps = {1}, 100 if len(points) <= SAMPLE else 20
    while True:
        bic = {size: _bic(mixture, len(points)) for size, mixture in found.items()}
        best = min(bic, key=bic.__getitem__)
        # A larger mixture must not win only because it is nearer to its own optimum.
        due = [found[size] for size in sorted({best - 1, best} & set(found) - finished)]
        if not due:
            break
        found |= {len(m): m for m in improve(due, points, ones, steps, 1e-6 * len(points) + 1e-3)}
        finished |= {best - 1, best}

    winner = found[best]
    centres, mean_squares = centres.repeat(best, axis=0), mean_squares.repeat(best, axis=0)
    centres[:, varies], mean_squares[:, varies] = winner.centres, winner.mean_squares
    return Mixture(centres, mean_squares, winner.weights, winner.log_likelihood), bic


def _bic(mixture: Mixture, count: int) -> float:
    parameters = 3 * mixture.mean_squares.size + len(mixture) - 1
    # A lump of one or two populations fits them all but exactly, which plain BIC overrates.
    tiny = np.count_nonzero(mixture.weights * count < _TINY_LUMP)
    penalty = parameters * np.log(count) + _VERY_STRONG_EVIDENCE * tiny
    return float(penalty - 2 * mixture.log_likelihood)


def _seeds(
    points: Floats, count: int, say: Floats, generator: np.random.Generator
) -> tuple[Floats, list[Floats]]:
    """Greedy k-means++ seeds, and each band's mean d² to the nearest of the first 1, 2, …"""
    chosen = [int(generator.integers(len(points)))]
    nearest = seen_from(points[chosen[0]], points).length ** 2
    gaps = [nearest.mean(axis=0) + NO_SPREAD]
    while len(chosen) < count and nearest.max() >= NO_SPREAD:
        costs = nearest @ say
        trials = np.searchsorted(costs.cumsum(), generator.random(_TRIALS_A_SEED) * costs.sum())
        squares = seen_from(points[trials, None], points).length ** 2
        offers = squares @ say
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
        (seen_from(other, points).length ** 2).sum(axis=1)
        for other in points[generator.choice(len(points), 32, replace=False)]
    ]
    outlying, rest = np.split(np.argsort(-np.min(gaps, axis=0)), [_OUTLYING])
    drawn = generator.choice(np.sort(rest), SAMPLE - _OUTLYING, replace=False)
    copies = np.repeat([1, len(rest) / len(drawn)], [_OUTLYING, len(drawn)])
    return points[np.concatenate([outlying, drawn])], copies
