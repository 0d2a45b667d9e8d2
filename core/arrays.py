"""The array types that pass between modules, and ways to take rows of arrays."""

from collections.abc import Iterator
from typing import TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Pixels: TypeAlias = NDArray[np.uint8]
Seed: TypeAlias = int | np.random.Generator | np.random.RandomState | None

#: NumPy is several times faster when a formula's intermediate arrays stay in the cache.
BLOCK = 24_000

_Scalar = TypeVar("_Scalar", bound=np.generic)


def row_blocks(rows: int, numbers_per_row: int = 1) -> Iterator[slice]:
    """Slices of about equal length that cover the rows, each with at most about BLOCK numbers."""
    count = min(rows, -(-rows * numbers_per_row // BLOCK))
    return (slice(rows * k // count, rows * (k + 1) // count) for k in range(count))


def take(known: NDArray[_Scalar] | None, rows: Indices) -> NDArray[_Scalar] | None:
    """These rows of an array that may be absent, such as the sizes of populations."""
    return None if known is None else known[rows]
