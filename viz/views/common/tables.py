"""A user's table on its way in: the file, how to read it, and the columns that are to be fitted.

The reader is imported when a table is first read.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.io.options import CODE_PAGES, MAX_BYTES, AmbiguousError, ReadOptions
from raolab.core.io.transforms import AS_THEY_ARE, DIFFERENCED, Transformation
from raolab.core.prose import listed
from raolab.viz.runtime.fields import (
    File,
    Flag,
    Integer,
    ListOf,
    MapOf,
    Maybe,
    Option,
    Record,
    String,
)
from raolab.viz.runtime.files import FileDrop, FileSlot, Source
from raolab.viz.runtime.jobs import Job, RefusalError
from raolab.viz.runtime.state import State
from raolab.viz.runtime.tasks import Task
from raolab.viz.scene.blocks import Block, Blocks, Group, Text
from raolab.viz.scene.controls import Button, Menu, Picks, Toggle, axis_choices, choose
from raolab.viz.scene.layout import back_to
from raolab.viz.views.common.elliptical import axes_within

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

TRANSFORMS = {
    "As they are": "none",
    "Logarithms": "log",
    "Differences": "difference",
    "Log returns": "log-return",
}
PENGUINS = Source("penguins.csv", ROOT / "tables" / "penguins.csv")


def table_drop(
    id: str, label: str, invitation: str, take: Callable[["TableFile"], Job], large: bool = False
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

    def _answers(
        self, id: str, error: InputError, change: Callable[["TableFile"], object]
    ) -> Blocks:
        """A button for each way to read a file that is ambiguous."""
        if not isinstance(error, AmbiguousError):
            return []
        return [
            Button(f"{id}-{at}", label, partial(self._set, change, error.option, value))
            for at, (label, value) in enumerate(error.choices.items())
        ]

    def _blamed(self, error: InputError) -> str:
        return str(error) if self.file.name in str(error) else f"{self.file.name}: {error}"

    def trouble(
        self,
        id: str,
        error: InputError,
        change: Callable[["TableFile"], object],
        *ways_out: Block | None,
    ) -> Group:
        """What is wrong with a file that is in use."""
        message = Text(self._blamed(error) if ways_out else str(error), "alert", id)
        return Group("toolbar inset", [message, *self._answers(id, error, change), *ways_out])

    def refusal(
        self,
        error: InputError,
        table: "Table | None",
        retry: Callable[["TableFile"], Job],
        way_in: Block | None = None,
    ) -> RefusalError:
        """For a job to raise: why this file was not taken, with other ways to read it."""
        ways = *self._answers("refused", error, retry), *self.choices(table, retry, "refused-")
        return RefusalError(self._blamed(error), *ways, way_in)


def table_file(sample: Source, **others: Source) -> Record[TableFile]:
    """The field for a table's file and how it is read. It starts with the first sample."""
    options: dict[str, Any] = {
        **{name: Option(choices) for name, (_, choices) in _RULINGS.items()},
        **dict.fromkeys(("sheet", "encoding"), Maybe(String())),
        "join_sheets": Maybe(Flag(False)),
        "header_row": Maybe(Integer()),
    }
    file, reading = File({"sample": sample, **others}), Record(ReadOptions, options)
    return Record(TableFile, {"file": file, "options": reading}, TableFile(sample))


def fingerprint(*names: str) -> str:
    """A short key for any number of names."""
    return f"{zlib.crc32(ascii(list(names)).encode()):08x}"


@dataclass(frozen=True)
class ColumnChoice:
    names: tuple[str, ...]
    #: The two of them that are plotted.
    axes: tuple[int, ...] = (0, 1)


@dataclass(frozen=True)
class ReadAttempt:
    """A file's table and the columns that look like measurements, or why it cannot be used."""

    table: "Table | None" = None
    measurements: tuple[str, ...] = ()
    error: InputError | None = None


def _read(file: TableFile) -> ReadAttempt:
    from raolab.core.io.rows import numeric_columns

    table = None
    try:
        table = file.read()
        return ReadAttempt(table, numeric_columns(table))
    except InputError as error:
        return ReadAttempt(table, error=error.with_traceback(None))


_CHOICE = Record(ColumnChoice, {"names": ListOf(String()), "axes": ListOf(Integer())})
_TRANSFORMATION = Record(Transformation, {"kind": Option(TRANSFORMS), "within": Maybe(String())})


class NumericTable(State):
    """It starts with the penguins. A dropped file takes over only if it has numbers to give."""

    file = table_file(PENGUINS)
    #: The file that "Back to…" returns to.
    other = Maybe(table_file(PENGUINS))
    #: By the fingerprint of a table's header, so that each sheet and file keeps its own. Format 1
    #: did not store the header, so its choice has an empty key.
    chosen = MapOf(_CHOICE, private=True)
    #: The columns at first, which are stored so that a workspace always opens with the same ones.
    proposed = MapOf(_CHOICE, private=True, undo=False)
    #: By the same fingerprint.
    transformations = MapOf(_TRANSFORMATION, private=True)
    reading = Task("Reading the table", _read, "file", keep=1)

    @property
    def table(self) -> "Table | None":
        return self.reading.result.table if self.reading.result else None

    @property
    def _header(self) -> tuple[str, ...]:
        return self.table.columns if self.table is not None else ()

    @property
    def _choice(self) -> ColumnChoice:
        key, header = fingerprint(*self._header), set(self._header)
        for choice in (self.chosen.get(key), self.chosen.get(""), self.proposed.get(key)):
            if choice and header.issuperset(choice.names):
                return choice
        return ColumnChoice(self.reading.result.measurements if self.reading.result else ())

    @property
    def columns(self) -> tuple[str, ...]:
        return self._choice.names

    @property
    def axes(self) -> tuple[int, int]:
        return axes_within(self._choice.axes, len(self.columns))

    @property
    def transformation(self) -> Transformation:
        return self.transformations.get(fingerprint(*self._header), AS_THEY_ARE)

    def _transform(self, name: str, value: Any) -> None:
        changed = replace(self.transformation, **{name: value})
        self.put("transformations", fingerprint(*self._header), changed)

    def _transform_controls(self, table: "Table") -> Blocks:
        kind, within = self.transformation.kind, self.transformation.within
        take, name_series = (partial(self._transform, name) for name in ("kind", "within"))
        menu = choose("transform", "Take them", TRANSFORMS.items(), kind, take)
        others = [x for x in table.columns if x not in self.columns and table.kinds[x] != "date"]
        options = [(name or "Work it out", name) for name in dict.fromkeys([None, *others, within])]
        if kind not in DIFFERENCED or len(options) == 1:
            return [menu]
        series = choose("within", "Within each", options, within, name_series)
        note = Text("No difference is taken between two series.", "note")
        return [menu, Menu("series", "Series", [series, note])]

    def _choose(self, choice: ColumnChoice) -> None:
        self.put("chosen", fingerprint(*self._header), choice)

    def store_proposal(self) -> None:
        """A view that shows the table calls this from its `advance`."""
        read, key = self.reading.result, fingerprint(*self._header)
        if read and read.measurements and self.file.file is not PENGUINS:
            self.proposed = {key: ColumnChoice(read.measurements), **self.proposed}

    def file_slots(self) -> dict[str, FileSlot]:
        def fill(source: Source) -> None:
            self.file, self.other = replace(self.file, file=source), None

        return {"table": FileSlot(None if self.file.file is PENGUINS else self.file.file, fill)}

    def drop(self, min_columns: int = 1, then: Callable[[], None] | None = None) -> FileDrop:
        """`then` makes further changes once a file has been accepted."""

        def take(file: TableFile) -> Job:
            read: ReadAttempt = yield NumericTable.reading.run(file)
            numeric = 0 if read.table is None else [*read.table.kinds.values()].count("number")
            if read.error or numeric < min_columns:
                too_few = f"This needs {min_columns} columns of numbers, and it has {numeric}."
                error = InputError(too_few if numeric else "It has no column of numbers.")
                raise file.refusal(read.error or error, read.table, take)
            self.file, self.other = file, self.file
            if then:
                then()

        return table_drop("table", "Open a table", "Fit its numeric columns", take)

    def _go_back(self) -> None:
        if self.other:
            self.file, self.other = self.other, self.file

    def drawer(self, *more: Block | None) -> Blocks:
        """The file's name, and the controls for how it is read."""
        own = self.file.file is not PENGUINS
        return [
            Text(self.file.file.name, "heading"),
            back_to(self.other.file.name, self._go_back) if self.other else None,
            *(self.file.choices(self.table, self.setter("file")) if own else ()),
            *more,
        ]

    def column_controls(self) -> Blocks:
        table, names = self.table, self.columns
        if table is None:
            return []
        offered = [name for name in table.columns if table.kinds[name] == "number" or name in names]

        def pick(picked: list[int]) -> None:
            self._choose(ColumnChoice(tuple(offered[at] for at in picked)))

        picks = Picks("columns", "Columns", offered, [*map(offered.index, names)], pick)
        blocks = [picks, *self._transform_controls(table)]
        if len(names) > 2:
            blocks += axis_choices(
                names, self.axes, lambda to: self._choose(ColumnChoice(names, to))
            )
        return blocks

    def unused(self) -> list[str]:
        """A sentence on the numeric columns that are not fitted, if there are any."""
        kinds, used = {} if self.table is None else self.table.kinds, self.columns
        names = [name for name, kind in kinds.items() if kind == "number" and name not in used]
        return [f"Not used: {listed(names, 8)}."] if names else []

    def trouble(self, error: InputError | None) -> Block | None:
        """`error` is from working on the columns, and may be a question about how to read them."""
        error = (self.reading.result and self.reading.result.error) or error
        return self.file.trouble("error", error, self.setter("file")) if error else None
