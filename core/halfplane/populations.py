"""From measurements to one point a population."""

import warnings
from collections.abc import Sequence

import pandas as pd


def summarise(
    table: pd.DataFrame, values: str | Sequence[str], by: str | Sequence[str]
) -> pd.DataFrame:
    """A row a population, indexed by `by`, with the columns `<value>_mean` and `<value>_sd`.

    The standard deviation has divisor n. A population whose values do not vary is no point of
    the half-plane: it is left out, with a warning, and named in `attrs["left_out"]`.
    """
    bands = [values] if isinstance(values, str) else list(values)
    keys = [by] if isinstance(by, str) else list(by)
    for name in (*bands, *keys):
        if name not in table.columns:
            raise ValueError(f"The table has no column {name!r}.")
    groups = table.astype(dict.fromkeys(bands, "float64")).groupby(keys)[bands]
    means, sds = groups.mean(), groups.std(ddof=0)
    summary = pd.DataFrame(
        {
            f"{band}_{name}": part[band]
            for band in bands
            for name, part in (("mean", means), ("sd", sds))
        }
    )
    varies = (sds > 0).all(axis=1)
    kept = summary[varies]
    kept.attrs["left_out"] = left_out = summary.index[~varies].tolist()
    if left_out:
        message = f"Left out {len(left_out)} populations whose values do not vary: {left_out[:10]}"
        warnings.warn(message, stacklevel=2)
    return kept
