"""The options of any command that reads a table."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from raolab.core.errors import InputError
from raolab.core.io.options import BELOW_LIMIT, CODE_PAGES, AmbiguousError, ReadOptions
from raolab.core.io.tables import Table, read_table
from raolab.viz.terminal import progress_bar

#: The flags that set a yes-or-no field of `ReadOptions`: the field, its value, and the help.
_SWITCHES = {
    "--day-first": ("day_first", True, "01/02 is 1 February"),
    "--month-first": ("day_first", False, "01/02 is 2 January"),
    "--year-first": ("year_first", True, "23.05.03 is in 2023"),
    "--year-last": ("year_first", False, "23.05.03 is in 2003"),
    "--row-names": ("row_names", True, "the header has no name for the first column"),
    "--no-row-names": ("row_names", False, "the header has no name for the last column"),
    "--join-sheets": ("join_sheets", True, "append the sheets that have the same columns"),
    "--join-tables": ("join_tables", True, "the rows under a further header belong to the table"),
    "--first-table": ("join_tables", False, "read only the first table"),
    "--keep-codes": ("missing_codes", False, "codes such as -999 are values, and not missing"),
    "--no-fill-down": ("fill_down", False, "a name does not hold for the blank cells below it"),
}


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading (needed only where a file is ambiguous)")
    group.add_argument("--sheet", metavar="NAME", help="which sheet of a workbook to read")
    group.add_argument(
        "--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark: . or ,"
    )
    group.add_argument("--encoding", metavar="NAME", help="such as cp1252")
    group.add_argument(
        "--header-row", type=int, metavar="N", help="the line with the columns' names; 0 for none"
    )
    group.add_argument(
        "--below-limit", choices=BELOW_LIMIT, help="what <0.05 counts as; default: half"
    )
    for flag, (field, value, text) in _SWITCHES.items():
        group.add_argument(flag, dest=field, action="store_const", const=value, help=text)


def read(path: Path, options: argparse.Namespace, like: Table | None = None) -> Table:
    """For a further file, the flags come with the first table, `like`."""
    fields = {name: getattr(options, name) for name in ReadOptions.__dataclass_fields__}
    with progress_bar("Reading"):
        table = read_table(path, ReadOptions() if like else ReadOptions(**fields), like=like)
    if table.encoding in CODE_PAGES and not options.encoding:
        script = f"{CODE_PAGES[table.encoding]} text ({table.encoding})"
        print(f"{table.name} is read as {script}; --encoding changes that.", file=sys.stderr)
    if table.sheets_alike and not options.join_sheets:
        print(
            f"Only sheet {table.sheet!r} is read; --join-sheets adds those like it.",
            file=sys.stderr,
        )
    return table


@contextmanager
def naming_flags() -> Iterator[None]:
    """Tell the user which flag settles an ambiguity."""
    try:
        yield
    except AmbiguousError as error:
        flags = [flag for flag, (field, *_) in _SWITCHES.items() if field == error.option] or [
            f"--{error.option.replace('_', '-')} '{value}'" for value in error.choices.values()
        ]
        raise InputError(f"{error} Add {' or '.join(flags)}.") from None
