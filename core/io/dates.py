"""Dates as people spell them, as seconds since 1970 on the clock that wrote them."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.io.cells import Cells, distinct, matches, replace
from raolab.core.io.numbers import as_floats

DAY = 86_400.0

_PARTS = (
    r"(?i)^(?P<date>.*?)(?:(?:^|[T ,]+)(?P<h>\d{1,2}):(?P<m>\d\d)(?::(?P<s>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?)?$"
)
# Formats of a date whose separators have become spaces.
_PLAIN = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%Y %m")
_DAY_FIRST = ("%d %m %Y", "%d %m %y")
_MONTH_FIRST = ("%m %d %Y", "%m %d %y")


@dataclass(frozen=True)
class Dates:
    #: As written, which decides the day, week and month. NaN where there is no date.
    clock: Floats
    #: With offsets from UTC taken out, which decides the order.
    instants: Floats
    #: False for step numbers and times of day, which only order rows.
    calendar: bool = True


def typed_dates(cells: Cells) -> Dates:
    per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
    instants = as_floats(cells.cast(pa.int64())) / per_second
    if cells.type.tz is None:
        return Dates(instants, instants)
    # By pandas, since Arrow may know no time zones on Windows.
    local = pa.array(cells.to_pandas().dt.tz_localize(None))
    return Dates(typed_dates(local).clock, instants)


def numbered_dates(values: Floats) -> Dates:
    """Spreadsheet serial days, 20240131, or Unix seconds or milliseconds; else mere steps."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    if low >= 20_000 and high < 80_000:
        seconds = np.round((values - 25_569) * DAY, 3)
    elif low >= 1800_01_01 and high < 2200_01_01:
        seconds = _days(pa.array(values, from_pandas=True).cast(pa.int64(), safe=False), "%Y%m%d")
    elif low >= 3e8 and high < 5e9:
        seconds = values
    elif low >= 3e11 and high < 5e12:
        seconds = values / 1000
    else:
        return Dates(values, values, calendar=False)
    return Dates(seconds, seconds)


def written_dates(text: Cells) -> tuple[Dates, Dates]:
    """The column read with the day first and with the month first: one object, if they agree."""
    with suppress(pa.ArrowInvalid):
        iso = typed_dates(text.cast(pa.timestamp("us")))
        return iso, iso
    rows, found = distinct(text)
    parts = pc.extract_regex(pc.utf8_normalize(found, "NFKC"), _PARTS)

    def part(name: str) -> Cells:
        return pc.struct_field(parts, name).fill_null("")

    def number(name: str) -> Floats:
        return as_floats(replace(pc.utf8_lpad(part(name), 1, "0"), ",", "."))

    hours = number("h")
    hours = np.where(
        matches(part("half"), "."), hours % 12 + 12 * matches(part("half"), "[pP]"), hours
    )
    time = 3600 * hours + 60 * number("m") + number("s")
    if not matches(part("date"), ".").any():
        times = np.where(matches(part("h"), "."), time, np.nan)[rows]
        return (only := Dates(times, times, calendar=False)), only
    offset = np.where(matches(part("sign"), "-"), -60, 60) * (60 * number("zh") + number("zm"))
    codes, days = distinct(part("date"))
    days = _spaced(days)
    plain = _days(days, *_PLAIN)
    first, second = (np.fmax(plain, _days(days, *both)) for both in (_DAY_FIRST, _MONTH_FIRST))

    def reading(midnights: Floats) -> Dates:
        clock = midnights[codes] + time
        return Dates(clock[rows], (clock - offset)[rows])

    day_first = reading(first)
    same = np.array_equal(first, second, equal_nan=True)
    return day_first, day_first if same else reading(second)


def _spaced(days: Cells) -> Cells:
    for pattern, by in (
        (r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*", ""),
        (r"(?i)(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*", r" \1 "),
        (r"(\d)(st|nd|rd|th)", r"\1"),
        (r"[-/., 年月日]+", " "),
    ):
        days = replace(days, pattern, by)
    return pc.utf8_trim_whitespace(days)


def _days(cells: Cells, *formats: str) -> Floats:
    text = cells.cast(pa.string()).to_pandas()
    seconds = np.full(len(text), np.nan)
    for spelling in formats:
        days = pd.to_datetime(text, format=spelling, errors="coerce")
        days = days.where(days.dt.year.between(1600, 2400)).to_numpy("datetime64[s]")
        parsed = (days - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        seconds = np.where(np.isnan(seconds), parsed, seconds)
    return seconds


def look_like_dates(text: Cells) -> Mask:
    found = matches(text, r"\d.*[-/. :年A-Za-z].*\d|^[A-Za-z]{3,9}\W+\d{4}$")
    found = found & ~matches(text, r"^[-+]?\d*\.\d*$")
    if found.any():
        first, second = written_dates(text.filter(found))
        found[found] = ~np.isnan(np.fmax(first.clock, second.clock))
    return found | matches(text, r"^\d{1,2}:\d\d(:\d\d(\.\d+)?)?$")


def period_numbers(clock: Floats, period: str) -> Indices:
    """Days, ISO weeks or months since 1970."""
    days = np.floor(clock / DAY).astype(np.intp)
    if period == "month":
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.intp)
    return days if period == "day" else (days + 3) // 7


def period_starts(numbers: Indices, period: str) -> pd.DatetimeIndex:
    if period == "month":
        return pd.DatetimeIndex(numbers.astype("datetime64[M]").astype("datetime64[s]"))
    days = numbers if period == "day" else 7 * numbers - 3
    return pd.DatetimeIndex(days.astype("datetime64[D]").astype("datetime64[s]"))


def period_names(numbers: Indices, period: str) -> list[str]:
    spelling = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}[period]
    return list(period_starts(numbers, period).strftime(spelling))
