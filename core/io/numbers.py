"""Numbers as people spell them."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Floats, Mask
from raolab.core.io.cells import Cells, chunks, matches, replace

_DECIMAL = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_TWO_FACED = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*$"
_WITH_POINT = r"^[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?%?$"
_WITH_COMMA = r"^[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?%?$"


def _tidy(text: Cells) -> Cells:
    """Without currency signs and spaces between thousands, and with a plain leading minus."""
    for pattern, by in (
        (r"[−–]", "-"),
        (r"\s*[$€£¥₹]\s*|^'", ""),
        (r"[ '’](\d{3})", r"\1"),
        (r" %$", "%"),
        (r"^\((.*)\)$", r"-\1"),
        (r"^(.*\d)-$", r"-\1"),
    ):
        text = replace(text, pattern, by)
    return text


def _readings(text: Cells) -> tuple[Floats, Floats]:
    """Each cell's value with a decimal point and with a decimal comma; NaN where it has none."""
    text = _tidy(pc.utf8_normalize(text, "NFKC"))
    divisor = np.where(matches(text, "%$"), 100.0, 1.0)
    readings = []
    for pattern, thousands in ((_WITH_POINT, ","), (_WITH_COMMA, r"\.")):
        plain = pc.replace_substring(replace(text, f"{thousands}|%", ""), ",", ".")
        valid = matches(text, pattern) & matches(plain, _DECIMAL)
        readings.append(as_floats(pc.if_else(valid, plain, "nan")) / divisor)
    return readings[0], readings[1]


def as_floats(cells: Cells) -> Floats:
    return np.asarray(cells.cast(pa.float64(), safe=False), dtype=np.float64)


def _all_plain(text: Cells) -> bool:
    """Spares most columns the regular expressions, which add up over thousands of columns."""
    with suppress(pa.ArrowInvalid):
        return bool(np.isfinite(as_floats(text)).all())
    return False


def look_like_numbers(text: Cells) -> Mask:
    if _all_plain(text):
        return np.ones(len(text), dtype=bool)
    point, comma = _readings(text)
    return ~(np.isnan(point) & np.isnan(comma))


def decimal_marks(text: Cells) -> set[str]:
    """The decimal marks that some cell proves: 1,5 and 1.234,5 do, and 1,234 does not."""
    if _all_plain(text):
        pointed = np.asarray(pc.match_substring(text, "."), dtype=bool)
        return {"."} if (pointed & ~matches(text, _TWO_FACED)).any() else set()
    point, comma = np.isnan(_readings(text))
    return {mark for mark, only in ((".", comma & ~point), (",", point & ~comma)) if only.any()}


def first_two_faced(text: Cells) -> int | None:
    """The first row whose value depends on the decimal mark."""
    rows = np.flatnonzero(matches(text, _TWO_FACED))
    if len(rows):
        rows = rows[look_like_numbers(text.take(rows))]
    return int(rows[0]) if len(rows) else None


def parse_numbers(text: Cells, decimal: str) -> Floats:
    """NaN where there is no number. A cell that only the other mark can read is read with it."""
    values, start = np.empty(len(text)), 0
    for chunk in chunks(text):
        values[start : start + len(chunk)] = _parse_chunk(chunk, decimal)
        start += len(chunk)
    return values


def _parse_chunk(text: Cells, decimal: str) -> Floats:
    plain = text
    if decimal == ",":
        plain = pc.replace_substring(pc.replace_substring(text, ".", "_"), ",", ".")
    with suppress(pa.ArrowInvalid):
        return as_floats(plain)
    simple = matches(plain, _DECIMAL)
    values = as_floats(pc.if_else(simple, plain, "nan")).copy()
    point, comma = _readings(text.filter(~simple))
    first, second = (point, comma) if decimal == "." else (comma, point)
    values[~simple] = np.where(np.isnan(first), second, first)
    return values
