"""Formats whose cells have types of their own: workbooks and Parquet."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from raolab.core.errors import InputError
from raolab.core.io.cells import Cells, Grid
from raolab.core.io.layout import TOP_LINES, find_header
from raolab.core.io.open_document import is_open_document, merged_downwards
from raolab.core.io.options import (
    MOST_BYTES,
    MOST_CELLS,
    MOST_COLUMNS,
    MOST_WORKBOOK_BYTES,
    ReadOptions,
    check_limit,
)


def file_format(path: Path, name: str) -> str:
    """By content, since many an exported "xls" is text."""
    try:
        check_limit(path.stat().st_size, MOST_BYTES, f"bytes in {name}", "Summarise it first.")
        with path.open("rb") as file:
            magic = file.read(4)
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    if not magic:
        raise InputError(f"{name} is empty.")
    if magic == b"PAR1" and not name.lower().endswith((".csv", ".tsv", ".txt")):
        return "parquet"
    return "workbook" if magic in (b"PK\3\4", b"\xd0\xcf\x11\xe0") else "text"


@contextmanager
def _workbook(path: Path) -> Iterator[CalamineWorkbook]:
    check_limit(path.stat().st_size, MOST_WORKBOOK_BYTES, "bytes in the workbook", "Use CSV.")
    try:
        with path.open("rb") as file:
            yield CalamineWorkbook.from_filelike(file)
    except CalamineError as error:
        raise InputError(
            "The file cannot be read as a workbook; it may be damaged or have a password."
        ) from error


def _worksheets(book: CalamineWorkbook) -> tuple[str, ...]:
    """Hidden sheets come last, so that none is opened by default."""
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    return tuple(sheet.name for sheet in sheets)


def read_workbook(
    path: Path, options: ReadOptions, preferred: str | None
) -> tuple[Grid, tuple[str, ...], str]:
    """A sheet's cells, all sheets' names, and its name.

    It is the chosen sheet, or else the `preferred` one if there is such, or the first with a table.
    """
    with _workbook(path) as book:
        open_document = is_open_document(path)
        load = partial(book.get_sheet_by_name, load_merged_cells=not open_document)
        names = _worksheets(book)
        if not names or options.sheet not in (None, *names):
            raise InputError(f"There is no sheet {options.sheet!r}, only: {', '.join(names)}.")
        chosen = options.sheet or (preferred if preferred in names else None)
        sheets = map(load, [chosen] if chosen else names)
        sheet = next((each for each in sheets if each.height > 2 and each.width > 1), None)
        sheet = sheet or load(chosen or names[0])
        check_limit(sheet.width, MOST_COLUMNS, "columns")
        rows = sheet.to_python(skip_empty_area=False)
        merged = (
            merged_downwards(path, sheet.name)
            if open_document
            else ((left, top, low) for (top, left), (low, _) in sheet.merged_cell_ranges or ())
        )
        # A cell that is merged downwards holds for each of its rows.
        for left, top, bottom in merged:
            for row in rows[top + 1 : bottom + 1]:
                if left >= len(row) or row[left] != "":
                    break  # in .ods, pandas writes spans that run on over the next group
                row[left] = rows[top][left]
    first_rows = rows[: TOP_LINES + (options.header_row or 0)]
    header, above = find_header([list(map(_text, row)) for row in first_rows], options.header_row)
    columns = [_sheet_column([row[place] for row in rows[above:]]) for place in range(len(header))]
    return Grid(header, columns, above + 1, decimal_point=True), names, sheet.name


def _text(cell: object) -> str:
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell).strip()


def _sheet_column(cells: Sequence[object]) -> Cells:
    if all(type(cell) in (int, float) or cell == "" for cell in cells):
        return pa.array([None if cell == "" else cell for cell in cells], pa.float64())
    # Among text, a true number must not look as if its point might separate thousands.
    texts = (
        re.sub(r"(\.\d{3})$", r"\g<1>0", _text(cell)) if isinstance(cell, float) else _text(cell)
        for cell in cells
    )
    return pa.array(texts, pa.string())


def read_parquet(path: Path) -> Grid:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            width = len(file.schema_arrow)
            check_limit(width, MOST_COLUMNS, "columns")
            check_limit(width * file.metadata.num_rows, MOST_CELLS, "cells")
            table = file.read()
        table.validate(full=True)
        kept = [place for place, field in enumerate(table.schema) if not field.type.num_fields]
        names = [table.column_names[place] for place in kept]
        columns = [_parquet_column(table[place]) for place in kept]
    except (pa.ArrowException, OSError, UnicodeError, KeyError) as error:
        raise InputError("The file cannot be read as Parquet; it may be damaged.") from error
    return Grid(names, columns, 1, decimal_point=True)


def _parquet_column(cells: Cells) -> Cells:
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_floating(cells.type) or pa.types.is_decimal(cells.type):
        return cells.cast(pa.float64())
    if pa.types.is_timestamp(cells.type):
        cells[:0].to_pandas()  # refuses an unknown time zone now
        return cells
    if pa.types.is_integer(cells.type):
        return cells
    return pc.utf8_trim_whitespace(cells.cast(pa.string())).fill_null("")
