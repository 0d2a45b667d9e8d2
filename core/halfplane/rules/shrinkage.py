"""Steadier dispersions for classes of few populations."""

from numbers import Real
from typing import Literal, TypeAlias

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.halfplane.gaussian import NO_SPREAD

Shrinkage: TypeAlias = float | Literal["auto"] | None

_AUTO_POPULATIONS = 3.0
_AUTO_ENDS_AT = 30


def check_shrinkage(shrinkage: Shrinkage) -> None:
    is_count = isinstance(shrinkage, Real) and 0 <= shrinkage < np.inf
    if not (is_count or shrinkage is None or shrinkage == "auto"):
        raise ValueError(f"shrinkage must be 'auto' or a number from 0 up, not {shrinkage!r}.")


def pool(dispersions: Floats, counts: Indices) -> Floats:
    """For each band, the mean dispersion of the classes that have one: (classes, bands) in."""
    weights = counts[:, None] * (dispersions >= NO_SPREAD)
    totals = weights.sum(axis=0)
    # With no spread anywhere, any common value gives the same decisions.
    return np.where(totals > 0, (weights * dispersions).sum(axis=0) / np.maximum(totals, 1), 1.0)


def shrink(dispersions: Floats, counts: Indices, shrinkage: Shrinkage) -> tuple[Floats, Mask]:
    """Pull unit-free dispersions towards the pooled one, and say which had to borrow it whole."""
    if shrinkage == "auto":
        # Fading out keeps a large tight class from being widened by its wide neighbours.
        extra = _AUTO_POPULATIONS * np.maximum(0, 1 - counts[:, None] / _AUTO_ENDS_AT)
    else:
        extra = np.array(shrinkage or 0.0)
    pooled = pool(dispersions, counts)
    borrowed = dispersions < NO_SPREAD
    shrunk = (counts[:, None] * dispersions + extra * pooled) / (counts[:, None] + extra)
    return np.where(borrowed, pooled, shrunk), borrowed
