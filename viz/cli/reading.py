"""The options of any command that reads a table."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from raolab.core.errors import InputError

if TYPE_CHECKING:
    from raolab.core.io.tables import Table


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading (needed only where a file is ambiguous)")
    group.add_argument("--sheet", metavar="NAME", help="of a workbook")
    group.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,"
    )
    group.add_argument("--day-first", action="store_const", const=True, help="01/02 is 1 February")
    group.add_argument(
        "--month-first",
        dest="day_first",
        action="store_const",
        const=False,
        help="01/02 is 2 January",
    )
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252")
    group.add_argument(
        "--header-row", type=int, metavar="N", help="the line with the columns' names"
    )


def read(path: Path, options: argparse.Namespace) -> "Table":
    from raolab.core.io.tables import ReadOptions, read_table

    fields = {name: getattr(options, name) for name in ReadOptions.__dataclass_fields__}
    return read_table(path, ReadOptions(**fields))


@contextmanager
def naming_flags() -> Iterator[None]:
    """Tell the user which flag settles an ambiguity."""
    from raolab.core.io.tables import AmbiguousError

    try:
        yield
    except AmbiguousError as error:
        if error.option == "day_first":
            flags = ["--day-first", "--month-first"]
        else:
            flags = [
                f"--{error.option.replace('_', '-')} '{value}'" for value in error.choices.values()
            ]
        raise InputError(f"{error} Add {' or '.join(flags)}.") from None
