"""CSV and its kin."""

import csv
import re
from itertools import islice
from pathlib import Path
from typing import Any

import chardet
import clevercsv
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from raolab.core.io.cells import Cells, Grid, matches, replace
from raolab.core.io.layout import TOP_LINES, find_header
from raolab.core.io.options import MOST_COLUMNS, ReadOptions, check_limit

_BLOCK = 1 << 22


def read_delimited(path: Path, options: ReadOptions) -> Grid:
    encoding = options.encoding or _encoding(path)
    try:
        return _read(path, encoding, options.header_row)
    except LookupError as error:
        raise ValueError(f"There is no text encoding called {encoding!r}.") from error
    except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
        raise ValueError(
            f"The file cannot be read as a table of {encoding} text: {error}"
        ) from error


def _encoding(path: Path) -> str:
    # The detector learns nothing from ASCII, and a table's one accent may be on its last line.
    with path.open("rb") as file:
        sample = file.read(256) + file.readline(_BLOCK)
        while len(sample) < 50_000 and (block := file.read(_BLOCK) + file.readline(_BLOCK)):
            if not block.isascii():
                lines = (line for line in block.splitlines(True) if not line.isascii())
                sample += b"".join(islice(lines, 1000))
    found = chardet.detect(sample, prefer_superset=True)["encoding"]
    if found is None:
        raise ValueError("The file is not a table: save it as CSV, Excel or Parquet.")
    return found


def _read(path: Path, encoding: str, header_row: int | None) -> Grid:
    with path.open(encoding=encoding) as file:
        top = [line.lstrip("\ufeff") for line in islice(file, TOP_LINES + (header_row or 0))]
    separator = _separator(top)
    rows = list(csv.reader(top, delimiter=separator, skipinitialspace=True))
    check_limit(max(map(len, rows), default=0), MOST_COLUMNS, "columns")
    names, above = find_header(rows, header_row)
    # Whatever width most rows have is the one to read quickly.
    widths = [len(row) for row in rows[above:] if row] or [len(names)]
    usual = max(set(widths), key=widths.count)
    named = max((place + 1 for place, name in enumerate(names) if name), default=0)
    names = names[: max(usual, named)]
    columns = _columns(path, encoding, separator, above, usual, len(names))
    if any(f'{separator} "' in line for line in top):
        columns = [replace(cells, r'^"(.*)"$', r"\1") for cells in columns]
    if usual == len(rows[above - 1]) + 1 and above and any(row[-1] for row in rows[above:] if row):
        names = ["", *names[:-1]]  # R writes no name over its row names.
    _check_quotes(columns, separator, above)
    return Grid(names, columns, above + 1, decimal_point=separator == ",")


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
    path: Path, encoding: str, separator: str, above: int, usual: int, width: int
) -> list[Cells]:
    """All rows below the first `above`, blank ones too, as `width` columns of trimmed text."""
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    fields = [str(place) for place in range(usual)]
    with pa.OSFile(str(path)) as file:
        reader = pyarrow.csv.open_csv(
            file,
            pyarrow.csv.ReadOptions(
                column_names=fields, encoding=encoding, use_threads=False, block_size=_BLOCK
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(fields, pa.string())),
        )
        batches = [[_trim(cells) for cells in batch.columns] for batch in reader]
    columns = [pa.chunked_array([b[place] for b in batches], pa.string()) for place in range(usual)]
    columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (width - usual)
    columns = [cells[above - sum(row < above for row in odd) :] for cells in columns]
    odd = {row - above: text for row, text in odd.items() if row >= above}
    return _with_odd_rows(columns, odd, separator, above) if odd else columns


def _trim(text: Cells) -> Cells:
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
            raise ValueError(
                f"Line {above + row + 1} has {len(cells)} cells, but the table has "
                f"{len(columns)} columns: {text[:80]!r}. Put quotes round a cell that holds "
                f"{separator!r}."
            )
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


def _open_quote(line: int) -> ValueError:
    return ValueError(f'A quotation mark (") opens on line {line} and is not closed there.')
