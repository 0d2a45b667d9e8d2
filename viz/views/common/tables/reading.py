"""A table on its way in: the file, how to read it, and the questions that it raises."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from raolab.core.errors import InputError
from raolab.core.io.options import CODE_PAGES, MAX_BYTES, AmbiguousError, ReadOptions
from raolab.viz.runtime.fields import File, Flag, Integer, Maybe, Option, Record, String
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button, Menu, Toggle, choose

if TYPE_CHECKING:
    from raolab.core.io.tables import Table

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
    id: str, label: str, invitation: str, take: Callable[["TableFile"], object], large: bool = False
) -> FileDrop:
    return FileDrop(
        id,
        label,
        lambda sources: take(TableFile(sources[0])),
        invitation=invitation,
        suffixes=_SUFFIXES,
        max_bytes=MAX_BYTES,
        large=large,
    )


@dataclass(frozen=True)
class TableFile:
    file: Source
    options: ReadOptions = field(default_factory=ReadOptions)

    def read(self, like: "Table | None" = None) -> "Table":
        """The choices for an earlier table, `like`, settle what this file leaves open."""
        # It needs pyarrow, which a page that shows simulated data does without.
        from raolab.core.io.tables import read_table

        return read_table(self.file.path, self.options, self.file.name, like)

    def _set(self, change: Callable[["TableFile"], object], option: str, value: Any) -> object:
        return change(replace(self, options=replace(self.options, **{option: value})))

    def choices(
        self, table: "Table | None", change: Callable[["TableFile"], object], prefix: str = ""
    ) -> Blocks:
        """Which of several sheets, and a menu that overrules what was worked out or answered."""
        beside: list[Block] = []

        def offer(option: str, label: str, options: Mapping[str, Any], found: object) -> Block:
            chosen = getattr(self.options, option)
            chosen = found if chosen is None else chosen
            # A workspace may hold a value that the menu does not offer.
            options = options if chosen in options.values() else {**options, str(chosen): chosen}
            return choose(
                prefix + option, label, options.items(), chosen, partial(self._set, change, option)
            )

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
                partial(self._set, change, "join_sheets"),
            )
            (beside if table.sheets_alike else menu).append(join)
        if table and table.next_header:
            go_on = partial(self._set, change, "header_row", table.next_header)
            beside.append(Button(f"{prefix}next-table", "Read the next table", go_on))
        return [Menu(f"{prefix}reading", "How it is read", menu), *beside]

    def trouble(
        self,
        id: str,
        error: InputError,
        change: Callable[["TableFile"], object],
        *ways_out: Block | None,
    ) -> Group:
        """What is wrong, with a button for each way to read a file that is ambiguous."""
        name, answers = self.file.name, []
        message = f"{name}: {error}" if ways_out and name not in str(error) else str(error)
        if isinstance(error, AmbiguousError):
            answers = [
                Button(f"{id}-{at}", label, partial(self._set, change, error.option, value))
                for at, (label, value) in enumerate(error.choices.items())
            ]
        return Group("toolbar inset", [Text(message, "alert", id), *answers, *ways_out])


def table_file(samples: Mapping[str, Source]) -> Record[TableFile]:
    """The field for a table's file and how it is read. It starts with the first sample."""
    options: dict[str, Any] = {
        **{name: Option(choices) for name, (_, choices) in _RULINGS.items()},
        **dict.fromkeys(("sheet", "encoding"), Maybe(String())),
        "join_sheets": Maybe(Flag(False)),
        "header_row": Maybe(Integer()),
    }
    first = TableFile(next(iter(samples.values()))) if samples else None
    return Record(
        TableFile, {"file": File(samples), "options": Record(ReadOptions, options)}, first
    )
