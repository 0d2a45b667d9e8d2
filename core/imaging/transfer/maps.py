"""Maps that carry one elliptical law, or one mixture of them, onto another."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog

from raolab.core.arrays import Floats
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.elliptical.model import map_eigenvalues

#: From rows of coordinates to as many rows.
Map: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]

#: Stretching a picture's colours further shows its noise and its steps of one level.
MAX_STRETCH = 4.0
_KNOTS, _TAIL = 256, 0.001


def _root(symmetric: Floats) -> Floats:
    return map_eigenvalues(symmetric, lambda values: np.sqrt(np.maximum(values, 0)))


def monge_matrix(source: Floats, target: Floats) -> Floats:
    """The symmetric A with A C₁ A = C₂, which moves points least (Pitié and Kokaram, 2007)."""
    root = _root(source)
    inverse = np.linalg.inv(root)
    return np.asarray(inverse @ _root(root @ target @ root) @ inverse)


def matching_radii(source: Elliptical, target: Elliptical, delta: Floats) -> Floats:
    """The squared radii that hold as much of the target as `delta` does of the source."""
    inside = source.radial_cdf(delta)
    outer = target.radial_isf(source.radial_sf(delta))
    return np.where(inside < 0.5, target.radial_ppf(inside), outer)


def exact_map(source: Elliptical, target: Elliptical) -> Map:
    """Draws of `source` become draws of `target`."""
    # The covariances' factors v cancel between the linear and the radial part.
    matrix = monge_matrix(source.scatter, target.scatter)

    def carry(x: Floats) -> Floats:
        delta = np.maximum(source.squared_radii(x), 1e-24)
        stretch = np.sqrt(matching_radii(source, target, delta) / delta)
        return np.asarray(target.loc + stretch[:, None] * ((x - source.loc) @ matrix))

    return carry


def image_map(source: Elliptical, target: Elliptical) -> Map:
    """`exact_map` with its stretch capped, and its radial part tabulated and held in the tails."""
    matrix = monge_matrix(source.covariance, target.covariance)
    matrix = map_eigenvalues(matrix, lambda values: np.minimum(values, MAX_STRETCH))
    whitener = np.linalg.inv(source.factor)
    low, high = np.log(source.radial_ppf([_TAIL, 1 - _TAIL]))
    knots = np.exp(np.linspace(low, high, _KNOTS))
    v1, v2 = (law.covariance[0, 0] / law.scatter[0, 0] for law in (source, target))
    table = np.sqrt(v1 * matching_radii(source, target, knots) / (v2 * knots))
    slopes = np.diff(table, append=table[-1])

    def carry(x: NDArray[Any]) -> NDArray[Any]:
        kind = x.dtype
        # With the long axis last, NumPy's loops are several times faster.
        centred = np.subtract(x.T, source.loc[:, None].astype(kind), order="C")
        white = whitener.astype(kind) @ centred
        delta = np.einsum("in,in->n", white, white).clip(float(knots[0]), float(knots[-1]))
        place = (np.log(delta) - float(low)) * float((_KNOTS - 1) / (high - low))
        knot = place.astype(np.intp)
        part = place - knot.astype(kind)
        moved = matrix.astype(kind) @ centred
        moved *= table.astype(kind)[knot] + part * slopes.astype(kind)[knot]
        moved += target.loc[:, None].astype(kind)
        return np.asarray(moved.T)

    return carry


def linear_map(source: Elliptical, target: Elliptical) -> Map:
    """The affine map that matches means and covariances."""
    matrix = monge_matrix(source.covariance, target.covariance)
    return lambda x: (target.loc + (x - source.loc) @ matrix).astype(x.dtype)


def coupling(source: Mixture, target: Mixture) -> Floats:
    """The weight sent from each component to each, at least cost (Delon and Desolneux, 2020)."""
    ours, theirs = (
        np.array([law.covariance for law in each.components]) for each in (source, target)
    )
    roots = _root(ours)[:, None]
    spreads = (ours[:, None] + theirs - 2 * _root(roots @ theirs @ roots)).trace(0, -1, -2)
    costs = ((source.centres[:, None] - target.centres) ** 2).sum(-1) + spreads
    k, j = costs.shape
    sums = np.vstack([np.repeat(np.eye(k), j, axis=1), np.tile(np.eye(j), k)])
    plan = linprog(costs.ravel(), A_eq=sums, b_eq=np.r_[source.weights, target.weights])
    return np.asarray(plan.x).reshape(k, j)


def mixture_map(source: Mixture, target: Mixture) -> Map:
    """The coupled components' maps, averaged by how likely each is to own the colour."""
    plan = coupling(source, target)
    routes = [
        (
            k,
            float(plan[k, j] / plan[k].sum()),
            image_map(source.components[k], target.components[j]),
        )
        for k, j in np.argwhere(plan > 1e-9)
    ]

    def carry(x: NDArray[Any]) -> NDArray[Any]:
        owners = source.responsibilities(x).T.astype(x.dtype)
        return np.asarray(sum(share * owners[k] * route(x).T for k, share, route in routes)).T

    return carry
