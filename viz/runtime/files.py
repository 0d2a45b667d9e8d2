"""Files on their way from and to the browser."""

import atexit
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir
from typing import TYPE_CHECKING, Any, NamedTuple, Self, TypeVar
from weakref import WeakValueDictionary

from raolab.core.errors import InputError
from raolab.viz.runtime.failures import IN_BROWSER
from raolab.viz.scene.blocks import Block

if TYPE_CHECKING:
    from filelock import FileLock

Parsed = TypeVar("Parsed")

_ID_DIGITS = 16


@dataclass(frozen=True, eq=False)
class Source:
    """A file of the user's. An uploaded one is deleted when nothing refers to it any more."""

    #: What the user calls it. Never part of `path`, for an upload.
    name: str
    path: Path
    folder: TemporaryDirectory[str] | None = field(default=None, repr=False)
    _parsed: WeakValueDictionary[object, Any] = field(
        default_factory=WeakValueDictionary, repr=False
    )

    @classmethod
    def temporary(cls, name: str) -> Self:
        """A place for a file that is yet to be written."""
        folder = scratch_folder()
        return cls(name, Path(folder.name) / "upload", folder)

    @property
    def size(self) -> int:
        with suppress(OSError):
            return self.path.stat().st_size
        return 0

    def read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {self.name}: {error.strerror}.") from None

    def parsed(self, read: Callable[[Self], Parsed]) -> Parsed:
        """What `read` makes of the file. It is not read again while that is in use anywhere."""
        if (found := self._parsed.get(read)) is None:
            found = self._parsed[read] = read(self)
        return found


@dataclass(frozen=True, eq=False)
class FrameSource(Source):
    """The copy of a DataFrame that a program has passed."""

    #: NumPy's kind of each column.
    kinds: dict[str, str] = field(default_factory=dict)


class FileSlot(NamedTuple):
    """A place for a table or a picture, which a lesson can fill from its course's folder."""

    #: The user's file that is there now, if any.
    source: Source | None
    #: Puts a file there, and forgets all others.
    fill: Callable[[Source], None]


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
    max_bytes: int
    multiple: bool = False
    large: bool = False
    #: It takes a file with one of its suffixes wherever on the page that is dropped or chosen.
    anywhere: bool = False
    #: It takes files of these names anywhere too, and gets those that the browser still has.
    wanted: tuple[str, ...] = ()


class Receiver:
    """Puts uploads together from their chunks."""

    def __init__(self) -> None:
        self._sources: list[Source] = []
        self._received = 0
        self._target = ""

    @property
    def target(self) -> str:
        """The id of the drop whose files are on their way, if any are."""
        return self._target if self._sources else ""

    def take(self, drop: FileDrop, chunk: dict[str, Any]) -> object:
        """After the last chunk, returns what the drop's callback does."""
        if not (chunk["opens_drop"] or self._sources):
            raise InputError("The upload was interrupted. Try it again.")
        if chunk["opens_drop"]:
            self._sources, self._received, self._target = [], 0, drop.id
        self._received += len(chunk["bytes"])
        if max(chunk["total"], self._received) > drop.max_bytes:
            self._sources = []
            raise InputError(
                f"That is {chunk['total'] / 1e6:,.0f} MB, "
                f"and the limit is {drop.max_bytes / 1e6:,.0f} MB."
            )
        # If this chunk cannot be stored, what came before it is deleted too.
        sources, self._sources = self._sources, []
        with storing(chunk["name"]):
            if chunk["opens_file"]:
                sources.append(Source.temporary(chunk["name"]))
            with sources[-1].path.open("ab") as file:
                file.write(chunk["bytes"])
        if chunk["ends_drop"]:
            return drop.on_upload(sources)
        self._sources = sources
        return None


def scratch_folder() -> TemporaryDirectory[str]:
    """A folder that only this user can read. It is deleted with the last reference to it."""
    if IN_BROWSER:  # Its files end with the page, so none can be left behind.
        return TemporaryDirectory()
    return TemporaryDirectory(prefix=f"{Path(_own_lock().lock_file).stem}-")


@cache
def _own_lock() -> "FileLock":
    """The system releases it when this process ends, however that happens."""
    from filelock import FileLock

    path = Path(gettempdir(), f"raolab-{secrets.token_hex(_ID_DIGITS // 2)}.lock")
    lock = FileLock(path, mode=0o600, thread_local=False)
    lock.acquire()
    atexit.register(path.unlink, missing_ok=True)
    atexit.register(lock.release)
    return lock


def remove_abandoned() -> None:
    """Delete the folders of killed servers, which no longer hold their locks."""
    from filelock import FileLock

    for path in Path(gettempdir()).glob(f"raolab-{'[0-9a-f]' * _ID_DIGITS}.lock"):
        # The lock cannot be had if its server is running, or is another user's.
        with suppress(OSError):
            with FileLock(path, timeout=0, mode=0o600):
                for folder in path.parent.glob(f"{path.stem}-*"):
                    shutil.rmtree(folder)
            path.unlink(missing_ok=True)


@contextmanager
def storing(name: str) -> Iterator[None]:
    """Blame the temporary folder, and not the user's file, if the file cannot be written there."""
    try:
        yield
    except OSError as error:
        raise InputError(
            f"{name} cannot be kept in the temporary folder of the computer that runs raolab: "
            f"{error.strerror}. Make room there, or name another folder in TMPDIR."
        ) from error
