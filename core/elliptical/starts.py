"""Checks of the samples, and a first estimate that outliers cannot spoil."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats, Mask
from raolab.core.elliptical.families import FAMILIES
from raolab.core.elliptical.model import Estimate, Model
from raolab.core.errors import InputError

# Most tables show that they fill their space within this many rows.
_GLANCE = 2000


def centre_and_spread(samples: Floats, loc: Floats | None = None) -> tuple[Floats, Floats]:
    """Each column's median (or `loc`), and median absolute deviation, without ties if it is 0."""
    columns = np.ascontiguousarray(samples.mT)
    centre = np.median(columns, axis=-1) if loc is None else loc
    deviations = np.abs(columns - centre[..., None])
    spread = np.median(deviations, axis=-1)
    if not spread.all():
        n = samples.shape[-2]
        middle = np.minimum((n + (deviations == 0).sum(-1, keepdims=True)) // 2, n - 1)
        untied = np.take_along_axis(np.sort(deviations), middle, axis=-1)[..., 0]
        spread = np.where(spread > 0, spread, untied)
    return np.broadcast_to(centre, spread.shape), np.where(spread > 0, spread, 1.0)


def _robust_squares(samples: Floats, centre: Floats, spread: Floats) -> Floats:
    scaled = np.subtract(samples.mT, centre[..., None], order="C") / spread[..., None]
    return np.asarray(np.einsum("...in,...in->...n", scaled, scaled))


def _dependent_columns(samples: Floats) -> list[int]:
    centre, spread = centre_and_spread(samples)
    rows = (samples - samples[_robust_squares(samples, centre, spread).argmin()]) / spread
    # Shortening long rows keeps the rank, and stops one outlier from hiding the other rows.
    rows /= np.maximum(np.abs(rows).max(axis=1, keepdims=True), 1)
    values, vectors = np.linalg.eigh(rows.T @ rows)
    if values[0] > 1e-12 * values[-1]:
        return []
    return [int(column) for column in np.flatnonzero(np.abs(vectors[:, 0]) > 1e-4)]


def _check_spreads(samples: Floats, largest: float, labels: Sequence[str]) -> None:
    """Refuse columns whose squares, in any unit, floats cannot hold."""
    spread = centre_and_spread(samples[:: len(samples) // _GLANCE + 1])[1]
    if spread.min() < 1e-100:
        raise InputError(
            f"The values of column {labels[int(spread.argmin())]} differ by less than 1e-100, "
            "which is too little to fit: change their unit."
        )
    if largest > 1e100 * spread.min() and (far := np.abs(samples) > 1e100 * spread).any():
        row, column = np.argwhere(far)[0]
        raise InputError(
            f"Row {row + 1} of column {labels[column]} lies over 1e100 deviations from the "
            "others: leave it out."
        )


def as_samples(x: ArrayLike, names: Sequence[str] | None = None) -> Floats:
    """Rows (n, m) to which a scatter can be fitted, or an error that says why not."""
    samples = np.asarray(x, dtype=np.float64)
    if samples.ndim != 2 or not samples.shape[1]:
        raise InputError("The samples must be a table, with a row for each sample.")
    n, m = samples.shape
    labels = [str(k + 1) for k in range(m)] if names is None else [f"“{name}”" for name in names]
    if n <= m:
        raise InputError(f"A scatter of {m} columns needs at least {m + 1} rows, not {n}.")
    largest = max(samples.max(), -samples.min())
    if not np.isfinite(largest):
        row, column = np.argwhere(~np.isfinite(samples))[0]
        raise InputError(f"Row {row + 1} of column {labels[column]} is missing or infinite.")
    if largest > 1e100:
        raise InputError("Values beyond 1e100 are too large to fit: change their unit.")
    if _dependent_columns(samples[:_GLANCE]) and (tied := _dependent_columns(samples)):
        if len(tied) == 1 or not np.ptp(samples, axis=0).all():
            flat = tied[0] if len(tied) == 1 else np.ptp(samples, axis=0).argmin()
            raise InputError(f"Column {labels[flat]} is constant: leave it out.")
        listed = ", ".join(labels[column] for column in tied)
        raise InputError(f"Columns {listed} repeat or determine one another: leave one out.")
    _check_spreads(samples, largest, labels)
    return samples


@np.errstate(over="ignore")
def robust_start(model: Model, samples: Floats) -> Estimate:
    """Medians and a diagonal Σ, scaled so that the median δ is that of the law."""
    m, beta = model.dimension, model.beta or model.family.first_beta
    centre, spread = centre_and_spread(samples, model.loc)
    squares = _robust_squares(samples, centre, spread)
    if model.loc is None:
        # A sample is a cusp of a pointed density, and would hold μ there.
        centre = centre + 0.01 * spread * (squares == 0).any(-1)[..., None]
    median = np.median(squares, axis=-1)
    ratio = np.where(median > 0, median, m) / model.family.quantile(0.5, beta, m)
    whitener = np.eye(m) / (spread * np.sqrt(ratio)[..., None])[..., None]
    return Estimate(centre, whitener, np.full(median.shape, float(beta)))


@np.errstate(over="ignore")
def gross_outliers(model: Model, samples: Floats) -> Mask:
    """Samples well beyond where the law puts one in a million, judged from the inner 90 %."""
    # An unknown β is given heavy tails. One dimension is the worst that correlation can do.
    beta = model.beta or model.family.first_beta / 2
    far, inner = model.family.quantile(np.array([1e-6, 0.1]), beta, 1, upper=True)
    squares = _robust_squares(samples, *centre_and_spread(samples))
    edge = np.quantile(squares, 0.9, axis=-1, keepdims=True, method="lower")
    return np.asarray((squares > 2 * far / inner * edge) & (edge > 0))


def without_strays(rows: Floats, family: str) -> Floats:
    """Leave out gross outliers that are too few to be a component. A Student-t bears them."""
    if family == "student-t" or len(rows) < 50:
        return rows
    gross = gross_outliers(Model(FAMILIES["mggd"], rows.shape[1]), rows)
    return rows[~gross] if 0 < gross.sum() <= rows.shape[1] else rows


def as_rows(x: ArrayLike) -> Floats:
    """Finite rows (n, m). Unlike `as_samples`, it accepts rows that do not fill their space."""
    rows = np.asarray(x, dtype=np.float64)
    if rows.ndim != 2 or not rows.size:
        raise InputError("The samples must be a table, with a row for each sample.")
    if not max(rows.max(), -rows.min()) <= 1e100:
        raise InputError("The samples hold a missing or infinite value, or one beyond 1e100.")
    return rows
