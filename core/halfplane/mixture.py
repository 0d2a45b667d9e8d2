"""Clusters of unlabelled populations, by a mixture of G."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.errors import InputError
from raolab.core.halfplane import radial
from raolab.core.halfplane.geometry import as_points
from raolab.core.halfplane.mixture_search import search
from raolab.core.halfplane.rules.riemannian import RiemannianRule
from raolab.core.halfplane.rules.shrinkage import shrink

_MOST_CLUSTERS = 8
_POPULATIONS_A_CLUSTER = 4
_STARTS = 8


@dataclass(frozen=True, eq=False)
class Clustering:
    #: Each population's likeliest cluster. The largest cluster is 0.
    labels: Indices
    #: Of shape (populations, clusters).
    posteriors: Floats
    #: The components, as classes. Its scores leave out the weights.
    rule: RiemannianRule
    weights: Floats
    #: For each number of clusters that was tried. Lower is better.
    bic: dict[int, float]


def cluster(points: ArrayLike, n_clusters: int | None = None, random_state: Seed = 0) -> Clustering:
    """Cluster points of shape (populations, bands, 2). BIC chooses how many, if not told."""
    points = as_points(points)
    if points.ndim != 3 or not points.size:
        raise InputError(f"Clustering takes (populations, bands, 2) points, not {points.shape}.")
    if n_clusters is None:
        most = np.clip(len(points) // _POPULATIONS_A_CLUSTER, 1, _MOST_CLUSTERS)
        sizes = range(1, most + 1)
    elif isinstance(n_clusters, Integral) and n_clusters >= 1:
        sizes = range(n_clusters, n_clusters + 1)
    else:
        raise InputError(f"The number of clusters must be whole and above 0, not {n_clusters!r}.")
    mixture, bic = search(points, sizes, _STARTS, np.random.default_rng(random_state))

    counts = np.ceil(mixture.weights * len(points)).astype(np.intp)
    mean_squares, borrowed = shrink(mixture.mean_squares, counts, 0)
    gammas = radial.gamma_from_mean_square(mean_squares)
    scores = RiemannianRule(mixture.centres, borrowed, gammas).scores(points)
    scores += np.log(mixture.weights)
    members = np.bincount(scores.argmax(axis=1), minlength=len(mixture))
    order = np.lexsort((mixture.centres[:, 0, 0], -members))
    rule = RiemannianRule(mixture.centres[order], borrowed[order], gammas[order])
    posteriors = softmax(scores[:, order], axis=1)
    return Clustering(posteriors.argmax(axis=1), posteriors, rule, mixture.weights[order], bic)
