"""Checks at the door, in the user's terms."""

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Floats
from raolab.core.errors import InputError


def as_rows(x: ArrayLike) -> Floats:
    rows = np.asarray(x, dtype=np.float64)
    if rows.ndim != 2 or not rows.size:
        raise InputError("The samples must be a table, with a row for each sample.")
    if not max(rows.max(), -rows.min()) <= 1e100:
        raise InputError("The samples hold a missing or infinite value, or one beyond 1e100.")
    return rows


def check_components(k: int) -> None:
    if not isinstance(k, int | np.integer) or k < 1:
        raise InputError(f"The number of components must be a whole number from 1, not {k!r}.")
