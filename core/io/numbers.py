"""Numbers as people spell them, with codes for missing values and results past a limit."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.io.cells import Cells, chunks, matches, replace

_DECIMAL = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_TWO_FACED = r"^[^\d.,]*[1-9]\d{0,2}[.,]\d{3}\D*$"
_WITH_POINT = r"^[-+]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?([eE][-+]?\d+)?%?$"
_WITH_COMMA = r"^[-+]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][-+]?\d+)?%?$"

#: A result that is known only to lie below or above a number, as "<0.05" is.
PAST_LIMIT = r"^([<>]=?|[≤≥])\s*[-−]?[\d.,]*\d"
#: A result that is said in words to lie below a detection limit, which may follow in brackets.
NOT_DETECTED = (
    r"(?i)^(<\s*[a-z.]{2,6}|(<\s*)?(n\.?d\.?|n\.n\.|b[dq]l|[bl]?lo[dq]|m?dl|not detected|"
    r"non-?detect|trace))\s*(\(.*\))?$"
)

_NINES = [float("9" * n + tail) for n in range(2, 11) for tail in ("", ".9", ".99", ".999")]
_OTHERS = [888, 8888, 7777, 998, 9998, 6999, 32767, 32768, 65535, 2**31 - 1]
_FILL_VALUES = [1e20, 1e30, 1e31, 1e35, 1e36, 9.96921e36, 9.9e37, 1e38, 3.4e38, 3.4028235e38]
_EITHER_SIGN = np.array([*_NINES, *_OTHERS, *_FILL_VALUES])
_CODES = np.sort([*_EITHER_SIGN, *-_EITHER_SIGN, -9, -9.9, -9.99, -9.999, -999.25])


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


def _look_like_codes(values: Floats) -> Mask:
    """A value that was stored in single precision is still its code."""
    nearest = _CODES[np.searchsorted((_CODES[1:] + _CODES[:-1]) / 2, values)]
    return np.asarray(np.abs(values - nearest) <= 1e-6 * np.abs(nearest))


def missing_codes(values: Floats) -> Indices:
    """The rows that hold a customary code, such as −999, far from all other values."""
    sample = values[:: max(len(values) // 5000, 1)]
    usual = sample[(np.abs(sample) < 1e150) & ~_look_like_codes(sample)]
    low, middle, high = np.quantile(usual, [0.01, 0.5, 0.99]) if len(usual) else (0.0, 0.0, 0.0)
    width = high - low if high > low and len(usual) >= 5 else np.inf
    # Where nothing else is negative, a negative code stands out however wide the values are.
    below = max(min(low - width, 2 * low), -98.0 if low >= 0 else -np.inf)
    rows = np.flatnonzero((values < below) | (values > max(high + 1.5 * width, 2 * high)))
    coded = _look_like_codes(far := values[rows])
    others, found = far[~coded], []
    for code, count in zip(*np.unique(far[coded], return_counts=True), strict=True):
        alone = not (np.abs(others - code) < abs(code - middle) / 2).any()
        # One 99 may well be measured, and many prices end in nines.
        genuine = code > 0 and ((code < 100 and count == 1) or _end_in_nine(usual))
        if alone and not genuine:
            found.append(code)
    return rows[np.isin(far, found)]


def _end_in_nine(values: Floats) -> bool:
    some = np.unique(values)[-50:]
    return 2 * sum(f"{value:.6g}".endswith("9") for value in some) > len(some)
