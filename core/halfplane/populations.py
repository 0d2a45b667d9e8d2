"""From measurements to one point a population."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats, Indices

# A standard deviation this small beside its values is the rounding of equal values.
_ROUNDING = 2 * np.finfo(np.float64).eps


class Moments(NamedTuple):
    mean: Floats
    #: With divisor n; exactly 0 where the values do not vary.
    sd: Floats
    n: Floats


def moments(values: Floats, owners: Indices, count: int, source: Floats | None = None) -> Moments:
    """Reduce values to `count` populations, skipping NaN.

    For derived values, such as differences, `source` is the size of the numbers whose rounding
    they inherit.
    """
    if not (known := ~np.isnan(values)).all():
        values, owners = values[known], owners[known]
        source = None if source is None else source[known]
    n = np.bincount(owners, minlength=count).astype(np.float64)

    def average(terms: Floats, about: Floats | None = None, power: int = 1) -> Floats:
        # In blocks: fresh memory for ten million rows costs more than the arithmetic.
        total, step = np.zeros(count), max(2 * count, 1 << 16)
        for low in range(0, len(terms), step):
            mine, part = owners[low : low + step], terms[low : low + step]
            part = part if about is None else (part - about[mine]) ** power
            total += np.bincount(mine, part, count)
        return total / np.maximum(n, 1)

    # The second pass takes out the first one's rounding, which would pass for spread.
    mean = average(values)
    mean += average(values, mean)
    sd = np.sqrt(average(values, mean, 2))
    size = np.abs(mean) if source is None else average(source)
    return Moments(mean, np.where(sd > _ROUNDING * size, sd, 0.0), n)


def summarise(
    table: pd.DataFrame,
    values: str | Sequence[str],
    by: str | Sequence[str],
    *,
    columns: str = "mean,sd",
) -> pd.DataFrame:
    """A row a population, indexed by `by`, with the columns `<value>_mean` and `<value>_sd`.

    `columns="mean,sd,n"` adds `<value>_n`. The standard deviation has divisor n, and missing
    measurements are skipped. A population whose values do not vary is no point of the half-plane:
    it is left out, with a warning, and named in `attrs["left_out"]`.
    """
    if columns not in ("mean,sd", "mean,sd,n"):
        raise ValueError(f"columns must be 'mean,sd' or 'mean,sd,n', not {columns!r}.")
    bands = [values] if isinstance(values, str) else list(values)
    keys = [by] if isinstance(by, str) else list(by)
    _check_columns(table, bands, keys)
    groups = table.groupby([table[key] for key in keys])
    owners, index = np.asarray(groups.ngroup(), dtype=np.intp), groups.size().index
    parts = {band: moments(_numbers(table[band]), owners, len(index)) for band in bands}
    summary = pd.DataFrame(
        {
            f"{band}_{name}": getattr(part, name)
            for band, part in parts.items()
            for name in columns.split(",")
        },
        index=index,
    )
    varies = np.all([part.sd > 0 for part in parts.values()], axis=0)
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


def _numbers(column: "pd.Series[float]") -> Floats:
    try:
        numbers = column.astype("float64")
    except (TypeError, ValueError) as error:
        raise ValueError(f"Column {column.name!r} does not hold only numbers: {error}") from error
    if np.isinf(numbers).any():
        raise ValueError(f"Column {column.name!r} holds an infinite value.")
    return np.asarray(numbers, dtype=np.float64)
