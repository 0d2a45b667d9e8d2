"""Working through long arrays a piece at a time."""

from collections.abc import Iterator

#: NumPy is several times faster when a formula's intermediate arrays stay in the cache.
BLOCK = 24_000


def row_blocks(rows: int, numbers_per_row: int = 1) -> Iterator[slice]:
    """Slices of about equal length that cover the rows, each with at most about BLOCK numbers."""
    count = min(rows, -(-rows * numbers_per_row // BLOCK))
    return (slice(rows * k // count, rows * (k + 1) // count) for k in range(count))
