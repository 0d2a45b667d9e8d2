"""From measurements to one point a population."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError

# A standard deviation this small beside its values is the rounding of equal values.
_ROUNDING = 2 * np.finfo(np.float64).eps


class Moments(NamedTuple):
    mean: Floats
    #: With divisor n; exactly 0 where the values do not vary.
    sd: Floats
    n: Floats


def moments(values: Floats, starts: Indices, source: Floats | None = None) -> Moments:
    """Reduce the runs of values that begin at `starts`, none of them empty. NaN is skipped.

    For derived values, such as differences, `source` is the size of the numbers whose rounding
    they inherit.
    """
    holes, lengths = np.flatnonzero(np.isnan(values)), np.diff(starts, append=len(values))
    n = lengths - np.diff(np.searchsorted(holes, starts), append=len(holes))

    def average(terms: Floats) -> Floats:
        if len(holes):
            terms = terms.copy()
            terms[holes] = 0
        return np.asarray(np.add.reduceat(terms, starts) / np.maximum(n, 1))

    # The second pass takes out the first one's rounding, which would pass for spread.
    mean = average(values)
    mean += average(values - mean.repeat(lengths))
    sd = np.sqrt(average((values - mean.repeat(lengths)) ** 2))
    size = np.abs(mean) if source is None else average(source)
    return Moments(mean, np.where(sd > _ROUNDING * size, sd, 0.0), n.astype(np.float64))


def stable_order(codes: NDArray[np.signedinteger[Any]]) -> tuple[Indices, Indices]:
    """A stable argsort of codes from 0 to 2³¹, only quicker; and where each code starts in it."""
    changes = codes[1:] != codes[:-1]
    if 4 * np.count_nonzero(changes) < len(changes):
        # Rows mostly come in runs, and then it is enough to sort those.
        firsts = np.r_[0, np.flatnonzero(changes) + 1]
        runs, openers = stable_order(codes[firsts])
        firsts, lengths = firsts[runs], np.diff(firsts, append=len(codes))[runs]
        places = np.cumsum(lengths) - lengths
        steps = np.ones(len(codes), dtype=np.intp)
        steps[places] = firsts - np.r_[0, (firsts + lengths - 1)[:-1]]
        return np.cumsum(steps, out=steps), places[openers]
    packed = np.left_shift(codes, 32, dtype=np.intp)
    packed |= np.arange(len(codes), dtype=np.int32)
    packed.sort()
    starts = np.searchsorted(packed, np.arange(int(codes.max(initial=-1)) + 1) << 32)
    starts = starts[np.diff(starts, prepend=-1) > 0]
    packed &= 2**32 - 1
    return packed, starts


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
        raise InputError(f"columns must be 'mean,sd' or 'mean,sd,n', not {columns!r}.")
    bands = [values] if isinstance(values, str) else list(values)
    keys = [by] if isinstance(by, str) else list(by)
    _check_columns(table, bands, keys)
    groups = table.groupby([table[key] for key in keys])
    rows, starts = stable_order(np.asarray(groups.ngroup(), dtype=np.intp))
    parts = {band: moments(_numbers(table[band])[rows], starts) for band in bands}
    summary = pd.DataFrame(
        {
            f"{band}_{name}": getattr(part, name)
            for band, part in parts.items()
            for name in columns.split(",")
        },
        index=groups.size().index,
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
        raise InputError("Name at least one column of values and one to group by, each only once.")
    for name in names:
        copies = list(table.columns).count(name)
        if not copies:
            raise InputError(f"The table has no column {name!r}.")
        if copies > 1:
            raise InputError(f"The table has {copies} columns named {name!r}.")
    for key in keys:
        if empty := table[key].isna().sum():
            raise InputError(
                f"Column {key!r} names the populations but is empty in {empty} row(s)."
            )


def _numbers(column: "pd.Series[float]") -> Floats:
    try:
        numbers = column.astype("float64")
    except (TypeError, ValueError) as error:
        raise InputError(f"Column {column.name!r} does not hold only numbers: {error}") from error
    if np.isinf(numbers).any():
        raise InputError(f"Column {column.name!r} holds an infinite value.")
    return np.asarray(numbers, dtype=np.float64)
