"""Tables of summaries: making one from measurements, and reading one by its columns' names."""

import re
import warnings
from collections.abc import Callable, Hashable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

# A standard deviation this small beside its values is the rounding of equal values.
_ROUNDING = 2 * np.finfo(np.float64).eps

#: The words in a column's name that say which statistic it holds.
MEAN_WORDS = {"mean", "avg", "average", "mu", "μ", "mittelwert", "moyenne", "media"}
SD_WORDS = {"sd", "std", "stdev", "stddev", "stdevp", "deviation", "sigma", "σ", "stabw"}
SIZE_WORDS = {"n", "count", "cnt", "size", "num", "rows", "nobs", "anzahl"}
# In a table that is known to hold summaries, some further words can mean nothing else.
_WORDS = {
    "mean": MEAN_WORDS | {"means"},
    "sd": SD_WORDS | {"sds"},
    "n": SIZE_WORDS | {"len"},
    # Summaries that are easily given in place of those.
    "other": ("var", "variance", "se", "sem", "stderr", "median", "min", "max", "sum"),
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words}
_LONG_SD = re.compile(r"(?i:st(d|andard)?[\W_]*dev(iation)?)")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+")

#: For each band by name, the places of its mean, its sd and, if the table has it, its n.
Layout = dict[str, tuple[int, ...]]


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


def standardised(values: Floats, starts: Indices) -> Floats:
    """Each run of values less its mean and over its sd. A run of equal values becomes NaN."""
    mean, sd, _ = moments(values, starts)
    lengths = np.diff(starts, append=len(values))
    return (values - mean.repeat(lengths)) / np.where(sd > 0, sd, np.nan).repeat(lengths)


def run_numbers(starts: Indices, total: int) -> Indices:
    """For each of `total` values, the number of its run."""
    return np.arange(len(starts)).repeat(np.diff(starts, append=total))


def category_counts(codes: Floats, starts: Indices, categories: int) -> Floats:
    """How often each code from 0 occurs in each run, as (runs, categories). NaN is skipped."""
    cells = (run_numbers(starts, len(codes)) * categories + codes)[~np.isnan(codes)]
    counts = np.bincount(cells.astype(np.intp), minlength=len(starts) * categories)
    return counts.reshape(len(starts), categories).astype(np.float64)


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
    table: "pd.DataFrame",
    values: str | Sequence[str],
    by: str | Sequence[str],
    *,
    columns: str = "mean,sd",
) -> "pd.DataFrame":
    """Reduce a table of measurements to a mean and a standard deviation for each population.

    Parameters
    ----------
    table : DataFrame
        A row for each measurement. Missing values are skipped.
    values, by : str or sequence of str
        The columns to summarise, and those that tell the populations apart. Put the label in `by`
        if classes reuse names. An empty cell in a `by` column is an error.
    columns : "mean,sd" or "mean,sd,n"

    Returns
    -------
    DataFrame
        A row for each population, indexed by `by`, with `<value>_mean`, `<value>_sd` (of divisor n)
        and, if asked for, `<value>_n`. A population whose values do not vary is left out, with a
        warning, and named in `attrs["left_out"]`.

    Examples
    --------
    >>> table = pd.DataFrame({"batch": [1, 1, 2, 2], "x": [1, 3, 10, 14]})
    >>> summarise(table, "x", by="batch").to_numpy().tolist()
    [[2.0, 1.0], [12.0, 2.0]]
    """
    import pandas as pd

    roles = roles_of(columns)
    bands = [values] if isinstance(values, str) else list(values)
    keys = [by] if isinstance(by, str) else list(by)
    _check_columns(table, bands, keys)
    groups = table.groupby([table[key] for key in keys])
    rows, starts = stable_order(np.asarray(groups.ngroup(), dtype=np.intp))
    parts = {band: moments(_numbers(table[band])[rows], starts) for band in bands}
    named = {f"{band}_{role}": getattr(parts[band], role) for band in bands for role in roles}
    summary = pd.DataFrame(named, index=groups.size().index)
    varies = np.all([part.sd > 0 for part in parts.values()], axis=0)
    kept = summary[varies]
    kept.attrs["left_out"] = left_out = summary.index[~varies].tolist()
    if left_out:
        message = (
            f"Left out {len(left_out)} population(s) whose values do not vary: {left_out[:10]}"
        )
        warnings.warn(message, stacklevel=2)
    return kept


def roles_of(columns: str) -> list[str]:
    """The statistics that a table of summaries repeats for each band."""
    if columns not in ("mean,sd", "mean,sd,n"):
        raise InputError(f"columns must be 'mean,sd' or 'mean,sd,n', not {columns!r}.")
    return columns.split(",")


def _check_columns(table: "pd.DataFrame", bands: list[str], keys: list[str]) -> None:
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


def layout_by_name(names: Sequence[Hashable], expected: Sequence[str]) -> Layout | None:
    """The layout that names such as `x_mean`, `sd_x` or `("x", "std")` give.

    It is None if they leave it open and do not contradict the `expected` roles, repeated for each
    band. An n that all bands share may stand in one column.
    """
    texts = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]
    words = [
        [word.casefold() for word in _WORD.findall(_LONG_SD.sub(" sd ", text))] for text in texts
    ]
    # A band may itself be called "size" or "mean speed", so all names are read in the same way.
    for pick in (max, min):
        if layout := _layout([_split(each, pick) for each in words]):
            return layout
    for place, (text, each) in enumerate(zip(texts, words, strict=True)):
        # "max speed" may well be a mean, but "speed max" is none.
        decisive = [w for w in each if _ROLES.get(w) in ("mean", "sd")] + each[-1:]
        roles, due = {_ROLES[w] for w in decisive if w in _ROLES}, expected[place % len(expected)]
        if roles and due not in roles:
            raise InputError(
                f"Column {text!r} stands where X should have a band's {due}, and the names do not "
                "say how else to pair the columns. Give each band the columns <band>_mean, "
                "<band>_sd and, for every band or none, <band>_n."
            )
    return None


def _split(words: list[str], pick: Callable[[list[int]], int]) -> tuple[str, str]:
    """A name's band and role. `pick` chooses among the places of words that could be the role."""
    places = [place for place, word in enumerate(words) if word in _ROLES]
    if not places:
        return "", "other"
    place = pick(places)
    return " ".join(words[:place] + words[place + 1 :]), _ROLES[words[place]]


def _layout(columns: list[tuple[str, str]]) -> Layout | None:
    """None unless every column is used, and every band has the same roles."""
    places = {column: place for place, column in enumerate(columns)}
    bands = [band for band, role in columns if role == "mean"]
    if len(sizes := [place for (_, role), place in places.items() if role == "n"]) == 1:
        shared = columns[sizes[0]][0] not in bands
        places |= {(band, "n"): sizes[0] for band in bands if shared}
    roles = ("mean", "sd", "n") if sizes else ("mean", "sd")
    if any((band, role) not in places for band in bands for role in roles):
        return None
    layout = {band: tuple(places[band, role] for role in roles) for band in bands}
    used = {place for each in layout.values() for place in each}
    return layout if len(used) == len(columns) else None
