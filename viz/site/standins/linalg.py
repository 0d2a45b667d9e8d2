"""Stands in for scipy.linalg, and for its modules blas and lapack."""

import numpy as np

from raolab.core.arrays import Floats


def _triangle(a: Floats, lower: int) -> Floats:
    return np.tril(a) if lower else np.triu(a)


def cholesky(a: Floats, lower: bool = False) -> Floats:
    return np.asarray(np.linalg.cholesky(a, upper=not lower), np.float64)


def dtrtri(c: Floats, lower: int = 0) -> tuple[Floats, int]:
    # NumPy's elimination swaps no rows of an upper triangle, so the zeros stay exact.
    inverse = np.asarray(np.linalg.inv(np.triu(c.T if lower else c)), np.float64)
    return inverse.T if lower else inverse, 0


def dtrmm(alpha: float, a: Floats, b: Floats, *, lower: int = 0, overwrite_b: int = 0) -> Floats:
    return alpha * _triangle(a, lower) @ b
