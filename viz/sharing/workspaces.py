"""A page's view and the user's files, as one ZIP file. docs/sharing.md gives the format."""

import json
import shutil
import zipfile
import zlib
from collections.abc import Mapping
from io import BytesIO
from typing import Any

from raolab.core.errors import InputError
from raolab.viz.figure.files import Source
from raolab.viz.figure.scratch import storing
from raolab.viz.sharing.migrations import from_format_1

SUFFIX = ".raolab"
MOST_BYTES = 2 * 10**9
_FORMAT, _MANIFEST = 2, "workspace.json"
_MOST_MANIFEST_BYTES, _MOST_FILES = 50_000_000, 25_000


def pack(page: str, view: Mapping[str, Any]) -> bytes:
    buffer, entries = BytesIO(), dict[Source, str]()
    with zipfile.ZipFile(
        buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:

        def store(source: Source) -> dict[str, str]:
            if source not in entries:
                entries[source] = f"files/{len(entries)}"
                try:
                    archive.write(source.path, entries[source])
                except OSError as error:
                    raise InputError(
                        f"{source.name} can no longer be read: {error.strerror}."
                    ) from None
            return {"$file": entries[source], "name": source.name}

        manifest = {"format": _FORMAT, "page": page, "view": view}
        archive.writestr(_MANIFEST, json.dumps(manifest, default=store, allow_nan=False))
    return buffer.getvalue()


def unpack(workspace: Source) -> tuple[str, dict[str, Any]]:
    """The page's path and its view, in which files have become sources again."""
    try:
        file = workspace.path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {workspace.name}: {error.strerror}.") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            manifest = _manifest(archive)
    except InputError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        ValueError,
        KeyError,
        TypeError,
        EOFError,
        OSError,
        RuntimeError,
    ):
        raise InputError(f"{workspace.name} is not a raolab workspace, or it is damaged.") from None
    view = manifest["view"] if manifest["format"] == _FORMAT else from_format_1(manifest["view"])
    return str(manifest["page"]), view


def _manifest(archive: zipfile.ZipFile) -> dict[str, Any]:
    # The reader stops at the stated size of an entry, so these bound the work.
    too_long = archive.getinfo(_MANIFEST).file_size > _MOST_MANIFEST_BYTES
    sizes = [entry.file_size for entry in archive.infolist()]
    if too_long or sum(sizes) > MOST_BYTES or len(sizes) > _MOST_FILES:
        raise InputError(
            f"A workspace may hold {MOST_BYTES / 1e9:g} GB in {_MOST_FILES:,} files, and this "
            "one holds more."
        )
    text, sources = archive.read(_MANIFEST), dict[str, Source]()
    head = json.loads(text)
    if head["format"] not in (1, _FORMAT):
        raise InputError("This workspace is from a newer raolab. Update raolab to open it.")
    if not (isinstance(head["view"], dict) and isinstance(head["page"], str)):
        raise TypeError

    def revive(node: dict[str, Any]) -> Any:
        if "$file" not in node:
            return node
        if (entry := node["$file"]) not in sources:
            with archive.open(entry) as packed, storing(name := str(node["name"])):
                sources[entry] = Source.temporary(name)
                with sources[entry].path.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
        return sources[entry]

    return dict(json.loads(text, object_hook=revive))
