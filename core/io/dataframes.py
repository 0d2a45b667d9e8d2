"""A DataFrame as a table. It goes through Parquet, so it is read exactly as a file would be."""

from collections.abc import Hashable
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_integer_dtype

from raolab.core.errors import InputError
from raolab.core.io.layout import unique_names
from raolab.core.io.options import MAX_CELLS, MAX_COLUMNS, check_limit

#: What messages and pages call a DataFrame.
FRAME_NAME = "DataFrame"


def flattened(frame: pd.DataFrame) -> pd.DataFrame:
    """The same data under distinct names of text, in columns that each hold one plain type.

    The index becomes columns, unless it only numbers the rows.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"A table is a pandas DataFrame or a path, not {type(frame).__name__}.")
    check_limit(frame.shape[1], MAX_COLUMNS, "columns")
    check_limit(frame.size, MAX_CELLS, "cells")
    columns = [(column_name(name), column) for name, column in frame.items()]
    own = {name for name, _ in columns}
    levels = [
        (_index_name(level), pd.Series(level))
        for level in map(frame.index.get_level_values, range(frame.index.nlevels))
        if level.name is not None or frame.index.nlevels > 1 or not is_integer_dtype(level)
    ]
    # Where names clash, the column keeps its own.
    columns[:0] = [(f"{name} (index)" if name in own else name, x) for name, x in levels]
    names = unique_names([name for name, _ in columns])
    plain = (_plain(column.reset_index(drop=True)) for _, column in columns)
    return pd.DataFrame(dict(zip(names, plain, strict=True)), copy=False)


def as_parquet(flat: pd.DataFrame) -> bytes:
    """The file of a frame that `flattened` has made."""
    flat.to_parquet(file := BytesIO(), index=False, compression=None)
    return file.getvalue()


def column_name(name: Hashable) -> str:
    """The parts of a name such as ("weight", "mean") are joined by an underscore."""
    return "_".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def _index_name(level: "pd.Index[Any]") -> str:
    if level.name is not None:
        return column_name(level.name)
    return "date" if isinstance(level, pd.DatetimeIndex | pd.PeriodIndex) else "name"


def _plain(column: "pd.Series[Any]") -> "pd.Series[Any]":
    if isinstance(column.dtype, pd.CategoricalDtype | pd.SparseDtype) or column.dtype == object:
        column = column.astype(object).convert_dtypes()
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if column.dtype == np.float16:
        return column.astype(np.float64)
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    return column if column.dtype.kind in "biufM" else column.astype("str")


def as_typed(texts: "pd.Series[Any]", kind: str) -> "pd.Series[Any]":
    """A column's texts as the numbers, truth values or dates that NumPy's `kind` stands for.

    Texts that are not all of that kind stay as they are.
    """
    filled = texts.where(texts != "")
    if kind == "b" and filled.dropna().isin(["true", "false"]).all():
        return filled.map({"true": True, "false": False})
    try:
        if kind in "iuf":
            return pd.to_numeric(filled)
        return pd.to_datetime(filled, format="ISO8601") if kind == "M" else texts
    except ValueError:
        return texts
