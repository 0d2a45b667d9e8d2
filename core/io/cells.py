"""Columns of cells, held by Arrow: as they were typed, or in the file's own types."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from raolab.core.arrays import Indices, Mask
from raolab.core.populations.population_set import LeftOut

#: An Arrow array, chunked or not. Text is trimmed, and "" where it is blank.
Cells: TypeAlias = Any
Codes: TypeAlias = NDArray[np.signedinteger[Any]]

#: How many of the rows that share a fault are named.
EXAMPLES = 10
#: What people and programs write for no value, in a column of numbers or dates.
MISSING = r"(?i)^(|n/?a|n\.a\.|nan|nat|null|none|nil|missing|\\N|[-–—?.]+|#.*[!?]|#N/A|#NV)$"


@dataclass(frozen=True)
class CellGrid:
    """A file's cells below its header."""

    names: list[str]
    columns: list[Cells]
    #: The line of the first row; the others follow without a gap.
    first_line: int
    #: Whether the format itself says that 1.234 is less than 2.
    decimal_point: bool
    #: Of a text file.
    encoding: str | None = None
    #: Of one of several sheets that are joined.
    sheet: str | None = None
    #: The texts in and above the header.
    titles: frozenset[str] = frozenset()
    #: The columns that the file itself marks as naming its rows.
    index: tuple[str, ...] = ()
    #: Why some rows cannot be read, by row. That matters only if they are part of the table.
    faults: Mapping[int, str] = field(default_factory=dict)
    left_out: tuple[LeftOut, ...] = ()


def chunks(cells: Cells) -> list[Cells]:
    return cells.chunks if isinstance(cells, pa.ChunkedArray) else [cells]


def is_text(cells: Cells) -> bool:
    return bool(pa.types.is_string(cells.type))


def as_text(cells: Cells) -> Cells:
    if is_text(cells):
        return cells
    if pa.types.is_floating(cells.type):
        cells = pc.if_else(pc.is_nan(cells), None, cells)
        if pc.all(pc.and_(pc.equal(cells, pc.floor(cells)), pc.less(pc.abs(cells), 2**53))).as_py():
            cells = cells.cast(pa.int64())
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        # By pandas, since Arrow may know no time zones on Windows.
        return pa.array(cells.to_pandas().astype("str")).cast(pa.string()).fill_null("")
    text = cells.cast(pa.string()).fill_null("")
    if pa.types.is_timestamp(cells.type):
        text = replace(replace(text, r"\.0+$", ""), " 00:00:00$", "")
    return text


def unambiguous_text(cells: Cells) -> Cells:
    """Among text, a true number must not look as if its point might separate thousands."""
    return cells if is_text(cells) else replace(as_text(cells), r"(\.\d{3})$", r"\10")


def matches(text: Cells, pattern: str) -> Mask:
    return np.asarray(pc.match_substring_regex(text, pattern), dtype=bool)


def replace(text: Cells, pattern: str, by: str) -> Cells:
    return pc.replace_substring_regex(text, pattern, by)


def blank(cells: Cells) -> Mask:
    found = pc.equal(cells, "") if is_text(cells) else pc.is_null(cells, nan_is_null=True)
    return np.asarray(found, dtype=bool)


def pick(cells: Cells, rows: Indices) -> Cells:
    """The cells at a few rising rows. Arrow's own `take` would first join all the chunks."""
    parts, start = [pa.array([], cells.type)], 0
    for chunk in chunks(cells):
        low, high = np.searchsorted(rows, [start, start + len(chunk)])
        if high > low:
            parts.append(chunk.take(rows[low:high] - start))
        start += len(chunk)
    return pa.concat_arrays(parts)


def spread(cells: Cells, count: int = 1000) -> Cells:
    """A sample from all over the column, which no period in the rows can bias."""
    count = min(count, len(cells))
    return pick(cells, np.sort(np.random.default_rng(0).choice(len(cells), count, replace=False)))


def _encoded(cells: Cells) -> tuple[list[Codes], Cells]:
    encoded = chunks(pc.dictionary_encode(cells, null_encoding="encode"))
    return [chunk.indices.to_numpy() for chunk in encoded], encoded[-1].dictionary


def distinct(cells: Cells) -> tuple[Codes, Cells]:
    """Each cell's index among the distinct cells, and those."""
    parts, found = _encoded(cells)
    return np.concatenate(parts), found


def categories(cells: Cells) -> tuple[Codes, Cells]:
    """As `distinct`, for names: as text, and in natural order ("b2" before "b10")."""
    parts, found = _encoded(cells)
    # Names that look the same are the same, however their accents and spaces are coded.
    merged, names = distinct(replace(pc.utf8_normalize(as_text(found), "NFC"), "[\xa0\u202f]", " "))
    if matches(names, r"^(-?\d+(\.\d+)?)?$").all():
        key = pc.if_else(pc.equal(names, ""), "-inf", names).cast(pa.float64())
    else:
        padded = replace(pc.utf8_lower(names), r"(\d+)", "0" * 12 + r"\1")
        key = replace(padded, r"0*(\d{12,})", r"\1")
    order = pc.sort_indices(
        pa.table({"key": key, "name": names}), [("key", "ascending"), ("name", "ascending")]
    )
    rank = np.argsort(order.to_numpy())[merged].astype(np.int32)
    codes, start = np.empty(len(cells), dtype=np.int32), 0
    for part in parts:
        codes[start : start + len(part)] = rank.take(part)
        start += len(part)
    return codes, names.take(order)


def joint_codes(columns: Sequence[Codes], length: int) -> Codes:
    """One number a row that sorts as the columns do, the first before the second."""
    joint = columns[0] if columns else np.zeros(length, dtype=np.int32)
    for codes in columns[1:]:
        width = int(codes.max(initial=0)) + 1
        most = (int(joint.max(initial=0)) + 1) * width
        joint = np.multiply(joint, width, dtype=np.int32 if most < 2**31 else np.int64)
        joint += codes
        if most > length:
            joint = pd.factorize(joint, sort=True)[0]
    return joint
