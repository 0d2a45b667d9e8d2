"""CSV and its kin: text in which a separator, or a run of spaces, parts the cells."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Callable
from io import BytesIO, TextIOWrapper
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from bytesense import from_bytes

from raolab.core.errors import InputError
from raolab.core.io.cells import MISSING, CellGrid, Cells, matches, replace
from raolab.core.io.dates import look_like_dates
from raolab.core.io.kinds import typed
from raolab.core.io.layout import TOP_LINES, find_header
from raolab.core.io.numbers import look_like_numbers
from raolab.core.io.options import (
    CODE_PAGES,
    MAX_COLUMNS,
    AmbiguousError,
    ReadOptions,
    check_limit,
)

# Hebrew, Arabic and Big5 are read only if the user chooses them: given the chance, the detector
# takes many a Western name for one of those. The `encodings` benchmark counts the misreads.
DETECTED_ENCODINGS = [
    *("ascii", "utf_8", "utf_8_sig", "utf_16", "utf_16_le", "utf_16_be", "utf_32"),
    *(name for name in CODE_PAGES if name not in ("cp1255", "cp1256", "big5hkscs")),
]
_OTHER_FORMATS = rb'\s*(\[\s*)?\{\s*"|\s*<[?!h]|%PDF|\x89PNG|\xff\xd8'
_SEPARATORS = (",", ";", "\t", "|")
_HOLDS_A_NUMBER = re.compile(r'(?!#)(.*[,;\t| ])?"?[-+]?[\d.]+"?\s*([,;\t|]|$)')
# What parts the cells of aligned columns, and the separator that takes its place.
_GAPS = ((r"[ \t]+", " "), (r"[ \t]{2,}|\t", "\t"))


def read_delimited(content: bytes, options: ReadOptions, code_page: str | None) -> CellGrid:
    """A file that is not Unicode is taken to share the `code_page` of an earlier one."""
    encoding = options.encoding or from_bytes(content, cp_isolation=DETECTED_ENCODINGS).encoding
    if encoding is None or re.match(_OTHER_FORMATS, content[:4096]):
        raise InputError("The file is not a table: save it as CSV, Excel or Parquet.")
    if not options.encoding and encoding in CODE_PAGES and code_page in CODE_PAGES:
        encoding = code_page
    try:
        encoding = codecs.lookup(encoding).name.replace("ascii", "utf-8")
        if encoding != "utf-8" or options.encoding:  # The detector has checked its own answer.
            content = content.decode(encoding).encode()
    except LookupError as error:
        raise InputError(f"There is no text encoding called {encoding!r}.") from error
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(
            f"Line {line:,} is not {encoding} text. Choose another encoding."
        ) from error
    try:
        return _read(content, encoding, options)
    except (pa.ArrowInvalid, csv.Error) as error:
        raise InputError(f"The file cannot be read as a table: {str(error)[:200]!r}") from error


def _top_lines(content: bytes, options: ReadOptions) -> list[str]:
    lines = islice(TextIOWrapper(BytesIO(content), "utf-8"), TOP_LINES + (options.header_row or 0))
    return [line.strip("\ufeff").replace("\0", "") for line in lines]


def _read(content: bytes, encoding: str, options: ReadOptions) -> CellGrid:
    top = _top_lines(content, options)
    separator, gap = _dialect(top)
    if gap:
        content = re.sub(rb"(?m)^[ \t]*#[ \t]*|^[ \t]+|[ \t]+(?=\r?$)", b"", content)
        content = re.sub(gap.encode(), separator.encode(), content)
        top = _top_lines(content, options)
    rows = list(csv.reader(top, delimiter=separator, skipinitialspace=True))
    check_limit(max(map(len, rows), default=0), MAX_COLUMNS, "columns")
    names, above = find_header(rows, options.header_row)
    body = [row for row in rows[above : above + 50] if any(row)]
    # Whatever width most rows have is the one to read quickly.
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(names)
    named = max((place + 1 for place, name in enumerate(names) if name), default=0)
    names = names[: max(usual, named)]
    if gap and named > usual:
        raise InputError(
            f"Line {above} has {named} names for {usual} columns, and spaces do not say which "
            "belong together. Put quotes round a name that holds a space."
        )
    heads = len(rows[above - 1]) if above else usual
    if usual > heads and 2 * sum(any(row[heads:]) for row in body) > len(body):
        if usual > heads + 1:
            raise InputError(_too_many(above + 1, body[0], heads, separator))
        if _has_row_names(body, "".join(top[above : above + 1]), above, separator, options):
            names = ["", *names[:-1]]
    quoted = b'"' in content
    columns, odd = _columns(content, separator, above, usual, len(names), quoted)
    faults: dict[int, str] = {}
    if odd:
        columns, faults = _with_odd_rows(columns, odd, separator, above, aligned=bool(gap))
    if quoted:
        _check_quotes(columns, separator, above)
    if any(f'{separator} "' in line for line in top):
        columns = [replace(cells, r'^"(.*)"$', r"\1") for cells in columns]
    return CellGrid(
        names,
        columns,
        above + 1,
        decimal_point=separator in ", ",
        encoding=encoding,
        titles=frozenset(cell.strip() for row in rows[:above] for cell in row),
        faults=faults,
    )


def _dialect(top: list[str]) -> tuple[str, str | None]:
    """The separator and, if the columns are aligned by spaces, the pattern of their gaps."""
    lines = [line for line in top if line.strip()]
    if lines and (told := re.match(r'"?sep=(.)', lines[0])):
        return told[1], None
    below = pa.array([line.strip() for line in lines[1:]], pa.string())
    if matches(below, rf"^-?[\d.]+(,\d+)?$|{MISSING}").all() and "," not in "".join(lines[:1]):
        return ";", None  # One column, whose commas are decimal.
    # Prose above the table would mislead, so the sample starts one line above the first numbers.
    data = [bool(_HOLDS_A_NUMBER.match(line[:500])) for line in lines]
    first = next((at for at in range(len(lines)) if all(data[at : at + 3])), 0)
    lines = lines[max(first - 1, 0) :][: max(3, min(60, 50_000 // max(map(len, lines))))]
    found = _separator(lines)
    # A comma between digits is decimal if the header has none.
    if not found or (found == "," and "," not in lines[0]):
        return _aligned(lines) or (found or ",", None)
    return found, None


def _separator(lines: list[str]) -> str | None:
    """CleverCSV chooses, if there is a choice. `csv.Sniffer` errs ten times as often."""
    sample = "".join(lines)
    present = [separator for separator in _SEPARATORS if separator in sample]
    if len(present) == 1:
        widths = set(map(len, csv.reader(lines, delimiter=present[0])))
        if len(widths) == 1 and widths != {1}:
            return present[0]
    import clevercsv  # Importing it would add a fifth to the time of a short command.

    try:
        dialect = clevercsv.Detector().detect(sample, delimiters=list(_SEPARATORS))
    except clevercsv.Error as error:
        raise csv.Error(error) from error
    return dialect.delimiter if dialect else None


def _aligned(lines: list[str]) -> tuple[str, str] | None:
    """The separator and gap that cut most rows into equally many cells, and the header too."""
    lines = [line.strip().lstrip("# ") for line in lines[:20]]
    whole = pa.array(lines[1:], pa.string())
    if len(lines) < 2 or typed(whole).all() or matches(whole, r"\D,|,\D|;").mean() > 0.5:
        return None
    fits = {}
    for gap, separator in _GAPS:
        rows = list(
            csv.reader((re.sub(gap, separator, line) for line in lines), delimiter=separator)
        )
        if len(rows) < 2:  # An open quote has swallowed the rows.
            continue
        width, count = Counter(map(len, rows[1:])).most_common(1)[0]
        # A column of amounts with their unit, such as "3 kg", is one column.
        has_unit = width == 2 and len(rows[0]) != 2 and len({row[-1] for row in rows[1:]}) == 1
        if width > 1 and 2 * count > len(rows) - 1 and not has_unit:
            fits[separator, gap] = abs(len(rows[0]) - width), -count
    return min(fits, key=fits.__getitem__, default=None)


def _has_row_names(
    body: list[list[str]], first_line: str, above: int, separator: str, options: ReadOptions
) -> bool:
    """For rows with one cell more than the header: R writes no name over its row names."""
    if options.row_names is not None:
        return options.row_names
    firsts = pa.array([row[0] for row in body], pa.string())
    others = pa.array([cell.strip() for row in body for cell in row[1:]], pa.string())
    numeric = (look_like_numbers(others) | matches(others, MISSING)).all()
    # Among whole numbers alone, one of the commas may be decimal.
    cut_in_two = separator == "," and not matches(others, r"\.").any()
    # Loggers quote their time stamps too, and may add a cell at the end of each row.
    plainly = first_line.startswith('"') and not look_like_dates(firsts).any()
    plainly |= bool(numeric) and not cut_in_two and not typed(firsts).any()
    plainly |= separator == " " and firsts.to_pylist() == [str(row) for row in range(len(body))]
    if plainly and len(firsts.unique()) == len(firsts):
        return True
    raise AmbiguousError(
        f"{_too_many(above + 1, body[0], len(body[0]) - 1, separator)} Or say which column has "
        "no name.",
        "row_names",
        {"The first column has no name": True, "The last column has no name": False},
    )


def _columns(
    content: bytes, separator: str, above: int, usual: int, width: int, quoted: bool
) -> tuple[list[Cells], dict[int, str]]:
    """The rows below the first `above`, blank ones too, as `width` columns of trimmed text.

    Rows that lack the `usual` number of cells are given apart, by their place among all rows.
    """
    odd: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    fields = [str(place) for place in range(usual)]

    def parse(handler: Callable[[Any], str] | None) -> Any:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=fields, use_threads=handler is None),
            pyarrow.csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=quoted,
                ignore_empty_lines=False,
                invalid_row_handler=handler,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(fields, pa.string()), check_utf8=False
            ),
        )

    try:
        table = parse(None)
    except pa.ArrowInvalid:
        table = parse(set_aside)  # Only on one thread does Arrow know a row's number.
    columns = [pa.chunked_array(map(_trim, cells.chunks), pa.string()) for cells in table.columns]
    columns += [pa.chunked_array([pa.repeat("", len(columns[0]))])] * (width - usual)
    columns = [cells[above - sum(row < above for row in odd) :] for cells in columns]
    return columns, {row - above: text for row, text in odd.items() if row >= above}


def _trim(text: Cells) -> Cells:
    # Most columns hold no space at all. Signed, the bytes beyond ASCII also come before it.
    if np.frombuffer(text.buffers()[2] or b"", np.int8).min(initial=127) > ord(" "):
        return text
    return pc.utf8_trim(text, " \t\r\n\0\x1a\xa0\u200b\u202f\u3000\ufeff")


def _with_odd_rows(
    columns: list[Cells], odd: dict[int, str], separator: str, above: int, aligned: bool
) -> tuple[list[Cells], dict[int, str]]:
    """Put back the rows of another width, and say by row what is wrong with some of them."""
    rows, faults, width = [], {}, len(columns)
    for row, text in odd.items():
        line = above + row + 1
        try:
            (cells,) = csv.reader([text], delimiter=separator, skipinitialspace=True, strict=True)
        except csv.Error as error:
            raise _open_quote(line) from error
        if aligned and not any(map(_HOLDS_A_NUMBER.fullmatch, cells)):
            cells = [text]  # A title or a note.
        elif any(map(str.strip, cells[width:])):
            faults[row] = _too_many(line, cells, width, separator)
        elif aligned:
            faults[row] = (
                f"Line {line} has {len(cells)} of {width} cells, and spaces do not say which is "
                "missing. Write NA in its place."
            )
        rows.append(cells + [""] * (width - len(cells)))
    is_odd = np.zeros(len(columns[0]) + len(odd), dtype=bool)
    is_odd[list(odd)] = True
    order = np.argsort(np.argsort(is_odd, kind="stable"), kind="stable")
    joined = (
        pa.chunked_array([*cells.chunks, _trim(pa.array([row[place] for row in rows]))])
        for place, cells in enumerate(columns)
    )
    return [cells.take(order) for cells in joined], faults


def _check_quotes(columns: list[Cells], separator: str, above: int) -> None:
    """A quote that is left open swallows the rows after it into one cell.

    A note of several lines may hold as many separators, but no numbers where the rows have theirs.
    """
    whole_row = r"[\r\n]" + rf"[^\r\n]*\x{ord(separator):02x}" * (len(columns) - 1)
    for cells in columns:
        if (pc.max(pc.binary_length(cells)).as_py() or 0) <= 32:
            continue
        for row in np.flatnonzero(matches(cells, whole_row))[:100].tolist():
            model = typed(pa.array([each[row - 1].as_py() for each in columns], pa.string()))
            for line in cells[row].as_py().splitlines()[1:20]:
                parts = pa.array([part.strip() for part in line.split(separator)], pa.string())
                if len(parts) == len(columns) and model.any() and typed(parts)[model].all():
                    raise _open_quote(above + row + 1)


def _too_many(line: int, cells: list[str], width: int, separator: str) -> str:
    return (
        f"Line {line} has {len(cells)} cells, but the table has {width} columns: "
        f"{separator.join(cells)[:80]!r}. Put quotes round a cell that holds {separator!r}."
    )


def _open_quote(line: int) -> InputError:
    return InputError(f'A quotation mark (") opens on line {line} and is not closed there.')
