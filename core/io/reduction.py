"""One band of values, reduced to a mean and a standard deviation for each population."""

from concurrent.futures import Future
from dataclasses import dataclass, field

import numpy as np

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.errors import InputError
from raolab.core.halfplane.population_set import LEFT_OUT, LeftOut
from raolab.core.halfplane.populations import moments
from raolab.core.halfplane.serial import serial
from raolab.core.io.arrangement import Arrangement
from raolab.core.io.choices import Recipe
from raolab.core.io.tables import UNREADABLE, Remark, Table

_FLAT = "all its values are equal (σ = 0)"
_SINGLE = "it has only one value"
# The square of anything larger overflows.
_LARGEST = 1e150
_BLOCK = 1 << 16


@dataclass(frozen=True)
class Band:
    mean: Floats
    sd: Floats
    n: Floats
    #: Why each population is no point of the half-plane, or "".
    fault: np.ndarray
    #: With the column that each is from.
    left_out: list[tuple[str, LeftOut]] = field(default_factory=list)
    #: Transformed, in the arrangement's order; NaN where there is none.
    values: Floats = field(default_factory=lambda: np.empty(0))
    lag_one: Floats | None = None
    monotone: Mask | None = None


def measured_band(table: Table, recipe: Recipe, arranging: Future[Arrangement], place: int) -> Band:
    """Of one column or, where the readings run across the rows, of all of them."""
    columns = recipe.values if recipe.shape == "across" else recipe.values[place : place + 1]
    taken, remarks = map(list, zip(*(_numbers(table, column) for column in columns), strict=True))
    layout, count = arranging.result(), len(columns)
    rows, starts, left_out = layout.rows, layout.starts * count, []
    taken = [values.take(rows) for values in taken]
    values = taken.pop() if count == 1 else np.stack(taken, axis=1).ravel()

    def note(column: str, lost: Indices, reason: str, fate: str = LEFT_OUT) -> None:
        if len(lost):
            entry = LeftOut("value", len(lost), reason, table.examples(lost, column), fate)
            left_out.append((column, entry))

    def leave_out(where: Indices, reason: str) -> None:
        for at, column in enumerate(columns):
            note(column, rows[where[where % count == at] // count], reason)
        values[where] = np.nan

    for column, own in zip(columns, remarks, strict=True):
        for lost, reason, fate in own:
            note(
                column, lost if len(rows) == len(table) else lost[np.isin(lost, rows)], reason, fate
            )
    huge = (values > _LARGEST) | (values < -_LARGEST)
    leave_out(np.flatnonzero(huge), "it is too large to compute with")
    source = None
    if recipe.transform in ("log", "log-return"):
        leave_out(np.flatnonzero(values <= 0), "it is not positive, so it has no logarithm")
        values = np.log(values)
        source = 1 + np.abs(values)
    if recipe.transform in ("difference", "log-return"):
        source = np.abs(values) if source is None else source
        known = np.flatnonzero(~np.isnan(values))
        values[known[1:]] = np.diff(values[known])
        series = known // count if count > 1 else layout.for_each_row(layout.series)[known]
        opens = np.diff(series, prepend=-1) != 0
        leave_out(known[opens], "it starts a series, so nothing comes before it")
    mean, sd, n, lag_one, monotone = _in_blocks(values, starts, source)
    fault = _faults({"it has no values": n == 0, _SINGLE: n == 1, _FLAT: sd == 0})
    return Band(mean, sd, n, fault, left_out, values, lag_one, monotone)


def _in_blocks(values: Floats, starts: Indices, source: Floats | None) -> list[np.ndarray]:
    """Some populations at a time: fresh memory for all the rows costs more than the arithmetic."""
    cuts = np.flatnonzero(np.diff(starts // _BLOCK)) + 1
    blocks = []
    for some, end in zip(np.split(starts, cuts), [*starts[cuts], len(values)], strict=True):
        rows = slice(some[0], end)
        found = moments(values[rows], some - some[0], None if source is None else source[rows])
        blocks.append((*found, *serial(values[rows], some - some[0], found.mean)))
    return [np.concatenate(parts) for parts in zip(*blocks, strict=True)]


def summarised_band(
    table: Table, recipe: Recipe, arranging: Future[Arrangement], place: int
) -> Band:
    layout = arranging.result()
    mean, sd = (_numbers(table, c[place])[0][layout.rows] for c in (recipe.values, recipe.sds))
    n = np.full(len(mean), np.inf)
    if recipe.sizes:
        n = _numbers(table, recipe.sizes[place % len(recipe.sizes)])[0][layout.rows]
    fault = _faults(
        {
            _SINGLE: n == 1,
            "its n is missing or is not a count": ~(n > 1) | (n != np.round(n)),
            "its mean is missing or is not a number": np.isnan(mean),
            "its standard deviation is missing or is not a number": np.isnan(sd),
            "its standard deviation is negative": sd < 0,
            _FLAT: sd <= 2 * np.finfo(np.float64).eps * np.abs(mean),
        }
    )
    if recipe.sd_divisor == "n-1":
        sd = sd * np.sqrt(1 - 1 / np.fmax(n, 1))
    return Band(mean, sd, n, fault)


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
