"""A user's table. Cells stay as they were typed until a column is asked for as numbers or dates."""

import dataclasses
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.halfplane.population_set import LeftOut
from raolab.core.io import cells as _cells
from raolab.core.io.cells import (
    MISSING,
    Cells,
    Codes,
    Grid,
    as_text,
    is_text,
    matches,
    pick,
    replace,
)
from raolab.core.io.containers import file_format, read_parquet, read_workbook
from raolab.core.io.dates import Dates, numbered_dates, typed_dates, written_dates
from raolab.core.io.delimited import read_delimited
from raolab.core.io.kinds import common_unit, filled_sample, kind_of
from raolab.core.io.layout import rows_without_data, unique_names
from raolab.core.io.numbers import as_floats, decimal_marks, first_two_faced, parse_numbers
from raolab.core.io.options import MOST_BANDS, MOST_BYTES, AmbiguousError, ReadOptions
from raolab.core.prose import listed

__all__ = ["MOST_BANDS", "MOST_BYTES", "AmbiguousError", "ReadOptions", "Table", "read_table"]

#: How many of the rows that share a fault are named.
EXAMPLES = 10

_WORK_IT_OUT = ReadOptions()


def read_table(
    path: Path,
    options: ReadOptions = _WORK_IT_OUT,
    name: str | None = None,
    like: "Table | None" = None,
) -> "Table":
    """Read CSV, TSV, a workbook or Parquet. `name` is what the user calls the file.

    What was chosen for an earlier table, `like`, settles only what this file leaves open.
    """
    name = name or path.name
    form, earlier = file_format(path, name), like.options if like else _WORK_IT_OUT

    def read(options: ReadOptions) -> Table:
        if form == "workbook":
            grid, sheets, sheet = read_workbook(path, options, earlier.sheet)
            return Table(name, grid, options, earlier, sheets, sheet)
        if form == "parquet":
            return Table(name, read_parquet(path), options, earlier)
        return Table(name, read_delimited(path, options, earlier.encoding), options, earlier)

    if like is None or earlier.header_row is None or options.header_row is not None:
        return read(options)
    with suppress(InputError):
        alike = read(dataclasses.replace(options, header_row=earlier.header_row))
        if earlier.header_row and any(map(alike.find, like.columns)):
            return alike
        if alike.columns == like.columns:
            return alike
    return read(options)


class Table:
    def __init__(
        self,
        name: str,
        grid: Grid,
        options: ReadOptions,
        earlier: ReadOptions,
        sheets: tuple[str, ...] = (),
        sheet: str | None = None,
    ) -> None:
        self.name, self.options, self.sheets, self.sheet = name, options, sheets, sheet
        self.encoding, self._earlier = grid.encoding, earlier
        if not grid.columns or not len(grid.columns[0]):
            raise InputError(f"{name} has no rows of data.")
        dropped, reasons = rows_without_data(grid)
        #: Rows of the file that are no part of the table.
        self.left_out = tuple(
            LeftOut("row", len(rows), why, _line_names(rows + grid.first_line))
            for why, rows in reasons.items()
            if len(rows)
        )
        dropped[np.concatenate(list(reasons.values()))] = True
        if dropped.all():
            raise InputError(f"{name} has no rows of data.")
        self._cells = {
            unique: cells.filter(~dropped) if dropped.any() else cells
            for unique, given, cells in zip(
                unique_names(grid.names), grid.names, grid.columns, strict=True
            )
            if given or not _cells.blank(cells).all()
        }
        self.columns = tuple(self._cells)
        count = 1000 if len(self.columns) < 100 else 100
        #: Some of each column's cells that hold a value, as text.
        self.samples = {name: filled_sample(cells, count) for name, cells in self._cells.items()}
        self._amounts = dict(self._cells)
        for column, sample in self.samples.items():
            if unit := common_unit(sample):
                self.samples[column] = replace(sample, f"{unit}$", "")
                self._amounts[column] = replace(self._cells[column], f"{unit}$", "")
        self.kinds = {name: kind_of(name, sample) for name, sample in self.samples.items()}
        self._first_line, self._decimal_point = grid.first_line, grid.decimal_point
        self._gaps = np.flatnonzero(dropped) - np.arange(dropped.sum())
        self._categories: dict[str, tuple[Codes, Cells]] = {}
        self._dates: dict[str, tuple[Dates, Dates]] = {}

    def __len__(self) -> int:
        return len(self._cells[self.columns[0]])

    def find(self, column: str) -> str | None:
        """The table's own spelling of a column's name, whose case and spaces may differ."""
        if column in self._cells:
            return column
        wanted = unique_names([column])[0].casefold()
        found = [name for name in self.columns if name.casefold() == wanted]
        return found[0] if len(found) == 1 else None

    def cells(self, column: str) -> Cells:
        return self._cells[self._spelt(column)]

    def amounts(self, column: str) -> Cells:
        """The cells without a unit that they all share."""
        return self._amounts[self._spelt(column)]

    def _spelt(self, column: str) -> str:
        if (found := self.find(column)) is None:
            has = listed(self.columns, 20)
            raise InputError(f"{self.name} has no column {column!r}. It has: {has}.")
        return found

    def lines(self, rows: Indices) -> Indices:
        return rows + self._first_line + np.searchsorted(self._gaps, rows, side="right")

    def examples(self, rows: Indices, column: str | None = None) -> tuple[str, ...]:
        """The first few of these rows by line, with what they hold in a column."""
        rows = np.sort(rows)[:EXAMPLES]
        lines = _line_names(self.lines(rows))
        if column is None:
            return lines
        held = as_text(pick(self.cells(column), rows)).to_pylist()
        return tuple(f"{at} ({c[:40]!r})" if c else at for at, c in zip(lines, held, strict=True))

    def preview(self, rows: int) -> list[list[str]]:
        columns = [as_text(cells[:rows]).to_pylist() for cells in self._cells.values()]
        return [list(row) for row in zip(*columns, strict=True)]

    def categories(self, column: str) -> tuple[Codes, Cells]:
        """Each row's index among the column's distinct texts, and those, in natural order."""
        if column not in self._categories:
            self._categories[column] = _cells.categories(self.cells(column))
        return self._categories[column]

    def numbers(self, column: str) -> Floats:
        """NaN for blanks and marks such as n/a; anything else that is no number is an error."""
        values, unreadable = self.read_numbers(column)
        if len(unreadable):
            where = self.examples(unreadable, column)[0]
            raise InputError(f"Column {column!r} holds no finite number on {where}.")
        return values

    def read_numbers(self, column: str) -> tuple[Floats, Indices]:
        """The values, NaN where there is none, and the rows that hold something else."""
        cells = self.amounts(column)
        if pa.types.is_timestamp(cells.type):
            raise InputError(f"Column {column!r} holds dates, not numbers.")
        values = parse_numbers(cells, self.decimal(column)) if is_text(cells) else as_floats(cells)
        holes = np.flatnonzero(~np.isfinite(values))
        if len(holes):
            values = np.where(np.isfinite(values), values, np.nan)
        return values, holes[~matches(as_text(pick(cells, holes)), MISSING)]

    def decimal(self, column: str) -> str:
        """The decimal mark, as the user, the column, the other columns or the format settle it."""
        if self.options.decimal:
            return self.options.decimal
        cells = self.amounts(column)
        marks = decimal_marks(self.samples[self._spelt(column)])
        if len(marks) == 1:
            return marks.pop()
        if not is_text(cells) or (row := first_two_faced(cells)) is None:
            return "."
        marks = decimal_marks(_cells.distinct(cells)[1])
        if not marks and self._decimal_point and not matches(cells, ",").any():
            marks = self._marks_in_use | {"."} if self._marks_in_use == {","} else {"."}
        if len(marks := marks or self._marks_in_use) == 1:
            return min(marks)
        if self._earlier.decimal:
            return self._earlier.decimal
        raise AmbiguousError(
            f"Column {column!r}, {self.examples(np.array([row]), column)[0]}: the mark may be "
            "decimal or may separate thousands, and the file does not settle which.",
            "decimal",
            {"Decimal point (1,234.5)": ".", "Decimal comma (1.234,5)": ","},
        )

    @cached_property
    def _marks_in_use(self) -> set[str]:
        numeric = [name for name, kind in self.kinds.items() if kind == "number"]
        return set().union(*(decimal_marks(self.samples[name]) for name in numeric))

    def date_readings(self, column: str) -> tuple[Dates, Dates]:
        """With the day first and with the month first: one object, unless that is in doubt."""
        if column not in self._dates:
            self._dates[column] = self._read_dates(column)
        return self._dates[column]

    def _read_dates(self, column: str) -> tuple[Dates, Dates]:
        cells = self.cells(column)
        if pa.types.is_timestamp(cells.type):
            return (dates := typed_dates(cells)), dates
        if kind_of("", self.samples[self._spelt(column)]) == "number":
            return (dates := numbered_dates(self.read_numbers(column)[0])), dates
        day, month = written_dates(cells)
        if self.options.day_first is not None:
            return (day, day) if self.options.day_first else (month, month)
        only_day = np.flatnonzero(np.isnan(month.clock) & ~np.isnan(day.clock))
        only_month = np.flatnonzero(np.isnan(day.clock) & ~np.isnan(month.clock))
        if len(only_day) and len(only_month):
            raise InputError(
                f"Column {column!r} has the day first on {self.examples(only_day, column)[0]} "
                f"but the month first on {self.examples(only_month, column)[0]}."
            )
        day_first = (
            bool(len(only_day)) if len(only_day) or len(only_month) else self._earlier.day_first
        )
        return (day, month) if day_first is None else (day, day) if day_first else (month, month)

    def dates(self, column: str, *, order_only: bool = False) -> Dates:
        day, month = self.date_readings(column)
        if day is month:
            return day
        if order_only and np.array_equal(
            np.argsort(day.instants, kind="stable"), np.argsort(month.instants, kind="stable")
        ):
            return day
        differ = np.flatnonzero(np.abs(day.clock - month.clock) > 0)
        raise AmbiguousError(
            f"Column {column!r}, {self.examples(differ, column)[0]}: the day or the month may "
            "come first, and no date in the column settles which.",
            "day_first",
            {"Day first (31/01/2024)": True, "Month first (01/31/2024)": False},
        )


def _line_names(lines: Indices) -> tuple[str, ...]:
    return tuple(f"line {line}" for line in lines[:EXAMPLES])
