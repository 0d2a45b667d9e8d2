"""Which rows are data and not blanks, units or totals, and names to fill down."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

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
from raolab.core.io.header import typed, typed_cells, unique_names
from raolab.core.io.kinds import KEY_WORDS, LABEL_WORDS, common_unit, words
from raolab.core.io.numbers import look_like_numbers, parse_numbers
from raolab.core.io.options import AmbiguousError
from raolab.core.populations.population_set import LeftOut
from raolab.core.prose import listed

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


@dataclass(frozen=True)
class Body:
    """The rows of a grid that hold data."""

    columns: dict[str, Cells]
    left_out: list[LeftOut]
    sheet: str | None
    first_line: int
    #: For each line that was dropped, the row that now follows it.
    gaps: Indices
    #: The line with the header of a second table, if there is one.
    next_header: int | None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def places(self, rows: Indices) -> list[str]:
        lines = rows + self.first_line + np.searchsorted(self.gaps, rows, side="right")
        return _places(lines, self.sheet)


def _places(lines: Indices, sheet: str | None) -> list[str]:
    return [f"line {line} of {sheet}" if sheet else f"line {line}" for line in lines]


def body_of(grid: CellGrid, file: str, join_tables: bool | None) -> Body:
    if not grid.columns or not len(grid.columns[0]):
        raise InputError(f"{file} has no rows of data.")
    reasons: dict[str, Indices] = {}
    next_header = None
    if second := None if join_tables else _second_table(grid, ask=join_tables is None):
        end, next_header = second[0], second[1] + grid.first_line
        rest = ~np.logical_and.reduce([blank(cells[end:]) for cells in grid.columns])
        reason = f"it belongs to a second table, whose header is on line {next_header}"
        reasons[reason] = end + np.flatnonzero(rest)
        grid = replace(grid, columns=[cells[:end] for cells in grid.columns])
    dropped, within = _rows_without_data(grid)
    dropped[np.concatenate(list(within.values()))] = True
    for row, fault in grid.faults.items():
        if row < len(dropped) and not dropped[row]:
            raise InputError(fault)
    if dropped.all():
        raise InputError(f"{file} has no rows of data.")
    left_out = [
        LeftOut("row", len(rows), why, (*_places(rows[:EXAMPLES] + grid.first_line, grid.sheet),))
        for why, rows in (reasons | within).items()
        if len(rows)
    ]
    columns = {
        unique: cells.filter(~dropped) if dropped.any() else cells
        for unique, given, cells in zip(
            unique_names(grid.names), grid.names, grid.columns, strict=True
        )
        if given or not blank(cells).all()
    }
    gaps = np.flatnonzero(dropped) - np.arange(dropped.sum())
    return Body(
        columns, [*grid.left_out, *left_out], grid.sheet, grid.first_line, gaps, next_header
    )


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
        source = _last_of(bounds)
        found[name] = cells.take(source), np.flatnonzero(own[source] & ~own)
    return found


def _is_called(name: str, vocabulary: set[str]) -> bool:
    """The last word decides: "Sample no" names a sample, and "Sample weight" measures it."""
    telling = [word for word in words(name) if word not in ("no", "nr", "number", "code", "name")]
    return bool(vocabulary & set(telling[-1:]))


def _last_of(starts: Mask) -> Indices:
    return np.maximum.accumulate(np.where(starts, np.arange(len(starts)), 0))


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
