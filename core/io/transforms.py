"""Logarithms, differences and log returns. A log return is a difference of logarithms.

Differences follow the date column if there is one, and otherwise the file. They step over missing
values and across the borders of periods and windows, but never from one series to another.
"""

from dataclasses import dataclass

import numpy as np

from raolab.core.arrays import Floats, Indices
from raolab.core.io.options import Transform

LOGARITHMIC, DIFFERENCED = ("log", "log-return"), ("difference", "log-return")
#: Why a value is lost.
NOT_POSITIVE = "it is not positive, so it has no logarithm"
STARTS_SERIES = "it starts a series, so nothing comes before it"
#: The name of a transformed column, and that of values which have no one column to take it from.
QUANTITIES = {
    "none": ("{}", "value"),
    "log": ("log {}", "log value"),
    "difference": ("{} difference", "difference"),
    "log-return": ("{} log return", "log return"),
}


@dataclass(frozen=True)
class Transformation:
    """How to take the columns of a table that is fitted row by row."""

    kind: Transform = "none"
    #: A column that tells series apart, so that no difference is taken between two of them.
    within: str | None = None


AS_THEY_ARE = Transformation()


def take_logarithms(values: Floats) -> Indices:
    """Work in place, and return the places of the values that are lost. Those become NaN."""
    lost = np.flatnonzero(values <= 0)
    values[lost] = np.nan
    np.log(values, out=values)
    return lost


def take_differences(values: Floats, series: np.ndarray) -> Indices:
    """As `take_logarithms`. `series` numbers each value's run, and a difference steps over NaN."""
    known = np.flatnonzero(~np.isnan(values))
    values[known[1:]] = np.diff(values[known])
    lost: Indices = known[np.diff(series[known], prepend=-1) != 0]
    values[lost] = np.nan
    return lost
