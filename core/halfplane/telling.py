"""How well measurements tell two normal distributions apart."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr
from scipy.stats import norm

from raolab.core.arrays import Floats
from raolab.core.halfplane.geometry import as_points, pair


def best_accuracy(a: ArrayLike, b: ArrayLike) -> float:
    """The chance of naming the source of one measurement by its higher density, at even odds."""
    narrow, wide = sorted((as_points(a), as_points(b)), key=lambda point: point[1])
    shift, ratio = abs(wide[0] - narrow[0]) / narrow[1], wide[1] / narrow[1]
    if ratio == 1:
        return float(ndtr(shift / 2))
    # The narrow bell, as N(0, 1), is higher between two roots; this form does not cancel.
    excess, twice_log = (ratio - 1) * (ratio + 1), 2 * math.log(ratio)
    large = shift + ratio * math.sqrt(shift**2 + excess * twice_log)
    roots = np.array([-large / excess, (shift**2 + ratio**2 * twice_log) / large])
    return float(1 + np.diff(ndtr(roots) - ndtr((roots - shift) / ratio))[0]) / 2


def law_of_mean(points: ArrayLike, size: int) -> Floats:
    """The distribution of the mean of `size` measurements."""
    return np.asarray(as_points(points) / np.array([1, math.sqrt(size)]))


def deal(sources: Floats, size: int, generator: np.random.Generator) -> tuple[int, Floats]:
    """One of the sources, picked evenly, and measurements from it."""
    which = int(generator.integers(len(sources)))
    return which, generator.normal(sources[which, 0], sources[which, 1], size)


def likeliest(sources: Floats, values: Floats) -> int:
    return int(norm.logpdf(values[:, None], *sources.T).sum(axis=0).argmax())


def overlap(a: Floats, b: Floats) -> Floats:
    """The outline of the area under both bells."""
    values = np.sort(np.concatenate([mu + sd * np.linspace(-4, 4, 161) for mu, sd in (a, b)]))
    return pair(values, np.minimum(norm.pdf(values, *a), norm.pdf(values, *b)))


def blend(a: Floats, b: Floats, t: float) -> Floats:
    """Pairs (value, density) of the mixture that has a share `t` of `b`."""
    values = overlap(a, b)[:, 0]
    return pair(values, (1 - t) * norm.pdf(values, *a) + t * norm.pdf(values, *b))
