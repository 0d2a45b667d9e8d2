"""A browser tab's work on all pages, and the forms in which it is stored.

Links and workspace files are at version 2, and those of version 1 are upgraded as they open. Both
hold pages. A page is a JSON object of its fields, by their dotted names. A missing field keeps its
default, and an unknown one is ignored. "$cameras" holds each moved camera's left, right, bottom and
top, and "$without-files" marks a link that leaves files out.

A link is `/<page>#v2=`, and then the page, compressed by zlib and in URL-safe Base64 without
padding. It may have 5 MB unpacked. Of a course it holds one lesson.

A workspace is a ZIP file of up to 2 GB. Its `workspace.json` is
`{"format": 2, "page": …, "pages": {…}}`, in which `{"$file": "files/0", "name": …}` stands for that
entry: one of the user's files, byte for byte.

Nothing in either format is run, and no name in it is used as a path.
"""

import base64
import json
import re
import shutil
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from importlib import import_module
from io import BytesIO
from typing import Any

from raolab.core.errors import InputError
from raolab.viz.runtime.fields import REFUSALS
from raolab.viz.runtime.files import Source, storing
from raolab.viz.runtime.page import PAGES, MissingFile, Page
from raolab.viz.runtime.state import Stored
from raolab.viz.runtime.tasks import Scheduler

FORMAT = 2
SUFFIX = ".raolab"
MAX_BYTES = 2 * 10**9
_MANIFEST = "workspace.json"
_MAX_LINK_BYTES, _MAX_MANIFEST_BYTES, _MAX_FILES = 5_000_000, 50_000_000, 25_000


class Workspace:
    """Pages are made at their first visit, and take in then what was stored for them."""

    def __init__(
        self,
        scheduler: Scheduler,
        earlier: Mapping[str, Stored] = {},
        make_page: Callable[[str, Scheduler], Page] = Page.at,
    ) -> None:
        """`earlier` is the same tab's work, from another server or from the tab that it copies."""
        self._scheduler, self._earlier, self._make_page = scheduler, dict(earlier), make_page
        self.pages: dict[str, Page] = {}
        self._opened: defaultdict[str, list[Stored]] = defaultdict(list)

    def page(self, path: str) -> Page:
        if path not in self.pages:
            self.pages[path] = self._make_page(path, self._scheduler)
            if path in self._earlier:
                self.pages[path].open(self._earlier.pop(path), resuming=True)
        for stored in self._opened.pop(path, ()):
            self.pages[path].open(stored)
        return self.pages[path]

    def open(self, pages: Mapping[str, Stored]) -> None:
        for path, stored in pages.items():
            self._opened[path].append(stored)

    def stored(self, *always: str) -> dict[str, Stored]:
        """The pages that hold any work, and those that are named."""
        changed = {
            path: page.stored()
            for path, page in self.pages.items()
            if path in always or page.waiting or page.is_changed()
        }
        return self._earlier | changed | {path: each[-1] for path, each in self._opened.items()}


def _upgraded(path: str, stored: Any, version: int) -> Stored:
    if path not in PAGES:
        raise InputError(f"This raolab has no page called {path[:40]!r}. Update raolab to open it.")
    if not isinstance(stored, dict):
        raise TypeError
    if version == FORMAT:
        return stored
    upgraded: Stored = import_module("raolab.viz.format_1").upgrade(path, stored)
    return upgraded


def _as_text(stored: Any, files: Any = None) -> str:
    return json.dumps(stored, default=files, allow_nan=False, separators=(",", ":"), sort_keys=True)


def to_fragment(stored: Stored) -> str:
    """A page as the part of a link after the #, which a browser never sends over the network."""
    packed = zlib.compress(_as_text(stored).encode(), 9)
    return f"v{FORMAT}={base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def from_fragment(path: str, fragment: str) -> Stored:
    if not (found := re.fullmatch(r"v([1-9]\d{0,3})=(.*)", fragment, re.DOTALL)):
        raise InputError("This link is damaged, or is not one of raolab's.")
    if (version := int(found[1])) > FORMAT:
        raise InputError("This link is from a newer raolab. Update raolab to open it.")
    try:
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(base64.urlsafe_b64decode(found[2] + "=="), _MAX_LINK_BYTES + 1)
        if len(text) <= _MAX_LINK_BYTES:
            return _upgraded(path, json.loads(text) if unpacker.eof else None, version)
    except (*REFUSALS, zlib.error, RecursionError):
        raise InputError("This link is damaged; perhaps it was cut short.") from None
    raise InputError(
        f"This link holds more than the limit of {_MAX_LINK_BYTES // 10**6} MB. "
        "Ask its author for a workspace."
    )


def _by_name(file: Source | MissingFile) -> dict[str, Any]:
    return {"$missing": file.size, "name": file.name}


def _missing(node: dict[str, Any]) -> Any:
    return MissingFile(str(node["name"]), int(node["$missing"])) if "$missing" in node else node


def to_backup(stored: Stored) -> str:
    """A page as its browser keeps it against a restart, with only its files' names."""
    return _as_text([FORMAT, stored], _by_name)


def from_backups(backups: Mapping[str, str]) -> dict[str, Stored]:
    pages = {}
    for path, text in backups.items():
        try:
            version, stored = json.loads(text, object_hook=_missing)
            pages[path] = _upgraded(path, stored, version)
        except (*REFUSALS, RecursionError):
            continue
    return pages


def pack(page: str, pages: Mapping[str, Stored]) -> bytes:
    """A workspace file, which opens at `page`."""
    buffer, entries = BytesIO(), dict[Source, str]()
    with zipfile.ZipFile(
        buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:

        def store(source: Source | MissingFile) -> dict[str, Any]:
            if isinstance(source, MissingFile):
                return _by_name(source)
            if source not in entries:
                entries[source] = f"files/{len(entries)}"
                try:
                    archive.write(source.path, entries[source])
                except OSError as error:
                    reason = f"{source.name} can no longer be read: {error.strerror}."
                    raise InputError(reason) from None
            return {"$file": entries[source], "name": source.name}

        archive.writestr(
            _MANIFEST, _as_text({"format": FORMAT, "page": page, "pages": pages}, store)
        )
        _check_size(archive)
    return buffer.getvalue()


def unpack(workspace: Source) -> tuple[str, dict[str, Stored]]:
    """The reverse of `pack`."""
    try:
        file = workspace.path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {workspace.name}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            return _read(archive)
    except InputError:
        raise
    except (*REFUSALS, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
        raise InputError(f"{workspace.name} is not a raolab workspace, or it is damaged.") from None


def _check_size(archive: zipfile.ZipFile) -> None:
    # The reader stops at the stated size of an entry, so these bound the work.
    too_long = archive.getinfo(_MANIFEST).file_size > _MAX_MANIFEST_BYTES
    sizes = [entry.file_size for entry in archive.infolist()]
    if too_long or sum(sizes) > MAX_BYTES or len(sizes) > _MAX_FILES:
        raise InputError(
            f"A workspace may hold {MAX_BYTES / 1e9:g} GB in {_MAX_FILES:,} files, and this one "
            "holds more."
        )


def _read(archive: zipfile.ZipFile) -> tuple[str, dict[str, Stored]]:
    _check_size(archive)
    text, sources = archive.read(_MANIFEST), dict[str, Source]()
    if (version := json.loads(text)["format"]) > FORMAT:
        raise InputError("This workspace is from a newer raolab. Update raolab to open it.")

    def revive(node: dict[str, Any]) -> Any:
        if "$file" not in node:
            return _missing(node)
        if (entry := node["$file"]) not in sources:
            with archive.open(entry) as packed, storing(name := str(node["name"])):
                sources[entry] = Source.temporary(name)
                with sources[entry].path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        return sources[entry]

    manifest = json.loads(text, object_hook=revive)
    page = manifest["page"]
    pages = {page: manifest["view"]} if version == 1 else manifest["pages"]
    if page not in pages:
        raise KeyError(page)
    return page, {path: _upgraded(path, stored, version) for path, stored in pages.items()}
