"""A table file's bytes, out of any compression round them."""

import lzma
import zipfile
import zlib
from io import BytesIO
from pathlib import Path
from typing import IO

from xopen import xopen

from raolab.core.errors import InputError
from raolab.core.io.options import MAX_BYTES, check_limit
from raolab.core.prose import listed

ZIP = b"PK\3\4"


def read_content(path: Path, name: str) -> bytes:
    """The file may be compressed by gzip, bzip2, xz or Zstandard, or be alone in a ZIP archive."""
    try:
        check_limit(path.stat().st_size, MAX_BYTES, f"bytes in {name}", "Summarise it first.")
        with path.open("rb") as file:
            content = _unpacked(file, name)
    except OSError as error:
        raise InputError(f"Cannot open {name}: {error.strerror}.") from error
    if content.startswith(ZIP):
        content = _out_of_archive(content, name)
    if not content:
        raise InputError(f"{name} is empty.")
    return content


def _unpacked(file: IO[bytes], name: str) -> bytes:
    try:
        with xopen(file, "rb", threads=0) as stream:
            stream.seek(MAX_BYTES)  # This measures the content without holding it.
            if not stream.read(1):
                stream.seek(0)
                return stream.read()
    except MemoryError:
        raise
    except Exception as error:  # Each decompressor has exceptions of its own.
        if isinstance(error, OSError) and error.errno:
            raise
        raise InputError(f"{name} is compressed, but is damaged or cut short.") from error
    raise InputError(f"{name} unpacks to more than the limit of {MAX_BYTES:,} bytes.")


def _out_of_archive(content: bytes, name: str) -> bytes:
    """A workbook is a ZIP archive too, and stays as it is."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            entries = [
                entry
                for entry in archive.infolist()
                if not entry.is_dir() and not entry.filename.startswith("__MACOSX/")
            ]
            names = [entry.filename for entry in entries]
            check_limit(sum(entry.file_size for entry in entries), MAX_BYTES, "bytes once unpacked")
            if {"[Content_Types].xml", "content.xml"} & set(names):
                return content
            if "workspace.json" in names:
                raise InputError(f"{name} is a workspace. End its name in .raolab to open it.")
            if len(entries) != 1:
                raise InputError(f"{name} is an archive of {listed(names, 5)!r}. Unpack it first.")
            if entries[0].flag_bits & 1:
                raise InputError(f"{name} has a password. Unpack it first.")
            return archive.read(entries[0])
    except InputError:
        raise
    except NotImplementedError as error:
        raise InputError(f"{name} is packed in a way that is not read. Unpack it first.") from error
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError) as error:
        raise InputError(
            f"{name} is a workbook or archive that is damaged or cut short."
        ) from error
