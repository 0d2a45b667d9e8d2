"""Where the table stands among a file's cells: its header, and which rows below it are data.

Blank rows, units, totals and a second table are not. Names of blocks are filled down.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Indices, Mask
from raolab.core.errors import InputError
from raolab.core.io.cells import (
    EXAMPLES,
    MISSING,
    CellGrid,
    Cells,
    as_text,
    blank,
    distinct,
    is_text,
    matches,
    pick,
)
from raolab.core.io.kinds import KEY_WORDS, LABEL_WORDS, common_unit, typed, typed_cells, words
from raolab.core.io.numbers import look_like_numbers, parse_numbers
from raolab.core.io.options import AmbiguousError
from raolab.core.populations.population_set import LeftOut
from raolab.core.prose import listed

#: How many lines are searched for the header.
TOP_LINES = 1000
# The header is judged by this many rows with a number.
_BODY_ROWS = 200

_UNIT = re.compile(r"[(\[].*[)\]]|[^\d]{1,6}[23]?|")
_PAGE_NUMBER = re.compile(r"(?i)\b(page|seite) \d")

_TOTAL = "totals?|totale|sum|summe|gesamt|(gesamt)?ergebnis|average|mean|mittelwert|count|anzahl"
_STATISTIC = re.compile(
    rf"(?i)(grand )?({_TOTAL}|overall|median|minimum|maximum|variance|"
    r"std|std?\.? ?dev\.?|standard deviation|standardabweichung):?"
)
# These could also be the name of a person, a place or an element.
_SHORT = re.compile(r"(?i)(min|max|n|sd|se|sem|var|cv):?")
_OF_GROUP = rf"(?i)^(sub-?)?({_TOTAL}|result) | (sub-?)?({_TOTAL}|result)$"
_BARE = r"(?i)^(sub-? ?total|zwischensumme|sous-total):?$"
# Only a spreadsheet writes subtotals, and it holds no more rows than this.
_SHEET_ROWS, _LEADING_COLUMNS = 2**20, 10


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
    spans: Iterator[str] = accumulate(headings, lambda left, own: own or left)
    return list(spans)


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


class Body:
    """The rows of a grid that hold data."""

    def __init__(self, grid: CellGrid, file: str, join_tables: bool | None) -> None:
        if not grid.columns or not len(grid.columns[0]):
            raise InputError(f"{file} has no rows of data.")
        self.sheet, self._first_line = grid.sheet, grid.first_line
        #: The line with the header of a second table, if there is one.
        self.next_header: int | None = None
        reasons: dict[str, Indices] = {}
        if second := None if join_tables else _second_table(grid, ask=join_tables is None):
            end, self.next_header = second[0], second[1] + grid.first_line
            rest = ~np.logical_and.reduce([blank(cells[end:]) for cells in grid.columns])
            reason = f"it belongs to a second table, whose header is on line {self.next_header}"
            reasons[reason] = end + np.flatnonzero(rest)
            grid = replace(grid, columns=[cells[:end] for cells in grid.columns])
        dropped, within = _rows_without_data(grid)
        dropped[np.concatenate(list(within.values()))] = True
        for row, fault in grid.faults.items():
            if row < len(dropped) and not dropped[row]:
                raise InputError(fault)
        if dropped.all():
            raise InputError(f"{file} has no rows of data.")
        self.left_out = grid.left_out + tuple(
            LeftOut("row", len(rows), why, self._lines(rows[:EXAMPLES]))
            for why, rows in (reasons | within).items()
            if len(rows)
        )
        named = zip(unique_names(grid.names), grid.names, grid.columns, strict=True)
        self.columns = {
            unique: cells.filter(~dropped) if dropped.any() else cells
            for unique, given, cells in named
            if given or not blank(cells).all()
        }
        #: For each line that was dropped, the row that now follows it.
        self._gaps = np.flatnonzero(dropped) - np.arange(dropped.sum())

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def places(self, rows: Indices) -> tuple[str, ...]:
        return self._lines(rows + np.searchsorted(self._gaps, rows, side="right"))

    def _lines(self, grid_rows: Indices) -> tuple[str, ...]:
        of_sheet = f" of {self.sheet}" if self.sheet else ""
        return tuple(f"line {line}{of_sheet}" for line in grid_rows + self._first_line)


def _page(grid: CellGrid, rows: Indices) -> np.ndarray:
    return np.array([as_text(pick(cells, rows)).to_pylist() for cells in grid.columns], object).T


def _second_table(grid: CellGrid, ask: bool) -> tuple[int, int] | None:
    """The row at which another table begins below the first, and the row of its header.

    A header that merely repeats, as where files were joined or a page ended, starts none. After
    a blank row it may, and so may a row of new words straight after the data.
    """
    grid = replace(grid, names=grid.names[:50], columns=grid.columns[:50])
    length = len(grid.columns[0])
    values = typed_cells(_page(grid, np.arange(min(length, 10))))
    measured = [grid.columns[at] for at in np.flatnonzero(values.mean(axis=0) > 0.5)]
    worded = [
        matches(cells, r"^\pL") & ~matches(cells, MISSING)
        for cells in measured[:3]
        if is_text(cells) and pc.max(cells).as_py() >= "A"
    ]
    for row in np.flatnonzero(np.logical_or.reduce(worded))[:200].tolist():
        low = max(row - 6, 0)
        page = _page(grid, np.arange(low, min(row + 3, length)))
        data, at = np.asarray(typed_cells(page).any(axis=1)), row - low
        if row < 3 or data[at] or not data[at + 1 :].any() or not data[:at].any():
            continue
        start = int(np.flatnonzero(data[:at])[-1]) + 1
        names, own = list(page[at]), set(filter(None, page[at]))
        titles = set(page[start:at].ravel()) - grid.titles - {""}
        titled = not all(map(_PAGE_NUMBER.search, titles))
        unseen = len(own) >= min(2, len(names)) and not own & set(page[data].ravel())
        set_apart = titled or own & set(grid.names) or at > start
        if titled if names == grid.names else unseen and set_apart:
            return low + start, row
        after_blank = at > start and not page[start:at].any()
        all_new = unseen and all(names) and len(measured) > 1
        if after_blank if names == grid.names else all_new:
            if not ask:
                return low + start, row
            raise AmbiguousError(
                f"Line {row + grid.first_line} ({listed(names, 4)!r}) may start a second table.",
                "join_tables",
                {"It is all one table": True, "Read the first table only": False},
            )
    return None


def _rows_without_data(grid: CellGrid) -> tuple[Mask, dict[str, Indices]]:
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
    page = _page(grid, ends)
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
    worded = ~matches(first, MISSING) & ~typed(first)
    measured = typed(pa.array(page[1], pa.string()))
    named = any(column[0] and column[0] in column[1:] for column in page.T)
    return bool((worded & measured).any() and not named)


def _footer_length(page: np.ndarray) -> int:
    for count, row in enumerate(page[:0:-1]):
        place = int((row != "").argmax())
        at, names = len(page) - 1 - count, list(page[:, place])
        once = names.count(row[place]) == 1
        total = names_a_statistic(row[place], names[:at], names[at + 1 :])
        note = len(row) > 1 and not row[1:].any() and not typed(pa.array([row[0]]))[0]
        if not (once and (total or (note and re.search(r"\w\W+\w+\W+\w|```|:", row[0])))):
            return count
    return max(len(page) - 1, 0)


def names_a_statistic(name: str, above: Sequence[str], below: Sequence[str]) -> bool:
    """`above` and `below` are the names of the rows round it."""
    if not _SHORT.fullmatch(name):
        return bool(_STATISTIC.fullmatch(name))
    names = {each.lower().rstrip(":") for each in (*above[-1:], name, *below[:1])}
    follows = bool(above) and names_a_statistic(above[-1], above[:-1], [name])
    return follows or {"min", "max"} <= names


def subtotals(grid: CellGrid) -> Indices:
    columns = grid.columns[:_LEADING_COLUMNS] if len(grid.columns[0]) <= _SHEET_ROWS else []
    found = [_subtotals_named_in(cells) for cells in columns if is_text(cells)]
    return np.unique(np.concatenate([np.empty(0, np.intp), *found]))


def _subtotals_named_in(cells: Cells) -> Indices:
    rows = np.flatnonzero(matches(cells, f"{_OF_GROUP}|{_BARE}"))
    names = cells.take(rows)
    groups = pc.replace_substring_regex(names, _OF_GROUP, "")

    def has_group_at(step: int) -> Mask:
        others = (rows + step).clip(0, len(cells) - 1)
        same = np.asarray(pc.equal(cells.take(others), groups), dtype=bool)
        return np.asarray(same & (others == rows + step))

    # A true category, such as "Bilirubin Total", does not only ever close a run of its stem.
    for step in (-1, 1):
        if (beside := has_group_at(step)).any():
            elsewhere = np.asarray(pc.is_in(names, names.filter(~beside).unique()), dtype=bool)
            if (beside & has_group_at(2 * step) & ~elsewhere).any():
                return np.asarray(rows[~elsewhere | matches(names, _BARE)])
    return rows[matches(names, _BARE)]


def filled_down(columns: Mapping[str, Cells]) -> dict[str, tuple[Cells, Indices]]:
    """The columns that name blocks, each filled in, with the rows that took a name from above.

    A blank label otherwise means that the class is to be predicted, so a label holds only within
    the block of the name that it stands beside.
    """
    sparse = [name for name, cells in columns.items() if _names_blocks(name, cells)]
    if not sparse:
        return {}
    order = list(columns)
    starts = {name: ~blank(columns[name]) for name in sparse}
    for name in order[:10]:
        if name not in starts:
            changes = np.diff(distinct(columns[name])[0], prepend=-1) != 0
            if changes.mean() <= 0.5:
                starts[name] = changes
    found = {}
    for name in sparse:
        cells, own, left = columns[name], starts[name], order[: order.index(name)]
        # A value that is written again for the next block describes blocks that another names.
        codes, values = distinct(cells.filter(own))
        repeats = (np.diff(codes) == 0).any()
        # So does one that comes back later, if it stands beside most of the other's blocks.
        reach = 2 * len(codes) if len(values) < len(codes) else 0
        blocks = [
            theirs
            for other, theirs in starts.items()
            if other != name
            and not (own & ~theirs).any()
            and (other in left or repeats or theirs.sum() < reach)
        ]
        if blocks:
            bounds = min(blocks, key=np.count_nonzero)
        elif repeats or (reach and not left):
            continue
        elif _is_called(name, KEY_WORDS) or set(left) <= set(starts):
            bounds = own
        else:
            continue
        source = np.maximum.accumulate(np.where(bounds, np.arange(len(bounds)), 0))
        found[name] = cells.take(source), np.flatnonzero(own[source] & ~own)
    return found


def _is_called(name: str, vocabulary: set[str]) -> bool:
    """The last word decides: "Sample no" names a sample, and "Sample weight" measures it."""
    telling = [word for word in words(name) if word not in ("no", "nr", "number", "code", "name")]
    return bool(vocabulary & set(telling[-1:]))


def _names_blocks(name: str, cells: Cells) -> bool:
    if list(blank(cells[:20])[:1]) != [False] or blank(cells[:20]).mean() < 0.4:
        return False
    filled = ~blank(cells)
    if filled.sum() < 2 or (filled[1:] & filled[:-1]).sum() > 0.2 * filled.sum():
        return False
    names = as_text(cells.filter(filled))
    if _is_called(name, KEY_WORDS | LABEL_WORDS):
        return True
    if not look_like_numbers(names).any():
        return not common_unit(names)
    # Other numbers are measurements that were taken less often, unless they count the blocks.
    return bool((np.diff(parse_numbers(names, ".")) == 1).all())
