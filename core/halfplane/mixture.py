"""Clusters of unlabelled populations, by a mixture of G."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.errors import InputError
from raolab.core.halfplane import radial
from raolab.core.halfplane.centre import Cloud
from raolab.core.halfplane.geometry import as_points
from raolab.core.halfplane.mixture_em import Mixture
from raolab.core.halfplane.mixture_merging import merge_components
from raolab.core.halfplane.mixture_search import search
from raolab.core.halfplane.rules.mixture import MixtureRule
from raolab.core.halfplane.rules.riemannian import RiemannianRule
from raolab.core.halfplane.rules.shrinkage import shrink
from raolab.core.halfplane.sampling_noise import as_sizes

_MAX_COMPONENTS = 8
_POPULATIONS_A_COMPONENT = 4
_STARTS = 8


@dataclass(frozen=True, eq=False)
class Clustering:
    #: Each population's likeliest cluster. The largest cluster is 0.
    labels: Indices
    #: Of shape (populations, clusters).
    posteriors: Floats
    #: Each cluster summed up as one G a band. Its scores leave out the weights.
    rule: RiemannianRule
    #: The clusters with all their components. Its scores and the weights give the posteriors.
    mixture: MixtureRule
    weights: Floats
    #: For each number of components that was tried. Lower is better.
    bic: dict[int, float]


def cluster(
    points: ArrayLike,
    n_clusters: int | None = None,
    random_state: Seed = 0,
    *,
    sizes: ArrayLike | None = None,
) -> Clustering:
    """Cluster points of shape (populations, bands, 2).

    With `n_clusters`, each cluster is one component of a mixture of G. Without it, BIC chooses
    the number of components, and those that no valley in the density parts form one cluster.
    `sizes`, of shape (populations, bands) or (populations,), holds each population's n.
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
    mixture, bic = search(points, tried, _STARTS, generator)

    components = _as_rule(mixture, len(points))
    scores = components.scores(points) + np.log(mixture.weights)
    owners = np.arange(len(mixture))
    if n_clusters is None:
        likeliest = scores.argmax(axis=1)
        clusters = merge_components(points, likeliest, sizes, generator)
        # A component that is no population's likeliest joins the cluster that it overlaps most.
        owners = (np.eye(clusters.max() + 1)[clusters].T @ softmax(scores, axis=1)).argmax(axis=0)
        owners[likeliest] = clusters
    posteriors = softmax(scores, axis=1) @ np.eye(owners.max() + 1)[owners]
    whole = _joined(mixture, owners, points, posteriors)
    members = np.bincount(posteriors.argmax(axis=1), minlength=len(whole))
    order = np.lexsort((whole.centres[:, 0, 0], -members))
    whole = Mixture(whole.centres[order], whole.mean_squares[order], whole.weights[order])
    owners, posteriors = np.argsort(order)[owners], posteriors[:, order]
    rule, shares = _as_rule(whole, len(points)), mixture.weights / whole.weights[owners]
    in_parts = MixtureRule(
        rule.centres, rule.borrowed, owners, shares, components.centres, components.gammas
    )
    return Clustering(posteriors.argmax(axis=1), posteriors, rule, in_parts, whole.weights, bic)


def _as_rule(mixture: Mixture, populations: int) -> RiemannianRule:
    counts = np.ceil(mixture.weights * populations).astype(np.intp)
    mean_squares, borrowed = shrink(mixture.mean_squares, counts, 0)
    return RiemannianRule(mixture.centres, borrowed, radial.gamma_from_mean_square(mean_squares))


def _joined(mixture: Mixture, owners: Indices, points: Floats, posteriors: Floats) -> Mixture:
    """One component a cluster: its only one, or else the G of its populations."""
    _, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
    centres, mean_squares = mixture.centres[firsts], mixture.mean_squares[firsts]
    for k in np.flatnonzero(counts > 1):
        centres[[k]], mean_squares[[k]] = Cloud(points, posteriors[:, k]).centre_of_mass()
    return Mixture(centres, mean_squares, np.bincount(owners, mixture.weights).astype(np.float64))
