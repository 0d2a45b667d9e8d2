"""From measurements to one point a population."""

import warnings
from collections.abc import Sequence

import numpy as np
import pandas as pd

# A standard deviation this small beside its mean is the rounding of equal values.
_ROUNDING = 2 * np.finfo(np.float64).eps


def summarise(
    table: pd.DataFrame, values: str | Sequence[str], by: str | Sequence[str]
) -> pd.DataFrame:
    """A row a population, indexed by `by`, with the columns `<value>_mean` and `<value>_sd`.

    The standard deviation has divisor n, and missing measurements are skipped. A population whose
    values do not vary is no point of the half-plane: it is left out, with a warning, and named
    in `attrs["left_out"]`.
    """
    bands = [values] if isinstance(values, str) else list(values)
    keys = [by] if isinstance(by, str) else list(by)
    _check_columns(table, bands, keys)
    measurements = pd.DataFrame({band: _numbers(table[band]) for band in bands})
    groups = measurements.groupby([table[key] for key in keys])
    means, sds = groups.mean(), groups.std(ddof=0)
    summary = pd.DataFrame(
        {
            f"{band}_{name}": part[band]
            for band in bands
            for name, part in (("mean", means), ("sd", sds))
        }
    )
    varies = (sds > _ROUNDING * means.abs()).all(axis=1)
    kept = summary[varies]
    kept.attrs["left_out"] = left_out = summary.index[~varies].tolist()
    if left_out:
        message = (
            f"Left out {len(left_out)} population(s) whose values do not vary: {left_out[:10]}"
        )
        warnings.warn(message, stacklevel=2)
    return kept


def _check_columns(table: pd.DataFrame, bands: list[str], keys: list[str]) -> None:
    names = bands + keys
    if not bands or not keys or len(set(names)) < len(names):
        raise ValueError("Name at least one column of values and one to group by, each only once.")
    for name in names:
        copies = list(table.columns).count(name)
        if not copies:
            raise ValueError(f"The table has no column {name!r}.")
        if copies > 1:
            raise ValueError(f"The table has {copies} columns named {name!r}.")
    for key in keys:
        if empty := table[key].isna().sum():
            raise ValueError(
                f"Column {key!r} names the populations but is empty in {empty} row(s)."
            )


def _numbers(column: "pd.Series[float]") -> "pd.Series[float]":
    try:
        numbers = column.astype("float64")
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} does not hold only numbers: {error}") from error
    if np.isinf(numbers).any():
        raise ValueError(f"Column {column.name!r} holds an infinite value.")
    return numbers
