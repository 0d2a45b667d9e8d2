"""Files on their way from and to the browser."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from raolab.core.errors import InputError
from raolab.viz.figure.scene import Block
from raolab.viz.figure.scratch import scratch_folder, storing


@dataclass(frozen=True, eq=False)
class Source:
    """A file of the user's. An uploaded one is deleted when nothing refers to it any more."""

    #: What the user calls it. Never part of `path`, for an upload.
    name: str
    path: Path
    folder: TemporaryDirectory[str] | None = field(default=None, repr=False)

    @classmethod
    def temporary(cls, name: str) -> Self:
        """A place for a file that is yet to be written."""
        folder = scratch_folder()
        return cls(name, Path(folder.name) / "upload", folder)


@dataclass(frozen=True)
class Download:
    """What a callback returns to have the browser save a file."""

    name: str
    content: bytes


@dataclass(frozen=True)
class FileDrop(Block):
    """A button that asks for files. Files dragged anywhere over the page can be dropped on it."""

    id: str
    label: str
    on_upload: Callable[[list[Source]], object]
    _: KW_ONLY
    #: What a drop does, shown while files are dragged over the page. Empty takes no drops.
    invitation: str
    suffixes: tuple[str, ...]
    #: For all the files of one drop together.
    most_bytes: int
    multiple: bool = False
    large: bool = False
    #: It takes a file with one of its suffixes wherever on the page that is dropped or chosen.
    anywhere: bool = False


class Receiver:
    """Puts uploads together from their chunks."""

    def __init__(self) -> None:
        self._sources: list[Source] = []
        self._received = 0

    def take(self, drop: FileDrop, chunk: dict[str, Any]) -> None:
        if chunk["opens_drop"]:
            self._sources, self._received = [], 0
        self._received += len(chunk["bytes"])
        if max(chunk["total"], self._received) > drop.most_bytes:
            self._sources = []
            raise InputError(
                f"That is {chunk['total'] / 1e6:,.0f} MB, "
                f"and the limit is {drop.most_bytes / 1e6:,.0f} MB."
            )
        # If this chunk cannot be stored, what came before it is deleted too.
        sources, self._sources = self._sources, []
        with storing(chunk["name"]):
            if chunk["opens_file"]:
                sources.append(Source.temporary(chunk["name"]))
            with sources[-1].path.open("ab") as file:
                file.write(chunk["bytes"])
        if chunk["ends_drop"]:
            drop.on_upload(sources)
        else:
            self._sources = sources
