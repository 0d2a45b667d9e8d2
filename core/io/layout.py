"""Where the table is on its page: titles, header, units, totals and blank rows."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Indices, Mask
from raolab.core.errors import InputError
from raolab.core.io.cells import MISSING, Cells, Grid, as_text, blank, is_text, matches, pick
from raolab.core.io.dates import look_like_dates
from raolab.core.io.numbers import look_like_numbers
from raolab.core.io.totals import names_a_statistic, subtotals

#: How many lines are searched for the header.
TOP_LINES = 200

_UNIT = re.compile(r"[(\[].*[)\]]|[^\d]{1,6}[23]?|")


def find_header(rows: Sequence[Sequence[str]], given: int | None) -> tuple[list[str], int]:
    """The column names, and how many lines precede the data, from a file's first rows."""
    width = max(map(len, rows), default=0)
    cells = np.array([[*map(str.strip, row), *[""] * (width - len(row))] for row in rows], object)
    if not cells.any():
        raise InputError("The file is empty.")
    if given is None:
        given = _header_line(cells)
    elif given > len(rows):
        raise InputError(f"There is no line {given} to take the column names from.")
    if not given:
        return [""] * width, 0
    names = list(cells[given - 1])
    if given > 1 and len(set(filter(None, names))) < sum(map(bool, names)):
        names = _under_headings(names, list(cells[given - 2]))
    return names, given


def _typed(text: Cells) -> Mask:
    return look_like_numbers(text) | look_like_dates(text)


def _header_line(cells: np.ndarray) -> int:
    lines = np.flatnonzero((cells != "").any(axis=1))
    cells = cells[lines][:, (cells != "").any(axis=0)][:, :50]
    text = pa.array(cells.ravel(), pa.string())
    typed, filled = _typed(text).reshape(cells.shape), cells != ""
    words = ~typed & ~matches(text, MISSING).reshape(cells.shape)
    body = slice(len(cells) // 2, None)
    measured = typed[body].sum(axis=0) > words[body].sum(axis=0)
    width = np.median(filled[body].sum(axis=1))
    data = typed[:, measured].sum(axis=1) > words[:, measured].sum(axis=1)
    data &= filled.sum(axis=1) > width / 2
    # An export's details can look like a row of data, but not like three in a row.
    steady = data & np.r_[data[1:], True] & np.r_[data[2:], True, True][: len(data)]
    start = int(steady.argmax()) if steady.any() else len(cells)
    scores = [len(set(cells[row][filled[row] & ~typed[row]])) for row in range(start)]
    wide = [row for row in range(start) if filled[row].sum() > width / 2 and not data[row]]
    if wide:
        # Of equals, the first after the last blank line, unless data already stand above it.
        block = lines - np.arange(len(lines))
        block = np.array([-1 if data[:r][block[:r] == b].any() else b for r, b in enumerate(block)])
        return int(lines[max(wide, key=lambda row: (scores[row], block[row], -row))]) + 1
    first = int((filled.sum(axis=1) > width / 2).argmax())
    return int(lines[first]) + (0 if _is_data(cells[first:], measured) else 1)


def _is_data(cells: np.ndarray, measured: Mask) -> bool:
    """Whether a first row with numbers is data, and not names such as years or 1, 2, 3."""
    numbers = list(cells[0, measured])
    if len(numbers) > 1 and all(name.isdecimal() for name in numbers):
        steps = np.diff([int(name) for name in numbers])
        if steps[0] > 0 and (steps == steps[0]).all():
            return False
    others = [column for column in cells[:, ~measured].T if column.any()]
    return bool(numbers) and all(column[0] in column[1:] for column in others)


def _under_headings(names: list[str], headings: list[str]) -> list[str]:
    """Tell repeated names apart by the headings that span them."""
    counts, heading, joined = Counter(names), "", []
    for name, above in zip(names, headings, strict=True):
        heading = above or heading
        joined.append(f"{heading} {name}".strip() if name and counts[name] > 1 else name)
    return joined


def unique_names(names: Sequence[str]) -> list[str]:
    unique: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        stem = unicodedata.normalize("NFC", " ".join(name.split())) or f"column {place}"
        name, copy = stem, 1
        while name in unique:
            copy += 1
            name = f"{stem} ({copy})"
        unique[name] = None
    return list(unique)


def rows_without_data(grid: Grid) -> tuple[Mask, dict[str, Indices]]:
    """The blank rows, and by reason the rows to report: blank ones at the end are not."""
    empty = np.ones(len(grid.columns[0]), dtype=bool)
    header = ~empty if not any(grid.names) else empty.copy()
    for name, cells in zip(grid.names, grid.columns, strict=True):
        if empty.any():
            empty &= blank(cells)
        if header.any():
            header &= np.asarray(pc.equal(cells, name)) if is_text(cells) else False
    used = ~(empty | header)
    reach = 20 + len(used) - np.count_nonzero(used)
    last = len(used) - 1 - np.flatnonzero(used[::-1][:reach])[:20]
    ends = np.union1d(np.flatnonzero(used[:reach])[:20], last)
    page = np.array([as_text(pick(cells, ends)).to_pylist() for cells in grid.columns], object).T
    footer = ends[len(ends) - _footer_length(page) :]
    return empty, {
        "it is blank": np.flatnonzero(empty[: ends.max(initial=0)]),
        "it repeats the header": np.flatnonzero(header & ~empty),
        "it holds units": ends[: int(_has_units(page))],
        "it is a subtotal": np.setdiff1d(subtotals(grid), footer),
        "it is a total or a note below the table": footer,
    }


def _has_units(page: np.ndarray) -> bool:
    if len(page) < 3 or not all(_UNIT.fullmatch(cell) for cell in page[0]):
        return False
    first = pa.array(page[0], pa.string())
    worded = ~matches(first, MISSING) & ~_typed(first)
    measured = _typed(pa.array(page[1], pa.string()))
    named = any(column[0] and column[0] in column[1:] for column in page.T)
    return bool((worded & measured).any() and not named)


def _footer_length(page: np.ndarray) -> int:
    for count, row in enumerate(page[:0:-1]):
        place = int((row != "").argmax())
        at, names = len(page) - 1 - count, list(page[:, place])
        once = names.count(row[place]) == 1
        total = names_a_statistic(row[place], names[:at], names[at + 1 :])
        note = len(row) > 1 and not row[1:].any() and not _typed(pa.array([row[0]]))[0]
        if not (once and (total or (note and re.search(r"\w\W+\w+\W+\w|```|:", row[0])))):
            return count
    return max(len(page) - 1, 0)
