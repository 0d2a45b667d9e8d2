"""Stands in for scipy.optimize."""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from raolab.core.arrays import Indices

_GOLDEN = (3 - math.sqrt(5)) / 2
_ROOT_EPSILON = math.sqrt(2.2e-16)
_MAX_STEPS = 500


class Minimum(NamedTuple):
    x: float
    fun: float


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


def minimize_scalar(
    f: Callable[[float], float], *, bounds: tuple[float, float], options: Mapping[str, float] = {}
) -> Minimum:
    """Brent's search. With SciPy's constants it tries the same points, whatever the tolerance."""
    low, high = bounds
    first = low + _GOLDEN * (high - low)
    best = second = third = Minimum(first, f(first))
    step = earlier = 0.0
    for _ in range(_MAX_STEPS):
        x, middle = best.x, (low + high) / 2
        least = _ROOT_EPSILON * abs(x) + options.get("xatol", 1e-5) / 3
        if abs(x - middle) <= 2 * least - (high - low) / 2:
            break
        vertex = _to_vertex(best, second, third) if abs(earlier) > least else math.inf
        if abs(vertex) < abs(earlier) / 2 and low < x + vertex < high:
            is_at_edge = min(x + vertex - low, high - x - vertex) < 2 * least
            earlier, step = step, math.copysign(least, middle - x) if is_at_edge else vertex
        else:
            earlier = (low if x >= middle else high) - x
            step = _GOLDEN * earlier
        place = x + (-1 if step < 0 else 1) * max(abs(step), least)
        tried = Minimum(place, f(place))
        if tried.fun <= best.fun:
            low, high = (x, high) if place >= x else (low, x)
            best, second, third = tried, best, second
            continue
        low, high = (place, high) if place < x else (low, place)
        if tried.fun <= second.fun or second.x == x:
            second, third = tried, second
        elif tried.fun <= third.fun or third.x in (x, second.x):
            third = tried
    return best


def _to_vertex(best: Minimum, second: Minimum, third: Minimum) -> float:
    """The step from the best point to the vertex of the parabola through all three."""
    near, far = best.x - second.x, best.x - third.x
    r, q = near * (best.fun - third.fun), far * (best.fun - second.fun)
    return (near * r - far * q) / (2 * (q - r)) if q != r else math.inf
