"""What a user can say about how to read a file, and the limits on what is read."""

from dataclasses import dataclass

from raolab.core.errors import InputError

MOST_BYTES = 1_000_000_000
#: Workbooks are compressed, and are read cell by cell.
MOST_WORKBOOK_BYTES = 100_000_000
MOST_CELLS = 200_000_000
MOST_COLUMNS = 5_000
MOST_BANDS = 200
MOST_CLASSES = 200
MOST_POPULATIONS = 1_000_000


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

    def __post_init__(self) -> None:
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
