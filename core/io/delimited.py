"""CSV and its kin."""

import csv
import re
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from raolab.core.errors import InputError
from raolab.core.io.cells import Cells, Grid, matches, replace
from raolab.core.io.encodings import detect_encoding
from raolab.core.io.layout import TOP_LINES, find_header
from raolab.core.io.options import MOST_COLUMNS, ReadOptions, check_limit

_BLOCK = 1 << 20
_OTHER_FORMATS = rb'\s*(\[\s*)?\{\s*"|\s*<[?!h]|%PDF|\x89PNG|\xff\xd8|\x1f\x8b'


def read_delimited(path: Path, options: ReadOptions, code_page: str | None) -> Grid:
    with path.open("rb") as file:
        foreign = re.match(_OTHER_FORMATS, file.read(4096))
    if foreign or not (encoding := options.encoding or detect_encoding(path, code_page)):
        raise InputError("The file is not a table: save it as CSV, Excel or Parquet.")
    try:
        return _read(path, encoding, options.header_row)
    except LookupError as error:
        raise InputError(f"There is no text encoding called {encoding!r}.") from error
    except (UnicodeError, pa.ArrowInvalid, csv.Error, clevercsv.Error) as error:
        raise InputError(
            f"The file cannot be read as a table of {encoding} text: {error}"
        ) from error


def _read(path: Path, encoding: str, header_row: int | None) -> Grid:
    with path.open(encoding=encoding) as file:
        top = [
            line.strip("\ufeff").replace("\0", "")
            for line in islice(file, TOP_LINES + (header_row or 0))
        ]
    separator = _separator(top)
    rows = list(csv.reader(top, delimiter=separator, skipinitialspace=True))
    check_limit(max(map(len, rows), default=0), MOST_COLUMNS, "columns")
    names, above = find_header(rows, header_row)
    # Whatever width most rows have is the one to read quickly.
    widths = [len(row) for row in rows[above:] if row] or [len(names)]
    usual = max(set(widths), key=widths.count)
    named = max((place + 1 for place, name in enumerate(names) if name), default=0)
    names = names[: max(usual, named)]
    heads = len(rows[above - 1]) if above else usual
    if longer := [line for line in range(above, len(rows)) if any(rows[line][heads:])]:
        if separator == "," or usual != heads + 1:
            raise _too_many(longer[0] + 1, rows[longer[0]], heads, separator)
        names = ["", *names[:-1]]  # R writes no name over its row names.
    quoted = _has_quotes(path)
    columns = _columns(path, encoding, separator, above, usual, len(names), quoted)
    if any(f'{separator} "' in line for line in top):
        columns = [replace(cells, r'^"(.*)"$', r"\1") for cells in columns]
    if quoted:
        _check_quotes(columns, separator, above)
    return Grid(names, columns, above + 1, decimal_point=separator == ",", encoding=encoding)


def _has_quotes(path: Path) -> bool:
    """Below the first line. Without them no cell spans lines, and reading is much quicker."""
    with path.open("rb") as file:
        first = file.readline(1 << 16)
        blocks = iter(lambda: file.read(1 << 18), b"")
        simple = first.count(b'"') % 2 == 0 and b"\r" not in first[:-2]
        return not simple or any(b'"' in block for block in blocks)


def _separator(top: list[str]) -> str:
    lines = [line for line in top if line.strip()]
    if lines and (told := re.match(r'"?sep=(.)', lines[0])):
        return told[1]
    if all(re.fullmatch(r"\s*-?[\d.]+(,\d+)?\s*", line) for line in lines[1:]) and not (
        lines and "," in lines[0]
    ):
        return ";"  # One column, whose commas are decimal.
    sample = "".join(lines[: max(2, min(60, 50_000 // max(map(len, lines))))])
    dialect = clevercsv.Detector().detect(sample, delimiters=[",", ";", "\t", "|"])
    return (dialect and dialect.delimiter) or ","


def _columns(
    path: Path, encoding: str, separator: str, above: int, usual: int, width: int, quoted: bool
) -> list[Cells]:
    """All rows below the first `above`, blank ones too, as `width` columns of trimmed text."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    fields = [str(place) for place in range(usual)]

    def parse(handler: Callable[[Any], str] | None) -> Any:
        with pa.OSFile(str(path)) as file:
            return pyarrow.csv.read_csv(
                file,
                pyarrow.csv.ReadOptions(
                    column_names=fields,
                    encoding=encoding,
                    use_threads=handler is None and encoding == "utf-8",
                    block_size=_BLOCK,
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=separator,
                    newlines_in_values=quoted,
                    ignore_empty_lines=False,
                    invalid_row_handler=handler,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.string())),
            )

    try:
        table = parse(None)
    except pa.ArrowInvalid:
        table = parse(set_aside)  # Only on one thread does Arrow know a row's number.
    columns = [pa.chunked_array(map(_trim, cells.chunks), pa.string()) for cells in table.columns]
    columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (width - usual)
    columns = [cells[above - sum(row < above for row in odd) :] for cells in columns]
    odd = {row - above: text for row, text in odd.items() if row >= above}
    return _with_odd_rows(columns, odd, separator, above) if odd else columns


def _trim(text: Cells) -> Cells:
    # Most columns hold no space at all. Signed, the bytes beyond ASCII also come before it.
    if np.frombuffer(text.buffers()[2] or b"", np.int8).min(initial=127) > ord(" "):
        return text
    return pc.utf8_trim(text, " \t\r\n\0\x1a\xa0\u200b\u202f\u3000\ufeff")


def _with_odd_rows(
    columns: list[Cells], odd: dict[int, str], separator: str, above: int
) -> list[Cells]:
    """Put back the rows that are short of cells, or have blank ones to spare."""
    rows = []
    for row, text in odd.items():
        try:
            (cells,) = csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise _open_quote(above + row + 1) from error
        if any(map(str.strip, cells[len(columns) :])):
            raise _too_many(above + row + 1, cells, len(columns), separator)
        rows.append(cells + [""] * (len(columns) - len(cells)))
    is_odd = np.zeros(len(columns[0]) + len(odd), dtype=bool)
    is_odd[list(odd)] = True
    order = np.argsort(np.argsort(is_odd, kind="stable"), kind="stable")
    joined = (
        pa.chunked_array([*cells.chunks, _trim(pa.array([row[place] for row in rows]))])
        for place, cells in enumerate(columns)
    )
    return [cells.take(order) for cells in joined]


def _check_quotes(columns: list[Cells], separator: str, above: int) -> None:
    """A quote that is left open swallows the rows after it into one cell."""
    whole_row = r"[\r\n]" + rf"[^\r\n]*\x{ord(separator):02x}" * (len(columns) - 1)
    for cells in columns:
        if (pc.max(pc.binary_length(cells)).as_py() or 0) > 32:
            swallowed = matches(cells, whole_row)
            if swallowed.any():
                raise _open_quote(above + int(swallowed.argmax()) + 1)


def _too_many(line: int, cells: list[str], width: int, separator: str) -> InputError:
    return InputError(
        f"Line {line} has {len(cells)} cells, but the table has {width} columns: "
        f"{separator.join(cells)[:80]!r}. Put quotes round a cell that holds {separator!r}."
    )


def _open_quote(line: int) -> InputError:
    return InputError(f'A quotation mark (") opens on line {line} and is not closed there.')
