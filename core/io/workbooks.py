"""Workbooks: which sheet holds the table, and its cells."""

import re
import struct
import zlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache
from io import BytesIO
from pathlib import PurePosixPath
from xml.etree.ElementTree import ParseError, fromstring, iterparse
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
from raolab.core.io.cells import EXAMPLES, CellGrid, Cells, unambiguous_text
from raolab.core.io.layout import TOP_LINES, find_header
from raolab.core.io.numbers import look_like_numbers
from raolab.core.io.options import MAX_COLUMNS, MAX_WORKBOOK_BYTES, ReadOptions, check_limit
from raolab.core.io.unpacking import ZIP
from raolab.core.populations.population_set import LeftOut

# A sheet with this many numbers is no cover sheet, so the later ones need not be looked at.
_PLENTY = 100
# In a larger workbook, the other sheets are loaded only if they are asked for.
_QUICK_BYTES = 5_000_000
_DAMAGE = (CalamineError, BadZipFile, ParseError, KeyError, EOFError, zlib.error, struct.error)

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^<>]*><(?:\w+:)?[vfi]')
# A sheet past both of these is all but empty.
_SMALL_AREA, _AREA_A_CELL = 2_000_000, 20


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
        archive = self._archive = ZipFile(BytesIO(content)) if content.startswith(ZIP) else None
        parts = archive.namelist() if archive else []
        self._is_xlsx = "xl/workbook.xml" in parts
        self._open_document = _ods_extents(archive) if archive and "content.xml" in parts else {}
        for name, extent in self._open_document.items():
            extent.check(name)
        for part in parts:
            if archive and part.startswith("xl/worksheets/sheet") and part.endswith(".bin"):
                _xlsb_extent(archive.read(part)).check(part[14:-4])
        self._book = CalamineWorkbook.from_filelike(BytesIO(content))
        sheets = [
            each for each in self._book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet
        ]
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
        #: Hidden sheets come last.
        self.names = tuple(dict.fromkeys([*self.visible, *(each.name for each in sheets)]))
        self._extent, self._sheet = cache(self._measure), cache(self._load)

    def _measure(self, name: str) -> "_Extent":
        if self._archive and self._is_xlsx:
            return _xlsx_extent(self._archive, name)
        return self._open_document.get(name) or _Extent()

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


@dataclass
class _Extent:
    """How far a sheet reaches, found without loading it.

    calamine holds a sheet as a full rectangle, so one stray cell far out would take gigabytes.
    """

    height: int = 0
    width: int = 0
    #: How many cells hold something.
    filled: int = 0
    #: The column, first row and last row of each cell that is merged downwards, counted from 0.
    #: It is given for OpenDocument only, where calamine does not report it.
    merged: list[tuple[int, int, int]] = field(default_factory=list)

    def add(self, row: int, column: int, count: int = 1) -> None:
        self.height, self.width = max(self.height, row), max(self.width, column)
        self.filled += count

    @property
    def has_stray_cell(self) -> bool:
        return self.height * self.width > max(_SMALL_AREA, _AREA_A_CELL * self.filled)

    def check(self, sheet: str) -> None:
        if self.has_stray_cell:
            raise InputError(
                f"Sheet {sheet!r} reaches row {self.height:,} and column {self.width:,}, but "
                "nearly all of it is empty. Delete the stray cell out there: Ctrl-End goes to it."
            )


def _xlsx_extent(archive: ZipFile, sheet: str) -> _Extent:
    """Of one sheet of an .xlsx or .xlsm workbook."""
    sheets = fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    links = {
        value
        for each in sheets
        for key, value in each.items()
        if each.get("name") == sheet and key.endswith("}id")
    }
    extent = _Extent()
    for link in fromstring(archive.read("xl/_rels/workbook.xml.rels")):
        if link.get("Id") in links:
            with archive.open(str(PurePosixPath("/xl", link.get("Target", "")))[1:]) as part:
                while block := part.read(1 << 22):
                    if cells := _FILLED_CELL.findall(block + part.readline(1 << 10)):
                        letters, rows = zip(*cells, strict=True)
                        extent.add(
                            int(rows[-1]), max(map(_column_number, set(letters))), len(cells)
                        )
    return extent


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(letters[::-1]))


def _xlsb_extent(content: bytes) -> _Extent:
    """Of a sheet of an .xlsb workbook. The size that it declares is often wrong."""
    part = BytesIO(content)

    def number() -> int:
        byte = (part.read(1) or b"\0")[0]
        return (byte & 127) + (number() << 7 if byte > 127 else 0)

    extent, row = _Extent(), 0
    # A record is its kind, its length and its body. Past the end, both numbers are 0.
    while (record := (number(), part.read(number()))) != (0, b""):
        kind, body = record
        if kind == 0:  # BrtRowHdr
            row = struct.unpack_from("<I", body)[0] + 1
        elif 2 <= kind <= 11:  # a cell with a value or a formula
            extent.add(row, struct.unpack_from("<I", body)[0] + 1)
    return extent


def _ods_extents(archive: ZipFile) -> dict[str, _Extent]:
    """Of every sheet of an .ods workbook, by name."""
    extents, extent = {}, _Extent()
    row = column = rows = 0
    with archive.open("content.xml") as content:
        for event, element in iterparse(content, ("start", "end")):
            kind = element.tag.removeprefix(_TABLE)
            if event == "start":
                if kind == "table":
                    extent, row = _Extent(), 0
                    extents[element.get(f"{_TABLE}name", "")] = extent
                elif kind == "table-row":
                    rows, column = int(element.get(f"{_TABLE}number-rows-repeated", 1)), 0
            elif kind == "table-row":
                row += rows
                element.clear()
            elif kind in ("table-cell", "covered-table-cell"):
                if (height := int(element.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    extent.merged.append((column, row, row + height - 1))
                column += int(element.get(f"{_TABLE}number-columns-repeated", 1))
                if element.get(_VALUE_TYPE):
                    extent.add(row + rows, column)
    return extents
