"""Workbooks: which sheet holds the table, and its cells."""

import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from io import BytesIO
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

import pyarrow as pa
import pyarrow.compute as pc
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from raolab.core.errors import InputError
from raolab.core.io import sheet_extents
from raolab.core.io.cells import EXAMPLES, CellGrid, Cells, unambiguous_text
from raolab.core.io.header import TOP_LINES, find_header
from raolab.core.io.numbers import look_like_numbers
from raolab.core.io.options import MAX_COLUMNS, MAX_WORKBOOK_BYTES, ReadOptions, check_limit
from raolab.core.io.unpacking import ZIP
from raolab.core.populations.population_set import LeftOut

# A sheet with this many numbers is no cover sheet, so the later ones need not be looked at.
_PLENTY = 100
# In a larger workbook, the other sheets are loaded only if they are asked for.
_QUICK_BYTES = 5_000_000
_DAMAGE = (CalamineError, BadZipFile, ParseError, KeyError, EOFError, zlib.error, struct.error)


@dataclass(frozen=True)
class Sheets:
    names: tuple[str, ...] = ()
    chosen: str | None = None
    #: The other visible sheets that have the chosen one's columns, as far as that was looked into.
    alike: tuple[str, ...] = ()


def read_workbook(
    content: bytes, options: ReadOptions, preferred: str | None
) -> tuple[list[CellGrid], Sheets]:
    """The chosen sheet, or else the `preferred` one if there is such, or the first with data."""
    check_limit(len(content), MAX_WORKBOOK_BYTES, "bytes in the workbook", "Use CSV.")
    try:
        return _read(_Workbook(content, options.header_row), options, preferred)
    except PasswordError as error:
        raise InputError("The workbook has a password. Save a copy without it.") from error
    except _DAMAGE as error:
        raise InputError("The file is not a workbook, or it is a damaged one.") from error


def _read(
    book: "_Workbook", options: ReadOptions, preferred: str | None
) -> tuple[list[CellGrid], Sheets]:
    names = book.names
    if not names or options.sheet not in (None, *names):
        raise InputError(f"There is no sheet {options.sheet!r}, only: {', '.join(names)}.")
    chosen = options.sheet or (preferred if preferred in names else _first_with_data(book))
    grid, alike = book.grid(chosen), []
    for name in book.visible if options.join_sheets or book.size < _QUICK_BYTES else ():
        with suppress(InputError):
            if name != chosen and _same_columns(book.header(name)[0], grid.names):
                alike.append(name)
    sheets = Sheets(names, chosen, tuple(alike))
    if options.join_sheets and alike:
        joined = [name for name in names if name == chosen or name in alike]
        return [replace(grid if n == chosen else book.grid(n), sheet=n) for n in joined], sheets
    if alike:
        reason = "it has the same columns, but the sheets are not joined"
        grid = replace(grid, left_out=(LeftOut("sheet", len(alike), reason, (*alike[:EXAMPLES],)),))
    return [grid], sheets


def _first_with_data(book: "_Workbook") -> str:
    """A cover sheet or a list of contents has few numbers beside the sheet with the data."""
    counts = {}
    for name in book.visible or book.names:
        counts[name] = book.count_numbers(name)
        if counts[name] >= _PLENTY:
            break
    enough = min(_PLENTY, max(counts.values()) / 4)
    return next(name for name, count in counts.items() if count >= enough)


def _same_columns(names: Sequence[str], others: Sequence[str]) -> bool:
    ours, theirs = (sorted(filter(None, map(str.casefold, each))) for each in (names, others))
    return bool(ours) and ours == theirs


class _Workbook:
    def __init__(self, content: bytes, header_row: int | None) -> None:
        self.size, self._header_row = len(content), header_row
        self._archive = ZipFile(BytesIO(content)) if content.startswith(ZIP) else None
        self._parts = self._archive.namelist() if self._archive else []
        self._open_document: dict[str, sheet_extents.Extent] = {}
        if self._archive and "content.xml" in self._parts:
            self._open_document = sheet_extents.open_document(self._archive)
        for name, extent in self._open_document.items():
            extent.check(name)
        for part in self._parts:
            if self._archive and part.startswith("xl/worksheets/sheet") and part.endswith(".bin"):
                sheet_extents.binary_sheet(self._archive.read(part)).check(part[14:-4])
        self._book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [
            each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
        ]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        #: Hidden sheets come last.
        self.names = tuple(dict.fromkeys([*self.visible, *(each.name for each in sheets)]))
        self._extent, self._sheet = cache(self._measure), cache(self._load)

    def _measure(self, name: str) -> sheet_extents.Extent:
        if self._archive and "xl/workbook.xml" in self._parts:
            return sheet_extents.office_open_xml(self._archive, name)
        return self._open_document.get(name) or sheet_extents.Extent()

    def _load(self, name: str) -> CalamineSheet:
        self._extent(name).check(name)
        sheet = self._book.get_sheet_by_name(name, load_merged_cells=not self._open_document)
        check_limit(sheet.width, MAX_COLUMNS, "columns")
        return sheet

    def _rows(self, name: str, count: int | None = None) -> list[list[object]]:
        sheet = self._sheet(name)
        rows: list[list[object]] = sheet.to_python(skip_empty_area=False, nrows=count)  # type: ignore[assignment]
        ranges = () if self._open_document else sheet.merged_cell_ranges or ()
        merged = [(left, top, low) for (top, left), (low, _) in ranges]
        # A cell that is merged downwards holds for each of its rows.
        for left, top, bottom in self._extent(name).merged or merged:
            for row in rows[top + 1 : bottom + 1]:
                if left >= len(row) or row[left] != "":
                    break  # in .ods, pandas writes spans that run on over the next group
                row[left] = rows[top][left]
        return rows

    def _top(self, name: str) -> list[list[str]]:
        rows = self._rows(name, TOP_LINES + (self._header_row or 0))
        return [list(map(_text, row)) for row in rows]

    def count_numbers(self, name: str) -> int:
        """In the first rows."""
        if self._extent(name).has_stray_cell:
            return self._extent(name).filled // 2
        cells = [cell for row in self._top(name) for cell in row if cell][: 100 * _PLENTY]
        return int(look_like_numbers(pa.array(cells, pa.string())).sum())

    def header(self, name: str) -> tuple[list[str], int]:
        return find_header(self._top(name), self._header_row)

    def grid(self, name: str) -> CellGrid:
        (names, above), rows = self.header(name), self._rows(name)
        columns = [_column([row[place] for row in rows[above:]]) for place in range(len(names))]
        titles = frozenset(_text(cell) for row in rows[:above] for cell in row)
        return CellGrid(names, columns, above + 1, decimal_point=True, titles=titles)


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _column(cells: Sequence[object]) -> Cells:
    numbers = pa.array(
        [cell if type(cell) in (int, float) else None for cell in cells], pa.float64()
    )
    if numbers.null_count == cells.count(""):
        return numbers
    words = [None if type(cell) in (int, float) else str(cell).strip() for cell in cells]
    return pc.coalesce(pa.array(words, pa.string()), unambiguous_text(numbers))
