"""The derivatives of ψ that the gamma and the beta surface need, without their large terms.

T(x) = x²·ψ′(x) − x falls from 1 to ½, and V(x) = x³·ψ″(x) + x rises from −2 to −1. Written in
these, the metrics and their derivatives do not cancel.
"""

from functools import cache

import numpy as np

from raolab.core.arrays import Floats

_BERNOULLI = np.array([1 / 6, -1 / 30, 1 / 42, -1 / 30, 5 / 66, -691 / 2730])
_FAR = 20
_REACH, _CELLS_A_UNIT = 30, 128


def exact(x: Floats) -> tuple[Floats, Floats, Floats]:
    """T, V and W(x) = x⁴·ψ‴(x) − 2x, from their asymptotic series and ψ's recurrence."""
    is_near = x < _FAR
    far, even = x + _FAR * is_near, 2 * np.arange(1, 7)
    terms = _BERNOULLI * far[..., None] ** (1.0 - even)
    t, v, w = 0.5 + terms.sum(-1), -1 - terms @ (even + 1), 3 + terms @ ((even + 1) * (even + 2))
    ratios, last = x[..., None] / (x[..., None] + np.arange(_FAR)), x / far
    squares = ratios * ratios
    near = (
        squares.sum(-1) + last**2 * (t + far) - x,
        -2 * np.vecdot(squares, ratios) + last**3 * (v - far) + x,
        6 * np.vecdot(squares, squares) + last**4 * (w + 2 * far) - 2 * x,
    )
    t, v, w = (np.where(is_near, *both) for both in zip(near, (t, v, w), strict=True))
    return t, v, w


@cache
def _table(count: int) -> Floats:
    """A row for each cell of ln x: the coefficients of Hermite's cubic for T, and then for V."""
    t, v, w = exact(np.exp(np.arange(2 * _REACH * _CELLS_A_UNIT + 2) / _CELLS_A_UNIT - _REACH))
    tables = []
    for values, slopes in ((t, (v + 2 * t) / _CELLS_A_UNIT), (v, (3 * v + w) / _CELLS_A_UNIT)):
        rise, first, last = np.diff(values), slopes[:-1], slopes[1:]
        tables.append([first + last - 2 * rise, 3 * rise - 2 * first - last, first, values[:-1]])
    return np.ascontiguousarray(np.transpose(tables[:count], (2, 0, 1)))


def tabulated(log_x: Floats, count: int = 2) -> list[Floats]:
    """T and V, or T alone, to 1e-11, many times faster than `exact`."""
    place = (np.minimum(np.maximum(log_x, -_REACH), _REACH) + _REACH) * _CELLS_A_UNIT
    cell = place.astype(np.intp)
    place -= cell
    # In a browser's Python, one look-up of whole rows is three times faster than one a column.
    rows, found = _table(count).take(cell, axis=0, mode="clip"), []
    for which in range(count):
        value = rows[..., which, 0] * place
        for power in (1, 2):
            value += rows[..., which, power]
            value *= place
        value += rows[..., which, 3]
        found.append(value)
    return found
