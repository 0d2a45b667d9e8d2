"""Populations that a program passes as arrays or DataFrames."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats
from raolab.core.errors import InputError
from raolab.core.io.options import MAX_VALUE
from raolab.core.populations.samples import Samples

_EXPECTED = "Pass a sequence of populations, each an array or DataFrame of rows × channels"


def as_samples(
    populations: Any,
    names: Sequence[Hashable] | None = None,
    categorical: Collection[int] | None = None,
) -> tuple[Samples, list[Hashable] | None]:
    """The populations' rows, and the channels' names if they are DataFrames.

    DataFrames' columns are matched by name, and put in the order of `names` if those are given.
    The channels of categories are the `categorical` ones, or else those that hold no numbers.
    """
    if isinstance(populations, pd.DataFrame | str | dict) or not np.iterable(populations):
        raise InputError(f"{_EXPECTED}, such as [rows for _, rows in table.groupby(key)[values]].")
    parts: list[Any] = list(populations)
    if not parts:
        raise InputError("There are no populations.")
    named = all(isinstance(each, pd.DataFrame) for each in parts)
    if named:
        table = _joined(parts, list(parts[0].columns if names is None else names))
    else:
        parts = [_rows(each, at) for at, each in enumerate(parts)]
        if len(widths := sorted({each.shape[1] for each in parts})) > 1:
            raise InputError(
                f"Every population needs the same channels, but one has {widths[0]} and another "
                f"{widths[-1]}. A population's array has a row for each measurement."
            )
        table = pd.DataFrame(np.concatenate(parts)).infer_objects()
    lengths = np.fromiter(map(len, parts), np.intp, len(parts))
    if not (lengths.all() and table.shape[1]):
        raise InputError(f"Population {lengths.argmin()} is empty.")
    channels, categories = [], {}
    for at, (name, column) in enumerate(table.items()):
        is_text = column.dtype.kind == "O" and column.notna().any()
        if is_text and not isinstance(column.dtype, pd.CategoricalDtype):
            _check_not_mixed(name, column)
        if is_text if categorical is None else at in categorical:
            codes, found = pd.factorize(column)
            channels.append(np.where(codes < 0, np.nan, codes))
            categories[at] = tuple(map(_category_name, found))
        else:
            channels.append(_numbers(name, column))
    starts = np.cumsum(lengths) - lengths
    known = np.logical_or.reduceat(~np.isnan(channels).all(axis=0), starts)
    if not known.all():
        raise InputError(f"Population {known.argmin()} has only missing values.")
    samples = Samples(tuple(channels), starts, lengths, categories)
    return samples, list(table.columns) if named else None


def _joined(frames: list[pd.DataFrame], names: list[Hashable]) -> pd.DataFrame:
    for at, frame in enumerate(frames):
        if frame.shape[1] != len(names) or set(frame.columns) != set(names):
            raise InputError(f"Population {at} has the columns {list(frame.columns)}, not {names}.")
    if len(set(names)) < len(names):
        raise InputError(f"Two columns have the same name: {names}.")
    return pd.concat(frames, ignore_index=True)[names].infer_objects()


def _rows(population: Any, at: int) -> Any:
    rows = np.asarray(population, None if hasattr(population, "shape") else object)
    if np.ma.isMaskedArray(population):
        rows = np.ma.filled(population.astype(float), np.nan)
    if rows.ndim not in (1, 2):
        raise InputError(f"{_EXPECTED}. Population {at} has {rows.ndim} dimensions.")
    return rows[:, None] if rows.ndim == 1 else rows


def _category_name(value: object) -> str:
    """pandas turns the code 1 into 1.0 wherever its column has a gap."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _check_not_mixed(name: Hashable, column: "pd.Series[Any]") -> None:
    """One stray word would otherwise turn a column of measurements into categories."""
    distinct = pd.Series(column.dropna().unique(), dtype=object)
    numbers = pd.to_numeric(distinct, errors="coerce").notna()
    if len(distinct) > 20 and numbers.mean() > 0.5:
        example = distinct.iloc[int(numbers.argmin())]
        raise InputError(
            f"Channel {name!r} holds numbers but is text, as in {example!r}. Convert it with "
            "pandas.to_numeric or, if they are codes, with astype('category')."
        )


def _numbers(name: Hashable, column: "pd.Series[Any]") -> Floats:
    if column.dtype.kind not in "biuf" and column.notna().any():
        raise InputError(f"Channel {name!r} must hold real numbers, not {column.dtype} values.")
    values = column.to_numpy(np.float64, na_value=np.nan)
    if (np.abs(values) > MAX_VALUE).any():
        raise InputError(
            f"Channel {name!r} holds a value that is infinite, or too large to square."
        )
    return values
