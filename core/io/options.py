"""What a user can say about how to read a file, and the limits on what is read."""

from dataclasses import dataclass

from raolab.core.errors import InputError, check_choice

MAX_BYTES = 1_000_000_000
#: Workbooks are compressed, and are read cell by cell.
MAX_WORKBOOK_BYTES = 100_000_000
MAX_CELLS = 200_000_000
MAX_COLUMNS = 5_000
MAX_BANDS = 200
MAX_CLASSES = 200
MAX_POPULATIONS = 1_000_000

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


@dataclass(frozen=True)
class ReadOptions:
    """Whatever is None is worked out from the file."""

    sheet: str | None = None
    #: "." or ",".
    decimal: str | None = None
    day_first: bool | None = None
    encoding: str | None = None
    #: The line with the column names, counted from 1; 0 if there is none.
    header_row: int | None = None
    #: Whether 23.05.03 is in 2023.
    year_first: bool | None = None
    #: Where rows have one cell more than the header: whether the first column is the unnamed one.
    row_names: bool | None = None
    #: Whether to append the other sheets that have the same columns.
    join_sheets: bool | None = None
    #: Whether the rows under a further header, lower down, belong to the same table.
    join_tables: bool | None = None
    #: Whether codes such as −999, far from all other values, are missing values.
    missing_codes: bool | None = None
    #: What a result below the detection limit counts as: one of `BELOW_LIMIT`.
    below_limit: str | None = None
    #: Whether a name that is written once, above blank cells, holds for them too.
    fill_down: bool | None = None

    def __post_init__(self) -> None:
        check_choice("rule for results below a limit", self.below_limit, (None, *BELOW_LIMIT))
        if self.decimal not in (None, ".", ","):
            raise InputError(f"The decimal mark must be '.' or ',', not {self.decimal!r}.")
        if self.header_row is not None and self.header_row < 0:
            raise InputError("The header's line is counted from 1, or is 0 if there is none.")


class AmbiguousError(InputError):
    """The file can be read in two ways: set `option` of ReadOptions to one of `choices`."""

    def __init__(self, message: str, option: str, choices: dict[str, str | bool]) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices


def check_limit(count: int, most: int, things: str, advice: str = "") -> None:
    if count > most:
        raise InputError(f"There are {count:,} {things}; the limit is {most:,}. {advice}".strip())
