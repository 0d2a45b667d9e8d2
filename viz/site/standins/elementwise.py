"""Lets one formula serve both plain floats, which are quick for a few values, and flat arrays."""

import math
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

#: A float, or a flat array of them.
Numbers: TypeAlias = Any
Formula: TypeAlias = Callable[..., Numbers]

# Up to this many values, a loop over floats is quicker than NumPy's calls.
_FEW = 16


def elementwise(formula: Formula) -> Formula:
    """Make a formula broadcast as a ufunc does. It gets all floats, or arrays of one length."""

    @wraps(formula)
    def broadcasting(*arguments: ArrayLike) -> Numbers:
        arrays = [np.asarray(each, np.float64) for each in arguments]
        together = arrays[0] if len(arrays) == 1 else np.broadcast(*arrays)
        shape = together.shape
        try:
            if not shape:
                return np.float64(formula(*map(float, arrays)))
            if together.size <= _FEW:
                columns = [each.tolist() for each in _flat(arrays, shape)]
                return np.array(list(map(formula, *columns)), np.float64).reshape(shape)
        except (ArithmeticError, ValueError):
            pass  # Where floats raise, arrays give an infinity or a NaN.
        with np.errstate(all="ignore"):
            return formula(*_flat(arrays, shape)).reshape(shape)[()]

    return broadcasting


def _flat(arrays: list[Numbers], shape: tuple[int, ...]) -> list[Numbers]:
    return [(each if each.shape == shape else np.full(shape, each)).ravel() for each in arrays]


def either(condition: Any, then: Formula, otherwise: Formula, *arguments: Numbers) -> Numbers:
    """Each formula is worked out only for the values that it is chosen for."""
    if type(condition) is bool:
        return then(*arguments) if condition else otherwise(*arguments)
    chosen = np.count_nonzero(condition)
    if chosen in (0, len(condition)):
        return then(*arguments) if chosen else otherwise(*arguments)
    result = np.empty(len(condition))
    for places, formula in ((condition, then), (~condition, otherwise)):
        result[places] = formula(*(each[places] for each in arguments))
    return result


def where(condition: Any, then: Numbers, otherwise: Numbers) -> Numbers:
    if type(condition) is bool:
        return then if condition else otherwise
    return np.where(condition, then, otherwise)


def anywhere(condition: Any) -> bool:
    return condition if type(condition) is bool else bool(condition.any())


def undefined(first: Numbers, *_: Numbers) -> Numbers:
    return first * math.nan


def mapped(of_float: Callable[[float], float]) -> Formula:
    """For a function that the standard library has and NumPy lacks."""
    return _both(of_float, lambda x: np.fromiter(map(of_float, x.tolist()), np.float64, len(x)))


def _both(of_float: Callable[[float], float], of_array: Formula) -> Formula:
    return lambda x: of_float(x) if type(x) is float else of_array(x)


exp, expm1 = _both(math.exp, np.exp), _both(math.expm1, np.expm1)
log, log1p = _both(math.log, np.log), _both(math.log1p, np.log1p)
sqrt = _both(math.sqrt, np.sqrt)
