"""A table whose numeric columns are to be fitted. Its reader is imported when it is first read."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.prose import listed
from raolab.viz.runtime.fields import Integer, ListOf, MapOf, Maybe, Record, String
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.runtime.state import State
from raolab.viz.runtime.tasks import Job, Task
from raolab.viz.scene.blocks import Block, Blocks
from raolab.viz.scene.controls import Button, Picks, axis_choices
from raolab.viz.scene.layout import back_to
from raolab.viz.views.common.elliptical.parts import axes_within
from raolab.viz.views.common.tables.reading import TableFile, table_drop, table_file

if TYPE_CHECKING:
    from raolab.core.io.tables import Table

PENGUINS = Source("penguins.csv", ROOT / "tables" / "penguins.csv")
_SAMPLES = {"sample": PENGUINS}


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

    file: TableFile
    table: "Table | None" = None
    measurements: tuple[str, ...] = ()
    error: InputError | None = None


def _read(file: TableFile) -> ReadAttempt:
    from raolab.core.io.rows import numeric_columns

    table = None
    try:
        table = file.read()
        return ReadAttempt(file, table, numeric_columns(table))
    except InputError as error:
        return ReadAttempt(file, table, error=error.with_traceback(None))


_CHOICE = Record(ColumnChoice, {"names": ListOf(String()), "axes": ListOf(Integer())})


class NumericTable(State):
    """It starts with the penguins. A dropped file takes over only if it has numbers to give."""

    file = table_file(_SAMPLES)
    #: The file that "Back to…" returns to.
    other = Maybe(table_file(_SAMPLES))
    #: By the fingerprint of a table's header, so that each sheet and file keeps its own. Format 1
    #: did not store the header, so its choice has an empty key.
    chosen = MapOf(_CHOICE, private=True)
    #: The columns at first, which are stored so that a workspace always opens with the same ones.
    proposed = MapOf(_CHOICE, private=True, undo=False)
    reading = Task("Reading the table", _read, "file", keep=1)

    _refused: tuple[ReadAttempt, Callable[[TableFile], object]] | None = None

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

    def _choose(self, choice: ColumnChoice) -> None:
        self.put("chosen", fingerprint(*self._header), choice)

    def store_proposal(self) -> None:
        """A view that shows the table calls this from its `advance`."""
        read, key = self.reading.result, fingerprint(*self._header)
        if read and read.measurements and read.file.file is not PENGUINS:
            self.proposed = {key: ColumnChoice(read.measurements), **self.proposed}

    def restored(self) -> None:
        self._refused = None

    def drop(self, min_columns: int = 1, then: Callable[[], None] | None = None) -> FileDrop:
        """`then` makes further changes once a file has been accepted."""

        def take(file: TableFile) -> Job:
            return Job("Reading the table", _read, file, then=admit)

        def admit(read: ReadAttempt) -> None:
            numeric = 0 if read.table is None else [*read.table.kinds.values()].count("number")
            if read.error or numeric < min_columns:
                too_few = f"This needs {min_columns} columns of numbers, and it has {numeric}."
                error = InputError(too_few if numeric else "It has no column of numbers.")
                self._refused = replace(read, error=read.error or error), take
                return
            self.file, self.other, self._refused = read.file, self.file, None
            if then:
                then()

        return table_drop("table", "Open a table", "Fit its numeric columns", take)

    def _go_back(self) -> None:
        if self.other:
            self.file, self.other = self.other, self.file

    def controls(self) -> Blocks:
        table, names = self.table, self.columns
        own = self.file.file is not PENGUINS
        blocks = [
            back_to(self.other.file.name, self._go_back) if self.other else None,
            *(self.file.choices(table, self.setter("file")) if own else ()),
        ]
        if table is None:
            return blocks
        offered = [name for name in table.columns if table.kinds[name] == "number" or name in names]

        def pick(picked: list[int]) -> None:
            self._choose(ColumnChoice(tuple(offered[at] for at in picked)))

        blocks.append(Picks("columns", "Columns", offered, [*map(offered.index, names)], pick))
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

    def refusal(self) -> Block | None:
        """Why the last file was not accepted, with other ways to read it."""
        if self._refused is None:
            return None
        read, retry = self._refused
        assert read.error
        ways = read.file.choices(read.table, retry, "new-")
        dismiss = Button("dismiss", "Dismiss", self.restored)
        return read.file.trouble("error", read.error, retry, *ways, dismiss)

    def trouble(self, error: InputError | None) -> Block | None:
        """`error` is from working on the columns, and may be a question about how to read them."""
        error = (self.reading.result and self.reading.result.error) or error
        return self.file.trouble("error", error, self.setter("file")) if error else None
