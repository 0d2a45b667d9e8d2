"""The real populations that the scenes of the Classify view are fitted to."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple, TypeAlias

import numpy as np

from raolab.assets import ROOT
from raolab.core.arrays import Floats

Row: TypeAlias = dict[str, str]

SEASONS = {"winter": 0, "spring": 2, "summer": 1, "autumn": 4}  # with their colours
_RESULTS, _SIZES = ("wins", "draws", "losses"), ("small", "medium", "large")


class Measured(NamedTuple):
    """A real population. The textures' values are grey pictures."""

    name: str
    values: Floats
    kind: str = ""
    is_held_out: bool = False


def _rows(file: str) -> list[Row]:
    with (ROOT / "tables" / f"{file}.csv").open(encoding="utf-8", newline="") as opened:
        return list(csv.DictReader(opened))


def _grouped(
    rows: Iterable[Row], keys: str, kind: str, values: Callable[[Row], list[object]], late: str
) -> list[Measured]:
    """A population for each value of the `keys`. Those from the year `late` on are held out.

    The first key starts with the year, and `values` gives what a row adds to its population.
    """
    groups = defaultdict[tuple[tuple[str, ...], str], list[object]](list)
    for row in rows:
        groups[tuple(row[key] for key in keys.split()), row[kind]] += values(row)
    return [
        Measured(" · ".join(names), np.array(found, float), kind, names[0] >= late)
        for (names, kind), found in groups.items()
    ]


def highs() -> list[Measured]:
    return _grouped(_rows("seattle-weather"), "month", "season", lambda x: [x["temp_max"]], "2015")


def highs_and_lows() -> list[Measured]:
    def both(day: Row) -> list[object]:
        return [[day["temp_max"], day["temp_min"]]]

    return _grouped(_rows("seattle-weather"), "month", "season", both, "2015")


def rainfalls() -> list[Measured]:
    wet = [day for day in _rows("seattle-weather") if float(day["precipitation"])]
    for day in wet:
        day["half"] = (
            "April to September" if 4 <= int(day["month"][5:]) <= 9 else "October to March"
        )
    return _grouped(wet, "month", "half", lambda day: [day["precipitation"]], "2015")


def speeds() -> list[Measured]:
    moving = (row for row in _rows("birdstrike_speeds") if float(row["speed_knots"]))
    return _grouped(moving, "year", "phase", lambda row: [row["speed_knots"]], "2000")


def _categories(names: tuple[str, ...]) -> Callable[[Row], list[object]]:
    return lambda row: [at for at, name in enumerate(names) for _ in range(int(row[name]))]


def bird_sizes() -> list[Measured]:
    return _grouped(_rows("birdstrike_sizes"), "year", "time_of_day", _categories(_SIZES), "2000")


def large_birds() -> list[Measured]:
    return _grouped(
        _rows("birdstrike_sizes"), "year", "time_of_day", lambda x: [x["large"]], "2000"
    )


def _matches(row: Row) -> int:
    return sum(int(row[name]) for name in _RESULTS)


def results() -> list[Measured]:
    return _grouped(
        _rows("football_results"), "season team", "venue", _categories(_RESULTS), "2016"
    )


def wins() -> list[Measured]:
    whole = (row for row in _rows("football_results") if _matches(row) == 19)
    return _grouped(whole, "season team", "venue", lambda row: [row["wins"]], "2016")


def points_won() -> list[Measured]:
    def share(row: Row) -> list[object]:
        """Half a point more, out of one more, keeps a perfect season below 1."""
        return [(3 * int(row["wins"]) + int(row["draws"]) + 0.5) / (3 * _matches(row) + 1)]

    return _grouped(_rows("football_results"), "season division", "venue", share, "2016")


def bills() -> list[Measured]:
    def bill(row: Row) -> list[object]:
        return [[row["bill_length_mm"], row["bill_depth_mm"]]]

    known = (row for row in _rows("penguins") if row["sex"] != "NA")
    found = _grouped(known, "year sex", "species", bill, "2009")
    # A change of unit moves no distance, and this one brings the shapes to the middle of the disk.
    units = np.mean([each.values.std(axis=0) for each in found], axis=0)
    return [each._replace(values=each.values / units) for each in found]
