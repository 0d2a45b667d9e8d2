"""What each column of a table seems to be for."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd

from raolab.core.arrays import Floats, Indices
from raolab.core.errors import InputError
from raolab.core.io.cells import as_text, joint_codes, matches, pick
from raolab.core.io.dates import Dates
from raolab.core.io.kinds import KEY_WORDS, LABEL_WORDS, words
from raolab.core.io.numbers import first_two_faced, missing_codes, parse_numbers
from raolab.core.io.tables import AmbiguousError, Table

_HEAD = 5000
COUNTER_WORDS = {"sample", "rep", "replicate", "repeat", "reading", "obs", "piece", "unit", "no"}


def are_shares(totals: Floats) -> bool:
    """Whether rows with these totals hold rounded shares or percentages."""
    totals = totals[totals != 0]
    return bool(len(totals)) and any((np.abs(totals / x - 1) < 0.025).all() for x in (1, 100))


class Survey:
    """Numbers are judged on some thousands of rows; only possible keys are read in full."""

    def __init__(self, table: Table) -> None:
        self.table = table
        count = min(len(table), _HEAD if len(table.columns) < 100 else 300)
        self.rows: Indices = np.sort(np.random.default_rng(0).choice(len(table), count, False))
        numeric = [name for name, kind in table.kinds.items() if kind == "number"]
        #: Each numeric column's first rows, and its values at `rows`.
        self.heads = {name: self._numbers(name, np.arange(count)) for name in numeric}
        self.samples = {name: self._numbers(name, self.rows) for name in numeric}

    def _numbers(self, name: str, rows: Indices) -> Floats:
        text, mark = as_text(pick(self.table.amounts(name), rows)), "."
        if first_two_faced(text) is not None:
            with suppress(AmbiguousError):  # It is asked about if the column comes to be used.
                mark = self.table.decimal(name)
        values = parse_numbers(text, mark)
        if self.table.options.missing_codes is not False:
            values[missing_codes(values)] = np.nan
        return np.where(np.abs(values) < 1e150, values, np.nan)

    def known(self, name: str) -> Floats:
        return self.samples[name][~np.isnan(self.samples[name])]

    def whole(self, name: str) -> bool:
        return bool((self.known(name) % 1 == 0).all())

    def levels(self, name: str) -> int:
        return len(self.table.categories(name)[1])

    def codes(self, name: str) -> Indices:
        return self.table.categories(name)[0][self.rows].astype(np.intp)

    @cached_property
    def date(self) -> str | None:
        """The date column with the finest steps. Times of day cannot order several days."""
        found = [name for name, kind in self.table.kinds.items() if kind == "date"]
        steps = {name: len(self.table.samples[name].unique()) for name in found}
        days = [name for name in found if steps[name] > 1 and not self._is_time_of_day(name)]
        return max(days or found, key=steps.__getitem__, default=None)

    def _is_time_of_day(self, name: str) -> bool:
        sample = self.table.samples[name]
        return self.table.kinds[name] == "date" and matches(sample, r"^\d\d?:\d\d").mean() > 0.5

    @cached_property
    def dates(self) -> Dates | None:
        """In doubt, the reading that keeps the dates closest; building populations will ask."""
        try:
            readings = self.table.date_readings(self.date) if self.date else ()
        except InputError:
            return None
        spans = [np.fmax.reduce(each.clock) - np.fmin.reduce(each.clock) for each in readings]
        return readings[int(np.argmin(spans))] if readings else None

    @cached_property
    def names(self) -> list[str]:
        """The columns that name things, and so measure nothing."""
        return [
            name
            for name, kind in self.table.kinds.items()
            if name != self.date
            and len(self.table.samples[name])
            and (kind != "number" or self._is_code(name))
        ]

    @cached_property
    def keys(self) -> list[str]:
        """The columns that split the rows into sets of several."""
        most = len(self.table) / 2
        with ThreadPoolExecutor(2) as pool:
            list(pool.map(self.table.categories, self.names))
        keys = [name for name in self.names if 1 < self.levels(name) <= most and self._filled(name)]
        keys = [name for name in keys if self._splits(name) and not self._is_time_of_day(name)]
        # Row numbers repeat where tables were stacked, and say nothing.
        keys = [name for name in keys if not (name in self.table.index and self._restarts(name))]
        counter = self._counter_within_groups(keys)
        return [name for name in keys if name != counter]

    def count_groups(self, keys: list[str], *more: np.ndarray) -> int:
        columns = [*(self.table.categories(name)[0] for name in keys), *more]
        return len(pd.unique(joint_codes(columns, len(self.table))))

    def _splits(self, name: str) -> bool:
        """Rows of units or formats above the first number do not make a constant column a key."""
        first = min((np.isnan(head).argmin() for head in self.heads.values()), default=0)
        return bool(np.ptp(self.table.categories(name)[0][first:]))

    def _restarts(self, name: str) -> bool:
        return (
            name in self.samples and self._is_counter(name) and 0 not in np.diff(self.heads[name])
        )

    def _counter_within_groups(self, keys: list[str]) -> str | None:
        """A column such as "Sample no", which only tells apart the rows of the others' groups."""

        def likeness(name: str) -> tuple[bool, float]:
            changes = np.diff(self.table.categories(name)[0][:_HEAD]) != 0
            return bool(COUNTER_WORDS & set(words(name))), changes.mean()

        candidates = [
            name
            for name in keys
            if (name in self.samples or likeness(name)[0])
            and likeness(name)[1] > 0.5
            and not LABEL_WORDS & set(words(name))
        ]
        if not candidates or len(keys) < 2:
            return None
        counter, rows = max(candidates, key=likeness), 0.95 * len(self.table)
        others = [name for name in keys if name != counter]
        return counter if self.count_groups(keys) >= rows > self.count_groups(others) else None

    def _filled(self, name: str) -> bool:
        blank = self.table.categories(name)[1][0].as_py() == ""
        return not blank or (self.codes(name) > 0).mean() > 0.2

    @cached_property
    def measures(self) -> list[str]:
        found = [name for name in self.samples if name not in self.names and len(self.known(name))]
        varied = [name for name in found if np.ptp(self.known(name)) and not self._is_counter(name)]
        return varied or found or list(self.samples)[-1:]

    def is_measured(self, name: str) -> bool:
        """Whether one of `measures` is more than a last resort."""
        return name not in self.names and bool(len(self.known(name))) and not self._is_counter(name)

    def _is_counter(self, name: str) -> bool:
        """Row numbers and clocks advance in equal steps, unless the rows were shuffled."""
        known = self.known(name)
        # So many whole numbers in so short a range would repeat if they were measured.
        crowded = self.whole(name) and len(known) ** 2 > 20 * np.ptp(known) + 200
        if crowded and len(np.unique(known)) == len(known):
            return True
        steps = np.diff(self.heads[name])
        steps = steps[np.isfinite(steps) & (steps != 0)]
        if len(steps) < 5 or not (usual := np.median(steps)):
            return False
        return bool((np.abs(steps / usual - 1) < 1e-3).mean() >= 0.79)

    def _is_code(self, name: str) -> bool:
        if not (len(self.known(name)) and self.whole(name)):
            return False
        if name in self.table.index:
            return True
        if words(name) and words(name)[-1] in KEY_WORDS | LABEL_WORDS | {"no", "number"}:
            return True
        if matches(self.table.samples[name], r"^0\d+$").any():
            return True
        head = self.heads[name]
        if 3 * (runs := 1 + np.count_nonzero(np.diff(head))) <= len(head):
            # A reading that sticks comes back to its values in runs of any length; a code does not.
            lengths = np.diff(np.flatnonzero(np.diff(head)))
            if runs == len(pd.unique(head)) or (len(lengths) and lengths.min() >= 3):
                return True
        if np.ptp(self.known(name)) > len(self.table) / 3 or self._is_counter(name):
            return False
        # Shuffled codes still occur about equally often, where measurements thin out at the ends.
        counts = np.bincount(self.table.categories(name)[0])
        return bool(len(counts) > 1 and counts.min() >= max(3, 0.9 * counts.max()))

    def separation(self, name: str, values: list[str]) -> float:
        """How much of the values' level and spread a column explains, beyond chance."""
        codes, shares = self.codes(name), []
        for column in values[:20]:
            ranks = pd.Series(self.samples[column]).rank(pct=True)
            for part in (ranks, (ranks - 0.5).abs()):
                if part.var() > 0:
                    shares.append(part.groupby(codes).transform("mean").var() / part.var())
        return float(np.mean(shares or [0])) - (self.levels(name) - 1) / len(codes)

    def fixes(self, key: str, other: str) -> bool:
        """Whether rows that agree in `key` also agree in `other`."""
        codes = self.codes(key)
        return len(np.unique(codes * self.levels(other) + self.codes(other))) == len(set(codes))
