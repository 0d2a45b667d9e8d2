"""Clusters of unlabelled populations, by a mixture of G whose components are then merged.

A cluster that is skewed, stretched or heavy-tailed takes several components to fit, and so do
populations of unequal sizes. None of these gives the density a second mode, and a second cluster
does. So components are merged until every two groups of them are bimodal together.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr, softmax

from raolab.core.arrays import Floats, Indices, Mask, Seed, take
from raolab.core.errors import InputError
from raolab.core.geometry import radial
from raolab.core.geometry.frechet import FrechetMean
from raolab.core.geometry.gaussian import NO_SPREAD
from raolab.core.geometry.halfplane import as_points, log_map
from raolab.core.populations.mixture import RiemannianMixture, select_mixture
from raolab.core.populations.rules.mixture import MixtureRule
from raolab.core.populations.rules.riemannian import RiemannianRule
from raolab.core.populations.rules.shrinkage import shrink
from raolab.core.populations.sampling import as_sizes, observe

_MAX_COMPONENTS = 8
_POPULATIONS_A_COMPONENT = 4
_STARTS = 8

# The log likelihood ratio by which a valley must be emptier than each of its sides.
_EVIDENCE = 6.5
# Two groups of like size show in the kurtosis before their valley does. That test errs this often
# on a whole lump, and on two slices of one. It gains no power beyond a large sample, so that
# slight flatness never counts.
_FALSE_SPLITS, _FALSE_SLICES = 0.002, 0.03
_LARGE_SAMPLE = 120
_FEWEST_FOR_A_HUMP = 4
_LEAST_SHARE = 0.2
# The bias of a small population's point, in standard deviations of its noise.
_MAX_BIAS = 1.5
# A group too small to show a valley must lie this many times as far out as the other reaches.
_REMOTE = 5.0
_FEWEST_FOR_A_REACH = 10
_EDGES_A_GROUP = 20
_MAX_POPULATIONS = 4000


@dataclass(frozen=True, eq=False)
class Clustering:
    """What `cluster` returns.

    Attributes
    ----------
    labels : array of shape (populations,)
        Each population's likeliest cluster. The largest cluster is 0.
    posteriors : array of shape (populations, clusters)
    weights : array of shape (clusters,)
    rule : RiemannianRule
        Each cluster as one G in each band, with `centres` and `gammas`.
    mixture : MixtureRule
        The clusters with all their components. Its scores plus the log weights give the posteriors.
    bic : dict
        The BIC of each number of components that was tried. Lower is better.
    """

    labels: Indices
    posteriors: Floats
    rule: RiemannianRule
    mixture: MixtureRule
    weights: Floats
    bic: dict[int, float]


def cluster(
    points: ArrayLike,
    n_clusters: int | None = None,
    random_state: Seed = 0,
    *,
    sizes: ArrayLike | None = None,
) -> Clustering:
    """Cluster unlabelled populations by a mixture of G.

    Parameters
    ----------
    points : array_like of shape (populations, bands, 2)
        Each population's (μ, σ) in each band.
    n_clusters : int, optional
        Without it, BIC chooses from 1 to 8 components, at most one for every four populations.
        Components that form one mode of the density are then one cluster.
    random_state : int or numpy.random.Generator
        Seeds the starts of EM.
    sizes : array_like of shape (populations, bands) or (populations,), optional
        Each population's n, so that unequal sizes are not taken for clusters.

    Examples
    --------
    >>> points = np.random.default_rng(0).normal((0, 1), 0.05, (50, 1, 2))
    >>> points[30:, :, 0] += 5
    >>> np.bincount(cluster(points).labels).tolist()
    [30, 20]
    """
    points, generator = as_points(points), np.random.default_rng(random_state)
    if points.ndim != 3 or not points.size:
        raise InputError(f"Clustering takes (populations, bands, 2) points, not {points.shape}.")
    if sizes is not None:
        by_band = np.reshape(sizes, (-1, 1)) if np.ndim(sizes) == 1 else sizes
        sizes = as_sizes(by_band, points.shape[:-1])
    if n_clusters is None:
        most = np.clip(len(points) // _POPULATIONS_A_COMPONENT, 1, _MAX_COMPONENTS)
        tried = range(1, most + 1)
    elif isinstance(n_clusters, Integral) and n_clusters >= 1:
        tried = range(n_clusters, n_clusters + 1)
    else:
        raise InputError(f"The number of clusters must be whole and above 0, not {n_clusters!r}.")
    mixture, bic = select_mixture(points, tried, _STARTS, generator)

    components = _as_rule(mixture, len(points))
    scores = components.scores(points) + np.log(mixture.weights)
    owners = np.arange(len(mixture))
    if n_clusters is None:
        likeliest = scores.argmax(axis=1)
        untied = points if sizes is None else _without_ties(points, sizes, generator)
        clusters = _merge_components(untied, likeliest, sizes, generator)
        # A component that is no population's likeliest joins the cluster that it overlaps most.
        owners = (np.eye(clusters.max() + 1)[clusters].T @ softmax(scores, axis=1)).argmax(axis=0)
        owners[likeliest] = clusters
    posteriors = softmax(scores, axis=1) @ np.eye(owners.max() + 1)[owners]
    whole = _joined(mixture, owners, points, posteriors)
    members = np.bincount(posteriors.argmax(axis=1), minlength=len(whole))
    order = np.lexsort((whole.centres[:, 0, 0], -members))
    whole = RiemannianMixture(whole.centres[order], whole.mean_squares[order], whole.weights[order])
    owners, posteriors = np.argsort(order)[owners], posteriors[:, order]
    rule, shares = _as_rule(whole, len(points)), mixture.weights / whole.weights[owners]
    in_parts = MixtureRule(
        rule.centres, rule.borrowed, owners, shares, components.centres, components.gammas
    )
    return Clustering(posteriors.argmax(axis=1), posteriors, rule, in_parts, whole.weights, bic)


def _as_rule(mixture: RiemannianMixture, populations: int) -> RiemannianRule:
    counts = np.ceil(mixture.weights * populations).astype(np.intp)
    mean_squares, borrowed = shrink(mixture.mean_squares, counts, 0)
    return RiemannianRule(mixture.centres, borrowed, radial.gamma_from_mean_square(mean_squares))


def _joined(
    mixture: RiemannianMixture, owners: Indices, points: Floats, posteriors: Floats
) -> RiemannianMixture:
    """One G for each cluster: its only component, or else the fit to its populations."""
    _, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    centres, mean_squares = mixture.centres[firsts], mixture.mean_squares[firsts]
    for k in np.flatnonzero(counts > 1):
        centres[[k]], mean_squares[[k]] = FrechetMean(points, posteriors[:, k]).centre_of_mass()
    return RiemannianMixture(
        centres, mean_squares, np.bincount(owners, mixture.weights).astype(np.float64)
    )


def _merge_components(
    points: Floats, components: Indices, sizes: Floats | None, generator: np.random.Generator
) -> Indices:
    """Each population's cluster, counted from 0, given its component.

    Groups of components are tested in pairs, the nearest first, until all are separate.
    """
    shuffled = generator.permutation(len(points))
    # Each group of components, by their numbers, with its populations.
    groups: dict[tuple[int, ...], Indices] = {
        (int(k),): shuffled[components[shuffled] == k] for k in np.unique(components)
    }
    centres = {key: np.median(points[rows], axis=0) for key, rows in groups.items()}
    spreads = {
        key: np.median(log_map(centres[key], points[rows]) ** 2, axis=0) + NO_SPREAD
        for key, rows in groups.items()
    }
    unit = np.average(list(spreads.values()), axis=0, weights=list(map(len, groups.values())))
    gaps = {
        a + b: float((log_map(centres[a], centres[b]) ** 2 / unit).sum())
        for a in groups
        for b in groups
    }
    untested = set(combinations(groups, 2))
    while untested:
        a, b = min(sorted(untested), key=lambda p: min(gaps[i, j] for i in p[0] for j in p[1]))
        untested.remove((a, b))
        if not _are_separate(points, sizes, groups[a], groups[b]):
            merged = generator.permutation(np.concatenate([groups.pop(a), groups.pop(b)]))
            untested = {pair for pair in untested if not {a, b} & set(pair)}
            untested |= {(other, a + b) for other in groups}
            groups[a + b] = merged
    clusters = np.zeros_like(components)
    if len(groups) > 1:
        # Each group now stands alone, where the test has more power, and may prove to be several.
        found = 0
        for rows in groups.values():
            clusters[rows] = found + _merge_components(
                points[rows], components[rows], take(sizes, rows), generator
            )
            found = clusters.max() + 1
    return clusters


def _without_ties(points: Floats, sizes: Floats, generator: np.random.Generator) -> Floats:
    """Move each point that shares its mean or its sd with another by half its sampling noise.

    Counts and rounded values put points on a lattice, whose gaps would pass for valleys.
    """
    order = points.argsort(axis=0)
    ranked = np.take_along_axis(points, order, axis=0)
    same = np.diff(ranked, axis=0) < np.sqrt(NO_SPREAD) * np.median(points[..., 1:], axis=0)
    tied = np.zeros(points.shape, bool)
    np.put_along_axis(tied, order[1:], same, axis=0)
    return np.where(tied.any(axis=-1, keepdims=True), observe(points, 4 * sizes, generator), points)


def _are_separate(points: Floats, sizes: Floats | None, first: Indices, second: Indices) -> bool:
    """Whether two groups of populations, each in random order, are different clusters."""
    small, large = sorted((first, second), key=len)
    alone = len(small) + len(large) == len(points)
    # Both are thinned alike, which keeps the density's shape, unless that would lose the smaller.
    share = max(_MAX_POPULATIONS / (len(small) + len(large)), 5 * _EDGES_A_GROUP / len(small))
    small, large = (rows[: int(share * len(rows)) + 1] for rows in (small, large))
    rows = np.concatenate([small, large])
    side = np.arange(len(rows)) < len(small)
    vectors = log_map(np.median(points[large], axis=0), points[rows]).reshape(len(rows), -1)
    if sizes is not None:
        vectors = _without_size_bias(vectors, sizes[rows].repeat(2, axis=1), side)
    vectors /= np.sqrt((_within(vectors, side) ** 2).mean(axis=0) + NO_SPREAD)
    reach = np.linalg.norm(vectors, axis=1)
    if len(large) >= _FEWEST_FOR_A_REACH and reach[side].min() > _REMOTE * reach[~side].max():
        return True
    places = _discriminant(vectors, side)
    if np.median(places[side]) <= np.median(places[~side]):
        return False
    balanced = len(small) >= max(_FEWEST_FOR_A_HUMP, _LEAST_SHARE * len(rows))
    count = min(len(rows), _LARGE_SAMPLE)
    if balanced and _unimodality(places) < _critical_unimodality(count, alone):
        return True
    return _valley_evidence(places, side) > _EVIDENCE


def _within(vectors: Floats, side: Mask) -> Floats:
    """Each vector's deviation from the mean of its side."""
    means = np.where(side[:, None], vectors[side].mean(axis=0), vectors[~side].mean(axis=0))
    return np.asarray(vectors - means)


def _without_size_bias(vectors: Floats, sizes: Floats, side: Mask) -> Floats:
    """Take the trend in 1/√n out of the vectors, but no more than sampling noise could make.

    A small sample's sd runs low, and over many bands that alone would separate the sizes.
    """
    noise = sizes**-0.5
    centred = noise - noise.mean(axis=0)
    slopes = (centred * vectors).mean(axis=0) / (centred.var(axis=0) + NO_SPREAD)
    scatter = (_within(vectors, side) ** 2).mean(axis=0) / (noise**2).mean(axis=0)
    limit = _MAX_BIAS * np.sqrt(scatter)
    levelled = vectors - centred * slopes.clip(-limit, limit)
    return np.asarray(levelled - np.median(levelled[~side], axis=0))


def _discriminant(vectors: Floats, side: Mask) -> Floats:
    """Each vector's place on the line that best parts the sides, found without that vector.

    This is Fisher's discriminant, as a ridge regression with leave-one-out predictions. A line
    fitted to a vector itself would open a gap in any cloud of many dimensions.
    """
    target = side - side.mean()
    axes, lengths, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    kept = lengths**2 / (lengths**2 + vectors.shape[1])
    leverage = axes**2 @ kept
    return np.asarray((axes @ (kept * (target @ axes)) - leverage * target) / (1 - leverage))


def _unimodality(values: Floats) -> Floats:
    """Pearson's kurtosis − skewness² − 1, along the first axis.

    It is 0 for two values, 2 for a normal law, and more for a skewed or heavy-tailed one.
    """
    standard = (values - values.mean(axis=0)) / values.std(axis=0)
    squares = standard * standard
    return np.asarray((squares**2).mean(axis=0) - (squares * standard).mean(axis=0) ** 2 - 1)


@cache
def _critical_unimodality(count: int, alone: bool) -> float:
    """The value that so many populations of one lump seldom fall below, by simulation.

    A whole lump is taken to be normal. Two slices from among others may have lost both tails,
    and are taken to be uniform.
    """
    generator = np.random.default_rng(0)
    draw, level = (generator.normal, _FALSE_SPLITS) if alone else (generator.uniform, _FALSE_SLICES)
    return float(np.quantile(_unimodality(draw(size=(count, 4000))), level))


def _valley_evidence(places: Floats, side: Mask) -> float:
    """The strongest sign that an interval is emptier than both the intervals that adjoin it.

    With one mode, no interval is. The sign is the lesser of two binomial log likelihood ratios.
    """
    ordered = np.sort(places)
    levels = np.linspace(0, 1, _EDGES_A_GROUP)
    edges = np.unique([np.quantile(places[own], levels, method="nearest") for own in (side, ~side)])
    ranks = np.searchsorted(ordered, edges)
    # Row i and column j stand for the interval between those edges.
    widths = np.abs(edges - edges[:, None])
    counts = np.abs(ranks - ranks[:, None]).astype(np.float64)
    # Axes: the valley's far edge, the edge that it shares with a side, and the side's far edge.
    valley, beside = counts[:, :, None], counts[None]
    share = widths[:, :, None] / np.maximum(widths[:, :, None] + widths[None], 1e-300)
    expected = (valley + beside) * share
    ratio = rel_entr(valley, expected) + rel_entr(beside, (valley + beside) * (1 - share))
    far, shared, outer = np.ogrid[: len(edges), : len(edges), : len(edges)]
    in_order = (shared - far) * (outer - shared) > 0
    best = np.where(in_order & (valley < expected), ratio, 0).max(axis=2)
    between = (edges >= np.median(places[~side])) & (edges <= np.median(places[side]))
    return float(np.minimum(best, best.T)[np.ix_(between, between)].max(initial=0))
