"""Finding the column names among a file's first rows."""

import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from raolab.core.arrays import Mask
from raolab.core.errors import InputError
from raolab.core.io.cells import MISSING, Cells, matches
from raolab.core.io.dates import look_like_dates
from raolab.core.io.numbers import PAST_LIMIT, look_like_numbers

#: How many lines are searched for the header.
TOP_LINES = 1000
# The header is judged by this many rows with a number.
_BODY_ROWS = 200


def find_header(rows: Sequence[Sequence[str]], given: int | None) -> tuple[list[str], int]:
    """The column names, and how many lines precede the data, from a file's first rows."""
    numbered = [any(cell.lstrip(" -+.")[:1].isdigit() for cell in row[:50]) for row in rows]
    rows = rows[: int(np.searchsorted(np.cumsum(numbered), _BODY_ROWS)) + (given or 1)]
    width = max(map(len, rows), default=0)
    cells = np.array([[*map(str.strip, row), *[""] * (width - len(row))] for row in rows], object)
    if not cells.any():
        raise InputError("The file is empty.")
    if given is None:
        given = _header_line(cells)
    elif given > len(rows):
        raise InputError(f"There is no line {given} to take the column names from.")
    return _names(cells, given - 1) if given else ([""] * width, 0)


def typed(text: Cells) -> Mask:
    """Which cells hold a number or a date."""
    found = look_like_numbers(text) | matches(text, PAST_LIMIT)
    if not found.all():
        found[~found] = look_like_dates(text.filter(~found))
    return found


def typed_cells(page: np.ndarray) -> Mask:
    """As `typed`, for rows and columns of strings."""
    return typed(pa.array(page.ravel(), pa.string())).reshape(page.shape)


def _header_line(cells: np.ndarray) -> int:
    lines = np.flatnonzero((cells != "").any(axis=1))
    cells = cells[lines][:, (cells != "").any(axis=0)][:, :50]
    values, filled = typed_cells(cells), cells != ""
    words = ~values & ~matches(pa.array(cells.ravel(), pa.string()), MISSING).reshape(cells.shape)
    # The later half of the rows with a number or a date shows what the data look like.
    body = np.flatnonzero(values.any(axis=1)) if values.any() else np.arange(len(cells))
    body = body[len(body) // 2 :]
    measured = values[body].sum(axis=0) > words[body].sum(axis=0)
    width = np.median(filled[body].sum(axis=1))
    data = values[:, measured].sum(axis=1) > words[:, measured].sum(axis=1)
    data &= filled.sum(axis=1) > width / 2
    # An export's details can look like a row of data, but not like three in a row.
    steady = data & np.r_[data[1:], True] & np.r_[data[2:], True, True][: len(data)]
    start = int(steady.argmax()) if steady.any() else len(cells)
    scores = [len(set(cells[row][filled[row] & ~values[row]])) for row in range(start)]
    wide = [row for row in range(start) if filled[row].sum() > width / 2 and not data[row]]
    # Prose that is cut at its commas or spaces runs on past the last column.
    reach = filled.shape[1] - filled[start:, ::-1].any(axis=0).argmax()
    wide = [row for row in wide if row == wide[-1] or not filled[row, reach:].any()]
    # A line of comments is the header only if no other line follows it, as NumPy writes it.
    wide = [row for row in wide if not cells[row, 0].startswith("#")] or wide[-1:]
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


def _names(cells: np.ndarray, line: int) -> tuple[list[str], int]:
    """The names on a line, told apart by the lines round it, and where the data start."""
    worded = ~np.asarray(typed_cells(cells[line + 1 : line + 4]).any(axis=1))
    below = line + 1 + int(np.argmin([*worded, False]))
    last = cells[below - 1]
    # pandas writes a line for each level of the columns, and then one with the index's names.
    depth = int(np.argmin([*(last != ""), False]))
    if below - 1 > line and 0 < depth < len(last) and not last[depth:].any():
        top = min(line, below - 3)
        # Prose that is cut at its spaces runs on past the last column.
        fits = top >= 0 and not cells[top, ~(cells[line:] != "").any(axis=0)].any()
        if fits and cells[top : below - 1, depth].all() and last[0] not in cells[below:, 0]:
            levels = [_spanning(row[depth:]) for row in cells[top : below - 1]]
            levels = [level for level in levels if len(set(level)) > 1] or levels
            return [*last[:depth], *map(" ".join, zip(*levels, strict=True))], below
    names = list(cells[line])
    if line and _repeats(names) and np.count_nonzero(cells[line - 1]) > 1:
        names = _told_apart(names, _spanning(cells[line - 1]), "{1} {0}")
    if below > line + 1 and _repeats(names):
        lower = _told_apart(names, list(cells[line + 1]), "{0} {1}")
        if not _repeats(lower):
            return lower, line + 2
    return names, line + 1


def _repeats(names: list[str]) -> bool:
    return len(set(filter(None, names))) < sum(map(bool, names))


def _spanning(headings: Sequence[str]) -> list[str]:
    """A heading holds for the blank cells to its right."""
    spans = list(headings)
    for place in range(1, len(spans)):
        spans[place] = spans[place] or spans[place - 1]
    return spans


def _told_apart(names: list[str], others: list[str], pattern: str) -> list[str]:
    counts = Counter(names)
    return [
        pattern.format(name, other).strip() if name and counts[name] > 1 else name
        for name, other in zip(names, others, strict=True)
    ]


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
