"""A table on its way in: the file, how to read it, and the questions that it raises."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from raolab.core.errors import InputError
from raolab.core.io.options import CODE_PAGES
from raolab.core.io.tables import MOST_BYTES, AmbiguousError, ReadOptions, Table, read_table
from raolab.viz.figure.controls import Button, Menu, Toggle, choose
from raolab.viz.figure.files import FileDrop, Source
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.memory import Check, Field, file, one_of, optional, text, whole
from raolab.viz.figure.scene import Block, Blocks, Group, Text

_SUFFIXES = (
    *(".csv", ".tsv", ".txt", ".dat", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"),
    *(".gz", ".bz2", ".xz", ".zst", ".zip"),
)
#: The options of "How it is read", each with its label and its choices.
_RULINGS: dict[str, tuple[str, dict[str, Any]]] = {
    "header_row": (
        "Column names",
        {"Find them": None, "There are none": 0, **{f"On line {n}": n for n in range(1, 41)}},
    ),
    "decimal": (
        "Decimal mark",
        {"Work it out": None, "Point: 1,234.5": ".", "Comma: 1.234,5": ","},
    ),
    "day_first": ("Dates", {"Work it out": None, "Day first": True, "Month first": False}),
    "year_first": ("Short years", {"Work it out": None, "First": True, "Last": False}),
    "missing_codes": ("Far codes", {"−999 is missing": None, "−999 is a value": False}),
    "below_limit": (
        "Below the limit",
        {"Work it out": None, "Half the limit": "half", "Zero": "zero", "Leave out": "omit"},
    ),
    "fill_down": ("Blank names", {"Take the one above": None, "Stay blank": False}),
    "join_tables": (
        "Further headers",
        {"Work it out": None, "One table": True, "New table": False},
    ),
    "row_names": ("Extra column", {"Work it out": None, "Is first": True, "Is last": False}),
}
_ENCODINGS = {"Unicode (UTF-8)": "utf-8", **{script: name for name, script in CODE_PAGES.items()}}


def table_drop(
    id: str, label: str, invitation: str, take: Callable[[Source], object], large: bool = False
) -> FileDrop:
    return FileDrop(
        id,
        label,
        lambda sources: take(sources[0]),
        invitation=invitation,
        suffixes=_SUFFIXES,
        most_bytes=MOST_BYTES,
        large=large,
    )


class Reading:
    def __init__(self, source: Source) -> None:
        self.source = source
        #: An earlier table, whose choices settle what this file leaves open.
        self.like: Table | None = None
        self.options = ReadOptions()
        self.job: Job[Table] = Job(f"Reading {source.name}")
        self.table: Table | None = None

    def advance(self) -> None:
        source, options, like = self.source, self.options, self.like
        self.table = self.job.want(
            (options, like), lambda _: read_table(source.path, options, source.name, like)
        )

    def set_option(self, name: str, value: object) -> None:
        self.options = replace(self.options, **{name: value})  # type: ignore[arg-type]

    def choices(self, prefix: str = "") -> Blocks:
        """Which of several sheets, and a menu that overrules what was worked out or answered."""
        table = self.job.latest
        beside: list[Block] = []

        def offer(option: str, label: str, options: Mapping[str, Any], found: object) -> Block:
            chosen = getattr(self.options, option)
            chosen = found if chosen is None else chosen
            # A workspace may hold a value that the menu does not offer.
            options = options if chosen in options.values() else {**options, str(chosen): chosen}
            change = partial(self.set_option, option)
            return choose(prefix + option, label, options.items(), chosen, change)

        rulings = dict(_RULINGS)
        if self.options.row_names is None:
            del rulings["row_names"]
        menu = [offer(option, label, options, None) for option, (label, options) in rulings.items()]
        if encoding := self.options.encoding or (table and table.encoding):
            # A code page is a guess, so it stands in plain sight.
            shown = offer("encoding", "The text is", _ENCODINGS, encoding)
            (beside if encoding in CODE_PAGES else menu).append(shown)
        if table and len(table.sheets) > 1:
            sheets = {name: name for name in table.sheets}
            beside.append(offer("sheet", "Sheet", sheets, table.sheet))
            join = Toggle(
                f"{prefix}join_sheets",
                "Join sheets with the same columns",
                bool(table.options.join_sheets),
                partial(self.set_option, "join_sheets"),
            )
            (beside if table.sheets_alike else menu).append(join)
        if table and table.next_header:
            go_on = partial(self.set_option, "header_row", table.next_header)
            beside.append(Button(f"{prefix}next-table", "Read the next table", go_on))
        return [Menu(f"{prefix}reading", "How it is read", menu), *beside]

    def trouble(self, id: str, error: InputError, *ways_out: Block | None) -> Group:
        """What is wrong, with a button for each way to read a file that is ambiguous."""
        name, answers = self.source.name, []
        message = f"{name}: {error}" if ways_out and name not in str(error) else str(error)
        if isinstance(error, AmbiguousError):
            answers = [
                Button(f"{id}-{at}", label, partial(self.set_option, error.option, value))
                for at, (label, value) in enumerate(error.choices.items())
            ]
        return Group("toolbar inset", [Text(message, "alert", id), *answers, *ways_out])


def reading_field(
    reading: Reading | None, sample: Source | None, take: Callable[[Source], Reading]
) -> Field:
    """A file and how it is read. The page's `sample` is stored as a word, which links may hold."""

    def get() -> object:
        return reading and {
            "file": "sample" if reading.source is sample else reading.source,
            "options": reading.options,
        }

    def put(stored: Any) -> None:
        if stored is not None:
            checks: dict[str, Check[Any]] = {
                "sheet": text,
                "encoding": text,
                "join_sheets": one_of((False, True)),
                **{name: one_of([*each.values()]) for name, (_, each) in _RULINGS.items()},
                "header_row": whole(),
            }
            options = {
                name: optional(check)(stored["options"].get(name)) for name, check in checks.items()
            }
            source = file(sample if stored["file"] == "sample" else stored["file"])
            take(source).options = ReadOptions(**options)

    return Field(get, put, private=reading is not None and reading.source is not sample)
