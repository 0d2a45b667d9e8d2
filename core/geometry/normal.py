"""The normal distribution that a point stands for: its fit, its density and its divergences."""

import math

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.geometry.halfplane import as_points, pair


def point_of(measurements: ArrayLike) -> Floats:
    """The mean and the standard deviation (divisor n) along the last axis."""
    values = np.asarray(measurements, dtype=np.float64)
    if not values.ndim or not values.shape[-1]:
        raise InputError("A population needs at least one measurement.")
    # Counting from the first value gives equal values a standard deviation of exactly 0.
    offsets = values - values[..., :1]
    means = offsets.mean(axis=-1)
    offsets -= means[..., None]
    size = values.shape[-1]
    point = pair(values[..., 0] + means, np.sqrt(np.vecdot(offsets, offsets) / size))
    if (tiny := point[..., 1] < 1e-140).any():  # Their squares have lost digits, or are 0.
        point[tiny, 1] = np.sqrt(((offsets[tiny] * 1e170) ** 2).mean(axis=-1)) / 1e170
    return point


def restate(measurements: ArrayLike, point: Floats) -> Floats:
    """Shift and scale measurements so that they have the point's mean and standard deviation."""
    values = np.asarray(measurements, dtype=np.float64)
    mean, sd = point_of(values.ravel())
    if sd == 0:
        raise InputError("Measurements that are all equal cannot be given a spread.")
    restated: Floats = point[0] + point[1] * (values - mean) / sd
    return restated


def log_pdf(values: Floats, point: Floats) -> Floats:
    mu, sigma = np.moveaxis(point, -1, 0)
    return np.asarray(-0.5 * ((values - mu) / sigma) ** 2 - np.log(np.sqrt(2 * np.pi) * sigma))


def bell_curve(point: ArrayLike, reach: float = 4.0) -> Floats:
    """Pairs (value, density) out to `reach` standard deviations on each side."""
    point = as_points(point)
    mu, sigma = point[..., :1], point[..., 1:]
    standard = np.linspace(-reach, reach, 81)
    return pair(mu + sigma * standard, np.exp(-0.5 * standard**2) / (np.sqrt(2 * np.pi) * sigma))


def kl_divergence(a: ArrayLike, b: ArrayLike) -> Floats:
    """KL(a‖b) in nats."""
    a, b = as_points(a), as_points(b)
    log_ratio = np.log(a[..., 1] / b[..., 1])
    shift = (a[..., 0] - b[..., 0]) / b[..., 1]
    divergence: Floats = (np.expm1(2 * log_ratio) + shift**2) / 2 - log_ratio
    return divergence


def histogram_outline(values: ArrayLike, most_bins: int = 24) -> Floats:
    """The closed outline, as pairs (value, density), of a histogram; empty if nothing varies."""
    data = np.asarray(values, dtype=np.float64).ravel()
    levels = np.unique(data)
    if len(levels) < 2:
        return np.empty((0, 2))
    span = levels[-1] - levels[0]
    # Bins of a whole number of levels keep rounded data from looking like a comb.
    quantum = max(np.diff(levels).min(), span * 1e-6)
    width = quantum * np.ceil(span / quantum / min(most_bins, np.ceil(np.sqrt(2 * data.size))))
    edges = levels[0] - quantum / 2 + width * np.arange((span + quantum / 2) // width + 2)
    heights = np.histogram(data, edges)[0] / (data.size * width)
    return pair(np.repeat(edges, 2), np.pad(np.repeat(heights, 2), 1))


def bayes_accuracy(a: ArrayLike, b: ArrayLike) -> float:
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


def sample_one_source(
    sources: Floats, size: int, generator: np.random.Generator
) -> tuple[int, Floats]:
    """One of the sources, picked evenly, and measurements from it."""
    which = int(generator.integers(len(sources)))
    return which, generator.normal(sources[which, 0], sources[which, 1], size)


def likeliest_source(sources: Floats, values: Floats) -> int:
    return int(log_pdf(values[:, None], sources).sum(axis=0).argmax())


def overlap(a: Floats, b: Floats) -> Floats:
    """The outline of the area under both bells."""
    values = np.sort(np.concatenate([mu + sd * np.linspace(-4, 4, 161) for mu, sd in (a, b)]))
    return pair(values, np.exp(np.minimum(log_pdf(values, a), log_pdf(values, b))))


def mixture_curve(a: Floats, b: Floats, t: float) -> Floats:
    """Pairs (value, density) of the mixture that has a share `t` of `b`."""
    values = overlap(a, b)[:, 0]
    of_a, of_b = np.exp(log_pdf(values, a)), np.exp(log_pdf(values, b))
    return pair(values, (1 - t) * of_a + t * of_b)


def matched_quantiles(points: Floats, count: int) -> Floats:
    """For each normal, the medians of `count` equally likely slices, in order along a last axis.

    The cheapest plan that moves one normal onto another matches these.
    """
    return np.asarray(points[..., :1] + points[..., 1:] * ndtri((np.arange(count) + 0.5) / count))
