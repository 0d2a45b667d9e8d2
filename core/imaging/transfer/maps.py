"""Maps that carry one elliptical law, or one mixture of them, onto another."""

from collections.abc import Callable
from itertools import product
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter, gaussian_filter1d, map_coordinates

from raolab.core.arrays import Floats
from raolab.core.elliptical.distributions import Elliptical
from raolab.core.elliptical.mixtures.mixture import Mixture
from raolab.core.elliptical.model import map_eigenvalues
from raolab.core.imaging.pictures import Planes

#: From rows of coordinates to as many rows.
Map: TypeAlias = Callable[[NDArray[Any]], NDArray[Any]]

#: Stretching a picture's colours further shows its noise and its steps of one level.
MAX_STRETCH = 4.0
_KNOTS, _TAIL = 256, 0.001

LEVELS = np.arange(101.0)
SLOPES = 0.4, 2.5
_SHARES = (np.arange(256) + 0.5) / 256
_SMOOTHING = 2.0
#: How fast the new (a, b) may change along L, a or b. tests/benchmarks/tune_hue_guard.py chose it.
MAX_SLOPE = 3.0
_MAX_RESTORED, _PROBES = 1.5, 4000
_NODES, _MARGIN, _ROUNDS = 20, 3.0, 40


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


def image_map(source: Elliptical, target: Elliptical) -> Map:
    """Draws of `source` become draws of `target`, by a linear map and then a radial one.

    The first has its stretch capped. The second is tabulated, and held in the tails.
    """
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
    from scipy.optimize import linprog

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
    routes = []
    for k, j in np.argwhere(plan > 1e-9):
        share = float(plan[k, j] / plan[k].sum())
        routes.append((k, share, image_map(source.components[k], target.components[j])))

    def carry(x: NDArray[Any]) -> NDArray[Any]:
        owners = source.responsibilities(x).T.astype(x.dtype)
        return np.asarray(sum(share * owners[k] * route(x).T for k, share, route in routes)).T

    return carry


def guarded_map(source: Mixture, target: Mixture, ours: Floats, theirs: Floats) -> Map:
    """`mixture_map` under two guards, which keep a smooth sky smooth, given both laws' samples.

    The tone guard makes lightness follow one rising curve. The hue guard keeps near colours near.
    """
    curve = tone_curve(ours[:, 0], theirs[:, 0])
    hues = slope_limited(new_hues(mixture_map(source, target), ours, theirs), ours)
    return lambda lab: np.column_stack([np.interp(lab[:, 0], LEVELS, curve), hues(lab)])


def tone_curve(source: Floats, target: Floats) -> Floats:
    """The new lightness at `LEVELS`: matched quantiles, with slopes bounded and smoothed."""
    ours, theirs = np.quantile(source, _SHARES), np.quantile(target, _SHARES)
    # Interpolating the change keeps the contrast of highlights too rare to have a quantile.
    matched = LEVELS + np.interp(LEVELS, ours, theirs - ours)
    slopes = gaussian_filter1d(np.diff(matched).clip(*SLOPES), _SMOOTHING)
    curve = np.r_[0, slopes.cumsum()]
    return np.asarray(curve + target.mean() - np.interp(source, LEVELS, curve).mean())


def new_hues(carry: Map, source: Floats, target: Floats) -> Map:
    """From Lab to the map's a and b, with the target's mean and spread.

    A mixture's map averages its components' maps, which dulls the colours.
    """
    reached, wanted = carry(source[:_PROBES])[:, 1:], target[:_PROBES, 1:]
    matrix = monge_matrix(np.cov(reached.T) + np.eye(2), np.cov(wanted.T) + np.eye(2))
    matrix = map_eigenvalues(matrix, lambda values: np.minimum(values, _MAX_RESTORED))
    shift = wanted.mean(0) - reached.mean(0) @ matrix
    return lambda lab: carry(lab)[:, 1:] @ matrix + shift


def slope_limited(hues: Map, source: Floats) -> Map:
    """The same map from Lab to (a, b), on a grid round the source's colours, with cliffs levelled.

    Where two neighbouring components go to far-apart colours, a mixture's map is a cliff.
    """
    low, high = source.min(0) - _MARGIN, source.max(0) + _MARGIN
    steps, shape = (high - low) / (_NODES - 1), 3 * (_NODES,)
    nodes = low + steps * np.indices(shape).reshape(3, -1).T
    values = np.array(hues(nodes.astype(np.float32)).T, np.float32, order="C").reshape(2, *shape)
    counts, _ = np.histogramdd(
        source, shape, [*zip(low - steps / 2, high + steps / 2, strict=True)]
    )
    _level(values, gaussian_filter(counts.astype(np.float32), 0.7) + 0.01, MAX_SLOPE * steps)

    def calm(lab: NDArray[Any]) -> NDArray[Any]:
        inside = lab.clip(low, high)
        places = ((inside - low) / steps).T
        moved = [map_coordinates(each, places, order=1, mode="nearest") for each in values]
        # Colours too rare to be in the sample keep their difference from the nearest that is.
        return np.asarray(np.column_stack(moved) + (lab - inside)[:, 1:], lab.dtype)

    return calm


def _level(values: Planes, masses: Planes, gaps: Floats) -> None:
    """Draw neighbours that are too far apart together, in place, about their centre of mass."""
    pairs = []
    for axis, first in product(range(3), range(2)):
        along, weights = np.moveaxis(values, axis + 1, 1), np.moveaxis(masses, axis, 0)
        near, far = slice(first, -1, 2), slice(first + 1, None, 2)
        share = weights[far] / (weights[near] + weights[far])
        pairs.append((along[:, near], along[:, far], share, float(gaps[axis])))
    for one, other, share, gap in _ROUNDS * pairs:
        apart = other - one
        length = np.sqrt(apart[0] ** 2 + apart[1] ** 2)
        excess = apart * (1 - np.minimum(gap / (length + 1e-6), 1))
        one += share * excess
        other -= (1 - share) * excess
