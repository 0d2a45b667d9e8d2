"""A table on its way in: the file, how to read it, and the questions that it raises."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from raolab.core.io.tables import MOST_BYTES, AmbiguousError, ReadOptions, Table, read_table
from raolab.viz.figure.controls import Button, Choice, choose
from raolab.viz.figure.files import FileDrop, Source
from raolab.viz.figure.jobs import Job
from raolab.viz.figure.memory import Check, Field, file, one_of, optional, text, whole
from raolab.viz.figure.scene import Block, Group, Text

_SUFFIXES = (".csv", ".tsv", ".txt", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet")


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
        self.options = ReadOptions()
        self.job: Job[Table] = Job(f"Reading {source.name}")
        self.table: Table | None = None

    def advance(self) -> None:
        source, options = self.source, self.options
        self.table = self.job.want(options, lambda _: read_table(source.path, options, source.name))

    def set_option(self, name: str, value: object) -> None:
        self.options = replace(self.options, **{name: value})  # type: ignore[arg-type]

    def sheet_choice(self, id: str) -> Choice | None:
        table = self.job.latest
        if table is None or len(table.sheets) < 2:
            return None
        sheets = zip(table.sheets, table.sheets, strict=True)
        chosen = self.options.sheet or table.sheet
        return choose(id, "Sheet", sheets, chosen, partial(self.set_option, "sheet"))

    def trouble(self, id: str, error: ValueError, *ways_out: Block | None) -> Group:
        """What is wrong, with a button for each way to read a file that is ambiguous."""
        name, answers = self.source.name, []
        message = f"{name}: {error}" if ways_out and name not in str(error) else str(error)
        if isinstance(error, AmbiguousError):
            answers = [
                Button(f"{id}-{at}", label, partial(self.set_option, error.option, value))
                for at, (label, value) in enumerate(error.choices.items())
            ]
        return Group(
            "toolbar inset",
            [
                Text(message, "alert", id),
                *answers,
                *ways_out,
            ],
        )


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
                "decimal": one_of(".,"),
                "day_first": one_of((False, True)),
                "encoding": text,
                "header_row": whole(),
            }
            options = {
                name: optional(check)(stored["options"].get(name)) for name, check in checks.items()
            }
            take(
                file(sample if stored["file"] == "sample" else stored["file"])
            ).options = ReadOptions(**options)

    return Field(get, put, private=reading is not None and reading.source is not sample)
