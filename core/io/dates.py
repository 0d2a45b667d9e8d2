"""Dates as people spell them, as seconds since 1970 on the clock that wrote them."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from raolab.core.arrays import Floats, Indices, Mask
from raolab.core.io.cells import Cells, distinct, matches, replace
from raolab.core.io.numbers import as_floats

DAY = 86_400.0
# How far into the future a column of two-digit years may run.
_FORECAST_YEARS = 30

_PARTS = (
    r"(?i)^(?P<date>.*?)(?:(?:^|[T ,]+)(?P<h>\d{1,2}):(?P<m>\d\d)(?::(?P<s>\d\d(?:[.,]\d+)?))?"
    r" ?(?P<half>[ap]m)? ?(?:Z|UTC|GMT)?(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?)?$"
)
# Formats of a date whose separators have become spaces.
_PLAIN = ("%Y %m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y", "%b %Y", "%Y %m")
_ORDERS = (("%d %m %Y", "%d %m %y"), ("%m %d %Y", "%m %d %y"), ("%y %m %d",))
# A date without separators, and perhaps a time: 20220301:0000 or 20220301T000000Z.
_COMPACT = (
    (r"^(\d{8})[-T:_ ](\d\d)(\d\d)(\d\d)", r"\1 \2:\3:\4"),
    (r"^(\d{8})[-T:_ ](\d\d)(\d\d)", r"\1 \2:\3"),
    (r"^(\d{8})[-T:_ ](\d\d)$", r"\1 \2:00"),
    (r"^(\d{4})(\d\d)(\d\d)([T ]|$)", r"\1-\2-\3\4"),
)
_BY_DIGITS = {6: "%Y%m", 8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}


@dataclass(frozen=True, eq=False)
class Dates:
    #: As written, which decides the day, week and month. NaN where there is no date.
    clock: Floats
    #: With offsets from UTC taken out, which decides the order.
    instants: Floats
    #: False for step numbers and times of day, which only order rows.
    calendar: bool = True
    #: It takes the first of three short numbers for the year.
    year_first: bool = False


def typed_dates(cells: Cells) -> Dates:
    per_second = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9}[cells.type.unit]
    instants = as_floats(cells.cast(pa.int64())) / per_second
    if cells.type.tz is None:
        return Dates(instants, instants)
    # By pandas, since Arrow may know no time zones on Windows.
    local = pa.array(cells.to_pandas().dt.tz_localize(None))
    return Dates(typed_dates(local).clock, instants)


def numbered_dates(values: Floats) -> Dates:
    """Digits such as 20240131, spreadsheet serial days, or Unix time; else mere steps."""
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if len(known) else (0, 0)
    digits = len(f"{low:.0f}")
    if (
        digits in _BY_DIGITS
        and 1800 <= low / 10 ** (digits - 4) <= high / 10 ** (digits - 4) < 2200
    ):
        whole = pa.array(values, from_pandas=True).cast(pa.int64(), safe=False)
        seconds = _days(whole, _BY_DIGITS[digits])
        # Unix seconds have ten digits too, but few of them spell a date.
        if np.isfinite(seconds).sum() >= 0.95 * len(known):
            return Dates(seconds, seconds)
    if low >= 20_000 and high < 80_000:
        seconds = np.round((values - 25_569) * DAY, 3)
    elif low >= 3e8 and high < 5e9:
        seconds = values
    elif low >= 3e11 and high < 5e12:
        seconds = values / 1000
    else:
        return Dates(values, values, calendar=False)
    return Dates(seconds, seconds)


def written_dates(text: Cells) -> tuple[Dates, ...]:
    """The column read with the day, the month and the year first; or once, if those agree."""
    with suppress(pa.ArrowInvalid):
        return (typed_dates(text.cast(pa.timestamp("us"))),)
    rows, found = distinct(text)
    found = pc.utf8_normalize(found, "NFKC")
    for pattern, by in _COMPACT if matches(found, r"^\d{8}").any() else ():
        found = replace(found, pattern, by)
    parts = pc.extract_regex(found, _PARTS)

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
        return (Dates(times, times, calendar=False),)
    offset = np.where(matches(part("sign"), "-"), -60, 60) * (60 * number("zh") + number("zm"))
    codes, days = distinct(part("date"))
    days = _spaced(days)
    plain = _days(days, *_PLAIN)
    orders = [np.fmax(plain, _days(days, *formats)) for formats in _ORDERS]
    if all(np.array_equal(plain, each, equal_nan=True) for each in orders):
        orders = [plain]
    clocks = [midnights[codes] + time for midnights in orders]
    return tuple(
        Dates(clock[rows], (clock - offset)[rows], year_first=place == 2)
        for place, clock in enumerate(clocks)
    )


def year_comes_first(year_first: Dates, year_last: list[Dates]) -> bool | None:
    """For dates such as 23.05.03, by the reading that keeps the rows in order and close together.

    None if that does not settle it. The year is far more often last, so that needs less proof.
    """

    def disorder_and_span(dates: Dates) -> tuple[int, float]:
        clock = dates.clock[~np.isnan(dates.clock)]
        steps = np.diff(clock // DAY)
        return int(min((steps < 0).sum(), (steps > 0).sum())), float(np.ptp(clock))

    disorder, span = disorder_and_span(year_first)
    other_disorder, other_span = min(map(disorder_and_span, year_last))
    if 2 * disorder < other_disorder:
        return True if span < other_span else None
    return False if 2 * other_disorder < disorder or other_span <= span else None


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
        if not np.isnan(seconds).any():
            break
        days = pd.to_datetime(text, format=spelling, errors="coerce")
        if "%y" in spelling and days.notna().any():
            days = _in_their_century(days)
        days = days.where(days.dt.year.between(1600, 2400)).to_numpy("datetime64[s]")
        parsed = (days - np.datetime64(0, "s")) / np.timedelta64(1, "s")
        seconds = np.where(np.isnan(seconds), parsed, seconds)
    return seconds


def _in_their_century(days: "pd.Series[pd.Timestamp]") -> "pd.Series[pd.Timestamp]":
    """Two-digit years run on without a jump, from the latest start that is not in the future."""
    now, short = date.today().year, days.dt.year % 100
    # The years lie on a circle of a hundred, which is cut at its widest gap.
    years = np.unique((short.dropna() - now - 1) % 100)
    first = years[np.diff(years, prepend=years[-1] - 100).argmax()] + now + 1
    since = (short - first) % 100
    while first > now + 1 or first + since.max() > now + _FORECAST_YEARS:
        first -= 100
    shifts = first + since - days.dt.year
    for shift in shifts.dropna().unique():
        days = days.mask(shifts == shift, days + pd.DateOffset(years=int(shift)))
    return days


def look_like_dates(text: Cells) -> Mask:
    found = matches(text, r"\d.*[-/. :_年A-Za-z].*\d|^[A-Za-z]{3,9}\W+\d{4}$")
    found = found & ~matches(text, r"^[-+]?\d*\.\d*$")
    if found.any():
        readings = written_dates(text.filter(found))
        found[found] = ~np.isnan([each.clock for each in readings]).all(axis=0)
    return found | matches(text, r"^\d{1,2}:\d\d(:\d\d(\.\d+)?)?$")


def period_numbers(clock: Floats, period: str) -> Indices:
    """Days, ISO weeks or months since 1970."""
    days = np.floor(clock / DAY).astype(np.intp)
    if period == "month":
        return days.astype("datetime64[D]").astype("datetime64[M]").astype(np.intp)
    return days if period == "day" else (days + 3) // 7


def period_starts(numbers: Indices, period: str) -> np.ndarray:
    """As datetime64, in seconds."""
    unit = "M" if period == "month" else "D"
    starts = (7 * numbers - 3 if period == "week" else numbers).astype(f"datetime64[{unit}]")
    return starts.astype("datetime64[s]")


def period_names(numbers: Indices, period: str) -> list[str]:
    spelling = {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}[period]
    return list(pd.DatetimeIndex(period_starts(numbers, period)).strftime(spelling))
