"""From a table and a recipe to populations, with a mean and an sd, or shares, in each band."""

import re
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.io import transforms
from raolab.core.io.arrangement import RowGroups, arrange
from raolab.core.io.cells import EXAMPLES, MISSING, Cells, blank, matches
from raolab.core.io.layout import unique_names
from raolab.core.io.numbers import look_like_numbers
from raolab.core.io.options import (
    MAX_BANDS,
    MAX_CATEGORIES,
    MAX_CLASSES,
    MAX_POPULATIONS,
    MAX_VALUE,
    Recipe,
    check_limit,
)
from raolab.core.io.survey import are_shares
from raolab.core.io.tables import BLANK, UNREADABLE, Remark, Table
from raolab.core.populations.population_set import LEFT_OUT, UNLABELLED, LeftOut, PopulationSet
from raolab.core.populations.samples import Samples
from raolab.core.populations.sampling import autocorrelation, effective_sizes
from raolab.core.populations.shares import Shares
from raolab.core.populations.stand_ins import with_stand_ins
from raolab.core.populations.summaries import category_counts, moments

_FLAT = "all its values are equal (σ = 0)"
_SINGLE = "it has only one value"
_BAD_SIZE = "its n is missing or is not a count"
_EMPTY = "it has no values"
_NO_MEAN = "its mean is missing or is not a number"
# A table of counts is spelt out as about so many rows in all, and at least so many a population.
_MAX_SPELT_OUT, _LEAST_SPELT_OUT = 2_000_000, 50
# Shares without an n are spelt out as so many rows.
_ROWS_OF_SHARES = 1000
_BLOCK = 1 << 16


@dataclass(frozen=True)
class BandSummary:
    mean: Floats
    sd: Floats
    n: Floats
    #: Why each population is no point of the half-plane, or "".
    fault: np.ndarray
    left_out: list[LeftOut] = field(default_factory=list)
    #: Transformed, in the arrangement's order; NaN where there is none.
    values: Floats = field(default_factory=lambda: np.empty(0))
    lag_one: Floats | None = None
    monotone: Mask | None = None
    #: Of a band of categories: their names, and how many of each every population has.
    names: tuple[str, ...] = ()
    counts: Floats = field(default_factory=lambda: np.empty(0))


def measured_band(table: Table, recipe: Recipe, layout: RowGroups, place: int) -> BandSummary:
    """Summarise one column or, where the readings run across the rows, all of them."""
    columns = recipe.values if recipe.shape == "across" else recipe.values[place : place + 1]
    names = _category_names(table, recipe, place)
    read = (
        _codes(table, column, names) if names else _numbers(table, column) for column in columns
    )
    taken, remarks = map(list, zip(*read, strict=True))
    count, left_out = len(columns), []
    rows, starts = layout.rows, layout.starts * count
    taken = [values.take(rows) for values in taken]
    values = taken.pop() if count == 1 else np.stack(taken, axis=1).ravel()

    def note(column: str, lost: Indices, reason: str, fate: str = LEFT_OUT) -> None:
        if len(lost):
            where = f"{column} on " if len(recipe.values) > 1 else ""
            examples = tuple(where + each for each in table.examples(lost, column))
            left_out.append(LeftOut("value", len(lost), reason, examples, fate))

    def leave_out(where: Indices, reason: str) -> None:
        for at, column in enumerate(columns):
            note(column, pd.unique(rows[where[where % count == at] // count]), reason)
        values[where] = np.nan

    for column, own in zip(columns, remarks, strict=True):
        for lost, reason, fate in own:
            is_whole = len(rows) == len(table) and not recipe.count
            used = lost if is_whole else lost[np.isin(lost, rows)]
            note(column, used, reason, fate)
    if names:
        found = _of_categories(names, category_counts(values, starts, len(names)))
        return replace(found, left_out=left_out, values=values)
    huge = (values > MAX_VALUE) | (values < -MAX_VALUE)
    leave_out(np.flatnonzero(huge), "it is too large to compute with")
    source = None
    if recipe.transform in transforms.LOGARITHMIC:
        leave_out(transforms.take_logarithms(values), transforms.NOT_POSITIVE)
        source = 1 + np.abs(values)
    if recipe.transform in transforms.DIFFERENCED:
        source = np.abs(values) if source is None else source
        series = (
            np.arange(len(values)) // count if count > 1 else layout.for_each_row(layout.series)
        )
        leave_out(transforms.take_differences(values, series), transforms.STARTS_SERIES)
    mean, sd, n, lag_one, monotone = _in_blocks(values, starts, source)
    fault = _faults({_EMPTY: n == 0, _SINGLE: n == 1, _FLAT: sd == 0})
    return BandSummary(mean, sd, n, fault, left_out, values, lag_one, monotone)


def _category_names(table: Table, recipe: Recipe, place: int) -> tuple[str, ...]:
    """The categories of a band of text, or of one that is said to be categorical; else none."""
    columns = recipe.values[place : place + 1] if recipe.shape == "long" else recipe.values
    family = recipe.families.get(recipe.band_columns[place if recipe.shape == "long" else 0])
    is_text = all(_holds_text(table, table.find(name) or name) for name in columns)
    if family != "categorical" and (family or not is_text or recipe.transform != "none"):
        return ()
    if recipe.transform != "none":
        raise InputError(f"Column {columns[0]!r} holds categories, which take no transform.")
    found: dict[str, None] = {}
    for column in columns:
        if len(table.categories(column)[1]) > 10 * MAX_CATEGORIES:  # too many to read one by one
            found |= dict.fromkeys(table.categories(column)[1].to_pylist())
        else:
            found |= dict.fromkeys(filter(None, _spellings(table, column)))
        advice = "It does not hold numbers either." if is_text else ""
        check_limit(len(found), MAX_CATEGORIES, f"categories in {column!r}", advice)
    # The shares of one category need something to be shares against.
    return (*found, "anything else") if len(found) == 1 else tuple(found)


def _holds_text(table: Table, column: str) -> bool:
    """Numbers with many stray words among them are still numbers."""
    sample = table.samples[column]
    is_text = table.kinds[column] == "text" and len(sample) > 0
    return is_text and bool(look_like_numbers(sample).mean() < 0.5)


def _spellings(table: Table, column: str) -> list[str]:
    """Each distinct cell as a category, or "" if it is missing. 2 and 2.0 are one category."""
    texts = table.categories(column)[1]
    # "None" is an answer like any other, as in a column of damage or of treatments.
    missing = matches(texts, MISSING) & ~matches(texts, "(?i)^(none|nil)$")
    names = ["" if gone else name for name, gone in zip(texts.to_pylist(), missing, strict=True)]
    return [re.sub(r"^(-?\d+)\.0+$", r"\1", name) for name in names]


def _codes(table: Table, column: str, names: tuple[str, ...]) -> tuple[Floats, list[Remark]]:
    numbers = [names.index(name) if name else np.nan for name in _spellings(table, column)]
    values = np.array(numbers, np.float64)[table.categories(column)[0]]
    return values, [Remark(np.flatnonzero(np.isnan(values)), BLANK)]


def _of_categories(names: tuple[str, ...], counts: Floats) -> BandSummary:
    """A band of categories. Its points are worked out once it is known which populations stay."""
    n, zeros = counts.sum(axis=1), np.zeros(len(counts))
    fault = _faults({_EMPTY: n == 0, _SINGLE: n == 1})
    return BandSummary(
        zeros, zeros + 1, n, fault, lag_one=zeros, monotone=zeros > 0, names=names, counts=counts
    )


def counted_band(table: Table, recipe: Recipe, layout: RowGroups, place: int) -> BandSummary:
    """The band of a table with a column for each category. An unknown n is infinite."""
    check_limit(len(recipe.values), MAX_CATEGORIES, "categories")
    columns, unreadable = [], np.zeros(len(table), bool)
    for name in recipe.values:
        values, remarks = _numbers(table, name)
        columns.append(np.nan_to_num(values[layout.rows]))  # A blank cell counts none.
        for rows, reason, fate in remarks:
            unreadable[rows] |= reason != BLANK and fate == LEFT_OUT
    counts = np.stack(columns, axis=1)
    n = totals = counts.sum(axis=1)
    if recipe.sizes:
        n = _numbers(table, recipe.sizes[0])[0][layout.rows]
    elif (counts % 1).any() or are_shares(totals):
        n = np.full(len(counts), np.inf)
    tests = {
        "one of its counts is not a number": unreadable[layout.rows],
        "one of its counts is negative": (counts < 0).any(axis=1),
        _EMPTY: totals == 0,
        _BAD_SIZE: ~(n >= 1) | (n != np.round(n)),
    }
    return replace(_of_categories(recipe.values, counts), n=n, fault=_faults(tests))


def _spelt_out(shares: Shares, sizes: Floats | None) -> Samples:
    """Rows that have these shares. Very large counts are scaled down."""
    n = np.full(len(shares.values), _ROWS_OF_SHARES) if sizes is None else sizes[:, 0]
    lengths = np.minimum(n, max(_MAX_SPELT_OUT // len(n), _LEAST_SPELT_OUT)).astype(np.intp)
    counts = np.diff(np.rint(shares.values.cumsum(axis=1) * lengths[:, None]), prepend=0)
    codes = np.tile(np.arange(float(len(shares.names))), len(n))
    rows = codes.repeat(counts.ravel().astype(np.intp))
    return Samples((rows,), np.cumsum(lengths) - lengths, lengths, {0: shares.names})


def _in_blocks(values: Floats, starts: Indices, source: Floats | None) -> list[np.ndarray]:
    """Some populations at a time: fresh memory for all the rows costs more than the arithmetic."""
    cuts = np.flatnonzero(np.diff(starts // _BLOCK)) + 1
    blocks = []
    for some, end in zip(np.split(starts, cuts), [*starts[cuts], len(values)], strict=True):
        rows = slice(some[0], end)
        found = moments(values[rows], some - some[0], None if source is None else source[rows])
        blocks.append((*found, *autocorrelation(values[rows], some - some[0], found.mean)))
    return [np.concatenate(parts) for parts in zip(*blocks, strict=True)]


def summarised_band(table: Table, recipe: Recipe, layout: RowGroups, place: int) -> BandSummary:
    mean, sd = (_numbers(table, c[place])[0][layout.rows] for c in (recipe.values, recipe.sds))
    n = np.full(len(mean), np.inf)
    if recipe.sizes:
        n = _numbers(table, recipe.sizes[place % len(recipe.sizes)])[0][layout.rows]
    fault = _faults(
        {
            _NO_MEAN: np.isnan(mean),
            _SINGLE: n == 1,
            _BAD_SIZE: ~(n > 1) | (n != np.round(n)),
            "its standard deviation is missing or is not a number": np.isnan(sd),
            "its standard deviation is negative": sd < 0,
            _FLAT: sd <= 2 * np.finfo(np.float64).eps * np.abs(mean),
        }
    )
    if recipe.sd_divisor == "n-1":
        sd = sd * np.sqrt(1 - 1 / np.fmax(n, 1))
    return BandSummary(mean, sd, n, fault)


def _numbers(table: Table, column: str) -> tuple[Floats, list[Remark]]:
    values, remarks = table.read_numbers(column)
    for rows, reason, _ in remarks:
        if reason == UNREADABLE and len(rows) > np.count_nonzero(~np.isnan(values)):
            where = table.examples(rows, column)[0]
            raise InputError(f"Column {column!r} does not hold numbers: see {where}.")
    return values, remarks


def _faults(tests: dict[str, Mask]) -> np.ndarray:
    first = np.select(list(tests.values()), range(1, len(tests) + 1), 0)
    return np.asarray(np.array(["", *tests], dtype=object)[first])


def build_populations(
    table: Table, recipe: Recipe, *, label_optional: bool = False
) -> PopulationSet:
    """The populations that a recipe makes of a table, with `points` of shape (N, bands, 2).

    Parameters
    ----------
    table, recipe
        As `read_table` and `complete` give them.
    label_optional : bool
        Whether the table may lack the recipe's label and group columns.

    Examples
    --------
    >>> from importlib.resources import files
    >>> table = read_table(files("raolab.assets") / "tables/seattle-weather.csv")
    >>> recipe = complete(table, values=["temp_max"], population=["month"], label="season")
    >>> build_populations(table, recipe).points.shape
    (48, 1, 2)
    """
    recipe.check()
    recipe = _for_table(table, recipe, label_optional)
    wide, across = recipe.shape == "wide", recipe.shape in ("across", "counts")
    if not (wide or across):
        check_limit(len(recipe.values), MAX_BANDS, "bands", "Choose fewer columns of values.")
    if recipe.label:
        found = table.categories(recipe.label)[1]
        count = len(found) - (found[0].as_py() == "")
        check_limit(count, MAX_CLASSES, f"classes in {recipe.label!r}", "Is it the label?")
    elif wide and recipe.label_by_column:
        check_limit(len(recipe.values), MAX_CLASSES, "classes")
    copies = len(recipe.values) if wide else 1
    reduce = {"summary": summarised_band, "counts": counted_band}.get(recipe.shape, measured_band)
    pa.default_memory_pool().release_unused()  # what reading left over, NumPy can use next
    layout = arrange(table, recipe)
    check_limit(len(layout.starts) * copies, MAX_POPULATIONS, "populations")
    places = range(1 if across else len(recipe.values))
    bands = [reduce(table, recipe, layout, place) for place in places]

    def gathered(field: str) -> np.ndarray:
        parts = [getattr(band, field) for band in bands]
        return np.concatenate(parts)[:, None] if wide else np.stack(parts, axis=1)

    # In a wide table, each column repeats the arrangement of the rows.
    column, slot = np.divmod(np.arange(copies * len(layout.starts)), len(layout.starts))
    keys = _keys(table, recipe, layout, column, slot)
    faults = gathered("fault")
    absent = (faults == _EMPTY) | (faults == _NO_MEAN)
    constant = (faults == _FLAT) | (faults == _SINGLE)
    if not recipe.drop_constant:
        # Two values in any one band make a population.
        faults[(absent | constant) & ((faults == "") | (faults == _FLAT)).any(axis=1)[:, None]] = ""
    kept, lost = _sound(faults, keys, () if wide or across else recipe.values)
    absent, constant = absent[kept], constant[kept]
    if (empty := absent.all(axis=0)).any() and not label_optional:
        raise InputError(f"Column {recipe.values[empty.argmax()]!r} has no values.")
    points, shares = np.stack([gathered("mean")[kept], gathered("sd")[kept]], axis=-1), {}
    for at, band in enumerate(bands[: points.shape[1]]):
        if band.names:
            counts = np.concatenate([each.counts for each in bands]) if wide else band.counts
            shares[at] = Shares.of(band.names, counts[kept])
            points[:, at], constant[:, at] = shares[at].points, False
    column, slot = column[kept], slot[kept]
    classes, labels = _classes(table, recipe, layout, column, slot)
    sizes = effective = None
    if recipe.shape not in ("summary", "counts"):
        sizes, varied = np.maximum(gathered("n")[kept], 1), ~(constant | absent)
        # A population that does not vary says nothing of the serial correlation.
        lag_one = gathered("lag_one")[kept]
        usual = (lag_one * varied).sum(axis=0) / np.maximum(varied.sum(axis=0), 1)
        monotone = gathered("monotone")[kept] & varied
        effective = effective_sizes(sizes, np.where(varied, lag_one, usual), monotone)
        # A counted row's copies stand together, which is no serial correlation.
        effective = sizes.copy() if recipe.count else effective
    elif not np.isinf(n := gathered("n")[kept]).any():
        sizes = np.where(absent, 1.0, n)
        effective = sizes.copy()
    samples = None
    if recipe.shape == "counts":
        samples = _spelt_out(shares[0], sizes)
    elif recipe.shape != "summary":
        names = {at: each.names for at, each in shares.items()}
        samples = replace(_samples(bands, layout, column, slot, wide), categories=names)
    groups = _groups(table, recipe, layout, column, slot, labels)
    timed = recipe.date or recipe.group or groups is None
    each, only = transforms.QUANTITIES[recipe.transform]
    only = "counts" if recipe.shape == "counts" else only
    named = enumerate(map(recipe.families.get, recipe.band_columns))
    populations = PopulationSet(
        keys=keys[kept].reset_index(drop=True),
        bands=(only,) if wide or across else tuple(map(each.format, recipe.values)),
        points=points,
        classes=classes,
        labels=labels,
        sizes=sizes,
        effective_sizes=effective,
        groups=groups,
        times=layout.times[slot] if layout.times is not None and timed else None,
        left_out=(*table.left_out, *layout.left_out, *_merged(bands), *lost),
        samples=samples,
        constant=constant,
        absent=absent,
        shares=shares,
        families={at: name for at, name in named if name},
        first_rows=layout.rows[layout.starts[slot]],
    )
    return with_stand_ins(populations)


def _merged(bands: list[BandSummary]) -> list[LeftOut]:
    """The values left out of all columns, with one entry for each reason."""
    merged: dict[str, LeftOut] = {}
    for entry in (entry for band in bands for entry in band.left_out):
        if earlier := merged.get(entry.reason):
            examples = (earlier.examples + entry.examples)[:EXAMPLES]
            entry = replace(earlier, count=earlier.count + entry.count, examples=examples)
        merged[entry.reason] = entry
    return list(merged.values())


def _for_table(table: Table, recipe: Recipe, label_optional: bool) -> Recipe:
    def present(name: str | None) -> str | None:
        return None if label_optional and name and not table.find(name) else name

    label = present(recipe.label)
    population = tuple(name for name in recipe.population if name != recipe.label or label)
    recipe = replace(recipe, label=label, group=present(recipe.group), population=population)
    for name in (*recipe.values, *population, label, recipe.date, recipe.group):
        if name:
            table.cells(name)
    cut = population or label or recipe.period or recipe.window
    if recipe.shape == "long" and not cut and not label_optional:
        raise InputError("Say what makes a population: a column, a period or a window of rows.")
    return recipe


def _keys(
    table: Table, recipe: Recipe, layout: RowGroups, column: Indices, slot: Indices
) -> pd.DataFrame:
    """The texts that name each population."""
    rows = layout.rows[layout.starts]
    keys: list[tuple[str, Cells]] = []
    if recipe.shape == "wide":
        keys.append(("column", pa.array(recipe.values).take(column)))
    for name in recipe.key_columns:
        codes, names = table.categories(name)
        if not blank(texts := names.take(codes[rows][slot])).all():
            keys.append((name, texts))
    if layout.parts:
        keys.append((recipe.period or "window", pa.array(layout.parts).take(slot)))
    if recipe.row_is_population and (not keys or (np.diff(layout.series) == 0).any()):
        keys.append(("line", pa.array(table.places(rows))))
    headings, texts = zip(*keys or [("file", pa.array([table.name]))], strict=True)
    frame: pd.DataFrame = pa.table(list(texts), unique_names(headings)).to_pandas()
    return frame


def _classes(
    table: Table, recipe: Recipe, layout: RowGroups, column: Indices, slot: Indices
) -> tuple[tuple[str, ...], Indices]:
    """The classes that have a population, and each population's index among them."""
    codes, names = np.zeros_like(slot), [""]
    if recipe.label:
        by_row, found = table.categories(recipe.label)
        codes, names = by_row[layout.rows[layout.starts[slot]]].astype(np.intp), found.to_pylist()
    elif recipe.shape == "wide" and recipe.label_by_column:
        codes, names = column, list(recipe.values)
    used = [code for code in np.flatnonzero(np.bincount(codes)) if names[code]]
    labels = np.full(len(names), UNLABELLED)
    labels[used] = range(len(used))
    return tuple(names[code] for code in used), labels[codes]


def _sound(
    faults: np.ndarray, keys: pd.DataFrame, bands: tuple[str, ...]
) -> tuple[Mask, list[LeftOut]]:
    """The populations without a fault, and the others by their first one."""
    kept, lost = np.ones(len(keys), dtype=bool), []
    for band, reasons in enumerate(faults.T):
        for reason in filter(None, pd.unique(reasons[kept])):
            found = np.flatnonzero(kept & (reasons == reason))
            names = tuple(" · ".join(filter(None, keys.iloc[row])) for row in found[:EXAMPLES])
            where = f"in {bands[band]!r}, " if len(bands) > 1 else ""
            lost.append(LeftOut("population", len(found), where + reason, names))
            kept[found] = False
    if not kept.any():
        worst = max(lost, key=lambda entry: entry.count)
        raise InputError(
            f"No population is left. For {worst.count:,} of {len(keys):,}, such as "
            f"{worst.examples[0]!r}, {worst.reason}."
        )
    return kept, lost


def _groups(
    table: Table,
    recipe: Recipe,
    layout: RowGroups,
    column: Indices,
    slot: Indices,
    labels: Indices,
) -> Indices | None:
    recordings = pd.factorize(column * (layout.series.max() + 1) + layout.series[slot])[0]
    if recipe.group:
        codes, names = table.categories(recipe.group)
        ordered = codes[layout.rows]
        own = np.maximum.reduceat(ordered, layout.starts)
        unset = 0 if names[0].as_py() == "" else -1
        if len(strays := layout.rows[(ordered != layout.for_each_row(own)) & (ordered != unset)]):
            raise InputError(
                f"Column {recipe.group!r} changes within a population, as on "
                f"{table.examples(strays, recipe.group)[0]}, so it cannot group them. "
                "Add it to the columns that name a population."
            )
        return pd.factorize(np.where(own[slot] == unset, -1 - recordings, own[slot]))[0]
    if not layout.parts:
        return None
    pairs = np.unique(np.stack([labels, recordings])[:, labels != UNLABELLED], axis=1)
    per_class = np.bincount(pairs[0]) if pairs.size else np.array([recordings.max() + 1])
    if recipe.window:
        return recordings if per_class.max() > 1 else None
    # Periods of a sensor that has one class resemble each other as windows of a recording do.
    one_class_each = len(np.unique(pairs[1])) == pairs.shape[1]
    return recordings if pairs.size and one_class_each and per_class.min() > 1 else None


def _samples(
    bands: list[BandSummary], layout: RowGroups, column: Indices, slot: Indices, wide: bool
) -> Samples:
    length = len(bands[0].values)
    edges = np.r_[layout.starts, len(layout.rows)] * (length // len(layout.rows))
    channels = tuple(band.values for band in bands)
    channels = (np.concatenate(channels),) if wide else channels
    return Samples(channels, edges[slot] + column * length, np.diff(edges)[slot], {})
