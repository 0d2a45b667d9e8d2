"""Stands in for scipy.optimize."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Indices

_MAX_STEPS = 500


def linear_sum_assignment(matrix: ArrayLike, maximize: bool = False) -> tuple[Indices, Indices]:
    """The Hungarian method, for small matrices. A tie may be settled otherwise than in SciPy."""
    costs = np.asarray(matrix, np.float64) * (-1 if maximize else 1)
    if not (costs > -np.inf).all():
        raise ValueError("The matrix has entries that are no costs.")
    is_tall = costs.shape[0] > costs.shape[1]
    owners = _owners((costs.T if is_tall else costs).tolist(), max(costs.shape))
    pairs = [(at, owner) if is_tall else (owner, at) for at, owner in owners.items()]
    rows, columns = np.array(sorted(pairs), np.intp).reshape(-1, 2).T
    return rows, columns


def _owners(costs: list[list[float]], width: int) -> dict[int, int]:
    """Each taken column's row. The rows join one by one, each along its cheapest chain of swaps."""
    owners: dict[int, int] = {}
    prices = [0.0] * width
    for newcomer, own in enumerate(costs):
        reach = [cost - price for cost, price in zip(own, prices, strict=True)]
        before, unseen, seen = [-1] * width, list(range(width)), []
        while True:
            column = min(unseen, key=reach.__getitem__)
            if reach[column] == math.inf:
                raise ValueError("No assignment has a finite cost.")
            if column not in owners:
                break
            unseen.remove(column)
            seen.append(column)
            row = costs[owners[column]]
            freed = reach[column] - row[column] + prices[column]
            for other in unseen:
                if (through := freed + row[other] - prices[other]) < reach[other]:
                    reach[other], before[other] = through, column
        for other in seen:
            prices[other] += reach[other] - reach[column]
        while column >= 0:
            owners[column] = owners.get(before[column], newcomer)
            column = before[column]
    return owners


def brentq(f: Callable[[float], float], a: float, b: float) -> float:
    """The root between a and b, by Ridders's method, to within SciPy's default tolerance."""
    at_a, at_b, root = float(f(a)), float(f(b)), math.inf
    if at_a == 0 or at_b == 0:
        return a if at_a == 0 else b
    if (at_a < 0) == (at_b < 0):
        raise ValueError("f(a) and f(b) must have different signs.")
    for _ in range(_MAX_STEPS):
        middle, last = (a + b) / 2, root
        at_middle = float(f(middle))
        spread = math.hypot(at_middle, math.sqrt(abs(at_a)) * math.sqrt(abs(at_b)))
        root = middle + (middle - a) * math.copysign(1, at_a) * at_middle / spread
        if abs(root - last) <= 1e-14 * (1 + abs(root)) or (at_root := float(f(root))) == 0:
            break
        if (at_root < 0) != (at_middle < 0):
            a, at_a = middle, at_middle
        elif (at_root < 0) == (at_a < 0):
            a, at_a = b, at_b
        b, at_b = root, at_root
    return root
