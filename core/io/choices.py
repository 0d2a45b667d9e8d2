"""The choices that turn a table into populations."""

from dataclasses import dataclass
from typing import Literal, get_args

from raolab.core.checks import check_choice
from raolab.core.errors import InputError

Shape = Literal["long", "wide", "across", "summary"]
Period = Literal["day", "week", "month"]
Transform = Literal["none", "log", "difference", "log-return"]
Divisor = Literal["n-1", "n"]


@dataclass(frozen=True)
class Recipe:
    #: A row is a measurement (long), or a column is a population (wide), or a row is one, as
    #: its readings (across) or as their mean and standard deviation (summary).
    shape: Shape = "long"
    #: Long: the bands. Wide: the populations' columns. Across: the readings.
    #: Summary: each band's means.
    values: tuple[str, ...] = ()
    #: Summary: each band's standard deviations.
    sds: tuple[str, ...] = ()
    #: Summary: each band's n, or one column for all, or none.
    sizes: tuple[str, ...] = ()
    sd_divisor: Divisor = "n-1"
    population: tuple[str, ...] = ()
    label: str | None = None
    #: Wide: a column's name is its class.
    label_by_column: bool = False
    date: str | None = None
    period: Period | None = None
    #: Cut each series into populations of this many rows.
    window: int | None = None
    transform: Transform = "none"
    #: Populations that share a value here stay in one fold.
    group: str | None = None

    @property
    def row_is_population(self) -> bool:
        return self.shape in ("across", "summary")

    @property
    def needs_dates(self) -> bool:
        """Whether a row without a date cannot be used. Otherwise dates only order the folds."""
        steps = self.transform in ("difference", "log-return") and not self.row_is_population
        return bool(self.period) or steps

    def check(self) -> None:
        """Raise an InputError if the choices are incomplete or contradict each other."""
        check_choice("shape", self.shape, get_args(Shape))
        check_choice("period", self.period, (None, *get_args(Period)))
        check_choice("transform", self.transform, get_args(Transform))
        check_choice("sd_divisor", self.sd_divisor, get_args(Divisor))
        summary, cut = self.shape == "summary", self.period or self.window is not None
        measured = (*self.values, *(self.sds if summary else ()))
        named = (*self.population, self.label, self.date, self.group)
        twice = [name for name in measured if measured.count(name) > 1 or name in named]
        for wrong, message in (
            (not self.values, "Choose at least one column of values: it must hold numbers."),
            (twice, f"Column {''.join(twice[:1])!r} holds values, so it can have no other role."),
            (self.period and not self.date, f"Choose a date column to group by {self.period}."),
            (self.period and self.window, "Choose a period or a window, not both."),
            (self.window is not None and self.window < 2, "A window needs at least 2 rows."),
            (
                self.shape == "wide" and self.label_by_column and self.label,
                "Take the class from the columns' names or from a label column, not both.",
            ),
            (
                summary and len(self.sds) != len(self.values),
                "Choose one column of standard deviations for each column of means.",
            ),
            (
                summary and len(self.sizes) not in (0, 1, len(self.values)),
                "Choose one column of sizes, or one for each column of means.",
            ),
            (self.shape == "across" and cut, "Each row is a population, and is not cut further."),
            (
                summary and (cut or self.transform != "none"),
                "Periods, windows and transforms need measurements; a summary has none.",
            ),
        ):
            if wrong:
                raise InputError(message)
