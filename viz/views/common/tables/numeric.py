"""A table of the user's whose numeric columns are to be fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from raolab.assets import ROOT
from raolab.core.errors import InputError
from raolab.core.io.rows import numeric_columns
from raolab.core.io.tables import Table
from raolab.core.prose import listed
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.memory import Field, Fields, some_of, two_axes
from raolab.viz.runtime.files import FileDrop, Source
from raolab.viz.scene.blocks import Block, Blocks, Progress
from raolab.viz.scene.controls import Button, Picks, axis_choices
from raolab.viz.scene.layout import back_to
from raolab.viz.views.common.tables.reading import Reading, reading_field, table_drop

PENGUINS = Source("penguins.csv", ROOT / "tables" / "penguins.csv")


@dataclass(frozen=True)
class Columns:
    table: Table
    names: tuple[str, ...]


class NumericTable:
    """Starts with the penguins. A dropped file takes over only once it has numbers to give."""

    def __init__(self, fewest_columns: int = 1) -> None:
        self._fewest_columns = fewest_columns
        self._other: Reading | None = None
        self.reading = Reading(PENGUINS)
        self.columns: Columns | None = None
        self.axes = [0, 1]
        self._incoming: Reading | None = None
        self._refusal: InputError | None = None
        self._proposing: Job[tuple[str, ...]] = Job("Looking at the columns")

    @property
    def is_own(self) -> bool:
        return self._other is not None

    @property
    def pending(self) -> bool:
        """Whether a file of the user's has yet to be read."""
        busy = self.reading.job.running or self._proposing.running
        return self._incoming is not None or (self.is_own and busy)

    def memory(self) -> Sequence[Fields]:
        private, columns = self.reading.source is not PENGUINS, self.columns

        def take(source: Source) -> Reading:
            self._incoming = None if source is PENGUINS else Reading(source)
            return self._incoming or self.reading

        def pick(stored: Any) -> None:
            if stored is not None and columns:
                self._pick(columns.table, some_of(columns.table.columns)(stored))

        def set_axes(stored: Any) -> None:
            self.axes = two_axes(len(self.columns.names) if self.columns else 2)(stored)

        later = {
            "columns": Field(lambda: columns.names if columns else None, pick, private),
            "axes": Field(lambda: self.axes, set_axes, private),
        }
        return [{"file": reading_field(self.reading, PENGUINS, take)}, later]

    def advance(self) -> None:
        self._refusal = None
        if incoming := self._incoming:
            incoming.advance()
            self._refusal = incoming.job.error
            numeric = [*incoming.table.kinds.values()].count("number") if incoming.table else None
            if numeric == 0:
                self._refusal = InputError("It has no column of numbers.")
            elif numeric and numeric < self._fewest_columns:
                self._refusal = InputError(
                    f"This needs {self._fewest_columns} columns of numbers, and it has {numeric}."
                )
            elif numeric:
                self._other, self.reading, self._incoming = self.reading, incoming, None
        self.reading.advance()
        if (table := self.reading.table) is None:
            self._proposing.clear()
            return
        proposed, before = (
            self._proposing.want(table, lambda _: numeric_columns(table)),
            self.columns,
        )
        if proposed is not None and (before is None or before.table is not table):
            same = before and before.table.columns == table.columns
            self._pick(table, before.names if before and same else proposed)

    def progress(self) -> Progress | None:
        incoming = self._incoming.job.progress() if self._incoming else None
        return incoming or self.reading.job.progress() or self._proposing.progress()

    def drop(self, opened: Callable[[], None] = lambda: None) -> FileDrop:
        def take(source: Source) -> None:
            self._incoming = Reading(source)
            opened()

        return table_drop("table", "Open a table", "Fit its numeric columns", take)

    def controls(self) -> Blocks:
        if self.columns is None:
            return []
        table, names = self.columns.table, self.columns.names
        offered = [name for name in table.columns if table.kinds[name] == "number" or name in names]
        picked = [offered.index(name) for name in names]
        picks = Picks(
            "columns",
            "Columns",
            offered,
            picked,
            lambda ats: self._pick(table, tuple(offered[at] for at in ats)),
        )
        back = back_to(self._other.source.name, self._go_back) if self._other else None
        own = self.reading.source is not PENGUINS
        return [back, *(self.reading.choices() if own else ()), picks]

    def _go_back(self) -> None:
        if self._other:
            self.reading, self._other = self._other, self.reading

    def unused(self) -> list[str]:
        """A sentence on the numeric columns that are not fitted, if there are any."""
        if self.columns is None:
            return []
        kinds, used = self.columns.table.kinds, self.columns.names
        names = [name for name, kind in kinds.items() if kind == "number" and name not in used]
        return [f"Not used: {listed(names, 8)}."] if names else []

    def axis_choices(self) -> Blocks:
        names = self.columns.names if self.columns else ()
        return axis_choices(names, self.axes) if len(names) > 2 else []

    def trouble(self, error: InputError | None) -> Block | None:
        """`error` is from working on the columns, and may be a question about how to read them."""
        if self._incoming and self._refusal:
            dismiss = Button("dismiss", "Dismiss", partial(setattr, self, "_incoming", None))
            return self._incoming.trouble(
                "error", self._refusal, *self._incoming.choices("new-"), dismiss
            )
        error = self.reading.job.error or self._proposing.error or error
        return self.reading.trouble("error", error) if error else None

    def _pick(self, table: Table, names: tuple[str, ...]) -> None:
        self.columns, self.axes = Columns(table, names), [0, 1]
