"""A user's table. Cells stay as they were typed until a column is asked for as numbers or dates."""

import dataclasses
import re
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.io import cells as _cells
from raolab.core.io.cells import (
    EXAMPLES,
    MISSING,
    CellGrid,
    Cells,
    Codes,
    as_text,
    is_text,
    matches,
    pick,
    replace,
)
from raolab.core.io.dates import Dates, numbered_dates, typed_dates, written_dates, year_comes_first
from raolab.core.io.delimited import read_delimited
from raolab.core.io.kinds import common_unit, filled_sample, kind_of
from raolab.core.io.layout import Body, filled_down, unique_names
from raolab.core.io.numbers import (
    NOT_DETECTED,
    PAST_LIMIT,
    as_floats,
    decimal_marks,
    first_two_faced,
    missing_codes,
    parse_numbers,
)
from raolab.core.io.options import CODE_PAGES, AmbiguousError, ReadOptions
from raolab.core.io.unpacking import ZIP, read_content
from raolab.core.io.workbooks import Sheets, read_workbook
from raolab.core.populations.population_set import LEFT_OUT, LeftOut
from raolab.core.prose import listed

__all__ = ["AmbiguousError", "ReadOptions", "Table", "read_table"]

#: Why a cell gives no value.
BLANK, UNREADABLE = "it is missing", "it is not a finite number"

_WORK_IT_OUT = ReadOptions()
_NO_SHEETS = Sheets()
_FATES = {"half": "taken as half the limit", "zero": "taken as 0", "omit": LEFT_OUT}


class Precedent(NamedTuple):
    """All that a further file needs to know of an earlier table."""

    options: ReadOptions
    encoding: str | None
    columns: tuple[str, ...]


def read_table(
    path: Path,
    options: ReadOptions = _WORK_IT_OUT,
    name: str | None = None,
    like: "Table | Precedent | None" = None,
) -> "Table":
    """Read delimited text, a workbook or Parquet, known by its content.

    Parameters
    ----------
    path : Path
    options : ReadOptions
        Whatever they leave open is worked out from the file.
    name : str, optional
        What the user calls the file, for messages.
    like : Table, optional
        An earlier table. What was chosen for it settles only what this file leaves open.
    """
    name = name or path.name
    return parse_table(read_content(path, name), name, options, like)


def parse_table(
    content: bytes, name: str, options: ReadOptions, like: "Table | Precedent | None" = None
) -> "Table":
    """As `read_table`, for the bytes of a file that is not compressed."""
    earlier = like.options if like else _WORK_IT_OUT
    # These are conventions of the analyst, or of the program that wrote both files.
    for option in ("missing_codes", "below_limit", "fill_down", "join_sheets", "row_names"):
        if getattr(options, option) is None:
            options = dataclasses.replace(options, **{option: getattr(earlier, option)})

    def read(options: ReadOptions) -> Table:
        if content.startswith((ZIP, b"\xd0\xcf\x11\xe0")):
            grids, sheets = read_workbook(content, options, earlier.sheet)
            return Table(name, grids, options, earlier, sheets)
        if content.startswith(b"PAR1") and not name.lower().endswith((".csv", ".tsv", ".txt")):
            from raolab.core.io.parquet import read_parquet  # slow to import

            return Table(name, [read_parquet(content)], options, earlier)
        grid = read_delimited(content, options, like.encoding if like else None)
        return Table(name, [grid], options, earlier)

    if like is None or earlier.header_row is None or options.header_row is not None:
        return read(options)
    with suppress(InputError):
        alike = read(dataclasses.replace(options, header_row=earlier.header_row))
        if earlier.header_row and any(map(alike.find, like.columns)):
            return alike
        if alike.columns == like.columns:
            return alike
    return read(options)


class Remark(NamedTuple):
    """Rows whose cells were not read as the numbers that they show."""

    rows: Indices
    reason: str
    fate: str = LEFT_OUT


class Table:
    def __init__(
        self,
        name: str,
        grids: list[CellGrid],
        options: ReadOptions,
        earlier: ReadOptions,
        sheets: Sheets = _NO_SHEETS,
    ) -> None:
        self.name, self.options, self._earlier = name, options, earlier
        self.sheets, self.sheet, self.sheets_alike = sheets.names, sheets.chosen, sheets.alike
        self.encoding, self._decimal_point = grids[0].encoding, grids[0].decimal_point
        self._bodies = [Body(grid, name, options.join_tables) for grid in grids]
        self.next_header = self._bodies[0].next_header
        self._cells = _joined(self._bodies)
        self.columns = tuple(self._cells)
        #: The columns that only number or name the rows, as the index of a DataFrame does.
        self.index = grids[0].index or (
            self.columns[:1] if any(grids[0].names) and _is_index(grids[0].names[0]) else ()
        )
        #: What of the file is no part of the table, and what was filled in.
        self.left_out = tuple(each for body in self._bodies for each in body.left_out)
        filled = {} if options.fill_down is False else filled_down(self._cells)
        for column, (cells, rows) in filled.items():
            reason = f"{column!r} is written once above its block"
            self._cells[column] = cells
            self.left_out += (LeftOut("cell", len(rows), reason, fate="filled in from above"),)
        count = 1000 if len(self.columns) < 100 else 100
        #: Some of each column's cells that hold a value, as text.
        self.samples = {name: filled_sample(cells, count) for name, cells in self._cells.items()}
        self._amounts = dict(self._cells)
        for column, sample in self.samples.items():
            if unit := common_unit(sample):
                self.samples[column] = replace(sample, f"{unit}$", "")
                self._amounts[column] = replace(self._cells[column], f"{unit}$", "")
        self.kinds = {name: kind_of(name, sample) for name, sample in self.samples.items()}
        self._check_is_cut_into_cells()
        self._categories: dict[str, tuple[Codes, Cells]] = {}
        self._dates: dict[str, tuple[Dates, ...]] = {}

    def _check_is_cut_into_cells(self) -> None:
        column, sample = next(iter(self.samples.items()))
        if [*self.kinds.values()] != ["text"] or not len(sample):
            return
        if matches(sample, r"[,;\t|]\s*[-+]?[\d.]|\d[,;\t|]").mean() > 0.9:
            raise InputError(
                f"Each row is one quoted cell, as {self.examples(np.arange(1), column)[0]} is. "
                "Split it with a spreadsheet's Text to Columns, or remove the quotes."
            )

    def __len__(self) -> int:
        return len(self._cells[self.columns[0]])

    @property
    def precedent(self) -> Precedent:
        return Precedent(self.options, self.encoding, self.columns)

    def find(self, column: str) -> str | None:
        """The table's own spelling of a column's name, whose case and spaces may differ."""
        if column in self._cells:
            return column
        wanted = unique_names([column])[0].casefold()
        found = [name for name in self.columns if name.casefold() == wanted]
        return found[0] if len(found) == 1 else None

    def cells(self, column: str) -> Cells:
        return self._cells[self._spelt(column)]

    def as_written(self) -> dict[str, Cells]:
        """Every column, without the names that were filled in from above."""
        return _joined(self._bodies)

    def amounts(self, column: str) -> Cells:
        """The cells without a unit that they all share."""
        return self._amounts[self._spelt(column)]

    def _spelt(self, column: str) -> str:
        if (found := self.find(column)) is None:
            has = listed(self.columns, 20)
            raise InputError(f"{self.name} has no column {column!r}. It has: {has}.")
        return found

    def places(self, rows: Indices) -> list[str]:
        """Where each row stands in the file, such as "line 7"."""
        places, start = np.empty(len(rows), object), 0
        for body in self._bodies:
            within = (rows >= start) & (rows < start + len(body))
            places[within], start = body.places(rows[within] - start), start + len(body)
        return list(places)

    def examples(self, rows: Indices, column: str | None = None) -> tuple[str, ...]:
        """The first few of these rows by line, with what they hold in a column."""
        rows = np.sort(rows)[:EXAMPLES]
        lines = tuple(self.places(rows))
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

    def read_numbers(self, column: str) -> tuple[Floats, list[Remark]]:
        """The values, NaN where there is none, and what became of the other cells."""
        cells = self.amounts(column)
        if pa.types.is_timestamp(cells.type):
            raise InputError(f"Column {column!r} holds dates, not numbers.")
        values = parse_numbers(cells, self.decimal(column)) if is_text(cells) else as_floats(cells)
        holes, remarks = np.flatnonzero(~np.isfinite(values)), []
        if len(holes):
            values = np.where(np.isfinite(values), values, np.nan)
            text = as_text(pick(cells, holes))
            missing = matches(text, MISSING)
            limited = matches(text, f"{PAST_LIMIT}|{NOT_DETECTED}")
            remarks += [
                Remark(holes[missing], BLANK),
                Remark(holes[~(missing | limited)], UNREADABLE),
            ]
        coded = missing_codes(values) if self.options.missing_codes is not False else holes[:0]
        if len(coded):
            values = values.copy()
            values[coded] = np.nan
            remarks.append(Remark(coded, "it is a code for a missing value"))
        if len(holes) and limited.any():
            remarks += self._substitute(column, values, holes[limited], text.filter(limited))
        return values, [remark for remark in remarks if len(remark.rows)]

    def _substitute(self, column: str, values: Floats, rows: Indices, text: Cells) -> list[Remark]:
        """Put a value in the place of each result that lies past a limit of the instrument."""
        rule, above = self.options.below_limit, matches(text, "^[>≥]")
        limits = parse_numbers(replace(text, r"^[^\d.,−-]+|[^\d%]+$", ""), self.decimal(column))
        if (unstated := np.isnan(limits)).any() and rule is None:
            raise AmbiguousError(
                f"Column {column!r}, {self.examples(rows[unstated], column)[0]}: "
                f"{unstated.sum():,} results lie below a detection limit that is not given.",
                "below_limit",
                {"Half the smallest result": "half", "Zero": "zero", "Leave them out": "omit"},
            )
        limits[unstated] = np.fmin.reduce(values)
        # Half of a limit that is not positive would lie above it.
        at_limit = above | ((limits <= 0) & ~unstated)
        share = {"half": 0.5, "zero": 0.0, "omit": np.nan}[rule or "half"]
        values[rows] = np.where(at_limit, limits, share * limits)
        return [
            Remark(rows[~at_limit], "it is below the detection limit", _FATES[rule or "half"]),
            Remark(rows[at_limit], "it is past the range of measurement", "taken as the limit"),
        ]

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

    def date_readings(self, column: str) -> tuple[Dates, ...]:
        """The ways to read the column that neither the file nor the user has ruled out."""
        if column not in self._dates:
            self._dates[column] = self._read_dates(column)
        return self._dates[column]

    def _read_dates(self, column: str) -> tuple[Dates, ...]:
        cells = self.cells(column)
        if pa.types.is_timestamp(cells.type):
            return (typed_dates(cells),)
        if kind_of("", self.samples[self._spelt(column)]) == "number":
            return (numbered_dates(self.read_numbers(column)[0]),)
        readings = written_dates(cells)
        if len(readings) == 1:
            return readings
        day, month, year = readings
        if self.options.year_first:
            return (year,)
        if self.options.day_first is not None:
            return (day,) if self.options.day_first else (month,)
        known = [~np.isnan(each.clock) for each in readings]
        # One impossible date rules a reading out, if another reading can make sense of it.
        possible = [
            reading
            for reading, own in zip(readings, known, strict=True)
            if not (np.logical_or.reduce(known) & ~own).any()
        ]
        year_last = [each for each in possible if each is not year] or (
            [] if possible else self._despite_mistakes(column, day, month)
        )
        if len(year_last) == 2 and np.array_equal(day.clock, month.clock, equal_nan=True):
            year_last = [day]
        elif len(year_last) == 2 and self._earlier.day_first is not None:
            year_last = [day if self._earlier.day_first else month]
        if year not in possible or (year_last and self.options.year_first is False):
            return tuple(year_last)
        first = year_comes_first(year, year_last) if year_last else True
        if first is None and (self._earlier.year_first, self._earlier.day_first) != (None, None):
            first = bool(self._earlier.year_first)
        return (year, *year_last) if first is None else (year,) if first else tuple(year_last)

    def _despite_mistakes(self, column: str, day: Dates, month: Dates) -> list[Dates]:
        only_day = np.flatnonzero(np.isnan(month.clock) & ~np.isnan(day.clock))
        only_month = np.flatnonzero(np.isnan(day.clock) & ~np.isnan(month.clock))
        if len(only_day) and len(only_month):
            raise InputError(
                f"Column {column!r} has the day first on {self.examples(only_day, column)[0]} "
                f"but the month first on {self.examples(only_month, column)[0]}."
            )
        return [day] if len(only_day) else [month] if len(only_month) else [day, month]

    def dates(self, column: str, *, order_only: bool = False) -> Dates:
        """With `order_only`, a doubt matters only if the readings put the rows in other orders."""
        first, *others = self.date_readings(column)
        if order_only and others:
            order = np.argsort(first.instants, kind="stable")
            others = [o for o in others if (np.argsort(o.instants, kind="stable") != order).any()]
        if not others:
            return first
        where = self.examples(np.flatnonzero(np.abs(first.clock - others[0].clock) > 0), column)
        if first.year_first:
            raise AmbiguousError(
                f"Column {column!r}, {where[0]}: the year may come first or last, and the dates "
                "do not settle which.",
                "year_first",
                {"Year first (24/01/31)": True, "Year last (31/01/24)": False},
            )
        raise AmbiguousError(
            f"Column {column!r}, {where[0]}: the day or the month may come first, and no date in "
            "the column settles which.",
            "day_first",
            {"Day first (31/01/2024)": True, "Month first (01/31/2024)": False},
        )


def _is_index(name: str) -> bool:
    """What pandas and R call the row numbers that they once saved and read back."""
    return bool(re.fullmatch(r"|Unnamed: 0|index|level_0|\.\.\.1|rownames", name))


def _joined(bodies: list[Body]) -> dict[str, Cells]:
    """Several sheets one below another, with a column that says which sheet each row is from."""
    if len(bodies) == 1:
        return dict(bodies[0].columns)
    sheets = [{name.casefold(): cells for name, cells in b.columns.items()} for b in bodies]
    columns = {}
    for name in bodies[0].columns:
        parts = [
            sheet.get(name.casefold(), pa.repeat("", len(body)))
            for sheet, body in zip(sheets, bodies, strict=True)
        ]
        if len({part.type for part in parts}) > 1:
            parts = list(map(_cells.unambiguous_text, parts))
        columns[name] = pa.chunked_array(parts)
    sheet = pa.chunked_array([pa.repeat(body.sheet, len(body)) for body in bodies])
    return columns | {unique_names([*columns, "sheet"])[-1]: sheet}


def options_that_find(
    columns: list[str], path: Path, name: str, options: ReadOptions
) -> ReadOptions:
    """`options`, with the sheet or the code page in which the file has these columns."""
    table = read_table(path, options, name)
    if set(columns) <= set(table.columns):
        return options
    others = [dataclasses.replace(options, sheet=sheet) for sheet in table.sheets]
    others += [dataclasses.replace(options, encoding=page) for page in CODE_PAGES if table.encoding]
    for other in others:
        with suppress(InputError):
            if set(columns) <= set(read_table(path, other, name).columns):
                return other
    return options
