"""Starting mixtures. They are ours, and no column's unit or origin affects them."""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Indices, Seed
from raolab.core.elliptical.mixtures.kmeans import k_means, squared_distances
from raolab.core.elliptical.mixtures.mixture import Mixture, Parameters, Posterior, model_for
from raolab.core.elliptical.model import Estimate, Model, map_eigenvalues
from raolab.core.elliptical.starts import as_rows, centre_and_spread
from raolab.core.errors import InputError, check_choice

STARTS = ("trimmed", "kmeans", "random")
_HEAD, _CORE = 1000, 0.95


def check_components(k: int) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"The number of components must be a whole number from 1, not {k!r}.")


def _head(rows: Floats, k: int, rng: np.random.Generator) -> Floats:
    check_components(k)
    if len(rows) < k:
        raise InputError(f"{k} components need at least {k} rows, not {len(rows)}.")
    size = min(len(rows), max(_HEAD, 50 * k))
    return rows.take(rng.choice(len(rows), size, replace=False), axis=0)


def _core(head: Floats, k: int) -> Floats:
    centre, spread = centre_and_spread(head)
    distances = (((head - centre) / spread) ** 2).sum(1).round(9)
    nearest = distances.argsort(kind="stable")[: max(k, round(_CORE * len(head)))]
    return np.asarray(head[np.sort(nearest)])


def _units(rows: Floats) -> tuple[Floats, Floats]:
    """Each column's overall spread, and one from near pairs, which mostly share a cluster."""
    spread = centre_and_spread(rows)[1]
    gaps = np.abs(np.concatenate([rows - np.roll(rows, lag, 0) for lag in range(1, 5)]))
    near = np.quantile(gaps, 0.2, axis=0)
    return spread, np.where(near > 0, near, spread / 2)


def _parameters(
    model: Model, weights: Floats, centres: Floats, covariances: Floats, unit: Floats, ridge: float
) -> Parameters:
    m = model.dimension
    beta = np.full(len(weights), 1.0 if model.family.key == "mggd" else 10.0)
    scaled = (covariances + ridge * np.eye(m)) / np.outer(unit, unit)
    root = map_eigenvalues(scaled, lambda v: np.maximum(v, 1e-9 * np.maximum(v[:, -1:], 1)) ** -0.5)
    return Parameters(weights / weights.sum(), Estimate(centres, root / unit, beta))


def _around(
    model: Model, rows: Floats, labels: Indices, centres: Floats, unit: Floats, ridge: float
) -> Parameters:
    """Each cluster's outer products about its centre, with m + 1 rows' worth of the pooled ones."""
    prior, members = model.dimension + 1, labels == np.arange(len(centres))[:, None]
    residuals, counts = rows - centres[labels], members.sum(1)
    sums = (residuals.T * members[:, None]) @ residuals
    covariances = (sums + prior * sums.sum(0) / len(rows)) / (counts + prior)[:, None, None]
    return _parameters(model, counts + 1.0, centres, covariances, unit, ridge)


@np.errstate(all="ignore")
def start_mixture(
    x: ArrayLike,
    k: int,
    family: str,
    kind: str = "trimmed",
    random_state: Seed = 0,
    *,
    ridge: float = 0.0,
    unit: float | None = None,
) -> Mixture:
    """A start from 1,000 random rows. Give a `unit` if all columns share one, as colours do."""
    check_choice("start", kind, STARTS)
    rng = np.random.default_rng(random_state)
    head = _head(as_rows(x), k, rng)
    model, rows = model_for(family, head.shape[1]), head if kind == "kmeans" else _core(head, k)
    units = _units(rows) if unit is None else (np.full(model.dimension, unit),)
    if kind == "random":
        centres = head[:k] + 0.01 * units[0] * rng.standard_normal((k, model.dimension))
        residuals = rows - rows.mean(0)
        covariances = np.tile(residuals.T @ residuals / len(rows), (k, 1, 1))
        return _parameters(model, np.ones(k), centres, covariances, units[0], ridge).mixture(model)
    origin, found = np.median(rows, axis=0), []
    for scale in units:
        labels = k_means((rows - origin) / scale, k, 5 if kind == "trimmed" else 1, rng)
        members = labels == np.arange(k)[:, None]
        centres = origin + members @ (rows - origin) / np.maximum(members.sum(1), 1)[:, None]
        found.append(_around(model, rows, labels, centres, units[0], ridge))
    costs = np.array([Posterior(model, each, rows).cost for each in found])
    # The first of equals, or rounding would choose the components' order.
    return found[int(np.argmax(costs <= costs.min() + 1e-6))].mixture(model)


def mixture_from_centres(x: ArrayLike, centres: ArrayLike, family: str) -> Mixture:
    """Components at these centres, each shaped by the rows that are nearest to it."""
    rows, places = as_rows(x), np.array(centres, dtype=np.float64)
    if places.shape[1:] != rows.shape[1:] or not np.isfinite(places).all():
        raise InputError(f"Each centre must be {rows.shape[1]} finite numbers.")
    rows = _core(_head(rows, len(places), np.random.default_rng(0)), len(places))
    model, origin, unit = model_for(family, rows.shape[1]), rows.mean(0), _units(rows)[1]
    labels = squared_distances((rows - origin) / unit, (places - origin) / unit).argmin(0)
    return _around(model, rows, labels, places, unit, 0.0).mixture(model)
