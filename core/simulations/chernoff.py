"""The Chernoff point of two distributions, and the Bayes error between two three-sided dice.

A tally is a row of three counts. Each die is the source half of the time.
"""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from raolab.core.arrays import Floats, Mask
from raolab.core.families.kinds.base import Family

MAX_ROLLS, ROUNDS = 100, 10_000
#: The numbers of rolls at which `simulated_errors` stops to count.
STOPS = np.arange(10, MAX_ROLLS + 1, 10)

_LOG_FACTORIALS = np.cumsum(np.log(np.arange(MAX_ROLLS + 1).clip(1)))


class Chernoff(NamedTuple):
    #: How far along the e-geodesic the point lies.
    share: float
    point: Floats
    information: float


def divergences_along(family: Family, p: Floats, q: Floats, t: ArrayLike) -> Floats:
    """KL(r‖p), KL(r‖q) and the exponent −ln ∫p^(1−t)·q^t, for r at t along the e-geodesic."""
    t = np.asarray(t, dtype=np.float64)
    r = family.geodesic(p, q, t, alpha=1)
    to_p, to_q = np.maximum([family.kl(r, p), family.kl(r, q)], 0)
    return np.array([to_p, to_q, (1 - t) * to_p + t * to_q])


def chernoff(family: Family, p: Floats, q: Floats) -> Chernoff:
    """The point of the e-geodesic whose divergences to p and to q are equal."""
    from scipy.optimize import brentq

    ends = np.array([p, q])

    def excess(t: float) -> float:
        to_p, to_q = family.kl(family.geodesic(p, q, t, alpha=1), ends)
        return float(to_p - to_q)

    share = float(brentq(excess, 0, 1)) if family.kl(p, q) > 1e-6 else 0.5
    point = family.geodesic(p, q, share, alpha=1)
    return Chernoff(share, point, max(float(family.kl(point, p)), 0))


@lru_cache(maxsize=32)
def _tallies(rolls: int) -> tuple[Floats, Floats]:
    """Every tally, and the logarithm of the number of orders in which it can come."""
    first, both = np.triu_indices(rolls + 1)
    counts = np.column_stack([first, both - first, rolls - both])
    return counts.astype(np.float64), _LOG_FACTORIALS[rolls] - _LOG_FACTORIALS[counts].sum(axis=1)


def _mistake_chances(dice: Floats, rolls: int) -> Floats:
    counts, orders = _tallies(rolls)
    of_p, of_q = np.log(dice) @ counts.T
    return np.asarray(np.exp(orders + np.minimum(of_p, of_q)) / 2)


def bayes_error(dice: Floats, rolls: int) -> float:
    """The exact chance that the likelier die is not the source."""
    return float(_mistake_chances(dice, rolls).sum())


def typical_mistakes(dice: Floats, rolls: int, count: int) -> Floats:
    """Tallies of mistaken rounds, at even quantiles of their exact distribution."""
    totals = _mistake_chances(dice, rolls).cumsum()
    quantiles = (np.arange(count) + 0.382) / count
    return np.asarray(_tallies(rolls)[0][totals.searchsorted(quantiles * totals[-1])])


def chernoff_bound(information: float, rolls: ArrayLike) -> Floats:
    return np.asarray(np.exp(-information * np.asarray(rolls)) / 2)


def refined_error(dice: Floats, best: Chernoff, rolls: ArrayLike) -> Floats:
    """The bound times the prefactor of Bahadur and Rao, wherever that is below 1."""
    variance = best.point @ np.log(dice[1] / dice[0]) ** 2
    divisor = best.share * (1 - best.share) * np.sqrt(2 * np.pi * variance * np.asarray(rolls))
    return np.asarray(chernoff_bound(best.information, rolls) / np.maximum(divisor, 1))


def measured_exponent(errors: ArrayLike, rolls: ArrayLike) -> Floats:
    """The C for which each error would be ½·exp(−rolls·C)."""
    return np.asarray(-np.log(2 * np.asarray(errors)) / rolls)


def names_second(dice: Floats, tallies: Floats) -> Mask:
    """Whether the second die is the likelier. Ties go to each in turn, along the rounds."""
    evidence = tallies @ np.log(dice[1] / dice[0])
    return np.asarray(evidence > 1e-9 * (1 - 2 * (np.arange(evidence.shape[-1]) % 2)))


@cache
def _uniforms() -> NDArray[np.float32]:
    """By die, roll and round. The same numbers serve all dice, so a drag changes little."""
    return np.random.default_rng(0).random((2, MAX_ROLLS, ROUNDS // 2), np.float32)


def _simulated(dice: Floats, source: int, stride: int, stops: int, rounds: int) -> Floats:
    """Tallies by stop and round, with `stride` rolls from one stop to the next."""
    draws = _uniforms()[source, : stride * stops, :rounds].reshape(stops, stride, rounds)
    first, both = (
        (draws < np.float32(edge)).sum(axis=1, dtype=np.uint8).cumsum(axis=0, dtype=np.uint8)
        for edge in dice[source, :2].cumsum()
    )
    rolls = stride * np.arange(1, stops + 1, dtype=np.uint8)[:, None]
    return np.moveaxis(np.array([first, both - first, rolls - both], np.float64), 0, -1)


def simulated_tallies(dice: Floats, rolls: int, rounds: int) -> Floats:
    """Tallies by die and round."""
    return np.array([_simulated(dice, source, rolls, 1, rounds)[0] for source in (0, 1)])


def simulated_errors(dice: Floats) -> Floats:
    """The share of mistakes in `ROUNDS` seeded rounds, after each of `STOPS` rolls."""
    wrong = [
        names_second(dice, _simulated(dice, source, 10, len(STOPS), ROUNDS // 2)) != source
        for source in (0, 1)
    ]
    return np.asarray(np.count_nonzero(wrong, axis=(0, 2)) / ROUNDS)
