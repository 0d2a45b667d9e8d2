"""What a user can say about how to read and group a table, and the limits on what is read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, get_args

from raolab.core.errors import InputError, check_choice

MAX_BYTES = 1_000_000_000
#: Workbooks are compressed, and are read cell by cell.
MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELLS = 200_000_000
MAX_COLUMNS = 5_000
MAX_BANDS = 200
MAX_CLASSES = 200
MAX_CATEGORIES = 200
MAX_POPULATIONS = 1_000_000
#: The square of a larger value overflows.
MAX_VALUE = 1e150
#: The measurements that a column of counts may stand for, in all.
MAX_COUNTED = 20_000_000

#: What spreadsheets and editors write besides Unicode.
CODE_PAGES = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese",
    "cp949": "Korean",
    "gb18030": "Simplified Chinese",
    "big5hkscs": "Traditional Chinese",
}
BELOW_LIMIT = ("half", "zero", "omit")
#: The families that a band can have, and what a sentence calls them.
BAND_FAMILIES = {
    "normal": "normal",
    "laplace": "Laplace",
    "lognormal": "log-normal",
    "gamma": "gamma",
    "exponential": "exponential",
    "beta": "beta",
    "poisson": "Poisson",
    "binomial": "Bernoulli",
    "categorical": "categorical",
}

Shape = Literal["long", "wide", "across", "summary", "counts"]
Period = Literal["day", "week", "month"]
Transform = Literal["none", "log", "difference", "log-return"]
Divisor = Literal["n-1", "n"]


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. Whatever is None is worked out from the file.

    Parameters
    ----------
    sheet, encoding : str
    decimal : {".", ","}
    day_first : bool
        Whether 01/02 is 1 February.
    header_row : int
        The line with the column names, counted from 1, or 0 if there is none.
    year_first : bool
        Whether 23.05.03 is in 2023.
    row_names : bool
        Whether the first column is the unnamed one, if the header is one name short.
    join_sheets, join_tables : bool
        Whether to append other sheets with the same columns, and rows under a further header.
    missing_codes : bool
        Whether codes such as −999, far from all other values, are missing values.
    below_limit : {"half", "zero", "omit"}
        What a result such as <0.05 counts as.
    fill_down : bool
        Whether a name that is written once also holds for the blank cells below it.
    """

    sheet: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    header_row: int | None = None
    year_first: bool | None = None
    row_names: bool | None = None
    join_sheets: bool | None = None
    join_tables: bool | None = None
    missing_codes: bool | None = None
    below_limit: str | None = None
    fill_down: bool | None = None

    def __post_init__(self) -> None:
        check_choice("rule for results below a limit", self.below_limit, (None, *BELOW_LIMIT))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header's line is counted from 1, or is 0 if there is none.")


@dataclass(frozen=True)
class Recipe:
    """What each column means, and so how a table becomes populations.

    Its fields match the column flags of `raolab classify`.

    Parameters
    ----------
    shape : {"long", "wide", "across", "summary", "counts"}
    values : tuple of str
        The columns of measurements. In a summary they are the means.
    sds, sizes : tuple of str
        A summary's standard deviations and n. One column of sizes may serve all bands, or give the
        n behind a table of shares.
    sd_divisor : {"n-1", "n"}
    population : tuple of str
        The columns that tell populations apart.
    label : str
        The column of classes.
    label_by_column : bool
        Whether each column of a wide table is a class.
    date : str
        The column that orders the rows.
    period : {"day", "week", "month"}
        Cut each series into a population for each period.
    window : int
        Cut each series into populations of this many rows.
    transform : {"none", "log", "difference", "log-return"}
    group : str
        Populations that share a value in this column stay in one fold.
    families : dict
        A family for some bands, such as `{"rain": "gamma"}`.
    drop_constant : bool
        Leave out a population that is constant or has no values in some band.
    count : str
        In a long table, the column that says how many times each row occurred.
    """

    shape: Shape = "long"
    values: tuple[str, ...] = ()
    sds: tuple[str, ...] = ()
    sizes: tuple[str, ...] = ()
    sd_divisor: Divisor = "n-1"
    population: tuple[str, ...] = ()
    label: str | None = None
    label_by_column: bool = False
    date: str | None = None
    period: Period | None = None
    window: int | None = None
    transform: Transform = "none"
    group: str | None = None
    families: Mapping[str, str] = field(default_factory=dict, hash=False)
    drop_constant: bool = False
    count: str | None = None

    @property
    def band_columns(self) -> tuple[str, ...]:
        """Each band's column. One that spans several is called "value"."""
        return self.values if self.shape in ("long", "summary") else ("value",)

    @property
    def key_columns(self) -> list[str]:
        """The columns that tell populations apart, the label first."""
        return [name for name in dict.fromkeys([self.label, *self.population]) if name]

    @property
    def row_is_population(self) -> bool:
        return self.shape in ("across", "summary", "counts")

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
        for name in self.families.values():
            check_choice("family", name, BAND_FAMILIES)
        counts = self.shape == "counts"
        summary, cut = self.shape == "summary", self.period or self.window is not None
        measured = (*self.values, *(self.sds if summary else ()))
        named = (*self.population, self.label, self.date, self.group, self.count)
        twice = [name for name in measured if measured.count(name) > 1 or name in named]
        for wrong, message in (
            (not self.values, "Choose at least one column of values: numbers or categories."),
            (twice, f"Column {''.join(twice[:1])!r} holds values, so it can have no other role."),
            (
                counts and len(self.values) < 2,
                "Choose a column for each of two or more categories.",
            ),
            (counts and len(self.sizes) > 1, "Choose at most one column of sizes."),
            (counts and self.transform != "none", "Counts of categories take no transform."),
            (
                self.count and self.shape != "long",
                "A column of counts needs the shape in which a row is a measurement.",
            ),
            (
                self.count and (self.window or self.transform in ("difference", "log-return")),
                "Counted rows have no order, so they take no windows, differences or returns.",
            ),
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
            (
                self.shape in ("across", "counts") and cut,
                "Each row is a population, and is not cut further.",
            ),
            (
                summary and (cut or self.transform != "none"),
                "Periods, windows and transforms need measurements; a summary has none.",
            ),
        ):
            if wrong:
                raise InputError(message)


def band_family(text: str) -> tuple[str, str]:
    """A column and a family, from "rain=gamma". It serves as a type of argparse."""
    column, _, name = text.rpartition("=")
    if not column or name not in BAND_FAMILIES:
        raise ValueError(text)
    return column, name


class AmbiguousError(InputError):
    """The file can be read in two ways. Set its `option` in `ReadOptions` to one of `choices`."""

    def __init__(self, message: str, option: str, choices: dict[str, str | bool]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices


def check_limit(count: int, most: int, things: str, advice: str = "") -> None:
    if count > most:
        raise InputError(f"There are {count:,} {things}; the limit is {most:,}. {advice}".strip())
